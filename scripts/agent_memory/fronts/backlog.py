"""A command or tool first takes up the turns that hooks left waiting, since no further hook may come."""

from __future__ import annotations

from ..errors import Failure, explain
from ..store import files
from ..store.layout import WAITING
from ..store.lock import Busy
from ..store.memory import Memory


def take_up(memory: Memory, wait: bool = False) -> None:
    """Without `wait`, a reader never stands in line for the lock."""
    if not files.names_in(memory.store.local(WAITING)):
        return
    from ..hosts import read_transcript
    from ..reports.review import answer
    from ..session.lifecycle import Lifecycle

    lock = memory.store.lock
    problems: list[str] = []
    patience = lock.patience
    lock.patience = patience if wait else 0
    try:
        Lifecycle(read_transcript, answer, problems).take_up_waiting(memory)
    except Busy:
        pass  # The next command or hook has its turn.
    except (Failure, OSError) as error:
        problems.append(f"a turn still waits to be saved: {explain(error)}")
    finally:
        lock.patience = patience
    for problem in problems:
        memory.warn(problem)
