"""OpenCode. Our plugin, opencode.js, tells its events in Claude Code's layout. Its sessions are in a database.

The plugin sends no messages, because the database must be read anyway, after a crash and for an import.
Version 2 has tables of its own there, and copies version 1's sessions into them once. Either may go on with a session.
"""

from __future__ import annotations

import os
import re
from functools import partial

from ..errors import Failure
from ..sessions import events
from ..sessions.events import PLACE, Event, Host, Past, Reading
from ..sessions.unread import EARLIER, UNKNOWN, Unreadable, check_layout
from ..store import files, jsonfile
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING
from . import adapter
from .adapter import LAUNCHER, RUN_FAILED, Adapter, History, Setup, folder_from, text_of, time_from
from .typed import typed_by_user

if TYPE_CHECKING:
    from typing import Iterator

    from ..store.jsonfile import Json
    from .transcript import Dialogue


_EVENTS = {
    name: adapter.USUAL_EVENTS[name]
    for name in ("SessionStart", "UserPromptSubmit", "Stop", "PostCompact", "SubagentStop")
}
_MESSAGE_TABLES = {"session": "message", "session_v2": "session_message"}  # By the table of sessions.
_SESSIONS = """SELECT s.*, '{messages}' AS messages, count(m.id) AS count, coalesce(max(m.time_updated), 0) AS changed,
    max(m.time_created) AS last FROM {sessions} s LEFT JOIN {messages} m ON m.session_id = s.id
    WHERE {condition} GROUP BY s.id"""
_HAS_MESSAGE = "SELECT 1 FROM {messages} WHERE session_id = ? AND time_created = ?"
_MESSAGES = """SELECT * FROM (SELECT * FROM {messages} WHERE session_id = ? AND time_created >= ?
    ORDER BY {order} DESC, id DESC LIMIT ?) ORDER BY {order}, id"""
_PARTS = {
    "message": "SELECT data FROM part WHERE message_id = ? ORDER BY id",
    "session_message": "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal",
}
_BEFORE_A_TASK = "You are a subagent spawned by another session.\n"
_MOST_MESSAGES = 500  # What a hook has time for.


def _read_rows(rows: list[Json], dialogue: Dialogue) -> None:
    """A row is a message with its parts. Version 1 gives it a role, and version 2 a type."""
    for message in rows:
        times, parts = object_at(message, "time"), list_at(message, "parts") or list_at(message, "content")
        kind = message.get("role") or message.get("type")
        dialogue.at(time_from(times.get("completed") or times.get("created")), message)
        if kind in ("user", "synthetic"):
            typed = text_at(message, "text") or _text_in([part for part in parts if not _is_hosts(part)])
            if kind == "user" and (request := _typed(typed)):
                dialogue.ask(request, text_at(message, "id"))
                dialogue.turn.undone = bool(message.get("undone"))
            else:
                dialogue.turn.notice += text_at(message, "text") or _text_in(parts)
        elif kind == "compaction" or message.get("summary") is True:
            dialogue.summary = text_at(message, "summary") or _text_in(parts) or dialogue.summary
        elif kind in ("assistant", "idle"):
            _read_assistant(message, parts, dialogue)


def _is_hosts(part: object) -> bool:
    return not isinstance(part, dict) or bool(part.get("synthetic") or part.get("ignored"))


def _text_in(parts: list[Json]) -> str:
    return "\n\n".join(text_at(part, "text") for part in parts if text_at(part, "type") == "text")


def _typed(prompt: str) -> str:
    """`opencode run` puts quotes around an argument that has a space."""
    prompt = (prompt[len(_BEFORE_A_TASK) :] if prompt.startswith(_BEFORE_A_TASK) else prompt).rstrip()
    is_quoted = " " in prompt and prompt[0] == prompt[-1] == '"' and not re.search(r'(?<!\\)"', prompt[1:-1])
    return typed_by_user(prompt[1:-1].replace('\\"', '"') if is_quoted else prompt)


def _read_assistant(message: Json, parts: list[Json], dialogue: Dialogue) -> None:
    for part in parts:
        if text_at(part, "type") == "tool":
            _read_call(part, dialogue)
        elif not _is_hosts(part):
            dialogue.say(_text_in([part]))
    error = object_at(message, "error")
    if error.get("name") == "MessageAbortedError" or error.get("type") == "aborted":
        dialogue.turn.interrupted = True
    elif error:
        dialogue.turn.error = text_at(error.get("data", error), "message") or RUN_FAILED
    if message.get("outcome") == "interrupted":
        dialogue.turn.interrupted = True


def _read_call(part: Json, dialogue: Dialogue) -> None:
    call_id, name = text_at(part, "callID") or text_at(part, "id"), text_at(part, "tool") or text_at(part, "name")
    state = object_at(part, "state")
    given, outcome = object_at(state, "input"), object_at(state, "metadata")
    dialogue.call(call_id, name, {"path": text_at(given, "filePath"), "patch": text_at(given, "patchText"), **given})
    if state.get("status") in ("completed", "error"):
        printed = text_at(state, "output") or text_of(state)
        error = text_at(state, "error") or text_at(state.get("error"), "message")
        dialogue.result(call_id, printed or error, failed=state["status"] == "error" or bool(outcome.get("exit")))
    if name == "question":
        answers = (", ".join(map(str, each)) if isinstance(each, list) else "" for each in list_at(outcome, "answers"))
        dialogue.answer(dict(zip((text_at(each, "question") for each in list_at(given, "questions")), answers)))


def _tables(database: str) -> set[str]:
    from .history import query_database

    return {name for (name,) in query_database(database, "SELECT name FROM sqlite_master WHERE type = 'table'")}


def _sessions(database: str, condition: str, *parameters: str) -> list[Json]:
    """The latest first. Of two copies, the earlier counts only if it went on by itself."""
    from .history import query_database

    found: list[Json] = []
    for sessions in sorted(_tables(database) & _MESSAGE_TABLES.keys()):
        statement = _SESSIONS.format(sessions=sessions, messages=_MESSAGE_TABLES[sessions], condition=condition)
        found += map(dict, query_database(database, statement, *parameters))
    found.sort(key=lambda about: -(about["last"] or 0))
    latest = {about["id"]: about for about in reversed(found)}

    def is_contained(about: Json) -> bool:
        statement = _HAS_MESSAGE.format(messages=latest[about["id"]]["messages"])
        return any(query_database(database, statement, about["id"], about["last"]))

    return [about for about in found if latest[about["id"]] is about or not is_contained(about)]


def _messages(database: str, about: Json, after: int = 0, most: int = -1) -> Iterator[Json]:
    """Version 2 keeps only an unfinished reply's parts apart. What is undone stays until the next prompt."""
    from .history import query_database
    from .transcript import row_of

    table = about["messages"]
    has_parts = table == "message" or "session_part" in _tables(database)
    reverted = text_at(row_of(text_at(about, "revert").encode()), "messageID")
    times = query_database(database, f"SELECT time_created FROM {table} WHERE id = ?", reverted) if reverted else ()
    undone_from = min((time for (time,) in times), default=float("inf"))
    statement = _MESSAGES.format(messages=table, order="time_created" if table == "message" else "seq")
    for row in map(dict, query_database(database, statement, about["id"], min(after, undone_from), most)):
        stored = query_database(database, _PARTS[table], row["id"]) if has_parts else ()
        parts = [row_of(str(part).encode()) for (part,) in stored]
        undone = row["time_created"] >= undone_from
        place = {"id": row["id"], "type": row.get("type"), PLACE: row["time_created"], "undone": undone}
        yield {**(row_of(str(row["data"]).encode()) or {}), **place, "parts": parts}


def _read_stored(session: str, cursor: int) -> Reading:
    try:
        for database in _databases():
            for about in _sessions(database, "s.id = ?", session):
                return _reading(list(_messages(database, about, cursor, _MOST_MESSAGES)), about, cursor)
    except Failure as error:
        return Reading(cursor=cursor, problem=str(error))
    missing = f"no table that we know in {_data_folder()} has the session, so tool calls are lost; upgrade agent-memory"
    return Reading(cursor=cursor, problem=missing if _databases() else "")


def _reading(rows: list[Json], about: Json, cursor: int) -> Reading:
    """A message's place is its time."""
    from .transcript import Dialogue

    dialogue = Dialogue()
    _read_rows(rows, dialogue)
    dialogue.scripted = '"permission":"question"' in text_at(about, "permission")  # `opencode run` denies that tool.
    reading = dialogue.as_reading(cursor, rows[-1][PLACE] + 1 if rows else cursor)
    if len(rows) < _MOST_MESSAGES:
        check_layout(reading, rows, f"the session {about['id']}")
    return reading


def _data_folder() -> str:
    return os.path.join(folder_from("XDG_DATA_HOME", "~/.local/share"), "opencode")


def _databases() -> list[str]:
    """Each release channel has its own."""
    names = [name for name in files.names_in(_data_folder()) if name.startswith("opencode") and name.endswith(".db")]
    paths = (os.path.join(_data_folder(), name) for name in (os.environ.get("OPENCODE_DB", ""), *reversed(names)))
    return list(filter(os.path.isfile, paths))


def _sessions_in(path: str, rows: Iterator[Json]) -> list[Past] | None:
    """Before the database there were files, and its migration has missed some."""

    def lines(about: Json) -> Iterator[bytes]:
        return (jsonfile.render_line(row).encode("utf-8", "replace") for row in _messages(path, about))

    if os.path.basename(path).startswith("ses_"):
        about = jsonfile.read_object(path)
        if "parentID" in about or any(_sessions(each, "s.id = ?", text_at(about, "id")) for each in _databases()):
            return []
        raise Unreadable(EARLIER)
    if not (path.endswith(".db") and _tables(path) & _MESSAGE_TABLES.keys()):
        return None
    later = {name for name in _tables(path) if re.fullmatch(r"session_v\d+", name)} - _MESSAGE_TABLES.keys()
    return [Past("", failed=True, skipped={UNKNOWN: 1})] * bool(later) + [
        Past(
            about["id"],
            about["directory"],
            time_from(about["time_created"]),
            version=f"{about['id']} {about['count']} {about['changed']}",
            changed=about["changed"] / 1000,
            lines=partial(lines, about),
        )
        for about in _sessions(path, "parent_id IS NULL")
    ]


def _read(payload: Json) -> Event | None:
    event = adapter.read_event({**payload, "prompt": _typed(text_at(payload, "prompt"))}, _EVENTS)
    if event:
        event.transcript = text_at(payload, "agent_id") or event.session
        event.unsaved = os.environ.get("OPENCODE_DB") == ":memory:"
    return None if event and event.kind == events.PROMPT and not event.prompt else event


def _setup() -> Setup:
    """It reads both spellings of its settings. We keep to the one that we are in."""
    folder = os.path.join(folder_from("XDG_CONFIG_HOME", "~/.config"), "opencode")
    usual, other = (os.path.join(folder, name) for name in ("opencode.json", "opencode.jsonc"))
    is_in_usual = LAUNCHER in str(adapter.settings_in(usual))
    return Setup(
        "opencode",
        folder,
        hooks=os.path.join(folder, "plugins", "agent-memory.js"),
        servers=other if os.path.exists(other) and not is_in_usual else usual,
        script="opencode.js",
        strict=dict.fromkeys((usual, other), (adapter.BOM, adapter.COMMENTS, adapter.COMMAS)),
        servers_key="mcp",
        server=lambda argv: {"type": "local", "command": argv},
    )


ADAPTER = Adapter(
    Host(
        "opencode",
        loads=("*/AGENTS.md",),
        loads_in=lambda folder: adapter.unless_found("*/CLAUDE.md", folder, "AGENTS.md"),
        promises_transcript=True,
        erases=True,
        resumes="opencode --session {}",
    ),
    _EVENTS,
    _read,
    adapter.context_reply,
    History(_data_folder, ("opencode*.db", "storage/session/*/ses_*.json"), _sessions_in, _read_rows),
    "a plugin that failed to load, which its log names, --pure, or no restart since `install`",
    _setup,
    read_stored=_read_stored,
)
