"""A session as a list of its turns, and the way back to it in its host."""

from __future__ import annotations

import os
import re
from math import inf

from .. import clock
from ..errors import Failure
from ..forget import reader
from ..recall import block
from ..sessions import log, registry
from ..store.context import Context
from ..text import one_line
from ..value import value
from .cache import with_index
from .document import ANSWER, HUMAN, MODEL, Document
from .find import Filters, shown_chunks
from .index import Index
from .lookup import bare, resolve
from .quoting import stands_alone, words_of
from .visibility import Visibility

_SHORTEST_ID = 6
_REQUEST_WIDTH, _OUTCOME_WIDTH = 100, 120
_MOST_WITH_OUTCOMES = 40  # Turns.
_ECHO_WIDTH = 80


@value
class Heading:
    """Of one turn."""

    id: str
    file: str
    first: int
    when: str
    request: str
    outcome: str
    undone: bool

    @property
    def line(self) -> str:
        said = one_line(self.request or f"({self.outcome})", _REQUEST_WIDTH)
        return block.inline(f"{self.id} {self.when} {'(undone) ' * self.undone}{said}")


@value
class Outline:
    key: str
    host_id: str
    turns: list[Heading]
    host: str = ""
    transcript: str = ""
    resume: str = ""


def _logs_named(context: Context, index: Index, name: str) -> list[Document]:
    """Of one session. A merge may have given it a second key."""
    found = list(filter(Visibility(context, index).shows, index.logs_named(name)))
    exact = [each for each in found if name and name in (each.session, each.host_id)]
    found = exact or (found if len(name) >= _SHORTEST_ID else [])
    keys = sorted({each.session for each in found})
    if keys[1:] and not exact:
        raise Failure(f"the session {name} is ambiguous ({', '.join(keys[:5])}); give more of its id")
    return found


def _name_in(reference: str) -> str:
    """The name of a log's file gives its session's key."""
    return re.sub(r"^([0-9a-f]{12})(?:_\w+)?(?:\.txt)?$", r"\1", bare(reference))


def keys_for(context: Context, reference: str) -> list[str]:
    """Of the session that has this id, or the turn that does."""

    def find(index: Index) -> list[str]:
        if logs := _logs_named(context, index, _name_in(reference)):
            return sorted({each.session for each in logs})
        try:
            return list(filter(None, [resolve(context, index, reference).document.session]))
        except Failure:
            return []

    if keys := with_index(context, find):
        return keys
    raise Failure(f"unknown session {reference[:_ECHO_WIDTH]!r}; give its host's id, or the id of a hit in it")


def _headings(context: Context, index: Index, keys: list[str]) -> list[Heading]:
    order = [chunk for key in keys for chunk, _, _ in index.turns_of(key)]
    found: dict[tuple[str, int], Heading] = {}
    for chunk in shown_chunks(index, order, Filters(), Visibility(context, index), inf, most=inf):
        said = [each for each in chunk.passages if each.speaker in HUMAN + MODEL]
        if said:
            document, first = chunk.document, said[0]
            moment = clock.parse_time(document.created)
            when = f"{moment:%Y-%m-%d %H:%M}" if moment else str(document.date)
            reply = [each for each in said if each.part == ANSWER and stands_alone(each)]
            request = words_of(chunk.request) if chunk.request else ""
            outcome = words_of(reply[0]) if reply else "" if request else words_of(first)
            heading = Heading(first.id, document.file, first.turn, when, request, outcome, first.is_undone)
            found.setdefault((document.file, first.turn), heading)
    return list(found.values())


def neighbours(context: Context, index: Index, document: Document, first: int) -> dict[str, Heading | None]:
    """Of the block that begins on that line. Empty if the log is not of one session."""
    if not document.session:
        return {}
    turns = _headings(context, index, [document.session])
    place = document.file.split("/"), first
    return {
        "before": next((each for each in reversed(turns) if (each.file.split("/"), each.first) < place), None),
        "after": next((each for each in turns if (each.file.split("/"), each.first) > place), None),
    }


def of(context: Context, reference: str) -> Outline | None:
    def read(index: Index) -> tuple[list[Document], list[Heading]]:
        logs = _logs_named(context, index, _name_in(reference))
        return logs, _headings(context, index, list(dict.fromkeys(each.session for each in logs)))

    logs, turns = with_index(context, read)
    if not turns:
        return None
    last = max(logs, key=lambda each: bool(each.host_id))
    header = log.header_in(reader.text(context.store, last.file).split("\n"))
    session = Outline(last.session, last.host_id, turns, header.get("host", ""))
    if context.leaves_project:  # A guest or a group learns nothing of the owner's machine.
        _add_way_back(context, session)
    return session


def resume_command(host: str, host_id: str) -> str:
    """A log may have come from anyone, so only a plain id goes into a command."""
    from ..hosts import MODULES, adapter_for

    is_plain = host in MODULES and re.fullmatch(r"\w[\w:.@+-]*", host_id, re.ASCII)
    return adapter_for(host).host.resumes.format(host_id) if is_plain else ""


def _add_way_back(context: Context, session: Outline) -> None:
    from ..hosts import history

    session.resume = resume_command(session.host, session.host_id)
    if session.resume:
        told = registry.load(context.store, context.scope.agent, session.host_id).transcript
        session.transcript = told if os.path.isfile(told) else history.transcript_of(session.host, session.host_id)


def render(session: Outline) -> str:
    about = ", ".join(filter(None, (session.host, session.host_id, f"{len(session.turns):,} turn(s)")))
    lines = [block.inline(f"Session {session.key}: {about}")]
    for turn in session.turns:
        lines.append(turn.line)
        if turn.request and turn.outcome and len(session.turns) <= _MOST_WITH_OUTCOMES:
            lines.append(f"  → {block.inline(one_line(turn.outcome, _OUTCOME_WIDTH))}")
    lines += [f"Transcript: {block.inline(session.transcript)}"] * bool(session.transcript)
    lines += [f"Resume: {session.resume}"] * bool(session.resume)
    return "\n".join(lines)


def as_json(session: Outline) -> dict[str, object]:
    known = {
        "host": session.host,
        "host_id": session.host_id,
        "transcript": session.transcript,
        "resume": session.resume,
    }
    turns = [
        {"id": each.id, "time": each.when, "request": each.request, "outcome": each.outcome, "undone": each.undone}
        for each in session.turns
    ]
    return {"session": session.key, **{name: text or None for name, text in known.items()}, "turns": turns}
