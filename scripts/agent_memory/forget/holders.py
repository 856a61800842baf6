"""Which files of the store hold some phrases, and whose and from when each file is."""

from __future__ import annotations

import os
import re
from datetime import date, datetime, time

from .. import clock, markdown
from ..briefing.sections import UPDATED
from ..errors import Failure, explain
from ..search import reader
from ..search.document import RECORD_ROLES, WRITTEN_ROLES
from ..sessions import log
from ..sessions.log import Block
from ..store import files, scope, seal
from ..store.layout import Store, role_of
from ..store.scope import Owner
from ..text import sentences
from ..value import TYPE_CHECKING, value
from . import origins
from .phrases import clipped_copies, finder_for, phrase_of

if TYPE_CHECKING:
    from typing import Iterable


_SCAFFOLD = ("#", seal.MARKER, UPDATED, log.MESSAGES, log.TOKENS)
MIRRORED = "state-summary"  # As a role: it is derived, like the summaries.
_SAID = (log.USER, *log.OF_THE_MODEL, *log.SECTIONS.values())
_CUE_WORDS = 4  # At each end of a phrase, since a copy may be clipped.
_MOST_CUES = 200  # With more, looking for them takes longer than reading the file word by word.


@value
class Holder:
    file: str
    role: str
    owner: Owner = Owner()
    lines: dict[str, list[int]] = {}  # Where each phrase stands whole.
    clipped: dict[str, str] = {}  # What is left of a phrase that was cut short, and the phrase.

    # Of what was captured.
    session: str = ""
    origin: str = ""
    first: str = ""  # Stamps.
    last: str = ""
    said_at: dict[str, str] = {}  # When a log first has each phrase.
    modified: float = 0.0
    own_words: set[str] = set()  # Phrases that the person typed here, or that are sentences of their own.
    objectives: set[str] = set()  # Those that were set on purpose, as phrases.
    repeats: set[str] = set()  # Phrases that stand only where a block repeats other blocks, as in its topic.

    @property
    def phrases(self) -> set[str]:
        return {*self.lines, *self.clipped.values()}

    def copies_of(self, phrases: set[str]) -> set[str]:
        return (phrases & self.lines.keys()) | {part for part, phrase in self.clipped.items() if phrase in phrases}


def prose(text: str, role: str) -> list[str]:
    """The lines, with those that only give a captured file its structure left blank."""
    lines = text.split("\n")
    if role in WRITTEN_ROLES:
        return reader.without_bookkeeping(lines)
    _, size = markdown.front_matter(lines)
    return ["" if number < size or line.startswith(_SCAFFOLD) else line for number, line in enumerate(lines)]


def stamp_of(day: date, hour_and_minute: str = "") -> str:
    return clock.stamp(clock.parse_time(f"{day}T{hour_and_minute}") or datetime.combine(day, time()))


class Survey:
    """It takes no lock."""

    def __init__(self, store: Store, phrases: set[str]) -> None:
        self._store, self._phrases, self._finder = store, phrases, finder_for(phrases)
        words = [phrase.split() for phrase in phrases]
        self._cues = {tuple(end) for of_one in words for end in (of_one[:_CUE_WORDS], of_one[-_CUE_WORDS:])}
        self._versions: dict[str, tuple[int, ...]] = {}
        self.holders: dict[str, Holder] = {}
        self.unread: dict[str, str] = {}  # With the reason.

    def look_at(self, names: Iterable[str]) -> None:
        """A second look reads only what has changed."""
        for file in filter(self._is_unread, names):
            self.holders.pop(file, None)
            try:
                text = files.read_optional(self._store.path(file))
                if self._may_hold(text):
                    self._read(file, text)
            except (Failure, OSError) as error:
                self.unread[file] = explain(error)

    def _is_unread(self, file: str) -> bool:
        try:
            status = os.stat(self._store.path(file))
        except OSError:
            return True
        before, self._versions[file] = self._versions.get(file), (status.st_ino, status.st_size, status.st_mtime_ns)
        return before != self._versions[file]

    def _may_hold(self, text: str) -> bool:
        folded = text.casefold()
        return len(self._cues) > _MOST_CUES or any(all(word in folded for word in cue) for cue in self._cues)

    def _read(self, file: str, text: str) -> None:
        holder = Holder(file, role_of(file))
        places: dict[str, list[int]] = {}  # Of each phrase, whole or cut short.
        for number, line in enumerate(prose(text, holder.role), 1):
            plain = line.replace("\\n", " ") if holder.role == "workflow" else line
            if self._may_hold(plain):
                for _, _, phrase in self._finder.find(plain):
                    holder.lines.setdefault(phrase, []).append(number)
                    places.setdefault(phrase, []).append(number)
                for left, phrase in clipped_copies(plain, self._phrases).items():
                    holder.clipped[left] = phrase
                    places.setdefault(phrase, []).append(number)
        if not holder.phrases:
            return
        self.holders[file] = holder
        holder.origin, holder.modified = origins.of_file(file), os.path.getmtime(self._store.path(file))
        if holder.role == "session":
            self._describe_log(holder, text.split("\n"), places)
        else:
            document, _ = reader.read(self._store, file)
            holder.owner, holder.role = document.owner, document.role
            if holder.role in RECORD_ROLES and seal.opened(text)[1]:  # The mirror, or a sync client's copy of it.
                holder.role = MIRRORED
        if not holder.first:
            day = clock.find_day(file) or clock.find_period(file) or date.fromtimestamp(holder.modified)
            holder.first, holder.last = stamp_of(day), stamp_of(day, "23:59")

    def _describe_log(self, holder: Holder, lines: list[str], places: dict[str, list[int]]) -> None:
        holder.owner = scope.owner_from(markdown.front_matter(lines)[0])
        holder.session = origins.session_in(holder.file)
        blocks = log.blocks(lines)
        holder.own_words = self._own_words(holder, blocks)
        chosen = [block.text(log.SECTIONS["objective"]) for block in blocks]
        holder.objectives = set(map(phrase_of, chosen))
        repeating = {line for block in blocks if block.about.hash for line in _repeating_lines(block)}
        holder.repeats = {phrase for phrase in holder.phrases if repeating.issuperset(places[phrase])}
        runs = [block for block in blocks if re.fullmatch(r"\d\d:\d\d", block.time)]
        if runs and (day := clock.find_day(holder.file)):
            times = sorted(run.time for run in runs)
            holder.first, holder.last = stamp_of(day, times[0]), stamp_of(day, times[-1])
            for phrase, (line, *_) in holder.lines.items():
                turn = next((run for run in reversed(runs) if run.first <= line), runs[0])
                holder.said_at[phrase] = stamp_of(day, turn.time)

    def _own_words(self, holder: Holder, blocks: list[Block]) -> set[str]:
        own = set()
        for part in (part for block in blocks for part in block.parts if part.label in _SAID and not part.again):
            if self._may_hold(part.text):
                own |= {phrase_of(sentence) for sentence in sentences(part.text)}
                typed = part.text.split("\n") if part.label == log.USER else []
                own |= {phrase for line in typed for _, _, phrase in self._finder.find(line)}
        return own & holder.phrases


def _repeating_lines(block: Block) -> list[int]:
    parts = (part for part in block.parts if part.again or part.label in log.REPEATS)
    return [block.topic_line, *(part.line + at for part in parts for at in range(part.text.count("\n") + 1))]
