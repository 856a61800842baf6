"""Other stores that hold, or may hold, a project's notes."""

from __future__ import annotations

import os
import shlex

from ..value import TYPE_CHECKING, value
from . import files, folders, git, projects, workspace
from .layout import Store
from .projects import Project

if TYPE_CHECKING:
    from typing import Iterator

_NOT_WALKED = (".", "node_modules", "fixtures", "testdata")
_FOLDERS_WALKED = 5000
_GUESSES = 5


@value
class Stray:
    root: str
    why: str = ""  # Empty if it is surely this project's.

    def describe(self) -> str:
        if self.why:
            return f"notes that may be this project's are in {self.root}, {self.why}"
        return f"this project has a second store, {self.root}, which is not in use"


def merge_command(store: Store, root: str) -> str:
    """It works from any folder, except that naming a store that is not made yet would make another."""
    place = ["--workspace", store.workspace] if store.exists() else []
    return shlex.join(["memory-hook", "merge", root, *place])


def pointer(store: Store) -> str:
    """What to say instead of only that nothing is saved. Empty if there is nothing to point to."""
    stray = next(iter(find(store, thorough=False)), None)
    if stray is None or (stray.why and not store.is_empty()):
        return ""
    condition = "if they are, " if stray.why else ""
    return f"{stray.describe()}; {condition}`{merge_command(store, stray.root)}` merges them"


def find(store: Store, thorough: bool = True) -> list[Stray]:
    """The surest first. Only a thorough search looks into subfolders, or guesses without a likeness."""
    start = store.folder if projects.at_home(store.reached_from) else store.reached_from
    checkout = git.find_checkout(start)
    if checkout and store.folder != checkout.main and not workspace.is_part_of(store.folder, checkout):
        checkout = None
    strays = [*_in_folders(store, start, checkout), *_of_projects(store, start, checkout, thorough)]
    if thorough and workspace.may_be_a_project(top := checkout.main if checkout else store.folder):
        strays += [Stray(root, "" if checkout else "the store of a subfolder") for root in _below(top)]
    by_place: dict[str, Stray] = {}
    for stray in sorted(strays, key=lambda stray: bool(stray.why)):
        by_place.setdefault(os.path.realpath(stray.root), stray)
    by_place.pop(os.path.realpath(store.root), None)
    return list(by_place.values())


def _in_folders(store: Store, start: str, checkout: git.Checkout | None) -> Iterator[Stray]:
    """Dated logs alone are searched in place, and git's copy of the store in a worktree is no second one."""
    for folder in (store.folder, *(workspace.search_path(start, checkout) if checkout else [])):
        yield from map(Stray, folders.stores_in(folder, folders.REPLACED))
    for folder in checkout.linked_worktrees() if checkout else []:
        yield from map(Stray, filter(folders.was_written_here, folders.stores_in(folder)))


def _below(top: str) -> Iterator[str]:
    """Stores that were written to in subfolders, level by level, outside other projects."""
    waiting = [top]
    for folder in waiting:
        yield from filter(folders.was_written_here, folders.stores_in(folder, folders.OURS))
        if len(waiting) < _FOLDERS_WALKED and not folders.was_written_here(folder):
            _, names, _ = next(os.walk(folder), ("", [], []))
            paths = (os.path.join(folder, name) for name in sorted(names) if not name.startswith(_NOT_WALKED))
            waiting += [path for path in paths if not (os.path.islink(path) or folders.is_a_project(path))]


def _of_projects(store: Store, start: str, checkout: git.Checkout | None, guess: bool) -> Iterator[Stray]:
    now = projects.described(Project(""), checkout.main if checkout else store.folder, checkout)
    guesses = []
    for project in projects.every():
        if project.root == store.root or not _holds_notes(project):
            continue
        if _is_same(project, now, start, checkout):
            yield Stray(project.root)
        elif project.has_left():
            stray = Stray(project.root, f"the store of what used to be at {project.path}")
            if _is_related(project, now):
                yield stray
            elif guess and store.is_empty() and not project.mark:  # A moved repository would have been recognised.
                guesses.append(stray)
        elif guess and not (checkout or project.mark) and _is_below(project, now):
            yield Stray(project.root, f"the store of the subfolder {project.path}")
        elif now.mark and project.mark != now.mark and project.name == projects.name_for(project.path, now.mark):
            # Release 1 went by the path alone, and gave the store to the next repository there.
            yield Stray(project.root, f"made for this repository at {project.path}, and now used by what is there")
        elif _is_alike(project, now) and store.is_empty():
            yield Stray(project.root, f"the store of {project.path}, another copy of this repository")
    yield from guesses[:_GUESSES]


def _holds_notes(project: Project) -> bool:
    return bool(folders.kind_of(project.root)) and not Store(project.home, project.root).is_empty()


def _is_same(project: Project, now: Project, start: str, checkout: git.Checkout | None) -> bool:
    if checkout:
        return project.mark in ("", now.mark) and projects.is_of(project, checkout)
    between = [folder for folder in git.upward(start) if files.is_at_or_below(folder, now.path)]
    return not project.mark and os.path.realpath(project.path) in between


def _is_below(project: Project, now: Project) -> bool:
    return workspace.may_be_a_project(now.path) and files.is_below(project.path, now.path)


def _is_alike(project: Project, now: Project) -> bool:
    return any(getattr(now, name) == getattr(project, name) != "" for name in ("mark", "origin", "inode"))


def _is_related(project: Project, now: Project) -> bool:
    """A plain folder has no mark, so one that has gone from beside this one may have been renamed to it."""
    beside = not (project.mark or now.mark) and os.path.dirname(project.path) == os.path.dirname(now.path)
    return _is_alike(project, now) or beside or os.path.basename(project.path) == os.path.basename(now.path)
