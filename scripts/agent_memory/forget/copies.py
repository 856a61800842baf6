"""An item's words, and which of the places that have them are its copies, as against other work.

In doubt, words are not a copy: what is left can be listed and purged too, and what is erased is gone.
"""

from __future__ import annotations

import re
from datetime import date, timedelta

from .. import clock, markdown
from ..errors import Failure
from ..search import splitting
from ..search.document import WRITTEN_ROLES, Passage
from ..search.lookup import Item
from ..secrets import names
from ..sessions import ledger, log, registry
from ..sessions.logs import Logs
from ..sessions.registry import Session
from ..store import files, sources
from ..store.context import Context
from ..store.layout import UserStore, is_global
from ..store.scope import DEFAULT_AGENT, Owner, Scope
from ..text import sentences
from ..value import value
from . import origins
from .holders import Holder, Survey, prose, stamp_of
from .phrases import codes_in, finder_for, is_distinctive, is_telling, phrase_of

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


def _trace(source: Source, holders: list[Holder], rivals: set[str]) -> dict[str, set[str]]:
    """For each captured file, the phrases in it that came from the source.

    `rivals` are the sessions that saved another item with the same words.
    """
    tracer = _Tracer(source, list(filter(is_captured, holders)), rivals)
    return tracer.run()


class _Tracer:
    def __init__(self, source: Source, holders: list[Holder], rivals: set[str]) -> None:
        self._source, self._rivals = source, rivals
        self._holders = holders
        self._reached: dict[str, set[str]] = {}
        # What other work said before the item existed did not start with the item.
        others = (holder for holder in holders if not self._is_own(holder))
        self._stock = {phrase for holder in others for phrase in holder.lines if not self._is_since(holder, phrase)}

    def run(self) -> dict[str, set[str]]:
        for holder in self._holders:
            self._reached[holder.file] = {phrase for phrase in holder.phrases if self._came_from(holder, phrase)}
        for holder in (holder for holder in self._holders if holder.file != self._source.file):
            for phrase in holder.repeats:  # It goes the way of what it repeats: its session's words, if any.
                said = [other for other in self._holders if phrase in other.phrases - other.repeats]
                said = [other for other in said if other.session == holder.session] or said
                if any(phrase in self._reached[other.file] for other in said):
                    self._reached[holder.file].add(phrase)
        return self._reached

    def _came_from(self, holder: Holder, phrase: str) -> bool:
        if holder.file == self._source.file:
            return True
        if phrase in holder.objectives and phrase in self._source.title:
            return False  # Work is often saved under the title of its objective, which outlasts the entry.
        if self._is_own(holder):
            return True
        return holder.session not in self._rivals and (
            self._is_its_task(holder, phrase) or self._quotes(holder, phrase)
        )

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


class Copies:
    def __init__(self, context: Context, item: Item, but: set[str] | None = None) -> None:
        """`but` are phrases of the item that are not looked for."""
        self.context, self.item = context, item
        self._saved = ledger.saved(context.store)
        self._saved.update(ledger.saved(UserStore()) if is_global(item.document.file) else {})
        self._locate()
        self.source = self._source()
        self.source.phrases -= but or set()
        self.survey = Survey(context.store, self.source.phrases)
        self.reached: dict[str, set[str]] = {}  # For each captured file, the phrases in it that are copies.
        self.survey.look_at([item.document.file])
        if holder := self.survey.holders.get(item.document.file):
            self._place_source(holder)

    def _locate(self) -> None:
        self._text = files.read_optional(self.context.store.path(self.item.document.file))
        self.note_lines = self._note_lines()
        self.passages = self._passages()

    def locate_again(self) -> None:
        """Its lines may have moved while the store was searched. Hold the lock."""
        if sought := self.item.passage:
            _, present = splitting.read(self.context.store, self.source.file)
            same = [passage for passage in present if (passage.id, passage.heading) == (sought.id, sought.heading)]
            if not same:
                raise Failure(f"{self.item.id} has just been changed; find it again with `search`")
            self.item = Item(self.item.document, same[0])
            self._locate()

    def _note_lines(self) -> range:
        """A note's first line stands for the whole note, whose other lines would join the one before it."""
        lines, passage = self._text.split("\n"), self.item.passage
        if not (passage and self.item.document.role == "log" and splitting.TIMED.match(passage.text)):
            return range(0)
        if not markdown.heading(lines[passage.line - 1]):
            return range(0)
        later = (at for at, _, _ in markdown.headings(lines) if at >= passage.line)
        return range(passage.line, next(later, len(lines)) + 1)

    def _passages(self) -> list[Passage]:
        if self.item.passage and not self.note_lines:
            return [self.item.passage]
        _, passages = splitting.read(self.context.store, self.item.document.file)
        return [passage for passage in passages if passage.line in self.note_lines or not self.note_lines]

    def _source(self) -> Source:
        document = self.item.document
        title = self._phrases([document.title]) if document.id else set()
        phrases = title | self._phrases([splitting.without_label(passage) for passage in self.passages])
        phrases = set(filter(is_telling, phrases | ({phrase_of(document.file)} if document.id else set())))
        source = Source(document.file, document.owner, phrases, document.role in WRITTEN_ROLES, title)
        if not source.written:
            source.phrases = phrases or self._phrases([passage.text.rpartition(": ")[2] for passage in self.passages])
        elif self.item.id in self._saved:
            source.first, source.session = self._saved[self.item.id]
        elif created := clock.parse_time(document.created) if "T" in document.created else None:
            source.first = clock.stamp(created)
        elif document.dated:
            source.first = stamp_of(document.date)
        source.last = source.first
        return source

    def _phrases(self, texts: list[str]) -> set[str]:
        """Each sentence, also with the secret that an earlier release did not mask."""
        lines = [line for text in texts for line in text.split("\n")]
        for line in [line for line in lines if names.MASK in line]:
            unmasked = re.search(r"\S+".join(map(re.escape, line.split(names.MASK))), self._text)
            lines += [unmasked[0]] if unmasked else []
        unwrapped = [text.replace("\n", " ") for text in texts]
        return {phrase_of(sentence) for text in lines + unwrapped for sentence in sentences(text)} - {""}

    def look(self) -> None:
        """Through the whole store, which takes seconds in a large one."""
        searched = sources.all_files(self.context.store, with_excluded=True)
        self.survey.look_at([*searched, *Logs(self.context).of_session("")])
        self._trace()

    def _place_source(self, holder: Holder) -> None:
        source = self.source
        if not source.written:
            source.session, source.modified = holder.session, holder.modified
            source.first, source.last = holder.first, holder.last
            blocks = log.blocks(self._text.split("\n")[: self.item.line]) if holder.role == "session" else []
            for block in blocks[-1:]:
                source.first = source.last = stamp_of(self.item.document.date, block.time)

    def _trace(self) -> None:
        holders = list(self.survey.holders.values())
        rivals = {self._saved.get(other, ("", ""))[1] for holder in holders for other in self._other_items(holder)}
        self.reached = _trace(self.source, holders, rivals - {""})

    def _other_items(self, holder: Holder) -> list[str]:
        if holder.role not in WRITTEN_ROLES or not self._saved:
            return []
        document, passages = splitting.read(self.context.store, holder.file)
        lines = {number for numbers in holder.lines.values() for number in numbers}
        holding = (one for one in passages if not lines.isdisjoint(range(one.line, one.last_line + 1)))
        return [other for other in [document.id or passage.id for passage in holding] if other != self.item.id]

    def to_remove(self, file: str) -> set[str]:
        """The copies in a captured file, whole or cut short."""
        return self.survey.holders[file].copies_of(self.reached[file]) if file in self.reached else set()

    def elsewhere(self, holder: Holder) -> dict[str, list[int]]:
        """The lines on which a file has the item's words without being the item or a copy of it."""
        if holder.file == self.source.file and (self.item.document.id or is_captured(holder)):
            return {}
        own = {line for one in self.passages for line in range(one.line, one.last_line + 1)}
        own = own if holder.file == self.source.file else set()
        reached = self.reached.get(holder.file, set())
        others = {phrase: [line for line in lines if line not in own] for phrase, lines in holder.lines.items()}
        return {phrase: lines for phrase, lines in others.items() if lines and phrase not in reached}

    def loose_codes(self) -> dict[str, list[int]]:
        """The lines on which a file with a copy has one of the item's codes, such as a PIN, in other words."""
        codes = {code for passage in self.passages for code in codes_in(phrase_of(passage.text))}
        finder, found = finder_for(self.source.phrases), {}
        for file, holder in self.survey.holders.items():
            if codes and self.reached.get(file):
                lines = prose(files.read_optional(self.context.store.path(file)), holder.role)
                rests = (phrase_of(finder.without(line, "")).split() for line in lines)
                found[file] = [number for number, rest in enumerate(rests, 1) if not codes.isdisjoint(rest)]
        return found

    def only_its_own(self) -> set[str]:
        """The phrases that no other work has, which in a derived file can only have come from the item."""
        sources = [holder for holder in self.survey.holders.values() if not holder.role.endswith("summary")]
        return self.source.phrases.difference(*map(self.elsewhere, sources))

    def size(self) -> int:
        """The item's lines."""
        return sum(passage.last_line - passage.line + 1 for passage in self.passages)

    def days(self) -> set[str]:
        """On which the item or a copy was written."""
        touched = [file for file, phrases in self.reached.items() if phrases]
        of_sections = [date.fromordinal(passage.day) for passage in self.passages if passage.day]
        return {str(day) for day in [self.item.document.date, *of_sections, *map(clock.find_day, touched)] if day}

    def in_flight(self) -> list[tuple[Session, set[str]]]:
        """The sessions in mid-turn, with the phrases that would be copies in what is not captured yet."""
        source, found = self.source, []
        quotable = set(filter(is_distinctive, source.phrases - source.repeatable))
        for session in registry.every(self.context.store):
            if session.status in (registry.BUSY, registry.OVERTAKEN) or any(session.prompts):
                if source.is_from(registry.key_of(self.context.store, session), session.prompt_at, session.prompt_at):
                    found.append((session, source.phrases))
                elif quotable and source.is_shown_to(Owner(session.agent, session.chat)):
                    found.append((session, quotable))
        return found

    def origins_to_come(self, session: Session) -> list[str]:
        """Where a turn in flight will be written: under the day on which it began."""
        began = clock.parse_time(session.prompt_at) or clock.now()
        return [
            origins.of_log(registry.key_of(self.context.store, session), str(day))
            for day in {began.date(), clock.today()}
        ]
