"""Forgetting: a tombstone hides an entry or passage from every reader, until it is undone or purged."""

from __future__ import annotations

from ..errors import Failure
from ..formats import tombstones
from ..search import splitting
from ..search.cache import with_index
from ..store.memory import Memory
from ..text.strings import gist, sentences
from ..value import value
from .lookup import Item, resolve

_TELLING_BYTES = 8
_TELLING_BYTES_WITH_DIGIT = 6  # A number says more than a word of its length.
_MOST_PIECES = 500  # Bounds the size of a tombstone.


@value
class Forgot:
    item: Item
    cleaned: list[str] = []  # Files that a purge changed or removed.
    remains: list[str] = []  # Places where the text still is.


def is_telling(text: str) -> bool:
    """A scrap such as "Done." is no copy of anything."""
    least = _TELLING_BYTES_WITH_DIGIT if any(map(str.isdigit, text)) else _TELLING_BYTES
    return len(gist(text).encode()) >= least


def texts_of(memory: Memory, item: Item) -> list[str]:
    passages = [item.passage] if item.passage else splitting.read(memory.store, item.document.file)[1]
    title = [item.document.title] if item.document.id else []
    texts = title + [splitting.without_label(passage) for passage in passages]
    return [text for text in texts if gist(text)]


def target(memory: Memory, reference: str) -> Item:
    item = with_index(memory, lambda index: resolve(memory, index, reference))
    names_a_file = "." in reference and ":" not in reference
    if not item.id or (names_a_file and not item.document.id):
        raise Failure(f"{reference} is not one passage; give the id that `search` prints, or FILE:LINE")
    owner = item.document.owner
    if owner.agent and not memory.scope.owns(owner):
        raise Failure(f"{item.id} belongs to the agent {owner.agent}; forget it with --agent-id {owner.agent}")
    return item


def forget(memory: Memory, reference: str) -> Forgot:
    item = target(memory, reference)
    pieces = []
    for text in texts_of(memory, item):
        first_line = text.split("\n")[0]
        pieces += [text, first_line, *sentences(text)]
    telling = filter(is_telling, pieces[:_MOST_PIECES])
    copies = sorted({mark for piece in telling for mark in tombstones.fingerprints(piece)})
    with memory.store.writing():
        tombstones.add(memory.store, item.id, "forget", copies)
    return Forgot(item)


def undo(memory: Memory, reference: str) -> Forgot:
    item = target(memory, reference)
    with memory.store.writing():
        if item.id not in tombstones.load(memory.store).ids:
            raise Failure(f"{item.id} is not forgotten; `show {item.id}` prints it")
        tombstones.add(memory.store, item.id, "undo", [])
    return Forgot(item)
