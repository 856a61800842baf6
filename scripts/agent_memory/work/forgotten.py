"""A record as it may be shown: without the copies of what was forgotten."""

from __future__ import annotations

from ..formats import tombstones
from ..formats.record import Record
from ..formats.session_log import Message
from ..store.memory import Memory
from ..text.strings import sentences
from ..value import replace


def without_forgotten(memory: Memory, record: Record) -> Record:
    forgotten = tombstones.load(memory.store)
    if not forgotten.copies:
        return record

    def kept_of_line(line: str) -> str:
        if forgotten.covers(line):
            return ""
        for sentence in filter(forgotten.covers, sentences(line)):
            line = line.replace(sentence, "")
        return line

    def kept(text: str) -> str:
        return "\n".join(map(kept_of_line, text.split("\n"))).strip()

    def kept_all(texts: list[str]) -> list[str]:
        return list(filter(None, map(kept, texts)))

    # An objective that was set on purpose often has the title of an entry, and outlasts it.
    checkpoint = {name: text if name == "objective" else kept(text) for name, text in record.checkpoint.items()}
    shown = replace(
        record,
        checkpoint={name: text for name, text in checkpoint.items() if text},
        messages=[Message(message.speaker, text) for message in record.messages if (text := kept(message.text))],
        todos={key: todo for key, todo in record.todos.items() if kept(todo)},
        items=[item for item in record.items if kept(item.text)],
        earlier_items=[item for item in record.earlier_items if kept(item.text)],
    )
    for name in ("objective", "step", "blockers", "plan", "failure", "summary"):
        setattr(shown, name, kept(getattr(record, name)))
    for name in ("decisions", "wishes", "outcomes", "results", "edited", "read"):
        setattr(shown, name, kept_all(getattr(record, name)))
    return shown
