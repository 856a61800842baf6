"""Capture: each finished turn goes, once, into the session log, the workflow summary and the work state."""

from __future__ import annotations

import re

from ..store import checkpoints, clock, session_log, sessions, workflow
from ..store.memory import Memory
from ..store.session_log import Exchange
from ..store.sessions import Session
from ..store.state import bullets
from ..store.text import clip, digest, fingerprint, gist, one_line
from ..store.workflow import Work
from . import cleaning, objective, progress, prompts, subagents, work
from .events import Turn

_MOST_TURNS = 30  # Of history that we have never seen.
_REMEMBERED = 120
_READ = 200_000  # Characters of one message.
# Some hosts deliver a failure as if the model had said it.
_ERROR_REPLY = (
    r"(?i)\W{0,4}(?:api error|error:|not logged in|please (?:run /login|log ?in)|invalid api key|unknown skill"
    r"|authentication (?:failed|error)|(?:llm )?request timed out|401 unauthorized|rate limit|agent failed)"
)


def capture(memory: Memory, session: Session, turns: list[Turn], cwd: str) -> list[str]:
    """Returns the topics that it logged. Call it with the lock held."""
    topics = []
    last_seen = max((at for at, turn in enumerate(turns) if _is_seen(turn, session)), default=-1)
    for turn in turns[last_seen + 1 :][-_MOST_TURNS:]:
        if _is_seen(turn, session):
            continue
        marks = _marks(turn)
        if not (
            turn.automated or turn.reply.strip().startswith("HEARTBEAT_OK") or memory.settings.ignores(turn.prompt)
        ):
            topics += _capture_turn(memory, session, turn, cwd)
        session.seen = (session.seen + marks)[-_REMEMBERED:]
        sessions.save(memory.store, session)
    return topics


def _marks(turn: Turn) -> list[str]:
    """Its words, and its id. A failed or silent try leaves the id free for the retry."""
    words = digest(turn.prompt.strip(), turn.reply.strip(), turn.error and "failed", length=10)
    answered = turn.id and not turn.error and (turn.reply.strip() not in ("", "NO_REPLY") or turn.calls)
    return [words, digest(turn.id, length=10)] if answered else [words]


def _is_seen(turn: Turn, session: Session) -> bool:
    marks = _marks(turn)  # The same words with other tool calls are other work.
    return any(mark in session.seen for mark in (marks[-1:] if turn.calls else marks))


def _capture_turn(memory: Memory, session: Session, raw: Turn, cwd: str) -> list[str]:
    said = Exchange(*(cleaning.spoken(clip(text, _READ)) for text in (raw.prompt, raw.reply)))
    said.assistant = "" if said.assistant == "NO_REPLY" else said.assistant
    error = raw.error or (
        said.assistant if len(said.assistant) < 300 and re.match(_ERROR_REPLY, said.assistant) else ""
    )
    if error:
        _record_failure(memory, session, Turn(said.user, "", raw.calls), cleaning.spoken(error), cwd)
        return []
    checkpoints.adopt_mirror(memory)
    states = work.states_here(memory)
    before = work.state_for(memory, states, session)
    subagents.mark_surfaced(memory, session, raw)
    if before and before.session != session.name and objective.takes_up(before, said.user):
        session.pending = list(dict.fromkeys(session.pending + bullets(before.next)))
    echo = prompts.is_about_memory(said.user) or (bool(raw.prompt.strip()) and not said.user)
    # An answer from memory only repeats what is stored, so only its tool calls count.
    previous = before.exchanges[-1] if before and before.exchanges and before.session == session.name else None
    found, closed = progress.of_turn(Turn(said.user, "" if echo else said.assistant, raw.calls), session, cwd, previous)
    known = gist(" ".join(before.decisions)) if before and objective.is_idle(said.user) else ""
    found.decisions = [
        each for each in found.decisions if gist(each) not in known and fingerprint(each) not in session.decided
    ]
    session.decided = [*session.decided, *map(fingerprint, found.decisions)][-50:]
    substantial = (
        len(said.assistant) > 200 and not echo and (prompts.is_resuming(said.user) or bool(raw.calls) or not said.user)
    )
    if objective.is_idle(said.user) and not (found.has_items or substantial):
        if not (prompts.is_about_memory(said.user) and raw.calls):
            return []
    now = objective.advance(memory, session, said, found, closed)
    topic = (now.objective if objective.is_idle(said.user) else said.user).strip().split("\n")[0]
    _log(memory, session, topic, said)
    found.label = topic or one_line(said.assistant, 100)
    _summarise(memory, session, found, closed)
    if now.has_work:
        checkpoints.save(memory, now)
    return [topic]


def _log(memory: Memory, session: Session, topic: str, said: Exchange) -> None:
    if memory.settings.on("sessionLogging"):
        key = sessions.key_for(memory, session.name)
        quoted = Exchange(
            "" if prompts.names_no_topic(said.user) else clip(said.user, 3000), clip(said.assistant, 3000)
        )
        session_log.append(memory.store, memory.scope, key, topic, said, quoted)
        session.logs = list(dict.fromkeys([*session.logs, session_log.file_for(key)]))[-5:]


def _summarise(memory: Memory, session: Session, found: Work, closed: list[str]) -> None:
    if not memory.settings.on("enabled"):
        return
    for file in session.workflows if closed else ():
        workflow.close_pending(memory.store, file, closed)
    if found.has_items:
        key = sessions.key_for(memory, session.name)
        file = workflow.append(memory.store, memory.scope, key, session.name, found)
        session.workflows = list(dict.fromkeys([*session.workflows, file]))[-10:]


def _record_failure(memory: Memory, session: Session, turn: Turn, error: str, cwd: str) -> None:
    """Only what the run achieved before it failed is kept, and the objective stays."""
    found, _ = progress.of_turn(Turn("", "", turn.calls), session, cwd)
    if found.outcomes:
        label = f"{one_line(turn.prompt, 50)} (failed: {one_line(error, 38)})"
        failed = Work(label, clock.stamp(), found.outcomes, [], found.pending, [f"Last error: {one_line(error, 200)}"])
        _summarise(memory, session, failed, [])
