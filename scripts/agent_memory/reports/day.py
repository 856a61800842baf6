"""What happened on one day, gathered from its logs and entries. Every line is quoted, with its source."""

from __future__ import annotations

from datetime import date

from ..formats import session_log, tombstones
from ..formats.document import SUMMARISED_ROLES, Document
from ..language import prompts
from ..language.statements import statements
from ..notes.lookup import visible_lines
from ..search.index import Index
from ..search.splitting import without_label
from ..search.visibility import Visibility, own
from ..store.memory import Memory
from ..text.strings import one_line, sentences
from ..value import value

_WORKFLOW_PARTS = {"Completed": "done", "Decisions": "decided", "Pending": "open"}
_MOST_PASSAGES = 200  # Read of one file.
_TOPIC_WIDTH = 120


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
    ordinal = day.toordinal()
    documents = own(memory, (each for each in index.documents((ordinal, ordinal)) if each.role in SUMMARISED_ROLES))
    report.has_sources = any(map(visible.in_scope, documents))
    timed: list[tuple[str, Cited]] = []
    for document in sorted(filter(visible.shows, documents), key=lambda document: document.created):
        if document.role == "session":
            runs = session_log.runs(visible_lines(memory, visible, document.file))
            report.runs += runs
            named = [run for run in runs if tombstones.tidied(run.topic) not in ("", session_log.NO_TOPIC)]
            timed += [(run.time, Cited(run.topic, f"{document.file}:{run.line}")) for run in named]
        else:
            _add_passages(report, index, visible, document)
    timed.sort(key=lambda pair: pair[0])
    report.topics = [topic for _, topic in timed] + report.topics
    return report


def _add_passages(report: DayReport, index: Index, visible: Visibility, document: Document) -> None:
    body = (passage for passage in index.passages(document.file) if not passage.is_property)
    passages = [passage for passage in body if visible.shows_passage(document, passage)]
    for passage in passages[:_MOST_PASSAGES]:
        text = without_label(passage)
        source = f"{document.file}:{passage.line}"
        if document.role == "workflow":
            part = _WORKFLOW_PARTS.get(passage.text.partition(":")[0])
            if part and not text.startswith("used "):
                getattr(report, part).append(Cited(text, source))
            continue
        found = statements(text)
        report.decided += [Cited(decision, source) for decision in found.decisions]
        report.open += [Cited(item, source) for item in found.pending]
        extracted = found.decisions + found.pending
        told = _other_sentences(text, extracted)
        if document.role == "entry" and passage is passages[0]:
            report.topics.append(Cited(document.title or one_line(text, _TOPIC_WIDTH), source))
            has_outcome = told and text != document.title and not text.startswith("```")
            report.done.append(Cited(f"{document.title} → {told[0]}" if has_outcome else document.title, source))
        elif document.role == "log" and told:
            report.done.append(Cited(told[0] if extracted else text, source))


def _other_sentences(text: str, extracted: list[str]) -> list[str]:
    """Those that tell something beyond the statements drawn from the text."""
    told = []
    for sentence in sentences(text):
        repeats = any(sentence in statement or statement in sentence for statement in extracted)
        if not repeats and not prompts.is_acknowledgement(sentence):
            told.append(sentence)
    return told
