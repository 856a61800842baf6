"""Looking over the memory: sessions, summaries, tags and exports."""

from __future__ import annotations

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


def _split(memory: Memory, words: list[str]) -> tuple[Memory, str]:
    """The words hold a date, an agent, both or neither."""
    dates = [word for word in words if word[:1].isdigit() or word.lower() in ("today", "yesterday")]
    return memory.as_agent(next((word for word in words if word not in dates), "")), next(iter(dates), "")


def sessions(memory: Memory, given: Arguments) -> Reply:
    memory, named = _split(memory, given.words)
    if named:
        day = clock.parse_day(named)
        lines = activity.logs_by_day(memory, (day.toordinal(),) * 2).get(str(day), [])
        text = "\n".join(lines).strip().split("\n")
        cut = [f"({len(text) - 50} earlier lines left out)"] if len(text) > 50 else []
        return Reply(
            {"date": str(day), "text": "\n".join(text)}, "\n".join(cut + text[-50:]) or f"No sessions on {day}."
        )
    days = {day: session_log.runs(lines) for day, lines in activity.logs_by_day(memory).items()}
    data = [{"date": day, "sessions": len(runs), "topics": [run.topic for run in runs]} for day, runs in days.items()]
    rows = [
        f"{day}  {len(runs)} session(s)  {block.inline(one_line('; '.join(run.topic for run in runs), 100))}"
        for day, runs in days.items()
    ]
    return Reply(data, "\n".join(rows) or "No sessions.")


def summary(memory: Memory, given: Arguments) -> Reply:
    kinds = [word for word in given.words if word in ("daily", "weekly")]
    memory, period = _split(memory, [word for word in given.words if word not in kinds])
    if period:
        name, text = summaries.summary(memory, period, weekly="weekly" in kinds)
        return Reply({"period": name, "text": text}, text.rstrip())
    listed = {kind: names[:10] for kind, names in summaries.periods(memory).items() if kind in (kinds or [kind])}
    return Reply(listed, "\n".join(f"{kind.title()}: {', '.join(names) or 'none'}" for kind, names in listed.items()))


def tags(memory: Memory, given: Arguments) -> Reply:
    memory = memory.as_agent(given.word(0))
    found = list(with_index(memory, lambda index: days_by_tag(memory, index)).items())[: given.number("top", 30)]
    data = [{"tag": tag, "days": len(days), "latest": days[0]} for tag, days in found]
    return Reply(data, "\n".join(f"#{tag}  {len(days)} day(s), latest {days[0]}" for tag, days in found) or "No tags.")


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
