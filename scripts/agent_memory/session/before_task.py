"""What an agent is given when it asks before a task: the work state, then the notes."""

from __future__ import annotations

import os

from ..formats import block
from ..language import prompts
from ..notes.recall import Recalled, passages
from ..search.query import check_length
from ..store.layout import MIRROR, STATES
from ..store.memory import Memory

BUDGET = 4000


def before_task(memory: Memory, task: str, budget: int = BUDGET, most_files: int = 0) -> Recalled:
    """The work state, then the passages, as one block. Empty when there is nothing to say."""
    check_length(task)
    if prompts.is_acknowledgement(task) and not prompts.is_resuming(task):
        return Recalled()
    state = ""
    if any(os.path.exists(memory.store.path(name)) for name in (STATES, MIRROR)):
        from ..work import resume  # A store without work state spares the import.

        whole = prompts.is_resuming(task) or prompts.is_about_memory(task)
        state = resume.briefing(memory, None, block.room(budget, []) // (1 if prompts.is_resuming(task) else 2), whole)
    found = passages(memory, task, block.room(budget, [state]), most_files, known=state)
    return Recalled(block.wrap([state, found.text]), found.hits, state)
