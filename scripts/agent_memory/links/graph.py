"""The link graph, and its drawing as Mermaid or DOT. Labels are escaped, so a note cannot add a node or a directive.

Beside the links that people made, each entry points to the few older ones that share most with it.
"""

from __future__ import annotations

import heapq
import sqlite3
from collections import Counter

from ..errors import Failure
from ..search.cache import with_index
from ..search.document import Document
from ..search.index import Index
from ..search.lookup import Item, resolve
from ..search.question import is_a_file_name
from ..search.visibility import Visibility, own
from ..store.context import Context
from ..text import digest, one_line
from ..value import TYPE_CHECKING, value
from .manual import Link, manual_links, successors
from .written import written_links

if TYPE_CHECKING:
    from typing import Iterable, Iterator


_LABEL_WIDTH = 80

_MOST = 5
_WORTH = {"tags": 3, "files": 4, "terms": 1}
_ENOUGH = 3
_RARE = 20  # Entries. A term in more says nothing about any two of them.
_RARE_ONE_IN = 5  # In a small store, nor does a term in more than one entry of this many.
_LATEST_HOLDERS = 8  # Only these are compared, which keeps the work linear.
_NAMES_IN_REASON = 4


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
        both_ways = [ends for link in self.links for ends in ((link.source, link.target), (link.target, link.source))]
        for step in range(1, min(depth, len(self.nodes)) + 1):
            new = [far for near, far in both_ways if distance.get(near) == step - 1 and far not in distance]
            if not new:
                break
            distance.update(dict.fromkeys(new, step))
        del distance[node]
        return distance


def load(context: Context, index: Index, by_passage: bool = False) -> Graph:
    """With `by_passage`, a written link starts where it stands, and not at its note."""
    graph, automatic = _read(context, index, by_passage)
    graph.links += automatic
    return graph


def count_links(context: Context, index: Index) -> int:
    """Brings the automatic ones up to date without holding them in memory."""
    graph, automatic = _read(context, index)
    return len(graph.links) + sum(1 for _ in automatic)


def _read(context: Context, index: Index, by_passage: bool = False) -> tuple[Graph, Iterator[Link]]:
    """The graph of what people linked, and the automatic links to add to it."""
    visible = Visibility(context, index, history=True)
    # First, so that its tables are freed before ours grow.
    written = list(written_links(context.store, index, visible, by_passage))
    entries = [document for document in own(context, index.documents()) if document.id and visible.shows(document)]
    entries.sort(key=lambda entry: (entry.day, entry.created))
    nodes = {entry.id: Item(entry) for entry in entries}
    manual = manual_links(context, index)
    ends = {end for link in manual for end in (link.source, link.target)}
    for end in sorted(ends - nodes.keys()):
        try:
            nodes[end] = resolve(context, index, end)
        except Failure:
            continue  # Edited, deleted, forgotten, or another agent's.
    manual = [link for link in manual if link.source in nodes and link.target in nodes]
    graph = Graph(nodes, manual)
    _add_written(graph, written)
    automatic = _cached_automatic_links(context, index, entries)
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


def _cached_automatic_links(context: Context, index: Index, entries: list[Document]) -> Iterable[tuple[str, str, str]]:
    version = digest(str(index.totals()), *(entry.id + ",".join(entry.tags) for entry in entries))
    try:
        if index.links(version) is None:
            index.replace_links(version, _automatic_links(index, entries))
    except sqlite3.OperationalError:
        context.warn("the index is busy, so the automatic links were not cached")
    return index.links(version) or _automatic_links(index, entries)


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


def with_nodes(context: Context, references: list[str]) -> tuple[Graph, list[str]]:
    """The graph, and the id that each reference means. Any passage of a linked note means that note."""

    def read(index: Index) -> tuple[Graph, list[str]]:
        graph, items = load(context, index), [resolve(context, index, reference) for reference in references]
        of_file = {graph.nodes[node].document.file: node for node in graph.notes}
        return graph, [one.id if one.id in graph.nodes else of_file.get(one.document.file, one.id) for one in items]

    return with_index(context, read)


def _automatic_links(index: Index, oldest_first: list[Document]) -> Iterator[tuple[str, str, str]]:
    """Source, target and reason. Terms are read twice, since holding them all would take ten times the text."""
    spread = Counter(term for document in oldest_first for term in set(index.terms(document.file)))
    rare_up_to = min(_RARE, max(2, len(oldest_first) // _RARE_ONE_IN))
    holders: dict[tuple[str, str], list[int]] = {}
    for number, document in enumerate(oldest_first):
        terms = set(index.terms(document.file))
        shared = sorted(term for term in terms if spread[term] > 1)
        features = [("tags", tag) for tag in document.tags]
        features += [("files", term) for term in shared if is_a_file_name(term)]
        features += [("terms", term) for term in shared if spread[term] <= rare_up_to and len(term) > 1]
        scores: dict[int, int] = {}
        for feature in features:
            for older in holders.setdefault(feature, [])[-_LATEST_HOLDERS:]:
                scores[older] = scores.get(older, 0) + _WORTH[feature[0]]
        close_enough = [(score, older) for older, score in scores.items() if score >= _ENOUGH]
        for _, older in sorted(close_enough, reverse=True)[:_MOST]:
            common = [feature for feature in features if older in holders[feature][-_LATEST_HOLDERS:]]
            yield document.id, oldest_first[older].id, _reason(common)
        for feature in features:
            holders[feature].append(number)


def _reason(common: list[tuple[str, str]]) -> str:
    """Names only the first kind of feature that two entries share."""
    first_kind, _ = common[0]
    names = [name for kind, name in common if kind == first_kind]
    return f"shared {first_kind}: {', '.join(names[:_NAMES_IN_REASON])}"


def _nodes(links: list[Link], always: list[str]) -> list[str]:
    ends = [end for link in links for end in (link.source, link.target)]
    return list(dict.fromkeys(always + ends))


def _mermaid(graph: Graph, links: list[Link], always: list[str]) -> str:
    def quoted(text: str) -> str:
        label = one_line(text) or " "
        escaped = (char if char.isalnum() or char in " .,:/-_" else f"#{ord(char)};" for char in label)
        return '"' + "".join(escaped) + '"'

    lines = [f"  n{node}[{quoted(graph.label(node))}]" for node in _nodes(links, always)]
    for link in links:
        arrow = "-->" if link.manual else "-.->"
        lines.append(f"  n{link.source} {arrow}|{quoted(link.reason)}| n{link.target}")
    return "\n".join(["graph LR", *lines])


def _dot(graph: Graph, links: list[Link], always: list[str]) -> str:
    def quoted(text: str) -> str:
        return '"' + one_line(text).replace("\\", "\\\\").replace('"', '\\"') + '"'

    lines = [f'  "{node}" [label={quoted(graph.label(node))}];' for node in _nodes(links, always)]
    for link in links:
        style = "" if link.manual else ", style=dashed"
        lines.append(f'  "{link.source}" -> "{link.target}" [label={quoted(link.reason)}{style}];')
    return "\n".join(["digraph memory {", *lines, "}"])


STYLES = {"mermaid": _mermaid, "dot": _dot}
