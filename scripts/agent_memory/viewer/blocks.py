"""A file's text as its writer gave it: without our quoting and escapes, and without what was corrected."""

from __future__ import annotations

import re

from .. import markdown
from ..search.document import FRONT_MATTER, OUTCOMES, TOOL_CALLS, Document, Passage
from ..search.splitting import cut
from ..search.visibility import Visibility
from ..sessions import log
from ..text import one_line
from ..value import replace, value

TIMED = re.compile(r"(\d\d?:\d\d) — ")
_TURN = "### "
_ESCAPED_ROLES = ("log", "curated", "archive")


@value
class Block:
    """Lines that are drawn together: a card's text, or in a session one message or one turn's tool calls."""

    line: int
    text: str
    label: str = ""  # Its speaker.
    time: str = ""  # Set on the first block of a turn.
    verbatim: bool = False  # It is no Markdown.
    stale: list[str] = []  # What has changed since it was written.

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")


def shown_lines(visible: Visibility, document: Document, lines: list[str], passages: list[Passage]) -> list[str]:
    """Of the lines that parsing gives. Line numbers hold."""
    shown = list(lines)
    for passage in passages:
        hidden = not visible.shows_passage(document, passage)
        if passage.is_property and not hidden:  # Parsing has blanked the front matter.
            shown[passage.line - 1] += f"{passage.heading[len(FRONT_MATTER) :]}: {one_line(passage.text)} "
        elif hidden and not passage.is_property:
            cut(shown, passage)
    return shown


def blocks_of(role: str, lines: list[str]) -> list[Block]:
    if role == "session":
        return _turns(lines)
    if role == "log":
        lines = list(map(_without_time, lines))
    elif role == "archive":
        lines = _without_empty_sections(lines)
    text = "\n".join(lines)
    return [Block(1, markdown.unescape(text) if role in _ESCAPED_ROLES else text)]


def _without_time(line: str) -> str:
    """A note's first line is stored as a heading, after its time."""
    _, heading = markdown.heading(line) or (0, "")
    timed = TIMED.match(heading)
    return line.partition(timed[0])[2] if timed else line


def _without_empty_sections(lines: list[str]) -> list[str]:
    """A record has all its headings, whatever was set."""
    starts = [at for at, _, _ in markdown.headings(lines)]
    empty = {at for at, stop in zip(starts, [*starts[1:], len(lines)]) if not "".join(lines[at + 1 : stop]).strip()}
    return ["" if at in empty else line for at, line in enumerate(lines)]


def _turns(lines: list[str]) -> list[Block]:
    runs: list[tuple[Block, list[str]]] = [(Block(1, ""), [])]
    for number, line in enumerate(lines, 1):
        current, its_lines = runs[-1]
        if line.startswith(_TURN):
            runs.append((Block(number, "", time=line[len(_TURN) :].strip()), [""]))
        elif line in (f"#### {TOOL_CALLS}", f"#### {OUTCOMES}"):
            runs.append((Block(number, "", line.lstrip("# "), verbatim=True), [""]))
        elif opened := log.opened_by(line, lines[number - 2]):
            runs.append(
                (Block(number, "", opened.label, verbatim=opened.label in log.OF_TOOLS), [log.unescaped(opened.text)])
            )
        elif current.label and line.startswith(">"):
            its_lines.append(log.unescaped(line[len("> ") :]))
        else:
            its_lines.append("" if line.startswith("# Session Log") else line)
    blocks, time = [], ""
    for block, its_lines in runs:
        time = block.time or time
        if "".join(its_lines).strip():
            blocks.append(replace(block, text="\n".join(its_lines), time=time))
            time = ""
    return blocks


def lines_in_code(blocks: list[Block]) -> set[int]:
    """Those that go on from the line above in a fence."""
    inside = set()
    for block in blocks:
        fenced = markdown.fenced(block.lines)
        inside |= {block.line + at for at in range(1, len(fenced)) if fenced[at] and fenced[at - 1]}
    return inside


def clipped(block: Block, first: int, lines: list[str]) -> list[Block]:
    """Those lines of a block, without the blank ones around them. Empty if that leaves none."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    if not filled:
        return []
    return [replace(block, line=first + filled[0], text="\n".join(lines[filled[0] : filled[-1] + 1]))]
