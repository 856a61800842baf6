"""Finding the store. A project has one, however it is reached."""

from __future__ import annotations

import os
import stat

from ..errors import Failure
from . import files, folders, git, projects
from .layout import Store
from .projects import Project

_MOST_FORWARDS = 8


def resolve(named: str, cwd: str, command_line: bool) -> Store:
    start = os.path.realpath(named) if named else cwd
    store = _of_named(named, start) if named else _of_folder(start, command_line)
    folders.check_reachable(store.root)
    store.reached_from, store.named = start, named
    return store


def make_here(start: str, is_named: bool) -> Store:
    """The store in the project's own folder, for `install --here`. It need not exist."""
    checkout = git.find_checkout(start)
    if checkout is None or (is_named and start != checkout.top):
        return _store_in(start)
    project = projects.find([checkout.main], checkout)
    if project.workspace and (kept := _kept_for(project, checkout)) and not projects.at_home(kept.workspace):
        return kept
    store = _store_in(checkout.top if project.path == checkout.common_dir else project.path)
    return store if checkout.is_traceable else _claimed(store, project)


def search_path(start: str, checkout: git.Checkout | None) -> list[str]:
    """Where the project's store may be, nearest first. A linked worktree's is in the main one."""
    if checkout is None:
        return git.upward(start)
    twin = os.path.normpath(os.path.join(checkout.main, os.path.relpath(start, checkout.top)))
    path = _up_to(twin, checkout.main)
    # Release 1 took a repository that lies apart from its worktrees for their main one.
    return path if checkout.common_dir == os.path.join(checkout.main, ".git") else [*path, checkout.common_dir]


def possible_roots(start: str, checkout: git.Checkout | None) -> list[str]:
    return [checkout.main] if checkout else [start, *filter(may_be_a_project, git.upward(start)[1:])]


def is_part_of(folder: str, checkout: git.Checkout) -> bool:
    """A repository of dotfiles holds the whole home folder, and any may hold agents' workspaces."""
    return may_be_a_project(checkout.top) and (folder == checkout.top or not folders.is_an_agents(folder))


def _of_folder(start: str, command_line: bool) -> Store:
    checkout = git.find_checkout(start)
    found = _existing(start, checkout, search_path(start, checkout), possible_roots(start, checkout))
    if isinstance(found, Store):
        return found
    # A project's own store comes first, or the command line would miss what its hooks wrote.
    old = os.path.expanduser("~/.openclaw/workspace-dev")
    if command_line and (folders.stores_in(old) or folders.holds_notes(os.path.join(old, "memory"))):
        return _store_in(old)
    return _at_home(found, checkout)


def _of_named(named: str, start: str) -> Store:
    """The store of the project that the folder is in. Only where there is none does the folder get one."""
    if os.path.isfile(named):
        raise Failure(f"the workspace {named} is a file; name the folder that holds memory/")
    folders.check_reachable(named)
    if projects.at_home(start) and (store := open_workspace(start)):
        return store
    for candidate in folders.candidates(start):
        folders.check_reachable(candidate)
    checkout = git.find_checkout(start)
    if checkout and checkout.top != start and (_stands_alone(start) or not is_part_of(start, checkout)):
        checkout = None
    if checkout:
        path, roots = search_path(start, checkout), [checkout.main]
        if checkout.worktree and any(map(folders.was_written_here, folders.stores_in(start))):
            path.insert(0, start)
    else:
        parents = [] if _stands_alone(start) else possible_roots(start, None)[1:]
        path = roots = [start, *(parent for parent in parents if not _is_shared(parent))]
    found = _existing(start, checkout, path, roots)
    if isinstance(found, Store):
        return found
    if checkout and checkout.worktree:  # A linked worktree is removed with all that is in it.
        return _store_in(checkout.main) if checkout.is_traceable else _at_home(found, checkout)
    return _findable(_store_in(start), found, checkout)


def _stands_alone(folder: str) -> bool:
    """Whether naming it names a workspace, and not just a part of the project around it."""
    return not os.path.isdir(folder) or folders.is_an_agents(folder) or bool(folders.stores_in(folder))


def _is_shared(folder: str) -> bool:
    """Like /tmp, where one session must not claim every scratch workspace."""
    return bool(os.stat(folder).st_mode & stat.S_ISVTX)


def _existing(start: str, checkout: git.Checkout | None, path: list[str], roots: list[str]) -> Store | Project:
    """The project's store; or else the project, which has none. One that we never wrote to displaces none."""
    unmarked = None
    for folder in path:
        if folder == start or checkout or not _is_above_home(folder):
            for candidate in folders.candidates(folder):
                folders.check_reachable(candidate)
        if store := open_workspace(folder, folders.OURS):
            if checkout and folder == checkout.top == checkout.main and not checkout.is_traceable:
                _claimed(store, projects.find(roots, checkout))
            return store
        unmarked = unmarked or open_workspace(folder)
    project = projects.find(roots, checkout)
    kept = _kept_for(project, checkout)
    if unmarked and files.is_below(unmarked.workspace, project.path):
        if checkout is None or folders.is_an_agents(unmarked.workspace):
            return unmarked  # A project of its own.
    if kept:
        return kept
    in_worktree = map(open_workspace, _up_to(start, checkout.top) if checkout and checkout.worktree else [])
    store = unmarked or next(filter(None, in_worktree), None)
    return _findable(store, project, checkout) if store else project


def open_workspace(workspace: str, least: int = folders.DATED) -> Store | None:
    """The store that is in the folder, or the one that it was merged into."""
    for _ in range(_MOST_FORWARDS):
        project = projects.at_home(workspace) if os.path.exists(os.path.join(workspace, "project.json")) else None
        if project and project.workspace not in ("", workspace) and os.path.isdir(_workspace_of(project)):
            workspace = _workspace_of(project)
        elif found := folders.stores_in(workspace, least):
            return _at_home(project, None) if project else Store(workspace, found[0])
        elif merged := next(filter(None, map(folders.merged_into, folders.candidates(workspace))), ""):
            workspace = merged
        else:
            break
    return None


def _kept_for(project: Project, checkout: git.Checkout | None) -> Store | None:
    if project.workspace and (elsewhere := open_workspace(_workspace_of(project))):
        return elsewhere
    folders.check_reachable(project.root)
    return _at_home(project, checkout) if os.path.isdir(project.root) else None


def _workspace_of(project: Project) -> str:
    return os.path.normpath(os.path.join(project.path, project.workspace))


def _at_home(project: Project, checkout: git.Checkout | None) -> Store:
    store = Store(project.home, project.root)
    has_no_files = checkout and checkout.worktree and (project.path == checkout.common_dir or checkout.is_bare())
    store.folder = checkout.top if checkout and has_no_files else project.path
    store.register = project.save
    return store


def _store_in(workspace: str) -> Store:
    return Store(workspace, folders.place_in(workspace))


def _findable(store: Store, project: Project, checkout: git.Checkout | None) -> Store:
    """The search upward finds a store at the top of the main worktree. Any other must be recorded."""
    hidden = checkout and not (store.workspace == checkout.main and checkout.is_traceable)
    return _claimed(store, project) if hidden else store


def _claimed(store: Store, project: Project) -> Store:
    store.register = project.kept_in(store.workspace).save_if_possible
    return store


def _up_to(folder: str, top: str) -> list[str]:
    path = git.upward(folder)
    return path[: path.index(top) + 1]


def _is_above_home(folder: str) -> bool:
    return folders.home().startswith(os.path.join(folder, ""))


def may_be_a_project(folder: str) -> bool:
    """The home folder and those above it would claim every project."""
    return folder != folders.home() and not _is_above_home(folder) and os.path.dirname(folder) != folder
