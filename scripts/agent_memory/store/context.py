"""One caller's view of one store: what every operation is given."""

from __future__ import annotations

import os
import time

from .. import clock
from ..errors import Failure
from ..value import TYPE_CHECKING, replace, value
from . import files, folders, git, sources
from .layout import Store, UserStore
from .scope import Owner, Scope, check_agent
from .settings import Settings

if TYPE_CHECKING:
    from typing import Any, Callable

    from .pins import Pin


_LAST = "last-update"


@value
class Context:
    store: Store
    scope: Scope
    settings: Settings
    cwd: str
    warnings: list[str] = []  # For the front to show.
    withheld: list[str] = []  # What a save left out. It names no file, so every asker is told.
    dropped: list[str] = []  # What was erased because of an earlier purge. A hook leaves it for the next command.
    deadline: float = float("inf")  # On the monotonic clock: indexing stops here and answers in part.
    progress: Callable[[int, int], None] | None = None
    guest: bool = False  # The asker is not the owner of this machine's memory.
    asked_from: Context | None = None  # The caller's project, if this is another store.
    upgraded: Callable[[Context], Context] = lambda context: context  # For each other store that it opens.

    @property
    def leaves_project(self) -> bool:
        """Whether the asker may use the user's own store, and other projects'."""
        return not (self.guest or self.scope.chat)

    def sees(self, file: str, owner: Owner, shared: bool = True) -> bool:
        source = self.store.source_of(file)
        if source and (self.scope.chat or (source.personal and self.guest)):
            return False
        return self.scope.sees(owner, shared) and sources.covers(self.store, file)

    def in_store(self, store: Store) -> Context:
        """The same asker in the user's own store, or in another project's."""
        if not self.leaves_project:
            raise Failure("memory beyond this project is for the owner in a direct chat; ask there")
        return self.upgraded(replace(self, store=store, settings=_set_up(store), cwd=store.folder, asked_from=self))

    def in_users_store(self) -> Context:
        return self.in_store(UserStore())

    def reload_settings(self) -> None:
        self.settings = _set_up(self.store)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def hurried(self, seconds: float) -> Context:
        """For a look at the index that only adds to an answer: it stops early, and reports nothing."""
        return replace(self, deadline=time.monotonic() + seconds, warnings=[], progress=None)

    def as_agent(self, agent: str) -> Context:
        """The same chat as another agent; an empty name changes nothing."""
        return replace(self, scope=Scope(check_agent(agent or self.scope.agent), self.scope.chat))

    def as_default_agent(self) -> Context:
        """Derived files are the default agent's, whoever causes them to be written."""
        return replace(self, scope=Scope())

    def in_named_project(self) -> Context:
        """A command that names a project from outside it acts as if it ran there."""
        folder = self.store.folder
        if not self.store.named or files.is_at_or_below(self.cwd, folder) or not os.path.isdir(folder):
            return self
        here, there = self.checkout(), git.find_checkout(folder)
        in_a_worktree = here and there and here.common_dir == there.common_dir
        is_a_project = folder != self.store.workspace or folders.holds_work(folder)
        return replace(self, cwd=folder) if is_a_project and not in_a_worktree else self

    def checkout(self) -> git.Checkout | None:
        return git.find_checkout(self.cwd)

    def top(self) -> str:
        """The folder from which notes name the project's files."""
        checkout = self.checkout()
        return checkout.top if checkout else self.store.folder


def open_context(
    chosen_workspace: str = "",
    agent: str = "",
    *,
    cwd: str = "",
    host_workspace: str = "",
    host_settings: dict[str, Any] | None = None,
    chat: str = "",
    of_session: bool = False,
    pin: Pin | None = None,
) -> Context:
    cwd = os.path.realpath(cwd or os.getcwd())
    env = os.environ
    named = chosen_workspace or env.get("WORKSPACE_ROOT") or host_workspace or env.get("OPENCLAW_WORKSPACE_DIR")
    store = pin.store() if pin and not named else None
    if store is None:
        from . import workspace  # A pinned session's hooks do without it.

        named = os.path.abspath(os.path.expanduser(named)) if named else ""
        store = workspace.resolve(named, pin.cwd if pin else cwd, of_session)
    if named and files.is_at_or_below(store.root, os.path.realpath(UserStore().root)):
        raise Failure(f"{named} is your global store, and no project's workspace; use --global instead")
    settings = _set_up(store, host_settings)
    scope = Scope(check_agent(agent or settings.values["agentId"]), chat)
    return Context(store, scope, settings, pin.place_for(cwd) if pin else cwd, list(settings.problems))


def _set_up(store: Store, host_settings: dict[str, Any] | None = None) -> Settings:
    """Read its settings, and tell it what they have it search."""
    store.check_format()
    settings = Settings(store, host_settings)
    if not store.is_users:
        store.search_with(lambda: sources.find(store, settings), settings.values["exclude"])
    return settings


def next_stamp(context: Context, *known: str) -> str:
    """Now, or else just after the latest stamp that was kept or is `known`."""
    now, latest = clock.stamp(), _latest(context, known)
    return clock.just_after(latest) if latest >= now else now


def keep_stamps(context: Context, *stamps: str) -> None:
    files.write(context.store.local(_LAST), _latest(context, stamps) + "\n", durable=False)


def _latest(context: Context, stamps: tuple[str, ...]) -> str:
    return max([files.read_optional(context.store.local(_LAST)).strip(), *stamps])
