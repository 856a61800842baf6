"""Telling the copies that came from an item from equal words in other work. Pure.

In doubt, words are not a copy: what is left can be listed and purged too, and what is erased is gone.
"""

from __future__ import annotations

from datetime import timedelta

from ..formats.document import WRITTEN_ROLES
from ..store.scope import DEFAULT_AGENT, Owner, Scope
from ..text import clock
from ..text.phrases import is_distinctive
from ..value import value
from .holders import Holder

_SAME_SITTING_HOURS = 6  # Some hosts keep one session for months.
_BEFORE_A_SAVE_HOURS = 1  # A script saves a task after the session that did it has stopped.
_MINUTE = len("YYYY-MM-DDTHH:MM")  # A log's times are no finer.


@value
class Source:
    """The item whose copies are wanted."""

    file: str
    owner: Owner
    phrases: set[str]
    written: bool  # Saved or typed into a note, and not captured.
    title: set[str] = set()
    session: str = ""  # The key of the one that said or saved it.
    first: str = ""  # Stamps. Empty if nobody knows, as of a line typed into MEMORY.md.
    last: str = ""
    modified: float = 0.0

    @property
    def repeatable(self) -> set[str]:
        """What other work may well say for itself: the same request, or the same closing line."""
        return self.title if self.written else self.phrases

    def is_from(self, session: str, first: str, last: str) -> bool:
        near = first <= _shifted(self.last, _SAME_SITTING_HOURS) and last >= _shifted(self.first, -_SAME_SITTING_HOURS)
        return bool(session) and session == self.session and near

    def is_shown_to(self, owner: Owner) -> bool:
        return Scope(owner.agent or DEFAULT_AGENT, owner.chat).sees(self.owner)


def _shifted(stamp: str, hours: int) -> str:
    moment = clock.parse_time(stamp)
    return clock.stamp(moment + timedelta(hours=hours)) if moment else stamp


def is_captured(holder: Holder) -> bool:
    return holder.role not in WRITTEN_ROLES and not holder.role.endswith("summary")


def trace(source: Source, holders: list[Holder], rivals: set[str]) -> dict[str, set[str]]:
    """For each captured file, the phrases in it that came from the source.

    `rivals` are the sessions that saved another item with the same words.
    """
    tracer = _Tracer(source, list(filter(is_captured, holders)), rivals)
    return tracer.run()


class _Tracer:
    def __init__(self, source: Source, holders: list[Holder], rivals: set[str]) -> None:
        self._source, self._rivals = source, rivals
        # Logs first, since they decide for their sessions; then each record after the one that it took from.
        in_order = sorted(holders, key=lambda holder: (holder.role != "session", bool(holder.shows), holder.first))
        self._holders = {holder.file: holder for holder in in_order}
        self._logs: dict[str, list[Holder]] = {}
        self._reached: dict[str, set[str]] = {}
        # What other work said before the item existed did not start with the item.
        older = (holder for holder in holders if not (self._is_own(holder) or self._is_since(holder)))
        self._stock = {phrase for holder in older for phrase in holder.lines}

    def run(self) -> dict[str, set[str]]:
        for holder in self._holders.values():
            self._reached[holder.file] = {phrase for phrase in holder.phrases if self._came_from(holder, phrase)}
            if holder.role == "session":
                self._logs.setdefault(holder.session, []).append(holder)
        return self._reached

    def _came_from(self, holder: Holder, phrase: str) -> bool:
        if holder.file == self._source.file:
            return True
        if phrase == holder.objective and phrase in self._source.title:
            return False  # Work is often saved under the title of its objective, which outlasts the entry.
        if maker := self._made_from(holder, phrase):
            return phrase in self._reached[maker.file]
        borrowed = any(phrase in self._reached.get(file, ()) for file in holder.borrows)
        return self._is_own(holder) or (borrowed and phrase not in holder.own_words) or self._quotes(holder, phrase)

    def _made_from(self, holder: Holder, phrase: str) -> Holder | None:
        """A mirror repeats its record; a record or a workflow summary repeats its session's latest log."""
        if holder.shows in self._reached:
            makers = [self._holders[holder.shows]]
        else:
            logs = self._logs.get(holder.session, []) if holder.role != "session" else []
            makers = [log for log in logs if log.first[:_MINUTE] <= holder.last[:_MINUTE]]
        return next((maker for maker in reversed(makers) if phrase in maker.phrases), None)

    def _is_own(self, holder: Holder) -> bool:
        return holder.file == self._source.file or self._source.is_from(holder.session, holder.first, holder.last)

    def _is_since(self, holder: Holder) -> bool:
        source = self._source
        if source.written:
            return holder.last >= _shifted(source.first, 0 if source.session else -_BEFORE_A_SAVE_HOURS)[:_MINUTE]
        return (holder.last[:_MINUTE], holder.modified) > (source.first[:_MINUTE], source.modified)

    def _quotes(self, holder: Holder, phrase: str) -> bool:
        source = self._source
        if phrase not in holder.lines or not is_distinctive(phrase) or phrase in self._stock:
            return False
        if holder.session in self._rivals or (phrase in holder.own_words and phrase in source.repeatable):
            return False
        return self._is_since(holder) and source.is_shown_to(holder.owner)
