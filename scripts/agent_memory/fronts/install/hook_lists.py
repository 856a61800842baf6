"""Our handlers among a host's own, under `hooks`: in groups as Claude Code has them, or directly under each event."""

from __future__ import annotations

from ...hosts.adapter import LAUNCHER, Setup
from ...store.jsonfile import list_at, object_at, text_at
from ...value import TYPE_CHECKING
from .json_config import drop_if_empty, part

if TYPE_CHECKING:
    from ...store.jsonfile import Json

_COMMAND_KEYS = ("command", "bash", "powershell")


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
