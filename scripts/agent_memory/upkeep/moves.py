"""Where the store of a folder is now, if its project has moved. Its tombstones and settings must reach old sessions."""

from __future__ import annotations

import os

from ..errors import Failure
from ..formats import origins, sessions
from ..session.events import Past
from ..store import files, git, projects, registry, workspace
from ..store.layout import Store
from ..store.settings import Settings
from ..text import clock

_NANOSECONDS = 10**9


class Moves:
    def __init__(self, own: Store, history: list[Past]) -> None:
        self._stores: dict[str, Store] = {}  # By a path that their project has left.
        self._joined: dict[str, Store] = {}  # By the name of a session that began below the store's folder.
        for store in (*registry.every(), own) if history else ():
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
        logged, machine, agent = origins.logged_sessions(store), store.machine(), Settings(store).values["agentId"]
    except (Failure, OSError):
        return []
    return [past for past in history if sessions.key(machine, past.agent or agent, past.chat, past.name) in logged]


def _began_before_its_successor(past: Past, path: str) -> bool:
    """Another repository may have been made at the old path."""
    if not os.path.isdir(path):
        return True
    checkout, began = git.find_checkout(path), clock.parse_time(past.began)
    born = checkout.birthmark() if checkout and checkout.top == path else ""
    return bool(began and born.isdigit() and began.timestamp() < int(born) / _NANOSECONDS)
