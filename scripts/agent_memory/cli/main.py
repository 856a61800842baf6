"""memory-hook: picks the command and imports only that."""

from __future__ import annotations

import gc
import os
import sys

from .. import __version__
from .commands import FOLDERS, find, overview
from .running import emit, run, typed_arguments

PROGRAM = "memory-hook"
_COLLECT_AFTER = 100_000  # Allocations. A short process gains nothing from collecting cycles.
_OPTIONS_WITH_VALUE = ("--workspace", "--agent-id")


def main() -> None:
    gc.set_threshold(_COLLECT_AFTER)
    code = _dispatch(typed_arguments())
    if atexit := sys.modules.get("atexit"):  # A temporary copy of a store may wait to be removed.
        atexit._run_exitfuncs()
    os._exit(code)  # Everything is flushed and closed, and tearing the interpreter down takes time.


def _command_first(argv: list[str]) -> list[str]:
    """The common options may come before the command, and its own after them. With no command, they are dropped."""
    at = 0
    while at < len(argv) and argv[at].partition("=")[0] in (*_OPTIONS_WITH_VALUE, "--json"):
        at += 2 if argv[at] in _OPTIONS_WITH_VALUE else 1
    if 0 < at < len(argv) and argv[at].startswith("-") and argv[at] not in ("--help", "-h"):
        at = next((later for later in range(at, len(argv)) if argv[later] in FOLDERS), at)
    options, rest = argv[:at], argv[at:]
    return [rest[0], *options, *rest[1:]] if rest and rest[0] in FOLDERS else rest


def _dispatch(argv: list[str]) -> int:
    name, *rest = _command_first(argv) or ["help"]
    if name == "hook" and not {"--help", "-h"} & set(rest):
        from .hook import answer_hook

        return answer_hook(rest)
    name = os.environ.get("MEMORY_HOOK_MODE") or name
    if name in ("--version", "version"):
        emit(f"agent-memory {__version__}")
    elif name in ("help", "--help", "-h"):
        emit(find(rest[0])[0].help(PROGRAM) if rest and rest[0] in FOLDERS else overview(PROGRAM, list(FOLDERS)))
    elif name == "hook":
        emit(find(name)[0].help(PROGRAM))
    elif name in FOLDERS:
        return run(*find(name), rest, PROGRAM)
    else:
        emit(f"{PROGRAM}: unknown command {name!r}; `{PROGRAM} help` lists them", error=True)
        return 2
    return 0
