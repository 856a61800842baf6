"""Listing the files that are memory."""

from __future__ import annotations

import os
import time

from .files import CLOCK_TICK
from .layout import IN_PLACE, Store, role_of

UNSETTLED = 0  # A signature that matches nothing, so the path is looked at again.
_COARSE_TICK = 2.0  # Where times are whole seconds; FAT counts in twos.
_NANOSECONDS = 10**9
_SIGNATURES = 2**47  # SQLite stores these in six bytes.


def signature(path: str) -> int | None:
    """A number that changes when the file or folder does; None if it is gone."""
    try:
        info = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return UNSETTLED
    # A second change within one tick of the file system's clock would leave the same times.
    tick = CLOCK_TICK if info.st_mtime_ns % _NANOSECONDS else _COARSE_TICK
    if 0 <= time.time() - info.st_mtime < tick:
        return UNSETTLED
    mixed = info.st_mtime_ns + 3 * info.st_ctime_ns + 7 * info.st_size  # Unequal factors, so changes seldom cancel.
    return mixed % _SIGNATURES or 1  # Never UNSETTLED.


def signature_of(store: Store, relative: str) -> int | None:
    """`store.path` is too slow for each file of a large store."""
    return signature(store.path(relative) if relative.startswith(IN_PLACE) else store.root + os.sep + relative)


def top_folders(store: Store) -> list[str]:
    """Where listing starts: the store's own folder, and those that are searched in place."""
    return ["", *(source for source in store.sources() if not role_of(source))]


def lone_files(store: Store) -> list[str]:
    """Those that no folder's listing has. They may not exist."""
    return [store.outside_file(), *filter(role_of, store.sources())]


def list_folder(store: Store, folder: str) -> tuple[list[str], list[str]]:
    """The relative paths of a folder's memory files and subfolders. The store's own folder is ''."""
    found, subfolders = [], []
    prefix = folder + "/" if folder else ""
    with os.scandir(store.path(folder)) as children:
        for child in children:
            relative = prefix + child.name
            if child.name.startswith(".") or child.name == "node_modules":
                continue
            is_link = child.is_symlink()
            is_folder = os.path.isdir(child.path) if is_link else child.is_dir()
            if is_folder:
                if not (is_link and _leads_back(store, relative)):
                    subfolders.append(relative)
            elif role_of(relative):
                found.append(relative)
    return found, subfolders


def all_files(store: Store) -> list[str]:
    found = [file for file in lone_files(store) if os.path.exists(store.path(file))]
    waiting = [folder for folder in top_folders(store) if os.path.isdir(store.path(folder))]
    while waiting:
        listed, subfolders = list_folder(store, waiting.pop())
        found += listed
        waiting += subfolders
    return sorted(found)


def _leads_back(store: Store, link: str) -> bool:
    """Whether a symlink leads into the store or above where we came from."""
    target = _real_folder(store, link)
    if target.startswith(_real_folder(store, "")):
        return True
    parts = link.split("/")
    above = ("/".join(parts[:depth]) for depth in range(len(parts)))
    return any(_real_folder(store, folder).startswith(target) for folder in above)


def _real_folder(store: Store, relative: str) -> str:
    """With a separator at its end, so that a prefix is a whole folder."""
    return os.path.join(os.path.realpath(store.path(relative)), "")
