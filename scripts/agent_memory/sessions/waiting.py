"""Events that could not get the lock. Each waits in a file, masked, for the next hook or command that does."""

from __future__ import annotations

import os
import time

from ..errors import explain
from ..secrets.masking import mask_command, storable
from ..store import files, jsonfile
from ..store.alarm import Grace
from ..store.context import Context, next_stamp
from ..store.layout import WAITING
from ..store.scope import Scope
from ..store.settings import Settings
from ..text import clip
from ..value import TYPE_CHECKING, replace
from . import ledger, novelty, registry
from .acts import COMMAND_ARGUMENTS
from .events import PROMPT, Event, Host, ToolCall, Turn
from .turns import masked_throughout

if TYPE_CHECKING:
    from typing import Any, Callable


_TEXT_LENGTH = 20_000


def leave(context: Context, host: Host, event: Event) -> None:
    """Only the last turn of a history is new: the ones before it had events of their own."""
    event = replace(event, history=event.history[-1:], at=next_stamp(context))
    if _is_left_out(context, event):
        blank = [Turn(marks=novelty.marks_of(turn)) for turn in event.history]
        ledger.add_turns(context.store, [novelty.marks_to_keep(turn) for turn in event.history])
        event = replace(event, history=blank, ending=None, summary="")
    fields = {
        **vars(event),
        "cwd": event.cwd or context.cwd,
        "prompt": event.prompt if event.kind == PROMPT else "",  # The prompt hook has masked it.
        "summary": _masked(event.summary),
        "history": [_stored(turn) for turn in event.history],
        "ending": _stored(event.ending) if event.ending else None,
        "settings": context.settings.values,  # The process that takes it up may have another environment.
        "transcript_end": os.path.getsize(event.transcript) if os.path.isfile(event.transcript) else -1,
    }
    document = {"host": vars(host), "agent": context.scope.agent, "chat": context.scope.chat, "event": fields}
    name = f"{time.time_ns()}-{os.urandom(3).hex()}.json"
    files.write(context.store.local(WAITING, name), jsonfile.render_line(document))


def _is_left_out(context: Context, event: Event) -> bool:
    told = [*event.history, *filter(None, [event.ending])]
    if not context.settings.on("autoExtract") or any(context.settings.ignores(turn.request) for turn in told):
        return True
    if files.names_in(context.store.local(WAITING)):
        return False  # The prompt may be among them, and then the session does not know of it yet.
    session = registry.load(context.store, context.scope.agent, event.session)
    return event.kind != PROMPT and (session.ignoring or session.paused == registry.PAUSED_NOW)


def _stored(turn: Turn) -> Any:
    masked = masked_throughout(turn, [])
    masked = replace(masked, calls=list(map(_with_masked_command, masked.calls))).with_texts(_masked)
    marks = novelty.marks_of(turn)  # Of the words as the host will tell them again.
    return {**vars(masked), "calls": list(map(vars, masked.calls)), "marks": marks}


def _with_masked_command(call: ToolCall) -> ToolCall:
    commands = {
        name: mask_command(text) for name in COMMAND_ARGUMENTS if (text := jsonfile.text_at(call.arguments, name))
    }
    return replace(call, arguments={**call.arguments, **commands})


def _masked(text: str) -> str:
    return clip(storable(text), _TEXT_LENGTH)


def hand_over(context: Context, keep: Callable[[Context, Host, Event], None]) -> list[str]:
    """Oldest first. Returns the problems: one bad file must not hold up every later turn. Hold the lock."""
    problems = []
    for name in files.names_in(context.store.local(WAITING)):
        path = context.store.local(WAITING, name)
        try:
            with Grace():
                keep(*_read(context, path))
                files.remove(path)
        except OSError:
            raise  # The next hook tries again.
        except Exception as error:
            aside = context.store.local(f"not-captured-{name}")
            files.move(path, aside)
            problems.append(f"a turn that waited for the lock was left in {aside}: {explain(error)}")
    return problems


def _read(context: Context, path: str) -> tuple[Context, Host, Event]:
    document = jsonfile.read_object(path)
    fields = document["event"]
    event = Event(**fields)
    event.history = [_turn(turn) for turn in fields["history"]]
    event.ending = _turn(fields["ending"]) if fields["ending"] else None
    scope, settings = Scope(document["agent"], document["chat"]), Settings(context.store)
    settings.values.update(event.settings)
    return (
        replace(context, scope=scope, settings=settings, cwd=os.path.realpath(event.cwd)),
        Host(**document["host"]),
        event,
    )


def _turn(fields: dict[str, Any]) -> Turn:
    return Turn(**{**fields, "calls": [ToolCall(**call) for call in fields["calls"]]})
