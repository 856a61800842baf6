"""Finding the store: the nearest one upward that is the user's own, else the project's at home, else a new one."""

from __future__ import annotations

import os
import stat

from ..errors import Failure
from . import files, folders, git, ownership, projects, settings
from .layout import FORMAT_FILE, MACHINE, Store
from .ownership import may_be_a_project
from .projects import Project

_MOST_FORWARDS = 8
_PRIVATE = (".local/", ".index/", "ledger/")


def resolve(named: str, cwd: str, of_session: bool = False) -> Store:
    """`of_session` says that a host's session begins there."""
    if os.path.isfile(named):
        raise Failure(f"the workspace {named} is a file; name the folder that holds memory/")
    start = os.path.realpath(named) if named else cwd
    folders.check_reachable(named or start)
    store = (named and projects.at_home(start) and open_workspace(start)) or _find(start, bool(named), of_session)
    folders.check_reachable(store.root)
    store.reached_from, store.named = start, named
    return store


def _find(start: str, is_named: bool, of_session: bool) -> Store:
    checkout, path = _project_around(start, is_named)
    for candidate in (root for folder in path for root in folders.candidates(folder)):
        folders.check_reachable(candidate)
    marked = _nearest(path, folders.OURS)
    if marked and (not checkout or checkout.is_traceable):
        return marked
    roots = [checkout.main] if checkout else [start, *filter(may_be_a_project, path[1:])]
    project = projects.find(roots, checkout, of_session and not is_named)
    kept = _kept_for(project, checkout)
    if marked:
        return _recorded(marked, project, checkout) if marked.workspace == roots[0] else marked
    # A folder of logs that we never wrote to displaces no store, unless it is a project of its own. That would lose
    # the user's facts, and switch capture back on.
    logs = _nearest(path, folders.DATED)
    if logs and files.is_below(logs.workspace, project.path):
        if not checkout or folders.is_an_agents(logs.workspace):
            return logs
    if kept and not (is_named and _came_first(start, kept)):
        return kept
    if not logs and checkout and checkout.worktree:
        logs = _nearest(_up_to(start, checkout.top), folders.DATED)
    if logs:
        return _recorded(logs, project, checkout)
    if not is_named or (checkout and checkout.worktree and not checkout.is_traceable):
        return _in_place_of(path, _at_home(project, checkout))
    # A linked worktree is removed with all that is in it.
    return _recorded(_named(checkout.main if checkout and checkout.worktree else start), project, checkout)


def make_here(start: str, is_named: bool) -> Store:
    """The store in the project's own folder, for `install --here`: the one that is there, whoever made it."""
    checkout = git.find_checkout(start)
    if checkout is None or (is_named and start != checkout.top):
        return _named(start)
    project = projects.find([checkout.main], checkout)
    if project.workspace and (kept := _kept_for(project, checkout)) and not projects.at_home(kept.workspace):
        return kept
    top = checkout.top if project.path == checkout.common_dir else project.path
    arrived = (
        folder for folder in search_path(start, checkout) if not all(map(projects.is_own, folders.stores_in(folder)))
    )
    return _recorded(_named(next(arrived, top)), project, checkout)


def _project_around(start: str, is_named: bool) -> tuple[git.Checkout | None, list[str]]:
    """Its repository, and where its store may be, nearest first. A named folder may be a project by itself."""
    checkout = git.find_checkout(start)
    if not is_named:
        return checkout, search_path(start, checkout)
    alone = not os.path.isdir(start) or folders.is_an_agents(start) or bool(folders.stores_in(start))
    if checkout and (checkout.top == start or (not alone and is_part_of(start, checkout))):
        in_worktree = checkout.worktree and any(map(folders.was_written_here, folders.stores_in(start)))
        return checkout, [start] * bool(in_worktree) + search_path(start, checkout)
    parents = [] if alone else filter(may_be_a_project, git.upward(start)[1:])
    # In a folder like /tmp, one session must not claim every scratch workspace.
    return None, [start, *(parent for parent in parents if not os.stat(parent).st_mode & stat.S_ISVTX)]


def search_path(start: str, checkout: git.Checkout | None) -> list[str]:
    """A linked worktree's store is in the main one."""
    if checkout is None:
        above_home = git.upward(ownership.home())[1:]
        return [start, *(each for each in git.upward(start)[1:] if each not in above_home or folders.stores_in(each))]
    twin = os.path.normpath(os.path.join(checkout.main, os.path.relpath(start, checkout.top)))
    path = _up_to(twin, checkout.main)
    # Release 1 took a repository that lies apart from its worktrees for their main one.
    return path if checkout.common_dir == os.path.join(checkout.main, ".git") else [*path, checkout.common_dir]


def is_part_of(folder: str, checkout: git.Checkout) -> bool:
    """A repository of dotfiles holds the whole home folder, and any may hold agents' workspaces."""
    return may_be_a_project(checkout.top) and (folder == checkout.top or not folders.is_an_agents(folder))


def _nearest(path: list[str], least: int) -> Store | None:
    return next(filter(None, (open_workspace(folder, least) for folder in path)), None)


def open_workspace(workspace: str, least: int = folders.DATED, forwards: int = _MOST_FORWARDS) -> Store | None:
    """The user's own store in the folder, or the one that it was merged into."""
    if os.path.exists(os.path.join(workspace, "project.json")) and (project := projects.at_home(workspace)):
        return _kept_for(project, None, forwards)
    if root := next(filter(projects.is_own, folders.stores_in(workspace, least)), ""):
        store = Store(workspace, root)
        if not folders.was_written_here(root):  # Else that it is the user's has been recorded by now.
            store.register = lambda: projects.adopt(root)
        return store
    for root in folders.candidates(workspace):
        if forwards and (merged := folders.merged_into(root)) and projects.is_own(root):
            return open_workspace(merged, least, forwards - 1)
    return None


def _kept_for(project: Project, checkout: git.Checkout | None, forwards: int = _MOST_FORWARDS) -> Store | None:
    elsewhere = os.path.normpath(os.path.join(project.path, project.workspace))
    if forwards and project.workspace and (store := open_workspace(elsewhere, forwards=forwards - 1)):
        return store
    folders.check_reachable(project.root)
    return _at_home(project, checkout) if os.path.isdir(project.root) else None


def _came_first(workspace: str, kept: Store) -> bool:
    """Whether a store was there before the one at home. Naming its folder means it, but not one pulled in later."""
    markers, made = (os.path.join(root, FORMAT_FILE) for root in folders.stores_in(workspace)), kept.local(MACHINE)
    return any(
        all(map(os.path.exists, (each, made))) and os.path.getmtime(each) < os.path.getmtime(made) for each in markers
    )


def _at_home(project: Project, checkout: git.Checkout | None) -> Store:
    store = Store(project.home, project.root)
    has_no_files = checkout and checkout.worktree and (project.path == checkout.common_dir or checkout.is_bare())
    store.folder = checkout.top if checkout and has_no_files else project.path
    store.register = lambda: projects.register(project)
    return store


def _in_place_of(path: list[str], store: Store) -> Store:
    """Version 1 used a store that came with git. If capture was off in it, the upgrade must not switch it on."""
    for folder in path:
        for root in filter(folders.was_written_here, folders.stores_in(folder)):
            if f".local/{MACHINE}" not in ownership.known_as_tracked(root):
                settings.carry(Store(folder, root), store, settings.WHAT_IS_KEPT)
    return store


def _named(workspace: str) -> Store:
    """The store that the user means. If it came with git, the first write makes it theirs."""
    store = Store(workspace, folders.place_in(workspace))
    store.is_own = not store.exists() or projects.is_own(store.root)
    store.register = lambda: _adopt(store)
    return store


def _adopt(store: Store) -> None:
    for name in [] if store.is_own else ownership.known_as_tracked(store.root):
        if name.startswith(_PRIVATE):  # Another machine's bookkeeping would be taken for this one's.
            files.remove(store.path(name))
    projects.adopt(store.root)
    store.is_own = True


def _recorded(store: Store, project: Project, checkout: git.Checkout | None) -> Store:
    """The search upward finds a store at the top of the main worktree. Any other must be recorded."""
    first = store.register

    def register() -> None:
        first()
        project.kept_in(store.workspace).save_if_possible()

    if checkout and not (store.workspace == checkout.main and checkout.is_traceable):
        store.register = register
    return store


def _up_to(folder: str, top: str) -> list[str]:
    path = git.upward(folder)
    return path[: path.index(top) + 1]
