"""What a host's module provides, and what hosts have in common.

Most use the payload layout that Claude Code introduced, and all may put text of their own around a prompt.
"""

from __future__ import annotations

import os
import re
from datetime import datetime, timezone

from ..errors import Failure
from ..sessions import events
from ..sessions.events import Event, Host, Past, Reading, Turn
from ..store import files
from ..store.jsonfile import list_at, object_at, parse_commented, text_at
from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Callable, Iterator

    from ..store.jsonfile import Json
    from .transcript import ReadRows


FOLDER = "agent-memory-hooks"  # Of ours, in the host's. Not agent-memory, which is what a clone is called.
LAUNCHER = f"{FOLDER}/launch."  # Whatever names this in a host's settings is ours.
RUN_FAILED = "the run failed"  # A turn's error, where the host gives no words for it.
_LATEST_MILLISECOND = 4e12
_CONTEXT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")

# An element that starts a line is the host's if its name has several parts and one of these is among them.
# People paste markup too, so a name such as <error_log> or <my-button> stays theirs.
_HOST_WORDS = frozenset(
    """ide editor system reminder environment context instructions instruction notification teammate subagent hook
    local command bash shell attached attachment attachments opened open selection workspace additional recommended
    aborted delegation permissions mode metadata info snapshot""".split()
)
_HOST_NAMES = ("skill", "attachments", "context", "image")
_HOLDS_THE_REQUEST = ("user_query", "userRequest", "user_request")
_ELEMENT = r"\s{0,20}<([A-Za-z][\w -]{0,40}?)(?: [\w-]{1,30}=[^>\n]{0,500})?>"
_BEFORE_THE_REQUEST = ("## My request for Codex:", "</hook_context>\n\n")
_BEFORE_A_FENCE = ("Here is the user's editor context", "Here is a summary of changes in the user's editor context")
_AFTER_THE_REQUEST = ("\n--- Content from referenced files ---",)
_HOST_WRITTEN = (
    "<command-name>", "<task-notification>", "[Request interrupted", "# AGENTS.md instructions",
    "Caveat: The messages below", '{"task_id":',
)  # fmt: skip
_OWN_COMMANDS = ("/compact", "/compress", "/clear", "/model", "/resume", "/rename", "/memory", "/mc")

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
    """Where a host is told of our hooks, our MCP server and our skill, and in which layout."""

    program: str
    folder: str  # The launcher and `skills/` go here.
    hooks: str
    servers: str
    handler: Callable[[str, str], Json] = lambda event, command: {}  # Given an event's name and a shell command.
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


@value
class Adapter:
    host: Host
    events: dict[str, str]  # The kind of each event that `install` registers, by the host's name for it.
    read: Callable[[Json], Event | None]  # None for an event that we have no use for.
    reply: Callable[[Json, str], Json]
    history: History
    setup: Callable[[], Setup] | None = None
    # For `doctor`: given an event in Claude Code's layout, the same as this host would send it.
    rehearse: Callable[[Json], Json] = dict
    read_stored: Callable[[str, int], Reading] | None = None  # Given a cursor, where a transcript is no file.
    is_borrowed: Callable[[], bool] = lambda: False  # Another host runs the hook, and may send it no input.

    def is_installed(self) -> bool:
        """Whether `install` has put hooks into its settings."""
        path = self.setup().hooks if self.setup else ""
        try:
            text = files.read_optional(path)
            return LAUNCHER in text and LAUNCHER in str(parse_commented(text, path).get("hooks"))
        except (Failure, OSError):
            return False


def folder_from(variable: str, otherwise: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or otherwise))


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


def typed_by_user(prompt: str) -> str:
    """Empty if the host wrote it all, or if it is one of the host's own commands."""
    prompt = prompt.strip()
    if prompt.startswith(_HOST_WRITTEN):
        return ""
    if prompt.startswith("<command-message>"):  # A skill, or a command that someone defined.
        return f"{_inside(prompt, 'command-name')} {_inside(prompt, 'command-args')}".strip()
    if prompt.startswith(_BEFORE_A_FENCE):
        prompt = prompt.partition("```")[2].partition("\n```")[2]
    for marker in _BEFORE_THE_REQUEST:
        if prompt.startswith(("#", "<hook_context>")):
            prompt = prompt.rpartition(marker)[2]
    for marker in _AFTER_THE_REQUEST:
        prompt = prompt.partition(marker)[0]
    if "</" in prompt:
        prompt = _without_elements(prompt)
    prompt = prompt.strip()
    return "" if prompt.partition(" ")[0] in _OWN_COMMANDS else prompt


def _inside(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].rpartition(f"</{name}>")[0].strip()


def _without_elements(text: str) -> str:
    from .. import markdown

    lines = text.split("\n")
    in_code = markdown.fenced(lines)
    element = re.compile(_ELEMENT)
    unclosed: set[str] = set()
    kept: list[str] = []
    position = line_start = 0  # All before `position` is dealt with.
    for line, code in zip(lines, in_code):
        line_end = line_start + len(line) + 1
        while position < line_end and not code and (found := element.match(text, position, line_end)):
            name = found[1]
            end = text.find(f"</{name}>", found.end()) if name not in unclosed and _is_hosts(name) else -1
            if end < 0:
                unclosed.add(name)
                break
            if name in _HOLDS_THE_REQUEST:
                return text[found.end() : end]
            position = end + len(f"</{name}>")
        if position < line_end:
            kept.append(text[position:line_end])
            position = line_end
        line_start = line_end
    return "".join(kept)


def _is_hosts(name: str) -> bool:
    parts = re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", name).lower().split("_")
    several = len(parts) > 1 and name[0].islower()  # <SelectionPanel> is someone's component.
    return name in _HOST_NAMES or name in _HOLDS_THE_REQUEST or (several and not _HOST_WORDS.isdisjoint(parts))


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
