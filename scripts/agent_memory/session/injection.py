"""What a hook puts in front of the model, inside the host's cap."""

from __future__ import annotations

from ..formats import block
from ..formats.sessions import Session
from ..language import prompts, questions
from ..store.memory import Memory
from ..store.settings import PAUSED
from ..value import TYPE_CHECKING
from .events import Event, Host

if TYPE_CHECKING:
    from .events import Review

_WORDS_OF_A_COMMAND = 3


def compose(
    memory: Memory, host: Host, event: Event, session: Session, prompt: str, review: Review
) -> tuple[str, dict[str, str]]:
    """What the session is owed, then the notes that bear on the prompt. Also those notes, as the log has them."""
    parts = [PAUSED] if memory.settings.paused and PAUSED not in session.injected else []
    session.injected += parts if host.keeps_injections else []
    if session.due or session.has_results:
        from .opening import opening

        for_recall = min(host.cap // 3, memory.settings.number("recallBudget")) if prompt else 0
        parts += opening(memory, host, event, session, host.cap - for_recall - sum(len(part) + 1 for part in parts))
    budget = min(memory.settings.number("recallBudget") - block.OVERHEAD, block.room(host.cap, parts))
    wanted = memory.settings.on("relevanceInjection") and memory.settings.number("maxRelevanceItems") and budget > 0
    bare_command = prompt.startswith("/") and len(prompt.split()) <= _WORDS_OF_A_COMMAND  # It finds only its own uses.
    if not (prompt and wanted) or bare_command:
        return block.wrap(parts), {}
    if questions.asks_for_review(prompt) and (answer := review(memory, prompt, budget)):
        return block.wrap([*parts, answer]), {}
    names_anything = prompts.names_anything(prompt)
    if not (names_anything or (session.failing and prompts.speaks_of_trouble(prompt))):
        return block.wrap(parts), {}
    from .unasked import recalled

    found = recalled(memory, host, session, prompt, names_anything, "\n".join(parts), budget)
    return block.wrap([*parts, found.text]), {
        hit.id: "" if hit.document.id else hit.document.file for hit in found.hits
    }
