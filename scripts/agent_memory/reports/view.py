"""Everything that one agent remembers, gathered for a person to browse."""

from __future__ import annotations

import os

from ..errors import Failure, explain
from ..formats.document import Document
from ..formats.links import Link
from ..search.cache import with_index
from ..search.index import Index
from ..search.visibility import Visibility, own
from ..store.layout import is_global
from ..store.memory import Memory
from ..text import clock, masking
from ..value import value
from . import graph, summaries
from .viewer import stale
from .viewer.cards import Card, cards_of
from .viewer.hidden import Hidden, described, forgotten
from .viewer.injected import Injected, injected
from .viewer.work import OpenItems, Work, in_flight, open_items


@value
class View:
    agent: str
    made: str
    cards: list[Card]  # Newest first.
    summaries: dict[str, str]  # Markdown, by day or week.
    links: list[Link]  # Between parts.
    work: list[Work]
    open: OpenItems
    injected: Injected
    hidden: list[Hidden]


def gather(memory: Memory, with_global: bool) -> View:
    def read(index: Index) -> tuple[list[Card], dict[str, str], list[Link]]:
        visible = Visibility(memory, index)
        made = summaries.every(memory, index, visible)
        return _cards(memory, index, visible, made, with_global), made, graph.load(memory, index).links

    cards, made, links = with_index(memory, read, thorough=True)
    ids = {part.id for card in cards for part in card.parts}
    hidden = forgotten(memory)
    return View(
        agent=memory.scope.agent,
        made=f"{clock.now():%Y-%m-%d %H:%M}",
        cards=cards,
        summaries=made,
        links=[
            Link(link.source, link.target, masking.mask(link.reason), link.manual)
            for link in links
            if link.source in ids and link.target in ids
        ],
        work=in_flight(memory),
        open=open_items(memory),
        injected=injected(memory, ids, [item for item, _ in hidden], with_global),
        hidden=[
            described(item, tombstone) for item, tombstone in hidden if with_global or not is_global(item.document.file)
        ],
    )


def _cards(memory: Memory, index: Index, visible: Visibility, made: dict[str, str], with_global: bool) -> list[Card]:
    every = list(filter(visible.shows, index.documents()))
    documents = own(memory, every) + [document for document in every if with_global and is_global(document.file)]
    cards = []
    for document in documents:
        if document.role != "state" and not _is_made_afresh(document, made):
            try:
                cards += cards_of(memory, visible, document)
            except (Failure, OSError) as error:
                memory.warn(f"skipped a file: {explain(error)}")
    cards.sort(key=lambda card: (card.day, card.time), reverse=True)
    stale.mark(memory, cards, {document.file: document for document in documents})
    return cards


def _is_made_afresh(document: Document, made: dict[str, str]) -> bool:
    """A summary that someone else wrote, or whose sources are gone, is a memory of its own."""
    period = os.path.splitext(os.path.basename(document.file))[0]
    return document.role.endswith("summary") and bool(document.owner.agent) and period in made
