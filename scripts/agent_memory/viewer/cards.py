"""A file as the cards of the timeline. The text is the file's own; passages only give the ids and the days.

A card's stale marks are the reasons that a search would give.
"""

from __future__ import annotations

import os
import re
from datetime import date

from .. import clock, markdown
from ..recall import staleness
from ..recall.staleness import Surroundings
from ..search import note_dates, splitting
from ..search.document import HUMAN, MODEL, Document, Passage, body_first
from ..search.ranking import Hit
from ..search.splitting import TIMED
from ..search.visibility import Visibility
from ..secrets import masking
from ..store.context import Context
from ..store.layout import is_global
from ..text import one_line
from ..value import value
from .blocks import Block, as_written, clipped, shown_lines

# A card is drawn whole when it is opened, so its size is bounded.
_MAX_CHARACTERS = 50_000
_MAX_PARTS = 200
_TITLE_WIDTH = 200
_BY_SECTION = ("log", "curated")
_BETWEEN_HEADINGS = " › "


@value
class Part:
    """What one id names: a whole entry, or one passage of any other file."""

    id: str
    line: int
    last: int
    text: str = ""  # What a correction starts from, where that is not just its lines.
    is_fact: bool = False  # `remember` can correct it in its place.


@value
class Turn:
    session: str  # Its key, or else the log's file.
    remark: str  # What it is other than a plain turn, such as a checkpoint, or undone.
    edited: list[str]
    has_subject: bool  # Its request says what it is about, as a go-ahead does not.


@value
class Card:
    """An entry, a note in a daily log, a section of MEMORY.md, a turn, or one day of any other file."""

    role: str
    file: str
    line: int  # The first that belongs to it.
    day: str
    time: str
    title: str
    blocks: list[Block]
    parts: list[Part]
    tags: list[str]
    priority: str
    shared: bool
    author: str  # Set only where another agent shared it.
    is_global: bool
    is_cut: bool = False
    corrected: str = ""  # The day.
    stale: list[str] = []  # What has changed since it was written.
    turn: Turn | None = None


def note_cards(
    context: Context, visible: Visibility, document: Document, lines: list[str], passages: list[Passage]
) -> list[Card]:
    return _File(context, visible, document, lines, passages).cards()


def as_time(text: str) -> str:
    """HH:MM, if the text starts with a time."""
    time = re.match(r"\d\d?:\d\d", text)
    return time[0].zfill(len("HH:MM")) if time else ""


def new_card(
    context: Context, document: Document, day: int, title: str, blocks: list[Block], parts: list[Part]
) -> Card:
    return Card(
        role=document.role,
        file=document.file,
        line=1,
        day=str(date.fromordinal(day)),
        time="",
        title=one_line(title, _TITLE_WIDTH),
        blocks=blocks,
        parts=parts,
        tags=document.tags,
        priority=document.priority,
        shared=document.owner.shared,
        author="" if context.scope.owns(document.owner) else document.owner.agent,
        is_global=is_global(document.file),
        corrected=document.corrected,
    )


def entry_card(context: Context, document: Document, lines: list[str]) -> Card:
    first = next((line for line in lines if line.strip()), "")
    if markdown.heading(first) == (1, document.title):
        lines[lines.index(first)] = ""
    text = "\n".join(lines)
    blocks = clipped(Block(1, ""), 1, text[:_MAX_CHARACTERS].split("\n"))
    card = new_card(
        context, document, document.day, document.title or first, blocks, [Part(document.id, 1, len(lines))]
    )
    card.is_cut = len(text.rstrip()) > _MAX_CHARACTERS
    if created := clock.parse_time(document.created) if "T" in document.created else None:
        card.time = f"{created:%H:%M}"
    return card


class _File:
    """Any but an entry or a session log."""

    def __init__(
        self, context: Context, visible: Visibility, document: Document, lines: list[str], passages: list[Passage]
    ) -> None:
        self._context, self._visible, self._document, self._passages = context, visible, document, passages
        self._shown = as_written(document.role, shown_lines(visible, document, lines, passages))
        self._headings = {at + 1: text for at, _, text in markdown.headings(lines)}
        self._end = len(lines) + 1
        # A hashtag belongs to the card that holds it, and is forgotten with its passage.
        self._tags_of_all = set(document.tags) - set(markdown.hashtags("\n".join(lines)))
        self._holds_facts = document.role == "curated" and _is_remembered_in(context, document.file)

    def cards(self) -> list[Card]:
        groups = self._groups()
        cards, start = [], 1
        for group, following in zip(groups, [*(group[0].line for group in groups[1:]), self._end]):
            # The headings above a passage are its own, and those that head nothing are nobody's.
            stop = next((at for at in range(group[-1].last_line + 1, following) if at in self._headings), following)
            if shown := [passage for passage in group if self._visible.shows_passage(self._document, passage)]:
                cards.append(self._card(shown, start, stop))
            start = stop
        return cards

    def _groups(self) -> list[list[Passage]]:
        fenced = markdown.fenced(self._shown)
        in_code = {at + 1 for at in range(1, len(fenced)) if fenced[at] and fenced[at - 1]}
        groups: list[list[Passage]] = []
        for passage in self._passages:
            may_part = groups and passage.line > groups[-1][-1].last_line
            is_full = may_part and len(groups[-1]) >= _MAX_PARTS and passage.line not in in_code
            if not groups or is_full or (may_part and self._starts_card(groups[-1], passage)):
                groups.append([])
            groups[-1].append(passage)
        return groups

    def _starts_card(self, group: list[Passage], passage: Passage) -> bool:
        if passage.day != group[0].day:
            return True
        if self._document.role not in _BY_SECTION:
            return False
        since_last = range(group[-1].last_line + 1, passage.line + 1)
        return any(at in self._headings for at in since_last)

    def _card(self, passages: list[Passage], start: int, stop: int) -> Card:
        document, first = self._document, body_first(passages)[0]
        headings = self._naming_headings(first)
        title = _BETWEEN_HEADINGS.join(headings) or self._title_of(first)
        # The headings that name a card are not drawn again under its title.
        above = [at for at in range(start, first.line) if at in self._headings]
        left_out = {at for at in above if document.role in _BY_SECTION or self._headings[at] in headings}
        lines = ["" if at in left_out else line for at, line in enumerate(self._shown[start - 1 : stop - 1], start)]
        blocks = clipped(Block(start, ""), start, lines)
        card = new_card(
            self._context, document, first.day or document.day, title, blocks, list(map(self._part, passages))
        )
        card.line, card.time = start, as_time(first.text) if TIMED.match(first.text) else ""
        in_text = {tag for block in blocks for tag in markdown.hashtags(block.text)}
        card.tags = sorted(set(document.tags) & (self._tags_of_all | in_text))
        return card

    def _naming_headings(self, first: Passage) -> list[str]:
        """Not the document's title: a heading with nothing under it can have been forgotten."""
        role = self._document.role
        if first.is_property or not first.heading or TIMED.match(first.text):
            return []
        path = first.heading.split(splitting.SEPARATOR)
        if role == "curated":  # Every section is under the file's own title.
            return path[1:] if path[1:] and path[0] == self._document.title else path
        if role == "note" and first.day:  # Down to the heading that dates it.
            dated = (n for n, heading in enumerate(path, 1) if note_dates.find_date(heading).sure)
            return path[: next(dated, len(path))]
        return {"note": path[:1], "log": path[-1:]}.get(role, [])

    def _title_of(self, first: Passage) -> str:
        if self._document.role.endswith("summary"):
            return os.path.splitext(os.path.basename(self._document.file))[0]
        lines = _words(first).split("\n")
        return next((line for line in lines if line.strip() and not markdown.fence_opened_by(line)), lines[0])

    def _part(self, passage: Passage) -> Part:
        is_fact = self._holds_facts and not passage.is_property
        words = splitting.without_label(passage) if is_fact else _words(passage)
        lines = "\n".join(self._shown[passage.line - 1 : passage.last_line])
        words = markdown.unescape(words) if self._document.role in _BY_SECTION else words
        return Part(passage.id, passage.line, passage.last_line, "" if words == lines else words, is_fact)


def _is_remembered_in(context: Context, file: str) -> bool:
    """A store can have several files named MEMORY.md, and `remember` writes one."""
    store = (context.in_users_store() if is_global(file) else context).store
    return store.path(file) == store.path(store.curated_file())


def _words(passage: Passage) -> str:
    is_labelled = passage.speaker in HUMAN + MODEL or TIMED.match(passage.text)
    return splitting.without_label(passage) if is_labelled else passage.text


def mark_stale(context: Context, cards: list[Card], documents: dict[str, Document]) -> None:
    """Give the newest first: git is asked only for a short while."""
    asked = [card for card in cards if card.turn or documents[card.file].ground]
    hits = [_hit_at(documents[card.file], card.line) for card in asked]
    staleness.mark(Surroundings(context), hits)
    for card, hit in zip(asked, hits):
        card.stale = list(map(masking.mask, hit.stale))


def _hit_at(document: Document, line: int) -> Hit:
    place = Passage(line, line, heading="", speaker="", text="")
    return Hit(document, place, document.day, tier=0, matched=set(), nearby=set(), signals={})
