"""Checking a store's health. Every finding that needs action carries its remedy."""

from __future__ import annotations

import os
import re
import sqlite3
from contextlib import closing

from .. import clock, markdown
from ..briefing import history, mirror, sections
from ..briefing.record import Record
from ..briefing.records import Records, resident
from ..errors import Failure, explain
from ..forget import reader
from ..forget.places import beside_the_facts
from ..search import cache, note_dates
from ..search.index import OUTDATED, Index
from ..secrets import masking, names
from ..sessions import registry
from ..sessions.log import SECTIONS
from ..text import one_line, some_of
from ..value import TYPE_CHECKING, value
from . import faults, files, folders, git, ownership, projects, sources, strays
from .context import Context
from .layout import ARCHIVE, CURATED, FORMAT_FILE, MIRROR, SESSIONS, Store, is_dated, is_global, role_of

if TYPE_CHECKING:
    from typing import Iterator


LEVELS = {"OK": 0, "INFO": 0, "WARNING": 1, "CRITICAL": 2}

_AFRESH = "`doctor --fix` or any search makes it afresh"
_LISTED_CAUSES = 3
_INDEX_PATIENCE = 2  # Seconds.

_IDLE_HOURS, _STALE_HOURS = 4, 24
_QUOTED_LENGTH = 100
_CHECKED_ARCHIVES = 200

_CURATED_LINES = 200  # Hosts cut a longer MEMORY.md.
_CURATED_BYTES = 15_000

_SESSION_KEY = r'"sessionKey": "[^"\n]*"'  # A session's name, which only looks like a secret.


@value
class Finding:
    level: str
    check: str
    message: str
    remedy: str = ""


def examine(context: Context) -> list[Finding]:
    store = context.store
    if store.named and not (store.exists() or os.path.isdir(store.workspace)):
        remedy = "create it, or correct --workspace or WORKSPACE_ROOT"
        return [Finding("CRITICAL", "store", f"the workspace {store.workspace} does not exist", remedy)]
    found: list[Finding] = []
    of_contents = (_check_state, _check_archive, _check_index) if store.exists() else ()
    for check in (_check_store, _check_hooks, *of_contents, _check_notes):
        try:
            found += check(context)
        except (Failure, OSError) as error:
            name = check.__name__.rpartition("_")[2]
            found.append(Finding("CRITICAL", name, explain(error), "mend that, then run `doctor` again"))
    return found


def fix(context: Context) -> list[str]:
    """Repairs that cannot lose anything. Returns what was done."""
    done = []
    if context.store.exists():
        if _index_finding(context).level == "WARNING":
            cache.discard(context.store)
            done.append("made the index afresh")
        with context.store.writing():
            before = files.read_optional(context.store.path(MIRROR))
            mirror.adopt(context)
            mirror.write(Records(context))
            if files.read_optional(context.store.path(MIRROR)) != before:
                done.append(f"brought {MIRROR} up to date")
        cache.with_index(context, Index.totals, thorough=True)
    if faults.load(context.store):
        faults.mark(context.store, "cleared")
        done.append("cleared the hook faults")
    return done


def _check_hooks(context: Context) -> Iterator[Finding]:
    if logged := faults.load(context.store):
        latest_first = dict.fromkeys(f"{fault.hook}: {fault.message}" for fault in reversed(logged))
        causes = "; ".join(list(latest_first)[:_LISTED_CAUSES])
        message = f"{len(logged)} hook fault(s), the latest {clock.age(logged[-1].at)}: {causes}"
        yield Finding("WARNING", "hooks", message, "mend the cause, then clear them with `doctor --fix`")
    else:
        yield Finding("OK", "hooks", "no recent hook faults")


def _check_index(context: Context) -> Iterator[Finding]:
    yield _index_finding(context)


def _index_finding(context: Context) -> Finding:
    path = cache.path_of(context.store)
    if not context.settings.on("index") or not os.path.exists(path):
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


def _check_store(context: Context) -> Iterator[Finding]:
    store = context.store
    if store.exists():
        yield Finding("OK", "store", f"the store is {store.stands_for or store.root}")
    else:
        remedy = "save with `after-task`, or `import` past sessions"
        yield Finding("INFO", "store", f"nothing is saved yet; the store will be {store.root}", remedy)
    in_a_repository = git.find_checkout(store.workspace) and not projects.at_home(store.workspace)
    for stray in strays.find(store):
        risk = ", which brings its conversations into the repository's folder" if in_a_repository else ""
        yield Finding("WARNING" if stray.command else "INFO", "store", stray.message, stray.remedy + risk)
    if lost := [each.root for each in projects.every() if os.path.isdir(each.root) and not os.path.isdir(each.path)]:
        remedy = "run `merge STORE` in the project that one belongs to, or delete it"
        yield Finding("INFO", "store", f"stores whose project's folder is gone: {some_of(lost)}", remedy)
    usual = [os.path.join(store.folder, CURATED), *folders.candidates(store.folder)]
    if links := sorted(set(filter(None, map(ownership.foreign_link, usual)))):
        message = f"links that came with git and lead out of the project are not followed: {some_of(links)}"
        yield Finding("INFO", "store", message, "if one is yours, run `git rm --cached` on it")
    if in_place := sorted(source.name for source in store.sources() if not is_global(source.name)):
        yield Finding("OK", "store", f"searched in place, and never written to: {some_of(in_place)}")
    if personal := [source.name for source in store.sources() if is_global(source.name)]:
        yield Finding("OK", "store", f"global, and searched in every project: {some_of(personal)}")
    for unsearched in store.source_problems:
        cause, _, remedy = str(unsearched).rpartition("; ")
        yield Finding("WARNING", "sources", cause, remedy)
    if store.older_branch():
        message = f"{FORMAT_FILE} is gone, as on a branch older than the store, where its committed files are too"
        yield Finding("INFO", "store", message, "switch back, or set it up on this branch with `install --here`")
    if store.exists() and not os.access(store.stands_for or store.root, os.W_OK):
        yield Finding("WARNING", "store", "the store is read-only, so nothing new is saved", "fix its permissions")
    if not context.settings.on("active"):
        yield Finding("INFO", "settings", "active is false, so the hooks do nothing here", "`settings active true`")
    for problem in context.settings.problems:
        yield Finding("WARNING", "settings", problem, "edit config.json, or use `settings NAME VALUE`")


def _check_state(context: Context) -> Iterator[Finding]:
    store, records = context.store, Records(context)
    now = records.latest()
    if context.scope == resident(context):
        if text := files.read_optional(store.path(MIRROR)):
            yield from _mirror(text)
        elif now:
            yield Finding("WARNING", "state", f"{MIRROR} is missing", "`doctor --fix` writes it again")
        elif not records.heads() and _had_work(store):
            remedy = "`restore 1`, or set one with `checkpoint`"
            yield Finding("CRITICAL", "state", "there was work here, but its state is missing", remedy)
            return
    if now and now.unfinished:
        yield from _work_in_flight(context, now)
    else:
        yield Finding("OK", "state", "no work state is open")


def _had_work(store: Store) -> bool:
    """Imported logs never had a state. A replaced system's logs, and those that hooks wrote, did."""
    of_hooks = any(session.log.startswith(SESSIONS) for session in registry.every(store))
    return (
        of_hooks
        or bool(files.names_in(store.path(ARCHIVE)))
        or any(map(is_dated, files.names_in(store.path(SESSIONS))))
    )


def _mirror(text: str) -> Iterator[Finding]:
    found = sections.split_sections(text.split("\n"))
    if missing := [title for title in SECTIONS.values() if title not in found]:
        yield Finding("WARNING", "state", f"{MIRROR} lacks {', '.join(missing)}", "`doctor --fix` adds the sections")
    if any(line.startswith("[") and sections.is_placeholder(line) for body in found.values() for line in body):
        yield Finding("INFO", "state", f"{MIRROR} still has placeholder text", "fill it in with `checkpoint`")


def _work_in_flight(context: Context, now: Record) -> Iterator[Finding]:
    objective, results = now.section("objective"), now.section("results")
    hours = clock.hours_since(now.updated)
    told = f"updated {clock.age(now.updated)}: {one_line(objective, _QUOTED_LENGTH)}"
    if hours > _STALE_HOURS:
        remedy = "update it with `checkpoint`, or end it with `checkpoint --done`"
        yield Finding("WARNING", "state", f"the work state is stale, {told}", remedy)
    else:
        yield Finding("INFO" if hours > _IDLE_HOURS else "OK", "state", f"a work state is open, {told}")
    if not objective:
        yield Finding("INFO", "state", "the work state has no objective", "set one with `checkpoint --objective`")
    if results:
        remedy = 'tell the user, then `checkpoint --result ""`'
        yield Finding("WARNING", "results", f"unsurfaced results: {one_line(results, _QUOTED_LENGTH)}", remedy)
    if sections.six_sections(now).count("\n") > context.settings.number("maxStateLines"):
        yield Finding("INFO", "state", "the work state is longer than maxStateLines", "shorten it with `compact`")


def _check_archive(context: Context) -> Iterator[Finding]:
    names = history.archive_files(context.store)
    texts = {name: reader.text(context.store, name) for name in names[:_CHECKED_ARCHIVES]}
    damaged = [name for name, text in texts.items() if "objective" not in text.lower()]
    now = Records(context).latest()
    earlier = history.archives(context)
    last = next(iter(earlier), None)
    if damaged:
        yield Finding("WARNING", "archive", f"not a work state: {some_of(damaged)}", f"move it out of {ARCHIVE}/")
    elif now and last and last.unfinished and last.session in ("", now.session) and last.updated > now.updated:
        remedy = "compare with `history`; `restore 1` brings it back"
        yield Finding("INFO", "archive", "the latest archive is newer than the work state", remedy)
    else:
        yield Finding("OK" if earlier else "INFO", "archive", f"{len(earlier)} archived state(s)")


def _check_notes(context: Context) -> Iterator[Finding]:
    store = context.store
    found = []
    conflicts = []
    secrets = []
    unclosed = []
    undated = []
    for file in [*sources.all_files(store), *map(store.relative, store.identity_files())]:
        try:
            text = reader.veil_of(store, file, files.read_text(store.path(file))).text()
        except (Failure, OSError) as error:
            found.append(Finding("WARNING", "notes", f"not searched: {explain(error)}", "mend or move the file"))
            continue
        if files.is_garbled(store.path(file), text):
            message = f"{file} is not UTF-8, so it is searched only in part and cannot be added to"
            found.append(Finding("WARNING", "notes", message, files.how_to_convert(store.path(file))))
        fields, _ = markdown.front_matter(text.split("\n"))
        if role_of(file) == "note" and note_dates.is_ambiguous(
            store, file, fields.get("date") or fields.get("created", "")
        ):
            undated.append(file)
        conflicts += [f"{file}:{number}" for number in _conflicts(text)[:1]]
        checked = re.sub(_SESSION_KEY, "", text) if role_of(file) == "workflow" else text
        secrets += [f"{file}:{number}" for number in _lines_with_secrets(checked)]
        unclosed += [f"{file}:{number}" for number in masking.unclosed_lines(text)]
        if file == store.curated_file():
            found += _check_curated_size(text)
    if conflicts:
        remedy = "edit the file and keep the right lines"
        found.append(Finding("WARNING", "conflicts", f"git conflict markers in {some_of(conflicts)}", remedy))
    if copies := list(map(os.path.basename, beside_the_facts(store))):
        message = f"{some_of(copies)} in {store.workspace} may be a sync client's copy, and is not searched"
        found.append(Finding("WARNING", "conflicts", message, "move its facts into MEMORY.md, then delete it"))
    if secrets:
        remedy = "remove and rotate it; our output masks it"
        found.append(Finding("WARNING", "secrets", f"a secret is written in {some_of(secrets)}", remedy))
    if unclosed:
        message = f"a <private> is never closed in {some_of(unclosed)}, and hides the rest of its section"
        found.append(Finding("WARNING", "private", message, "close it with </private>, or put it in backticks"))
    if undated:
        message = f"the date of {some_of(undated)} is ambiguous, since its day and month could be swapped"
        remedy = "write it year first, as in 2026-03-07, in the name or as `date:` in the front matter"
        found.append(Finding("WARNING", "dates", f"{message}, so the file's last change stands in for it", remedy))
    yield from found or [Finding("OK", "notes", "no conflict markers, secrets or unreadable files")]


def _conflicts(text: str) -> list[int]:
    """The numbers of the lines that open one."""
    lines = text.split("\n") if "\n>>>>>>> " in text else []
    return [number for number, line in enumerate(lines, 1) if line.startswith("<<<<<<< ")]


def _lines_with_secrets(text: str) -> Iterator[int]:
    for number, (plain, masked) in enumerate(zip(text.split("\n"), masking.mask(text).split("\n")), 1):
        if masked.count(names.MASK) > plain.count(names.MASK):
            yield number


def _check_curated_size(text: str) -> Iterator[Finding]:
    lines = text.count("\n") + 1
    size = len(text.encode())
    if lines > _CURATED_LINES or size > _CURATED_BYTES:
        message = f"MEMORY.md is oversized ({lines} lines, {size} bytes), and hosts cut it"
        yield Finding("WARNING", "curated", message, "move detail to other notes, which recall still finds")
