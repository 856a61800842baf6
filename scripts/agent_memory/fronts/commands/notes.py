"""Recalling, saving, searching and showing."""

from __future__ import annotations

import sys
import time
from datetime import date

from ...errors import Failure
from ...formats import block
from ...formats.document import KINDS
from ...store import files
from ...store.layout import is_global
from ...store.memory import Memory
from ...text import clock
from ...text.strings import one_line
from ...value import TYPE_CHECKING
from ..arguments import Arguments
from ..running import Reply, meant

if TYPE_CHECKING:
    from ...search.ranking import Hit

_RECALL_SECONDS = 10  # An agent is waiting: a cold, large store answers in part.
_LITERAL_TOP = 50
_RECALL_TOP = 10
_HEADING_WIDTH = 160
_SUMMARY_WIDTH = 120
_TEXT_WIDTH = 200  # Of a passage, on its line in `recall`.
_ECHO_WIDTH = 200  # Of a bad file name, in its error.
_DECIMALS = 4
_C_INT_BYTES = 4


def before_task(memory: Memory, given: Arguments) -> Reply:
    from ...session import before_task as recall

    task = " ".join(given.words)
    if not task.strip():
        raise Failure('the task is empty; say what you are about to do, as in: before-task "fix the login redirect"')
    memory.deadline = min(memory.deadline, time.monotonic() + _RECALL_SECONDS)
    top = given.number("top", memory.settings.chosen("topN"))
    found = recall.before_task(memory, task, given.number("budget", recall.BUDGET), top)
    data = {"text": found.text, "state": found.state, "results": [_as_json(hit) for hit in found.hits]}
    return Reply(data, found.text)


def after_task(memory: Memory, given: Arguments) -> Reply:
    if not given.word(1) and _input_waits():
        memory.warn("the text on stdin was not saved; pass - after the task to save it as the result")
    return save_result(memory, given, _read_result(given.word(1)))


def _input_waits() -> bool:
    """Without reading it, which could hang or take it from a calling loop."""
    if sys.platform == "win32" or not sys.stdin or sys.stdin.isatty():
        return False
    import fcntl
    import termios

    try:
        return any(fcntl.ioctl(0, termios.FIONREAD, bytes(_C_INT_BYTES)))
    except OSError:
        return False


def save_result(memory: Memory, given: Arguments, result: str) -> Reply:
    from ...notes.save import save

    memory = meant(memory, given)
    saved = save(
        memory,
        task=given.word(0),
        result=result,
        tags=given.all("tag"),
        shared=given.has("shared"),
        priority=given.text("priority"),
        supersedes=given.all("supersedes"),
    )
    if saved.replaced_days:
        from ...upkeep.build import refresh_derived

        refresh_derived(memory, saved.replaced_days)
    data = {"id": saved.id, "file": saved.file, "tags": saved.tags}
    return Reply(data, f"Saved → {memory.store.path(saved.file)} (id {saved.id})")


def _read_result(source: str) -> str:
    if not source:
        return ""
    if source == "-":
        return files.to_text(sys.stdin.buffer.read(files.MAX_BYTES + 1), "the result")
    try:
        with open(source, "rb") as file:  # It may be a pipe.
            return files.to_text(file.read(files.MAX_BYTES + 1), source)
    except OSError as error:
        cause = f"cannot read the result file {source[:_ECHO_WIDTH]!r}: {error.strerror}"
        raise Failure(f"{cause}; name a text file, or pass - and pipe the text in") from None


def _hits(memory: Memory, given: Arguments, top: int) -> list[Hit]:
    from ...search.find import Filters

    filters = Filters(tags=given.all("tag"), kinds=given.all("kind"), shared=not given.has("no-shared"))
    for bound in ("since", "until"):
        if given.has(bound):
            setattr(filters, bound, clock.parse_day(given.text(bound)).toordinal())
    if given.has("literal"):
        from ...notes.literal import search_literal

        return search_literal(memory, " ".join(given.words), filters, given.number("top", _LITERAL_TOP))
    from ...notes.search import search as search_ranked

    return search_ranked(memory, " ".join(given.words), filters, given.number("top", top))


def search(memory: Memory, given: Arguments, default_top: int = 0) -> Reply:
    top = memory.settings.chosen("topN") or default_top or memory.settings.number("topN")
    if given.has("all-projects"):
        return _search_all_projects(memory, given, top)
    hits = _hits(memory, given, top)
    lines = []
    for kind in dict.fromkeys(KINDS.values()):
        group = [(rank, hit) for rank, hit in enumerate(hits, 1) if hit.document.kind == kind]
        if group:
            lines.append(f"[{kind.title()}]")
        for rank, hit in group:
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
    if hit.passage.heading:
        lines.append(f"  In: {block.inline(one_line(hit.passage.heading, _HEADING_WIDTH))}")
    lines.append(f"  | {block.quote(hit.passage.text)}")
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
