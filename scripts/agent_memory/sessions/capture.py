"""What a hook captures: the session's new turns, as blocks that count for its work state, also after a crash."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from functools import partial

from .. import clock
from ..briefing import due, mirror, results
from ..briefing.facts import facts_of
from ..briefing.record import DONE, Record, about_of
from ..briefing.records import Records
from ..recall import ground
from ..store.context import Context, keep_stamps, next_stamp
from ..text import clip
from ..value import TYPE_CHECKING, replace
from . import ledger, log, logs, novelty, payloads, registry
from .events import START, TURN_END, Event, Host, Reading, Turn
from .journal import Entry, Journal, header_of, placed
from .log import About, Block, Part
from .novelty import AGAIN, LIVE, READ
from .registry import Session
from .turns import spoken, without_carried

if TYPE_CHECKING:
    from .events import ReadTranscript

# How a session that is recovered stands.
EMPTIED = "emptied"  # Its context is gone, as after a reset.
UNDER_WAY = "under way"  # Its turn may be, and must not be taken for one that was cut off.

_SUMMARY_LENGTH = 4000
_PATIENCE_SECONDS = 1.0
_RETRY_SECONDS = 0.025
_POSSIBLE_PARENTS = 200
_GROUNDED_TURNS = 20  # Of a backlog. The files may no longer be those that an earlier one left.


class Capture:
    """Of one session at one event. With `recovering`, another session noticed that this one has unread turns.

    Hold the session's lock while it takes, and call `publish` once that is released.
    """

    def __init__(self, context: Context, session: Session, read: ReadTranscript, recovering: bool = False) -> None:
        self._context, self._session, self._recovering = context, session, recovering
        self._read_from = partial(read, session.host, session.transcript)
        self._records = Records(context)
        self._name = registry.log_of(context.store, session)
        self.blocks: list[Block] = []
        self.written: list[str] = []
        self.reading = Reading()  # What was captured from.

    def take(self, event: Event) -> None:
        context, session = self._context, self._session
        is_read = session.transcript or not event.history
        reading = self._read_from(session.cursor) if is_read else Reading(cursor=session.cursor)
        journal = self._journal()
        logged = {mark for block in journal.novelty.blocks for mark in block.about.marks}
        if reading.erases and journal.novelty.missing_from(reading.turns):
            reading = self._after_an_undo(journal) or reading
        if event.history and event.ending:
            journal.erased = journal.novelty.rewound_in(event.history)
        old, new = payloads.split(session, event, reading, logged)
        if not context.settings.on("autoExtract") or session.paused == registry.PAUSED_NOW:
            self._pass_over(new)
            if event.kind == TURN_END:  # The transcript may not have all of it yet.
                session.paused, session.withheld = registry.PAUSED_EARLIER, True
        else:
            old = [turn for turn in old if turn.undone or not session.paused]
            told = payloads.told(old, self._unpaused(new, event), event, session)
            journal.read(told)
            self._log(journal, reading)
            self._keep_summary(event.summary or reading.summary)
            self._notice_half_full(event, told[-1][0].context_tokens if told else 0)
            self.reading = reading if new else self._what_was_added(reading)
        session.cursor, session.read_to = reading.cursor, reading.end if reading.end >= 0 else session.read_to
        session.prompts = session.prompts[-1:] if session.is_ignoring else []
        if event.kind == TURN_END:
            session.masked = []

    def take_undo(self) -> None:
        """Only mark what the host has erased. All else is left for the turn's end."""
        journal = self._journal()
        if self._context.settings.on("autoExtract") and self._after_an_undo(journal):
            self._session.cursor = 0
            journal.mark_undone()
            self.written += journal.write(self._name)

    def _journal(self) -> Journal:
        context, session = self._context, self._session
        checkout, cwd = context.checkout(), session.cwd or context.cwd
        root = checkout.top if checkout and cwd.startswith(checkout.top) else cwd
        return Journal(context, self._records.shelf, session, ledger.Known(context.store), root)

    def _what_was_added(self, reading: Reading) -> Reading:
        """A prompt came and the transcript grew, but by no turn: the host may have changed in mid-session."""
        session = self._session
        if not (session.prompts and 0 < session.read_to < reading.end):
            return reading
        added = self._read_from(session.read_to)
        return added if added.is_unknown and not added.turns else reading

    def _after_an_undo(self, journal: Journal) -> Reading | None:
        """All of the transcript, if it has lost turns. Only one that is read from a request on can show that."""
        whole = self._read_from(0)
        if whole.turns and whole.turns[0].request and not whole.problem:
            journal.novelty.read_all()
            journal.erased = journal.novelty.missing_from(whole.turns)
        if not journal.erased:
            return None
        self._session.read_to = -1  # Other turns are in those places now.
        return whole

    def _pass_over(self, turns: list[Turn]) -> None:
        """Turns that were made while capture was off count as dealt with, wherever they are told again."""
        session = self._session
        if session.paused != registry.UNSEEN or not self._context.settings.on("autoExtract"):
            marks = [novelty.marks_of(turn).all for turn in turns]
            ledger.add_turns(self._context.store, marks)
            _leave_out(marks)
        session.withheld = session.withheld or bool(turns)

    def _unpaused(self, turns: list[Turn], event: Event) -> list[Turn]:
        session = self._session
        if not session.paused:
            return turns
        kept = payloads.since_prompt(turns, session, event.ending)
        self._pass_over(turns[: len(turns) - len(kept)])
        session.paused = "" if kept else session.paused
        return kept

    def _log(self, journal: Journal, reading: Reading) -> None:
        context, session = self._context, self._session
        if journal.retold and not (session.log or session.offered):
            self._follow_parent(journal.retold[-1].marks.words)
        journal.mark_undone()
        entries = [entry for entry in journal.entries if entry.new]
        record = self._before(entries[0]) if entries else Record(context.scope)
        record.scripted = record.scripted if reading.scripted is None else reading.scripted
        for position, entry in enumerate(entries):
            record = self._place(journal, entry, record, later=len(entries) - position - 1)
        unsearched = [] if context.settings.on("sessionLogging") else entries
        _leave_out([entry.marks.all for entry in journal.ignored + unsearched])
        session.withheld = session.withheld or bool(journal.ignored)
        self.written += journal.write(self._name, record.after)
        self.blocks += [entry.new for entry in entries if entry.new]
        session.log = next((entry.new.file for entry in reversed(entries) if entry.new and not entry.old), session.log)

    def _before(self, first: Entry) -> Record:
        """The record without the blocks that are replaced."""
        was = first.old.about.updated if first.old else ""
        return self._records.get(self._name, before=was) or self._records.begin_for(self._session)

    def _place(self, journal: Journal, entry: Entry, before: Record, later: int) -> Record:
        """Give its block its place in the work state. `later` turns follow it. Returns the record after it."""
        session, block, old = self._session, entry.new, entry.old
        assert block
        registry.withhold_if_due(session, entry.turn.request)
        now = self._records.get(self._name) if old else before
        block.about.surfaced = results.surfaced(now or before, session, entry.turn)
        block.about.surfaced += old.about.surfaced if old else []
        after = journal.describe(entry, block, before)
        goes_on = old and (old.about.status == log.CUT_OFF or (entry.turn.stopped and not later))
        if old and not (old.about.hash and (goes_on or entry.how not in (READ, AGAIN))):
            journal.keep_place(entry)  # It was over, and the transcript has only caught up.
            return after or before
        block.ground = self._ground(block) if later < _GROUNDED_TURNS else ""
        if after is None or (now and now.status == DONE and session.prompt_at <= now.updated and entry.how == LIVE):
            block.about.updated = next_stamp(self._context)  # It is small talk, or the work was closed meanwhile.
            return before
        stamp = self._stamp(entry.turn, now or before)
        before = replace(before, began=min(before.began, stamp))
        block.about = placed(block.about, about_of(self._context, before, stamp))
        if not (block.about.status or after.borrowed or facts_of(block).is_small_talk):
            session.due = due.owed_after_work(session)
        return replace(after, began=before.began, updated=stamp)

    def _stamp(self, turn: Turn, record: Record) -> str:
        """After a crash, the age of the work is that of its last sign of life."""
        if not self._recovering:
            return next_stamp(self._context, record.updated, record.began)
        return clock.just_after(max(record.updated, self._session.prompt_at, min(turn.until, clock.stamp())))

    def _ground(self, block: Block) -> str:
        """After a crash, the files and the branch may no longer be those that the turn left."""
        if self._recovering:
            return ""
        said = "\n".join([*reversed(block.replies), block.text(log.USER)])
        used = [*reversed(block.paths(log.EDITED)), *reversed(block.paths(log.READ))]
        return ground.of_now(self._context, said, used)

    def _follow_parent(self, mark: str) -> None:
        """Of a fork, or of a resume under a new name. Without one, nothing is known of what those turns could leave."""
        session, shelf = self._session, self._records.shelf
        others = (other for other in registry.recent(self._context, _POSSIBLE_PARENTS) if "/" in other.log)
        parent = next((other for other in others if mark in shelf.text(other.log)), None)
        session.offered = logs.name_of(parent.log) if parent else ""
        session.withheld = session.withheld or not parent or parent.withheld

    def _keep_summary(self, summary: str) -> None:
        """The host's, of its latest compaction."""
        record = self._records.get(self._name) if summary and not self._session.withheld else None
        said = spoken(without_carried(Turn(summary), self._session.carried).request) if record else ""
        if record and record.summary != (text := clip(said, _SUMMARY_LENGTH)):
            about = about_of(self._context, record, self._stamp(Turn(), record))
            self._append(Block(about, log.COMPACTION, [Part(log.SUMMARY, text, again=True)]))

    def _notice_half_full(self, event: Event, tokens: int) -> None:
        session = self._session
        if event.kind == TURN_END and 0 < event.window < 2 * tokens and due.HALF_FULL not in session.injected:
            session.due = session.due if session.due not in (due.NOTHING, due.RESULTS) else due.HALF_FULL
            session.injected = [*session.injected, due.HALF_FULL]

    def _append(self, block: Block) -> None:
        self._records.shelf.append(
            self._name, header_of(self._context, self._session.name, self._session.host), [block]
        )
        self.blocks.append(block)
        self.written.append(block.file)

    def reset(self) -> None:
        context, session = self._context, self._session
        cleared = self._records.for_session(session) or self._records.latest()
        stamp = next_stamp(context, cleared.updated if cleared else "")
        if cleared and cleared.status != DONE and cleared.has_work and context.settings.on("archiveOnNew"):
            self._append(Block(About(clock.stamp(), updated=stamp, archives=cleared.name), log.RESET))
        self.start_again()
        session.status, session.prompt_at = registry.RESET, stamp

    def start_again(self) -> None:
        """The session goes on in a new log."""
        session = self._session
        if own := self._records.get(self._name):
            session.offered = self._name
            session.log = logs.further_name(log.key_of(self._name), next_stamp(self._context, own.updated))
        session.withheld = False

    def publish(self) -> None:
        """What lies outside the session's own files."""
        context = self._context
        if self.written:
            keep_stamps(context, *(block.about.updated for block in self.blocks))
            mirror.follow(self._records, self._name)


def _leave_out(marks: list[list[str]]) -> None:
    with suppress(OSError):  # Without a home folder, the store's own ledger has them still.
        ledger.leave_out([mark for of_one in marks for mark in of_one])


def wait_for_reply(context: Context, host: Host, event: Event, read_transcript: ReadTranscript) -> None:
    """A first turn may end before the file is made. What comes too late is read at the next event."""
    session = registry.load(context.store, context.scope.agent, event.session)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while os.path.isdir(os.path.dirname(event.transcript)) and time.monotonic() < deadline:
        reading = read_transcript(host.name, event.transcript, session.cursor)
        for last in reading.turns[-1:]:
            is_this_one = last.place >= session.read_to or not session.prompts
            if is_this_one and (last.answered or last.error or last.interrupted):
                return
        time.sleep(_RETRY_SECONDS)


def recover(context: Context, name: str, read: ReadTranscript, mode: str = "", transcript: str = "") -> None:
    """What a session left unread goes into its own log."""
    mirror.adopt(context)
    with registry.lock(context.store, Session(name, context.scope.agent)):
        session = registry.load(context.store, context.scope.agent, name)
        session.move_to(transcript)
        capture = Capture(context, session, read, recovering=True)
        if mode == UNDER_WAY:
            capture.take_undo()
        else:
            capture.take(Event(START, name))
            session.status = registry.OVERTAKEN if session.is_busy and mode != EMPTIED else registry.IDLE
        if mode == EMPTIED:
            capture.start_again()
        registry.save(context.store, session)
    capture.publish()
