"""What format 1 hid stays hidden. Each tombstone that needs it is followed by one that says the same of format 2.

Format 1 named records in a tombstone's reach, and passages of files that go. Its first release named no file, and kept
fingerprints that hid equal words in all that was captured up to that day.
"""

from __future__ import annotations

from .. import clock
from ..briefing import heads, history
from ..briefing.record import Record
from ..errors import Failure
from ..forget import origins, tombstones
from ..forget.phrases import mark_of, phrase_of
from ..forget.tombstones import Correction, Forgotten, Tombstone
from ..search import splitting
from ..search.document import WRITTEN_ROLES, Document, Passage, ids_of
from ..sessions import log
from ..store import files, jsonfile, seal, sources
from ..store.jsonfile import strings_at
from ..store.layout import MIRROR, RECORDS_OF_FORMAT_1, Store, role_of
from ..text import fingerprint, gist, sentences
from ..value import TYPE_CHECKING, replace
from . import ids, records
from .old import Old, fields_of

if TYPE_CHECKING:
    from typing import Iterator

_HEAD = 60  # Letters. A copy was known by its start too.
_GONE = "(unknown)"  # Stands for the file of an item that is no longer there.


def convert(old: Old) -> Iterator[None]:
    store = old.store
    standing, corrections = tombstones.load(store).standing, tombstones.load_corrections(store)
    if not (standing or corrections):
        return
    renamed = _origins_now(old)
    tracer = _Tracer(store, standing)
    yield from tracer.trace()
    placed = [replace(one, reach=_with_renamed(one.reach, renamed)) for one in tracer.standing]
    # What was hidden in a record or the mirror may have gone into the archive since.
    records_named = sorted(
        {one.file for one in standing if one.file == MIRROR or one.file.startswith(RECORDS_OF_FORMAT_1)}
    )
    for file in old.moved if standing else ():
        names = [file, *records_named] if file not in old.workflows else [file]
        moves = list(ids.moves_of(old, file, names))
        placed = [_following(one, old.moved[file], moves) for one in placed]
        yield
    if changed := [vars(replace(one, turn=was.turn + 1)) for one, was in zip(placed, standing) if one != was]:
        jsonfile.append_records(store.path(tombstones.FILE), changed)
    for correction in corrections:
        wider = Correction(correction.id, correction.by, _with_renamed(correction.reach, renamed))
        if wider not in tombstones.load_corrections(store):
            tombstones.add_correction(store, wider)


def as_upgraded(store: Store) -> Forgotten:
    """For a store that came with git, which is never written. Its records are not searched."""
    forgotten = tombstones.load(store)
    tracer = _Tracer(store, forgotten.standing)
    for _ in tracer.trace():
        continue
    return Forgotten(tracer.standing, forgotten.corrected)


class _Tracer:
    """Finds what the first release's tombstones hide, by reading every file."""

    def __init__(self, store: Store, standing: list[Tombstone]) -> None:
        self._store = store
        self.standing = [one if one.file else replace(one, file=_GONE, hides=[one.id]) for one in standing]
        stored = jsonfile.read_records(store.path(tombstones.FILE))
        self._untraced = [
            (
                new,
                {each for record in stored if tombstones.parse(record) == one for each in strings_at(record, "copies")},
            )
            for new, one in zip(self.standing, standing)
            if not one.file
        ]

    def trace(self) -> Iterator[None]:
        for file in sorted(sources.all_files(self._store, with_excluded=True)) if self._untraced else ():
            try:
                document, passages = splitting.read(self._store, file)
                lines = files.read_text(self._store.path(file)).split("\n") if role_of(file) == "session" else []
            except Failure:
                continue
            said = [text for block in log.blocks(lines) for text in (block.topic, *(part.text for part in block.parts))]
            for tombstone, copies in self._untraced:
                _find_item(tombstone, copies, document, passages)
                if document.role not in WRITTEN_ROLES:
                    _find_copies(tombstone, copies, file, said + list(map(splitting.without_label, passages)))
            yield


def _find_item(tombstone: Tombstone, copies: set[str], document: Document, passages: list[Passage]) -> None:
    if document.id == tombstone.id:
        tombstone.file = tombstones.AN_ENTRY
    if spots := [spot for name, spot in (ids_of(document.file, each) for each in passages) if name == tombstone.id]:
        tombstone.file, tombstone.spot, tombstone.hides = document.file, tombstone.id, tombstone.hides + spots
    elif tombstone.file == _GONE and document.role == "archive":  # It may have been a record's, under another id.
        for passage in [each for each in passages if fingerprint(each.text) in copies][:1]:
            tombstone.file, tombstone.hides = document.file, [*tombstone.hides, passage.id]


def _find_copies(tombstone: Tombstone, copies: set[str], file: str, said: list[str]) -> None:
    """A file's day is local, and a tombstone's universal, so the later of the tombstone's two days counts."""
    origin, day, moment = origins.of_file(file), str(clock.find_day(file) or ""), clock.parse_time(tombstone.at)
    if moment and day > max(str(moment.date()), tombstone.at[: len(day)]):
        return
    lines = [line for text in said for line in text.split("\n")]
    parts = {part for line in lines for part in (line, line.partition(":")[2], *sentences(line))}.union(said)
    found = (part for part in parts if not copies.isdisjoint((fingerprint(part), fingerprint(gist(part)[:_HEAD]))))
    tombstone.reach = _with(tombstone.reach, origin, _marks_of("\n".join(found)))
    tombstone.days = sorted({*tombstone.days, day}) if role_of(file) == "session" else tombstone.days


def _marks_of(text: str) -> set[str]:
    return {mark_of(phrase) for phrase in map(phrase_of, text.split("\n")) if phrase}


def _with(reach: dict[str, list[str]], origin: str, marks: set[str]) -> dict[str, list[str]]:
    return (
        {**reach, origin: sorted(marks.union(reach.get(origin, ())))} if marks - set(reach.get(origin, ())) else reach
    )


def _with_renamed(reach: dict[str, list[str]], renamed: list[tuple[str, str]]) -> dict[str, list[str]]:
    for was, now in renamed:
        reach = _with(reach, now, set(reach.get(was, ())))
    return reach


def _origins_now(old: Old) -> list[tuple[str, str]]:
    """Each record's origin, with that of the file which holds its words now. A replaced system's archives stay."""
    source = seal.opened(old.text(MIRROR))[0].get("source", "")
    shown = [file for file in old.records if source == old.names.get(file)] or [MIRROR]
    staying = [file for file in history.archive_files(old.store) if file not in old.archives]
    pairs = []
    for file, now in [*zip(staying, staying), *((file, MIRROR) for file in shown if old.text(file))]:
        record = records.read(old, file)
        pairs.append((_origin(record), origins.of_file(now)))
    for file in old.converted():  # Another clone may have converted them before this one's tombstones reached it.
        scope, comments = heads.comments_in(text := old.text(file))
        header = fields_of(text)
        for about in (about for about in comments if about.began):
            record = Record(scope, header.get("session", ""), began=about.began, machine=header.get("machine", ""))
            pairs.append((_origin(record), origins.of_file(file)))
    return pairs


def _origin(record: Record) -> str:
    return f"record:{records.key_of(record)}:{(record.began or record.updated)[:10]}"


def _following(tombstone: Tombstone, new: str, moves: list[tuple[str, Passage, str, Passage | None]]) -> Tombstone:
    """If it hides a passage of a file that goes, it hides those words where they are now."""
    for name, passage, file, target in moves:
        if not {passage.id, ids_of(name, passage)[1]}.isdisjoint(tombstone.hides):
            marks = _marks_of(splitting.without_label(passage))
            hides = list(dict.fromkeys(tombstone.hides + ([target.id] if target else [])))
            tombstone = replace(
                tombstone, file=file, hides=hides, reach=_with(tombstone.reach, origins.of_file(new), marks)
            )
    return tombstone
