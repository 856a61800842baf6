"""Capture: each turn goes, once, into its session's record, log and workflow summary, also after a crash."""

from __future__ import annotations

import os
import time

from .. import clock
from ..briefing import due, records, results, transitions
from ..briefing.record import DONE, Record
from ..briefing.records import say_again
from ..briefing.state import Board
from ..briefing.transitions import Progress
from ..recall import ground
from ..store.alarm import Grace
from ..store.context import Context
from ..text import clip, fingerprint
from ..value import TYPE_CHECKING, replace
from . import journal, ledger, novelty, registry, turns
from .acts import todo_key
from .events import START, TURN_END, Event, Host, Reading, Turn
from .novelty import new_turns
from .registry import Session
from .turns import Facts, spoken

if TYPE_CHECKING:
    from .events import ReadTranscript


_REMEMBERED_MARKS = 120
_REMEMBERED_FILES = 10
_SUMMARY_LENGTH = 4000

_PATIENCE_SECONDS = 1.0
_RETRY_SECONDS = 0.025


class Capture:
    """Of one session at one event. With `recovering`, another session noticed that this one has unread turns."""

    def __init__(self, board: Board, session: Session, recovering: bool = False) -> None:
        self._board, self._context, self._session = board, board.context, session
        self._recovering = recovering
        self._record: Record | None = None  # Once a turn has changed it.
        self.topics: list[str] = []
        self.written: list[str] = []
        self.problem = ""

    def take(self, event: Event, read_transcript: ReadTranscript) -> None:
        session = self._session
        reading = Reading(cursor=session.cursor)
        if session.transcript or not event.history:
            reading = read_transcript(session.host, session.transcript, session.cursor, event.transcript_end)
        new = new_turns(self._context, session, event, reading)
        if not self._context.settings.on("autoExtract") or session.paused == registry.PAUSED_NOW:
            self._pass_over(new)
            if event.kind == TURN_END:  # The transcript may not have all of it yet.
                session.paused, session.withheld = registry.PAUSED_EARLIER, True
        else:
            self._take_turns(self._unpaused(new, event), event, reading)
        session.cursor, session.logged_ahead = reading.cursor, 0
        session.imported = session.imported if event.transcript_end >= 0 else []
        session.prompt, session.interrupted = "", []
        if event.kind == TURN_END:
            session.purged, session.masked = [], []

    def _pass_over(self, turns: list[Turn]) -> None:
        """Turns that were made while capture was off count as dealt with, wherever they are told again."""
        session = self._session
        if session.paused != registry.UNSEEN or not self._context.settings.on("autoExtract"):
            marks = [novelty.marks_to_keep(turn) for turn in turns]
            ledger.add_turns(self._context.store, marks)
            _leave_out(marks)
        session.seen = [*session.seen, *(mark for turn in turns for mark in novelty.marks_of(turn))][
            -_REMEMBERED_MARKS:
        ]
        session.withheld = session.withheld or bool(turns)

    def _unpaused(self, turns: list[Turn], event: Event) -> list[Turn]:
        session = self._session
        if not session.paused:
            return turns
        kept = novelty.since_prompt(turns, session, event.ending)
        self._pass_over(turns[: len(turns) - len(kept)])
        session.paused = "" if kept else session.paused
        return kept

    def _take_turns(self, new: list[Turn], event: Event, reading: Reading) -> None:
        session = self._session
        turns = novelty.completed(new, event.ending, session, event.history[-1:] if event.ending else [])
        as_loaded = replace(session)
        marks = []
        for position, turn in enumerate(turns):
            rest = novelty.without_repeats(turn, session.latest) if position == 0 else turn
            imported = bool(session.imported) and novelty.lasting_marks(turn)[-1] in session.imported
            if self._take_turn(replace(rest, at=rest.at or event.at), imported or position < as_loaded.logged_ahead):
                marks.append(novelty.marks_to_keep(turn))
                if session.ignoring or not self._context.settings.on("sessionLogging"):
                    _leave_out(marks[-1:])
            session.seen = (session.seen + novelty.marks_of(turn))[-_REMEMBERED_MARKS:]
            if as_loaded.logged_ahead <= position < len(turns) - 1:  # A long backlog can outlast the hook.
                registry.save(self._context.store, replace(as_loaded, logged_ahead=position + 1))
        if turns:
            last = turns[-1]
            complete = bool(new) and new[-1].request == last.request and last.answered
            continued = session.latest if len(turns) == 1 and not last.request else []
            session.latest = (continued + novelty.fingerprints(last, complete))[-_REMEMBERED_MARKS:]
        self._keep_record(reading, event, turns[-1].until if turns else "")
        ledger.add_turns(self._context.store, marks)
        self.problem = reading.problem
        if event.kind == TURN_END and turns and 0 < event.window < 2 * turns[-1].context_tokens:
            session.due = session.due or (due.NOTHING if session.passed_half else due.HALF_FULL)
            session.passed_half = True

    def _take_turn(self, turn: Turn, logged: bool) -> bool:
        """Says whether it would matter if the turn were told again."""
        if turn.is_empty or self._is_left_out(turn):
            return self._session.ignoring
        session, checkout = self._session, self._context.checkout()
        if session.purged:
            turn = _without_purged(turn, session)
        cwd = session.cwd or self._context.cwd
        root = checkout.top if checkout and cwd.startswith(checkout.top) else cwd
        facts = turns.facts_of(turn, cwd, root, session.masked)
        before = self._record or self._stored_record()
        if facts.is_small_talk and (before is None or before.status == DONE):
            return False
        before = results.without_surfaced(before or self._board.record_of(session), session, turn)
        after, progress = transitions.advance(before, facts, self._context.settings.number("tailProtectCount"))
        closed_meanwhile = before.status == DONE and session.busy and session.prompt_at <= before.updated
        if not closed_meanwhile:
            self._record = after
        session.failing = bool(after.failure)
        if facts.request:
            asked_at = session.prompt_at if session.busy else self._board.next_stamp()
            say_again(self._context, replace(after, machine=self._context.store.machine()), facts.request, asked_at)
        if not logged and journal.is_worth_logging(facts):
            self._write_down(turn, facts, before, after, progress)
        if facts.answered and not after.borrowed and not facts.is_small_talk:
            session.due = due.owed_after_work(session)
        return True

    def _is_left_out(self, turn: Turn) -> bool:
        session = self._session
        session.ignoring = journal.is_ignored(self._context, turn, session.ignoring)
        registry.withhold_if_due(session, turn.request)
        return session.ignoring or journal.is_routine(turn) or novelty.marks_of(turn)[0] in session.passed

    def _stored_record(self) -> Record | None:
        session = self._session
        record = self._board.get(records.own_file(self._context, session))
        if record and session.todos:  # The session began under release 1.
            prose = [item for item in record.items if item.text not in session.todos.values()]
            todos = {todo_key(key) if key == todo else key: todo for key, todo in session.todos.items()}
            record = replace(record, todos=todos, items=prose)
        session.todos = {}
        return record

    def _write_down(self, turn: Turn, facts: Facts, before: Record, after: Record, progress: Progress) -> None:
        context, session, at = self._context, self._session, journal.time_of(turn.at)
        topic = journal.topic_of(facts, after)
        self.topics.append(topic)
        ground = self._ground(facts)
        if context.settings.on("sessionLogging"):
            [session.log] = journal.log(context, session.name, at.date(), [journal.run_of(at, topic, facts, ground)])
            self.written.append(session.log)
        if not context.settings.on("enabled"):
            return
        summary = journal.summary_of(at, facts, before, after, progress.finished)
        summary.ground = ground
        if closed := progress.finished + progress.dropped:
            from ..briefing.checkpoints import close_items

            close_items(context, closed, session)
        if summary.has_items:
            [file] = journal.summarise(context, session.name, at.date(), [summary])
            self.written.append(file)
            if summary.pending and file not in session.with_pending:
                session.with_pending = [*session.with_pending, file][-_REMEMBERED_FILES:]

    def _ground(self, facts: Facts) -> str:
        """After a crash, the files and the branch may no longer be those that the turn left."""
        if self._recovering:
            return ""
        said = "\n".join([*reversed(facts.replies), facts.request])
        return ground.of_now(self._context, said, [*reversed(facts.acts.edited), *reversed(facts.acts.read)])

    def _keep_record(self, reading: Reading, event: Event, last_heard: str) -> None:
        summary = self._new_summary(event.summary or reading.summary)
        record = self._record or (self._stored_record() if summary else None)
        if record is None:
            return
        if summary:
            record = replace(record, summary=summary)
        if reading.scripted is not None:
            record = replace(record, scripted=reading.scripted)
        if self._recovering:  # Its age is that of its last sign of life.
            stamp = max(record.updated, self._session.prompt_at, min(last_heard, clock.stamp()))
            self._board.put(replace(record, began=min(record.began, stamp)), stamp)
        else:
            self._board.put(record)

    def _new_summary(self, summary: str) -> str:
        session = self._session
        if not summary or session.withheld or fingerprint(summary) == session.summary:
            return ""
        session.summary = fingerprint(summary)
        return clip(spoken(summary), _SUMMARY_LENGTH)


def _leave_out(marks: list[list[str]]) -> None:
    try:
        ledger.leave_out([mark for of_one in marks for mark in of_one])
    except OSError:
        return  # Without a home folder, the store's own ledger has them still.


def _without_purged(turn: Turn, session: Session) -> Turn:
    from ..forget.phrases import Finder
    from ..forget.tombstones import GONE

    finder = Finder(set(session.purged))
    return turn.with_texts(lambda text: finder.without(text, GONE))


def wait_for_reply(context: Context, host: Host, event: Event, read_transcript: ReadTranscript) -> None:
    """A first turn may end before the file is made. What comes too late is read at the next event."""
    cursor = registry.load(context.store, context.scope.agent, event.session).cursor
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while os.path.isdir(os.path.dirname(event.transcript)) and time.monotonic() < deadline:
        turns = read_transcript(host.name, event.transcript, cursor, -1).turns
        if turns and (turns[-1].answered or turns[-1].error or turns[-1].interrupted):
            return
        time.sleep(_RETRY_SECONDS)


def recover(context: Context, behind: list[Session], read_transcript: ReadTranscript) -> None:
    """Each turn goes into its own session's record. Hold the lock."""
    for session in behind:
        with Grace():
            with Board(context) as board:
                Capture(board, session, recovering=True).take(Event(START, session.name), read_transcript)
            registry.save(context.store, replace(session, busy=False))


def start_again(context: Context, name: str) -> None:
    """The session goes on in a new record. Hold the lock."""
    session = registry.load(context.store, context.scope.agent, name)
    with Board(context) as board:
        _leave_record(board, session)
    registry.save(context.store, session)


def reset(board: Board, session: Session) -> None:
    cleared = board.for_session(session) or board.latest()
    if cleared and cleared.status != DONE and board.context.settings.on("archiveOnNew"):
        board.archive(cleared)
    _leave_record(board, session)
    session.ended, session.prompt_at = registry.RESET, board.next_stamp()


def _leave_record(board: Board, session: Session) -> None:
    own = records.own_file(board.context, session)
    if board.get(own):
        session.offered = own
        session.record = records.file_for(board.context, f"{session.name} {os.urandom(4).hex()}")
    session.todos, session.latest, session.withheld = {}, [], False
