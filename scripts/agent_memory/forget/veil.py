"""Tombstones applied to the text of one file. Readers are shown the result, and a purge writes it back."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from .. import clock, markdown
from ..search import parsing, splitting
from ..search.document import WRITTEN_ROLES, Document, Passage, lasting_name, spot_of
from ..sessions import ledger, log
from ..sessions.log import Block
from ..store import git, seal
from ..store.layout import MIRROR, TAGS, Store, is_in_place, role_of
from ..store.scope import Owner
from ..text import digest, gist, sentences
from ..value import replace, value
from .phrases import Finder, cut, phrase_of
from .places import RUNNING, beside_the_facts, keys_of, original_of, place_of
from .secret import keyed, mark_of_command
from .secret import load as our_secret
from .tombstones import AN_ENTRY, ERASED, GONE, PURGE, SUPERSEDED, Forgotten, Tombstone

_SCAFFOLD = ("#", seal.MARKER, "> Last updated:", log.MESSAGES, log.TOKENS)
_STRING = r'"(?:[^"\\\n]|\\.)*"'  # In JSON.
_MORE_TO_SAY = 40  # Characters.
_ANY_TIME = "9"
_MINUTE = len("YYYY-MM-DDTHH:MM")
_CONFLICT = "\n>>>>>>> "


@value
class Unit:
    """A turn, a remark of a daily log, or else the whole file: what has one age, and one key in a tombstone."""

    key: str
    lines: range  # From 0.
    earliest: str = ""  # When it was written.
    latest: str = ""
    block: Block | None = None

    @property
    def written(self) -> str:
        """A turn is written when it ends."""
        return max(self.latest, self.block.about.updated if self.block else "")


class Veil:
    """Its lines keep their numbers: one that is gone is None."""

    def __init__(self, store: Store, file: str, text: str, undated_is_old: bool = False) -> None:
        self._store, self.file, self._text, self._undated_is_old = store, file, text, undated_is_old
        self.stored = text.split("\n")
        self.lines: list[str | None] = list(self.stored)
        self.role = role_of(original_of(store.as_kept(file)[1]))
        self.by: list[Tombstone] = []  # Those that name the file, or have changed it.
        self.changes: list[tuple[Tombstone, Unit, int]] = []  # With each line.
        self.named: list[Passage] = []  # Those that went whole.
        self.is_gone = False  # It is an entry, of which nothing is left.
        self._parsed: tuple[Document, list[Passage]] | None = None

    def as_stored(self) -> tuple[Document, list[Passage]]:
        self._parsed = self._parsed or splitting.parse(self._store, self.file, self._text)
        return self._parsed

    @property
    def entry(self) -> str:
        """Its id, if it is one."""
        return self.as_stored()[0].id if self.role == "note" else ""

    @property
    def has_purged(self) -> bool:
        return any(one.action == PURGE for one, _, _ in self.changes)

    @property
    def is_erasable(self) -> bool:
        """A user's own notes are for them to edit."""
        is_ours = self._store.as_kept(self.file)[0] is self._store
        return is_ours and (self.role != "note" or bool(self.entry)) and (bool(self.role) or not is_in_place(self.file))

    def apply(self, forgotten: Forgotten, among: list[Tombstone], name: str = "") -> None:
        """`name` is the file's in the store whose tombstones they are."""
        name = name or self.file
        if self.file == TAGS or (self.file == MIRROR and seal.opened(self._text)[1]):
            return  # They are written again.
        stated = re.search(r"""(?mi)^id:\s*["']?(\w+)""", self._text) if self.role == "note" else None
        naming = [one for one in forgotten.naming(name, stated[1].lower() if stated else digest(name)) if one in among]
        for one in naming:
            self._take_named(one, name, one.secret and forgotten.secret)
        keeper = self._store if name == self.file else self._store.as_kept(self.file)[0]
        for one in among if self.role == "note" else ():  # A user's own file may be one that has moved.
            if one not in naming and _has_lost_its_file(keeper, one) and not self.entry:
                self._take_named(one, one.file, one.secret and forgotten.secret)
        day = clock.find_day(name) if self.role in ("session", "log") else None
        since, running = _stamp(day - timedelta(days=1)) if day else "", _running_key(name)
        looked_for = (one for one in among if one.action == PURGE or self.role not in WRITTEN_ROLES)
        ruling = [one for one in looked_for if (one.own and since <= one.at) or running in one.quoted or one in naming]
        for one, found in forgotten.found_in(unescaped(self.file, self._text), ruling):
            self._take_copies(forgotten, one, found, name)
        self.by += naming + [one for one, _, _ in self.changes]

    def units(self, name: str = "") -> list[Unit]:
        name, lines = name or self.file, self.stored
        day, whole = clock.find_day(name), range(len(lines))
        if self.role == "session":
            blocks = log.blocks(lines, self.file)
            return [_turn(key, block, day) for key, block in zip(keys_of(name, blocks), blocks)]
        if not self.role:
            return [Unit(f"{place_of(name)}#", whole)]
        if self.entry:
            created = self.as_stored()[0].created
            at = created if created.endswith("Z") else _stamp(self.as_stored()[0].date)
            return [Unit(f"{self.entry}#", whole, at, at)]
        return self._remarks(name, day)

    def _remarks(self, name: str, day: date | None) -> list[Unit]:
        place, units = place_of(name), []
        starts = [(0, ""), *((at, title) for at, _, title in markdown.headings(self.stored) if day)]
        for (start, title), (stop, _) in zip(starts, [*starts[1:], (len(self.stored), "")]):
            timed = splitting.TIMED.match(title)
            if day and timed:
                at = _stamp(day, timed[0].split()[0].zfill(len("HH:MM")))
                units.append(Unit(f"{place}#{timed[0].split()[0]}", range(start, stop), at, at[:_MINUTE] + ":59.999Z"))
            elif day and self.role != "note":
                units.append(Unit(f"{place}#", range(start, stop), _stamp(day), _stamp(day + timedelta(days=1))))
            else:
                units.append(Unit(f"{place}#", range(start, stop), "", _ANY_TIME))
        return units

    def _change(self, tombstone: Tombstone, unit: Unit, at: int, line: str | None) -> None:
        if self.lines[at] not in (line, None):
            self.lines[at] = line
            self.changes.append((tombstone, unit, at))

    def _take_named(self, tombstone: Tombstone, name: str, secret: str) -> None:
        if not (tombstone.turns or tombstone.hides or tombstone.file == AN_ENTRY):
            return
        units = self.units(name)
        if tombstone.file == AN_ENTRY:
            if tombstone.id == self.entry and not tombstone.by:
                self._take_all(tombstone, units[0])
            return
        for unit in (unit for unit in units if unit.key in tombstone.turns):
            self.named += [each for each in self.as_stored()[1] if each.line - 1 in unit.lines]
            self._take_turn(tombstone, unit)
        if not tombstone.hides or place_of(tombstone.file) != place_of(name):
            return
        document, passages = self.as_stored()
        for passage, names in zip(passages, names_of(name, passages, self.stored, secret)):
            # Its id has changed with its letters, so it may be the one.
            is_garbled = document.garbled and "\ufffd" in passage.text and not secret
            if is_garbled or not set(names).isdisjoint(tombstone.hides):
                unit = next((unit for unit in units if passage.line - 1 in unit.lines), Unit("", range(0)))
                if unit.key not in tombstone.kept and not self._is_typed_again(tombstone, unit, passage):
                    self._take_passage(tombstone, unit, passage)

    def _is_typed_again(self, tombstone: Tombstone, unit: Unit, passage: Passage) -> bool:
        """After its purge. A remark is not: its text has its time, which another zone would read as later."""
        may_be = ERASED in tombstone.kept and self.is_erasable and not splitting.TIMED.match(passage.text)
        return may_be and not self._is_older(tombstone, unit, passage.line)

    def _take_all(self, tombstone: Tombstone, unit: Unit) -> None:
        self.is_gone = bool(self.entry)
        for at in unit.lines:
            self._change(tombstone, unit, at, None)

    def extent(self, passage: Passage) -> range:
        """A remark's first line stands for all of it, since its other lines would join the remark before."""
        if self.role == "log" and splitting.TIMED.match(passage.text) and self.stored[passage.line - 1][:1] == "#":
            return next(unit.lines for unit in self.units() if passage.line - 1 in unit.lines)
        return range(passage.line - 1, passage.last_line)

    def _take_passage(self, tombstone: Tombstone, unit: Unit, passage: Passage) -> None:
        extent, before = self.extent(passage), [line or "" for line in self.lines]
        is_written, after = self.role in WRITTEN_ROLES, list(before)
        if extent == unit.lines and splitting.TIMED.match(passage.text):
            self.named += [each for each in self.as_stored()[1] if each.line - 1 in extent]
            self._take_all(tombstone, unit)
        elif self.role != "workflow":  # JSON loses its sentences instead.
            self.named.append(passage)
            splitting.cut(after, passage, "" if is_written else GONE)
            for at in (at for at in extent if after[at] != before[at]):
                self._change(tombstone, unit, at, after[at] or (None if is_written else ""))

    def _take_turn(self, tombstone: Tombstone, unit: Unit) -> None:
        """What is left says when it was, and how many replies it had."""
        said = {part.line - 1: part for part in unit.block.parts} if unit.block else {}
        above: str | None = ""
        for at in unit.lines:
            line, part = self.stored[at], said.get(at)
            if part and part.label in (log.USER, *log.OF_THE_MODEL):
                self._change(tombstone, unit, at, log.quoted(replace(part, text=tombstone.stand_in)))
            elif line.startswith(log.TOPIC):
                self._change(tombstone, unit, at, log.TOPIC + tombstone.stand_in)
            elif not line.startswith((log.HEADING, log.MESSAGES, log.TOKENS, log.ABOUT_LINE)):
                self._change(tombstone, unit, at, "" if above and not line else None)
            above = above if self.lines[at] is None else self.lines[at]

    def _take_copies(self, forgotten: Forgotten, tombstone: Tombstone, found: set[str], name: str) -> None:
        finder, own = forgotten.finder(tombstone), found & tombstone.marks_at(tombstone.own)
        running = tombstone.quoted.get(_running_key(name), "")
        lines, lost = prose(self.stored, self.role), ""
        for unit in (unit for unit in self.units(name) if unit.key not in tombstone.kept):
            about = unit.block.about if unit.block else log.About()
            was_running = about.at <= tombstone.at < about.updated and about.at == unit.latest
            marks = found & tombstone.marks_at(f"{tombstone.quoted.get(unit.key, '')} {running * was_running}")
            had = len(self.changes)
            left = [lines[at] and (self.lines[at] or "") for at in unit.lines] if marks or own else []
            wrapped = finder.wrapped(left)
            for at, line in (each for each in zip(unit.lines, left) if each[1]):
                pieces = wrapped.get(at - unit.lines.start, [])
                there = finder.marks_in(unescaped(self.file, line)) | {mark for _, _, mark in pieces}
                gone = there & (marks | own if there & own and self._is_older(tombstone, unit, at + 1) else marks)
                if gone:
                    lost += f" {phrase_of(line)}"
                    self._change(tombstone, unit, at, self._without(finder, tombstone, line, gone, pieces))
            if lost and unit.block and unit.latest <= tombstone.at:
                self._take_clipped(tombstone, unit, unit.block, lost)
            if self.changes[had:] and self.role in WRITTEN_ROLES:
                self._take_emptied(tombstone, unit, lines)

    def _without(
        self, finder: Finder, tombstone: Tombstone, line: str, marks: set[str], pieces: list[tuple[int, int, str]]
    ) -> str | None:
        def without(text: str) -> str:
            return finder.without(text, marks, tombstone.stand_in, bool(tombstone.by))

        def of_string(string: re.Match[str]) -> str:
            with suppress(ValueError):
                if (text := json.loads(string[0], strict=False)) != without(text):
                    return json.dumps(without(text), ensure_ascii=False)
            return string[0]

        if self.file.endswith((".json", ".jsonl")):
            return re.sub(_STRING, of_string, line)
        cited = re.search(seal.CITATION, line) if tombstone.file == AN_ENTRY and not tombstone.by else None
        if cited and tombstone.id in cited[1]:
            return None
        return cut(line, finder.find(line) + pieces, marks, tombstone.stand_in, bool(tombstone.by))

    def _take_clipped(self, tombstone: Tombstone, unit: Unit, block: Block, lost: str) -> None:
        """A topic is the start of a request, and may end in the middle of one of its sentences."""
        left = phrase_of(" ".join(self.lines[at] or "" for at in unit.lines if self.stored[at].startswith(">")))
        repeats = [(part.line, part.label) for part in block.parts if part.label in log.REPEATS]
        for number, label in [(block.topic_line, log.TOPIC), *repeats]:
            start = phrase_of(self.stored[number - 1][len(label) :])
            if self.stored[number - 1].endswith("…") and start in lost and start not in left:
                self._change(tombstone, unit, number - 1, label + tombstone.stand_in)

    def _take_emptied(self, tombstone: Tombstone, unit: Unit, lines: list[str]) -> None:
        """A line, a remark or an entry of which nothing is left."""
        left = {at: splitting.TIMED.sub("", self.lines[at] or "").replace(GONE, "") for at in unit.lines if lines[at]}
        if unit.earliest[:_MINUTE] == unit.latest[:_MINUTE] and not gist("".join(left.values())):
            self._take_all(tombstone, unit)
        for at, rest in left.items():
            if self.lines[at] != self.stored[at] and not gist(rest) and not rest.startswith("#"):
                self._change(tombstone, unit, at, None)

    def _is_older(self, tombstone: Tombstone, unit: Unit, line: int) -> bool:
        """Where its own time leaves that open, as in MEMORY.md, a line is new unless something shows otherwise."""
        # People also type below a remark, and into the logs of past days.
        is_timed = self.role != "log" or bool(
            line - 1 == unit.lines.start and splitting.TIMED.search(self.stored[line - 1])
        )
        if (is_timed and unit.latest <= tombstone.at) or tombstone.at < unit.earliest:
            return unit.latest <= tombstone.at
        ids = {passage.id for passage in self.as_stored()[1] if passage.line <= line <= passage.last_line}
        for name, saved in ledger.when_saved(self._store, ids).items():
            if tombstone.at < saved or mark_of_command(our_secret(), name, "") not in tombstone.again:
                return saved <= tombstone.at
        path = self._store.path(self.file)
        synced = [self.file, *(beside_the_facts(self._store) if self.role == "curated" else ())]
        is_brought = self._undated_is_old or _CONFLICT in self._text or any(original_of(one) != one for one in synced)
        if is_brought or _stamp_at(os.path.getmtime(path)) <= tombstone.at:
            return True
        origin = git.origin_of(path, range(line - 1, line))
        # A rebase that met a conflict gives the line to a later commit.
        is_old = origin.commit == tombstone.commit or origin.is_rebased or _stamp_at(origin.time + 1) <= tombstone.at
        return bool(origin.commit) and is_old

    def text(self) -> str:
        """To show. A heading with nothing left under it goes too."""
        lines = [line or "" for line in self.lines]
        for passage in self.named if self.role in WRITTEN_ROLES else ():
            start, stop = markdown.section_around(self.stored, passage.line - 1)
            if not "".join(lines[start + 1 : stop]).strip() and markdown.heading(lines[start]):
                lines[start] = ""
        return "\n".join(lines)

    def parsed(self) -> tuple[Document, list[Passage]]:
        """Each passage keeps the id that it has in the file."""
        stored, passages = self.as_stored()
        document, touched = stored, {at + 1 for _, _, at in self.changes}
        if self.is_gone:
            document, passages = Document(self.file, "note", Owner(), day=1, id=stored.id, is_gone=True), []
        elif touched:
            document, changed = splitting.parse(self._store, self.file, self.text())
            cut = {passage.line for passage in self.named}
            passages = [each for each in passages if each not in self.named]
            shown = [each for passage in passages for each in _as_shown(passage, touched, cut, changed)]
            passages = list(filter(_says_more, shown))
        return replace(document, veiled=sorted({one.name for one in self.by}), is_altered=bool(touched)), passages


def _has_lost_its_file(store: Store, tombstone: Tombstone) -> bool:
    if not tombstone.hides or tombstone.file == AN_ENTRY or role_of(tombstone.file) not in WRITTEN_ROLES:
        return False
    lasting = place_of(tombstone.file)  # Under this name it is still found after a migration.
    return not any(map(os.path.exists, (*map(store.path, (tombstone.file, lasting)), f"{store.workspace}/{lasting}")))


def _as_shown(passage: Passage, touched: set[int], cut: set[int], changed: list[Passage]) -> list[Passage]:
    """It takes its text from among the `changed`, which are those of the veiled file."""
    lines = range(passage.line, passage.last_line + 1)
    there = [each for each in changed if each.line in lines and each.is_property == passage.is_property]
    same = [each for each in there if each.text == passage.text]
    if touched.isdisjoint(lines) or (not same and touched.intersection(lines) <= cut):
        return [replace(passage, heading=there[0].heading) if there else passage]
    for each in (same or there)[:1]:
        changed.remove(each)
        return [replace(each, id=passage.id)]
    return []


def _says_more(passage: Passage) -> bool:
    """One that repeats a corrected claim is searched if it has more to say."""
    rest = (sentence for sentence in sentences(passage.text) if SUPERSEDED not in sentence)
    return SUPERSEDED not in passage.text or sum(map(len, rest)) >= _MORE_TO_SAY


def names_of(file: str, passages: list[Passage], lines: list[str], secret: str) -> list[list[str]]:
    """Of each passage of a file. The first is its own, and equal passages may share the others.

    Under a secret, a name also says how many equals there are, so that none inherits it when the passage is erased.
    """
    headings = {at + 1: title for at, _, title in markdown.headings(lines)}
    above, title = [""], ""
    for number in range(1, len(lines) + 1):
        above.append(title := headings.get(number, title))
    alike = [(each.text, above[each.line] if secret else each.heading) for each in passages]
    counts, seen, names = Counter(alike), Counter(alike[:0]), []
    firsts: dict[str, Passage] = {}
    for passage, same in zip(passages, alike):
        seen[same] += 1
        if secret:
            names.append([keyed(secret, "\0".join((place_of(file), *same, f"{seen[same]}/{counts[same]}")))])
        else:
            spots = [spot_of(name, passage, seen[same]) for name in (lasting_name(file), place_of(file))]
            is_first = not passage.is_property and firsts.setdefault(passage.text, passage) is passage
            names.append(spots + [digest(lasting_name(file), passage.text)] * is_first)
    return names


def prose(lines: list[str], role: str) -> list[str]:
    """With those that only give a file its structure left blank."""
    if role in WRITTEN_ROLES:
        return parsing.without_bookkeeping(lines)
    _, size = markdown.front_matter(lines)
    return ["" if number < size or line.startswith(_SCAFFOLD) else line for number, line in enumerate(lines)]


def unescaped(file: str, text: str) -> str:
    """Enough to find a phrase in JSON."""
    return re.sub(r"\\[nt]", " ", text) if file.endswith((".json", ".jsonl")) else text


def _turn(key: str, block: Block, day: date | None) -> Unit:
    at = block.about.at if block.kind == log.TURN else block.about.updated or block.about.at
    at = at or (_stamp(day, block.time) if day else "")
    return Unit(key, range(block.first - 1, block.last), at, at, block)


def _running_key(file: str) -> str:
    return place_of(file).rpartition("/")[2].partition("_")[0] + RUNNING


def _stamp(day: date, hour_and_minute: str = "") -> str:
    return clock.stamp(clock.parse_time(f"{day}T{hour_and_minute}") or datetime.combine(day, time()))


def _stamp_at(seconds: float) -> str:
    return clock.stamp(datetime.fromtimestamp(seconds))
