"""Reading recent sessions to their end, in case one crashed in the middle of a turn."""

from __future__ import annotations

import os

from ..formats import sessions
from ..formats.sessions import Session
from ..store.alarm import Grace
from ..store.memory import Memory
from ..value import TYPE_CHECKING, replace
from .events import START, Event

if TYPE_CHECKING:
    from .events import ReadTranscript

_RECENT_SESSIONS = 8


def unread(memory: Memory, asking: str, itself: bool) -> list[Session]:
    """The sessions of this worktree that have unread turns, oldest first. Usually there is none."""
    checkout = memory.checkout()
    worktree = checkout.worktree if checkout else ""
    # Capture may be off for this session alone, which must not cost another its turns.
    recent = sessions.recent(memory, _RECENT_SESSIONS) if memory.settings.on("autoExtract") else ()
    found = [other for other in recent if other.name != asking and other.worktree == worktree][::-1]
    if itself:
        found.append(sessions.load(memory.store, memory.scope.agent, asking))
    return list(filter(_has_unread, found))


def recover(memory: Memory, behind: list[Session], read_transcript: ReadTranscript) -> None:
    """Each turn goes into its own session's record. Hold the lock."""
    from ..work.board import Board
    from .capture import Capture

    for session in behind:
        with Grace():
            with Board(memory) as board:
                Capture(board, session, recovering=True).take(Event(START, session.name), read_transcript)
            sessions.save(memory.store, replace(session, busy=False))


def start_again(memory: Memory, name: str) -> None:
    """The session goes on in a new record. Hold the lock."""
    from ..work.board import Board
    from .resets import leave_record

    session = sessions.load(memory.store, memory.scope.agent, name)
    with Board(memory) as board:
        leave_record(board, session)
    sessions.save(memory.store, session)


def _has_unread(session: Session) -> bool:
    if session.prompt or session.interrupted:
        return True
    if session.ended or session.cursor < 0 or not os.path.isfile(session.transcript):
        return False
    return bool(session.prompt_at) and os.path.getsize(session.transcript) > session.cursor
