"""Reading a transcript from some place on, and putting its messages together into turns."""

from __future__ import annotations

import json
import os
import stat

from .. import clock
from ..sessions.events import PLACE, Reading, ToolCall, Turn, title_of
from ..sessions.unread import check_layout
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Callable, List

    from ..store.jsonfile import Json

    ReadRows = Callable[[List[Json], "Dialogue"], None]

_PLAN_OPENINGS = ("Implement the following plan:", "PLEASE IMPLEMENT THIS PLAN:")
_PLAN_CLOSING = "\n\nIf you need specific details from before exiting plan mode"

_FIRST_LOOK = 512 * 1024  # Of a transcript that began before we were installed.
_DECODER = json.JSONDecoder(strict=False)
_MOST = 16 * 1024 * 1024  # What a hook has time for.


class Dialogue:
    def __init__(self) -> None:
        self._turns = [Turn()]  # The first takes what belongs to a turn that began earlier.
        self._taken = 0  # How many of them were handed over.
        self._calls: dict[str, ToolCall] = {}
        self._turn_of: dict[str, int] = {}  # By the id of a row.
        self._time = ""
        self.place = 0  # Of the row that is being read.
        self.reaches_back = False  # Turns were undone that lie before what was read.
        self.scripted: bool | None = None
        self.summary = ""
        self.branch = ""  # As the host last named it.

    @property
    def turn(self) -> Turn:
        return self._turns[-1]

    @property
    def is_empty(self) -> bool:
        return all(turn.is_empty for turn in self._turns)

    def turns(self) -> list[Turn]:
        return _finished(self._turns[self._taken :])

    def as_reading(self, start: int, end: int) -> Reading:
        cursor = max(start, *(turn.place for turn in self._turns if not turn.aside))
        return Reading(self.turns(), cursor, end, self.scripted, self.summary)

    def take_earlier(self) -> list[Turn]:
        """Hand over all but the turn that may go on. A later row can still mark them as undone."""
        earlier, self._taken = self._turns[self._taken : -1], len(self._turns) - 1
        current = set(map(id, self.turn.calls))
        self._calls = {name: call for name, call in self._calls.items() if id(call) in current}
        return _finished(earlier)

    def at(self, time: str, row: Json) -> None:
        """The row that the next messages come from, and its time in ISO form."""
        self._time, self.place = time or self._time, row.get(PLACE, 0)

    def passed(self, row_id: str) -> None:
        """A row has been read, to which the person may go back."""
        self._turn_of[row_id] = len(self._turns) - 1

    def go_on_from(self, row_id: str) -> None:
        """The turns after that row's are undone. An empty id stands for the very beginning."""
        if row_id in self._turn_of:
            self._turns[self._turn_of[row_id]].undone = False
            self._undo_from(self._turn_of[row_id] + 1)
        elif len(self._turns) > 1:
            self.reaches_back = True
            self._undo_from(len(self._turns) if row_id else 0)

    def undo_since(self, row_id: str) -> None:
        """That row's turn, and all later ones."""
        self.reaches_back = self.reaches_back or row_id not in self._turn_of
        self._undo_from(self._turn_of.get(row_id, len(self._turns)))

    def undo_last(self, count: int) -> None:
        asked = [at for at, turn in enumerate(self._turns) if turn.request and not (turn.aside or turn.undone)]
        self.reaches_back = self.reaches_back or count > len(asked)
        if asked and count > 0:
            self._undo_from(asked[-count:][0])

    def _undo_from(self, position: int) -> None:
        for turn in self._turns[position:]:
            turn.undone = True

    def ask(self, request: str, turn_id: str = "", notice: str = "") -> None:
        request, plan = _split_plan(request)
        self._turns.append(Turn(request, id=turn_id, plan=plan, notice=notice, place=self.place))
        self.turn.at = self.turn.until = self._time

    def interject(self, text: str) -> None:
        """The person speaks while the model is at work."""
        if text and not (self.turn.aside and self.turn.request == text):
            self.turn.narrated = len(self.turn.replies)
            self._turns.append(Turn(text, at=self._time, until=self._time, aside=True, place=self.place))

    def answer(self, answers: dict[str, str]) -> None:
        """The person answers questions that the model asked through a tool."""
        self.interject("\n".join(f"{question} → {answer}" for question, answer in answers.items() if answer))

    def approve(self, plan: str) -> None:
        if plan.strip():
            for call in self.turn.calls[-1:]:  # The one that proposed it.
                call.arguments = {**call.arguments, "plan": ""}
            self.interject(f"Approved the plan: {title_of(plan)}")
            self.turn.plan = plan

    def say(self, reply: str) -> None:
        if reply.strip():
            self._touch().replies.append(reply)

    def call(self, call_id: str, name: str, arguments: Json) -> None:
        turn = self._touch()
        turn.calls.append(ToolCall(name, arguments, after=len(turn.replies)))
        turn.narrated = len(turn.replies)
        self._calls[call_id] = turn.calls[-1]

    def called(self, call_id: str) -> ToolCall | None:
        return self._calls.get(call_id)

    def result(self, call_id: str, output: str, failed: bool) -> None:
        if call := self._calls.get(call_id):
            call.output, call.succeeded, call.failed = output, not failed, failed
            self._touch()

    def _touch(self) -> Turn:
        turn = self.turn
        turn.at, turn.until = turn.at or self._time, self._time
        turn.branch = self.branch
        turn.error = ""  # The run has gone on after all.
        return turn


def _finished(turns: list[Turn]) -> list[Turn]:
    kept = [turn for turn in turns if not turn.is_empty]
    for turn in kept:
        turn.at, turn.until = _stamp(turn.at), _stamp(turn.until)
    return kept


def _stamp(time: str) -> str:
    moment = clock.parse_time(time) if time else None
    return clock.stamp(moment) if moment else ""


def _split_plan(prompt: str) -> tuple[str, str]:
    """The request and the plan, where a host hands an approved plan on as a prompt."""
    opening = next((opening for opening in _PLAN_OPENINGS if prompt.startswith(opening)), "")
    plan = prompt[len(opening) :].partition(_PLAN_CLOSING)[0].strip()
    if not (opening and plan):
        return prompt, ""
    return f"{opening} {title_of(plan)}", plan


def read(path: str, cursor: int, read_rows: ReadRows) -> Reading:
    """A cursor of -1 is not known. Rows in an unknown layout give no turns."""
    try:
        start, data = _bytes_from(path, cursor)
    except (OSError, ValueError) as error:
        problem = f"cannot read the transcript {path} ({error}), so tool calls were not captured; check the host"
        return Reading(cursor=cursor, problem=problem)
    lines = data.split(b"\n")
    rows = [row_of(line) for line in lines]
    place = start
    for line, row in zip(lines, rows):
        if row:
            row[PLACE] = place
        place += len(line) + 1
    dialogue = Dialogue()
    dialogue.turn.place = start
    read_rows([row for row in rows if row], dialogue)
    unfinished = len(lines[-1]) if rows[-1] is None else 0  # The host may still finish it.
    reading = dialogue.as_reading(start, start + len(data) - unfinished)
    if dialogue.reaches_back and cursor > 0:
        reading.turns = read(path, 0, read_rows).turns
    if start == max(cursor, 0):
        check_layout(reading, list(filter(None, rows)), f"the transcript {path}")
    latest = next((at for at, row in enumerate(rows) if row and row[PLACE] >= reading.cursor), 0)
    if 0 <= cursor < start:
        reading.problem = f"over 16 MB of {path} were new, and only those at its end were read; `import` adds the rest"
    elif None in rows[latest:]:  # What lies before it was reported when it was new.
        reading.problem = f"the transcript {path} has a half-written line; the rest was captured, so do nothing"
    return reading


def _bytes_from(path: str, cursor: int) -> tuple[int, bytes]:
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise ValueError("not a file")
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        start = max(cursor, size - _MOST) if 0 <= cursor <= size else max(0, size - _FIRST_LOOK)
        file.seek(start)
        if start and start != cursor:
            file.readline()
        return file.tell(), file.read(max(0, size - file.tell()))


def row_of(line: bytes) -> Json | None:
    """None for a damaged line."""
    try:
        row = _DECODER.decode(line.decode("utf-8", "replace").lstrip("\ufeff")) if line and not line.isspace() else {}
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else {}
