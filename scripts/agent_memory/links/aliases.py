"""Earlier ids: those that an upgrade ended, and those that the old plugin gave to files.

Only the plugin's index.json has its ids, and `build` replaces that.
"""

from __future__ import annotations

import os

from .. import text
from ..errors import Failure
from ..store import files, jsonfile

GENERATOR = "agent-memory"  # Near the top of an index.json, this marks it as ours.
MOVED = "moved.jsonl"  # Where an upgrade has put the passage that an id named.
_FILE = "dag/aliases.jsonl"
_HEAD_BYTES = 100  # Enough to hold the generator's name.


def moved(root: str) -> dict[str, tuple[str, str]]:
    """The file and the id of each passage that an upgrade has moved, and that an import may have moved again."""
    records = jsonfile.read_records(os.path.join(root, MOVED))
    moves = {jsonfile.text_at(move, "id"): jsonfile.text_at(move, "to").rpartition("#")[::2] for move in records}
    return {old: moves.get(new, (file, new)) for old, (file, new) in moves.items()}


def load(root: str) -> dict[str, str]:
    """Old id to relative path."""
    found, _ = _in_old_index(root)
    return {**found, **_kept(root)}


def keep(root: str) -> None:
    """Make index.json safe to replace."""
    found, foreign = _in_old_index(root)
    kept = _kept(root)
    new = [{"id": old, "file": file} for old, file in found.items() if old not in kept]
    if new:
        jsonfile.append_records(os.path.join(root, _FILE), new)
    if foreign:  # Not the plugin's, so it may be someone's own work.
        files.move(os.path.join(root, "index.json"), files.free_name(os.path.join(root, "index.json.bak")))


def drop(root: str, file: str) -> None:
    kept = _kept(root)
    if file in kept.values():
        rest = [{"id": old, "file": other} for old, other in kept.items() if other != file]
        jsonfile.write_records(os.path.join(root, _FILE), rest)


def _kept(root: str) -> dict[str, str]:
    return _pairs(jsonfile.read_records(os.path.join(root, _FILE)))


def _in_old_index(root: str) -> tuple[dict[str, str], bool]:
    """The ids, and whether the file is something that we do not recognise."""
    try:
        with files.reading(os.path.join(root, "index.json")) as file:
            head = file.read(_HEAD_BYTES)
            if f'"generator": "{GENERATOR}"'.encode() in head:
                return {}, False
            index = jsonfile.parse_object(text.decode(head + file.read()), "index.json")
    except (FileNotFoundError, NotADirectoryError):
        return {}, False
    except Failure:
        return {}, True
    return _pairs(jsonfile.list_at(index, "entries")), "built_at" not in index


def _pairs(records: list[jsonfile.Json]) -> dict[str, str]:
    pairs = ((jsonfile.text_at(record, "id"), jsonfile.text_at(record, "file")) for record in records)
    return {old: file.replace("\\", "/") for old, file in pairs if old and file}
