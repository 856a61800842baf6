"""Importing past sessions: each turn is logged once, as the hooks would have. No record is read or written."""

from __future__ import annotations

import glob
import os
import select
from collections import Counter
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from itertools import groupby

from .. import clock
from ..briefing import transitions
from ..briefing.record import Record
from ..errors import explain
from ..forget import origins, tombstones
from ..forget.hiding import reach_further
from ..recall import ground
from ..search import cache
from ..search.cache import with_index
from ..search.index import Index
from ..store import files, git
from ..store.context import Context
from ..store.layout import SESSIONS, WORKFLOWS, Store
from ..store.scope import Scope, check_agent
from ..store.settings import Settings
from ..text import digest, gist
from ..value import TYPE_CHECKING, replace, value
from . import journal, ledger, log, novelty, prompts, registry, workflow
from .events import Past, Turn
from .registry import Session, key_for
from .turns import Facts, facts_of, spoken
from .workflow import TurnSummary

if TYPE_CHECKING:
    from typing import Callable, Iterable, Iterator


_NEEDED = ("active", "autoExtract", "sessionLogging")
_TOPICS_KEPT = 30
_MANY_SESSIONS = 20

_RECOGNISED_BY = 200  # Letters at the start of a request, or at the end of a reply.
_READ = 900  # Characters. A log keeps more than this of each end of a message.

_PAUSE = 0.3  # Seconds between two looks at the store.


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
    context: Context, sessions: list[Past], read: Callable[[Past], Iterable[Turn]], since: date, dry_run: bool
) -> Imported:
    backfill, done = Backfill(context.store, since, dry_run), Imported()
    unread = [past for past in sessions if not backfill.has_read(past)]
    waiting = [(past, theirs) for past in unread if (theirs := _as_its_hooks(context, past))]
    logged = origins.logged_sessions(context.store) if waiting else set()
    # A session that has logs goes before its forks, in case the ledger does not know its turns.
    waiting.sort(key=lambda pair: key_for(pair[1], pair[0].name) not in logged)
    keeps_index = context.settings.on("index") and not dry_run
    with _indexing_alongside(context, wanted=keeps_index and len(waiting) >= _MANY_SESSIONS):
        for past, theirs in waiting:
            new = backfill.take(theirs, past, _readable_turns(past, read), _top_of(past.folder))
            done.add(past, new, is_callers=theirs.scope == context.scope)
    if waiting and context.store.exists() and not dry_run:
        if keeps_index:
            cache.with_index(context, Index.totals)
        if tombstones.load(context.store).standing:
            for theirs in {(each.scope.agent, each.scope.chat): each for _, each in waiting}.values():
                reach_further(theirs)
        backfill.close()
    return done


def count_unread(store: Store, sessions: list[Past]) -> int:
    backfill = Backfill(store, date.min, dry_run=True)
    return sum(not backfill.has_read(past) for past in sessions)


def _as_its_hooks(context: Context, past: Past) -> Context | None:
    """With the session's scope and its host's settings. None if those keep it out."""
    settings = Settings(context.store, past.settings) if past.settings else context.settings
    if off := next((name for name in _NEEDED if not settings.on(name)), ""):
        why = "; ".join(settings.problems) if settings.paused else f"{off} is false; set it to true to import them"
        context.warn(f"left out the sessions of {context.store.folder}: {why}")
        return None
    return replace(context, scope=Scope(check_agent(past.agent or context.scope.agent), past.chat), settings=settings)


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


@value
class Told:
    """What is kept of a turn until its session has been read to the end."""

    at: datetime
    marks: list[str]
    own_mark: str
    words: tuple[str, str]  # The start of its request and the end of its reply.
    is_new: bool = False  # As far as the ledger knows.
    until: str = ""
    topic: str = ""
    run: str = ""  # Empty if it is not to be logged.
    summary: TurnSummary | None = None


class Backfill:
    """Of one store. A dry run writes nothing, and remembers what it would have."""

    def __init__(self, store: Store, since: date, dry_run: bool) -> None:
        self._store, self._since, self._dry_run = store, since, dry_run
        self._known = ledger.all_marks(store)
        self._finished: list[str] = []

    def has_read(self, past: Past) -> bool:
        """Or need not. Where one name lasts through many sessions, as in OpenClaw, only turns are left out."""
        was_off = not past.is_workspace and ledger.mark_of_session(past.host, past.name) in self._known
        return was_off or _mark_of(past) in self._known

    def take(self, context: Context, past: Past, turns: Iterable[Turn], root: str) -> list[Told]:
        """Returns the turns that it logged. `root` is the top of the worktree in which the session ran."""
        told = self._read(context, past, turns, root)
        if self._dry_run or not (self._store.exists() or any(turn.run for turn in told)):
            return self._settle(context, past, told, write=False)
        with self._store.writing():
            return self._settle(context, past, told, write=True)

    def close(self) -> None:
        """Note the transcripts that were read to their end, so that the next run need not open them."""
        with self._store.writing():
            ledger.add_turns(self._store, [[mark] for mark in self._finished])
            for folder in (f"{SESSIONS}/*", WORKFLOWS):  # Their writers hold the lock, so a draft is a killed one's.
                for draft in glob.glob(os.path.join(glob.escape(self._store.root), folder, f".*{files.TEMPORARY}")):
                    files.remove(draft)

    def _read(self, context: Context, past: Past, turns: Iterable[Turn], root: str) -> list[Told]:
        told: list[Told] = []
        record, ignoring, heard = Record(context.scope), False, past.began
        for turn in turns:
            ignoring, heard = journal.is_ignored(context, turn, ignoring), turn.at or heard
            marks = novelty.lasting_marks(turn)
            rest = self._not_dealt_with(turn, marks)
            words = (rest or turn).request[:_READ], "".join(turn.replies[-1:])[-_READ:]
            one = Told(
                journal.time_of(heard), [*marks, *novelty.ending_marks(turn)], marks[-1], words, until=turn.until
            )
            told.append(one)
            one.is_new = bool(rest) and one.at.date() >= self._since
            if rest and one.is_new and not (ignoring or journal.is_routine(turn)):
                record = _describe(one, facts_of(rest, past.folder, root), record, told)
        return told

    def _not_dealt_with(self, turn: Turn, marks: list[str]) -> Turn | None:
        """Other work may have the same words, so it takes two marks to know a turn that has an id."""
        words, *names = (mark in self._known for mark in marks)
        if words:
            return turn if turn.id and not any(names) else None
        if not (names and all(names)):
            return turn
        if self._known.isdisjoint(novelty.ending_marks(turn)):  # It may have gone on since it was read.
            for count in reversed(range(len(turn.replies))):
                if novelty.marks_of(replace(turn, replies=turn.replies[:count], error=""))[0] in self._known:
                    narrated = max(0, turn.narrated - count)
                    return replace(turn, request="", plan="", replies=turn.replies[count:], narrated=narrated)
        return None

    def _settle(self, context: Context, past: Past, told: list[Told], write: bool) -> list[Told]:
        """Hold the lock, to write."""
        session = registry.load(self._store, context.scope.agent, past.name)
        left_to_hooks = len(told) if session.paused not in ("", registry.UNSEEN) else int(session.is_in_a_turn)
        told = told[: len(told) - left_to_hooks]
        new = self._to_log(context, session, told) if any(turn.run for turn in told) else []
        marks = [list(dict.fromkeys(turn.marks)) for turn in told if turn.is_new]
        if write:
            _write(context, session, new)
            ledger.add_turns(self._store, marks)
            if not (left_to_hooks or past.failed) and self._since == date.min:
                self._finished.append(_mark_of(past))
        self._known.update(*marks)
        return new

    def _to_log(self, context: Context, session: Session, told: list[Told]) -> list[Told]:
        """The ledger lacks what release 1 captured, and what a killed process had just written. The logs do not."""
        logged = _logged(context, session.name, {turn.at.date() for turn in told})
        forgotten, was_captured = tombstones.load(self._store), bool(logged)
        purges = _moments_of_purges(self._store, forgotten)
        new = []
        latest_first = told[::-1]  # Of equal turns, hooks that began in mid-session have the later.
        for turn in sorted(latest_first, key=lambda turn: turn.is_new):
            began, words = clock.stamp(turn.at), _recognised(*map(spoken, turn.words)) if was_captured else ""
            if logged[words] > 0:
                logged[words] -= 1
            elif turn.run and not (session.started and turn.marks[0] in self._known):
                if not (
                    (was_captured and forgotten.may_hold(began)) or any(began <= at <= turn.until for at in purges)
                ):
                    new.append(turn)
        return new[::-1]


def _mark_of(past: Past) -> str:
    return digest(past.host, past.path, past.version, length=16)


def _describe(turn: Told, facts: Facts, before: Record, told: list[Told]) -> Record:
    """Fill in what the turn leaves. The record only carries the objective and open items to the next turn."""
    if facts.is_small_talk and not before.messages:
        return before
    after, progress = transitions.advance(before, facts)
    if journal.is_worth_logging(facts):
        turn.topic = journal.topic_of(facts, after)
        turn.run = journal.run_of(turn.at, turn.topic, facts)
        turn.summary = journal.summary_of(turn.at, facts, before, after, progress.finished)
        edited = dict.fromkeys(facts.acts.edited[-ground.MOST_FILES :], "")
        turn.summary.ground = ground.render_ground(ground.Ground(files=edited))
    if closed := {*progress.finished, *progress.dropped}:
        for summary in (earlier.summary for earlier in told if earlier.summary and earlier.summary.pending):
            summary.pending = [item for item in summary.pending if item not in closed]
    return after


def _recognised(request: str, reply: str) -> str:
    return gist(reply)[-_RECOGNISED_BY:] if prompts.names_no_topic(request) else gist(request)[:_RECOGNISED_BY]


def _logged(context: Context, session: str, days: set[date]) -> Counter[str]:
    """The turns in a session's logs. Those of the days before and after too, which another time zone may have named."""
    store, key = context.store, registry.key_for(context, session)
    found: Counter[str] = Counter()
    for day in {day + timedelta(days=shift) for day in days for shift in (-1, 0, 1)}:
        for file in log.files_of(store, key, day):
            for run in files.read_text(store.path(file)).split("\n### ")[1:]:
                said = {message.speaker: message.text for message in log.unquote(run.split("\n"))}
                found[_recognised(said.get(log.USER, ""), said.get(log.ASSISTANT, ""))] += 1
    return found


def _moments_of_purges(store: Store, forgotten: tombstones.Forgotten) -> list[str]:
    """When each purged item was saved and erased. Its words are gone, but a turn that ran then may well have them."""
    purges = [tombstone for tombstone in forgotten.standing if tombstone.action == tombstones.PURGE]
    saved = ledger.saved(store) if purges else {}
    return [at for purge in purges for at in (purge.at, *saved.get(purge.id, ())[:1])]


def _write(context: Context, session: Session, new: list[Told]) -> None:
    """The log comes last, since a turn that it has counts as done."""
    store, key = context.store, registry.key_for(context, session.name)
    if new and session.started:
        registry.amend(store, replace(session, imported=session.imported + [turn.own_mark for turn in new]))
    for day, group in groupby(new, lambda turn: turn.at.date()):
        turns = list(group)
        if context.settings.on("enabled"):
            had = {one.timestamp for file in workflow.files_of(store, key, day) for one in workflow.read(store, file)}
            summaries = [turn.summary for turn in turns if turn.summary and turn.summary.has_items]
            journal.summarise(context, session.name, day, [one for one in summaries if one.timestamp not in had])
        journal.log(context, session.name, day, [turn.run for turn in turns])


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
