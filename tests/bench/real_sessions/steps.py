"""A session as a list of steps, in the same form for every host."""

from __future__ import annotations

import json
from dataclasses import dataclass, field

CWD = "@CWD@"  # Stands for the folder that the person worked in.


@dataclass
class Step:
    kind: str  # prompt, say, call, result, compact, stop, interrupt, or line for what only goes into the transcript
    at: float
    text: str = ""
    raw: object = None  # The host's own record.
    typed: str = ""  # Of a prompt: the part that the person wrote.
    tool: str = ""
    args: dict = field(default_factory=dict)
    failed: bool = False


@dataclass
class Session:
    cwd: str
    steps: list[Step]
    number: int = 0

    def count(self, kind):
        return sum(step.kind == kind for step in self.steps)


def json_object(text):
    """Empty when the text holds anything else."""
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def strings_in(value):
    """Every string in a JSON value, joined by newlines."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(strings_in, value))
    return value if isinstance(value, str) else ""
