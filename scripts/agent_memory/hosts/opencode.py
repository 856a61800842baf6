"""OpenCode. Our plugin, opencode.js, tells its events in Claude Code's layout. Its sessions are in a database."""

from __future__ import annotations

import os
import re
from functools import partial

from ..errors import Failure
from ..sessions import events
from ..sessions.events import PLACE, Event, Host, Past, Reading
from ..store import files, jsonfile
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING
from . import adapter
from .adapter import LAUNCHER, RUN_FAILED, Adapter, History, Setup, folder_from, time_from, typed_by_user

if TYPE_CHECKING:
    from typing import Iterator

    from ..store.jsonfile import Json
    from .transcript import Dialogue


_EVENTS = {
    name: adapter.USUAL_EVENTS[name]
    for name in ("SessionStart", "UserPromptSubmit", "Stop", "PostCompact", "SubagentStop")
}
_SESSIONS = """SELECT *, (SELECT count(*) || ' ' || coalesce(max(time_updated), 0) FROM message
    WHERE session_id = session.id) AS extent FROM session WHERE parent_id IS NULL"""
_MESSAGES = """SELECT * FROM (SELECT id, time_created, data FROM message WHERE session_id = ? AND time_created >= ?
    ORDER BY time_created DESC, id DESC LIMIT ?) ORDER BY time_created, id"""
_MOST_MESSAGES = 500  # What a hook has time for.


def _read_rows(rows: list[Json], dialogue: Dialogue) -> None:
    """A row is a message with its parts."""
    for message in rows:
        times, parts = object_at(message, "time"), list_at(message, "parts")
        dialogue.at(time_from(times.get("completed") or times.get("created")), message)
        if message.get("role") == "user":
            request = _typed(_text_in([part for part in parts if not _is_hosts(part)]))
            if request:
                dialogue.ask(request, text_at(message, "id"))
            else:
                dialogue.turn.notice += _text_in(parts)
        elif message.get("summary") is True:
            dialogue.summary = _text_in(parts)
        elif message.get("role") == "assistant":
            _read_assistant(message, parts, dialogue)


def _is_hosts(part: object) -> bool:
    return not isinstance(part, dict) or bool(part.get("synthetic") or part.get("ignored"))


def _text_in(parts: list[Json]) -> str:
    return "\n\n".join(text_at(part, "text") for part in parts if text_at(part, "type") == "text")


def _typed(prompt: str) -> str:
    """`opencode run` puts quotes around an argument that has a space."""
    is_quoted = " " in prompt and prompt[0] == prompt[-1] == '"' and not re.search(r'(?<!\\)"', prompt[1:-1])
    return typed_by_user(prompt[1:-1].replace('\\"', '"') if is_quoted else prompt)


def _read_assistant(message: Json, parts: list[Json], dialogue: Dialogue) -> None:
    for part in parts:
        if text_at(part, "type") == "tool":
            _read_call(part, dialogue)
        elif not _is_hosts(part):
            dialogue.say(_text_in([part]))
    error = object_at(message, "error")
    if error.get("name") == "MessageAbortedError":
        dialogue.turn.interrupted = True
    elif error:
        dialogue.turn.error = text_at(object_at(error, "data"), "message") or RUN_FAILED


def _read_call(part: Json, dialogue: Dialogue) -> None:
    call_id, name, state = text_at(part, "callID"), text_at(part, "tool"), object_at(part, "state")
    given, outcome = object_at(state, "input"), object_at(state, "metadata")
    dialogue.call(call_id, name, {**given, "path": text_at(given, "filePath"), "patch": text_at(given, "patchText")})
    if state.get("status") in ("completed", "error"):
        failed = state["status"] == "error" or bool(outcome.get("exit"))
        dialogue.result(call_id, text_at(state, "output") or text_at(state, "error"), failed)
    if name == "question":
        answers = (", ".join(map(str, each)) if isinstance(each, list) else "" for each in list_at(outcome, "answers"))
        dialogue.answer(dict(zip((text_at(each, "question") for each in list_at(given, "questions")), answers)))


def _messages(database: str, session: str, after: int = 0, most: int = -1) -> Iterator[Json]:
    from .history import query_database
    from .transcript import row_of

    for message_id, created, data in query_database(database, _MESSAGES, session, after, most):
        stored = query_database(database, "SELECT data FROM part WHERE message_id = ? ORDER BY id", message_id)
        parts = [row_of(str(part).encode()) for (part,) in stored]
        yield {**(row_of(str(data).encode()) or {}), "id": message_id, PLACE: created, "parts": parts}


def _read_stored(session: str, cursor: int) -> Reading:
    from .history import query_database

    try:
        for database in _databases():
            for about in list(query_database(database, "SELECT * FROM session WHERE id = ?", session)):
                return _reading(list(_messages(database, session, cursor, _MOST_MESSAGES)), dict(about), cursor)
    except Failure as error:
        return Reading(cursor=cursor, problem=str(error))
    return Reading(cursor=cursor)


def _reading(rows: list[Json], about: Json, cursor: int) -> Reading:
    """A message's place is its time."""
    from .transcript import Dialogue

    dialogue = Dialogue()
    _read_rows(rows, dialogue)
    dialogue.scripted = '"permission":"question"' in text_at(about, "permission")  # `opencode run` denies that tool.
    return dialogue.as_reading(cursor, rows[-1][PLACE] + 1 if rows else cursor)


def _data_folder() -> str:
    return os.path.join(folder_from("XDG_DATA_HOME", "~/.local/share"), "opencode")


def _databases() -> list[str]:
    """Each release channel has its own."""
    names = [name for name in files.names_in(_data_folder()) if name.startswith("opencode") and name.endswith(".db")]
    paths = (os.path.join(_data_folder(), name) for name in (os.environ.get("OPENCODE_DB", ""), *reversed(names)))
    return list(filter(os.path.isfile, paths))


def _sessions_in(path: str, rows: Iterator[Json]) -> list[Past] | None:
    from .history import query_database

    def lines(session: str) -> Iterator[bytes]:
        return (jsonfile.render_line(row).encode("utf-8", "replace") for row in _messages(path, session))

    if not path.endswith(".db"):
        return None
    return [
        Past(
            about["id"],
            about["directory"],
            time_from(about["time_created"]),
            version=f"{about['id']} {about['extent']}",
            lines=partial(lines, about["id"]),
        )
        for about in query_database(path, _SESSIONS)
    ]


def _read(payload: Json) -> Event | None:
    event = adapter.read_event({**payload, "prompt": _typed(text_at(payload, "prompt"))}, _EVENTS)
    if event:
        event.transcript = text_at(payload, "agent_id") or event.session
    return None if event and event.kind == events.PROMPT and not event.prompt else event


def _setup() -> Setup:
    """It reads both spellings of its settings. We keep to the one that we are in."""
    folder = os.path.join(folder_from("XDG_CONFIG_HOME", "~/.config"), "opencode")
    usual, other = (os.path.join(folder, name) for name in ("opencode.json", "opencode.jsonc"))
    try:
        is_in_usual = LAUNCHER in files.read_optional(usual)
    except (Failure, OSError):
        is_in_usual = False
    return Setup(
        "opencode",
        folder,
        hooks=os.path.join(folder, "plugins", "agent-memory.js"),
        servers=other if os.path.exists(other) and not is_in_usual else usual,
        script="opencode.js",
        servers_key="mcp",
        server=lambda argv: {"type": "local", "command": argv},
    )


ADAPTER = Adapter(
    Host(
        "opencode", 9500, loads=("*/AGENTS.md",), promises_transcript=True, erases=True, resumes="opencode --session {}"
    ),
    _EVENTS,
    _read,
    adapter.context_reply,
    History(_data_folder, ("opencode*.db",), _sessions_in, _read_rows),
    _setup,
    read_stored=_read_stored,
)
