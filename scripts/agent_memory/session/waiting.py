"""Events that could not get the lock. Each waits in a file, masked, for the next hook that does."""

from __future__ import annotations

import os
import time

from ..errors import explain
from ..store import files, jsonfile
from ..store.layout import WAITING
from ..store.memory import Memory
from ..store.scope import Scope
from ..store.settings import Settings
from ..text.masking import mask_command, storable
from ..text.strings import clip
from ..value import TYPE_CHECKING, replace
from ..work.acts import COMMAND_ARGUMENTS
from ..work.turn import ToolCall, Turn
from . import unseen
from .events import Event, Host

if TYPE_CHECKING:
    from typing import Any, Callable

_TEXT_LENGTH = 20_000


def leave(memory: Memory, host: Host, event: Event, ignoring: bool) -> None:
    """Only the last turn of a history is new: the ones before it had events of their own."""
    told = [*event.history[-1:], *filter(None, [event.ending])]
    if ignoring or not memory.settings.on("autoExtract") or any(memory.settings.ignores(turn.request) for turn in told):
        event = replace(event, history=[], ending=None, summary="")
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
    files.write(memory.store.local(WAITING, name), jsonfile.render_line(document))


def _stored(turn: Turn) -> Any:
    fields = _masked({**vars(turn), "calls": [vars(_with_masked_command(call)) for call in turn.calls]})
    return {**fields, "marks": unseen.marks_of(turn)}  # Of the words as the host will tell them again.


def _with_masked_command(call: ToolCall) -> ToolCall:
    commands = {
        name: mask_command(text) for name in COMMAND_ARGUMENTS if (text := jsonfile.text_at(call.arguments, name))
    }
    return replace(call, arguments={**call.arguments, **commands})


def _masked(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _masked(child) for key, child in node.items()}
    if isinstance(node, list):
        return [_masked(child) for child in node]
    return clip(storable(node), _TEXT_LENGTH) if isinstance(node, str) else node


def hand_over(memory: Memory, keep: Callable[[Memory, Host, Event], None]) -> list[str]:
    """Oldest first. Returns the problems: one bad file must not hold up every later turn. Hold the lock."""
    problems = []
    for name in files.names_in(memory.store.local(WAITING)):
        path = memory.store.local(WAITING, name)
        try:
            keep(*_read(memory, path))
        except OSError:
            raise  # The next hook tries again.
        except Exception as error:
            aside = memory.store.local(f"not-captured-{name}")
            files.move(path, aside)
            problems.append(f"a turn that waited for the lock was left in {aside}: {explain(error)}")
        else:
            files.remove(path)
    return problems


def _read(memory: Memory, path: str) -> tuple[Memory, Host, Event]:
    document = jsonfile.read_object(path)
    fields = document["event"]
    event = Event(**fields)
    event.history = [_turn(turn) for turn in fields["history"]]
    event.ending = _turn(fields["ending"]) if fields["ending"] else None
    scope, settings = Scope(document["agent"], document["chat"]), Settings(memory.store, event.settings)
    return (
        replace(memory, scope=scope, settings=settings, cwd=os.path.realpath(event.cwd)),
        Host(**document["host"]),
        event,
    )


def _turn(fields: dict[str, Any]) -> Turn:
    return Turn(**{**fields, "calls": [ToolCall(**call) for call in fields["calls"]]})
