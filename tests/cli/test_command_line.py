import json
import os
import re
import subprocess
import sys

import pytest

from agent_memory.cli.commands import FOLDERS, overview
from conftest import HOOK, MAIN, ROOT, posix_only

SCRIPTS = sorted(path.name for path in (ROOT / "scripts").glob("*.*"))


@pytest.mark.parametrize("name", [*FOLDERS, *SCRIPTS])
def test_every_help_has_an_example(user, name):
    assert "\nExample: " in user(name, "--help")


def test_help_lists_each_command_once_under_a_purpose_with_the_everyday_ones_first(user):
    printed = user("help")
    _, everyday, *_ = printed.split("\n\n")
    assert re.findall(r"(?m)^  (\S+)", everyday) == ["before-task", "after-task", "search", "remember", "checkpoint"]
    assert everyday.startswith("Every day:\n")
    assert sorted(re.findall(r"(?m)^  (\S+)", printed)) == sorted(FOLDERS)
    assert [line for line in printed.splitlines() if len(line) > 80] == []


def test_help_leaves_out_a_group_with_no_available_command():
    assert re.findall(r"(?m)^(.+):$", overview("/mc", ["state", "search"])) == ["Every day", "Manage the work state"]


@pytest.mark.parametrize(
    "words",
    [["frobnicate"], ["search"], ["search", "x", "--top", "many"], ["search", "x", "--bogus"], ["forget", "a", "b"]],
)
def test_a_usage_error_exits_2_and_points_to_the_help(user, words):
    assert "help" in user.fails(*words, code=2)


def test_options_may_come_before_the_command(user):
    user("--workspace", user.workspace, "--agent-id", "build", "after-task", "Docker cache")
    assert len(json.loads(user("--json", "--agent-id", "build", "search", "docker"))) == 1
    assert len(json.loads(user("--json", "--agent-id", "build", "--top", "1", "search", "docker"))) == 1
    assert user("--json", "help", "search").startswith("Usage: memory-hook search")
    assert "unknown command 'serach'" in user.fails("--agent-id=build", "serach", "release", "note", code=2)


@posix_only("symbolic links")
@pytest.mark.parametrize("target", [HOOK, ROOT / "memory-hook.sh", *(ROOT / "scripts" / name for name in SCRIPTS)])
def test_every_entry_point_runs_through_a_symlink(user, target):
    link = user.workspace / "link"
    link.symlink_to(target)
    argv = [user.env["MEMORY_PYTHON"]] * (target.suffix == ".py") + [str(link), "--help"]
    assert b"Usage" in subprocess.check_output(argv, env=user.env, cwd="/")


@pytest.mark.parametrize("words", [["bm25_search.py", "--search"], ["memory-indexer.py", "search"]])
def test_the_search_scripts_keep_their_flags_and_fields(user, words):
    for number in range(4):
        user.save(f"Docker cache {number}")
    user.save("Docker cache, shared", "", "--shared", "--agent-id", "ops")
    hits = json.loads(user(*words, "docker", "cache", "--json"))
    assert len(hits) == 3 and set(hits[0]) >= set("id file summary bm25 combined weight shared tags".split())
    assert len(json.loads(user(*words, "docker", "--top", 9, "--no-shared", "--json"))) == 4
    assert len(json.loads(user(*words, "docker", "--agent-id", "ops", "--json"))) == 1


def test_wal_snapshot_builds_and_reports(user):
    user.save("Docker cache")
    assert "last_build: never" in user("wal-snapshot.sh", "status")
    user("wal-snapshot.sh", "index-only")
    assert (user.store / "index.json").exists() and not (user.store / "summaries").exists()
    user("wal-snapshot.sh", now="2030-01-01")
    assert (user.store / "summaries").exists() and "last_build: 2030" in user("wal-snapshot.sh", "status")


def test_the_mode_variable_overrides_the_first_argument(user):
    user("ignored", "Docker cache", env={"MEMORY_HOOK_MODE": "after-task"})
    assert user.found("docker")


@pytest.mark.parametrize("text", ["-h is short for help", "--next --done is wrong", "-5", "--a=b c"])
def test_text_that_starts_with_a_dash_stays_text(user, text):
    assert user.json("checkpoint", "--step", text, f"--next={text}", "--objective", "--done")["step"] == text
    state = user.json("state")
    assert (state["next"], state["objective"], state["status"]) == (text, "--done", "open")
    user("note", "--json", "--", text, "--top")
    assert f"{text} --top" in user("context")


def test_a_reader_that_has_had_enough_is_no_error(user):
    user.save("Docker cache")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(user.argv("search", "docker"), env=user.env, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_text_and_paths_survive_a_start_without_utf8_mode(user):
    """As pip's `memory-hook` starts. Windows then has a legacy code page."""
    folder, text = user.workspace / "Đà Nẵng 東京", "Phở costs 9 € in 東京 🎉"
    folder.mkdir()

    def run(*words, stdin=""):
        argv, env = [sys.executable, MAIN.parent, *words], {**user.env, "WORKSPACE_ROOT": str(folder)}
        done = subprocess.run(argv, input=stdin.encode(), env=env, cwd=folder, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    assert str(folder) in run("after-task", "Trip to 東京", "-", stdin=text)
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(folder), "prompt": "Book 京都 next"}
    run("hook", "codex", stdin=json.dumps(prompt, ensure_ascii=False))
    run("hook", "codex", stdin=json.dumps({**prompt, "hook_event_name": "Stop", "last_assistant_message": "Booked."}))
    run("build")
    assert text in run("before-task", "東京") and "Book 京都 next" in run("state")
