"""Filling a budget with the best passages, each dated and cited."""

from __future__ import annotations

from datetime import date

from ..formats import block
from ..search.query import Query
from ..search.ranking import Hit
from ..text.strings import one_line, sentences
from ..text.terms import terms

ID_LENGTH = 8
_FLOOR = 0.3  # Of the best passage's score. Weaker ones are not worth their space.
_WHOLE_UP_TO = 450  # Characters. A longer passage gives only its relevant sentences.
_SMALLEST = 60


def pack(query: Query, hits: list[Hit], budget: int, most_files: int = 0) -> tuple[str, list[Hit]]:
    """The text, and the hits that it quotes."""
    worthy = [hit for hit in hits if hit.bm25 >= _FLOOR]
    left = budget - len(_left_out(len(worthy)))
    groups: dict[tuple[str, int], list[tuple[Hit, str]]] = {}
    misses = 0
    for hit in worthy:
        key = hit.document.file, hit.day
        if key not in groups and len(groups) == most_files > 0:
            continue
        group = groups.get(key, [])
        before = len(_render(group)) + 1 if group else 0
        frame = len(_render([*group, (hit, "")])) + 1 - before
        text = _excerpt(query, hit, left - frame)
        cost = len(_render([*group, (hit, text)])) + 1 - before
        if text and cost <= left:
            groups[key] = [*group, (hit, text)]
            left -= cost
        elif (misses := misses + 1) > 8:
            break
    quoted = [hit for group in groups.values() for hit, _ in group]
    parts = [_render(group) for group in groups.values()]
    notice = _left_out(len(worthy) - len(quoted))
    return "\n".join(parts + [notice] * (len(quoted) < len(worthy) and len(notice) <= budget)), quoted


def _left_out(count: int) -> str:
    return f"({count} more left out: `search`, `show ID`)"


def _render(group: list[tuple[Hit, str]]) -> str:
    """A heading that cites the first passage, then the passages in the file's order."""
    ordered = sorted(group, key=lambda item: item[0].passage.line)
    first = ordered[0][0]
    document, day = first.document, str(date.fromordinal(first.day))
    about = [
        f"## {document.file}:{first.passage.line}",
        "" if day in document.file else day,
        f"[{document.id[:ID_LENGTH]}]" if document.id else "",
        "(shared)" if document.owner.shared else "",
        f"({first.relation})" if first.relation else "",
    ]
    lines, section = [block.inline(" ".join(filter(None, about)))], ""
    for hit, text in ordered:
        passage = hit.passage
        if passage.heading and passage.heading != section:
            lines.append(f"In: {block.inline(one_line(passage.heading, 160))}")
        section = passage.heading
        place = "" if hit is first else f":{passage.line} "
        label = "" if document.id else f"[{passage.id[:ID_LENGTH]}] "
        lines.append(f"- {place}{label}{text}")
    return "\n".join(lines)


def _excerpt(query: Query, hit: Hit, room: int) -> str:
    whole = block.quote(hit.passage.text)
    limit = min(room, _WHOLE_UP_TO if hit.bm25 < 0.8 else room)
    if len(whole) <= limit:
        return whole
    if limit < _SMALLEST:
        return ""
    parts = sentences(hit.passage.text)
    worth = [sum(query.weights.get(term, 0.0) for term in sorted(set(terms(part)))) for part in parts]
    kept: dict[int, str] = {}
    for at in sorted(range(len(parts)), key=lambda at: -worth[at]):
        size = sum(len(part) + 3 for part in kept.values()) + 2
        if size + len(parts[at]) + 2 <= limit or not kept:
            kept[at] = one_line(parts[at], limit - 4)
    pieces = [kept.get(at, "…") for at in range(len(parts)) if at in kept or at == 0 or at - 1 in kept]
    return block.inline(" ".join(pieces))
