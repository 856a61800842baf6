"""The ground that an entry or turn stood on: its branch, its commit, and the state of the files that it names."""

from __future__ import annotations

import os
import re
import stat

from ..store import files
from ..store.context import Context
from ..store.layout import CURATED
from ..text import digest, one_line
from ..value import value

GROUND_FIELD = "ground"  # In an entry's front matter.
MOST_FILES = 12
_REASONS, _REASON_WIDTH = 2, 160
_SPECIAL = r"""[%,=>"\\\s]"""

_LARGEST = 1_000_000  # Bytes. A larger file is known by its size.
_STATE_LENGTH = 6  # Enough to notice a change, and too little to confirm a guess at a secret in the file.

_MOST_NAMES = 200
_READ = 20_000  # Characters of the text.
_PATH = r"(?<![\w./@+-])(?:[\w./@+\[\]-]{0,200}\w\.[A-Za-z]\w{0,9}|[\w.-]{1,80}/[\w./-]{0,200}\w|[A-Z][a-z]+file)\b"


@value
class Ground:
    branch: str = ""
    commit: str = ""
    files: dict[str, str] = {}  # From the project's top folder, with a hash of the content where that is known.


def render_ground(ground: Ground) -> str:
    """As in `branch=main commit=4be81fa09c01 files=3f9a1c:src/pay.py,77d0e2:README.md`."""
    files = ",".join(f"{state}:{_escaped(path)}" for path, state in ground.files.items())
    parts = {"branch": _escaped(ground.branch), "commit": ground.commit, "files": files}
    return " ".join(f"{name}={text}" for name, text in parts.items() if text)


def parse_ground(text: str) -> Ground:
    parts = {name: rest for name, _, rest in (word.partition("=") for word in text.split())}
    listed = (item.partition(":") for item in parts.get("files", "").split(","))
    files = {_unescaped(path): state for state, _, path in listed if path}
    return Ground(_unescaped(parts.get("branch", "")), parts.get("commit", ""), files)


def of_turn(recorded: str, edited: list[str]) -> str:
    """An imported turn has recorded its branch at most, but the files that it edited were there."""
    if "commit=" in recorded or "files=" in recorded:
        return recorded
    return render_ground(Ground(parse_ground(recorded).branch, files=dict.fromkeys(edited, "")))


def stale_mark(stale: list[str]) -> str:
    """In a few words, how it has moved."""
    more = f"; and {len(stale) - _REASONS} more" if len(stale) > _REASONS else ""
    return f"stale: {'; '.join(one_line(reason, _REASON_WIDTH) for reason in stale[:_REASONS])}{more}"


def _escaped(text: str) -> str:
    return re.sub(_SPECIAL, lambda found: f"%{ord(found[0]):04x}", text)


def _unescaped(text: str) -> str:
    return re.sub(r"%([0-3][0-9a-f]{3})", lambda found: chr(int(found[1], 16)), text) if "%" in text else text


def stays_inside(path: str) -> bool:
    """A synced note may name any path."""
    parts = path.replace("\\", "/").split("/")
    return not (path.startswith(("/", os.sep)) or os.path.splitdrive(path)[0] or "\0" in path or ".." in parts)


def state_of(top: str, path: str) -> str:
    """The same in every checkout of the same content. Empty if it is no file that can be read."""
    try:
        info = os.stat(os.path.join(top, path))
        if not stat.S_ISREG(info.st_mode):
            return ""
        if info.st_size > _LARGEST:
            return digest(str(info.st_size), length=_STATE_LENGTH)
        with files.reading(os.path.join(top, path)) as file:
            return digest(file.read().replace(b"\r\n", b"\n").decode("latin-1"), length=_STATE_LENGTH)
    except (OSError, ValueError):
        return ""


def of_now(context: Context, text: str, used: list[str] | None = None) -> str:
    """`used` are files that tools edited or read. Only the owner's notes of this project have any ground."""
    if context.store.is_users or not context.leaves_project:
        return ""
    from ..secrets.masking import storable  # A search only reads grounds.

    checkout = context.checkout()
    top = context.top()
    branch, commit = checkout.position() if checkout else ("", "")
    found = Ground(storable(branch), commit)
    named = {name: _locate(context.cwd, top, name) for name in _names_in(text)}
    if checkout:
        named.update(checkout.files_named([name for name, path in named.items() if not path]))
    for path in dict.fromkeys(filter(None, [*named.values(), *(used or ())])):
        if len(found.files) < MOST_FILES and _is_the_projects(context, top, path):
            if state := state_of(top, path):
                found.files[path] = state
    return render_ground(found)


def _names_in(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(_PATH, text[:_READ].replace(os.sep, "/"))))[:_MOST_NAMES]


def _locate(cwd: str, top: str, name: str) -> str:
    """Empty if it is no path to a file of the project."""
    for folder in (cwd, top):
        path = os.path.normpath(os.path.join(folder, name))
        if files.is_below(path, top) and os.path.isfile(path):
            return path[len(top) + 1 :].replace(os.sep, "/")
    return ""


def _is_the_projects(context: Context, top: str, path: str) -> bool:
    """The memory's own files change all the time."""
    return stays_inside(path) and path != CURATED and not files.is_below(os.path.join(top, path), context.store.root)
