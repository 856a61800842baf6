"""Gathering one view's data, and assembling it with page.html, style.css and the scripts into a single file."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
from pathlib import Path

from .. import clock
from ..errors import Failure, explain
from ..links import graph
from ..links.manual import Link
from ..search.cache import with_index
from ..search.document import Document
from ..search.index import Index
from ..search.terms import STOP_WORDS
from ..search.visibility import Visibility, own
from ..secrets import masking
from ..store.context import Context
from ..store.layout import is_global
from ..summaries import periods
from ..value import value
from .cards import Card, cards_of, mark_stale
from .lists import Hidden, Injected, OpenItems, Work, described, forgotten, in_flight, injected, open_items

# They share one scope, and each may use those before it while it loads.
_SCRIPTS = "dom dates data query marking markdown commands links card lists reader timeline calendar filters start"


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


def gather(context: Context, with_global: bool) -> View:
    def read(index: Index) -> tuple[list[Card], dict[str, str], list[Link]]:
        visible = Visibility(context, index)
        made = periods.every(context, index, visible)
        return _cards(context, index, visible, made, with_global), made, graph.load(context, index).links

    cards, made, links = with_index(context, read, thorough=True)
    ids = {part.id for card in cards for part in card.parts}
    hidden = forgotten(context)
    return View(
        agent=context.scope.agent,
        made=f"{clock.now():%Y-%m-%d %H:%M}",
        cards=cards,
        summaries=made,
        links=[
            Link(link.source, link.target, masking.mask(link.reason), link.manual)
            for link in links
            if link.source in ids and link.target in ids
        ],
        work=in_flight(context),
        open=open_items(context),
        injected=injected(context, ids, with_global),
        hidden=[
            described(item, tombstone) for item, tombstone in hidden if with_global or not is_global(item.document.file)
        ],
    )


def _cards(context: Context, index: Index, visible: Visibility, made: dict[str, str], with_global: bool) -> list[Card]:
    every = list(filter(visible.shows, index.documents()))
    documents = own(context, every) + [document for document in every if with_global and is_global(document.file)]
    cards = []
    for document in documents:
        if document.role != "state" and not _is_made_afresh(document, made):
            try:
                cards += cards_of(context, visible, document)
            except (Failure, OSError) as error:
                context.warn(f"skipped a file: {explain(error)}")
    cards.sort(key=lambda card: (card.day, card.time), reverse=True)
    mark_stale(context, cards, {document.file: document for document in documents})
    return cards


def _is_made_afresh(document: Document, made: dict[str, str]) -> bool:
    """A summary that someone else wrote, or whose sources are gone, is a memory of its own."""
    period = os.path.splitext(os.path.basename(document.file))[0]
    return document.role.endswith("summary") and bool(document.owner.agent) and period in made


@value
class Place:
    """Where the page was written, for the commands that it offers."""

    program: str
    folder: str  # The one that `view` ran in.
    workspace: str  # Empty if only the folder leads to the store.
    again: list[str]  # The options with which `view` writes it again.
    warning: str


def page(view: View, place: Place) -> str:
    style = _source("style.css")
    script = "\n".join(['"use strict";', *(_source(f"script/{name}.js") for name in _SCRIPTS.split())])
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; base-uri 'none'; "
        "form-action 'none'; require-trusted-types-for 'script'"
    )
    links = [(link.source, link.target, link.reason, int(link.manual)) for link in view.links]  # They are many.
    data = {**vars(view), "links": links, "place": place, "stopWords": sorted(STOP_WORDS)}
    # With no "<" left, stored text can neither end its script element nor open a comment in it.
    text = json.dumps(data, default=vars, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    pieces = {"policy": policy, "style": style, "script": script, "data": text}
    # One pass: stored text fills no slot.
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: pieces[slot[1]], _source("page.html"))


def _source(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
