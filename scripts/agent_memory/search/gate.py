"""How much a hit's words tell that it bears on a prompt. Scores cannot: the best of bad hits scores 1."""

from __future__ import annotations

from math import log, sqrt

from ..text import rarity
from .chunks import WRITTEN
from .query import Query
from .ranking import Hit
from .weights import GATE

_FEWEST_TO_TELL_A_LANGUAGE = 3  # Terms.
_EVERYDAY = 3  # A rarity.
_USUAL_TOTAL = 80  # Of a sentence's rarities. A longer prompt shares words with anything.


class Gate:
    def __init__(self, query: Query, totals: tuple[int, int, int, int]) -> None:
        _, _, passages, all_terms = totals
        self._asked = query.asked
        self.chance = GATE["size"] * log(passages + 1)  # The larger the store, the better its best accident.
        self._in_notes = _rarities(query.uses, passages)
        # Conversations repeat the project's everyday words, so there those say little.
        self._in_talk = {
            term: min(size, rarity.in_store(term, query.uses[term], all_terms)) for term, size in self._in_notes.items()
        }
        self._telling = {term: size - _EVERYDAY for term, size in self._in_talk.items() if size > _EVERYDAY}
        self._scale = sqrt(sum(self._telling.values()) + rarity.UNKNOWN)

    def found(self, hit: Hit, among: set[str]) -> float:
        """The rarity of those of the terms that stand around the hit."""
        sizes = self._sizes(hit)
        return sum(sizes.get(term, 0.0) for term in sorted(hit.nearby & among))

    def evidence(self, hit: Hit) -> float:
        """What a long prompt asks at its ends is judged by itself too, so that a pasted log does not drown it."""
        sizes = self._sizes(hit)
        dated = GATE["date"] if hit.signals["date"] else 0.0
        return max(_evidence(sizes, hit.nearby, terms) for terms in (set(sizes), self._asked)) + dated

    def telling(self, terms: set[str]) -> float:
        """What these terms share with all of the prompt, beyond the words that any conversation has."""
        return sum(self._telling[term] for term in sorted(terms & self._telling.keys())) / self._scale

    def _sizes(self, hit: Hit) -> dict[str, float]:
        return self._in_notes if hit.tier >= WRITTEN else self._in_talk


def _evidence(sizes: dict[str, float], nearby: set[str], terms: set[str]) -> float:
    found, total = (sum(sizes.get(term, 0.0) for term in sorted(some)) for some in (nearby & terms, terms))
    if not found:
        return 0.0
    return found + GATE["share"] * found / total - GATE["long"] * max(0.0, log(total / _USUAL_TOTAL))


def _rarities(uses: dict[str, int], passages: int) -> dict[str, float]:
    """In a language that the table lacks, a word is rare if it is long and this store seldom has it."""
    sizes = {term: rarity.in_language(term) for term in uses}
    if len(sizes) < _FEWEST_TO_TELL_A_LANGUAGE or 2 * list(sizes.values()).count(rarity.UNKNOWN) <= len(sizes):
        return sizes
    scale = rarity.UNKNOWN / log(2 * passages + 2)
    return {
        term: min(size, len(term) - 1, scale * log((passages + 1) / (min(uses[term], passages) + 0.5)))
        for term, size in sizes.items()
    }
