"""Telling which turns are new. Transcripts and payloads overlap, and a fork or a resume tells old turns again."""

from __future__ import annotations

from ..briefing import records
from ..forget import tombstones
from ..store.context import Context
from ..text import digest, fingerprint, gist
from ..value import replace
from . import ledger, registry
from .events import Event, Reading, Turn
from .registry import Session
from .turns import spoken

_POSSIBLE_PARENTS = 200

_MOST_TURNS = 50  # Of history that we have never seen.
_OPENING = 40  # Letters by which a prompt is found in the transcript.
_READ_FOR_AN_OPENING = 20_000
_ENDING = 200  # Letters by which a reply is found there.
_MARK_LENGTH = 10


def new_turns(context: Context, session: Session, event: Event, reading: Reading) -> list[Turn]:
    if not event.history and 0 < session.cursor <= reading.cursor:
        return reading.turns
    told = event.history or reading.turns
    turns = _after_seen(told, set(session.seen))
    if not told or _last_seen(told, set(session.seen)) >= 0:
        return turns
    live = turns[-1:] if session.prompt or event.ending else []  # Unless the transcript is behind.
    announced = len(session.interrupted) + len(live) + bool(session.latest)
    if session.began_empty and sum(bool(turn.request) for turn in turns) <= announced:  # A fork may be called a start.
        return turns
    copied = turns[: len(turns) - len(live)]
    if not event.history:
        copied = _after_parents(context, session, copied)
    new = _never_dealt_with(context, copied, live)
    if len(new) < len(turns) and not session.offered:  # Nothing is known of what those turns were allowed to leave.
        session.withheld = True
    return new


def _after_parents(context: Context, session: Session, copied: list[Turn]) -> list[Turn]:
    """Of a fork, or of a resume under a new name."""
    for other in registry.recent(context, _POSSIBLE_PARENTS) if copied else ():
        position = _last_seen(copied, set(other.seen)) if other.name != session.name else -1
        if position >= 0:
            session.offered = records.own_file(context, other)
            session.withheld = session.withheld or other.withheld
            copied = copied[position + 1 :]
    return copied


def _never_dealt_with(context: Context, copied: list[Turn], live: list[Turn]) -> list[Turn]:
    """A live turn may repeat the words of an old one, so only its id and time count."""
    forgotten = tombstones.load(context.store)
    marked = [(turn, lasting_marks(turn)) for turn in copied if not forgotten.may_hold(turn.at)]
    marked += [(turn, lasting_marks(turn)[1:]) for turn in live]
    known = ledger.known(context.store, {mark for _, marks in marked for mark in marks})
    return [turn for turn, marks in marked if known.isdisjoint(marks)]


def marks_of(turn: Turn) -> list[str]:
    """Its words, and its id. A failed, silent or unfinished try leaves the id free for what follows."""
    if turn.marks:
        return turn.marks
    reply = "\n\n".join(turn.replies).strip()
    words = digest(turn.request.strip(), reply, turn.error and "failed", length=_MARK_LENGTH)
    if turn.id and turn.answered and (reply not in ("", "NO_REPLY") or turn.calls):
        return [words, digest(turn.id, length=_MARK_LENGTH)]
    return [words]


def lasting_marks(turn: Turn) -> list[str]:
    """Its words; then its id and its time, by which it is known even if only its start was read.

    One without a request may be the end of a turn, and is known by how that ended.
    """
    opening = _opening(turn.request)
    names = [digest(name, opening) for name in (turn.id, turn.at) if name] if opening else ending_marks(turn)
    return [marks_of(turn)[0], *names]


def ending_marks(turn: Turn) -> list[str]:
    return [digest(turn.until, *turn.replies[-1:])] if turn.until else []


def marks_to_keep(turn: Turn) -> list[str]:
    """For the ledger."""
    return list(dict.fromkeys(lasting_marks(turn) + ending_marks(turn)))


def _opening(request: str) -> str:
    return gist(spoken(request[:_READ_FOR_AN_OPENING]).partition("\n")[0])[:_OPENING]


def since_prompt(turns: list[Turn], session: Session, ending: Turn | None) -> list[Turn]:
    """Only the turns that the hooks have announced."""
    prompt = next(filter(None, [*session.interrupted, session.prompt]), "")
    if not prompt:
        return turns[-1:] if ending and turns and _has_reply(turns[-1], ending) else []
    opening = _opening(prompt)
    asked = [at for at, turn in enumerate(turns) if turn.request and gist(spoken(turn.request)).startswith(opening)]
    return turns[asked[-1] :] if asked else []


def _last_seen(turns: list[Turn], seen: set[str]) -> int:
    """The position of the last turn that has one of the marks, or -1."""
    for position in reversed(range(len(turns))):
        turn, marks = turns[position], marks_of(turns[position])
        by_id = turn.calls or turn.stopped  # The same words with other calls, or in a run that has just ended, are new.
        if not seen.isdisjoint(marks[-1:] if by_id else marks):
            return position
    return -1


def _after_seen(turns: list[Turn], seen: set[str]) -> list[Turn]:
    """Of turns that are told from the beginning each time."""
    return turns[_last_seen(turns, seen) + 1 :][-_MOST_TURNS:]


def completed(turns: list[Turn], ending: Turn | None, session: Session, known: list[Turn]) -> list[Turn]:
    """With what the prompt hook and the payload told us, where the transcript is behind, missing or unknown.

    `known` are turns that the host tells again, and that a prompt may belong to all the same.
    """
    read = [gist(spoken(turn.request)) for turn in turns + known if turn.request]

    def is_read(prompt: str) -> bool:
        opening = _opening(prompt)
        return any(request.startswith(opening) for request in read)

    def unread(prompts: list[str]) -> list[Turn]:
        return [Turn(prompt) for prompt in prompts if prompt and not is_read(prompt)]

    interrupted, latest = unread(session.interrupted), unread([session.prompt])
    if ending is None:
        return interrupted + turns + latest
    caught_up = bool(turns) and _has_reply(turns[-1], ending)
    if session.ignoring and not caught_up:  # The reply could be taken for an earlier request's.
        return interrupted + turns
    if caught_up or (turns and not latest):
        *earlier, last = turns
        if latest and not read:
            last = replace(last, request=session.prompt)
    else:
        earlier, last = turns, latest[0] if latest else Turn(ending.request)
    last = replace(last, stopped=True, id=last.id or ending.id, error=last.error or ending.error)
    if not _has_reply(last, ending):
        last.replies = last.replies + ending.replies
    return [*interrupted, *earlier, last]


def _has_reply(turn: Turn, ending: Turn) -> bool:
    """A payload has the last reply, or all of them joined."""
    told = gist("".join(ending.replies))
    return not told or (bool(turn.replies) and gist("".join(turn.replies)).endswith(told[-_ENDING:]))


def fingerprints(turn: Turn, complete: bool) -> list[str]:
    """Of what the host may tell again: the replies, and the request too unless the turn was read to its end."""
    asked = [_request_mark(turn)] if turn.request and not complete else []
    return asked + [fingerprint(spoken(reply)) for reply in turn.replies if reply]


def _request_mark(turn: Turn) -> str:
    """Not that of a reply with the same words, which a person may paste as their next request."""
    return "?" + fingerprint(spoken(turn.request))


def without_repeats(turn: Turn, latest: list[str]) -> Turn:
    """The rest of a turn whose first part is captured already."""
    goes_on = _request_mark(turn) in latest if turn.request else not turn.notice
    if not (latest and goes_on):
        return turn
    new = [fingerprint(spoken(reply)) not in latest for reply in turn.replies]
    replies = [reply for reply, is_new in zip(turn.replies, new) if is_new]
    return replace(turn, request="", replies=replies, narrated=sum(new[: turn.narrated]), stopped=turn.answered)
