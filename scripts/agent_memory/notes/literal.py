"""Search for exact text, case-blind, with the lines around it."""

from __future__ import annotations

import unicodedata

from ..errors import Failure, explain
from ..formats.document import WRITTEN_ROLES, Document
from ..search.cache import with_index
from ..search.find import Filters
from ..search.index import Index
from ..search.passage import Passage
from ..search.query import check_length
from ..search.ranking import Hit, weight_of
from ..search.visibility import Visibility
from ..store.memory import Memory
from ..text import clock, markdown
from .lookup import visible_lines

_WIDTH = 300  # Characters shown of one line.
_WEIGHT_SHARE = 0.2  # Of a hit's score.
_MATCH_SHARE = 0.8  # The rest, which every exact match earns in full.


def search_literal(memory: Memory, text: str, filters: Filters, top: int) -> list[Hit]:
    """A hit for each matching line, newest file first, and notes before what was captured or derived."""
    check_length(text)

    def scan(index: Index) -> list[Hit]:
        visible = Visibility(memory, index, filters.shared)
        hits: list[Hit] = []
        oldest_first = index.documents((filters.since, filters.until))
        written_last = sorted(oldest_first, key=lambda document: document.role in WRITTEN_ROLES)
        for document in reversed(written_last):
            if len(hits) < top and visible.shows(document) and filters.allow(document):
                try:
                    hits += _hits(index, document, visible_lines(memory, visible, document.file), _folded(text), top)
                except (Failure, OSError) as error:
                    memory.warn(f"skipped a file: {explain(error)}")
        return hits[:top]

    return with_index(memory, scan, thorough=True) if text.strip() else []


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _hits(index: Index, document: Document, lines: list[str], needle: str, most: int) -> list[Hit]:
    _, body_start = markdown.front_matter(lines)
    numbers = [number for number in range(body_start, len(lines)) if needle in _folded(lines[number])][:most]
    if not numbers:
        return []
    passages = index.passages(document.file)
    tier = index.tier(document.file)
    weight = weight_of(document, tier, clock.today().toordinal() - document.day)
    hits = []
    for number in numbers:
        holder = next((passage.id for passage in passages if passage.last_line > number), "")
        text = _with_neighbours(lines, number, body_start, needle)
        hits.append(
            Hit(
                document,
                Passage(line=number + 1, last_line=number + 1, heading="", speaker="", text=text, id=holder),
                document.day,
                tier,
                matched=set(),
                nearby=set(),
                signals={},
                score=1,
                bm25=1,
                weight=weight,
                overlap=1,
                combined=_MATCH_SHARE + _WEIGHT_SHARE * weight,
            )
        )
    return hits


def _with_neighbours(lines: list[str], number: int, body_start: int, needle: str) -> str:
    """The part of a line around the match, between the nearer ends of the lines beside it."""
    start = max(0, _folded(lines[number]).find(needle) - _WIDTH // 2)
    before = lines[number - 1][-_WIDTH:] if number > body_start else ""
    match = lines[number][start : start + _WIDTH + len(needle)]
    after = lines[number + 1][:_WIDTH] if number + 1 < len(lines) else ""
    return f"{before}\n{match}\n{after}".strip("\n")
