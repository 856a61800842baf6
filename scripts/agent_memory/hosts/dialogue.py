"""Putting a host's messages together into turns. Every host's reader writes into one of these."""

from __future__ import annotations

from ..text import clock
from ..value import TYPE_CHECKING
from ..work.turn import ToolCall, Turn, title_of

if TYPE_CHECKING:
    from ..store.jsonfile import Json

_PLAN_OPENINGS = ("Implement the following plan:", "PLEASE IMPLEMENT THIS PLAN:")
_PLAN_CLOSING = "\n\nIf you need specific details from before exiting plan mode"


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
