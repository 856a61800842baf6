"""Handing old daily logs to the agent, a batch at a time, so that it can keep their lasting facts.

Candidates are only offered, so a loose cue does no harm. Logs only grow, so a line count says how far each is done.
"""

from __future__ import annotations

import re

from .. import clock
from ..briefing.statements import statements
from ..errors import Failure
from ..recall import block
from ..search.cache import with_index
from ..search.document import MODEL, Document
from ..search.index import Index
from ..search.lookup import visible_lines
from ..search.visibility import Visibility, own
from ..store import files, jsonfile
from ..store.context import Context
from ..store.layout import Store
from ..store.scope import Scope
from ..summaries import wording
from ..text import one_line, sentences
from ..value import TYPE_CHECKING, value
from . import prose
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

_STRONG, _WEAK = 2, 1  # A choice, a habit or a lesson; how something is.
_SHORT = 160  # Characters.
_HEADING = (
    r"(?i)\b(?:decision|decided|lesson|learned|learning|preference|takeaway|insight|rule|fact|remember)s?\b"
    r"|决定|教训|经验|偏好"
)
_CHOICES_AND_HABITS = (
    r"(?i)\b(?:decided|decision|agreed|chose|going with|switched to|settled on|prefers?|preferred|preference|likes|"
    r"dislikes|hates|wants|always|never|from now on|in future|don't|do not|doesn't|must|has to|have to|stop \w+ing|"
    r"lessons?|learned|learnt|root cause|turn(?:s|ed) out|remember|rule|allerg\w+|birthday|anniversary|"
    r"every (?:day|week|month|morning|\w+day))\b"
    r"|决定|以后|偏好|喜欢|不要|必须|记住|教训|过敏|生日|每[天周月]|решил|договорил|всегда|никогда|предпочита|больше не"
)
_STANDING = (
    r"(?i)\b(?:is|are|uses?|runs (?:on|at|in)|lives (?:in|at)|works (?:at|for)|needs|requires|costs|stays|owns)\b"
    r"|是|使用|位于|住在"
)
_PASSING = r"(?i)\b(?:today|tonight|tomorrow|yesterday|this (?:morning|week)|still|now|waiting)\b|今天|明天"

_PROGRESS = "distilled.jsonl"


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


def next_batch(context: Context, days: int = DAYS, budget: int = BUDGET) -> Batch:
    if budget < _SMALLEST_BUDGET:
        raise Failure(f"the budget is too small for a batch; give at least {_SMALLEST_BUDGET}")
    batch, through = with_index(context, lambda index: _gather(context, index, days, budget))
    if batch.files:
        with context.store.writing():
            _offer(context.store, context.scope, through)
    return batch


def _gather(context: Context, index: Index, days: int, budget: int) -> tuple[Batch, dict[str, int]]:
    """The batch, and the last line that it takes of each log."""
    visible = Visibility(context, index)
    batch = Batch()
    parts: list[str] = []
    through: dict[str, int] = {}
    candidates: list[tuple[int, str]] = []
    room = (block.room(budget, [INSTRUCTION]) - _NOTICE_ROOM) * _LOGS_PERCENT // 100
    for log, waiting in _waiting_logs(context, index, visible, days):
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
    context: Context, index: Index, visible: Visibility, days: int
) -> Iterator[tuple[Document, list[tuple[int, str]]]]:
    """Each log that is old enough, with the lines not yet distilled, numbered and quoted."""
    lines_done = _lines_done(context.store, context.scope)
    for log in _logs(context, index):
        if visible.shows(log) and (clock.today() - log.date).days > days:
            lines = visible_lines(context, visible, log.file)
            own_lines = ["" if dreamed else line for line, dreamed in zip(lines, prose.dreamed(lines))]
            undone = list(enumerate(own_lines, 1))[lines_done.get(log.file, 0) :]
            waiting = [(number, "> " + block.inline(line)) for number, line in undone if line.strip()]
            if waiting:
                yield log, waiting


def _logs(context: Context, index: Index) -> list[Document]:
    """Oldest first. A note whose name starts with its day is a log too, in any folder."""
    dated = (each for each in index.documents() if each.role in ("log", "note") and each.dated)
    named = (each for each in dated if each.file.rpartition("/")[2].startswith(str(each.date)))
    return [log for log in own(context, named) if not prose.is_dream_report(log.file)]


def _candidates(index: Index, visible: Visibility, document: Document, lines: range) -> list[tuple[int, str]]:
    """Each with how likely it is to last."""
    passages = [passage for passage in index.passages(document.file) if visible.shows_passage(document, passage)]
    found = []
    for statement in statements_in(passages):
        text, heading = wording.without_time(statement.text), statement.label or "".join(statement.headings[-1:])
        is_a_task = statement.box or wording.kind_of(heading) == wording.OPEN
        if statement.line not in lines or is_a_task or statement.passage.speaker in MODEL or wording.is_routine(text):
            continue
        likelihood, fact = lasting_part(text, heading)
        if likelihood and wording.size(fact) >= _FEWEST_WORDS:
            cited = f"{one_line(fact, _FACT_WIDTH)} ({document.file}:{statement.line})"
            found.append((likelihood, f"- {block.inline(cited)}"))
    return found


def finish(context: Context) -> list[str]:
    """Mark the batch that was last handed out, and nothing else."""
    marked = _offered(context.store, context.scope)
    if not marked:
        raise Failure("no batch is waiting; run `distill` first")
    with context.store.writing():
        _mark_done(context.store, context.scope, marked)
    return list(marked)


def lasting_part(text: str, heading: str) -> tuple[int, str]:
    """How likely it is to last, and the text; of a long paragraph, only the likeliest sentences."""
    rated = [(_likelihood(sentence, heading), sentence) for sentence in sentences(text)]
    best = max((likelihood for likelihood, _ in rated), default=0)
    return best, text if len(text) <= _SHORT else " ".join(part for likelihood, part in rated if likelihood == best)


def _likelihood(sentence: str, heading: str) -> int:
    said = statements(sentence)
    if said.pending or sentence.endswith(("?", "？")):
        return 0
    plain = sentence.replace("\u2019", "'")
    if said.decisions or said.wishes or re.search(_HEADING, heading) or re.search(_CHOICES_AND_HABITS, plain):
        return _STRONG
    return _WEAK if re.search(_STANDING, plain) and not re.search(_PASSING, plain) else 0


def _lines_done(store: Store, scope: Scope) -> dict[str, int]:
    done: dict[str, int] = {}
    for record in jsonfile.read_records(store.path(_PROGRESS)):
        file = jsonfile.text_at(record, "file")
        lines = record.get("lines")
        if record.get("agent_id") == scope.agent and isinstance(lines, int):
            done[file] = max(lines, done.get(file, 0))
    return done


def _offer_path(store: Store, scope: Scope) -> str:
    return store.local(f"distill-{scope.agent}.json")


def _offer(store: Store, scope: Scope, through: dict[str, int]) -> None:
    files.write(_offer_path(store, scope), jsonfile.render(through))


def _offered(store: Store, scope: Scope) -> dict[str, int]:
    return jsonfile.read_object(_offer_path(store, scope))


def _mark_done(store: Store, scope: Scope, through: dict[str, int]) -> None:
    records = [
        {"file": file, "lines": lines, "agent_id": scope.agent, "at": clock.stamp()} for file, lines in through.items()
    ]
    jsonfile.append_records(store.path(_PROGRESS), records)
    files.remove(_offer_path(store, scope))
