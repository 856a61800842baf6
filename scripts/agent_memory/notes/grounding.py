"""Recording the ground that a note stands on, so that a later reader can be told when it has moved."""

from __future__ import annotations

import os
import re

from ..formats import ground
from ..formats.ground import Ground
from ..store import files, git, worktree
from ..store.layout import CURATED
from ..store.memory import Memory
from ..text.masking import storable

_MOST_NAMES = 200
_READ = 20_000  # Characters of the text.
_PATH = r"(?<![\w./@+-])(?:[\w./@+\[\]-]{0,200}\w\.[A-Za-z]\w{0,9}|[\w.-]{1,80}/[\w./-]{0,200}\w|[A-Z][a-z]+file)\b"


def of_now(memory: Memory, text: str, used: list[str] | None = None) -> str:
    """`used` are files that tools edited or read. Only the owner's notes of this project have any ground."""
    if memory.store.is_users or not memory.leaves_project:
        return ""
    checkout = memory.checkout()
    top = memory.top()
    branch, commit = checkout.position() if checkout else ("", "")
    found = Ground(storable(branch), commit)
    named = [_locate(memory.cwd, top, checkout, name) for name in _names_in(text)]
    for path in dict.fromkeys(filter(None, [*named, *(used or ())])):
        if len(found.files) < ground.MOST_FILES and _is_the_projects(memory, top, path):
            if state := worktree.state_of(top, path):
                found.files[path] = state
    return ground.render(found)


def _names_in(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(_PATH, text[:_READ].replace(os.sep, "/"))))[:_MOST_NAMES]


def _locate(cwd: str, top: str, checkout: git.Checkout | None, name: str) -> str:
    """Empty if no file of the project has that name."""
    for folder in (cwd, top):
        path = os.path.normpath(os.path.join(folder, name))
        if files.is_below(path, top) and os.path.isfile(path):
            return path[len(top) + 1 :].replace(os.sep, "/")
    return checkout.only_file_named(name) if checkout else ""


def _is_the_projects(memory: Memory, top: str, path: str) -> bool:
    """The memory's own files change all the time."""
    return (
        worktree.stays_inside(path)
        and path != CURATED
        and not files.is_below(os.path.join(top, path), memory.store.root)
    )
