"""Handing old daily logs to the agent, a batch at a time, so that it can keep their lasting facts."""

from __future__ import annotations

from ..errors import Failure
from ..formats import block, daily_log, distilled
from ..language.extraction import statements
from ..search.cache import with_index
from ..search.index import Index
from ..search.splitting import without_label
from ..search.visibility import Visibility
from ..store.memory import Memory
from ..text import clock
from ..value import value
from .lookup import visible_lines

BUDGET = 15_000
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


def next_batch(memory: Memory, days: int = 30, budget: int = BUDGET) -> Batch:
    if budget < 1000:
        raise Failure("the budget is too small for a batch; give at least 1000")
    through: dict[str, int] = {}

    def gather(index: Index) -> Batch:
        visible, batch = Visibility(memory, index), Batch()
        parts: list[str] = []
        done = distilled.lines_done(memory.store, memory.scope)
        room = (block.room(budget, [INSTRUCTION]) - 60) * 4 // 5
        through.clear()
        for file in daily_log.all_files(memory.store):
            document = index.document(file)
            if not (document and visible.shows(document) and (clock.today() - document.date).days > days):
                continue
            lines = list(enumerate(visible_lines(memory, visible, file), 1))[done.get(file, 0) :]
            waiting = [(number, "> " + block.inline(line)) for number, line in lines if line.strip()]
            if not waiting:
                continue
            heading = f"## {block.inline(file)}:{waiting[0][0]}"
            room -= len(heading) + 1
            taken = [(number, line) for number, line in waiting if (room := room - len(line) - 1) >= 0]
            if not taken and not parts:  # One line is longer than a whole batch.
                taken = [(waiting[0][0], f"{waiting[0][1][: budget // 2]}… (the rest: `show {file}:{waiting[0][0]}`)")]
            batch.remaining += len(taken) < len(waiting)
            if taken:
                through[file] = taken[-1][0]
                parts += [heading, *(line for _, line in taken)]
                batch.candidates += _candidates(index, visible, file, range(taken[0][0], taken[-1][0] + 1))
        batch.files, batch.content = list(through), "\n".join(parts)
        while batch.candidates and len(batch.render()) >= budget:
            batch.candidates.pop()
        return batch

    batch = with_index(memory, gather)
    if batch.files:
        with memory.store.writing():
            distilled.offer(memory.store, memory.scope, through)
    return batch


def _candidates(index: Index, visible: Visibility, file: str, lines: range) -> list[str]:
    document, found = index.document(file), []
    for passage in index.passages(file):
        if document and passage.line in lines and visible.shows_passage(document, passage):
            said = statements(without_label(passage), by_user=True)
            found += [f"- {block.inline(each)} ({file}:{passage.line})" for each in said.decisions + said.wishes]
    return found


def finish(memory: Memory) -> list[str]:
    """Mark the batch that was last handed out, and nothing else."""
    marked = distilled.offered(memory.store, memory.scope)
    if not marked:
        raise Failure("no batch is waiting; run `distill` first")
    with memory.store.writing():
        distilled.mark(memory.store, memory.scope, marked)
    return list(marked)
