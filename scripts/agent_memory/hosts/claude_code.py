"""Claude Code."""

from __future__ import annotations

import os
import re

from ..sessions.events import TURN_END, Event, Host, Past
from ..store import files, git
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING
from . import adapter
from .adapter import RUN_FAILED, Adapter, History, Setup, folder_from, text_of, tokens_in
from .typed import typed_by_user

if TYPE_CHECKING:
    from typing import Iterator

    from ..store.jsonfile import Json
    from .transcript import Dialogue


_EVENTS = {**adapter.USUAL_EVENTS, "StopFailure": TURN_END}
_REFUSED = "The user doesn't want to proceed"
_BEFORE_THEIR_WORDS = "the user said:\n"
_NOT_THEIR_WORDS = "The user wants to clarify"
_BEFORE_ANSWERS, _AFTER_ANSWERS = "User has answered your questions: ", ". You can now continue"
_BEFORE_A_SUMMARY, _AFTER_A_SUMMARY = "This session is being continued", "\nIf you need specific details from before"
_BEFORE_THE_PLAN = "## Approved Plan"
_BESIDE_MESSAGES = (
    "summary", "system", "attachment", "progress", "file-history-snapshot", "queue-operation", "last-prompt",
    "permission-mode", "custom-title", "ai-title",
)  # fmt: skip
_OF_A_PROGRAM = "SDK sessions of one turn and no tool call, as programs make; to import one, name it with --from"
_PROGRESS = b'"type":"progress","data":{'  # A fifth of a real history, with nothing that the reader uses.
_LOADED = (
    "*/.claude/projects/*/memory/*", "*/projects/-*/memory/*", "*/CLAUDE.md", "*/CLAUDE.local.md", "*/.claude/rules/*",
)  # fmt: skip


def _read_rows(rows: list[Json], dialogue: Dialogue) -> None:
    messages = [row for row in rows if row.get("type") in ("user", "assistant")]
    of_subagent = bool(messages) and all(row.get("isSidechain") for row in messages)
    has_attachments = any(row.get("type") == "attachment" for row in rows)
    queued: list[str] = []
    for row in rows:
        if row.get("isSidechain") and not of_subagent:
            continue
        dialogue.at(text_at(row, "timestamp"), row)
        dialogue.branch = text_at(row, "gitBranch") or dialogue.branch
        kind, attachment = row.get("type"), object_at(row, "attachment")
        if kind == "assistant":
            _read_assistant(row, dialogue)
        elif kind == "user":
            _read_user(row, dialogue, of_subagent)
        elif attachment.get("type") == "queued_command":
            _read_queued(text_of(attachment, "prompt"), _is_human(attachment), dialogue)
        elif kind == "queue-operation":
            _follow_queue(row, queued, dialogue, has_attachments)
        if "uuid" in row:
            dialogue.passed(text_at(row, "uuid"))


def _is_human(row: Json) -> bool:
    typed = row.get("commandMode") in (None, "prompt") and row.get("promptSource") != "system"
    return typed and text_at(object_at(row, "origin"), "kind") in ("", "human")


def _read_queued(text: str, is_human: bool, dialogue: Dialogue) -> None:
    if request := typed_by_user(text) if is_human else "":
        dialogue.interject(request)
    else:
        dialogue.turn.notice += text


def _follow_queue(row: Json, queued: list[str], dialogue: Dialogue, has_attachments: bool) -> None:
    """Versions that write no attachments show a message typed in mid-turn only as it leaves the queue."""
    operation = row.get("operation")
    if operation == "enqueue":
        queued.append(text_of(row))
    elif operation == "popAll":
        queued.clear()
    elif queued:
        text = queued.pop(0)
        if operation == "remove" and not has_attachments:
            _read_queued(text, True, dialogue)


def _read_assistant(row: Json, dialogue: Dialogue) -> None:
    message = object_at(row, "message")
    if row.get("isApiErrorMessage"):
        dialogue.turn.error = text_of(message) or RUN_FAILED
    elif message.get("model") != "<synthetic>":
        dialogue.say(text_of(message))
        dialogue.turn.context_tokens = tokens_in(message) or dialogue.turn.context_tokens
        for part in list_at(message, "content"):
            if text_at(part, "type") == "tool_use":
                dialogue.call(text_at(part, "id"), text_at(part, "name"), object_at(part, "input"))


def _read_user(row: Json, dialogue: Dialogue, of_subagent: bool) -> None:
    message = object_at(row, "message")
    text = text_of(message)
    results = [part for part in list_at(message, "content") if text_at(part, "type") == "tool_result"]
    for result in results:
        _read_result(row, result, dialogue)
    if "parentUuid" in row and not (results or row.get("isCompactSummary")):  # /rewind leaves no other sign.
        dialogue.go_on_from(text_at(row, "parentUuid"))
    if row.get("isCompactSummary"):
        summary = text.partition("\n")[2] if text.startswith(_BEFORE_A_SUMMARY) else text
        dialogue.summary = summary.partition(_AFTER_A_SUMMARY)[0]
    elif text.startswith("[Request interrupted"):
        dialogue.turn.interrupted = True
    elif not results and (not row.get("isMeta") or row.get("promptSource") == "system"):  # As a scheduled one is.
        request = typed_by_user(text) if _is_human(row) or of_subagent else ""
        dialogue.ask(request, text_at(row, "uuid") or text_at(row, "promptId"), notice="" if request else text)
        if request and "entrypoint" in row:
            dialogue.scripted = row["entrypoint"] == "sdk-cli"


def _read_result(row: Json, result: Json, dialogue: Dialogue) -> None:
    call_id, output, failed = text_at(result, "tool_use_id"), text_of(result), bool(result.get("is_error"))
    call = dialogue.called(call_id)
    if failed and output.startswith(_REFUSED):
        words = output.partition(_BEFORE_THEIR_WORDS)[2]
        dialogue.interject("" if words.startswith(_NOT_THEIR_WORDS) else typed_by_user(words))
        return
    dialogue.result(call_id, output, failed)
    if call and call.name == "AskUserQuestion" and not failed:
        answers = object_at(object_at(row, "toolUseResult"), "answers")
        if answers:
            dialogue.answer({question: text_at(answers, question) for question in answers})
        else:
            dialogue.interject(output.partition(_BEFORE_ANSWERS)[2].partition(_AFTER_ANSWERS)[0])
    elif call and call.name == "ExitPlanMode" and not failed:
        as_approved = output.partition(_BEFORE_THE_PLAN)[2].partition("\n")[2]  # The person may have edited it.
        dialogue.approve(as_approved or text_at(call.arguments, "plan"))


def _sessions_in(path: str, rows: Iterator[Json]) -> list[Past] | None:
    """The name of its folder is lossy, so the first message says where it ran."""
    is_ours = False
    for row in rows:
        if row.get("type") in ("user", "assistant") and "message" in row:
            if "parts" in object_at(row, "message"):  # Qwen Code's rows are otherwise alike.
                return None
            past = Past(os.path.splitext(os.path.basename(path))[0], text_at(row, "cwd"), text_at(row, "timestamp"))
            if not past.folder:
                past.is_of = lambda folder: _name_of(folder) == os.path.basename(os.path.dirname(path))
            if row.get("entrypoint") in ("sdk-ts", "sdk-py") and "origin" not in row and not _goes_on(rows):
                past.leave(_OF_A_PROGRAM)
            return [] if row.get("isSidechain") else [past]
        is_ours = is_ours or row.get("type") in _BESIDE_MESSAGES
    return [] if is_ours else None


def _goes_on(rows: Iterator[Json]) -> bool:
    """To a tool's result or another prompt. Nothing else tells a person's front end from a program's one question."""
    return any(row.get("type") == "user" and not row.get("isMeta") for row in rows)


def _name_of(project: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", project)


def _notes_of(project: str) -> str:
    """A project's committed settings are someone else's, and do not move them."""
    paths = (os.path.join(project, ".claude", "settings.local.json"), os.path.join(_folder(), "settings.json"))
    moved = (os.path.expanduser(text_at(adapter.settings_in(path), "autoMemoryDirectory")) for path in paths)
    return next(filter(os.path.isabs, moved), os.path.join(_folder(), "projects", _name_of(project), "memory"))


def _loaded_in(folder: str) -> list[str]:
    checkout = git.find_checkout(folder)
    notes = os.path.realpath(_notes_of(checkout.top if checkout else folder)).replace(os.sep, "/")
    instead = adapter.unless_found("*/AGENTS.md", folder, "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
    return [f"{notes}/*", *instead]


def _read(payload: Json) -> Event | None:
    if "cursor_version" in payload or "conversation_id" in payload:  # Cursor runs these hooks besides its own.
        return None
    if "timestamp" in payload and "/transcripts/" in text_at(payload, "transcript_path").replace("\\", "/"):
        return None  # So does VS Code, besides Copilot's.
    event = adapter.read_event(payload, _EVENTS)
    if event and _is_unsaved(event):
        event.unsaved = True
    return event


def _is_unsaved(event: Event) -> bool:
    """As with --no-session-persistence. Earlier versions do not say so, but never write the file that they name."""
    if os.environ.get("CLAUDE_CODE_STARTER_SAVES_NOTHING") == "1":
        return True
    projects, name = os.path.dirname(os.path.dirname(event.transcript)), os.path.basename(event.transcript)
    if event.kind != TURN_END or os.path.basename(projects) != "projects" or os.path.exists(event.transcript):
        return False
    return not any(os.path.exists(os.path.join(projects, other, name)) for other in files.names_in(projects))


def _folder() -> str:
    return folder_from("CLAUDE_CONFIG_DIR", "~/.claude")


def _setup() -> Setup:
    """Where the earliest versions' file exists, it reads only that."""
    hooks, legacy = os.path.join(_folder(), "settings.json"), os.path.join(_folder(), ".config.json")
    usual = os.path.join(folder_from("CLAUDE_CONFIG_DIR", "~"), ".claude.json")
    servers = legacy if os.path.exists(legacy) else usual
    return Setup(
        "claude",
        _folder(),
        hooks=hooks,
        servers=servers,
        spare_servers=usual if os.path.exists(usual) else "",
        strict={hooks: (adapter.BOM,), servers: (adapter.BOM,)},
        handler=lambda event, command: adapter.command_handler(command, 10),  # By default SessionEnd gets 1.5 s.
        has_plugin=_has_plugin,
    )


def _has_plugin(settings: Json) -> bool:
    return any(name.startswith("agent-memory@") and on for name, on in object_at(settings, "enabledPlugins").items())


ADAPTER = Adapter(
    Host("claude-code", loads=_LOADED, loads_in=_loaded_in, promises_transcript=True, resumes="claude --resume {}"),
    _EVENTS,
    _read,
    adapter.context_reply,
    History(_folder, ("projects/*/*.jsonl*",), _sessions_in, _read_rows, _notes_of, _PROGRESS),
    "a comment or wrong value in settings.json, disableAllHooks here or in the project, --bare or --safe-mode",
    _setup,
    is_borrowed=lambda: "CURSOR_VERSION" in os.environ and "CLAUDECODE" not in os.environ,
)
