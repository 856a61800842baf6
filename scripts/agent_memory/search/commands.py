"""The commands that search, and show what was found."""

from __future__ import annotations

from datetime import date
from itertools import groupby

from .. import clock
from ..cli.commands import Arguments, Reply, UsageError, command
from ..recall import block
from ..recall.ground import stale_mark
from ..store.context import Context
from ..store.layout import is_global
from ..text import one_line
from ..value import TYPE_CHECKING
from .document import RECORD_ROLES
from .quoting import as_json, signals_of, summary_of

if TYPE_CHECKING:
    from ..briefing.searching import Kinds
    from .find import Filters
    from .ranking import Hit


_KINDS = "state|archive|session|daily|weekly|entry|note"
_LITERAL_TOP = 50
_RECALL_TOP = 10
_FILTERS = ("since", "until", "file", "tag", "kind")
_HEADING_WIDTH = 160
_TEXT_WIDTH = 200  # Of a passage, on its line in `recall`.


def _hits(context: Context, given: Arguments, top: int) -> list[Hit]:
    from .dates import typed_days
    from .find import Filters

    filters = Filters(tags=given.all("tag"), kinds=given.all("kind"), shared=not given.has("no-shared"))
    for end, bound in enumerate(("since", "until")):
        if given.has(bound):
            setattr(filters, bound, typed_days(given.text(bound), clock.today())[end])
    text = " ".join(given.words)
    if given.has("file"):
        from .results import about_file

        filters = about_file(context, filters, given.text("file"), whole_turns=bool(text.strip()))
    if given.has("since"):
        from . import precedence

        filters = precedence.facts_since(context, filters)
    if set(filters.kinds).isdisjoint(RECORD_ROLES):
        hits = _found(context, given, text, filters, top)
        return (
            list(map(_kinds(context, []).named, hits)) if any(hit.document.role == "archive" for hit in hits) else hits
        )
    kinds = _kinds(context, filters.kinds)
    return list(map(kinds.named, _found(context, given, text, kinds.filtered(filters), top)))


def _kinds(context: Context, wanted: list[str]) -> Kinds:
    from ..briefing.searching import Kinds  # Most searches never read the work state.

    return Kinds(context, wanted)


def _found(context: Context, given: Arguments, text: str, filters: Filters, top: int) -> list[Hit]:
    if given.has("literal"):
        from .literal import search_literal

        return search_literal(context, text, filters, given.number("top", _LITERAL_TOP))
    from . import results

    if not text.strip() and any(map(given.has, _FILTERS)):
        return results.newest(context, filters, given.number("top", max(top, _RECALL_TOP)))
    return results.search(context, text, filters, given.number("top", top))


@command(
    "search",
    f"[QUERY...] [--top N] [--since DATE] [--until DATE] [--file PATH] [--tag TAG] [--kind {_KINDS}] "
    "[--shared] [--no-shared] [--literal] [--explain] [--all-projects]",
    "Search the notes, and list the best passage of each file.\n"
    "With no QUERY, it lists the latest notes that pass the filters. --file keeps what is about that file.\n"
    "--literal finds exact text, ignoring case. --explain shows how each hit was scored.\n"
    "--no-shared leaves out what other agents shared. --all-projects searches every project's store.",
    '"staging port" --since 2026-03-01 --top 10',
)
def search(context: Context, given: Arguments, default_top: int = 0) -> Reply:
    if not given.words and (given.has("literal") or not any(map(given.has, _FILTERS))):
        raise UsageError("QUERY is missing; give a query, or a filter such as --since or --file")
    top = context.settings.chosen("topN") or default_top or context.settings.number("topN")
    if given.has("all-projects"):
        return _search_all_projects(context, given, top)
    hits = _hits(context, given, top)
    lines = []
    for kind, run in groupby(enumerate(hits, 1), lambda ranked: ranked[1].document.kind):
        lines.append(f"[{kind.title()}]")
        for rank, hit in run:
            lines += _listed(rank, hit, given.has("explain"))
    data = [as_json(hit, given.has("explain")) for hit in hits]
    return Reply(data, "\n".join(lines), "" if hits else _no_match(context))


def _search_all_projects(context: Context, given: Arguments, top: int) -> Reply:
    from . import projects

    found = projects.search(context, lambda project: _hits(project, given, top))
    found = found[: given.number("top", _LITERAL_TOP if given.has("literal") else top)]
    lines = []
    for rank, (project, hit) in enumerate(found, 1):
        place, *rest = _listed(rank, hit, given.has("explain"))
        lines += [place, *([f"  Project: {block.inline(project)}"] if project else []), *rest]
    data = [{**as_json(hit, given.has("explain")), "project": project or None} for project, hit in found]
    return Reply(data, "\n".join(lines), "" if found else "No match in any project.")


def _listed(rank: int, hit: Hit, explain: bool) -> list[str]:
    marks = " [global]" * is_global(hit.document.file) + " [shared]" * hit.document.owner.shared
    marks += f" [corrected {block.inline(hit.document.corrected)}]" * bool(hit.document.corrected)
    place = block.inline(f"{hit.document.file}:{hit.passage.line}")
    lines = [f"{rank}. {place}  {date.fromordinal(hit.day)}  id {hit.id}  score {hit.combined:.2f}{marks}"]
    for passage in sorted([hit.passage, *hit.beside], key=lambda passage: passage.line):
        if passage.heading:
            lines.append(f"  In: {block.inline(one_line(passage.heading, _HEADING_WIDTH))}")
        text = passage.text if passage is hit.passage else one_line(passage.text, _TEXT_WIDTH)
        lines.append(f"  | {block.quote(text)}")
    if hit.stale:
        lines.append(f"  ({block.inline(stale_mark(hit.stale))})")
    if explain:
        lines.append("  " + "  ".join(f"{name} {size:.2f}" for name, size in signals_of(hit).items() if size))
    return lines


def _no_match(context: Context) -> str:
    return "No match." if context.store.exists() else f"No match: there is no store yet at {context.store.root}."


@command("recall", "TOPIC... [--top N]", "List the ten best notes on a topic, a line each.", "ledger backfill")
def recall(context: Context, given: Arguments) -> Reply:
    hits = _hits(context, given, _RECALL_TOP)
    lines = []
    for hit in hits:
        title = f"{summary_of(hit)}: " if hit.document.id and hit.passage.heading else ""
        source = f"{hit.document.file}:{hit.passage.line}, id {hit.id}" + ", global" * is_global(hit.document.file)
        source += f", {stale_mark(hit.stale)}" if hit.stale else ""
        text = one_line(hit.passage.text, _TEXT_WIDTH)
        lines.append(block.inline(f"[{date.fromordinal(hit.day)}] {title}{text} ({source})"))
    return Reply([as_json(hit) for hit in hits], "\n".join(lines), "" if hits else _no_match(context))


@command("show", "ID|FILE:LINE", "Print a whole entry, or the section around a passage.", "2026-03-02.md:12")
def show(context: Context, given: Arguments) -> Reply:
    from . import projects

    shown = projects.show(context, given.word(0))
    document = shown.item.document
    data = {"id": shown.item.id, "file": document.file, "line": shown.line, "text": shown.text}
    data["global"] = is_global(document.file)
    history = {"supersedes": document.supersedes, "superseded_by": shown.superseded_by or None}
    note = f"\n\n(Superseded by {shown.superseded_by}.)" if shown.superseded_by else ""
    return Reply({**data, "date": str(document.date), "kind": document.kind, **history}, shown.text + note)
