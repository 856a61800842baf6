"""A question's terms: their weights, the forms that the notes have of them, and which part of it is the request."""

from __future__ import annotations

from collections import Counter, defaultdict
from math import log

from .. import clock
from ..errors import Failure
from ..text import MAX_QUERY, sentences
from ..value import TYPE_CHECKING
from .dates import named_days
from .index import Index
from .ranking import SIGNALS, Hit, Query
from .rarity import UNKNOWN, in_language
from .terms import FRAMING, joined_forms, marks_for, terms, words

if TYPE_CHECKING:
    from typing import Callable

MAX_TERMS = 40
_SHORT = 300  # Characters. A longer prompt is a request with something pasted in.
_SHORTEST_VARIED = 4  # Letters. A shorter term is the start of too many unrelated words.
_SHORTEST_ROOT = 5  # From this length, a shared start or a near miss is likely the same word.
_MAX_LONGER_FORMS = 6
_LONGEST_ENDING = 4  # Of a file's name.
_STATUS_CODES = {f"{kind}xx": [f"{kind}{number:02d}" for number in range(32)] for kind in "45"}  # Of HTTP.
_SMOOTHING = 0.5  # As in BM25's IDF.

_DATING = frozenset("last past day week weekend month year today yesterday coupl sever two three four five six".split())

LATEST = frozenset("latest newest current currently now nowadays final finally still".split())
_LATEST_IN_CHINESE = ("最新", "现在", "目前", "当前")


def check_length(text: str) -> None:
    if len(text) > MAX_QUERY:
        raise Failure(f"the query has {len(text):,} characters; shorten it to {MAX_QUERY:,}")


def prepare_query(index: Index, text: str) -> Query:
    counts = Counter(terms(text))
    request = _request(text)
    today = clock.today()
    days = named_days(request, today)
    forms, frequencies = _forms(index, counts)
    passages: dict[str, float] = defaultdict(float)  # That hold each term, where a variant counts in part.
    spread: dict[str, float] = defaultdict(float)  # The same, in chunks.
    for form, (term, strength) in forms.items():
        passages[term] += strength * frequencies[form][0]
        spread[term] += strength * frequencies[form][1]
    _, chunk_count, passage_count, _ = index.totals()
    worth = {
        term: _idf(passages[term], passage_count, spread[term], chunk_count) * _topicality(term, bool(days))
        for term in passages
    }
    asked = set(terms(request))
    central = asked | set(filter(is_a_file_name, worth))
    ranked = sorted(worth, key=lambda term: (term not in central, -worth[term] * (1 + log(counts[term])), term))
    pasted = 1 - SIGNALS["pasted"]
    weights = {term: worth[term] if term in central else worth[term] * pasted for term in ranked[:MAX_TERMS]}
    uses = {term: frequencies.get(term, (0, 0))[0] for term in counts if not (days and term in _DATING)}
    forms = {form: (term, strength) for form, (term, strength) in forms.items() if term in weights}
    sizes = {form: size for form, (size, _) in frequencies.items() if form in forms}
    wants_latest = not LATEST.isdisjoint(words(request.lower())) or any(cue in request for cue in _LATEST_IN_CHINESE)
    return Query(text, weights, forms, sizes, uses, asked, days, today.toordinal(), wants_latest)


def share_of_request(query: Query, index: Index, unmatched: set[str]) -> Callable[[Hit], float]:
    """Gives how much of the question's request a hit holds. A term that matched nothing counts as the rarest do."""
    _, chunk_count, passage_count, _ = index.totals()
    rarest = _idf(1, passage_count, 1, chunk_count)
    weights = {term: weight for term, weight in query.weights.items() if term in query.asked} or query.weights
    weights = {**weights, **{term: rarest * _topicality(term, False) for term in sorted(unmatched & query.asked)}}
    whole = sum(weights.values()) or 1.0
    return lambda hit: sum([weight for term, weight in weights.items() if term in hit.nearby]) / whole


def _forms(index: Index, counts: Counter[str]) -> tuple[dict[str, tuple[str, float]], dict[str, tuple[int, int]]]:
    """The forms that the notes have of these terms, as in `Query.forms`, and the frequencies of those forms."""
    frequencies = index.frequencies(counts)
    forms = {term: (term, 1.0) for term in frequencies}
    if len(counts) > MAX_TERMS or not SIGNALS["variant"]:
        return forms, frequencies
    for term in counts:
        for form, frequency in _variants(index, term, known=term in frequencies).items():
            if form not in counts:
                forms[form] = term, SIGNALS["variant"]
                frequencies[form] = frequency
    return forms, frequencies


def _request(text: str) -> str:
    """What a long prompt asks: it stands at one end, as a short line or else as a sentence."""
    if len(text) <= _SHORT:
        return text
    first, _, rest = text.lstrip().partition("\n")
    if first.rstrip().endswith(":") and rest.lstrip().startswith("#"):  # It hands over a document with a title.
        first = rest.lstrip().partition("\n")[0]
    last = text.rstrip().rpartition("\n")[2]
    # The sentence that the cut goes through is left out.
    opening = [first] if len(first) <= _SHORT else sentences(first[:_SHORT])[:-1]
    closing = [last] if len(last) <= _SHORT else sentences(last[-_SHORT:])[1:]
    return "\n".join(opening[:1] + closing[-1:])


def is_a_file_name(term: str) -> bool:
    name, _, ending = term.rpartition(".")
    return len(name) > 1 and ending.isalpha() and len(ending) <= _LONGEST_ENDING


def _idf(passages: float, passage_count: int, spread: float, chunk_count: int) -> float:
    """IDF over passages and over chunks: a topic gathers in a few notes, while filler spreads over all."""
    by_passage = log((passage_count + 1) / (min(passages, passage_count) + _SMOOTHING))
    by_chunk = log((chunk_count + 1) / (min(spread, chunk_count) + _SMOOTHING))
    return float((by_passage + SIGNALS["spread"] * (by_chunk - by_passage)) ** (1 + SIGNALS["rare"]))


def _topicality(term: str, dated: bool) -> float:
    """A store, above all a small one, may seldom use a word that says nothing."""
    frames = term in FRAMING or (dated and term in _DATING)
    return (1 - SIGNALS["framing"] * frames) * (1 - SIGNALS["everyday"] * (1 - in_language(term) / UNKNOWN))


def _variants(index: Index, term: str, known: bool) -> dict[str, tuple[int, int]]:
    """What stemming misses: postgres and postgresql, photo and photographer, and a word's typos."""
    if term[0].isdigit():
        kind = f"{term[0]}xx"
        return index.frequencies([kind] if term in _STATUS_CODES.get(kind, ()) else _STATUS_CODES.get(term, ()))
    near = joined_forms(term, known)
    if len(term) < _SHORTEST_VARIED or not (term.isalpha() or marks_for(term)):
        return index.frequencies(near)
    is_root = len(term) >= _SHORTEST_ROOT
    found = index.terms_starting(term, _MAX_LONGER_FORMS) if is_root or not known else {}
    near += [term[:size] for size in range(_SHORTEST_ROOT, len(term))]
    if is_root and not known and term.isascii():
        near += _respellings(term)
    return {**found, **index.frequencies(near)} if near else found


def _respellings(term: str) -> list[str]:
    """With a letter dropped, two swapped, or a vowel or a doubled letter put in. The first letter stays."""
    cuts = [(term[:at], term[at:]) for at in range(1, len(term))]
    dropped = [head + tail[1:] for head, tail in cuts]
    swapped = [head + tail[1:2] + tail[0] + tail[2:] for head, tail in cuts]
    inserted = [head + letter + tail for head, tail in cuts for letter in {*"aeiou", head[-1]}]
    return dropped + swapped + inserted
