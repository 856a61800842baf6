"""How a record begins, and what each turn makes of it and of its open items. Pure."""

from __future__ import annotations

from ..sessions import prompts
from ..sessions.acts import NEW_LIST, TODO_ACTIVE, TODO_DONE, TODO_OPEN, Command, TodoChange
from ..sessions.events import title_of
from ..sessions.log import ASSISTANT, USER, Message
from ..sessions.turns import Facts
from ..sessions.workflow import TESTS
from ..text import clip
from ..value import replace, value
from . import statements
from .record import CUT_OFF, DONE, Item, Record, as_objective, emptied, settled, unknown

_FADES_AFTER = 2  # Turns of work that do not mention an item. It leaves the record, and is not called finished.
_MOST_ITEMS = 30
_PLAN_LENGTH = 6000
_PROTECTED_LENGTH, _CLIPPED_LENGTH = 4000, 600  # Of a message.
_MOST_MESSAGES = {USER: 20, ASSISTANT: 30}
_MOST_FILES = 40
_MOST_STATEMENTS = 20
_MOST_OUTCOMES = 10


@value
class Progress:
    todos: dict[str, str]
    items: list[Item] = []
    earlier_items: list[Item] = []
    active: str = ""  # The to-do that was last marked as being worked on.
    finished: list[str] = []
    dropped: list[str] = []  # Taken off the host's list without being finished.


def _progress_of(record: Record, facts: Facts, worked: bool) -> Progress:
    progress = Progress(dict(record.todos))
    _follow_todo_tool(progress, facts.acts.todo_changes)
    ticked = [change.text for change in facts.acts.todo_changes if change.status == TODO_DONE] + progress.finished
    listed = list(progress.todos.values())
    stated = [text for text in dict.fromkeys(facts.said.pending) if not statements.is_named(text, listed)]

    def carried_on(items: list[Item]) -> list[Item]:
        kept = []
        for item in items:
            if statements.is_named(item.text, listed + stated):
                continue  # It goes on in its new wording.
            if statements.is_named(item.text, ticked) or statements.is_reported_done(item.text, facts.reports):
                progress.finished.append(item.text)
            elif statements.is_named(item.text, facts.said.others):
                kept.append(Item(item.text))
            elif item.unmentioned + worked < _FADES_AFTER:
                kept.append(Item(item.text, item.unmentioned + worked))
        return kept

    progress.items = [*carried_on(record.items), *map(Item, stated)][-_MOST_ITEMS:]
    progress.earlier_items = carried_on(record.earlier_items)[-_MOST_ITEMS:]
    progress.finished = list(dict.fromkeys(progress.finished))
    return progress


def _follow_todo_tool(progress: Progress, changes: list[TodoChange]) -> None:
    ever_open = dict(progress.todos)
    for change in changes:
        text = change.text or ever_open.get(change.key, "")
        if change.status == NEW_LIST:
            progress.todos = {}
        elif text and change.status in (TODO_OPEN, TODO_ACTIVE):
            progress.todos[change.key] = ever_open[change.key] = text
            progress.active = text if change.status == TODO_ACTIVE else progress.active
        else:
            progress.todos.pop(change.key, None)
            if change.status == TODO_DONE and text in ever_open.values():
                progress.finished.append(text)
    still_known = {*progress.todos.values(), *progress.finished}
    progress.dropped = [text for text in ever_open.values() if text not in still_known]


def begin(blank: Record, previous: Record | None) -> Record:
    """Until a session asks for something of its own, it is about what it was briefed on."""
    if previous is None:
        return blank
    if previous.status == DONE:
        return replace(blank, after=previous.file, stands_alone=True)
    holder = previous.checkpoint_from or previous.file
    return replace(
        blank,
        after=previous.file,
        borrowed=True,
        checkpoint=previous.checkpoint,
        checkpoint_from=holder if previous.checkpoint else "",
        objective=previous.objective,
        decisions=previous.decisions,
        items=[*map(Item, previous.todos.values()), *previous.items],
        earlier_items=previous.earlier_items,
    )


def names_subject(record: Record, request: str) -> bool:
    """Whether a request takes the objective's place."""
    if not record.objective:
        return not prompts.names_no_topic(request)
    return prompts.has_subject(request, first=record.borrowed)


def advance(record: Record, facts: Facts, protected: int = 3) -> tuple[Record, Progress]:
    """The record after a turn, and what became of its open items. The last `protected` exchanges stay whole."""
    if record.status == DONE:
        record = emptied(record)
    new_subject = bool(facts.plan) or (not facts.aside and names_subject(record, facts.request))
    if new_subject:
        record = _with_own_subject(record, facts)
    worked = new_subject or facts.used_tools
    progress = _progress_of(record, facts, worked and facts.answered)
    acts = facts.acts
    edited = _newest(record.edited + acts.edited, _MOST_FILES)
    record = replace(
        record,
        borrowed=record.borrowed and not worked,
        step=_step(record, progress),
        messages=_messages(record, facts, protected),
        todos=progress.todos,
        todos_left_behind=bool(progress.todos) and not acts.todo_changes and (new_subject or record.todos_left_behind),
        items=progress.items,
        earlier_items=progress.earlier_items,
        decisions=_newest(record.decisions + unknown(facts.said.decisions, record.all_decisions), _MOST_STATEMENTS),
        wishes=_newest(record.wishes + facts.said.wishes, _MOST_STATEMENTS),
        edited=edited,
        read=_newest([path for path in record.read + acts.read if path not in edited], _MOST_FILES),
        outcomes=_outcomes(record, facts),
        failure=_failure(acts.commands) if acts.commands else record.failure,
    )
    return settled(record) if facts.answered else replace(record, status=CUT_OFF), progress


def _with_own_subject(record: Record, facts: Facts) -> Record:
    if record.borrowed:
        record = replace(record, decisions=[], items=[], earlier_items=record.earlier_items + record.items)
    if facts.plan:
        return replace(record, objective=title_of(facts.plan), plan=clip(facts.plan, _PLAN_LENGTH))
    return replace(record, objective=as_objective(facts.request))


def _step(record: Record, progress: Progress) -> str:
    """Only the to-do tool says what is being done now."""
    step = progress.active or record.step
    return step if step in progress.todos.values() else ""


def _newest(items: list[str], most: int) -> list[str]:
    """Each once, at the place of its last mention."""
    return list(dict.fromkeys(reversed(items)))[:most][::-1]


def _messages(record: Record, facts: Facts, protected: int) -> list[Message]:
    asked = [Message(USER, facts.request)] if facts.request else []
    counts = dict.fromkeys(_MOST_MESSAGES, 0)
    kept: list[Message] = []
    for message in reversed([*record.messages, *asked, *(Message(ASSISTANT, reply) for reply in facts.replies)]):
        length = _PROTECTED_LENGTH if counts[USER] < protected else _CLIPPED_LENGTH
        counts[message.speaker] += 1
        if counts[message.speaker] <= _MOST_MESSAGES[message.speaker]:
            kept.append(Message(message.speaker, clip(message.text, length)))
    return kept[::-1]


def _outcomes(record: Record, facts: Facts) -> list[str]:
    """A test result holds until the next run."""
    tests = [facts.acts.tests] if facts.acts.tests else []
    earlier = [outcome for outcome in record.outcomes if not (facts.acts.ran_tests and outcome.startswith(TESTS))]
    return _newest(earlier + facts.acts.commits + tests, _MOST_OUTCOMES)


def _failure(commands: list[Command]) -> str:
    """The last command that failed, unless one that starts the same way succeeded after it."""
    mended = set()
    for command in reversed(commands):
        start = tuple(command.line.split()[:2])
        if command.succeeded:
            mended.add(start)
        elif command.last_lines and start not in mended:
            return f"{command.line}\n{command.last_lines}"
    return ""
