"""What format 1 hid stays hidden. Each tombstone that needs it is followed by one that says the same of format 2.

Format 1 named records in a tombstone's reach, and passages of files that go.
"""

from __future__ import annotations

from ..briefing import heads, history
from ..briefing.record import Record
from ..forget import tombstones
from ..search import splitting
from ..search.document import Passage
from ..store import files, jsonfile, seal
from ..store.layout import MIRROR, RECORDS_OF_FORMAT_1
from ..value import TYPE_CHECKING, replace
from . import ids, records
from .old import Old, fields_of
from .tombstones import CORRECTIONS_FILE, Tracer, Was, marks_of, origin_of, spot_in, with_marks

if TYPE_CHECKING:
    from typing import Iterator


def convert(old: Old) -> Iterator[None]:
    store, tracer = old.store, Tracer(old.store)
    if not tracer.standing:
        return
    renamed = _origins_now(old)
    yield from tracer.trace()
    placed = [replace(was, reach=_with_renamed(was.reach, renamed)) for was in tracer.standing]
    # What was hidden in a record or the mirror may have gone into the archive since.
    named = {was.tombstone.file for was in tracer.standing}
    records_named = sorted(file for file in named if file == MIRROR or file.startswith(RECORDS_OF_FORMAT_1))
    for file in old.moved:
        names = [file, *records_named] if file not in old.workflows else [file]
        moves = list(ids.moves_of(old, file, names))
        placed = [_following(one, old.moved[file], moves) for one in placed]
        yield
    now = zip(tracer.resolved(placed), tracer.stored)
    if changed := [tombstones.as_record(replace(one, turn=was.turn + 1)) for one, was in now if one != was or one.by]:
        jsonfile.append_records(store.path(tombstones.FILE), changed)
    files.remove(store.path(CORRECTIONS_FILE))


def _with_renamed(reach: dict[str, list[str]], renamed: list[tuple[str, str]]) -> dict[str, list[str]]:
    for was, now in renamed:
        reach = with_marks(reach, now, set(reach.get(was, ())))
    return reach


def _origins_now(old: Old) -> list[tuple[str, str]]:
    """Each record's origin, with that of the file which holds its words now. A replaced system's archives stay."""
    source = seal.opened(old.text(MIRROR))[0].get("source", "")
    shown = [file for file in old.records if source == old.names.get(file)] or [MIRROR]
    staying = [file for file in history.archive_files(old.store) if file not in old.archives]
    pairs = []
    for file, now in [*zip(staying, staying), *((file, MIRROR) for file in shown if old.text(file))]:
        record = records.read(old, file)
        pairs.append((_origin(record), origin_of(now)))
    for file in old.converted():  # Another clone may have converted them before this one's tombstones reached it.
        scope, comments = heads.comments_in(text := old.text(file))
        header = fields_of(text)
        for about in (about for about in comments if about.began):
            record = Record(scope, header.get("session", ""), began=about.began, machine=header.get("machine", ""))
            pairs.append((_origin(record), origin_of(file)))
    return pairs


def _origin(record: Record) -> str:
    return f"record:{records.key_of(record)}:{(record.began or record.updated)[:10]}"


def _following(was: Was, new: str, moves: list[tuple[str, Passage, str, Passage | None]]) -> Was:
    """If it hides a passage of a file that goes, it hides those words where they are now."""
    for name, passage, file, target in moves:
        tombstone = was.tombstone
        if not {passage.id, spot_in(name, passage)}.isdisjoint(tombstone.hides):
            marks = marks_of(splitting.without_label(passage))
            hides = list(dict.fromkeys(tombstone.hides + ([target.id] if target else [])))
            was = Was(replace(tombstone, file=file, hides=hides), with_marks(was.reach, origin_of(new), marks))
    return was
