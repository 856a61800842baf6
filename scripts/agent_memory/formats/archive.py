"""Earlier work states. They move to cold/ with age and are never deleted."""

from __future__ import annotations

from ..store import files
from ..store.layout import ARCHIVE, UNLISTED
from ..store.memory import Memory
from ..text import clock
from . import state
from .state import State

_COLD = f"{ARCHIVE}/cold"


def add(memory: Memory, old: State) -> None:
    """What capture quoted from a conversation stays out of a host's own search."""
    if old.has_work:
        typed = old.scope.is_default and all(name in old.explicit for name in state.SECTIONS if old.section(name))
        add_text(memory, state.render(old, conversation=False), ".md" if typed else UNLISTED)


def add_text(memory: Memory, content: str | bytes, extension: str) -> None:
    store = memory.store
    minute = f"{clock.now():%Y-%m-%d_%H-%M}"
    names = files.names_in(store.path(ARCHIVE))
    if any(files.read_optional(store.path(f"{ARCHIVE}/{name}")) == content for name in _newest_first(names)[:1]):
        return
    turn = max((int(name[17:20]) for name in names if name.startswith(minute) and name[17:20].isdecimal()), default=0)
    files.write(files.free_name(store.path(f"{ARCHIVE}/{minute}-{turn + 1:03d}-{store.machine()}{extension}")), content)
    _cool(memory)


def _newest_first(names: list[str]) -> list[str]:
    archives = (name for name in names if name.endswith((".md", UNLISTED)))
    return sorted(archives, key=lambda name: name.rpartition("/")[2].replace("STATE_ARCHIVE_", "")[:-3], reverse=True)


def _cool(memory: Memory) -> None:
    store, days = memory.store, memory.settings.number("archiveDecayDays")
    dated = [
        (name, day) for name in _newest_first(files.names_in(store.path(ARCHIVE))) if (day := clock.find_day(name))
    ]
    for position, (name, day) in enumerate(dated):
        if position >= max(1, memory.settings.number("maxArchiveCount")) or 0 < days < (clock.today() - day).days:
            files.move(store.path(f"{ARCHIVE}/{name}"), files.free_name(store.path(f"{_COLD}/{name}")))


def all_files(memory: Memory) -> list[str]:
    """Newest first."""
    store = memory.store
    found = [f"{folder}/{name}" for folder in (ARCHIVE, _COLD) for name in files.names_in(store.path(folder))]
    return _newest_first(found + [name for name in files.names_in(store.root) if name.startswith("STATE_ARCHIVE_")])
