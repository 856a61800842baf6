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
from .document import ERROR, FAILED, KINDS, PASTED, REQUEST, Document, Passage, body_first
from .index import LAST_DAY, Index
from .question import LATEST, MAX_TERMS, prepare_query
from .ranking import SIGNALS, TIER_WEIGHTS, Hit, Loaded, Query, combined, rank, weight_of
from .terms import FRAMING
from .visibility import Visibility

if TYPE_CHECKING:
    from typing import Callable, Iterator, Sequence


_PASSAGES = 1500
_OF_A_TURN = 2  # What one of its passages counts for. Turns are long, and the best are among the first ten.
_ATTEMPTS = 3  # A search is repeated when a hit's file has changed.
_CHUNKS_PER_READ = 8
_GRACE = 0.5  # Seconds past the indexing deadline in which a search still looks further.
_POSTINGS_PER_SECOND = 200_000  # On a slow machine.
_SENTENCE_LENGTH = 40  # A shorter passage means little without its heading.

GOOD = 0.7  # A good match holds this much of what the best one holds of the question.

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
    sessions: list[str] = []  # Their keys.
    speakers: tuple[str, ...] = ()
    newest: bool = False  # Of the good matches, the newest are wanted.
    shared: bool = True
    history: bool = False
    depth: int = 50  # Chunks. With enough sources, the second pass stops at that many, or at _PASSAGES.
    postings: int = 6000  # Keys that the first pass reads for the rarest terms, and at most again for common ones.
    skip: Callable[[Document, Passage], bool] | None = None

    def allow(self, document: Document) -> bool:
        tagged = all(tag.lower().lstrip("#") in document.tags for tag in self.tags)
        of_a_kind = (not self.kinds or document.kind in self.kinds) and document.role in (self.roles or KINDS)
        return tagged and of_a_kind and (not self.sessions or document.session in self.sessions)

    def keeps(self, document: Document, passage: Passage) -> bool:
        is_by_them = not self.speakers or passage.speaker in self.speakers
        return is_by_them and not (self.skip and self.skip(document, passage))

    def reaches(self, document: Document, day: int) -> bool:
        """An undated file's day is only the latest that its text can have."""
        return self.since <= day and (day <= self.until or not document.dated)

    def recency(self, day: int) -> int:
        """What only may be of these days comes after all that is."""
        return day if day <= self.until else 0

    def searches(self, document: Document, visible: Visibility) -> bool:
        """What only repeats its sources is searched if its kind is asked for."""
        return (
            visible.shows(document) and self.allow(document) and bool(self.kinds or not visible.only_repeats(document))
        )


def find(context: Context, index: Index, text: str, filters: Filters, sources: int) -> tuple[Query, list[Hit]]:
    """Hits from at least that many notes or turns where there are so many, best first and checked against the files."""
    for _ in range(_ATTEMPTS):
        index.db.execute("BEGIN")  # One snapshot, whatever other processes write meanwhile.
        with index.db:
            query = prepare_query(index, text)
            visible = Visibility(context, index, filters.shared, filters.history)
            hits = _search(index, query, filters, visible, sources, context.deadline)
        changed = outdated(context, index, {hit.document.file for hit in hits})
        if not changed:
            context.store.unaltered = {hit.document.file for hit in hits if not hit.document.is_altered}
            break
        if time.monotonic() >= context.deadline + _GRACE or not catch_up(context, index, changed):
            context.warn(cache.PARTIAL)
            return query, [hit for hit in hits if hit.document.file not in changed]
    return query, hits


def latest(context: Context, index: Index, filters: Filters, sources: int) -> list[Hit]:
    """With no question: the first passage of the newest notes and turns. Of one day, notes lead."""
    visible = Visibility(context, index, filters.shared)
    order = index.chunks_on(filters.since, filters.until, holding=filters.holding)
    order += index.undated_after(filters.until)
    order.sort(key=lambda chunk: (filters.recency(chunks.day_of(chunk)), chunks.tier_of(chunk)), reverse=True)

    def place(hit: Hit) -> tuple[int, int]:
        return filters.recency(hit.day), hit.tier

    hits: dict[tuple[str, int], Hit] = {}
    for chunk in shown_chunks(index, order, filters, visible, context.deadline):
        hit = hit_on(chunk, body_first(chunk.passages)[0])
        if len(hits) >= sources and place(hit) < min(map(place, hits.values())):
            break
        first = hits.setdefault(hit.source, hit)
        if hit.day == first.day and hit.passage.line < first.passage.line:
            hits[hit.source] = hit
    return sorted(hits.values(), key=lambda hit: (place(hit), hit.when), reverse=True)[:sources]


def hit_on(chunk: Loaded, passage: Passage) -> Hit:
    """For one that was not found by ranking."""
    day, tier = chunks.day_of(chunk.id), chunks.tier_of(chunk.id)
    hit = Hit(chunk.document, passage, day, tier, set(), set(), {}, chunk=chunk, bm25=1, overlap=1)
    hit.weight = weight_of(chunk.document, tier, clock.today().toordinal() - day)
    hit.combined = combined(hit)
    return hit


def unmatched(context: Context, index: Index, query: Query, filters: Filters, hits: list[Hit]) -> set[str]:
    """The question's terms that are in nothing that was searched. The index also knows what the caller may not see."""
    if len(query.uses) > MAX_TERMS:  # Not all of them were looked for.
        return set()
    found = {term for hit in hits for term in hit.matched}
    visible, postings = Visibility(context, index, filters.shared), _postings_in(index, filters)
    for form, (term, _) in query.forms.items():
        if term not in found:
            holding = dict.fromkeys(key >> POSITION_BITS for key in postings(form))
            shown = shown_chunks(index, list(holding), filters, visible, context.deadline)
            found.update([term] * any(form in line for chunk in shown for line in chunk.lines))
    return query.uses.keys() - found - FRAMING - LATEST


def _postings_in(index: Index, filters: Filters) -> Callable[..., list[int]]:
    """As `Index.postings`, for the text that may be of those days."""
    keys, later = chunks.key_range(filters.since, filters.until), chunks.key_range(filters.until + 1, LAST_DAY)
    undated = index.undated_after(filters.until)

    def postings(term: str, most: int = -1, beside: Sequence[str] = ()) -> list[int]:
        more = index.postings(term, later, beside=beside) if undated else []
        return index.postings(term, keys, most, beside) + [key for key in more if key >> POSITION_BITS in undated]

    return postings


def catch_up(context: Context, index: Index, files: set[str]) -> bool:
    """Says whether they could all be read again."""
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
    index: Index, query: Query, filters: Filters, visible: Visibility, sources: int, deadline: float
) -> list[Hit]:
    # Scope and filters may empty a shortened list, and must lose no hit.
    for exhaustive in (bool(filters.sessions), True):
        order, cut = _rough_order(index, query, filters, exhaustive)
        if filters.holding:
            order = list(filter(set(index.chunks_on(1, LAST_DAY, holding=filters.holding)).__contains__, order))
        shown = shown_chunks(index, order, filters, visible, deadline)
        matching = (chunk for chunk in shown if query.days or not all(map(query.forms.keys().isdisjoint, chunk.lines)))
        loaded = _load(matching, sources, max(filters.depth, 2 * sources))
        affordable = (deadline + _GRACE - time.monotonic()) * _POSTINGS_PER_SECOND
        if not cut or len(loaded) >= sources or sum(query.frequencies.values()) > affordable:
            break
    hits = _without_copies(rank(query, loaded, index.totals()), filters.newest)
    return [hit for hit in hits if hit.tier >= chunks.WRITTEN or hit.passage.fingerprint not in visible.outdated]


def _load(candidates: Iterator[Loaded], sources: int, depth: int) -> list[Loaded]:
    loaded: dict[str, Loaded] = {}  # By content, so that copies take one place.
    passages = 0
    seen: set[tuple[str, int]] = set()
    for chunk in candidates:
        content = chunk.document.title + "".join([passage.fingerprint for passage in chunk.passages])
        if content in loaded:
            loaded[content] = min(loaded[content], chunk, key=_standing)
        else:
            loaded[content] = chunk
            passages += len(chunk.passages) * (_OF_A_TURN if chunk.passages[0].turn else 1)
            seen.add((chunk.document.file, chunk.passages[0].turn))
        if len(seen) >= sources and (len(loaded) >= depth or passages >= _PASSAGES):
            break
    return list(loaded.values())


def shown_chunks(
    index: Index, order: list[int], filters: Filters, visible: Visibility, deadline: float, most: float = _PASSAGES
) -> Iterator[Loaded]:
    """Read as they are asked for, with only the passages that the caller may see. None is empty."""
    shown: Counter[str] = Counter()  # Passages of each file. A very large one gives only its `most` first.
    order = list(filter(index.chunks_in(filters.sessions).__contains__, order)) if filters.sessions else order
    for start in range(0, len(order), _CHUNKS_PER_READ):
        if start and time.monotonic() >= deadline + _GRACE:
            return
        batch = order[start : start + _CHUNKS_PER_READ]
        stored = index.load(batch)
        for chunk_id in filter(stored.__contains__, batch):
            document, terms, packed = stored[chunk_id]
            if shown[document.file] >= most:
                continue
            visible.notice_outdated(document, packed)
            if not filters.searches(document, visible):
                continue
            pairs = list(zip(terms.split("\n"), chunks.unpack(packed)))
            if visible.hides_anything:
                pairs = [pair for pair in pairs if visible.shows_passage(document, pair[1])]
            request = next((each for _, each in pairs[:1] if each.turn and each.part in (REQUEST, PASTED)), None)
            if filters.skip or filters.speakers:
                pairs = [pair for pair in pairs if filters.keeps(document, pair[1])]
            shown[document.file] += len(pairs)
            if pairs:
                yield Loaded(
                    chunk_id, document, [line.split() for line, _ in pairs], [each for _, each in pairs], request
                )


def _standing(chunk: Loaded) -> tuple[int, int, str]:
    return -chunks.tier_of(chunk.id), -chunks.day_of(chunk.id), chunk.document.file


def _without_copies(hits: list[Hit], by_time: bool) -> list[Hit]:
    """Of passages that say the same, the one in the highest tier stays, and of those the best.

    A request or a failure stays in each turn, since what came of it differs. So does any passage, if time matters.
    """
    top_tier: dict[str, int] = {}
    for hit in hits:
        top_tier[hit.passage.fingerprint] = max(hit.tier, top_tier.get(hit.passage.fingerprint, 0))
    kept = []
    seen = set()
    for hit in hits:
        # "Done." under two titles is two facts; a whole sentence is the same fact anywhere.
        short = len(hit.passage.text) < _SENTENCE_LENGTH or hit.document.role == "entry"
        about = hit.document.file if hit.passage.is_property else hit.passage.heading
        recurs = hit.passage.turn and (by_time or hit.passage.part in (REQUEST, FAILED, ERROR))
        key = hit.passage.fingerprint, hit.source if recurs else about if short else ""
        outranked = hit.tier < chunks.WRITTEN and hit.tier < top_tier[hit.passage.fingerprint]
        if key not in seen and not outranked:
            seen.add(key)
            kept.append(hit)
    return kept


def _rough_order(index: Index, query: Query, filters: Filters, exhaustive: bool) -> tuple[list[int], bool]:
    """Chunk ids, best first, and whether any postings were left unread."""
    days = filters.since, filters.until
    passages, cut = _passage_scores(index, query, filters, inf if exhaustive else filters.postings)
    weak = not exhaustive and len(passages) > _BEST_PASSAGES
    best = _chunk_scores(passages, sorted(passages.values())[-_BEST_PASSAGES] if weak else 0.0)
    if query.days and SIGNALS["date"]:
        _favour_named_days(index, best, query.days, days)
    standing = [1 + weight for weight in TIER_WEIGHTS]
    ranked = sorted(((score * standing[chunk & TIER_MASK], chunk) for chunk, score in best.items()), reverse=True)
    order = [chunk for _, chunk in ranked]
    saved = list(islice((chunk for chunk in order if chunk & TIER_MASK == chunks.SAVED), _KEPT_FOR_SAVED))
    if filters.newest:
        least = GOOD * max(passages.values(), default=0.0)
        saved += index.newest_first({key >> POSITION_BITS for key, score in passages.items() if score >= least})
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


def _passage_scores(index: Index, query: Query, filters: Filters, budget: float) -> tuple[dict[int, float], bool]:
    scores: dict[int, float] = {}
    get, postings = scores.get, _postings_in(index, filters)
    left = budget
    common = 0  # Terms that were read only in part.
    read: list[str] = []
    for form in sorted(query.forms, key=lambda form: (query.frequencies[form], form)):
        left -= query.frequencies[form]
        common += left < 0
        if left >= 0:
            found = postings(form)
        elif not read:
            found = postings(form, int(budget))
        elif common * _COMMON_POSTINGS < budget:
            found = postings(form, _COMMON_POSTINGS, beside=read)
        else:
            break
        read.append(form)
        term, strength = query.forms[form]
        weight = query.weights[term] * strength
        for key in found:
            scores[key] = get(key, 0.0) + weight
    return scores, common > 0
