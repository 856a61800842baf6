"""From a question to ranked passages that the caller may see."""

from __future__ import annotations

import sqlite3
import time
from collections import Counter

from ..formats.document import KINDS, Document
from ..store.memory import Memory
from ..text import clock
from ..value import TYPE_CHECKING, value
from . import cache, chunks
from .candidates import rough_order
from .index import LAST_DAY, Index
from .passage import Passage, body_first
from .query import Query, prepare
from .ranking import Hit, Loaded, combined, rank, weight_of
from .refresh import outdated, refresh_files
from .visibility import Visibility

if TYPE_CHECKING:
    from typing import Callable, Iterator

_PASSAGES = 1500
_ATTEMPTS = 3  # A search is repeated when a hit's file has changed.
_CHUNKS_PER_READ = 25
_GRACE = 0.5  # Seconds past the indexing deadline in which a search still looks further.
_POSTINGS_PER_SECOND = 200_000  # On a slow machine.
_SENTENCE_LENGTH = 40  # A shorter passage means little without its heading.


@value
class Filters:
    since: int = 1
    until: int = LAST_DAY
    tags: list[str] = []
    kinds: list[str] = []
    roles: tuple[str, ...] | None = None
    holding: str = ""  # Text that a chunk must have.
    shared: bool = True
    history: bool = False
    depth: int = 50  # Chunks. With enough files, the second pass stops at that many, or at _PASSAGES.
    skip: Callable[[Document, Passage], bool] | None = None

    def allow(self, document: Document) -> bool:
        tagged = all(tag.lower().lstrip("#") in document.tags for tag in self.tags)
        return tagged and (not self.kinds or document.kind in self.kinds) and document.role in (self.roles or KINDS)


def find(memory: Memory, index: Index, text: str, filters: Filters, files: int) -> tuple[Query, list[Hit]]:
    """Hits from at least that many files where there are so many, best first, each checked against its file."""
    for _ in range(_ATTEMPTS):
        index.db.execute("BEGIN")  # One snapshot, whatever other processes write meanwhile.
        with index.db:
            query = prepare(index, text)
            visible = Visibility(memory, index, filters.shared, filters.history)
            hits = _search(index, query, filters, visible, files, memory.deadline)
        changed = outdated(memory, index, {hit.document.file for hit in hits})
        if not changed:
            break
        if time.monotonic() >= memory.deadline + _GRACE or not _read_again(memory, index, changed):
            memory.warn(cache.PARTIAL)
            return query, [hit for hit in hits if hit.document.file not in changed]
    return query, hits


def latest(memory: Memory, index: Index, filters: Filters, files: int) -> list[Hit]:
    """With no question: the first passage of each of the newest files. Of one day, what was written down leads."""
    visible = Visibility(memory, index, filters.shared)
    order = index.chunks_on(filters.since, filters.until, holding=filters.holding)
    order.sort(key=lambda chunk: (chunks.day_of(chunk), chunks.tier_of(chunk)), reverse=True)
    today = clock.today().toordinal()
    hits: dict[str, Hit] = {}
    for chunk in _shown_chunks(index, order, filters, visible, memory.deadline):
        day, tier, file = chunks.day_of(chunk.id), chunks.tier_of(chunk.id), chunk.document.file
        if len(hits) >= files and (day, tier) < min((hit.day, hit.tier) for hit in hits.values()):
            break
        if chunk.passages:
            hit = Hit(chunk.document, body_first(chunk.passages)[0], day, tier, set(), set(), {}, bm25=1, overlap=1)
            hit.weight = weight_of(chunk.document, tier, today - day)
            hit.combined = combined(hit)
            if file not in hits or (day == hits[file].day and hit.passage.line < hits[file].passage.line):
                hits[file] = hit
    return sorted(hits.values(), key=lambda hit: (hit.day, hit.tier, hit.document.created), reverse=True)[:files]


def _read_again(memory: Memory, index: Index, files: set[str]) -> bool:
    try:
        if refresh_files(memory, index, files):
            memory.warn(cache.PARTIAL)
    except sqlite3.OperationalError as error:
        if not cache.is_unavailable(error):
            raise
        return False
    return True


def _search(
    index: Index, query: Query, filters: Filters, visible: Visibility, files: int, deadline: float
) -> list[Hit]:
    for exhaustive in (False, True):  # Scope and filters may empty a shortened list, and must lose no hit.
        order, cut = rough_order(index, query, (filters.since, filters.until), exhaustive)
        if filters.holding:
            order = list(filter(set(index.chunks_on(1, LAST_DAY, holding=filters.holding)).__contains__, order))
        loaded = _load(index, order, filters, visible, files, deadline)
        affordable = (deadline + _GRACE - time.monotonic()) * _POSTINGS_PER_SECOND
        if not cut or len(loaded) >= files or sum(query.frequencies.values()) > affordable:
            break
    hits = _without_copies(rank(query, loaded, index.totals()))
    return [hit for hit in hits if hit.tier >= chunks.WRITTEN or hit.passage.fingerprint not in visible.outdated]


def _load(
    index: Index, order: list[int], filters: Filters, visible: Visibility, files: int, deadline: float
) -> list[Loaded]:
    loaded: dict[str, Loaded] = {}  # By content, so that copies take one place.
    passages = 0
    seen_files: set[str] = set()
    depth = max(filters.depth, 2 * files)
    for chunk in _shown_chunks(index, order, filters, visible, deadline):
        content = chunk.document.title + "".join(passage.fingerprint for passage in chunk.passages)
        if content in loaded:
            loaded[content] = min(loaded[content], chunk, key=_standing)
        elif chunk.passages:
            loaded[content] = chunk
            passages += len(chunk.passages)
            seen_files.add(chunk.document.file)
        if len(seen_files) >= files and (len(loaded) >= depth or passages >= _PASSAGES):
            break
    return list(loaded.values())


def _shown_chunks(
    index: Index, order: list[int], filters: Filters, visible: Visibility, deadline: float
) -> Iterator[Loaded]:
    """Read as they are asked for, with only the passages that the caller may see."""
    shown: Counter[str] = Counter()  # Passages of each file. A very large one gives only its best.
    for start in range(0, len(order), _CHUNKS_PER_READ):
        if start and time.monotonic() >= deadline + _GRACE:
            return
        batch = order[start : start + _CHUNKS_PER_READ]
        stored = index.load(batch)
        for chunk_id in filter(stored.__contains__, batch):
            document, terms, packed = stored[chunk_id]
            if shown[document.file] >= _PASSAGES:
                continue
            visible.notice_outdated(document, packed)
            if not (visible.shows(document) and filters.allow(document)):
                continue
            lines, passages = [], []
            for line, whole in zip(terms.split("\n"), chunks.unpack(packed)):
                passage = visible.as_shown(document, whole)
                if passage and not (filters.skip and filters.skip(document, passage)):
                    lines.append(line.split())
                    passages.append(passage)
            shown[document.file] += len(passages)
            yield Loaded(chunk_id, document, lines, passages)


def _standing(chunk: Loaded) -> tuple[int, int, str]:
    return -chunks.tier_of(chunk.id), -chunks.day_of(chunk.id), chunk.document.file


def _without_copies(hits: list[Hit]) -> list[Hit]:
    """Of passages that say the same, the one in the highest tier stays, and of those the best."""
    top_tier: dict[str, int] = {}
    for hit in hits:
        top_tier[hit.passage.fingerprint] = max(hit.tier, top_tier.get(hit.passage.fingerprint, 0))
    kept = []
    seen = set()
    for hit in hits:
        # "Done." under two titles is two facts; a whole sentence is the same fact anywhere.
        short = len(hit.passage.text) < _SENTENCE_LENGTH or hit.document.role == "entry"
        about = hit.document.file if hit.passage.is_property else hit.passage.heading
        key = hit.passage.fingerprint, about if short else ""
        outranked = hit.tier < chunks.WRITTEN and hit.tier < top_tier[hit.passage.fingerprint]
        if key not in seen and not outranked:
            seen.add(key)
            kept.append(hit)
    return kept
