"""Reading the new part of a transcript that has one JSON row to a line."""

from __future__ import annotations

import json
import os
import stat

from ..session.events import Reading
from ..value import TYPE_CHECKING
from .dialogue import Dialogue

if TYPE_CHECKING:
    from typing import Callable, List

    from ..store.jsonfile import Json

    ReadRows = Callable[[List[Json], Dialogue], None]

_FIRST_LOOK = 512 * 1024  # Of a transcript that began before we were installed.
_DECODER = json.JSONDecoder(strict=False)
_MOST = 16 * 1024 * 1024  # What a hook has time for.


def read(path: str, cursor: int, end: int, read_rows: ReadRows | None) -> Reading:
    """A cursor or end of -1 is not known. Rows in an unknown layout give no turns."""
    if read_rows is None or 0 <= end <= cursor:
        return Reading(cursor=cursor)
    try:
        start, data = _new_bytes(path, cursor, end)
    except (OSError, ValueError) as error:
        problem = f"cannot read the transcript {path} ({error}), so tool calls were not captured; check the host"
        return Reading(cursor=cursor, problem=problem)
    lines = data.split(b"\n")
    rows = [row_of(line) for line in lines]
    unfinished = len(lines[-1]) if rows[-1] is None else 0  # The host may still finish it.
    dialogue = Dialogue()
    read_rows([row for row in rows if row], dialogue)
    reading = Reading(dialogue.turns(), start + len(data) - unfinished, dialogue.scripted, dialogue.summary)
    if None in rows:
        reading.problem = f"the transcript {path} has a half-written line; the rest was captured, so do nothing"
    return reading


def _new_bytes(path: str, cursor: int, end: int) -> tuple[int, bytes]:
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise ValueError("not a file")
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        size = min(size, end) if end >= 0 else size
        known = 0 <= cursor <= size
        start = max(cursor, size - _MOST) if known else max(0, size - _FIRST_LOOK)
        file.seek(start)
        if start and start != cursor:
            file.readline()
        return file.tell(), file.read(max(0, size - file.tell()))


def row_of(line: bytes) -> Json | None:
    """None for a damaged line."""
    try:
        row = _DECODER.decode(line.decode("utf-8", "replace").lstrip("\ufeff")) if line and not line.isspace() else {}
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else {}
