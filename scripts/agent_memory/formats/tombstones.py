"""What has been forgotten. One record a line; an id's latest record decides."""

from __future__ import annotations

from ..store import jsonfile
from ..store.layout import Store
from ..text import clock
from ..text.strings import fingerprint, gist
from ..value import value

FILE = "forgotten.jsonl"
_HEAD = 60  # Letters. A topic or objective is a message cut short, and is known by how it starts.


@value
class Forgotten:
    ids: set[str]
    copies: set[str]  # Fingerprints of their text, which hide it in transcripts and summaries too.

    def covers(self, text: str) -> bool:
        return bool(self.copies) and not self.copies.isdisjoint(fingerprints(text))


def fingerprints(text: str) -> set[str]:
    return {fingerprint(text), fingerprint(gist(text)[:_HEAD])}


def latest(store: Store) -> dict[str, jsonfile.Json]:
    records = jsonfile.read_records(store.path(FILE))
    return {jsonfile.text_at(record, "id"): record for record in sorted(records, key=_turn)}


def _turn(record: jsonfile.Json) -> int:
    """A counter orders the records, since a merge reorders lines and a clock can jump back."""
    turn = record.get("turn")
    return turn if isinstance(turn, int) else 0


def load(store: Store) -> Forgotten:
    standing = {key: record for key, record in latest(store).items() if record.get("action") != "undo"}
    copies = {str(copy) for record in standing.values() for copy in jsonfile.list_at(record, "copies")}
    return Forgotten(set(standing), copies)


def add(store: Store, target: str, action: str, copies: list[str]) -> None:
    """`action` is forget, undo or purge."""
    turn = sum(record.get("id") == target for record in jsonfile.read_records(store.path(FILE))) + 1
    record = {"id": target, "action": action, "turn": turn, "at": clock.stamp(), "copies": copies}
    jsonfile.append_records(store.path(FILE), [record])


def drop_fingerprints(store: Store, target: str) -> None:
    """A short text could be guessed from its hash."""
    records = jsonfile.read_records(store.path(FILE))
    if any(record.get("id") == target and record.get("copies") for record in records):
        bare = [{**record, "copies": []} if record.get("id") == target else record for record in records]
        jsonfile.write_records(store.path(FILE), bare)
