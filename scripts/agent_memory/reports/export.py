"""Everything in scope as one portable Markdown file."""

from __future__ import annotations

import os
import re
from datetime import date

from ..errors import Failure, explain
from ..formats.document import Document
from ..notes.lookup import visible_lines
from ..search.cache import with_index
from ..search.find import Filters
from ..search.index import Index
from ..search.visibility import Visibility
from ..store import files
from ..store.memory import Memory
from ..text import clock, masking

_SECTIONS = {
    "curated": "Curated Memory",
    "state": "Current State",
    "archive": "Archives ({})",
    "session": "Session Logs ({} days)",
    "daily-summary": "Daily Summaries ({})",
    "weekly-summary": "Weekly Summaries ({})",
    "workflow": "Workflow Summaries ({})",
    "log": "Daily Logs ({})",
    "entry": "Entries ({})",
    "note": "Notes ({})",
}


def export(memory: Memory, filters: Filters, every_agent: bool = False) -> str:
    days = [str(date.fromordinal(day)) for day in (filters.since, filters.until)]
    ranged = (filters.since, filters.until) != (Filters().since, Filters().until)
    head = ["# Memory Continuity Export", f"> Exported: {clock.stamp()}"]
    head += [
        f"> Date range: {days[0]} to {days[1]}".replace("0001-01-01", "start").replace("9999-12-31", "now")
    ] * ranged
    head += [f"> Tag filter: #{tag.lstrip('#')}" for tag in filters.tags]

    def gather(index: Index) -> str:
        documents = [each for each in index.documents((filters.since, filters.until)) if filters.allow(each)]
        others = {each.owner.agent for each in documents if each.owner.agent and not memory.scope.owns(each.owner)}
        parts = ["\n".join(head)]
        for agent in [memory.scope.agent, *(sorted(others - {memory.scope.agent}) if every_agent else ())]:
            theirs = memory.as_agent(agent)
            visible = Visibility(theirs, index, history=True)
            chosen = [each for each in documents if visible.shows(each)]
            parts.append(f"---\n# Agent: {agent}")
            if agent == memory.scope.agent and not (ranged or filters.tags or memory.scope.chat):
                for path in memory.store.identity_files():
                    parts.append(f"## {os.path.basename(path)}\n\n{_fenced(masking.mask(files.read_text(path)))}")
            parts += _sections(theirs, visible, chosen)
            documents = [each for each in documents if not visible.in_scope(each)]
        return "\n\n".join(parts) + "\n"

    return with_index(memory, gather, thorough=True)


def _sections(memory: Memory, visible: Visibility, documents: list[Document]) -> list[str]:
    parts = []
    for role, title in _SECTIONS.items():
        group = [each for each in documents if each.role == role]
        if group:
            parts.append("## " + title.format(len({each.day for each in group}) if role == "session" else len(group)))
        for each in group:
            try:
                text = "\n".join(visible_lines(memory, visible, each.file))
            except (Failure, OSError) as error:
                memory.warn(f"skipped a file: {explain(error)}")
                continue
            parts.append(_title(each.file) + _fenced(text))
    return parts


def _title(file: str) -> str:
    return f"### {' '.join(file.replace('../', '').rpartition('.')[0].split())}\n\n"


def without_file(exported: str, file: str) -> str:
    return re.sub(rf"(?s){re.escape(_title(file))}(`+)markdown\n.*?\n\1\n", "", exported)


def _fenced(text: str) -> str:
    """Verbatim, in a fence longer than any inside, so that its headings are not taken for ours."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}markdown\n{text.rstrip()}\n{fence}"


def write(memory: Memory, text: str, out: str, default_name: str) -> str:
    """Returns the path. A file that is not an earlier export or view is never replaced."""
    path = os.path.abspath(os.path.expanduser(out)) if out else os.path.join(memory.store.exports(), default_name)
    if os.path.isdir(path):
        path = os.path.join(path, default_name)
    if os.path.exists(path):
        with open(path, "rb") as file:
            start = file.read(25)
        if start and start != text[:25].encode():
            raise Failure(f"{path} exists and is not an earlier one of these; choose another --out")
    files.write(path, text)
    return path
