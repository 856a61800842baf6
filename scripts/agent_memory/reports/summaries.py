"""Daily and weekly summaries: the classic count lines, then what was done, decided and left open."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from datetime import date, timedelta

from ..errors import Failure
from ..formats import block, seal
from ..formats.document import SUMMARISED_ROLES
from ..formats.workflow import EDIT, FOR_REQUEST, TESTS, edit_outcome
from ..language import closing
from ..notes.lookup import visible_lines
from ..search.cache import with_index
from ..search.index import Index
from ..search.visibility import Visibility, own
from ..store import files
from ..store.layout import SUMMARIES
from ..store.memory import Memory
from ..text import clock
from ..text.dates import typed_days
from ..text.essence import essence
from ..text.strings import one_line
from .day import Cited, DayReport, of_day

_WEEK = 7
_MOST = 20  # Lines in a section.
_LINE_WIDTH = 220
_TOPIC_START = 50  # Characters. Topics that start alike are one, however they were cut.


def file_for(period: str) -> str:
    return f"{SUMMARIES}/{'weekly' if 'W' in period else 'daily'}/{period}.md"


def _days_from(monday: date) -> list[date]:
    return [monday + timedelta(days=offset) for offset in range(_WEEK)]


def _counts(reports: list[DayReport]) -> tuple[int, str, int]:
    runs = [run for report in reports for run in report.runs]
    messages = f"{sum(run.users for run in runs)} user / {sum(run.assistants for run in runs)} assistant"
    return len(runs), messages, sum(run.tokens for run in runs)


def render_day(report: DayReport) -> str:
    sessions, messages, tokens = _counts([report])
    head = f"# Daily Summary — {report.day}\n\n**Sessions:** {sessions}\n**Messages:** {messages}\n"
    return f"{head}**Est. tokens:** ~{tokens}\n" + _sections([report], "Topics")


def _is_active(report: DayReport) -> bool:
    return bool(report.runs or report.topics or report.done or report.decided or report.open)


def _has_sources(reports: list[DayReport]) -> bool:
    return any(report.has_sources for report in reports)


def render_week(monday: date, reports: list[DayReport]) -> str:
    return _render_days(f"# Weekly Summary — {clock.week_of(monday)}", monday, _days_from(monday)[-1], reports)


def _render_days(title: str, start: date, end: date, reports: list[DayReport]) -> str:
    active = list(filter(_is_active, reports))
    sessions, messages, tokens = _counts(active)
    return (
        f"{title}\n> {start} to {end}\n\n**Active days:** {len(active)}/{(end - start).days + 1}\n"
        f"**Total sessions:** {sessions}\n**Total messages:** {messages}\n"
        f"**Est. total tokens:** ~{tokens}\n" + _sections(active, "Key Topics")
    )


def _sections(reports: list[DayReport], topics_title: str) -> str:
    def gathered(part: str) -> list[Cited]:
        return [item for report in reports for item in getattr(report, part)]

    return block.printable(
        _section(topics_title, gathered("topics"), of_topics=True)
        + _section("Done", _condensed(gathered("done")))
        + _section("Decided", gathered("decided"))
        + _section("Left open", _still_open(reports))
    )


def _section(title: str, items: list[Cited], of_topics: bool = False) -> str:
    if not items:
        return ""
    firsts: dict[str, Cited] = {}
    for item in items:
        firsts.setdefault(_topic_key(item.text) if of_topics else essence(item.text), item)
    unique = list(firsts.values())
    text = f"\n## {title}\n"
    for number, item in enumerate(_spread(unique), 1):
        marker = f"{number}." if of_topics else "-"
        text += f"{marker} {one_line(item.text, _LINE_WIDTH)} ({item.source})\n"
    if len(unique) > _MOST:
        text += f"\n{len(unique) - _MOST} more are in the sources.\n"
    return text


def _topic_key(topic: str) -> str:
    return essence(topic[:_TOPIC_START])


def _spread(items: list[Cited]) -> list[Cited]:
    """Each source's first items, in their order: a session's opening names its subject, and Friday gets its turn."""
    seen: Counter[str] = Counter()
    turns = []
    for number, item in enumerate(items):
        file = item.source.rpartition(":")[0]
        seen[file] += 1
        turns.append((seen[file], number))
    chosen = [number for _, number in sorted(turns)[:_MOST]]
    return [items[number] for number in sorted(chosen)]


def _still_open(reports: list[DayReport]) -> list[Cited]:
    """Open items that no later day reports as done."""
    kept: list[Cited] = []
    for report in reports:
        done = [closing.subject(item.text) for item in report.done] if kept else []
        kept = [item for item in kept if not closing.is_among(item.text, done)] + report.open
    return kept


def _condensed(done: list[Cited]) -> list[Cited]:
    """A line for each turn's edits or test run would bury the rest: one names a request's files, one the last run."""
    edits: dict[str, list[Cited]] = {}
    for item in done:
        if item.text.startswith(EDIT):
            paths, separator, request = item.text[len(EDIT) :].partition(FOR_REQUEST)
            edits.setdefault(separator + request, []).extend(Cited(path, item.source) for path in paths.split(", "))
    merged = [Cited(edit_outcome([path.text for path in paths]) + why, paths[0].source) for why, paths in edits.items()]
    tests = [item for item in done if item.text.startswith(TESTS)]
    return [item for item in done if not item.text.startswith((EDIT, TESTS))] + merged + tests[-1:]


def _is_irreplaceable(memory: Memory, period: str, reports: list[DayReport]) -> bool:
    """Whether the summary on disk is someone's own, or tells of sources that are gone."""
    text = files.read_optional(memory.store.path(file_for(period)))
    if not text:
        return False
    if not text.startswith(("# Daily Summary", "# Weekly Summary")) or not _has_sources(reports):
        return True
    if seal.MARKER in text:
        return not all(os.path.exists(memory.store.path(file)) for file in re.findall(seal.CITATION, text))
    topics = {_topic_key(item.text) for report in reports for item in report.topics}
    listed = re.findall(r"(?m)^\d+\. (?!\(no topic\))(.*)", text)
    return not any(report.runs for report in reports) or any(_topic_key(topic) not in topics for topic in listed)


def _write(memory: Memory, period: str, reports: list[DayReport], text: str) -> list[str]:
    if not _has_sources(reports) or _is_irreplaceable(memory, period, reports):
        return []
    with memory.store.writing():
        return [file_for(period)] if seal.write(memory.store.path(file_for(period)), text) else []


def write_days(memory: Memory, index: Index, days: list[int], deadline: float = float("inf")) -> list[str]:
    """Bring these days and their weeks up to date, for the default agent. Returns the files that changed."""
    visible = Visibility(memory, index)
    written: list[str] = []
    for monday in dict.fromkeys(clock.monday_of(date.fromordinal(day)) for day in days):
        reports = [of_day(memory, index, visible, day) for day in _days_from(monday)]
        due = [report for report in reports if report.day.toordinal() in days]
        for report in due:
            written += _write(memory, str(report.day), [report], render_day(report))
        written += _write(memory, clock.week_of(monday), reports, render_week(monday, reports))
        for report in due:
            index.settle_day(report.day.toordinal())
        if time.monotonic() > deadline:
            break
    return written


def active_days(memory: Memory, index: Index) -> list[int]:
    """Newest first."""
    summarised = own(memory, (document for document in index.documents() if document.role in SUMMARISED_ROLES))
    return sorted({document.day for document in summarised if memory.scope.sees(document.owner)}, reverse=True)


def periods(memory: Memory) -> dict[str, list[str]]:
    """The days and weeks that have a summary, newest first."""

    def read(index: Index) -> dict[str, list[str]]:
        days = [date.fromordinal(day) for day in active_days(memory, index)]
        found = {"daily": set(map(str, days)), "weekly": set(map(clock.week_of, days))}
        for document in index.documents():
            if document.role.endswith("summary") and memory.scope.sees(document.owner):
                name = document.file.rpartition("/")[2]
                found[document.kind].add(name[: -len(".md")])
        return {kind: sorted(names, reverse=True) for kind, names in found.items()}

    return with_index(memory, read)


def summary(memory: Memory, period: str, weekly: bool = False) -> tuple[str, str]:
    """The period's name and summary, made now for the caller's scope."""
    first, last = typed_days(period, clock.today())
    if weekly:
        first = clock.monday_of(date.fromordinal(first)).toordinal()
        last = first + _WEEK - 1
    return summary_of_days(memory, first, last)


def summary_of_days(memory: Memory, first: int, last: int) -> tuple[str, str]:
    start, end = date.fromordinal(first), date.fromordinal(last)
    so_far = first < last < first + _WEEK and end == clock.today()
    is_week = start.weekday() == 0 and (last == first + _WEEK - 1 or so_far)
    name = clock.week_of(start) if is_week else str(start) if first == last else f"{start}..{end}"

    def read(index: Index) -> str:
        visible = Visibility(memory, index)
        active = sorted({document.day for document in index.documents((first, last))})
        reports = [of_day(memory, index, visible, date.fromordinal(day)) for day in active]
        kept = index.document(file_for(name))
        if kept and visible.shows(kept) and _is_irreplaceable(memory, name, reports):
            return "\n".join(visible_lines(memory, visible, kept.file))
        if not _has_sources(reports):
            raise Failure(f"nothing was recorded for {name}; `summary` lists the days and weeks that have something")
        if is_week:
            return render_week(start, reports)
        return render_day(reports[0]) if first == last else _render_days(f"# Summary — {name}", start, end, reports)

    return name, with_index(memory, read)
