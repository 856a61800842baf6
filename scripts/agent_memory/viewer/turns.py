"""A session log as a card for each turn, which the page joins into conversations."""

from __future__ import annotations

from bisect import bisect

from ..forget import reader
from ..search.document import OUTCOMES, TOOL_CALLS, UNDONE, Document, Passage
from ..search.outline import resume_command
from ..search.visibility import Visibility
from ..sessions import log, prompts
from ..store.context import Context
from ..value import value
from .blocks import Block, clipped, shown_lines
from .cards import Card, Part, Turn, as_time, new_card

_FOLDED = (*log.OF_TOOLS, log.TASK, log.REPORT, TOOL_CALLS)


@value
class Session:
    host: str
    host_id: str
    resume: str  # The host's command. Empty if there is none.


def session_of(context: Context, document: Document) -> Session:
    host = log.header_in(reader.text(context.store, document.file).split("\n")).get("host", "")
    return Session(host, document.host_id, resume_command(host, document.host_id))


def turn_cards(
    context: Context, visible: Visibility, document: Document, lines: list[str], passages: list[Passage]
) -> list[Card]:
    shown = shown_lines(visible, document, lines, passages)
    starts = sorted({1, *(number for number, line in enumerate(lines, 1) if line.startswith(log.HEADING))})
    parts: list[list[Part]] = [[] for _ in starts]
    for passage in (passage for passage in passages if visible.shows_passage(document, passage)):
        parts[bisect(starts, passage.line) - 1].append(Part(passage.id, passage.line, passage.last_line))
    cards = []
    for start, stop, its_parts in zip(starts, [*starts[1:], len(lines) + 1], parts):
        own = shown[start - 1 : stop - 1]
        if its_parts and (blocks := _blocks(start, own)):
            card = new_card(context, document, document.day, blocks[0].text, blocks, its_parts)
            told = next(iter(log.blocks(own)), log.Block(log.About()))
            card.line, card.time, card.tags = start, as_time(told.time), []
            remark = told.kind or UNDONE.strip("()").title() * told.undone
            has_subject = not (remark or prompts.names_no_topic(told.text(log.USER)))
            card.turn = Turn(document.session or document.file, remark, told.paths(log.EDITED), has_subject)
            cards.append(card)
    return cards


def _blocks(first: int, lines: list[str]) -> list[Block]:
    """One for each quotation and each list of plain lines."""
    runs: list[tuple[str, int, list[str]]] = [("", first, [])]
    for number, (above, line) in enumerate(zip(["", *lines], lines), first):
        label, _, its_lines = runs[-1]
        if line in (f"#### {TOOL_CALLS}", f"#### {OUTCOMES}"):
            runs.append((line.lstrip("# "), number, [""]))
        elif opened := log.opened_by(line, above):
            runs.append((opened.label, number, [log.unescaped(opened.text)]))
        elif label and line.startswith(">"):
            its_lines.append(log.unescaped(line[len("> ") :]))
        else:
            its_lines.append("" if line.startswith(("# Session Log", log.HEADING)) else line)
    blocks = []
    for label, number, its_lines in runs:
        is_verbatim = label in (*log.OF_TOOLS, TOOL_CALLS, OUTCOMES)
        blocks += clipped(Block(number, "", label, is_verbatim, label in _FOLDED), number, its_lines)
    return blocks
