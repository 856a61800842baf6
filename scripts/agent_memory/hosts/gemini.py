"""Gemini CLI. Its transcript writes a message again, under the same id, each time that it changes."""

from __future__ import annotations

import json
import os
import re

from ..sessions import events
from ..sessions.events import PLACE, Event, Host, Past
from ..store import files, jsonfile
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING
from . import adapter
from .adapter import RUN_FAILED, Adapter, History, Setup, folder_from, text_of
from .typed import typed_by_user

if TYPE_CHECKING:
    from typing import Iterator

    from ..store.jsonfile import Json
    from .transcript import Dialogue


_EVENTS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "BeforeAgent": events.PROMPT,
    "AfterAgent": events.TURN_END,
    "PreCompress": events.AFTER_COMPACTION,
}
_REWIND = "$rewindTo"
_AROUND_OUTPUT = r"(?m)^(?:Process Group PGID: .*|Output: |</?untrusted_context>)"


def _read_rows(rows: list[Json], dialogue: Dialogue) -> None:
    messages, rewritten = _messages(rows)
    dialogue.summary = text_of(rewritten[0]) if rewritten and rewritten[0]["type"] == "user" else ""
    for message_id, message in messages.items():
        dialogue.at(text_at(message, "timestamp"), message)
        text = text_of(message)
        if message["type"] == "gemini":
            dialogue.say(text)
            for call in list_at(message, "toolCalls"):
                _read_call(call, dialogue)
        elif message["type"] == "user" and (request := typed_by_user(text_of(message, "displayContent") or text)):
            dialogue.ask(request, message_id)
        elif message["type"] == "error":
            dialogue.turn.error = text or RUN_FAILED
        elif message["type"] == _REWIND:
            dialogue.undo_since(text_at(message, _REWIND))
        dialogue.passed(message_id)


def _messages(rows: list[Json]) -> tuple[dict[str, Json], list[Json]]:
    """Each message in its last form, by its id; and apart from those, the latest compression's history.

    A compression writes its summary and a copy of the turns that it keeps, with new ids, then removes the old ids.
    """
    messages: dict[str, Json] = {}
    rewritten: list[Json] = []
    just_added: list[str] = []
    for number, row in enumerate(_with_snapshots_unpacked(rows)):
        if "type" in row:
            message_id = text_at(row, "id") or str(number)
            if message_id not in messages:
                just_added.append(message_id)
            messages[message_id] = {**row, PLACE: messages.get(message_id, row).get(PLACE, 0)}
            continue
        if _REWIND in row:
            messages[str(number)] = {**row, "type": _REWIND}
        if "removeIds" in object_at(row, "$patch"):
            rewritten = [messages.pop(message_id) for message_id in just_added]
        just_added = []
    return messages, rewritten


def _with_snapshots_unpacked(rows: list[Json]) -> Iterator[Json]:
    """Earlier versions set the whole history at once. What follows the last message that we have is new.

    A compression gives the messages that it keeps new ids, so only their words tell those.
    """
    ids, texts = set(), set()
    for row in rows:
        snapshot = [each for each in list_at(row.get("$set", row), "messages") if isinstance(each, dict)]
        known = [at for at, each in enumerate(snapshot, 1) if text_at(each, "id") in ids] or [
            at for at, each in enumerate(snapshot, 1) if text_of(each) in texts
        ]
        for each in (row, *snapshot[max(known, default=0) :]):
            ids.add(text_at(each, "id") or None)
            texts.add(text_of(each) or None)
            yield {**each, PLACE: row.get(PLACE, 0)}


def _read_call(call: object, dialogue: Dialogue) -> None:
    call_id, status = text_at(call, "id"), text_at(call, "status")
    dialogue.call(call_id, text_at(call, "name"), object_at(call, "args"))
    if status in ("success", "error"):
        responses = [object_at(object_at(part, "functionResponse"), "response") for part in list_at(call, "result")]
        output = "\n".join(text_at(response, "output") or text_at(response, "error") for response in responses)
        exited_badly = "\nExit Code: " in output and "\nExit Code: 0" not in output
        dialogue.result(call_id, re.sub(_AROUND_OUTPUT, "", output), failed=status == "error" or exited_badly)


def _sessions_in(path: str, rows: Iterator[Json]) -> list[Past] | None:
    """Earlier versions wrote a session as one JSON document, and named its project only by a hash."""
    from hashlib import sha256  # Too slow to load for every hook.

    is_document = path.endswith(".json")
    head = _document(path) if is_document else next(rows, {})
    if not (text_at(head, "sessionId") and "projectHash" in head):
        return None
    past = Past(text_at(head, "sessionId"), _project_of(path), text_at(head, "startTime"))
    past.is_of = lambda folder: sha256(os.fsencode(folder)).hexdigest() == head["projectHash"]
    if is_document:
        past.lines = lambda: (json.dumps(message).encode() for message in list_at(_document(path), "messages"))
    return [] if head.get("kind") == "subagent" else [past]


def _document(path: str) -> Json:
    from .transcript import row_of

    with open(path, "rb") as file:
        return row_of(file.read()) or {}


def _project_of(path: str) -> str:
    own = os.path.dirname(os.path.dirname(path))
    if named := files.read_optional(os.path.join(own, ".project_root")).strip():
        return named
    listed = object_at(jsonfile.read_object(os.path.normpath(os.path.join(own, "../../projects.json"))), "projects")
    return next((folder for folder, slug in listed.items() if slug == os.path.basename(own)), "")


def _read(payload: Json) -> Event | None:
    """PreCompress also fires before every model call, so only /compress tells anything."""
    is_routine = payload.get("hook_event_name") == "PreCompress" and payload.get("trigger") != "manual"
    return None if is_routine else adapter.read_event(payload, _EVENTS)


def _folder() -> str:
    return os.path.join(folder_from("GEMINI_CLI_HOME", "~"), ".gemini")


def _setup() -> Setup:
    settings = os.path.join(_folder(), "settings.json")
    return Setup(
        "gemini",
        _folder(),
        hooks=settings,
        servers=settings,
        handler=lambda event, command: adapter.command_handler(command, 10_000),  # It counts milliseconds.
        strict={settings: (adapter.COMMENTS,)},
        matchers={"PreCompress": "manual"},
        obstacles=_obstacles,
    )


def _obstacles(settings: Json, commands: dict[str, str]) -> list[str]:
    """A hook that has no name is listed by its command."""
    switches, path = object_at(settings, "hooksConfig"), _setup().hooks
    if switches.get("enabled") is False:
        return [f"no hook runs while hooksConfig.enabled is false; remove it from {path}"]
    if any(name in commands.values() for name in list_at(switches, "disabled")):
        return [f"hooksConfig.disabled keeps our hooks from running; take them off that list in {path}"]
    return []


ADAPTER = Adapter(
    Host("gemini", loads=("*/GEMINI.md",), drops_context_on_clear=True, resumes="gemini --resume {}"),
    _EVENTS,
    _read,
    adapter.context_reply,
    History(_folder, ("tmp/*/chats/session-*.json*",), _sessions_in, _read_rows),
    "a folder that is not trusted, or hooksConfig in settings.json",
    _setup,
)
