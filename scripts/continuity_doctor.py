#!/usr/bin/env python3
"""Checks the memory's health."""

from __future__ import annotations

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

from agent_memory.fronts.arguments import Command
from agent_memory.fronts.commands.health import doctor
from agent_memory.fronts.running import run_script

COMMAND = Command(
    "continuity_doctor.py",
    "[--fix]",
    "Prints each finding with its remedy, and exits 0, 1 or 2 for healthy, warning or critical.",
    "--workspace ~/project --json",
)

if __name__ == "__main__":
    run_script(COMMAND, doctor)
