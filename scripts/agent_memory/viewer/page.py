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
from ..forget import reader, tombstones
from ..links import graph
from ..links.manual import Link
from ..search import parsing, splitting, terms
from ..search.cache import with_index
from ..search.document import Document
from ..search.index import Index
from ..search.visibility import Visibility, own
from ..secrets import masking
from ..store.context import Context
from ..store.layout import is_global, role_of
from ..summaries import periods
from ..value import value
from .blocks import Block
from .cards import Card, Part, entry_card, mark_stale, note_cards
from .lists import Hidden, Injected, OpenItems, Work, described, forgotten, habits, in_flight, injected, open_items
from .turns import Session, session_of, turn_cards

# They share one scope, and each may use those before it while it loads.
_SCRIPTS = """dom dates data terms query marking markdown citations commands links card session work lists
    reader timeline calendar filters start"""


@value
class View:
    agent: str
    made: str
    cards: list[Card]  # Newest first.
    sessions: dict[str, Session]  # By key.
    summaries: dict[str, str]  # Markdown, by day or week.
    links: list[Link]  # Between parts.
    work: list[Work]
    open: OpenItems
    habits: list[dict[str, object]]
    injected: Injected
    hidden: list[Hidden]


def gather(context: Context, with_global: bool) -> View:
    def read(index: Index) -> tuple[list[Document], list[Card], dict[str, str], list[Link]]:
        visible = Visibility(context, index)
        made = periods.every(context, index, visible)
        every = list(filter(visible.shows, index.documents()))
        documents = own(context, every) + [document for document in every if with_global and is_global(document.file)]
        documents = [each for each in documents if each.role != "state" and not _is_made_afresh(each, made)]
        return documents, _cards(context, visible, documents), made, graph.load(context, index, by_passage=True).links

    documents, cards, made, links = with_index(context, read, thorough=True)
    files = {card.file for card in cards}
    logs = {each.session: each for each in documents if each.session and each.host_id and each.file in files}
    ids = {part.id for card in cards for part in card.parts}
    hidden = forgotten(context)
    return View(
        agent=context.scope.agent,
        made=f"{clock.now():%Y-%m-%d %H:%M}",
        cards=cards,
        sessions={key: session_of(context, document) for key, document in logs.items()},
        summaries=made,
        links=[
            Link(link.source, link.target, masking.mask(link.reason), link.manual)
            for link in links
            if link.source in ids and link.target in ids
        ],
        work=in_flight(context),
        open=open_items(context),
        habits=habits(context),
        injected=injected(context, ids, with_global),
        hidden=[
            described(item, tombstone) for item, tombstone in hidden if with_global or not is_global(item.document.file)
        ],
    )


def _cards_of(context: Context, visible: Visibility, file: str) -> list[Card]:
    store = context.store
    document, lines = parsing.parse(store, file, reader.text(store, file))
    if document.id:
        return [entry_card(context, document, lines)]
    passages = reader.read(store, file)[1] if tombstones.load(store).standing else splitting.identified(document, lines)
    return (turn_cards if role_of(file) == "session" else note_cards)(context, visible, document, lines, passages)


def _cards(context: Context, visible: Visibility, documents: list[Document]) -> list[Card]:
    cards = []
    for document in documents:
        try:
            cards += _cards_of(context, visible, document.file)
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
    project: str  # Its top folder, where a host resumes a session.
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
    data = {**vars(view), "links": links, "place": place, "language": terms.tables()}
    # With no "<" left, stored text can neither end its script element nor open a comment in it.
    text = json.dumps(data, default=_fields, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    pieces = {"policy": policy, "style": style, "script": script, "data": text}
    # One pass: stored text fills no slot.
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: pieces[slot[1]], _source("page.html"))


def _fields(each: object) -> dict[str, object]:
    """A session has hundreds of blocks and parts, whose empty fields would be an eighth of the page."""
    is_brief = isinstance(each, (Block, Part))
    return {name: field for name, field in vars(each).items() if field or not is_brief}


def _source(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
