"""Whether a hit is relevant enough to interrupt with. Scores cannot tell: the best of bad hits scores 1."""

from __future__ import annotations

from ..store.text import sentences
from . import weights
from .query import Query
from .ranking import Hit
from .terms import terms

_CONSIDERED = 20


def relevant(query: Query, hits: list[Hit]) -> bool:
    """One sentence is enough, so a pasted log does not drown the request above it."""
    parts = sentences(query.text)
    asked = [set(terms(part)) & query.rarity.keys() for part in (parts if len(parts) <= 8 else parts[:4] + parts[-4:])]
    return any(_covers(query, hit, sentence) for hit in hits[:_CONSIDERED] for sentence in asked if sentence)


def _covers(query: Query, hit: Hit, sentence: set[str]) -> bool:
    found = hit.nearby & sentence
    matches = len(found) + (hit.signals["date"] > 0)
    coverage = sum(query.rarity[term] for term in found) / sum(query.rarity[term] for term in sentence)
    return matches >= min(2, len(query.rarity)) and coverage >= weights.GATE_COVERAGE
