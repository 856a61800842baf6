"""Checking a store's health. Every finding that needs action carries its remedy."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing

from ..errors import Failure, explain
from ..search import cache
from ..search.index import Index
from ..store import faults, files, walk, workspace
from ..store.layout import MIRROR
from ..store.memory import Memory
from ..text import clock, masking
from ..value import TYPE_CHECKING
from ..work.board import Board
from .findings import Finding, some_of
from .state_checks import check_archive, check_state

if TYPE_CHECKING:
    from typing import Iterator

_CURATED_LINES = 200  # Hosts cut a longer MEMORY.md.
_CURATED_BYTES = 15_000
_LISTED_CAUSES = 3
_INDEX_PATIENCE = 2  # Seconds.


def examine(memory: Memory) -> list[Finding]:
    store = memory.store
    if not store.project and not os.path.isdir(store.workspace):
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


def check_store(memory: Memory) -> Iterator[Finding]:
    store = memory.store
    if not store.exists():
        remedy = "save with `after-task`, or `install` the hooks"
        yield Finding("INFO", "store", f"nothing is saved yet; the store will be {store.root}", remedy)
        return
    yield Finding("OK", "store", f"the store is {store.root}")
    for other in workspace.stores_in(store.workspace)[1:]:
        remedy = "bring it in with `migrate`, then remove it"
        yield Finding("WARNING", "store", f"a second store, {other}, is not searched", remedy)
    if not os.access(store.root, os.W_OK):
        yield Finding("WARNING", "store", "the store is read-only, so nothing new is saved", "fix its permissions")
    for problem in memory.settings.problems:
        yield Finding("WARNING", "settings", problem, "correct it with `settings NAME VALUE`")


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
                file_count, _, _, _ = index.totals()
                return Finding("OK", "index", f"the index is sound, with {file_count} file(s)")
    except sqlite3.DatabaseError as error:
        if cache.is_unavailable(error):
            remedy = "use a Python with FTS5, or set MEMORY_INDEX_DIR to a writable folder"
            return Finding("INFO", "index", f"the index cannot be used ({error}), so search scans the files", remedy)
    remedy = "`doctor --fix` or any search makes it afresh"
    return Finding("WARNING", "index", "the index is damaged or from another release", remedy)


def check_notes(memory: Memory) -> Iterator[Finding]:
    store = memory.store
    found = []
    conflicts = []
    secrets = []
    for file in [*walk.all_files(store), *map(store.relative, store.identity_files())]:
        try:
            text = files.read_text(store.path(file))
        except (Failure, OSError) as error:
            found.append(Finding("WARNING", "notes", f"not searched: {explain(error)}", "mend or move the file"))
            continue
        if conflict := _first_conflict(text):
            conflicts.append(f"{file}:{conflict}")
        secrets += [f"{file}:{number}" for number in _lines_with_secrets(text)]
        if file == store.curated_file():
            found += _check_curated_size(text)
    if conflicts:
        remedy = "edit the file and keep the right lines"
        found.append(Finding("WARNING", "conflicts", f"git conflict markers in {some_of(conflicts)}", remedy))
    if secrets:
        remedy = "remove and rotate it; our output masks it"
        found.append(Finding("WARNING", "secrets", f"a secret is written in {some_of(secrets)}", remedy))
    yield from found or [Finding("OK", "notes", "no conflict markers, secrets or unreadable files")]


def _first_conflict(text: str) -> int | None:
    """The number of the line that opens it."""
    if "\n>>>>>>> " in text:
        for number, line in enumerate(text.split("\n"), 1):
            if line.startswith("<<<<<<< "):
                return number
    return None


def _lines_with_secrets(text: str) -> Iterator[int]:
    for number, (plain, masked) in enumerate(zip(text.split("\n"), masking.mask(text).split("\n")), 1):
        if masked.count(masking.MASK) > plain.count(masking.MASK):
            yield number


def _check_curated_size(text: str) -> Iterator[Finding]:
    lines = text.count("\n") + 1
    size = len(text.encode())
    if lines > _CURATED_LINES or size > _CURATED_BYTES:
        message = f"MEMORY.md is oversized ({lines} lines, {size} bytes), and hosts cut it"
        yield Finding("WARNING", "curated", message, "move detail to other notes, which recall still finds")
