"""The log of what the hooks injected, for `stats`. It stays on this machine, and losing it loses no memory."""

from __future__ import annotations

import os

from ..store import files, jsonfile
from ..store.layout import Store
from ..store.memory import Memory
from ..text import clock
from ..value import value

_OLDER, _NEWER = "injected.1.jsonl", "injected.jsonl"
_MOST_BYTES = 500_000  # Of each.


@value
class Injection:
    at: str
    event: str
    characters: int  # Zero when memory was silent.
    notes: dict[str, str]  # The ids that it quoted, each with its file. An entry's is left out: it holds the title.
    block: str  # Empty once something in it has been forgotten.


def add(memory: Memory, event: str, block: str, notes: dict[str, str]) -> None:
    """One append needs no lock."""
    record = {**vars(Injection(clock.stamp(), event, len(block), notes, block)), **memory.scope.fields()}
    path = memory.store.local(_NEWER)
    if files.append(path, jsonfile.render_record(record).encode("utf-8", "replace")) > _MOST_BYTES:
        try:
            os.replace(path, memory.store.local(_OLDER))
        except (FileNotFoundError, PermissionError):
            return  # Another hook was first, or on Windows has it open. No prompt should wait: the next one does it.


def load(memory: Memory) -> list[Injection]:
    """This agent's and chat's, oldest first."""
    found = []
    for name in (_OLDER, _NEWER):
        for record in jsonfile.read_records(memory.store.local(name)):
            if all(jsonfile.text_at(record, key) == text for key, text in memory.scope.fields().items()):
                at, event, block = (jsonfile.text_at(record, key) for key in ("at", "event", "block"))
                size, notes = record.get("characters"), jsonfile.object_at(record, "notes")
                files_by_id = {note: jsonfile.text_at(notes, note) for note in notes}
                found.append(Injection(at, event, size if isinstance(size, int) else 0, files_by_id, block))
    return found


def withdraw(store: Store, item: str, phrases: set[str]) -> None:
    """Drop the text of each block that quotes an item. A block has excerpts, which could not be cut out cleanly."""
    from ..text.phrases import clipped_copies, phrase_of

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
