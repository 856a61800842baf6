"""What only git itself can tell, since its objects are packed. Starting it is slow, so ask seldom."""

from __future__ import annotations

import os
import subprocess
import sys

from ..errors import Failure
from .git import Checkout

_SECONDS = 2
_MOST_PATHS = 50
_RAW = ("--raw", "--no-abbrev", "--no-renames", "-z")


class Refused(Failure):
    """Git ran, and had no answer."""


def ask(checkout: Checkout, *words: str, seconds: float = _SECONDS) -> bytes:
    if sys.platform == "win32":  # Else a git.exe that came with the project would be the one to run.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    command = ["git", "-C", checkout.top, "-c", "core.fsmonitor=", *words]
    env = {name: text for name, text in os.environ.items() if not name.startswith("GIT_")}
    env["GIT_NO_LAZY_FETCH"] = "1"  # A partial clone would go to the network for a commit that it lacks.
    try:
        return subprocess.run(command, env=env, input=b"", capture_output=True, timeout=seconds, check=True).stdout
    except subprocess.CalledProcessError as error:
        raise Refused(str(error)) from None
    except (subprocess.SubprocessError, OSError) as error:
        raise Failure(str(error)) from None


def holds_work_of(checkout: Checkout, commit: str, seconds: float) -> bool:
    """Whether HEAD has that commit, or had most of the files as it left them, as after a squash or a rebase."""
    theirs = _versions(ask(checkout, "diff", *_RAW, f"HEAD...{commit}", "--", seconds=seconds))[:_MOST_PATHS]
    if not theirs:
        return True
    paths = [":(literal)" + os.fsdecode(path) for path, _ in theirs]
    since = ("log", *_RAW, "--format=", "--no-show-signature", "--full-history", f"{commit}..HEAD", "--")
    ours = _versions(ask(checkout, *since, *paths, seconds=seconds))
    return 2 * len(set(theirs).intersection(ours)) >= len(theirs)


def _versions(raw: bytes) -> list[tuple[bytes, bytes]]:
    """The path and the new blob of each change."""
    fields = raw.split(b"\0")
    return [(path, change.split()[3]) for change, path in zip(fields[::2], fields[1::2])]
