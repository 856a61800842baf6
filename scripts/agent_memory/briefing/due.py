"""Which briefing a model's context is owed after an event. Pure."""

from __future__ import annotations

from ..sessions.events import AFTER_COMPACTION, RESET, START, Event, Host
from ..sessions.registry import Session

NOTHING = ""
OPENING = "start"
AFTER_RESET = "reset"
RESUMED = "request"
COMPACTED = "compaction"
HALF_FULL = "half"
IN_FULL = "full"  # Of the work that a start told of in a few lines. Until then it is among what the context holds.
RESULTS = "results"  # Only what subagents have delivered.


def begins_context(event: Event, session: Session, host: Host) -> bool:
    """Whether the model has lost what it had."""
    if event.kind == AFTER_COMPACTION:  # Some hosts tell of one compaction twice, and inject the first time.
        return not (session.fresh_context and host.injects_at_start)
    if event.kind == RESET or event.source in ("compact", "startup", "clear"):
        return True
    return event.empty_context and not session.fresh_context


def owed_after(event: Event, session: Session, host: Host) -> str:
    if begins_context(event, session, host):
        if event.kind == AFTER_COMPACTION or event.source == "compact":
            return COMPACTED
        return AFTER_RESET if event.kind == RESET or event.source == "clear" else OPENING
    if event.source == "fork":
        return NOTHING  # It has a copy of its parent's context.
    if event.kind == START and event.source == "resume" and host.injects_at_start and session.status:
        return COMPACTED if session.due == COMPACTED else RESUMED
    return session.due if session.status else OPENING


def owed_after_giving(given: str, event: Event, host: Host) -> str:
    """Where the host drops what we inject, it stays owed until the session has done some work of its own."""
    if event.source == "clear" and host.drops_context_on_clear:
        return given
    return given if not host.keeps_injections and given not in (HALF_FULL, RESULTS) else NOTHING


def owed_after_work(session: Session) -> str:
    """After a turn of the session's own work. What became due during that turn is still to be given."""
    return session.due if session.fresh_context or session.due in (HALF_FULL, RESULTS) else NOTHING
