"""Everything in scope as one portable Markdown file."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from datetime import date

from .. import clock
from ..errors import Failure, explain
from ..search.cache import with_index
from ..search.document import Document
from ..search.find import Filters
from ..search.index import Index
from ..search.lookup import visible_lines
from ..search.visibility import Visibility, own
from ..secrets import masking
from ..store import files
from ..store.context import Context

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
_SIGNATURE = 25  # Bytes. Every export starts with the same ones, and so does every view.


def export(context: Context, filters: Filters, every_agent: bool) -> str:
    head = _head(filters)
    with_identity = not (_has_range(filters) or filters.tags or context.scope.chat)

    def gather(index: Index) -> str:
        days = filters.since, filters.until
        found = {each.file: each for each in (*index.documents(days), *(of for _, of in index.dated_sections(days)))}
        documents = own(context, filter(filters.allow, found.values()))
        others = _other_agents(context, documents) if every_agent else []
        parts = [head]
        for agent in [context.scope.agent, *others]:
            theirs = context.as_agent(agent)
            visible = Visibility(theirs, index, history=True)
            parts.append(f"---\n# Agent: {agent}")
            if agent == context.scope.agent and with_identity:
                for path in context.store.identity_files():
                    parts.append(f"## {os.path.basename(path)}\n\n{_fenced(masking.mask(files.read_text(path)))}")
            parts += _sections(theirs, index, filters, visible, list(filter(visible.shows, documents)))
            documents = [document for document in documents if not visible.in_scope(document)]
        return "\n\n".join(parts) + "\n"

    return with_index(context, gather, thorough=True)


def _has_range(filters: Filters) -> bool:
    return (filters.since, filters.until) != (Filters.since, Filters.until)


def _head(filters: Filters) -> str:
    lines = ["# Memory Continuity Export", f"> Exported: {clock.stamp()}"]
    if _has_range(filters):
        days = f"{date.fromordinal(filters.since)} to {date.fromordinal(filters.until)}"
        lines.append("> Date range: " + days.replace(str(date.min), "start").replace(str(date.max), "now"))
    lines += [f"> Tag filter: #{tag.lstrip('#')}" for tag in filters.tags]
    return "\n".join(lines)


def _other_agents(context: Context, documents: list[Document]) -> list[str]:
    owners = (document.owner for document in documents)
    agents = {owner.agent for owner in owners if owner.agent and not context.scope.owns(owner)}
    return sorted(agents - {context.scope.agent})


def _sections(
    context: Context, index: Index, filters: Filters, visible: Visibility, documents: list[Document]
) -> list[str]:
    parts = []
    for role, title in _SECTIONS.items():
        texts, days = [], set()
        for document in (each for each in documents if each.role == role):
            try:
                lines = visible_lines(context, visible, document.file)
            except (Failure, OSError) as error:
                context.warn(f"skipped a file: {explain(error)}")
                continue
            if text := "\n".join(_in_range(index, filters, document, lines) if _has_range(filters) else lines).rstrip():
                later = visible.superseded.get(document.id)
                text += f"\n(Superseded by {later}.)" if later else ""
                texts.append(_title_of(document.file) + _fenced(text))
                days.add(document.day)
        parts += ["## " + title.format(len(days if role == "session" else texts)), *texts] if texts else []
    return parts


def _in_range(index: Index, filters: Filters, document: Document, lines: list[str]) -> list[str]:
    """A heading goes with the passage below it, and a line without words, such as a fence, with the line above."""
    passages = index.passages(document.file)
    ends = [passage.last_line for passage in passages[:-1]]
    kept, day = [], document.day
    for number, line in enumerate(lines, 1):
        if passages and re.search(r"\w", line):
            day = passages[bisect_left(ends, number)].day or document.day
        kept += [line] * (filters.since <= day <= filters.until)
    return kept


def _title_of(file: str) -> str:
    return f"### {' '.join(file.replace('../', '').rpartition('.')[0].split())}\n\n"


def _fenced(text: str) -> str:
    """Verbatim, in a fence longer than any inside, so that its headings are not taken for ours."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(len("```"), longest + 1)
    return f"{fence}markdown\n{text.rstrip()}\n{fence}"


def write(context: Context, text: str, out: str, default_name: str) -> str:
    """Returns the path. A file that is not an earlier export or view is never replaced."""
    path = os.path.abspath(os.path.expanduser(out)) if out else os.path.join(context.store.exports(), default_name)
    files.refuse_foreign(path)
    if os.path.isdir(path):
        path = os.path.join(path, default_name)
    if os.path.exists(path):
        with files.reading(path) as file:
            start = file.read(_SIGNATURE)
        if start and start != text[:_SIGNATURE].encode():
            raise Failure(f"{path} exists and is not an earlier one of these; choose another --out")
    files.write(path, text)
    return path
