"""JSON documents, and files of one JSON record a line, which git can merge by union."""

from __future__ import annotations

import json

from ..errors import Failure
from ..text import whole
from ..value import TYPE_CHECKING
from . import files

if TYPE_CHECKING:
    from typing import Any, Dict, TypeVar

    Json = Dict[str, Any]
    Value = TypeVar("Value")


def parse(text: str, source: str, commented: bool = False) -> Any:
    try:
        return _json5(text) if commented else json.loads(text.lstrip("\ufeff"), strict=False)
    except RecursionError:
        raise Failure(f"{source} nests too deeply; flatten it") from None
    except ValueError as error:
        raise Failure(f"{source} is not valid JSON ({error}); correct it") from None


def _json5(text: str) -> Any:
    from ..install import json5

    return json5.parse(text).value if json5.skip(text, 0) < len(text) else {}


def parse_object(text: str, source: str, commented: bool = False) -> Json:
    parsed = parse(text, source, commented)
    if not isinstance(parsed, dict):
        raise Failure(f"{source} must hold a JSON object; write it as {{...}}")
    return parsed


def read_object(path: str) -> Json:
    """A missing or empty file is an empty object."""
    text = files.read_optional(path)
    return parse_object(text, path) if text.strip() else {}


def parse_commented(text: str, source: str) -> Json:
    """An object as people write a configuration: it may have comments and trailing commas, be JSON5, or be empty."""
    return parse_object(text, source, commented=True) if text else {}


def render(document: object) -> str:
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def render_line(record: object) -> str:
    return json.dumps(record, ensure_ascii=False)


def render_record(record: object) -> str:
    return render_line(record) + "\n"


def read_records(path: str) -> list[Json]:
    """Lines that are no record, such as a merge's markers, are passed over."""
    found = map(record_in, files.read_optional(path).split("\n"))
    return [record for record in found if record is not None]


def record_in(line: str) -> Json | None:
    try:
        return parse_object(line, "a record") if line.startswith("{") else None
    except Failure:
        return None


def append_records(path: str, records: list[Json]) -> None:
    from . import editing

    editing.append(path, "\n".join(map(render_line, records)))


def write_records(path: str, records: list[Json]) -> None:
    files.write(path, "".join(map(render_record, records)))


def text_at(record: object, key: str) -> str:
    """This and the functions below read JSON of unknown shape: a wrong type counts as absent."""
    found = record.get(key) if isinstance(record, dict) else None
    return whole(found) if isinstance(found, str) else ""


def object_at(record: object, key: str) -> Json:
    found = record.get(key) if isinstance(record, dict) else None
    return found if isinstance(found, dict) else {}


def list_at(record: object, key: str) -> list[Any]:
    found = record.get(key) if isinstance(record, dict) else None
    return found if isinstance(found, list) else []


def strings_at(record: object, key: str) -> list[str]:
    return [str(item) for item in list_at(record, key)]


def filled(blank: Value, record: object) -> Value:
    """A value with those fields of the record that are of the right type. Its lists hold strings."""
    fields = vars(blank)
    for name, field in record.items() if isinstance(record, dict) else ():
        if name in fields and type(field) is type(fields[name]):
            fields[name] = strings_at(record, name) if isinstance(field, list) else field
    return blank
