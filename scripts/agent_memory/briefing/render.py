"""The briefing: telling a model what was going on, from the records, in so many characters."""

from __future__ import annotations

import os
import re

from .. import clock, markdown
from ..recall import block
from ..sessions import prompts
from ..sessions.events import title_of
from ..sessions.log import ASSISTANT, SECTIONS, USER
from ..store.context import Context
from ..text import clip, one_line
from ..value import replace, value
from .record import ANSWERED, CUT_OFF, DONE, Message, Record, as_objective, faded
from .records import Records

_NUMBERED = r"(?m)^[\s#*]{0,6}\d{1,2}[.)、]|^\| ?\d{1,2} ?\|"
_SHORTEST_LINE = 30
_LABEL = len(f"- {ASSISTANT}: \n")
_REPLY_LENGTH = 700
_REQUEST_CUE_LENGTH = 60  # A request is quoted in its own list. Among the replies it only says what they answer.

# The most of the budget that each part takes. The plan and the messages share the rest.
_SECTION, _OPEN, _DECISIONS = 0.25, 0.4, 0.2
_ALL_REQUESTS = 0.38  # With the objective and the latest one.
_EDITED, _READ, _FAILURE, _OUTCOMES = 0.18, 0.18, 0.1, 0.06
_FOR_MESSAGES, _FOR_MESSAGES_COMPACTED = 0.25, 0.4  # At least. A host's summary keeps the files, and drops the wording.
_REQUEST_LENGTH = 400
_LEAST_ROOM = 100  # In less, an excerpt says nothing.

BUDGET = 3200 - block.OVERHEAD
_BRIEF_BUDGET = 600 - block.OVERHEAD  # For a session that left nothing open.
_BRIEF_OBJECTIVE, _BRIEF_REQUEST, _BRIEF_REPLY, _BRIEF_EDITED = 120, 80, 180, 90
_FOR_OTHERS = 0.2  # Of the budget, at most.
_FOR_SAME_WORK = 0.3  # Kept for an earlier session that had the same objective.
_MOST_EARLIER = 20
_MOST_OTHERS = 4
_OTHERS_HOURS = 24
_OBJECTIVE_IN_A_LINE, _NEXT_IN_A_LINE = 140, 100
_SHORT_HASH = 7
_BRANCH_LENGTH = 80


def _size(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _fitting(lines: list[str], room: int) -> list[str]:
    """The first lines that fit."""
    kept: list[str] = []
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            break
        kept.append(line)
    return kept


def _listed(title: str, items: list[str], room: int) -> list[str]:
    """As many items as fit, and how many did not."""
    lines = [f"- {block.inline(item)}" for item in items]
    if _size([title, *lines]) > room:
        lines = _fitting(lines, room - len(title) - len("(99 more)") - 2)
        lines += [f"({len(items) - len(lines)} more)"] if lines else []
    return [title, *lines] if lines else []


def _evenly(title: str, items: list[str], room: int) -> list[str]:
    """All the items if they can be had, with the longest ones shortened."""
    longest = _longest_that_fits(items, room - len(title) - 1, len("- \n"))
    return _listed(title, [one_line(item, longest) for item in items], room)


def _paths(title: str, newest_first: list[str], room: int) -> list[str]:
    named = _fitting([block.inline(path) + "," for path in newest_first], room - len(title) - 1)
    return [f"{title} {' '.join(named)[:-1]}"] if named else []


def outline(text: str, room: int) -> str:
    """Quoted whole if it fits. Else a numbered list keeps each of its items, shortened, and the closing line."""
    if len(quoted := block.quote(text)) <= room:
        return quoted
    *lines, closing = _prose(text, room).split("\n")
    items = [line for line in lines if re.match(_NUMBERED, line)]
    longest = _longest_that_fits([*items, closing], room, len("\n  | "))
    quoted = block.quote("\n".join(one_line(line, longest) for line in (*items, closing)))
    return quoted if room // 2 < len(quoted) <= room else _clipped(text, room)


def _clipped(text: str, room: int) -> str:
    return block.inline(clip(one_line(_prose(text, room)), max(room, _SHORTEST_LINE)))


def _opening(text: str, room: int) -> str:
    return block.inline(one_line(_prose(text, room), max(room, _SHORTEST_LINE)))


def _prose(text: str, room: int) -> str:
    """Code, rules and emphasis go first, if the rest fills the room."""
    if len(text) <= room:
        return text
    lines = text.replace("**", "").split("\n")
    outside_code = (line for line, code in zip(lines, markdown.fenced(lines)) if not code)
    prose = "\n".join(line for line in outside_code if any(map(str.isalnum, line)))
    return prose if len(prose) >= room else text


def _longest_that_fits(lines: list[str], room: int, overhead: int) -> int:
    """The length to cut lines at. What short lines leave unused goes to the long ones."""
    lengths = sorted(map(len, lines))
    for position, length in enumerate(lengths):
        share = room // (len(lengths) - position) - overhead
        if length > share:
            return max(share, _SHORTEST_LINE)
        room -= length + overhead
    return max(lengths, default=0)


def _conversation(messages: list[Message], room: int) -> list[str]:
    """The latest messages that fit, oldest first."""
    lines: dict[int, str] = {}
    pointed_at = _pointed_at(messages)
    if pointed_at is not None:
        share = room if pointed_at == len(messages) - 1 else room // 2
        lines[pointed_at] = f"- {ASSISTANT}: {outline(messages[pointed_at].text, share - _LABEL)}"
    for at in reversed(range(len(messages))):
        message, left = messages[at], room - _size(list(lines.values())) - _LABEL
        if left < _REQUEST_CUE_LENGTH:
            break
        if message.speaker == USER:
            lines[at] = f"- {USER}: {block.inline(one_line(message.text, _REQUEST_CUE_LENGTH))}"
        elif at != pointed_at:
            length = _REPLY_LENGTH if lines else 2 * _REPLY_LENGTH
            lines[at] = f"- {ASSISTANT}: {_clipped(message.text, min(left, length))}"
    return _fitting([lines[at] for at in sorted(lines)], room)


def _pointed_at(messages: list[Message]) -> int | None:
    """The reply that "do 8 and 9" or "yes" would mean: a list or a question that ended this turn or the one before."""
    ends = [at for at in range(len(messages)) if at + 1 == len(messages) or messages[at + 1].speaker == USER]
    for at in reversed(ends[-2:]):
        text = messages[at].text
        is_a_list = re.search(_NUMBERED, text) or "\n- " in text
        if messages[at].speaker == ASSISTANT and (is_a_list or prompts.ends_in_a_question(text)):
            return at
    return None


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
        return min(int(self._budget * share), self._budget - self.held_back - _size(self.lines()))

    def add(self, place: str, lines: list[str]) -> None:
        self._parts[place] += _fitting(lines, self.room())

    def lines(self) -> list[str]:
        return [line for part in self._parts.values() for line in part]


def _of_finished(record: Record, budget: int, title: str) -> list[str]:
    """When and where, what was asked, and how it ended. Few such briefings are of any use, so it is a pointer."""
    page, last = _Page(budget, "asked", "ended", "besides"), record.messages[-1]
    reply = last.text if last.speaker == ASSISTANT and record.status != CUT_OFF else ""
    page.add("asked", [_heading(title, record)])
    page.held_back = min(len(reply), _LEAST_ROOM)
    for label, text, most in (
        ("Objective", record.objective, _BRIEF_OBJECTIVE),
        ("Latest request", _latest_request(record), _BRIEF_REQUEST),
    ):
        room = min(most, page.room() - len(f"{label}: \n"))
        page.add("asked", [f"{label}: {_opening(text, room)}"] if text else [])
    page.add("besides", _paths("Edited:", record.edited[::-1], min(page.room(), _BRIEF_EDITED)))
    page.held_back = 0
    room = min(_BRIEF_REPLY, page.room() - len("Last reply: \n"))
    page.add("ended", [f"Last reply: {_clipped(reply, room)}"] if reply else [])
    for label, stated in (("Wishes:", record.wishes), ("Decided:", record.decisions)):
        untold = [text for text in stated[::-1] if block.inline(text) not in "".join(page.lines())]
        page.add("besides", _listed(label, untold, page.room()))
    return page.lines()


def _of_lead(record: Record, budget: int, occasion: Occasion, warnings: list[str]) -> list[str]:
    page = _Page(budget, "sections", "requests", "open", "plan", "acts", "messages")
    page.add("sections", [_heading(occasion.title, record), *warnings])
    _add_sections(page, record.checkpoint)
    latest = _latest_request(record)
    if latest and page.room() >= _LEAST_ROOM:  # "Implement that plan" has no subject, yet overtakes the objective.
        page.add("sections", [f"Latest request: {_clipped(latest, min(page.room(_SECTION), _REQUEST_LENGTH))}"])
    captured = {"objective": record.objective, "step": record.step, "blockers": record.blockers}
    if record.step in (record.objective, *record.open_items[:1]):
        del captured["step"]
    _add_sections(page, {name: text for name, text in captured.items() if name not in record.checkpoint})
    page.add("open", _open_items(record, page.room(_OPEN)))
    page.add("open", results(record, page.room(_OPEN)))
    decisions = record.all_decisions[::-1]
    page.add("sections", _evenly("Key Decisions, newest first:", decisions, page.room(_DECISIONS)))
    if not occasion.conversation:
        page.add("acts", _paths("Edited:", record.edited[::-1], page.room(_EDITED)))
        return page.lines()
    for_messages = _FOR_MESSAGES_COMPACTED if occasion.compacted else _FOR_MESSAGES
    page.held_back = min(int(budget * for_messages), _size([message.text for message in record.messages]))
    said = [latest] if "objective" in record.checkpoint else [latest, record.objective]
    others = [request for request in record.requests if request not in said and as_objective(request) not in said]
    for_requests = int(budget * _ALL_REQUESTS) - _size([text[:_REQUEST_LENGTH] for text in said])
    page.add("requests", _requests("Other requests, newest first:", others, min(page.room(), for_requests)))
    _add_acts(page, record)
    page.held_back = 0
    for_plan = min(len(record.plan), page.room() // (2 if _plan_is_current(record) else 3))
    page.add("messages", _messages(record, page.room() - for_plan, occasion))
    page.add("plan", _plan(record, page.room()))
    if not occasion.compacted:
        page.add("plan", _text("The host's summary at its last compaction:", record.summary, page.room()))
    return page.lines()


def _of_earlier(record: Record, budget: int, told: list[str]) -> list[str]:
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
    page.add("all", _listed("Decided then:", decided, page.room() // 2))
    edited = [path for path in record.edited[::-1] if path not in text]
    page.add("all", _paths("Edited:", edited, page.room() // 2))
    if _plan_is_current(record):
        page.add("all", _plan(record, page.room() // 2))
    if record.messages and record.messages[-1].speaker == ASSISTANT:
        page.add("all", _text("Last reply:", record.messages[-1].text, page.room()))
    return page.lines() if len(page.lines()) > 1 else []


def results(record: Record, room: int) -> list[str]:
    unstamped = [result.partition("] ")[2] or result for result in record.results.values()]
    return _evenly("Unsurfaced Results:", unstamped, room)


def _heading(title: str, record: Record) -> str:
    note = "; its last turn had not ended" if record.status == CUT_OFF else ""
    branch = f", on branch {one_line(record.branch, _BRANCH_LENGTH)}" if record.branch else ""
    return block.inline(f"## {title} ({record.file}:1, updated {clock.age(record.updated)}{branch}{note})")


def _add_sections(page: _Page, sections: dict[str, str]) -> None:
    for name, title in SECTIONS.items():
        room = min(page.room() - len(title) - len(": \n"), max(page.room(_SECTION), 2 * _LEAST_ROOM))
        if name != "decisions" and sections.get(name) and room > _LEAST_ROOM // 2:
            quoted = block.quote(clip(sections[name], room))
            page.add("sections", [f"{title}: {quoted if len(quoted) <= room else _clipped(sections[name], room)}"])


def _latest_request(record: Record) -> str:
    """Empty if the objective shows it."""
    latest = next((request for request in reversed(record.requests) if not prompts.names_no_topic(request)), "")
    return "" if as_objective(latest) == record.section("objective") else latest


def _requests(title: str, requests: list[str], room: int) -> list[str]:
    """A request opens with its subject, so the end is what goes. A bare go-ahead tells nothing."""
    telling = [request for request in dict.fromkeys(requests[::-1]) if not prompts.names_no_topic(request)]
    length = min(_REQUEST_LENGTH, max(room // 3, _LEAST_ROOM))
    return _listed(title, [one_line(request, length) for request in telling], room)


def _open_items(record: Record, room: int) -> list[str]:
    items = record.open_items
    title = "Also open:" if "next" in record.checkpoint else "Next Action:"
    lines = [f"{title} {block.inline(items[0])}"] if len(items) == 1 else _evenly(title, items, room)
    if record.todos_left_behind:
        lines.append("(The to-do list was last updated before the latest request, so some of it may be done.)")
    left_by_others = [item.text for item in record.earlier_items]
    return lines + _evenly("Left open by an earlier session:", left_by_others, (room - _size(lines)) // 2)


def _add_acts(page: _Page, record: Record) -> None:
    page.add("acts", _paths("Edited:", record.edited[::-1], page.room(_EDITED)))
    page.add("acts", _paths("Read:", record.read[::-1], page.room(_READ)))
    if record.failure and page.room(_FAILURE) >= _LEAST_ROOM:
        command, _, output = record.failure.partition("\n")
        line = one_line(command, page.room(_FAILURE) // 3)
        page.add("acts", [block.inline(f"Last failed command: {line} → {output[-page.room(_FAILURE) * 2 // 3 :]}")])
    page.add("acts", _listed("Wishes:", record.wishes[::-1], page.room(_OUTCOMES)))
    page.add("acts", _listed("Completed:", record.outcomes[::-1], page.room(_OUTCOMES)))


def _messages(record: Record, room: int, occasion: Occasion) -> list[str]:
    title = "## Latest messages" if occasion.compacted else "Last exchanges:"
    latest = record.messages[-occasion.most_messages :] if occasion.most_messages else []
    if not any(message.speaker == ASSISTANT for message in latest):
        return []  # The requests are quoted above.
    lines = _conversation(latest, room - len(title) - 1)
    return [title, *lines] if lines else []


def _plan_is_current(record: Record) -> bool:
    return bool(record.plan) and record.objective == title_of(record.plan)


def _plan(record: Record, room: int) -> list[str]:
    return _text("Approved plan:" if _plan_is_current(record) else "Plan approved earlier:", record.plan, room)


def _text(title: str, text: str, room: int) -> list[str]:
    room -= len(title) + len(" \n")
    return [f"{title} {_opening(text, room)}"] if text and room >= min(_LEAST_ROOM, len(text)) else []


def briefing(records: Records, lead: Record | None, budget: int, occasion: Occasion) -> str:
    """The lead record, then its predecessors while there is room, then a line for each parallel session."""
    context, chain = records.context, _chain(records, lead)
    if not context.leaves_project:  # A guest or a group learns nothing of the owner's repository.
        chain = [replace(record, branch="", head="") for record in chain]
    if is_brief(lead, occasion):
        room = min(budget, _BRIEF_BUDGET)
        others = [one_line(line, room // 4) for line in _others(records, chain, only_open=True)[:1]]
        return "\n".join(_of_finished(chain[0], room - _size(others), occasion.title) + others)
    others = _fitting(_others(records, chain), int(budget * _FOR_OTHERS) if chain else budget)
    if not chain:
        return "\n".join(others)
    room = budget - _size(others)
    first, *earlier = chain
    same_work = bool(earlier) and earlier[0].objective == first.objective
    if not occasion.conversation or (occasion.compacted and not same_work):
        earlier, same_work = [], False
    moved_on = _moved_on(context, first)
    branch = "" if moved_on and first.status == CUT_OFF else _branch_of(context, first)  # The turn may have moved it.
    first = replace(first, read=_still_there(context, first.read), branch=branch)
    lead_room = int(room * (1 - _FOR_SAME_WORK)) if same_work else room
    lines = _of_lead(first, lead_room, occasion, moved_on)
    for position, record in enumerate(earlier):
        only_went_on = position + 1 < len(earlier) and earlier[position + 1].objective == record.objective
        left = room - _size(lines)
        lines += _of_earlier(record, int(left * (1 - _FOR_SAME_WORK)) if only_went_on else left, lines)
    return "\n".join(lines + others)


def is_brief(lead: Record | None, occasion: Occasion) -> bool:
    """An imported session, which never began a record, has left nothing for this one to take up."""
    if not (occasion.brief and lead and lead.messages):
        return False
    return lead.status == ANSWERED or not lead.began


def _chain(records: Records, lead: Record | None) -> list[Record]:
    chain: dict[str, Record] = {}
    record = lead
    while record and record.status != DONE and record.name not in chain and len(chain) <= _MOST_EARLIER:
        chain[record.name] = faded(record, clock.stamp())
        record = None if record.stands_alone else records.in_scope(record.after)
    return list(chain.values())


def _others(records: Records, chain: list[Record], only_open: bool = False) -> list[str]:
    """Sessions of the past day that left something open, or ran beside the lead."""
    recent = [head for head in records.here() if clock.hours_since(head.updated) < _OTHERS_HOURS]
    lines: list[str] = []
    for record in records.standing([head for head in recent if not chain or head.name != chain[0].name]):
        ran_beside = record.status != DONE and chain and record.updated > chain[0].began
        if record.unfinished or (ran_beside and not only_open):
            lines.append(_in_a_line(faded(record, clock.stamp())))
        if len(lines) == _MOST_OTHERS:
            break
    return lines


def _in_a_line(record: Record) -> str:
    if record.checkpoint_from and not record.borrowed:  # Its own work says more than a checkpoint that it was told of.
        record = replace(record, checkpoint={})
    label = "Also in flight" if record.unfinished else "Also answered"
    when = clock.age(record.updated) + (", scripted" if record.scripted else "")
    line = f"{label} ({when}): {one_line(record.section('objective') or record.section('step'), _OBJECTIVE_IN_A_LINE)}"
    if record.section("next"):
        line += f" Next: {one_line(record.section('next'), _NEXT_IN_A_LINE)}"
    return block.inline(line)


def _still_there(context: Context, paths: list[str]) -> list[str]:
    """Without what was deleted, or only looked like a file. If none is here, they belong to another folder."""
    checkout = context.checkout()
    root = checkout.top if checkout else context.cwd
    return [path for path in paths if os.path.exists(os.path.join(root, path))] or paths


def _branch_of(context: Context, record: Record) -> str:
    """A turn that was recovered after a crash has recorded none, and its checkout is most likely still there."""
    checkout = context.checkout() if record.status == CUT_OFF and record.began and context.leaves_project else None
    return record.branch or (checkout.position()[0] if checkout and checkout.worktree == record.worktree else "")


def _moved_on(context: Context, record: Record) -> list[str]:
    checkout = context.checkout()
    if not (checkout and record.head and record.project == os.path.basename(checkout.main)):
        return []
    branch, head = checkout.position()
    if not head or (branch, head) == (record.branch, record.head):
        return []
    then, now = f"{record.branch} {record.head[:_SHORT_HASH]}", f"{branch} {head[:_SHORT_HASH]}"
    return [block.inline(f"The repository has moved on: {then} then, {now} now.")]
