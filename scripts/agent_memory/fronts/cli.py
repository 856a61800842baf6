"""memory-hook: picks the command and imports only that."""

from __future__ import annotations

import gc
import os

from .. import __version__
from .command_table import COMMANDS, handler_of, overview
from .running import emit, run, typed_arguments

PROGRAM = "memory-hook"


def main() -> None:
    gc.set_threshold(100_000)  # A short process gains nothing from collecting cycles.
    code = _dispatch(typed_arguments())
    os._exit(code)  # Everything is flushed and closed, and tearing the interpreter down takes time.


def _dispatch(argv: list[str]) -> int:
    while len(argv) > 1 and argv[0].partition("=")[0] in ("--workspace", "--agent-id", "--json"):
        size = 2 if argv[0] in ("--workspace", "--agent-id") else 1
        at = next((n for n in range(size, len(argv)) if argv[n] in COMMANDS), None)
        argv = [argv[at], *argv[:at], *argv[at + 1 :]] if at else argv[size:]
    name, *rest = argv or ["help"]
    if name == "hook" and not {"--help", "-h"} & set(rest):
        from .hook import answer_hook

        return answer_hook(rest)
    name = os.environ.get("MEMORY_HOOK_MODE") or name
    if name in ("--version", "version"):
        emit(f"agent-memory {__version__}")
    elif name in ("help", "--help", "-h"):
        emit(COMMANDS[rest[0]].help(PROGRAM) if rest and rest[0] in COMMANDS else overview(PROGRAM, list(COMMANDS)))
    elif name == "hook":
        emit(COMMANDS[name].help(PROGRAM))
    elif name in COMMANDS:
        return run(COMMANDS[name], handler_of(COMMANDS[name]), rest, PROGRAM)
    else:
        emit(f"{PROGRAM}: unknown command {name!r}; `{PROGRAM} help` lists them", error=True)
        return 2
    return 0
