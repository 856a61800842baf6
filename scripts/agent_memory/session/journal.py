"""What a turn leaves for good: its run in the session log, and its entry in the workflow summary."""

from __future__ import annotations

from datetime import datetime

from ..formats import session_log, sessions, workflow
from ..formats.session_log import ASSISTANT, USER, Message, Run
from ..formats.workflow import FOR_REQUEST, TurnSummary, edit_outcome
from ..language import prompts
from ..store.memory import Memory
from ..text import clock
from ..text.strings import clip, estimate_tokens, one_line
from ..work.acts import Acts, Command
from ..work.facts import Facts

_MESSAGE_LENGTH, _PLAN_LENGTH = 3000, 12_000
_MOST_COMMANDS, _MOST_PATHS = 30, 40
_REQUEST_IN_AN_OUTCOME = 80
_ERROR_LENGTH = 200


def log(memory: Memory, session: str, at: datetime, topic: str, facts: Facts) -> str:
    """Returns the file."""
    reply = "\n\n".join(facts.replies)
    messages = [
        Message(USER, "" if prompts.names_no_topic(facts.request) else clip(facts.request, _MESSAGE_LENGTH)),
        Message(ASSISTANT, clip(facts.plan, _PLAN_LENGTH)),
        Message(ASSISTANT, clip(reply, _MESSAGE_LENGTH)),
    ]
    run = Run(f"{at:%H:%M}", topic=topic, users=int(bool(facts.request)), assistants=int(bool(reply)))
    run.tokens = estimate_tokens(facts.request + reply)
    said = [message for message in messages if message.text]
    key = sessions.key_for(memory, session)
    return session_log.append(memory.store, memory.scope, key, at.date(), run, said, _described(facts.acts))


def _described(acts: Acts) -> list[str]:
    lines = [f"edited {', '.join(acts.edited[-_MOST_PATHS:])}"] if acts.edited else []
    if acts.read:
        lines.append(f"read {', '.join(acts.read[-_MOST_PATHS:])}")
    return lines + list(dict.fromkeys(map(_command_line, acts.commands)))[-_MOST_COMMANDS:]


def _command_line(command: Command) -> str:
    if command.last_lines:
        return f"failed: {command.line} → {command.last_lines}"
    return f"{'ran' if command.succeeded else 'tried'} {command.line}"


def summary_of(at: datetime, topic: str, purpose: str, facts: Facts, finished: list[str]) -> TurnSummary:
    """`purpose` is the request that the changes were made for. The caller adds what is new to the session."""
    acts = facts.acts
    reason = FOR_REQUEST + one_line(purpose, _REQUEST_IN_AN_OUTCOME) if purpose else ""
    outcomes = [commit + reason for commit in acts.commits]
    if acts.edited:
        outcomes.append(edit_outcome(acts.edited[-_MOST_PATHS:]) + reason)
    if acts.tests:
        outcomes.append(acts.tests)
    outcomes += [f"finished: {item}" for item in finished]
    summary = TurnSummary(topic, clock.stamp(at), outcomes, context=facts.said.wishes)
    if facts.error and outcomes:
        summary.label = f"{one_line(topic, 50)} (failed: {one_line(facts.error, 38)})"  # As long as a label may be.
        summary.context = [*summary.context, f"Last error: {one_line(facts.error, _ERROR_LENGTH)}"]
    return summary


def summarise(memory: Memory, session: str, at: datetime, summary: TurnSummary) -> str:
    """Returns the file."""
    return workflow.append(memory.store, memory.scope, sessions.key_for(memory, session), session, at.date(), summary)
