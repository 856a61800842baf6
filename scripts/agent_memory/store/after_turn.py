"""The upkeep that the end of a turn has time for."""

from __future__ import annotations

import time

from .. import clock
from ..search import cache
from ..search.index import Index
from .context import Context

_SUMMARY_SECONDS = 0.25
_MOST_FILES = 20_000  # In a larger store, the tag index is work for `build`.


def catch_up(context: Context, written: set[str], new_tags: bool) -> None:
    """Index what the turn wrote, so that the next prompt need not. Then summarise past days for a bounded time."""

    def due_days(index: Index) -> list[int]:
        past = [day for day in index.changed_days() if day < clock.today().toordinal()]
        return past if context.settings.on("summaryEnabled") else []

    def write_reports(index: Index) -> None:
        from ..links import tags
        from ..summaries import periods

        if cache.PARTIAL in context.warnings:
            return  # A day could be summarised from half of its notes.
        default = context.as_default_agent()
        summarised = periods.write_days(default, index, due_days(index), time.monotonic() + _SUMMARY_SECONDS)
        if (summarised or new_tags) and index.file_count() < _MOST_FILES:
            tags.write(default, index)

    if cache.with_index(context, due_days, only=written) or new_tags:
        cache.with_index(context, write_reports)
