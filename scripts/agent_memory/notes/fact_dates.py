"""When a fact was saved. MEMORY.md is as new as its latest edit, but the ledger knows when `remember` wrote each."""

from __future__ import annotations

from ..formats.document import Document
from ..search.find import Filters
from ..search.passage import Passage
from ..search.ranking import Hit
from ..store.layout import Store, is_global
from ..store.memory import Memory
from ..store.user import UserStore
from ..text import clock
from ..value import replace


def correct(memory: Memory, hits: list[Hit]) -> None:
    facts = [hit for hit in hits if _has_its_files_date(hit.document, hit.passage)]
    for file in {hit.document.file for hit in facts}:
        from ..formats import ledger

        own = [hit for hit in facts if hit.document.file == file]
        stamps = ledger.when_saved(_saved_in(memory, file), {hit.id for hit in own})
        for hit in own:
            if moment := clock.parse_time(stamps.get(hit.id, "")):
                hit.day, hit.document = moment.toordinal(), replace(hit.document, dated=True, created=stamps[hit.id])


def narrowed(memory: Memory, filters: Filters) -> Filters:
    """To the facts that were not saved before `since`."""
    from ..formats import ledger

    saved: dict[str, dict[str, tuple[str, str]]] = {}  # By file.

    def skip(document: Document, passage: Passage) -> bool:
        if _has_its_files_date(document, passage):
            if document.file not in saved:
                saved[document.file] = ledger.saved(_saved_in(memory, document.file))
            stamp, _ = saved[document.file].get(passage.id, ("", ""))
            moment = clock.parse_time(stamp)
            if moment and moment.toordinal() < filters.since:
                return True
        return bool(filters.skip and filters.skip(document, passage))

    return replace(filters, skip=skip)


def _saved_in(memory: Memory, file: str) -> Store:
    return UserStore() if is_global(file) else memory.store


def _has_its_files_date(document: Document, passage: Passage) -> bool:
    return document.role == "curated" and not passage.day
