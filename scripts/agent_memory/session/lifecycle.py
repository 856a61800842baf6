"""What each event of a host session does. Imports wait until they are needed: a prompt must be quick."""

from __future__ import annotations

from ..errors import Failure, explain
from ..formats import block, sessions
from ..formats.sessions import Session
from ..language import prompts
from ..search.query import MAX_LENGTH
from ..store.memory import Memory
from ..text import clock, masking
from ..text.strings import clip
from . import injection
from .events import Event, Host


def handle(memory: Memory, host: Host, event: Event, problems: list[str]) -> str:
    """Returns the text to inject. What went wrong without stopping it is added to `problems`."""
    if event.automated and event.kind == "turn_end" and not event.incognito:
        _pass_over(memory, event)
    if event.automated or event.incognito:
        return ""
    if event.subagent:
        from . import subagents

        return subagents.handle(memory, host, event)
    if event.kind in ("start", "prompt"):
        return _inject(memory, host, event, problems)
    with memory.store.writing():
        session = _load(memory, host, event)
        _capture(memory, event, session, problems)
        if event.kind == "before_compaction":
            session.fresh_context = False
        elif event.kind == "after_compaction" and not (session.fresh_context and host.injects_at_start):
            _begin_context(memory, session, "compaction")
        elif event.kind == "reset":
            _reset(memory, session)
        elif event.kind == "end":
            session.ended = session.ended or "exit"
        sessions.save(memory.store, session)
    return ""


def _pass_over(memory: Memory, event: Event) -> None:
    if event.turns and sessions.load(memory.store, memory.scope.agent, event.session).started:
        from .capture import pass_over

        with memory.store.writing():
            session = sessions.load(memory.store, memory.scope.agent, event.session)
            for turn in event.turns(session, [])[-1:]:
                pass_over(session, turn)
            sessions.save(memory.store, session)


def _load(memory: Memory, host: Host, event: Event) -> Session:
    session = sessions.load(memory.store, memory.scope.agent, event.session)
    session.chat, session.route = memory.scope.chat, event.route or session.route
    session.host = host.name
    checkout = memory.checkout()
    session.worktree = checkout.worktree if checkout else ""
    return session


def _capture(memory: Memory, event: Event, session: Session, problems: list[str]) -> list[str]:
    if not (event.turns and memory.settings.on("autoExtract")):
        return []
    from .capture import capture

    cursor = session.cursor
    turns = event.turns(session, problems)
    cursor, session.cursor = session.cursor, cursor  # It moves only once all the turns are safe.
    topics = capture(memory, session, turns, event.cwd or event.workspace)
    session.cursor, session.started = cursor, session.started or bool(turns)
    if event.kind == "turn_end" or (topics and turns[-1].prompt == session.prompt):
        session.prompt = ""
    if (
        event.kind == "turn_end"
        and turns
        and 0 < event.window < 2 * turns[-1].context_tokens
        and not session.passed_half
    ):
        session.passed_half, session.due = True, session.due or "half"
    return topics


def _begin_context(memory: Memory, session: Session, occasion: str) -> None:
    """The model has lost what it had: earlier turns and injected passages may be recalled again."""
    from ..formats import session_log

    key = sessions.key_for(memory, session.name)
    session.context_file, session.context_line = session_log.next_line(memory.store, key)
    session.due, session.injected, session.passed_half, session.fresh_context = occasion, [], False, True


def _reset(memory: Memory, session: Session) -> None:
    from ..formats import archive
    from ..work import checkpoints, work

    checkpoints.adopt_mirror(memory)
    states = work.states_here(memory)
    own = work.own_state(memory, states, session.name)
    active = work.state_for(memory, states, session)
    if active and active.status != "done" and memory.settings.on("archiveOnNew"):
        archive.add(memory, active)
    if own:
        session.offered = checkpoints.detach(memory, own)
    _begin_context(memory, session, "start")
    session.ended, session.prompt_at, session.prompt = "reset", clock.stamp(), ""
    session.logs, session.workflows, session.pending, session.todos, session.decided = [], [], [], {}, []


def _inject(memory: Memory, host: Host, event: Event, problems: list[str]) -> str:
    session = _load(memory, host, event)
    if event.source == "compact":
        _begin_context(memory, session, "compaction")
    elif not session.started or event.source in ("startup", "clear") or (event.empty_context and not session.due):
        if session.started:
            _begin_context(memory, session, "start")
        session.due = session.due or "start"
        session.cursor = 0 if event.source in ("startup", "clear") and not session.started else session.cursor
    elif event.source == "resume" and host.injects_at_start:
        session.due = session.due or "request"
    session.started, text = True, ""
    if event.kind == "start" and host.injects_at_start:
        text = block.wrap(_opening(memory, host, event, session, host.cap))
        if event.source == "clear" and host.drops_context_on_clear:
            session.due, session.injected = "start", []
    elif event.kind == "prompt" and event.prompt:
        text = _answer_prompt(memory, host, event, session)
    if host.counts_bytes and (fitted := block.within_bytes(text, host.cap)) != text:
        text, session.injected = fitted, []
    try:
        with memory.store.writing():
            sessions.save(memory.store, session)
    except (Failure, OSError) as error:  # The answer is still good.
        problems.append(explain(error))
    return text


def _answer_prompt(memory: Memory, host: Host, event: Event, session: Session) -> str:
    prompt = clip(event.prompt, MAX_LENGTH)
    asks = prompts.goes_on(prompt) or prompts.is_resuming(prompt) or prompts.is_about_memory(prompt)
    if not host.keeps_injections and not session.due and (asks or (session.offered and not session.logs)):
        session.due = "request"  # What was injected for an opening "hi" is gone by now.
    session.due = session.due or (session.given if prompt == session.prompt else "")
    session.given = "" if host.keeps_injections else session.due
    parts = _opening(
        memory, host, event, session, host.cap - min(host.cap // 3, memory.settings.number("recallBudget"))
    )
    parts.append(injection.on_prompt(memory, host, session, prompt, parts))
    session.ignoring = memory.settings.ignores(prompt)
    kept = memory.settings.on("autoExtract") and not session.ignoring
    session.prompt, session.prompt_at = clip(masking.mask(prompt), 6000) if kept else "", clock.stamp()
    session.fresh_context = False
    return block.wrap(parts)


def _opening(memory: Memory, host: Host, event: Event, session: Session, budget: int) -> list[str]:
    occasion = session.due or ("request" if session.has_results else "")
    if not occasion:
        return []
    from ..work import work

    if occasion == "start":
        _choose_offer(memory, event, session)
    parts = injection.opening(memory, host, session, occasion, event.prompt, budget)
    shown = work.state_for(memory, work.states_here(memory), session)
    session.shown_results = shown.results if shown and occasion != "half" else session.shown_results
    session.due, session.ended, session.has_results = "", "", False
    return parts


def _choose_offer(memory: Memory, event: Event, session: Session) -> None:
    """After a reset its own earlier work, unless newer work was left elsewhere; else the newest unfinished."""
    from ..work import work

    recent = [
        each for each in sessions.recent(memory.store) if (each.agent, each.chat) == (session.agent, session.chat)
    ]
    if event.source == "clear":
        session.offered = next((each.offered for each in recent if each.ended == "reset"), session.offered)
    live = {
        sessions.key_for(memory, each.name) for each in recent if each.ended != "exit" and each.host == session.host
    }
    unfinished = [each for each in work.states_here(memory) if each.unfinished]
    for each in unfinished:
        parallel = each.session.startswith("earlier ") or any(key in each.file for key in live)
        if each.file == session.offered or not (session.offered and parallel):
            session.offered = each.file
            return
    session.offered = unfinished[0].file if unfinished else ""
