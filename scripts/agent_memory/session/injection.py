"""What a hook puts in front of the model, inside the host's cap."""

from __future__ import annotations

import os

from ..formats import block, sessions
from ..formats.document import RECORD_ROLES, TOOL_CALLS, Document
from ..formats.sessions import Session
from ..store.layout import is_global, is_in_place
from ..store.memory import Memory
from ..store.settings import PAUSED
from ..text.essence import essence_key
from ..value import TYPE_CHECKING
from .events import Event, Host

if TYPE_CHECKING:
    from ..search.passage import Passage

_LOADED_WHOLE = 16_000  # Bytes. A host cuts a longer MEMORY.md, so recall must cover it.
_REMEMBERED_PASSAGES = 2000
_WORDS_OF_A_COMMAND = 3


def compose(memory: Memory, host: Host, event: Event, session: Session, prompt: str) -> str:
    """What the session is owed, then the notes that bear on the prompt."""
    parts = [PAUSED] if memory.settings.paused and PAUSED not in session.injected else []
    session.injected += parts if host.keeps_injections else []
    if session.due or session.has_results:
        from .opening import opening

        for_recall = min(host.cap // 3, memory.settings.number("recallBudget")) if prompt else 0
        parts += opening(memory, host, event, session, host.cap - for_recall - sum(len(part) + 1 for part in parts))
    bare_command = prompt.startswith("/") and len(prompt.split()) <= _WORDS_OF_A_COMMAND
    if prompt and not bare_command:  # Its name would only find its earlier uses.
        parts.append(_recalled(memory, host, session, prompt, parts))
    return block.wrap(parts)


def _recalled(memory: Memory, host: Host, session: Session, prompt: str, parts: list[str]) -> str:
    """Recall, leaving out what the model already has."""
    from ..notes import recall

    budget = min(memory.settings.number("recallBudget") - block.OVERHEAD, block.room(host.cap, parts))
    most = memory.settings.number("maxRelevanceItems")
    if not (memory.settings.on("relevanceInjection") and most and budget > 0):
        return ""
    key = sessions.key_for(memory, session.name)
    loaded = _loaded_by_host(memory, host)
    injected, given = set(session.injected), "\n".join(parts)

    def unwanted(document: Document, passage: Passage) -> bool:
        if passage.fingerprint in injected or document.file == loaded or _host_loads(memory, host, document.file):
            return True
        if is_global(document.file) and passage.text in given:
            return True
        if document.role in RECORD_ROLES:  # The record has its own way in, and the logs have its words.
            return document.owner.agent != ""
        if document.role != "session":
            return key in document.file
        if passage.heading == TOOL_CALLS:  # Paths and commands share words with any prompt. A search finds them.
            return True
        if injected and essence_key(passage.text.rpartition("\n")[2]) in injected:
            return True
        return key in document.file and (document.file, passage.line) >= (session.context_file, session.context_line)

    found = recall.passages(memory, prompt, budget, most, given, unwanted, gated=True)
    if host.keeps_injections:
        session.injected = (session.injected + [hit.passage.fingerprint for hit in found.hits])[-_REMEMBERED_PASSAGES:]
    return found.text


def _host_loads(memory: Memory, host: Host, file: str) -> bool:
    if not (host.loads and is_in_place(file)) or is_global(file):
        return False
    from fnmatch import fnmatchcase

    path = memory.store.path(file).replace(os.sep, "/")
    return any(fnmatchcase(path, pattern) for pattern in host.loads)


def _loaded_by_host(memory: Memory, host: Host) -> str:
    curated = memory.store.curated_file()
    path = memory.store.path(curated)
    return curated if host.loads_curated and os.path.exists(path) and os.path.getsize(path) <= _LOADED_WHOLE else ""
