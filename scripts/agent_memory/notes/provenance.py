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

_SAME_SITTING = timedelta(hours=6)  # Some hosts keep one session for months.
_BEFORE_A_SAVE = timedelta(hours=1)  # A script saves a task after the session that did it has stopped.
_AT_A_SAVE = timedelta(minutes=5)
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
        return bool(session) and session == self.session and self.is_near(first, last, _SAME_SITTING)

    def is_near(self, first: str, last: str, margin: timedelta) -> bool:
        return first <= _shifted(self.last, margin) and last >= _shifted(self.first, -margin)

    def is_shown_to(self, owner: Owner) -> bool:
        return Scope(owner.agent or DEFAULT_AGENT, owner.chat).sees(self.owner)


def _shifted(stamp: str, by: timedelta) -> str:
    moment = clock.parse_time(stamp)
    return clock.stamp(moment + by) if moment else stamp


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
        others = (holder for holder in holders if not self._is_own(holder))
        self._stock = {phrase for holder in others for phrase in holder.lines if not self._is_since(holder, phrase)}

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
        if self._is_own(holder) or (borrowed and phrase not in holder.own_words):
            return True
        return holder.session not in self._rivals and (
            self._is_its_task(holder, phrase) or self._quotes(holder, phrase)
        )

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

    def _is_since(self, holder: Holder, phrase: str) -> bool:
        source, said = self._source, holder.said_at.get(phrase, holder.last)
        if source.written:
            return said >= (source.first if source.session else _shifted(source.first, -_BEFORE_A_SAVE))[:_MINUTE]
        return (said[:_MINUTE], holder.modified) > (source.first[:_MINUTE], source.modified)

    def _is_its_task(self, holder: Holder, phrase: str) -> bool:
        """A script saves a task outside any turn, under the words that asked for it."""
        source, said = self._source, holder.said_at.get(phrase, holder.last)
        named_so = not source.session and phrase in source.title & holder.own_words
        return named_so and source.is_near(said, said, _AT_A_SAVE) and source.is_shown_to(holder.owner)

    def _quotes(self, holder: Holder, phrase: str) -> bool:
        source = self._source
        if phrase not in holder.lines or not is_distinctive(phrase) or phrase in self._stock:
            return False
        if phrase in holder.own_words and phrase in source.repeatable:
            return False
        return self._is_since(holder, phrase) and source.is_shown_to(holder.owner)
