"""Recall on a prompt: in the light of what the session is doing, and without what its model already has."""

from __future__ import annotations

import os
from functools import partial

from ..search.document import RECORD_ROLES, Document, Passage
from ..sessions import prompts, registry
from ..sessions.events import Host
from ..sessions.registry import Session
from ..store.context import Context
from ..store.layout import is_global, is_in_place
from ..text import essence_key
from ..value import TYPE_CHECKING
from . import task
from .gate import Situation, relevant
from .staleness import Surroundings
from .task import Recalled

if TYPE_CHECKING:
    from ..sessions.log import LoggedTurn

_LOADED_WHOLE = 16_000  # Bytes. A host cuts a longer MEMORY.md, so recall must cover it.
_REMEMBERED_PASSAGES = 2000
_LATEST_TURNS = 3


def recalled(
    context: Context, host: Host, session: Session, prompt: str, names_anything: bool, given: str, budget: int
) -> Recalled:
    """`given` is the rest of the block."""
    key = registry.key_for(context, session.name)
    loaded = _loaded_by_host(context, host)
    injected = set(session.injected)

    def unwanted(document: Document, passage: Passage) -> bool:
        if passage.fingerprint in injected or document.file == loaded or _host_loads(context, host, document.file):
            return True
        if is_global(document.file) and passage.text in given:
            return True
        if document.role in RECORD_ROLES:  # The record has its own way in, and the logs have its words.
            return document.owner.agent != ""
        if document.role != "session":
            return key in document.file
        _, has_more_lines, last_line = passage.text.rpartition("\n")
        if injected and has_more_lines and essence_key(last_line) in injected:
            return True
        return key in document.file and (document.file, passage.line) >= (session.context_file, session.context_line)

    def ask(text: str, situation: Situation) -> Recalled:
        most = context.settings.number("maxRelevanceItems")
        return task.passages(context, text, budget, most, given, unwanted, partial(relevant, situation))

    turns = Surroundings(context).turns(session.log)[-_LATEST_TURNS:] if session.log else []
    found = Recalled()
    if names_anything:
        files = {path for turn in turns for path in turn.edited + turn.read}
        found = ask(prompt, Situation(not session.has_subject, files))
        session.has_subject = True
    if not found.text and session.failing and prompts.speaks_of_trouble(prompt) and (error := _last_error(turns)):
        found = ask(error, Situation())
    if host.keeps_injections:
        session.injected = (session.injected + [hit.passage.fingerprint for hit in found.hits])[-_REMEMBERED_PASSAGES:]
    return found


def _last_error(turns: list[LoggedTurn]) -> str:
    """Without its command, which finds every earlier run."""
    return next((turn.failure.partition(" → ")[2] for turn in reversed(turns) if turn.failure), "")


def _host_loads(context: Context, host: Host, file: str) -> bool:
    if not (host.loads and is_in_place(file)) or is_global(file):
        return False
    from fnmatch import fnmatchcase

    path = context.store.path(file).replace(os.sep, "/")
    return any(fnmatchcase(path, pattern) for pattern in host.loads)


def _loaded_by_host(context: Context, host: Host) -> str:
    curated = context.store.curated_file()
    path = context.store.path(curated)
    return curated if host.loads_curated and os.path.exists(path) and os.path.getsize(path) <= _LOADED_WHOLE else ""
