"""The alarm interrupts whatever runs."""

import subprocess
import sys

import pytest

from conftest import ROOT

pytestmark = pytest.mark.xdist_group("waiting")  # In one worker, so that the others keep the cores busy.

PROGRAM = """
import os, re, sys, time
sys.path.insert(0, sys.argv[1])
from agent_memory.store.alarm import Overdue, set_alarm
def say(word):
    os.write(1, word.encode() + b" ")
try:
    set_alarm(0.5)
    exec(sys.argv[2])
except Overdue:
    say("overdue")
os._exit(0)
"""


@pytest.mark.parametrize(
    ("work", "said"),
    [
        ("while True: pass", ["overdue"]),
        ("re.match('(a+)+b', 'a' * 60)", ["overdue"]),
        ("set_alarm(0); time.sleep(1); say('done')", ["done"]),
        ("set_alarm(600); time.sleep(1); say('done')", ["done"]),
    ],
    ids=["loop", "pattern", "turned off", "set again"],
)
def test_when_it_rings(work, said):
    argv = [sys.executable, "-c", PROGRAM, ROOT / "scripts", work]
    assert subprocess.run(argv, capture_output=True, text=True, timeout=60, check=True).stdout.split() == said
