"""Reading and changing the work state."""

from __future__ import annotations

from .. import clock
from ..cli.commands import Arguments, Reply, UsageError, command, is_number
from ..recall import block
from ..sessions.log import SECTIONS
from ..store.context import Context
from ..text import one_line
from . import checkpoints
from .history import archives
from .record import CUT_OFF, DONE, OPEN, Record
from .records import Records

_FLAGS = {
    "objective": "objective",
    "step": "step",
    "decision": "decisions",
    "next": "next",
    "blocker": "blockers",
    "result": "results",
}
_SUBJECT_LENGTH = 100
_NO_WORK = "No work state is open."


def _as_json(record: Record) -> dict[str, object]:
    return {
        "agent": record.scope.agent,
        "status": OPEN if record.unfinished else record.status,
        **{name: record.section(name) for name in SECTIONS},
        "decisions": record.all_decisions,
        "files": record.edited,
        **{name: getattr(record, name) for name in ("updated", "session", "branch", "head", "file")},
        "cut_off": record.status == CUT_OFF,
        "requests": record.requests,
        "plan": record.plan,
    }


def _described(record: Record | None, lead: str = "") -> Reply:
    if record is None:
        return Reply(None, _NO_WORK)
    lines = [lead] if lead else []
    for name, title in SECTIONS.items():
        if name == "decisions" and record.all_decisions:
            lines += [f"{title}:", *(f"- {block.inline(decision)}" for decision in record.all_decisions)]
        else:
            lines.append(f"{title}: {block.quote(record.section(name)) or 'None'}")
    ending = {OPEN: "", DONE: ", finished"}.get(record.status, f", {record.status}")
    return Reply(_as_json(record), "\n".join([*lines, f"Updated {clock.age(record.updated)}{ending}"]))


def _subject(record: Record) -> str:
    return block.inline(one_line(record.section("objective") or record.section("next"), _SUBJECT_LENGTH))


def _listed(records: list[Record], labels: list[str], empty: str) -> Reply:
    lines = [f"{label} {_subject(record)} ({clock.age(record.updated)})" for label, record in zip(labels, records)]
    return Reply([_as_json(record) for record in records], "\n".join(lines) or empty)


def _of_every_agent(context: Context) -> list[Record]:
    from ..cli.chats import reaches

    return [record for record in Records(context).of_every_agent() if reaches(context, record.scope.agent)]


@command(
    "checkpoint",
    "[--objective TEXT] [--step TEXT] [--decision TEXT] [--next TEXT] [--blocker TEXT] "
    "[--result TEXT] [--done] [--session NAME]",
    "Set the objective, next action or other parts of the work state.\n"
    "Decisions add up, an empty TEXT clears its part, and --done closes the work.",
    '--objective "Move the ledger" --next "Backfill March"',
)
def checkpoint(context: Context, given: Arguments) -> Reply:
    parts = {name: given.all(flag) for flag, name in _FLAGS.items()}
    return _described(checkpoints.checkpoint(context, given.text("session"), parts, given.has("done")))


@command("state", "[AGENT] [--all]", "Print the work state; with --all, a line for each agent.", "--all")
def state(context: Context, given: Arguments) -> Reply:
    if given.has("all"):
        records = _of_every_agent(context)
        return _listed(records, [f"{record.scope.agent}:" for record in records], _NO_WORK)
    context = context.as_agent(given.word(0))
    return _described(Records(context).latest())


@command("history", "[AGENT]", "List earlier work states, newest first.")
def history(context: Context, given: Arguments) -> Reply:
    records = archives(context.as_agent(given.word(0)))
    return _listed(records, [f"{number}." for number in range(1, len(records) + 1)], "No archives.")


@command("restore", "N [AGENT] [--session NAME]", "Make number N of `history` the work state.", "1")
def restore(context: Context, given: Arguments) -> Reply:
    if not is_number(given.word(0), least=0):
        raise UsageError("N is a number from `history`")
    restored = checkpoints.restore(context.as_agent(given.word(1)), int(given.word(0)), given.text("session"))
    return _described(restored, "Restored.")


@command("clear", "[AGENT] [--session NAME]", "Archive the work state, then blank it.")
def clear(context: Context, given: Arguments) -> Reply:
    cleared = checkpoints.clear(context.as_agent(given.word(0)), given.text("session"))
    return Reply({"cleared": cleared}, "Cleared. `restore 1` brings it back." if cleared else _NO_WORK)


@command("compact", "[AGENT] [--session NAME]", "Archive the work state, then shorten each section.")
def compact(context: Context, given: Arguments) -> Reply:
    return _described(checkpoints.compact(context.as_agent(given.word(0)), given.text("session")))


@command("subagents", "", "List each agent's objective and results not yet passed on.")
def subagents(context: Context, given: Arguments) -> Reply:
    shown = _of_every_agent(context)
    lines = [
        f"{record.scope.agent}: {_subject(record)}\n  Unsurfaced: {block.quote(record.section('results')) or 'None'}"
        for record in shown
    ]
    return Reply([_as_json(record) for record in shown], "\n".join(lines) or _NO_WORK)
