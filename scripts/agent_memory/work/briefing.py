"""Telling a model what was going on, from the records."""

from __future__ import annotations

import os

from ..formats import block
from ..formats.record import DONE, Record
from ..store.memory import Memory
from ..text import clock
from ..text.strings import one_line
from ..value import replace
from . import telling
from .excerpts import fitting, size
from .forgotten import without_forgotten
from .records import Records
from .telling import Occasion

BUDGET = 3200 - block.OVERHEAD
_BRIEF_BUDGET = 1000  # For a session that left nothing open.
_FOR_OTHERS = 0.2  # Of the budget, at most.
_FOR_SAME_WORK = 0.3  # Kept for an earlier session that had the same objective.
_MOST_EARLIER = 20
_MOST_OTHERS = 4
_OTHERS_HOURS = 24
_OBJECTIVE_IN_A_LINE, _NEXT_IN_A_LINE = 140, 100
_SHORT_HASH = 7


def briefing(records: Records, lead: Record | None, budget: int, occasion: Occasion) -> str:
    """The lead record, then its predecessors while there is room, then a line for each parallel session."""
    memory, chain = records.memory, _chain(records, lead)
    others = fitting(_others(records, chain), int(budget * _FOR_OTHERS) if chain else budget)
    if not chain:
        return "\n".join(others)
    room = budget - size(others)
    if occasion.brief and not chain[0].unfinished:
        room = min(room, _BRIEF_BUDGET)
    first, *earlier = (without_forgotten(memory, record) for record in chain)
    same_work = bool(earlier) and earlier[0].objective == first.objective
    if not occasion.conversation or (occasion.compacted and not same_work):
        earlier, same_work = [], False
    first = replace(first, read=_still_there(memory, first.read))
    lead_room = int(room * (1 - _FOR_SAME_WORK)) if same_work else room
    lines = telling.lead(first, lead_room, occasion, _moved_on(memory, first))
    for position, record in enumerate(earlier):
        only_went_on = position + 1 < len(earlier) and earlier[position + 1].objective == record.objective
        left = room - size(lines)
        lines += telling.earlier(record, int(left * (1 - _FOR_SAME_WORK)) if only_went_on else left, lines)
    return "\n".join(lines + others)


def _chain(records: Records, lead: Record | None) -> list[Record]:
    chain: dict[str, Record] = {}
    record = lead
    while record and record.status != DONE and record.file not in chain and len(chain) <= _MOST_EARLIER:
        chain[record.file] = record
        record = None if record.stands_alone else records.in_scope(record.after)
    return list(chain.values())


def _others(records: Records, chain: list[Record]) -> list[str]:
    """Sessions of the past day that left something open, or ran beside the lead."""
    recent = [head for head in records.here() if clock.hours_since(head.updated) < _OTHERS_HOURS]
    lines: list[str] = []
    for record in records.standing([head for head in recent if not chain or head.file != chain[0].file]):
        ran_beside = record.status != DONE and chain and record.updated > chain[0].began
        if record.unfinished or ran_beside:
            lines.append(_in_a_line(without_forgotten(records.memory, record)))
        if len(lines) == _MOST_OTHERS:
            break
    return lines


def _in_a_line(record: Record) -> str:
    if record.checkpoint_from and not record.borrowed:  # Its own work says more than a checkpoint that it was told of.
        record = replace(record, checkpoint={})
    label = "Also in flight" if record.unfinished else "Also answered"
    when = clock.age(record.updated) + (", scripted" if record.scripted else "")
    line = f"{label} ({when}): {one_line(record.section('objective') or record.section('step'), _OBJECTIVE_IN_A_LINE)}"
    if record.section("next"):
        line += f" Next: {one_line(record.section('next'), _NEXT_IN_A_LINE)}"
    return block.inline(line)


def _still_there(memory: Memory, paths: list[str]) -> list[str]:
    """Without what was deleted, or only looked like a file. If none is here, they belong to another folder."""
    checkout = memory.checkout()
    root = checkout.top if checkout else memory.cwd
    return [path for path in paths if os.path.exists(os.path.join(root, path))] or paths


def _moved_on(memory: Memory, record: Record) -> list[str]:
    checkout = memory.checkout()
    if not (checkout and record.head and record.project == os.path.basename(checkout.main)):
        return []
    branch, head = checkout.position()
    if (branch, head) == (record.branch, record.head):
        return []
    then, now = f"{record.branch} {record.head[:_SHORT_HASH]}", f"{branch} {head[:_SHORT_HASH]}"
    return [block.inline(f"The repository has moved on: {then} then, {now} now.")]
