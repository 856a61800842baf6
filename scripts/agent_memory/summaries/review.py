"""Answers to "what did we do last week?" and "what is still open?", as a part of a block."""

from __future__ import annotations

from .. import clock
from ..errors import Failure
from ..recall import block
from ..search.dates import named_days
from ..sessions import prompts
from ..store.context import Context

_MOST_ITEMS = 30


def answer(context: Context, question: str, budget: int) -> str:
    """Empty for any other question, and where nothing is recorded."""
    if prompts.asks_what_is_open(question):
        return _open_items(context, budget)
    days = named_days(question, clock.today()) if prompts.asks_what_was_done(question) else None
    return _summary(context, days, budget) if days else ""


def _open_items(context: Context, budget: int) -> str:
    from .pending import line_of, notice_of, open_items

    title = "## Still open, as far as was recorded\n"
    items, faded = open_items(context, _MOST_ITEMS)
    notice = notice_of(faded)
    lines = block.fit(list(map(line_of, items)), budget - len(title + notice) - 1, "`pending`")
    return title + f"{lines}\n{notice}".strip() if lines or 0 < len(notice) < budget - len(title) else ""


def _summary(context: Context, days: tuple[int, int], budget: int) -> str:
    from .periods import summary_of_days

    try:
        name, text = summary_of_days(context, *days)
    except Failure:
        return ""
    _, *sections = text.split("\n## ")
    title = f"## Summary of {name}"
    room, parts = budget - len(title), {}
    for number, section in enumerate(sorted(sections, key=len)):  # A short one leaves more for the rest.
        heading, *lines = (block.quote(line.lstrip("#")) for line in section.split("\n") if line.strip())
        share = room // (len(sections) - number) - len(heading) - len("\n:\n")
        if sum(map(len, lines)) + len(lines) > share:  # Every piece of work, before any one's details.
            lines = [line for line in lines if not line.startswith(" ")]
        fitted = block.fit(lines, share, f"`summary {name}`")
        parts[section] = f"\n{heading}:\n{fitted}" if fitted else ""
        room -= len(parts[section])
    return title + "".join(map(parts.__getitem__, sections)) if any(parts.values()) else ""
