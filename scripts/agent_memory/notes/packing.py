"""Filling a budget with the best passages, each dated and cited."""

from __future__ import annotations

from datetime import date

from ..formats import block
from ..search.query import Query
from ..search.ranking import Hit
from ..store.layout import is_global
from ..text.strings import one_line, sentences
from ..text.terms import terms

ID_LENGTH = 8
_FLOOR = 0.3  # Of the best passage's score. Weaker ones are not worth their space.
_WHOLE_UP_TO = 450  # Characters. A longer passage gives only its relevant sentences.
_STRONG = 0.8  # Of the best passage's score. Such a passage stays whole if it fits.
_SMALLEST = 60  # Characters. A shorter excerpt says nothing.
_MOST_MISSES = 8  # Passages that did not fit. After that, the budget counts as full.
_HEADING_WIDTH = 160
_GAP = "…"


def pack(query: Query, hits: list[Hit], budget: int, most_files: int = 0) -> tuple[str, list[Hit]]:
    """The text, and the hits that it quotes."""
    worthy = [hit for hit in hits if hit.bm25 >= _FLOOR]
    left = budget - len(_left_out(len(worthy)))
    groups: dict[tuple[str, int], list[tuple[Hit, str]]] = {}
    misses = 0
    for hit in worthy:
        key = hit.document.file, hit.day
        if most_files and len(groups) == most_files and key not in groups:
            continue
        group = groups.get(key, [])
        before = _size(group)
        frame = _size([*group, (hit, "")]) - before
        text = _excerpt(query, hit, left - frame)
        cost = _size([*group, (hit, text)]) - before
        if text and cost <= left:
            groups[key] = [*group, (hit, text)]
            left -= cost
        else:
            misses += 1
            if misses > _MOST_MISSES:
                break
    quoted = [hit for group in groups.values() for hit, _ in group]
    parts = [_render(group) for group in groups.values()]
    notice = _left_out(len(worthy) - len(quoted))
    if len(quoted) < len(worthy) and len(notice) <= budget:
        parts.append(notice)
    return "\n".join(parts), quoted


def _size(group: list[tuple[Hit, str]]) -> int:
    """With its line end."""
    return len(_render(group)) + 1 if group else 0


def _left_out(count: int) -> str:
    return f"({count} more left out: `search`, `show ID`)"


def _render(group: list[tuple[Hit, str]]) -> str:
    """A heading that cites the first passage, then the passages in the file's order."""
    ordered = sorted(group, key=lambda item: item[0].passage.line)
    first, _ = ordered[0]
    document = first.document
    day = str(date.fromordinal(first.day))
    about = [
        f"## {document.file}:{first.passage.line}",
        "" if day in document.file else day,
        f"[{document.id[:ID_LENGTH]}]" if document.id else "",
        "(global)" if is_global(document.file) else "",
        "(shared)" if document.owner.shared else "",
        f"({first.relation})" if first.relation else "",
    ]
    lines = [block.inline(" ".join(filter(None, about)))]
    section = ""
    for hit, text in ordered:
        passage = hit.passage
        if passage.heading and passage.heading != section:
            lines.append(f"In: {block.inline(one_line(passage.heading, _HEADING_WIDTH))}")
        section = passage.heading
        place = "" if hit is first else f":{passage.line} "
        label = "" if document.id else f"[{passage.id[:ID_LENGTH]}] "
        lines.append(f"- {place}{label}{text}")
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
