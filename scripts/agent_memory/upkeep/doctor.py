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
from ..work import checkpoints
from .findings import Finding, some_of
from .state_checks import check_archive, check_state

if TYPE_CHECKING:
    from typing import Iterator

_CURATED_LINES, _CURATED_BYTES = 200, 15_000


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
        if next(check_index(memory)).level == "WARNING":
            cache.discard(memory.store)
            done.append("made the index afresh")
        with memory.store.writing():
            before = files.read_optional(memory.store.path(MIRROR))
            checkpoints.adopt_mirror(memory)
            if checkpoints.load(memory):
                checkpoints.refresh_mirror(memory)
            done += [f"brought {MIRROR} up to date"] * (before != files.read_optional(memory.store.path(MIRROR)))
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
        causes = "; ".join(list(dict.fromkeys(f"{each.hook}: {each.message}" for each in reversed(logged)))[:3])
        message = f"{len(logged)} hook fault(s), the latest {clock.age(logged[-1].at)}: {causes}"
        yield Finding("WARNING", "hooks", message, "mend the cause, then clear them with `doctor --fix`")
    else:
        yield Finding("OK", "hooks", "no recent hook faults")


def check_index(memory: Memory) -> Iterator[Finding]:
    path = cache.path_of(memory.store)
    remedy = "`doctor --fix` or any search makes it afresh"
    found = Finding("WARNING", "index", "the index is damaged or from another release", remedy)
    try:
        if not memory.settings.on("index") or not os.path.exists(path):
            found = Finding(
                "INFO", "index", "there is no index yet, or it is off", "the next search or `build` makes it"
            )
        else:
            with closing(Index(path, patience=2)) as index:
                if index.is_sound():
                    found = Finding("OK", "index", f"the index is sound, with {index.totals()[0]} file(s)")
    except sqlite3.DatabaseError as error:
        if cache.is_unavailable(error):
            remedy = "use a Python with FTS5, or set MEMORY_INDEX_DIR to a writable folder"
            found = Finding("INFO", "index", f"the index cannot be used ({error}), so search scans the files", remedy)
    yield found


def check_notes(memory: Memory) -> Iterator[Finding]:
    store = memory.store
    conflicts, secrets, found = [], [], []
    for file in [*walk.all_files(store), *map(store.relative, store.identity_files())]:
        try:
            text = files.read_text(store.path(file))
        except (Failure, OSError) as error:
            found.append(Finding("WARNING", "notes", f"not searched: {explain(error)}", "mend or move the file"))
            continue
        lines = text.split("\n")
        if "\n>>>>>>> " in text:
            conflicts += [f"{file}:{number}" for number, line in enumerate(lines, 1) if line.startswith("<<<<<<< ")][:1]
        for number, (plain, masked) in enumerate(zip(lines, masking.mask(text).split("\n")), 1):
            if masked.count(masking.MASK) > plain.count(masking.MASK):
                secrets.append(f"{file}:{number}")
        if file == store.curated_file() and (len(lines) > _CURATED_LINES or len(text.encode()) > _CURATED_BYTES):
            message = f"MEMORY.md is oversized ({len(lines)} lines, {len(text.encode())} bytes), and hosts cut it"
            found.append(Finding("WARNING", "curated", message, "move detail to other notes, which recall still finds"))
    if conflicts:
        remedy = "edit the file and keep the right lines"
        found.append(Finding("WARNING", "conflicts", f"git conflict markers in {some_of(conflicts)}", remedy))
    if secrets:
        remedy = "remove and rotate it; our output masks it"
        found.append(Finding("WARNING", "secrets", f"a secret is written in {some_of(secrets)}", remedy))
    yield from found or [Finding("OK", "notes", "no conflict markers, secrets or unreadable files")]
