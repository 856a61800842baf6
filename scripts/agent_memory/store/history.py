"""What only git itself can tell, since its objects are packed. Starting it is slow, so ask seldom."""

from __future__ import annotations

import os
import subprocess
import sys
from contextlib import suppress

from ..errors import Failure

_SECONDS = 2
_MOST_PATHS = 50
_RAW = ("--raw", "--no-abbrev", "--no-renames", "-z")
_LOG = ("log", "--no-show-signature", "--no-renames")
_COMMITTED_HERE = ("--walk-reflogs", "--all", "--grep-reflog=^commit")  # Unlike an author's name, no clone brings this.
_LINK = b"120000"  # A mode.


class Refused(Failure):
    """Git ran, and had no answer."""


def ask(top: str, *words: str, seconds: float = _SECONDS) -> bytes:
    if sys.platform == "win32":  # Else a git.exe that came with the project would be the one to run.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    command = ["git", "-C", top, "-c", "core.fsmonitor=", *words]
    env = {name: text for name, text in os.environ.items() if not name.startswith("GIT_")}
    env["GIT_NO_LAZY_FETCH"] = "1"  # A partial clone would go to the network for a commit that it lacks.
    try:
        return subprocess.run(command, env=env, input=b"", capture_output=True, timeout=seconds, check=True).stdout
    except subprocess.CalledProcessError as error:
        raise Refused(str(error)) from None
    except (subprocess.SubprocessError, OSError) as error:
        raise Failure(str(error)) from None


def only(name: str) -> tuple[str, str]:
    """Arguments for one path. Case-blind, as the file system may be."""
    return "--", f":(icase,literal){name}"


def staged(top: str, path: str) -> bytes:
    """A file as git has it; empty if git does not."""
    listed = ask(top, "ls-files", "--stage", *only(os.path.relpath(path, top)))
    return b"".join(ask(top, "cat-file", "blob", line.split()[1].decode()) for line in listed.splitlines())


def user(top: str) -> str:
    """The address that their commits get; empty if they have set none."""
    return ask(top, "config", "--default=", "user.email").decode("utf-8", "replace").strip().lower()


def made_here(top: str, name: str) -> list[str]:
    """The commits of this very clone that added something at or below a path."""
    return ask(top, *_LOG, *_COMMITTED_HERE, "--diff-filter=A", "--format=%H", *only(name)).decode().split()


def first_to_add(top: str, name: str, but: tuple[str, ...]) -> tuple[str, str]:
    """The commit that first added something there, and its author's address. Empty if it is only staged."""
    others = (f":(exclude,literal){name}/{each}" for each in but)
    added = ask(top, *_LOG, "--all", "--topo-order", "--diff-filter=A", "--format=%H %ae", *only(name), *others)
    commit, _, author = added.decode("utf-8", "replace").strip().rpartition("\n")[2].partition(" ")
    return commit, author.lower()


def links_of_others(top: str) -> set[str]:
    """The tracked links that no commit of this very clone made as they are, in lower case."""
    rows = (row.partition(b"\t") for row in ask(top, "ls-files", "--stage", "-z").split(b"\0"))
    links = {(path, about.split()[1]) for about, _, path in rows if about.startswith(_LINK)}
    if links:
        paths = [":(literal)" + os.fsdecode(path) for path, _ in sorted(links)[:_MOST_PATHS]]
        links -= set(_versions(ask(top, *_LOG, *_COMMITTED_HERE, *_RAW, "--format=", "--", *paths)))
    return {os.fsdecode(path).lower() for path, _ in links}


def first_commit(top: str) -> str:
    with suppress(Failure):
        return ask(top, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--").decode().strip()
    return ""


def has_commit(top: str, commit: str) -> bool:
    with suppress(Failure):
        return ask(top, "cat-file", "-t", "--", commit) == b"commit\n"
    return False


def holds_work_of(top: str, commit: str, seconds: float) -> bool:
    """Whether HEAD has that commit, or had most of the files as it left them, as after a squash or a rebase."""
    theirs = _versions(ask(top, "diff", *_RAW, f"HEAD...{commit}", "--", seconds=seconds))[:_MOST_PATHS]
    if not theirs:
        return True
    paths = [":(literal)" + os.fsdecode(path) for path, _ in theirs]
    since = (*_LOG, *_RAW, "--format=", "--full-history", f"{commit}..HEAD", "--")
    ours = _versions(ask(top, *since, *paths, seconds=seconds))
    return 2 * len(set(theirs).intersection(ours)) >= len(theirs)


def _versions(raw: bytes) -> list[tuple[bytes, bytes]]:
    """The path and the new blob of each change."""
    fields = raw.split(b"\0")
    return [(path, change.split()[3]) for change, path in zip(fields[::2], fields[1::2])]
