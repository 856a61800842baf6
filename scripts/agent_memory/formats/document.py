"""What is known about one file of the store."""

from __future__ import annotations

from datetime import date

from ..store.scope import Owner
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
TOOL_CALLS = "Tool calls"  # In a session log, the heading over what a turn's tools did.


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
    created: str = ""  # Orders the entries of one day.
    ground: str = ""  # Of an entry.
    properties: tuple[tuple[int, str, str], ...] = ()  # From `properties.values`. Empty when read from the index.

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
