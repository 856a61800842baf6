"""OpenClaw: `{hook, event, ctx}` from our plugin, which adds its settings as `config`."""

from __future__ import annotations

import os

from ..errors import Failure
from ..session.events import Event, Host, ToolCall, Turn
from ..store import jsonfile
from ..store.jsonfile import list_at, object_at, text_at
from ..store.scope import from_session_key
from ..value import TYPE_CHECKING
from . import Adapter, unknown_event
from .messages import text_of, tokens_in

if TYPE_CHECKING:
    from ..store.jsonfile import Json

# The hooks that the plugin registers.
EVENTS = {
    "before_prompt_build": "prompt",
    "agent_end": "turn_end",
    "before_compaction": "before_compaction",
    "after_compaction": "after_compaction",
    "before_reset": "reset",
    "session_start": "start",
    "session_end": "end",
    "subagent_spawned": "subagent_start",
    "subagent_ended": "subagent_end",
}
_KINDS = {**EVENTS, "before_agent_start": "prompt", "tool": "tool", "command": "command"}
_UNUSED = ("message_received", "message_sent", "gateway_start", "gateway_stop")
_AUTOMATED_PROMPTS = (
    "[OpenClaw heartbeat poll]",
    "Follow the heartbeat",
    "Read HEARTBEAT.md",
    "Pre-compaction memory flush",
    "[cron:",
)
_HOST_WRITTEN = (
    "The previous attempt did not",
    "A background task completed",
    "A new session was started",
    "[System Message]",
    "[Inter-session message]",
)
_WRAPPERS = ("(untrusted metadata):", "(untrusted, for context):", "⟦openclaw:ctx⟧")


def _read(payload: Json) -> Event | None:
    name, body, ctx = text_at(payload, "hook"), object_at(payload, "event"), object_at(payload, "ctx")
    if name in _UNUSED:
        return None
    if name not in _KINDS:
        raise unknown_event(name)
    child = text_at(body, "childSessionKey") or text_at(body, "targetSessionKey")
    key = (
        child
        or text_at(ctx, "sessionKey")
        or text_at(body, "sessionKey")
        or f"agent:{text_at(ctx, 'agentId') or 'main'}:main"
    )
    event = Event(_KINDS[name], key, settings=object_at(payload, "config"), parent=text_at(ctx, "requesterSessionKey"))
    event.subagent = ":subagent:" in key or bool(event.parent and event.parent != key)
    if ":subagent:" in event.parent:
        event.parent = ""  # Such a key does not say which chat the work came from.
    event.incognito = ":incognito-" in key + event.parent
    scope = from_session_key(event.parent or key)
    event.agent = scope.agent if key.startswith("agent:") else text_at(ctx, "agentId")
    event.chat, event.usual_parent = scope.chat, f"agent:{scope.agent}:main"
    event.route = ":".join(filter(None, (text_at(ctx, "channel"), text_at(ctx, "chatId")))) if "chatId" in ctx else ""
    event.workspace = text_at(ctx, "workspaceDir") or text_at(body, "workspace") or _configured_workspace(scope.agent)
    if event.kind.startswith("subagent") and not event.subagent:
        return None  # A reset also "ends" the main session as a subagent.
    if event.kind == "end" and body.get("reason") in ("new", "reset"):
        return None  # before_reset tells of it, and may come before or after.
    if event.kind in ("start", "end", "subagent_start", "subagent_end") and not (
        event.workspace or "WORKSPACE_ROOT" in os.environ
    ):
        return None  # These only refine what the turn hooks, which always name the workspace, do anyway.
    messages = [each for each in list_at(body, "messages") if isinstance(each, dict)]
    prompt = text_at(body, "prompt")
    event.prompt = "" if object_at(ctx, "inputProvenance").get("kind") == "inter_session" else _typed_by_user(prompt)
    event.automated = (
        text_at(ctx, "trigger") in ("heartbeat", "cron", "memory")
        or any(part in f":{key}" for part in (":cron:", ":hook:", ":internal-session-effects:"))
        or prompt.startswith(_AUTOMATED_PROMPTS)
    )
    event.empty_context = body.get("messages") == []
    event.failed = body.get("outcome") in ("error", "timeout", "killed") or body.get("reason") in (
        "killed",
        "spawn-failed",
    )
    event.label = text_at(body, "label") or from_session_key(key).agent
    event.window = next(
        (n for name in ("contextTokenBudget", "contextWindow") if isinstance(n := ctx.get(name), int)), 0
    )
    event.turns = lambda session, problems: _turns(messages, body, ctx)
    return event


def state_folder() -> str:
    env = os.environ
    profile = env.get("OPENCLAW_PROFILE", "")
    name = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    folder = env.get("OPENCLAW_STATE_DIR") or os.path.join(env.get("OPENCLAW_HOME") or "~", name)
    return os.path.abspath(os.path.expanduser(folder))


def config_file() -> str:
    path = os.environ.get("OPENCLAW_CONFIG_PATH") or os.path.join(state_folder(), "openclaw.json")
    return os.path.abspath(os.path.expanduser(path))


def _configured_workspace(agent: str) -> str:
    # The replaced plugin took OPENCLAW_HOME for the state folder itself.
    paths = (config_file(), os.path.join(os.environ.get("OPENCLAW_HOME") or state_folder(), "openclaw.json"))
    try:
        agents = object_at(jsonfile.read_object(next(filter(os.path.exists, paths), paths[0])), "agents")
    except (Failure, OSError):
        return ""
    keyed = object_at(object_at(agents, "entries"), agent)
    listed: object = next((each for each in list_at(agents, "list") if text_at(each, "id") == agent), keyed)
    return text_at(listed, "workspace") or text_at(object_at(agents, "defaults"), "workspace")


def _typed_by_user(text: str) -> str:
    if text.startswith("[Subagent Context]"):
        return text.partition("[Subagent Task]")[2].lstrip(": \n").split("\n\n")[0]
    kept, skipping, fenced = [], False, False
    for line in text.split("\n"):  # A wrapper is its title line, then a fence or the rest of its paragraph.
        if line.rstrip().endswith(_WRAPPERS) or any(f"{mark} " in line[:60] for mark in _WRAPPERS):
            skipping = True
        elif skipping and line.startswith("```"):
            fenced = not fenced
            skipping = fenced
        elif skipping:
            skipping = fenced or bool(line.strip())
        else:
            kept.append(line)
    text = "\n".join(kept).strip()
    stamp, bracket, _ = text[:60].partition("] ")
    if bracket and stamp.startswith("[") and stamp[5:9].isdigit() and ":" in stamp:  # [Mon 2026-03-02 09:15 UTC]
        text = text[len(stamp) + 2 :]
    return "" if text.startswith(_HOST_WRITTEN) or text.partition(" ")[0] in ("/new", "/reset") else text


def _turns(messages: list[Json], body: Json, ctx: Json) -> list[Turn]:
    found = [Turn()]
    calls: dict[str, ToolCall] = {}
    for message in messages:
        role, text, turn = message.get("role"), text_of(message), found[-1]
        if role == "user":
            source = object_at(message, "provenance").get("kind")
            prompt = "" if source else _typed_by_user(text)
            automated = source == "internal_system" or text.startswith(_AUTOMATED_PROMPTS)
            found.append(Turn(prompt, automated=automated, notice="" if prompt else text))
        elif role == "assistant":
            failed = message.get("stopReason") in ("error", "aborted")
            turn.error = (text_at(message, "errorMessage") or "the run failed") if failed else ""
            turn.reply, turn.context_tokens = f"{turn.reply}\n\n{text}".strip(), tokens_in(message)
            turn.id = text_at(object_at(message, "__openclaw"), "runId") or turn.id
            for block in (each for each in list_at(message, "content") if text_at(each, "type") == "toolCall"):
                name, arguments = text_at(block, "name"), object_at(block, "arguments")
                if name == "tool_call":  # The wrapper through which the model reaches most tools.
                    name, arguments = text_at(arguments, "id").rpartition(":")[2], object_at(arguments, "args")
                turn.calls.append(ToolCall(name, arguments))
                calls[text_at(block, "id")], turn.narrated = turn.calls[-1], len(turn.reply)
        elif role == "toolResult" and (call := calls.get(text_at(message, "toolCallId"))):
            failed = bool(message.get("isError") or object_at(message, "details").get("exitCode"))
            call.output, call.succeeded = text, not failed
    last = found[-1]
    if "success" in body:  # The end of a run, which is the last turn.
        last.id = text_at(body, "runId") or text_at(ctx, "runId") or last.id
        last.error = last.error if body["success"] else text_at(body, "error") or "the run failed"
        if object_at(ctx, "inputProvenance").get("kind") == "inter_session":
            last.prompt, last.notice = "", last.prompt or last.notice
    return found[1:] or [turn for turn in found if turn.reply or turn.calls]


def _reply(payload: Json, text: str) -> Json:
    return {"prependSystemContext" if payload["hook"] == "before_agent_start" else "prependContext": text}


ADAPTER = Adapter(
    Host("openclaw", 9500, keeps_injections=False, loads_curated=True, injects_at_start=False), _read, _reply
)
