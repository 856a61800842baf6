"""Stores that a project has, or may have, and is not using."""

from __future__ import annotations

import os

from ..errors import Failure
from ..value import TYPE_CHECKING, value
from . import files, folders, git, projects, workspace
from .layout import Store
from .ownership import may_be_a_project
from .projects import Project

if TYPE_CHECKING:
    from typing import Iterator


_NOT_WALKED = (".", "node_modules", "fixtures", "testdata")
_FOLDERS_WALKED = 5000
_MOST_TOLD = 3
_OLD_DEFAULT = "~/.openclaw/workspace-dev"  # Of a replaced system.


@value
class Stray:
    root: str
    message: str
    remedy: str
    command: str = ""  # That merges it, if it is surely this project's.

    def __str__(self) -> str:
        return f"{self.message}; {self.remedy}"


def _second(store: Store, root: str) -> Stray:
    command = _merging(root, store)
    return Stray(root, f"this project has a second store, {root}, which is not in use", f"run `{command}`", command)


def _possible(store: Store, root: str, why: str) -> Stray:
    message = f"notes that may be this project's are in {root}, {why}"
    return Stray(root, message, f"if they are, run `{_merging(root, store)}`")


def _merging(root: str, into: Store) -> str:
    """It works from any folder, except that naming a store that is not made yet would make another."""
    import shlex  # Most sessions start without it.

    return shlex.join(["memory-hook", "merge", root, *(["--workspace", into.workspace] if into.exists() else [])])


def worth_telling(store: Store) -> list[Stray]:
    """Unasked, beside an answer that stands either way. `doctor` reports a fault."""
    try:
        return find(store, thorough=False)[:_MOST_TOLD]
    except (Failure, OSError):
        return []


def find(store: Store, thorough: bool = True) -> list[Stray]:
    """The surest first. Only a thorough search walks the subfolders."""
    if store.stands_for:  # Nothing may be merged into a temporary copy, least of all its original.
        return []
    start = store.folder if projects.at_home(store.reached_from) else store.reached_from
    checkout = git.find_checkout(start)
    if checkout and store.folder != checkout.main and not workspace.is_part_of(store.folder, checkout):
        checkout = None
    strays = [
        *_in_folders(store, start, checkout),
        *filter(_holds_notes, _of_projects(store, start, checkout, thorough)),
    ]
    if (thorough or store.is_empty()) and not store.named:
        for root in folders.stores_in(os.path.expanduser(_OLD_DEFAULT)):
            strays.append(_possible(store, root, "which is used only when it is named as the workspace"))
    if thorough and may_be_a_project(top := checkout.main if checkout else store.folder):
        for root in filter(projects.is_own, _below(top)):
            strays.append(_second(store, root) if checkout else _possible(store, root, "the store of a subfolder"))
    by_place: dict[str, Stray] = {}
    for stray in sorted(strays, key=lambda stray: not stray.command):
        by_place.setdefault(os.path.realpath(stray.root), stray)
    by_place.pop(os.path.realpath(store.root), None)
    return list(by_place.values())


def _in_folders(store: Store, start: str, checkout: git.Checkout | None) -> Iterator[Stray]:
    """Dated logs alone are searched in place, and git's copy of the store in a worktree is no second one."""
    for folder in (store.folder, *(workspace.search_path(start, checkout) if checkout else [])):
        for root in folders.stores_in(folder):
            if not projects.is_own(root):
                remedy = "`memory-hook install --here` adopts it, and a commit then shares your sessions"
                yield Stray(root, f"the store {root} came with git, so it is searched but never written to", remedy)
            elif folders.kind_of(root) > folders.DATED:
                yield _second(store, root)
    for folder in checkout.linked_worktrees() if checkout else []:
        for root in filter(folders.was_written_here, folders.stores_in(folder)):
            yield from [_second(store, root)] if projects.is_own(root) else []


def _below(top: str) -> Iterator[str]:
    """Stores that were written to in subfolders, level by level, outside other projects."""
    waiting = [top]
    for folder in waiting:
        yield from filter(folders.was_written_here, folders.stores_in(folder, folders.OURS))
        if len(waiting) < _FOLDERS_WALKED and not folders.was_written_here(folder):
            _, names, _ = next(os.walk(folder), ("", [], []))
            paths = (os.path.join(folder, name) for name in sorted(names) if not name.startswith(_NOT_WALKED))
            waiting += [path for path in paths if not (os.path.islink(path) or folders.is_a_project(path))]


def _of_projects(store: Store, start: str, checkout: git.Checkout | None, thorough: bool) -> Iterator[Stray]:
    """A mere likeness is told only while this store is empty, or to one who asks."""
    now = projects.described(Project(""), checkout.main if checkout else store.folder, checkout)
    is_empty = store.is_empty()
    if is_empty or thorough:
        now.origin = projects.origin_of(now)
    for project in projects.every():
        other, plain = Store(project.home, project.root), not (now.mark or project.mark)
        if project.root == store.root or not os.path.isdir(other.root):
            continue
        if _is_same(project, now, start, checkout):
            yield _second(store, other.root)
        elif plain and may_be_a_project(now.path) and files.is_below(project.path, now.path):
            yield _possible(store, other.root, f"the store of the subfolder {project.path}")
        elif not (is_empty or thorough):
            continue
        elif plain and may_be_a_project(project.path) and files.is_below(now.path, project.path):
            remedy = f"if this folder is part of it, run `{_merging(store.root, other)}`"
            yield Stray(other.root, f"the folder {project.path} above this one has a store of its own", remedy)
        elif project.has_left() and _is_related(project, now):
            yield _possible(store, other.root, f"the store of what used to be at {project.path}")
        elif is_empty and _is_alike(project, now):
            yield _possible(store, other.root, f"the store of {project.path}, another copy of this repository")


def _holds_notes(stray: Stray) -> bool:
    return bool(folders.kind_of(stray.root)) and not Store(os.path.dirname(stray.root), stray.root).is_empty()


def _is_same(project: Project, now: Project, start: str, checkout: git.Checkout | None) -> bool:
    if checkout:
        return project.mark in ("", now.mark) and projects.is_of(project, checkout)
    between = [folder for folder in git.upward(start) if files.is_at_or_below(folder, now.path)]
    return not project.mark and os.path.realpath(project.path) in between


def _is_alike(project: Project, now: Project) -> bool:
    return any(getattr(now, name) == getattr(project, name) != "" for name in ("mark", "origin", "inode"))


def _is_related(project: Project, now: Project) -> bool:
    """A plain folder has no mark, so one that has gone from beside this one may have been renamed to it."""
    beside = not (project.mark or now.mark) and os.path.dirname(project.path) == os.path.dirname(now.path)
    return _is_alike(project, now) or beside or os.path.basename(project.path) == os.path.basename(now.path)
