"""Where the words of a corrected note are repeated. One record a line, with hashes and no text."""

from __future__ import annotations

from ..store import jsonfile
from ..store.layout import Store
from ..value import value

FILE = "corrected.jsonl"
MARK = "[superseded by "
_ID_LENGTH = 8


@value
class Correction:
    id: str  # Of the old note.
    by: str
    reach: dict[str, list[str]]  # As in a tombstone.

    @property
    def mark(self) -> str:
        return f"{MARK}{''.join(filter(str.isalnum, self.by))[:_ID_LENGTH]}] "


def load(store: Store) -> list[Correction]:
    found = []
    for record in jsonfile.read_records(store.path(FILE)):
        stored = jsonfile.object_at(record, "reach")
        reach = {origin: jsonfile.strings_at(stored, origin) for origin in stored}
        found.append(Correction(jsonfile.text_at(record, "id"), jsonfile.text_at(record, "by"), reach))
    return found


def add(store: Store, correction: Correction) -> None:
    """Hold the lock."""
    jsonfile.append_records(store.path(FILE), [vars(correction)])


def drop(store: Store, old: str) -> None:
    """Hold the lock."""
    stored = load(store)
    if any(each.id == old for each in stored):
        jsonfile.write_records(store.path(FILE), [vars(each) for each in stored if each.id != old])
