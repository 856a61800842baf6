"""A session's record, and its Markdown. The files in state/, the mirror and archives share this one format.

The six sections come first. What they are a view of follows "Last Exchanges".
"""

from __future__ import annotations

import re

from .. import markdown
from ..sessions import log
from ..sessions.log import USER, Message
from ..store import seal
from ..store.scope import Scope
from ..text import clip, essence, one_line
from ..value import replace, value

# A record's status. No wording changes it, and small talk starts no record.
OPEN = "open"  # Something is left open, a subagent has delivered, or a section was set on purpose. Briefed in full.
CUT_OFF = "cut off"  # A turn failed, was interrupted or has not ended. Briefed in full.
ANSWERED = "answered"  # A turn ended with nothing open. Briefed in a few lines.
DONE = "done"  # By `checkpoint --done` or `clear`. Never briefed, and the next turn of work starts afresh.
CONTINUED = "continued"  # The first release handed its work to another session. Never briefed.

SECTIONS = {
    "objective": "Objective",
    "step": "Current Step",
    "decisions": "Key Decisions",
    "next": "Next Action",
    "blockers": "Blockers",
    "results": "Unsurfaced Results",
}

FILES, EXCHANGES = "Files Touched", "Last Exchanges"
UPDATED = "> Last updated:"
_FACTS = ("session", "machine", "project", "worktree", "branch", "head", "began", "after", "checkpoint_from")
_FLAGS = ("scripted", "borrowed", "stands_alone", "todos_left_behind")
_LISTS = {"decisions": "Stated Decisions", "wishes": "Wishes", "read": "Files Read", "outcomes": "Outcomes"}
_TEXTS = {"objective": "Asked For", "plan": "Plan", "failure": "Last Failure", "summary": "Compaction Summary"}
_ITEMS = {"items": "Open Items", "earlier_items": "Earlier Open Items"}
_TODOS = "To-dos"
_LATER_TITLES = (*_LISTS.values(), *_TEXTS.values(), *_ITEMS.values(), _TODOS)
_EMPTY = ("", "none", "n/a", "na", "idle")
# What the old plugin wrote where it had nothing to say.
_FILLER = r"Auto-extracted from conversation|Continue from where we left off|Conversation ended after \d+ messages"
_RESULT_START = r"(?m)^(?=\[[\dTZ:.-]{10,30}\] Subagent )"

# A record is bounded, so that a turn costs the same however long the session. The session log has everything.
_OBJECTIVE_LENGTH = 600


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


def six_sections(record: Record) -> str:
    """The six sections alone, as older tools and people know them."""
    parts = [f"# Current State\n{UPDATED} {record.updated}"]
    for name, title in SECTIONS.items():
        empty = "- None" if name == "decisions" else "None"
        parts.append(f"## {title}\n{markdown.escape(record.section(name)) or empty}")
    return "\n\n".join(parts) + "\n"


def to_markdown(record: Record, conversation: bool = True) -> str:
    text = markdown.render_front_matter(_fields(record)) + six_sections(record) + _listed(FILES, record.edited)
    if not conversation:
        return text
    text += f"\n## {EXCHANGES}\n" + "\n\n".join(map(log.quote, record.messages)) + "\n"
    text += _listed(_TODOS, [f"{key}: {todo}" for key, todo in record.todos.items()])
    for name, title in _ITEMS.items():
        text += _listed(title, [f"{item.unmentioned}: {item.text}" for item in getattr(record, name)])
    for name, title in _LISTS.items():
        text += _listed(title, getattr(record, name))
    for name, title in _TEXTS.items():
        body = getattr(record, name)
        if body and (name not in SECTIONS or name in record.checkpoint):  # Else the section above has it.
            text += f"\n## {title}\n" + "".join(f"  {line}\n" for line in body.split("\n"))
    return text


def _fields(record: Record) -> dict[str, str]:
    fields = {**record.scope.fields(), **{name: getattr(record, name) for name in _FACTS}}
    fields["status"] = record.status
    fields["explicit"] = ", ".join(record.checkpoint)
    fields.update({name: "true" for name in _FLAGS if getattr(record, name)})
    return fields


def _listed(title: str, items: list[str]) -> str:
    return f"\n## {title}\n" + "".join(f"- {one_line(item)}\n" for item in items) if items else ""


def parse_head(lines: list[str], file: str, default_scope: Scope) -> Record:
    """Whose and from when a record is. A file's first lines are enough."""
    fields, size = markdown.front_matter(lines)
    scope = Scope(fields["agent_id"], fields.get("chat", "")) if "agent_id" in fields else default_scope
    record = Record(scope, file=file)
    record.status = fields.get("status") or (CUT_OFF if fields.get("cut_off") else OPEN)
    for name in _FACTS:
        setattr(record, name, fields.get(name, ""))
    for name in _FLAGS:
        setattr(record, name, fields.get(name) == "true")
    stamps = (line for line in lines[size : size + 5] if line.startswith(UPDATED))
    record.updated = next(stamps, UPDATED)[len(UPDATED) :].strip()
    return record


def from_markdown(text: str, file: str, default_scope: Scope) -> Record:
    lines = text.split("\n")
    record = parse_head(lines, file, default_scope)
    fields, size = markdown.front_matter(lines)
    sections = split_sections(lines[size:])
    _read_facts(record, sections)
    ours = is_ours(lines)
    explicit = markdown.list_field(fields.get("explicit", ""))
    for name, title in SECTIONS.items():
        body = markdown.unescape("\n".join(sections.get(title, ())).strip())
        if name == "decisions":
            body = "\n".join(item for item in bullets(body) if not is_placeholder(item, ours))
        if body and not is_placeholder(body, ours):
            _read_section(record, name, body, name in explicit)
    return record


def _read_facts(record: Record, sections: dict[str, list[str]]) -> None:
    def listed(title: str) -> list[str]:
        return bullets("\n".join(sections.get(title, ())))

    def keyed(title: str) -> list[tuple[str, str]]:
        return [(key, text) for key, _, text in (item.partition(": ") for item in listed(title)) if text]

    record.edited = listed(FILES)
    record.messages = log.unquote(sections.get(EXCHANGES, []))
    record.todos = dict(keyed(_TODOS))
    for name, title in _ITEMS.items():
        setattr(record, name, [Item(text, int(turns)) for turns, text in keyed(title) if turns.isdecimal()])
    for name, title in _LISTS.items():
        setattr(record, name, listed(title))
    for name, title in _TEXTS.items():
        setattr(record, name, "\n".join(line[2:] for line in sections.get(title, ())).strip())


def _read_section(record: Record, name: str, body: str, explicit: bool) -> None:
    """What a section shows beyond the facts is a checkpoint's, or comes from a file that holds no facts."""
    if name == "results":
        written, *delivered = (part.strip("\n") for part in re.split(_RESULT_START, body))
        record.results = delivered if explicit or not written else [written, *delivered]
        body = written
    elif name == "decisions":
        body = "\n".join(line for line in body.split("\n") if line not in record.decisions)
    if not body:
        return
    if explicit:
        record.checkpoint[name] = body
    elif name == "decisions":
        record.decisions += body.split("\n")
    elif name == "next" and body != record.section("next"):
        record.items += [Item(text) for text in bullets(body) if text not in record.open_items]
    elif name in ("objective", "step", "blockers"):
        setattr(record, name, body)


def split_sections(lines: list[str]) -> dict[str, list[str]]:
    """Lines by section title. Old bodies hold unescaped `##` lines, so only a known title, once, opens one."""
    titles = {title.lower(): title for title in (*SECTIONS.values(), FILES, EXCHANGES)}
    sections: dict[str, list[str]] = {}
    body: list[str] = []
    for line in lines:
        heading = markdown.heading(line)
        title = titles.pop(heading[1].lower().rstrip(":"), "") if heading else ""
        if title == EXCHANGES:
            titles.update({later.lower(): later for later in _LATER_TITLES})
        if title:
            body = sections[title] = []
        elif not line.startswith(seal.MARKER):
            body.append(line)
    return sections


def is_ours(lines: list[str]) -> bool:
    """Whether we wrote the file, and not a replaced system or a person with a template."""
    return any(line.startswith((seal.MARKER, "agent_id: ")) for line in lines[:3])


def is_placeholder(text: str, ours: bool = False) -> bool:
    bare = text.strip().lstrip("-* ")
    if ours:
        return bare == "None"
    template = bare.startswith("[") and bare.endswith("]") and " " in bare and bare.count("]") == 1
    return bare.lower().rstrip(".") in _EMPTY or template or bool(re.fullmatch(_FILLER, bare))


def bullets(text: str) -> list[str]:
    lines = (line.strip() for line in text.split("\n"))
    return [line[2:] if line.startswith(("- ", "* ")) else line for line in lines if line]


def emptied(record: Record) -> Record:
    """The same session, with its work set aside."""
    return Record(
        record.scope,
        record.session,
        record.file,
        began=record.began,
        updated=record.updated,
        scripted=record.scripted,
        after=record.after,
        stands_alone=True,
    )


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
    return replace(record, checkpoint=checkpoint, checkpoint_from="")


def settled(record: Record) -> Record:
    """With the status that follows from what it holds, once its last turn was answered."""
    left_open = record.checkpoint or record.open_items or record.results
    return replace(record, status=OPEN if left_open else ANSWERED)


def unknown(statements: list[str], known: list[str]) -> list[str]:
    said = set(map(essence, known))
    return list({essence(text): text for text in statements if essence(text) not in said}.values())


def as_objective(request: str) -> str:
    return clip(request, _OBJECTIVE_LENGTH)
