"""Running a job on an index that is up to date, whatever state the cache is in."""

from __future__ import annotations

import os
import sqlite3
import time

from ..errors import Failure
from ..store import files
from ..store.layout import Store, make_untracked_folder
from ..store.memory import Memory
from ..text.strings import digest
from ..value import TYPE_CHECKING
from .index import Index
from .refresh import CHECK_ALL_UP_TO, refresh, refresh_files

if TYPE_CHECKING:
    from typing import Callable, TypeVar

    Result = TypeVar("Result")

PARTIAL = "This answer is partial: the index is still catching up. `build` completes it."
_NOT_DAMAGE = ("locked", "readonly", "unable to open", "disk is full", "disk i/o", "no such module", "locking protocol")
_MIN_PATIENCE, _MAX_PATIENCE = 0.1, 5.0  # Seconds to wait for another writer.
_WAITS_PER_DEADLINE = 3  # So that one wait leaves time for a scan.


def path_of(store: Store) -> str:
    elsewhere = os.environ.get("MEMORY_INDEX_DIR")
    if elsewhere:
        folder = os.path.join(os.path.expanduser(elsewhere), digest(os.path.realpath(store.root)))
        return os.path.join(folder, "index.sqlite")
    return store.path(".index/index.sqlite")


def discard(store: Store) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        files.remove(path_of(store) + suffix)


def is_unavailable(error: Exception) -> bool:
    """Whether the cache is out of reach for now, and not damaged."""
    return isinstance(error, sqlite3.Error) and any(cause in str(error).lower() for cause in _NOT_DAMAGE)


def _is_damage(memory: Memory, error: sqlite3.DatabaseError) -> bool:
    """A wrong statement and a missing table give the same error, so then the file decides."""
    if type(error) is sqlite3.DatabaseError or "decode to UTF-8" in str(error):
        return True
    from contextlib import closing  # Only here, since it costs every search a millisecond.

    try:
        with closing(_open(memory)) as index:
            return not index.is_sound()
    except sqlite3.DatabaseError as second:
        return not is_unavailable(second)


def with_index(
    memory: Memory, job: Callable[[Index], Result], thorough: bool = False, only: set[str] | None = None
) -> Result:
    """The job may run more than once. A ruined cache is made again; an unusable one gives way to a scan.

    With `only`, the cache looks for changes in just those files.
    """
    if memory.settings.on("index") and memory.store.exists() and memory.store.is_own:
        for _ in range(2):
            try:
                return _run(memory, _open(memory), job, thorough, only)
            except sqlite3.DatabaseError as error:
                if is_unavailable(error):
                    break
                if not _is_damage(memory, error):
                    raise
                try:
                    discard(memory.store)
                except OSError:
                    break
    return _run(memory, Index(), job, thorough=True, only=None)


def _open(memory: Memory) -> Index:
    path = path_of(memory.store)
    try:
        files.make_way(path)
        make_untracked_folder(os.path.dirname(path))
        if not os.path.exists(path):
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        raise sqlite3.OperationalError("unable to open") from error
    affordable = (memory.deadline - time.monotonic()) / _WAITS_PER_DEADLINE
    return Index(path, patience=min(_MAX_PATIENCE, max(_MIN_PATIENCE, affordable)))


def _run(memory: Memory, index: Index, job: Callable[[Index], Result], thorough: bool, only: set[str] | None) -> Result:
    try:
        try:
            behind = refresh(memory, index, thorough) if only is None else refresh_files(memory, index, only)
        except sqlite3.OperationalError as error:
            # While another process writes, a small store is scanned; a large one answers from what is there.
            if "locked" not in str(error) or thorough or index.file_count() <= CHECK_ALL_UP_TO:
                raise
            behind = True
        if behind:
            memory.warn(PARTIAL)
        result = job(index)
        for problem in index.problems().values():
            memory.warn(f"skipped a file: {problem}")
        return result
    finally:
        index.close()


def require_store(memory: Memory) -> None:
    if not memory.store.exists():
        raise Failure(f"there is no store at {memory.store.root}; save with `after-task` first, or pass --workspace")
