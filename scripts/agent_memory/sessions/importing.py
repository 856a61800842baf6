"""Importing past sessions: each turn is logged once, as the hooks would have, and counts for no work state.

It keeps no state of its own. The logs know the turns that they hold, the ledger those that were left out, and a
tombstone those that were purged.
"""

from __future__ import annotations

import os
import select
from contextlib import contextmanager, nullcontext
from datetime import date

from .. import clock
from ..briefing.record import Record
from ..errors import explain
from ..recall.ground import Ground, render_ground
from ..search import cache
from ..search.cache import with_index
from ..search.index import Index
from ..secrets.masking import storable
from ..store import files, git
from ..store.context import Context
from ..store.layout import FORMAT, Store
from ..store.ownership import user_folder
from ..store.scope import Scope, check_agent
from ..store.settings import Settings
from ..text import digest
from ..value import TYPE_CHECKING, replace, value
from . import ledger, registry
from .events import Past, Turn
from .journal import Journal
from .log import Block
from .logs import Logs, logged_sessions
from .novelty import PAST
from .registry import key_for

if TYPE_CHECKING:
    from typing import Callable, ContextManager, Iterable, Iterator

_NEEDED = ("active", "autoExtract", "sessionLogging")
_TOPICS_KEPT = 30
_MANY_SESSIONS = 20
_PAUSE = 0.3  # Seconds between two looks at the store.


@value
class Imported:
    """What was new, or was completed."""

    sessions: dict[str, int] = {}  # By host.
    turns: int = 0
    days: set[date] = set()
    topics: list[str] = []  # The latest that the caller may see.
    read: list[Past] = []
    _named: set[tuple[str, str]] = set()

    def add(self, past: Past, new: list[Block], is_callers: bool) -> None:
        self.read.append(past)
        if new:
            is_another = past.is_workspace or (past.host, past.name) not in self._named  # One may lie in several files.
            self._named.add((past.host, past.name))
            self.sessions[past.host] = self.sessions.get(past.host, 0) + is_another
            self.turns += len(new)
            self.days.update((clock.parse_time(block.about.at) or clock.now()).date() for block in new)
        if is_callers:
            self.topics = [*self.topics, *(block.topic for block in new)][-_TOPICS_KEPT:]


def one_at_a_time(dry_run: bool) -> ContextManager[None]:
    """An import reads the ledger once, so another must not add to it meanwhile."""
    if dry_run:
        return nullcontext()
    files.make_folder(user_folder())
    held = files.Lock(user_folder("import.lock"))
    held.patience = float("inf")
    return held


def import_sessions(
    context: Context, sessions: list[Past], read: Callable[[Past], Iterable[Turn]], since: date, dry_run: bool
) -> Imported:
    backfill, done = Backfill(context, since, dry_run), Imported()
    unread = [past for past in sessions if not _has_read(backfill.known, past)]
    waiting = [(past, theirs) for past in unread if (theirs := _as_its_hooks(context, past))]
    logged = logged_sessions(context.store) if waiting else set()
    # A session that has logs goes before its forks, in case the ledger does not know its turns.
    waiting.sort(key=lambda pair: key_for(pair[1], pair[0].name) not in logged)
    keeps_index = context.settings.on("index") and not dry_run
    with _indexing_alongside(context, wanted=keeps_index and len(waiting) >= _MANY_SESSIONS):
        for past, theirs in waiting:
            new = backfill.take(theirs, past, readable_turns(past, read), _top_of(past.folder))
            done.add(past, new, is_callers=theirs.scope == context.scope)
    if waiting and context.store.exists() and not dry_run:
        if keeps_index:
            cache.with_index(context, Index.totals)
        ledger.add_turns(context.store, [[mark] for mark in backfill.finished])
    if backfill.purged:
        context.warn(f"left out what was purged, in {backfill.purged:,} turn(s)")
    return done


def count_unread(store: Store, sessions: list[Past]) -> int:
    known = ledger.Known(store)
    return sum(not _has_read(known, past) for past in sessions)


def switched_off(settings: Settings) -> str:
    """The setting that keeps sessions out, if any does."""
    return next((name for name in _NEEDED if not settings.on(name)), "")


def _as_its_hooks(context: Context, past: Past) -> Context | None:
    """With the session's scope and its host's settings. None if those keep it out."""
    settings = Settings(context.store, past.settings) if past.settings else context.settings
    if off := switched_off(settings):
        why = "; ".join(settings.problems) if settings.paused else f"{off} is false; set it to true to import them"
        context.warn(f"left out the sessions of {context.store.folder}: {why}")
        return None
    return replace(context, scope=Scope(check_agent(past.agent or context.scope.agent), past.chat), settings=settings)


def readable_turns(past: Past, read: Callable[[Past], Iterable[Turn]]) -> Iterable[Turn]:
    """A transcript that fails to be read costs only itself."""
    try:
        heard = past.began
        for turn in read(past):
            turn.heard = heard = turn.at or heard
            yield turn
    except Exception as error:
        past.leave(f"sessions that could not be read to their end, as in: {explain(error)}")


def _top_of(folder: str) -> str:
    checkout = git.find_checkout(folder) if os.path.isdir(folder) else None
    return checkout.top if checkout else folder


def _has_read(known: ledger.Known, past: Past) -> bool:
    """Or need not. Where one name lasts through many sessions, as in OpenClaw, only turns are left out."""
    was_off = not past.is_workspace and ledger.mark_of_session(past.host, past.name) in known
    return was_off or _mark_of(past) in known


def _mark_of(past: Past) -> str:
    """A later format keeps more, so it reads the transcript again."""
    return digest(past.host, past.path, past.version, str(FORMAT), length=16)


class Backfill:
    """Of one store. A dry run writes nothing, and remembers what it would have."""

    def __init__(self, context: Context, since: date, dry_run: bool) -> None:
        self._store, self._since, self._dry_run = context.store, since, dry_run
        self._shelf, self.known = Logs(context), ledger.Known(context.store)
        self.finished: list[str] = []  # Marks of the transcripts that the next run need not open.
        self.purged = 0  # Turns.

    def take(self, context: Context, past: Past, turns: Iterable[Turn], root: str) -> list[Block]:
        """Returns the blocks that it wrote. `root` is the top of the worktree in which the session ran."""
        store, agent = self._store, context.scope.agent
        is_set_up = store.exists() and not self._dry_run  # A store is not made until there is a turn for it.
        with registry.lock(store, registry.Session(past.name, agent)) if is_set_up else nullcontext():
            session = registry.load(store, agent, past.name)
            if session.paused not in ("", registry.UNSEEN):
                return []  # Its hooks know which turns to leave out.
            if session.status:  # They may have written since the last look.
                self._shelf.forget_listing()
            journal = Journal(context, self._shelf, replace(session, host=past.host, cwd=past.folder), self.known, root)
            journal.read(((turn, PAST) for turn in (_but_last(turns) if session.is_in_a_turn else turns)), self._since)
            record = Record(context.scope)
            for entry in journal.entries:
                if entry.new:
                    entry.new.about.flags += ["scripted"] * past.scripted
                    entry.new.ground = render_ground(Ground(storable(entry.turn.branch)))
                    record = journal.describe(entry, entry.new, record) or record
                    journal.keep_place(entry)
            self.purged += journal.purged
            new = [entry.new for entry in journal.entries if entry.new]
            if self._dry_run or not (new or is_set_up):
                journal.remember()
            else:
                with registry.lock(store, session):
                    journal.mark_undone()
                    journal.write(registry.key_of(store, session))
        if not (session.is_in_a_turn or past.failed) and self._since == date.min:
            self.finished.append(_mark_of(past))
        return new


def _but_last(turns: Iterable[Turn]) -> Iterator[Turn]:
    """That one is under way, and is left to the hooks."""
    held: list[Turn] = []
    for turn in turns:
        yield from held
        held = [replace(turn)]


@contextmanager
def _indexing_alongside(context: Context, wanted: bool) -> Iterator[None]:
    """It only gains time: whatever it leaves undone or fails at, the next use of the index does, and reports."""
    if not (wanted and hasattr(os, "fork") and (os.cpu_count() or 1) > 1):
        yield
        return
    ended, running = os.pipe()  # The child sees this close, even if we are killed.
    if not (child := os.fork()):
        try:
            os.close(running)
            while not select.select([ended], [], [], _PAUSE)[0]:
                if context.store.exists():
                    with_index(replace(context, progress=None), Index.totals)
        finally:
            os._exit(0)
    os.close(ended)
    try:
        yield
    finally:
        os.close(running)
        os.waitpid(child, 0)
