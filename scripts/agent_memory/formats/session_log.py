"""Session logs: the three classic lines for each run, then the exchange, quoted."""

from __future__ import annotations

import re

from ..store import editing, files
from ..store.layout import SESSIONS, UNLISTED, Store
from ..store.scope import Scope
from ..text import clock, markdown
from ..text.strings import estimate_tokens, one_line
from ..value import value

TOPIC, MESSAGES, TOKENS = "- **Topic:** ", "- **Messages:** ", "- **Est. tokens:** "
NO_TOPIC = "(no topic)"
_USER, _ASSISTANT = "> **User:** ", "> **Assistant:** "


@value
class Exchange:
    user: str
    assistant: str


@value
class Run:
    line: int
    time: str
    topic: str = ""
    users: int = 0
    assistants: int = 0
    tokens: int = 0


def file_for(key: str) -> str:
    return f"{SESSIONS}/{clock.today()}/{key}{UNLISTED}"


def next_line(store: Store, key: str) -> tuple[str, int]:
    """Where the session's next run will be written."""
    return file_for(key), files.read_optional(store.path(file_for(key))).count("\n") + 1


def append(store: Store, scope: Scope, key: str, topic: str, whole: Exchange, quoted: Exchange) -> None:
    header = markdown.render_front_matter(scope.fields()) + f"# Session Log — {clock.today()}\n"
    run = (
        f"\n### {clock.now():%H:%M}\n{TOPIC}{one_line(topic, 120) or NO_TOPIC}\n"
        f"{MESSAGES}{int(bool(whole.user))} user / {int(bool(whole.assistant))} assistant\n"
        f"{TOKENS}~{estimate_tokens(whole.user + whole.assistant)}\n\n{quote(quoted)}"
    )
    editing.append(store.path(file_for(key)), run, header)


def quote(exchange: Exchange) -> str:
    """Every line is quoted, and none can pass for the other speaker."""
    blocks = []
    for label, message in ((_USER, exchange.user), (_ASSISTANT, exchange.assistant)):
        if message:
            safe = re.sub(r"(?im)^(?=[\\*> \t]{0,9}(?:user|assistant|human|ai)\**[:：])", r"\\", message)
            blocks.append(label + "\n> ".join(safe.replace("\r\n", "\n").replace("\r", "\n").split("\n")))
    return "\n\n".join(blocks)


def unquote(lines: list[str]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    side = ""
    for line in lines:
        if line.startswith(_USER):
            exchanges.append(Exchange(line[len(_USER) :], ""))
            side = "user"
        elif line.startswith(_ASSISTANT):
            if side != "user":
                exchanges.append(Exchange("", ""))
            exchanges[-1].assistant, side = line[len(_ASSISTANT) :], "assistant"
        elif line.startswith(">") and side:
            setattr(exchanges[-1], side, getattr(exchanges[-1], side) + "\n" + line[2:])
        elif line.startswith("#"):
            side = ""
    return exchanges


def runs(lines: list[str]) -> list[Run]:
    found: list[Run] = []
    for number, line in enumerate(lines, 1):
        if line.startswith("### "):
            found.append(Run(number, line[4:].strip()))
        elif found and line.startswith(TOPIC):
            found[-1].topic, found[-1].line = line[len(TOPIC) :].strip(), number
        elif found and line.startswith((MESSAGES, TOKENS)):
            first, second, *_ = [*map(int, re.findall(r"[0-9]{1,12}", line.replace(",", ""))), 0, 0]
            if line.startswith(TOKENS):
                found[-1].tokens = first
            else:
                found[-1].users, found[-1].assistants = first, second
    return [run for run in found if run.users or run.assistants or run.topic]
