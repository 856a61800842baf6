"""The live work states, one file a session, and their mirror in CURRENT_STATE.md.

A clone writes only its own state files, so that two clones merge cleanly.
"""

from __future__ import annotations

import os
from datetime import datetime

from ..errors import Failure, explain
from ..formats import archive, seal, state
from ..formats.sessions import key_for
from ..formats.state import SECTIONS, State
from ..store import files, jsonfile
from ..store.layout import MIRROR, STATES, UNLISTED
from ..store.memory import Memory
from ..store.scope import Scope
from ..text import clock, masking
from ..text.strings import digest

_TAKEN_OVER = f"{STATES}/continued.jsonl"  # Other clones' states that were continued here.
_KEPT_OPEN = 10


def file_for(memory: Memory, session: str) -> str:
    return f"{STATES}/{key_for(memory, session)}{UNLISTED}"


def resident(memory: Memory) -> Scope:
    """Whose the mirror and old archives are: the default agent's, unless this is the asker's own workspace."""
    parent, name = os.path.split(memory.store.workspace)
    agent = memory.scope.agent
    own = name == f"workspace-{agent}" or (name == agent and os.path.basename(parent) == "workspaces")
    return Scope(agent) if own else Scope()


def read(memory: Memory, file: str) -> State | None:
    try:
        text = files.read_optional(memory.store.path(file))
    except (Failure, OSError) as error:
        memory.warn(f"skipped a file: {explain(error)}")
        return None
    return state.parse(masking.mask(text), file, resident(memory)) if text else None


def load(memory: Memory) -> list[State]:
    """Every scope's states, newest first. A mirror that a person edited or copied in comes before all."""
    states = _stored(memory)
    edited = _edited_mirror(memory, states)
    return [edited, *(each for each in states if each.file != edited.file)] if edited else states


def _stored(memory: Memory) -> list[State]:
    store = memory.store
    names = [name for name in files.names_in(store.path(STATES)) if name.endswith(UNLISTED)]
    states = [found for name in names if (found := read(memory, f"{STATES}/{name}"))]
    taken = {(each.get("file"), each.get("updated")) for each in jsonfile.read_records(store.path(_TAKEN_OVER))}
    for each in states:
        each.status = "continued" if (each.file, each.updated) in taken else each.status
    return sorted(states, key=lambda each: each.updated, reverse=True)


def _edited_mirror(memory: Memory, states: list[State]) -> State | None:
    mirror = read(memory, MIRROR)
    if mirror is None:
        return None
    path = memory.store.path(MIRROR)
    facts, intact = seal.opened(files.read_optional(path))
    source = next((each for each in states if each.file == facts.get("source")), None)
    if intact and (not mirror.has_work or (source and source.updated >= mirror.updated)):
        return None
    if (facts and not intact) or not clock.parse_time(mirror.updated):
        mirror.updated = min(clock.stamp(), clock.stamp(datetime.fromtimestamp(os.path.getmtime(path))))
    if not source:
        mirror.status = facts.get("status", "") if intact else ""
        return mirror
    merged = source.copy()
    for name in SECTIONS:
        if getattr(mirror, name) != getattr(source, name):
            setattr(merged, name, getattr(mirror, name))
            merged.explicit += [] if intact or name in merged.explicit else [name]
    merged.updated, merged.status = mirror.updated, ""
    return merged


def adopt_mirror(memory: Memory) -> None:
    """Call it, with the lock held, before any change: it turns a person's edit into a checkpoint."""
    states = _stored(memory)
    edited = _edited_mirror(memory, states)
    if edited is None:
        return
    original = files.read_text(memory.store.path(MIRROR))
    for source in (each for each in states if each.file == edited.file):
        archive.add(memory, source)
    if original.strip() != state.render_classic(State(Scope(), updated=edited.updated)).strip():
        archive.add_text(memory, masking.mask(original), ".md")  # It may hold text outside the six sections.
    if edited.machine != memory.store.machine():
        hand_over(memory, edited)
        edited.session = "mirror " + digest(original, length=6)
        edited.file = file_for(memory, edited.session)
    edited.updated = _after(states, edited.updated)
    _write(memory, edited)
    refresh_mirror(memory)


def _after(states: list[State], stamp: str) -> str:
    """A stamp that sorts last even when the clock has jumped back."""
    latest = clock.parse_time(states[0].updated) if states and states[0].updated >= stamp else None
    return clock.stamp(datetime.fromtimestamp(latest.timestamp() + 0.0015)) if latest else stamp


def save(memory: Memory, current: State) -> None:
    """Write the state as its session's, stamped with the time and the repository's position."""
    checkout = memory.checkout()
    if checkout:
        current.project, current.worktree = os.path.basename(checkout.main), checkout.worktree
        current.branch, current.head = checkout.position()
    others = _stored(memory)
    current.scope, current.file = memory.scope, file_for(memory, current.session)
    current.updated = _after(others, clock.stamp())
    _write(memory, current)
    _retire(memory, [each for each in others if each.file != current.file and each.scope == memory.scope])
    refresh_mirror(memory)


def _write(memory: Memory, current: State) -> None:
    current.machine = memory.store.machine()
    files.write(memory.store.path(current.file), masking.mask(state.render(current)))


def _retire(memory: Memory, others: list[State]) -> None:
    """Keep the folder small, so that a hook costs the same after a year."""
    for position, each in enumerate(others):
        idle = each.machine == memory.store.machine() and clock.hours_since(each.updated) > 24
        if idle and (not each.unfinished or position >= _KEPT_OPEN):
            if each.status != "done":
                archive.add(memory, each)
            files.remove(memory.store.path(each.file))


def hand_over(memory: Memory, source: State) -> None:
    """Stop offering a state, because another session has taken its work on."""
    if source.machine == memory.store.machine():
        left = source.copy()
        left.status = "continued"
        _write(memory, left)
    elif source.file != MIRROR:
        jsonfile.append_records(memory.store.path(_TAKEN_OVER), [{"file": source.file, "updated": source.updated}])


def detach(memory: Memory, own: State) -> str:
    """On a reset, free the session's name for what comes next. Returns the state's new file."""
    old_file, own.session = own.file, f"earlier {os.urandom(3).hex()}"
    own.file = file_for(memory, own.session)
    _write(memory, own)
    files.remove(memory.store.path(old_file))
    refresh_mirror(memory)
    return own.file


def refresh_mirror(memory: Memory) -> None:
    whose = resident(memory)
    shown = [each for each in _stored(memory) if each.scope == whose and each.status in ("", "answered")]
    latest = next((each for each in shown if each.has_work), None) or State(whose, updated=clock.stamp())
    if memory.scope != whose and not os.path.exists(memory.store.path(MIRROR)):
        return
    text = seal.sealed(state.render_classic(latest), {"source": latest.file, "status": latest.status}, 2)
    files.write_if_changed(memory.store.path(MIRROR), text)
