"""What a person or a replaced system wrote into the mirror or an archive, as a record."""

from __future__ import annotations

import os
from datetime import datetime

from .. import clock
from ..forget import reader, tombstones
from ..secrets import masking
from ..sessions.log import SECTIONS
from ..sessions.logs import Logs
from ..store import seal
from ..store.context import Context
from ..store.layout import MIRROR
from ..store.scope import Scope
from ..value import TYPE_CHECKING, replace, value
from .record import OPEN, Record, with_section
from .sections import from_markdown, marks_in, marks_of

if TYPE_CHECKING:
    from typing import Callable


def read(shelf: Logs, file: str, scope: Scope) -> Record:
    return _as_record(shelf.text(file), file, scope)


def _as_record(text: str, file: str, scope: Scope) -> Record:
    lines = (tombstones.tidied(line) if tombstones.GONE in line else line for line in masking.mask(text).split("\n"))
    return from_markdown("\n".join(lines), file, scope)


@value
class Mirror:
    text: str = ""
    source: str = ""  # The log whose record it shows.
    edited: Record | None = None  # What it says, if that is news: a person edited it or copied it in.
    changes: dict[str, str] = {}  # The sections that differ from the source's.


def read_mirror(context: Context, shelf: Logs, scope: Scope, get: Callable[[str], Record | None]) -> Mirror:
    path, text = context.store.path(MIRROR), shelf.text(MIRROR, as_stored=True)
    facts, intact = seal.opened(text)
    mirror = Mirror(text, facts.get("source", ""))
    if not text or (intact and facts.get("machine") == context.store.machine()):
        return mirror
    source, shown = get(mirror.source), _as_record(reader.text(context.store, MIRROR), MIRROR, scope)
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
    for name, in_file, in_record in zip(SECTIONS, marks_in(shown), marks_of(source)):
        if in_file in (in_record, written.get(name)):
            continue
        mirror.changes[name] = "\n".join(shown.decisions) if name == "decisions" else shown.section(name)
        mirror.edited = with_section(with_section(mirror.edited, name, ""), name, mirror.changes[name])
    return mirror
