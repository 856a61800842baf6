#!/usr/bin/env python3
"""Checks the memory's health."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

from agent_memory.cli.commands import Command
from agent_memory.cli.running import run_script
from agent_memory.store.commands import doctor

COMMAND = Command(
    "continuity_doctor.py",
    "[--fix]",
    "Prints each finding with its remedy, and exits 0, 1 or 2 for healthy, warning or critical.",
    "--workspace ~/project --json",
)

if __name__ == "__main__":
    run_script(COMMAND, doctor)
