"""The doctor's checks of the work state and its archives."""

from __future__ import annotations

import os

from ..formats import archive, sessions, state
from ..formats.record import SECTIONS, Record
from ..store import files
from ..store.layout import ARCHIVE, MIRROR, SESSIONS, STATES, Store, is_dated
from ..store.memory import Memory
from ..text import clock
from ..text.strings import one_line
from ..value import TYPE_CHECKING
from ..work.checkpoints import history
from ..work.mirror import resident
from ..work.records import Records
from .findings import Finding, some_of

if TYPE_CHECKING:
    from typing import Iterator

_IDLE_HOURS, _STALE_HOURS = 4, 24
_QUOTED_LENGTH = 100
_CHECKED_ARCHIVES = 200


def check_state(memory: Memory) -> Iterator[Finding]:
    store, records = memory.store, Records(memory)
    now = records.latest()
    if memory.scope == resident(memory):
        if mirror := files.read_optional(store.path(MIRROR)):
            yield from _mirror(mirror)
        elif now:
            yield Finding("WARNING", "state", f"{MIRROR} is missing", "`doctor --fix` writes it again")
        elif not records.heads() and _had_work(store):
            remedy = "`restore 1`, or set one with `checkpoint`"
            yield Finding("CRITICAL", "state", "there was work here, but its state is missing", remedy)
            return
    if now and now.unfinished:
        yield from _work_in_flight(memory, now)
    else:
        yield Finding("OK", "state", "no work state is open")


def _had_work(store: Store) -> bool:
    """Imported logs never had a state. A replaced system's logs, and those that hooks wrote, did."""
    logs = files.names_in(store.path(SESSIONS))
    of_hooks = os.path.isdir(store.path(STATES)) or any(session.seen for session in sessions.every(store))
    return bool(files.names_in(store.path(ARCHIVE)) or (logs and of_hooks) or any(map(is_dated, logs)))


def _mirror(text: str) -> Iterator[Finding]:
    sections = state.split_sections(text.split("\n"))
    if missing := [title for title in SECTIONS.values() if title not in sections]:
        yield Finding("WARNING", "state", f"{MIRROR} lacks {', '.join(missing)}", "`doctor --fix` adds the sections")
    if any(line.startswith("[") and state.is_placeholder(line) for body in sections.values() for line in body):
        yield Finding("INFO", "state", f"{MIRROR} still has placeholder text", "fill it in with `checkpoint`")


def _work_in_flight(memory: Memory, now: Record) -> Iterator[Finding]:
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
    if state.render_classic(now).count("\n") > memory.settings.number("maxStateLines"):
        yield Finding("INFO", "state", "the work state is longer than maxStateLines", "shorten it with `compact`")


def check_archive(memory: Memory) -> Iterator[Finding]:
    names = archive.all_files(memory)
    texts = {name: files.read_optional(memory.store.path(name)) for name in names[:_CHECKED_ARCHIVES]}
    damaged = [name for name, text in texts.items() if "objective" not in text.lower()]
    now = Records(memory).latest()
    last = next(iter(history(memory)), None)
    if damaged:
        yield Finding("WARNING", "archive", f"not a work state: {some_of(damaged)}", f"move it out of {ARCHIVE}/")
    elif now and last and last.unfinished and last.session in ("", now.session) and last.updated > now.updated:
        remedy = "compare with `history`; `restore 1` brings it back"
        yield Finding("INFO", "archive", "the latest archive is newer than the work state", remedy)
    else:
        yield Finding("OK" if names else "INFO", "archive", f"{len(names)} archived state(s)")
