"""What a turn's block plainly shows of the work. Pure."""

from __future__ import annotations

from functools import lru_cache

from ..sessions import log, prompts, retries
from ..sessions.acts import runs_tests
from ..sessions.log import Block, Part, Todo
from ..text import one_line
from ..value import value
from .statements import Statements, own_reports, statements

_TYPED_LENGTH = 2000  # A longer request has something pasted in, whose markers are not the person's own.
_SHORT_REPLY = 200
_LINE_LENGTH = 200
_FAILURE_LINES = 4
_cached_statements = lru_cache(maxsize=300)(statements)  # A turn is read for its block, its record and its outcomes.


@value
class Facts:
    request: str
    replies: list[str]
    said: Statements
    reports: list[str]  # The sentences that may tell of something done.
    plan: str
    edited: list[str]
    read: list[str]
    failure: str | None
    commits: list[str]
    tests: list[str] | None  # The last run's result, if it succeeded and printed one. None if no tests ran.
    todos: list[Todo]
    about: log.About

    @property
    def answered(self) -> bool:
        return not self.about.status

    @property
    def is_small_talk(self) -> bool:
        stated = self.said.decisions or self.said.pending or self.said.wishes
        short = sum(map(len, self.replies)) <= (0 if self.about.continues else _SHORT_REPLY)
        worked = stated or self.about.used_tools or self.plan
        return prompts.is_acknowledgement(self.request) and short and not worked


def said_in(block: Block) -> Statements:
    asked, narration, conclusion = _statements_of(block)
    return Statements(
        decisions=asked.decisions + narration.decisions + conclusion.decisions,
        pending=asked.pending + conclusion.pending,  # Between tool calls, "Next:" is the next call.
        wishes=asked.wishes,
        others=asked.others + conclusion.others,
    )


def stated_by_person(request: str) -> Statements:
    return _cached_statements(request if len(request) <= _TYPED_LENGTH else "")


def _statements_of(block: Block) -> list[Statements]:
    replies = block.text(log.MID_TURN), block.text(log.ASSISTANT)
    return [stated_by_person(block.text(log.USER)), *map(_cached_statements, replies)]


def facts_of(block: Block) -> Facts:
    asked, _, conclusion = _statements_of(block)
    tests = [f"tests: {result}" for result in block.texts(log.TESTS)]
    return Facts(
        block.text(log.USER),
        block.replies,
        said_in(block),
        own_reports(asked.others) + conclusion.others,
        block.text(log.PLAN),
        block.paths(log.EDITED),
        block.paths(log.READ),
        failure_in(block),
        [f"commit{commit}" for commit in block.texts(log.COMMIT)],
        tests if tests or any(map(runs_tests, block.texts(log.RAN, log.FAILED, log.TRIED))) else None,
        block.todos,
        block.about,
    )


def failure_in(block: Block) -> str | None:
    """The last command that failed and the end of its error, unless it was tried again and passed.

    None if it ran no command. A search that finds nothing fails too, but prints nothing.
    """
    passed: list[tuple[str, str]] = []  # With what each printed, since a pipe lets a command fail unnoticed.
    for part, below in reversed(list(zip(block.parts, [*block.parts[1:], Part("", "")]))):
        if part.label == log.RAN:
            passed.append((part.text, below.text * (below.label == log.OUTPUT and "|" in part.text)))
        elif part.label == log.FAILED and below.label == log.ERROR:
            lines = [line for line in below.text.split("\n") if line.strip()][-_FAILURE_LINES:]
            failed = retries.steps_of(part.text)
            later = (command for command, printed in reversed(passed) if not (lines and lines[-1] in printed))
            if not any(retries.tries_again(failed, retries.steps_of(command)) for command in later):
                return "\n".join(one_line(line, _LINE_LENGTH) for line in (part.text, *lines))
    return "" if block.texts(log.RAN, log.FAILED, log.TRIED) else None
