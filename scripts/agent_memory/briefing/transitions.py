"""How a record begins, and what each block makes of it and of its open items. Pure."""

from __future__ import annotations

from .. import clock
from ..recall.ground import parse_ground
from ..sessions import log, prompts
from ..sessions.events import title_of
from ..sessions.log import (
    ASSISTANT,
    NEW_LIST,
    SECTIONS,
    TODO_ACTIVE,
    TODO_DONE,
    TODO_FINISHED,
    TODO_OPEN,
    USER,
    Block,
    Todo,
)
from ..text import clip, digest
from ..value import replace, value
from . import results, statements
from .facts import Facts, facts_of, stated_by_person
from .record import (
    CUT_OFF,
    DONE,
    OPEN,
    Item,
    Message,
    Record,
    as_objective,
    emptied,
    faded,
    from_parts,
    settled,
    unknown,
    with_section,
    without_items,
)  # fmt: skip

# What a checkpoint does, beside setting the sections that it holds.
ANEW = "anew"  # Its objective is other work than the record's.
CLOSE, CLEAR, COMPACT = "done", "clear", "compact"
FINISH = "finish"  # It closes some items, and is no sign that the work went on.
WHOLE = "whole"  # It holds all of a record, which was restored or copied in.

_LIVE_HOURS = 1
_COMPACT_LINES = 3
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
    _follow_todo_tool(progress, facts.todos)
    ticked = [change.text for change in facts.todos if change.status == TODO_DONE] + progress.finished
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
                kept.append(replace(item, unmentioned=0))
            elif item.unmentioned + worked < _FADES_AFTER:
                kept.append(replace(item, unmentioned=item.unmentioned + worked))
        return kept

    new = (Item(text, is_persons=text in stated_by_person(facts.request).pending) for text in stated)
    progress.items = [*carried_on(record.items), *new][-_MOST_ITEMS:]
    progress.earlier_items = carried_on(record.earlier_items)[-_MOST_ITEMS:]
    progress.finished = list(dict.fromkeys(progress.finished))
    return progress


def _follow_todo_tool(progress: Progress, changes: list[Todo]) -> None:
    ever_open = dict(progress.todos)
    for change in changes:
        key = change.number or digest(change.text, length=6)
        text = change.text or ever_open.get(key, "")
        if change.status == NEW_LIST:
            progress.todos = {}
        elif text and change.status in (TODO_OPEN, TODO_ACTIVE):
            progress.todos[key] = ever_open[key] = text
            progress.active = text if change.status == TODO_ACTIVE else progress.active
        else:
            progress.todos.pop(key, None)
            if text and (change.status == TODO_FINISHED or (change.status == TODO_DONE and text in ever_open.values())):
                progress.finished.append(text)
    still_known = {*progress.todos.values(), *progress.finished}
    progress.dropped = [text for text in ever_open.values() if text not in still_known]


def begin(blank: Record, previous: Record | None) -> Record:
    """Until a session asks for something of its own, it is about what it was briefed on."""
    if previous is None:
        return blank
    if previous.status == DONE:
        return replace(blank, after=previous.name, stands_alone=True)
    previous = faded(previous, blank.began)
    return replace(
        blank,
        after=previous.name,
        borrowed=True,
        objective=previous.objective,
        decisions=previous.decisions,
        items=previous.carried_items,
        earlier_items=previous.earlier_items,
    )


def after_block(record: Record, block: Block, protected: int = 3) -> Record:
    """A checkpoint that another log holds is not in it: `Records` adds that."""
    about = block.about
    if about.action == FINISH:
        return without_items(record, block.texts(log.FINISHED))
    if about.for_another:
        changed = _after_checkpoint(record, block)
        record = replace(record, checkpoint=changed.checkpoint)
        return settled(record) if record.status == OPEN else record
    if block.kind == log.COMPACTION:
        record = replace(record, summary=block.text(log.SUMMARY))
    elif block.kind == log.CHECKPOINT:
        record = _after_checkpoint(record, block)
    elif not block.undone:
        record = replace(emptied(record) if record.status == DONE else record, checkpoint_from=about.holder)
        gone = about.marks if block.kind == log.RESULT else about.surfaced
        record.results = {mark: result for mark, result in record.results.items() if mark not in gone}
        if block.kind == log.RESULT:
            record.results.update(dict.fromkeys(about.marks, results.delivery(block)) if block.text(log.REPORT) else {})
            record = settled(record)
        else:
            record, _ = advance(record, facts_of(block), protected)
    record = replace(record, file=block.file, updated=about.updated, project=about.project, worktree=about.worktree)
    record.scripted = "scripted" in about.flags
    if block.ground:
        stood_on = parse_ground(block.ground)
        record.branch, record.head = stood_on.branch, stood_on.commit
    return record


def _after_checkpoint(record: Record, block: Block) -> Record:
    action, shares = block.about.action, "shares" in block.about.flags
    if action == WHOLE:
        record = from_parts(emptied(record), block)
    elif action in (CLOSE, CLEAR):
        record = replace(emptied(record), status=DONE)
    else:
        record = emptied(record) if record.status == DONE else record
        record = _for_another_objective(record, block.about.updated) if action == ANEW else record
        names = {title: name for name, title in SECTIONS.items()}
        for part in (part for part in block.parts if part.label in names):
            record = with_section(record, names[part.label], part.text)
        record = _compacted(record) if action == COMPACT else replace(record, status=OPEN, borrowed=False)
    return replace(record, checkpoint_from=block.about.holder if shares else "")


def is_other_work(record: Record) -> bool:
    """Whether a new objective would be. Naming the objective of live work is that work in better words."""
    return record.borrowed or "objective" in record.checkpoint or clock.hours_since(record.updated) >= _LIVE_HOURS


def _for_another_objective(record: Record, stamp: str) -> Record:
    if record.borrowed:  # The work that it was told of stays on offer.
        return replace(emptied(record), after="", messages=record.messages, results=record.results)
    if clock.hours_between(record.updated, stamp) >= _LIVE_HOURS:
        return replace(emptied(record), results=record.results)
    return replace(record, checkpoint={}, decisions=[], items=[], stands_alone=True)


def _compacted(record: Record) -> Record:
    return replace(
        record,
        checkpoint={
            name: text if name == "decisions" else _shortened(text) for name, text in record.checkpoint.items()
        },
        objective=_shortened(record.objective),
        step=_shortened(record.step),
        blockers=_shortened(record.blockers),
        results={mark: _shortened(result) for mark, result in record.results.items()},
    )


def _shortened(text: str) -> str:
    lines = [line for line in text.split("\n") if line.strip()]
    return "\n".join(line for at, line in enumerate(lines) if at < _COMPACT_LINES or line.startswith(("- ", "* ")))


def names_subject(record: Record, request: str) -> bool:
    """Whether a request takes the objective's place."""
    if not record.objective:
        return not prompts.names_no_topic(request)
    return prompts.has_subject(request, first=record.borrowed)


def advance(record: Record, facts: Facts, protected: int = 3) -> tuple[Record, Progress]:
    """The record after a turn, and what became of its open items. The last `protected` exchanges stay whole."""
    if record.status == DONE:
        record = emptied(record)
    is_no_task = facts.about.aside or (
        facts.said.wishes == [facts.request] and record.objective and not record.borrowed
    )
    new_subject = bool(facts.plan) or (not is_no_task and names_subject(record, facts.request))
    if new_subject:
        record = _with_own_subject(record, facts)
    worked = new_subject or facts.about.used_tools
    progress = _progress_of(record, facts, worked and facts.answered)
    edited = _newest(record.edited + facts.edited, _MOST_FILES)
    record = replace(
        record,
        borrowed=record.borrowed and not worked,
        step=_step(record, progress),
        messages=_messages(record, facts, protected),
        todos=progress.todos,
        todos_at=facts.about.at if facts.todos else record.todos_at,
        todos_left_behind=bool(progress.todos) and not facts.todos and (new_subject or record.todos_left_behind),
        items=progress.items,
        earlier_items=progress.earlier_items,
        decisions=_newest(record.decisions + unknown(facts.said.decisions, record.all_decisions), _MOST_STATEMENTS),
        wishes=_newest(record.wishes + facts.said.wishes, _MOST_STATEMENTS),
        edited=edited,
        read=_newest([path for path in record.read + facts.read if path not in edited], _MOST_FILES),
        outcomes=_outcomes(record, facts),
        failure=record.failure if facts.failure is None else facts.failure,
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
    earlier = [outcome for outcome in record.outcomes if facts.tests is None or not outcome.startswith("tests: ")]
    return _newest(earlier + facts.commits + (facts.tests or []), _MOST_OUTCOMES)
