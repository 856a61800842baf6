"""Where we are in a git repository, read from its files: starting git would double a hook's time."""

from __future__ import annotations

import os

from ..value import value

_COMMIT_LENGTH = 12
_REF, _GIT_DIR = "ref: ", "gitdir: "


@value
class Checkout:
    top: str  # This worktree's root.
    main: str  # The main worktree's root.
    git_dir: str
    common_dir: str

    @property
    def worktree(self) -> str:
        """Empty for the main worktree, so that two clones agree on it."""
        return "" if self.git_dir == self.common_dir else os.path.basename(self.git_dir)

    def position(self) -> tuple[str, str]:
        """Branch and HEAD; either may be empty."""
        head = _read(self.git_dir, "HEAD")
        if not head.startswith(_REF):
            return "", head[:_COMMIT_LENGTH]
        ref = head[len(_REF) :]
        commit = _read(self.common_dir, ref)
        if not commit:
            packed = _read(self.common_dir, "packed-refs").split("\n")
            commit = next((line for line in packed if line.endswith(" " + ref)), "")
        return ref.replace("refs/heads/", "", 1), commit[:_COMMIT_LENGTH]

    def birthmark(self) -> str:
        """Something that a move keeps and another repository lacks, without our writing to it."""
        try:
            return str(os.stat(os.path.join(self.common_dir, "description")).st_mtime_ns)
        except OSError:
            return f"inode {os.stat(self.common_dir).st_ino}"


def upward(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    return [folder] if parent == folder else [folder, *upward(parent)]


def find_checkout(folder: str) -> Checkout | None:
    for top in upward(folder):
        git_dir = os.path.join(top, ".git")
        if os.path.isdir(git_dir):
            return Checkout(top, top, git_dir, git_dir)
        pointer = _read(top, ".git")
        if pointer.startswith(_GIT_DIR):
            git_dir = os.path.realpath(os.path.join(top, pointer[len(_GIT_DIR) :]))
            common = os.path.realpath(os.path.join(git_dir, _read(git_dir, "commondir")))
            if common == git_dir:  # A submodule is a project of its own.
                return Checkout(top, top, git_dir, common) if os.path.isdir(common) else None
            bare = os.path.basename(common) != ".git"
            main = common if bare else os.path.dirname(common)
            return Checkout(top, main, git_dir, common)
    return None


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return file.read().decode("utf-8", "replace").strip()
    except OSError:
        return ""
