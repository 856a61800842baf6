"""Where OpenClaw keeps its files, what its configuration says, and its past sessions.

Those are in a database for each agent, or in earlier versions a file for each session.
"""

from __future__ import annotations

import importlib
import os
from functools import lru_cache, partial

from ..sessions.events import Past
from ..store import files, jsonfile
from ..store.jsonfile import list_at, object_at, text_at
from ..store.scope import from_session_key
from ..value import TYPE_CHECKING
from .adapter import settings_in
from .history import query_database
from .transcript import row_of

if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

    from ..store.jsonfile import Json


_AUTOMATED_KEYS = (":cron:", ":hook:", ":internal-session-effects:")
_COMPRESSED = "OpenClaw rows that are compressed with zstd; Python 3.14 or later reads them, if MEMORY_PYTHON names it"
_NO_CHAT = "OpenClaw files that no longer say which chat they are of; a group's words must not pass for private ones"
_COLD = "OpenClaw rows in cold storage; open those sessions in OpenClaw, then import again"
_WINDOWS = """SELECT session_id, session_key, (SELECT count(*) || ' ' || coalesce(max(created_at), 0)
    FROM transcript_events e WHERE e.session_id = w.session_id) FROM session_windows w"""
_EVENTS = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq"
_ARCHIVES = "SELECT rowid, session_id, session_key FROM session_transcript_archives WHERE reason = 'reset'"
_ARCHIVE = "SELECT archive_blob, encoding FROM session_transcript_archives WHERE rowid = ?"
_FORGOTTEN = "SELECT session_id FROM memory_session_tombstones"  # By `openclaw memory forget`.
_COLD_ROWS = "SELECT session_id, event_count FROM session_transcript_cold_archives"


def state_folder() -> str:
    env = os.environ
    profile = env.get("OPENCLAW_PROFILE", "")
    name = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    folder = env.get("OPENCLAW_STATE_DIR") or os.path.join(env.get("OPENCLAW_HOME") or "~", name)
    return os.path.abspath(os.path.expanduser(folder))


def config_file() -> str:
    path = os.environ.get("OPENCLAW_CONFIG_PATH") or os.path.join(state_folder(), "openclaw.json")
    return os.path.abspath(os.path.expanduser(path))


def _agents() -> tuple[dict[str, Json], Json]:
    """Each one's own settings, and those for all."""
    agents = object_at(settings_in(config_file()), "agents")
    listed = {text_at(entry, "id"): entry for entry in list_at(agents, "list") if isinstance(entry, dict)}
    return {**object_at(agents, "entries"), **listed}, object_at(agents, "defaults")


def configured_workspace(agent: str) -> str:
    """Empty if it is the usual one. What is set for all agents is the default agent's, and the others' lie in it."""
    each, for_all = _agents()
    marked = [name for name in each if object_at(each, name).get("default") is True]
    shared = text_at(for_all, "workspace")
    if agent == (marked or (list(each) if len(each) == 1 else ["main"]))[0]:
        usual = shared or os.environ.get("OPENCLAW_WORKSPACE_DIR", "")
    else:
        usual = os.path.join(shared, agent) if shared else os.path.join(state_folder(), f"workspace-{agent}")
    return os.path.expanduser(text_at(each.get(agent), "workspace") or usual)


def _workspace_of_past(agent: str, cwd: str) -> str:
    """A session records where its tools ran. That is its workspace, unless the agent is given a `cwd` apart."""
    each, for_all = _agents()
    if cwd and not (text_at(each.get(agent), "cwd") or text_at(for_all, "cwd")):
        return cwd
    return configured_workspace(agent) or os.path.join(state_folder(), "workspace")


def workspaces() -> list[str]:
    """Of every agent, and the one that it uses when none is configured."""
    names = ["main", *_agents()[0]]
    folders = [*filter(None, map(configured_workspace, names)), os.path.join(state_folder(), "workspace")]
    return [os.path.realpath(folder) for folder in folders]


def _plugin_settings() -> Json:
    """What its hooks are given as `config`. They may keep things private, so a file that hides them is an error."""
    text = files.read_optional(config_file())
    config = jsonfile.parse_commented(text, config_file()) if "agent-memory" in text else {}
    plugins = object_at(object_at(config, "plugins"), "entries")
    return object_at(object_at(plugins, "agent-memory"), "config")


def is_automated_key(key: str) -> bool:
    return any(part in f":{key}" for part in _AUTOMATED_KEYS)


def _is_a_persons(key: str) -> bool:
    return not (":subagent:" in key or ":incognito-" in key or is_automated_key(key))


def sessions_in(path: str, rows: Iterator[Json]) -> list[Past] | None:
    if path.endswith(".sqlite"):
        return _in_database(path)
    head = next(rows, {})
    if head.get("type") != "session":
        return None
    if ".deleted." in os.path.basename(path):
        return []
    if key := _keys_in(os.path.dirname(path)).get(text_at(head, "id")):
        return [_past(key, head)] if _is_a_persons(key) else []
    return [Past("", text_at(head, "cwd"), lines=lambda: iter(()), skipped={_NO_CHAT: 1}, is_workspace=True)]


@lru_cache(maxsize=None)
def _keys_in(folder: str) -> dict[str, str]:
    listed = jsonfile.read_object(os.path.join(folder, "sessions.json"))
    return {text_at(entry, "sessionId"): key for key, entry in listed.items()}


def _past(key: str, head: Json) -> Past:
    scope = from_session_key(key)
    folder = _workspace_of_past(scope.agent, text_at(head, "cwd"))
    past = Past(key, folder, began=text_at(head, "timestamp"), is_workspace=True, agent=scope.agent, chat=scope.chat)
    past.settings = _plugin_settings()
    return past


def _in_database(path: str) -> list[Past]:
    tables = {name for (name,) in query_database(path, "SELECT name FROM sqlite_master")}

    def rows(statement: str) -> list[Any]:
        """Of a table that not every version has."""
        return list(query_database(path, statement)) if tables.intersection(statement.split()) else []

    cold, forgotten = dict(map(tuple, rows(_COLD_ROWS))), {window for (window,) in rows(_FORGOTTEN)}
    sessions = []
    for window, key, extent in list(query_database(path, _WINDOWS)):
        if _is_a_persons(key) and window not in forgotten:
            sessions.append(_stored(key, f"{window} {extent}", partial(_events, path, window)))
            if window in cold:
                sessions[-1].skip(_COLD, cold[window])
    for number, window, key in rows(_ARCHIVES):
        if _is_a_persons(key) and window not in forgotten:
            sessions.append(_stored(key, f"{window} archive {number}", partial(_archived, path, number)))
    return sessions


def _stored(key: str, version: str, lines: Callable[[Past], Iterator[bytes]]) -> Past:
    past = _past(key, row_of(next(lines(Past(key)), b"")) or {})
    past.version, past.lines = f"{version} {bool(_zstd())}", partial(lines, past)
    return past


def _events(path: str, window: str, past: Past) -> Iterator[bytes]:
    for row in map(dict, query_database(path, _EVENTS, window)):
        if row["event_json"] is not None:
            yield str(row["event_json"]).encode()
        elif unpacked := _unpacked(row.get("event_zstd"), past):
            yield unpacked
        else:  # Its outline still says where a turn begins.
            outline = row_of(str(row.get("navigation_json")).encode())
            yield jsonfile.render_line(object_at(outline, "navigation")).encode()


def _archived(path: str, number: int, past: Past) -> Iterator[bytes]:
    for blob, encoding in query_database(path, _ARCHIVE, number):
        yield from (blob if encoding == "identity" else _unpacked(blob, past)).split(b"\n")


def _unpacked(blob: object, past: Past) -> bytes:
    if not (zstd := _zstd()):
        past.skip(_COMPRESSED)
        return b""
    try:
        return bytes(zstd.decompress(blob))
    except (zstd.ZstdError, TypeError):
        return b"a damaged line"


@lru_cache(maxsize=None)
def _zstd() -> Any:
    try:
        return importlib.import_module("compression.zstd")
    except ImportError:
        return None
