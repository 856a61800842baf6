"""The six sections as a Markdown file: the mirror, CURRENT_STATE.md, and a replaced system's archives."""

from __future__ import annotations

import re

from .. import markdown
from ..sessions.log import SECTIONS
from ..store import seal
from ..store.layout import MIRROR
from ..store.scope import Scope
from ..text import digest, fingerprint
from .record import Item, Record, bullets

TITLE, UPDATED = "# Current State", "> Last updated:"
_EMPTY = ("", "none", "n/a", "na", "idle")
# What the old plugin wrote where it had nothing to say.
_FILLER = r"Auto-extracted from conversation|Continue from where we left off|Conversation ended after \d+ messages"
_RESULT_START = r"(?m)^(?=\[[\dTZ:.-]{10,30}\] Subagent )"
_HEAD_LINES = 5
_MARK_LENGTH = 6


def six_sections(record: Record) -> str:
    parts = [f"{TITLE}\n{UPDATED} {record.updated}"]
    for name, title in SECTIONS.items():
        empty = "- None" if name == "decisions" else "None"
        parts.append(f"## {title}\n{markdown.escape(record.section(name)) or empty}")
    return "\n\n".join(parts) + "\n"


def from_markdown(text: str, file: str, scope: Scope) -> Record:
    lines = text.split("\n")
    fields, size = markdown.front_matter(lines)
    record = Record(Scope(fields["agent_id"], fields.get("chat", "")) if "agent_id" in fields else scope)
    stamps = (line for line in lines[size : size + _HEAD_LINES] if line.startswith(UPDATED))
    record.name, record.file, record.updated = file, file, next(stamps, UPDATED)[len(UPDATED) :].strip()
    sections, ours = split_sections(lines[size:]), is_ours(lines)
    for name, title in SECTIONS.items():
        body = markdown.unescape("\n".join(sections.get(title, ())).strip())
        if name == "decisions":
            record.decisions = [item for item in bullets(body) if not is_placeholder(item, ours)]
        elif not body or is_placeholder(body, ours):
            continue
        elif name == "results":
            delivered = filter(None, (part.strip("\n") for part in re.split(_RESULT_START, body)))
            record.results = {fingerprint(result): result for result in delivered}
        elif name == "next":
            record.items = list(map(Item, bullets(body)))
        else:
            setattr(record, name, body)
    return record


def marks_of(record: Record) -> list[str]:
    """A hash of each section, as it is read back from a file."""
    return marks_in(from_markdown(f"{seal.MARKER}\n{six_sections(record)}", MIRROR, record.scope))


def marks_in(read: Record) -> list[str]:
    return [digest(read.section(name), length=_MARK_LENGTH) for name in SECTIONS]


def split_sections(lines: list[str]) -> dict[str, list[str]]:
    """Lines by section title; those above the first have none. Old bodies hold unescaped `##` lines, so only a known
    title, once, opens a section.
    """
    titles = {title.lower(): title for title in SECTIONS.values()}
    body: list[str] = []
    sections = {"": body}
    for line in lines:
        heading = markdown.heading(line)
        if title := titles.pop(heading[1].lower().rstrip(":"), "") if heading else "":
            body = sections[title] = []
        elif not line.startswith((seal.MARKER, UPDATED)) and line != TITLE:
            body.append(line)
    return sections


def is_ours(lines: list[str]) -> bool:
    """Whether we wrote the file, and not a replaced system or a person with a template."""
    return any(line.startswith((seal.MARKER, "agent_id: ")) for line in lines[:3])


def is_placeholder(text: str, ours: bool = False) -> bool:
    bare = text.strip().lstrip("-* ")
    if ours:
        return bare == "None"
    template = bare.startswith("[") and bare.endswith("]") and " " in bare and bare.count("]") == 1
    return bare.lower().rstrip(".") in _EMPTY or template or bool(re.fullmatch(_FILLER, bare))
