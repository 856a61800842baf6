"""Reading and changing the work state."""

from __future__ import annotations

from ...formats import block
from ...formats.state import SECTIONS, State
from ...store.memory import Memory
from ...text import clock
from ...text.strings import one_line
from ...work import work
from ...work.resume import without_forgotten
from ..arguments import Arguments, UsageError
from ..running import Reply

_FLAGS = {
    "objective": "objective",
    "step": "step",
    "decision": "decisions",
    "next": "next",
    "blocker": "blockers",
    "result": "results",
}
_NO_WORK = "No work in flight."


def _as_json(shown: State) -> dict[str, object]:
    facts = (*SECTIONS, "files", "updated", "session", "branch", "head", "file")
    return {
        "agent": shown.scope.agent,
        "status": shown.status or "open",
        **{name: getattr(shown, name) for name in facts},
    }


def _described(memory: Memory, shown: State | None, lead: str = "") -> Reply:
    if shown is None:
        return Reply(None, _NO_WORK)
    shown = without_forgotten(memory, shown)
    lines = [lead] if lead else []
    for name, title in SECTIONS.items():
        if name == "decisions" and shown.decisions:
            lines += [f"{title}:", *(f"- {block.inline(each)}" for each in shown.decisions)]
        else:
            lines.append(f"{title}: {block.quote(shown.section(name)) or 'None'}")
    finished = ", finished" if shown.status in ("answered", "done") else ""
    return Reply(_as_json(shown), "\n".join([*lines, f"Updated {clock.age(shown.updated)}{finished}"]))


def _listed(memory: Memory, states: list[State], labels: list[str], empty: str) -> Reply:
    shown = [without_forgotten(memory, each) for each in states]
    lines = [
        f"{label} {block.inline(one_line(each.objective or each.next, 100))} ({clock.age(each.updated)})"
        for label, each in zip(labels, shown)
    ]
    return Reply([_as_json(each) for each in shown], "\n".join(lines) or empty)


def checkpoint(memory: Memory, given: Arguments) -> Reply:
    parts = {name: given.all(flag) for flag, name in _FLAGS.items()}
    return _described(memory, work.checkpoint(memory, given.text("session"), parts, given.has("done")))


def state(memory: Memory, given: Arguments) -> Reply:
    if given.has("all"):
        states = work.every_state(memory)
        return _listed(memory, states, [f"{each.scope.agent}:" for each in states], _NO_WORK)
    memory = memory.as_agent(given.word(0))
    return _described(memory, work.current(memory))


def history(memory: Memory, given: Arguments) -> Reply:
    states = work.history(memory.as_agent(given.word(0)))
    return _listed(memory, states, [f"{number}." for number in range(1, len(states) + 1)], "No archives.")


def restore(memory: Memory, given: Arguments) -> Reply:
    if not (given.word(0).isdecimal() and len(given.word(0)) < 10):
        raise UsageError("N is a number from `history`")
    restored = work.restore(memory.as_agent(given.word(1)), int(given.word(0)), given.text("session"))
    return _described(memory, restored, "Restored.")


def clear(memory: Memory, given: Arguments) -> Reply:
    cleared = work.clear(memory.as_agent(given.word(0)), given.text("session"))
    return Reply({"cleared": bool(cleared)}, "Cleared. `restore 1` brings it back." if cleared else _NO_WORK)


def compact(memory: Memory, given: Arguments) -> Reply:
    return _described(memory, work.compact(memory.as_agent(given.word(0)), given.text("session")))


def subagents(memory: Memory, given: Arguments) -> Reply:
    states = [without_forgotten(memory, each) for each in work.every_state(memory)]
    lines = [
        f"{each.scope.agent}: {block.inline(one_line(each.objective, 100))}\n"
        f"  Unsurfaced: {block.quote(each.results) or 'None'}"
        for each in states
    ]
    return Reply([_as_json(each) for each in states], "\n".join(lines) or _NO_WORK)
