"""The commands that link, list tags and export."""

from __future__ import annotations

from .. import clock
from ..cli.commands import Arguments, Reply, command
from ..search.cache import with_index
from ..search.find import Filters
from ..store.context import Context
from . import export as exporting
from .catalog import days_by_tag

_LISTED_TAGS = 30


@command(
    "dag-link",
    "FROM TO [REASON...]",
    "Link two entries, so that recalling one shows the other.",
    "4be81fa0 9c01d2e7 follow-up",
)
def dag_link(context: Context, given: Arguments) -> Reply:
    from .manual import link

    made, new = link(context, given.word(0), given.word(1), " ".join(given.words[2:]))
    data = {"from": made.source, "to": made.target, "reason": made.reason, "new": new}
    return Reply(data, f"{'Linked' if new else 'Already linked:'} {made.source} -> {made.target}")


@command("tags", "[AGENT] [--top N]", "List the 30 most used tags, with their days and latest date.")
def tags(context: Context, given: Arguments) -> Reply:
    context = context.as_agent(given.word(0))
    by_tag = with_index(context, lambda index: days_by_tag(context, index))
    found = list(by_tag.items())[: given.number("top", _LISTED_TAGS)]
    data = [{"tag": tag, "days": len(days), "latest": days[0]} for tag, days in found]
    return Reply(data, "\n".join(f"#{tag}  {len(days)} day(s), latest {days[0]}" for tag, days in found) or "No tags.")


@command(
    "export",
    "[AGENT|all] [--from DATE] [--to DATE] [--tag TAG] [--out FILE]",
    "Write the memory as one Markdown file.\n--out - prints it.",
    "--from 2026-03-01 --out march.md",
)
def export(context: Context, given: Arguments) -> Reply:
    filters = Filters(tags=given.all("tag"))
    for flag, bound in (("from", "since"), ("to", "until")):
        if given.has(flag):
            setattr(filters, bound, clock.parse_day(given.text(flag)).toordinal())
    everyone = given.word(0) == "all"
    text = exporting.export(context.as_agent("" if everyone else given.word(0)), filters, everyone)
    if given.text("out") == "-":
        return Reply({"text": text}, text.rstrip())
    path = exporting.write(context, text, given.text("out"), f"mc-export-{clock.now():%Y-%m-%d_%H-%M}.md")
    return Reply({"file": path}, f"Exported → {path}")
