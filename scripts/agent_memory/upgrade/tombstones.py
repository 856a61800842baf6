"""Format 1's tombstones and corrections, resolved against the logs.

They reached a session's logs of a whole day: an origin. The first release's named no file, and kept fingerprints that
hid equal words in all that was captured up to that day.
"""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from .. import clock
from ..errors import Failure
from ..forget import tombstones
from ..forget.phrases import Finder, mark_of, phrase_of
from ..forget.tombstones import Forgotten, Tombstone
from ..forget.veil import Veil, unescaped
from ..search import splitting
from ..search.document import WRITTEN_ROLES, Document, Passage, lasting_name, spot_of
from ..sessions import log
from ..store import files, jsonfile, sources
from ..store.jsonfile import object_at, strings_at
from ..store.layout import UNSEARCHED, Store, role_of
from ..text import digest, fingerprint, gist, sentences
from ..value import TYPE_CHECKING, replace, value

if TYPE_CHECKING:
    from typing import Iterator

CORRECTIONS_FILE = "corrected.jsonl"
_HEAD = 60  # Letters. A copy was known by its start too.
_GONE = "(unknown)"  # Stands for the file of an item that is no longer there.


@value
class Was:
    tombstone: Tombstone
    reach: dict[str, list[str]]  # For each origin that holds a copy, the marks of its phrases.


def as_upgraded(store: Store) -> Forgotten:
    """For a store that came with git, which is never written. Its records are not searched."""
    return _as_upgraded(store, tombstones.signature_of(store))


@lru_cache(maxsize=4)
def _as_upgraded(store: Store, _signature: str) -> Forgotten:
    tracer = Tracer(store)
    for _ in tracer.trace():
        continue
    return Forgotten(tracer.resolved(tracer.standing))


def origin_of(file: str) -> str:
    name = file.rpartition("/")[2].partition(".")[0]
    session = name.partition("-summary-")[2].partition("-")[0] if "-summary-" in name else name.partition("_")[0]
    return f"log:{session}:{clock.find_day(file)}" if role_of(file) in ("session", "workflow") else file


def spot_in(file: str, passage: Passage) -> str:
    """The first passage with a text has the id of that, and any other has its spot for an id."""
    name = lasting_name(file)
    return spot_of(name, passage) if passage.id == digest(name, passage.text) else passage.id


def as_today(mark: str) -> str:
    """It was looked for by its first word."""
    return f"{mark}.0"


class Tracer:
    def __init__(self, store: Store) -> None:
        self._store = store
        corrections = jsonfile.read_records(store.path(CORRECTIONS_FILE))
        records = jsonfile.read_records(store.path(tombstones.FILE))
        records += [{**record, "action": tombstones.CORRECT, "file": _GONE} for record in corrections]
        parsed = list(map(tombstones.parse, records))
        record_of = {id(one): record for one, record in zip(parsed, records)}
        self.stored = [one for one in Forgotten(parsed).latest if one.action != tombstones.UNDO]
        self.stored = [one for one in self.stored if not one.file or "reach" in record_of[id(one)]]
        self.standing, self._untraced = [], []
        for one in self.stored:
            reach = object_at(record_of[id(one)], "reach")
            placed = replace(one) if one.file else replace(one, file=_GONE, hides=[one.id])
            self.standing.append(
                Was(placed, {origin: list(map(as_today, strings_at(reach, origin))) for origin in reach})
            )
            self._untraced += [] if one.file else [(self.standing[-1], set(strings_at(record_of[id(one)], "copies")))]

    def _files(self) -> list[str]:
        days = (f"{UNSEARCHED}/{day}" for day in files.names_in(self._store.path(UNSEARCHED)))
        unsearched = [f"{day}/{name}" for day in days for name in files.names_in(self._store.path(day))]
        return sources.all_files(self._store, with_excluded=True) + unsearched

    def trace(self) -> Iterator[None]:
        """Find what the first release's tombstones hide, by reading every file."""
        for file in self._files() if self._untraced else ():
            try:
                text = files.read_text(self._store.path(file))
                document, passages = splitting.parse(self._store, file, text)
            except Failure:
                continue
            blocks = log.blocks(text.split("\n")) if role_of(file) == "session" else []
            said = [text for block in blocks for text in (block.topic, *(part.text for part in block.parts))]
            for was, copies in self._untraced:
                _find_item(was.tombstone, copies, document, passages)
                if document.role not in WRITTEN_ROLES:
                    _find_copies(was, copies, file, said + list(map(splitting.without_label, passages)))
            yield

    def resolved(self, standing: list[Was]) -> list[Tombstone]:
        """Each names the turns that have its phrases now."""
        of_origin: dict[str, list[str]] = {}
        for file in self._files() if any(was.reach for was in standing) else ():
            of_origin.setdefault(origin_of(file), []).append(file)
        return [self._resolved(was, of_origin) for was in standing]

    def _resolved(self, was: Was, of_origin: dict[str, list[str]]) -> Tombstone:
        numbers = {mark: str(at) for at, mark in enumerate(sorted(set().union(*was.reach.values())))}
        quoted = {}
        for file, marks in ((file, marks) for origin, marks in was.reach.items() for file in of_origin.get(origin, ())):
            with suppress(Failure):
                veil, finder = Veil(self._store, file, files.read_text(self._store.path(file))), Finder(set(marks))
                for unit in veil.units():
                    if found := finder.marks_in(unescaped(file, "\n".join(veil.stored[at] for at in unit.lines))):
                        quoted[unit.key] = " ".join(sorted(numbers[mark] for mark in found))
        marks_by_number = {number: mark for mark, number in numbers.items()}
        return replace(was.tombstone, marks=marks_by_number, quoted=quoted, summaries=was.tombstone.days * bool(quoted))


def _find_item(tombstone: Tombstone, copies: set[str], document: Document, passages: list[Passage]) -> None:
    if document.id == tombstone.id:
        tombstone.file = tombstones.AN_ENTRY
    if spots := [
        spot_in(document.file, each)
        for each in passages
        if digest(lasting_name(document.file), each.text) == tombstone.id
    ]:
        tombstone.file, tombstone.spot, tombstone.hides = document.file, tombstone.id, tombstone.hides + spots
    elif tombstone.file == _GONE and document.role == "archive":  # It may have been a record's, under another id.
        for passage in [each for each in passages if fingerprint(each.text) in copies][:1]:
            tombstone.file, tombstone.hides = document.file, [*tombstone.hides, passage.id]


def _find_copies(was: Was, copies: set[str], file: str, said: list[str]) -> None:
    """A file's day is local, and a tombstone's universal, so the later of the tombstone's two days counts."""
    tombstone = was.tombstone
    origin, day, moment = origin_of(file), str(clock.find_day(file) or ""), clock.parse_time(tombstone.at)
    if moment and day > max(str(moment.date()), tombstone.at[: len(day)]):
        return
    lines = [line for text in said for line in text.split("\n")]
    parts = {part for line in lines for part in (line, line.partition(":")[2], *sentences(line))}.union(said)
    found = (part for part in parts if not copies.isdisjoint((fingerprint(part), fingerprint(gist(part)[:_HEAD]))))
    was.reach = with_marks(was.reach, origin, marks_of("\n".join(found)))
    tombstone.days = sorted({*tombstone.days, day}) if role_of(file) == "session" else tombstone.days


def marks_of(text: str) -> set[str]:
    return {mark_of(phrase) for phrase in map(phrase_of, text.split("\n")) if phrase}


def with_marks(reach: dict[str, list[str]], origin: str, marks: set[str]) -> dict[str, list[str]]:
    present = set(reach.get(origin, ()))
    return {**reach, origin: sorted(marks | present)} if marks - present else reach
