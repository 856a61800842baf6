"""Which store each past session belongs in: the one that its hooks would have used, wherever that is now.

A project that has moved keeps its tombstones and settings, and those must reach its old sessions.
"""

from __future__ import annotations

import os

from .. import clock
from ..errors import Failure, explain
from ..store import files, git, pins, projects, workspace
from ..store.layout import Store
from ..store.ownership import may_be_a_project
from ..store.settings import Settings
from ..value import value
from . import logs, registry
from .events import Past

_NO_FOLDER = "sessions that do not say where they ran; run `import` in their project, or name them with --from"

_NANOSECONDS = 10**9


@value
class Project:
    store: Store
    sessions: list[Past] = []


class Placer:
    """The first project is the caller's."""

    def __init__(self, store: Store, cwd: str) -> None:
        self.projects = [Project(store)]
        self._cwd = cwd if os.environ.get("WORKSPACE_ROOT") else ""  # Then hooks here write to that store.
        self._places: dict[tuple[str, bool], Project] = {}

    def place(self, sessions: list[Past]) -> list[Past]:
        """Returns those that have no place. One whose folder is gone comes last, when the projects are known."""
        unplaced, moves = [], Moves(self.projects[0].store, sessions)
        for past in sorted(sessions, key=lambda past: not os.path.isdir(past.folder)):
            try:
                self._project_of(past, moves).sessions.append(past)
            except (Failure, OSError, ValueError) as error:
                past.skip(f"sessions without a store, as in: {explain(error)}" if past.folder else _NO_FOLDER)
                unplaced.append(past)
        for project in self.projects:
            project.sessions.sort(key=lambda past: past.began)
        return unplaced

    def _project_of(self, past: Past, moves: Moves) -> Project:
        pin = pins.load(past.host, past.name)
        if store := (pin and pin.store()) or moves.store_of(past):
            return self._project_with(store)
        if not os.path.isdir(past.folder):
            if known := next((each for each in self.projects if _once_held(each.store, past)), None):
                return known
            if not past.folder:
                raise Failure(_NO_FOLDER)
        place = past.folder, past.is_workspace and os.path.isdir(past.folder)
        if place not in self._places:
            self._places[place] = self._project_at(os.path.realpath(past.folder), is_named=place[1])
        return self._places[place]

    def _project_at(self, folder: str, is_named: bool) -> Project:
        store = workspace.resolve(folder if is_named else "", folder, of_session=True)
        if self._cwd and store.root == workspace.resolve("", self._cwd).root:
            return self.projects[0]
        if store.exists():
            return self._project_with(store)
        # Without git or a store, only the caller's word makes a folder the project of those below it.
        around = self.projects[0].store.folder
        if files.is_below(folder, around) and may_be_a_project(around):
            if not (is_named or git.find_checkout(folder)):
                return self.projects[0]
        known = next((each for each in self.projects if each.store.folder == store.folder), None)
        return known or self._project_with(store)

    def _project_with(self, store: Store) -> Project:
        for project in self.projects:
            if os.path.realpath(project.store.root) == os.path.realpath(store.root):
                return project
        self.projects.append(Project(store))
        return self.projects[-1]


def _once_held(store: Store, past: Past) -> bool:
    """For a session whose folder is not named or is gone, as a worktree soon is."""
    if past.is_of and past.is_of(store.folder):
        return True
    checkout = git.find_checkout(store.folder) if os.path.isdir(store.folder) else None
    return bool(checkout and any(files.is_at_or_below(past.folder, top) for top in checkout.linked_worktrees()))


def is_one_lost_project(sessions: list[Past]) -> bool:
    """Whether they all ran in or below one folder that is not here: a project that has moved, or another machine's."""
    top = min((past.folder for past in sessions), key=len, default="")
    return not os.path.isdir(top) and all(files.is_at_or_below(past.folder, top) for past in sessions)


class Moves:
    def __init__(self, own: Store, history: list[Past]) -> None:
        self._stores: dict[str, Store] = {}  # By a path that their project has left.
        self._joined: dict[str, Store] = {}  # By the name of a session that began below the store's folder.
        for store in (*projects.all_stores(), own) if history else ():
            for past in _logged_in(store, history):
                if past.folder and not os.path.isdir(past.folder):
                    self._stores[past.folder] = store
                elif files.is_below(past.folder, store.folder) and not past.is_workspace:
                    self._joined[past.name] = store
        for project in projects.every():
            left = [*project.earlier_paths.splitlines(), *([] if os.path.isdir(project.path) else [project.path])]
            if found := left and _opened(project):
                self._stores.update(dict.fromkeys(left, found))

    def store_of(self, past: Past) -> Store | None:
        path = max((path for path in self._stores if files.is_at_or_below(past.folder, path)), key=len, default="")
        return self._stores[path] if path and _began_before_its_successor(past, path) else self._joined.get(past.name)


def _opened(project: projects.Project) -> Store | None:
    try:
        return workspace.open_workspace(project.home)
    except (Failure, OSError):
        return None


def _logged_in(store: Store, history: list[Past]) -> list[Past]:
    """A store inside its project keeps no note of a move, but it has the logs."""
    try:
        logged, machine, agent = logs.logged_sessions(store), store.machine(), Settings(store).values["agentId"]
    except (Failure, OSError):
        return []
    return [past for past in history if registry.key(machine, past.agent or agent, past.chat, past.name) in logged]


def _began_before_its_successor(past: Past, path: str) -> bool:
    """Another repository may have been made at the old path."""
    if not os.path.isdir(path):
        return True
    checkout, began = git.find_checkout(path), clock.parse_time(past.began)
    born = checkout.birthmark() if checkout and checkout.top == path else ""
    return bool(began and born.isdigit() and began.timestamp() < int(born) / _NANOSECONDS)
