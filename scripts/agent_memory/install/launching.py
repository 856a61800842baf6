"""How a host starts us, and the files that we hand it.

A launcher in the host's own folder says so if agent-memory has moved.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys

from ..errors import Failure
from ..hosts.adapter import FOLDER
from ..store import files

_HERE = os.path.dirname(os.path.abspath(__file__))
PACKAGE = os.path.dirname(_HERE)
MAIN = os.path.join(PACKAGE, "__main__.py")
ON_WINDOWS = sys.platform == "win32"
FILE = "launch.py" if ON_WINDOWS else "launch.sh"
# On Windows a virtual environment's python.exe only passes its command line on, and misreads the quotes in ours.
_INTERPRETER = getattr(sys, "_base_executable", sys.executable) if ON_WINDOWS else sys.executable
# Without the user's variables and site packages, which could break us and are slow to load.
PYTHON = (_INTERPRETER, "-I", "-S", "-X", "utf8")

_GONE = '{"systemMessage": "agent-memory did not start; run memory-hook install again"}'
# Given a script that is missing, Python exits 2, on which some hosts block the prompt. This way it exits 1.
_RUN_THE_LAUNCHER = "import sys; exec(open(sys.argv.pop(1), 'rb').read())"
_EXPANDED_IN_QUOTES = r"[$`%“”„]"

_CLONE = os.path.dirname(os.path.dirname(PACKAGE))
_TOP_PAGES = ("SKILL.md", "README.md", "ARCHITECTURE.md", "CHANGELOG.md")  # The docs link to them.


def launcher(name: str = FILE) -> bytes:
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


def packaged(*names: str) -> bytes:
    return files.read_bytes(os.path.join(PACKAGE, *names))


def command_line(*words: str) -> str:
    """A command of ours for the user to run. A clone's is not on the PATH."""
    script = os.path.join(_CLONE, "memory_hook.sh")
    if shutil.which("memory-hook") or not os.path.isfile(script):
        start = ["memory-hook"]
    elif ON_WINDOWS:
        start = ["python", PACKAGE]
    else:
        start = ["./memory_hook.sh" if os.getcwd() == _CLONE else script]
    return subprocess.list2cmdline([*start, *words]) if ON_WINDOWS else shlex.join([*start, *words])


def skill() -> dict[str, bytes]:
    """Its commands start as they do in a clone."""
    starters = {"memory_hook.sh": launcher("launch.sh")}
    if ON_WINDOWS:
        starters["scripts/agent_memory/__main__.py"] = launcher()
    for root in (os.path.join(PACKAGE, "skill"), _CLONE):
        if os.path.isfile(os.path.join(root, "SKILL.md")):
            return {**_manual(root), **starters}
    raise Failure("this copy of agent-memory has no SKILL.md; copy the whole folder, or install it with pip")


def _manual(root: str) -> dict[str, bytes]:
    docs = [f"docs/{name}" for name in files.names_in(os.path.join(root, "docs")) if name.endswith((".md", ".png"))]
    paths = {name: os.path.join(root, name) for name in (*_TOP_PAGES, *docs)}
    return {name: files.read_bytes(path) for name, path in paths.items() if os.path.isfile(path)}
