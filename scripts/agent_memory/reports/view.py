"""Everything that one agent remembers, as cards for a person to browse."""

from __future__ import annotations

import os
import re
from datetime import date

from ..errors import Failure, explain
from ..formats import reader
from ..formats.document import Document
from ..formats.links import Link
from ..formats.record import SECTIONS
from ..search.cache import with_index
from ..search.index import Index
from ..search.passage import HUMAN, MODEL, Passage, body_first
from ..search.splitting import SEPARATOR, without_label
from ..search.visibility import Visibility, own
from ..store.memory import Memory
from ..text import clock, markdown, masking
from ..text.strings import one_line
from ..value import value
from ..work.forgotten import without_forgotten
from ..work.records import Records
from . import graph, summaries

# A card is drawn whole when it is opened, so its size is bounded.
_MAX_CHARACTERS = 50_000
_MAX_PARTS = 200
_TITLE_WIDTH = 200
_TIMED = re.compile(r"(\d\d?:\d\d) — ")


@value
class Part:
    """What one id names: a whole entry, or one passage of any other file."""

    id: str
    line: int
    text: str
    label: str = ""  # Its speaker or heading.


@value
class Card:
    """An entry, a note in a daily log, a section of MEMORY.md, or one day of any other file."""

    role: str
    file: str
    day: str
    time: str
    title: str
    parts: list[Part]
    tags: list[str]
    priority: str
    shared: bool
    author: str  # Set only where another agent shared it.


@value
class WorkCard:
    updated: str
    branch: str
    unfinished: bool
    objective: str
    sections: dict[str, str]  # The others, by title.


@value
class View:
    agent: str
    made: str
    work: list[WorkCard]
    cards: list[Card]  # Newest first.
    summaries: dict[str, str]  # Markdown, by day or week.
    links: list[Link]  # Between parts.


def gather(memory: Memory) -> View:
    def read(index: Index) -> View:
        visible = Visibility(memory, index)
        made = summaries.every(memory, index, visible)
        cards: list[Card] = []
        for document in filter(visible.shows, own(memory, index.documents())):
            if document.id:
                cards += _entry_cards(memory, document)
            elif document.role != "state" and not _is_made_afresh(document, made):
                cards += _passage_cards(memory, visible, document, index.passages(document.file))
        cards.sort(key=lambda card: (card.day, card.time), reverse=True)
        ids = {part.id for card in cards for part in card.parts}
        links = [
            Link(link.source, link.target, masking.mask(link.reason), link.manual)
            for link in graph.load(memory, index).links
            if link.source in ids and link.target in ids
        ]
        return View(memory.scope.agent, f"{clock.now():%Y-%m-%d %H:%M}", _work(memory), cards, made, links)

    return with_index(memory, read, thorough=True)


def _work(memory: Memory) -> list[WorkCard]:
    """Every worktree's, since a person may look from any folder."""
    records = Records(memory)
    standing = records.standing([head for head in records.heads() if head.scope == memory.scope])
    shown = [record for record in standing if record.unfinished] or filter(None, [records.latest()])
    cards = []
    for record in (without_forgotten(memory, record) for record in shown):
        objective = record.section("objective")
        in_title = ("objective", "step") if record.section("step") == objective else ("objective",)
        sections = {title: record.section(name) for name, title in SECTIONS.items() if name not in in_title}
        others = {title: text for title, text in sections.items() if text}
        if record.has_work:
            cards.append(WorkCard(clock.age(record.updated), record.branch, record.unfinished, objective, others))
    return cards


def _is_made_afresh(document: Document, made: dict[str, str]) -> bool:
    """A summary that someone else wrote, or whose sources are gone, is a memory of its own."""
    period = os.path.splitext(os.path.basename(document.file))[0]
    return document.role.endswith("summary") and bool(document.owner.agent) and period in made


def _card(memory: Memory, document: Document, day: int, time: str, title: str, parts: list[Part]) -> Card:
    return Card(
        role=document.role,
        file=document.file,
        day=str(date.fromordinal(day)),
        time=time,
        title=one_line(title, _TITLE_WIDTH),
        parts=parts,
        tags=document.tags,
        priority=document.priority,
        shared=document.owner.shared,
        author="" if memory.scope.owns(document.owner) else document.owner.agent,
    )


def _entry_cards(memory: Memory, document: Document) -> list[Card]:
    """From the file, which has the lists and headings that passages drop. Empty if it cannot be read."""
    try:
        _, lines = reader.read(memory.store, document.file)
    except (Failure, OSError) as error:
        memory.warn(f"skipped a file: {explain(error)}")
        return []
    text = "\n".join(lines).strip()
    first, _, rest = text.partition("\n")
    body = rest.strip("\n") if markdown.heading(first) == (1, document.title) else text
    if len(body) > _MAX_CHARACTERS:
        body = f"{body[:_MAX_CHARACTERS]}\n\n(The rest is left out: `show {document.id}` prints it all.)"
    created = clock.parse_time(document.created) if "T" in document.created else None
    time = f"{created:%H:%M}" if created else ""
    return [_card(memory, document, document.day, time, document.title or first, [Part(document.id, 1, body)])]


def _passage_cards(memory: Memory, visible: Visibility, document: Document, passages: list[Passage]) -> list[Card]:
    groups: list[list[Passage]] = []
    for passage in passages:
        if visible.shows_passage(document, passage):
            if not groups or _starts_card(document, groups[-1], passage):
                groups.append([])
            groups[-1].append(passage)
    # A hashtag belongs to the card that holds it, and is forgotten with its passage.
    of_whole_file = set(document.tags) - _hashtags(passages)
    cards = []
    for group in groups:
        first = body_first(group)[0]
        timed = _TIMED.match(first.text)
        time = timed[1].zfill(len("HH:MM")) if timed else ""
        parts = [Part(passage.id, passage.line, _words(passage), _label(document, passage)) for passage in group]
        card = _card(memory, document, first.day or document.day, time, _title(document, first), parts)
        card.tags = sorted(set(document.tags) & (of_whole_file | _hashtags(group)))
        cards.append(card)
    return cards


def _starts_card(document: Document, group: list[Passage], passage: Passage) -> bool:
    new_section = passage.heading != group[0].heading or bool(_TIMED.match(passage.text))
    by_section = document.role in ("log", "curated")
    return (by_section and new_section) or passage.day != group[0].day or len(group) == _MAX_PARTS


def _hashtags(passages: list[Passage]) -> set[str]:
    return {tag for passage in passages for tag in markdown.hashtags(passage.text)}


def _words(passage: Passage) -> str:
    return without_label(passage) if passage.speaker in HUMAN + MODEL or _TIMED.match(passage.text) else passage.text


def _label(document: Document, passage: Passage) -> str:
    if passage.speaker in HUMAN + MODEL:
        return passage.speaker.title()
    heading = passage.heading.rpartition(SEPARATOR)[2]
    return "" if heading == document.title else heading


def _title(document: Document, first: Passage) -> str:
    """Not the document's title: a heading with nothing under it can have been forgotten."""
    if document.role.endswith("summary"):
        return os.path.splitext(os.path.basename(document.file))[0]
    headings = ("" if first.is_property else first.heading).split(SEPARATOR)
    named = {"note": headings[0], "curated": headings[-1], "log": "" if _TIMED.match(first.text) else headings[-1]}
    return named.get(document.role) or _words(first).partition("\n")[0]
