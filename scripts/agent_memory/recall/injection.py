"""What a hook puts in front of the model, inside the host's cap, and the log of it that `stats` reads.

The log stays on this machine, and losing it loses no memory.
"""

from __future__ import annotations

import os

from .. import clock
from ..briefing import due as owed
from ..forget import tombstones
from ..forget.secret import mark_of_command
from ..forget.tombstones import Tombstone
from ..habits import reminder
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
    has_begun = bool(session.log or session.prompts)
    goes_on = (
        not has_begun
        and (session.due == owed.OPENING or owed.IN_FULL in session.injected)
        and prompts.asks_to_go_on(prompt)
    )
    if goes_on and not session.due:
        session.injected.remove(owed.IN_FULL)
        session.due = owed.IN_FULL
    if session.due:
        from .startup import opening

        for_recall = min(host.cap // 3, context.settings.number("recallBudget")) if prompt else 0
        room = host.cap - for_recall - sum(len(part) + 1 for part in parts)
        parts += opening(context, host, event, session, room, goes_on)
    budget = min(context.settings.number("recallBudget") - block.OVERHEAD, block.room(host.cap, parts))
    wanted = context.settings.on("relevanceInjection") and context.settings.number("maxRelevanceItems") and budget > 0
    bare_command = prompt.startswith("/") and len(prompt.split()) <= _WORDS_OF_A_COMMAND  # It finds only its own uses.
    if not (prompt and wanted) or bare_command:
        return block.wrap(parts), {}
    if line := reminder.line_for(context, host.name, prompt, opens=not has_begun):
        parts.append(line)
        budget = min(budget, block.room(host.cap, parts))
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
    found, forgotten = [], tombstones.load(context.store)
    for name in (_OLDER, _NEWER):
        for record in jsonfile.read_records(context.store.local(name)):
            if all(jsonfile.text_at(record, key) == text for key, text in context.scope.fields().items()):
                at, event, block = (jsonfile.text_at(record, key) for key in ("at", "event", "block"))
                block = (
                    block if not forgotten.found_in(block, [one for one in forgotten.standing if at <= one.at]) else ""
                )
                size, notes = record.get("characters"), jsonfile.object_at(record, "notes")
                files_by_id = {note: jsonfile.text_at(notes, note) for note in notes}
                found.append(Injection(at, event, size if isinstance(size, int) else 0, files_by_id, block))
    return found


def withdraw(store: Store, new: list[Tombstone]) -> None:
    """Drop the text of each block that may quote what these tombstones name. Excerpts cannot be cut out cleanly."""
    forgotten, new = tombstones.load(store), [one for one in new if one.action != tombstones.UNDO]
    is_any_gone = any(one.action != tombstones.CORRECT for one in new)
    ids, commands = {one.id for one in new}, {mark for one in new for mark in one.again}
    for path in map(store.local, (_OLDER, _NEWER)) if new else ():
        records, after = jsonfile.read_records(path), []
        for record in records:
            block, notes = jsonfile.text_at(record, "block"), jsonfile.object_at(record, "notes")
            kept = {
                note: notes[note]
                for note in notes.keys() - ids
                if mark_of_command(forgotten.secret, note, "") not in commands
            }
            quotes_it = len(kept) < len(notes) or (is_any_gone and "…" in block) or forgotten.found_in(block, new)
            after.append({**record, "block": "", "notes": kept} if quotes_it else record)
        if after != records:
            files.write(path, "".join(map(jsonfile.render_record, after)), durable=False)
