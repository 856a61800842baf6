#!/usr/bin/env python3
"""Writes every daily and weekly summary that is missing or out of date, or prints one."""

from __future__ import annotations

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

from agent_memory.fronts.arguments import Arguments, Command
from agent_memory.fronts.commands.overview import summary
from agent_memory.fronts.running import Reply, run_script
from agent_memory.store.memory import Memory
from agent_memory.upkeep.build import write_summaries

COMMAND = Command(
    "summarize.py",
    "[daily|weekly] [DATE|YYYY-Www]",
    "Catches up on summaries and tags.md. Given a day or week, it then prints that summary.",
    "weekly 2026-W10",
)


def run(memory: Memory, given: Arguments) -> Reply:
    written = write_summaries(memory)
    if given.words:
        return summary(memory, given)
    return Reply({"written": written}, "\n".join(written) or "Nothing to write.")


if __name__ == "__main__":
    run_script(COMMAND, run)
