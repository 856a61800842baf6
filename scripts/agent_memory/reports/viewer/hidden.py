"""What has been forgotten, named without any of its words, since a page is kept and passed on."""

from __future__ import annotations

from ...formats import tombstones
from ...formats.tombstones import Tombstone
from ...notes import forgetting
from ...notes.lookup import Item
from ...store.layout import is_global
from ...store.memory import Memory
from ...text import clock
from ...value import value


@value
class Hidden:
    id: str
    role: str
    day: str
    place: str  # Empty for an entry, whose file is named after its title.
    age: str  # Of the tombstone.
    is_global: bool
    is_purged: bool  # Only the user's own file still has it.


def forgotten(memory: Memory) -> list[tuple[Item, Tombstone]]:
    """What `forget` and `forget --global` list, the latest first."""
    places = [memory, memory.in_users_store()] if memory.leaves_project else [memory]
    found = [pair for place in places if tombstones.load(place.store).standing for pair in forgetting.hidden(place)]
    return sorted(found, key=lambda pair: pair[1].at, reverse=True)


def described(item: Item, tombstone: Tombstone) -> Hidden:
    document = item.document
    return Hidden(
        id=item.id,
        role=document.role,
        day=str(document.date),
        place="" if document.id else f"{document.file}:{item.line}",
        age=clock.age(tombstone.at),
        is_global=is_global(document.file),
        is_purged=tombstone.action == tombstones.PURGE,
    )
