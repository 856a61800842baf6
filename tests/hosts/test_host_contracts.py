"""What every host relies on: the reply's shape, and hooks that leave nothing behind."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import past
from agent_memory.cli.commands import FOLDERS
from conftest import ROOT, holders, posix_only, repository, snapshot

PROMPT_EVENTS = {"claude-code": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini": "BeforeAgent"}
QUESTION = "Which port does the staging proxy listen on?"
NOTE = "The staging proxy listens on port 48213"


def event(name, **fields):
    return {"hook_event_name": name, "session_id": "s1", **fields}


def whole_session():
    """For Codex, whose payloads need no transcript."""
    return [
        event("SessionStart", source="startup"),
        event("UserPromptSubmit", prompt="Migrate the quokka tables to the new schema"),
        event("Stop", last_assistant_message="I moved one table. Next: move the other."),
        event("PreCompact"),
        event("PostCompact"),
        event("SessionEnd", reason="other"),
    ]


@pytest.mark.parametrize("host", PROMPT_EVENTS)
def test_coding_agents_get_their_context_in_the_field_that_they_read(user, host):
    user("note", NOTE)
    user("checkpoint", "--objective", "Move the ledger")
    for name, fields, expected in (
        ("SessionStart", {"source": "startup"}, "Move the ledger"),
        (PROMPT_EVENTS[host], {"prompt": QUESTION}, "48213"),
    ):
        reply = user.hook(host, event(name, **fields))
        assert expected in reply["hookSpecificOutput"].pop("additionalContext")
        assert reply == {"hookSpecificOutput": {"hookEventName": name}}
    assert user.hook(host, event("SessionEnd")) == {}


def test_openclaw_gets_its_context_in_the_field_that_it_reads(user):
    user("note", NOTE)
    reply = user.hook("openclaw", {"hook": "before_prompt_build", "event": {"prompt": QUESTION}, "ctx": {}})
    assert list(reply) == ["prependContext"] and "48213" in reply["prependContext"]


def test_gemini_gets_the_state_again_on_the_first_prompt_after_clear(user):
    user("checkpoint", "--objective", "Move the ledger")
    user.hook("gemini", event("SessionStart", source="clear"))
    assert "Move the ledger" in json.dumps(user.hook("gemini", event("BeforeAgent", prompt="ok")))
    assert user.hook("gemini", event("BeforeAgent", prompt="ok")) == {}


@pytest.mark.parametrize(("trigger", "restored"), [("manual", True), ("auto", False)])
def test_gemini_gets_the_objective_back_after_compress_but_not_before_every_model_call(user, trigger, restored):
    task = "Migrate the quokka tables to the new schema"
    user.hook("gemini", event("BeforeAgent", prompt=task))
    user.hook("gemini", event("AfterAgent", prompt=task, prompt_response="Next: move the other table."))
    assert user.hook("gemini", event("PreCompress", trigger=trigger)) == {}
    assert ("quokka" in str(user.hook("gemini", event("BeforeAgent", prompt="ok")))) is restored


WITHOUT_SOCKETS = """
import os, runpy, sys
sys.addaudithook(lambda name, _: name.startswith("socket.") and os._exit(99))
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def test_every_command_works_without_sockets(user, tmp_path):
    first, second = (user.save(title, "On the ledger.")["id"] for title in ("Plan", "Move"))
    user("checkpoint", "--objective", "First")
    user("clear")
    arguments = {
        "before-task": ["ledger"], "after-task": ["Done"], "search": ["ledger"], "recall": ["ledger"], "show": [first],
        "checkpoint": ["--objective", "Go"], "restore": ["1"], "note": ["x"], "remember": ["People", "Mira"],
        "forget": [user.save("Wrong")["id"]], "dag-link": [first, second], "install": ["gemini"],
        "uninstall": ["gemini"], "hook": ["codex"],
        "migrate": ["--from", "openclaw", "--to", "copaw", "--src", user.workspace, "--dst", tmp_path / "copy"],
    }  # fmt: skip
    runs = [(name, "") for name in FOLDERS if name != "hook"] + [("hook", json.dumps(each)) for each in whole_session()]
    for name, stdin in runs:
        argv = [sys.executable, "-c", WITHOUT_SOCKETS, ROOT / "scripts/agent_memory/__main__.py", name]
        done = subprocess.run(
            argv + arguments.get(name, []), input=stdin, env=user.env, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0 and not (name == "hook" and done.stderr), (name, done.stdout, done.stderr)


@posix_only("/proc")
@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="needs /proc")
def test_no_process_outlives_two_hundred_hooks(user):
    """A survivor is known by its working directory, even after it has left our process group."""

    def survivors():
        found = []
        for path in Path("/proc").glob("[0-9]*"):
            try:
                found += [path.name] * (os.readlink(path / "cwd") == str(user.workspace.resolve()))
            except OSError:
                continue
        return found

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=user.workspace) as decoy:
        assert survivors() == [str(decoy.pid)]
    for payload in (whole_session() * 34)[:200]:
        user.hook("codex", payload)
    assert survivors() == []


@posix_only("sh")
def test_installed_hooks_save_under_plain_sh_with_no_other_program_and_spaces_in_every_path(user, tmp_path):
    home = tmp_path / "Jo O'Neil's home"
    user("install", "codex", env={"HOME": home})
    hooks = json.loads((home / ".codex/hooks.json").read_text())["hooks"]
    env = {"HOME": str(home), "PATH": str(tmp_path / "empty"), "WORKSPACE_ROOT": str(user.workspace)}
    for payload in whole_session():
        command = hooks[payload["hook_event_name"]][0]["hooks"][0]["command"]
        done = subprocess.run(
            ["/bin/sh", "-c", command], input=json.dumps(payload), env=env, cwd=home, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
    assert "quokka" in user("state")


def test_a_session_changes_nothing_outside_the_store(user):
    del user.env["WORKSPACE_ROOT"]
    repository(user.workspace)
    inner = user.workspace / "src"
    inner.mkdir()
    before = sorted(user.workspace.rglob("*")), snapshot(user.workspace)
    for payload in whole_session():
        user.hook("codex", {**payload, "cwd": str(inner)}, cwd=inner)
    assert "quokka" in user("state")
    assert (sorted(user.workspace.rglob("*")), snapshot(user.workspace)) == before
    assert os.listdir(user.home) == [".agent-memory"]


@pytest.mark.parametrize("says_so", [True, False])
def test_a_claude_code_run_that_is_not_saved_recalls_and_leaves_nothing(user, says_so):
    user("note", "The staging proxy listens on port 48213")
    user.env["CLAUDE_CODE_STARTER_SAVES_NOTHING"] = "1" if says_so else ""
    host = past.ClaudeCode(user)
    host.transcript.unlink()
    host.send("SessionStart", source="startup")
    assert "48213" in host.ask("Which port does the staging proxy of the gerbil project listen on?")
    host.stop("The gerbil proxy is on 48213.")
    host.send("SessionEnd", reason="other")
    assert holders(user.workspace, "gerbil") == []


@pytest.mark.parametrize("kind", [past.ClaudeCode, past.Gemini])
def test_memory_dense_with_emoji_stays_under_the_hosts_cap(user, kind):
    facts = "".join(f"- {'🦜' * 60} parrot {number}\n" for number in range(300))
    (user.workspace / "MEMORY.md").write_text(f"# Birds\n{facts}", encoding="utf-8")
    text = kind(user).send("SessionStart", source="startup")
    assert 9000 < len(text.encode("utf-16-le")) / 2 <= 9500 and text.endswith("</agent-memory>")
