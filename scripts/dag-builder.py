#!/usr/bin/env python3
"""Builds, extends, queries and draws the link graph."""

from __future__ import annotations

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

from agent_memory.cli.commands import Arguments, Command, Reply, UsageError
from agent_memory.cli.running import run_script
from agent_memory.links import graph, manual
from agent_memory.links.commands import dag_link
from agent_memory.links.manual import Link
from agent_memory.recall import block
from agent_memory.search.cache import require_store
from agent_memory.store.context import Context

COMMAND = Command(
    "dag-builder.py",
    "ACTION [ID...] [--direction|-d out|in|both] [--depth|-n N] [--format text|mermaid|dot]",
    "ACTION is build, stats, link FROM TO [REASON], paths FROM TO, query ID, neighbors ID, mermaid or dot.\n"
    "query follows links out by default; neighbors goes 1 deep. mermaid and dot draw the whole graph, or\n"
    "what is around an ID; --format draws the result of any other action.",
    "neighbors 4be81fa0 --depth 2 --format mermaid",
)
_IDS = {"build": (0,), "stats": (0,), "paths": (2,), "query": (1,), "neighbors": (1,), "mermaid": (0, 1), "dot": (0, 1)}


def run(context: Context, given: Arguments) -> Reply:
    action = given.words.pop(0)
    if action == "link" and len(given.words) >= 2:
        return dag_link(context, given)
    if len(given.words) not in _IDS.get(action, ()):
        raise UsageError(f"cannot run {action!r} with {len(given.words)} id(s)")
    if action == "build":
        require_store(context)
    whole, ids = graph.with_nodes(context, given.words)
    if action == "paths":
        reply, links = _path(whole, *ids)
    elif action == "query":
        reply, links = _query(whole, ids[0], given.text("direction") or "out")
    elif ids:
        reply, links = _neighbours(whole, ids[0], given.number("depth", 1))
    else:
        reply, links = _stats(whole), whole.links
    style = action if action in graph.STYLES else given.text("format")
    if style in graph.STYLES:
        text = graph.STYLES[style](whole, links, ids or list(whole.nodes))
        return Reply({"format": style, "text": text}, text)
    return reply


def _stats(whole: graph.Graph) -> Reply:
    nodes, edges = len(whole.nodes), len(whole.links)
    manual, degree = sum(link.manual for link in whole.links), round(edges / max(1, nodes), 2)
    data = {"nodes": nodes, "edges": edges, "manual": manual, "avg_out_degree": degree}
    return Reply(data, f"nodes: {nodes}\nedges: {edges}\nmanual: {manual}\navg out-deg: {degree:.2f}")


def _named(whole: graph.Graph, node: str) -> str:
    return f"{node} {block.inline(whole.label(node))}"


def _path(whole: graph.Graph, source: str, target: str) -> tuple[Reply, list[Link]]:
    found = manual.path(whole.links, source, target)
    steps = set(zip(found, found[1:])) if found else set()
    text = "\n-> ".join(_named(whole, node) for node in found) if found else "No path."
    links = [link for link in whole.links if (link.source, link.target) in steps]
    return Reply({"from": source, "to": target, "path": found}, text), links


def _query(whole: graph.Graph, node: str, direction: str) -> tuple[Reply, list[Link]]:
    links = whole.around(node, direction)
    data = [{"from": link.source, "to": link.target, "reason": link.reason, "manual": link.manual} for link in links]
    ends = [("->", link.target) if link.source == node else ("<-", link.source) for link in links]
    lines = [f"{arrow} {_named(whole, end)} ({block.inline(link.reason)})" for (arrow, end), link in zip(ends, links)]
    return Reply(data, "\n".join(lines) or "No links."), links


def _neighbours(whole: graph.Graph, node: str, depth: int) -> tuple[Reply, list[Link]]:
    near = whole.neighbours(node, depth)
    data = [{"id": other, "depth": steps, "summary": whole.label(other)} for other, steps in near.items()]
    text = "\n".join(f"{steps} {_named(whole, other)}" for other, steps in near.items())
    inside = {node, *near}
    return Reply(data, text or "No links."), [link for link in whole.links if {link.source, link.target} <= inside]


if __name__ == "__main__":
    run_script(COMMAND, run)
