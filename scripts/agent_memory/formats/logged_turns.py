"""The turns of a session log, with what their tools did."""

from __future__ import annotations

from ..value import value
from . import ground

EDITED, READ, FAILED = "edited ", "read ", "failed: "  # These start the lines of a turn's tool calls.


@value
class LoggedTurn:
    first: int = 0  # Line numbers.
    last: int = 0
    edited: list[str] = []
    read: list[str] = []
    failure: str = ""  # The last command that failed, and the end of its output.
    ground: str = ""


def turns(lines: list[str]) -> list[LoggedTurn]:
    """All that was said is quoted, so no message can pass for one of these lines."""
    found: list[LoggedTurn] = []
    for number, line in enumerate(lines, 1):
        if line.startswith("### "):
            found.append(LoggedTurn(number))
        if not found or line.startswith(">"):
            continue
        turn = found[-1]
        turn.last = number
        if line.startswith(EDITED):
            turn.edited = line[len(EDITED) :].split(", ")
        elif line.startswith(READ):
            turn.read = line[len(READ) :].split(", ")
        elif line.startswith(FAILED):
            turn.failure = line[len(FAILED) :]
        elif line.startswith(ground.LINE):
            turn.ground = line[len(ground.LINE) :]
    return found
