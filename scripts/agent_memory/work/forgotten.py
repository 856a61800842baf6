"""Records and tombstones: a record without the copies of what was forgotten, and words that are said again."""

from __future__ import annotations

from ..formats import origins, tombstones
from ..formats.record import Record
from ..formats.session_log import Message
from ..store.memory import Memory
from ..text import clock
from ..text.strings import sentences
from ..value import replace


def without_forgotten(memory: Memory, record: Record) -> Record:
    forgotten = tombstones.load(memory.store)
    if not forgotten.has_copies:
        return record
    origin = origins.of_record(record)
    holder = origins.of_file(memory.store, record.checkpoint_from) if record.checkpoint_from else origin

    def kept(text: str, of: str = origin, traced_only: bool = False) -> str:
        shown = forgotten.without(of, text, traced_only)
        return text if shown == text else tombstones.tidied(shown)

    def kept_all(texts: list[str]) -> list[str]:
        return list(filter(None, map(kept, texts)))

    # An objective that was set on purpose often has the title of an entry, and outlasts it.
    checkpoint = {name: kept(text, holder, name == "objective") for name, text in record.checkpoint.items()}
    shown = replace(
        record,
        checkpoint={name: text for name, text in checkpoint.items() if text},
        messages=[Message(message.speaker, text) for message in record.messages if (text := kept(message.text))],
        todos={key: text for key, todo in record.todos.items() if (text := kept(todo))},
        items=[replace(item, text=text) for item in record.items if (text := kept(item.text))],
        earlier_items=[replace(item, text=text) for item in record.earlier_items if (text := kept(item.text))],
    )
    for name in ("objective", "step", "blockers", "plan", "failure", "summary"):
        setattr(shown, name, kept(getattr(record, name)))
    for name in ("decisions", "wishes", "outcomes", "results", "edited", "read"):
        setattr(shown, name, kept_all(getattr(record, name)))
    return shown


def say_again(memory: Memory, record: Record, text: str, at: str) -> None:
    """Words that the person gives a session after they were forgotten are that session's own. Hold the lock."""
    places = [origins.of_record(record), origins.of_log(origins.session_of(record), str(clock.today()))]
    places += [origins.of_file(memory.store, record.checkpoint_from)] if record.checkpoint_from else []
    for tombstone in tombstones.load(memory.store).standing:
        if tombstone.at >= at:
            continue
        reach = dict(tombstone.reach)
        for origin in places:
            if origin in reach:
                from ..text.phrases import Finder

                reach[origin] = sorted(set(reach[origin]) - Finder(set(reach[origin])).marks_in(text))
            elif any(tombstone.covers(origin, part) for part in (text, *sentences(text))):
                reach[origin] = []
        if reach != tombstone.reach:
            tombstones.add(memory.store, replace(tombstone, reach=reach))
