"""What a turn leaves for good: its run in the session log, and its entry in the workflow summary."""

from __future__ import annotations

from datetime import date, datetime

from .. import clock
from ..briefing import record
from ..briefing.record import Record
from ..store.context import Context
from ..text import clip, estimate_tokens, one_line
from . import log as session_log
from . import prompts, registry, workflow
from .acts import Acts, Command
from .events import Turn
from .log import ASSISTANT, EDITED, FAILED, READ, USER, Message, Run
from .turns import Facts
from .workflow import FOR_REQUEST, TurnSummary, edit_outcome

_MESSAGE_LENGTH, _PLAN_LENGTH = 3000, 12_000
_MOST_COMMANDS, _MOST_PATHS = 30, 40
_REQUEST_IN_AN_OUTCOME = 80
_ERROR_LENGTH = 200


def is_routine(turn: Turn) -> bool:
    """A heartbeat or a scheduled run."""
    return turn.automated or "".join(turn.replies).lstrip().startswith("HEARTBEAT_OK")


def is_ignored(context: Context, turn: Turn, after_ignored: bool) -> bool:
    """What belongs to an ignored request is ignored with it."""
    return context.settings.ignores(turn.request) or (turn.aside and after_ignored) if turn.request else after_ignored


def is_worth_logging(facts: Facts) -> bool:
    """The record keeps thanks, and a failed "try again". A search has nothing to learn from them."""
    if facts.is_small_talk or (facts.error and not facts.used_tools):
        return any(map(prompts.has_subject, [facts.request, *facts.replies]))
    return True


def time_of(stamp: str) -> datetime:
    now = clock.now()
    return min(clock.parse_time(stamp) or now, now)


def topic_of(facts: Facts, after: Record) -> str:
    return (after.objective if prompts.names_no_topic(facts.request) else facts.request).partition("\n")[0]


def run_of(at: datetime, topic: str, facts: Facts, ground: str = "") -> str:
    reply = "\n\n".join(facts.replies)
    messages = [
        Message(USER, "" if prompts.names_no_topic(facts.request) else clip(facts.request, _MESSAGE_LENGTH)),
        Message(ASSISTANT, clip(facts.plan, _PLAN_LENGTH)),
        Message(ASSISTANT, clip(reply, _MESSAGE_LENGTH)),
    ]
    run = Run(f"{at:%H:%M}", topic=topic, users=int(bool(facts.request)), assistants=int(bool(reply)))
    run.tokens = estimate_tokens(facts.request + reply)
    said = [message for message in messages if message.text]
    return session_log.render(run, said, _described(facts.acts), ground)


def _described(acts: Acts) -> list[str]:
    lines = [EDITED + ", ".join(acts.edited[-_MOST_PATHS:])] if acts.edited else []
    if acts.read:
        lines.append(READ + ", ".join(acts.read[-_MOST_PATHS:]))
    return lines + list(dict.fromkeys(map(_command_line, acts.commands)))[-_MOST_COMMANDS:]


def _command_line(command: Command) -> str:
    if command.last_lines:
        return f"{FAILED}{command.line} → {command.last_lines}"
    return f"{'ran' if command.succeeded else 'tried'} {command.line}"


def summary_of(at: datetime, facts: Facts, before: Record, after: Record, finished: list[str]) -> TurnSummary:
    """Of decisions and open items, it has those that are new to the session."""
    acts, topic = facts.acts, topic_of(facts, after) or "\n".join(facts.replies)
    purpose = after.objective.partition("\n")[0]
    reason = FOR_REQUEST + one_line(purpose, _REQUEST_IN_AN_OUTCOME) if purpose else ""
    outcomes = [commit + reason for commit in acts.commits]
    if acts.edited:
        outcomes.append(edit_outcome(acts.edited[-_MOST_PATHS:]) + reason)
    if acts.tests:
        outcomes.append(acts.tests)
    outcomes += [f"finished: {item}" for item in finished]
    summary = TurnSummary(topic, clock.stamp(at), outcomes, context=facts.said.wishes)
    summary.decisions = record.unknown(facts.said.decisions, before.all_decisions)
    summary.pending = [item for item in after.open_items if item not in before.open_items]
    if facts.error and outcomes:
        summary.label = f"{one_line(topic, 50)} (failed: {one_line(facts.error, 38)})"  # As long as a label may be.
        summary.context = [*summary.context, f"Last error: {one_line(facts.error, _ERROR_LENGTH)}"]
    return summary


def log(context: Context, session: str, day: date, runs: list[str]) -> list[str]:
    """Returns the files."""
    return session_log.append(context.store, context.scope, registry.key_for(context, session), day, runs)


def summarise(context: Context, session: str, day: date, summaries: list[TurnSummary]) -> list[str]:
    """Returns the files."""
    return workflow.append(context.store, context.scope, registry.key_for(context, session), session, day, summaries)
