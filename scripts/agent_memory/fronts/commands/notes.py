"""Recalling, searching and showing."""

from __future__ import annotations

import time
from datetime import date
from itertools import groupby

from ...errors import Failure
from ...formats import block
from ...formats.ground import told
from ...store.layout import is_global
from ...store.memory import Memory
from ...text import clock
from ...text.strings import one_line
from ...value import TYPE_CHECKING
from ..arguments import Arguments, UsageError
from ..running import Reply, review

if TYPE_CHECKING:
    from ...search.ranking import Hit

_RECALL_SECONDS = 10  # An agent is waiting: a cold, large store answers in part.
_LITERAL_TOP = 50
_RECALL_TOP = 10
_FILTERS = ("since", "until", "file", "tag", "kind")
_HEADING_WIDTH = 160
_SUMMARY_WIDTH = 120
_TEXT_WIDTH = 200  # Of a passage, on its line in `recall`.
_DECIMALS = 4


def before_task(memory: Memory, given: Arguments) -> Reply:
    from ...session import before_task as recall

    task = " ".join(given.words)
    if not task.strip():
        raise Failure('the task is empty; say what you are about to do, as in: before-task "fix the login redirect"')
    memory.deadline = min(memory.deadline, time.monotonic() + _RECALL_SECONDS)
    top = given.number("top", memory.settings.chosen("topN"))
    found = recall.before_task(memory, task, given.number("budget", recall.BUDGET), top, review)
    data = {"text": found.text, "state": found.state, "results": [_as_json(hit) for hit in found.hits]}
    return Reply(data, found.text)


def _hits(memory: Memory, given: Arguments, top: int) -> list[Hit]:
    from ...search.find import Filters
    from ...text.dates import typed_days

    filters = Filters(tags=given.all("tag"), kinds=given.all("kind"), shared=not given.has("no-shared"))
    for end, bound in enumerate(("since", "until")):
        if given.has(bound):
            setattr(filters, bound, typed_days(given.text(bound), clock.today())[end])
    text = " ".join(given.words)
    if given.has("file"):
        from ...notes.about_file import narrowed

        filters = narrowed(memory, filters, given.text("file"), whole_turns=bool(text.strip()))
    if given.has("since"):
        from ...notes import fact_dates

        filters = fact_dates.narrowed(memory, filters)
    if given.has("literal"):
        from ...notes.literal import search_literal

        return search_literal(memory, text, filters, given.number("top", _LITERAL_TOP))
    from ...notes import search as searching

    if not text.strip() and any(map(given.has, _FILTERS)):
        return searching.newest(memory, filters, given.number("top", max(top, _RECALL_TOP)))
    return searching.search(memory, text, filters, given.number("top", top))


def search(memory: Memory, given: Arguments, default_top: int = 0) -> Reply:
    if not given.words and (given.has("literal") or not any(map(given.has, _FILTERS))):
        raise UsageError("QUERY is missing; give a query, or a filter such as --since or --file")
    top = memory.settings.chosen("topN") or default_top or memory.settings.number("topN")
    if given.has("all-projects"):
        return _search_all_projects(memory, given, top)
    hits = _hits(memory, given, top)
    lines = []
    for kind, run in groupby(enumerate(hits, 1), lambda ranked: ranked[1].document.kind):
        lines.append(f"[{kind.title()}]")
        for rank, hit in run:
            lines += _listed(rank, hit, given.has("explain"))
    data = [_as_json(hit, given.has("explain")) for hit in hits]
    return Reply(data, "\n".join(lines), "" if hits else _no_match(memory))


def _search_all_projects(memory: Memory, given: Arguments, top: int) -> Reply:
    from ...notes import across

    found = across.search(memory, lambda project: _hits(project, given, top))
    found = found[: given.number("top", _LITERAL_TOP if given.has("literal") else top)]
    lines = []
    for rank, (project, hit) in enumerate(found, 1):
        place, *rest = _listed(rank, hit, given.has("explain"))
        lines += [place, *([f"  Project: {block.inline(project)}"] if project else []), *rest]
    data = [{**_as_json(hit, given.has("explain")), "project": project or None} for project, hit in found]
    return Reply(data, "\n".join(lines), "" if found else "No match in any project.")


def _listed(rank: int, hit: Hit, explain: bool) -> list[str]:
    marks = " [global]" * is_global(hit.document.file) + " [shared]" * hit.document.owner.shared
    place = block.inline(f"{hit.document.file}:{hit.passage.line}")
    lines = [f"{rank}. {place}  {date.fromordinal(hit.day)}  id {hit.id}  score {hit.combined:.2f}{marks}"]
    for passage in sorted([hit.passage, *hit.beside], key=lambda passage: passage.line):
        if passage.heading:
            lines.append(f"  In: {block.inline(one_line(passage.heading, _HEADING_WIDTH))}")
        text = passage.text if passage is hit.passage else one_line(passage.text, _TEXT_WIDTH)
        lines.append(f"  | {block.quote(text)}")
    if hit.stale:
        lines.append(f"  ({block.inline(told(hit.stale))})")
    if explain:
        lines.append("  " + "  ".join(f"{name} {size:.2f}" for name, size in _signals(hit).items() if size))
    return lines


def _no_match(memory: Memory) -> str:
    return "No match." if memory.store.exists() else f"No match: there is no store yet at {memory.store.root}."


def recall(memory: Memory, given: Arguments) -> Reply:
    hits = _hits(memory, given, _RECALL_TOP)
    lines = []
    for hit in hits:
        title = f"{_summary(hit)}: " if hit.document.id and hit.passage.heading else ""
        source = f"{hit.document.file}:{hit.passage.line}, id {hit.id}" + ", global" * is_global(hit.document.file)
        source += f", {told(hit.stale)}" if hit.stale else ""
        text = one_line(hit.passage.text, _TEXT_WIDTH)
        lines.append(block.inline(f"[{date.fromordinal(hit.day)}] {title}{text} ({source})"))
    return Reply([_as_json(hit) for hit in hits], "\n".join(lines), "" if hits else _no_match(memory))


def _signals(hit: Hit) -> dict[str, float]:
    signals = {**hit.signals, "bm25": hit.bm25, "weight": hit.weight, "overlap": hit.overlap}
    return {name: round(size, _DECIMALS) for name, size in signals.items()}


def _summary(hit: Hit) -> str:
    return one_line(hit.document.title if hit.document.id else hit.passage.text, _SUMMARY_WIDTH)


def _as_json(hit: Hit, explain: bool = False) -> dict[str, object]:
    document = hit.document
    return {
        "id": hit.id,
        "file": document.file,
        "line": hit.passage.line,
        "text": hit.passage.text,
        "date": str(date.fromordinal(hit.day)),
        "kind": document.kind,
        "summary": _summary(hit),
        "bm25": round(hit.bm25, _DECIMALS),
        "combined": round(hit.combined, _DECIMALS),
        "weight": round(hit.weight, _DECIMALS),
        "shared": document.owner.shared,
        "tags": document.tags,
        "global": is_global(document.file),
        "stale": hit.stale,
        **({"signals": _signals(hit)} if explain else {}),
    }


def show(memory: Memory, given: Arguments) -> Reply:
    from ...notes import across

    shown = across.show(memory, given.word(0))
    document = shown.item.document
    data = {"id": shown.item.id, "file": document.file, "line": shown.line, "text": shown.text}
    data["global"] = is_global(document.file)
    history = {"supersedes": document.supersedes, "superseded_by": shown.superseded_by or None}
    note = f"\n\n(Superseded by {shown.superseded_by}.)" if shown.superseded_by else ""
    return Reply({**data, "date": str(document.date), "kind": document.kind, **history}, shown.text + note)
