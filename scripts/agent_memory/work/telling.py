"""One record in so many characters. Pure."""

from __future__ import annotations

from ..formats import block
from ..formats.record import CUT_OFF, SECTIONS, Record
from ..formats.session_log import ASSISTANT
from ..language import prompts
from ..text import clock
from ..text.strings import clip, one_line
from ..value import value
from . import excerpts
from .excerpts import clipped, size
from .transitions import as_objective
from .turn import title_of

# The most of the budget that each part takes. The plan and the messages share the rest.
_SECTION, _OPEN, _DECISIONS = 0.25, 0.4, 0.2
_ALL_REQUESTS = 0.38  # With the objective and the latest one.
_EDITED, _READ, _FAILURE, _OUTCOMES = 0.18, 0.18, 0.1, 0.06
_FOR_MESSAGES, _FOR_MESSAGES_COMPACTED = 0.25, 0.4  # At least. A host's summary keeps the files, and drops the wording.
_REQUEST_LENGTH = 400
_LEAST_ROOM = 100  # In less, an excerpt says nothing.


@value
class Occasion:
    title: str = "Work state"
    brief: bool = False  # If the record left nothing open, a few lines will do.
    compacted: bool = False  # The model has the host's summary of this very session.
    conversation: bool = True  # Without it, only the objective and what was decided, edited and left open.
    most_messages: int = 100


class _Page:
    """Parts are given room in the order of their worth, and shown in the order of their places."""

    def __init__(self, budget: int, *places: str) -> None:
        self._budget = budget
        self._parts: dict[str, list[str]] = {place: [] for place in places}
        self.held_back = 0

    def room(self, share: float = 1) -> int:
        return min(int(self._budget * share), self._budget - self.held_back - size(self.lines()))

    def add(self, place: str, lines: list[str]) -> None:
        self._parts[place] += excerpts.fitting(lines, self.room())

    def lines(self) -> list[str]:
        return [line for part in self._parts.values() for line in part]


def lead(record: Record, budget: int, occasion: Occasion, warnings: list[str]) -> list[str]:
    page = _Page(budget, "sections", "requests", "open", "plan", "acts", "messages")
    page.add("sections", [_heading(occasion.title, record), *warnings])
    _add_sections(page, record.checkpoint)
    latest = _latest_request(record)
    if latest and page.room() >= _LEAST_ROOM:  # It may have taken the objective further.
        page.add("sections", [f"Latest request: {clipped(latest, min(page.room(_SECTION), _REQUEST_LENGTH))}"])
    captured = {"objective": record.objective, "step": record.step, "blockers": record.blockers}
    if record.step in (record.objective, *record.open_items[:1]):
        del captured["step"]
    _add_sections(page, {name: text for name, text in captured.items() if name not in record.checkpoint})
    page.add("open", _open_items(record, page.room(_OPEN)))
    page.add("open", results(record, page.room(_OPEN)))
    decisions = record.all_decisions[::-1]
    page.add("sections", excerpts.evenly("Key Decisions, newest first:", decisions, page.room(_DECISIONS)))
    if not occasion.conversation:
        page.add("acts", excerpts.paths("Edited:", record.edited[::-1], page.room(_EDITED)))
        return page.lines()
    for_messages = _FOR_MESSAGES_COMPACTED if occasion.compacted else _FOR_MESSAGES
    page.held_back = min(int(budget * for_messages), size([message.text for message in record.messages]))
    said = [latest] if "objective" in record.checkpoint else [latest, record.objective]
    others = [request for request in record.requests if request not in said and as_objective(request) not in said]
    for_requests = int(budget * _ALL_REQUESTS) - size([text[:_REQUEST_LENGTH] for text in said])
    page.add("requests", _requests("Other requests, newest first:", others, min(page.room(), for_requests)))
    _add_acts(page, record)
    page.held_back = 0
    for_plan = min(len(record.plan), page.room() // (2 if _plan_is_current(record) else 3))
    page.add("messages", _messages(record, page.room() - for_plan, occasion))
    page.add("plan", _plan(record, page.room()))
    if not occasion.compacted:
        page.add("plan", _text("The host's summary at its last compaction:", record.summary, page.room()))
    return page.lines()


def earlier(record: Record, budget: int, told: list[str]) -> list[str]:
    """Its open items are not listed: the record that followed it knows which of them are open still."""
    page, text = _Page(budget, "all"), "\n".join(told)
    page.add("all", [_heading("Earlier", record)])
    if page.room() < _LEAST_ROOM:
        return []
    requests = [
        request for request in record.requests if f": {block.quote(as_objective(request))}\n" not in f"{text}\n"
    ]
    page.add("all", _requests("Requests, newest first:", requests, page.room() * 2 // 3))
    decided = [decision for decision in record.all_decisions[::-1] if block.inline(decision) not in text]
    page.add("all", excerpts.listed("Decided then:", decided, page.room() // 2))
    edited = [path for path in record.edited[::-1] if path not in text]
    page.add("all", excerpts.paths("Edited:", edited, page.room() // 2))
    if _plan_is_current(record):
        page.add("all", _plan(record, page.room() // 2))
    if record.messages and record.messages[-1].speaker == ASSISTANT:
        page.add("all", _text("Last reply:", record.messages[-1].text, page.room()))
    return page.lines() if len(page.lines()) > 1 else []


def results(record: Record, room: int) -> list[str]:
    unstamped = [result.partition("] ")[2] or result for result in record.results]
    return excerpts.evenly("Unsurfaced Results:", unstamped, room)


def _heading(title: str, record: Record) -> str:
    note = "; its last turn had not ended" if record.status == CUT_OFF else ""
    return block.inline(f"## {title} ({record.file}:1, updated {clock.age(record.updated)}{note})")


def _add_sections(page: _Page, sections: dict[str, str]) -> None:
    for name, title in SECTIONS.items():
        room = min(page.room() - len(title) - len(": \n"), max(page.room(_SECTION), 2 * _LEAST_ROOM))
        if name != "decisions" and sections.get(name) and room > _LEAST_ROOM // 2:
            quoted = block.quote(clip(sections[name], room))
            page.add("sections", [f"{title}: {quoted if len(quoted) <= room else clipped(sections[name], room)}"])


def _latest_request(record: Record) -> str:
    """Empty if the objective shows it."""
    latest = next((request for request in reversed(record.requests) if not prompts.names_no_topic(request)), "")
    return "" if as_objective(latest) == record.section("objective") else latest


def _requests(title: str, requests: list[str], room: int) -> list[str]:
    """A request opens with its subject, so the end is what goes. A bare go-ahead tells nothing."""
    telling = [request for request in dict.fromkeys(requests[::-1]) if not prompts.names_no_topic(request)]
    length = min(_REQUEST_LENGTH, max(room // 3, _LEAST_ROOM))
    return excerpts.listed(title, [one_line(request, length) for request in telling], room)


def _open_items(record: Record, room: int) -> list[str]:
    items = record.open_items
    title = "Also open:" if "next" in record.checkpoint else "Next Action:"
    lines = [f"{title} {block.inline(items[0])}"] if len(items) == 1 else excerpts.evenly(title, items, room)
    if record.todos_left_behind:
        lines.append("(The to-do list was last updated before the latest request, so some of it may be done.)")
    left_by_others = [item.text for item in record.earlier_items]
    return lines + excerpts.evenly("Left open by an earlier session:", left_by_others, (room - size(lines)) // 2)


def _add_acts(page: _Page, record: Record) -> None:
    page.add("acts", excerpts.paths("Edited:", record.edited[::-1], page.room(_EDITED)))
    page.add("acts", excerpts.paths("Read:", record.read[::-1], page.room(_READ)))
    if record.failure and page.room(_FAILURE) >= _LEAST_ROOM:
        command, _, output = record.failure.partition("\n")
        line = one_line(command, page.room(_FAILURE) // 3)
        page.add("acts", [block.inline(f"Last failed command: {line} → {output[-page.room(_FAILURE) * 2 // 3 :]}")])
    page.add("acts", excerpts.listed("Wishes:", record.wishes[::-1], page.room(_OUTCOMES)))
    page.add("acts", excerpts.listed("Completed:", record.outcomes[::-1], page.room(_OUTCOMES)))


def _messages(record: Record, room: int, occasion: Occasion) -> list[str]:
    title = "## Latest messages" if occasion.compacted else "Last exchanges:"
    latest = record.messages[-occasion.most_messages :] if occasion.most_messages else []
    if not any(message.speaker == ASSISTANT for message in latest):
        return []  # The requests are quoted above.
    lines = excerpts.conversation(latest, room - len(title) - 1)
    return [title, *lines] if lines else []


def _plan_is_current(record: Record) -> bool:
    return bool(record.plan) and record.objective == title_of(record.plan)


def _plan(record: Record, room: int) -> list[str]:
    return _text("Approved plan:" if _plan_is_current(record) else "Plan approved earlier:", record.plan, room)


def _text(title: str, text: str, room: int) -> list[str]:
    room -= len(title) + len(" \n")
    return [f"{title} {excerpts.opening(text, room)}"] if text and room >= min(_LEAST_ROOM, len(text)) else []
