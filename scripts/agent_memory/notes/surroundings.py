"""What a hit's own file tells that the index does not: its turn, and the ground that it stood on."""

from __future__ import annotations

import os
import re

from ..errors import Failure
from ..formats import ground, logged_turns
from ..formats.document import RECORD_ROLES, WRITTEN_ROLES
from ..formats.ground import Ground
from ..formats.logged_turns import LoggedTurn
from ..search.ranking import Hit
from ..store import files
from ..store.layout import MIRROR, STATES, role_of
from ..store.memory import Memory

_LARGEST = 200_000  # Bytes. Our own logs go on in a new file long before that.
_HEAD_LINES = 20  # The mirror names its source within these.
_MIRRORED = rf" source=({STATES}/[\w.-]+) "
_CITED = r" \(([^()\s]{1,300}):(\d{1,9})\)$"


class Surroundings:
    """Each file is read once."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._lines: dict[str, list[str]] = {}
        self._turns: dict[str, list[LoggedTurn]] = {}

    def lines(self, file: str) -> list[str]:
        """Not masked, so not to be shown."""
        if file not in self._lines:
            path = self.memory.store.path(file)
            try:
                self._lines[file] = files.read_text(path).split("\n") if os.path.getsize(path) <= _LARGEST else []
            except (Failure, OSError, ValueError):
                self._lines[file] = []  # The search warns of a file that cannot be read.
        return self._lines[file]

    def line(self, hit: Hit) -> str:
        return "".join(self.lines(hit.document.file)[hit.passage.line - 1 : hit.passage.line])

    def turns(self, file: str) -> list[LoggedTurn]:
        if file not in self._turns:
            self._turns[file] = logged_turns.turns(self.lines(file)) if role_of(file) == "session" else []
        return self._turns[file]

    def turn(self, file: str, line: int) -> LoggedTurn | None:
        return next((turn for turn in self.turns(file) if turn.first <= line <= turn.last), None)

    def ground(self, hit: Hit) -> Ground:
        document = hit.document
        if document.role in WRITTEN_ROLES:
            return ground.parse(document.ground)
        return self._ground_at(document.file, document.role, hit.passage.line)

    def _ground_at(self, file: str, role: str, line: int) -> Ground:
        if role.endswith("summary"):
            cited = re.search(_CITED, "".join(self.lines(file)[line - 1 : line]))
            if not cited or ".." in cited[1]:
                return Ground()
            file, role, line = cited[1], role_of(cited[1]).replace("note", "entry"), int(cited[2])
        if role == "entry":
            return ground.parse(self._field(file, ground.FIELD))
        if role in RECORD_ROLES:
            shown = re.search(_MIRRORED, "".join(self.lines(file)[:_HEAD_LINES])) if file == MIRROR else None
            file = shown[1] if shown else file
            return Ground(self._field(file, "branch"), self._field(file, "head"))
        if role == "workflow":
            return ground.parse(_in_workflow_entry(self.lines(file)[line:]))
        turn = self.turn(file, line)
        if turn and not turn.ground and self.memory.checkout():  # An imported turn: its edited files were there.
            return Ground(files=dict.fromkeys(turn.edited, ""))
        return ground.parse(turn.ground if turn else "")

    def _field(self, file: str, name: str) -> str:
        from ..text.markdown import front_matter  # Most hits need none.

        return front_matter(self.lines(file))[0].get(name, "")


def _in_workflow_entry(rest: list[str]) -> str:
    """It is an entry's last field."""
    for line in map(str.strip, rest):
        if line.startswith(f'"{ground.FIELD}": "'):
            return line.split('"')[3]
        if line.startswith("}"):
            break
    return ""
