"""Which files and folders the setting `exclude` leaves out. Its globs read as in .gitignore, but case-blind."""

from __future__ import annotations

import os
import unicodedata
from fnmatch import fnmatchcase

from . import files
from .layout import Store

_ANY_FOLDERS = "**"


def excludes(store: Store, name: str) -> bool:
    """A glob may start anywhere in the path from the project's folder, or from the name of a source outside it."""
    source = store.source_of(name)
    top, path = source.path if source else store.root, store.path(name)
    inner = os.path.relpath(path, top)
    if source:
        cited = os.path.join(os.path.basename(top), inner) if os.path.isabs(name) else name
    else:
        cited = os.path.relpath(path, store.folder) if files.is_below(path, store.folder) else inner
    for glob in store.exclude:
        if glob.startswith(("~/", "../")) or os.path.isabs(glob):
            whole = os.path.realpath(os.path.join(store.folder, os.path.expanduser(glob)))
            if _covers(_parts(whole), _parts(os.path.realpath(path))):
                return True
        anchored = glob.startswith(("/", "./"))
        pattern = _parts(glob) if anchored else [_ANY_FOLDERS, *_parts(glob)]
        if _covers(pattern, _parts(cited)) or (anchored and _covers(pattern, _parts(inner))):
            return True
    return False


def _parts(path: str) -> list[str]:
    folded = unicodedata.normalize("NFC", path).casefold().replace("\\", "/")
    return [part for part in folded.split("/") if part not in ("", ".")]


def _covers(pattern: list[str], parts: list[str]) -> bool:
    """Whether the pattern matches the path, or a folder above it."""
    ends = {0}  # How many parts the pattern so far can have taken.
    for glob in pattern:
        if glob == _ANY_FOLDERS:
            ends = set(range(min(ends), len(parts) + 1))
        else:
            ends = {at + 1 for at in ends if at < len(parts) and (parts[at] == glob or fnmatchcase(parts[at], glob))}
        if not ends:
            return False
    return True
