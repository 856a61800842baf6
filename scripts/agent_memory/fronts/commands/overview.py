"""Looking over the memory: sessions, summaries, tags, projects and exports."""

from __future__ import annotations

import os

from ...formats import block, session_log
from ...reports import activity, summaries
from ...reports import export as exporting
from ...reports.tags import days_by_tag
from ...search.cache import with_index
from ...search.find import Filters
from ...store.memory import Memory
from ...text import clock
from ...text.strings import one_line
from ..arguments import Arguments
from ..running import Reply

_LOG_LINES = 50  # Printed from the end of a day's log.
_TOPICS_WIDTH = 100
_LISTED_PERIODS = 10
_LISTED_TAGS = 30


def _split(memory: Memory, words: list[str]) -> tuple[Memory, str]:
    """The words hold a date, an agent, both or neither."""
    dates = [word for word in words if word[:1].isdigit() or word.lower() in ("today", "yesterday")]
    agents = [word for word in words if word not in dates]
    agent = agents[0] if agents else ""
    return memory.as_agent(agent), dates[0] if dates else ""


def sessions(memory: Memory, given: Arguments) -> Reply:
    memory, named = _split(memory, given.words)
    return _log_of_day(memory, named) if named else _latest_days(memory)


def _log_of_day(memory: Memory, named: str) -> Reply:
    day = clock.parse_day(named)
    logs = activity.logs_by_day(memory, (day.toordinal(), day.toordinal()))
    text = "\n".join(logs.get(str(day), [])).strip()
    lines = text.split("\n")
    if len(lines) > _LOG_LINES:
        lines = [f"({len(lines) - _LOG_LINES} earlier lines left out)", *lines[-_LOG_LINES:]]
    return Reply({"date": str(day), "text": text}, "\n".join(lines) or f"No sessions on {day}.")


def _latest_days(memory: Memory) -> Reply:
    data = []
    rows = []
    for day, lines in activity.logs_by_day(memory).items():
        topics = [run.topic for run in session_log.runs(lines)]
        data.append({"date": day, "sessions": len(topics), "topics": topics})
        rows.append(f"{day}  {len(topics)} session(s)  {block.inline(one_line('; '.join(topics), _TOPICS_WIDTH))}")
    return Reply(data, "\n".join(rows) or "No sessions.")


def summary(memory: Memory, given: Arguments) -> Reply:
    kinds = [word for word in given.words if word in ("daily", "weekly")]
    memory, period = _split(memory, [word for word in given.words if word not in kinds])
    if period:
        name, text = summaries.summary(memory, period, weekly="weekly" in kinds)
        return Reply({"period": name, "text": text}, text.rstrip())
    periods = summaries.periods(memory)
    listed = {kind: names[:_LISTED_PERIODS] for kind, names in periods.items() if not kinds or kind in kinds}
    return Reply(listed, "\n".join(f"{kind.title()}: {', '.join(names) or 'none'}" for kind, names in listed.items()))


def tags(memory: Memory, given: Arguments) -> Reply:
    memory = memory.as_agent(given.word(0))
    by_tag = with_index(memory, lambda index: days_by_tag(memory, index))
    found = list(by_tag.items())[: given.number("top", _LISTED_TAGS)]
    data = [{"tag": tag, "days": len(days), "latest": days[0]} for tag, days in found]
    return Reply(data, "\n".join(f"#{tag}  {len(days)} day(s), latest {days[0]}" for tag, days in found) or "No tags.")


def projects(memory: Memory, given: Arguments) -> Reply:
    from ...store import registry

    here = os.path.realpath(memory.store.root)
    data, rows = [], []
    for store in registry.every():
        current = os.path.realpath(store.root) == here
        data.append({"project": store.folder, "store": store.root, "current": current})
        rows.append(f"{'*' if current else ' '} {block.inline(store.folder)}  {block.inline(store.root)}")
    return Reply(data, "\n".join(rows) or "No project has a store yet.")


def export(memory: Memory, given: Arguments) -> Reply:
    filters = Filters(tags=given.all("tag"))
    for flag, bound in (("from", "since"), ("to", "until")):
        if given.has(flag):
            setattr(filters, bound, clock.parse_day(given.text(flag)).toordinal())
    everyone = given.word(0) == "all"
    text = exporting.export(memory.as_agent("" if everyone else given.word(0)), filters, everyone)
    if given.text("out") == "-":
        return Reply({"text": text}, text.rstrip())
    path = exporting.write(memory, text, given.text("out"), f"mc-export-{clock.now():%Y-%m-%d_%H-%M}.md")
    return Reply({"file": path}, f"Exported → {path}")
