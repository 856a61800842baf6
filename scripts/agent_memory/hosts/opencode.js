// Written by `memory-hook install`. Pipes OpenCode's events to `memory-hook hook opencode`, which makes every decision.
import { spawnSync } from "node:child_process";

const COMMAND = [];
const HOOK_MS = 10_000;

export const AgentMemory = async ({ client, directory }) => {
  const sessions = new Map();

  // It blocks, because `opencode run` exits without waiting for an event's handler.
  function send(session, name, fields = {}) {
    const input = JSON.stringify({ hook_event_name: name, cwd: directory, ...session.names, ...fields });
    const options = { input, timeout: HOOK_MS, encoding: "utf8", windowsHide: true };
    const done = spawnSync(COMMAND[0], COMMAND.slice(1), options);
    if (done.error || done.status) throw done.error ?? new Error(`exit ${done.status}; run memory-hook install again`);
    const reply = JSON.parse(done.stdout);
    if (reply.systemMessage) throw new Error(reply.systemMessage);
    return reply.hookSpecificOutput?.additionalContext;
  }

  // An error that reached OpenCode would stop the prompt.
  function report(error) {
    const message = `agent-memory: ${error.message}`;
    client.app.log({ body: { service: "agent-memory", level: "error", message } }).catch(() => {});
    client.tui.showToast({ body: { variant: "warning", message } }).catch(() => {});
  }

  async function open(id, agent) {
    const path = { id };
    const parent = (await client.session.get({ path })).data?.parentID;
    const names = parent ? { session_id: parent, agent_id: id, agent_type: agent ?? "subagent" } : { session_id: id };
    const session = { names, parent };
    const earlier = (await client.session.messages({ path, query: { limit: 1 } })).data;
    if (!parent) session.opening = send(session, "SessionStart", { source: earlier?.length ? "resume" : "startup" });
    sessions.set(id, session);
    return session;
  }

  const hooks = {
    async "chat.message"({ sessionID }, { message, parts }) {
      const session = sessions.get(sessionID) ?? (await open(sessionID, message.agent));
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      if (!typed.length) return;
      const recalled = send(session, "UserPromptSubmit", { prompt: typed.map((part) => part.text).join("\n\n") });
      const text = [session.opening, recalled].filter(Boolean).join("\n");
      Object.assign(session, { opening: "", compacted: false, reply: "" });
      const id = `${parts.at(-1).id}m`; // Parts are kept in the order of their ids.
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },

    // After an automatic compaction the model goes on with no prompt. The briefing stays here until the next one.
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const session = sessions.get(sessionID);
      if (session?.compacted) {
        Object.assign(session, { compacted: false, opening: send(session, "SessionStart", { source: "compact" }) });
      }
      if (session?.opening) system.push(session.opening);
    },

    async "experimental.session.compacting"({ sessionID }) {
      const session = sessions.get(sessionID);
      if (session) session.isCompacting = true;
    },

    // The reply, in case the database cannot be read.
    async "experimental.text.complete"({ sessionID }, { text }) {
      const session = sessions.get(sessionID);
      if (session && !session.isCompacting) session.reply = text;
    },

    async event({ event }) {
      const id = event.properties?.sessionID;
      const session = sessions.get(id);
      if (event.type === "session.compacted" && !session?.parent) {
        send(session ?? { names: { session_id: id } }, "PostCompact");
        if (session) Object.assign(session, { compacted: true, isCompacting: false, reply: "" });
      } else if (event.type === "session.idle" && session) {
        send(session, session.parent ? "SubagentStop" : "Stop", { last_assistant_message: session.reply });
        Object.assign(session, { isCompacting: false, reply: "" });
      }
    },
  };
  const guarded = ([name, hook]) => [name, (...given) => hook(...given).catch(report)];
  return Object.fromEntries(Object.entries(hooks).map(guarded));
};
