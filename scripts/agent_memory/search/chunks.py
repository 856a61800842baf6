"""Chunks: a turn, or a run of one note's passages, which the index stores and the ranker loads whole.

A chunk's id packs its day, a serial number and its tier, and a passage's key adds its position.
So a term's list of keys tells neighbours, age and standing without another look-up.
"""

from __future__ import annotations

import json
import sqlite3

from ..store.layout import SESSIONS, is_absolute
from ..value import TYPE_CHECKING, value
from .document import ANSWER, FRONT_MATTER, HUMAN, LISTED, MODEL, REQUEST, WRITTEN_ROLES, Document, Passage, Turn
from .terms import terms

if TYPE_CHECKING:
    from typing import Any

POSITION_BITS, TIER_BITS, DAY_SHIFT = 10, 2, 24
TIER_MASK = (1 << TIER_BITS) - 1
DERIVED, CAPTURED, WRITTEN, SAVED = range(4)  # The tiers. Saved are entries, MEMORY.md and P0 notes.
_MAX_HEADING_TERMS = 16
# Any note may have these fields, so their names say nothing of it, as `client` or `author` do.
_USUAL_FIELDS = {FRONT_MATTER + name for name in "name title description summary alias aliases keywords type".split()}
_MOST_OF_A_NOTE, _MOST_OF_A_TURN = 64, 1 << POSITION_BITS  # Passages in a chunk.
_HEADING_COLUMN = 2  # Of a stored passage. It is null where the passage above has the same heading.
_COLUMN_TYPES = [{int}, {int}, {str}, {str}, {str}, {str}, {str}, {str}, {int}, {int}]
_SIGN_TYPES = [str, str, list, bool, str, str, str, str, str]


@value
class Chunk:
    day: int
    tier: int
    terms: str  # A line for each passage.
    passages: str  # JSON.
    dated_by_heading: bool = False
    turn: Turn | None = None
    subject: str = ""  # The terms of a turn's request, final reply and commits.
    signs: str = ""  # JSON: a turn's id, and then its signs of habits.

    @property
    def size(self) -> int:
        return len(self.terms) + len(self.passages)


def day_of(chunk_id: int) -> int:
    return chunk_id >> DAY_SHIFT


def tier_of(chunk_id: int) -> int:
    return chunk_id & TIER_MASK


def key_range(first_day: int, last_day: int) -> tuple[int, int]:
    shift = DAY_SHIFT + POSITION_BITS
    return first_day << shift, ((last_day + 1) << shift) - 1


def pack(document: Document, passages: list[Passage]) -> list[Chunk]:
    tier = _tier(document, is_chat=any(passage.speaker in HUMAN + MODEL for passage in passages))
    runs: list[list[Passage]] = []
    for passage in passages:
        is_full = runs and len(runs[-1]) == (_MOST_OF_A_TURN if passage.turn else _MOST_OF_A_NOTE)
        if not runs or is_full or (passage.day, passage.turn) != (runs[-1][0].day, runs[-1][0].turn):
            runs.append([])
        runs[-1].append(passage)
    all_lines = iter(_term_lines(document, passages))
    packed: list[Chunk] = []
    for run in runs:
        first, lines = run[0], [next(all_lines) for _ in run]
        chunk = Chunk(first.day or document.day, tier, "\n".join(lines), _to_json(run), bool(first.day))
        if first.turn:
            said = (line.split() for line, passage in zip(lines, run) if _is_of_the_subject(passage))
            chunk.turn, chunk.subject = document.turns[first.turn], " ".join(sorted(set().union(*said)))
            if chunk.turn.signs and not (packed and packed[-1].turn is chunk.turn):
                chunk.signs = json.dumps([first.id, *chunk.turn.signs], ensure_ascii=False, separators=(",", ":"))
        packed.append(chunk)
    return packed


def _is_of_the_subject(passage: Passage) -> bool:
    return passage.part in (REQUEST, ANSWER) or (passage.part == LISTED and passage.text.startswith("commit"))


def _to_json(run: list[Passage]) -> str:
    rows = []
    above = ""
    for passage in run:
        heading = None if passage.heading == above else passage.heading
        words = passage.speaker, passage.text, passage.id, passage.fingerprint
        rows.append([passage.line, passage.last_line, heading, *words, passage.part, passage.turn, passage.day])
        above = passage.heading
    return json.dumps(rows, ensure_ascii=False, separators=(",", ":"))


def unpack(stored: str) -> list[Passage]:
    passages = []
    above = ""
    try:
        rows = json.loads(stored)
        for row in rows:
            above = row[_HEADING_COLUMN] = above if row[_HEADING_COLUMN] is None else row[_HEADING_COLUMN]
            passages.append(Passage(*row))
        if [set(map(type, column)) for column in zip(*rows)] != _COLUMN_TYPES:
            raise TypeError
    except (ValueError, TypeError, LookupError):
        raise sqlite3.DatabaseError("a chunk holds garbage") from None
    return passages


def unpack_signs(stored: str) -> list[Any]:
    try:
        turn, *signs = json.loads(stored)
        if type(turn) is not str or any(list(map(type, sign)) != _SIGN_TYPES for sign in signs):
            raise TypeError
    except (ValueError, TypeError):
        raise sqlite3.DatabaseError("a turn's signs hold garbage") from None
    return [turn, *signs]


def _tier(document: Document, is_chat: bool) -> int:
    if document.priority == "P0" or document.role == "entry":
        return SAVED
    if document.role.endswith("summary"):
        return DERIVED
    dump = document.role == "note" and (is_chat or document.file.startswith(SESSIONS + "/"))
    return WRITTEN if document.role in WRITTEN_ROLES and not dump else CAPTURED


def _term_lines(document: Document, passages: list[Passage]) -> list[str]:
    """A passage is also found by the headings above it, and the body's first by the file's name and tags."""
    lines: list[str] = []
    first = next((passage for passage in passages if not passage.is_property), passages[0]) if passages else None
    for passage in passages:
        own = terms(passage.text)
        heading = passage.heading if document.role in WRITTEN_ROLES and passage.heading not in _USUAL_FIELDS else ""
        context = terms(heading.replace(FRONT_MATTER, ""))[-_MAX_HEADING_TERMS:]
        if passage is first:
            name = document.file.rpartition(".")[0] if document.role == "note" else ""
            name = "/".join(name.split("/")[-2:]) if is_absolute(name) else name  # Not the way to its source.
            context += [term for term in terms(name) if not term[0].isdigit()] + terms(" ".join(document.tags))
        seen = set(own)
        lines.append(" ".join(own + [term for term in dict.fromkeys(context) if term not in seen]))
    return lines
