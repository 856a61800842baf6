"""Capture: each finished turn goes, once, into the session log, the workflow summary and the work state."""

from __future__ import annotations

import re

from ..formats import session_log, sessions, workflow
from ..formats.session_log import Exchange
from ..formats.sessions import Session
from ..formats.state import State, bullets
from ..formats.workflow import TurnSummary
from ..language import closing, prompts
from ..language.cues import says
from ..store.memory import Memory
from ..text import clock
from ..text.strings import clip, digest, fingerprint, gist, one_line
from ..value import replace
from ..work import checkpoints, work
from . import cleaning, continuity, objective, progress, subagents
from .events import Turn

_MOST_TURNS = 30  # Of history that we have never seen.
_REMEMBERED = 120
_READ = 200_000  # Characters of one message.
# Some hosts deliver a failure as if the model had said it.
_ERROR_REPLY = (
    r"(?i)\W{0,4}(?:api error|error:|not logged in|please (?:run /login|log ?in)|invalid api key|unknown skill"
    r"|authentication (?:failed|error)|(?:llm )?request timed out|401 unauthorized|agent failed"
    r"|rate limit (?:exceeded|reached))"
)


def capture(memory: Memory, session: Session, turns: list[Turn], cwd: str) -> list[str]:
    """Returns the topics that it logged. Call it with the lock held."""
    topics = []
    last_seen = max((at for at, turn in enumerate(turns) if _is_seen(turn, session)), default=-1)
    for turn in turns[last_seen + 1 :][-_MOST_TURNS:]:
        if _is_seen(turn, session):
            continue
        marks = _marks(turn)
        ignored = memory.settings.ignores(turn.prompt) if turn.prompt else session.ignoring
        if not (
            ignored or turn.automated or marks[0] in session.passed or turn.reply.strip().startswith("HEARTBEAT_OK")
        ):
            topics += _capture_turn(memory, session, turn, cwd)
        session.seen = (session.seen + marks)[-_REMEMBERED:]
        sessions.save(memory.store, session)
    return topics


def pass_over(session: Session, turn: Turn) -> None:
    """A later turn replays this one as history, with no sign that the host started it."""
    session.passed = [*session.passed, _marks(turn)[0]][-20:]


def _marks(turn: Turn) -> list[str]:
    """Its words, and its id. A failed or silent try leaves the id free for the retry."""
    words = digest(turn.prompt.strip(), turn.reply.strip(), turn.error and "failed", length=10)
    answered = turn.id and not turn.error and (turn.reply.strip() not in ("", "NO_REPLY") or turn.calls)
    return [words, digest(turn.id, length=10)] if answered else [words]


def _is_seen(turn: Turn, session: Session) -> bool:
    marks = _marks(turn)  # The same words with other tool calls are other work.
    return any(mark in session.seen for mark in (marks[-1:] if turn.calls else marks))


def _capture_turn(memory: Memory, session: Session, raw: Turn, cwd: str) -> list[str]:
    said = _as_spoken(raw)
    if said.error:
        _record_failure(memory, session, said, cwd)
        return []
    checkpoints.adopt_mirror(memory)
    subagents.mark_surfaced(memory, session, raw)
    states = work.states_here(memory)
    before = continuity.continued_state(memory, states, session, said)
    goes_on = prompts.is_resuming(said.prompt) and not (before and before.unfinished)
    if session.unanswered and (goes_on or prompts.is_retry(said.prompt)):
        said.prompt = session.unanswered
        before = continuity.continued_state(memory, states, session, said)
    session.unanswered = session.unanswered if prompts.names_no_topic(said.prompt) else ""
    if before and before.session != session.name:
        session.pending = list(dict.fromkeys(session.pending + bullets(before.next)))
    echo = _only_repeats(said, before) or (bool(raw.prompt.strip()) and not said.prompt)
    found, closed = progress.of_turn(replace(said, reply="") if echo else said, session, cwd, before)
    idle = continuity.is_idle(said.prompt)
    known = gist(" ".join(before.decisions)) if before and idle else ""
    found.decisions = [
        each for each in found.decisions if gist(each) not in known and fingerprint(each) not in session.decided
    ]
    session.decided = [*session.decided, *map(fingerprint, found.decisions)][-50:]
    if idle and not (found.has_items or _did_work(said, echo)):
        return []
    now = objective.take_up(memory, states, session, before, said.prompt)
    objective.advance(memory, now, session, said, found, closed)
    topic = (now.objective if idle else said.prompt).strip().split("\n")[0]
    _log(memory, session, topic, Exchange(said.prompt, said.reply))
    found.label = topic or one_line(said.reply, 100)
    _summarise(memory, session, found, closed)
    if now.has_work:
        checkpoints.save(memory, now)
    return [topic]


def _as_spoken(raw: Turn) -> Turn:
    prompt, reply = (cleaning.spoken(clip(text, _READ)) for text in (raw.prompt, raw.reply))
    reply = "" if reply == "NO_REPLY" else reply
    error = cleaning.spoken(raw.error) or (reply if len(reply) < 300 and re.match(_ERROR_REPLY, reply) else "")
    narrated = len(reply) - len(cleaning.spoken(clip(raw.conclusion, _READ))) if raw.narrated else 0
    return Turn(prompt, reply, raw.calls, error=error, narrated=narrated)


def _only_repeats(said: Turn, before: State | None) -> bool:
    """An answer from memory says what is stored already, so only its tool calls count."""
    if prompts.is_resuming(said.prompt):
        return prompts.is_question(said.prompt) and not said.calls
    if not prompts.is_about_memory(said.prompt):
        return False
    may_be_new = said.prompt.lower().startswith(("what was", "what were"))  # "What was the error?"
    repeated = before and closing.share_of(said.reply[:2000], continuity.lately(before)) >= 0.5
    return bool(not may_be_new or repeated or says("forgetful", said.reply))


def _did_work(said: Turn, echo: bool) -> bool:
    """Whether a turn is worth keeping though its prompt named no work."""
    if echo:
        return bool(said.prompt and said.calls)
    if prompts.is_about_memory(said.prompt):
        return True
    carried_on = prompts.is_resuming(said.prompt) or bool(said.calls) or not said.prompt
    return carried_on and (
        len(said.reply) > 200 or says("all finished", said.reply) or says("task finished", said.reply)
    )


def _log(memory: Memory, session: Session, topic: str, said: Exchange) -> None:
    if memory.settings.on("sessionLogging"):
        key = sessions.key_for(memory, session.name)
        quoted = Exchange(
            "" if prompts.names_no_topic(said.user) else clip(said.user, 3000), clip(said.assistant, 3000)
        )
        session_log.append(memory.store, memory.scope, key, topic, said, quoted)
        session.logs = list(dict.fromkeys([*session.logs, session_log.file_for(key)]))[-5:]


def _summarise(memory: Memory, session: Session, found: TurnSummary, closed: list[str]) -> None:
    if not memory.settings.on("enabled"):
        return
    work.close_items(memory, closed)
    if found.has_items:
        key = sessions.key_for(memory, session.name)
        file = workflow.append(memory.store, memory.scope, key, session.name, found)
        session.workflows = list(dict.fromkeys([*session.workflows, file]))[-10:]
        session.with_pending = list(dict.fromkeys(session.with_pending + [file] * bool(found.pending)))[-10:]


def _record_failure(memory: Memory, session: Session, turn: Turn, cwd: str) -> None:
    """Only what the run achieved before it failed is kept, and the objective stays."""
    session.unanswered = session.unanswered if prompts.names_no_topic(turn.prompt) else clip(turn.prompt, 6000)
    session.due = session.due or session.given
    found, _ = progress.of_turn(Turn("", "", turn.calls), session, cwd)
    if found.outcomes:
        label = f"{one_line(turn.prompt, 50)} (failed: {one_line(turn.error, 38)})"
        failed = TurnSummary(
            label, clock.stamp(), found.outcomes, [], found.pending, [f"Last error: {one_line(turn.error, 200)}"]
        )
        _summarise(memory, session, failed, [])
