"""Reading the new part of a transcript, and putting its messages together into turns."""

from __future__ import annotations

import json
import os
import stat

from .. import clock
from ..sessions.events import Reading, ToolCall, Turn, title_of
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
        self._calls: dict[str, ToolCall] = {}
        self._time = ""
        self.scripted: bool | None = None
        self.summary = ""

    @property
    def turn(self) -> Turn:
        return self._turns[-1]

    def turns(self) -> list[Turn]:
        return _finished(self._turns)

    def take_earlier(self) -> list[Turn]:
        """Hand over all but the turn that may go on, so that a long transcript need not be held whole."""
        earlier, self._turns = self._turns[:-1], self._turns[-1:]
        current = set(map(id, self.turn.calls))
        self._calls = {name: call for name, call in self._calls.items() if id(call) in current}
        return _finished(earlier)

    def at(self, time: str) -> None:
        """The time of the messages that follow, in ISO form."""
        self._time = time or self._time

    def ask(self, request: str, turn_id: str = "", notice: str = "") -> None:
        request, plan = _split_plan(request)
        self._turns.append(Turn(request, id=turn_id, at=self._time, until=self._time, plan=plan, notice=notice))

    def interject(self, text: str) -> None:
        """The person speaks while the model is at work."""
        if text and not (self.turn.aside and self.turn.request == text):
            self.turn.narrated = len(self.turn.replies)
            self._turns.append(Turn(text, at=self._time, until=self._time, aside=True))

    def answer(self, answers: dict[str, str]) -> None:
        """The person answers questions that the model asked through a tool."""
        self.interject("\n".join(f"{question} → {answer}" for question, answer in answers.items() if answer))

    def approve(self, plan: str) -> None:
        if plan.strip():
            self.interject(f"Approved the plan: {title_of(plan)}")
            self.turn.plan = plan

    def say(self, reply: str) -> None:
        if reply.strip():
            self._touch().replies.append(reply)

    def call(self, call_id: str, name: str, arguments: Json) -> None:
        turn = self._touch()
        turn.calls.append(ToolCall(name, arguments))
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


def read(path: str, cursor: int, end: int, read_rows: ReadRows | None) -> Reading:
    """A cursor or end of -1 is not known. Rows in an unknown layout give no turns."""
    if read_rows is None or 0 <= end <= cursor:
        return Reading(cursor=cursor)
    try:
        start, data = _new_bytes(path, cursor, end)
    except (OSError, ValueError) as error:
        problem = f"cannot read the transcript {path} ({error}), so tool calls were not captured; check the host"
        return Reading(cursor=cursor, problem=problem)
    lines = data.split(b"\n")
    rows = [row_of(line) for line in lines]
    unfinished = len(lines[-1]) if rows[-1] is None else 0  # The host may still finish it.
    dialogue = Dialogue()
    read_rows([row for row in rows if row], dialogue)
    reading = Reading(dialogue.turns(), start + len(data) - unfinished, dialogue.scripted, dialogue.summary)
    if None in rows:
        reading.problem = f"the transcript {path} has a half-written line; the rest was captured, so do nothing"
    return reading


def _new_bytes(path: str, cursor: int, end: int) -> tuple[int, bytes]:
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise ValueError("not a file")
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        size = min(size, end) if end >= 0 else size
        known = 0 <= cursor <= size
        start = max(cursor, size - _MOST) if known else max(0, size - _FIRST_LOOK)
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
