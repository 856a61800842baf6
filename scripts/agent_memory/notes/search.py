"""Search: the best passage of each file."""

from __future__ import annotations

from ..search.cache import with_index
from ..search.find import Filters, find
from ..search.query import check_length
from ..search.ranking import Hit
from ..store.memory import Memory
from ..text.terms import terms
from ..value import replace


def search(memory: Memory, text: str, filters: Filters, top: int) -> list[Hit]:
    check_length(text)
    _, hits = with_index(memory, lambda index: find(memory, index, text, filters, top))
    best: dict[str, Hit] = {}
    for hit in hits:
        # A passage that only stands beside the words asked for is context, not a result.
        if hit.matched or not hit.nearby:
            best.setdefault(hit.document.file, hit)
    return [_most_telling(hit, hits) for hit in list(best.values())[:top]]


def _most_telling(best: Hit, hits: list[Hit]) -> Hit:
    """Where only the title matches, every passage under it does; the first says the most."""
    if not best.matched or not best.matched.isdisjoint(terms(best.passage.text)):
        return best
    alike = [hit.passage for hit in hits if hit.document.file == best.document.file and hit.matched >= best.matched]
    return replace(best, passage=min(alike, key=lambda passage: passage.line))
