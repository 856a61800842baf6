"""Links that someone made. The old plugin's links.json is read and never written."""

from __future__ import annotations

from ..store import files, jsonfile
from ..store.layout import Store
from ..store.scope import Owner, Scope
from ..text import clock, encoding
from ..value import value

FILE = "dag/links.jsonl"
OLD_FILE = "dag/links.json"


@value
class Link:
    source: str
    target: str
    reason: str
    manual: bool = True


def load(store: Store) -> list[tuple[Link, Owner]]:
    found = [_parse(record, old_format=False) for record in jsonfile.read_records(store.path(FILE))]
    return found + [_parse(record, old_format=True) for record in _old_manual(store)]


def _old_manual(store: Store) -> list[object]:
    try:
        with files.reading(store.path(OLD_FILE)) as file:  # Its automatic links can pass any size limit.
            records = jsonfile.parse(encoding.decode(file.read()) or "[]", store.path(OLD_FILE))
    except (FileNotFoundError, NotADirectoryError):
        return []
    automatic = ("shared tags:", "semantic overlap:")
    listed = records if isinstance(records, list) else []
    return [record for record in listed if not jsonfile.text_at(record, "reason").startswith(automatic)]


def _parse(record: object, old_format: bool) -> tuple[Link, Owner]:
    link = Link(jsonfile.text_at(record, "from"), jsonfile.text_at(record, "to"), jsonfile.text_at(record, "reason"))
    owner = Owner(jsonfile.text_at(record, "agent_id"), jsonfile.text_at(record, "chat"), old_format=old_format)
    return link, owner


def add(store: Store, scope: Scope, found: list[Link]) -> None:
    shared = {**scope.fields(), "created_at": clock.now().isoformat(timespec="seconds")}
    records = [{"from": link.source, "to": link.target, "reason": link.reason, **shared} for link in found]
    jsonfile.append_records(store.path(FILE), records)


def drop(store: Store, node: str) -> None:
    records = jsonfile.read_records(store.path(FILE))
    kept = [record for record in records if node not in (record.get("from"), record.get("to"))]
    if kept != records:
        jsonfile.write_records(store.path(FILE), kept)
