"""Hits as text and as JSON. A search's list and a block's notes differ only in their headings and bullets."""

from __future__ import annotations

from datetime import date
from functools import partial

from ..recall import block
from ..recall.ground import stale_mark
from ..store.layout import is_global
from ..text import one_line
from ..value import TYPE_CHECKING, replace
from . import document as parts
from .document import PARTIES, TOOL, UNDONE, Passage
from .quoting import Quote, Quotes, source_of, words_of
from .ranking import Hit

if TYPE_CHECKING:
    from typing import Callable

ID_LENGTH = 8
ROOM = 4000  # Characters of a search,
_ROOM_OF_A_HIT = 800  # unless more hits are asked for.
_LEAST_OF_A_HIT = 600  # Kept free for each of the first hits, with its heading and later turns.
_KIND_LINE = len("[Session]\n")
_REQUEST_WIDTH, _LATER_REQUEST_WIDTH, _OUTCOME_WIDTH = 220, 60, 160
_HEADING_WIDTH = 160
_SUMMARY_WIDTH = 120
_DECIMALS = 4
_LABELS = {
    parts.REQUEST: "User", parts.PASTED: "User", parts.ANSWER: "Assistant", parts.MID_TURN: "Mid-turn",
    parts.ANNOUNCEMENT: "Mid-turn", parts.PLAN: "Plan", parts.REPORT: "Subagent", parts.COMMAND: "Ran",
    parts.FAILED: "Failed", parts.OUTPUT: "Output", parts.ERROR: "Error", parts.LISTED: "Tools",
}  # fmt: skip


def as_list(hits: list[Hit], room: int, explain: bool, projects: dict[str, str]) -> tuple[str, list[Quote]]:
    """For a search. Each hit gets its best passage before any gets more. `projects` has the folder of each file."""
    entry = partial(_entry, explain=explain, projects=projects)
    promised = hits[: ROOM // _ROOM_OF_A_HIT]
    kinds = sum(one.document.kind != other.document.kind for one, other in zip(hits, hits[1:])) + 1
    room -= kinds * _KIND_LINE + len(_too_many(len(hits), len(hits))) * (len(hits) > len(promised))
    quotes = Quotes(room, lambda quote: len(entry(len(hits), quote, _ids_of(promised))) + 1)
    shown = [hit for rank, hit in enumerate(hits, 1) if quotes.open(hit, len(promised[rank:]) * _LEAST_OF_A_HIT)]
    for hit in sorted(shown + [other for hit in shown for other in hit.others], key=lambda hit: -hit.combined):
        if quotes.is_full:
            break
        quotes.add(hit)
    lines, kind, told = [], "", _ids_of(shown)
    for rank, quote in enumerate(quotes.by_source.values(), 1):
        lines += [f"[{quote.hit.document.kind.title()}]"] * (quote.hit.document.kind != kind)
        lines.append(entry(rank, quote, told))
        kind = quote.hit.document.kind
    lines += [_too_many(len(hits) - len(shown), len(hits))] * (len(shown) < len(hits))
    return "\n".join(lines), list(quotes.by_source.values())


def _too_many(left_out: int, found: int) -> str:
    return f"({left_out} more left out: narrow the search, or pass --top {found})"


def _ids_of(hits: list[Hit]) -> dict[object, str]:
    return {source_of(hit): hit.id for hit in reversed(hits)}


def room_for(top: int) -> int:
    return max(ROOM, _ROOM_OF_A_HIT * top)


def as_notes(
    hits: list[Hit], room: int, most: int, known: str, ended: Callable[[Hit], Hit], of_an_ending: int
) -> tuple[str, list[Hit]]:
    """For a block: the text, and a hit for each passage in it. With `most`, of no more notes and turns than that.

    With `of_an_ending`, a turn is only pointed to, with so many characters of how it ended.
    """
    quotes = Quotes(room - len(_left_out(len(hits))), lambda quote: len(_note(quote, {})) + 1, known)
    sources: set[tuple[str, int]] = set()
    left_out = 0
    for hit in hits:
        is_one_too_many = most and len(sources | {hit.source}) > most
        is_an_ending = of_an_ending and hit.passage.part in (parts.ANSWER, parts.PLAN)
        add: Callable[[Hit], bool] = partial(quotes.point_to, room=of_an_ending) if is_an_ending else quotes.add
        left_out += is_one_too_many or quotes.is_full or not add(ended(hit))
        sources = {quote.hit.source for quote in quotes.by_source.values()}
    told = _ids_of([quote.hit for quote in quotes.by_source.values()])
    notes = [_note(quote, told) for quote in quotes.by_source.values()]
    notes += [_left_out(left_out)] if left_out and len(_left_out(left_out)) <= room else []
    quoted = [
        replace(quote.hit, passage=each) for quote in quotes.by_source.values() for each in quote.passages.values()
    ]
    return "\n".join(notes), quoted


def _left_out(count: int) -> str:
    return f"({count} more left out: `search`, `show ID`)"


def _marks(hit: Hit) -> list[str]:
    document = hit.document
    marks = {
        f"corrected {document.corrected}": document.corrected,
        "global": is_global(document.file),
        "shared": document.owner.shared,
        "scripted": document.scripted,
        hit.relation: hit.relation,
    }
    return [block.inline(mark) for mark, applies in marks.items() if applies]


def _entry(rank: int, quote: Quote, told: dict[object, str], explain: bool, projects: dict[str, str]) -> str:
    hit = quote.hit
    place = block.inline(f"{hit.document.file}:{hit.passage.line}")
    marks = "".join(f" [{mark}]" for mark in _marks(hit))
    lines = [f"{rank}. {place}  {date.fromordinal(hit.day)}  id {hit.id}  score {hit.combined * hit.fit:.2f}{marks}"]
    if project := projects.get(hit.document.file):
        lines.append(f"  Project: {block.inline(project)}")
    lines += [f"  {UNDONE}"] * hit.passage.is_undone
    lines += _body(quote, "  ", "| ", hit.passage.line, with_ids=len(quote.passages) > 1)
    lines += [f"  {_later(later, told, by_place=bool(projects))}" for later in hit.later]
    lines += [f"  ({block.inline(stale_mark(hit.stale))})"] if hit.stale else []
    if explain:
        lines.append("  " + "  ".join(f"{name} {size:.2f}" for name, size in signals_of(hit).items() if size))
    return "\n".join(lines)


def _note(quote: Quote, told: dict[object, str]) -> str:
    hit, first = quote.hit, quote.in_order()[0]
    day = str(date.fromordinal(hit.day))
    about = [
        f"## {hit.document.file}:{first.line}",
        "" if day in hit.document.file else day,
        f"[{hit.id[:ID_LENGTH]}]" if hit.document.id or first.turn else "",
        *(f"({mark})" for mark in _marks(hit)),
        f"({stale_mark(hit.stale)})" if hit.stale else "",
    ]
    lines = [block.inline(" ".join(filter(None, about))), *_body(quote, "", "- ", first.line, with_ids=True)]
    return "\n".join(lines + [_later(later, told) for later in hit.later])


def _body(quote: Quote, margin: str, bullet: str, cited: int, with_ids: bool) -> list[str]:
    """A turn has one id and begins with its request. A note's passages have their own lines and ids."""
    passages = quote.in_order()
    request = quote.hit.request
    if request and id(request) not in quote.passages:
        passages.insert(0, replace(request, text=one_line(request.text, _REQUEST_WIDTH)))
    lines: list[str] = []
    for above, passage in zip([None, *passages], passages):
        if passage.heading not in ("", above and above.heading) and passage.part not in _LABELS:
            lines.append(f"{margin}In: {block.inline(one_line(passage.heading, _HEADING_WIDTH))}")
        start = ""
        if not passage.turn:
            start = f":{passage.line} " * (passage.line != cited)
            start += f"[{passage.id[:ID_LENGTH]}] " * (with_ids and bool(passage.id))
        text = _labelled(passage, above) if passage.part in _LABELS else passage.text
        lines.append(f"{margin}{bullet}{start}{block.quote(text)}")
    return lines


def _labelled(passage: Passage, above: Passage | None) -> str:
    """Unless it goes straight on from the one above, so a label also shows that something is left out."""
    words, label = words_of(passage), _LABELS[passage.part]
    if above and _LABELS.get(above.part) == label and words == passage.text:
        blank_lines = 0 if passage.speaker == TOOL else 1
        if passage.line <= above.last_line + blank_lines + 1:
            return words
    return f"{label}: {words}"


def _later(later: Hit, told: dict[object, str], by_place: bool = False) -> str:
    """`told` has the id of each turn whose outcome the reader gets anyway. This one is added."""
    day, source = date.fromordinal(later.day), source_of(later)
    if source in told:
        return f"Later, on {day} [{told[source][:ID_LENGTH]}]: that turn is printed too."
    told[source] = later.id
    name = f"{later.document.file}:{later.passage.line}" if by_place else later.id[:ID_LENGTH]
    asked = f", asked “{one_line(words_of(later.request), _LATER_REQUEST_WIDTH)}”" if later.request else ""
    return block.inline(f"Later, on {day} [{name}]{asked}: {one_line(words_of(later.passage), _OUTCOME_WIDTH)}")


def signals_of(hit: Hit) -> dict[str, float]:
    signals = {**hit.signals, "bm25": hit.bm25, "weight": hit.weight, "overlap": hit.overlap, "fit": hit.fit}
    return {name: round(size, _DECIMALS) for name, size in signals.items()}


def summary_of(hit: Hit) -> str:
    return one_line(hit.document.title if hit.document.id else hit.passage.text, _SUMMARY_WIDTH)


def as_json(hit: Hit, explain: bool = False) -> dict[str, object]:
    document = hit.document
    return {
        "id": hit.id,
        "file": document.file,
        "line": hit.passage.line,
        "text": hit.passage.text,
        "date": str(date.fromordinal(hit.day)),
        "kind": document.kind,
        "summary": summary_of(hit),
        "bm25": round(hit.bm25, _DECIMALS),
        "combined": round(hit.combined * hit.fit, _DECIMALS),
        "weight": round(hit.weight, _DECIMALS),
        "shared": document.owner.shared,
        "tags": document.tags,
        "global": is_global(document.file),
        "stale": hit.stale,
        **({"corrected": document.corrected} if document.corrected else {}),
        **({"signals": signals_of(hit)} if explain else {}),
    }


def turn_as_json(hit: Hit, quotes: list[Quote]) -> dict[str, object]:
    """What a search adds for a hit in a session."""
    if not hit.passage.turn:
        return {}
    printed = next((quote.in_order() for quote in quotes if quote.hit.source == hit.source), [hit.passage])
    by = {speaker: party for party, speakers in PARTIES.items() for speaker in speakers}
    return {
        "session": hit.document.session or None,
        "request": words_of(hit.request) if hit.request else None,
        "passages": [{"line": each.line, "by": by.get(each.speaker), "text": words_of(each)} for each in printed],
        "later": [
            {"id": each.id, "date": str(date.fromordinal(each.day)), "text": words_of(each.passage)}
            for each in hit.later
        ],
    }
