"""The ranker: the score of each candidate passage, by named signals.

`tests/bench/recall.py --ablate` measures what each signal adds. How close words stand to each other did not pay when
measured, and nor did a table of related words.
"""

from __future__ import annotations

from math import log

from ..value import value
from . import chunks
from . import document as parts
from .document import HUMAN, MODEL, RECORD_ROLES, SUBAGENT, TOOL, Document, Passage
from .terms import terms

K1, B = 1.2, 0.6  # BM25: how fast repeats stop counting, and how much length does.
MIX = {"bm25": 0.6, "weight": 0.2, "overlap": 0.2}

# Zero turns a signal off.
SIGNALS = {
    "previous": 0.5,  # The passage before lends its terms: an answer follows its question.
    "following": 0.3,
    "second": 0.3,  # Two passages away.
    "note": 0.3,  # How well the whole note matches,
    "turn": 1.0,  # or the whole turn.
    "date": 0.6,  # Written on the days that the question names.
    "speaker": 0.33,  # Taken off when the question names another speaker.
    "assistant": 0.5,  # Taken off a model's words in a pasted chat, unless the question asks for them.
    "unfinished": 0.05,  # Taken off what a turn said before its final reply.
    "tools": 0.1,  # Taken off commands, whose paths and flags share words with any question.
    "reported": 0.35,  # Taken off what a subagent found,
    "printed": 0.45,  # off output, errors, lists of files and pasted logs,
    "announced": 0.3,  # off a lone sentence before a tool call,
    "unattended": 0.4,  # and off a scripted run and a turn that was undone.
    "unanswered": 0.6,  # Taken off a question that got no reply.
    "captured": 0.3,  # Taken off transcripts and summaries.
    "variant": 0.5,  # What a longer or shorter form of a word counts for.
    "spread": 0.5,  # The part of a term's rarity that is counted by notes instead of passages.
    "framing": 0.6,  # Taken off words that only frame a question.
    "pasted": 0.7,  # Taken off the words in the body of a long prompt.
    "length": 0.1,  # In a conversation, a passage that says more is likelier to hold the answer.
    "opening": 0.3,  # In a written note, the first passage says what it is about.
    "everyday": 0.4,  # Taken off the commonest words of the language, and less off rarer ones.
    "rare": 0.3,  # Added to the power of a term's IDF: one rare word says more than two common ones.
}

TIER_WEIGHTS = (0.2, 0.4, 0.8, 0.8)  # Derived, captured, written, saved.
PERMANENT_WEIGHT = 1.0  # Of P0.
LIFETIMES = {"P1": 90, "P2": 30}  # Days until the weight starts to fade.
FADE = {"entry": 0.5, "other": 0.1}  # The most that age takes from it.

_ASKS_FOR_MODEL = (
    "you said", "you told", "you mentioned", "you suggested", "you recommended", "you gave", "you provided",
    "you wrote", "did you", "assistant", "你说", "你建议", "你推荐",
)  # fmt: skip

_VOICES = {  # The signal that says how far each part of a turn is from a conclusion.
    **dict.fromkeys((parts.MID_TURN, parts.PLAN), "unfinished"),
    **dict.fromkeys((parts.COMMAND, parts.FAILED), "tools"),
    **dict.fromkeys((parts.OUTPUT, parts.ERROR, parts.LISTED, parts.PASTED), "printed"),
    parts.REPORT: "reported",
    parts.ANNOUNCEMENT: "announced",
}

_BEST_OF_A_TURN = 10  # Matches that are scored. No more could be printed.
_TIE_DIGITS = 9  # Scores that differ only by rounding error are a tie.
_OPENING_PASSAGES = 3  # On the days that a question names, these are hits with none of its words.
_FALL_OFF_AFTER, _FALL_OFF_BEFORE = 10, 3  # Days from the named ones until closeness is zero.


@value
class Query:
    text: str
    weights: dict[str, float]  # The terms that are searched for, by how informative they are.
    forms: dict[str, tuple[str, float]]  # A form in the notes: the term it stands for, and how fully.
    frequencies: dict[str, int]  # Passages that hold each form.
    uses: dict[str, int]  # Passages that hold each term of the text, but for those that name its days.
    asked: set[str]  # The terms of its request, as against what was pasted in.
    days: tuple[int, int] | None
    today: int
    wants_latest: bool

    def held(self, among: set[str]) -> float:
        """The weight of those of its terms."""
        return sum([self.weights[term] for term in sorted(among)])


@value
class Loaded:
    """A candidate chunk."""

    id: int
    document: Document
    lines: list[list[str]]  # Each passage's terms.
    passages: list[Passage]
    request: Passage | None = None  # How its turn began, even if the filters leave that out.


@value
class Hit:
    document: Document
    passage: Passage
    day: int
    tier: int
    matched: set[str]  # The question's terms in the passage itself.
    nearby: set[str]  # Those in it, its neighbours or its turn's request.
    signals: dict[str, float]
    terms: list[str] = []  # All those of the passage and its headings.
    chunk: Loaded | None = None  # Where it was found.
    score: float = 0.0
    bm25: float = 0.0
    weight: float = 0.0
    overlap: float = 0.0
    combined: float = 0.0
    relation: str = ""  # Why it is shown, if not for its own words.
    stale: list[str] = []  # What is known to have changed since it was written.
    # How much of the question the search as a whole could match. It scales scores only once they are ranked, or else
    # a poor match would leave the order to the notes' weights.
    fit: float = 1.0
    others: list[Hit] = []  # In a search, the lesser hits of its note or turn.
    outcome: Passage | None = None  # The part of its turn's final reply that bears most on the question.
    later: list[Hit] = []  # On the outcomes of later turns that came back to the same thing.

    @property
    def id(self) -> str:
        return self.document.id or self.passage.id

    @property
    def request(self) -> Passage | None:
        return self.chunk.request if self.chunk else None

    @property
    def when(self) -> tuple[int, str, str, int]:
        """To sort by."""
        return self.day, self.document.created, self.document.file, self.passage.line

    @property
    def source(self) -> tuple[str, int]:
        """Its note or turn."""
        return self.document.file, self.passage.turn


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
        hit.overlap = query.held(hit.nearby) / whole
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


def _count_terms(query: Query, chunk: Loaded) -> dict[int, dict[str, float]]:
    """The question's terms in each passage that has any, by position."""
    forms = query.forms
    own: dict[int, dict[str, float]] = {}
    for position, line in enumerate(chunk.lines):
        if not forms.keys().isdisjoint(line):
            counts = own[position] = {}
            for term, strength in [forms[form] for form in line if form in forms]:
                counts[term] = counts.get(term, 0.0) + strength
    return own


def _score_whole(query: Query, chunk: Loaded, own: dict[int, dict[str, float]], chunk_size: float) -> float:
    """A log that repeats a word a hundred times does not make a turn about it."""
    whole: dict[str, float] = {}
    for position, counts in own.items():
        share = voice_of(chunk.passages[position])
        for term, count in counts.items():
            whole[term] = whole.get(term, 0.0) + share * count
    return _bm25(query, whole, sum(map(len, chunk.lines)) / chunk_size)


def voice_of(passage: Passage) -> float:
    """What it counts for beside a request or a final reply."""
    return 1 - SIGNALS[_VOICES[passage.part]] if passage.part in _VOICES else 1.0


def _score_chunk(query: Query, chunk: Loaded, passage_size: float, chunk_size: float) -> list[Hit]:
    own = _count_terms(query, chunk)
    day, tier = chunks.day_of(chunk.id), chunks.tier_of(chunk.id)
    on_named_day = _closeness(query, day) == 1
    if not (own or on_named_day):
        return []
    note = _score_whole(query, chunk, own, chunk_size)
    neighbours = [(-1, SIGNALS["previous"]), (1, SIGNALS["following"]), (-2, SIGNALS["second"]), (2, SIGNALS["second"])]
    matching = list(own)
    if chunk.passages[0].turn:
        # Lent words would put scraps above answers, so the whole turn counts instead. Neighbours are still candidates.
        neighbours = [(-1, 0.0), (1, 0.0)]
        matching.sort(key=lambda at: -query.held(set(own[at])) * voice_of(chunk.passages[at]))
        del matching[_BEST_OF_A_TURN:]
    near = {position + offset for position in matching for offset in (-1, 0, 1)}
    requested = own.get(0, {}) if chunk.passages[0] is chunk.request else {}  # It is printed above any passage.
    opening = range(_OPENING_PASSAGES if on_named_day else 0)
    hits = []
    for position in sorted(near.union(opening).intersection(range(len(chunk.passages)))):
        passage = chunk.passages[position]
        counts = dict(own.get(position, ()))
        nearby = set(counts)
        lenders = () if _stands_alone(chunk.document, passage) else neighbours
        for offset, share in lenders:
            lent = own.get(position + offset)
            if lent and chunk.passages[position + offset].heading == passage.heading:
                if abs(offset) == 1:
                    nearby.update(lent)
                for term, count in lent.items() if share else ():
                    counts[term] = counts.get(term, 0.0) + share * count
        if nearby or position in opening:
            nearby.update(requested)
            length = len(chunk.lines[position]) / passage_size
            matched = set(own.get(position, ()))
            signals = {"words": _bm25(query, counts, length), "note": note}
            if passage.speaker and not passage.turn:
                signals["length"] = SIGNALS["length"] * log(1 + length)
            elif position == 0 and chunk.document.role in ("note", "entry"):
                signals["opening"] = SIGNALS["opening"]
            if passage.text.endswith("?") and _has_no_reply(chunk, position):
                signals["unanswered"] = 0.0  # Its size is known once the others are totalled.
            hits.append(Hit(chunk.document, passage, day, tier, matched, nearby, signals, chunk.lines[position], chunk))
    return hits


def _has_no_reply(chunk: Loaded, position: int) -> bool:
    """A record's sections hold none."""
    if chunk.document.role != "session":
        return chunk.document.role in RECORD_ROLES
    return chunk.passages[position].speaker in HUMAN and all(each.speaker in HUMAN for each in chunk.passages)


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
    speakers = {hit.passage.speaker for hit in hits} - {"", *HUMAN, *MODEL, TOOL, SUBAGENT}
    named = {name for name in speakers if not query.weights.keys().isdisjoint(terms(name))}
    lower = query.text.lower()
    wants_model = any(cue in lower for cue in _ASKS_FOR_MODEL)
    for hit in hits:
        signals = hit.signals
        speaker, part = hit.passage.speaker, hit.passage.part
        signals["words"] /= best_words
        if hit.passage.turn:  # Its passages are small parts of one piece of work. The two still add up as a note's do.
            scale = (1 + SIGNALS["note"]) / (1 + SIGNALS["turn"])
            signals["words"] *= scale
            signals["turn"] = signals.pop("note") * SIGNALS["turn"] * scale / best_note
        else:
            signals["note"] *= SIGNALS["note"] / best_note
        signals["date"] = SIGNALS["date"] * _closeness(query, hit.day) if hit.document.dated else 0.0
        if "opening" in signals:
            signals["opening"] *= signals["words"]
        hit.score = sum(signals.values())
        penalties = {
            "speaker": bool(named and speaker and speaker not in named),
            "assistant": speaker in MODEL and not (part or wants_model),
            "unattended": hit.document.scripted or hit.passage.is_undone,
            _VOICES.get(part, ""): part in _VOICES,
            "unanswered": "unanswered" in signals,
            "captured": hit.tier < chunks.WRITTEN,
        }
        for name, applies in penalties.items():
            if applies:
                signals[name] = -hit.score * SIGNALS[name]
                hit.score += signals[name]
