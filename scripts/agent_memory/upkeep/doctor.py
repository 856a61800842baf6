"""Checking a store's health. Every finding that needs action carries its remedy."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing

from ..errors import Failure, explain
from ..search import cache
from ..search.index import OUTDATED, Index
from ..store import faults, files
from ..store.layout import MIRROR
from ..store.memory import Memory
from ..text import clock
from ..value import TYPE_CHECKING
from ..work.board import Board
from .findings import Finding
from .note_checks import check_notes
from .state_checks import check_archive, check_state
from .store_checks import check_store

if TYPE_CHECKING:
    from typing import Iterator

_AFRESH = "`doctor --fix` or any search makes it afresh"
_LISTED_CAUSES = 3
_INDEX_PATIENCE = 2  # Seconds.


def examine(memory: Memory) -> list[Finding]:
    store = memory.store
    if store.named and not (store.exists() or os.path.isdir(store.workspace)):
        remedy = "create it, or correct --workspace or WORKSPACE_ROOT"
        return [Finding("CRITICAL", "store", f"the workspace {store.workspace} does not exist", remedy)]
    found: list[Finding] = []
    of_contents = (check_state, check_archive, check_index) if store.exists() else ()
    for check in (check_store, check_hooks, *of_contents, check_notes):
        try:
            found += check(memory)
        except (Failure, OSError) as error:
            name = check.__name__.partition("_")[2]
            found.append(Finding("CRITICAL", name, explain(error), "mend that, then run `doctor` again"))
    return found


def fix(memory: Memory) -> list[str]:
    """Repairs that cannot lose anything. Returns what was done."""
    done = []
    if memory.store.exists():
        if _index_finding(memory).level == "WARNING":
            cache.discard(memory.store)
            done.append("made the index afresh")
        with memory.store.writing():
            before = files.read_optional(memory.store.path(MIRROR))
            with Board(memory) as board:
                if board.heads():
                    board.write_mirror()
            if files.read_optional(memory.store.path(MIRROR)) != before:
                done.append(f"brought {MIRROR} up to date")
        cache.with_index(memory, Index.totals, thorough=True)
    if faults.load(memory.store):
        faults.mark(memory.store, "cleared")
        done.append("cleared the hook faults")
    return done


def check_hooks(memory: Memory) -> Iterator[Finding]:
    if logged := faults.load(memory.store):
        latest_first = dict.fromkeys(f"{fault.hook}: {fault.message}" for fault in reversed(logged))
        causes = "; ".join(list(latest_first)[:_LISTED_CAUSES])
        message = f"{len(logged)} hook fault(s), the latest {clock.age(logged[-1].at)}: {causes}"
        yield Finding("WARNING", "hooks", message, "mend the cause, then clear them with `doctor --fix`")
    else:
        yield Finding("OK", "hooks", "no recent hook faults")


def check_index(memory: Memory) -> Iterator[Finding]:
    yield _index_finding(memory)


def _index_finding(memory: Memory) -> Finding:
    path = cache.path_of(memory.store)
    if not memory.settings.on("index") or not os.path.exists(path):
        return Finding("INFO", "index", "there is no index yet, or it is off", "the next search or `build` makes it")
    try:
        with closing(Index(path, patience=_INDEX_PATIENCE)) as index:
            if index.is_sound():
                return Finding("OK", "index", f"the index is sound, with {index.file_count()} file(s)")
    except sqlite3.DatabaseError as error:
        if cache.is_unavailable(error):
            remedy = "use a Python with FTS5, or set MEMORY_INDEX_DIR to a writable folder"
            return Finding("INFO", "index", f"the index cannot be used ({error}), so search scans the files", remedy)
        if str(error) == OUTDATED:
            return Finding("INFO", "index", f"the index was {OUTDATED}", _AFRESH)
    return Finding("WARNING", "index", "the index is damaged", _AFRESH)
