"""From a question to ranked passages that the caller may see."""

from __future__ import annotations

import sqlite3

from ..formats.document import Document
from ..store.memory import Memory
from ..value import TYPE_CHECKING, value
from . import cache, chunks
from .candidates import rough_order
from .index import Index
from .query import Query, prepare
from .ranking import Hit, Loaded, rank
from .refresh import recheck
from .visibility import Visibility

if TYPE_CHECKING:
    from typing import Callable

    from .passage import Passage

_PASSAGES = 1500


@value
class Filters:
    since: int = 1
    until: int = 3_652_059
    tags: list[str] = []
    kinds: list[str] = []
    shared: bool = True
    history: bool = False
    depth: int = 50  # Chunks. With enough files, the second pass stops at that many, or at _PASSAGES.
    skip: Callable[[Document, Passage], bool] | None = None

    def allow(self, document: Document) -> bool:
        tagged = all(tag.lower().lstrip("#") in document.tags for tag in self.tags)
        return tagged and (not self.kinds or document.kind in self.kinds)


def find(memory: Memory, index: Index, text: str, filters: Filters, files: int) -> tuple[Query, list[Hit]]:
    """Hits from at least that many files where there are so many, best first, each checked against its file."""
    for _ in range(3):
        index.db.execute("BEGIN")  # One snapshot, whatever other processes write meanwhile.
        with index.db:
            query = prepare(index, text)
            hits = _search(index, query, filters, Visibility(memory, index, filters.shared, filters.history), files)
        try:
            if not recheck(memory, index, {hit.document.file for hit in hits}):
                break
        except sqlite3.OperationalError:
            memory.warn(cache.PARTIAL)
            break
    return query, hits


def _search(index: Index, query: Query, filters: Filters, visible: Visibility, files: int) -> list[Hit]:
    for exhaustive in (False, True):  # Scope and filters may empty a shortened list, and must lose no hit.
        order, cut = rough_order(index, query, (filters.since, filters.until), exhaustive)
        loaded = _load(index, order, filters, visible, files)
        if not cut or len(loaded) >= files:
            break
    hits = _without_copies(rank(query, loaded, index.totals()))
    return [hit for hit in hits if hit.tier >= chunks.WRITTEN or hit.passage.fingerprint not in visible.outdated]


def _load(index: Index, order: list[int], filters: Filters, visible: Visibility, files: int) -> list[Loaded]:
    loaded: dict[str, Loaded] = {}  # By content, so that copies take one place.
    passages = 0
    seen_files: set[str] = set()
    for start in range(0, len(order), 25):
        batch = order[start : start + 25]
        stored = index.load(batch)
        for chunk_id in batch:
            document, terms, packed = stored[chunk_id]
            visible.notice_outdated(document, packed)
            if not (visible.shows(document) and filters.allow(document)):
                continue
            shown = [
                (line.split(), passage)
                for line, passage in zip(terms.split("\n"), chunks.unpack(packed))
                if visible.shows_passage(document, passage) and not (filters.skip and filters.skip(document, passage))
            ]
            copy = document.title + "".join(passage.fingerprint for _, passage in shown)
            chunk = Loaded(chunk_id, document, [line for line, _ in shown], [each for _, each in shown])
            if copy in loaded:
                loaded[copy] = min(loaded[copy], chunk, key=_standing)
            elif shown:
                loaded[copy] = chunk
                passages += len(shown)
                seen_files.add(document.file)
            if len(seen_files) >= files and (len(loaded) >= max(filters.depth, 2 * files) or passages >= _PASSAGES):
                return list(loaded.values())
    return list(loaded.values())


def _standing(chunk: Loaded) -> tuple[int, int, str]:
    return -chunks.tier_of(chunk.id), -chunks.day_of(chunk.id), chunk.document.file


def _without_copies(hits: list[Hit]) -> list[Hit]:
    """Of passages that say the same, the one in the highest tier stays, and of those the best."""
    top_tier: dict[str, int] = {}
    for hit in hits:
        top_tier[hit.passage.fingerprint] = max(hit.tier, top_tier.get(hit.passage.fingerprint, 0))
    kept, seen = [], set()
    for hit in hits:
        # "Done." under two titles is two facts; a whole sentence is the same fact anywhere.
        short = len(hit.passage.text) < 40 or hit.document.role == "entry"
        key = hit.passage.fingerprint, hit.passage.heading if short else ""
        if key not in seen and min(top_tier[hit.passage.fingerprint], chunks.WRITTEN) <= hit.tier:
            seen.add(key)
            kept.append(hit)
    return kept
