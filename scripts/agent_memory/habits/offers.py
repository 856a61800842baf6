"""The habits that `distill` offers, and which of them were dismissed."""

from __future__ import annotations

from datetime import date

from ..forget import tombstones
from ..recall import block
from ..search.index import Index
from ..search.visibility import Visibility
from ..store import jsonfile
from ..store.context import Context
from ..store.layout import DISTILLED
from ..text import essence
from ..value import TYPE_CHECKING
from .counting import Habit, habits_among
from .signs import ERROR, RULE, Sign

if TYPE_CHECKING:
    from typing import Any

_IDS, _OTHER_WORDINGS = 3, 2


def signs(context: Context, index: Index, most_turns: int = -1) -> list[Sign]:
    """Oldest first. A guest or a group is told nothing of the owner's habits."""
    if not context.leaves_project:
        return []
    corrected = Visibility(context, index).superseded
    found = []
    for file, day, (turn, *own) in index.signs(context.scope.agent, most_turns):
        if turn not in corrected:
            place: list[Any] = [file, turn, day]
            found += [Sign(*fields, *place) for fields in own]
    once = {sign.key: sign for sign in found}.values()  # A sync client may have copied a log.
    return [sign for sign in once if tombstones.GONE not in sign.text and tombstones.SUPERSEDED not in sign.text]


def candidates(context: Context, index: Index) -> list[Habit]:
    """Most frequent first."""
    from .known import Known

    known, done = Known(context), dismissed(context)
    due = (habit for habit in habits_among(signs(context, index)) if habit.is_due(done))
    return [habit for habit in due if not known.says(habit, habit.signs[-1].host)]


def dismissed(context: Context) -> set[str]:
    """The keys of the signs that were offered."""
    records = jsonfile.read_records(context.store.path(DISTILLED))
    return {key for record in records for key in jsonfile.strings_at(record, "habit")}


def as_json(habit: Habit) -> dict[str, object]:
    best = habit.best
    about = {"failed": best.failed, "passed": best.passed} if best.kind == ERROR else {"also": _other_wordings(habit)}
    first, last = _days(habit)
    counts = {"sessions": habit.sessions, "first": first, "last": last, "ids": _ids(habit)}
    return {"kind": best.kind, "text": best.text, **about, **counts}


def as_text(habit: Habit) -> str:
    from ..search.printing import ID_LENGTH  # A turn's end does without it.

    best, days = habit.best, " to ".join(dict.fromkeys(_days(habit)))
    what = {RULE: "Said as a rule", ERROR: "Error"}.get(best.kind, "Asked")
    ids = " ".join(f"[{each[:ID_LENGTH]}]" for each in _ids(habit))
    lines = [f"- {what} in {habit.sessions} session(s), {days} {ids}: {block.inline(best.text)}"]
    if best.kind == ERROR:
        lines += [f"  Failed: {block.inline(best.failed)}", f"  Passed: {block.inline(best.passed)}"]
    else:
        lines += [f"  Also: {block.inline(text)}" for text in _other_wordings(habit)]
    return "\n".join(lines)


def _days(habit: Habit) -> tuple[str, str]:
    days = [sign.day for sign in habit.signs]
    return str(date.fromordinal(min(days))), str(date.fromordinal(max(days)))


def _ids(habit: Habit) -> list[str]:
    """That of the turn that is quoted, and then the latest."""
    return list(dict.fromkeys(sign.id for sign in (habit.best, *reversed(habit.signs))))[:_IDS]


def _other_wordings(habit: Habit) -> list[str]:
    wordings = {essence(sign.text): sign.text for sign in reversed(habit.signs)}
    return [text for key, text in wordings.items() if key != essence(habit.best.text)][:_OTHER_WORDINGS]
