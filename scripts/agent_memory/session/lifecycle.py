"""What each event of a host's session does. Imports wait until they are needed: a prompt must be quick."""

from __future__ import annotations

from ..errors import Failure, explain
from ..formats import block, sessions
from ..formats.sessions import Session
from ..language import prompts
from ..store import files
from ..store.layout import WAITING
from ..store.memory import Memory
from ..store.stamps import next_stamp
from ..text import clock
from ..text.strings import clip
from ..value import TYPE_CHECKING
from . import owed
from .events import AFTER_COMPACTION, BEFORE_COMPACTION, END, PROMPT, RESET, START, TURN_END, Event, Host

if TYPE_CHECKING:
    from typing import Callable

    from .events import ReadTranscript

_PROMPT_LENGTH = 6000
_MOST_INTERRUPTED = 20
_MOST_PASSED = 20


class Lifecycle:
    def __init__(self, read_transcript: ReadTranscript, problems: list[str]) -> None:
        self._read_transcript = read_transcript
        self._problems = problems  # What went wrong without stopping the hook.
        self.topics: list[str] = []  # Of the turns that were logged.
        self.written: set[str] = set()  # The files that they went into.

    def handle(self, memory: Memory, host: Host, event: Event) -> str:
        """Returns the text to inject."""
        if event.incognito:
            return ""
        if event.automated:
            _pass_over(memory, event)
        elif event.subagent:
            from . import subagents

            return subagents.handle(memory, host, event, self._read_transcript)
        elif event.kind in (START, PROMPT):
            return self._inject(memory, host, event)
        else:
            self._keep_or_leave(memory, host, event)
        return ""

    def _keep_or_leave(self, memory: Memory, host: Host, event: Event) -> None:
        lock = memory.store.writing()
        try:
            lock.__enter__()
        except Failure as busy:
            from . import waiting

            waiting.leave(memory, host, event, sessions.load(memory.store, memory.scope.agent, event.session).ignoring)
            raise Failure(f"{str(busy).rpartition('; ')[0]}; the turn is kept for the next hook") from None
        try:
            self._keep_waiting(memory)
            self._keep(memory, host, event)
        finally:
            lock.__exit__()

    def _keep_waiting(self, memory: Memory) -> None:
        if files.names_in(memory.store.local(WAITING)):
            from . import waiting

            with memory.store.writing():
                self._problems += waiting.hand_over(memory, self._keep)

    def _keep(self, memory: Memory, host: Host, event: Event) -> None:
        """Capture what is new, then follow the event. Hold the lock."""
        from ..work.board import Board
        from .capture import Capture

        session = _load(memory, host, event)
        with Board(memory) as board:
            capture = Capture(board, session)
            capture.take(event, self._read_transcript)
            if event.kind == RESET:
                from .resets import reset

                reset(board, session)
        self.topics += capture.topics
        self.written.update(capture.written, board.written)
        if capture.problem and event.kind == TURN_END and host.promises_transcript:
            self._problems.append(capture.problem)
        session.started = session.started or event.kind != END
        if event.kind == BEFORE_COMPACTION:
            session.fresh_context = False
        elif event.kind in (AFTER_COMPACTION, RESET):
            _follow_context(memory, host, event, session)
        if event.kind == END:
            session.ended = session.ended or sessions.EXITED
        session.busy = session.busy and event.kind in (BEFORE_COMPACTION, AFTER_COMPACTION)
        sessions.save(memory.store, session)

    def _inject(self, memory: Memory, host: Host, event: Event) -> str:
        from ..search.query import MAX_LENGTH
        from . import injection

        self._if_possible(memory, lambda: self._keep_waiting(memory))
        session = _load(memory, host, event)
        if not session.started and event.source in ("startup", "clear", "fork"):
            session.cursor, session.began_empty = 0, event.source != "fork"
        if event.empty_context and session.started and not session.fresh_context and session.due == owed.NOTHING:
            self._if_possible(memory, lambda: self._start_again(memory, session))
        _follow_context(memory, host, event, session)
        session.started = True
        prompt = clip(event.prompt, MAX_LENGTH) if event.kind == PROMPT else ""
        text = ""
        if prompt or (event.kind == START and host.injects_at_start):
            if session.due:
                looks_back = not prompt or prompts.names_no_topic(prompt)
                self._if_possible(memory, lambda: self._recover(memory, session, itself=looks_back))
            text = injection.compose(memory, host, event, session, prompt)
        if host.counts_bytes and (fitted := block.within_bytes(text, host.cap)) != text:
            text, session.injected = fitted, []
        if prompt:
            _note_prompt(memory, session, prompt)
        self._if_possible(memory, lambda: _save(memory, session))
        return text

    def _if_possible(self, memory: Memory, write: Callable[[], None]) -> None:
        """The answer is still good when the store cannot be written, and must not wait for it twice."""
        try:
            write()
        except (Failure, OSError) as error:
            memory.store.lock.patience = 0
            if explain(error) not in self._problems:
                self._problems.append(explain(error))

    def _recover(self, memory: Memory, session: Session, itself: bool) -> None:
        from .recovery import recover

        recover(memory, session, self._read_transcript, itself)

    def _start_again(self, memory: Memory, session: Session) -> None:
        """The host has emptied the context without telling of a reset."""
        from ..work.board import Board
        from .resets import leave_record

        self._recover(memory, session, itself=True)
        with Board(memory) as board:
            leave_record(board, session)


def _load(memory: Memory, host: Host, event: Event) -> Session:
    session = sessions.load(memory.store, memory.scope.agent, event.session)
    checkout = memory.checkout()
    session.host, session.chat = host.name, memory.scope.chat
    session.worktree = checkout.worktree if checkout else ""
    session.route = event.route or session.route
    session.cwd = event.cwd or event.workspace or session.cwd
    if event.transcript and event.transcript != session.transcript:
        session.cursor = -1 if session.transcript else session.cursor
        session.transcript = event.transcript
    return session


def _save(memory: Memory, session: Session) -> None:
    with memory.store.writing():
        sessions.save(memory.store, session)


def _follow_context(memory: Memory, host: Host, event: Event, session: Session) -> None:
    """When the model has lost what it had, earlier turns and injected passages may be recalled again."""
    due = owed.owed_after(event, session, host)
    if owed.begins_context(event, session, host):
        session.injected, session.passed_half, session.fresh_context = [], False, True
        if session.started:
            from ..formats import session_log

            key = sessions.key_for(memory, session.name)
            session.context_file, session.context_line = session_log.next_line(memory.store, key, clock.today())
    session.due = due


def _note_prompt(memory: Memory, session: Session, prompt: str) -> None:
    """It waits here until its turn is captured, so that neither a crash nor Esc loses it."""
    from ..text.masking import storable

    session.ignoring = memory.settings.ignores(prompt)
    session.withheld = session.withheld or session.ignoring or "<private" in prompt.lower()
    kept = (
        clip(storable(prompt).strip(), _PROMPT_LENGTH)
        if memory.settings.on("autoExtract") and not session.ignoring
        else ""
    )
    if session.prompt not in ("", kept):
        session.interrupted = [*session.interrupted, session.prompt][-_MOST_INTERRUPTED:]
    session.prompt, session.prompt_at = kept, next_stamp(memory)
    session.busy, session.fresh_context, session.ended = True, False, ""


def _pass_over(memory: Memory, event: Event) -> None:
    """A later turn replays an automated one as history, with no sign that the host started it."""
    if event.kind != TURN_END or not event.history:
        return
    if sessions.load(memory.store, memory.scope.agent, event.session).started:
        from .unseen import marks_of

        with memory.store.writing():
            session = sessions.load(memory.store, memory.scope.agent, event.session)
            session.passed = [*session.passed, marks_of(event.history[-1])[0]][-_MOST_PASSED:]
            sessions.save(memory.store, session)
