#!/usr/bin/env python3
"""Ranked search of the memory, or a build of its index."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

from agent_memory.cli.commands import Arguments, Command, Reply, UsageError
from agent_memory.cli.running import run_script
from agent_memory.search.commands import search
from agent_memory.store.commands import build_index
from agent_memory.store.context import Context

COMMAND = Command(
    "bm25_search.py",
    "[WORD...] [--build] [--search] [--top N] [--no-shared]",
    "With --search, lists the best 3 notes for the words. With --build, checks the index and writes index.json.",
    "--search docker cache --top 5 --json",
)


def run(context: Context, given: Arguments) -> Reply:
    if given.has("build"):
        built = build_index(context)
        if not given.has("search"):
            return built
    if not (given.has("search") and given.words):
        raise UsageError("pass --search WORD... or --build")
    return search(context, given, default_top=3)


if __name__ == "__main__":
    run_script(COMMAND, run)
