"""Editing a host's JSON settings, keeping whatever is not ours."""

from __future__ import annotations

import json

from ...errors import Failure
from ...store import jsonfile
from ...text.strings import whole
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
    return _parse(path, read_config(path))


def part(parent: Json, key: str, empty: Any) -> Any:
    """The object or list under a key, made if it is missing."""
    if not isinstance(parent.setdefault(key, empty), type(empty)):
        raise Conflict(f"has a {key!r} that is no JSON {'list' if empty == [] else 'object'}; correct it")
    return parent[key]


def drop_if_empty(parent: Json, key: str) -> None:
    if key in parent and not parent[key]:
        del parent[key]


def _parse(path: str, text: str) -> Json:
    try:
        return jsonfile.parse_object(text, path) if text.strip() else {}
    except Failure as problem:  # Some hosts allow comments, which writing the file back would lose.
        raise Failure(f"{str(problem).rpartition('; ')[0]}; make it a plain JSON object, without comments") from None


def _edit(path: str, text: str, change: Callable[[Json], None]) -> str:
    document = _parse(path, text)
    before = jsonfile.render(document)
    try:
        change(document)
    except Conflict as conflict:
        raise Failure(f"{path} {conflict}") from None
    after = jsonfile.render(document)
    if after == before:
        return text
    half_an_emoji = whole(after) != after  # Only an escape can hold one.
    return json.dumps(document, indent=2) + "\n" if half_an_emoji else after
