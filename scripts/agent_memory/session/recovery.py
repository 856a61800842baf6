"""Reading recent sessions to their end, in case one crashed in the middle of a turn."""

from __future__ import annotations

import os

from ..formats import sessions
from ..formats.sessions import Session
from ..store.memory import Memory
from ..value import TYPE_CHECKING, replace
from .events import START, Event

if TYPE_CHECKING:
    from .events import ReadTranscript

_RECENT_SESSIONS = 8


def recover(memory: Memory, asking: Session, read_transcript: ReadTranscript, itself: bool) -> None:
    """Each turn goes into its own session's record. The caller saves `asking`."""

    def with_unread() -> list[Session]:
        recent = sessions.recent(memory, _RECENT_SESSIONS)
        others = [other for other in recent if other.name != asking.name and other.worktree == asking.worktree]
        return list(filter(_has_unread, [*others[::-1], asking] if itself else others[::-1]))

    if not with_unread():  # The usual case, which needs neither the lock nor the imports.
        return
    from ..work.board import Board
    from .capture import Capture

    with memory.store.writing():
        for session in with_unread():
            with Board(memory) as board:
                Capture(board, session, recovering=True).take(Event(START, session.name), read_transcript)
            if session is not asking:
                sessions.save(memory.store, replace(session, busy=False))


def _has_unread(session: Session) -> bool:
    if session.prompt or session.interrupted:
        return True
    if session.ended or session.cursor < 0 or not os.path.isfile(session.transcript):
        return False
    return bool(session.prompt_at) and os.path.getsize(session.transcript) > session.cursor
