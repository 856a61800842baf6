"""Setting the hosts up. A host is described as a `Target`; `changes` works out and makes the difference."""

from __future__ import annotations

from ...errors import Failure
from . import coding_agents, openclaw
from .target import Target

HOSTS = ("openclaw", *coding_agents.TABLE)


def target_for(name: str) -> Target:
    if name not in HOSTS:
        raise Failure(f"the host {name[:60]!r} is unknown; use one of {', '.join(HOSTS)}")
    return openclaw.target() if name == "openclaw" else coding_agents.target(name)
