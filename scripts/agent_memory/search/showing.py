"""What `show` prints of an entry, a section or a turn."""

from __future__ import annotations

import os
import re
from itertools import chain, zip_longest

from .. import markdown
from ..forget import reader
from ..sessions import log
from ..store.context import Context
from ..value import TYPE_CHECKING, value
from . import outline
from .cache import with_index
from .document import Passage
from .index import Index
from .lookup import Item, bare, file_and_line, resolve, visible_lines
from .outline import Heading
from .visibility import Visibility

if TYPE_CHECKING:
    from typing import Iterable

_OF_A_TURN, _OF_A_RANGE = 5400, 20_000  # Characters.
_OF_ITS_START, _OF_ITS_REPLY = 800, 2000  # The rest is for what stands around the hit.
_LONGEST_LINE = 1500


@value
class Shown:
    item: Item
    line: int
    text: str
    superseded_by: str
    excerpt: str = ""  # To print, if the text is too long.
    neighbours: dict[str, Heading | None] = {}  # Of a turn: the ones "before" and "after".


def show(context: Context, reference: str) -> Shown:
    place = bare(reference)
    ranged = re.fullmatch(r"(.+:\d{1,9})-(\d{1,9})", place)
    place = ranged[1] if ranged else place
    file, asked = file_and_line(place)

    def read(index: Index) -> Shown:
        item = _identity_file(context, file) or resolve(context, index, place)
        visible = Visibility(context, index, history=True)
        lines = visible_lines(context, visible, item.document.file)
        start, stop = 0, len(lines)
        in_a_section = item.passage and not item.passage.is_property and item.document.role != "workflow"
        turn = _turn_at(item, lines, asked)
        if ranged:
            start, stop = max(asked, 1) - 1, min(max(asked, int(ranged[2])), stop)
        elif turn and (asked or place.isalnum()):
            start, stop = turn.first - 1, turn.last
        elif in_a_section and (asked or place.isalnum()):
            start, stop = markdown.section_around(lines, (asked or item.line) - 1)
        shown = Shown(item, start + 1, "\n".join(lines[start:stop]).rstrip(), visible.superseded.get(item.id, ""))
        name = file if asked else item.document.file
        if ranged:
            kept = {start, *_fitting(lines, range(start, stop), _OF_A_RANGE)}
            shown.excerpt = _with_gaps(name, lines, range(start, stop), kept)
        elif turn and item.passage and (asked or place.isalnum()):
            shown.excerpt = _around(name, lines, turn, item.passage) if len(shown.text) > _OF_A_TURN else ""
            shown.neighbours = outline.neighbours(context, index, item.document, turn.first)
        return shown

    return with_index(context, read)


def _turn_at(item: Item, lines: list[str], asked: int) -> log.Block | None:
    blocks = log.blocks(lines) if item.document.role == "session" else []
    return next((each for each in reversed(blocks) if each.first <= (asked or item.line)), None)


def _around(file: str, lines: list[str], turn: log.Block, hit: Passage) -> str:
    """How it began, what stands around the hit, and its final reply."""
    span, at = range(turn.first - 1, turn.last), min(hit.line, turn.last) - 1
    lines = list(lines)
    for number in (number for number in span if len(lines[number]) > _LONGEST_LINE):
        middle = max(0, lines[number].find(hit.text.partition("\n")[0][-100:])) if number == at else 0
        first = max(0, middle - _LONGEST_LINE // 2)
        rest = f" … [all of this line: show {file}:{number + 1}-{number + 1}]"
        lines[number] = "> … " * bool(first) + lines[number][first : first + _LONGEST_LINE] + rest
    reply = min((part.line - 1 for part in turn.parts if part.label == log.ASSISTANT), default=span.stop)
    kept = _fitting(lines, span, _OF_ITS_START) | _fitting(lines, range(reply, span.stop), _OF_ITS_REPLY)
    later, earlier = range(at, span.stop), range(at - 1, span.start - 1, -1)
    outwards = (number for number in chain(*zip_longest(later, earlier)) if number is not None and number not in kept)
    kept |= {at, *_fitting(lines, outwards, _OF_A_TURN - sum(len(lines[number]) + 1 for number in kept))}
    return _with_gaps(file, lines, span, kept)


def _fitting(lines: list[str], numbers: Iterable[int], room: int) -> set[int]:
    kept = set()
    for number in numbers:
        room -= len(lines[number]) + 1
        if room < 0:
            break
        kept.add(number)
    return kept


def _with_gaps(file: str, lines: list[str], span: range, kept: set[int]) -> str:
    printed: list[str] = []
    gap: list[int] = []
    for number in (*span, span.stop):
        if number in kept or number == span.stop:
            if said := [each + 1 for each in gap if lines[each].strip()]:
                printed.append(f"[{len(said):,} line(s) left out: show {file}:{said[0]}-{said[-1]}]")
            printed += lines[number : min(number + 1, span.stop)]
            gap = []
        else:
            gap.append(number)
    return "\n".join(printed).rstrip()


def _identity_file(context: Context, name: str) -> Item | None:
    """`context` cites these by name. They are not indexed, and a group does not see them."""
    store = context.store
    for path in () if context.scope.chat else store.identity_files():
        if os.path.basename(path) == name:
            return Item(reader.read(store, store.relative(path))[0])
    return None
