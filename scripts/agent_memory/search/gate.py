"""Whether a hit is relevant enough to interrupt with. Scores cannot tell: the best of bad hits scores 1."""

from __future__ import annotations

from ..text.strings import sentences
from ..text.terms import FRAMING, terms
from .passage import MODEL
from .query import Query
from .ranking import Hit
from .weights import GATE

_CONSIDERED = 20
# Stems that fill any request to an agent. Alone they name no subject.
_GENERIC = FRAMING | frozenset(
    "add answer chang check code exampl explain file fix investig keep line look messag new real run short show "
    "time work write 帮 看 看看 帮我 我看".split()
)


def relevant(query: Query, hits: list[Hit]) -> bool:
    """One sentence is enough, so a pasted log does not drown the request above it."""
    parts = sentences(query.text)
    asked = [terms(part) for part in (parts if len(parts) <= 8 else parts[:4] + parts[-4:])]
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
    found, dated = hit.nearby & worth.keys(), hit.signals["date"] > 0
    if not worth or len(found) + dated < min(2, len(query.rarity)) or (found <= _GENERIC and not dated):
        return 0.0
    rarity = sum(worth[term] for term in in_note & worth.keys()) / sum(worth.values())
    evidence = (len(found) / len(worth) + rarity) / 2 * (1 - GATE["assistant"] * (hit.passage.speaker in MODEL))
    written = not hit.passage.speaker and sum(len(term) > 1 for term in found - _GENERIC) > 1
    return evidence + GATE["date"] * dated + GATE["written"] * written
