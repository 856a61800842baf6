"""What a host's module provides, and what every host's messages have in common."""

from __future__ import annotations

import os
from datetime import datetime, timezone

from ..errors import Failure
from ..session.events import Event, Host, Past, Reading
from ..store import files
from ..store.jsonfile import list_at, object_at, parse_commented, text_at
from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Callable, Iterator

    from ..store.jsonfile import Json
    from .transcript import ReadRows

FOLDER = "agent-memory-hooks"  # Of ours, in the host's. Not agent-memory, which is what a clone is called.
LAUNCHER = f"{FOLDER}/launch."  # Whatever names this in a host's settings is ours.
RUN_FAILED = "the run failed"  # A turn's error, where the host gives no words for it.
_LATEST_MILLISECOND = 4e12
_CONTEXT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def plain_server(argv: list[str]) -> Json:
    return {"command": argv[0], "args": argv[1:]}


@value
class Setup:
    """Where a host is told of our hooks, our MCP server and our skill, and in which layout."""

    program: str
    folder: str  # The launcher and `skills/` go here.
    hooks: str
    servers: str
    handler: Callable[[str, str], Json] = lambda event, command: {}  # Given an event's name and a shell command.
    is_flat: bool = False  # Handlers stand directly under their event, in a file of `"version": 1`.
    matchers: dict[str, str] = {}  # For events that matter only with this trigger.
    script: str = ""  # A file in this package. If named, `hooks` is a copy of it instead of a list of handlers.
    servers_key: str = "mcpServers"
    server: Callable[[list[str]], Json] = plain_server
    # Given the parsed `hooks` and our command for each event. What only the user should change, as "cause; remedy".
    obstacles: Callable[[Json, dict[str, str]], list[str]] = lambda settings, commands: []
    has_plugin: Callable[[Json], bool] = lambda settings: False  # The host's own packaging of us is turned on.


@value
class History:
    """Where a host keeps its past sessions."""

    folder: Callable[[], str]
    patterns: tuple[str, ...]  # For the files below that.
    # Given a file and its rows. None if it is not in this host's layout; a subagent's file has no session.
    sessions_in: Callable[[str, Iterator[Json]], list[Past] | None]
    read_rows: ReadRows
    notes_of: Callable[[str], str] | None = None  # The folder of the host's own notes on a project.
    noise: bytes = b""  # Near the start of each line that is not worth parsing.


@value
class Adapter:
    host: Host
    events: dict[str, str]  # The kind of each event that `install` registers, by the host's name for it.
    read: Callable[[Json], Event | None]  # None for an event that we have no use for.
    reply: Callable[[Json, str], Json]
    history: History
    setup: Callable[[], Setup] | None = None
    # For `doctor`: given an event in Claude Code's layout, the same as this host would send it.
    rehearse: Callable[[Json], Json] = dict
    read_stored: Callable[[str, int], Reading] | None = None  # Given a cursor, where a transcript is no file.
    is_borrowed: Callable[[], bool] = lambda: False  # Another host runs the hook, and may send it no input.

    def is_installed(self) -> bool:
        """Whether `install` has put hooks into its settings."""
        path = self.setup().hooks if self.setup else ""
        try:
            text = files.read_optional(path)
            return LAUNCHER in text and LAUNCHER in str(parse_commented(text, path).get("hooks"))
        except (Failure, OSError):
            return False


def folder_from(variable: str, otherwise: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or otherwise))


def unknown_event(name: str) -> Failure:
    return Failure(f"the event {name[:60]!r} is unknown; run `install` again, or upgrade agent-memory")


def text_of(message: object, key: str = "content") -> str:
    """Content is a string, or a list of parts of which some have text."""
    texts = (text_at(part, "text") for part in list_at(message, key))
    return text_at(message, key) or "\n\n".join(filter(None, texts))


def time_from(milliseconds: object) -> str:
    """In ISO form, or empty."""
    if isinstance(milliseconds, int) and 0 < milliseconds < _LATEST_MILLISECOND:
        return datetime.fromtimestamp(milliseconds / 1000, timezone.utc).isoformat()
    return ""


def tokens_in(message: object) -> int:
    """The size of the context that produced a reply."""
    usage = object_at(message, "usage")
    names = ("totalTokens",) if "totalTokens" in usage else _CONTEXT_TOKENS
    return sum(count for name in names if isinstance(count := usage.get(name), int))
