"""Checking a store's health. Every finding that needs action carries its remedy."""

from __future__ import annotations

import os
import sqlite3

from ..search import cache
from ..search.index import Index
from ..store import archive, checkpoints, clock, faults, files, masking, state, walk, workspace
from ..store.errors import Failure, explain
from ..store.layout import ARCHIVE, MIRROR, SESSIONS
from ..store.memory import Memory
from ..store.state import SECTIONS, State
from ..store.text import one_line
from ..store.value import value
from . import work

LEVELS = {"OK": 0, "INFO": 0, "WARNING": 1, "CRITICAL": 2}
_CURATED_LINES, _CURATED_BYTES = 200, 15_000
_LISTED = 5


@value
class Finding:
    level: str
    check: str
    message: str
    remedy: str = ""


def examine(memory: Memory) -> list[Finding]:
    store = memory.store
    if not store.project and not os.path.isdir(store.workspace):
        return [
            Finding(
                "CRITICAL",
                "store",
                f"the workspace {store.workspace} does not exist",
                "create it, or correct --workspace or WORKSPACE_ROOT",
            )
        ]
    found = _store(memory) + _faults(memory)
    found += [
        Finding("WARNING", "settings", problem, "correct it with `settings NAME VALUE`")
        for problem in memory.settings.problems
    ]
    for check in (_state, _archives, _index, _notes):
        try:
            found += check(memory) if store.exists() or check is _notes else []
        except (Failure, OSError) as error:
            found.append(Finding("CRITICAL", check.__name__[1:], explain(error), "mend that, then run `doctor` again"))
    return found


def fix(memory: Memory) -> list[str]:
    """Repairs that cannot lose anything. Returns what was done."""
    done = []
    if memory.store.exists():
        if _index(memory)[0].level == "WARNING":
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


def _store(memory: Memory) -> list[Finding]:
    store = memory.store
    if not store.exists():
        return [
            Finding(
                "INFO",
                "store",
                f"nothing is saved yet; the store will be {store.root}",
                "save with `after-task`, or `install` the hooks",
            )
        ]
    found = [Finding("OK", "store", f"the store is {store.root}")]
    for other in workspace.stores_in(store.workspace)[1:]:
        found.append(
            Finding(
                "WARNING",
                "store",
                f"a second store, {other}, is not searched",
                "bring it in with `migrate`, then remove it",
            )
        )
    if not os.access(store.root, os.W_OK):
        found.append(
            Finding("WARNING", "store", "the store is read-only, so nothing new is saved", "fix its permissions")
        )
    return found


def _faults(memory: Memory) -> list[Finding]:
    logged = faults.load(memory.store)
    if not logged:
        return [Finding("OK", "hooks", "no recent hook faults")]
    causes = "; ".join(list(dict.fromkeys(f"{each.hook}: {each.message}" for each in reversed(logged)))[:3])
    message = f"{len(logged)} hook fault(s), the latest {clock.age(logged[-1].at)}: {causes}"
    return [Finding("WARNING", "hooks", message, "mend the cause, then clear them with `doctor --fix`")]


def _state(memory: Memory) -> list[Finding]:
    store, now = memory.store, work.current(memory)
    mirrored = memory.scope == checkpoints.resident(memory)
    mirror = files.read_optional(store.path(MIRROR)) if mirrored else ""
    found = []
    if mirror:
        sections = state.split_sections(mirror.split("\n"))
        missing = [title for title in SECTIONS.values() if title not in sections]
        if missing:
            found.append(
                Finding("WARNING", "state", f"{MIRROR} lacks {', '.join(missing)}", "`doctor --fix` adds the sections")
            )
        if any(line.startswith("[") and state.is_placeholder(line) for body in sections.values() for line in body):
            found.append(
                Finding("INFO", "state", f"{MIRROR} still has placeholder text", "fill it in with `checkpoint`")
            )
    elif mirrored and now:
        found.append(Finding("WARNING", "state", f"{MIRROR} is missing", "`doctor --fix` writes it again"))
    elif (
        mirrored
        and not checkpoints.load(memory)
        and any(files.names_in(store.path(name)) for name in (SESSIONS, ARCHIVE))
    ):
        return [
            Finding(
                "CRITICAL",
                "state",
                "there was work here, but its state is missing",
                "`restore 1`, or set one with `checkpoint`",
            )
        ]
    return found + (
        _work_in_flight(memory, now) if now and now.unfinished else [Finding("OK", "state", "no work in flight")]
    )


def _work_in_flight(memory: Memory, now: State) -> list[Finding]:
    hours, told = clock.hours_since(now.updated), f"updated {clock.age(now.updated)}: {one_line(now.objective, 80)}"
    if hours > 24:
        found = [
            Finding(
                "WARNING",
                "state",
                f"the work state is stale, {told}",
                "update it with `checkpoint`, or end it with `checkpoint --done`",
            )
        ]
    else:
        found = [Finding("INFO" if hours > 4 else "OK", "state", f"work in flight, {told}")]
    if not now.objective:
        found.append(
            Finding("INFO", "state", "the work state has no objective", "set one with `checkpoint --objective`")
        )
    if now.results:
        found.append(
            Finding(
                "WARNING",
                "results",
                f"unsurfaced results: {one_line(now.results, 120)}",
                'tell the user, then `checkpoint --result ""`',
            )
        )
    if state.render_classic(now).count("\n") > memory.settings.number("maxStateLines"):
        found.append(
            Finding("INFO", "state", "the work state is longer than maxStateLines", "shorten it with `compact`")
        )
    return found


def _archives(memory: Memory) -> list[Finding]:
    names = archive.all_files(memory)
    damaged = [name for name in names[:200] if "objective" not in files.read_optional(memory.store.path(name)).lower()]
    if damaged:
        return [Finding("WARNING", "archive", f"not a work state: {_some(damaged)}", f"move it out of {ARCHIVE}/")]
    now, earlier = work.current(memory), work.history(memory)[:1]
    if (
        now
        and earlier
        and earlier[0].unfinished
        and earlier[0].session in ("", now.session)
        and earlier[0].updated > now.updated
    ):
        return [
            Finding(
                "INFO",
                "archive",
                "the latest archive is newer than the work state",
                "compare with `history`; `restore 1` brings it back",
            )
        ]
    return [Finding("OK" if names else "INFO", "archive", f"{len(names)} archived state(s)")]


def _index(memory: Memory) -> list[Finding]:
    path = cache.path_of(memory.store)
    if not memory.settings.on("index") or not os.path.exists(path):
        return [
            Finding(
                "INFO", "index", "there is no index yet, or it is turned off", "the next search or `build` makes it"
            )
        ]
    try:
        index = Index(path, patience=2)
        try:
            if index.is_sound():
                return [Finding("OK", "index", f"the index is sound, with {index.totals()[0]} file(s)")]
        finally:
            index.db.close()
    except sqlite3.DatabaseError as error:
        if cache.is_unavailable(error):
            return [
                Finding(
                    "INFO",
                    "index",
                    f"the index cannot be used ({error}), so search scans the files",
                    "use a Python with FTS5, or set MEMORY_INDEX_DIR to a writable folder",
                )
            ]
    return [
        Finding(
            "WARNING",
            "index",
            "the index is damaged or from another release",
            "`doctor --fix` or any search makes it afresh",
        )
    ]


def _notes(memory: Memory) -> list[Finding]:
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
        masked = masking.mask(text).split("\n")
        secrets += [
            f"{file}:{n}"
            for n, (a, b) in enumerate(zip(lines, masked), 1)
            if b.count(masking.MASK) > a.count(masking.MASK)
        ]
        if file == store.curated_file() and (len(lines) > _CURATED_LINES or len(text.encode()) > _CURATED_BYTES):
            message = f"MEMORY.md is oversized ({len(lines)} lines, {len(text.encode())} bytes), and hosts cut it"
            found.append(Finding("WARNING", "curated", message, "move detail to other notes, which recall still finds"))
    if conflicts:
        found.append(
            Finding(
                "WARNING",
                "conflicts",
                f"git conflict markers in {_some(conflicts)}",
                "edit the file and keep the right lines",
            )
        )
    if secrets:
        found.append(
            Finding(
                "WARNING",
                "secrets",
                f"a secret is written in {_some(secrets)}",
                "remove and rotate it; our output masks it",
            )
        )
    return found or [Finding("OK", "notes", "no conflict markers, secrets or unreadable files")]


def _some(places: list[str]) -> str:
    return ", ".join(places[:_LISTED]) + (f" and {len(places) - _LISTED} more" if len(places) > _LISTED else "")
