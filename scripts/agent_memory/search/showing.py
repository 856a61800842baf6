"""What `show` prints of an entry, a section or a turn."""

from __future__ import annotations

import os
import re
from collections import Counter
from math import sqrt

from .. import markdown
from ..forget import reader
from ..recall import block
from ..sessions import log
from ..store.context import Context
from ..value import TYPE_CHECKING, value
from . import outline
from .cache import with_index
from .document import ANSWER, Passage
from .index import Index
from .lookup import Item, bare, file_and_line, resolve, visible_lines
from .outline import Heading
from .ranking import voice_of
from .terms import terms
from .visibility import Visibility

if TYPE_CHECKING:
    from typing import Sequence

_OF_A_TURN, _OF_A_RANGE = 5600, 20_000  # Characters.
_OF_ITS_START, _OF_ITS_REPLY, _AROUND_THE_HIT = 900, 1500, 1500  # The rest is for passages that are like the hit.
_LONGEST_LINE = 1500
_MOST_TRIED = 60  # Passages.


@value
class Shown:
    item: Item
    file: str  # Another project's has its whole path.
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
        path = context.store.path(item.document.file) if context.asked_from else item.document.file
        name, line, is_a_spot = file if asked else path, asked or item.line, asked or place.isalnum()
        blocks = log.blocks(lines) if item.document.role == "session" and is_a_spot and not ranged else []
        turn = next((each for each in reversed(blocks) if each.first <= line), None)
        start, stop = 0, len(lines)
        if ranged:
            start, stop = max(asked, 1) - 1, min(max(asked, int(ranged[2])), stop)
        elif turn:
            start, stop = turn.first - 1, turn.last
        elif is_a_spot and item.passage and not item.passage.is_property and item.document.role != "workflow":
            start, stop = markdown.section_around(lines, line - 1)
        shown = Shown(item, path, start + 1, "\n".join(lines[start:stop]).rstrip(), visible.superseded.get(item.id, ""))
        if ranged:
            shown.excerpt = _range(name, lines, start, stop)
        elif turn and item.passage:
            if len(shown.text) > _OF_A_TURN:
                shown.excerpt = _around(name, lines, turn, item.passage, index.passages(item.document.file))
            shown.neighbours = outline.neighbours(context, index, item.document, turn.first)
        return shown

    return with_index(context, read)


def _around(file: str, lines: list[str], turn: log.Block, hit: Passage, passages: list[Passage]) -> str:
    """How it began and ended, what stands around the hit, and, since there is no query, what is most like the hit."""
    span, at = range(turn.first - 1, turn.last), min(hit.line, turn.last) - 1
    lines = list(lines)
    for number in (number for number in span if len(lines[number]) > _LONGEST_LINE):
        middle = max(0, lines[number].find(hit.text.partition("\n")[0][-100:])) if number == at else 0
        first = max(0, middle - _LONGEST_LINE // 2)
        rest = f" … [all of this line: show {file}:{number + 1}-{number + 1}]"
        lines[number] = "> … " * bool(first) + lines[number][first : first + _LONGEST_LINE] + rest
    reply = [each for each in passages if each.turn == turn.first and each.part == ANSWER]
    outwards = sorted(span, key=lambda number: max(number - at, 2 * (at - number)))  # What came next says more.
    kept = {at, *_fitting(lines, outwards, _AROUND_THE_HIT), *_fitting(lines, span, _OF_ITS_START)}
    kept |= _fitting(lines, range(reply[0].line - 1, reply[-1].last_line) if reply else (), _OF_ITS_REPLY)
    excerpt = _with_gaps(lines, span, kept, turn)
    for passage in _most_like(hit, [each for each in passages if each.turn == turn.first])[:_MOST_TRIED]:
        more = kept.union(range(passage.line - 1, passage.last_line))
        if more != kept and len(longer := _with_gaps(lines, span, more, turn)) <= _OF_A_TURN:
            kept, excerpt = more, longer
    return f"{excerpt}\n[Of a long turn. For any of its lines: show {file}:{turn.first}-{turn.last}]"


def _most_like(hit: Passage, passages: list[Passage]) -> list[Passage]:
    """By the words that they share with it, where those that the whole turn has say little."""
    own = [set(terms(each.text)) for each in passages]
    uses, wanted = Counter(term for each in own for term in each), set(terms(hit.text))
    worth = [
        voice_of(each)
        * sum(1 / sqrt(uses[term]) for term in sorted(said & wanted))
        / sqrt(len(each.text) + _LONGEST_LINE / 10)
        for each, said in zip(passages, own)
    ]
    return [passages[at] for at in sorted(range(len(passages)), key=lambda at: -worth[at])]


def _fitting(lines: list[str], numbers: Sequence[int], room: int) -> set[int]:
    return set(numbers[: block.fitting([lines[number] for number in numbers], room)])


def _with_gaps(lines: list[str], span: range, kept: set[int], turn: log.Block) -> str:
    """A gap that ends inside a quotation says whose that is."""
    printed: list[str] = []
    shown = sorted(kept)
    for above, number in zip([span.start - 1, *shown], [*shown, span.stop]):
        between = range(above + 1, number)
        if any(lines[each].strip("> ") for each in between):
            inside = [part for part in turn.parts if part.line <= number <= part.line - 1 + part.text.count("\n")]
            printed.append(
                f"[… lines {between.start + 1}-{number}" + "".join(f"; in {part.label}" for part in inside) + "]"
            )
        else:
            printed += lines[between.start : min(number, between.start + 1)]
        printed += lines[number : min(number + 1, span.stop)]
    return "\n".join(printed).rstrip()


def _range(file: str, lines: list[str], start: int, stop: int) -> str:
    end = start + max(1, block.fitting(lines[start:stop], _OF_A_RANGE))
    rest = [f"[The rest: show {file}:{end + 1}-{stop}]"] * (end < stop)
    return "\n".join(lines[start:end] + rest).rstrip()


def _identity_file(context: Context, name: str) -> Item | None:
    """`context` cites these by name. They are not indexed, and a group does not see them."""
    store = context.store
    for path in () if context.scope.chat else store.identity_files():
        if os.path.basename(path) == name:
            return Item(reader.read(store, store.relative(path))[0])
    return None
