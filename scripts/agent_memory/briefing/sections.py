"""The six sections as a Markdown file: the mirror, CURRENT_STATE.md, and a replaced system's archives."""

from __future__ import annotations

import os
import re
from datetime import datetime

from .. import clock, markdown
from ..errors import Failure, explain
from ..forget import tombstones
from ..secrets import masking
from ..sessions.log import SECTIONS
from ..store import files, seal
from ..store.context import Context
from ..store.layout import MIRROR
from ..store.scope import Scope
from ..text import digest, fingerprint
from ..value import TYPE_CHECKING, replace, value
from .record import OPEN, Item, Record, bullets, with_section

if TYPE_CHECKING:
    from typing import Callable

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
    return _marks(from_markdown(f"{seal.MARKER}\n{six_sections(record)}", MIRROR, record.scope))


def _marks(read: Record) -> list[str]:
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


def read(context: Context, file: str, scope: Scope) -> tuple[str, Record]:
    """Its text, and what it says: masked, and without what was forgotten."""
    try:
        text = files.read_optional(context.store.path(file))
    except (Failure, OSError) as error:
        context.warn(f"skipped a file: {explain(error)}")
        text = ""
    return text, from_markdown(as_shown(context, file, text), file, scope)


def as_shown(context: Context, file: str, text: str) -> str:
    """One that we wrote had nothing forgotten in it then, so such words are a person's own."""
    shown = (
        masking.mask(text) if seal.MARKER in text else tombstones.load(context.store).without(file, masking.mask(text))
    )
    return "\n".join(tombstones.tidied(line) if tombstones.GONE in line else line for line in shown.split("\n"))


@value
class Mirror:
    text: str = ""
    source: str = ""  # The log whose record it shows.
    edited: Record | None = None  # What it says, if that is news: a person edited it or copied it in.
    changes: dict[str, str] = {}  # The sections that differ from the source's.


def read_mirror(context: Context, scope: Scope, get: Callable[[str], Record | None]) -> Mirror:
    path = context.store.path(MIRROR)
    try:
        text = files.read_optional(path)
    except (Failure, OSError) as error:
        context.warn(f"skipped a file: {explain(error)}")
        return Mirror()
    facts, intact = seal.opened(text)
    mirror = Mirror(text, facts.get("source", ""))
    if not text or (intact and facts.get("machine") == context.store.machine()):
        return mirror
    source, shown = get(mirror.source), from_markdown(as_shown(context, MIRROR, text), MIRROR, scope)
    if intact and (not shown.has_work or (source and source.updated >= shown.updated)):
        return mirror
    if (facts and not intact) or not clock.parse_time(shown.updated):
        shown.updated = min(clock.stamp(), clock.stamp(datetime.fromtimestamp(os.path.getmtime(path))))
    if source is None:
        mirror.edited = replace(shown, status=facts.get("status", OPEN) if intact else OPEN)
        return mirror
    mirror.edited = replace(source, updated=shown.updated, status=OPEN)
    # The record may have changed since, so a section is news only if it also differs from what was written.
    written = dict(zip(SECTIONS, facts.get("sections", "").split(",")))
    for name, in_file, in_record in zip(SECTIONS, _marks(shown), marks_of(source)):
        if in_file in (in_record, written.get(name)):
            continue
        mirror.changes[name] = "\n".join(shown.decisions) if name == "decisions" else shown.section(name)
        mirror.edited = with_section(with_section(mirror.edited, name, ""), name, mirror.changes[name])
    return mirror
