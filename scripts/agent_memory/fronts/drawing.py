"""A graph as Mermaid or DOT. Labels are escaped, so a note cannot add a node or a directive."""

from __future__ import annotations

from ..formats.links import Link
from ..reports.graph import Graph
from ..text.strings import one_line


def _nodes(links: list[Link], always: list[str]) -> list[str]:
    return list(dict.fromkeys([*always, *(end for each in links for end in (each.source, each.target))]))


def mermaid(graph: Graph, links: list[Link], always: list[str]) -> str:
    def quoted(text: str) -> str:
        return '"' + "".join(c if c.isalnum() or c in " .,:/-_" else f"#{ord(c)};" for c in one_line(text) or " ") + '"'

    lines = [f"  n{node}[{quoted(graph.label(node))}]" for node in _nodes(links, always)]
    lines += [f"  n{e.source} {'-->' if e.manual else '-.->'}|{quoted(e.reason)}| n{e.target}" for e in links]
    return "\n".join(["graph LR", *lines])


def dot(graph: Graph, links: list[Link], always: list[str]) -> str:
    def quoted(text: str) -> str:
        return '"' + one_line(text).replace("\\", "\\\\").replace('"', '\\"') + '"'

    lines = [f'  "{node}" [label={quoted(graph.label(node))}];' for node in _nodes(links, always)]
    lines += [
        f'  "{e.source}" -> "{e.target}" [label={quoted(e.reason)}{"" if e.manual else ", style=dashed"}];'
        for e in links
    ]
    return "\n".join(["digraph memory {", *lines, "}"])


STYLES = {"mermaid": mermaid, "dot": dot}
