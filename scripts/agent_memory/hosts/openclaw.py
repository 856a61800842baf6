"""OpenClaw: `{hook, event, ctx}` from our plugin, which adds its settings as `config`. Events carry the messages."""

from __future__ import annotations

import os
import re

from ..sessions import events
from ..sessions.events import Event, Host, Reading, Turn
from ..store.jsonfile import list_at, object_at, text_at
from ..store.scope import from_session_key
from ..value import TYPE_CHECKING
from . import typed
from .adapter import RUN_FAILED, Adapter, History, text_of, time_from, tokens_in, unknown_event
from .openclaw_files import configured_workspace, is_automated_key, sessions_in, state_folder

if TYPE_CHECKING:
    from ..store.jsonfile import Json
    from .transcript import Dialogue


# The hooks that the plugin registers.
EVENTS = {
    "before_prompt_build": events.PROMPT,
    "agent_end": events.TURN_END,
    "before_compaction": events.BEFORE_COMPACTION,
    "after_compaction": events.AFTER_COMPACTION,
    "before_reset": events.RESET,
    "session_start": events.START,
    "session_end": events.END,
    "subagent_spawned": events.SUBAGENT_START,
    "subagent_ended": events.SUBAGENT_END,
}
_KINDS = {**EVENTS, "tool": events.TOOL, "command": events.COMMAND}
_SUBAGENT_KINDS = (events.SUBAGENT_START, events.SUBAGENT_END)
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
    "[Queued announce messages",
)
_WRAPPER_TITLES = ("(untrusted metadata):", "(untrusted, for context):", "⟦openclaw:ctx⟧")
_CURRENT_MESSAGE = "[Current message - respond to this]"
_HOST_LINES = (
    "System: [", "System (untrusted): [", "[Queued messages while", "Queued #", "[message_id: ", "[media attached",
    "To send an image back,",
)  # fmt: skip
_ENVELOPE = r"(?m)^\[[^]\n]{0,150}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^]\n]{0,20}\] "  # Such as [Mon 2026-03-02 09:15 UTC]


def _read(payload: Json) -> Event | None:
    name, body, ctx = text_at(payload, "hook"), object_at(payload, "event"), object_at(payload, "ctx")
    if name in _UNUSED:
        return None
    if name not in _KINDS:
        raise unknown_event(name)
    event = _placed(_KINDS[name], body, ctx)
    if _is_needless(event, body):
        return None
    prompt = text_at(body, "prompt")
    event.settings, event.guest = object_at(payload, "config"), _is_guest(ctx)
    event.prompt = "" if _is_from_another_session(ctx) else typed_by_user(prompt)
    event.automated = (
        text_at(ctx, "trigger") in ("heartbeat", "cron", "memory")
        or is_automated_key(event.session)
        or _is_automated(prompt)
    )
    event.empty_context = event.kind == events.PROMPT and body.get("messages") == []
    event.failed = body.get("outcome") in ("error", "timeout", "killed")
    event.failed = event.failed or body.get("reason") in ("killed", "spawn-failed")
    event.label = text_at(body, "label") or from_session_key(event.session).agent
    windows = (ctx.get(field) for field in ("contextTokenBudget", "contextWindow"))
    event.window = next((window for window in windows if isinstance(window, int)), 0)
    if event.kind != events.PROMPT:
        _read_history(event, body, ctx)
    return event


def is_owner(ctx: Json) -> bool:
    """The host tells a tool. It tells a command only if nobody else may run it, so /mc goes by the host's rules."""
    if "senderIsOwner" in ctx:
        return ctx["senderIsOwner"] is True
    sender = text_at(ctx, "senderId")
    names = (sender, f"{text_at(ctx, 'channel')}:{sender}") if sender else ()
    listed = any(str(allowed) in names for allowed in list_at(ctx, "ownerAllowFrom"))
    return listed or "operator.admin" in list_at(ctx, "gatewayClientScopes")


def _is_guest(ctx: Json) -> bool:
    """A hook is not told. Where no owner is listed, or the turn comes from the gateway itself, nobody is a guest."""
    way_in = text_at(ctx, "channel") or text_at(ctx, "senderId")
    can_tell = "senderIsOwner" in ctx or (way_in not in ("", "webchat") and bool(list_at(ctx, "ownerAllowFrom")))
    return can_tell and not is_owner(ctx)


def _placed(kind: str, body: Json, ctx: Json) -> Event:
    """An event with its session, scope and workspace."""
    child = text_at(body, "childSessionKey") or text_at(body, "targetSessionKey")
    named = child or text_at(ctx, "sessionKey") or text_at(body, "sessionKey")
    key = named or f"agent:{text_at(ctx, 'agentId') or 'main'}:main"
    event = Event(kind, key, parent=text_at(ctx, "requesterSessionKey"))
    event.subagent = ":subagent:" in key or event.parent not in ("", key)
    event.incognito = any(":incognito-" in each for each in (key, event.parent, text_at(ctx, "sessionKey")))
    if ":subagent:" in event.parent:
        event.parent = ""  # Such a key does not say which chat the work came from.
    scope = from_session_key(event.parent or key)
    event.agent = scope.agent if key.startswith("agent:") else text_at(ctx, "agentId")
    event.chat, event.usual_parent = scope.chat, f"agent:{scope.agent}:main"
    if "chatId" in ctx:
        event.route = ":".join(filter(None, (text_at(ctx, "channel"), text_at(ctx, "chatId"))))
    event.workspace = text_at(ctx, "workspaceDir") or text_at(body, "workspace") or configured_workspace(scope.agent)
    return event


def _is_needless(event: Event, body: Json) -> bool:
    if event.kind in _SUBAGENT_KINDS and not event.subagent:
        return True  # A reset also "ends" the main session as a subagent.
    if event.kind == events.END and body.get("reason") in ("new", "reset"):
        return True  # before_reset tells of it, and may come before or after.
    # These only refine what the turn hooks, which always name the workspace, do anyway.
    refining = event.kind in (events.START, events.END, *_SUBAGENT_KINDS)
    return refining and not (event.workspace or "WORKSPACE_ROOT" in os.environ)


def _is_from_another_session(ctx: Json) -> bool:
    return object_at(ctx, "inputProvenance").get("kind") == "inter_session"


def typed_by_user(text: str) -> str:
    if text.startswith("[Subagent Context]"):
        return text.partition("\n[Subagent Task]")[2].lstrip(": \n").split("\n\n")[0]
    text = typed.typed_by_user(_unwrapped(text))
    return "" if text.startswith(_HOST_WRITTEN) or text.partition(" ")[0] in ("/new", "/reset") else text


def _is_automated(text: str) -> bool:
    return _unwrapped(text).startswith(_AUTOMATED_PROMPTS)


def _unwrapped(text: str) -> str:
    """A wrapper is one of the host's lines; or a title line, then a fence or the rest of its paragraph."""
    kept = []
    skipping = fenced = False
    for line in text.rpartition(_CURRENT_MESSAGE)[2].split("\n"):
        if line.rstrip().endswith(_WRAPPER_TITLES) or any(f"{title} " in line[:60] for title in _WRAPPER_TITLES):
            skipping = True
        elif skipping and line.startswith("```"):
            skipping = fenced = not fenced
        elif skipping:
            skipping = fenced or bool(line.strip())
        elif not line.startswith(_HOST_LINES):
            kept.append(line)
    text = "\n".join(kept).strip()
    if text.startswith("---\n"):  # The separator of queued messages.
        return re.sub(_ENVELOPE, "", text[4:]).strip()
    return re.sub(_ENVELOPE, "", text, count=1) if text.startswith("[") else text


def _read_rows(messages: list[Json], dialogue: Dialogue) -> None:
    for message in messages:
        dialogue.at(time_from(message.get("timestamp")), message)
        role, text = message.get("role"), text_of(message)
        if role == "user":
            source = object_at(message, "provenance").get("kind")
            request = "" if source else typed_by_user(text)
            dialogue.ask(request, notice="" if request else text)
            dialogue.turn.automated = source == "internal_system" or _is_automated(text)
        elif role == "assistant":
            _read_assistant(message, dialogue)
        elif role == "toolResult":
            failed = bool(message.get("isError") or object_at(message, "details").get("exitCode"))
            dialogue.result(text_at(message, "toolCallId"), text, failed)
        elif role == "compactionSummary":
            dialogue.summary = text_at(message, "summary")


def _read_assistant(message: Json, dialogue: Dialogue) -> None:
    dialogue.say(text_of(message))
    for part in list_at(message, "content"):
        if text_at(part, "type") == "toolCall":
            name, arguments = text_at(part, "name"), object_at(part, "arguments")
            if name == "tool_call":  # The wrapper through which the model reaches most tools.
                name, arguments = text_at(arguments, "id").rpartition(":")[2], object_at(arguments, "args")
            dialogue.call(text_at(part, "id"), name, arguments)
    turn = dialogue.turn
    turn.context_tokens = tokens_in(message)
    turn.id = text_at(object_at(message, "__openclaw"), "runId") or turn.id
    if message.get("stopReason") in ("error", "aborted"):
        turn.error = text_at(message, "errorMessage") or RUN_FAILED


def _read_history(event: Event, body: Json, ctx: Json) -> None:
    from .transcript import Dialogue

    messages = [message for message in list_at(body, "messages") if isinstance(message, dict)]
    dialogue = Dialogue()
    _read_rows(messages, dialogue)
    last = dialogue.turn
    if "success" in body:  # The end of a run, which is the last turn.
        run = text_at(body, "runId") or text_at(ctx, "runId")
        event.ending = Turn(error="" if body["success"] else text_at(body, "error") or RUN_FAILED)
        # A run that is stopped early has added nothing, so the last turn is an earlier run's.
        if not (last.answered and (event.ending.error or last.id not in ("", run or last.id))):
            last.stopped, last.id, last.error = True, run or last.id, last.error or event.ending.error
        if _is_from_another_session(ctx):
            last.request, last.notice = "", last.request or last.notice
    turns = dialogue.turns()
    # A history that was cut begins in the middle of a turn, which an earlier event told whole.
    began_earlier = len(turns) > 1 and not (turns[0].request or turns[0].notice)
    event.history = turns[1:] if began_earlier else turns
    event.summary = dialogue.summary


def _reply(payload: Json, text: str) -> Json:
    return {"prependContext": text}


def _read_events(rows: list[Json], dialogue: Dialogue) -> None:
    """Its history wraps each message in an event."""
    for row in rows:
        dialogue.at(text_at(row, "timestamp"), row)
        _read_rows([object_at(row, "message")], dialogue)
        if row.get("type") == "leaf":  # The person has rewound it.
            dialogue.go_on_from(text_at(row, "targetId"))
        else:
            dialogue.passed(text_at(row, "id"))


def _rehearse(told: Json) -> Json:
    turn = [
        {"role": "user", "content": told["prompt"]},
        {"role": "assistant", "content": told["last_assistant_message"]},
    ]
    hook = told["hook_event_name"]
    event = {"messages": turn, "success": True} if hook == "agent_end" else {"prompt": told["prompt"], "messages": []}
    return {"hook": hook, "event": event, "ctx": {"sessionKey": f"agent:main:{told['session_id']}"}}


ADAPTER = Adapter(
    Host(
        "openclaw",
        keeps_injections=False,
        loads_curated=True,
        loads=("*/AGENTS.md", "*/TOOLS.md"),
        injects_at_start=False,
        resumes="openclaw tui --session {}",
    ),
    EVENTS,
    _read,
    _reply,
    History(
        state_folder, ("agents/*/agent/openclaw-agent.sqlite", "agents/*/sessions/*.jsonl*"), sessions_in, _read_events
    ),
    "a gateway that was not restarted, or a plugin that is off: see `openclaw plugins inspect agent-memory --runtime`",
    rehearse=_rehearse,
    read_stored=lambda path, cursor: Reading(cursor=cursor),  # Its events bring the messages with them.
)
