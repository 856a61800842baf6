#!/usr/bin/env python3
"""Writes every daily and weekly summary that is missing or out of date, or prints one."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

from agent_memory.cli.commands import Arguments, Command, Reply
from agent_memory.cli.running import run_script
from agent_memory.store.build import write_summaries
from agent_memory.store.context import Context
from agent_memory.summaries.commands import summary

COMMAND = Command(
    "summarize.py",
    "[daily|weekly] [DATE|YYYY-Www]",
    "Catches up on summaries and tags.md. Given a day or week, it then prints that summary.",
    "weekly 2026-W10",
)


def run(context: Context, given: Arguments) -> Reply:
    written = write_summaries(context)
    if given.words:
        return summary(context, given)
    return Reply({"written": written}, "\n".join(written) or "Nothing to write.")


if __name__ == "__main__":
    run_script(COMMAND, run)
