"""A session's record: its work state, as a fold over its log makes it.

It holds what happened, not conclusions. Rules that guessed from wording which work a prompt belonged to, and whether
that was finished, did no better on real sessions than quoting the conversation's end.
"""

from __future__ import annotations

import os

from .. import clock
from ..sessions import log
from ..sessions.log import CAPTURED, SECTIONS, USER, About, Block, Part
from ..store.context import Context
from ..store.scope import Scope
from ..text import clip, essence
from ..value import replace, value

# A record's status. No wording changes it, and small talk starts no record.
OPEN = "open"  # Something is left open, a subagent has delivered, or a section was set on purpose. Briefed in full.
CUT_OFF = "cut off"  # A turn failed, was interrupted or has not ended. Briefed in full.
ANSWERED = "answered"  # A turn ended with nothing open. Briefed in a few lines.
DONE = "done"  # By `checkpoint --done` or `clear`. Never briefed, and the next turn of work starts afresh.
_FLAGS = ("scripted", "borrowed", "stands_alone", "todos_left_behind")
# A record is bounded, so that a turn costs the same however long the session. The session log has everything.
_OBJECTIVE_LENGTH = 600
FADES_AFTER = 30  # Days, for a captured item that nothing touches.


@value
class Message:
    speaker: str
    text: str


@value
class Item:
    """Something that was plainly said to be open."""

    text: str
    unmentioned: int = 0  # Turns of work since anyone spoke of it.
    is_persons: bool = False  # Then time alone does not make it fade.


@value
class Record:
    scope: Scope
    session: str = ""
    name: str = ""  # Of its log.
    file: str = ""  # The one of that with its latest block.
    status: str = OPEN
    began: str = ""
    updated: str = ""
    scripted: bool = False

    machine: str = ""
    project: str = ""
    worktree: str = ""
    branch: str = ""
    head: str = ""

    after: str = ""  # The log that this session was briefed from.
    borrowed: bool = False  # Its objective, decisions and items are that record's, as it has done nothing yet.
    stands_alone: bool = False  # Work was closed or replaced here, so a briefing looks no further back.

    checkpoint: dict[str, str] = {}  # Sections that were set on purpose. Decisions are one to a line.
    checkpoint_from: str = ""  # The log that set them, if this one did not.

    objective: str = ""
    step: str = ""
    blockers: str = ""  # Only a replaced system's file has any outside a checkpoint.
    messages: list[Message] = []
    plan: str = ""
    todos: dict[str, str] = {}  # The open items of the host's own list, by its key for them.
    todos_at: str = ""  # When that was last updated.
    todos_left_behind: bool = False  # A request with another subject has come since.
    items: list[Item] = []
    earlier_items: list[Item] = []  # What other work left open before this began.
    decisions: list[str] = []
    wishes: list[str] = []
    edited: list[str] = []  # Paths, like every list here oldest first.
    read: list[str] = []
    outcomes: list[str] = []  # Commits, test results and finished items.
    failure: str = ""
    summary: str = ""  # The host's, of its latest compaction.
    results: dict[str, str] = {}  # By the mark of their subagent.

    @property
    def requests(self) -> list[str]:
        return [message.text for message in self.messages if message.speaker == USER]

    @property
    def open_items(self) -> list[str]:
        return [*self.todos.values(), *(item.text for item in self.items)]

    @property
    def carried_items(self) -> list[Item]:
        """A host's to-dos mean nothing to another session's list, so they go on as plain items."""
        return [*map(Item, self.todos.values()), *self.items]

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
            return "\n".join(filter(None, (chosen, *self.results.values())))
        if name == "next" and not chosen:
            items = self.open_items
            return items[0] if len(items) == 1 else _as_list(items)
        return chosen or str(getattr(self, name))


def _as_list(items: list[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def about_of(context: Context, record: Record, stamp: str) -> About:
    """The comment of the record's next block."""
    about = About(min(stamp, clock.stamp()), began=min(record.began or stamp, stamp), updated=stamp, after=record.after)
    about.holder, about.flags = record.checkpoint_from, [name for name in _FLAGS if getattr(record, name)]
    checkout = context.checkout()
    about.project = os.path.basename(checkout.main) if checkout else record.project
    about.worktree = checkout.worktree if checkout else record.worktree
    return about


def as_parts(record: Record) -> list[Part]:
    """For a checkpoint that stands for a whole record, which no blocks before it would give."""
    parts = [Part(SECTIONS[name], text) for name, text in record.checkpoint.items()]
    for name, label in CAPTURED.items():
        field = getattr(record, name)
        if isinstance(field, dict):
            parts += [Part(label, f"{key}: {text}") for key, text in field.items()]
        elif name.endswith("items"):
            parts += [Part(label, f"{item.unmentioned}: {item.text}") for item in field]
        else:
            parts += [Part(label, text) for text in ([field] if isinstance(field, str) else field) if text]
    return parts + [Part(message.speaker, message.text) for message in record.messages]


def from_parts(blank: Record, block: Block) -> Record:
    record = replace(blank, status=block.about.status or OPEN)
    vars(record).update({name: name in block.about.flags for name in _FLAGS})
    record.checkpoint = {name: block.text(title) for name, title in SECTIONS.items() if block.text(title)}
    record.messages = [Message(part.label, part.text) for part in block.parts if part.label in (USER, log.ASSISTANT)]
    for name, label in CAPTURED.items():
        keyed = [(key, text) for key, _, text in (each.partition(": ") for each in block.texts(label)) if text]
        if isinstance(getattr(blank, name), dict):
            setattr(record, name, dict(keyed))
        elif name.endswith("items"):
            setattr(record, name, [Item(text, int(turns)) for turns, text in keyed if turns.isdecimal()])
        else:
            setattr(record, name, block.text(label) if isinstance(getattr(blank, name), str) else block.texts(label))
    return record


def bullets(text: str) -> list[str]:
    lines = (line.strip() for line in text.split("\n"))
    return [line[2:] if line.startswith(("- ", "* ")) else line for line in lines if line]


def items_in(section: str) -> list[str]:
    return bullets(section) if section.startswith("- ") else [section] * bool(section)


def without_items(record: Record, texts: list[str]) -> Record:
    closed = set(map(essence, texts))

    def left_of(section: str) -> str:
        kept = [text for text in items_in(section) if essence(text) not in closed]
        return section if kept == items_in(section) else _as_list(kept)

    sections = {
        name: left_of(text) if name in ("next", "blockers") else text for name, text in record.checkpoint.items()
    }
    record = replace(
        record,
        checkpoint={name: text for name, text in sections.items() if text},
        step=record.step * (essence(record.step) not in closed),
        blockers=left_of(record.blockers),
        todos={key: text for key, text in record.todos.items() if essence(text) not in closed},
        items=[item for item in record.items if essence(item.text) not in closed],
        earlier_items=[item for item in record.earlier_items if essence(item.text) not in closed],
    )
    return settled(record) if record.status == OPEN else record


def emptied(record: Record) -> Record:
    """The same session, with its work set aside."""
    kept = ("session", "name", "file", "began", "updated", "scripted", "machine", "project", "worktree", "after")
    return Record(record.scope, **{name: getattr(record, name) for name in kept}, stands_alone=True)


def with_section(record: Record, name: str, text: str) -> Record:
    """With a section set on purpose. Decisions add up, and an empty text clears what was captured too."""
    checkpoint = {other: chosen for other, chosen in record.checkpoint.items() if other != name}
    if not text:
        captured = ("todos", "items", "earlier_items") if name == "next" else (name,)
        blank = Record(record.scope)
        record = replace(record, **{field: getattr(blank, field) for field in captured})
    elif name == "decisions":
        earlier = record.checkpoint.get(name, "").split("\n")
        checkpoint[name] = "\n".join(dict.fromkeys(filter(None, earlier + text.split("\n"))))
        record = replace(record, decisions=unknown(record.decisions, text.split("\n")))
    else:
        checkpoint[name] = text
    return replace(record, checkpoint=checkpoint)


def settled(record: Record) -> Record:
    """With the status that follows from what it holds, once its last turn was answered."""
    left_open = record.checkpoint or record.open_items or record.results
    return replace(record, status=OPEN if left_open else ANSWERED)


def faded(record: Record, now: str) -> Record:
    """Without what was captured from the agent's list or words, once nothing has touched that for too long."""

    def is_old(stamp: str) -> bool:
        then, until = clock.parse_time(stamp), clock.parse_time(now)
        return bool(then and until and until.toordinal() - then.toordinal() >= FADES_AFTER)

    if is_old(record.updated):
        own, earlier = ([item for item in items if item.is_persons] for items in (record.items, record.earlier_items))
        record = replace(record, items=own, earlier_items=earlier)
    elif not (record.todos_left_behind and is_old(record.todos_at)):
        return record
    return replace(
        record, todos={}, todos_left_behind=False, step=record.step * (record.step not in record.todos.values())
    )


def unknown(statements: list[str], known: list[str]) -> list[str]:
    said = set(map(essence, known))
    return list({essence(text): text for text in statements if essence(text) not in said}.values())


def as_objective(request: str) -> str:
    return clip(request, _OBJECTIVE_LENGTH)
