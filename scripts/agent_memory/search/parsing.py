"""Gives any file of the store one shape: whose it is, when it is from, its prose and its front matter."""

from __future__ import annotations

import re
from datetime import date

from .. import clock, markdown
from ..notes import entry
from ..recall import ground
from ..secrets import masking
from ..store import files, seal
from ..store.layout import UNLISTED, Store, is_global, is_in_place, role_of
from ..store.scope import DEFAULT_AGENT, Owner, owner_from
from ..text import digest
from . import note_dates, workflows
from .document import RECORD_ROLES, UNDONE, Document, Turn

_TAGGED_ROLES = ("entry", "note", "log", "curated", "session")
_NAMED_BY_PEOPLE = ("note", "log")
_DERIVED_ROLES = (
    ("# Current State", "archive"),
    ("# Daily Summary", "daily-summary"),
    ("# Weekly Summary", "weekly-summary"),
)
_TITLE_LENGTH = 200
_HEAD_LINES = 3
_MOST_TAGS = 1000  # They are loaded with every chunk.

_ALWAYS_OURS = ("id", "created")
_OF_AN_ENTRY = ("agent_id", "chat", "shared", "p", "supersedes", "tags", "ground", "corrected", "tagged")
_LINE = r"(\s*(?:-\s+)?)(?:([\w-]+):(?:\s+|$))?(.*)"
_BLOCK_OPENER = r"[|>][-+\d]{0,2}(?:\s+#.*)?"
_NO_PROSE = r"""(?i)["']?(?:true|false|yes|no|null|\d{4}-\d\d-\d\d[\d:.TZ +-]*)["']?"""


def parse(store: Store, file: str, text: str) -> tuple[Document, list[str]]:
    """The document, and its masked lines with all scaffolding blanked, so line numbers hold."""
    keeper, name = store.as_kept(file)
    document = Document(name, role_of(name), Owner(), 0, garbled=files.is_garbled(store.path(file), text))
    if document.role == "workflow":
        fields, lines = workflows.lines_of(document, text)
    else:
        if _recognise_derived(document, text):
            text = ""
        fields, lines = read_markdown(document, masking.mask(text).split("\n"))
    if keeper is not store and document.role == "archive":  # Their work state is not this user's to resume.
        lines = [""] * len(lines)
    document.file = file
    # Only a store's own entries are entries. What we never write to is a note, whatever it is where it is kept.
    if is_in_place(file) and not is_global(file) and not (document.id and keeper is not store):
        document.role, document.id, document.supersedes = "note", "", []
    day = _day_of(store, document, fields)
    document.dated = day is not None
    document.day = (day or note_dates.modified_on(store.path(file))).toordinal()
    if document.role in _TAGGED_ROLES:
        listed = [tag.lower().lstrip("#") for tag in markdown.list_field(fields.get("tags", ""))]
        prose = fields.get("topics", "") if document.role == "session" else "\n".join(lines)
        document.tags = list(dict.fromkeys(listed + markdown.hashtags(prose)))[:_MOST_TAGS]
    return document, lines


def _recognise_derived(document: Document, text: str) -> bool:
    """A sync client's copy can have any name, so a file that we derived is known by its seal.

    Says whether it only repeats what is searched elsewhere, as tags.md and a mirror that nobody has edited do.
    """
    if document.role in ("log", "curated", "session") or seal.MARKER not in text:
        return False
    facts, intact = seal.opened(text)
    if "hash" in facts:
        document.owner = Owner(facts.get("agent", DEFAULT_AGENT))
        if document.role == "note":
            document.role = next((role for title, role in _DERIVED_ROLES if text.startswith(title)), "note")
    return text.startswith("# Tag Index\n") or (intact and document.role in RECORD_ROLES)


def _day_of(store: Store, document: Document, fields: dict[str, str]) -> date | None:
    """In a note of the user's own, the name of the file beats the front matter."""
    created = fields.get("created", "")
    if document.role not in _NAMED_BY_PEOPLE and (day := clock.find_day(created) or clock.find_day(document.file)):
        return day
    return note_dates.day_of(store, document.file, fields.get("date") or created)


def read_markdown(document: Document, lines: list[str]) -> tuple[dict[str, str], list[str]]:
    fields, size = markdown.front_matter(lines)
    head = lines[:_HEAD_LINES]
    if size and document.role not in RECORD_ROLES:
        document.properties = tuple(_property_values(fields, lines[:size]))
    lines[:size] = [""] * size
    if "agent_id" in fields or not document.owner.agent:
        document.owner = owner_from(fields)
    old = entry.read_old(document.file, lines) if document.role == "note" else None
    if old:
        document.owner, fields, lines = old
        document.role, document.id = "entry", digest(document.file)
    elif document.role == "note" and fields.get("id", "").isalnum() and owner_from(fields).agent:
        document.role, document.id = "entry", fields["id"].lower()
    elif document.role in RECORD_ROLES:
        fields["created"] = _blank_state(lines, head)
    elif document.role == "session":
        fields["topics"] = _blank_session(document, lines, fields)
        document.host_id = fields.get("session", "")
    elif document.role.endswith("summary"):
        lines = [re.sub(seal.CITATION, "", line) for line in lines]
    lines = ["" if line.startswith(seal.MARKER) else line for line in lines]
    _describe(document, fields, lines)
    return fields, lines


def _describe(document: Document, fields: dict[str, str], lines: list[str]) -> None:
    priority = fields.get("p", "").upper()
    if priority in entry.PRIORITIES:
        document.priority = priority
    elif document.role == "curated":
        document.priority = "P0"
    if document.id:
        document.supersedes = markdown.list_field(fields.get("supersedes", "").lower())
        document.corrected = fields.get("corrected", "")[: len("YYYY-MM-DD")]
        document.ground = fields.get(ground.GROUND_FIELD, "")
        created = fields.get("created", "").replace(" ", "T")
        moment = clock.parse_time(created) if "T" in created else None
        document.created = clock.stamp(moment) if moment else created  # In UTC, since local time can go back.
    _, heading = markdown.heading(next((line for line in lines if line.strip()), "")) or (0, "")
    document.title = (heading or fields.get("title", ""))[:_TITLE_LENGTH]


def _blank_state(lines: list[str], head: list[str]) -> str:
    """Returns the local time of the last update. `head` still has its front matter."""
    from ..briefing import sections

    ours = sections.is_ours(head)
    updated = ""
    for number, line in enumerate(lines):
        if sections.is_placeholder(line, ours):
            lines[number] = ""
        elif line.startswith(sections.UPDATED):
            updated = str(clock.parse_time(line[len(sections.UPDATED) :]) or "")
            lines[number] = ""
    return updated


def _blank_session(document: Document, lines: list[str], fields: dict[str, str]) -> str:
    """Returns the topics. Only what a block says for the first time is left, so that a search gives a turn once."""
    from ..habits import signs
    from ..sessions import log

    blocks = log.blocks(lines)
    if "agent_id" in (header := log.header_in(lines)):  # It was not taken for front matter.
        document.owner = owner_from(header)
    document.session = log.key_of(document.file) if document.file.endswith(UNLISTED) else ""
    document.scripted = any("scripted" in block.about.flags for block in blocks)
    of_habits = signs.in_log(document, {**fields, **header}, blocks) if document.session else {}
    for block in blocks:
        edited = block.paths(log.EDITED)
        commands = "" if block.texts(log.COMMIT) else block.text(log.RAN)  # Committing a file does not change it.
        named = [path for path in block.paths(log.READ) if path.rpartition("/")[2] in commands]
        stood_on, touched = ground.of_turn(block.ground, edited), "\n".join(edited + named)
        document.turns[block.first] = Turn(block.about.at, stood_on, touched, of_habits.get(block.first, []))
        if block.kind or block.undone:
            lines[block.first - 1] = log.HEADING + (UNDONE if block.undone else block.time)
        if block.topic:  # A replaced system's run has nothing else.
            quoted = block.parts or block.topic == log.NO_TOPIC
            lines[block.topic_line - 1] = "" if quoted else block.topic
        for part in block.parts:
            if part.again or part.label in log.REPEATS or (part.label == log.TODO and ": " not in part.text):
                size = part.text.count("\n") + 1
                lines[part.line - 1 : part.line - 1 + size] = [""] * size
    lines[:] = ["" if line.startswith((log.TOPIC, log.MESSAGES, log.TOKENS)) else line for line in lines]
    if blocks and all(block.kind in (log.CHECKPOINT, log.RESET, log.COMPACTION) for block in blocks):
        document.role = "archive"
    return "\n".join(block.topic for block in blocks if block.kind == log.TURN)


def _bookkeeping(fields: dict[str, str]) -> set[str]:
    owner = owner_from(fields)
    if owner.agent and "id" in fields:
        return {*_ALWAYS_OURS, *_OF_AN_ENTRY}
    if owner.agent and "machine" in fields:  # A log, wherever it has been copied to.
        return set(fields)
    meant = {"agent_id": owner.agent, "chat": owner.chat, "shared": owner.agent}
    priority = ["p"] if fields.get("p", "").upper() in entry.PRIORITIES else []
    return {*_ALWAYS_OURS, *priority, *filter(meant.get, meant)}


def without_bookkeeping(lines: list[str]) -> list[str]:
    """A file's lines, with our fields and the front matter's own rules blanked."""
    fields, size = markdown.front_matter(lines)
    return _theirs(fields, lines[:size]) + lines[size:]


def _theirs(fields: dict[str, str], head: list[str]) -> list[str]:
    ours = _bookkeeping(fields)
    kept = [""] * len(head)
    if not ours.issuperset(fields):
        name = ""
        for number, line in enumerate(head[1:-1], 1):
            if line[:1].strip() and not line.startswith("- "):
                name = line.partition(":")[0].lower()
            kept[number] = "" if name in ours else line
    return kept


def _property_values(fields: dict[str, str], head: list[str]) -> list[tuple[int, str, str]]:
    """First line, name and text of each value or list item in the front matter's lines. Tags are searched apart."""
    found: list[tuple[int, str, list[str]]] = []
    name, depth, is_open = "", 0, False
    for number, line in enumerate(_theirs(fields, head), 1):
        bare = line.strip()
        indent = len(line) - len(line.lstrip())
        if is_open and (not bare or indent > depth):
            found[-1][2].append(bare)
        elif bare and not bare.startswith("#"):
            margin, key, text = re.findall(_LINE, line)[0]
            if not (margin or key):  # As in `name:value`.
                key, _, text = text.partition(":")
            if key or margin.strip():
                depth = len(margin) if key else indent
            name, text = key.lower() or name, text.strip()
            is_open = bool(text)
            if is_open:
                found.append((number, name, ["" if re.fullmatch(_BLOCK_OPENER, text) else text]))
    joined = ((number, name, "\n".join(texts).rstrip()) for number, name, texts in found if name != "tags")
    return [(number, name, text) for number, name, text in joined if not re.fullmatch(_NO_PROSE, text)]
