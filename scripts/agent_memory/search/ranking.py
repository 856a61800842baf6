"""The second pass: scoring every passage of the candidate chunks by named signals."""

from __future__ import annotations

from math import log

from ..formats.document import RECORD_ROLES, TOOL_CALLS, Document
from ..text.terms import terms
from ..value import value
from . import chunks
from .passage import HUMAN, MODEL, Passage
from .query import Query
from .weights import FADE, K1, LIFETIMES, MIX, PERMANENT_WEIGHT, SIGNALS, TIER_WEIGHTS, B

_ASKS_FOR_MODEL = (
    "you said", "you told", "you mentioned", "you suggested", "you recommended", "you gave", "you provided",
    "you wrote", "did you", "assistant", "你说", "你建议", "你推荐",
)  # fmt: skip
_OUTCOMES_OF_TOOLS = ("Completed: edit: ", "Completed: tests: ")  # In a workflow summary.
_TIE_DIGITS = 9  # Scores that differ only by rounding error are a tie.
_OPENING_PASSAGES = 3  # On the days that a question names, these are hits with none of its words.
_FALL_OFF_AFTER, _FALL_OFF_BEFORE = 10, 3  # Days from the named ones until closeness is zero.


@value
class Loaded:
    """A candidate chunk."""

    id: int
    document: Document
    lines: list[list[str]]  # Each passage's terms.
    passages: list[Passage]


@value
class Hit:
    document: Document
    passage: Passage
    day: int
    tier: int
    matched: set[str]  # The question's terms in the passage itself.
    nearby: set[str]  # Those in it or its neighbours.
    signals: dict[str, float]
    terms: list[str] = []  # All those of the passage and its headings.
    score: float = 0.0
    bm25: float = 0.0
    weight: float = 0.0
    overlap: float = 0.0
    combined: float = 0.0
    relation: str = ""  # Why it is shown, if not for its own words.
    beside: list[Passage] = []  # In a search, the other half of its turn.
    stale: list[str] = []  # What is known to have changed since it was written.

    @property
    def id(self) -> str:
        return self.document.id or self.passage.id


def rank(query: Query, loaded: list[Loaded], totals: tuple[int, int, int, int]) -> list[Hit]:
    """Best first."""
    _, chunk_count, passage_count, term_count = totals
    passage_size = max(1.0, term_count / max(1, passage_count))
    chunk_size = max(1.0, term_count / max(1, chunk_count))
    hits = [hit for chunk in loaded for hit in _score_chunk(query, chunk, passage_size, chunk_size)]
    _add_context_signals(query, hits)
    best = max((hit.score for hit in hits), default=0.0) or 1.0
    whole = sum(query.weights.values()) or 1.0
    for hit in hits:
        hit.bm25 = hit.score / best
        hit.weight = weight_of(hit.document, hit.tier, query.today - hit.day)
        hit.overlap = sum(query.weights[term] for term in sorted(hit.nearby)) / whole
        hit.combined = combined(hit)
    hits.sort(key=lambda hit: (-round(hit.combined, _TIE_DIGITS), -hit.day, hit.document.file, hit.passage.line))
    return hits


def combined(hit: Hit) -> float:
    return MIX["bm25"] * hit.bm25 + MIX["weight"] * hit.weight + MIX["overlap"] * hit.overlap


def weight_of(document: Document, tier: int, age: int) -> float:
    lifetime = LIFETIMES.get(document.priority)
    if lifetime is None:
        return PERMANENT_WEIGHT
    faded = FADE.get(document.role, FADE["other"]) * (1 - lifetime / age) if age > lifetime else 0
    return TIER_WEIGHTS[tier] * (1 - faded)


def _bm25(query: Query, counts: dict[str, float], relative_length: float) -> float:
    damping = K1 * (1 - B + B * relative_length)
    weights = query.weights
    return sum([weights[term] * count * (K1 + 1) / (count + damping) for term, count in counts.items()])


def _count_terms(query: Query, chunk: Loaded) -> tuple[dict[int, dict[str, float]], dict[str, float]]:
    """The question's terms in each passage that has any, by position, and in the whole chunk."""
    forms = query.forms
    own: dict[int, dict[str, float]] = {}
    whole: dict[str, float] = {}
    for position, line in enumerate(chunk.lines):
        if not forms.keys().isdisjoint(line):
            counts = own[position] = {}
            for term, strength in [forms[form] for form in line if form in forms]:
                counts[term] = counts.get(term, 0.0) + strength
                whole[term] = whole.get(term, 0.0) + strength
    return own, whole


def _score_chunk(query: Query, chunk: Loaded, passage_size: float, chunk_size: float) -> list[Hit]:
    own, whole = _count_terms(query, chunk)
    note = _bm25(query, whole, sum(map(len, chunk.lines)) / chunk_size)
    day, tier = chunks.day_of(chunk.id), chunks.tier_of(chunk.id)
    on_named_day = _closeness(query, day) == 1
    if not (own or on_named_day):
        return []
    neighbours = [(-1, SIGNALS["previous"]), (1, SIGNALS["following"]), (-2, SIGNALS["second"]), (2, SIGNALS["second"])]
    hits = []
    for position, passage in enumerate(chunk.passages):
        counts = dict(own.get(position, ()))
        nearby = set(counts)
        lenders = () if _stands_alone(chunk.document, passage) else neighbours
        for offset, share in lenders:
            lent = own.get(position + offset)
            if lent and share and chunk.passages[position + offset].heading == passage.heading:
                if abs(offset) == 1:
                    nearby.update(lent)
                for term, count in lent.items():
                    counts[term] = counts.get(term, 0.0) + share * count
        if nearby or (on_named_day and position < _OPENING_PASSAGES):
            length = len(chunk.lines[position]) / passage_size
            matched = set(own.get(position, ()))
            signals = {"words": _bm25(query, counts, length), "note": note}
            if passage.speaker:
                signals["length"] = SIGNALS["length"] * log(1 + length)
            elif position == 0 and chunk.document.role in ("note", "entry"):
                signals["opening"] = SIGNALS["opening"]
            if passage.text.endswith("?") and _has_no_reply(chunk, position):
                signals["unanswered"] = 0.0  # Its size is known once the others are totalled.
            hits.append(Hit(chunk.document, passage, day, tier, matched, nearby, signals, chunk.lines[position]))
    return hits


def _has_no_reply(chunk: Loaded, position: int) -> bool:
    """A record's sections hold none. In a session log, the next request may follow at once."""
    if chunk.document.role != "session":
        return chunk.document.role in RECORD_ROLES
    following = chunk.passages[position + 1 : position + 2]
    return chunk.passages[position].speaker in HUMAN and all(each.text.startswith("User: ") for each in following)


def _stands_alone(document: Document, passage: Passage) -> bool:
    """A curated fact or a timed note has nothing to do with the one beside it."""
    return document.role == "curated" or (document.role == "log" and not passage.heading and not passage.speaker)


def _closeness(query: Query, day: int) -> float:
    """One inside the named days. People write things down a little later, so it falls off slowly after."""
    if not query.days:
        return 0.0
    first, last = query.days
    if day > last:
        return max(0.0, 1 - (day - last) / _FALL_OFF_AFTER)
    if day < first:
        return max(0.0, 1 - (first - day) / _FALL_OFF_BEFORE)
    return 1.0


def _add_context_signals(query: Query, hits: list[Hit]) -> None:
    """Put the signals on one scale, where the best passage's words score 1, and total them."""
    best_words = max((hit.signals["words"] for hit in hits), default=0.0) or 1.0
    best_note = max((hit.signals["note"] for hit in hits), default=0.0) or 1.0
    speakers = {hit.passage.speaker for hit in hits} - {"", *HUMAN, *MODEL}
    named = {name for name in speakers if not query.weights.keys().isdisjoint(terms(name))}
    lower = query.text.lower()
    wants_model = any(cue in lower for cue in _ASKS_FOR_MODEL)
    for hit in hits:
        signals = hit.signals
        speaker = hit.passage.speaker
        signals["words"] /= best_words
        signals["note"] *= SIGNALS["note"] / best_note
        signals["date"] = SIGNALS["date"] * _closeness(query, hit.day) if hit.document.dated else 0.0
        if "opening" in signals:
            signals["opening"] *= signals["words"]
        hit.score = sum(signals.values())
        of_tools = hit.passage.heading == TOOL_CALLS or hit.passage.text.startswith(_OUTCOMES_OF_TOOLS)
        penalties = {
            "speaker": bool(named and speaker and speaker not in named),
            "assistant": (speaker in MODEL or of_tools) and not wants_model,
            "tools": of_tools,
            "unanswered": "unanswered" in signals,
            "captured": hit.tier < chunks.WRITTEN,
        }
        for name, applies in penalties.items():
            if applies:
                signals[name] = -hit.score * SIGNALS[name]
                hit.score += signals[name]
