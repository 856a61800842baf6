"""The little of Markdown that we need: front matter, headings, fences and hashtags."""

from __future__ import annotations

import json
import re

from .search.terms import marks_for
from .text import whole

_MAX_FRONT_MATTER_LINES = 200
_DEEPEST_HEADING = 6
_SHORT_COLOUR = 3  # Digits, as in #fff.
_COLOUR_LENGTHS = (_SHORT_COLOUR, 6, 8)
_LETTERS_OF_A_WORD = 4  # Different ones: #facade has five, and #ffeeff two.
_STRUCTURE_AHEAD = r"(?=\\*(?:#+(?:\s|$)| {0,3}(?:```|~~~)|<!--|---))"  # Escaped already, or not.


def front_matter(lines: list[str]) -> tuple[dict[str, str], int]:
    """The fields, and how many lines they take. Never fails: people's front matter is home-made.

    Front matter that is not closed stays part of the body, but its fields count, so that a slip in
    an editor cannot make a private entry public.
    """
    if not lines or lines[0].rstrip() != "---":
        return {}, 0
    fields: dict[str, str] = {}
    key = ""
    for number, line in enumerate(lines[1:_MAX_FRONT_MATTER_LINES], 2):
        name, colon, rest = line.partition(":")
        if line.rstrip() in ("---", "..."):
            return (fields, number) if fields else ({}, 0)
        if key and line.lstrip().startswith("- "):
            fields[key] += "," + line.lstrip()[2:]
        elif colon and name.replace("_", "").replace("-", "").isalnum():
            key = name.lower()
            fields.setdefault(key, unquote(rest.strip()))
        elif line.strip() and not line.startswith((" ", "\t")):
            break
    return fields, 0


def render_front_matter(fields: dict[str, str]) -> str:
    """Empty fields are left out. Values are quoted where needed, so none can forge another field."""
    lines = "".join(f"{name}: {_quote(text)}\n" for name, text in fields.items() if text)
    return f"---\n{lines}---\n"


def _quote(text: str) -> str:
    plain = text.isprintable() and text == text.strip() and not any(mark in text for mark in ('"', "'", ": ", "#"))
    return text if plain else json.dumps(text, ensure_ascii=False)


def unquote(text: str) -> str:
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "\"'":
        return text
    if text[0] == "'":
        return text[1:-1].replace("''", "'")
    try:  # YAML has one escape that JSON lacks.
        return whole(str(json.loads(re.sub(r"(?<!\\)\\x", r"\\u00", text))))
    except ValueError:
        return text[1:-1]


def list_field(text: str) -> list[str]:
    """`[a, b]`, `a, b` or a YAML list of one item a line."""
    items = (item.strip(" \t\"'") for item in text.strip("[]").split(","))
    return [item for item in items if item]


def heading(line: str) -> tuple[int, str] | None:
    """The level and text, if the line is a heading."""
    if not line.startswith("#"):
        return None
    rest = line.lstrip("#")
    level = len(line) - len(rest)
    if level > _DEEPEST_HEADING or rest[:1] not in (" ", "\t", "\u3000", "\xa0"):
        return None
    text = rest.strip()
    bare = text.rstrip("#")
    return level, bare.rstrip() if bare.endswith(" ") else text


def fence_opened_by(line: str) -> str:
    """Its marker; empty if the line could open none."""
    bare = line.strip()
    if not bare.startswith(("```", "~~~")) or "`" in bare.lstrip("`"):
        return ""
    return bare[: len(bare) - len(bare.lstrip(bare[0]))]


def fenced(lines: list[str]) -> list[bool]:
    """Which lines are in a closed code fence. An open one would hide every later heading."""
    inside = [False] * len(lines)
    marker, opened = "", 0
    for number, line in enumerate(lines):
        if "```" not in line and "~~~" not in line:
            continue
        bare = line.strip()
        if not marker:
            marker, opened = fence_opened_by(bare), number
        elif bare.startswith(marker) and not bare.strip(marker[0]):
            inside[opened : number + 1] = [True] * (number + 1 - opened)
            marker = ""
    return inside


def headings(lines: list[str]) -> list[tuple[int, int, str]]:
    """Index, level and text of each heading outside fences."""
    found = ((number, heading(line)) for number, line in enumerate(lines))
    in_fence = fenced(lines)
    return [(number, *parsed) for number, parsed in found if parsed and not in_fence[number]]


def section_around(lines: list[str], index: int) -> tuple[int, int]:
    """Start and stop of the section that holds a line, with its subsections."""
    start = 0
    own_level = _DEEPEST_HEADING  # Any heading ends the text above the first one.
    for number, level, _ in headings(lines):
        if number <= index:
            start, own_level = number, level
        elif level <= own_level:
            return start, number
    return start, len(lines)


def escape(text: str) -> str:
    """Text that cannot open a heading, fence or comment in the file it is written to."""
    return re.sub(rf"(?m)^{_STRUCTURE_AHEAD}", r"\\", text)


def inert(text: str) -> str:
    """As typed, except that no line can open a section, a seal or an endless fence in the file it is written to."""
    lines = text.split("\n")
    for number, (line, code) in enumerate(zip(lines, fenced(lines))):
        if not code and fence_opened_by(line):
            lines[number] = "\\" + line
        elif line.startswith("<!-- agent-memory") or (not code and heading(line)):
            lines[number] = "  " + line
    return "\n".join(lines)


def unescape(text: str) -> str:
    return re.sub(rf"(?m)^\\{_STRUCTURE_AHEAD}", "", text)


def hashtags(text: str) -> list[str]:
    """Lower-cased tags, without issue numbers, colours, anchors or code."""
    if "#" not in text:
        return []
    lines = text.split("\n")
    prose = "\n".join(line for line, code in zip(lines, fenced(lines)) if not code)
    name = rf"\w[\w{marks_for(prose)}-]{{0,49}}"
    found = re.findall(rf"`[^`\n]{{1,200}}`|(?<![A-Za-z0-9_&/#=\]])(?<!\]\()#({name})", prose)
    tags = (tag.lower().rstrip("-") for tag in found if tag)
    return list(dict.fromkeys(tag for tag in tags if not _is_number_or_colour(tag)))


def _is_number_or_colour(tag: str) -> bool:
    if tag.replace("-", "").isdigit():
        return True
    if len(tag) not in _COLOUR_LENGTHS or tag.strip("0123456789abcdef"):
        return False
    # Words such as #facade, #add, #db2 and #e2e are valid colours too.
    if len(set(tag)) == 1 or tag[0].isdigit():
        return True
    reads_as_word = tag.isalpha() and len(set(tag)) >= _LETTERS_OF_A_WORD
    return len(tag) > _SHORT_COLOUR and not reads_as_word


def plain(text: str) -> str:
    """One line without bold, comments and the addresses of links. Code stays as it is."""
    markup = r"(`[^`]{1,300}`)|<!--.{0,300}?-->|\[\[reply_to[^]]{0,80}]]|\[([^][]{1,200})]\([^()\s]{1,500}\)"
    bare = re.sub(markup, lambda found: found[1] or found[2] or "", text)
    return re.sub(r"(?<![\w*])\*\*(?=\S)(.{1,300}?)\*\*(?![*0-9])", r"\1", bare).strip()
