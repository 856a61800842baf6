"""A subagent gets its parent's objective, and the parent gets its result."""

from __future__ import annotations

from .. import clock
from ..briefing import results, transitions
from ..briefing.record import DONE, Record, emptied, settled
from ..briefing.records import Records, without_forgotten
from ..briefing.state import Board
from ..recall import block
from ..store.context import Context
from ..store.scope import Scope
from ..text import clip
from ..value import TYPE_CHECKING, replace
from . import novelty, registry
from .events import PROMPT, SUBAGENT_END, SUBAGENT_START, TURN_END, Event, Host, Turn
from .registry import Session
from .turns import masked_throughout, spoken

if TYPE_CHECKING:
    from .events import ReadTranscript


_SEED_BUDGET = 2000
_SEED_LINE_LENGTH = 600
_POSSIBLE_PARENTS = 50


def handle(context: Context, host: Host, event: Event, read_transcript: ReadTranscript) -> str:
    """Returns the text to inject."""
    child = registry.load(context.store, "", event.session)
    parent = _parent(context, event, child)
    if parent is None:
        return ""  # It may have come from a group, so it sees nothing and leaves nothing.
    context = replace(context, scope=Scope(parent.agent, parent.chat))
    loaded = replace(child)
    child.parent, child.parent_agent, child.chat = parent.name, parent.agent, parent.chat
    if event.kind == PROMPT and _may_keep(context, parent):
        child.prompt = clip(spoken(masked_throughout(Turn(event.prompt), parent.masked).request), _SEED_LINE_LENGTH)
    if (
        event.kind in (TURN_END, SUBAGENT_END)
        and context.settings.on("subagentRecovery")
        and _may_keep(context, parent)
    ):
        turns = event.history or read_transcript(host.name, event.transcript, 0, event.transcript_end).turns
        turns = novelty.completed(turns, event.ending, child, []) if turns or event.ending else []
        _deliver(context, parent, child, event, [masked_throughout(turn, parent.masked) for turn in turns])
    if host.injects_at_start:  # OpenCode tells only of the subagent's prompt.
        seeding = event.kind in (SUBAGENT_START, PROMPT) and not child.started
        child.started = True
    else:
        seeding = event.kind == PROMPT
    if child != loaded:
        context.store.writing()  # Sets the store up. The lock is not taken: only the child's hooks write this file.
        registry.save(context.store, child)
    return _seed(context, parent) if seeding and context.settings.on("subagentSeed") else ""


def _may_keep(context: Context, parent: Session) -> bool:
    return context.settings.on("autoExtract") and not parent.ignoring and parent.paused != registry.PAUSED_NOW


def _parent(context: Context, event: Event, child: Session) -> Session | None:
    if event.parent:
        return replace(registry.load(context.store, context.scope.agent, event.parent), chat=context.scope.chat)
    if child.parent:
        return replace(registry.load(context.store, child.parent_agent, child.parent), chat=child.chat)
    if not event.route:
        return registry.load(context.store, context.scope.agent, event.usual_parent)
    recent = registry.recent(context, _POSSIBLE_PARENTS, any_chat=True)
    return next((session for session in recent if session.route == event.route), None)


def _seed(context: Context, parent: Session) -> str:
    records = Records(context)
    record = records.for_session(parent) or records.latest()
    shown = without_forgotten(context, record) if record and record.status != DONE else Record(context.scope)
    request = spoken(parent.prompt)
    asks_anew = transitions.names_subject(shown, request) and "objective" not in shown.checkpoint
    objective = request if asks_anew else shown.section("objective") or request
    if not objective:
        return ""
    lines = ["## What your parent agent is working on", f"Objective: {block.quote(clip(objective, _SEED_LINE_LENGTH))}"]
    if request not in ("", objective):
        lines.append(f"Latest request: {block.quote(clip(request, _SEED_LINE_LENGTH))}")
    if shown.section("objective") not in ("", objective):
        lines.append(f"Before that: {block.quote(shown.section('objective'))}")
    lines += [f"- {block.inline(decision)}" for decision in shown.all_decisions[::-1]]
    return block.wrap([block.fit(lines, _SEED_BUDGET, "`state`")])


def _deliver(context: Context, parent: Session, child: Session, event: Event, turns: list[Turn]) -> None:
    """A later word from the same subagent replaces its earlier one, and a failure withdraws it."""
    report = ""
    if turns and not turns[-1].error and not event.failed:
        task = child.prompt or next((turn.request for turn in reversed(turns) if turn.request), "")
        if result := spoken(turns[-1].conclusion or "\n\n".join(turns[-1].replies)):
            report = results.report(spoken(task), result)
    if report == child.result or not (report or event.failed):
        return
    with Board(context) as board:
        record = board.record_of(parent)
        if record.status == DONE:
            record = emptied(record)
        waiting = [result for result in record.results if not (child.result and result.endswith(child.result))]
        if report:
            waiting.append(results.delivery(clock.stamp(), event.label, report))
        board.put(settled(replace(record, results=waiting)))
        registry.save(context.store, replace(registry.load(context.store, parent.agent, parent.name), has_results=True))
    child.result = report
