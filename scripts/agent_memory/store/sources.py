"""What a project searches in place: the user's own store, the setting `sources`, and the notes that we find."""

from __future__ import annotations

import os

from . import files, folders, git, projects, user
from .layout import CURATED, IN_PLACE, Source, Store, is_within
from .ownership import home, user_folder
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
    places = {os.path.join(folder, "memory"): folder for folder in _subfolders(top)}
    places.update({path: folder for folder in (top, *on_the_way) for path in folders.candidates(folder)})
    found: dict[str, Store | None] = {os.path.join(top, CURATED): None}
    for path, folder in places.items():
        if _is_beside(store, path, folder):
            if folders.kind_of(path) and not projects.is_own(path):
                found[path] = found[os.path.join(folder, CURATED)] = Store(folder, path)
            elif not folders.is_marked(path) and folders.holds_notes(path):
                found[path] = None
    return [
        Source(IN_PLACE + os.path.relpath(path, top).replace(os.sep, "/"), path, path not in places, store=theirs)
        for path, theirs in found.items()
        if path in places or (os.path.dirname(path) != store.workspace and files.is_file_named(path))
        if not files.is_at_or_below(path, os.path.realpath(user_folder()))
    ]


def _subfolders(top: str) -> list[str]:
    """Only a repository's: those of another folder may be other projects."""
    if not git.is_top(top) or top == home():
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


def _is_beside(store: Store, path: str, folder: str) -> bool:
    """Whether it is neither in the store nor another project's."""
    if not os.path.isdir(path) or files.is_at_or_below(os.path.realpath(path), os.path.realpath(store.root)):
        return False
    return folder == store.folder or not folders.is_a_project(folder)
