"""Checking the whole index, and writing everything that is derived from the notes."""

from __future__ import annotations

import os
import sqlite3

from .. import clock
from ..briefing import mirror
from ..briefing.records import Records
from ..errors import explain
from ..habits import reminder
from ..links import aliases, catalog, graph
from ..search import cache
from ..search.index import Index
from ..sessions import logs, registry, workflow
from ..summaries import due, periods
from ..value import value
from . import background, faults, files
from .context import Context
from .layout import CATALOG, MIRROR, SUMMARIES, TAGS, UNSEARCHED

_LAST_BUILD = "last-build"
_DAYS_AT_ONCE = 14  # Nobody waits for the summaries of more.


@value
class Built:
    files: int
    passages: int
    links: int = 0
    summaries: list[str] = []


def build(context: Context, index_only: bool = False) -> Built:
    cache.require_store(context)
    default = context.as_default_agent()
    with context.store.writing():
        aliases.keep(context.store.root)
        registry.prune(context.store)
    files.remove_drafts(context.store.root)
    _remove_unsearched(context)

    def run(index: Index) -> Built:
        if not index.is_sound():
            raise sqlite3.DatabaseError("the index failed its check")
        file_count, _, passages, _ = index.totals()
        built = Built(file_count, passages)
        if not index_only:
            built.links = graph.count_links(context, index)
            with background.lock(context.store):
                if context.settings.on("summaryEnabled"):
                    built.summaries = periods.write_days(default, index, periods.active_days(default, index))
                catalog.write_tags(default, index)
                shelf = logs.Logs(context)
                workflow.write(context, shelf, shelf.of_session(""))
            _refresh_mirror(context)
        catalog.write_index_json(default, index)
        reminder.count(context, index)
        return built

    built = cache.with_index(context, run, thorough=True)
    if built.summaries:  # Index them now, so that the next search does not have to.
        built.files, _, built.passages, _ = cache.with_index(context, Index.totals)
    with context.store.writing():
        files.write(context.store.local(_LAST_BUILD), clock.now().isoformat(timespec="seconds"), durable=False)
    return built


def build_due(context: Context, index_only: bool) -> Built:
    """Only what hooks have left undone. Nobody may be reading its output, so a fault is logged as theirs are."""
    cache.require_store(context)

    def run(index: Index) -> Built:
        file_count, _, passages, _ = index.totals()
        written = [] if index_only else due.write(context, index, due.days(context, index), with_tags=True)
        reminder.count(context, index)
        return Built(file_count, passages, summaries=written)

    try:
        with background.lock(context.store):
            built = cache.with_index(context, run, thorough=True)
            cache.with_index(context, Index.totals)  # What it wrote, and what changed meanwhile.
    except Exception as error:
        if context.store.exists():
            faults.record(context.store, "build", explain(error))
        raise
    return built


def status(context: Context) -> tuple[str, int]:
    """When `build` last ran, if ever, and how many files there are to search."""
    cache.require_store(context)
    last = files.read_optional(context.store.local(_LAST_BUILD))
    return last, cache.with_index(context, Index.file_count)


def write_summaries(context: Context) -> list[str]:
    cache.require_store(context)
    default = context.as_default_agent()
    if not context.settings.on("summaryEnabled"):
        context.warn("summaries are off; `settings summaryEnabled true` turns them on")
        return []

    def run(index: Index) -> list[str]:
        with background.lock(context.store):
            catalog.write_tags(default, index)
            return periods.write_days(default, index, periods.active_days(default, index))

    return cache.with_index(context, run, thorough=True)


def refresh_derived(context: Context, days: set[int]) -> None:
    """After something was forgotten or brought back: rewrite the derived files that exist and could hold it."""
    default = context.as_default_agent()
    store = context.store

    def run(index: Index) -> None:
        if os.path.isdir(store.path(SUMMARIES)):
            index.unsettle_days(days)
            periods.write_days(default, index, sorted(days)[-_DAYS_AT_ONCE:])
        if os.path.exists(store.path(TAGS)):
            catalog.write_tags(default, index)
        if os.path.exists(store.path(CATALOG)):
            catalog.write_index_json(default, index)

    with background.lock(store):
        cache.with_index(context, run)
    _refresh_mirror(context)
    if len(days) > _DAYS_AT_ONCE and os.path.isdir(store.path(SUMMARIES)):
        background.start(context)


def _refresh_mirror(context: Context) -> None:
    if os.path.exists(context.store.path(MIRROR)):
        mirror.write(Records(context))


def _remove_unsearched(context: Context) -> None:
    """The logs that only serve the work state, once they are old and no session is briefed from them."""
    records, days = Records(context), context.settings.number("archiveDecayDays")
    unsearched = [file for file in records.shelf.of_session("") if file.startswith(UNSEARCHED)]
    live = {head.name for head in records.heads()} if unsearched else set()
    for file in unsearched:
        if logs.name_of(file) not in live and 0 < days < (clock.today() - (clock.find_day(file) or clock.today())).days:
            files.remove(context.store.path(file))
            files.remove(context.store.cache(f"{logs.FOLDED}/{logs.name_of(file)}.json"))
