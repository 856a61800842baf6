"""What a turn's successful tool calls achieved, from their own arguments and results."""

from __future__ import annotations

import os
import re

from ..store.jsonfile import list_at, text_at
from ..text.strings import one_line
from .events import ToolCall

_EDITORS = ("write", "edit", "multiedit", "notebookedit", "write_file", "edit_file", "replace", "apply_patch")
_SHELLS = ("bash", "exec", "shell", "exec_command", "run_shell_command", "powershell")
_TEST_COMMAND = (
    r"\b(?:pytest|unittest|tox|jest|vitest|rspec|phpunit|ctest"
    r"|(?:npm|pnpm|yarn|bun|go|cargo|make|mvn|gradlew?|dotnet|mix)(?: run)? test)\b|tests?/run"
)
_TEST_RESULT = r"\b\d{1,9} (?:tests? |examples?, )?(?:passed|passing|failed|failing|failures?)\b|^ok\b|^OK$|^PASS\b"
_OPEN = ("pending", "in_progress", "todo", "")


def _argument(call: ToolCall, *names: str) -> str:
    return next(filter(None, (text_at(call.arguments, name) for name in names)), "")


def files_changed(calls: list[ToolCall], cwd: str) -> list[str]:
    paths = []
    for call in calls:
        if call.succeeded and call.name.lower() in _EDITORS:
            paths.append(_argument(call, "file_path", "path", "notebook_path"))
            paths += re.findall(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)", _argument(call, "input", "patch"))
    inside = os.path.join(cwd, "")
    return list(
        dict.fromkeys(one_line(path[len(inside) :] if path.startswith(inside) else path, 200) for path in paths if path)
    )


def achievements(calls: list[ToolCall]) -> list[str]:
    """Commits, and the last test run."""
    commits, tests = [], []
    for call in calls:
        command = _argument(call, "command", "cmd")[:5000]
        if not (call.succeeded and call.name.lower() in _SHELLS):
            continue
        made = re.search(r"(?m)^\[[^]\n]{1,200} ([0-9a-f]{7,40})\] (.*)", call.output[:20_000])
        if made and "git" in command and "commit" in command:
            commits.append(one_line(f"commit {made[1]}: {made[2]}", 200))
        elif quiet := re.search(r"\bgit commit (?:-q|--quiet) [^\n]{0,40}?-a?m ([\"'])([^\n$]{1,200}?)\1", command):
            commits.append(f"commit: {quiet[2]}")
        if re.search(_TEST_COMMAND, command):
            results = [line for line in call.output[-3000:].split("\n") if re.search(_TEST_RESULT, line)]
            results = [line for line in results if " 0 passed; 0 failed" not in line]  # Cargo's empty suites.
            tests += [f"tests: {one_line(line.strip('= '), 120)} ({one_line(command, 60)})" for line in results[-1:]]
    return commits + tests[-1:]


def update_todos(todos: dict[str, str], calls: list[ToolCall]) -> tuple[dict[str, str], list[str]]:
    """The host's open to-dos after these calls, and the texts that they closed."""
    todos, closed = dict(todos), []
    for call in (each for each in calls if each.succeeded):
        name = call.name.lower()
        if name in ("todowrite", "write_todos", "update_plan", "todo_write"):
            items = list_at(call.arguments, "todos") or list_at(call.arguments, "plan")
            listed = {
                one_line(text_at(item, "content") or text_at(item, "step") or text_at(item, "description"), 300): item
                for item in items
            }
            still_open = {text: text for text, item in listed.items() if text and text_at(item, "status") in _OPEN}
            closed += [text for text in (*todos.values(), *listed) if text not in still_open]
            todos = still_open
        elif name == "taskcreate" and (number := re.search(r"#(\d{1,9})", call.output)):
            todos[number[1]] = one_line(_argument(call, "subject"), 300)
        elif name == "taskupdate" and _argument(call, "status") not in _OPEN:
            closed.append(todos.pop(str(call.arguments.get("taskId")), ""))
    return todos, [text for text in closed if text and text not in todos.values()]
