// Written by `memory-hook install`. Pipes OpenCode's events to `memory-hook hook opencode`, which makes every decision.
import { spawnSync } from "node:child_process";

const COMMAND = [];
const HOOK_MS = 10_000;
const ID = "agent-memory";

class Session {
  constructor(directory, id, parent, agent) {
    const names = parent ? { session_id: parent, agent_id: id, agent_type: agent ?? "subagent" } : { session_id: id };
    Object.assign(this, { place: { cwd: directory, ...names }, parent });
  }

  // It blocks, because `opencode run` exits without waiting for an event's handler.
  send(name, fields = {}) {
    const input = JSON.stringify({ hook_event_name: name, ...this.place, ...fields });
    const options = { input, timeout: HOOK_MS, encoding: "utf8", windowsHide: true };
    const done = spawnSync(COMMAND[0], COMMAND.slice(1), options);
    if (done.error || done.status) throw done.error ?? new Error(`exit ${done.status}; run memory-hook install again`);
    const reply = JSON.parse(done.stdout);
    if (reply.systemMessage) throw new Error(reply.systemMessage);
    return reply.hookSpecificOutput?.additionalContext;
  }

  start(hasMessages) {
    if (!this.parent) this.opening = this.send("SessionStart", { source: hasMessages ? "resume" : "startup" });
    return this;
  }

  // Returns what goes with the prompt.
  ask(prompt) {
    const recalled = this.send("UserPromptSubmit", { prompt });
    const text = [this.opening, recalled].filter(Boolean).join("\n");
    Object.assign(this, { opening: "", isOwed: false, reply: "" });
    return text;
  }

  // After an automatic compaction the model goes on with no prompt. The briefing stays here until the next one.
  briefing() {
    if (this.isOwed) Object.assign(this, { isOwed: false, opening: this.send("SessionStart", { source: "compact" }) });
    return this.opening;
  }

  compacted() {
    Object.assign(this, { isOwed: !this.parent, isCompacting: false, reply: "" });
    if (!this.parent) this.send("PostCompact");
  }

  // The reply is told in case the database cannot be read.
  stop() {
    this.send(this.parent ? "SubagentStop" : "Stop", { last_assistant_message: this.reply });
    Object.assign(this, { isCompacting: false, reply: "" });
  }
}

// An error that reached OpenCode would stop the prompt.
function guarded(hooks, report) {
  const guard = (hook) => (...given) => hook(...given).catch((error) => report(`${ID}: ${error.message}`, given[0]));
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, guard(hook)]));
}

// OpenCode 1.
async function server({ client, directory }) {
  const sessions = new Map();

  async function open(id, agent) {
    const parent = (await client.session.get({ path: { id } })).data?.parentID;
    const earlier = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data;
    return sessions.set(id, new Session(directory, id, parent, agent).start(earlier?.length)).get(id);
  }

  const hooks = {
    async "chat.message"({ sessionID }, { message, parts }) {
      const session = sessions.get(sessionID) ?? (await open(sessionID, message.agent));
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      const text = typed.length && session.ask(typed.map((part) => part.text).join("\n\n"));
      const id = `${parts.at(-1)?.id}m`; // Parts are kept in the order of their ids.
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const text = sessions.get(sessionID)?.briefing();
      if (text) system.push(text);
    },

    async "experimental.session.compacting"({ sessionID }) {
      const session = sessions.get(sessionID);
      if (session) session.isCompacting = true;
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      const session = sessions.get(sessionID);
      if (session && !session.isCompacting) session.reply = text;
    },

    async event({ event: { type, properties } }) {
      const session = sessions.get(properties?.sessionID);
      if (type === "session.compacted") (session ?? new Session(directory, properties.sessionID)).compacted();
      if (type === "session.idle") session?.stop();
    },
  };
  return guarded(hooks, (message) => {
    client.app.log({ body: { service: ID, level: "error", message } }).catch(() => {});
    client.tui.showToast({ body: { variant: "warning", message } }).catch(() => {});
  });
}

// OpenCode 2, which runs one of these for each folder and gives all of them every event.
async function setup(ctx) {
  const sessions = new Map();

  // Events come late, so whichever is first after a compaction tells of it.
  async function open(sessionID) {
    if (!sessions.has(sessionID)) {
      const { parentID, agent } = await ctx.session.get({ sessionID });
      const earlier = await ctx.session.context({ sessionID });
      sessions.set(sessionID, new Session(ctx.location.directory, sessionID, parentID, agent).start(earlier.length));
    }
    const session = sessions.get(sessionID);
    if (session.isCompacting) session.compacted();
    return session;
  }

  const hooks = {
    // As metadata, the text is saved and undone with its prompt, and not shown as the person's.
    async prompt(event) {
      const text = (await open(event.sessionID)).ask(event.prompt.text);
      if (text) event.metadata = { ...event.metadata, [ID]: text };
    },

    async context({ sessionID, messages, system }) {
      for (const [at, message] of messages.entries()) {
        const text = message.metadata?.[ID];
        if (text) messages[at] = { ...message, content: [...message.content, { type: "text", text: `\n${text}` }] };
      }
      const text = (await open(sessionID)).briefing();
      if (text) system.push({ type: "text", text });
    },

    async compaction({ sessionID }) {
      (await open(sessionID)).isCompacting = true;
    },

    async event({ type, data }) {
      const session = sessions.get(data?.sessionID);
      if (!session) return;
      if (type === "session.text.ended") session.reply = data.text;
      if (type === "session.compaction.failed") session.isCompacting = false;
      if (type === "session.compaction.ended" && session.isCompacting) session.compacted();
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) session.stop();
    },
  };
  // What a plugin prints goes nowhere. A message with a description is shown in the session.
  const reported = new Set();
  const { event, ...ofSessions } = guarded(hooks, (text, { data, sessionID = data?.sessionID }) => {
    const message = { sessionID, text, description: text, resume: false };
    if (!reported.has(sessionID)) ctx.session.synthetic(message).catch(() => {});
    reported.add(sessionID);
  });
  for (const [name, hook] of Object.entries(ofSessions)) await ctx.session.hook(name, hook);
  const stopped = new AbortController();
  (async () => {
    for await (const each of ctx.event.subscribe({ signal: stopped.signal })) await event(each);
  })().catch(() => {}); // If the events stop, the next start captures what is missing.
  return () => stopped.abort();
}

// Each version looks for its own function.
export default { id: ID, server, setup };
