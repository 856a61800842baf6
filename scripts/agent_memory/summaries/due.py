"""Keeping summaries and tags.md up to date without cron. A turn's end does a day's worth, and never a backlog."""

from __future__ import annotations

from datetime import date

from .. import clock, markdown
from ..habits import reminder
from ..search import cache
from ..search.index import Index
from ..store.context import Context
from ..store.files import Busy

_MOST_CHUNKS = 200  # A week with more takes too long for a hook.


def days(context: Context, index: Index) -> list[int]:
    """The past ones whose notes have changed since they were summarised, newest first."""
    today = clock.today().toordinal()
    return [day for day in index.changed_days() if day < today] if context.settings.on("summaryEnabled") else []


def write(context: Context, index: Index, due: list[int], with_tags: bool) -> list[str]:
    """Returns the summaries that changed."""
    from ..links import catalog
    from . import periods

    default = context.as_default_agent()
    written = periods.write_days(default, index, due)
    if with_tags:
        catalog.write_tags(default, index)
    return written


def after_turn(context: Context, written: set[str], topics: list[str]) -> None:
    """Index what the turn wrote, and count its habits, so that the next prompt need not.

    Then write the last active day's summary.
    """

    def count_habits(index: Index) -> list[int]:
        if written:
            reminder.count(context, index, written)
        return days(context, index)

    new_tags = any(map(markdown.hashtags, topics))
    if not (cache.with_index(context, count_habits, only=written) or new_tags):
        return
    from ..store import background

    def write_what_fits(index: Index) -> bool:
        """Says whether that was all."""
        if cache.PARTIAL in context.warnings:
            return False  # A day could be summarised from half of its notes.
        due, tags_fit = days(context, index), index.file_count() <= cache.CHECK_ALL_UP_TO
        monday = clock.monday_of(date.fromordinal(due[0])).toordinal() if due else 0
        week_fits = len(index.chunks_on(monday, monday + 6, _MOST_CHUNKS)) < _MOST_CHUNKS
        last_week = [day for day in due if day >= monday and week_fits]
        write(context, index, last_week, with_tags=tags_fit)
        return (last_week == due and tags_fit) or not index.path  # A scan finds every day changed, every time.

    try:
        with background.lock(context.store, patience=0):
            is_done = cache.with_index(context, write_what_fits)
    except Busy:
        return  # A `build` or a purge is at it.
    if not is_done:
        background.start(context)
