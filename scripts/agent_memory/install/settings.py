"""Our part of a host's settings, in JSON or TOML. Every byte that is not ours stays.

JSON is changed as parsed values, and then gets the smallest edit that gives them, so a host's module need only describe
its settings. Python cannot write TOML, so there whole statements are added and removed.
"""

from __future__ import annotations

import json
import re
import sys

from ..errors import Failure
from ..hosts.adapter import BOM, COMMAS, COMMENTS, LAUNCHER, Setup
from ..store import jsonfile
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING
from .changes import NAME, Config, read_config
from .json5 import rewritten

if TYPE_CHECKING:
    from typing import Any, Callable

    from ..store.jsonfile import Json


_COMMAND_KEYS = ("command", "bash", "powershell")

_STRING = r'"(?:[^"\\]|\\.)*"'
_BEYOND_JSON = {BOM: "^\ufeff", COMMENTS: r"//[^\r\n]*|(?s:/\*.*?\*/)", COMMAS: r",(?=\s*[]}])"}

_TABLE = f"mcp_servers.{NAME}"
_TOKEN = r'''(?s)"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*|.'''
_ECHO_WIDTH = 20  # Of a bad statement, in its error.


class Conflict(Exception):
    """The settings parse, but our part cannot go in. The message follows the file's name."""


def json_config(path: str, add: Callable[[Json], None], remove: Callable[[Json], None]) -> Config:
    return Config(path, lambda text: _edit(path, text, add), lambda text: _edit(path, text, remove))


def load_json(path: str) -> Json:
    return jsonfile.parse_commented(read_config(path), path)


def refusals(path: str, takes: tuple[str, ...]) -> list[str]:
    """As "cause; remedy", if a host that takes only these beyond JSON cannot parse the file."""
    text, found = read_config(path), []
    for name, pattern in _BEYOND_JSON.items():
        plain = re.sub(f"{_STRING}|{pattern}", lambda match: match[0] if match[0][0] == '"' else " ", text)
        found += [name] if plain != text and name not in takes else []
        text = plain
    try:
        json.loads(text.strip() or "{}")
    except ValueError:
        found.append("JSON5, such as single quotes or bare keys")
    cause = f"{path} has {' and '.join(found)}, so the host cannot parse it and uses nothing in it"
    return [f"{cause}; write it as plain JSON in UTF-8"] if found else []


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


def toml_config(path: str, server: Json) -> Config:
    return Config(path, lambda text: _add(path, text, server), lambda text: _remove(path, text))


def _add(path: str, text: str, server: Json) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    if _remove(path, _checked(path, text)) == text:
        _check_is_free(path, text)
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        text += f"{gap}[{_TABLE}]{newline}"
    statements = _statements(path, text)
    own = [at for at, (section, _) in enumerate(statements) if section == _TABLE]
    lines, end = [line for _, line in statements], max(at for at in own if _key(statements[at][1]) or at == own[0])
    for key, setting in server.items():  # Every other key in the table is the user's.
        at = next((at for at in own if _key(lines[at]) == key), None)
        line = f"{key} = {json.dumps(setting, ensure_ascii=False)}{newline}"
        if at is None:
            lines[end] += line
        elif key == "env_vars":  # So are the variables that they added to ours.
            missing = "".join(f'"{name}", ' for name in setting if name not in _strings_in(lines[at]))
            lines[at] = lines[at].replace("[", f"[{missing}", 1)
        elif _strings_in(lines[at]) != _strings_in(line):
            lines[at] = line
    return _checked(path, "".join(lines))


def _key(statement: str) -> str:
    return "" if statement.lstrip().startswith(("[", "#")) else _plain(statement.partition("=")[0])


def _strings_in(statement: str) -> list[str]:
    return [token[1:-1] for token in re.findall(_TOKEN, statement.partition("=")[2]) if token[0] in "\"'"]


def _check_is_free(path: str, text: str) -> None:
    for section, statement in _statements(path, text):
        key = _key(statement)
        name = f"{section}.{key}".strip(".")
        if _is_ours(name) or (key and name == "mcp_servers"):
            raise Failure(f"{path} already defines {name}; rename it, or give each server a [mcp_servers.NAME] table")


def _remove(path: str, text: str) -> str:
    marked = [(_is_ours(section), line) for section, line in _statements(path, text)]
    if not any(ours and LAUNCHER in line for ours, line in marked):
        return text
    kept: list[str] = []
    for ours, line in marked:
        if ours and line.lstrip().startswith("[") and kept and kept[-1].isspace():
            kept.pop()  # The empty line that came with the table.
        elif not ours or line.lstrip().startswith("#") or line.isspace():
            kept.append(line)
    return "".join(kept)


def _is_ours(name: str) -> bool:
    """Our table, or anything under it."""
    return name == _TABLE or name.startswith(f"{_TABLE}.")


def _plain(key: str) -> str:
    return re.sub(r"""[][\s"'\ufeff]""", "", key)


def _statements(path: str, text: str) -> list[tuple[str, str]]:
    """Each statement, which may span lines, with the table that it is in."""
    found = []
    section = ""
    statement = ""
    bare = ""  # The statement without its comments.
    depth = 0
    for token in re.findall(_TOKEN, text if text.endswith("\n") else text + "\n"):
        statement += token
        if not token.startswith("#"):
            bare += token
        if token in ("[", "{"):
            depth += 1
        elif token in ("]", "}"):
            depth -= 1
        elif token in ("'", '"'):
            break  # A string that never ends.
        elif token == "\n" and not depth:
            if not re.fullmatch(r"(?s)(\[.+\]|[^=]+=.+)?", bare.strip("\ufeff \t\r\n")):
                break
            if bare.lstrip("\ufeff \t").startswith("["):
                section = _plain(bare)
            found.append((section, statement))
            statement = bare = ""
    if statement:
        raise Failure(f"{path} is not valid TOML at {statement.strip()[:_ECHO_WIDTH]!r}; correct it")
    return found


def _checked(path: str, text: str) -> str:
    _statements(path, text)
    if sys.version_info >= (3, 11):
        import tomllib

        try:
            tomllib.loads(text.lstrip("\ufeff"))
        except tomllib.TOMLDecodeError as error:
            raise Failure(f"{path} is not valid TOML ({error}); correct it") from None
    return text
