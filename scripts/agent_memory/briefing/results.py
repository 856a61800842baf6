"""A subagent's result waits in its parent's record until the parent has answered with it in view. Pure."""

from __future__ import annotations

from ..sessions.events import Turn
from ..sessions.registry import Session
from ..text import fingerprint, gist, one_line
from ..value import replace
from .record import Record

_RESULT = "  Result: "
_LABEL_LENGTH, _TASK_LENGTH, _RESULT_LENGTH = 40, 120, 600
_RECOGNISED_BY = 100  # Letters at the start of a result.
_OUTPUT_READ = 5000


def report(task: str, result: str) -> str:
    return f"  Task: {one_line(task, _TASK_LENGTH)}\n{_RESULT}{one_line(result, _RESULT_LENGTH)}"


def delivery(stamp: str, label: str, report: str) -> str:
    return f'[{stamp}] Subagent "{one_line(label, _LABEL_LENGTH)}" completed.\n{report}'


def shown_in(text: str, record: Record) -> str:
    """Marks of the results that an injected text quotes."""
    shown = gist(text)
    return " ".join(fingerprint(result) for result in record.results if _opening(result) in shown)


def without_surfaced(record: Record, session: Session, turn: Turn) -> Record:
    if not (record.results and turn.answered):
        return record
    in_view = gist(" ".join([turn.notice, *(call.output[:_OUTPUT_READ] for call in turn.calls)]))
    waiting = [
        result
        for result in record.results
        if fingerprint(result) not in session.shown_results and _opening(result) not in in_view
    ]
    return replace(record, results=waiting)


def _opening(result: str) -> str:
    return gist(result.partition(_RESULT)[2] or result)[:_RECOGNISED_BY]
