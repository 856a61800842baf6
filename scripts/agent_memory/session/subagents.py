"""A subagent gets its parent's objective, and the parent gets its result."""

from __future__ import annotations

import re

from ..formats import block, sessions
from ..formats.sessions import Session
from ..formats.state import State
from ..store.memory import Memory
from ..store.scope import Scope
from ..text import clock
from ..text.strings import clip, gist, one_line
from ..value import replace
from ..work import checkpoints, resume, work
from . import cleaning
from .events import Event, Host, Turn

_MOST_RESULTS = 8


def handle(memory: Memory, host: Host, event: Event) -> str:
    """Returns the text to inject."""
    child = sessions.load(memory.store, "", event.session)
    parent = _parent(memory, event, child)
    if parent is None:
        return ""  # It may have come from a group, so it sees nothing and leaves nothing.
    memory = replace(memory, scope=Scope(parent.agent, parent.chat))
    before = dict(vars(child))
    child.parent, child.parent_agent, child.chat = parent.name, parent.agent, parent.chat
    if event.kind in ("turn_end", "subagent_end") and memory.settings.on("subagentRecovery"):
        turns = event.turns(child, []) if event.turns else []
        _deliver(memory, parent, child, event, turns[-1] if turns else None)
    if vars(child) != before:
        with memory.store.writing():
            sessions.save(memory.store, child)
    return _seed(memory, parent) if event.kind == ("subagent_start" if host.injects_at_start else "prompt") else ""


def _parent(memory: Memory, event: Event, child: Session) -> Session | None:
    if event.parent:
        parent = sessions.load(memory.store, memory.scope.agent, event.parent)
        parent.chat = memory.scope.chat
        return parent
    if child.parent:
        parent = sessions.load(memory.store, child.parent_agent, child.parent)
        parent.chat = child.chat
        return parent
    if not event.route:
        return sessions.load(memory.store, memory.scope.agent, event.usual_parent)
    recent = sessions.recent(memory.store, 50)
    return next((each for each in recent if (each.route, each.agent) == (event.route, memory.scope.agent)), None)


def _seed(memory: Memory, parent: Session) -> str:
    state = work.state_for(memory, work.states_here(memory), parent)
    shown = resume.without_forgotten(memory, state) if state and state.status != "done" else State(memory.scope)
    request = cleaning.spoken(parent.prompt)
    if not memory.settings.on("subagentSeed") or not (shown.objective or request):
        return ""
    lines = [f"Objective: {block.quote(clip(shown.objective or request, 600))}"]
    lines += [f"Latest request: {block.quote(clip(request, 400))}"] if request and shown.objective else []
    lines += [f"- {block.inline(each)}" for each in shown.decisions[::-1]]
    return block.wrap([block.fit(["## What your parent agent is working on", *lines], 2000, "`state`")])


def _deliver(memory: Memory, parent: Session, child: Session, event: Event, turn: Turn | None) -> None:
    result = ""
    if turn and not turn.error and not event.failed and (reply := cleaning.spoken(turn.conclusion)):
        result = f"  Task: {one_line(cleaning.spoken(turn.prompt), 120)}\n  Result: {one_line(reply, 600)}"
    if result == child.result or not (result or event.failed):
        return
    with memory.store.writing():
        checkpoints.adopt_mirror(memory)
        states = work.states_here(memory)
        now = work.own_state(memory, states, parent.name) or State(memory.scope, session=parent.name)
        if not now.has_work and not parent.prompt and (offered := work.state_for(memory, states, parent)):
            now = work.take_over(memory, offered, parent.name)
        kept = [each for each in _split(now.results) if not (child.result and each.endswith(child.result))]
        new = [f'[{clock.stamp()}] Subagent "{one_line(event.label, 40)}" completed.\n{result}'] if result else []
        now.results, now.status = "\n".join((kept + new)[-_MOST_RESULTS:]), ""
        checkpoints.save(memory, now)
        waiting = sessions.load(memory.store, parent.agent, parent.name)
        waiting.has_results = bool(now.results)
        sessions.save(memory.store, waiting)
    child.result = result


def _split(results: str) -> list[str]:
    return [each.strip("\n") for each in re.split(r"(?m)^(?=\[[\dTZ:.-]{10,30}\] Subagent )", results) if each.strip()]


def mark_surfaced(memory: Memory, session: Session, turn: Turn) -> None:
    """A result has surfaced once the model has answered with it in view. Call it with the lock held."""
    own = work.own_state(memory, work.states_here(memory), session.name)
    if own and own.results and turn.reply:
        in_view = gist(" ".join([turn.notice, *(call.output[:5000] for call in turn.calls)]))
        kept = []
        for each in _split(own.results):
            said = gist(each.partition("Result: ")[2])[:100]
            surfaced = each in session.shown_results or (said and said in in_view)
            if not surfaced or ("results" in own.explicit and not said):
                kept.append(each)
        if kept != _split(own.results):
            own.results = "\n".join(kept)
            session.has_results = session.has_results and bool(kept)
            checkpoints.save(memory, own)
