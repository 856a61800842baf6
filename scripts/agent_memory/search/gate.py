"""Whether a hit is relevant enough to interrupt with. Scores cannot tell: the best of bad hits scores 1."""

from __future__ import annotations

from ..store.text import sentences
from .passage import MODEL
from .query import Query
from .ranking import Hit
from .terms import terms
from .weights import GATE

_CONSIDERED = 20


def relevant(query: Query, hits: list[Hit]) -> bool:
    """One sentence is enough, so a pasted log does not drown the request above it."""
    parts = sentences(query.text)
    asked = [set(terms(part)) & query.rarity.keys() for part in (parts if len(parts) <= 8 else parts[:4] + parts[-4:])]
    in_note: dict[str, set[str]] = {}
    for hit in hits[:_CONSIDERED]:
        in_note.setdefault(hit.document.file, set()).update(hit.nearby)
    return any(
        _evidence(query, hit, in_note[hit.document.file], sentence) >= GATE["threshold"]
        for hit in hits[:_CONSIDERED]
        for sentence in filter(None, asked)
    )


def _evidence(query: Query, hit: Hit, in_note: set[str], sentence: set[str]) -> float:
    """How many of the sentence's terms stand around the passage, and how much of their rarity its note holds."""
    found, dated = hit.nearby & sentence, hit.signals["date"] > 0
    if len(found) + dated < min(2, len(query.rarity)):
        return 0.0
    worth = {term: query.rarity[term] + GATE["floor"] for term in sentence}
    rarity = sum(worth[term] for term in in_note & sentence) / sum(worth.values())
    coverage = (len(found) / len(sentence) + rarity) / 2
    return coverage * (1 - GATE["assistant"] * (hit.passage.speaker in MODEL)) + GATE["date"] * dated
