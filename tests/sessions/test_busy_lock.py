"""While another process holds the store's lock, what a hook was told waits in a file."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from conftest import MAIN, holders, posix_only
from replay import EDIT, ClaudeCode, Codex, Gemini, OpenClaw, session_logs

pytestmark = pytest.mark.xdist_group("waiting")  # In one worker, so that the others keep the cores busy.

# Once the tombstone is written, the system refuses one lock for an hour. The purge is then erasing the copies.
LOSES_THE_LOCK = """
import fcntl, os, runpy, sys, time
flock, monotonic = fcntl.flock, time.monotonic
def contended(*given):
    if not os.path.exists("memory/forgotten.jsonl"):
        return flock(*given)
    fcntl.flock, time.monotonic = flock, lambda: monotonic() + 3600
    raise BlockingIOError
fcntl.flock, sys.argv = contended, sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@contextmanager
def busy(user):
    def hook(host, payload, **options):
        done = user.run("hook", host, stdin=json.dumps(payload), **options)
        assert done.returncode == 0 and "unexpected" not in done.stderr
        return json.loads(done.stdout)

    with user.busy():
        user.hook = hook
        yield
        del user.hook


def asked(user):
    return re.findall(r"\*\*User:\*\* (.*)", session_logs(user))


# A turn waits in one of two forms: as a place in a transcript, or as OpenClaw's messages.
@pytest.mark.parametrize("make", [ClaudeCode, OpenClaw])
def test_whole_turns_wait_and_are_kept_once_in_order(user, make):
    host = make(user)
    host.say("Order new shelves", "Ordered.")
    with busy(user):
        host.say("Paint the hall", "Painted it green.", [EDIT])
        host.say("Sweep the yard", "Swept the leaves.")
    host.say("Lock the gate", "Locked.")
    assert asked(user) == ["Order new shelves", "Paint the hall", "Sweep the yard", "Lock the gate"]
    logs = session_logs(user)
    assert [logs.count(text) for text in ("Painted it green.", "Swept the leaves.", "src/pay.py")] == [1, 1, 1]


@pytest.mark.parametrize("make", [Gemini, OpenClaw])
def test_a_command_takes_up_the_last_turn_of_a_session_that_is_over(user, make):
    user.save("Shelves", "The oak shelves come from the sawmill in Aveiro.")
    host = make(user)
    with busy(user):
        assert "Aveiro" in host.say("Order more oak shelves from the sawmill", "Ordered twelve.")
        assert user.found("Aveiro")
    assert user.found("twelve") and asked(user) == ["Order more oak shelves from the sawmill"]


def test_a_prompt_that_waited_is_known_after_a_crash(user):
    host = Codex(user)
    host.say("Order new shelves", "Ordered.")
    with busy(user):
        host.ask("Paint the hall in quokka brown")
    assert "quokka brown" in Codex(user).opening


def test_a_subagents_result_waits_too(user):
    host = ClaudeCode(user)
    host.ask("Audit the billing code")
    host.send("SubagentStart", agent_id="a1", agent_type="Explore")
    with busy(user):
        host.send("SubagentStop", agent_id="a1", agent_type="Explore", last_assistant_message="Refunds round twice.")
    assert "Refunds round twice." in user("state")


@pytest.mark.parametrize("make", [Codex, OpenClaw])
def test_a_turn_that_may_not_be_captured_does_not_wait_on_disk(user, make):
    host = make(user)
    host.say("Order new shelves", "Ordered.")
    user("settings", "autoExtract", "false")
    with busy(user):
        host.say("Open the quokka vault", "The quokka vault is open.")
        assert holders(user.workspace, "quokka") == []
    user("settings", "autoExtract", "true")
    host.say("Lock the gate", "Locked.")
    assert holders(user.workspace, "quokka") == [] and asked(user) == ["Order new shelves", "Lock the gate"]


def test_a_purge_reaches_a_copy_that_still_waits(user):
    text = "The quokka vault opens with the blue brass key."
    saved, host = user.save("Vault", text), Codex(user)
    with busy(user):
        host.say("How does it open?", text)
    user("forget", saved["id"], "--purge")
    assert holders(user.workspace, "quokka") == [] and asked(user) == ["How does it open?"]


@posix_only("flock")
def test_a_purge_that_loses_the_lock_keeps_the_item_and_can_be_run_again(user):
    host = ClaudeCode(user)
    host.ask("Why is the export short?")
    saved = user.save("Short export", "The quokka exporter drops rows.")
    host.answer("Why is the export short?", "The quokka exporter drops rows.")
    argv = [sys.executable, "-c", LOSES_THE_LOCK, MAIN, "forget", saved["id"], "--purge"]
    done = subprocess.run(argv, env=user.env, cwd=user.workspace, capture_output=True, text=True)
    assert done.returncode == 1 and "holds the lock" in done.stderr and (user.store / saved["file"]).exists()
    assert "quokka" in session_logs(user)
    user("forget", saved["id"], "--purge")
    assert holders(user.workspace, "quokka") == []
