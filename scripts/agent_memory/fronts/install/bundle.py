"""The files that we hand to a host, from a clone or from an installed wheel."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess

from ...errors import Failure
from ...store import files
from . import launching
from .launching import ON_WINDOWS, PACKAGE

_CLONE = os.path.dirname(os.path.dirname(PACKAGE))
_TOP_PAGES = ("SKILL.md", "README.md", "ARCHITECTURE.md", "CHANGELOG.md")  # The docs link to them.


def data(*names: str) -> bytes:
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
    starters = {"memory_hook.sh": launching.script("launch.sh")}
    if ON_WINDOWS:
        starters["scripts/agent_memory/__main__.py"] = launching.script()
    for root in (os.path.join(PACKAGE, "skill"), _CLONE):
        if os.path.isfile(os.path.join(root, "SKILL.md")):
            return {**_manual(root), **starters}
    raise Failure("this copy of agent-memory has no SKILL.md; copy the whole folder, or install it with pip")


def _manual(root: str) -> dict[str, bytes]:
    docs = [f"docs/{name}" for name in files.names_in(os.path.join(root, "docs")) if name.endswith((".md", ".png"))]
    paths = {name: os.path.join(root, name) for name in (*_TOP_PAGES, *docs)}
    return {name: files.read_bytes(path) for name, path in paths.items() if os.path.isfile(path)}
