"""The link graph: links that someone made, and automatic ones wherever they close no cycle."""

from __future__ import annotations

import heapq
import sqlite3
from itertools import chain

from ..errors import Failure
from ..formats.links import Link
from ..notes.linking import manual_links, successors
from ..search.cache import with_index
from ..search.index import Index
from ..search.visibility import Visibility
from ..store.memory import Memory
from ..text.strings import digest, one_line
from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Iterator

    from ..notes.lookup import Item


@value
class Graph:
    nodes: dict[str, Item]
    links: list[Link]

    def label(self, node: str) -> str:
        return one_line(self.nodes[node].summary, 80) if node in self.nodes else ""

    def around(self, node: str, direction: str) -> list[Link]:
        outgoing, incoming = direction != "in", direction != "out"
        return [each for each in self.links if (outgoing and each.source == node) or (incoming and each.target == node)]

    def neighbours(self, node: str, depth: int) -> dict[str, int]:
        """Nodes within that many links, in either direction, with their distance."""
        distance = {node: 0}
        for step in range(1, min(depth, len(self.nodes)) + 1):
            ends = [(each.source, each.target) for each in self.links]
            new = [
                b for pair in ends for a, b in (pair, pair[::-1]) if distance.get(a) == step - 1 and b not in distance
            ]
            if not new:
                break
            distance.update(dict.fromkeys(new, step))
        del distance[node]
        return distance


def load(memory: Memory, index: Index) -> Graph:
    nodes, found = _read(memory, index)
    return Graph(nodes, list(found))


def count_links(memory: Memory, index: Index) -> int:
    """Brings them up to date without holding them in memory."""
    return sum(1 for _ in _read(memory, index)[1])


def _read(memory: Memory, index: Index) -> tuple[dict[str, Item], Iterator[Link]]:
    from ..notes.lookup import Item, resolve
    from .autolink import automatic_links

    visible = Visibility(memory, index, history=True)
    entries = [each for each in index.documents() if each.id and visible.shows(each)]
    entries.sort(key=lambda each: (each.day, each.created))
    nodes = {each.id: Item(each) for each in entries}
    manual = manual_links(memory, index)
    for end in sorted({end for each in manual for end in (each.source, each.target)} - nodes.keys()):
        try:
            nodes.update({} if end in visible.forgotten.ids else {end: resolve(memory, index, end)})
        except Failure:
            continue  # Edited, deleted, or another agent's.
    manual = [each for each in manual if each.source in nodes and each.target in nodes]
    version = digest(str(index.totals()), *(each.id + ",".join(each.tags) for each in entries))
    try:
        if index.links(version) is None:
            index.replace_links(version, automatic_links(index, entries))
    except sqlite3.OperationalError:
        memory.warn("the index is busy, so the automatic links were not cached")
    automatic = index.links(version) or automatic_links(index, entries)
    place = _order(list(nodes), manual)
    made = {(each.source, each.target) for each in manual}
    forward = (Link(a, b, why, False) for a, b, why in automatic if place[a] < place[b] and (a, b) not in made)
    return nodes, chain(manual, forward)


def _order(oldest_first: list[str], manual: list[Link]) -> dict[str, int]:
    """Newest first, as far as the manual links allow. Links that run forward in it can form no cycle."""
    age = {node: -number for number, node in enumerate(oldest_first)}
    blockers = dict.fromkeys(oldest_first, 0)
    for each in manual:
        blockers[each.target] += 1
    following = successors(manual)
    ready = sorted((age[node], node) for node in oldest_first if not blockers[node])
    place: dict[str, int] = {}
    while ready:
        _, node = heapq.heappop(ready)
        place[node] = len(place)
        for other in following.get(node, ()):
            blockers[other] -= 1
            if not blockers[other]:
                heapq.heappush(ready, (age[other], other))
    return place


def with_nodes(memory: Memory, references: list[str]) -> tuple[Graph, list[str]]:
    """The graph, and the id that each reference means."""
    from ..notes.lookup import resolve

    def read(index: Index) -> tuple[Graph, list[str]]:
        return load(memory, index), [resolve(memory, index, each).id for each in references]

    return with_index(memory, read)
