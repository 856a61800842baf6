"""After a reset a session goes on in a new record, since on some hosts it keeps its name."""

from __future__ import annotations

import os

from ..formats import sessions
from ..formats.record import DONE
from ..formats.sessions import Session
from ..work import records
from ..work.board import Board


def reset(board: Board, session: Session) -> None:
    cleared = board.for_session(session) or board.latest()
    if cleared and cleared.status != DONE and board.memory.settings.on("archiveOnNew"):
        board.archive(cleared)
    leave_record(board, session)
    session.ended, session.prompt_at = sessions.RESET, board.next_stamp()


def leave_record(board: Board, session: Session) -> None:
    own = records.own_file(board.memory, session)
    if board.get(own):
        session.offered = own
        session.record = records.file_for(board.memory, f"{session.name} {os.urandom(4).hex()}")
    session.todos, session.latest, session.withheld = {}, [], False
