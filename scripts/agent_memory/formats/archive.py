"""Earlier work states. They move to cold/ with age and are never deleted."""

from __future__ import annotations

import re
from datetime import timezone

from ..store import files
from ..store.layout import ARCHIVE, UNLISTED
from ..store.memory import Memory
from ..text import clock
from . import state
from .record import SECTIONS, Record

_COLD = f"{ARCHIVE}/cold"
_OLD_PREFIX = "STATE_ARCHIVE_"
_PLACE = r"(20\d\d)-?(\d\d)-?(\d\d)(?:[_T-](\d\d)-?(\d\d)(?:-(\d{3,9})-)?)?"


def add(memory: Memory, record: Record) -> None:
    """What capture quoted from a conversation stays out of a host's own search."""
    if record.has_work:
        only_checkpoint = Record(record.scope, checkpoint=record.checkpoint)
        typed = all(record.section(name) == only_checkpoint.section(name) for name in SECTIONS)
        extension = ".md" if typed and record.scope.is_default else UNLISTED
        add_text(memory, state.render(record, conversation=False), extension)


def add_text(memory: Memory, content: str, extension: str) -> None:
    store = memory.store
    newest = next(iter(all_files(memory)), "")
    if newest.rpartition("/")[0] == ARCHIVE and files.read_optional(store.path(newest)) == content:
        return
    name = f"{_place_after(newest)}-{store.machine()}{extension}"
    files.write(files.free_name(store.path(f"{ARCHIVE}/{name}")), content)
    _cool(memory)


def _place_after(newest: str) -> str:
    """The minute in UTC and a counter. Where the clock is behind the newest name, that name's minute goes on."""
    now = f"{clock.now().astimezone(timezone.utc):%Y-%m-%d_%H-%M}"
    minute, counter = max(_place(newest), (now, 0))
    return f"{minute}-{counter + 1:03d}"


def _place(path: str) -> tuple[str, int]:
    """The minute and counter in a name. One without a date is the oldest."""
    found = re.search(_PLACE, path)
    year, month, day, hour, minute, counter = found.groups("00") if found else ("0",) * 6
    return f"{year}-{month}-{day}_{hour}-{minute}", int(counter)


def _newest_first(paths: list[str]) -> list[str]:
    archives = (path for path in paths if path.endswith((".md", UNLISTED)))
    return sorted(archives, key=lambda path: (_place(path), path.rpartition("/")[2].rpartition(".")[0]), reverse=True)


def in_order(records: list[Record]) -> list[Record]:
    """Given and returned newest first. Release 1 named them in local time, but one session's stamps only rise."""
    by_session: dict[tuple[str, str], list[Record]] = {}
    for record in sorted(records, key=lambda record: record.updated, reverse=True):
        by_session.setdefault((record.machine, record.session), []).append(record)
    return [by_session[record.machine, record.session].pop(0) if record.session else record for record in records]


def _cool(memory: Memory) -> None:
    store = memory.store
    most = max(1, memory.settings.number("maxArchiveCount"))
    days = memory.settings.number("archiveDecayDays")
    names = _newest_first(files.names_in(store.path(ARCHIVE)))
    dated = [(name, day) for name in names if (day := clock.find_day(name))]
    for position, (name, day) in enumerate(dated):
        if position >= most or 0 < days < (clock.today() - day).days:
            files.move(store.path(f"{ARCHIVE}/{name}"), files.free_name(store.path(f"{_COLD}/{name}")))


def all_files(memory: Memory) -> list[str]:
    """Newest first."""
    store = memory.store
    found = [f"{folder}/{name}" for folder in (ARCHIVE, _COLD) for name in files.names_in(store.path(folder))]
    return _newest_first(found + [name for name in files.names_in(store.root) if name.startswith(_OLD_PREFIX)])
