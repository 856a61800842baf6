"""Cursor. Not tried in the real program: the hooks follow its documentation, and the transcript others' reports."""

from __future__ import annotations

import os
import re
from datetime import datetime

from ..sessions import events
from ..sessions.events import Event, Host, Past
from ..sessions.unread import EARLIER, Unreadable
from ..store.jsonfile import list_at, object_at, strings_at, text_at
from ..value import TYPE_CHECKING
from . import adapter
from .adapter import RUN_FAILED, Adapter, History, Setup, plain_server, text_of, time_from
from .typed import typed_by_user

if TYPE_CHECKING:
    from typing import Iterator

    from ..store.jsonfile import Json
    from .transcript import Dialogue


_EVENTS = {
    "sessionStart": events.START,
    "sessionEnd": events.END,
    "beforeSubmitPrompt": events.PROMPT,
    "afterAgentResponse": events.TURN_END,  # It has the reply, which matters where transcripts are off.
    "stop": events.TURN_END,
    "preCompact": events.AFTER_COMPACTION,  # No event follows a compaction.
}
_TOOLS = {"StrReplace": "edit", "Delete": "edit", "ApplyPatch": "apply_patch", "ReadFile": "read"}
_TIME = r"<timestamp>\w+, (\w{3} \d+, \d{4}, \d+:\d\d [AP]M) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
_TRANSCRIPTS = "agent-transcripts"
# It writes a prompt of its own when work in the background ends.
_FOLLOW_UPS = ("Briefly inform the user about the task result", "Perform any necessary follow-up actions")


def _read_rows(rows: list[Json], dialogue: Dialogue) -> None:
    for row in rows:
        message = object_at(row, "message")
        text = text_of(message)
        if row.get("role") == "user" and (request := typed_by_user(text)):
            is_hosts = "<system_notification>" in text.partition("<user_query>")[0] or request.startswith(_FOLLOW_UPS)
            dialogue.at(_time_in(text), row)
            dialogue.ask("" if is_hosts else request, notice=text if is_hosts else "")
        elif row.get("role") == "assistant":
            dialogue.say(text.replace("[REDACTED]", "").strip())  # It stands for the model's thinking.
            for part in list_at(message, "content"):
                if text_at(part, "type") == "tool_use":
                    _read_call(part, dialogue)
        elif row.get("type") == "turn_ended" and row.get("status") == "error":
            dialogue.turn.error = text_at(row, "error") or RUN_FAILED


def _read_call(part: Json, dialogue: Dialogue) -> None:
    """No result is kept. A command's outcome stays unknown, and any other call is taken to have worked."""
    name, arguments = text_at(part, "name"), object_at(part, "input") or {"input": text_at(part, "input")}
    if not arguments.get("merge"):  # That is only a part of the to-do list.
        dialogue.call("", _TOOLS.get(name, name), arguments)
        if name != "Shell":
            dialogue.result("", "", failed=False)


def _time_in(text: str) -> str:
    found = re.search(_TIME, text)
    if not found:
        return ""
    zone = f"{found[2] or '+'}{int(found[3] or 0):02d}{found[4] or '00'}"
    try:
        return datetime.strptime(f"{found[1]} {zone}", "%b %d, %Y, %I:%M %p %z").isoformat()
    except ValueError:
        return ""


def _sessions_in(path: str, rows: Iterator[Json]) -> list[Past] | None:
    """Only the name of a folder above says where it ran."""
    if path.endswith(".txt") and _TRANSCRIPTS in path:
        raise Unreadable(EARLIER)
    head = next((row for row in rows if row.get("type") != "metadata"), {})
    if not (head.get("type") == "turn_ended" or (head.get("role") and "message" in head and "type" not in head)):
        return None
    above, _, below = path.replace(os.sep, "/").rpartition(f"/{_TRANSCRIPTS}/")
    slug = above.rpartition("/")[2].lower()
    began = _time_in(text_of(object_at(head, "message"))) or time_from(int(os.path.getmtime(path) * 1000))
    past = Past(os.path.splitext(os.path.basename(path))[0], began=began, is_of=lambda folder: _slug(folder) == slug)
    fitting = list(_folders_named(slug, f"{slug[:1]}:\\" if os.name == "nt" else "/"))
    past.folder = fitting[0] if len(fitting) == 1 else ""
    return [] if "subagents/" in below else [past]


def _slug(folder: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", folder.lower()).strip("-")


def _folders_named(slug: str, top: str) -> Iterator[str]:
    for name in next(os.walk(top), ("", [], []))[1]:
        folder = os.path.join(top, name)
        if _slug(name) and _slug(folder) == slug:
            yield folder
        elif _slug(name) and slug.startswith(f"{_slug(folder)}-"):
            yield from _folders_named(slug, folder)


def _read(payload: Json) -> Event | None:
    """A hook does not start in the project. The prompt of a run that was stopped is kept for the next event."""
    if payload.get("status") == "aborted":
        return None
    root = next(iter(strings_at(payload, "workspace_roots")), os.path.expanduser("~"))
    told = {
        **payload,
        "session_id": payload.get("conversation_id") or payload.get("session_id"),
        "cwd": re.sub(r"^/(?=[A-Za-z]:/)", "", root),  # As in /c:/Users.
        "last_assistant_message": payload.get("text"),
    }
    event = adapter.read_event(told, _EVENTS)
    if event and event.prompt.startswith(_FOLLOW_UPS):
        event.prompt = ""
    if event and event.kind == events.START:
        event.source = "startup"
    if event and event.ending and payload.get("status") == "error":
        event.ending.error = RUN_FAILED
    return event


def _rehearse(told: Json) -> Json:
    place = {"conversation_id": told["session_id"], "workspace_roots": [told["cwd"]]}
    said = {"prompt": told["prompt"], "text": told["last_assistant_message"]}
    return {"hook_event_name": told["hook_event_name"], **place, **said}


def _reply(payload: Json, text: str) -> Json:
    return {"additional_context": text, **({"continue": True} if "prompt" in payload else {})}


def _folder() -> str:
    return os.path.abspath(os.path.expanduser("~/.cursor"))


def _handler(event: str, command: str) -> Json:
    """Its CLI appends the payload as a here-document, which without the braces only the last command would get."""
    return {"command": command if os.name == "nt" else f"{{ {command}; }}", "timeout": 10}


def _setup() -> Setup:
    return Setup(
        "cursor",
        _folder(),
        hooks=os.path.join(_folder(), "hooks.json"),
        servers=os.path.join(_folder(), "mcp.json"),
        handler=_handler,
        is_flat=True,
        server=lambda argv: {"type": "stdio", **plain_server(argv), "env": {"MEMORY_PROJECT": "${workspaceFolder}"}},
    )


ADAPTER = Adapter(
    Host("cursor", loads=("*/AGENTS.md", "*/.cursor/rules/*"), awaits_start=False, resumes="cursor-agent --resume {}"),
    _EVENTS,
    _read,
    _reply,
    History(
        lambda: adapter.folder_from("CURSOR_DATA_DIR", _folder()),
        tuple(f"projects/*/{_TRANSCRIPTS}/{name}" for name in ("*.jsonl*", "*/*.jsonl*", "*.txt")),
        _sessions_in,
        _read_rows,
    ),
    "an error in hooks.json, a workspace that is not trusted, or no restart since `install`",
    _setup,
    _rehearse,
)
