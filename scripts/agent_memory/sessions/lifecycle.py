"""What each event of a host's session does. Imports wait until they are needed: a prompt must be quick."""

from __future__ import annotations

import os

from .. import clock
from ..briefing import due as owed
from ..errors import Failure, explain
from ..store import files
from ..store.alarm import Grace, Overdue
from ..store.context import Context
from ..store.files import Busy
from ..store.layout import SESSIONS, WAITING
from ..text import MAX_QUERY, clip
from ..value import TYPE_CHECKING, replace
from . import ledger, prompts, registry
from .events import (
    AFTER_COMPACTION,
    BEFORE_COMPACTION,
    END,
    PROMPT,
    RESET,
    START,
    SUBAGENT_END,
    SUBAGENT_START,
    TURN_END,
    Event,
    Host,
)
from .registry import Session

if TYPE_CHECKING:
    from typing import Callable

    from .events import ReadTranscript


_MOST_PASSED = 20

_RECENT_SESSIONS = 8


class Lifecycle:
    def __init__(self, read_transcript: ReadTranscript, problems: list[str]) -> None:
        self._read_transcript = read_transcript
        self._problems = problems  # What went wrong without stopping the hook.
        self.topics: list[str] = []  # Of the turns that were logged.
        self.written: set[str] = set()  # The files that they went into.

    def handle(self, context: Context, host: Host, event: Event) -> str:
        """Returns the text to inject."""
        if event.incognito or (event.automated and not _will_be_told_again(context, event)):
            return ""
        if event.subagent and event.kind not in (TURN_END, SUBAGENT_END):
            from ..recall import injection
            from . import subagents

            if seed := subagents.handle(context, host, event, self._read_transcript):
                self._if_possible(context, lambda: injection.log(context, SUBAGENT_START, seed, {}))
            return seed
        if event.kind in (START, PROMPT):
            return (self._inject if host.awaits_start else self._inject_one_at_a_time)(context, host, event)
        if host.writes_late and event.kind == TURN_END and not event.subagent:
            from .capture import wait_for_reply

            wait_for_reply(context, host, event, self._read_transcript)
        self._write_or_leave(context, host, event, lambda: self._keep(context, host, event))
        return ""

    def take_up_waiting(self, context: Context) -> None:
        """Capture the events that could not get the lock."""
        if files.names_in(context.store.local(WAITING)):
            from . import waiting

            with context.store.writing():
                self._problems += waiting.hand_over(context, self._keep)

    def _write_or_leave(self, context: Context, host: Host, event: Event, write: Callable[[], None]) -> None:
        """Write under the lock, after the events that wait for it. If that takes too long, this one waits too."""
        written = False
        try:
            with context.store.writing():
                self.take_up_waiting(context)
                with Grace():
                    write()
                    written = True
        except (Busy, Overdue) as error:
            if written:
                raise
            from . import waiting

            waiting.leave(context, host, event)
            cause = "ran out of time" if isinstance(error, Overdue) else str(error).rpartition("; ")[0]
            raise Busy(f"{cause}; the turn is kept for the next hook") from None

    def _keep(self, context: Context, host: Host, event: Event) -> None:
        """Hold the lock."""
        if event.subagent:
            from . import subagents

            subagents.handle(context, host, event, self._read_transcript)
            return
        session = _placed(context, host, event, registry.load(context.store, context.scope.agent, event.session))
        if event.automated:
            from .novelty import marks_of

            session.passed = [*session.passed, marks_of(event.history[-1])[0]][-_MOST_PASSED:]
        elif event.kind == PROMPT:
            registry.note_prompt(context, session, event)
        else:
            self._capture(context, host, event, session)
        registry.save(context.store, session)

    def _capture(self, context: Context, host: Host, event: Event, session: Session) -> None:
        """Capture what is new, then follow the event."""
        from ..briefing.state import Board
        from .capture import Capture

        with Board(context) as board:
            capture = Capture(board, session)
            capture.take(event, self._read_transcript)
            if event.kind == RESET:
                from .capture import reset

                reset(board, session)
        self.topics += capture.topics
        self.written.update(capture.written, board.written)
        if capture.problem and event.kind == TURN_END and host.promises_transcript:
            self._problems.append(capture.problem)
        session.started = session.started or event.kind != END
        if event.kind == BEFORE_COMPACTION:
            session.fresh_context = False
        elif event.kind in (AFTER_COMPACTION, RESET):
            _follow_context(context, host, event, session)
        if event.kind == END:
            session.ended = session.ended or registry.EXITED
        session.busy = session.busy and event.kind in (BEFORE_COMPACTION, AFTER_COMPACTION)

    def _inject_one_at_a_time(self, context: Context, host: Host, event: Event) -> str:
        """Of a session's start and its first prompt, the one that gets the lock first gives the briefing."""
        from contextlib import ExitStack

        def has_begun() -> bool:
            return registry.load(context.store, context.scope.agent, event.session).started

        with ExitStack() as held:
            if not has_begun():
                self._if_possible(context, lambda: held.enter_context(context.store.writing()))
            return "" if event.source == "startup" and has_begun() else self._inject(context, host, event)

    def _inject(self, context: Context, host: Host, event: Event) -> str:
        from ..recall import block, injection

        prompt = clip(event.prompt, MAX_QUERY) if event.kind == PROMPT else ""
        speaks = bool(prompt) or (event.kind == START and host.injects_at_start)
        self._if_possible(context, lambda: self.take_up_waiting(context))
        stored = registry.load(context.store, context.scope.agent, event.session)
        if speaks:
            self._if_possible(context, lambda: self._look_back(context, host, event, stored, prompt))
        as_loaded = registry.load(context.store, context.scope.agent, event.session)
        session = _placed(context, host, event, replace(as_loaded, injected=list(as_loaded.injected)))
        if not session.started and event.source in ("startup", "clear", "fork"):
            session.cursor, session.began_empty = 0, event.source != "fork"
        _follow_context(context, host, event, session)
        session.started = True
        text, notes = injection.compose(context, host, event, session, prompt) if speaks else ("", {})
        if (fitted := block.within(text, host.cap, host.counts_bytes)) != text:
            text, session.injected = fitted, []
        heard = registry.as_stored(context, event, prompt)

        def save() -> None:
            registry.rebase(context.store, session, as_loaded)
            if prompt:
                registry.note_prompt(context, session, heard)
            registry.save(context.store, session)

        def save_now() -> None:
            with context.store.writing():
                save()

        self._if_possible(context, (lambda: self._write_or_leave(context, host, heard, save)) if prompt else save_now)
        if speaks:
            self._if_possible(context, lambda: injection.log(context, event.kind, text, notes))
        return text

    def _if_possible(self, context: Context, write: Callable[[], None]) -> None:
        """The answer is still good when the store cannot be written, and must not wait for it twice."""
        try:
            write()
        except (Failure, OSError) as error:
            context.store.lock.patience = 0
            if not (self._problems and isinstance(error, Busy)) and explain(error) not in self._problems:
                self._problems.append(explain(error))

    def _look_back(self, context: Context, host: Host, event: Event, session: Session, prompt: str) -> None:
        """Before a briefing, capture what recent sessions left unread."""
        if not owed.owed_after(event, session, host):
            return
        # The host may have emptied the context without telling of a reset.
        emptied = event.empty_context and session.started and not session.fresh_context and not session.due
        itself = emptied or not prompt or prompts.names_no_topic(prompt)
        if emptied or _unread(context, session.name, itself):
            from . import capture

            with context.store.writing():
                self.take_up_waiting(context)
                capture.recover(context, _unread(context, session.name, itself), self._read_transcript)
                if emptied:
                    capture.start_again(context, session.name)


def stand_aside(context: Context, host: Host, event: Event, read_transcript: ReadTranscript) -> None:
    """Memory is off here. The session is noted, and so is each of its turns, which a fork would tell again."""
    from .novelty import marks_to_keep

    if event.incognito:
        return
    name, turns = event.parent or event.session, event.history[-1:] if event.ending else []
    if event.transcript and event.kind != START and not event.subagent:
        turns = read_transcript(host.name, event.transcript, -1, -1).turns
    ledger.leave_out(
        [ledger.mark_of_session(host.name, name), *(mark for turn in turns for mark in marks_to_keep(turn))]
    )
    session = registry.load(context.store, context.scope.agent, event.session)
    if session.started and session.paused != registry.PAUSED_EARLIER:
        with context.store.writing():
            registry.amend(context.store, replace(session, paused=registry.PAUSED_EARLIER, withheld=True, prompt=""))


def _will_be_told_again(context: Context, event: Event) -> bool:
    """A later turn replays an automated one as history, with no sign that the host started it."""
    ended = event.kind == TURN_END and bool(event.history) and not event.subagent
    return ended and registry.load(context.store, context.scope.agent, event.session).started


def _placed(context: Context, host: Host, event: Event, session: Session) -> Session:
    checkout = context.checkout()
    begins = event.source in ("startup", "clear") or event.empty_context
    if not (session.started or begins or session.paused):
        if ledger.is_left_out(ledger.mark_of_session(host.name, session.name)):
            session.paused, session.withheld = registry.PAUSED_EARLIER, True
        elif context.settings.sources["active"] != "default":
            session.paused = registry.UNSEEN
    session.host, session.chat = host.name, context.scope.chat
    session.worktree = checkout.worktree if checkout else ""
    session.route = event.route or session.route
    session.cwd = event.cwd or event.workspace or session.cwd
    if event.transcript and event.transcript != session.transcript:
        session.cursor = -1 if session.transcript else session.cursor
        session.transcript = event.transcript
    return session


def _follow_context(context: Context, host: Host, event: Event, session: Session) -> None:
    """When the model has lost what it had, earlier turns and injected passages may be recalled again."""
    due = owed.owed_after(event, session, host)
    if owed.begins_context(event, session, host):
        session.injected, session.passed_half, session.fresh_context = [], False, True
        if due != owed.COMPACTED:
            session.has_subject, session.failing, session.log = False, False, ""
        if session.started or event.empty_context:  # Its name may be that of an imported session.
            from . import log

            key = registry.key_for(context, session.name)
            session.context_file, session.context_line = log.next_line(context.store, key, clock.today())
    elif not (session.started or host.injects_at_start):  # One name lasts through resets that we never heard of.
        session.context_file = f"{SESSIONS}/{clock.today()}/"
    session.due = due


def _unread(context: Context, asking: str, itself: bool) -> list[Session]:
    """The sessions of this worktree that have unread turns, oldest first. Usually there is none."""
    checkout = context.checkout()
    worktree = checkout.worktree if checkout else ""
    # Capture may be off for this session alone, which must not cost another its turns.
    recent = registry.recent(context, _RECENT_SESSIONS) if context.settings.on("autoExtract") else ()
    found = [other for other in recent if other.name != asking and other.worktree == worktree][::-1]
    if itself:
        found.append(registry.load(context.store, context.scope.agent, asking))
    return list(filter(_has_unread, found))


def _has_unread(session: Session) -> bool:
    if session.prompt or session.interrupted:
        return True
    if session.ended or session.cursor < 0 or not os.path.isfile(session.transcript):
        return False
    return bool(session.prompt_at) and os.path.getsize(session.transcript) > session.cursor
