"""Handing old daily logs to the agent, a batch at a time, so that it can keep their lasting facts."""

from __future__ import annotations

from ..errors import Failure
from ..formats import block, daily_log, distilled
from ..language.statements import statements
from ..search.cache import with_index
from ..search.index import Index
from ..search.splitting import without_label
from ..search.visibility import Visibility
from ..store.memory import Memory
from ..text import clock
from ..value import TYPE_CHECKING, value
from .lookup import visible_lines

if TYPE_CHECKING:
    from typing import Iterator

BUDGET = 15_000
DAYS = 30  # A younger log is not handed out.
_SMALLEST_BUDGET = 1000
_NOTICE_ROOM = 60  # For the candidates' heading and the count of logs that will follow.
_LOGS_PERCENT = 80  # Of the room. The candidate facts get the rest.
INSTRUCTION = (
    "Read the logs above. For each fact that will still matter in a year, run `remember SECTION TEXT`. "
    "Then run `distill --done`. The logs stay searchable."
)


@value
class Batch:
    files: list[str] = []
    content: str = ""
    candidates: list[str] = []
    remaining: int = 0  # Logs that wait for a later batch.

    def render(self) -> str:
        candidates = ["## Candidate facts", *self.candidates] if self.candidates else []
        more = f" {self.remaining} more log(s) will follow." if self.remaining else ""
        return f"{block.wrap([self.content, *candidates])}\n{INSTRUCTION}{more}"


def next_batch(memory: Memory, days: int = DAYS, budget: int = BUDGET) -> Batch:
    if budget < _SMALLEST_BUDGET:
        raise Failure(f"the budget is too small for a batch; give at least {_SMALLEST_BUDGET}")
    batch, through = with_index(memory, lambda index: _gather(memory, index, days, budget))
    if batch.files:
        with memory.store.writing():
            distilled.offer(memory.store, memory.scope, through)
    return batch


def _gather(memory: Memory, index: Index, days: int, budget: int) -> tuple[Batch, dict[str, int]]:
    """The batch, and the last line that it takes of each log."""
    visible = Visibility(memory, index)
    batch = Batch()
    parts: list[str] = []
    through: dict[str, int] = {}
    room = (block.room(budget, [INSTRUCTION]) - _NOTICE_ROOM) * _LOGS_PERCENT // 100
    for file, waiting in _waiting_logs(memory, index, visible, days):
        first_number, first_line = waiting[0]
        heading = f"## {block.inline(file)}:{first_number}"
        room -= len(heading) + 1
        taken = []
        for number, line in waiting:
            room -= len(line) + 1  # Once it is overdrawn, no later line or log can jump the queue.
            if room >= 0:
                taken.append((number, line))
        if not taken and not parts:  # One line is longer than a whole batch.
            taken = [(first_number, f"{first_line[: budget // 2]}… (the rest: `show {file}:{first_number}`)")]
        if len(taken) < len(waiting):
            batch.remaining += 1
        if taken:
            last_number, _ = taken[-1]
            through[file] = last_number
            parts += [heading, *(line for _, line in taken)]
            batch.candidates += _candidates(index, visible, file, range(first_number, last_number + 1))
    batch.files = list(through)
    batch.content = "\n".join(parts)
    while batch.candidates and len(batch.render()) >= budget:
        batch.candidates.pop()
    return batch, through


def _waiting_logs(
    memory: Memory, index: Index, visible: Visibility, days: int
) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Each log that is old enough, with the lines not yet distilled, numbered and quoted."""
    lines_done = distilled.lines_done(memory.store, memory.scope)
    for file in daily_log.all_files(memory.store):
        document = index.document(file)
        if document and visible.shows(document) and (clock.today() - document.date).days > days:
            numbered = list(enumerate(visible_lines(memory, visible, file), 1))
            undone = numbered[lines_done.get(file, 0) :]
            waiting = [(number, "> " + block.inline(line)) for number, line in undone if line.strip()]
            if waiting:
                yield file, waiting


def _candidates(index: Index, visible: Visibility, file: str, lines: range) -> list[str]:
    document = index.document(file)
    found = []
    for passage in index.passages(file):
        if document and passage.line in lines and visible.shows_passage(document, passage):
            said = statements(without_label(passage))
            found += [f"- {block.inline(fact)} ({file}:{passage.line})" for fact in said.decisions + said.wishes]
    return found


def finish(memory: Memory) -> list[str]:
    """Mark the batch that was last handed out, and nothing else."""
    marked = distilled.offered(memory.store, memory.scope)
    if not marked:
        raise Failure("no batch is waiting; run `distill` first")
    with memory.store.writing():
        distilled.mark(memory.store, memory.scope, marked)
    return list(marked)
