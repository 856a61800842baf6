"""Handing old daily logs to the agent, a batch at a time, so that it can keep their lasting facts."""

from __future__ import annotations

from ..errors import Failure
from ..formats import block, distilled, dreaming
from ..formats.document import Document
from ..language import lasting, reporting
from ..search.cache import with_index
from ..search.index import Index
from ..search.passage import MODEL
from ..search.visibility import Visibility, own
from ..store.memory import Memory
from ..text import clock
from ..text.strings import one_line
from ..value import TYPE_CHECKING, value
from .lookup import visible_lines
from .prose import statements_in

if TYPE_CHECKING:
    from typing import Iterator

BUDGET = 15_000
DAYS = 30  # A younger log is not handed out.
_SMALLEST_BUDGET = 1000
_NOTICE_ROOM = 60  # For the candidates' heading and the count of logs that will follow.
_LOGS_PERCENT = 80  # Of the room. The candidate facts get the rest.
_FEWEST_WORDS = 3
_FACT_WIDTH = 240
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
    candidates: list[tuple[int, str]] = []
    room = (block.room(budget, [INSTRUCTION]) - _NOTICE_ROOM) * _LOGS_PERCENT // 100
    for log, waiting in _waiting_logs(memory, index, visible, days):
        file, (first_number, first_line) = log.file, waiting[0]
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
            candidates += _candidates(index, visible, log, range(first_number, last_number + 1))
    batch.files = list(through)
    batch.content = "\n".join(parts)
    batch.candidates = [fact for _, fact in sorted(candidates, key=lambda pair: -pair[0])]
    while batch.candidates and len(batch.render()) >= budget:
        batch.candidates.pop()
    return batch, through


def _waiting_logs(
    memory: Memory, index: Index, visible: Visibility, days: int
) -> Iterator[tuple[Document, list[tuple[int, str]]]]:
    """Each log that is old enough, with the lines not yet distilled, numbered and quoted."""
    lines_done = distilled.lines_done(memory.store, memory.scope)
    for log in _logs(memory, index):
        if visible.shows(log) and (clock.today() - log.date).days > days:
            lines = visible_lines(memory, visible, log.file)
            own_lines = ["" if dreamed else line for line, dreamed in zip(lines, dreaming.dreamed(lines))]
            undone = list(enumerate(own_lines, 1))[lines_done.get(log.file, 0) :]
            waiting = [(number, "> " + block.inline(line)) for number, line in undone if line.strip()]
            if waiting:
                yield log, waiting


def _logs(memory: Memory, index: Index) -> list[Document]:
    """Oldest first. A note whose name starts with its day is a log too, in any folder."""
    dated = (each for each in index.documents() if each.role in ("log", "note") and each.dated)
    named = (each for each in dated if each.file.rpartition("/")[2].startswith(str(each.date)))
    return [log for log in own(memory, named) if not dreaming.is_report(log.file)]


def _candidates(index: Index, visible: Visibility, document: Document, lines: range) -> list[tuple[int, str]]:
    """Each with how likely it is to last."""
    passages = [passage for passage in index.passages(document.file) if visible.shows_passage(document, passage)]
    found = []
    for statement in statements_in(passages):
        text, heading = reporting.without_time(statement.text), statement.label or "".join(statement.headings[-1:])
        is_a_task = statement.box or reporting.kind_of(heading) == reporting.OPEN
        if statement.line not in lines or is_a_task or statement.passage.speaker in MODEL or reporting.is_routine(text):
            continue
        likelihood, fact = lasting.lasting_part(text, heading)
        if likelihood and reporting.size(fact) >= _FEWEST_WORDS:
            cited = f"{one_line(fact, _FACT_WIDTH)} ({document.file}:{statement.line})"
            found.append((likelihood, f"- {block.inline(cited)}"))
    return found


def finish(memory: Memory) -> list[str]:
    """Mark the batch that was last handed out, and nothing else."""
    marked = distilled.offered(memory.store, memory.scope)
    if not marked:
        raise Failure("no batch is waiting; run `distill` first")
    with memory.store.writing():
        distilled.mark(memory.store, memory.scope, marked)
    return list(marked)
