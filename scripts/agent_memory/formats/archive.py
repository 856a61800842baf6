"""Earlier work states. They move to cold/ with age and are never deleted."""

from __future__ import annotations

from ..store import files
from ..store.layout import ARCHIVE, UNLISTED
from ..store.memory import Memory
from ..text import clock
from . import state
from .record import SECTIONS, Record

_COLD = f"{ARCHIVE}/cold"
_OLD_PREFIX = "STATE_ARCHIVE_"


def add(memory: Memory, record: Record) -> None:
    """What capture quoted from a conversation stays out of a host's own search."""
    if record.has_work:
        only_checkpoint = Record(record.scope, checkpoint=record.checkpoint)
        typed = all(record.section(name) == only_checkpoint.section(name) for name in SECTIONS)
        extension = ".md" if typed and record.scope.is_default else UNLISTED
        add_text(memory, state.render(record, conversation=False), extension)


def add_text(memory: Memory, content: str, extension: str) -> None:
    store = memory.store
    names = _newest_first(files.names_in(store.path(ARCHIVE)))
    if names and files.read_optional(store.path(f"{ARCHIVE}/{names[0]}")) == content:
        return
    minute = f"{clock.now():%Y-%m-%d_%H-%M}-"
    counters = (name[len(minute) :][:3] for name in names if name.startswith(minute))
    counter = max((int(digits) for digits in counters if digits.isdecimal()), default=0) + 1
    files.write(files.free_name(store.path(f"{ARCHIVE}/{minute}{counter:03d}-{store.machine()}{extension}")), content)
    _cool(memory)


def _newest_first(paths: list[str]) -> list[str]:
    def stamp(path: str) -> str:
        return path.rpartition("/")[2].replace(_OLD_PREFIX, "").rpartition(".")[0]

    return sorted((path for path in paths if path.endswith((".md", UNLISTED))), key=stamp, reverse=True)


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
