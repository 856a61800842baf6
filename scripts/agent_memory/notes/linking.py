"""Links that someone made between two notes. They never form a cycle."""

from __future__ import annotations

from collections import deque

from ..errors import Failure
from ..formats import links
from ..formats.links import Link
from ..search.cache import with_index
from ..search.index import Index
from ..search.visibility import Visibility
from ..store import aliases
from ..store.memory import Memory
from ..text.masking import storable
from ..text.strings import one_line


def successors(edges: list[Link]) -> dict[str, list[str]]:
    following: dict[str, list[str]] = {}
    for each in edges:
        following.setdefault(each.source, []).append(each.target)
    return following


def path(edges: list[Link], source: str, target: str) -> list[str] | None:
    """A shortest one."""
    return _walk(successors(edges), source, target)


def _walk(following: dict[str, list[str]], source: str, target: str) -> list[str] | None:
    came_from, waiting = {source: ""}, deque([source])
    while waiting and target not in came_from:
        node = waiting.popleft()
        for other in following.get(node, ()):
            if other not in came_from:
                came_from[other] = node
                waiting.append(other)
    found = [target]
    while came_from.get(found[-1]):
        found.append(came_from[found[-1]])
    return found[::-1] if target in came_from else None


def manual_links(memory: Memory, index: Index) -> list[Link]:
    """This scope's, under today's ids. An old file or a merge can hold a cycle: its last link is left out."""
    stored = [link for link, owner in links.load(memory.store) if memory.scope.sees(owner)]
    old_ids = aliases.load(memory.store.root) if stored else {}
    following: dict[str, list[str]] = {}
    kept = []
    for link in stored:
        source, target = (_id_of(index, old_ids[end]) if end in old_ids else end for end in (link.source, link.target))
        if source and target and target not in following.get(source, ()) and not _walk(following, target, source):
            following.setdefault(source, []).append(target)
            kept.append(Link(source, target, link.reason))
    return kept


def _id_of(index: Index, file: str) -> str:
    document = index.document(file)
    return (document.id or next((each.id for each in index.passages(file)), "")) if document else ""


def link(memory: Memory, source: str, target: str, reason: str) -> tuple[Link, bool]:
    """The link, and whether it is new."""
    from .lookup import resolve

    def add(index: Index) -> tuple[Link, bool]:
        ends = [resolve(memory, index, end).id for end in (source, target)]
        if not all(ends) or Visibility(memory, index).forgotten.ids.intersection(ends):
            raise Failure("a forgotten or empty note cannot be linked; choose another id")
        new = Link(ends[0], ends[1], one_line(storable(reason), 300))
        with memory.store.writing():
            known = manual_links(memory, index)
            cycle = path(known, new.target, new.source)
            if cycle:
                raise Failure(
                    f"that link would close the cycle {' -> '.join([*cycle, new.target])}; link the other way"
                )
            twin = next((each for each in known if (each.source, each.target) == (new.source, new.target)), None)
            if not twin:
                links.add(memory.store, memory.scope, [new])
            return twin or new, not twin

    return with_index(memory, add)
