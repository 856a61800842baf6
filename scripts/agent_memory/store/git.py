"""What git knows of a project."""

from __future__ import annotations

import os
import subprocess
import sys
from contextlib import suppress

from ..errors import Failure
from ..value import value

_COMMIT_LENGTH = 12
_BYTES_OF_FLAGS = 2
_COMPRESSED_INDEX = "dirc\0\0\0\4"  # Version 4 does not have whole paths.
_REF, _GIT_DIR = "ref: ", "gitdir: "

_SECONDS = 2
_MOST_PATHS = 50
_RAW = ("--raw", "--no-abbrev", "--no-renames", "-z")
_LOG = ("log", "--no-show-signature", "--no-renames")
_COMMITTED_HERE = ("--walk-reflogs", "--all", "--grep-reflog=^commit")  # Unlike an author's name, no clone brings this.
_LINK = b"120000"  # A mode.


@value
class Checkout:
    top: str  # This worktree's root.
    main: str  # The main worktree's root; else the folder around a bare repository, or the repository itself.
    git_dir: str
    common_dir: str

    @property
    def worktree(self) -> str:
        """Empty for the main worktree, so that two clones agree on it."""
        return "" if self.git_dir == self.common_dir else os.path.basename(self.git_dir)

    @property
    def is_traceable(self) -> bool:
        """Whether every worktree can find `main` as a folder for files. `--separate-git-dir` leaves no way back."""
        return _main_of(self.common_dir) == self.main != self.common_dir

    def position(self) -> tuple[str, str]:
        """Branch and HEAD; either may be empty."""
        head = _read_ref(self.git_dir, "HEAD")
        if not head.startswith(_REF):
            return "", head[:_COMMIT_LENGTH]
        ref = head[len(_REF) :]
        return ref.replace("refs/heads/", "", 1), _read_ref(self.common_dir, ref)[:_COMMIT_LENGTH]

    def tip_of(self, branch: str) -> str:
        """Empty if there is no such branch."""
        plain = ".." not in branch and "\0" not in branch  # The name may come from a synced note.
        return _read_ref(self.common_dir, f"refs/heads/{branch}")[:_COMMIT_LENGTH] if plain else ""

    def last_seen(self, branch: str) -> str:
        """The commit at which this worktree last left a branch, which may be deleted by now."""
        before, found, _ = _read(self.git_dir, "logs/HEAD").rpartition(f"\tcheckout: moving from {branch} to ")
        return before.rpartition("\n")[2][:_COMMIT_LENGTH] if found else ""

    def only_file_named(self, name: str) -> str:
        """The one tracked path that ends so, if there is just one. Git's index ends each path with a NUL."""
        index, ending = _read(self.git_dir, "index"), f"/{name}\0"
        if index.count(ending) != 1:
            return ""
        end = index.index(ending) + len(ending) - 1
        longest = index[index.rfind("\0", 0, end) + 1 : end]  # It may start with the last bytes of the field before.
        paths = (longest[start:] for start in range(_BYTES_OF_FLAGS + 1))
        return next((path for path in paths if os.path.isfile(f"{self.top}/{path}")), "")

    def last_switch(self) -> str:
        """Something that differs after each change of branch."""
        listing = os.path.join(self.git_dir, "reftable", "tables.list")
        return str(os.stat(listing if os.path.exists(listing) else os.path.join(self.git_dir, "HEAD")).st_mtime_ns)

    def last_staged(self) -> int:
        """Something that differs after each change of what is tracked."""
        index = os.path.join(self.git_dir, "index")
        return os.stat(index).st_mtime_ns if os.path.exists(index) else 0

    def may_track(self, name: str) -> bool:
        """False only if git's index plainly lacks the path, which spares asking git and works without it."""
        index = _read(self.git_dir, "index").lower()
        is_split = any(each.startswith("sharedindex.") for each in os.listdir(self.git_dir))
        return name.lower() in index or not name.isascii() or is_split or index.startswith(_COMPRESSED_INDEX)

    def origin(self) -> str:
        """Where it was cloned from."""
        return plain_url(_setting(self.common_dir, '[remote "origin"]', "url"))

    def is_bare(self) -> bool:
        return _setting(self.common_dir, "[core]", "bare") == "true"

    def linked_worktrees(self) -> list[str]:
        folder = os.path.join(self.common_dir, "worktrees")
        git_dirs = [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []
        return [os.path.dirname(os.path.realpath(os.path.join(each, _read(each, "gitdir")))) for each in git_dirs]

    def birthmark(self) -> str:
        """Something that a move keeps and another repository lacks, without our writing to it."""
        try:
            return str(os.stat(os.path.join(self.common_dir, "description")).st_mtime_ns)
        except OSError:
            return f"inode {os.stat(self.common_dir).st_ino}"


def plain_url(url: str) -> str:
    """Without the protocol or a login."""
    place = url.rpartition("://")[2].rpartition("@")[2].replace(":", "/").rstrip("/")
    return place[: -len(".git")] if place.endswith(".git") else place


def upward(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *upward(parent)]


def is_top(folder: str) -> bool:
    return bool(_git_dir_of(folder))


def find_checkout(folder: str) -> Checkout | None:
    for top in upward(folder):
        if git_dir := _git_dir_of(top):
            common = _read(git_dir, "commondir")
            if not common:  # A submodule too is a project of its own.
                return Checkout(top, top, git_dir, git_dir) if os.path.isdir(git_dir) else None
            common = os.path.realpath(os.path.join(git_dir, common))
            return Checkout(top, _main_of(common), git_dir, common)
    return None


def _git_dir_of(top: str) -> str:
    path = os.path.join(top, ".git")
    if os.path.exists(os.path.join(path, "HEAD")):  # A sandbox may leave an empty folder of this name.
        return os.path.realpath(path) if os.path.islink(path) else path
    pointer = _read(top, ".git")
    return os.path.realpath(os.path.join(top, pointer[len(_GIT_DIR) :])) if pointer.startswith(_GIT_DIR) else ""


def _main_of(common: str) -> str:
    around = os.path.dirname(common)
    if _git_dir_of(around) == common:
        return around
    named = _setting(common, "[core]", "worktree")  # As in a submodule.
    return os.path.realpath(os.path.join(common, named))


def _setting(git_dir: str, section: str, name: str) -> str:
    """Only as git itself writes it."""
    inside = False
    for line in map(str.strip, _read(git_dir, "config").split("\n")):
        key, _, text = line.partition("=")
        if line.startswith("["):
            inside = line == section
        elif inside and key.strip() == name:
            return text.strip().strip('"')
    return ""


def _read_ref(git_dir: str, ref: str) -> str:
    if os.path.isdir(os.path.join(git_dir, "reftable")):
        from . import reftable

        return reftable.read(git_dir, ref)
    if loose := _read(git_dir, ref):
        return loose
    packed = _read(git_dir, "packed-refs").split("\n")
    return next((line for line in packed if line.endswith(" " + ref)), "")


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return file.read().decode("utf-8", "replace").strip()
    except OSError:
        return ""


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
