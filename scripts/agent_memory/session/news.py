"""Which of the turns that a host tells are news. A fork, a resume or a lost local record tells old ones again."""

from __future__ import annotations

from ..formats import ledger, sessions, tombstones
from ..formats.sessions import Session
from ..store.memory import Memory
from ..work import records
from ..work.turn import Turn
from . import unseen
from .events import Event, Reading

_POSSIBLE_PARENTS = 200


def new_turns(memory: Memory, session: Session, event: Event, reading: Reading) -> list[Turn]:
    if not event.history and 0 < session.cursor <= reading.cursor:
        return reading.turns
    told = event.history or reading.turns
    turns = unseen.after_seen(told, set(session.seen))
    if not told or unseen.last_seen(told, set(session.seen)) >= 0:
        return turns
    live = turns[-1:] if session.prompt or event.ending else []  # Unless the transcript is behind.
    announced = len(session.interrupted) + len(live) + bool(session.latest)
    if session.began_empty and sum(bool(turn.request) for turn in turns) <= announced:  # A fork may be called a start.
        return turns
    copied = turns[: len(turns) - len(live)]
    if not event.history:
        copied = _after_parents(memory, session, copied)
    new = _never_dealt_with(memory, copied, live)
    if len(new) < len(turns) and not session.offered:  # Nothing is known of what those turns were allowed to leave.
        session.withheld = True
    return new


def _after_parents(memory: Memory, session: Session, copied: list[Turn]) -> list[Turn]:
    """Of a fork, or of a resume under a new name."""
    for other in sessions.recent(memory, _POSSIBLE_PARENTS) if copied else ():
        position = unseen.last_seen(copied, set(other.seen)) if other.name != session.name else -1
        if position >= 0:
            session.offered = records.own_file(memory, other)
            session.withheld = session.withheld or other.withheld
            copied = copied[position + 1 :]
    return copied


def _never_dealt_with(memory: Memory, copied: list[Turn], live: list[Turn]) -> list[Turn]:
    """A live turn may repeat the words of an old one, so only its id and time count."""
    forgotten = tombstones.load(memory.store)
    marked = [(turn, unseen.lasting_marks(turn)) for turn in copied if not forgotten.may_hold(turn.at)]
    marked += [(turn, unseen.lasting_marks(turn)[1:]) for turn in live]
    known = ledger.known(memory.store, {mark for _, marks in marked for mark in marks})
    return [turn for turn, marks in marked if known.isdisjoint(marks)]
