"""Chunks: runs of one file's passages, which the index stores and the ranker loads whole.

A chunk's id packs its day, a serial number and its tier, and a passage's key adds its position.
So a term's list of keys tells neighbours, age and standing without another look-up.
"""

from __future__ import annotations

import json
import sqlite3

from ..store.layout import SESSIONS, is_absolute
from ..value import value
from .document import FRONT_MATTER, HUMAN, MODEL, SUBAGENT, TOOL, WRITTEN_ROLES, Document, Passage
from .terms import terms

POSITION_BITS, TIER_BITS, DAY_SHIFT = 6, 2, 24
TIER_MASK = (1 << TIER_BITS) - 1
DERIVED, CAPTURED, WRITTEN, SAVED = range(4)  # The tiers. Saved are entries, MEMORY.md and P0 notes.
_MAX_HEADING_TERMS = 16
# Any note may have these fields, so their names say nothing of it, as `client` or `author` do.
_USUAL_FIELDS = {FRONT_MATTER + name for name in "name title description summary alias aliases keywords type".split()}
_MAX_PASSAGES = 1 << POSITION_BITS
_HEADING_COLUMN = 2  # Of a stored passage. It is null where the passage above has the same heading.
_COLUMN_TYPES = [{int}, {int}, {str}, {str}, {str}, {str}, {str}]


@value
class Chunk:
    day: int
    tier: int
    terms: str  # A line for each passage.
    passages: str  # JSON.
    dated_by_heading: bool = False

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
    """What tools and subagents gave is packed apart, so that the passages of a conversation stay neighbours."""
    said = [passage for passage in passages if passage.speaker not in (TOOL, SUBAGENT)]
    given = [passage for passage in passages if passage.speaker in (TOOL, SUBAGENT)]
    tier = _tier(document, is_chat=any(passage.speaker in HUMAN + MODEL for passage in passages))
    return _chunks(document, said, tier) + _chunks(document, given, DERIVED if document.role == "session" else tier)


def _chunks(document: Document, passages: list[Passage], tier: int) -> list[Chunk]:
    runs: list[list[Passage]] = []
    for passage in passages:
        if not runs or len(runs[-1]) == _MAX_PASSAGES or passage.day != runs[-1][0].day:
            runs.append([])
        runs[-1].append(passage)
    lines = iter(_term_lines(document, passages))
    packed = []
    for run in runs:
        term_lines = "\n".join(next(lines) for _ in run)
        packed.append(Chunk(run[0].day or document.day, tier, term_lines, _to_json(run), bool(run[0].day)))
    return packed


def _to_json(run: list[Passage]) -> str:
    rows = []
    above = ""
    for passage in run:
        heading = None if passage.heading == above else passage.heading
        rows.append(
            [passage.line, passage.last_line, heading, passage.speaker, passage.text, passage.id, passage.fingerprint]
        )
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
