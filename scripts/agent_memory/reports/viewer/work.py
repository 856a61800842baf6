"""The work in flight, and what is still open."""

from __future__ import annotations

from datetime import date

from ...formats.record import SECTIONS
from ...store import walk
from ...store.memory import Memory
from ...text import clock
from ...value import value
from ...work.forgotten import without_forgotten
from ...work.records import Records
from ..pending import pending

_MOST_OPEN = 200


@value
class Work:
    updated: str
    branch: str
    unfinished: bool
    objective: str
    sections: dict[str, str]  # The others, by title.


@value
class OpenItem:
    text: str
    day: str
    file: str
    line: int


@value
class OpenItems:
    items: list[OpenItem]
    has_more: bool


def in_flight(memory: Memory) -> list[Work]:
    """Every worktree's, since a person may look from any folder."""
    records = Records(memory)
    standing = records.standing([head for head in records.heads() if head.scope == memory.scope])
    shown = [record for record in standing if record.unfinished] or filter(None, [records.latest()])
    found = []
    for record in (without_forgotten(memory, record) for record in shown):
        objective = record.section("objective")
        in_title = ("objective", "step") if record.section("step") == objective else ("objective",)
        sections = {title: record.section(name) for name, title in SECTIONS.items() if name not in in_title}
        others = {title: text for title, text in sections.items() if text}
        if record.has_work:
            found.append(Work(clock.age(record.updated), record.branch, record.unfinished, objective, others))
    return found


def open_items(memory: Memory) -> OpenItems:
    """As `pending` lists them, but for those of sources, which the page leaves out."""
    found = pending(memory, _MOST_OPEN + 1)
    own = [item for item in found[:_MOST_OPEN] if not walk.is_borrowed(memory.store, item.file)]
    items = [OpenItem(item.text, str(date.fromordinal(item.day)), item.file, item.line) for item in own]
    return OpenItems(items, has_more=len(found) > _MOST_OPEN)
