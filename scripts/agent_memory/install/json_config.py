"""Our part of a host's JSON settings, such as our handlers among its own. Every byte that is not ours stays."""

from __future__ import annotations

from ..errors import Failure
from ..hosts.adapter import LAUNCHER, Setup
from ..store import jsonfile
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING
from .changes import Config, read_config
from .json5 import rewritten

if TYPE_CHECKING:
    from typing import Any, Callable

    from ..store.jsonfile import Json


_COMMAND_KEYS = ("command", "bash", "powershell")


class Conflict(Exception):
    """The settings parse, but our part cannot go in. The message follows the file's name."""


def config(path: str, add: Callable[[Json], None], remove: Callable[[Json], None]) -> Config:
    return Config(path, lambda text: _edit(path, text, add), lambda text: _edit(path, text, remove))


def load(path: str) -> Json:
    return jsonfile.parse_commented(read_config(path), path)


def part(parent: Json, key: str, empty: Any) -> Any:
    """The object or list under a key, made if it is missing."""
    if not isinstance(parent.setdefault(key, empty), type(empty)):
        raise Conflict(f"has a {key!r} that is no JSON {'list' if empty == [] else 'object'}; correct it")
    return parent[key]


def drop_if_empty(parent: Json, key: str) -> None:
    if key in parent and not parent[key]:
        del parent[key]


def _edit(path: str, text: str, change: Callable[[Json], None]) -> str:
    document = jsonfile.parse_commented(text, path)
    try:
        change(document)
    except Conflict as conflict:
        raise Failure(f"{path} {conflict}") from None
    return rewritten(text, document)


def commands(document: Json) -> dict[str, str]:
    """Ours, by event."""
    hooks = object_at(document, "hooks")
    return {event: _command_of(handler) for event in hooks for handler in _ours(list_at(hooks, event))}


def set_ours(document: Json, wanted: dict[str, Json], setup: Setup) -> None:
    """A handler keeps the keys that the user added, and its place, by which Codex remembers that it is trusted."""
    if wanted and setup.is_flat:
        document.setdefault("version", 1)
    for event in {**wanted, **commands(document)}:
        entries = part(part(document, "hooks", {}), event, [])
        if event in wanted and len(ours := _ours(entries)) == 1:
            ours[0].update(wanted[event])
            continue
        _remove_ours(entries)
        if event in wanted:
            matcher = {"matcher": setup.matchers[event]} if event in setup.matchers else {}
            entries.append({**matcher, **(wanted[event] if setup.is_flat else {"hooks": [wanted[event]]})})
        drop_if_empty(document["hooks"], event)
        drop_if_empty(document, "hooks")


def _command_of(handler: object) -> str:
    """Empty unless it is ours."""
    return next((text_at(handler, key) for key in _COMMAND_KEYS if LAUNCHER in text_at(handler, key)), "")


def _ours(entries: list[Json]) -> list[Json]:
    return [handler for entry in entries for handler in (entry, *list_at(entry, "hooks")) if _command_of(handler)]


def _remove_ours(entries: list[Json]) -> None:
    for entry in [entry for entry in entries if _ours([entry])]:
        if theirs := [handler for handler in list_at(entry, "hooks") if not _command_of(handler)]:
            entry["hooks"] = theirs
        else:
            entries.remove(entry)
