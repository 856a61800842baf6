"""The commands that recall, and the one that tells what the hooks injected."""

from __future__ import annotations

import time

from ..cli.commands import Arguments, Reply, command
from ..errors import Failure
from ..search.printing import as_json
from ..store.context import Context
from . import block

_RECALL_SECONDS = 10  # An agent is waiting: a cold, large store answers in part.

_NO_CONTEXT = "Nothing is saved yet, or none of it fits the budget. `import` and `settings sources` add what you have."

_EVENTS = {"prompt": "Prompts", "start": "Session starts", "subagent_start": "Subagents"}


@command(
    "before-task",
    "TASK... [--budget CHARS] [--top N]",
    "Print the work state, then the notes that bear on a task.\n"
    "It stops where the matches get loose, within 4,000 characters. A --budget that you give may be filled.\n"
    "It quotes at most --top notes and turns.",
    '"fix invoice rounding"',
)
def before_task(context: Context, given: Arguments) -> Reply:
    from . import task as recalling

    task = " ".join(given.words)
    if not task.strip():
        raise Failure('the task is empty; say what you are about to do, as in: before-task "fix the login redirect"')
    context.deadline = min(context.deadline, time.monotonic() + _RECALL_SECONDS)
    top = given.number("top", context.settings.chosen("topN"))
    found = recalling.before_task(context, task, given.number("budget"), top)
    data = {"text": found.text, "state": found.state, "results": [as_json(hit) for hit in found.hits]}
    return Reply(data, found.text)


@command(
    "context",
    "[--budget CHARS]",
    "Print identity files, facts, work state and recent daily logs.\nIt fits --budget (15,000 characters).",
    "--budget 8000",
)
def standing_context(context: Context, given: Arguments) -> Reply:
    from . import standing

    text = standing.standing_context(context, given.number("budget", standing.BUDGET))
    return Reply({"text": text}, text, "" if text else _NO_CONTEXT)


@command(
    "stats",
    "[--last N]",
    "Say how much the hooks injected, and which notes most often.\n"
    "--last prints the latest blocks exactly as they were injected.",
    "--last 3",
)
def stats(context: Context, given: Arguments) -> Reply:
    from . import injection
    from . import stats as counting

    logged = injection.logged(context)
    tallies, notes = counting.tallies(logged), counting.most_recalled(context, logged)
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
