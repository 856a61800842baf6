"""What git knows of a project.

Starting git adds a fifth to a hook's time. So the one-line files that say where we are (.git, commondir, HEAD and the
branch that it names) are read, and git is asked for everything else.
"""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from functools import lru_cache

from ..errors import Failure
from ..value import value

_COMMIT_LENGTH = 12
_COMPRESSED_INDEX = "dirc\0\0\0\4"  # Version 4 does not have whole paths.
_BRANCHES, _GIT_DIR = "refs/heads/", "gitdir: "
_IN_A_REFTABLE = ".invalid"  # The branch that HEAD names there.

_BLAMED = r"(?ms)^([0-9a-f]{40,64}) (\d+) \d+.*?^author-time (\d+)$.*?^committer-time (\d+)$"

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

    def is_plainly_on(self, branch: str) -> bool:
        """As far as can be told without git."""
        return _read(self.git_dir, "HEAD") == f"ref: {_BRANCHES}{branch}"

    def position(self) -> tuple[str, str]:
        """Branch and HEAD; either may be empty."""
        branch = _read(self.git_dir, "HEAD").partition(_BRANCHES)[2]
        if branch == _IN_A_REFTABLE:
            branch = _answer(self.top, "branch", "--show-current")
        commit = _read(self.common_dir, _BRANCHES + branch)
        if not commit.isalnum():  # The branch is packed, new or in a reftable, or there is none.
            commit = _answer(self.top, "rev-parse", "--verify", "HEAD")
        return branch, commit[:_COMMIT_LENGTH]

    def tip_of(self, branch: str) -> str:
        """Empty if there is no such branch. The name may come from a synced note, and is never taken as a revision."""
        found = _answer(self.top, "show-ref", "--verify", "--hash", _BRANCHES + branch.replace("\0", " "))
        return found[:_COMMIT_LENGTH]

    def last_seen(self, branch: str) -> str:
        """The commit at which this worktree last left a branch, which may be deleted by now."""
        moves = _answer(self.top, *_LOG, "--walk-reflogs", "--format=%H %gs", "HEAD", "--")  # The latest first.
        return moves.partition(f" checkout: moving from {branch} to ")[2].partition("\n")[2][:_COMMIT_LENGTH]

    def files_named(self, names: list[str]) -> dict[str, str]:
        """For each name that just one tracked path ends in, that path."""
        patterns = ["*/" + name.replace("[", r"\[") for name in names if ".." not in name]
        paths = _answer(self.top, "ls-files", "-z", "--", *patterns).split("\0") if patterns else []
        ending = {name: [path for path in paths if path.endswith(f"/{name}")] for name in names}
        return {name: found[0] for name, found in ending.items() if len(found) == 1}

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
        return plain_url(_answer(self.top, "config", "remote.origin.url"))

    def is_bare(self) -> bool:
        """Only a main worktree has an index there."""
        return not os.path.exists(os.path.join(self.common_dir, "index"))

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
    has_a_worktree = os.path.exists(os.path.join(common, "index"))
    return os.path.realpath(os.path.join(common, _named_worktree(common))) if has_a_worktree else common


@lru_cache(maxsize=None)
def _named_worktree(git_dir: str) -> str:
    """As in a submodule."""
    return _answer(git_dir, "config", "--file", "config", "core.worktree")


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return file.read().decode("utf-8", "replace").strip()
    except OSError:
        return ""


class Refused(Failure):
    """Git ran, and had no answer."""


def ask(top: str, *words: str, seconds: float = _SECONDS) -> bytes:
    import subprocess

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


def _answer(top: str, *words: str) -> str:
    """Empty where git has none, or cannot be asked."""
    try:
        return ask(top, *words).decode("utf-8", "replace").strip()
    except Failure:
        return ""


def only(name: str) -> tuple[str, str]:
    """Arguments for one path. Case-blind, as the file system may be."""
    return "--", f":(icase,literal){name}"


@value
class Origin:
    """The commit that last changed some lines."""

    commit: str = ""
    line: int = 0  # The first one's number there.
    time: int = 0
    is_rebased: bool = False


def origin_of(path: str, lines: range) -> Origin:
    """The lines are counted from 0. Those that are not committed do not count."""
    folder, name = os.path.split(path)
    span = f"-L{lines.start + 1},+{max(len(lines) - 1, 1)}"  # The last may be the empty one at the end.
    asked = ("blame", "--line-porcelain", "--no-textconv", span, "--", name)
    found = re.findall(_BLAMED, _answer(folder, *asked) if find_checkout(folder) else "")
    origins = (Origin(commit, int(line), int(made), made != added) for commit, line, made, added in found)
    return max((one for one in origins if one.commit.strip("0")), key=lambda one: one.time, default=Origin())


def file_at(path: str, commit: str) -> bytes:
    """Empty if git does not have it."""
    if checkout := next(filter(None, map(find_checkout, filter(os.path.isdir, upward(path)))), None):
        name = os.path.relpath(path, checkout.top).replace(os.sep, "/")
        with suppress(Failure):
            return ask(checkout.top, "cat-file", "blob", f"{commit}:{name}")
    return b""


def file_holding(folder: str, commit: str, text: str) -> str:
    """The first below the folder that had the text at that commit, named from there."""
    return _answer(folder, "grep", "-Flz", "-e", text, commit).partition("\0")[0].partition(":")[2]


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
    return _answer(top, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")


def has_commit(top: str, commit: str) -> bool:
    return _answer(top, "cat-file", "-t", "--", commit) == "commit"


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
