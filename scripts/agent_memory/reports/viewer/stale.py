"""Stale marks for the cards: the reasons that a search would give for an entry, or for a turn of a session."""

from __future__ import annotations

from ...formats.document import Document
from ...notes import staleness
from ...notes.surroundings import Surroundings
from ...search.passage import Passage
from ...search.ranking import Hit
from ...store.memory import Memory
from ...text import masking
from .blocks import Block
from .cards import Card


def mark(memory: Memory, cards: list[Card], documents: dict[str, Document]) -> None:
    """Give the newest first: git is asked only for a short while."""
    asked: list[tuple[Card | Block, Hit]] = []
    for card in cards:
        document = documents[card.file]
        if document.ground:
            asked.append((card, _hit_at(document, card.line)))
        asked += [(block, _hit_at(document, block.line)) for block in card.blocks if block.time]
    staleness.mark(Surroundings(memory), [hit for _, hit in asked])
    for marked, hit in asked:
        marked.stale = list(map(masking.mask, hit.stale))


def _hit_at(document: Document, line: int) -> Hit:
    place = Passage(line, line, heading="", speaker="", text="")
    return Hit(document, place, document.day, tier=0, matched=set(), nearby=set(), signals={})
