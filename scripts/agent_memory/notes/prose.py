"""What a note says, one statement at a time, without its code, tables and markup.

What OpenClaw's dreaming wrote into it is left out too, since that repeats other days.
"""

from __future__ import annotations

import re

from .. import markdown
from ..search.document import HUMAN, MODEL, Passage
from ..search.splitting import SEPARATOR, without_label
from ..summaries import wording
from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Iterator


_MARGIN = r"(\s*)((?:[-*+•]|\d{1,3}[.)])\s+)?(?:\[([ xX])\](?:\s+|$))?"
_NOT_PROSE = ("|", "<", "![", "$ ", "{", "}")
_CELLS_OF_A_ROW = 3
_WRAPPED_AT = 60  # Characters. A shorter line did not end for lack of room.

_MARKER = r"\s*<!--\s*openclaw:dreaming:[\w-]+:(start|end)\s*-->"
_PROMOTION = "<!-- openclaw-memory-promotion:"  # Stands above each line that it copies into MEMORY.md.
_REPORT = r"(?:^|/)dreaming/(?:light|rem|deep)/"


@value
class Statement:
    """A paragraph, a list item, or a line that stands by itself."""

    text: str
    passage: Passage
    line: int
    box: str = ""  # " " or "x"
    nested: bool = False
    label: str = ""  # What leads in to its list, such as "Next steps:".

    @property
    def headings(self) -> list[str]:
        return self.passage.heading.split(SEPARATOR) if self.passage.heading else []


def own_lines(passages: list[Passage]) -> list[tuple[Passage, int, str]]:
    """Each line with its number, unless it is code or OpenClaw dreamed it."""
    rows: list[tuple[Passage, int, str]] = []
    for passage in passages:
        if not rows or rows[-1][0].heading != passage.heading:
            rows.append((passage, 0, "## "))  # It ends a dreaming block that was left open.
        text = without_label(passage) if passage.speaker in HUMAN + MODEL else passage.text
        rows += [(passage, number, line) for number, line in enumerate(text.split("\n"), passage.line)]
    lines = [line for _, _, line in rows]
    left_out = zip(markdown.fenced(lines), dreamed(lines))
    return [row for row, reasons in zip(rows, left_out) if row[1] and not any(reasons)]


def statements_in(passages: list[Passage]) -> list[Statement]:
    """A line that only leads in to a list becomes the label of its items."""
    found: list[Statement] = []
    lead: Statement | None = None
    last_line = 0
    for statement in _joined(own_lines([passage for passage in passages if not passage.is_property])):
        if lead and not _goes_on(lead, statement, last_line):
            lead = None
        last_line = statement.passage.last_line
        if wording.is_a_lead_in(statement.text) and not statement.box:
            lead, last_line = statement, statement.line + 1  # An empty line may follow it.
        else:
            statement.label = markdown.plain(lead.text) if lead else ""
            found.append(statement)
        statement.text = markdown.plain(statement.text)
    return [statement for statement in found if any(map(str.isalpha, statement.text))]


def _goes_on(lead: Statement, statement: Statement, last_line: int) -> bool:
    if statement.passage is lead.passage:
        return True
    has_own_items = lead.passage.last_line > lead.line
    return statement.passage.heading == lead.passage.heading and statement.line <= last_line + 1 and not has_own_items


def _joined(rows: list[tuple[Passage, int, str]]) -> Iterator[Statement]:
    """With the lines of a wrapped paragraph put together again."""
    statement, above = None, ""
    for passage, number, line in rows:
        margin = re.match(_MARGIN, line)
        assert margin  # Each of its parts may be empty.
        indent, bullet, box = margin.groups("")
        text = line[margin.end() :].strip()
        if text.startswith(_NOT_PROSE) or text.count("|") >= _CELLS_OF_A_ROW:
            continue
        wrapped = len(above) >= _WRAPPED_AT and not (bullet or text.startswith("**") or above.endswith((".", ":")))
        if statement and statement.passage is passage and wrapped:
            statement.text += " " + text
        else:
            yield from [statement] if statement else []
            statement = Statement(text, passage, number, box.lower(), nested=bool(indent))
        above = line
    yield from [statement] if statement else []


def is_dream_report(file: str) -> bool:
    return bool(re.search(_REPORT, file))


def dreamed(lines: list[str]) -> list[bool]:
    """Which lines it wrote. A block without an end runs to the next `## ` heading."""
    marked = [False] * len(lines)
    markers = [(at, found[1]) for at, line in enumerate(lines) if "<!--" in line and (found := re.match(_MARKER, line))]
    for (start, kind), (stop, next_kind) in zip(markers, [*markers[1:], (len(lines), "")]):
        if kind == "start":
            if next_kind != "end":
                stop = next((at for at in range(start, stop) if lines[at].startswith("## ")), stop) - 1
            marked[start : stop + 1] = [True] * (stop + 1 - start)
    return [inside or above.startswith(_PROMOTION) for inside, above in zip(marked, ["", *lines])]
