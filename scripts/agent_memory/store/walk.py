"""Listing the files that are memory."""

from __future__ import annotations

import os
import time

from .layout import Store, role_of

UNSETTLED = 0  # A signature that matches nothing, so the path is looked at again.


def signature(path: str) -> int | None:
    """A number that changes when the file or folder does; None if it is gone."""
    try:
        info = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return UNSETTLED
    # A second change within one tick of the file system's clock would leave the same times.
    tick = 0.02 if info.st_mtime_ns % 10**9 else 2.0
    if 0 <= time.time() - info.st_mtime < tick:
        return UNSETTLED
    return (info.st_mtime_ns + 3 * info.st_ctime_ns + 7 * info.st_size) % 2**47 or 1


def list_folder(store: Store, folder: str) -> tuple[list[str], list[str]]:
    """The relative paths of a folder's memory files and subfolders. The store's own folder is ''."""
    found, subfolders = [], []
    prefix = folder + "/" if folder else ""
    with os.scandir(store.path(folder)) as children:
        for child in children:
            relative = prefix + child.name
            if child.name.startswith(".") or child.name == "node_modules":
                continue
            if os.path.isdir(child.path) if child.is_symlink() else child.is_dir():
                if not (child.is_symlink() and _leads_back(store, relative)):
                    subfolders.append(relative)
            elif role_of(relative):
                found.append(relative)
    return found, subfolders


def all_files(store: Store) -> list[str]:
    found = [store.outside_file()] if os.path.exists(store.path(store.outside_file())) else []
    waiting = [""] if store.exists() else []
    while waiting:
        listed, subfolders = list_folder(store, waiting.pop())
        found += listed
        waiting += subfolders
    return sorted(found)


def _leads_back(store: Store, link: str) -> bool:
    """Whether a symlink leads into the store or above where we came from."""
    target = os.path.join(os.path.realpath(store.path(link)), "")
    parts = link.split("/")
    above = [os.path.join(os.path.realpath(store.path("/".join(parts[:n]))), "") for n in range(len(parts))]
    return target.startswith(above[0]) or any(folder.startswith(target) for folder in above)
