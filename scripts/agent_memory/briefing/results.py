"""A subagent's result waits in its parent's record until the parent has answered with it in view. Pure."""

from __future__ import annotations

from ..sessions import log
from ..sessions.events import Turn
from ..sessions.log import Block
from ..sessions.registry import Session
from ..text import fingerprint, gist, one_line
from .record import Record

_RESULT = "  Result: "
_LABEL_LENGTH, _TASK_LENGTH, _RESULT_LENGTH = 40, 120, 600
_RECOGNISED_BY = 100  # Letters at the start of a result.
_OUTPUT_READ = 5000


def delivery(block: Block) -> str:
    """As the record has it."""
    head = f'[{block.about.at}] Subagent "{one_line(block.topic, _LABEL_LENGTH)}" completed.'
    task, report = one_line(block.text(log.TASK), _TASK_LENGTH), one_line(block.text(log.REPORT), _RESULT_LENGTH)
    return f"{head}\n  Task: {task}\n{_RESULT}{report}"


def shown_in(text: str, record: Record) -> list[str]:
    """Fingerprints of the results that an injected text quotes."""
    shown = gist(text)
    return [fingerprint(result) for result in record.results.values() if _opening(result) in shown]


def surfaced(record: Record, session: Session, turn: Turn) -> list[str]:
    """The subagents whose results the turn was answered with."""
    if not (record.results and turn.answered):
        return []
    in_view = gist(" ".join([turn.notice, *(call.output[:_OUTPUT_READ] for call in turn.calls)]))
    return [
        subagent
        for subagent, result in record.results.items()
        if fingerprint(result) in session.injected or _opening(result) in in_view
    ]


def _opening(result: str) -> str:
    return gist(result.partition(_RESULT)[2] or result)[:_RECOGNISED_BY]
