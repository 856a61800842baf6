"""The turns that a hook is told of, put together from the transcript, the payload and the prompts before it. Pure."""

from __future__ import annotations

from ..text import gist
from ..value import replace
from .events import Event, Reading, Turn
from .novelty import AGAIN, FRESH, LIVE, READ, ending_of, marks_of, opening_of
from .registry import Session
from .turns import spoken

_MOST_TURNS = 50  # Of a history that we have never seen.
_NOTICE_READ = 20_000


def split(session: Session, event: Event, reading: Reading, logged: set[str]) -> tuple[list[Turn], list[Turn]]:
    """Those that an earlier hook was told of, which may have grown, and the rest. `logged` are recent blocks' marks."""
    if not event.history:
        read_to = session.read_to if session.read_to <= reading.end else -1
        old = [turn for turn in reading.turns if turn.place < read_to]
        return old, reading.turns[len(old) :]
    told = event.history[-_MOST_TURNS:]
    for position in reversed(range(len(told) - told[-1].stopped)):  # A run that has just ended is never old.
        if not logged.isdisjoint(marks_of(told[position]).telling):
            return told[position : position + 1], told[position + 1 :]
    return [], told


def since_prompt(turns: list[Turn], session: Session, ending: Turn | None) -> list[Turn]:
    """Only the turns that the hooks have announced."""
    prompt = next(filter(None, session.prompts), "")
    if not prompt:
        return turns[-1:] if ending and turns and _has_reply(turns[-1], ending) else []
    asked = [at for at, turn in enumerate(turns) if turn.request and _answers(turn, prompt)]
    return turns[asked[-1] :] if asked else []


def told(old: list[Turn], new: list[Turn], event: Event, session: Session) -> list[tuple[Turn, str]]:
    """Each with how it was told."""
    ending, prompt = event.ending, "".join(session.prompts[-1:])
    if ending and old and not (new or session.prompts):  # It ends a turn that was read under way.
        *earlier, last = completed(old, ending, [])
        return [*((turn, READ) for turn in earlier), (last, LIVE if session.is_busy else READ)]
    if session.is_ignoring and not (ending and new and _has_reply(new[-1], ending)):
        ending = None  # Its reply could be taken for an earlier request's.
    turns = completed(new, ending, session.prompts)
    asked = max((at for at, turn in enumerate(turns) if prompt and _answers(turn, prompt)), default=len(turns))
    for turn in turns if session.is_ignoring and not any(turn.request for turn in turns) else ():
        turn.ignored = True
    is_followed = session.read_to >= 0 and not event.history
    hows = (
        LIVE if at >= asked else FRESH if is_followed or turn.stopped or turn.from_payload else AGAIN
        for at, turn in enumerate(turns)
    )
    return [*((turn, READ) for turn in old), *zip(turns, hows)]


def completed(turns: list[Turn], ending: Turn | None, prompts: list[str]) -> list[Turn]:
    """With what the prompt hook and the payload told us, where the transcript is behind, missing or unknown."""

    def unread(some: list[str]) -> list[Turn]:
        missing = (prompt for prompt in some if prompt and not any(_answers(turn, prompt) for turn in turns))
        return [Turn(prompt, from_payload=True) for prompt in missing]

    interrupted, latest = unread(prompts[:-1]), unread(prompts[-1:])
    if ending is None:
        return interrupted + turns + latest
    if turns and (_has_reply(turns[-1], ending) or not latest):
        *earlier, last = turns
        if latest and not any(turn.request for turn in turns):
            last = replace(last, request=latest[0].request, from_payload=True)
    else:
        earlier, last = turns, latest[0] if latest else Turn(ending.request, from_payload=True)
    last = replace(last, stopped=True, id=last.id or ending.id, error=last.error or ending.error)
    if not _has_reply(last, ending):
        last.replies = last.replies + ending.replies
    return [*interrupted, *earlier, last]


def _answers(turn: Turn, prompt: str) -> bool:
    """A prompt hook cannot tell a scheduled prompt from a person's. The transcript can, and has it as a notice."""
    opening = opening_of(prompt)
    if turn.request:
        return gist(spoken(turn.request)).startswith(opening)
    return bool(opening) and opening in gist(spoken(turn.notice[:_NOTICE_READ]))


def _has_reply(turn: Turn, ending: Turn) -> bool:
    """A payload has the last reply, or all of them joined."""
    told = ending_of(ending.replies)
    return not told or gist("".join(turn.replies)).endswith(told)
