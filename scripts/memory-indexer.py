#!/usr/bin/env python3
"""Builds the index and index.json, or searches by the combined score."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

from agent_memory.cli.commands import Arguments, Command, Reply, UsageError
from agent_memory.cli.running import run_script
from agent_memory.errors import Failure
from agent_memory.search.commands import search
from agent_memory.store.commands import build_index
from agent_memory.store.context import Context

COMMAND = Command(
    "memory-indexer.py",
    "[WORD...] [--build] [--search] [--top N] [--shared] [--no-shared]",
    "`build` checks the index and writes index.json. `search WORD...` lists the best 3 notes.",
    "search docker cache --top 5",
)


def run(context: Context, given: Arguments) -> Reply:
    action = "search" if given.has("search") else "build" if given.has("build") else ""
    if not action and not given.words:
        raise Failure("nothing to do; pass `build` or `search WORD...`")
    action = action or given.words.pop(0)
    if action == "build":
        return build_index(context)
    if action != "search" or not given.words:
        raise UsageError("pass `build` or `search WORD...`")
    return search(context, given, default_top=3)


if __name__ == "__main__":
    run_script(COMMAND, run)
