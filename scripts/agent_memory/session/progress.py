"""What one turn adds to a session: its outcomes, decisions, wishes and open items."""

from __future__ import annotations

from ..formats.session_log import Exchange
from ..formats.sessions import Session
from ..formats.state import State, bullets
from ..formats.workflow import TurnSummary
from ..language import closing
from ..language.cues import says
from ..language.extraction import Statements, picked_option, statements
from ..text import clock
from ..text.strings import gist
from . import outcomes
from .events import Turn

_MOST_PENDING = 40


def _own_statements(turn: Turn, previous: Exchange | None, edited: bool) -> tuple[Statements, Statements]:
    """The user's and the model's, less what they only translate, explain or narrate."""
    if not edited and says("borrowed text", turn.prompt):
        return Statements(), Statements()
    asked = statements(turn.prompt, by_user=True)
    if previous:
        picked = picked_option(turn.prompt, previous)
        asked.decisions[:0] = [each for each in picked if not any(each in other for other in asked.decisions)]
    answered = Statements() if not edited and says("explanation", turn.prompt) else statements(turn.reply)
    opening, _, rest = turn.reply.partition("\n\n")
    passing = [each for each in answered.pending if turn.calls and rest and each in opening and says("narration", each)]
    concluded = statements(turn.conclusion).pending if turn.narrated else answered.pending
    answered.pending = [
        each for each in answered.pending if says("firm pending", each) or (each in concluded and each not in passing)
    ]
    return asked, answered


def of_turn(turn: Turn, session: Session, cwd: str, before: State | None = None) -> tuple[TurnSummary, list[str]]:
    """What is new, and the items that it closed. Updates the session's open items."""
    edits = [f"edit: {path}" for path in outcomes.files_changed(turn.calls, cwd)]
    previous = before.exchanges[-1] if before and before.exchanges and before.session == session.name else None
    asked, answered = _own_statements(turn, previous, bool(edits))
    had_list = bool(session.todos)
    session.todos, ticked = outcomes.update_todos(session.todos, turn.calls)
    listed = list(session.todos.values())
    stated = asked.pending + answered.pending
    if listed or had_list:  # The host's own list is the better source for what it covers.
        stated = [item for item in stated if not any(closing.share_of(todo, item) >= 0.5 for todo in listed)]
    loose = [item for item in session.pending if item not in listed]
    heard = asked.reports + asked.decisions + asked.wishes
    closed = closing.closed(loose, heard, answered.reports + answered.decisions, stated)
    closed += [
        item for item in loose if item not in closed and any(closing.share_of(item, text) >= 0.5 for text in ticked)
    ]
    claims = [] if stated or says("under way", turn.conclusion) else [turn.prompt, *answered.reports]
    if before and any(closing.ends_the_work(each, before.objective, loose) for each in claims):
        closed += [item for item in loose if item in bullets(before.next) and item not in closed]
    if turn.calls and says("do the rest", turn.prompt) and not answered.pending:
        closed += [item for item in session.just_named if item in loose and item not in closed]
    # "I still need to rename it" is a request when the answer is "Renamed it".
    met = [item for item in closing.closed(asked.pending, [], answered.reports, answered.pending) if turn.calls]
    remaining = [item for item in session.pending if item not in closed]
    new: list[str] = []
    for item in listed + stated:
        known = item in remaining + new if item in listed else any(closing.same(item, each) for each in remaining + new)
        if not known and item not in met:
            new.append(item)
    session.pending, session.just_named = (remaining + new)[-_MOST_PENDING:], new
    done = outcomes.achievements(turn.calls) + [f"finished: {item}" for item in dict.fromkeys(closed + ticked)] + edits
    decisions = list({gist(each): each for each in asked.decisions + answered.decisions}.values())
    return TurnSummary("", clock.stamp(), done, decisions, new, asked.wishes), closed
