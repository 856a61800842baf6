"""Reading and changing the work state."""

from __future__ import annotations

from ...formats import block
from ...formats.record import CUT_OFF, DONE, OPEN, SECTIONS, Record
from ...store.memory import Memory
from ...text import clock
from ...text.strings import one_line
from ...work import checkpoints
from ...work.forgotten import without_forgotten
from ...work.records import Records
from ..arguments import Arguments, UsageError, is_number
from ..running import Reply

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


def _described(memory: Memory, record: Record | None, lead: str = "") -> Reply:
    if record is None:
        return Reply(None, _NO_WORK)
    shown = without_forgotten(memory, record)
    lines = [lead] if lead else []
    for name, title in SECTIONS.items():
        if name == "decisions" and shown.all_decisions:
            lines += [f"{title}:", *(f"- {block.inline(decision)}" for decision in shown.all_decisions)]
        else:
            lines.append(f"{title}: {block.quote(shown.section(name)) or 'None'}")
    ending = {OPEN: "", DONE: ", finished"}.get(shown.status, f", {shown.status}")
    return Reply(_as_json(shown), "\n".join([*lines, f"Updated {clock.age(shown.updated)}{ending}"]))


def _subject(record: Record) -> str:
    return block.inline(one_line(record.section("objective") or record.section("next"), _SUBJECT_LENGTH))


def _listed(memory: Memory, records: list[Record], labels: list[str], empty: str) -> Reply:
    shown = [without_forgotten(memory, record) for record in records]
    lines = [f"{label} {_subject(record)} ({clock.age(record.updated)})" for label, record in zip(labels, shown)]
    return Reply([_as_json(record) for record in shown], "\n".join(lines) or empty)


def _of_every_agent(memory: Memory) -> list[Record]:
    from ..access import reaches

    return [record for record in Records(memory).of_every_agent() if reaches(memory, record.scope.agent)]


def checkpoint(memory: Memory, given: Arguments) -> Reply:
    parts = {name: given.all(flag) for flag, name in _FLAGS.items()}
    return _described(memory, checkpoints.checkpoint(memory, given.text("session"), parts, given.has("done")))


def state(memory: Memory, given: Arguments) -> Reply:
    if given.has("all"):
        records = _of_every_agent(memory)
        return _listed(memory, records, [f"{record.scope.agent}:" for record in records], _NO_WORK)
    memory = memory.as_agent(given.word(0))
    return _described(memory, Records(memory).latest())


def history(memory: Memory, given: Arguments) -> Reply:
    records = checkpoints.history(memory.as_agent(given.word(0)))
    return _listed(memory, records, [f"{number}." for number in range(1, len(records) + 1)], "No archives.")


def restore(memory: Memory, given: Arguments) -> Reply:
    if not is_number(given.word(0), least=0):
        raise UsageError("N is a number from `history`")
    restored = checkpoints.restore(memory.as_agent(given.word(1)), int(given.word(0)), given.text("session"))
    return _described(memory, restored, "Restored.")


def clear(memory: Memory, given: Arguments) -> Reply:
    cleared = checkpoints.clear(memory.as_agent(given.word(0)), given.text("session"))
    return Reply({"cleared": cleared}, "Cleared. `restore 1` brings it back." if cleared else _NO_WORK)


def compact(memory: Memory, given: Arguments) -> Reply:
    return _described(memory, checkpoints.compact(memory.as_agent(given.word(0)), given.text("session")))


def subagents(memory: Memory, given: Arguments) -> Reply:
    shown = [without_forgotten(memory, record) for record in _of_every_agent(memory)]
    lines = [
        f"{record.scope.agent}: {_subject(record)}\n  Unsurfaced: {block.quote(record.section('results')) or 'None'}"
        for record in shown
    ]
    return Reply([_as_json(record) for record in shown], "\n".join(lines) or _NO_WORK)
