"""GitHub Copilot CLI. Registered under Claude Code's names, its hooks send Claude Code's fields."""

from __future__ import annotations

import os
import re
import sys

from ..sessions import events
from ..sessions.events import Event, Host, Past
from ..sessions.unread import EARLIER, Unreadable
from ..store.jsonfile import object_at, text_at
from ..value import TYPE_CHECKING
from . import adapter
from .adapter import RUN_FAILED, Adapter, History, Setup, folder_from, plain_server
from .typed import typed_by_user

if TYPE_CHECKING:
    from typing import Iterator

    from ..store.jsonfile import Json
    from .transcript import Dialogue


_EVENTS = {
    "SessionStart": events.START,
    "SessionEnd": events.END,
    "UserPromptSubmit": events.PROMPT,
    "Stop": events.TURN_END,
    "PreCompact": events.AFTER_COMPACTION,  # No event follows a compaction.
    "SubagentStop": events.SUBAGENT_END,
}
_FILES = ("session-state/*/events.jsonl*", "session-state/*.jsonl*", "history-session-state/*.json")
_TOOLS = {"create": "write"}
_AFTER_OUTPUT = ("<shellId: ", "<exited with exit code ")
_AROUND_A_PROMPT = r"(?s)<(current_datetime|reminder)>.*?</\1>"
_TRUSTED = r"Folder (.+) has been added to trusted folders"
_LOADED = (
    "*/AGENTS.md", "*/CLAUDE.md", "*/GEMINI.md", "*/.claude/rules/*", "*/copilot-instructions.md",
    "*/.github/instructions/*",
)  # fmt: skip


def _read_rows(rows: list[Json], dialogue: Dialogue) -> None:
    for row in rows:
        kind, data = row.get("type"), object_at(row, "data")
        if row.get("agentId") or data.get("parentToolCallId"):  # A subagent writes into its parent's file.
            continue
        dialogue.at(text_at(row, "timestamp"), row)
        dialogue.branch = text_at(object_at(data, "context"), "branch") or dialogue.branch
        if kind == "user.message":
            _read_user(data, text_at(row, "id"), dialogue)
        elif kind == "assistant.message":
            dialogue.say(text_at(data, "content"))
        elif kind == "session.task_complete" or data.get("toolName") == "task_complete":
            summary = text_at(data, "summary") or text_at(data.get("arguments"), "summary")
            dialogue.say("" if summary in dialogue.turn.replies[-1:] else summary)
        elif kind == "tool.execution_start":
            name = text_at(data, "toolName")
            arguments = object_at(data, "arguments") or {"input": text_at(data, "arguments")}  # A patch is bare text.
            dialogue.call(text_at(data, "toolCallId"), _TOOLS.get(name, name), arguments)
        elif kind == "tool.execution_complete":
            _read_result(data, dialogue)
        elif kind == "system.notification":
            dialogue.turn.notice += text_at(data, "content")
        elif kind == "session.compaction_complete":
            dialogue.summary = text_at(data, "summaryContent") or dialogue.summary
        elif kind == "session.error":
            dialogue.turn.error = text_at(data, "message") or RUN_FAILED
        elif kind == "abort":
            dialogue.turn.interrupted = True


def _read_user(data: Json, row_id: str, dialogue: Dialogue) -> None:
    """A skill's text and an agent's message name their source."""
    text = text_at(data, "content") or re.sub(_AROUND_A_PROMPT, "", text_at(data, "transformedContent"))
    request = typed_by_user(text) if data.get("source") in (None, "user") else ""
    if data.get("delivery") == "steering":
        dialogue.interject(request)
    elif request:
        dialogue.ask(request, row_id)
    else:
        dialogue.turn.notice += text_at(data, "content")


def _read_result(data: Json, dialogue: Dialogue) -> None:
    call_id = text_at(data, "toolCallId")
    output = text_at(object_at(data, "result"), "content") or text_at(object_at(data, "error"), "message")
    printed, _, last = output.rpartition("\n")
    failed = not data.get("success")
    if last.startswith(_AFTER_OUTPUT):
        output, failed = printed, failed or ("exit code" in last and "exit code 0>" not in last)
    dialogue.result(call_id, output, failed)
    call = dialogue.called(call_id)
    if call and call.name == "ask_user" and not failed:
        question = text_at(call.arguments, "question") or text_at(call.arguments, "message")
        dialogue.answer({question: output.partition(": ")[2]})


def _sessions_in(path: str, rows: Iterator[Json]) -> list[Past] | None:
    """Earlier versions kept a session in one file, and named its folder only as the user trusted it."""
    if os.path.basename(os.path.dirname(path)) == "history-session-state":
        raise Unreadable(EARLIER)
    head = next(rows, {})
    about = object_at(head, "data")
    if head.get("type") != "session.start" or not text_at(about, "sessionId"):
        return None
    trusted = (re.match(_TRUSTED, text_at(row.get("data"), "message")) for row in rows)
    folder = text_at(about.get("context"), "cwd") or next((found[1] for found in trusted if found), "")
    has_moved = os.path.isfile(os.path.join(os.path.splitext(path)[0], "events.jsonl"))
    return [] if has_moved else [Past(text_at(about, "sessionId"), folder, text_at(head, "timestamp"))]


def _read(payload: Json) -> Event | None:
    """A subagent's prompt and Stop come under its own id. Its result comes with SubagentStop."""
    session = payload.get("parent_agent_id") or payload.get("session_id")
    event = adapter.read_event({**payload, "session_id": session}, _EVENTS)
    if event is None or event.subagent:
        return None if event and event.kind == events.TURN_END else event
    event.source = "startup" if event.source == "new" else event.source
    event.transcript = event.transcript or os.path.join(_folder(), "session-state", event.session, "events.jsonl")
    return event


def _reply(payload: Json, text: str) -> Json:
    """The CLI reads only the first, and VS Code, which runs the same hooks, only the nested one."""
    return {"additionalContext": text, **adapter.context_reply(payload, text)}


def _folder() -> str:
    return folder_from("COPILOT_HOME", "~/.copilot")


def _setup() -> Setup:
    shell = "powershell" if sys.platform == "win32" else "bash"
    hooks = os.path.join(_folder(), "hooks", "agent-memory.json")
    return Setup(
        "copilot",
        _folder(),
        hooks=hooks,
        servers=os.path.join(_folder(), "mcp-config.json"),
        handler=lambda event, command: {"type": "command", shell: command, "timeoutSec": 10},
        strict={hooks: ()},
        is_flat=True,
        server=lambda argv: {"type": "local", **plain_server(argv), "tools": ["*"]},
    )


ADAPTER = Adapter(
    Host(
        "copilot",
        loads=_LOADED,
        resumes="copilot --resume={}",
        drops_context_on_resume=True,
        awaits_start=False,
        writes_late=True,
        counts_bytes=True,
        erases=True,
    ),
    _EVENTS,
    _read,
    _reply,
    History(_folder, _FILES, _sessions_in, _read_rows),
    "disableAllHooks or a comment in hooks/agent-memory.json, or disabledHooks in its settings",
    _setup,
)
