"""Handing habits and old daily logs to the agent, a batch at a time, so that it can keep what lasts.

Candidates are only offered, so a loose cue does no harm. Logs only grow, so a line count says how far each is done.
"""

from __future__ import annotations

import re

from .. import clock
from ..briefing.statements import statements
from ..errors import Failure
from ..habits import offers, reminder
from ..habits.counting import Habit
from ..recall import block
from ..search.cache import with_index
from ..search.document import MODEL, Document
from ..search.index import Index
from ..search.lookup import visible_lines
from ..search.visibility import Visibility, own
from ..store import files, jsonfile
from ..store.context import Context
from ..store.layout import DISTILLED, Store
from ..store.scope import Scope
from ..summaries import wording
from ..text import digest, one_line, sentences
from ..value import TYPE_CHECKING, value
from . import prose
from .prose import statements_in

if TYPE_CHECKING:
    from typing import Iterator

    from ..store.jsonfile import Json


BUDGET = 15_000
DAYS = 30  # A younger log is not handed out.
_SMALLEST_BUDGET = 1000
_NOTICE_ROOM = 60  # For the candidates' heading and the count of logs that will follow.
_LOGS_PERCENT = 80  # Of the room. The candidate facts get the rest.
_FEWEST_WORDS = 3
_FACT_WIDTH = 240
_MOST_HABITS = 20
_OF_HABITS = "Word each habit that should last as a rule, ask the user, and `remember` those that they agree to."
_OF_LOGS = "Read the logs above. For each fact that will still matter in a year, run `remember SECTION TEXT`."
_HABITS_HEADING = "## Candidate habits"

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


@value
class Batch:
    files: list[str] = []
    content: str = ""
    candidates: list[str] = []
    remaining: int = 0  # Logs that wait for a later batch.
    habits: list[Habit] = []
    more_habits: int = 0

    @property
    def is_empty(self) -> bool:
        return not (self.files or self.habits)

    def instruction(self, with_logs: bool) -> str:
        steps = [_OF_HABITS] * bool(self.habits) + [_OF_LOGS] * with_logs
        return " ".join([*steps, "Then run `distill --done`. The logs stay searchable."]) if steps else ""

    def habit_lines(self) -> list[str]:
        more = [f"({self.more_habits} more will follow)"] * bool(self.more_habits)
        return [_HABITS_HEADING, *map(offers.as_text, self.habits), *more] if self.habits else []

    def render(self) -> str:
        candidates = ["## Candidate facts", *self.candidates] if self.candidates else []
        more = f" {self.remaining} more log(s) will follow." if self.remaining else ""
        body = block.wrap([*self.habit_lines(), self.content, *candidates])
        return f"{body}\n{self.instruction(bool(self.files))}{more}"


def next_batch(context: Context, days: int, budget: int) -> Batch:
    if budget < _SMALLEST_BUDGET:
        raise Failure(f"the budget is too small for a batch; give at least {_SMALLEST_BUDGET}")
    batch, through = with_index(context, lambda index: _gather(context, index, days, budget))
    if not batch.is_empty:
        with context.store.writing():
            _offer(context, through, batch.habits)
    return batch


def _with_habits(context: Context, index: Index, budget: int) -> Batch:
    """They take up to half of a batch, and the first of them what it needs."""
    reminder.count(context, index)
    found = offers.candidates(context, index)
    batch = Batch(habits=found[:_MOST_HABITS])
    while len(batch.habits) > 1 and len("\n".join(batch.habit_lines())) > budget // 2:
        batch.habits.pop()
    batch.more_habits = len(found) - len(batch.habits)
    return batch


def _gather(context: Context, index: Index, days: int, budget: int) -> tuple[Batch, dict[str, int]]:
    """The batch, and the last line that it takes of each log."""
    visible = Visibility(context, index)
    batch = _with_habits(context, index, budget)
    parts: list[str] = []
    through: dict[str, int] = {}
    candidates: list[tuple[int, str]] = []
    told = [batch.instruction(with_logs=True), *batch.habit_lines()]
    room = (block.room(budget, told) - _NOTICE_ROOM) * _LOGS_PERCENT // 100
    for log, waiting in _waiting_logs(context, index, visible, days):
        file, (first_number, first_line) = log.file, waiting[0]
        heading = f"## {block.inline(file)}:{first_number}"
        room -= len(heading) + 1
        taken = waiting[: block.fitting([line for _, line in waiting], room)]
        room -= sum(len(line) + 1 for _, line in waiting)  # Once it is overdrawn, no later log can jump the queue.
        if not (taken or parts or batch.habits):  # One line is longer than a whole batch.
            taken = [(first_number, f"{first_line[: budget // 2]}… (the rest: `show {file}:{first_number}`)")]
        if len(taken) < len(waiting):
            batch.remaining += 1
        if taken:
            through[file] = taken[-1][0]
            parts += [heading, *(line for _, line in taken)]
            candidates += _candidates(index, visible, log, range(first_number, through[file] + 1))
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


def finish(context: Context) -> tuple[list[str], int]:
    """Mark the batch that was last handed out, and nothing else. Returns its logs, and how many habits it had."""
    records = jsonfile.read_records(_offer_path(context))
    if not records:
        raise Failure("no batch is waiting; run `distill` first")
    marked = [{**record, "agent_id": context.scope.agent, "at": clock.stamp()} for record in records]
    with context.store.writing():
        jsonfile.append_records(context.store.path(DISTILLED), marked)
        files.remove(_offer_path(context))
    logs = [jsonfile.text_at(record, "file") for record in records if "file" in record]
    return logs, len(records) - len(logs)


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
    for record in jsonfile.read_records(store.path(DISTILLED)):
        file = jsonfile.text_at(record, "file")
        lines = record.get("lines")
        if record.get("agent_id") == scope.agent and isinstance(lines, int):
            done[file] = max(lines, done.get(file, 0))
    return done


def _offer_path(context: Context) -> str:
    """A guest or a group must not dismiss what the owner was offered."""
    asker = digest(context.scope.agent, context.scope.chat, str(context.guest))
    return context.store.local(f"distill-{asker}.jsonl")


def _offer(context: Context, through: dict[str, int], habits: list[Habit]) -> None:
    """As `--done` will record it. A habit is its signs' keys, so no word of it is kept where a purge must follow."""
    records: list[Json] = [{"file": file, "lines": lines} for file, lines in through.items()]
    records += [{"habit": [sign.key for sign in habit.signs]} for habit in habits]
    files.write(_offer_path(context), "".join(map(jsonfile.render_record, records)))
