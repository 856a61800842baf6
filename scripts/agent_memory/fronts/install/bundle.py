"""The files that we hand to a host, from a clone or from an installed wheel."""

from __future__ import annotations

import os
import shlex
import shutil
import sys

from ...errors import Failure
from ...store import files

_HERE = os.path.dirname(os.path.abspath(__file__))
_PACKAGE = os.path.dirname(os.path.dirname(_HERE))
MAIN = os.path.join(_PACKAGE, "__main__.py")


def data(name: str) -> bytes:
    return files.read_bytes(os.path.join(_HERE, name))


def launcher() -> bytes:
    """`sys.executable` is the real interpreter even when a version manager's shim started it."""
    places = f"python={shlex.quote(sys.executable)} main={shlex.quote(MAIN)}"
    return data("launch.sh").replace(b"python='' main=''", os.fsencode(places))


def command_line(*words: str) -> str:
    """A command of ours for the user to run. A clone's is not on the PATH."""
    script = os.path.join(os.path.dirname(os.path.dirname(_PACKAGE)), "memory_hook.sh")
    if shutil.which("memory-hook") or not os.path.isfile(script):
        script = "memory-hook"
    elif os.path.dirname(script) == os.getcwd():
        script = "./memory_hook.sh"
    return shlex.join([script, *words])


def skill() -> dict[str, bytes]:
    for root in (os.path.join(_PACKAGE, "skill"), os.path.dirname(os.path.dirname(_PACKAGE))):
        if os.path.isfile(os.path.join(root, "SKILL.md")):
            pages = [f"docs/{name}" for name in files.names_in(os.path.join(root, "docs")) if name.endswith(".md")]
            texts = {name: files.read_bytes(os.path.join(root, name)) for name in ("SKILL.md", *pages)}
            return {**texts, "memory_hook.sh": launcher()}
    raise Failure("this copy of agent-memory has no SKILL.md; copy the whole folder, or install it with pip")
