"""What a session keeps of a prompt until its turn is captured, so that neither a crash nor Esc loses it."""

from __future__ import annotations

from ..formats import sessions
from ..formats.sessions import Session
from ..store.memory import Memory
from ..store.stamps import next_stamp
from ..text.masking import has_masks, masked_in, storable
from ..text.strings import clip
from ..value import replace
from .events import Event

_PROMPT_LENGTH = 6000
_MOST_INTERRUPTED = 20


def as_stored(memory: Memory, event: Event, prompt: str) -> Event:
    """The event with as much of its prompt as may be written down."""
    ignored = memory.settings.ignores(prompt)
    kept = storable(prompt).strip() if memory.settings.on("autoExtract") and not ignored else ""
    event = replace(event, prompt=clip(kept, _PROMPT_LENGTH), ignored=ignored)
    if has_masks(kept):  # The reply may repeat it, where no transcript has the prompt as it was.
        from ..text import repeats

        event.masked = repeats.marks_of(repeats.values_of(masked_in(prompt)))
    return event


def note(memory: Memory, session: Session, event: Event) -> None:
    """`event` is as it is stored."""
    session.ignoring, session.masked = event.ignored, session.masked + event.masked
    if not memory.settings.on("autoExtract"):
        session.paused = sessions.PAUSED_NOW
    elif session.paused == sessions.PAUSED_NOW:
        session.paused = sessions.PAUSED_EARLIER
    withhold_if_due(session, event.prompt)
    if session.prompt not in ("", event.prompt):
        session.interrupted = [*session.interrupted, session.prompt][-_MOST_INTERRUPTED:]
    session.prompt, session.prompt_at = event.prompt, event.at or next_stamp(memory)
    session.started, session.busy, session.fresh_context, session.ended = True, True, False, ""


def withhold_if_due(session: Session, request: str) -> None:
    """The host's summary would bring back what was left out."""
    private = "<private" in request.lower() or has_masks(request)
    session.withheld = session.withheld or session.ignoring or private or bool(session.paused)
