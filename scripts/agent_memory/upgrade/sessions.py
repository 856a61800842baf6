"""This machine's own files: what it knew of each session, and the events that waited for the store's lock."""

from __future__ import annotations

import os

from .. import clock
from ..errors import Failure, explain
from ..forget.places import RUNNING
from ..forget.tombstones import PURGE, RECOVERED, Tombstone, as_record
from ..hosts import read_transcript
from ..sessions import capture, ledger, registry
from ..sessions.events import PROMPT, Event, Host, ToolCall, Turn
from ..sessions.lifecycle import Lifecycle
from ..sessions.registry import Session
from ..sessions.subagents import Subagent
from ..store import files, jsonfile
from ..store.context import Context
from ..store.jsonfile import filled, list_at, object_at, strings_at, text_at
from ..store.layout import UNSEARCHED
from ..store.scope import Scope
from ..store.settings import Settings
from ..text import digest
from ..value import TYPE_CHECKING, replace
from . import records
from .old import Old
from .tombstones import as_today

if TYPE_CHECKING:
    from typing import Iterator

    from ..store.jsonfile import Json

_WAITING = "waiting"


def convert(old: Old) -> Iterator[None]:
    store = old.store
    for path in (store.local("sessions", name) for name in files.names_in(store.local("sessions"))):
        try:
            saved, times = jsonfile.read_object(path), os.stat(path)
        except (Failure, FileNotFoundError):
            continue
        if "started" in saved:
            child = filled(Subagent(task=text_at(saved, "prompt"), seeded=saved["started"] is True), saved)
            new = _session(old, saved) if saved.get("agent") else child
            files.write(path, jsonfile.render_line(vars(new)))
            os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))  # Sessions are ordered by it.
        yield


def _session(old: Old, saved: Json) -> Session:
    session = filled(Session("", ""), saved)
    asked = [*strings_at(saved, "interrupted"), text_at(saved, "unanswered"), text_at(saved, "prompt")]
    session.prompts = list(filter(None, asked)) + [registry.IGNORED] * (saved.get("ignoring") is True)
    is_busy = saved.get("busy", bool(session.prompts))
    session.status = (text_at(saved, "ended") or (registry.BUSY if is_busy else registry.IDLE)) * bool(saved["started"])
    session.read_to, session.offered = session.cursor, old.log_of(session.offered)
    session.due = session.due or "results" * bool(saved.get("has_results"))
    if isinstance(line := saved.get("context_line"), int) and text_at(saved, "context_file"):
        session.context_start = registry.place_in_log(saved["context_file"], line)
    key = registry.key_of(old.store, session)
    own = text_at(saved, "record") or f"state/{key}.txt"
    session.log = old.log_of(own) or (f"{key}_r1{digest(own)}" if text_at(saved, "record") else key)
    ledger.add_turns(old.store, [[mark] for mark in strings_at(saved, "seen") + strings_at(saved, "passed")])
    if purged := strings_at(saved, "purged"):  # In the middle of its turn.
        purge = Tombstone(key, PURGE, clock.stamp(), marks={str(at): as_today(mark) for at, mark in enumerate(purged)})
        purge.quoted = {key + RUNNING: " ".join(purge.marks)}
        jsonfile.append_records(old.store.local(RECOVERED), [as_record(purge)])
    if own in old.names and (todos := object_at(saved, "todos")):
        _add_todos(old, own, {key: text_at(todos, key) for key in todos})
    return session


def _add_todos(old: Old, file: str, todos: dict[str, str]) -> None:
    """Release 1 kept the host's names for them here. Other clones lack those, so this block is not synced either."""
    record, moved = records.read(old, file), old.moved[file]
    record.todos = {digest(text, length=6) if key == text else key: text for key, text in todos.items()}
    record.items = [item for item in record.items if item.text not in todos.values()]
    records.write(
        old, file, replace(record, updated=clock.just_after(record.updated)), old.names[file], [], top=UNSEARCHED
    )
    old.moved[file] = moved


def capture_waiting(old: Old) -> Iterator[None]:
    """Oldest first. Where a transcript has the turns, only the prompts are needed, which say what to leave out."""
    store, behind = old.store, {}
    for name in files.names_in(store.local(_WAITING)):
        path = store.local(_WAITING, name)
        try:
            context, host, event, fields = _read(old.context, path)
        except (Failure, LookupError, TypeError) as error:
            files.move(path, aside := store.local(f"not-captured-{name}"))
            old.context.warn(f"a turn that waited for the lock was left in {aside}: {explain(error)}")
            continue
        if not event.subagent and (event.kind == PROMPT or os.path.isfile(event.transcript)):
            _note(context, host, event, fields)
            behind[context.scope.agent, event.session] = context
        else:
            ledger.add_turns(store, [strings_at(turn, "marks") for turn in fields["history"] if not turn["request"]])
            Lifecycle(read_transcript, old.context.warnings).handle(context, host, event)
            ledger.add_turns(store, [strings_at(turn, "marks") for turn in fields["history"]])
        files.remove(path)
    for (_, name), context in behind.items():
        if os.path.isfile(registry.load(store, context.scope.agent, name).transcript):
            capture.recover(context, name, read_transcript)
    yield


def _note(context: Context, host: Host, event: Event, fields: Json) -> None:
    with registry.lock(context.store, Session(event.session, context.scope.agent)):
        session = registry.load(context.store, context.scope.agent, event.session)
        session.host, session.cwd, session.transcript = host.name, event.cwd, event.transcript or session.transcript
        if event.kind == PROMPT or not context.settings.on("autoExtract"):
            registry.note_prompt(context, session, event.prompt)
            session.prompts += [registry.IGNORED] * bool(fields["ignored"])
            session.masked += strings_at(fields, "masked")
        registry.save(context.store, session)


def _read(context: Context, path: str) -> tuple[Context, Host, Event, Json]:
    document = jsonfile.read_object(path)
    fields = document["event"]
    event = filled(Event("", ""), fields)
    event.history = list(map(_turn, fields["history"]))
    event.ending = _turn(fields["ending"]) if fields["ending"] else None
    scope, settings = Scope(document["agent"], document["chat"]), Settings(context.store)
    settings.values.update(event.settings)
    context = replace(context, scope=scope, settings=settings, cwd=os.path.realpath(event.cwd))
    return context, Host(**document["host"]), event, fields


def _turn(fields: Json) -> Turn:
    turn = filled(Turn(), fields)
    turn.calls = [filled(ToolCall("", {}, after=turn.narrated), call) for call in list_at(fields, "calls")]
    return turn
