"""Looking over the memory: sessions, summaries, open items, statistics, tags, projects and exports."""

from __future__ import annotations

import os
from datetime import date

from ...formats import block, session_log
from ...reports import activity, summaries
from ...reports import export as exporting
from ...reports.tags import days_by_tag
from ...search.cache import with_index
from ...search.find import Filters
from ...store.memory import Memory
from ...text import clock, dates
from ...text.strings import one_line
from ..arguments import Arguments, UsageError
from ..running import Reply

_LOG_LINES = 50  # Printed from the end of a day's log.
_TOPICS_WIDTH = 100
_LISTED_PERIODS = 10
_LISTED_TAGS = 30
_LISTED_ITEMS = 30
_EVENTS = {"prompt": "Prompts", "start": "Session starts", "subagent_start": "Subagents"}


def sessions(memory: Memory, given: Arguments) -> Reply:
    """The words hold a day, an agent, both or neither."""
    days = [word for word in given.words if word[:1].isdigit() or word.lower() in ("today", "yesterday")]
    agents = [word for word in given.words if word not in days]
    memory = memory.as_agent(agents[0] if agents else "")
    return _log_of_day(memory, days[0]) if days else _latest_days(memory)


def _log_of_day(memory: Memory, named: str) -> Reply:
    day = clock.parse_day(named)
    logs = activity.logs_by_day(memory, (day.toordinal(), day.toordinal()))
    text = "\n".join(logs.get(str(day), activity.Logged()).lines).strip()
    lines = text.split("\n")
    if len(lines) > _LOG_LINES:
        lines = [f"({len(lines) - _LOG_LINES} earlier lines left out)", *lines[-_LOG_LINES:]]
    return Reply({"date": str(day), "text": text}, "\n".join(lines) or f"No sessions on {day}.")


def _latest_days(memory: Memory) -> Reply:
    data = []
    rows = []
    for day, logged in activity.logs_by_day(memory).items():
        topics, count = [run.topic for run in session_log.runs(logged.lines)], len(logged.sessions)
        data.append({"date": day, "sessions": count, "topics": topics})
        rows.append(f"{day}  {count} session(s)  {block.inline(one_line('; '.join(topics), _TOPICS_WIDTH))}")
    return Reply(data, "\n".join(rows) or "No sessions.")


def summary(memory: Memory, given: Arguments) -> Reply:
    kinds = [word for word in given.words if word in ("daily", "weekly")]
    memory, period = _agent_and_period(memory, [word for word in given.words if word not in kinds])
    if period:
        name, text = summaries.summary(memory, period, weekly="weekly" in kinds)
        return Reply({"period": name, "text": text}, text.rstrip())
    periods = summaries.periods(memory)
    listed = {kind: names[:_LISTED_PERIODS] for kind, names in periods.items() if not kinds or kind in kinds}
    return Reply(listed, "\n".join(f"{kind.title()}: {', '.join(names) or 'none'}" for kind, names in listed.items()))


def _agent_and_period(memory: Memory, words: list[str]) -> tuple[Memory, str]:
    """A phrase such as `last week` need not be in quotes. One word that cannot be part of it names the agent."""
    agents = [word for word in words if len(word.split()) == 1 and not _may_be_of_a_period(word, len(words) > 1)]
    if len(agents) > 1:
        raise UsageError(f"{' '.join(words)!r} is not a date and an agent")
    return memory.as_agent("".join(agents)), " ".join(word for word in words if word not in agents)


def _may_be_of_a_period(word: str, among_others: bool) -> bool:
    lower = word.lower()
    if among_others and (lower == "the" or dates.may_name_a_day(lower)):
        return True
    return lower[0].isdigit() or bool(dates.named_days(f"in {lower}", clock.today()))


def pending(memory: Memory, given: Arguments) -> Reply:
    from ...reports.pending import pending as open_items
    from ...reports.review import line_of

    most, today = given.number("top", _LISTED_ITEMS), clock.today()
    items = open_items(memory, most + 1, dates.typed_days(given.text("since"), today)[0] if given.has("since") else 1)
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
    return Reply(data, "\n".join(lines) or "Nothing is recorded as open.")


def stats(memory: Memory, given: Arguments) -> Reply:
    from ...formats import injections
    from ...reports import stats as counting

    logged = injections.load(memory)
    tallies, notes = counting.tallies(logged), counting.most_recalled(memory, logged)
    last = [each for each in logged if each.block][::-1][: given.number("last")]
    data = {
        "since": logged[0].at if logged else None,
        "characters": sum(tally.characters for tally in tallies.values()),
        "events": {event: vars(tally) for event, tally in tallies.items()},
        "notes": list(map(vars, notes)),
        "blocks": [{"at": each.at, "event": each.event, "text": each.block} for each in last],
    }
    if not logged:
        return Reply(data, "No hook has run in this project yet. If you have used a host here, run `doctor`.")
    lines = [f"Since {logged[0].at[:10]}, the hooks injected {data['characters']:,} characters."]
    for event, tally in tallies.items():
        share = f"{tally.spoke} of {tally.events} ({tally.spoke / tally.events:.0%})"
        lines.append(f"  {_EVENTS.get(event, 'Other')}: spoke on {share}, with {tally.characters:,} characters")
    lines += ["Most recalled:"] * bool(notes)
    lines += ["  " + block.inline(f"{note.times}×  {note.id}  {note.summary} ({note.file})") for note in notes]
    lines += [f"\n{block.inline(f'{each.at}, {each.event}')}:\n{each.block}" for each in last]
    return Reply(data, "\n".join(lines))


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
