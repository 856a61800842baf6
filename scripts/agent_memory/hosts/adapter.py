"""What a host's module provides, and the payload layout that most have from Claude Code."""

from __future__ import annotations

import os
from datetime import datetime, timezone

from ..errors import Failure
from ..sessions import events
from ..sessions.events import Event, Host, Past, Reading, Turn
from ..store import files
from ..store.jsonfile import list_at, object_at, parse_commented, text_at
from ..store.ownership import home
from ..value import TYPE_CHECKING, value
from .typed import typed_by_user

if TYPE_CHECKING:
    from typing import Callable, Iterator

    from ..store.jsonfile import Json
    from .transcript import ReadRows


FOLDER = "agent-memory-hooks"  # Of ours, in the host's. Not agent-memory, which is what a clone is called.
LAUNCHER = f"{FOLDER}/launch."  # Whatever names this in a host's settings is ours.
BOM, COMMENTS, COMMAS = "a byte order mark", "comments", "trailing commas"
RUN_FAILED = "the run failed"  # A turn's error, where the host gives no words for it.
_LATEST_MILLISECOND = 4e12
_CONTEXT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")

USUAL_EVENTS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "UserPromptSubmit": events.PROMPT,
    "Stop": events.TURN_END,
    "PreCompact": events.BEFORE_COMPACTION,
    "PostCompact": events.AFTER_COMPACTION,
    "SubagentStart": events.SUBAGENT_START,
    "SubagentStop": events.SUBAGENT_END,
}
_UNUSED = ("PreToolUse", "PostToolUse", "Notification", "BeforeTool", "AfterTool", "BeforeModel", "AfterModel")


def plain_server(argv: list[str]) -> Json:
    return {"command": argv[0], "args": argv[1:]}


@value
class Setup:
    """Where a host is told of our hooks, our MCP server and our skill, and in which layout. `install/` edits."""

    program: str
    folder: str  # The launcher and `skills/` go here.
    hooks: str
    servers: str
    handler: Callable[[str, str], Json] = lambda event, command: {}  # Given an event's name and a shell command.
    spare_servers: str = ""  # The host reads this instead if that one goes.
    # For each file that it parses more strictly than we do: which of BOM, COMMENTS and COMMAS it does take.
    strict: dict[str, tuple[str, ...]] = {}
    is_flat: bool = False  # Handlers stand directly under their event, in a file of `"version": 1`.
    matchers: dict[str, str] = {}  # For events that matter only with this trigger.
    script: str = ""  # A file in this package. If named, `hooks` is a copy of it instead of a list of handlers.
    servers_key: str = "mcpServers"
    server: Callable[[list[str]], Json] = plain_server
    # Given the parsed `hooks` and our command for each event. What only the user should change, as "cause; remedy".
    obstacles: Callable[[Json, dict[str, str]], list[str]] = lambda settings, commands: []
    has_plugin: Callable[[Json], bool] = lambda settings: False  # The host's own packaging of us is turned on.


@value
class History:
    """Where a host keeps its past sessions."""

    folder: Callable[[], str]
    patterns: tuple[str, ...]  # For the files below that.
    # Given a file and its rows. None if it is not in this host's layout; a subagent's file has no session.
    sessions_in: Callable[[str, Iterator[Json]], list[Past] | None]
    read_rows: ReadRows
    notes_of: Callable[[str], str] | None = None  # The folder of the host's own notes on a project.
    noise: bytes = b""  # Near the start of each line that is not worth parsing.
    undone_before: Callable[[str], list[Turn]] = lambda path: []  # Where an undo begins a new file: what that left out.


@value
class Adapter:
    host: Host
    events: dict[str, str]  # The kind of each event that `install` registers, by the host's name for it.
    read: Callable[[Json], Event | None]  # None for an event that we have no use for.
    reply: Callable[[Json, str], Json]
    history: History
    usual_causes: str  # Of its running none of our hooks, for `doctor` to name.
    setup: Callable[[], Setup] | None = None
    # For `doctor`: given an event in Claude Code's layout, the same as this host would send it.
    rehearse: Callable[[Json], Json] = dict
    read_stored: Callable[[str, int], Reading] | None = None  # Given a cursor, where a transcript is no file.
    is_borrowed: Callable[[], bool] = lambda: False  # Another host runs the hook, and may send it no input.

    def is_installed(self) -> bool:
        """Whether `install` has put hooks into its settings."""
        return self.setup is not None and LAUNCHER in str(settings_in(self.setup().hooks).get("hooks"))


def folder_from(variable: str, otherwise: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or otherwise))


def settings_in(path: str) -> Json:
    """A host's. What is wrong with the file is for `install` to report."""
    try:
        return parse_commented(files.read_optional(path), path)
    except (Failure, OSError):
        return {}


def unless_found(pattern: str, folder: str, *names: str) -> list[str]:
    """For instructions that a host loads only if none of the others is in the folder or above it, short of home."""
    while folder not in (os.path.dirname(folder), home()):
        if any(os.path.exists(os.path.join(folder, name)) for name in names):
            return []
        folder = os.path.dirname(folder)
    return [pattern]


def unknown_event(name: str) -> Failure:
    return Failure(f"the event {name[:60]!r} is unknown; run `install` again, or upgrade agent-memory")


def text_of(message: object, key: str = "content") -> str:
    """Content is a string, or a list of parts of which some have text."""
    texts = (text_at(part, "text") for part in list_at(message, key))
    return text_at(message, key) or "\n\n".join(filter(None, texts))


def time_from(milliseconds: object) -> str:
    """In ISO form, or empty."""
    if isinstance(milliseconds, int) and 0 < milliseconds < _LATEST_MILLISECOND:
        return datetime.fromtimestamp(milliseconds / 1000, timezone.utc).isoformat()
    return ""


def tokens_in(message: object) -> int:
    """The size of the context that produced a reply."""
    usage = object_at(message, "usage")
    names = ("totalTokens",) if "totalTokens" in usage else _CONTEXT_TOKENS
    return sum(count for name in names if isinstance(count := usage.get(name), int))


def read_event(payload: Json, kinds: dict[str, str], says_unsaved: bool = False) -> Event | None:
    """With `says_unsaved`, a transcript's path that is null or empty is the host's word that it saves nothing."""
    name = text_at(payload, "hook_event_name")
    if name in _UNUSED:
        return None
    if name not in kinds:
        raise unknown_event(name)
    event = Event(kinds[name], text_at(payload, "session_id"), text_at(payload, "cwd"))
    if not event.session:
        raise Failure("the event has no session_id; upgrade agent-memory if the host has changed")
    event.source = text_at(payload, "source")
    event.prompt = typed_by_user(text_at(payload, "prompt"))
    event.transcript = text_at(payload, "transcript_path")
    event.unsaved = says_unsaved and "transcript_path" in payload and not event.transcript
    event.summary = text_at(payload, "compact_summary")
    window = object_at(payload, "context_window").get("context_window_size")
    event.window = window if isinstance(window, int) else 0
    if event.kind == events.END and payload.get("reason") == "clear":
        event.kind = events.RESET
    if event.kind in (events.TURN_END, events.SUBAGENT_END):
        event.ending = _ending(payload, event.prompt)
    if text_at(payload, "agent_id") or event.kind in (events.SUBAGENT_START, events.SUBAGENT_END):
        return _of_subagent(payload, event)
    return event


def _ending(payload: Json, prompt: str) -> Turn:
    reply = text_at(payload, "last_assistant_message") or text_at(payload, "prompt_response")
    turn_id = text_at(payload, "prompt_id") or text_at(payload, "turn_id")
    if payload.get("hook_event_name") == "StopFailure":
        return Turn(prompt, id=turn_id, error=reply or RUN_FAILED)
    return Turn(prompt, [reply] if reply.strip() else [], id=turn_id)


def _of_subagent(payload: Json, event: Event) -> Event | None:
    event.subagent, event.parent, event.label = True, event.session, text_at(payload, "agent_type")
    event.session = f"{event.parent}/{text_at(payload, 'agent_id')}"
    event.transcript = text_at(payload, "agent_transcript_path")
    return event if event.label else None  # The host's own compaction runs as a nameless subagent.


def command_handler(command: str, timeout: int) -> Json:
    return {"type": "command", "command": command, "timeout": timeout}


def context_reply(payload: Json, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], "additionalContext": text}}
