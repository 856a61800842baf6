"""Telling a model what it was doing."""

from __future__ import annotations

import os

from ..errors import Failure
from ..formats import block, session_log, tombstones, workflow
from ..formats.session_log import Exchange
from ..formats.sessions import Session
from ..formats.state import SECTIONS, State
from ..formats.tombstones import Forgotten
from ..store import files
from ..store.memory import Memory
from ..text import clock, masking
from ..text.strings import clip, one_line
from . import work

_ACTIVE_HOURS = 24
_OTHERS = 4


def briefing(memory: Memory, session: Session | None, budget: int, conversation: bool = True) -> str:
    """The state to resume, then a line for each other piece of work in flight."""
    states = [without_forgotten(memory, each) for each in work.states_here(memory)]
    chosen = work.state_for(memory, states, session)
    own = chosen if session and chosen is work.own_state(memory, states, session.name) else None
    lead = chosen if chosen and chosen.has_work and chosen.status in ("", "continued") else None
    recent = [each for each in states if clock.hours_since(each.updated) < _ACTIVE_HOURS]
    others = [
        f"Also in flight ({clock.age(each.updated)}): {block.inline(one_line(each.objective or each.step, 140))}"
        + (f" Next: {block.inline(one_line(each.next, 100))}" if each.next else "")
        for each in recent
        if each.unfinished and each is not lead
    ][:_OTHERS]
    last = own or next((each for each in states if each.status != "continued"), None)
    if conversation and last and last.status == "answered" and clock.hours_since(last.updated) < 7 * _ACTIVE_HOURS:
        others[:0] = [f"## Latest conversation ({clock.age(last.updated)}; finished, nothing to resume)"]
        others[1:1] = _exchange_lines(last.exchanges, budget // (3 if lead else 1) - 100, 600)
    tail = block.fit(others, budget // 2 if lead else budget, "`state --all`") if others else ""
    text = _describe(memory, lead, budget - len(tail) - 1, conversation) if lead else ""
    return "\n".join(filter(None, (text, tail)))


def without_forgotten(memory: Memory, shown: State) -> State:
    forgotten = tombstones.load(memory.store)
    if forgotten.copies:
        # An objective that was set on purpose often has the title of an entry, and outlasts it.
        for name in SECTIONS.keys() - {"decisions"} - ({"objective"} & set(shown.explicit)):
            setattr(shown, name, _kept(shown.section(name), forgotten))
        shown.decisions = [each for each in shown.decisions if not forgotten.covers(each)]
        shown.exchanges = _kept_exchanges(shown.exchanges, forgotten)
    return shown


def _kept(text: str, forgotten: Forgotten) -> str:
    return "\n".join(line for line in text.split("\n") if not forgotten.covers(line))


def _kept_exchanges(exchanges: list[Exchange], forgotten: Forgotten) -> list[Exchange]:
    return [Exchange(_kept(each.user, forgotten), _kept(each.assistant, forgotten)) for each in exchanges]


def _describe(memory: Memory, now: State, budget: int, conversation: bool) -> str:
    lines = [f"## Work state ({now.file}:1, updated {clock.age(now.updated)})"]
    share = max(200, budget // 4)  # One long section must not push out the others.
    for name in ("objective", "step", "next", "blockers", "results"):
        text = now.section(name)
        if text and not (name == "step" and text == now.objective):
            lines.append(f"{SECTIONS[name]}: {block.quote(clip(text, share))}")
    lines += _moved_on(memory, now)
    if now.decisions:
        lines += [
            "Key Decisions, newest first:",
            *(f"- {block.inline(clip(each, share))}" for each in now.decisions[::-1]),
        ]
    if now.files:
        lines.append(f"Files: {block.inline(one_line(', '.join(now.files[::-1]), 400))}")
    text = block.fit(lines, budget, "`state`")
    exchanges = _exchange_lines(now.exchanges, budget - len(text) - 20, 600) if conversation else []
    return "\n".join([text, "Last exchanges:", *exchanges]) if exchanges else text


def _moved_on(memory: Memory, now: State) -> list[str]:
    checkout = memory.checkout()
    if not (checkout and now.head and now.project == os.path.basename(checkout.main)):
        return []
    branch, head = checkout.position()
    if (branch, head) == (now.branch, now.head):
        return []
    return [block.inline(f"The repository has moved on: {now.branch} {now.head[:7]} then, {branch} {head[:7]} now.")]


def _exchange_lines(exchanges: list[Exchange], budget: int, each_at_most: int, most: int = 100) -> list[str]:
    """The latest messages that fit, oldest first."""
    messages = [pair for each in exchanges for pair in (("User", each.user), ("Assistant", each.assistant)) if pair[1]]
    messages = messages[max(0, len(messages) - most) :]
    limit = max(160, min(each_at_most, budget // max(1, len(messages)) - 20))
    lines: list[str] = []
    for speaker, text in reversed(messages):
        line = f"- {speaker}: {block.quote(clip(text, limit))}"
        budget -= len(line) + 1
        if budget < 0:
            break
        lines.insert(0, line)
    return lines


def recap(memory: Memory, session: Session, budget: int, known: str) -> str:
    """The session's accumulated summary and latest messages, less what `known` already says."""
    forgotten = tombstones.load(memory.store)
    entries, exchanges = [], []
    try:
        for file in session.workflows:
            entries += workflow.read(memory.store, file)
        for file in session.logs[-2:]:
            exchanges += session_log.unquote(masking.mask(files.read_optional(memory.store.path(file))).split("\n"))
    except Failure as problem:
        memory.warn(str(problem))
    parts = []
    for name, _, title, most in (workflow.PARTS[number] for number in (2, 1, 3, 0)):
        items = dict.fromkeys(block.inline(masking.mask(item)) for entry in entries for item in getattr(entry, name))
        fresh = [f"- {item}" for item in items if item not in known and not forgotten.covers(item)][::-1]
        if fresh:
            parts.append(block.fit([f"{title}:", *fresh], min(budget // 7, most * 150), session.workflows[-1]))
    summary = "\n".join([f"## This session so far ({session.workflows[-1]}:1)", *parts]) if any(parts) else ""
    exchanges = _kept_exchanges(exchanges, forgotten)
    lines = _exchange_lines(exchanges, budget - len(summary) - 100, 600, memory.settings.number("recentMessages"))
    messages = "\n".join([f"## Latest messages ({session.logs[-1]}:1)", *lines]) if lines else ""
    return "\n".join(filter(None, (summary, messages)))
