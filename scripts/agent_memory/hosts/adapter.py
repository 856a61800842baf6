"""What a host's module provides, and what every host's messages have in common."""

from __future__ import annotations

import os

from ..errors import Failure
from ..session.events import Event, Host, Past
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Callable, Iterator

    from ..store.jsonfile import Json
    from .transcript import ReadRows

_CONTEXT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


@value
class Setup:
    """Where a host with command hooks keeps its configuration."""

    program: str
    variable: str  # It replaces the ~ before `home` or, if `variable_is_home`, the whole of it.
    variable_is_home: bool
    home: str
    hooks: str
    servers: str
    timeout: int  # In the host's unit.
    end_timeout: int
    servers_beside_home: bool = False
    matchers: dict[str, str] = {}  # For events that matter only with this trigger.

    def base(self) -> str:
        return os.path.abspath(os.path.expanduser(os.environ.get(self.variable) or "~"))

    def folder(self) -> str:
        is_named = self.variable_is_home and os.environ.get(self.variable)
        return self.base() if is_named else os.path.join(self.base(), self.home)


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
    read_rows: ReadRows | None = None
    setup: Setup | None = None


def unknown_event(name: str) -> Failure:
    return Failure(f"the event {name[:60]!r} is unknown; run `install` again, or upgrade agent-memory")


def text_of(message: object, key: str = "content") -> str:
    """Content is a string, or a list of parts of which some have text."""
    texts = (text_at(part, "text") for part in list_at(message, key))
    return text_at(message, key) or "\n\n".join(filter(None, texts))


def tokens_in(message: object) -> int:
    """The size of the context that produced a reply."""
    usage = object_at(message, "usage")
    names = ("totalTokens",) if "totalTokens" in usage else _CONTEXT_TOKENS
    return sum(count for name in names if isinstance(count := usage.get(name), int))
