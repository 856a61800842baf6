"""The commands that summarise, and list what is open."""

from __future__ import annotations

from datetime import date

from .. import clock
from ..cli.commands import Arguments, Reply, UsageError, command
from ..recall import block
from ..search import dates
from ..store.context import Context
from . import periods
from .pending import line_of, notice_of, open_items

_LISTED_PERIODS = 10
_LISTED_ITEMS = 30


@command(
    "summary",
    "[daily|weekly] [PERIOD...] [AGENT]",
    "Print what was done in a day or week, or list the summaries.\n"
    "PERIOD: a day, a week (2026-W10), a month (2026-03), FIRST..LAST, or a phrase such as 3 days ago.",
    "last week",
)
def summary(context: Context, given: Arguments) -> Reply:
    kinds = [word for word in given.words if word in ("daily", "weekly")]
    context, period = _agent_and_period(context, [word for word in given.words if word not in kinds])
    if period:
        name, text = periods.summary(context, period, weekly="weekly" in kinds)
        return Reply({"period": name, "text": text}, text.rstrip())
    known = periods.periods(context)
    listed = {kind: names[:_LISTED_PERIODS] for kind, names in known.items() if not kinds or kind in kinds}
    return Reply(listed, "\n".join(f"{kind.title()}: {', '.join(names) or 'none'}" for kind, names in listed.items()))


def _agent_and_period(context: Context, words: list[str]) -> tuple[Context, str]:
    """A phrase such as `last week` need not be in quotes. One word that cannot be part of it names the agent."""
    agents = [word for word in words if len(word.split()) == 1 and not _may_be_of_a_period(word, len(words) > 1)]
    if len(agents) > 1:
        raise UsageError(f"{' '.join(words)!r} is not a date and an agent")
    return context.as_agent("".join(agents)), " ".join(word for word in words if word not in agents)


def _may_be_of_a_period(word: str, among_others: bool) -> bool:
    lower = word.lower()
    if among_others and (lower == "the" or dates.may_name_a_day(lower)):
        return True
    return lower[0].isdigit() or bool(dates.named_days(f"in {lower}", clock.today()))


@command(
    "pending",
    "[WORDS...] [--top N] [--since DATE] [--done]",
    "List what is still open, with its age and where it was said.\n"
    "A captured to-do that nothing has touched for 30 days is only counted, unless you give --since.\n"
    "--done closes the one item that has those WORDS.",
    "--since 2026-03-01",
)
def pending(context: Context, given: Arguments) -> Reply:
    if given.has("done") != bool(given.words):
        raise UsageError("to close an item, give --done with some of its words; to list them all, give neither")
    if given.has("done"):
        from .closing import close

        closed = close(context, " ".join(given.words))
        return Reply({"closed": closed.text}, f"Closed: {block.inline(closed.text)}")
    most, today = given.number("top", _LISTED_ITEMS), clock.today()
    since = dates.typed_days(given.text("since"), today)[0] if given.has("since") else 0
    items, faded = open_items(context, most + 1, since)
    if faded and given.has("json"):
        context.warn(notice_of(faded))
    data = [
        {
            "text": item.text,
            "file": item.file,
            "line": item.line,
            "kind": item.kind,
            "date": str(date.fromordinal(item.day)),
            "age_days": today.toordinal() - item.day,
        }
        for item in items[:most]
    ]
    lines = [*map(line_of, items[:most]), *["(Older ones are left out: `pending --top N`)"] * (len(items) > most)]
    return Reply(data, "\n".join([*lines, notice_of(faded)]).strip() or "Nothing is recorded as open.")
