"""Events that could not get the lock. Each waits in a file, masked, for the next hook that does."""

from __future__ import annotations

import os
import time

from ..errors import Failure
from ..store import files, jsonfile
from ..store.memory import Memory
from ..store.scope import Scope
from ..text.masking import storable
from ..text.strings import clip
from ..value import TYPE_CHECKING, replace
from ..work.turn import ToolCall, Turn
from . import unseen
from .events import Event, Host

if TYPE_CHECKING:
    from typing import Any, Iterator

FOLDER = "waiting"
_TEXT_LENGTH = 20_000


def leave(memory: Memory, host: Host, event: Event, ignoring: bool) -> None:
    """Only the last turn of a history is new: the ones before it had events of their own."""
    told = [*event.history[-1:], *filter(None, [event.ending])]
    if ignoring or not memory.settings.on("autoExtract") or any(memory.settings.ignores(turn.request) for turn in told):
        event = replace(event, history=[], ending=None, prompt="")
    fields = {
        **vars(event),
        "cwd": event.cwd or memory.cwd,
        "prompt": "",
        "summary": _masked(event.summary),
        "history": [_stored(turn) for turn in event.history[-1:]],
        "ending": _stored(event.ending) if event.ending else None,
    }
    document = {"host": vars(host), "agent": memory.scope.agent, "chat": memory.scope.chat, "event": fields}
    name = f"{time.time_ns()}-{os.urandom(3).hex()}.json"
    files.write(memory.store.local(FOLDER, name), jsonfile.render_line(document))


def _stored(turn: Turn) -> Any:
    fields = _masked({**vars(turn), "calls": [vars(call) for call in turn.calls]})
    return {**fields, "marks": unseen.marks_of(turn)}  # Of the words as the host will tell them again.


def _masked(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _masked(child) for key, child in node.items()}
    if isinstance(node, list):
        return [_masked(child) for child in node]
    return clip(storable(node), _TEXT_LENGTH) if isinstance(node, str) else node


def take(memory: Memory, problems: list[str]) -> Iterator[tuple[Memory, Host, Event]]:
    """Oldest first. A file goes once the caller has dealt with it. Hold the lock."""
    for name in files.names_in(memory.store.local(FOLDER)):
        path = memory.store.local(FOLDER, name)
        try:
            document = jsonfile.read_object(path)
            host, event = Host(**document["host"]), Event(**document["event"])
            event.history = [_turn(fields) for fields in document["event"]["history"]]
            event.ending = _turn(document["event"]["ending"]) if event.ending else None
            scope = Scope(document["agent"], document["chat"])
        except (Failure, KeyError, TypeError):
            kept = memory.store.local(f"damaged-{name}")
            files.move(path, kept)
            problems.append(f"a turn that waited for the lock is damaged; read it in {kept}, then delete that")
            continue
        yield replace(memory, scope=scope, cwd=os.path.realpath(event.cwd)), host, event
        files.remove(path)


def _turn(fields: dict[str, Any]) -> Turn:
    return Turn(**{**fields, "calls": [ToolCall(**call) for call in fields["calls"]]})
