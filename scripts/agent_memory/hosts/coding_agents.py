"""Claude Code, Codex and Gemini CLI, which share one payload layout under different event names."""

from __future__ import annotations

from ..errors import Failure
from ..session.events import Event, Host, Turn
from ..store.jsonfile import object_at, text_at
from ..value import TYPE_CHECKING
from . import Adapter, unknown_event

if TYPE_CHECKING:
    from ..formats.sessions import Session
    from ..store.jsonfile import Json

_COMMON = {"SessionStart": "start", "SessionEnd": "end"}
_CODEX = {
    **_COMMON,
    "UserPromptSubmit": "prompt",
    "Stop": "turn_end",
    "PreCompact": "before_compaction",
    "PostCompact": "after_compaction",
}
# The events that `install` registers for each host.
EVENTS = {
    "claude-code": {
        **_CODEX,
        "StopFailure": "turn_end",
        "SubagentStart": "subagent_start",
        "SubagentStop": "subagent_end",
    },
    "codex": _CODEX,
    "gemini": {**_COMMON, "BeforeAgent": "prompt", "AfterAgent": "turn_end", "PreCompress": "after_compaction"},
}
# Gemini's PreCompress also fires before every model call, so only the one for /compress tells anything.
TRIGGERS = {"PreCompress": "manual"}
_UNUSED = (
    "PreToolUse",
    "PostToolUse",
    "Notification",
    "BeforeTool",
    "AfterTool",
    "BeforeModel",
    "AfterModel",
)
HOST_WRITTEN = (
    "<task-notification>",
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<environment_context>",
    "<bash-",
    "[Request interrupted",
)
_OWN_COMMANDS = ("/compact", "/compress", "/clear", "/model", "/resume", "/rename", "/memory", "/mc")


def typed_by_user(prompt: str) -> str:
    """The prompt without what the host put before it; empty if the host wrote it all, or for a bare /command."""
    if prompt.startswith("<hook_context>"):
        prompt = prompt.rpartition("</hook_context>")[2]
    prompt = prompt.strip()
    words = prompt[:200].split()
    command = prompt.startswith("/") and (words[0] in _OWN_COMMANDS or (len(words) < 4 and words[0].count("/") == 1))
    return "" if command or prompt.startswith(HOST_WRITTEN) else prompt


def _read(host: str, payload: Json) -> Event | None:
    name = text_at(payload, "hook_event_name")
    if name in _UNUSED or (name in TRIGGERS and payload.get("trigger") != TRIGGERS[name]):
        return None
    if name not in EVENTS[host]:
        raise unknown_event(name)
    event = Event(EVENTS[host][name], text_at(payload, "session_id"), text_at(payload, "cwd"))
    if not event.session:
        raise Failure("the event has no session_id; upgrade agent-memory if the host has changed")
    event.source, event.prompt = text_at(payload, "source"), typed_by_user(text_at(payload, "prompt"))
    window = object_at(payload, "context_window").get("context_window_size")
    event.window = window if isinstance(window, int) else 0
    if event.kind == "end" and payload.get("reason") == "clear":
        event.kind = "reset"
    if event.kind.startswith("subagent"):
        event.subagent, event.parent, event.label = True, event.session, text_at(payload, "agent_type")
        event.session = f"{event.parent}/{text_at(payload, 'agent_id')}"
        if not event.label:
            return None  # The host's own compaction runs as a nameless subagent.
    event.turns = lambda session, problems: _turns(host, payload, event, session, problems)
    return event


def _turns(host: str, payload: Json, event: Event, session: Session, problems: list[str]) -> list[Turn]:
    reply = text_at(payload, "last_assistant_message") or text_at(payload, "prompt_response")
    turn_id = text_at(payload, "prompt_id") or text_at(payload, "turn_id")
    told = Turn(event.prompt or session.prompt, reply, [], turn_id)
    if payload.get("hook_event_name") == "StopFailure":
        told.error = reply or "the run failed"
    if host == "claude-code":
        from . import claude_transcript

        return claude_transcript.turns(payload, event, told, session, problems)
    return [told] if event.kind == "turn_end" else []


def _reply(payload: Json, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], "additionalContext": text}}


def _adapter(name: str, cap: int, **traits: bool) -> Adapter:
    host = Host(name, cap, keeps_injections=True, loads_curated=False, injects_at_start=True, **traits)
    return Adapter(host, lambda payload: _read(name, payload), _reply)


ADAPTERS = {
    "claude-code": _adapter("claude-code", 9500),  # It counts an emoji as two, and stops at 10,000.
    "codex": _adapter("codex", 9000, counts_bytes=True),  # It stops at about 2,500 tokens.
    "gemini": _adapter("gemini", 9500, drops_context_on_clear=True),
}
