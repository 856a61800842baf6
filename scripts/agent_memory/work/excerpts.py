"""Fitting a record's texts into so many characters of a block. Pure."""

from __future__ import annotations

import re

from ..formats import block
from ..formats.session_log import ASSISTANT, USER, Message
from ..text import markdown
from ..text.strings import clip, one_line

_NUMBERED = r"(?m)^[\s#*]{0,6}\d{1,2}[.)、]|^\| ?\d{1,2} ?\|"
_SHORTEST_LINE = 30
_LABEL = len(f"- {ASSISTANT}: \n")
_REPLY_LENGTH = 700
_REQUEST_CUE_LENGTH = 60  # A request is quoted in its own list. Among the replies it only says what they answer.


def size(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def fitting(lines: list[str], room: int) -> list[str]:
    """The first lines that fit."""
    kept: list[str] = []
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            break
        kept.append(line)
    return kept


def listed(title: str, items: list[str], room: int) -> list[str]:
    """As many items as fit, and how many did not."""
    lines = [f"- {block.inline(item)}" for item in items]
    if size([title, *lines]) > room:
        lines = fitting(lines, room - len(title) - len("(99 more)") - 2)
        lines += [f"({len(items) - len(lines)} more)"] if lines else []
    return [title, *lines] if lines else []


def evenly(title: str, items: list[str], room: int) -> list[str]:
    """All the items if they can be had, with the longest ones shortened."""
    longest = _longest_that_fits(items, room - len(title) - 1, len("- \n"))
    return listed(title, [one_line(item, longest) for item in items], room)


def paths(title: str, newest_first: list[str], room: int) -> list[str]:
    named = fitting([block.inline(path) + "," for path in newest_first], room - len(title) - 1)
    return [f"{title} {' '.join(named)[:-1]}"] if named else []


def outline(text: str, room: int) -> str:
    """Quoted whole if it fits. Else a numbered list keeps each of its items, shortened, and the closing line."""
    if len(quoted := block.quote(text)) <= room:
        return quoted
    *lines, closing = _prose(text, room).split("\n")
    items = [line for line in lines if re.match(_NUMBERED, line)]
    longest = _longest_that_fits([*items, closing], room, len("\n  | "))
    quoted = block.quote("\n".join(one_line(line, longest) for line in (*items, closing)))
    return quoted if room // 2 < len(quoted) <= room else clipped(text, room)


def clipped(text: str, room: int) -> str:
    return block.inline(clip(one_line(_prose(text, room)), max(room, _SHORTEST_LINE)))


def opening(text: str, room: int) -> str:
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


def conversation(messages: list[Message], room: int) -> list[str]:
    """The latest messages that fit, oldest first."""
    lines: dict[int, str] = {}
    pointed_at = _pointed_at(messages)
    if pointed_at is not None:
        share = room if pointed_at == len(messages) - 1 else room // 2
        lines[pointed_at] = f"- {ASSISTANT}: {outline(messages[pointed_at].text, share - _LABEL)}"
    for at in reversed(range(len(messages))):
        message, left = messages[at], room - size(list(lines.values())) - _LABEL
        if left < _REQUEST_CUE_LENGTH:
            break
        if message.speaker == USER:
            lines[at] = f"- {USER}: {block.inline(one_line(message.text, _REQUEST_CUE_LENGTH))}"
        elif at != pointed_at:
            length = _REPLY_LENGTH if lines else 2 * _REPLY_LENGTH
            lines[at] = f"- {ASSISTANT}: {clipped(message.text, min(left, length))}"
    return fitting([lines[at] for at in sorted(lines)], room)


def _pointed_at(messages: list[Message]) -> int | None:
    """The reply that "do 8 and 9" or "yes" would mean: a list or a question that ended this turn or the one before."""
    ends = [at for at in range(len(messages)) if at + 1 == len(messages) or messages[at + 1].speaker == USER]
    for at in reversed(ends[-2:]):
        text = messages[at].text
        asks = any(mark in text.rpartition("\n")[2] for mark in "?？")
        if messages[at].speaker == ASSISTANT and (asks or re.search(_NUMBERED, text) or "\n- " in text):
            return at
    return None
