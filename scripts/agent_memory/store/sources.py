"""What a project searches in place: the user's own store, the setting `sources`, and the notes that we find."""

from __future__ import annotations

import os

from . import files, folders, git, user
from .layout import CURATED, IN_PLACE, Source, Store, is_within, user_folder
from .settings import Settings


def find(store: Store, settings: Settings) -> list[Source]:
    named = []
    if settings.values["sources"]:
        from . import named_sources

        named = named_sources.find(store, settings)
    found = {source.name: source for source in (*_in_project(store), *named)}
    for source in found.values():  # One that we found inside a named one is read as that is.
        source.named = any(is_within(source.name, other.name) for other in named)
    return [*found.values(), *(source for source in user.as_sources() if os.path.exists(source.path))]


def _in_project(store: Store) -> list[Source]:
    """The project's MEMORY.md, and each `memory/` of notes at its top, one level down or on the way to the caller."""
    top = store.folder
    on_the_way = [folder for folder in git.upward(store.reached_from) if files.is_below(folder, top)]
    below = dict.fromkeys(os.path.join(folder, "memory") for folder in (*_subfolders(top), *on_the_way))
    paths = [path for path in (*folders.candidates(top), *below) if _is_notes(store, path)]
    if top != store.workspace and files.is_file_named(os.path.join(top, CURATED)):
        paths.append(os.path.join(top, CURATED))
    return [
        Source(IN_PLACE + os.path.relpath(path, top).replace(os.sep, "/"), path, is_file=os.path.isfile(path))
        for path in paths
        if not files.is_at_or_below(path, os.path.realpath(user_folder()))
    ]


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
