"""A graph as Mermaid or DOT. Labels are escaped, so a note cannot add a node or a directive."""

from __future__ import annotations

from ..formats.links import Link
from ..reports.graph import Graph
from ..text.strings import one_line


def _nodes(links: list[Link], always: list[str]) -> list[str]:
    ends = [end for link in links for end in (link.source, link.target)]
    return list(dict.fromkeys(always + ends))


def mermaid(graph: Graph, links: list[Link], always: list[str]) -> str:
    def quoted(text: str) -> str:
        label = one_line(text) or " "
        escaped = (char if char.isalnum() or char in " .,:/-_" else f"#{ord(char)};" for char in label)
        return '"' + "".join(escaped) + '"'

    lines = [f"  n{node}[{quoted(graph.label(node))}]" for node in _nodes(links, always)]
    for link in links:
        arrow = "-->" if link.manual else "-.->"
        lines.append(f"  n{link.source} {arrow}|{quoted(link.reason)}| n{link.target}")
    return "\n".join(["graph LR", *lines])


def dot(graph: Graph, links: list[Link], always: list[str]) -> str:
    def quoted(text: str) -> str:
        return '"' + one_line(text).replace("\\", "\\\\").replace('"', '\\"') + '"'

    lines = [f'  "{node}" [label={quoted(graph.label(node))}];' for node in _nodes(links, always)]
    for link in links:
        style = "" if link.manual else ", style=dashed"
        lines.append(f'  "{link.source}" -> "{link.target}" [label={quoted(link.reason)}{style}];')
    return "\n".join(["digraph memory {", *lines, "}"])


STYLES = {"mermaid": mermaid, "dot": dot}
