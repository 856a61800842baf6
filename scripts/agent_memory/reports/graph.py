"""The link graph: links that someone made or wrote into a note, and automatic ones."""

from __future__ import annotations

import heapq
import sqlite3

from ..errors import Failure
from ..formats.document import Document
from ..formats.links import Link
from ..notes.linking import manual_links, successors
from ..notes.lookup import Item, resolve
from ..search.cache import with_index
from ..search.index import Index
from ..search.visibility import Visibility, own
from ..store.memory import Memory
from ..text.strings import digest, one_line
from ..value import TYPE_CHECKING, value
from .autolink import automatic_links
from .written_links import written_links

if TYPE_CHECKING:
    from typing import Iterable, Iterator

_LABEL_WIDTH = 80


@value
class Graph:
    nodes: dict[str, Item]
    links: list[Link]
    notes: set[str] = set()  # The nodes that stand for a whole note.

    def label(self, node: str) -> str:
        item = self.nodes.get(node)
        if item is None:
            return ""
        return one_line(f"{item.document.file}: {item.summary}" if node in self.notes else item.summary, _LABEL_WIDTH)

    def around(self, node: str, direction: str) -> list[Link]:
        outgoing, incoming = direction != "in", direction != "out"
        return [link for link in self.links if (outgoing and link.source == node) or (incoming and link.target == node)]

    def neighbours(self, node: str, depth: int) -> dict[str, int]:
        """Nodes within that many links, in either direction, with their distance."""
        distance = {node: 0}
        for step in range(1, min(depth, len(self.nodes)) + 1):
            new = []
            for link in self.links:
                for near, far in ((link.source, link.target), (link.target, link.source)):
                    if distance.get(near) == step - 1 and far not in distance:
                        new.append(far)
            if not new:
                break
            distance.update(dict.fromkeys(new, step))
        del distance[node]
        return distance


def load(memory: Memory, index: Index) -> Graph:
    graph, automatic = _read(memory, index)
    graph.links += automatic
    return graph


def count_links(memory: Memory, index: Index) -> int:
    """Brings the automatic ones up to date without holding them in memory."""
    graph, automatic = _read(memory, index)
    return len(graph.links) + sum(1 for _ in automatic)


def _read(memory: Memory, index: Index) -> tuple[Graph, Iterator[Link]]:
    """The graph of what people linked, and the automatic links to add to it."""
    visible = Visibility(memory, index, history=True)
    written = list(written_links(memory.store, index, visible))  # First, so that its tables are freed before ours grow.
    entries = [document for document in own(memory, index.documents()) if document.id and visible.shows(document)]
    entries.sort(key=lambda entry: (entry.day, entry.created))
    nodes = {entry.id: Item(entry) for entry in entries}
    manual = manual_links(memory, index)
    ends = {end for link in manual for end in (link.source, link.target)}
    for end in sorted(ends - nodes.keys() - visible.forgotten.ids):
        try:
            nodes[end] = resolve(memory, index, end)
        except Failure:
            continue  # Edited, deleted, or another agent's.
    manual = [link for link in manual if link.source in nodes and link.target in nodes]
    graph = Graph(nodes, manual)
    _add_written(graph, written)
    automatic = _cached_automatic_links(memory, index, entries)
    place = _order(list(nodes), graph.links)
    made = {(link.source, link.target) for link in graph.links}
    forward = (
        Link(source, target, reason, manual=False)
        for source, target, reason in automatic
        if place[source] < place[target] and (source, target) not in made
    )
    return graph, forward


def _add_written(graph: Graph, written: Iterable[tuple[Item, Item, str]]) -> None:
    """Unlike those of `dag-link`, they may form cycles: two notes often cite each other."""
    made = {(link.source, link.target) for link in graph.links}
    for source, target, how in written:
        graph.nodes.update({source.id: source, target.id: target})
        graph.notes |= {end.id for end in (source, target) if end.passage}
        if (source.id, target.id) not in made:
            graph.links.append(Link(source.id, target.id, how))


def _cached_automatic_links(memory: Memory, index: Index, entries: list[Document]) -> Iterable[tuple[str, str, str]]:
    version = digest(str(index.totals()), *(entry.id + ",".join(entry.tags) for entry in entries))
    try:
        if index.links(version) is None:
            index.replace_links(version, automatic_links(index, entries))
    except sqlite3.OperationalError:
        memory.warn("the index is busy, so the automatic links were not cached")
    return index.links(version) or automatic_links(index, entries)


def _order(oldest_first: list[str], manual: list[Link]) -> dict[str, int]:
    """Newest first, as far as the manual links allow. Links that run forward in it can form no cycle."""
    age = {node: -number for number, node in enumerate(oldest_first)}
    blockers = dict.fromkeys(oldest_first, 0)
    for link in manual:
        blockers[link.target] += 1
    following = successors(manual)
    ready = sorted((age[node], node) for node in oldest_first if not blockers[node])
    place: dict[str, int] = {}
    unplaced = (node for node in reversed(oldest_first) if node not in place)
    while len(place) < len(oldest_first):
        node = heapq.heappop(ready)[1] if ready else next(unplaced)  # Only a cycle of written links leaves none ready.
        place[node] = len(place)
        for other in following.get(node, ()):
            blockers[other] -= 1
            if not blockers[other] and other not in place:
                heapq.heappush(ready, (age[other], other))
    return place


def with_nodes(memory: Memory, references: list[str]) -> tuple[Graph, list[str]]:
    """The graph, and the id that each reference means. Any passage of a linked note means that note."""

    def read(index: Index) -> tuple[Graph, list[str]]:
        graph, items = load(memory, index), [resolve(memory, index, reference) for reference in references]
        of_file = {graph.nodes[node].document.file: node for node in graph.notes}
        return graph, [one.id if one.id in graph.nodes else of_file.get(one.document.file, one.id) for one in items]

    return with_index(memory, read)
