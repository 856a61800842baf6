"""Codex. Its transcript, the rollout, tells most things twice: as the model saw them, and as an event."""

from __future__ import annotations

import json
import os
import re

from ..sessions.events import Host, Past, Turn
from ..sessions.unread import Unreadable
from ..store import files, git
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING, replace
from . import adapter
from .adapter import RUN_FAILED, Adapter, History, Setup, folder_from, plain_server, text_of
from .typed import typed_by_user

if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..store.jsonfile import Json
    from .transcript import Dialogue


# The role of each kind of event that is a message. Later versions wrap these in an `item_completed`.
_ROLES = {"user_message": "user", "UserMessage": "user", "agent_message": "assistant", "AgentMessage": "assistant"}
_EXIT_CODE = r'(?:exited with code|Exit code:|"exit_code":) ?(-?\d{1,5})'
_COMMAND_IN_SCRIPT = r'\bcmd"?: ?("(?:[^"\\\n]|\\.){0,5000}")'
_BEFORE_A_SUMMARY = "Another language model started"
_COPIED = "external-import-turn-"
_COPIES = "sessions that Codex copied from another host; `import` reads that host's own instead"
_OUTPUT_HEADER = 500  # Characters.


def _read_rows(rows: list[Json], dialogue: Dialogue) -> None:
    reader = _Reader(dialogue, {_ROLES.get(text_at(_event_in(row), "type")) for row in rows})
    for row in rows:
        dialogue.at(text_at(row, "timestamp"), row)
        kind, payload = row.get("type"), object_at(row, "payload")
        if kind == "session_meta":
            dialogue.scripted = payload.get("source") == "exec"
            dialogue.branch = text_at(object_at(payload, "git"), "branch")
        elif kind == "compacted":
            summary = text_at(payload, "message")
            dialogue.summary = summary.partition("\n")[2] if summary.startswith(_BEFORE_A_SUMMARY) else summary
        elif reader.is_a_copy(payload):
            continue
        elif kind == "event_msg":
            reader.read_event(_event_in(row))
        elif kind == "response_item" and not object_at(row, "metadata").get("compaction_output"):
            reader.read_item(payload)


def _event_in(row: Json) -> Json:
    payload = object_at(row, "payload") if row.get("type") == "event_msg" else {}
    return object_at(payload, "item") if payload.get("type") == "item_completed" else payload


class _Reader:
    def __init__(self, dialogue: Dialogue, roles_with_events: set[str | None]) -> None:
        self._dialogue = dialogue
        self._roles_with_events = roles_with_events  # An event is the cleaner of the two tellings.
        self._turn_id = ""
        self._turn_place = 0

    def is_a_copy(self, payload: Json) -> bool:
        """/import copies another host's session, which is read from that host."""
        if payload.get("type") == "task_started":
            self._turn_id = text_at(payload, "turn_id")
        return self._turn_id.startswith(_COPIED)

    def read_event(self, event: Json) -> None:
        dialogue, kind = self._dialogue, text_at(event, "type")
        if kind in _ROLES:
            self._read_message(_ROLES[kind], text_at(event, "message") or text_of(event))
        elif kind == "Plan":  # A proposal. Approving it is a request of its own.
            dialogue.say(text_at(event, "text"))
        elif kind == "task_started":
            self._turn_place = dialogue.place
        elif kind == "task_complete":
            self._turn_id, dialogue.turn.stopped = "", True
        elif kind == "turn_aborted":
            self._turn_id, dialogue.turn.interrupted = "", True
        elif kind == "thread_rolled_back" and isinstance(event.get("num_turns"), int):
            dialogue.undo_last(event["num_turns"])
        elif kind == "error":
            dialogue.turn.error = text_at(event, "message") or RUN_FAILED
        elif kind == "CommandExecution" and isinstance(event.get("exit_code"), int):
            dialogue.result(text_at(event, "id"), text_at(event, "aggregated_output"), event["exit_code"] != 0)
        elif kind in ("patch_apply_end", "FileChange") and (event.get("success") or event.get("status") == "completed"):
            for path in object_at(event, "changes"):  # Also of a patch that a script or a shell applied.
                dialogue.call("", "edit", {"path": path})
                dialogue.result("", "", failed=False)

    def read_item(self, item: Json) -> None:
        kind, role, call_id = text_at(item, "type"), text_at(item, "role"), text_at(item, "call_id")
        if kind == "message" and text_of(item).startswith("<subagent_notification>"):  # It has no event.
            self._dialogue.turn.notice += text_of(item)
        elif kind == "message" and role in ("user", "assistant") and role not in self._roles_with_events:
            self._read_message(role, text_of(item))
        elif kind == "function_call":
            arguments = _parsed(text_at(item, "arguments"))
            self._call(call_id, text_at(item, "name"), arguments if isinstance(arguments, dict) else {})
        elif kind == "custom_tool_call" and item.get("name") == "exec":  # A script that calls the other tools.
            for literal in re.findall(_COMMAND_IN_SCRIPT, text_at(item, "input")):
                self._dialogue.result(call_id, "", failed=False)  # Only the last one's outcome can be told.
                self._call(call_id, "exec_command", {"cmd": _parsed(literal)})
        elif kind == "custom_tool_call":
            self._call(call_id, text_at(item, "name"), {"input": text_at(item, "input")})
        elif kind.endswith("call_output"):
            self._read_output(call_id, text_of(item, "output"))

    def _read_message(self, role: str, text: str) -> None:
        dialogue = self._dialogue
        if role == "assistant":
            dialogue.say(text)
            return
        request = typed_by_user(text)
        turn = dialogue.turn
        if self._turn_id and (turn.aside or (turn.id == self._turn_id and turn.request)) and not turn.stopped:
            dialogue.interject(request)
        else:
            dialogue.ask(request, self._turn_id, notice="" if request else text)
            if self._turn_id:  # A reading that starts here needs the row with its id.
                dialogue.turn.place = self._turn_place

    def _call(self, call_id: str, name: str, arguments: Json) -> None:
        if words := list_at(arguments, "command"):  # Such as ["bash", "-lc", "make"].
            script = words[2:] if words[1:2] in (["-lc"], ["-c"]) else words
            arguments = {**arguments, "command": " ".join(map(str, script))}
        self._dialogue.call(call_id, name, arguments)

    def _read_output(self, call_id: str, output: str) -> None:
        call = self._dialogue.called(call_id)
        if call is None or call.succeeded or call.failed:
            return
        if call.name == "request_user_input":
            answers = object_at(_parsed(output), "answers")
            self._dialogue.answer(dict(_answer(question, answers) for question in list_at(call.arguments, "questions")))
            return
        code = re.search(_EXIT_CODE, output[:_OUTPUT_HEADER])
        refused = output.startswith(("apply_patch verification failed", "Script failed", "aborted"))
        printed = output.partition("Output:\n")[2] if "Output:\n" in output[:_OUTPUT_HEADER] else output
        if printed.lstrip().startswith("{"):
            printed = text_at(_parsed(printed), "output") or printed
        self._dialogue.result(call_id, printed, failed=refused or bool(code and code[1] != "0"))


def _answer(question: object, answers: Json) -> tuple[str, str]:
    chosen = list_at(object_at(answers, text_at(question, "id")), "answers")
    return text_at(question, "question"), ", ".join(map(str, chosen))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def _sessions_in(path: str, rows: Iterator[Json]) -> list[Past] | None:
    head = next(rows, {})
    about = object_at(head, "payload")
    if head.get("type") != "session_meta" or not text_at(about, "id"):
        return None
    sources = (about.get("source"), about.get("thread_source"), *object_at(about, "source"))
    if "subagent" in sources or about.get("parent_thread_id"):
        return []
    turn_ids = filter(None, (text_at(object_at(row, "payload"), "turn_id") for row in rows))
    if next(turn_ids, "").startswith(_COPIED) and all(turn_id.startswith(_COPIED) for turn_id in turn_ids):
        raise Unreadable(_COPIES)
    origin = git.plain_url(text_at(object_at(about, "git"), "repository_url"))

    def is_of(folder: str) -> bool:
        checkout = git.find_checkout(folder) if origin else None
        return checkout is not None and checkout.origin() == origin

    return [Past(text_at(about, "id"), text_at(about, "cwd"), text_at(head, "timestamp"), is_of)]


def _undone_before(path: str) -> list[Turn]:
    """An undo begins a file named THREAD_ID.jsonl, which says up to where in which earlier file the thread holds."""
    import glob

    from .transcript import read, row_of

    folder, name = os.path.split(path)
    if not (named := re.fullmatch(r"rollout-.{19}-([\w-]+)_[\w-]+\.jsonl", name)) or not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        base = object_at(object_at(row_of(file.readline()), "payload"), "history_base")
    places = (
        os.path.join(glob.escape(folder), days, f"rollout-*-{named[1]}*.jsonl") for days in ("", "../../../*/*/*")
    )
    found = {os.path.basename(each): each for place in places for each in glob.glob(place)}
    start = None
    undone: list[Turn] = []
    for earlier in sorted(each for each in found if each < name):
        if earlier.endswith(f"{base.get('thread_id')}.jsonl"):
            start = base.get("end_byte_offset")
        if isinstance(start, int):
            undone, start = undone + read(found[earlier], start, _read_rows).turns, 0
    return [replace(turn, undone=True, place=0) for turn in undone]


def _folder() -> str:
    return folder_from("CODEX_HOME", "~/.codex")


def _setup() -> Setup:
    from ..store import settings

    # It gives a server only the variables named, and hooks get them all.
    passed = ["WORKSPACE_ROOT", "MEMORY_PYTHON", "MEMORY_INDEX_DIR", *map(settings.variable, settings.TABLE)]
    return Setup(
        "codex",
        _folder(),
        hooks=os.path.join(_folder(), "hooks.json"),
        servers=os.path.join(_folder(), "config.toml"),
        strict={os.path.join(_folder(), "hooks.json"): ()},
        # It allows SessionEnd no more than 3 s.
        handler=lambda event, command: adapter.command_handler(command, 3 if event == "SessionEnd" else 10),
        server=lambda argv: {**plain_server(argv), "env_vars": passed},
        obstacles=_obstacles,
    )


def _obstacles(settings: Json, commands: dict[str, str]) -> list[str]:
    """It keeps a record of each hook that is trusted. Only Codex can tell if the hash in that is current."""
    config = files.read_optional(os.path.join(_folder(), "config.toml"))
    for at, group in enumerate(list_at(object_at(settings, "hooks"), "UserPromptSubmit")):
        is_ours = any(text_at(hook, "command") in commands.values() for hook in list_at(group, "hooks"))
        if is_ours and f"hooks.json:user_prompt_submit:{at}:" in config:
            return []
    return ["Codex runs no hook until you trust it; start codex, type /hooks and trust those of agent-memory"]


ADAPTER = Adapter(
    # It cuts at about 2,500 tokens.
    Host("codex", 9000, loads=("*/AGENTS.md", "*/AGENTS.override.md"), counts_bytes=True, resumes="codex resume {}"),
    adapter.USUAL_EVENTS,
    lambda payload: adapter.read_event(payload, adapter.USUAL_EVENTS, says_unsaved=True),
    adapter.context_reply,
    History(
        _folder,
        ("sessions/**/*.jsonl*", "archived_sessions/**/*.jsonl*"),
        _sessions_in,
        _read_rows,
        undone_before=_undone_before,
    ),
    "hooks that were not trusted with /hooks, `hooks = false` under [features], or a comment in hooks.json",
    _setup,
)
