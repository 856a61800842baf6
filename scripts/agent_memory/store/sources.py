"""Notes in the project's folder that are searched where they are."""

from __future__ import annotations

import os

from . import files, folders, git
from .layout import CURATED, IN_PLACE, Store


def find(store: Store) -> list[str]:
    """The project's MEMORY.md, and each `memory/` of notes at its top, one level down or on the way to the caller."""
    top = store.folder
    on_the_way = [folder for folder in git.upward(store.reached_from) if files.is_below(folder, top)]
    below = dict.fromkeys(os.path.join(folder, "memory") for folder in (*_subfolders(top), *on_the_way))
    paths = [path for path in (*folders.candidates(top), *below) if _is_notes(store, path)]
    if top != store.workspace and os.path.isfile(os.path.join(top, CURATED)):
        paths.append(os.path.join(top, CURATED))
    return [IN_PLACE + os.path.relpath(path, top).replace(os.sep, "/") for path in paths]


def _subfolders(top: str) -> list[str]:
    """Only a repository's: those of another folder may be other projects."""
    if not os.path.exists(os.path.join(top, ".git")) or top == folders.home():
        return []
    try:
        with os.scandir(top) as children:
            return sorted(
                child.path
                for child in children
                if child.is_dir(follow_symlinks=False) and not child.name.startswith((".", "node_modules"))
            )
    except OSError:
        return []


def _is_notes(store: Store, path: str) -> bool:
    if not os.path.isdir(path) or files.is_at_or_below(os.path.realpath(path), os.path.realpath(store.root)):
        return False
    around = os.path.dirname(path)
    if around != store.folder and folders.is_a_project(around):
        return False
    return not (folders.is_marked(path) or folders.merged_into(path)) and folders.holds_notes(path)
