"""The doctor's checks of the work state and its archives."""

from __future__ import annotations

from ..formats import archive, state
from ..formats.state import SECTIONS, State
from ..store import files
from ..store.layout import ARCHIVE, MIRROR, SESSIONS
from ..store.memory import Memory
from ..text import clock
from ..text.strings import one_line
from ..value import TYPE_CHECKING
from ..work import checkpoints, work
from .findings import Finding, some_of

if TYPE_CHECKING:
    from typing import Iterator


def check_state(memory: Memory) -> Iterator[Finding]:
    store, now = memory.store, work.current(memory)
    if memory.scope == checkpoints.resident(memory):
        if mirror := files.read_optional(store.path(MIRROR)):
            yield from _mirror(mirror)
        elif now:
            yield Finding("WARNING", "state", f"{MIRROR} is missing", "`doctor --fix` writes it again")
        elif not checkpoints.load(memory) and any(files.names_in(store.path(name)) for name in (SESSIONS, ARCHIVE)):
            remedy = "`restore 1`, or set one with `checkpoint`"
            yield Finding("CRITICAL", "state", "there was work here, but its state is missing", remedy)
            return
    if now and now.unfinished:
        yield from _work_in_flight(memory, now)
    else:
        yield Finding("OK", "state", "no work in flight")


def _mirror(text: str) -> Iterator[Finding]:
    sections = state.split_sections(text.split("\n"))
    if missing := [title for title in SECTIONS.values() if title not in sections]:
        yield Finding("WARNING", "state", f"{MIRROR} lacks {', '.join(missing)}", "`doctor --fix` adds the sections")
    if any(line.startswith("[") and state.is_placeholder(line) for body in sections.values() for line in body):
        yield Finding("INFO", "state", f"{MIRROR} still has placeholder text", "fill it in with `checkpoint`")


def _work_in_flight(memory: Memory, now: State) -> Iterator[Finding]:
    hours, told = clock.hours_since(now.updated), f"updated {clock.age(now.updated)}: {one_line(now.objective, 80)}"
    if hours > 24:
        remedy = "update it with `checkpoint`, or end it with `checkpoint --done`"
        yield Finding("WARNING", "state", f"the work state is stale, {told}", remedy)
    else:
        yield Finding("INFO" if hours > 4 else "OK", "state", f"work in flight, {told}")
    if not now.objective:
        yield Finding("INFO", "state", "the work state has no objective", "set one with `checkpoint --objective`")
    if now.results:
        remedy = 'tell the user, then `checkpoint --result ""`'
        yield Finding("WARNING", "results", f"unsurfaced results: {one_line(now.results, 120)}", remedy)
    if state.render_classic(now).count("\n") > memory.settings.number("maxStateLines"):
        yield Finding("INFO", "state", "the work state is longer than maxStateLines", "shorten it with `compact`")


def check_archive(memory: Memory) -> Iterator[Finding]:
    names = archive.all_files(memory)
    damaged = [name for name in names[:200] if "objective" not in files.read_optional(memory.store.path(name)).lower()]
    now, last = work.current(memory), next(iter(work.history(memory)), None)
    if damaged:
        yield Finding("WARNING", "archive", f"not a work state: {some_of(damaged)}", f"move it out of {ARCHIVE}/")
    elif now and last and last.unfinished and last.session in ("", now.session) and last.updated > now.updated:
        remedy = "compare with `history`; `restore 1` brings it back"
        yield Finding("INFO", "archive", "the latest archive is newer than the work state", remedy)
    else:
        yield Finding("OK" if names else "INFO", "archive", f"{len(names)} archived state(s)")
