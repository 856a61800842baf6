"""A question, prepared for ranking: its informative terms, their variants, and the days it names."""

from __future__ import annotations

from collections import Counter
from math import log

from ..errors import Failure
from ..text import clock
from ..text.dates import named_days
from ..text.strings import sentences
from ..text.terms import FRAMING, terms
from ..value import value
from .index import Index
from .weights import SIGNALS

MAX_LENGTH = 100_000
_MAX_TERMS = 40
_SHORT = 300  # Characters. A longer prompt is a request with something pasted in.

_DATING = frozenset("last past day week weekend month year today yesterday coupl sever two three four five six".split())


@value
class Query:
    text: str
    weights: dict[str, float]  # The terms that are searched for, by how informative they are.
    forms: dict[str, tuple[str, float]]  # A form in the notes: the term it stands for, and how fully.
    frequencies: dict[str, int]  # Passages that hold each form.
    rarity: dict[str, float]  # Of every term in the text, even those that no note has.
    days: tuple[int, int] | None
    today: int


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise Failure(f"the query has {len(text):,} characters; shorten it to {MAX_LENGTH:,}")


def prepare(index: Index, text: str) -> Query:
    counts = Counter(terms(text))
    request, today = _request(text), clock.today()
    days = named_days(request, today)
    frequencies = index.frequencies(counts)
    forms = {term: (term, 1.0) for term in frequencies}
    for term in counts if len(counts) <= _MAX_TERMS and SIGNALS["variant"] else ():
        for form, frequency in _variants(index, term, term in frequencies).items():
            if form not in counts:
                forms[form], frequencies[form] = (term, SIGNALS["variant"]), frequency
    holders: dict[str, tuple[float, float]] = {}
    for form, (term, strength) in forms.items():
        so_far, (passages, spread) = holders.get(term, (0, 0)), frequencies[form]
        holders[term] = so_far[0] + strength * passages, so_far[1] + strength * spread
    totals = index.totals()
    # An unknown term counts as if one passage had it: a small store lacks most words.
    rarity = {term: _rarity(holders.get(term, (1, 1)), totals) * _topicality(term, bool(days)) for term in counts}
    asked = set(terms(request))
    ranked = sorted(holders, key=lambda term: (term not in asked, -rarity[term] * (1 + log(counts[term])), term))
    weights = {term: rarity[term] * (1 - SIGNALS["pasted"] * (term not in asked)) for term in ranked[:_MAX_TERMS]}
    forms = {form: meaning for form, meaning in forms.items() if meaning[0] in weights}
    sizes = {form: frequencies[form][0] for form in forms}
    return Query(text, weights, forms, sizes, rarity, days, today.toordinal())


def _request(text: str) -> str:
    """What a long prompt asks: it stands at one end, as a short line or else as a sentence."""
    if len(text) <= _SHORT:
        return text
    first, last = text.lstrip().partition("\n")[0], text.rstrip().rpartition("\n")[2]
    opening = [first] if len(first) <= _SHORT else sentences(first[:_SHORT])[:-1][:1]
    closing = [last] if len(last) <= _SHORT else sentences(last[-_SHORT:])[1:][-1:]
    return "\n".join(opening + closing)


def _rarity(holders: tuple[float, float], totals: tuple[int, int, int, int]) -> float:
    """IDF over passages and over chunks: a topic gathers in a few notes, while filler spreads over all."""
    by_passage = log((totals[2] + 1) / (min(holders[0], totals[2]) + 0.5))
    by_chunk = log((totals[1] + 1) / (min(holders[1], totals[1]) + 0.5))
    return by_passage + SIGNALS["spread"] * (by_chunk - by_passage)


def _topicality(term: str, dated: bool) -> float:
    return 1 - SIGNALS["framing"] if term in FRAMING or (dated and term in _DATING) else 1.0


def _variants(index: Index, term: str, known: bool) -> dict[str, tuple[int, int]]:
    """What stemming misses: postgres and postgresql, photo and photographer, and a word's typos."""
    if len(term) < 4 or not term.isalpha():
        return {}
    found = index.terms_starting(term, 6) if len(term) >= 5 or not known else {}
    near = [term[:size] for size in range(5, len(term))]
    if not known and len(term) >= 5 and term.isascii():
        cuts = [(term[:at], term[at:]) for at in range(1, len(term))]
        near += [head + tail[1:] for head, tail in cuts]
        near += [head + tail[1:2] + tail[0] + tail[2:] for head, tail in cuts]
        near += [head + letter + tail for head, tail in cuts for letter in {*"aeiou", head[-1]}]
    return {**found, **index.frequencies(near)} if near else found
