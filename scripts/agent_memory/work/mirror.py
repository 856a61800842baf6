"""CURRENT_STATE.md: the six sections of the latest work, for people and older tools to read, edit and copy."""

from __future__ import annotations

import os
from datetime import datetime

from ..errors import Failure, explain
from ..formats import seal, state
from ..formats.record import OPEN, SECTIONS, Record
from ..store import files
from ..store.layout import MIRROR
from ..store.memory import Memory
from ..store.scope import Scope
from ..text import clock, masking
from ..value import TYPE_CHECKING, replace, value
from .transitions import with_section

if TYPE_CHECKING:
    from typing import Callable

_SEAL_LINE = 2


@value
class Mirror:
    text: str = ""
    source: str = ""  # The file of the record that it shows.
    edited: Record | None = None  # What it says, if that is news: a person edited it or copied it in.


def resident(memory: Memory) -> Scope:
    """Whose the mirror and old archives are: the default agent's, unless this is the asker's own workspace."""
    parent, name = os.path.split(memory.store.named or memory.store.workspace)
    agent = memory.scope.agent
    own = name == f"workspace-{agent}" or (name == agent and os.path.basename(parent) == "workspaces")
    return Scope(agent) if own else Scope()


def look(memory: Memory, get: Callable[[str], Record | None]) -> Mirror:
    path = memory.store.path(MIRROR)
    try:
        text = files.read_optional(path)
    except (Failure, OSError) as error:
        memory.warn(f"skipped a file: {explain(error)}")
        return Mirror()
    if not text:
        return Mirror()
    facts, intact = seal.opened(text)
    mirror = Mirror(text, facts.get("source", ""))
    source = get(mirror.source)
    shown = state.parse(masking.mask(text), MIRROR, resident(memory))
    if intact and (not shown.has_work or (source and source.updated >= shown.updated)):
        return mirror
    if (facts and not intact) or not clock.parse_time(shown.updated):
        shown.updated = min(clock.stamp(), clock.stamp(datetime.fromtimestamp(os.path.getmtime(path))))
    if source:
        mirror.edited = _with_edits(source, shown)
    else:
        mirror.edited = replace(shown, status=facts.get("status", OPEN) if intact else OPEN)
    return mirror


def _with_edits(source: Record, shown: Record) -> Record:
    """A section that a person changed becomes a checkpoint."""
    as_written = state.parse(f"{seal.MARKER}\n{state.render_classic(source)}", MIRROR, source.scope)
    edited = replace(source, updated=shown.updated, status=OPEN)
    for name in SECTIONS:
        if shown.section(name) != as_written.section(name):
            text = "\n".join(shown.all_decisions) if name == "decisions" else shown.section(name)
            edited = with_section(with_section(edited, name, ""), name, text)
    return edited


def write(memory: Memory, record: Record | None) -> None:
    shown = record or Record(resident(memory), updated=clock.stamp())
    facts = {"source": shown.file, "status": "" if shown.unfinished else shown.status}
    files.write_if_changed(memory.store.path(MIRROR), seal.sealed(state.render_classic(shown), facts, _SEAL_LINE))
