"""What a turn's tool calls did, from their own arguments and results, as parts of its block. Pure."""

from __future__ import annotations

import os
import re
import sys
from functools import lru_cache

from .. import text
from ..secrets.masking import mask_command, storable
from ..store.jsonfile import list_at, text_at
from ..text import clip, one_line
from ..value import replace
from . import log, output
from .events import ToolCall
from .log import NEW_LIST, TODO_ACTIVE, TODO_DONE, TODO_DROPPED, TODO_FINISHED, TODO_OPEN, Part, Todo

# The hosts' names for their tools, in lower case.
_EDITORS = ("write", "edit", "multiedit", "notebookedit", "write_file", "edit_file", "replace", "apply_patch", "patch")
_READERS = ("read", "read_file", "view")
_SHELLS = ("bash", "exec", "shell", "exec_command", "shell_command", "run_shell_command", "powershell")
COMMAND_ARGUMENTS = ("command", "cmd")
_TODO_LISTS = ("todowrite", "write_todos", "update_plan", "todo_write")

_PLANNERS = ("exitplanmode", "exit_plan_mode", "createplan")
_DELEGATORS = (
    "task", "agent", "taskoutput", "read_agent", "wait", "wait_agent", "invoke_agent", "delegate_to_agent",
    "codebase_investigator", "generalist", "subagent",
)  # fmt: skip
_NO_REPORT = (
    "Async agent launched",
    "Spawned successfully",
    "Agent started in background",
    "Background agent launched",
    "The subagent is working in the background",
)
_AROUND_A_REPORT = (
    r"(?m)^(?:agentId|task_id): .*|(?s:<usage>.{0,300}?</usage>)|</?(?:task_result|subagent)\b[^>\n]{0,300}>"
)
# A host's notice holds a report in one of these.
_REPORT_ELEMENT = (
    r"(?s)<(result|teammate-message|subagent_notification|subagent|prompt-data)\b[^>\n]{0,300}>(.*?)(?:</\1>|$)"
)
_TEST_COMMAND = (
    r"\b(?:pytest|unittest|tox|jest|vitest|rspec|phpunit|ctest"
    r"|(?:npm|pnpm|yarn|bun|go|cargo|make|mvn|gradlew?|dotnet|mix)(?: run)? test)\b|tests?/run"
)
_TEST_RESULT = (
    r"\b\d{1,9} (?:tests? |examples?, )?(?:passed|passing|failed|failing|failures?)\b(?!:)(?: in [\d.]{1,9} ?m?s\b)?"
    r"|^ok\b|^OK$|^PASS\b"
)
_COMMIT_MESSAGE = (
    r"""(?:^|[;&\n] *)(?!echo)(?:\w{1,20} )?git commit (?:[^\n]{0,40}? )?-[aq]{0,2}m """
    r"""(?:"\$\(cat <<-?'?\w{1,20}'?\n([^\n]{1,200})|(["'])([^\n$]{1,200}?)(?:\2|\n))"""
)
_NO_COMMIT = r"(?i)\bfail(?:ed)?\b|\berror\b|fatal|nothing to commit|no changes added|nothing added|background"
_SHELL_WORD = r""""[^"]{0,2000}"|'[^']{0,2000}'|[^\s"';|&<>()]+"""
_FILE_NAME = r"[\w@~./\[\]-]{0,200}[\w\]]\.[A-Za-z][a-z]{0,4}"
_READ = 5000  # Characters of a command, and of each end of its output.
_COMMAND_LENGTH, _ERROR_LENGTH, _OUTPUT_LENGTH = 2000, 1500, 600
_MASKED = 100_000  # Characters: far enough to see where a private key or span begins.
_LINE_LENGTH = 200
_TEST_COMMAND_LENGTH = 60
_CACHED_LINES = 1000  # A session names the same files again and again.

_TODO_STATUSES = {"": TODO_OPEN, "pending": TODO_OPEN, "todo": TODO_OPEN, "blocked": TODO_OPEN,
                  "in_progress": TODO_ACTIVE, "completed": TODO_DONE, "done": TODO_DONE}  # fmt: skip


def quotations(call: ToolCall, with_output: bool) -> list[Part]:
    """Masked and cut to size. A plan and a report are left for the caller to mask, like all that is said."""
    name = call.name.lower()
    if name in _SHELLS:
        return _of_command(call, with_output)
    if name in _PLANNERS and (plan := text_at(call.arguments, "plan")):
        return [Part(log.PROPOSAL, plan)]
    if call.failed:
        # An editor's later lines quote the file.
        error = call.output.strip().partition("\n")[0] if name in _EDITORS else call.output
        used = f"{call.name} {_argument(call, 'file_path', 'path', 'absolute_path', 'url')}"
        error = error.replace("<tool_use_error>", "").replace("</tool_use_error>", "")
        return [Part(log.FAILED_TOOL, _line(used)), Part(log.ERROR, _excerpt(error, _ERROR_LENGTH))]
    return [Part(log.REPORT, _report_of(call))] if name in _DELEGATORS else []


def command_of(call: ToolCall) -> str:
    """Empty for any tool but a shell."""
    return _argument(call, *COMMAND_ARGUMENTS) if call.name.lower() in _SHELLS else ""


def _of_command(call: ToolCall, with_output: bool) -> list[Part]:
    command = command_of(call)
    kept = clip(mask_command(text.normalised(_ends(command, _COMMAND_LENGTH))).strip(), _COMMAND_LENGTH)
    if call.failed:
        return [Part(log.FAILED, kept), Part(log.ERROR, _excerpt(output.error_of(command, call.output), _ERROR_LENGTH))]
    printed = call.output if with_output and call.output and output.may_be_kept(command, call.output) else ""
    return [Part(log.RAN if call.succeeded else log.TRIED, kept), Part(log.OUTPUT, _excerpt(printed, _OUTPUT_LENGTH))]


def _excerpt(printed: str, length: int) -> str:
    return clip(storable(_ends(printed, length)).strip(), length) if printed else ""


def _ends(whole: str, length: int) -> str:
    """More than will be kept, so that a secret which this cuts in half lies in what is left out."""
    has_a_span = len(whole) > length and ("PRIVATE KEY" in whole or "private>" in whole.lower())
    return whole[:_MASKED] if has_a_span else clip(whole, 2 * length)


def _report_of(call: ToolCall) -> str:
    if call.name.lower() == "taskoutput":  # It also gives what a command in the background printed.
        is_an_agents = "_agent</task_type>" in call.output
        return call.output.partition("<output>")[2].rpartition("</output>")[0] if is_an_agents else ""
    has_none = call.output.startswith(_NO_REPORT) or (call.name == "wait" and "ids" not in call.arguments)
    return "" if has_none else re.sub(_AROUND_A_REPORT, "", call.output)


def reports_in(notice: str) -> list[str]:
    if notice.startswith("[Inter-session message]"):
        return [notice.partition("\n")[2]]
    found = re.findall(_REPORT_ELEMENT, notice) if "<" in notice else []
    return [report for _, report in found if not report.lstrip().startswith('{"type":')]  # Such as "idle".


def lines_of(calls: list[ToolCall], cwd: str, root: str) -> list[Part]:
    """Files, commits, the last test result and to-dos. Paths inside `root` are given from there, and others in full."""
    edited: list[str] = []
    read: list[str] = []
    commits: list[str] = []
    todos: dict[str, Todo] = {}
    tests = ""
    for call in calls:
        name = call.name.lower()
        if name in _SHELLS:
            command = command_of(call)[:_READ]
            if call.succeeded or call.failed:
                read += _paths_named(command, os.path.join(cwd, _argument(call, "workdir")))
            if call.succeeded and ("commit" in command or "revert" in command) and "git" in command:
                commits += _commits(command, call.output)
            tests = _test_result(call, command) if runs_tests(command) else tests
        elif call.succeeded and name in (*_EDITORS, *_READERS):
            (edited if name in _EDITORS else read).extend(_paths_given(call, cwd))
        elif call.succeeded:
            _follow_todos(todos, name, call)
    edited = _usable(edited, root)
    return [
        Part(log.EDITED, ", ".join(edited)),
        Part(log.READ, ", ".join(path for path in _usable(read, root) if path not in edited)),
        *(Part(log.COMMIT, commit) for commit in commits),
        Part(log.TESTS, tests),
        *(Part(log.TODO, todo.line) for todo in todos.values()),
    ]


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


def _commits(command: str, printed: str) -> list[str]:
    """Each as it goes on after the word "commit"."""
    made = re.findall(r"(?m)^\[[^]\n]{1,200} ([0-9a-f]{7,40})\] (.*)", f"{printed[:_READ]}\n{printed[-_READ:]}")
    if made:
        return [" " + _line(f"{name}: {subject}") for name, subject in dict.fromkeys(made)]
    # With -q, or through a wrapper that shortens git's output, only the command has the subject.
    quiet = re.search(_COMMIT_MESSAGE, command)
    went_well = not re.search(_NO_COMMIT, f"{printed[:_READ]}\n{printed[-_READ:]}") and "--dry-run" not in command
    return [": " + _line(quiet[1] or quiet[3])] if quiet and went_well else []


def runs_tests(command: str) -> bool:
    likely = any(cue in command for cue in ("test", "tox", "jest", "rspec", "phpunit"))  # Spares compiling the pattern.
    return likely and bool(re.search(_TEST_COMMAND, command))


def _test_result(call: ToolCall, command: str) -> str:
    """Empty unless it succeeded and printed one. Only the counts are kept, because a briefing gives them unasked."""
    results = [line for line in call.output[-_READ:].split("\n") if re.search(_TEST_RESULT, line)]
    results = [line for line in results if " 0 passed; 0 failed" not in line]  # Cargo's empty suites.
    if not (results and call.succeeded and output.may_be_kept(command, call.output)):
        return ""
    counts = ", ".join(re.findall(_TEST_RESULT, results[-1]))
    return f"{_line(counts)} ({one_line(mask_command(command), _TEST_COMMAND_LENGTH)})"


def _follow_todos(todos: dict[str, Todo], name: str, call: ToolCall) -> None:
    """To what the turn's changes come to."""
    earlier = dict(todos)

    def change(key: str, todo: Todo) -> None:
        was_open = key in earlier and earlier[key].status in (TODO_OPEN, TODO_ACTIVE, TODO_FINISHED)
        todos[key] = replace(todo, status=TODO_FINISHED) if was_open and todo.status == TODO_DONE else todo

    if name in _TODO_LISTS:
        todos.clear()
        todos[NEW_LIST] = Todo(NEW_LIST)
        todos.update({key: todo for key, todo in earlier.items() if todo.status in (TODO_DONE, TODO_FINISHED)})
        for item in list_at(call.arguments, "todos") or list_at(call.arguments, "plan"):
            if words := _line(text_at(item, "content") or text_at(item, "step") or text_at(item, "description")):
                change(words, Todo(_todo_status(item), "", words))
    elif name == "taskcreate" and (number := re.search(r"#(\d{1,9})", call.output)):
        change(number[1], Todo(TODO_OPEN, number[1], _line(_argument(call, "subject"))))
    elif name == "taskupdate":
        key = re.sub(r"\W", "", _line(str(call.arguments.get("taskId"))))
        words = _line(_argument(call, "subject")) or earlier.get(key, Todo(TODO_OPEN)).text
        change(key, Todo(_todo_status(call.arguments), key, words))


def _todo_status(item: object) -> str:
    return _TODO_STATUSES.get(text_at(item, "status"), TODO_DROPPED)
