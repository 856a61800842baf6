"""Host adapters: each turns its host's payloads into neutral events. Nothing below knows a host's name."""

from __future__ import annotations

from ..errors import Failure
from ..session.events import Event, Host
from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Callable

    from ..store.jsonfile import Json


@value
class Adapter:
    host: Host
    read: Callable[[Json], Event | None]  # None for an event that we have no use for.
    reply: Callable[[Json, str], Json]


def adapter_for(name: str) -> Adapter:
    if name == "openclaw":
        from .openclaw import ADAPTER

        return ADAPTER
    from .coding_agents import ADAPTERS

    if name not in ADAPTERS:
        raise Failure(f"the host {name!r} is unknown; use openclaw, {', '.join(ADAPTERS)}")
    return ADAPTERS[name]


def unknown_event(name: str) -> Failure:
    return Failure(f"the event {name[:60]!r} is unknown; run `install` again, or upgrade agent-memory")
