"""What is known to have moved since a note was written. Knowing of nothing does not make the note true."""

from __future__ import annotations

import os
import re
import time

from ..errors import Failure
from ..forget import reader, tombstones
from ..search.document import WRITTEN_ROLES
from ..search.ranking import Hit
from ..store import git
from ..store.context import Context
from ..store.layout import is_in_place, role_of
from ..value import TYPE_CHECKING
from .ground import GROUND_FIELD, Ground, of_turn, parse_ground, state_of, stays_inside

if TYPE_CHECKING:
    from ..sessions.log import Block

_LARGEST = 2_000_000  # Bytes. More than any file of our own logs.
_CITED = r" \(([^()\s]{1,300}):(\d{1,9})\)$"

CHANGED = "has changed since"
_GIT_SECONDS = 1.0  # For one answer. After that, only files are checked.
_SHORTEST_COMMIT = 7


class Surroundings:
    """Each file is read once."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._lines: dict[str, list[str]] = {}
        self._turns: dict[str, list[Block]] = {}

    def lines(self, file: str) -> list[str]:
        """Not masked, so not to be shown."""
        if file not in self._lines:
            path = self.context.store.path(file)
            try:
                self._lines[file] = (
                    reader.text(self.context.store, file).split("\n") if os.path.getsize(path) <= _LARGEST else []
                )
            except (Failure, OSError, ValueError):
                self._lines[file] = []  # The search warns of a file that cannot be read.
        return self._lines[file]

    def turns(self, file: str) -> list[Block]:
        if file not in self._turns and role_of(file) == "session":
            from ..sessions import log

            self._turns[file] = log.blocks(self.lines(file))
        return self._turns.get(file, [])

    def turn(self, file: str, line: int) -> Block | None:
        return next((turn for turn in self.turns(file) if turn.first <= line <= turn.last), None)

    def ground(self, hit: Hit) -> Ground:
        document = hit.document
        if document.role in WRITTEN_ROLES or hit.passage.turn:
            return parse_ground(document.ground)
        file, role, line = document.file, document.role, hit.passage.line
        if role.endswith("summary"):
            cited = re.search(_CITED, "".join(self.lines(file)[line - 1 : line]))
            if not cited or ".." in cited[1]:
                return Ground()
            file, role, line = cited[1], role_of(cited[1]).replace("note", "entry"), int(cited[2])
        if role == "entry":
            from ..markdown import front_matter  # Most hits need none.

            return parse_ground(front_matter(self.lines(file))[0].get(GROUND_FIELD, ""))
        if turn := self.turn(file, line):
            from ..sessions.log import EDITED

            return parse_ground(of_turn(turn.ground, turn.paths(EDITED)))
        return Ground()


def mark(around: Surroundings, hits: list[Hit]) -> None:
    staleness = _Staleness(around)
    for hit in hits:
        hit.stale = staleness.reasons(hit)


class _Staleness:
    def __init__(self, around: Surroundings) -> None:
        self._around, self._context = around, around.context
        self._top, self._checkout = self._context.top(), self._context.checkout()
        self._states: dict[str, str] = {}
        self._held: dict[tuple[str, str], bool | None] = {}
        self._git_seconds = _GIT_SECONDS

    def reasons(self, hit: Hit) -> list[str]:
        """The gravest first."""
        is_captured = hit.document.role not in WRITTEN_ROLES
        turn = self._around.turn(hit.document.file, hit.passage.line) if hit.document.veiled else None
        said = [part.text for part in turn.parts] if turn else [hit.passage.text]  # A turn is quoted as one.
        corrected = is_captured and any(tombstones.SUPERSEDED in text for text in said)
        return ["repeats a claim that was corrected"] * corrected + self._moved(hit)

    def _moved(self, hit: Hit) -> list[str]:
        """A guest or a group learns nothing of the owner's files."""
        document = hit.document
        has_none = document.role in WRITTEN_ROLES and not document.ground
        if has_none or not self._context.leaves_project or is_in_place(document.file):
            return []
        ground = self._around.ground(hit)
        if not (self._checkout or any(ground.files.values())):  # Only a repository tells where imported paths start.
            return []
        paths = sorted(ground.files, key=lambda path: path.rpartition("/")[2] not in hit.passage.text)
        paths = [path for path in paths if stays_inside(path)]
        gone = [path for path in paths if not os.path.lexists(os.path.join(self._top, path))]
        changed = [path for path in paths if path not in gone and self._differs(path, ground.files[path])]
        moved = [f"{path} is gone" for path in gone] + [f"{path} {CHANGED}" for path in changed]
        if self._is_elsewhere(ground, files_agree=bool(paths) and not moved):
            return [f"saved on branch {ground.branch}, whose work is not here", *moved]
        return moved

    def _differs(self, path: str, recorded: str) -> bool:
        if recorded and path not in self._states:
            self._states[path] = state_of(self._top, path)
        return bool(recorded) and self._states[path] not in (recorded, "")

    def _is_elsewhere(self, ground: Ground, files_agree: bool) -> bool:
        checkout = self._checkout
        if not (checkout and ground.branch and ground.commit) or checkout.is_plainly_on(ground.branch):
            return False
        stood_on = ground.branch, ground.commit
        if stood_on not in self._held:
            started = time.monotonic()
            self._held[stood_on] = self._git_seconds <= 0 or self._has_work_of(checkout, *stood_on)
            self._git_seconds -= time.monotonic() - started
        return not files_agree if self._held[stood_on] is None else not self._held[stood_on]

    def _has_work_of(self, checkout: git.Checkout, branch: str, commit: str) -> bool | None:
        """None if this repository does not know the commit. When git cannot be asked, nothing is held against it."""
        if tip := checkout.tip_of(branch):  # It may have moved on since its work came here, or been squashed.
            commits = [commit, tip]
        else:  # The note may be older than the first commit of a branch that is now deleted.
            commits = [checkout.last_seen(branch) or commit]
        verdict = None
        for each in commits:
            if len(each) < _SHORTEST_COMMIT or each.strip("0123456789abcdef"):
                continue
            try:
                if verdict := git.holds_work_of(checkout.top, each, self._git_seconds):
                    break
            except git.Refused:
                continue
            except Failure:
                return True
        return verdict
