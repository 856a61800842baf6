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

_WIDTH = 300


def search_literal(memory: Memory, text: str, filters: Filters, top: int) -> list[Hit]:
    """A hit for each matching line, newest file first, and notes before what was captured or derived."""
    check_length(text)

    def scan(index: Index) -> list[Hit]:
        visible = Visibility(memory, index, filters.shared)
        hits: list[Hit] = []
        oldest_first = index.documents((filters.since, filters.until))
        for document in sorted(oldest_first, key=lambda each: each.role in WRITTEN_ROLES)[::-1]:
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
    size = markdown.front_matter(lines)[1]
    numbers = [number for number in range(size, len(lines)) if needle in _folded(lines[number])][:most]
    passages = index.passages(document.file) if numbers else []
    hits = []
    for number in numbers:
        start = max(0, _folded(lines[number]).find(needle) - _WIDTH // 2)
        before, after = lines[max(size, number - 1) : number], lines[number + 1 : number + 2]
        around = [*(line[-_WIDTH:] for line in before), lines[number][start : start + _WIDTH + len(needle)]]
        text = "\n".join([*around, *(line[:_WIDTH] for line in after)]).strip("\n")
        holder = next((each.id for each in passages if each.last_line > number), "")
        tier = index.tier(document.file)
        weight = weight_of(document, tier, clock.today().toordinal() - document.day)
        passage = Passage(number + 1, number + 1, "", "", text, holder)
        hits.append(Hit(document, passage, document.day, tier, set(), set(), {}, 1, 1, weight, 1, 0.8 + 0.2 * weight))
    return hits
