"""Format 1 kept each session's record in state/, and copies of earlier ones in session_archive/.

Such a file has the six sections, and below them what they are a view of. Each becomes a checkpoint that is whole.
"""

from __future__ import annotations

import os
import re

from .. import clock, markdown
from ..briefing import history, sections
from ..briefing.heads import ARCHIVED
from ..briefing.record import CUT_OFF, OPEN, Item, Message, Record, as_parts, bullets
from ..briefing.records import Records, resident
from ..briefing.transitions import WHOLE
from ..recall.ground import Ground, render_ground
from ..secrets import masking
from ..sessions import log, registry
from ..sessions.log import SECTIONS, About, Block, Part
from ..store import files, jsonfile, seal
from ..store.layout import MIRROR, RECORDS_OF_FORMAT_1, SESSIONS
from ..text import digest
from ..value import TYPE_CHECKING, replace
from .old import Old, after_a_reset

if TYPE_CHECKING:
    from typing import Iterator

CONTINUED_FILE = f"{RECORDS_OF_FORMAT_1}/continued.jsonl"  # Other clones' records that were closed or carried on.
EXCHANGES = "\n## Last Exchanges\n"
_FILES = "\n## Files Touched\n"
_FACTS = ("session", "machine", "project", "worktree", "branch", "head", "began", "after", "checkpoint_from")
_FLAGS = ("scripted", "borrowed", "stands_alone", "todos_left_behind")
_LISTS = {"decisions": "Stated Decisions", "wishes": "Wishes", "read": "Files Read", "outcomes": "Outcomes"}
_TEXTS = {"objective": "Asked For", "plan": "Plan", "failure": "Last Failure", "summary": "Compaction Summary"}
_ITEMS = {"items": "Open Items", "earlier_items": "Earlier Open Items"}
# What search read of a record.
_SEARCHED = [
    log.CAPTURED[name] for name in ("objective", "step", "blockers", "decisions", "todos", "items", "edited", "results")
]
_NO_TIME = "1970-01-01T00:00:00.000Z"


def read(old: Old, file: str) -> Record:
    text = masking.mask(old.text(file))
    top, _, below = text.partition(EXCHANGES)
    top, _, edited = top.partition(_FILES)
    fields, _ = markdown.front_matter(top.split("\n"))
    shown = sections.from_markdown(top, file, resident(old.context))
    record = Record(shown.scope, name=file, updated=shown.updated, edited=bullets(edited))
    record.status = fields.get("status") or (CUT_OFF if fields.get("cut_off") else OPEN)
    vars(record).update({name: fields.get(name, "") for name in _FACTS}, **{name: name in fields for name in _FLAGS})
    _read_facts(record, below)
    bodies = sections.split_sections(top.split("\n"))
    for name in SECTIONS:
        is_set = name in markdown.list_field(fields.get("explicit", "")) and bool(shown.section(name))
        _read_section(
            record, name, shown, markdown.unescape("\n".join(bodies.get(SECTIONS[name], ())).strip()) * is_set
        )
    return record


def _read_facts(record: Record, text: str) -> None:
    exchanges, *rest = re.split(r"(?m)^## (.*)\n", text)
    found = dict(zip(rest[::2], rest[1::2]))

    def keyed(title: str) -> list[tuple[str, str]]:
        return [
            (key, text) for key, _, text in (item.partition(": ") for item in bullets(found.get(title, ""))) if text
        ]

    quoted = log.blocks([log.HEADING, *exchanges.split("\n")])[0]
    record.messages = [Message(part.label, part.text) for part in quoted.parts]
    record.todos = dict(keyed("To-dos"))
    for name, title in _ITEMS.items():
        setattr(record, name, [Item(text, int(turns)) for turns, text in keyed(title) if turns.isdecimal()])
    for name, title in _LISTS.items():
        setattr(record, name, bullets(found.get(title, "")))
    for name, title in _TEXTS.items():
        setattr(record, name, "\n".join(line[2:] for line in found.get(title, "").split("\n")).strip())


def _read_section(record: Record, name: str, shown: Record, chosen: str) -> None:
    """What a section shows beyond the facts is a checkpoint's, or comes from a file that holds no facts."""
    if name == "results":
        record.results = {mark: text for mark, text in shown.results.items() if not chosen or text.startswith("[2")}
        chosen = chosen and "\n".join(text for mark, text in shown.results.items() if mark not in record.results)
    elif name == "decisions":
        beyond = [decision for decision in shown.decisions if decision not in record.decisions]
        chosen, record.decisions = chosen and "\n".join(beyond), record.decisions + ([] if chosen else beyond)
    elif name == "next" and not chosen:
        record.items += [item for item in shown.items if item.text not in record.open_items]
    elif not chosen:
        setattr(record, name, getattr(shown, name) or getattr(record, name))
    if chosen:
        record.checkpoint[name] = chosen


def key_of(record: Record) -> str:
    """Of its session. Empty for a copy of a mirror."""
    return registry.key(record.machine, record.scope.agent, record.scope.chat, record.session) if record.session else ""


def move_records(old: Old) -> Iterator[None]:
    found = {file: read(old, file) for file in old.records if old.text(file)}
    for file, record in found.items():
        own, key = os.path.basename(file).partition(".")[0], key_of(record) or digest(file)
        old.names[file] = key if own == key else key + after_a_reset(file)
    marked = jsonfile.read_records(old.store.path(CONTINUED_FILE))
    continued = {(jsonfile.text_at(line, "file"), jsonfile.text_at(line, "updated")) for line in marked}
    for file, record in found.items():
        followed = record.status == "continued" or (file, record.updated) in continued
        write(old, file, record, old.names[file], ["followed"] * followed)
        yield


def move_archives(old: Old) -> Iterator[None]:
    """Release 1 named them in local time, but one session's stamps only rise."""
    found = {file: read(old, file) for file in old.archives if old.text(file)}
    places: dict[tuple[str, str], list[str]] = {}
    for file, record in found.items():
        places.setdefault((record.machine, record.session or file), []).append(history.place_of(file))
    for file, record in sorted(found.items(), key=lambda pair: pair[1].updated, reverse=True):
        name = f"{key_of(record) or digest(file)}_a{digest(os.path.basename(file))}"
        place = places[record.machine, record.session or file].pop(0)
        write(old, file, replace(record, after="", checkpoint_from=""), name, [ARCHIVED], place)
        yield


def write(
    old: Old, file: str, record: Record, name: str, flags: list[str], place: str = "", top: str = SESSIONS
) -> None:
    updated = record.updated if record.updated.endswith("Z") and clock.parse_time(record.updated) else _NO_TIME
    about = About(updated, began=record.began or updated, updated=updated, status=record.status, action=WHOLE)
    about.after, about.holder = old.log_of(record.after), old.log_of(record.checkpoint_from)
    about.project, about.worktree, about.archives = record.project, record.worktree, place
    about.flags = [name for name in _FLAGS if getattr(record, name)] + flags + ["shares"] * bool(about.holder)
    parts = as_parts(replace(record, checkpoint={}) if about.holder else record)
    for part in (part for part in parts if part.label not in SECTIONS.values()):
        words = re.sub(r"^\w+: ", "", part.text)
        said_by = {key_of(record), about.after.partition("_")[0] * record.borrowed} - {""}
        part.again = part.label not in _SEARCHED or any(old.is_logged(key, words) for key in said_by)
    lines = masking.mask(old.text(file)).split("\n")
    above = "\n".join(sections.split_sections(lines[markdown.front_matter(lines)[1] :])[""]).strip()
    block = Block(about, log.CHECKPOINT, parts + [Part(log.REMARK, above)] * bool(above), time=updated[11:16])
    block.ground = render_ground(Ground(record.branch, record.head))
    header = {**record.scope.fields(), "session": record.session, "machine": record.machine or "unknown"}
    old.write(file, name, updated[:10], header, [block], top)


def point_mirror(old: Old) -> Iterator[None]:
    """Its seal names the record that it shows, against which an edit is judged."""
    text = old.text(MIRROR)
    source = seal.opened(text)[0].get("source", "")
    if source.startswith(RECORDS_OF_FORMAT_1) and (record := Records(old.context).get(old.log_of(source))):
        facts = f"source={record.name} agent={record.scope.agent} machine={old.store.machine()}"
        files.write(old.store.path(MIRROR), text.replace(f"source={source}", facts, 1))
    yield
