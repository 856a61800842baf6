"""Reading JSON5, which takes in JSON with comments and trailing commas. Its pieces add up to the text again."""

from __future__ import annotations

import json
import re

from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Any

_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_BETWEEN = re.compile(rf"(?:[\s\ufeff]+|{_COMMENT})*", re.DOTALL)
_STRING = re.compile(_QUOTED, re.DOTALL)
_NAME = re.compile(r"(?!\d)(?:[\w$]|\\u[0-9a-fA-F]{4})+")
_WORD = re.compile(r"[\w.+-]+")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r\n|.)", re.DOTALL)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0"}
_LINE_ENDS = "\r\n\u2028\u2029"
_NAN = json.loads("NaN")  # Always this one: it equals nothing, but is itself.
_LITERALS = {"true": True, "false": False, "null": None, "NaN": _NAN, "+NaN": _NAN, "-NaN": _NAN}
_PLAIN = json.JSONDecoder(strict=False)
_CLOSING = {"{": "}", "[": "]"}


@value
class Item:
    """A member of an object or an element of a list, as it is written."""

    lead: str  # The space and comments before it.
    label: str  # A member's name and colon.
    text: str
    comma: str  # With the space and comments before it. Empty if there is none.
    name: str
    value: Any


def parse(text: str) -> Item:
    """A whole document, where `comma` is all that follows it. Raises `ValueError`, which names the place."""
    start = skip(text, 0)
    try:
        parsed, end = _value(text, start)
    except RecursionError:
        raise json.JSONDecodeError("It nests too deeply", text, start) from None
    if skip(text, end) < len(text):
        raise json.JSONDecodeError("Extra data", text, skip(text, end))
    return Item(text[:start], "", text[start:end], text[end:], "", parsed)


def skip(text: str, at: int) -> int:
    """Past space and comments."""
    return at + len(_match(_BETWEEN, text, at, "space"))


def comments_in(text: str) -> list[str]:
    return [comment for comment in re.findall(f"(?s){_QUOTED}|({_COMMENT})", text) if comment]


def items_at(text: str, opening: int) -> tuple[list[Item], int]:
    """Those of the object or list that opens there, and where the last of them ends."""
    items: list[Item] = []
    closing, end = _CLOSING[text[opening]], opening + 1
    while not text.startswith(closing, start := skip(text, end)):
        if items and not items[-1].comma:
            raise json.JSONDecodeError(f"Expecting ',' or '{closing}'", text, start)
        name, value_at = _label(text, start) if closing == "}" else ("", start)
        parsed, value_end = _value(text, value_at)
        after = skip(text, value_end)
        comma = text[value_end : after + 1] if text.startswith(",", after) else ""
        items.append(Item(text[end:start], text[start:value_at], text[value_at:value_end], comma, name, parsed))
        end = value_end + len(comma)
    return items, end


def _label(text: str, at: int) -> tuple[str, int]:
    is_quoted = text.startswith(("'", '"'), at)
    written = _match(_STRING if is_quoted else _NAME, text, at, "a name")
    colon = skip(text, at + len(written))
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return _unescaped(written[1:-1] if is_quoted else written), skip(text, colon + 1)


def _value(text: str, at: int) -> tuple[Any, int]:
    if text.startswith(("'", '"'), at):
        written = _match(_STRING, text, at, "a closing quote")
        return _unescaped(written[1:-1]), at + len(written)
    if text.startswith(("{", "["), at):
        return _container(text, at)
    word = _match(_WORD, text, at, "a value")
    if word in _LITERALS:
        return _LITERALS[word], at + len(word)
    if re.fullmatch(r"[+-]?(?:0[xX][0-9a-fA-F]+|0|[1-9][0-9]*)", word):
        return int(word, 0), at + len(word)
    if re.fullmatch(r"[+-]?(?:Infinity|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)", word):
        return float(word), at + len(word)
    raise json.JSONDecodeError("Expecting a value", text, at)


def _container(text: str, at: int) -> tuple[Any, int]:
    try:
        return _PLAIN.raw_decode(text, at)  # Far quicker, and a host's file can run to megabytes.
    except ValueError:
        items, end = items_at(text, at)
    parsed = {item.name: item.value for item in items} if text[at] == "{" else [item.value for item in items]
    return parsed, skip(text, end) + 1


def _match(pattern: re.Pattern[str], text: str, at: int, expected: str) -> str:
    if found := pattern.match(text, at):
        return found[0]
    raise json.JSONDecodeError(f"Expecting {expected}", text, at)


def _unescaped(written: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] in _LINE_ENDS:
            return ""
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)

    halves = _ESCAPE.sub(character, written)  # An emoji is escaped as two.
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
