"""Qwen Code. Its hooks are laid out as Claude Code's, and its messages as Gemini's API has them."""

from __future__ import annotations

import os
import sys

from ..sessions.events import PROMPT, SUBAGENT_START, TURN_END, Event, Host, Past
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING
from . import adapter
from .adapter import Adapter, History, Setup, folder_from
from .typed import typed_by_user

if TYPE_CHECKING:
    from typing import Iterator

    from ..store.jsonfile import Json
    from .transcript import Dialogue


# What SubagentStart returns does not reach its built-in subagents.
_EVENTS = {name: kind for name, kind in adapter.USUAL_EVENTS.items() if kind != SUBAGENT_START}
_EVENTS["StopFailure"] = TURN_END
_INJECTED = "<qwen:user-prompt-submit-context>"
_TOOLS = {"notebook_edit": "notebookedit"}


def _read_rows(rows: list[Json], dialogue: Dialogue) -> None:
    for row in rows:
        dialogue.at(text_at(row, "timestamp"), row)
        dialogue.branch = text_at(row, "gitBranch") or dialogue.branch
        kind, parts = row.get("type"), list_at(object_at(row, "message"), "parts")
        if kind == "user":
            _read_user(row, _text_in(parts), dialogue)
        elif kind == "assistant":
            dialogue.say(_text_in(parts))
            for call in filter(None, (object_at(part, "functionCall") for part in parts)):
                name = text_at(call, "name")
                dialogue.call(text_at(call, "id"), _TOOLS.get(name, name), object_at(call, "args"))
        elif kind == "tool_result":
            for answer in filter(None, (object_at(part, "functionResponse") for part in parts)):
                _read_result(answer, object_at(row, "toolCallResult"), dialogue)
        elif row.get("subtype") == "rewind":
            dialogue.go_on_from(text_at(row, "parentUuid"))
        if "uuid" in row:
            dialogue.passed(text_at(row, "uuid"))


def _text_in(parts: list[Json]) -> str:
    texts = (text_at(part, "text") for part in parts)
    return "\n".join(
        text for text, part in zip(texts, parts) if text and not (part.get("thought") or text.startswith(_INJECTED))
    )


def _read_user(row: Json, text: str, dialogue: Dialogue) -> None:
    shown = text_at(object_at(row, "systemPayload"), "displayText")
    if row.get("subtype") == "mid_turn_user_message":
        dialogue.interject(typed_by_user(shown or text))
        return
    # What is shown has a command as it was typed, but only a placeholder for what was pasted.
    typed = typed_by_user(shown if shown.startswith("/") else text)
    request = typed if row.get("provenance") in (None, "real_user") and not row.get("subtype") else ""
    dialogue.ask(request, text_at(row, "uuid"), notice="" if request else text)


def _read_result(answer: Json, outcome: Json, dialogue: Dialogue) -> None:
    if outcome.get("status") == "cancelled":
        return
    response, shown = object_at(answer, "response"), object_at(outcome, "resultDisplay")
    output = (
        text_at(shown, "output") if "output" in shown else text_at(response, "output") or text_at(response, "error")
    )
    dialogue.result(text_at(answer, "id"), output, failed="error" in response or bool(shown.get("exitCode")))
    if shown.get("type") == "ask_user_question_answers":
        dialogue.answer({text_at(each, "question"): text_at(each, "answer") for each in list_at(shown, "answers")})
    elif shown.get("type") == "plan_summary" and text_at(shown, "message").startswith("User approved"):
        dialogue.approve(text_at(shown, "plan"))


def _sessions_in(path: str, rows: Iterator[Json]) -> list[Past] | None:
    is_ours = path.endswith(".ledger.jsonl")  # Kept beside a session.
    for row in rows:
        if "parts" in object_at(row, "message") and text_at(row, "sessionId"):
            past = Past(text_at(row, "sessionId"), text_at(row, "cwd"), text_at(row, "timestamp"))
            return [] if row.get("isSidechain") else [past]
        is_ours = is_ours or "systemPayload" in row
    return [] if is_ours else None


def _read(payload: Json) -> Event | None:
    """The prompt hook fires again, with no prompt, after each result of a tool."""
    event = adapter.read_event(payload, _EVENTS, says_unsaved=True)
    if event and event.kind == PROMPT:
        typed = text_at(payload, "submitted_prompt")
        event.prompt = typed_by_user(typed) if typed and "[Pasted" not in typed else event.prompt
        return event if event.prompt else None
    return event


def _folder() -> str:
    return folder_from("QWEN_HOME", "~/.qwen")


def _runtime_folder() -> str:
    advanced = object_at(adapter.settings_in(os.path.join(_folder(), "settings.json")), "advanced")
    return folder_from("QWEN_RUNTIME_DIR", text_at(advanced, "runtimeOutputDir") or _folder())


def _setup() -> Setup:
    settings = os.path.join(_folder(), "settings.json")
    shell = {"shell": "powershell"} if sys.platform == "win32" else {}  # On their way to cmd, quotes get escaped.
    return Setup(
        "qwen",
        _folder(),
        hooks=settings,
        servers=settings,
        strict={settings: (adapter.BOM, adapter.COMMENTS)},
        # Every version reads this as milliseconds.
        handler=lambda event, command: {**adapter.command_handler(command, 10_000), **shell},
    )


ADAPTER = Adapter(
    Host(
        "qwen",
        loads=("*/QWEN.md", "*/AGENTS.md"),
        drops_context_on_resume=True,
        writes_late=True,
        resumes="qwen --resume {}",
    ),
    _EVENTS,
    _read,
    adapter.context_reply,
    History(_runtime_folder, ("projects/*/chats/**/*.jsonl*",), _sessions_in, _read_rows),
    "disableAllHooks in settings.json, a folder that is not trusted, or its bare or safe mode",
    _setup,
)
