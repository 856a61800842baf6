"""An acknowledged write is on the disk, and not only in the system's cache."""

import os
import subprocess
import sys

import pytest

from conftest import ROOT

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
