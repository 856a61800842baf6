"""How a host starts us: through a launcher in its own folder, which says so if agent-memory has moved."""

from __future__ import annotations

import os
import re
import shlex
import sys

from ...errors import Failure
from ...hosts.adapter import FOLDER
from ...store import files

_HERE = os.path.dirname(os.path.abspath(__file__))
PACKAGE = os.path.dirname(os.path.dirname(_HERE))
MAIN = os.path.join(PACKAGE, "__main__.py")
ON_WINDOWS = sys.platform == "win32"
FILE = "launch.py" if ON_WINDOWS else "launch.sh"
# On Windows a virtual environment's python.exe only passes its command line on, and misreads the quotes in ours.
_INTERPRETER = getattr(sys, "_base_executable", sys.executable) if ON_WINDOWS else sys.executable
PYTHON = (_INTERPRETER, "-I", "-S", "-X", "utf8")

_GONE = '{"systemMessage": "agent-memory did not start; run memory-hook install again"}'
# Given a script that is missing, Python exits 2, on which some hosts block the prompt. This way it exits 1.
_RUN_THE_LAUNCHER = "import sys; exec(open(sys.argv.pop(1), 'rb').read())"
_EXPANDED_IN_QUOTES = r"[$`%“”„]"


def script(name: str = FILE) -> bytes:
    """`sys.executable` is the real interpreter even when a version manager's shim started it."""
    template = files.read_bytes(os.path.join(_HERE, name))
    if name.endswith(".py"):
        return template.replace(b'MAIN = ""', f"MAIN = {MAIN!a}".encode())
    places = f"python={shlex.quote(sys.executable)} main={shlex.quote(MAIN)}"
    return template.replace(b"python='' main=''", os.fsencode(places))


def argv(home: str, *words: str) -> list[str]:
    """For a host that starts a program with no shell. `home` is the host's folder."""
    launcher = os.path.join(home, FOLDER, FILE).replace(os.sep, "/")
    return [*PYTHON, "-c", _RUN_THE_LAUNCHER, launcher, *words] if ON_WINDOWS else ["/bin/sh", launcher, *words]


def hook_command(home: str, host: str) -> str:
    words = argv(home, "hook", host)
    return in_any_windows_shell(words) if ON_WINDOWS else f"{shlex.join(words)} || echo '{_GONE}'"


def in_any_windows_shell(words: list[str]) -> str:
    """Hosts use cmd, PowerShell or Git Bash. To PowerShell a line that starts with a quote is text, not a command."""
    for word in words:
        if found := re.search(_EXPANDED_IN_QUOTES, word):
            raise Failure(f"a Windows shell would misread the {found[0]} in {word}; move it to a folder without one")
    program, *rest = (word.replace("\\", "/") for word in words)
    return " ".join([program[:2] + _quoted(program[2:]), *map(_quoted, rest)])


def _quoted(word: str) -> str:
    return word if re.fullmatch(r"[\w./:-]+", word) else f'"{word}"'
