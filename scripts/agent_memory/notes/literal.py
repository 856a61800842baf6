"""Search for exact text, case-blind, with the lines around it."""

from __future__ import annotations

from itertools import islice

from ..errors import Failure, explain
from ..formats import properties
from ..formats.document import Document
from ..search.cache import PARTIAL, with_index
from ..search.find import Filters
from ..search.index import Index
from ..search.passage import Passage
from ..search.query import check_length
from ..search.ranking import Hit, weight_of
from ..search.refresh import outdated, refresh_files
from ..search.visibility import Visibility
from ..store.memory import Memory
from ..text import clock
from ..text.masking import MASK, PRIVATE
from ..text.scripts import folded
from ..value import TYPE_CHECKING
from . import fact_dates, staleness
from .lookup import visible_lines
from .sifting import holding
from .surroundings import Surroundings

if TYPE_CHECKING:
    from typing import Iterator

_WIDTH = 300  # Characters shown of one line.
_CHECKED = 500  # Files with the text. Of more, only those that the answer reaches are checked for changes.
_WEIGHT_SHARE = 0.2  # Of a hit's score.
_MATCH_SHARE = 0.8  # The rest, which every exact match earns in full.


def search_literal(memory: Memory, text: str, filters: Filters, top: int) -> list[Hit]:
    """A hit for each matching line, newest file first, and notes before what was captured or derived."""
    check_length(text)
    needle = folded(text)

    def scan(index: Index) -> list[Hit]:
        """Every file is read, so only those with the text need to be up to date in the index."""
        found = _candidates(memory, index, needle)
        hits, reached = _first_hits(memory, index, found, needle, filters, top)
        if changed := outdated(memory, index, found if len(found) <= _CHECKED else reached):
            if refresh_files(memory, index, changed):
                memory.warn(PARTIAL)
            hits, _ = _first_hits(memory, index, found, needle, filters, top)
        fact_dates.correct(memory, hits)
        staleness.mark(Surroundings(memory), hits)
        return hits

    return with_index(memory, scan) if text.strip() else []


def _candidates(memory: Memory, index: Index, needle: str) -> set[str]:
    found = holding(memory.store, index, needle)
    for label in (MASK, PRIVATE):  # These are shown, though no file need hold them.
        if _overlap(needle, label):
            found.update(document.file for document in index.mentioning(label))
    return found


def _first_hits(
    memory: Memory, index: Index, files: set[str], needle: str, filters: Filters, top: int
) -> tuple[list[Hit], set[str]]:
    """Also the files that it looked at."""
    visible = Visibility(memory, index, filters.shared)
    hits: list[Hit] = []
    reached = set()
    for document in index.documents_among(files):
        reached.add(document.file)
        if filters.since <= document.day <= filters.until and visible.shows(document) and filters.allow(document):
            try:
                own = _hits(index, document, visible_lines(memory, visible, document.file), needle)
                hits += islice((hit for hit in own if not (filters.skip and filters.skip(document, hit.passage))), top)
            except (Failure, OSError) as error:
                memory.warn(f"skipped a file: {explain(error)}")
        if len(hits) >= top:
            break
    return hits[:top], reached


def _overlap(needle: str, label: str) -> bool:
    at_an_end = (needle.endswith(label[:cut]) or needle.startswith(label[cut:]) for cut in range(1, len(label)))
    return needle in label or label in needle or any(at_an_end)


def _hits(index: Index, document: Document, lines: list[str], needle: str) -> Iterator[Hit]:
    lines = properties.without_bookkeeping(lines)
    numbers = [number for number, line in enumerate(lines) if needle in folded(line)]
    if not numbers:
        return
    passages = iter(index.passages(document.file))
    tier = index.tier(document.file)
    weight = weight_of(document, tier, clock.today().toordinal() - document.day)
    holder = next(passages, None)
    for number in numbers:
        while holder and holder.last_line <= number:
            holder = next(passages, None)
        text = _with_neighbours(lines, number, needle)
        yield Hit(
            document,
            Passage(
                line=number + 1, last_line=number + 1, heading="", speaker="", text=text, id=holder.id if holder else ""
            ),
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


def _with_neighbours(lines: list[str], number: int, needle: str) -> str:
    """The part of a line around the match, between the nearer ends of the lines beside it."""
    start = max(0, folded(lines[number]).find(needle) - _WIDTH // 2)
    before = lines[number - 1][-_WIDTH:] if number else ""
    match = lines[number][start : start + _WIDTH + len(needle)]
    after = lines[number + 1][:_WIDTH] if number + 1 < len(lines) else ""
    return f"{before}\n{match}\n{after}".strip("\n")
