"""A session's record: who said what and what the tools did, and the six sections as a view of that."""

from __future__ import annotations

from ..store.scope import Scope
from ..value import value
from .session_log import USER, Message

# ARCHITECTURE.md has the transitions.
OPEN = "open"
CUT_OFF = "cut off"
ANSWERED = "answered"
DONE = "done"
CONTINUED = "continued"

SECTIONS = {
    "objective": "Objective",
    "step": "Current Step",
    "decisions": "Key Decisions",
    "next": "Next Action",
    "blockers": "Blockers",
    "results": "Unsurfaced Results",
}


@value
class Item:
    """Something that was plainly said to be open."""

    text: str
    unmentioned: int = 0  # Turns of work since anyone spoke of it.


@value
class Record:
    scope: Scope
    session: str = ""
    file: str = ""
    status: str = OPEN
    began: str = ""
    updated: str = ""
    scripted: bool = False

    machine: str = ""
    project: str = ""
    worktree: str = ""
    branch: str = ""
    head: str = ""

    after: str = ""  # The file of the record that this session was briefed from.
    borrowed: bool = False  # Its objective, decisions and items are that record's, as it has done nothing yet.
    stands_alone: bool = False  # Work was closed or replaced here, so a briefing looks no further back.

    checkpoint: dict[str, str] = {}  # Sections that were set on purpose. Decisions are one to a line.
    checkpoint_from: str = ""  # The file of the record that set them, if this one did not.

    objective: str = ""
    step: str = ""
    blockers: str = ""  # Only older files have any outside a checkpoint.
    messages: list[Message] = []
    plan: str = ""
    todos: dict[str, str] = {}  # The open items of the host's own list, by its key for them.
    todos_left_behind: bool = False  # A request with another subject has come since the list was updated.
    items: list[Item] = []
    earlier_items: list[Item] = []  # What other work left open before this began.
    decisions: list[str] = []
    wishes: list[str] = []
    edited: list[str] = []  # Paths, like every list here oldest first.
    read: list[str] = []
    outcomes: list[str] = []  # Commits, test results and finished items.
    failure: str = ""
    summary: str = ""  # The host's, of its latest compaction.
    results: list[str] = []  # Of subagents.

    @property
    def requests(self) -> list[str]:
        return [message.text for message in self.messages if message.speaker == USER]

    @property
    def open_items(self) -> list[str]:
        return [*self.todos.values(), *(item.text for item in self.items)]

    @property
    def all_decisions(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self.checkpoint.get("decisions", "").split("\n") + self.decisions)))

    @property
    def has_work(self) -> bool:
        return any(map(self.section, SECTIONS))

    @property
    def unfinished(self) -> bool:
        return self.status in (OPEN, CUT_OFF)

    def section(self, name: str) -> str:
        """Decisions and results add up. In the other sections a checkpoint takes the place of what was captured."""
        chosen = self.checkpoint.get(name, "")
        if name == "decisions":
            return _as_list(self.all_decisions)
        if name == "results":
            return "\n".join(filter(None, (chosen, *self.results)))
        if name == "next" and not chosen:
            items = self.open_items
            return items[0] if len(items) == 1 else _as_list(items)
        return chosen or str(getattr(self, name))


def _as_list(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in items)
