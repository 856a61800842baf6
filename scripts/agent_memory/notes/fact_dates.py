"""When a fact was saved. MEMORY.md is as new as its latest edit, but the ledger knows when `remember` wrote each."""

from __future__ import annotations

from ..formats.document import Document
from ..search.find import Filters
from ..search.passage import Passage
from ..search.ranking import Hit
from ..store.memory import Memory
from ..text import clock
from ..value import replace


def correct(memory: Memory, hits: list[Hit]) -> None:
    facts = [hit for hit in hits if _has_its_files_date(hit.document, hit.passage)]
    if facts:
        from ..formats import ledger

        stamps = ledger.when_saved(memory.store, {hit.id for hit in facts})
        for hit in facts:
            if moment := clock.parse_time(stamps.get(hit.id, "")):
                hit.day, hit.document = moment.toordinal(), replace(hit.document, dated=True, created=stamps[hit.id])


def narrowed(memory: Memory, filters: Filters) -> Filters:
    """To the facts that were not saved before `since`."""
    from ..formats import ledger

    saved = ledger.saved(memory.store)

    def skip(document: Document, passage: Passage) -> bool:
        if _has_its_files_date(document, passage) and passage.id in saved:
            moment = clock.parse_time(saved[passage.id][0])
            if moment and moment.toordinal() < filters.since:
                return True
        return bool(filters.skip and filters.skip(document, passage))

    return replace(filters, skip=skip)


def _has_its_files_date(document: Document, passage: Passage) -> bool:
    return document.role == "curated" and not passage.day
