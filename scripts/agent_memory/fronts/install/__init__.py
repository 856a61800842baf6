"""Setting the hosts up. A host is described as a `Target`; `changes` works out and makes the difference."""

from __future__ import annotations

from ...hosts import MODULES, adapter_for
from . import coding_agents, openclaw
from .target import Target

HOSTS = tuple(MODULES)


def target_for(name: str) -> Target:
    adapter = adapter_for(name)
    return coding_agents.target(adapter, adapter.setup()) if adapter.setup else openclaw.target()
