"""A hook waits only for its own session. A turn that misses that lock is left for the next hook."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from conftest import MAIN, holders, posix_only
from replay import EDIT, ClaudeCode, Codex, OpenClaw, session_logs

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


def asked(user):
    return re.findall(r"\*\*User:\*\* (.*)", session_logs(user))


@contextmanager
def session_held(user):
    def hook(host, payload, **options):
        done = user.run("hook", host, stdin=json.dumps(payload), **options)
        assert done.returncode == 0 and "holds the lock" in done.stderr
        return json.loads(done.stdout)

    with user.busy(next(user.store.glob("sessions/*/*")).name):
        user.hook = hook
        yield
        del user.hook


@pytest.mark.parametrize("make", [ClaudeCode, OpenClaw])
def test_whole_sessions_are_captured_while_the_store_is_locked(user, make):
    user.save("Shelves", "The oak shelves come from the sawmill in Aveiro.", now="2026-03-02T09:00")
    with user.busy():
        host = make(user)
        assert "Aveiro" in host.say("Order more oak shelves from the sawmill", "TODO: paint them. #shop", [EDIT])
        assert "paint them" in host.reset() + host.ask("continue")
    assert asked(user) == ["Order more oak shelves from the sawmill"] and not (user.store / ".local/waiting").exists()


def test_a_turn_ends_without_a_fault_while_another_session_writes_the_mirror(user):
    first, second = ClaudeCode(user), Codex(user)
    first.say("Order new oak shelves", "Ordered.", [EDIT])
    with user.busy("mirror"):
        second.say("Paint the hall brown", "Painted it.", [EDIT])
    assert "Paint the hall brown" in user("state") and not (user.home / ".agent-memory/faults.jsonl").exists()
    second.say("Lock the garden gate", "Locked.", [EDIT])
    assert "Lock the garden gate" in (user.store / "CURRENT_STATE.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("make", [Codex, OpenClaw])
def test_a_turn_that_misses_its_sessions_lock_is_kept_by_the_next_hook(user, make):
    user.save("Paint", "The hall paint is quokka brown, from the shop in Aveiro.")
    host = make(user)
    host.say("Order new shelves", "Ordered.")
    with session_held(user):
        assert "Aveiro" in host.say("Paint the hall quokka brown", "Painted it.", [EDIT])
    host.say("Lock the gate", "Locked.")
    assert asked(user) == ["Order new shelves", "Paint the hall quokka brown", "Lock the gate"]
    assert user.json("state")["files"] == ["src/pay.py"]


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
