"""What a hook puts in front of the model, inside the host's cap, and the log of it that `stats` reads.

The log stays on this machine, and losing it loses no memory.
"""

from __future__ import annotations

import os

from .. import clock
from ..sessions import prompts
from ..sessions.events import Event, Host
from ..sessions.registry import Session
from ..store import files, jsonfile
from ..store.context import Context
from ..store.layout import Store
from ..store.settings import PAUSED
from ..value import value
from . import block

_WORDS_OF_A_COMMAND = 3

_OLDER, _NEWER = "injected.1.jsonl", "injected.jsonl"
_MOST_BYTES = 500_000  # Of each.


def compose(context: Context, host: Host, event: Event, session: Session, prompt: str) -> tuple[str, dict[str, str]]:
    """What the session is owed, then the notes that bear on the prompt. Also those notes, as the log has them."""
    parts = [PAUSED] if context.settings.paused and PAUSED not in session.injected else []
    session.injected += parts if host.keeps_injections else []
    if session.due:
        from .startup import opening

        for_recall = min(host.cap // 3, context.settings.number("recallBudget")) if prompt else 0
        parts += opening(context, host, event, session, host.cap - for_recall - sum(len(part) + 1 for part in parts))
    budget = min(context.settings.number("recallBudget") - block.OVERHEAD, block.room(host.cap, parts))
    wanted = context.settings.on("relevanceInjection") and context.settings.number("maxRelevanceItems") and budget > 0
    bare_command = prompt.startswith("/") and len(prompt.split()) <= _WORDS_OF_A_COMMAND  # It finds only its own uses.
    if not (prompt and wanted) or bare_command:
        return block.wrap(parts), {}
    if prompts.asks_for_review(prompt):
        from ..summaries import review

        if answer := review.answer(context, prompt, budget):
            return block.wrap([*parts, answer]), {}
    names_anything = prompts.names_anything(prompt)
    if not (names_anything or (session.log and prompts.speaks_of_trouble(prompt))):
        return block.wrap(parts), {}
    from .prompt import recalled

    found = recalled(context, host, session, prompt, names_anything, "\n".join(parts), budget)
    return block.wrap([*parts, found.text]), {
        hit.id: "" if hit.document.id else hit.document.file for hit in found.hits
    }


@value
class Injection:
    at: str
    event: str
    characters: int  # Zero when memory was silent.
    notes: dict[str, str]  # The ids that it quoted, each with its file. An entry's is left out: it holds the title.
    block: str  # Empty once something in it has been forgotten.


def log(context: Context, event: str, block: str, notes: dict[str, str]) -> None:
    """One append needs no lock."""
    record = {**vars(Injection(clock.stamp(), event, len(block), notes, block)), **context.scope.fields()}
    path = context.store.local(_NEWER)
    if files.append(path, jsonfile.render_record(record).encode("utf-8", "replace")) > _MOST_BYTES:
        try:
            os.replace(path, context.store.local(_OLDER))
        except (FileNotFoundError, PermissionError):
            return  # Another hook was first, or on Windows has it open. No prompt should wait: the next one does it.


def logged(context: Context) -> list[Injection]:
    """This agent's and chat's, oldest first."""
    found = []
    for name in (_OLDER, _NEWER):
        for record in jsonfile.read_records(context.store.local(name)):
            if all(jsonfile.text_at(record, key) == text for key, text in context.scope.fields().items()):
                at, event, block = (jsonfile.text_at(record, key) for key in ("at", "event", "block"))
                size, notes = record.get("characters"), jsonfile.object_at(record, "notes")
                files_by_id = {note: jsonfile.text_at(notes, note) for note in notes}
                found.append(Injection(at, event, size if isinstance(size, int) else 0, files_by_id, block))
    return found


def withdraw(store: Store, item: str, phrases: set[str]) -> None:
    """Drop the text of each block that quotes an item. A block has excerpts, which could not be cut out cleanly."""
    from ..forget.phrases import clipped_copies, phrase_of

    def quotes_it(record: jsonfile.Json) -> bool:
        block = jsonfile.text_at(record, "block")
        words = f" {phrase_of(block)} "
        whole = item in jsonfile.object_at(record, "notes") or any(f" {phrase} " in words for phrase in phrases)
        return whole or any(clipped_copies(line, phrases) for line in block.split("\n"))

    for path in map(store.local, (_OLDER, _NEWER)):
        records = jsonfile.read_records(path)
        quoting = list(filter(quotes_it, records))
        for record in quoting:
            record["block"] = ""
            jsonfile.object_at(record, "notes").pop(item, None)
        if quoting:
            files.write(path, "".join(map(jsonfile.render_record, records)), durable=False)
