"""What a hook puts in front of the model, inside the host's cap."""

from __future__ import annotations

import os

from ..formats import block, sessions
from ..formats.document import Document
from ..formats.sessions import Session
from ..language import prompts
from ..notes import recall
from ..store import faults
from ..store.memory import Memory
from ..text import clock
from ..text.strings import fingerprint, one_line
from ..value import TYPE_CHECKING
from .events import Host

if TYPE_CHECKING:
    from ..search.passage import Passage

_STATE_BUDGET = 4000
_LOADED_WHOLE = 16_000  # Bytes. A host cuts a longer MEMORY.md, so recall must cover it.


def opening(memory: Memory, host: Host, session: Session, occasion: str, prompt: str, budget: int) -> list[str]:
    """The parts given at a "start", after a "compaction", at "half" the window, or on "request"."""
    from ..work import resume
    from . import context

    parts = [_fault_notice(memory)] if occasion != "request" and not memory.scope.chat else []
    recapped = occasion in ("compaction", "half") and memory.settings.on("enabled")
    if occasion != "half":
        room = min(_STATE_BUDGET, block.room(budget, parts))
        parts.insert(0, resume.briefing(memory, session, room, conversation=not (recapped and session.logs)))
        looks_back = prompts.is_resuming(prompt) or prompts.is_about_memory(prompt) if prompt else occasion != "request"
        parts += _unanswered(memory, session) if looks_back else []
    curated = occasion in ("start", "compaction") and not host.loads_curated and not memory.scope.chat
    if recapped:
        room = block.room(budget, parts)
        parts.append(resume.recap(memory, session, room * 2 // 3 if curated else room, parts[0] if parts else ""))
    if host.keeps_injections:  # So that recall does not repeat these lines from the logs.
        lines = [line for part in parts for line in part.split("\n")]
        session.injected += [fingerprint(text) for line in lines for text in (line, line.partition(": ")[2]) if text]
    if curated:
        loaded, fingerprints = context.standing(memory, block.room(budget, parts))
        parts += loaded
        session.injected += fingerprints
    return parts


def _fault_notice(memory: Memory) -> str:
    new = [fault for fault in faults.load(memory.store) if not fault.reported]
    if not new:
        return ""
    faults.mark(memory.store, "reported")
    latest = block.inline(one_line(f"{new[-1].hook}: {new[-1].message}", 300))
    return f"Memory hooks had {len(new)} fault(s); work may be unsaved, and `doctor` says more. Latest, {latest}"


def _unanswered(memory: Memory, session: Session) -> list[str]:
    """A crash in the middle of a turn leaves a request that capture never saw."""
    from ..work import work
    from . import cleaning

    place = memory.scope.agent, memory.scope.chat, work.worktree_of(memory)
    latest = [each for each in sessions.recent(memory.store, 4) if (each.agent, each.chat, each.worktree) == place]
    for each in [session] if session.prompt else [other for other in latest if other.name != session.name][:1]:
        if each.prompt and not prompts.names_no_topic(each.prompt) and clock.hours_since(each.prompt_at) < 72:
            session.unanswered = cleaning.spoken(each.prompt)
            return [f"Asked {clock.age(each.prompt_at)}, with no answer recorded: {_brief(session.unanswered)}"]
    if session.unanswered and not any(each.unfinished for each in work.states_here(memory)):
        return [f"Asked earlier, with no answer recorded: {_brief(session.unanswered)}"]
    return []


def _brief(request: str) -> str:
    return block.inline(one_line(request, 400))


def on_prompt(memory: Memory, host: Host, session: Session, prompt: str, parts: list[str]) -> str:
    """Recall, leaving out what the model already has."""
    key = sessions.key_for(memory, session.name)
    curated = memory.store.curated_file()
    path = memory.store.path(curated)
    loaded = curated if host.loads_curated and os.path.exists(path) and os.path.getsize(path) <= _LOADED_WHOLE else ""
    injected = set(session.injected)

    def in_context(document: Document, passage: Passage) -> bool:
        if passage.fingerprint in injected or document.file == loaded:
            return True
        if document.role in ("state", "archive"):  # The state has its own way in, and the logs have its words.
            return document.owner.agent != ""
        if document.role == "session" and injected and fingerprint(passage.text.rpartition("\n")[2]) in injected:
            return True
        if key not in document.file:
            return False
        return document.role != "session" or (document.file, passage.line) >= (
            session.context_file,
            session.context_line,
        )

    budget = min(memory.settings.number("recallBudget") - block.OVERHEAD, block.room(host.cap, parts))
    most = memory.settings.number("maxRelevanceItems")
    if not (memory.settings.on("relevanceInjection") and most and budget > 0):
        return ""
    found = recall.passages(memory, prompt, budget, most, "\n".join(parts), in_context, gated=True)
    if host.keeps_injections:
        session.injected = (session.injected + [hit.passage.fingerprint for hit in found.hits])[-2000:]
    return found.text
