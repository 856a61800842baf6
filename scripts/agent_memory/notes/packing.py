"""Filling a budget with the best passages, each dated and cited."""

from __future__ import annotations

from datetime import date

from ..formats import block
from ..formats.document import TOOL_CALLS
from ..formats.ground import told
from ..search.passage import HUMAN, Passage
from ..search.query import Query
from ..search.ranking import Hit
from ..store.layout import is_global
from ..text.strings import one_line, sentences
from ..text.terms import terms
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Iterable

ID_LENGTH = 8
_QUESTION = 200  # Characters, where its answer follows.
_WHOLE_UP_TO = 450  # Characters. A longer passage gives only its relevant sentences.
_STRONG = 0.8  # Of the best passage's score. Such a passage stays whole if it fits.
_SMALLEST = 60  # Characters. A shorter excerpt says nothing.
_MOST_MISSES = 8  # Passages that did not fit. After that, the budget counts as full.
_HEADING_WIDTH = 160
_GAP = "…"


def pack(query: Query, quotes: Iterable[list[Hit]], count: int, budget: int, most_files: int) -> tuple[str, list[Hit]]:
    """The text, and the hits in it. A quote's passages go in together or not at all. There are `count` quotes."""
    left = budget - len(_left_out(count))
    groups: dict[tuple[str, int, tuple[str, ...]], list[tuple[Hit, str]]] = {}
    misses = 0
    for quote in quotes:
        count -= 1
        if not quote:
            continue
        file = quote[0].document.file
        key = file, quote[0].day, tuple(quote[0].stale)
        group = groups.get(key, [])
        new = [hit for hit in quote if not any(_covers(other.passage, hit.passage) for other, _ in group)]
        if new and most_files and len({file, *(name for name, _, _ in groups)}) > most_files:
            count += 1
        elif grown := _grown(query, group, new, left + (size := _size(group)), is_exchange=len(quote) > 1):
            left -= _size(grown) - size
            groups[key] = grown
        else:
            count, misses = count + 1, misses + 1
            if misses > _MOST_MISSES or left < _SMALLEST:
                break
    parts = [_render(group) for group in groups.values()]
    if count and len(_left_out(count)) <= budget:
        parts.append(_left_out(count))
    return "\n".join(parts), [hit for group in groups.values() for hit, _ in group]


def _covers(quoted: Passage, other: Passage) -> bool:
    """A lead-in is quoted with the passages that follow it. A long line holds several passages."""
    return quoted.line <= other.line <= quoted.last_line and other.text in quoted.text


def _grown(
    query: Query, group: list[tuple[Hit, str]], new: list[Hit], room: int, is_exchange: bool
) -> list[tuple[Hit, str]]:
    """Empty if they do not fit."""
    grown = list(group)
    for hit in new:
        left = room - _size([*grown, (hit, "")])
        asks = is_exchange and hit.passage.speaker in HUMAN
        text = _excerpt(query, hit, min(left // 2, _QUESTION) if asks else left)
        if not text or len(text) > left:
            return []
        grown.append((hit, text))
    return grown


def _size(group: list[tuple[Hit, str]]) -> int:
    """With its line end."""
    return len(_render(group)) + 1 if group else 0


def _left_out(count: int) -> str:
    return f"({count} more left out: `search`, `show ID`)"


def _render(group: list[tuple[Hit, str]]) -> str:
    """A heading that cites the first passage, then the passages: facts best first, and others in the file's order."""
    document = group[0][0].document
    are_facts = document.role in ("curated", "log")
    ordered = group if are_facts else sorted(group, key=lambda item: item[0].passage.line)
    first, _ = ordered[0]
    day = str(date.fromordinal(first.day))
    about = [
        f"## {document.file}:{first.passage.line}",
        "" if day in document.file else day,
        f"[{document.id[:ID_LENGTH]}]" if document.id else "",
        "(global)" if is_global(document.file) else "",
        "(shared)" if document.owner.shared else "",
        f"({first.relation})" if first.relation else "",
        f"({told(first.stale)})" if first.stale else "",
    ]
    lines = [block.inline(" ".join(filter(None, about)))]
    section = ""
    for hit, text in ordered:
        passage = hit.passage
        if passage.heading not in ("", section, TOOL_CALLS):
            lines.append(f"In: {block.inline(one_line(passage.heading, _HEADING_WIDTH))}")
        section = passage.heading
        place = "" if hit is first else f":{passage.line} "
        label = "" if document.id else f"[{passage.id[:ID_LENGTH]}] "
        lines.append(f"- {place}{label}{f'{TOOL_CALLS}: ' * (passage.heading == TOOL_CALLS)}{text}")
    return "\n".join(lines)


def _excerpt(query: Query, hit: Hit, room: int) -> str:
    whole = block.quote(hit.passage.text)
    limit = room if hit.bm25 >= _STRONG else min(room, _WHOLE_UP_TO)
    if len(whole) <= limit:
        return whole
    if limit < _SMALLEST:
        return ""
    return block.inline(_best_sentences(query, hit.passage.text, limit))


def _best_sentences(query: Query, text: str, limit: int) -> str:
    """In their own order, with one mark for each run that is left out. The best is kept even if it must be cut."""
    parts = sentences(text)
    worth = [sum(query.weights.get(term, 0.0) for term in sorted(set(terms(part)))) for part in parts]
    room = limit - len(f"{_GAP}  {_GAP}")  # Either end may get a mark.
    left = room
    kept: dict[int, str] = {}
    for at in sorted(range(len(parts)), key=lambda at: -worth[at]):
        if len(parts[at]) <= left or not kept:
            kept[at] = one_line(parts[at], room)
            left -= len(f"{kept[at]} {_GAP} ")
    pieces = []
    for at in range(len(parts)):
        if at in kept:
            pieces.append(kept[at])
        elif at == 0 or at - 1 in kept:
            pieces.append(_GAP)
    return " ".join(pieces)
