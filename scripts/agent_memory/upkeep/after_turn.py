"""The upkeep that the end of a turn has time for."""

from __future__ import annotations

import time

from ..search import cache
from ..search.index import Index
from ..store.memory import Memory
from ..text import clock

_SUMMARY_SECONDS = 0.25
_MOST_FILES = 20_000  # In a larger store, the tag index is work for `build`.


def catch_up(memory: Memory, new_tags: bool) -> None:
    """Index what the turn wrote, and summarise past days for a bounded time."""

    def run(index: Index) -> None:
        past = [day for day in index.changed_days() if day < clock.today().toordinal()]
        due = past if memory.settings.on("summaryEnabled") else []
        # With a partial index, a day could be summarised from half of its notes.
        if not (due or new_tags) or cache.PARTIAL in memory.warnings:
            return
        from ..reports import summaries, tags

        default = memory.as_default_agent()
        written = summaries.write_days(default, index, due, time.monotonic() + _SUMMARY_SECONDS)
        if (written or new_tags) and index.file_count() < _MOST_FILES:
            tags.write(default, index)

    cache.with_index(memory, run)
