"""Links that someone made between two notes. They never form a cycle.

The old plugin's links.json is read and never written.
"""

from __future__ import annotations

from collections import deque

from .. import clock, text
from ..errors import Failure
from ..search.cache import with_index
from ..search.document import body_first
from ..search.index import Index
from ..secrets.masking import storable
from ..secrets.withholding import tell_of_masking
from ..store import files, jsonfile
from ..store.context import Context
from ..store.layout import Store
from ..store.scope import Owner, Scope
from ..text import one_line
from ..value import value
from . import aliases

FILE = "dag/links.jsonl"
OLD_FILE = "dag/links.json"

_REASON_LENGTH = 300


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
            records = jsonfile.parse(text.decode(file.read()) or "[]", store.path(OLD_FILE))
    except (FileNotFoundError, NotADirectoryError):
        return []
    automatic = ("shared tags:", "semantic overlap:")
    listed = records if isinstance(records, list) else []
    return [record for record in listed if not jsonfile.text_at(record, "reason").startswith(automatic)]


def _parse(record: object, old_format: bool) -> tuple[Link, Owner]:
    link = Link(jsonfile.text_at(record, "from"), jsonfile.text_at(record, "to"), jsonfile.text_at(record, "reason"))
    owner = Owner(jsonfile.text_at(record, "agent_id"), jsonfile.text_at(record, "chat"), old_format=old_format)
    return link, owner


def append(store: Store, scope: Scope, found: list[Link]) -> None:
    shared = {**scope.fields(), "created_at": clock.now().isoformat(timespec="seconds")}
    records = [{"from": link.source, "to": link.target, "reason": link.reason, **shared} for link in found]
    jsonfile.append_records(store.path(FILE), records)


def drop(store: Store, nodes: set[str]) -> None:
    records = jsonfile.read_records(store.path(FILE))
    kept = [record for record in records if nodes.isdisjoint((str(record.get("from")), str(record.get("to"))))]
    if kept != records:
        jsonfile.write_records(store.path(FILE), kept)


def successors(edges: list[Link]) -> dict[str, list[str]]:
    following: dict[str, list[str]] = {}
    for edge in edges:
        following.setdefault(edge.source, []).append(edge.target)
    return following


def path(edges: list[Link], source: str, target: str) -> list[str] | None:
    """A shortest one."""
    return _walk(successors(edges), source, target)


def _walk(following: dict[str, list[str]], source: str, target: str) -> list[str] | None:
    came_from = {source: ""}
    waiting = deque([source])
    while waiting and target not in came_from:
        node = waiting.popleft()
        for other in following.get(node, ()):
            if other not in came_from:
                came_from[other] = node
                waiting.append(other)
    if target not in came_from:
        return None
    found = [target]
    while came_from.get(found[-1]):
        found.append(came_from[found[-1]])
    return found[::-1]


def manual_links(context: Context, index: Index) -> list[Link]:
    """This scope's, under today's ids. An old file or a merge can hold a cycle: its last link is left out."""
    stored = [link for link, owner in load(context.store) if context.scope.sees(owner)]
    old_ids = aliases.load(context.store.root) if stored else {}
    moved = {old: new for old, (_, new) in aliases.moved(context.store.root).items() if new} if stored else {}

    def current(end: str) -> str:
        return _id_of(index, old_ids[end]) if end in old_ids else moved.get(end, end)

    following: dict[str, list[str]] = {}
    kept = []
    for link in stored:
        source, target = current(link.source), current(link.target)
        if source and target and target not in following.get(source, ()) and not _walk(following, target, source):
            following.setdefault(source, []).append(target)
            kept.append(Link(source, target, link.reason))
    return kept


def _id_of(index: Index, file: str) -> str:
    document = index.document(file)
    if document is None:
        return ""
    return document.id or next((passage.id for passage in body_first(index.passages(file))), "")


def hand_over(context: Context, old: set[str], new: str) -> None:
    """A correction gets the links of what it corrects."""
    known = with_index(context, lambda index: manual_links(context, index))
    had = {(link.source, link.target) for link in known}
    moved = []
    for link in known:
        ends = new if link.source in old else link.source, new if link.target in old else link.target
        if ends[0] != ends[1] and ends not in had:
            moved.append(Link(*ends, link.reason))
            had.add(ends)
    if moved:
        with context.store.writing():
            append(context.store, context.scope, moved)


def link(context: Context, source: str, target: str, reason: str) -> tuple[Link, bool]:
    """The link, and whether it is new."""
    from ..search.lookup import resolve

    def add(index: Index) -> tuple[Link, bool]:
        ends = resolve(context, index, source).id, resolve(context, index, target).id
        if not all(ends):
            raise Failure("an empty note cannot be linked; choose another id")
        new = Link(*ends, one_line(storable(reason), _REASON_LENGTH))
        with context.store.writing():
            known = manual_links(context, index)
            if cycle := path(known, new.target, new.source):
                raise Failure(
                    f"that link would close the cycle {' -> '.join([*cycle, new.target])}; link the other way"
                )
            for old in known:
                if (old.source, old.target) == ends:
                    return old, False
            append(context.store, context.scope, [new])
            tell_of_masking(context, reason)
            return new, True

    return with_index(context, add)
