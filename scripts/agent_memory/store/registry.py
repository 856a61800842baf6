"""Every store on this machine. Those outside ~/.agent-memory are known once they leave their address there."""

from __future__ import annotations

import os

from ..errors import Failure
from . import files, folders, jsonfile, projects
from .layout import ADDRESSES, Store
from .ownership import user_folder


def every() -> list[Store]:
    """By the project's folder. One that cannot be read is listed; one that is gone or merged is not."""
    found: dict[str, Store] = {}
    for store in (*_of_projects(), *_by_address()):
        unreadable = store.exists() and not os.access(store.root, os.R_OK | os.X_OK)
        if unreadable or _is_a_store(store.root):
            found.setdefault(os.path.realpath(store.root), store)
    return sorted(found.values(), key=lambda store: (store.folder, store.root))


def _is_a_store(root: str) -> bool:
    try:
        return bool(folders.kind_of(root)) or (os.path.isdir(f"{root}/.index") and not folders.merged_into(root))
    except (Failure, OSError):
        return True  # Whoever opens it reports it.


def _of_projects() -> list[Store]:
    stores = []
    for project in projects.every():
        store = Store(project.home, project.root)
        store.folder = store.reached_from = project.path
        stores.append(store)
    return stores


def _by_address() -> list[Store]:
    stores = []
    for name in files.names_in(user_folder(ADDRESSES)):
        try:
            address = jsonfile.read_object(user_folder(ADDRESSES, name))
        except (Failure, OSError):
            continue
        workspace, root = jsonfile.text_at(address, "workspace"), jsonfile.text_at(address, "root")
        if workspace and root and os.path.isdir(root) and projects.is_own(root):
            stores.append(Store(workspace, root))
    return stores
