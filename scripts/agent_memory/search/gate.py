"""Whether a hit is relevant enough to interrupt with. Scores cannot tell: the best of bad hits scores 1."""

from __future__ import annotations

from ..text.strings import sentences
from ..text.terms import FRAMING, terms
from .passage import MODEL
from .query import Query
from .ranking import Hit
from .weights import GATE

_CONSIDERED = 20
_SENTENCES_AT_AN_END = 4  # Of a long prompt, whose middle is what was pasted.
_MIN_CLUES = 2  # Shared terms, or one and the date. A single one is chance, unless the prompt has no more.
# Stems that fill any request to an agent. Alone they name no subject.
_GENERIC = FRAMING | frozenset(
    "add answer chang check code exampl explain file fix investig keep line look messag new real run short show "
    "time work write 帮 看 看看 帮我 我看".split()
)


def relevant(query: Query, hits: list[Hit]) -> bool:
    """One sentence is enough, so a pasted log does not drown the request above it."""
    parts = sentences(query.text)
    if len(parts) > 2 * _SENTENCES_AT_AN_END:
        parts = parts[:_SENTENCES_AT_AN_END] + parts[-_SENTENCES_AT_AN_END:]
    asked = [terms(part) for part in parts]
    in_note: dict[str, set[str]] = {}
    for hit in hits[:_CONSIDERED]:
        in_note.setdefault(hit.document.file, set()).update(hit.nearby)
    return any(
        _evidence(query, hit, in_note[hit.document.file], sentence) >= GATE["threshold"]
        for hit in hits[:_CONSIDERED]
        for sentence in asked
    )


def _evidence(query: Query, hit: Hit, in_note: set[str], sentence: list[str]) -> float:
    """How many of the sentence's terms stand around the passage, and how much of their rarity its note holds."""
    worth = {term: query.rarity[term] + GATE["floor"] for term in sentence if term in query.rarity}
    found = hit.nearby & worth.keys()
    dated = hit.signals["date"] > 0
    clues = len(found) + 1 if dated else len(found)
    if not worth or clues < min(_MIN_CLUES, len(query.rarity)):
        return 0.0
    telling = found - _GENERIC
    if not telling and not dated:
        return 0.0
    rarity = sum(worth[term] for term in in_note & worth.keys()) / sum(worth.values())
    evidence = (len(found) / len(worth) + rarity) / 2
    if hit.passage.speaker in MODEL:
        evidence *= 1 - GATE["assistant"]
    if dated:
        evidence += GATE["date"]
    telling_words = [term for term in telling if len(term) > 1]  # A lone character is no word.
    if not hit.passage.speaker and len(telling_words) > 1:
        evidence += GATE["written"]
    return evidence
