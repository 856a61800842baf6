"""The payload layout that Claude Code introduced, which other hosts use under their own event names."""

from __future__ import annotations

from ..errors import Failure
from ..session import events
from ..session.events import Event
from ..store.jsonfile import object_at, text_at
from ..value import TYPE_CHECKING
from .adapter import RUN_FAILED, unknown_event
from .wrappers import typed_by_user

if TYPE_CHECKING:
    from ..store.jsonfile import Json
    from ..work.turn import Turn

EVENTS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "UserPromptSubmit": events.PROMPT,
    "Stop": events.TURN_END,
    "PreCompact": events.BEFORE_COMPACTION,
    "PostCompact": events.AFTER_COMPACTION,
    "SubagentStart": events.SUBAGENT_START,
    "SubagentStop": events.SUBAGENT_END,
}
_UNUSED = ("PreToolUse", "PostToolUse", "Notification", "BeforeTool", "AfterTool", "BeforeModel", "AfterModel")


def read(payload: Json, kinds: dict[str, str], says_unsaved: bool = False) -> Event | None:
    """With `says_unsaved`, a transcript's path that is null or empty is the host's word that it saves nothing."""
    name = text_at(payload, "hook_event_name")
    if name in _UNUSED:
        return None
    if name not in kinds:
        raise unknown_event(name)
    event = Event(kinds[name], text_at(payload, "session_id"), text_at(payload, "cwd"))
    if not event.session:
        raise Failure("the event has no session_id; upgrade agent-memory if the host has changed")
    event.source = text_at(payload, "source")
    event.prompt = typed_by_user(text_at(payload, "prompt"))
    event.transcript = text_at(payload, "transcript_path")
    event.unsaved = says_unsaved and "transcript_path" in payload and not event.transcript
    event.summary = text_at(payload, "compact_summary")
    window = object_at(payload, "context_window").get("context_window_size")
    event.window = window if isinstance(window, int) else 0
    if event.kind == events.END and payload.get("reason") == "clear":
        event.kind = events.RESET
    if event.kind in (events.TURN_END, events.SUBAGENT_END):
        event.ending = _ending(payload, event.prompt)
    if text_at(payload, "agent_id") or event.kind in (events.SUBAGENT_START, events.SUBAGENT_END):
        return _of_subagent(payload, event)
    return event


def _ending(payload: Json, prompt: str) -> Turn:
    from ..work.turn import Turn

    reply = text_at(payload, "last_assistant_message") or text_at(payload, "prompt_response")
    turn_id = text_at(payload, "prompt_id") or text_at(payload, "turn_id")
    if payload.get("hook_event_name") == "StopFailure":
        return Turn(prompt, id=turn_id, error=reply or RUN_FAILED)
    return Turn(prompt, [reply] if reply.strip() else [], id=turn_id)


def _of_subagent(payload: Json, event: Event) -> Event | None:
    event.subagent, event.parent, event.label = True, event.session, text_at(payload, "agent_type")
    event.session = f"{event.parent}/{text_at(payload, 'agent_id')}"
    event.transcript = text_at(payload, "agent_transcript_path")
    return event if event.label else None  # The host's own compaction runs as a nameless subagent.


def handler(command: str, timeout: int) -> Json:
    return {"type": "command", "command": command, "timeout": timeout}


def reply(payload: Json, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], "additionalContext": text}}
