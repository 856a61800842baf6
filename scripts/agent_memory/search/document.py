"""A document is what is known about one file. Its passages are what is ranked, quoted and forgotten."""

from __future__ import annotations

import os
import re
from datetime import date

from ..store.layout import is_absolute
from ..store.scope import Owner
from ..text import digest
from ..value import value

# A file's role, and the kind that users see and filter by.
KINDS = {
    "state": "state",
    "archive": "archive",
    "session": "session",
    "workflow": "session",
    "log": "daily",
    "daily-summary": "daily",
    "weekly-summary": "weekly",
    "entry": "entry",
    "note": "note",
    "curated": "note",
}
WRITTEN_ROLES = ("entry", "note", "log", "curated")  # The rest is captured or derived.
RECORD_ROLES = ("state", "archive")
TOOL_CALLS, OUTCOMES = "Tool calls", "Outcomes"  # In a session log, the headings over a turn's plain lines.
UNDONE = "(undone)"  # Ends the heading of a turn that the person took back.
TOOL, SUBAGENT = "(tool)", "(subagent)"  # Speakers in a log, spelled as no label in a note can be.

# A passage's part in its turn. An announcement is a lone sentence before a tool call.
REQUEST, PASTED, ANSWER = "request", "pasted", "answer"
MID_TURN, ANNOUNCEMENT, PLAN = "mid-turn", "announcement", "plan"
REPORT, COMMAND, FAILED, OUTPUT, ERROR, LISTED = "report", "command", "failed", "output", "error", "listed"
BARE_HEADING = "heading"  # In a note, one with nothing under it.

HUMAN, MODEL = ("user", "human", "用户"), ("assistant", "ai", "助手")
PARTIES = {"user": HUMAN, "agent": MODEL, "subagent": (SUBAGENT,), "tool": (TOOL,)}  # With their speakers.
FRONT_MATTER = "front matter: "  # With a field's name, the heading of its value.
_MIGRATED = r"^\./(?:memory/)?|\.\./|\.from-[a-z]+(?:-\d+)?(?=\.\w+$)"


@value
class Turn:
    """What the index keeps of a turn beside its passages, so that later turns and stale marks need no log read."""

    at: str = ""  # When it began.
    ground: str = ""
    files: str = ""  # Those that it edited, or named in a command. A line each.
    signs: list[list[object]] = []  # Of habits.


@value
class Document:
    file: str
    role: str
    owner: Owner
    day: int  # An ordinal.
    dated: bool = True  # False when the day is only the file's modification time.
    id: str = ""  # Entries only.
    title: str = ""
    priority: str = "P1"
    tags: list[str] = []
    supersedes: list[str] = []
    created: str = ""  # Orders the entries of one day, and the hits on turns.
    ground: str = ""  # Of an entry, or of a hit's turn.
    garbled: bool = False  # It is in a legacy code page, or damaged, so some of its letters could not be read.
    corrected: str = ""  # The day on which an entry took another's place.
    veiled: list[str] = []  # The names of the tombstones that name it, or hide some of it.
    is_altered: bool = False  # They do hide some of it.
    is_gone: bool = False  # It is a forgotten entry, of which only the id is told.
    session: str = ""  # Of a log: the key that names its files,
    host_id: str = ""  # and what its host calls it.
    scripted: bool = False  # A program gave that session its prompts.
    # These are empty when it is read from the index.
    properties: tuple[tuple[int, str, str], ...] = ()  # Line, name and text.
    turns: dict[int, Turn] = {}  # By their first lines.

    @property
    def kind(self) -> str:
        return KINDS[self.role]

    @property
    def is_of_a_day(self) -> bool:
        """Whether it belongs in its day's summary."""
        return self.role in ("session", "workflow", "entry", "log") or (self.role == "note" and self.dated)

    @property
    def date(self) -> date:
        return date.fromordinal(self.day)


@value
class Passage:
    line: int
    last_line: int
    heading: str  # The path of headings above it, outermost first.
    speaker: str  # Lower case.
    text: str
    id: str = ""  # Empty in an entry, which has one id for the whole file.
    fingerprint: str = ""
    part: str = ""
    turn: int = 0  # In a log, the first line of its block.
    day: int = 0  # Set where a heading dates it.

    @property
    def is_property(self) -> bool:
        return self.heading.startswith(FRONT_MATTER)

    @property
    def is_shown_unasked(self) -> bool:
        """Strangers can write what a tool printed or a subagent read, and what was undone no longer holds."""
        printed = self.part in (OUTPUT, ERROR) or (self.speaker == TOOL and " → " in self.text)
        return not (printed or self.speaker == SUBAGENT or self.is_undone)

    @property
    def is_undone(self) -> bool:
        return self.heading.startswith(UNDONE)


def body_first(passages: list[Passage]) -> list[Passage]:
    """The body's first passage stands for its file."""
    return sorted(passages, key=lambda passage: passage.is_property)


def lasting_name(file: str) -> str:
    """A file keeps its passages' ids, and so their tombstones, through a migration, `install --here` or a new home."""
    if is_absolute(file):
        home = os.path.expanduser("~/").replace(os.sep, "/")
        return "~/" + file[len(home) :] if file.startswith(home) else file
    return re.sub(_MIGRATED, "", file) if "./" in file or ".from-" in file else file


def spot_of(name: str, passage: Passage, number: int = 1) -> str:
    """Tells equal passages of one file apart: by their headings, and under one heading by their order."""
    return digest(name, passage.text, passage.heading, str(number))
