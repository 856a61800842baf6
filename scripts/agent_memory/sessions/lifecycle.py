"""What each event of a host's session does. Imports wait until they are needed: a prompt must be quick."""

from __future__ import annotations

import os

from .. import clock
from ..briefing import due as owed
from ..errors import Failure, explain
from ..store.context import Context
from ..store.files import Busy
from ..store.layout import SESSIONS
from ..text import MAX_QUERY, clip
from ..value import TYPE_CHECKING, replace
from . import ledger, log, logs, prompts, registry
from .events import (
    AFTER_COMPACTION,
    BEFORE_COMPACTION,
    END,
    PROMPT,
    RESET,
    START,
    SUBAGENT_START,
    TURN_END,
    Event,
    Host,
)
from .registry import Session

if TYPE_CHECKING:
    from typing import Callable

    from .events import ReadTranscript


_RECENT_SESSIONS = 8


class Lifecycle:
    def __init__(self, read_transcript: ReadTranscript, problems: list[str]) -> None:
        self._read_transcript = read_transcript
        self._problems = problems  # What went wrong without stopping the hook.
        self.topics: list[str] = []  # Of the turns that were logged.
        self.written: set[str] = set()  # The files that they went into, if those are searched.

    def handle(self, context: Context, host: Host, event: Event) -> str:
        """Returns the text to inject."""
        if event.incognito or event.automated:
            _pass_automated(context, event)
            return ""
        if event.subagent:
            from ..recall import injection
            from . import subagents

            if seed := subagents.handle(context, host, event, self._read_transcript):
                self._if_possible(context, lambda: injection.log(context, SUBAGENT_START, seed, {}))
            return "" if context.store.is_upgrading else seed
        if event.kind in (START, PROMPT):
            return self._inject(context, host, event)
        try:
            self._capture(context, host, event)
        except Busy as error:
            cause = str(error).rpartition("; ")[0]
            raise Busy(f"{cause}; what is not saved yet is left for the next hook, or for `import`") from None
        return ""

    def _capture(self, context: Context, host: Host, event: Event) -> None:
        """Capture what is new, then follow the event."""
        from ..briefing import mirror
        from .capture import Capture, wait_for_reply

        if host.writes_late and event.kind == TURN_END:
            wait_for_reply(context, host, event, self._read_transcript)
        mirror.adopt(context)
        with registry.lock(context.store, Session(event.session, context.scope.agent)):
            session = _placed(context, host, event)
            capture = Capture(context, session, self._read_transcript)
            capture.take(event)
            session.status = _status_after(event, session)
            if event.kind == RESET:
                capture.reset()
            if event.kind == BEFORE_COMPACTION:
                session.fresh_context = False
            elif event.kind in (AFTER_COMPACTION, RESET):
                _follow_context(context, host, event, session)
            registry.save(context.store, session)
        self.topics += [block.topic for block in capture.blocks]
        self.written.update(file for file in capture.written if file.startswith(SESSIONS))
        reading = capture.reading
        if reading.problem and event.kind == TURN_END and (host.promises_transcript or reading.is_unknown):
            self._problems.append(reading.problem)
        capture.publish()

    def _inject(self, context: Context, host: Host, event: Event) -> str:
        """Where a session's start and its first prompt run side by side, the one that gets the lock first briefs."""
        prompt = clip(event.prompt, MAX_QUERY) if event.kind == PROMPT else ""
        speaks = (bool(prompt) or (event.kind == START and host.injects_at_start)) and not context.store.is_upgrading
        if speaks:
            self._if_possible(context, lambda: self._look_back(context, host, event, prompt))
        own = Session(event.session, context.scope.agent)
        if not self._if_possible(context, lambda: registry.lock(context.store, own).__enter__()):
            return self._compose(context, host, event, _placed(context, host, event), prompt) if speaks else ""
        try:
            session = _placed(context, host, event)
            if event.source == "startup" and session.status and not host.awaits_start:
                return ""
            text = self._compose(context, host, event, session, prompt, speaks)
            if prompt:
                registry.note_prompt(context, session, prompt)
            self._if_possible(context, lambda: registry.save(context.store, session))
        finally:
            registry.lock(context.store, own).__exit__()
        return text

    def _compose(
        self, context: Context, host: Host, event: Event, session: Session, prompt: str, speaks: bool = True
    ) -> str:
        from ..recall import block, injection

        if not session.status and event.source in ("startup", "clear", "fork"):
            session.cursor, session.read_to = 0, -1 if event.source == "fork" else 0
        _follow_context(context, host, event, session)
        session.status = session.status or registry.IDLE
        if not speaks:
            return ""
        text, notes = injection.compose(context, host, event, session, prompt)
        if (fitted := block.within(text, host.cap, host.counts_bytes)) != text:
            text, session.injected = fitted, []
        self._if_possible(context, lambda: injection.log(context, event.kind, text, notes))
        return text

    def _if_possible(self, context: Context, write: Callable[[], None]) -> bool:
        """The answer is still good when the store cannot be written, and must not wait for it twice."""
        try:
            write()
        except (Failure, OSError) as error:
            context.store.lock.patience = 0
            if not (self._problems and isinstance(error, Busy)) and explain(error) not in self._problems:
                self._problems.append(explain(error))
            return False
        return True

    def _look_back(self, context: Context, host: Host, event: Event, prompt: str) -> None:
        """Before a briefing, capture what recent sessions left unread."""
        session = registry.load(context.store, context.scope.agent, event.session)
        if owed.owed_after(event, session, host) in (owed.NOTHING, owed.RESULTS):
            return
        # The host may have emptied the context without telling of a reset.
        emptied = event.empty_context and bool(session.status) and not (session.fresh_context or _is_owed(session))
        behind = _unread(context, host, session.name)
        # An undo may have erased turns since, or begun another transcript.
        has_moved = event.transcript not in ("", session.transcript)
        may_be_undone = event.source == "resume" and bool(session.transcript) and (host.erases or has_moved)
        is_behind = may_be_undone or ((not prompt or prompts.names_no_topic(prompt)) and _has_unread(session))
        is_beside_a_prompt = not (prompt or host.awaits_start)
        if emptied or (may_be_undone and host.erases if is_beside_a_prompt else is_behind):
            behind.append(session.name)
        for name in behind:
            from .capture import EMPTIED, UNDER_WAY, recover

            mode = EMPTIED if emptied else UNDER_WAY if is_beside_a_prompt else ""
            recover(context, name, self._read_transcript, *((mode, event.transcript) if name == session.name else ()))


def _is_owed(session: Session) -> bool:
    return session.due not in (owed.NOTHING, owed.RESULTS)


def _status_after(event: Event, session: Session) -> str:
    if event.kind == END:
        return registry.EXITED if session.is_busy or session.status == registry.IDLE else session.status
    ends_a_turn = session.is_busy and event.kind not in (BEFORE_COMPACTION, AFTER_COMPACTION)
    return registry.IDLE if ends_a_turn else session.status or registry.IDLE


def stand_aside(context: Context, host: Host, event: Event, read_transcript: ReadTranscript) -> None:
    """Memory is off here. The session is noted, and so is each of its turns, which a fork would tell again."""
    from .novelty import marks_of

    if event.incognito:
        return
    name, turns = event.parent or event.session, event.history[-1:] if event.ending else []
    if event.transcript and event.kind != START and not event.subagent:
        turns = read_transcript(host.name, event.transcript, -1).turns
    ledger.leave_out(
        [ledger.mark_of_session(host.name, name), *(mark for turn in turns for mark in marks_of(turn).all)]
    )
    session = registry.load(context.store, context.scope.agent, event.session)
    if session.status and session.paused != registry.PAUSED_EARLIER:
        with registry.lock(context.store, session):
            path = registry.path_of(context.store, session.agent, session.name)
            registry.rewrite(path, vars(replace(session, paused=registry.PAUSED_EARLIER, withheld=True, prompts=[])))


def _pass_automated(context: Context, event: Event) -> None:
    """A later turn replays an automated one as history, with no sign that the host started it."""
    ended = event.kind == TURN_END and bool(event.history) and not (event.subagent or event.incognito)
    if ended and registry.load(context.store, context.scope.agent, event.session).status:
        from .novelty import marks_of

        ledger.add_turns(context.store, [marks_of(event.history[-1]).all])


def _placed(context: Context, host: Host, event: Event) -> Session:
    session = registry.load(context.store, context.scope.agent, event.session)
    begins = event.source in ("startup", "clear") or event.empty_context
    if not (session.status or begins or session.paused):
        if ledger.is_left_out(ledger.mark_of_session(host.name, session.name)):
            session.paused, session.withheld = registry.PAUSED_EARLIER, True
        elif context.settings.sources["active"] != "default":
            session.paused = registry.UNSEEN
    session.host, session.route = host.name, event.route or session.route
    session.cwd = event.cwd or event.workspace or session.cwd or context.cwd
    session.move_to(event.transcript)
    return session


def _follow_context(context: Context, host: Host, event: Event, session: Session) -> None:
    """When the model has lost what it had, earlier turns and injected passages may be recalled again."""
    due = owed.owed_after(event, session, host)
    if owed.begins_context(event, session, host):
        goes_on = due == owed.COMPACTED
        session.injected = [prompts.SUBJECT] if goes_on and prompts.SUBJECT in session.injected else []
        session.fresh_context, session.log = True, session.log if goes_on else logs.name_of(session.log)
        if session.status or event.empty_context:  # Its name may be that of an imported session.
            _mark_context_start(context, event, session)
    elif not (session.status or host.injects_at_start):  # One name lasts through resets that we never heard of.
        session.context_start = f"{SESSIONS}/{clock.today()}/"
    session.due = due


def _mark_context_start(context: Context, event: Event, session: Session) -> None:
    shelf, key = logs.Logs(context), registry.key_for(context, session.name)
    searched = [file for file in shelf.of_session(key) if file.startswith(SESSIONS)]
    last = next((file for file in reversed(searched) if f"\n{log.TOPIC}" in shelf.text(file)), "")
    session.context_start = registry.place_in_log(last, shelf.text(last).rstrip().count("\n") + 2) if last else ""
    if searched and event.empty_context and not session.status:  # What was known of it has been pruned.
        session.log = logs.further_name(key, clock.stamp())


def _unread(context: Context, host: Host, asking: str) -> list[str]:
    """The other sessions of this worktree that have unread turns, oldest first. Usually there is none."""
    checkout = context.checkout()
    # Capture may be off for this session alone, which must not cost another its turns.
    recent = registry.recent(context, _RECENT_SESSIONS) if context.settings.on("autoExtract") else ()
    others = [other for other in recent if other.name != asking]
    # No hook tells of an undo, and the last session may have ended with one.
    erasing = [
        other for other in others[:1] if host.erases and (other.host, other.status) == (host.name, registry.IDLE)
    ]
    behind = [other for other in others if other in erasing or _has_unread(other)]
    return [other.name for other in reversed(behind) if other.worktree == (checkout.worktree if checkout else "")]


def _has_unread(session: Session) -> bool:
    if any(session.prompts):
        return True
    if session.has_ended or session.read_to < 0 or not os.path.isfile(session.transcript):
        return False
    return bool(session.prompt_at) and os.path.getsize(session.transcript) > session.read_to
