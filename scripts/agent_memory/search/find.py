"""From a question to ranked passages that the caller may see. Postings alone choose the chunks that are ranked."""

from __future__ import annotations

import sqlite3
import time
from collections import Counter
from itertools import islice
from math import inf

from .. import clock
from ..store.context import Context
from ..value import TYPE_CHECKING, value
from . import cache, chunks
from .cache import outdated, refresh_files
from .chunks import POSITION_BITS, TIER_MASK
from .document import KINDS, Document, Passage, body_first
from .index import LAST_DAY, Index
from .ranking import SIGNALS, TIER_WEIGHTS, Hit, Loaded, Query, combined, prepare_query, rank, weight_of
from .visibility import Visibility

if TYPE_CHECKING:
    from typing import Callable, Iterator


_PASSAGES = 1500
_ATTEMPTS = 3  # A search is repeated when a hit's file has changed.
_CHUNKS_PER_READ = 25
_GRACE = 0.5  # Seconds past the indexing deadline in which a search still looks further.
_POSTINGS_PER_SECOND = 200_000  # On a slow machine.
_SENTENCE_LENGTH = 40  # A shorter passage means little without its heading.

_COMMON_POSTINGS = 1500  # Read of a term that is past the budget, and only where it meets a rarer one.
_DATED_CHUNKS = 300
_BEST_PASSAGES = 1000
_KEPT_FOR_SAVED = 4  # Places. A fact says a thing once, and many pages may repeat it.


@value
class Filters:
    since: int = 1
    until: int = LAST_DAY
    tags: list[str] = []
    kinds: list[str] = []
    roles: tuple[str, ...] | None = None
    holding: str = ""  # Text that a file must have.
    shared: bool = True
    history: bool = False
    depth: int = 50  # Chunks. With enough files, the second pass stops at that many, or at _PASSAGES.
    postings: int = 6000  # Keys that the first pass reads for the rarest terms, and at most again for common ones.
    skip: Callable[[Document, Passage], bool] | None = None

    def allow(self, document: Document) -> bool:
        tagged = all(tag.lower().lstrip("#") in document.tags for tag in self.tags)
        return tagged and (not self.kinds or document.kind in self.kinds) and document.role in (self.roles or KINDS)

    def searches(self, document: Document, visible: Visibility) -> bool:
        """What only repeats its sources is searched if its kind is asked for."""
        return (
            visible.shows(document) and self.allow(document) and bool(self.kinds or not visible.only_repeats(document))
        )


def find(context: Context, index: Index, text: str, filters: Filters, files: int) -> tuple[Query, list[Hit]]:
    """Hits from at least that many files where there are so many, best first, each checked against its file."""
    for _ in range(_ATTEMPTS):
        index.db.execute("BEGIN")  # One snapshot, whatever other processes write meanwhile.
        with index.db:
            query = prepare_query(index, text)
            visible = Visibility(context, index, filters.shared, filters.history)
            hits = _search(index, query, filters, visible, files, context.deadline)
        changed = outdated(context, index, {hit.document.file for hit in hits})
        if not changed:
            context.store.unaltered = {hit.document.file for hit in hits if not hit.document.is_altered}
            break
        if time.monotonic() >= context.deadline + _GRACE or not _read_again(context, index, changed):
            context.warn(cache.PARTIAL)
            return query, [hit for hit in hits if hit.document.file not in changed]
    return query, hits


def latest(context: Context, index: Index, filters: Filters, files: int) -> list[Hit]:
    """With no question: the first passage of each of the newest files. Of one day, what was written down leads."""
    visible = Visibility(context, index, filters.shared)
    order = index.chunks_on(filters.since, filters.until, holding=filters.holding)
    order.sort(key=lambda chunk: (chunks.day_of(chunk), chunks.tier_of(chunk)), reverse=True)
    today = clock.today().toordinal()
    hits: dict[str, Hit] = {}
    for chunk in _shown_chunks(index, order, filters, visible, context.deadline):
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


def _read_again(context: Context, index: Index, files: set[str]) -> bool:
    try:
        if refresh_files(context, index, files):
            cache.fall_behind(context, index)
            return False
    except sqlite3.OperationalError as error:
        if not cache.is_unavailable(error):
            raise
        return False
    return True


def _search(
    index: Index, query: Query, filters: Filters, visible: Visibility, files: int, deadline: float
) -> list[Hit]:
    for exhaustive in (False, True):  # Scope and filters may empty a shortened list, and must lose no hit.
        order, cut = _rough_order(index, query, filters, exhaustive)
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
    hides_anything = visible.hides_anything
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
            if not filters.searches(document, visible):
                continue
            lines, passages = [], []
            for line, passage in zip(terms.split("\n"), chunks.unpack(packed)):
                is_shown = not hides_anything or visible.shows_passage(document, passage)
                if is_shown and not (filters.skip and filters.skip(document, passage)):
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


def _rough_order(index: Index, query: Query, filters: Filters, exhaustive: bool) -> tuple[list[int], bool]:
    """Chunk ids, best first, and whether any postings were left unread."""
    days = filters.since, filters.until
    passages, cut = _passage_scores(index, query, chunks.key_range(*days), inf if exhaustive else filters.postings)
    weak = not exhaustive and len(passages) > _BEST_PASSAGES
    best = _chunk_scores(passages, sorted(passages.values())[-_BEST_PASSAGES] if weak else 0.0)
    if query.days and SIGNALS["date"]:
        _favour_named_days(index, best, query.days, days)
    standing = [1 + weight for weight in TIER_WEIGHTS]
    ranked = sorted(((score * standing[chunk & TIER_MASK], chunk) for chunk, score in best.items()), reverse=True)
    order = [chunk for _, chunk in ranked]
    saved = list(islice((chunk for chunk in order if chunk & TIER_MASK == chunks.SAVED), _KEPT_FOR_SAVED))
    return list(dict.fromkeys(saved + order)), cut or weak


def _chunk_scores(passages: dict[int, float], least: float) -> dict[int, float]:
    """A chunk scores as its best passage, helped by that one's neighbours. One below `least` only helps."""
    best: dict[int, float] = {}
    lent = SIGNALS["previous"]
    get = passages.get
    for key, score in [(key, score) for key, score in passages.items() if score >= least]:
        chunk = key >> POSITION_BITS
        score += lent * (get(key - 1, 0.0) + get(key + 1, 0.0))
        if score > best.get(chunk, 0.0):
            best[chunk] = score
    return best


def _favour_named_days(index: Index, best: dict[int, float], named: tuple[int, int], allowed: tuple[int, int]) -> None:
    """Chunks of those days are candidates even with none of the question's words."""
    first_named, last_named = named
    since, until = allowed
    first, last = max(first_named, since), min(last_named, until)
    bonus = SIGNALS["date"] * max(best.values(), default=1.0)
    for chunk in {*index.chunks_on(first_named, last_named, _DATED_CHUNKS), *best}:
        if first <= chunks.day_of(chunk) <= last:
            best[chunk] = best.get(chunk, 0.0) + bonus


def _passage_scores(index: Index, query: Query, keys: tuple[int, int], budget: float) -> tuple[dict[int, float], bool]:
    scores: dict[int, float] = {}
    get = scores.get
    left = budget
    common = 0  # Terms that were read only in part.
    read: list[str] = []
    for form in sorted(query.forms, key=lambda form: (query.frequencies[form], form)):
        left -= query.frequencies[form]
        common += left < 0
        if left >= 0:
            found = index.postings(form, keys)
        elif not read:
            found = index.postings(form, keys, int(budget))
        elif common * _COMMON_POSTINGS < budget:
            found = index.postings(form, keys, _COMMON_POSTINGS, beside=read)
        else:
            break
        read.append(form)
        term, strength = query.forms[form]
        weight = query.weights[term] * strength
        for key in found:
            scores[key] = get(key, 0.0) + weight
    return scores, common > 0
