"""What happened on one day, gathered from its logs and entries. Every line is quoted, with its source."""

from __future__ import annotations

from datetime import date

from ..formats import session_log
from ..formats.document import SUMMARISED_ROLES, Document
from ..language import extraction, prompts
from ..notes.lookup import visible_lines
from ..search.index import Index
from ..search.splitting import without_label
from ..search.visibility import Visibility
from ..store.memory import Memory
from ..text.strings import one_line, sentences
from ..value import value

_WORKFLOW_PARTS = {"Completed": "done", "Decisions": "decided", "Pending": "open"}


@value
class Cited:
    text: str
    source: str


@value
class DayReport:
    day: date
    runs: list[session_log.Run] = []
    topics: list[Cited] = []
    done: list[Cited] = []
    decided: list[Cited] = []
    open: list[Cited] = []
    has_sources: bool = False


def of_day(memory: Memory, index: Index, visible: Visibility, day: date) -> DayReport:
    report = DayReport(day)
    documents = [each for each in index.documents((day.toordinal(),) * 2) if each.role in SUMMARISED_ROLES]
    report.has_sources = any(map(visible.in_scope, documents))
    timed: list[tuple[str, Cited]] = []
    for document in sorted(filter(visible.shows, documents), key=lambda each: each.created):
        if document.role == "session":
            runs = session_log.runs(visible_lines(memory, visible, document.file))
            report.runs += runs
            named = [run for run in runs if run.topic not in ("", session_log.NO_TOPIC)]
            timed += [(run.time, Cited(run.topic, f"{document.file}:{run.line}")) for run in named]
        else:
            _add_passages(report, index, visible, document)
    report.topics[:0] = [topic for _, topic in sorted(timed, key=lambda pair: pair[0])]
    return report


def _add_passages(report: DayReport, index: Index, visible: Visibility, document: Document) -> None:
    passages = [each for each in index.passages(document.file) if visible.shows_passage(document, each)]
    for passage in passages[:200]:
        text, source = without_label(passage), f"{document.file}:{passage.line}"
        if document.role == "workflow":
            part = _WORKFLOW_PARTS.get(passage.text.partition(":")[0])
            if part and not text.startswith("used "):
                getattr(report, part).append(Cited(text, source))
            continue
        found = extraction.statements(text)
        report.decided += [Cited(each, source) for each in found.decisions]
        report.open += [Cited(each, source) for each in found.pending]
        told = [each for each in sentences(text) if not any(each in other or other in each for other in found.all())]
        told = [each for each in told if not prompts.is_acknowledgement(each)]
        if document.role == "entry" and passage is passages[0]:
            report.topics.append(Cited(document.title or one_line(text, 120), source))
            outcome = "" if not told or text == document.title or text.startswith("```") else f" → {told[0]}"
            report.done.append(Cited(document.title + outcome, source))
        elif document.role == "log" and told:
            report.done.append(Cited(text if not found.all() else told[0], source))
