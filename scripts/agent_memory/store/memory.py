"""One caller's view of one store: what every operation is given."""

from __future__ import annotations

import os

from ..value import TYPE_CHECKING, replace, value
from . import git, sources
from .layout import Store
from .scope import Scope, check_agent
from .settings import Settings

if TYPE_CHECKING:
    from typing import Any, Callable

    from .pins import Pin


@value
class Memory:
    store: Store
    scope: Scope
    settings: Settings
    cwd: str
    warnings: list[str] = []  # For the front to show.
    withheld: list[str] = []  # What a save left out. It names no file, so every asker is told.
    deadline: float = float("inf")  # On the monotonic clock: indexing stops here and answers in part.
    progress: Callable[[int, int], None] | None = None

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def as_agent(self, agent: str) -> Memory:
        """The same chat as another agent; an empty name changes nothing."""
        return replace(self, scope=Scope(check_agent(agent or self.scope.agent), self.scope.chat))

    def as_default_agent(self) -> Memory:
        """Derived files are the default agent's, whoever causes them to be written."""
        return replace(self, scope=Scope())

    def checkout(self) -> git.Checkout | None:
        return git.find_checkout(self.cwd)


def open_memory(
    chosen_workspace: str = "",
    agent: str = "",
    *,
    cwd: str = "",
    host_workspace: str = "",
    host_settings: dict[str, Any] | None = None,
    chat: str = "",
    command_line: bool = True,
    pin: Pin | None = None,
) -> Memory:
    cwd = os.path.realpath(cwd or os.getcwd())
    env = os.environ
    named = chosen_workspace or env.get("WORKSPACE_ROOT") or host_workspace or env.get("OPENCLAW_WORKSPACE_DIR")
    store = pin.store() if pin and not named else None
    if store is None:
        from . import workspace  # A pinned session's hooks do without it.

        named = os.path.abspath(os.path.expanduser(named)) if named else ""
        store = workspace.resolve(named, pin.cwd if pin else cwd, command_line)
    store.find_sources = sources.find
    store.check_format()
    settings = Settings(store, host_settings)
    scope = Scope(check_agent(agent or settings.values["agentId"]), chat)
    return Memory(store, scope, settings, pin.place_for(cwd) if pin else cwd, list(settings.problems))
