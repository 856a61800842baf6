"""Daily and weekly summaries: made on request for any caller, and kept as files for the default agent."""

from __future__ import annotations

import os
import re
from datetime import date

from .. import clock
from ..errors import Failure
from ..search.cache import with_index
from ..search.dates import typed_days
from ..search.index import Index
from ..search.lookup import visible_lines
from ..search.visibility import Visibility
from ..store import files, seal
from ..store.context import Context
from ..store.layout import SUMMARIES
from .days import DayReport, reports, sources, topic_key
from .rendering import day_text, span_text, week_text

_WEEK = 7


def _file_for(period: str) -> str:
    return f"{SUMMARIES}/{'weekly' if 'W' in period else 'daily'}/{period}.md"


def _week_from(monday: date) -> tuple[int, int]:
    return monday.toordinal(), monday.toordinal() + _WEEK - 1


def _mondays_of(days: list[int]) -> list[date]:
    return list(dict.fromkeys(clock.monday_of(date.fromordinal(day)) for day in days))


def _is_irreplaceable(context: Context, period: str, days: list[DayReport]) -> bool:
    """Whether the summary on disk is someone's own, or tells of sources that are gone and lacks none that are here."""
    path = context.store.path(_file_for(period))
    text = files.read_optional(path)
    if not text:
        return False
    if not text.startswith(("# Daily Summary", "# Weekly Summary")) or not days:
        return True
    if seal.MARKER in text:
        return seal.cites_what_is_gone(context.store, text) and not _has_newer_source(context, path, days)
    topics = {topic_key(run.topic) for day in days for run in day.runs}
    listed = re.findall(r"(?m)^\d+\. (?!\(no topic\))(.*)", text)
    return not topics or any(topic_key(topic) not in topics for topic in listed)


def _has_newer_source(context: Context, path: str, days: list[DayReport]) -> bool:
    present = filter(os.path.exists, (context.store.path(file) for day in days for file in day.files))
    return any(os.path.getmtime(source) > os.path.getmtime(path) for source in present)


def _write(context: Context, period: str, days: list[DayReport], text: str) -> list[str]:
    if not days or _is_irreplaceable(context, period, days):
        return []
    path = context.store.path(_file_for(period))
    context.store.writing()  # Sets the store up. No lock is taken, so that a turn's end never waits for one.
    changed = seal.write(path, text, keep_old=seal.cites_what_is_gone(context.store, files.read_optional(path)))
    return [_file_for(period)] if changed else []


def write_days(context: Context, index: Index, days: list[int]) -> list[str]:
    """Bring these days and their weeks up to date, for the default agent. Returns the files that changed."""
    visible = Visibility(context, index)
    written: list[str] = []
    for monday in _mondays_of(days):
        first, last = _week_from(monday)
        week, due = reports(context, index, visible, (first, last)), [day for day in days if first <= day <= last]
        for report in week:
            if report.day.toordinal() in due:
                written += _write(context, str(report.day), [report], day_text(report))
        written += _write(context, clock.week_of(monday), week, week_text(monday, week))
        for day in due:
            index.settle_day(day)
    return written


def active_days(context: Context, index: Index) -> list[int]:
    """Newest first."""
    return list(sources(context, index))[::-1]


def every(context: Context, index: Index, visible: Visibility) -> dict[str, str]:
    """By day or week. Made now, because the files are the default agent's and only as fresh as the last `build`."""
    made = {}
    for monday in _mondays_of(active_days(context, index)[::-1]):
        week = reports(context, index, visible, _week_from(monday))
        made.update({str(report.day): day_text(report) for report in week})
        made[clock.week_of(monday)] = week_text(monday, week)
    return made


def periods(context: Context) -> dict[str, list[str]]:
    """The days and weeks that have a summary, newest first."""

    def read(index: Index) -> dict[str, list[str]]:
        days = [date.fromordinal(day) for day in active_days(context, index)]
        found = {"daily": set(map(str, days)), "weekly": set(map(clock.week_of, days))}
        for document in index.documents():
            if document.role.endswith("summary") and context.scope.sees(document.owner):
                name = document.file.rpartition("/")[2]
                found[document.kind].add(name[: -len(".md")])
        return {kind: sorted(names, reverse=True) for kind, names in found.items()}

    return with_index(context, read)


def summary(context: Context, period: str, weekly: bool = False) -> tuple[str, str]:
    """The period's name and summary, made now for the caller's scope."""
    first, last = typed_days(period, clock.today())
    if weekly:
        first, last = _week_from(clock.monday_of(date.fromordinal(first)))
    return summary_of_days(context, first, last)


def summary_of_days(context: Context, first: int, last: int) -> tuple[str, str]:
    start, end = date.fromordinal(first), date.fromordinal(last)
    so_far = first < last < first + _WEEK and end == clock.today()
    is_week = start.weekday() == 0 and (last == first + _WEEK - 1 or so_far)
    name = clock.week_of(start) if is_week else str(start) if first == last else f"{start}..{end}"

    def read(index: Index) -> str:
        visible = Visibility(context, index)
        days = reports(context, index, visible, (first, last))
        kept = index.document(_file_for(name))
        if kept and visible.shows(kept) and _is_irreplaceable(context, name, days):
            return "\n".join(visible_lines(context, visible, kept.file))
        if not days:
            raise Failure(f"nothing was recorded for {name}; `summary` lists the days and weeks that have something")
        if is_week:
            return week_text(start, days)
        return day_text(days[0]) if first == last else span_text(f"Summary — {name}", start, end, days)

    return name, with_index(context, read)
