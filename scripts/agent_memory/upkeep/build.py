"""Upkeep: checking the whole index, and writing everything that is derived from the notes."""

from __future__ import annotations

import os
import sqlite3
import time
from contextlib import suppress

from ..formats import sessions
from ..reports import catalog, graph, summaries, tags
from ..search import cache
from ..search.index import Index
from ..store import aliases, files
from ..store.layout import CATALOG, TAGS
from ..store.memory import Memory
from ..store.scope import Scope
from ..text import clock
from ..value import replace, value

_TURN_SECONDS = 0.25
_TURN_FILES = 20_000  # In a larger store, the tag index is work for `build`.
_ABANDONED_SECONDS = 3600  # A draft this old has no writer any more.
_LAST_BUILD = "last-build"


@value
class Built:
    files: int
    passages: int
    links: int = 0
    summaries: list[str] = []


def _for_default_agent(memory: Memory) -> Memory:
    """Derived files are the default agent's, whoever causes them to be written."""
    return replace(memory, scope=Scope())


def _file_count(index: Index) -> int:
    count, _, _, _ = index.totals()
    return count


def build(memory: Memory, index_only: bool = False) -> Built:
    cache.require_store(memory)
    default = _for_default_agent(memory)
    with memory.store.writing():
        aliases.keep(memory.store.root)
        sessions.prune(memory.store)
        _sweep(memory)

    def run(index: Index) -> Built:
        if not index.is_sound():
            raise sqlite3.DatabaseError("the index failed its check")
        file_count, _, passages, _ = index.totals()
        built = Built(file_count, passages)
        if not index_only:
            built.links = graph.count_links(memory, index)
            if memory.settings.on("summaryEnabled"):
                built.summaries = summaries.write_days(default, index, summaries.active_days(default, index))
            tags.write(default, index)
        catalog.write(default, index)
        return built

    built = cache.with_index(memory, run, thorough=True)
    if built.summaries:  # Index them now, so that the next search does not have to.
        built.files, _, built.passages, _ = cache.with_index(memory, Index.totals)
    with memory.store.writing():
        files.write(memory.store.local(_LAST_BUILD), clock.now().isoformat(timespec="seconds"), durable=False)
    return built


def status(memory: Memory) -> tuple[str, int]:
    """When `build` last ran, if ever, and how many files there are to search."""
    cache.require_store(memory)
    old_plugin = files.read_optional(os.path.join(memory.store.workspace, ".memory_wal_state")).partition(":")[2]
    last = files.read_optional(memory.store.local(_LAST_BUILD)) or old_plugin.strip()
    return last, cache.with_index(memory, _file_count)


def write_summaries(memory: Memory) -> list[str]:
    cache.require_store(memory)
    default = _for_default_agent(memory)
    if not memory.settings.on("summaryEnabled"):
        memory.warn("summaries are off; `settings summaryEnabled true` turns them on")
        return []

    def run(index: Index) -> list[str]:
        tags.write(default, index)
        return summaries.write_days(default, index, summaries.active_days(default, index))

    return cache.with_index(memory, run, thorough=True)


def catch_up(memory: Memory, new_tags: bool) -> None:
    """At the end of a turn: index what it wrote, and summarise past days for a bounded time."""
    default = _for_default_agent(memory)

    def run(index: Index) -> None:
        past = [day for day in index.changed_days() if day < clock.today().toordinal()]
        if cache.PARTIAL in memory.warnings:
            return  # A day could be summarised from half of its notes.
        written = []
        if past and memory.settings.on("summaryEnabled"):
            written = summaries.write_days(default, index, past, time.monotonic() + _TURN_SECONDS)
        if (written or new_tags) and _file_count(index) < _TURN_FILES:
            tags.write(default, index)

    cache.with_index(memory, run)


def refresh_derived(memory: Memory, days: set[int]) -> None:
    """After something was hidden or brought back: rewrite the derived files that exist and could hold it."""
    default = _for_default_agent(memory)
    store = memory.store

    def run(index: Index) -> None:
        if os.path.isdir(store.path("summaries")):
            summaries.write_days(default, index, sorted(days))
        if os.path.exists(store.path(TAGS)):
            tags.write(default, index)
        if os.path.exists(store.path(CATALOG)):
            catalog.write(default, index)

    cache.with_index(memory, run)


def _sweep(memory: Memory) -> None:
    """Remove what killed writers left. Another `build` may be writing a young one."""
    for folder, _, names in os.walk(memory.store.root):
        for path in (os.path.join(folder, name) for name in names if name.endswith(files.TEMPORARY)):
            with suppress(FileNotFoundError):
                if time.time() - os.path.getmtime(path) > _ABANDONED_SECONDS:
                    os.unlink(path)
