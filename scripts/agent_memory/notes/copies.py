"""An item that is to be forgotten or purged: its words, where it came from, and where its copies are."""

from __future__ import annotations

import os
import re
from datetime import date

from ..errors import Failure
from ..formats import ledger, origins, sessions
from ..formats.document import WRITTEN_ROLES
from ..formats.sessions import Session
from ..search import splitting
from ..search.passage import Passage
from ..store import files, walk
from ..store.layout import MIRROR, STATES, is_global
from ..store.memory import Memory
from ..store.scope import Owner
from ..store.user import UserStore
from ..text import clock, markdown, masking
from ..text.phrases import codes_in, finder_for, is_distinctive, is_telling, phrase_of
from ..text.strings import sentences
from .holders import Holder, Survey, prose, stamp_of
from .lookup import Item
from .provenance import Source, is_captured, trace


class Copies:
    def __init__(self, memory: Memory, item: Item, but: set[str] | None = None) -> None:
        """`but` are phrases of the item that are not looked for."""
        self.memory, self.item = memory, item
        self._saved = ledger.saved(memory.store)
        self._saved.update(ledger.saved(UserStore()) if is_global(item.document.file) else {})
        self._locate()
        self.source = self._source()
        self.source.phrases -= but or set()
        self.survey = Survey(memory.store, self.source.phrases)
        self.reached: dict[str, set[str]] = {}  # For each captured file, the phrases in it that are copies.
        self.survey.look_at([item.document.file])
        if holder := self.survey.holders.get(item.document.file):
            self._place_source(holder)

    def _locate(self) -> None:
        self._text = files.read_optional(self.memory.store.path(self.item.document.file))
        self.note_lines = self._note_lines()
        self.passages = self._passages()

    def locate_again(self) -> None:
        """Its lines may have moved while the store was searched. Hold the lock."""
        if sought := self.item.passage:
            _, present = splitting.read(self.memory.store, self.source.file)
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
        _, passages = splitting.read(self.memory.store, self.item.document.file)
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
        for line in [line for line in lines if masking.MASK in line]:
            unmasked = re.search(r"\S+".join(map(re.escape, line.split(masking.MASK))), self._text)
            lines += [unmasked[0]] if unmasked else []
        unwrapped = [text.replace("\n", " ") for text in texts]
        return {phrase_of(sentence) for text in lines + unwrapped for sentence in sentences(text)} - {""}

    def look(self) -> None:
        """Through the whole store, which takes seconds in a large one."""
        self.survey.look_at(walk.all_files(self.memory.store, with_excluded=True))
        self._trace()

    def look_again(self) -> None:
        """At the files that other sessions copy text into."""
        records = origins.record_files(self.memory.store)
        self.survey.look_at(file for file in [*records, MIRROR] if file.endswith((".txt", ".md")))
        self._trace()

    def _place_source(self, holder: Holder) -> None:
        source = self.source
        if not source.written:
            source.session, source.modified = holder.session, holder.modified
            source.first, source.last = holder.first, holder.last
            above = self._text.split("\n")[: self.item.line] if holder.role == "session" else []
            if times := [line[len("### ") :] for line in above if line.startswith("### ")]:
                source.first = source.last = stamp_of(self.item.document.date, times[-1])

    def _trace(self) -> None:
        holders = list(self.survey.holders.values())
        rivals = {self._saved.get(other, ("", ""))[1] for holder in holders for other in self._other_items(holder)}
        self.reached = trace(self.source, holders, rivals - {""})

    def _other_items(self, holder: Holder) -> list[str]:
        if holder.role not in WRITTEN_ROLES or not self._saved:
            return []
        document, passages = splitting.read(self.memory.store, holder.file)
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
            if codes and self.reached.get(file) and holder.role != "workflow":  # That repeats a log.
                lines = prose(files.read_optional(self.memory.store.path(file)), holder.role)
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
        for session in sessions.every(self.memory.store):
            if session.busy or session.prompt or session.interrupted:
                if source.is_from(sessions.key_of(self.memory.store, session), session.prompt_at, session.prompt_at):
                    found.append((session, source.phrases))
                elif quotable and source.is_shown_to(Owner(session.agent or session.parent_agent, session.chat)):
                    found.append((session, quotable))
        return found

    def origins_to_come(self, session: Session) -> list[str]:
        """Where a turn in flight will be written."""
        store = self.memory.store
        key = sessions.key_of(store, session)
        record = session.record or f"{STATES}/{key}.txt"
        kept = os.path.exists(store.path(record))
        of_record = origins.of_file(store, record) if kept else origins.of_session_record(key, clock.stamp())
        return [origins.of_log(key, str(clock.today())), of_record]
