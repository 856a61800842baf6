"""Editing a host's JSON settings, keeping every byte that is not ours."""

from __future__ import annotations

from ...errors import Failure
from ...store import jsonfile
from ...store.json_in_place import rewritten
from ...value import TYPE_CHECKING
from .changes import read_config
from .target import Config

if TYPE_CHECKING:
    from typing import Any, Callable

    from ...store.jsonfile import Json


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
