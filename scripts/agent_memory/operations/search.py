"""Search: the best passage of each file."""

from __future__ import annotations

from ..search.cache import with_index
from ..search.find import Filters, find
from ..search.query import check_length
from ..search.ranking import Hit
from ..store.memory import Memory


def search(memory: Memory, text: str, filters: Filters, top: int) -> list[Hit]:
    check_length(text)
    _, hits = with_index(memory, lambda index: find(memory, index, text, filters, top))
    best: dict[str, Hit] = {}
    for hit in hits:
        # A passage that only stands beside the words asked for is context, not a result.
        if hit.matched or not hit.nearby:
            best.setdefault(hit.document.file, hit)
    return list(best.values())[:top]
