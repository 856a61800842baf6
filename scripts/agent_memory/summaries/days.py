"""Which files tell of a day, and the pieces of work in them."""

from __future__ import annotations

from datetime import date

from ..forget import origins
from ..notes import prose
from ..search import dating
from ..search.document import Document, Passage
from ..search.index import ALL_DAYS, Index
from ..search.lookup import visible_lines
from ..search.splitting import SEPARATOR
from ..search.visibility import Visibility
from ..sessions import log
from ..store.context import Context
from ..store.sources import is_borrowed
from ..value import value
from .work import Cited, Work, of_entry, of_note, request_of, work_of

_MOST_CHUNKS = 30  # Read of one file for one day: up to some 2,000 paragraphs.


@value
class DayReport:
    day: date
    files: list[str] = []
    sessions: set[str] = set()
    runs: list[log.Run] = []
    work: list[Work] = []


@value
class _Session:
    time: str = ""
    requests: list[Cited] = []
    outcomes: list[tuple[str, Passage]] = []


def sources(context: Context, index: Index, days: tuple[int, int] = ALL_DAYS) -> dict[int, list[Document]]:
    """For each day, the caller's files that are of that day or have a section of it."""
    whole = [(document.day, document) for document in index.documents(days) if _is_of_its_day(document)]
    found: dict[int, dict[str, Document]] = {}
    for day, document in whole + index.dated_sections(days):
        borrowed = is_borrowed(context.store, document.file)
        if context.sees(document.file, document.owner) and not (borrowed or prose.is_dream_report(document.file)):
            found.setdefault(day, {})[document.file] = document
    return {day: list(found[day].values()) for day in sorted(found)}


def _is_of_its_day(document: Document) -> bool:
    is_of_a_month = document.role == "note" and dating.names_a_period(document.file, document.date)
    return document.is_of_a_day and not is_of_a_month


def reports(context: Context, index: Index, visible: Visibility, days: tuple[int, int]) -> list[DayReport]:
    """One for each of these days that has a source."""
    return [_report(context, index, visible, day, files) for day, files in sources(context, index, days).items()]


def _report(context: Context, index: Index, visible: Visibility, day: int, documents: list[Document]) -> DayReport:
    report = DayReport(date.fromordinal(day), [document.file for document in documents])
    sessions: dict[str, _Session] = {}
    for document in sorted(filter(visible.shows, documents), key=lambda document: document.created):
        if document.role == "session":
            _add_log(report, sessions, document.file, visible_lines(context, visible, document.file))
            continue
        found = index.passages_on(document.file, day, _MOST_CHUNKS)
        passages = [passage for passage in found if visible.shows_passage(document, passage)]
        if document.role == "workflow":
            outcomes = [(document.file, passage) for passage in passages]
            sessions.setdefault(origins.session_in(document.file), _Session()).outcomes += outcomes
        elif document.role == "entry":
            report.work += of_entry(document, passages)
        elif document.day == day and _is_of_its_day(document):
            report.work += of_note(document, passages, whole=True)
        else:
            report.work += of_note(document, list(filter(_is_under_a_date, passages)), whole=False)
    report.work = _without_copies(report.work)
    in_order = sorted(sessions.values(), key=lambda session: session.time or "24:00")
    report.work[:0] = [work_of(session.requests, session.outcomes) for session in in_order]
    return report


def _add_log(report: DayReport, sessions: dict[str, _Session], file: str, lines: list[str]) -> None:
    runs = log.runs(lines)
    report.runs += runs
    for run, end in zip(runs, [*(later.line for later in runs[1:]), len(lines)]):
        key = origins.session_at(file, run.line)
        session = sessions.setdefault(key, _Session())
        session.time = session.time or run.time
        report.sessions.add(key)
        if request := request_of(run, lines[run.line : end]):
            session.requests.append(Cited(request, f"{file}:{run.line}"))


def _without_copies(written: list[Work]) -> list[Work]:
    """Folders of notes have many files twice."""
    firsts: dict[tuple[str, ...], Work] = {}
    for work in written:
        lines = (work.topic, *work.told, *work.done, *work.decided, *work.open)
        firsts.setdefault(tuple(line.text for line in lines if line), work)
    return list(firsts.values())


def _is_under_a_date(passage: Passage) -> bool:
    return any(dating.find_date(heading).sure for heading in passage.heading.split(SEPARATOR))
