"""What tool calls show: their commits, and paths that are cited alike on every system."""

import os

import pytest

from agent_memory.recall.ground import stays_inside
from agent_memory.sessions import log
from agent_memory.sessions.acts import lines_of
from agent_memory.sessions.events import ToolCall
from conftest import WINDOWS, windows_only
from replay import ClaudeCode, session_logs


def test_an_edited_file_is_logged_with_forward_slashes_and_found_by_its_path(user):
    path = user.workspace / "src" / "pay.py"
    ClaudeCode(user).say("Fix invoice rounding", "Rounded.", [("Edit", {"file_path": str(path)}, "ok")])
    assert "edited src/pay.py" in session_logs(user)
    assert user.found("rounding", "--file", os.path.join("src", "pay.py"))


def test_a_note_that_names_a_file_as_the_system_does_goes_stale_with_it(user):
    for folder in ("src", "old"):
        (user.workspace / folder).mkdir()
        (user.workspace / folder / "pay.py").write_text("cents = 1\n")
    user.save("Rounding", f"The quokka rule is in {os.path.join('src', 'pay.py')}.")
    (user.workspace / "src/pay.py").write_text("cents = 2\n")
    assert "src/pay.py" in str(user.json("search", "quokka")[0]["stale"])
    assert user.found("quokka", "--file", "src/pay.py") and not user.found("quokka", "--file", "old/pay.py")


@windows_only
@pytest.mark.parametrize(
    ("tool", "argument", "cited"),
    [
        ("Read", r"c:\Work\App\src\Pay.py", "src/Pay.py"),
        ("Read", "C:/work/app/src/pay.py", "src/pay.py"),
        ("Read", r"D:\work\app\pay.py", "D:/work/app/pay.py"),
        ("Read", r"C:\work\apple\pay.py", "C:/work/apple/pay.py"),
        ("PowerShell", r"Get-Content .\src\pay.py", "src/pay.py"),
        ("PowerShell", r"Get-Content 'C:\work\app\src\pay.py'", "src/pay.py"),
        ("Bash", "cd /c/work/app/src && cat pay.py", "src/pay.py"),
    ],
)
def test_every_spelling_of_a_windows_path_is_cited_from_the_projects_top(tool, argument, cited):
    call = ToolCall(tool, {"file_path": argument, "command": argument}, "ok", succeeded=True)
    assert log.Part(log.READ, cited) in lines_of([call], r"C:\work\app", r"C:\work\app")


def test_a_synced_note_cannot_name_a_file_outside_the_project():
    outside = ["/etc/passwd", "../pay.py", *([r"\pay.py", "D:pay.py", r"\\server\share\pay.py"] if WINDOWS else [])]
    assert stays_inside("src/pay.py") and list(filter(stays_inside, outside)) == []


@pytest.mark.parametrize(
    ("command", "output", "commits"),
    [
        ("git commit -q -m 'Round half up'", "", ["commit: Round half up"]),
        ('git add . && git commit -qam "Round half up\n\nFloats drift."', "", ["commit: Round half up"]),
        ("terse git commit -m \"$(cat <<'EOF'\nRound half up\n\nWhy.\nEOF\n)\"", "ok", ["commit: Round half up"]),
        ("terse git commit -m 'Round half up'", "FAILED: git commit", []),
        ("git commit -m 'Round half up' || true", "nothing to commit, working tree clean", []),
        ("git commit --dry-run -m 'Round half up'", "On branch main", []),
        ("echo git commit -m 'Round half up'", "git commit -m Round half up", []),
    ],
)
def test_a_commit_whose_output_is_cut_is_known_by_its_command(command, output, commits):
    call = ToolCall("Bash", {"command": command}, output, succeeded=True)
    assert [f"commit{part.text}" for part in lines_of([call], "/app", "/app") if part.label == log.COMMIT] == commits
