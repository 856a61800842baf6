"""An acknowledged write is on the disk, and not only in the system's cache."""

import os
import subprocess
import sys

import pytest

from agent_memory.store import files
from conftest import ROOT, posix_only

# Runs the product unchanged, and reports each sync and rename that it asks of the system.
TRACED = """
import os, runpy, sys
fsync, replace = os.fsync, os.replace
def traced_fsync(descriptor):
    fsync(descriptor)
    os.write(2, f"sync\\t{os.readlink(f'/proc/self/fd/{descriptor}')}\\n".encode())
def traced_replace(source, target):
    replace(source, target)
    os.write(2, f"rename\\t{source}\\t{target}\\n".encode())
os.fsync, os.replace = traced_fsync, traced_replace
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""
TURN = """{"hook": "agent_end", "ctx": {}, "event": {"success": true, "messages": [
    {"role": "user", "content": "Count the quokkas"}, {"role": "assistant", "content": "TODO: weigh them."}]}}"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize(
    "command",
    ["after-task quokka", "note quokka", "remember People quokka", "checkpoint --next quokka", "hook openclaw"],
)
def test_a_file_is_synced_before_it_gets_its_name_and_its_folder_after(user, command):
    argv = [sys.executable, "-c", TRACED, ROOT / "scripts/agent_memory/__main__.py", *command.split()]
    done = subprocess.run(argv, input=TURN, env=user.env, capture_output=True, text=True, check=True)
    calls = [line.split("\t") for line in done.stderr.splitlines()]
    kept = [at for at, call in enumerate(calls) if call[0] == "rename" and "/." not in call[2]]
    assert kept
    for at in kept:
        _, draft, target = calls[at]
        assert calls[at - 1] == ["sync", draft]
        assert calls[at + 1] == ["sync", os.path.dirname(target)]


@posix_only("fcntl")
@pytest.mark.parametrize(("refused", "plain_syncs"), [(False, 0), (True, 2)])
def test_the_full_sync_of_macos_is_used_unless_the_file_system_refuses(tmp_path, monkeypatch, refused, plain_syncs):
    import fcntl

    synced = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 9999 if refused else fcntl.F_GETFD, raising=False)
    monkeypatch.setattr(os, "fsync", synced.append)
    files.write(str(tmp_path / "note.md"), "The quokka rota")
    assert (tmp_path / "note.md").read_text() == "The quokka rota" and len(synced) == plain_syncs
