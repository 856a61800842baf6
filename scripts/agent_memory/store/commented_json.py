"""JSON with comments and trailing commas: making it plain, and setting a member while the rest stays as written."""

from __future__ import annotations

import json
import re

_STRING = r'"(?:[^"\\]|\\.)*"?'  # Also an unclosed one, so that no text is tried twice.
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_TRAILING_COMMA = r",(?=\s*[]}])"
_INDENT = "  "


def plain(text: str) -> str:
    """With spaces in place of both, so that an error's line and column hold."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: str, text: str) -> str:
    def blank(match: re.Match[str]) -> str:
        unclosed = match[0].startswith("/*") and not match[0].endswith("*/", len("/*"))
        return match[0] if match[1] or unclosed else re.sub(r"[^\n]", " ", match[0])

    return re.sub(f"(?s)({_STRING})|{pattern}", blank, text)


def with_member(text: str, name: str, value: object) -> str:
    """`text` must parse as an object, or hold only comments."""
    written = json.dumps(value, ensure_ascii=False)
    member = f"{_INDENT}{json.dumps(name, ensure_ascii=False)}: {written}"
    bare = plain(text).rstrip()
    if not bare:
        return f"{text.rstrip()}\n{{\n{member}\n}}\n".lstrip()
    places = _values(bare)
    if name in places:
        start, end = places[name]
        return text[:start] + written + text[end:]
    brace = len(bare) - 1
    last = len(bare[:brace].rstrip())
    comma = "," if places and "," not in _blanked(_COMMENT, text[last:brace]) else ""
    return f"{text[:last]}{comma}{text[last:brace].rstrip()}\n{member}\n{text[brace:]}"


def _values(bare: str) -> dict[str, tuple[int, int]]:
    """Where the value of each member starts and ends."""
    decode = json.JSONDecoder(strict=False).raw_decode
    places = {}
    end = 0
    while (quote := bare.find('"', end)) >= 0:
        name, after_name = decode(bare, quote)
        start = len(bare) - len(bare[after_name:].partition(":")[2].lstrip())
        _, end = decode(bare, start)
        places[name] = start, end
    return places
