"""A file's text as its writer gave it: without our quoting and escapes, and without what was corrected."""

from __future__ import annotations

from .. import markdown
from ..search.document import FRONT_MATTER, Document, Passage
from ..search.splitting import TIMED, cut
from ..search.visibility import Visibility
from ..text import one_line
from ..value import replace, value

_ESCAPED_ROLES = ("log", "curated", "archive")


@value
class Block:
    """Lines that are drawn together: a card's text, or in a turn one message, command or list."""

    line: int
    text: str
    label: str = ""  # Its speaker.
    verbatim: bool = False  # It is no Markdown.
    folded: bool = False  # It is a tool's or a subagent's work.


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


def as_written(role: str, lines: list[str]) -> list[str]:
    """Of any file but a session log. Line numbers hold."""
    if role == "log":
        lines = list(map(_without_time, lines))
    elif role == "archive":
        lines = _without_empty_sections(lines)
    return markdown.unescape("\n".join(lines)).split("\n") if role in _ESCAPED_ROLES else lines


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


def clipped(block: Block, first: int, lines: list[str]) -> list[Block]:
    """Those lines of a block, without the blank ones around them. Empty if that leaves none."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    if not filled:
        return []
    return [replace(block, line=first + filled[0], text="\n".join(lines[filled[0] : filled[-1] + 1]))]
