"""Bringing past sessions into one project's store, and making them searchable."""

from __future__ import annotations

import os
from datetime import date

from ..errors import explain
from ..formats import origins, tombstones
from ..formats.sessions import key_for
from ..notes.forgetting import reach_further
from ..search import alongside, cache
from ..search.index import Index
from ..session.backfill import Backfill, Told
from ..session.events import Past
from ..store import git
from ..store.layout import Store
from ..store.memory import Memory
from ..store.scope import Scope, check_agent
from ..store.settings import Settings
from ..value import TYPE_CHECKING, replace, value

if TYPE_CHECKING:
    from typing import Callable, Iterable

    from ..work.turn import Turn

_NEEDED = ("active", "autoExtract", "sessionLogging")
_TOPICS_KEPT = 30
_MANY_SESSIONS = 20


@value
class Imported:
    """What was new."""

    sessions: dict[str, int] = {}  # By host.
    turns: int = 0
    days: set[date] = set()
    topics: list[str] = []  # The latest that the caller may see.
    read: list[Past] = []

    def add(self, past: Past, new: list[Told], is_callers: bool) -> None:
        self.read.append(past)
        if new:
            self.sessions[past.host] = self.sessions.get(past.host, 0) + 1
            self.turns += len(new)
            self.days.update(turn.at.date() for turn in new)
        if is_callers:
            self.topics = [*self.topics, *(turn.topic for turn in new)][-_TOPICS_KEPT:]


def import_sessions(
    memory: Memory, sessions: list[Past], read: Callable[[Past], Iterable[Turn]], since: date, dry_run: bool
) -> Imported:
    backfill, done = Backfill(memory.store, since, dry_run), Imported()
    unread = [past for past in sessions if not backfill.has_read(past)]
    waiting = [(past, theirs) for past in unread if (theirs := _as_its_hooks(memory, past))]
    logged = origins.logged_sessions(memory.store) if waiting else set()
    # A session that has logs goes before its forks, in case the ledger does not know its turns.
    waiting.sort(key=lambda pair: key_for(pair[1], pair[0].name) not in logged)
    keeps_index = memory.settings.on("index") and not dry_run
    with alongside.indexing(memory, wanted=keeps_index and len(waiting) >= _MANY_SESSIONS):
        for past, theirs in waiting:
            new = backfill.take(theirs, past, _readable_turns(past, read), _top_of(past.folder))
            done.add(past, new, is_callers=theirs.scope == memory.scope)
    if waiting and memory.store.exists() and not dry_run:
        if keeps_index:
            cache.with_index(memory, Index.totals)
        if tombstones.load(memory.store).standing:
            for theirs in {(each.scope.agent, each.scope.chat): each for _, each in waiting}.values():
                reach_further(theirs)
        backfill.close()
    return done


def count_unread(store: Store, sessions: list[Past]) -> int:
    backfill = Backfill(store, date.min, dry_run=True)
    return sum(not backfill.has_read(past) for past in sessions)


def _as_its_hooks(memory: Memory, past: Past) -> Memory | None:
    """With the session's scope and its host's settings. None if those keep it out."""
    settings = Settings(memory.store, past.settings) if past.settings else memory.settings
    if off := next((name for name in _NEEDED if not settings.on(name)), ""):
        why = "; ".join(settings.problems) if settings.paused else f"{off} is false; set it to true to import them"
        memory.warn(f"left out the sessions of {memory.store.folder}: {why}")
        return None
    return replace(memory, scope=Scope(check_agent(past.agent or memory.scope.agent), past.chat), settings=settings)


def _readable_turns(past: Past, read: Callable[[Past], Iterable[Turn]]) -> Iterable[Turn]:
    """A transcript that fails to be read costs only itself."""
    try:
        yield from read(past)
    except Exception as error:
        past.failed = True
        past.skip(f"sessions that could not be read to their end, as in: {explain(error)}")


def _top_of(folder: str) -> str:
    checkout = git.find_checkout(folder) if os.path.isdir(folder) else None
    return checkout.top if checkout else folder
