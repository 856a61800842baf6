"""Session logs: the three classic lines for each turn, then its messages, quoted, and what its tools did."""

from __future__ import annotations

import os
import re
from datetime import date
from itertools import count, takewhile

from ..search.document import TOOL_CALLS
from ..store import files
from ..store.layout import SESSIONS, UNLISTED, Store
from ..store.scope import Scope
from ..text import one_line
from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Iterator


GROUND_LINE = "<!-- agent-memory ground "  # Starts the last line of a logged turn. Readers skip it, as they do a seal.

USER, ASSISTANT = "User", "Assistant"
TOPIC, MESSAGES, TOKENS = "- **Topic:** ", "- **Messages:** ", "- **Est. tokens:** "
NO_TOPIC = "(no topic)"
_LABELS = {speaker: f"> **{speaker}:** " for speaker in (USER, ASSISTANT)}
_LIKE_A_LABEL = r"(?=[\\*> \t]{0,9}(?:user|assistant|human|ai)\**[:：])"
_TOPIC_LENGTH = 120
_PART_BYTES = 12_000  # Each turn rewrites and indexes its file, so a long session goes on in another.

EDITED, READ, FAILED = "edited ", "read ", "failed: "  # These start the lines of a turn's tool calls.


@value
class Message:
    speaker: str
    text: str


@value
class Run:
    """The classic lines of one turn."""

    time: str
    line: int = 0
    topic: str = ""
    users: int = 0
    assistants: int = 0
    tokens: int = 0


def _file_for(store: Store, key: str, day: date) -> str:
    """The part that the session's next turn goes into. A session's files sort in the order of their turns."""
    return next(file for file in _parts(key, day) if _size(store, file) < _PART_BYTES)


def files_of(store: Store, key: str, day: date) -> list[str]:
    return list(takewhile(lambda file: os.path.exists(store.path(file)), _parts(key, day)))


def _parts(key: str, day: date) -> Iterator[str]:
    yield f"{SESSIONS}/{day}/{key}{UNLISTED}"
    yield from (f"{SESSIONS}/{day}/{key}_{number:04d}{UNLISTED}" for number in count(2))


def _size(store: Store, file: str) -> int:
    return os.path.getsize(store.path(file)) if os.path.exists(store.path(file)) else 0


def next_line(store: Store, key: str, day: date) -> tuple[str, int]:
    file = _file_for(store, key, day)
    return file, files.read_optional(store.path(file)).count("\n") + 1


def render(run: Run, messages: list[Message], acts: list[str], stood_on: str = "") -> str:
    """One turn. `acts` tell what the tools did, a line each."""
    head = (
        f"\n### {run.time}\n{TOPIC}{one_line(run.topic, _TOPIC_LENGTH) or NO_TOPIC}\n"
        f"{MESSAGES}{run.users} user / {run.assistants} assistant\n{TOKENS}~{run.tokens}"
    )
    tools = ["\n".join([f"#### {TOOL_CALLS}", *map(one_line, acts)])] if acts else []
    end = [f"{GROUND_LINE}{stood_on} -->"] if stood_on else []
    return "\n\n".join([head, *map(quote, messages), *tools, *end])


def append(store: Store, scope: Scope, key: str, day: date, turns: list[str]) -> list[str]:
    """Returns the files."""
    from .. import markdown  # A prompt only reads logs.
    from ..store import editing

    header = markdown.render_front_matter(scope.fields()) + f"# Session Log — {day}\n"
    added: dict[str, list[str]] = {}
    parts, file, size = _parts(key, day), "", _PART_BYTES
    for turn in turns:
        while size >= _PART_BYTES:
            file = next(parts)
            size = _size(store, file) or len(header.encode())
        added.setdefault(file, []).append(turn)
        size += len(turn.encode("utf-8", "replace")) + 1
    for file, texts in added.items():
        editing.append(store.path(file), "\n".join(texts), header)
    return list(added)


def quote(message: Message) -> str:
    """Every line is quoted, and none can pass for another speaker."""
    safe = re.sub(rf"(?im)^{_LIKE_A_LABEL}", r"\\", message.text.replace("\r\n", "\n").replace("\r", "\n"))
    return _LABELS[message.speaker] + safe.replace("\n", "\n> ")


def unquote(lines: list[str]) -> list[Message]:
    quoted: list[tuple[str, list[str]]] = []
    body: list[str] = []
    for line in lines:
        if not line.startswith(">"):
            body = []  # What follows belongs to no message.
        elif speaker := next((speaker for speaker, label in _LABELS.items() if line.startswith(label)), ""):
            body = [line[len(_LABELS[speaker]) :]]
            quoted.append((speaker, body))
        else:
            body.append(line[2:])
    return [Message(speaker, unescaped("\n".join(body))) for speaker, body in quoted]


def unescaped(text: str) -> str:
    return re.sub(rf"(?im)^\\{_LIKE_A_LABEL}", "", text) if "\\" in text else text


def runs(lines: list[str]) -> list[Run]:
    found: list[Run] = []
    for number, line in enumerate(lines, 1):
        if line.startswith("### "):
            found.append(Run(line[4:].strip(), number))
        elif found and line.startswith(TOPIC):
            found[-1].topic, found[-1].line = line[len(TOPIC) :].strip(), number
        elif found and line.startswith(MESSAGES):
            found[-1].users, found[-1].assistants = _two_numbers(line)
        elif found and line.startswith(TOKENS):
            found[-1].tokens = _two_numbers(line)[0]
    return [run for run in found if run.users or run.assistants or run.topic]


def _two_numbers(line: str) -> tuple[int, int]:
    numbers = [*map(int, re.findall(r"[0-9]{1,12}", line.replace(",", ""))), 0, 0]
    return numbers[0], numbers[1]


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
        elif line.startswith(GROUND_LINE):
            turn.ground = line[len(GROUND_LINE) :]
    return found
