"""What a host's module provides."""

from __future__ import annotations

from ..errors import Failure
from ..session.events import Event, Host
from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Callable

    from ..store.jsonfile import Json
    from .transcript import ReadRows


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


@value
class Adapter:
    host: Host
    events: dict[str, str]  # The kind of each event that `install` registers, by the host's name for it.
    read: Callable[[Json], Event | None]  # None for an event that we have no use for.
    reply: Callable[[Json, str], Json]
    read_rows: ReadRows | None = None
    setup: Setup | None = None


def unknown_event(name: str) -> Failure:
    return Failure(f"the event {name[:60]!r} is unknown; run `install` again, or upgrade agent-memory")
