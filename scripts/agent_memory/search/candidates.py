"""The first pass: a rough order of chunks, from the postings alone."""

from __future__ import annotations

from itertools import islice

from . import chunks
from .chunks import POSITION_BITS, TIER_MASK
from .index import Index
from .query import Query
from .weights import SIGNALS, TIER_WEIGHTS

_POSTINGS_BUDGET = 6000  # Keys read in all. Terms that do not fit are read only where they meet a rarer one.
_COMMON_POSTINGS = 1500
_COMMON_TERMS = 3
_DATED_CHUNKS = 300
_BEST_PASSAGES = 1000
_KEPT_FOR_SAVED = 4  # Places. A fact says a thing once, and many pages may repeat it.


def rough_order(index: Index, query: Query, days: tuple[int, int], exhaustive: bool) -> tuple[list[int], bool]:
    """Chunk ids, best first, and whether any postings were left unread."""
    passages, cut = _passage_scores(index, query, chunks.key_range(*days), exhaustive)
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


def _passage_scores(
    index: Index, query: Query, keys: tuple[int, int], exhaustive: bool
) -> tuple[dict[int, float], bool]:
    scores: dict[int, float] = {}
    get = scores.get
    budget = _POSTINGS_BUDGET
    common = 0  # Terms that were read only in part.
    read: list[str] = []
    for form in sorted(query.forms, key=lambda form: (query.frequencies[form], form)):
        budget -= query.frequencies[form]
        if budget >= 0 or exhaustive:
            found = index.postings(form, keys)
        elif not read:
            found = index.postings(form, keys, _POSTINGS_BUDGET)
            common += 1
        elif common < _COMMON_TERMS:
            found = index.postings(form, keys, _COMMON_POSTINGS, beside=read)
            common += 1
        else:
            break
        read.append(form)
        term, strength = query.forms[form]
        weight = query.weights[term] * strength
        for key in found:
            scores[key] = get(key, 0.0) + weight
    return scores, common > 0
