"""Waiting for a host that tells of a turn's end a moment before it has written that to its transcript."""

from __future__ import annotations

import os
import time

from ..formats import sessions
from ..store.memory import Memory
from ..value import TYPE_CHECKING
from .events import Event, Host

if TYPE_CHECKING:
    from .events import ReadTranscript

_PATIENCE_SECONDS = 1.0
_RETRY_SECONDS = 0.025


def wait_for_reply(memory: Memory, host: Host, event: Event, read_transcript: ReadTranscript) -> None:
    """A first turn may end before the file is made. What comes too late is read at the next event."""
    cursor = sessions.load(memory.store, memory.scope.agent, event.session).cursor
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while os.path.isdir(os.path.dirname(event.transcript)) and time.monotonic() < deadline:
        turns = read_transcript(host.name, event.transcript, cursor, -1).turns
        if turns and (turns[-1].answered or turns[-1].error or turns[-1].interrupted):
            return
        time.sleep(_RETRY_SECONDS)
