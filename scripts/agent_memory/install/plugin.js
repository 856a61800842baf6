// Pipes OpenClaw's hooks, tool calls and /mc to `memory-hook hook openclaw`, which makes every decision.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const HOOK_MS = 10_000;
const REQUEST_MS = 610_000;
const MOST_SESSIONS = 2000;

// The host may load this module more than once in a process, and every copy must know the same sessions.
const sessions = (globalThis[Symbol.for("agent-memory.sessions")] ??= new Map());

function session(key) {
  const known = sessions.get(key) ?? { queue: Promise.resolve() };
  sessions.delete(key);
  sessions.set(key, known);
  if (sessions.size > MOST_SESSIONS) sessions.delete(sessions.keys().next().value);
  return known;
}

function pipe([program, ...words], input, timeout) {
  return new Promise((resolve, reject) => {
    const done = (error, stdout) => (error ? reject(error) : resolve(stdout));
    const child = execFile(program, words, { timeout, maxBuffer: 1 << 26, windowsHide: true }, done);
    child.stdin.on("error", () => {}).end(input); // If it stops reading, its reply says why.
  }).then((stdout) => {
    const reply = JSON.parse(stdout);
    if (reply.systemMessage) throw new Error(reply.systemMessage);
    return reply;
  });
}

function register(api) {
  const folder = api.rootDir ?? import.meta.dirname;
  const declared = JSON.parse(readFileSync(join(folder, "declarations.json"), "utf8"));

  function send(hook, event, context) {
    // The rest of the context holds the host's whole configuration, keys included.
    const ctx = Object.fromEntries(Object.entries(context).filter(([, value]) => typeof value !== "object"));
    const key = event.childSessionKey ?? event.targetSessionKey ?? ctx.sessionKey ?? event.sessionKey ?? "";
    const own = session(key);
    if (ctx.requesterSessionKey && ctx.requesterSessionKey !== key) {
      own.parent = session(ctx.requesterSessionKey).parent ?? ctx.requesterSessionKey;
    }
    const root = own.parent ? session(own.parent) : own;
    const agent = (own.parent ?? key).match(/^agent:([^:]+)/)?.[1] ?? ctx.agentId ?? "main";
    const config = context.config ?? api.config;
    if (!own.parent && ctx.workspaceDir) own.workspace = ctx.workspaceDir;
    Object.assign(ctx, {
      workspaceDir: root.workspace ?? api.runtime.agent.resolveAgentWorkspaceDir(config, agent),
      requesterSessionKey: own.parent,
      contextTokenBudget: ctx.contextTokenBudget ?? own.window,
      inputProvenance: context.inputProvenance,
      gatewayClientScopes: context.gatewayClientScopes,
      ownerAllowFrom: config?.commands?.ownerAllowFrom,
    });
    const input = JSON.stringify({ hook, event, ctx, config: api.pluginConfig ?? {} });
    const isHook = declared.hooks.includes(hook);
    // The host does not wait for agent_end, so the next prompt could overtake the capture of the last turn.
    const reply = root.queue.then(() => pipe(declared.command, input, isHook ? HOOK_MS : REQUEST_MS));
    if (isHook) root.queue = reply.then(() => {}, () => {});
    return reply;
  }

  for (const hook of declared.hooks) {
    api.on(hook, (event, ctx) => {
      // A prompt only needs to know whether the context is empty.
      const sent = hook === "before_prompt_build" ? { ...event, messages: event.messages?.slice(-1) } : event;
      return send(hook, sent ?? {}, ctx ?? {});
    });
  }
  // The only place where the host reveals the size of the context window.
  api.on("model_call_started", (event, ctx) => {
    session(ctx?.sessionKey ?? event.sessionKey).window = event.contextTokenBudget;
  });
  for (const tool of declared.tools) {
    const { name } = tool;
    const bind = (ctx) => ({ ...tool, label: name, execute: (_, params) => send("tool", { name, params }, ctx) });
    api.registerTool(bind, { name });
  }
  api.registerCommand({
    name: "mc",
    description: "Show and manage memory; /mc help lists the commands",
    acceptsArgs: true,
    handler: (ctx) => send("command", {}, ctx).catch((error) => ({ text: error.message })),
  });
}

export default { id: "agent-memory", name: "agent-memory", register };
