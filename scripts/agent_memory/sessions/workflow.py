"""Workflow summaries: what each turn achieved, as JSON, one file for a session and day."""

from __future__ import annotations

import json
import os
from datetime import date
from itertools import count, takewhile

from ..recall import ground
from ..store import files, jsonfile
from ..store.layout import WORKFLOWS, Store
from ..store.scope import Scope, from_session_key
from ..text import one_line
from ..value import value

# Our name, the JSON field, its heading, and the most items that one entry holds.
PARTS = (
    ("outcomes", "outcomes", "Completed", 15),
    ("decisions", "decisions", "Decisions", 10),
    ("pending", "pending", "Pending", 20),
    ("context", "importantContext", "Important", 10),
)
EDIT, TESTS, FOR_REQUEST = "edit: ", "tests: ", " — for: "  # The fixed parts of outcomes.
_MAX_ENTRIES = 15  # Each turn rewrites and indexes its file, so a long session goes on in another.
_LABEL_LENGTH = 100
_FARTHEST_ITEM = 20_000  # Characters from the one before it.


@value
class TurnSummary:
    label: str = ""
    timestamp: str = ""
    outcomes: list[str] = []
    decisions: list[str] = []
    pending: list[str] = []
    context: list[str] = []
    ground: str = ""

    @property
    def has_items(self) -> bool:
        return any(getattr(self, name) for name, *_ in PARTS)


def edit_outcome(paths: list[str]) -> str:
    return EDIT + ", ".join(dict.fromkeys(paths))


def parse(text: str, file: str) -> tuple[Scope, list[TurnSummary]]:
    document = jsonfile.parse_object(text, file)
    scope = from_session_key(jsonfile.text_at(document, "sessionKey"))
    if jsonfile.text_at(document, "agentId"):
        scope = Scope(jsonfile.text_at(document, "agentId"), jsonfile.text_at(document, "chat"))
    return scope, [_from_json(entry) for entry in jsonfile.list_at(document, "entries")]


def _from_json(entry: object) -> TurnSummary:
    summary = TurnSummary(jsonfile.text_at(entry, "taskLabel"), jsonfile.text_at(entry, "timestamp"))
    for name, field, *_ in PARTS:
        setattr(summary, name, [item for item in jsonfile.list_at(entry, field) if isinstance(item, str)])
    return summary


def _to_json(summary: TurnSummary) -> dict[str, object]:
    parts = {field: getattr(summary, name)[:most] for name, field, _, most in PARTS}
    end = {ground.GROUND_FIELD: summary.ground} if summary.ground else {}
    return {"timestamp": summary.timestamp, "taskLabel": one_line(summary.label, _LABEL_LENGTH), **parts, **end}


def read(store: Store, file: str) -> list[TurnSummary]:
    text = files.read_optional(store.path(file))
    return parse(text, file)[1] if text else []


def _part(key: str, day: date, number: int) -> str:
    return f"{WORKFLOWS}/{day}-summary-{key}{f'-{number}' if number > 1 else ''}.json"


def files_of(store: Store, key: str, day: date) -> list[str]:
    parts = (_part(key, day, number) for number in count(1))
    return list(takewhile(lambda file: os.path.exists(store.path(file)), parts))


def append(store: Store, scope: Scope, key: str, session: str, day: date, summaries: list[TurnSummary]) -> list[str]:
    """Returns the files."""
    written = []
    number = max(1, len(files_of(store, key, day)))
    while summaries:
        file = _part(key, day, number)
        document = jsonfile.read_object(store.path(file)) or {
            "createdAt": summaries[0].timestamp,
            "sessionKey": session,
            "sessionId": key,
            "agentId": scope.agent,
            "chat": scope.chat,
        }
        entries = jsonfile.list_at(document, "entries")
        if room := max(0, _MAX_ENTRIES - len(entries)):
            document["entries"] = [*entries, *map(_to_json, summaries[:room])]
            files.write(store.path(file), jsonfile.render(document))
            written.append(file)
        summaries, number = summaries[room:], number + 1
    return written


def close_pending(store: Store, file: str, closed: list[str]) -> None:
    document = jsonfile.read_object(store.path(file))
    for entry in jsonfile.list_at(document, "entries"):
        if jsonfile.list_at(entry, "pending"):
            entry["pending"] = [item for item in entry["pending"] if item not in closed]
    if document:
        files.write_if_changed(store.path(file), jsonfile.render(document))


def as_lines(text: str, entries: list[TurnSummary]) -> list[tuple[int, str, str]]:
    """Line number, heading and text of each item, so that JSON can be cited like Markdown."""
    found, position, line = [], 0, 1
    for summary in entries:
        for name, _, title, _ in (("label", "", "Task", 0), *PARTS):
            for item in [summary.label] if name == "label" else getattr(summary, name):
                at = text.find(json.dumps(item, ensure_ascii=False), position, position + _FARTHEST_ITEM)
                if at >= 0:
                    line, position = line + text.count("\n", position, at), at + 1
                found.append((line, title, item))
    return found
