"""What a turn's tool calls did, from their own arguments and results. Pure."""

from __future__ import annotations

import os
import re
import sys
from functools import lru_cache

from .. import text
from ..secrets.masking import mask_command, storable
from ..store.jsonfile import list_at, text_at
from ..text import digest, one_line
from ..value import value
from .events import ToolCall
from .workflow import TESTS

# The hosts' names for their tools, in lower case.
_EDITORS = ("write", "edit", "multiedit", "notebookedit", "write_file", "edit_file", "replace", "apply_patch")
_READERS = ("read", "read_file", "view")
_SHELLS = ("bash", "exec", "shell", "exec_command", "shell_command", "run_shell_command", "powershell")
COMMAND_ARGUMENTS = ("command", "cmd")
_TODO_LISTS = ("todowrite", "write_todos", "update_plan", "todo_write")

_TEST_COMMAND = (
    r"\b(?:pytest|unittest|tox|jest|vitest|rspec|phpunit|ctest"
    r"|(?:npm|pnpm|yarn|bun|go|cargo|make|mvn|gradlew?|dotnet|mix)(?: run)? test)\b|tests?/run"
)
_TEST_RESULT = (
    r"\b\d{1,9} (?:tests? |examples?, )?(?:passed|passing|failed|failing|failures?)\b(?!:)|^ok\b|^OK$|^PASS\b"
)
_COMMIT_MESSAGE = (
    r"""(?:^|[;&\n] *)(?!echo)(?:\w{1,20} )?git commit (?:[^\n]{0,40}? )?-[aq]{0,2}m """
    r"""(?:"\$\(cat <<-?'?\w{1,20}'?\n([^\n]{1,200})|(["'])([^\n$]{1,200}?)(?:\2|\n))"""
)
_NO_COMMIT = r"(?i)\bfail(?:ed)?\b|\berror\b|fatal|nothing to commit|no changes added|nothing added|background"
_SHELL_WORD = r""""[^"]{0,2000}"|'[^']{0,2000}'|[^\s"';|&<>()]+"""
_FILE_NAME = r"[\w@~./\[\]-]{0,200}[\w\]]\.[A-Za-z][a-z]{0,4}"
_READ = 5000  # Characters of a command, and of each end of its output.
_MASKED = 100_000  # Of a failure's output: far enough back to see a private key begin.
_LINE_LENGTH = 200
_TEST_COMMAND_LENGTH = 60
_FAILURE_LINES = 4
_CACHED_LINES = 1000  # A session names the same files again and again.

TODO_OPEN, TODO_ACTIVE, TODO_DONE, TODO_DROPPED = "open", "active", "done", "dropped"
NEW_LIST = "new list"
_TODO_STATUSES = {"": TODO_OPEN, "pending": TODO_OPEN, "todo": TODO_OPEN, "blocked": TODO_OPEN,
                  "in_progress": TODO_ACTIVE, "completed": TODO_DONE, "done": TODO_DONE}  # fmt: skip


@value
class Command:
    line: str
    succeeded: bool
    last_lines: str = ""  # Of a failure's output.


@value
class TodoChange:
    status: str  # NEW_LIST drops every item that the changes after it do not name again.
    key: str = ""
    text: str = ""  # Empty where the tool names the item by its key alone.


@value
class Acts:
    edited: list[str] = []
    read: list[str] = []
    commands: list[Command] = []
    commits: list[str] = []
    ran_tests: bool = False
    tests: str = ""  # The last run's result, if it succeeded and printed one.
    todo_changes: list[TodoChange] = []


def acts_of(calls: list[ToolCall], cwd: str, root: str) -> Acts:
    """Paths inside `root` are given from there, and others in full. All have forward slashes."""
    acts = Acts()
    for call in calls:
        name = call.name.lower()
        if name in _SHELLS:
            _add_command(acts, call, cwd)
        elif not call.succeeded:
            continue
        elif name in _EDITORS:
            acts.edited += _paths_given(call, cwd)
        elif name in _READERS:
            acts.read += _paths_given(call, cwd)
        else:
            acts.todo_changes += _todo_changes(name, call)
    acts.edited = _usable(acts.edited, root)
    acts.read = [path for path in _usable(acts.read, root) if path not in acts.edited]
    return acts


def _argument(call: ToolCall, *names: str) -> str:
    return next(filter(None, (text_at(call.arguments, name) for name in names)), "")


@lru_cache(maxsize=_CACHED_LINES)
def _line(text: str) -> str:
    """Masked before it is cut, since half a secret is not recognised."""
    return one_line(storable(text[:_READ]), _LINE_LENGTH)


def _paths_given(call: ToolCall, cwd: str) -> list[str]:
    paths = [_argument(call, "file_path", "path", "notebook_path", "absolute_path")]
    if patch := _argument(call, "input", "patch"):
        paths += re.findall(r"(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)", patch)
    return [os.path.join(cwd, path) for path in paths if path]


def _usable(paths: list[str], root: str) -> list[str]:
    """Each once, at the place of its last use."""
    return list(dict.fromkeys(_line(_from(root, path)) for path in reversed(paths)))[::-1]


def _from(root: str, path: str) -> str:
    inside, path = os.path.join(root, ""), os.path.normpath(path)
    is_inside = os.path.normcase(path).startswith(os.path.normcase(inside))
    return (path[len(inside) :] if is_inside else path).replace(os.sep, "/")


def _add_command(acts: Acts, call: ToolCall, cwd: str) -> None:
    command = mask_command(text.normalised(_argument(call, *COMMAND_ARGUMENTS)[:_READ]))
    if not command.strip():
        return
    # A search that finds nothing fails too, but prints nothing.
    lines = storable(call.output[-_MASKED:]).split("\n") if call.failed else []
    last_lines = [one_line(line, _LINE_LENGTH) for line in lines if line.strip()][-_FAILURE_LINES:]
    acts.commands.append(Command(one_line(command, _LINE_LENGTH), call.succeeded, "\n".join(last_lines)))
    if call.succeeded or call.failed:
        acts.read += _paths_named(command, os.path.join(cwd, _argument(call, "workdir")))
    if call.succeeded and "commit" in command and "git" in command:
        acts.commits += _commits(command, call.output)
    if _runs_tests(command):
        result = _test_result(call.output) if call.succeeded else ""
        acts.ran_tests, acts.tests = True, result and f"{TESTS}{result} ({one_line(command, _TEST_COMMAND_LENGTH)})"


def _paths_named(command: str, folder: str) -> list[str]:
    """The words of a command that are file names. Some hosts read every file through the shell."""
    paths = []
    previous = ""
    for word in re.findall(_SHELL_WORD, command.partition("<<")[0]):
        bare = _as_on_disk(word.strip("\"'"))
        may_be_a_path = (word[0] not in "\"'" or "/" in bare) and not bare.startswith("-")
        if previous == "cd":
            folder = os.path.join(folder, bare)
        elif may_be_a_path and re.fullmatch(_FILE_NAME, os.path.splitdrive(bare)[1]):
            paths.append(os.path.join(folder, bare))
        previous = word
    return [path for path in paths if "~" not in path and "$" not in path]  # Only the shell knew where those led.


def _as_on_disk(word: str) -> str:
    """On Windows, PowerShell writes `C:\\app` and Git Bash `/c/app`."""
    if sys.platform == "win32":
        word = re.sub(r"^/([a-z])/", r"\1:/", word.replace("\\", "/"))
    return word


def _commits(command: str, output: str) -> list[str]:
    made = re.findall(r"(?m)^\[[^]\n]{1,200} ([0-9a-f]{7,40})\] (.*)", f"{output[:_READ]}\n{output[-_READ:]}")
    if made:
        return [_line(f"commit {name}: {subject}") for name, subject in dict.fromkeys(made)]
    # With -q, or through a wrapper that shortens git's output, only the command has the subject.
    quiet = re.search(_COMMIT_MESSAGE, command)
    went_well = not re.search(_NO_COMMIT, f"{output[:_READ]}\n{output[-_READ:]}") and "--dry-run" not in command
    return [_line(f"commit: {quiet[1] or quiet[3]}")] if quiet and went_well else []


def _runs_tests(command: str) -> bool:
    likely = any(cue in command for cue in ("test", "tox", "jest", "rspec", "phpunit"))  # Spares compiling the pattern.
    return likely and bool(re.search(_TEST_COMMAND, command))


def _test_result(output: str) -> str:
    results = [line for line in output[-_READ:].split("\n") if re.search(_TEST_RESULT, line)]
    results = [line for line in results if " 0 passed; 0 failed" not in line]  # Cargo's empty suites.
    return _line(results[-1].strip("= ")) if results else ""


def _todo_changes(name: str, call: ToolCall) -> list[TodoChange]:
    if name in _TODO_LISTS:
        changes = [TodoChange(NEW_LIST)]
        for item in list_at(call.arguments, "todos") or list_at(call.arguments, "plan"):
            if text := _line(text_at(item, "content") or text_at(item, "step") or text_at(item, "description")):
                changes.append(TodoChange(_todo_status(item), todo_key(text), text))
        return changes
    if name == "taskcreate" and (number := re.search(r"#(\d{1,9})", call.output)):
        return [TodoChange(TODO_OPEN, number[1], _line(_argument(call, "subject")))]
    if name == "taskupdate":
        key = _line(str(call.arguments.get("taskId")))
        return [TodoChange(_todo_status(call.arguments), key, _line(_argument(call, "subject")))]
    return []


def todo_key(text: str) -> str:
    """For a tool that knows its items by their words."""
    return digest(text, length=6)


def _todo_status(item: object) -> str:
    return _TODO_STATUSES.get(text_at(item, "status"), TODO_DROPPED)
