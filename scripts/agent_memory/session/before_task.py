"""What an agent is given when it asks before a task: the work state, then the notes."""

from __future__ import annotations

import os

from ..formats import block
from ..formats.document import WRITTEN_ROLES
from ..language import prompts, questions
from ..notes.recall import Recalled, passages
from ..search.query import check_length
from ..store.layout import MIRROR, STATES
from ..store.memory import Memory
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from .events import Review

BUDGET = 4000
_SHARES_OF_NO_TOPIC = 3  # For a task with no topic, notes get one part in this many, and the briefing the rest.


def before_task(
    memory: Memory, task: str, budget: int = BUDGET, most_files: int = 0, review: Review | None = None
) -> Recalled:
    """Empty when there is nothing to say."""
    check_length(task)
    if prompts.is_bare_acknowledgement(task):
        return Recalled()
    if review and questions.asks_for_review(task) and (answer := review(memory, task, block.room(budget, []))):
        state = _work_state(memory, task, block.room(budget, [answer]))
        return Recalled(block.wrap([state, answer]), [], state)
    if prompts.names_no_topic(task):  # "Retry" asks for the briefing, and may be what a note is about, too.
        room = block.room(budget, []) // _SHARES_OF_NO_TOPIC
        found = passages(memory, task, room, most_files, skip=lambda document, _: document.role not in WRITTEN_ROLES)
        state = _work_state(memory, task, block.room(budget, [found.text]))
    else:
        state = _work_state(memory, task, block.room(budget, []))
        found = passages(memory, task, block.room(budget, [state]), most_files, known=state)
    return Recalled(block.wrap([state, found.text]), found.hits, state)


def _work_state(memory: Memory, task: str, room: int) -> str:
    """A task with a subject of its own hears only of work that is still open, and leaves room for notes."""
    if not any(os.path.exists(memory.store.path(name)) for name in (STATES, MIRROR)):
        return ""  # A store without work spares the imports.
    from ..work.briefing import briefing
    from ..work.records import Records
    from ..work.telling import Occasion

    records = Records(memory)
    lead = records.latest()
    if prompts.names_no_topic(task):
        return briefing(records, lead, room, Occasion())
    if prompts.has_subject(task):
        return briefing(records, lead if lead and lead.unfinished else None, room // 2, Occasion(conversation=False))
    return briefing(records, lead, room // 2, Occasion(brief=True))
