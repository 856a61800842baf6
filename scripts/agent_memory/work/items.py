"""What a turn does to the open items. Pure."""

from __future__ import annotations

from ..formats.record import Item, Record
from ..language import closing
from ..value import value
from .acts import NEW_LIST, TODO_ACTIVE, TODO_DONE, TODO_OPEN, TodoChange
from .facts import Facts

_FADES_AFTER = 2  # Turns of work that do not mention an item. It leaves the record, and is not called finished.
_MOST_ITEMS = 30


@value
class Progress:
    todos: dict[str, str]
    items: list[Item] = []
    earlier_items: list[Item] = []
    active: str = ""  # The to-do that was last marked as being worked on.
    finished: list[str] = []
    dropped: list[str] = []  # Taken off the host's list without being finished.


def progress_of(record: Record, facts: Facts, worked: bool) -> Progress:
    progress = Progress(dict(record.todos))
    _follow_todo_tool(progress, facts.acts.todo_changes)
    ticked = [change.text for change in facts.acts.todo_changes if change.status == TODO_DONE] + progress.finished
    listed = list(progress.todos.values())
    stated = [text for text in dict.fromkeys(facts.said.pending) if not closing.is_named(text, listed)]

    def carried_on(items: list[Item]) -> list[Item]:
        kept = []
        for item in items:
            if closing.is_named(item.text, listed + stated):
                continue  # It goes on in its new wording.
            if closing.is_named(item.text, ticked) or closing.is_reported_done(item.text, facts.reports):
                progress.finished.append(item.text)
            elif closing.is_named(item.text, facts.said.others):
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
