"""What is known to have moved since a note was written. Knowing of nothing does not make the note true."""

from __future__ import annotations

import os
import time

from ..errors import Failure
from ..formats import corrections
from ..formats.document import WRITTEN_ROLES
from ..formats.ground import Ground
from ..search.ranking import Hit
from ..store import worktree
from ..store.layout import is_in_place
from .surroundings import Surroundings

CHANGED = "has changed since"
_GIT_SECONDS = 1.0  # For one answer. After that, only files are checked.
_SHORTEST_COMMIT = 7


def mark(around: Surroundings, hits: list[Hit]) -> None:
    staleness = _Staleness(around)
    for hit in hits:
        hit.stale = staleness.reasons(hit)


class _Staleness:
    def __init__(self, around: Surroundings) -> None:
        self._around, self._memory = around, around.memory
        self._top, self._checkout = self._memory.top(), self._memory.checkout()
        self._states: dict[str, str] = {}
        self._held: dict[str, bool | None] = {}
        self._git_seconds = _GIT_SECONDS

    def reasons(self, hit: Hit) -> list[str]:
        """The gravest first."""
        corrected = hit.document.role not in WRITTEN_ROLES and corrections.MARK in hit.passage.text
        return ["repeats a claim that was corrected"] * corrected + self._moved(hit)

    def _moved(self, hit: Hit) -> list[str]:
        """A guest or a group learns nothing of the owner's files."""
        document = hit.document
        has_none = document.role in WRITTEN_ROLES and not document.ground
        if has_none or not self._memory.leaves_project or is_in_place(document.file):
            return []
        ground = self._around.ground(hit)
        paths = sorted(ground.files, key=lambda path: path.rpartition("/")[2] not in hit.passage.text)
        paths = [path for path in paths if worktree.stays_inside(path)]
        gone = [path for path in paths if not os.path.lexists(os.path.join(self._top, path))]
        changed = [path for path in paths if path not in gone and self._differs(path, ground.files[path])]
        moved = [f"{path} is gone" for path in gone] + [f"{path} {CHANGED}" for path in changed]
        if self._is_elsewhere(ground, files_agree=bool(paths) and not moved):
            return [f"saved on branch {ground.branch}, whose work is not here", *moved]
        return moved

    def _differs(self, path: str, recorded: str) -> bool:
        if recorded and path not in self._states:
            self._states[path] = worktree.state_of(self._top, path)
        return bool(recorded) and self._states[path] not in (recorded, "")

    def _is_elsewhere(self, ground: Ground, files_agree: bool) -> bool:
        checkout = self._checkout
        if not (checkout and ground.branch and ground.commit) or checkout.position()[0] == ground.branch:
            return False
        if tip := checkout.tip_of(ground.branch):  # It may have moved on since its work came here, or been squashed.
            commits = [ground.commit, tip]
        else:  # The note may be older than the first commit of a branch that is now deleted.
            commits = [checkout.last_seen(ground.branch) or ground.commit]
        verdicts = []
        for commit in commits:
            verdicts.append(self._holds(commit))
            if verdicts[-1]:
                return False
        return False in verdicts or not files_agree

    def _holds(self, commit: str) -> bool | None:
        """None if this repository does not know the commit. When git cannot be asked, nothing is held against it."""
        if commit in self._held:
            return self._held[commit]
        checkout, started = self._checkout, time.monotonic()
        if not checkout or checkout.position()[1] == commit or self._git_seconds <= 0:
            return True
        if len(commit) < _SHORTEST_COMMIT or commit.strip("0123456789abcdef"):
            return None
        from ..store import history

        try:
            self._held[commit] = history.holds_work_of(checkout.top, commit, self._git_seconds)
        except Failure as error:
            self._held[commit] = None if isinstance(error, history.Refused) else True
        self._git_seconds -= time.monotonic() - started
        return self._held[commit]
