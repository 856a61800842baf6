"""Reading JSON5, which takes in JSON with comments, and changing its values while every other byte stays.

A new item goes in with its own line break and comma, and takes those with it when it is removed.
"""

from __future__ import annotations

import json
import re
from itertools import zip_longest

from ..text import whole
from ..value import TYPE_CHECKING, replace, value

if TYPE_CHECKING:
    from typing import Any

    # An item with the value that it is to have. One that is new has no text yet, and one that goes has _GONE.
    Plan = list[tuple["Item", Any]]

_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_BETWEEN = rf"(?:[\s\ufeff]+|{_COMMENT})*"
_NAME = r"(?!\d)(?:[\w$]|\\u[0-9a-fA-F]{4})+"
_WORD = r"[\w.+-]+"
_ESCAPE = r"(?s)\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r\n|.)"
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0"}
_LINE_ENDS = "\r\n\u2028\u2029"
_NAN = json.loads("NaN")  # Always this one: it equals nothing, but is itself.
_LITERALS = {"true": True, "false": False, "null": None, "NaN": _NAN, "+NaN": _NAN, "-NaN": _NAN}
_PLAIN = json.JSONDecoder(strict=False)
_CLOSING = {"{": "}", "[": "]"}

_GONE = object()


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
    parsed, end = _value(text, start)
    if skip(text, end) < len(text):
        raise json.JSONDecodeError("Extra data", text, skip(text, end))
    return Item(text[:start], "", text[start:end], text[end:], "", parsed)


def skip(text: str, at: int) -> int:
    """Past space and comments."""
    return at + len(_match(_BETWEEN, text, at, "space"))


def _comments_in(text: str) -> list[str]:
    return [comment for comment in re.findall(f"(?s){_QUOTED}|({_COMMENT})", text) if comment]


def _items_at(text: str, opening: int) -> tuple[list[Item], int]:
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
    written = _match(_QUOTED if is_quoted else _NAME, text, at, "a name")
    colon = skip(text, at + len(written))
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return _unescaped(written[1:-1] if is_quoted else written), skip(text, colon + 1)


def _value(text: str, at: int) -> tuple[Any, int]:
    if text.startswith(("'", '"'), at):
        written = _match(_QUOTED, text, at, "a closing quote")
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
        items, end = _items_at(text, at)
    parsed = {item.name: item.value for item in items} if text[at] == "{" else [item.value for item in items]
    return parsed, skip(text, end) + 1


def _match(pattern: str, text: str, at: int, expected: str) -> str:
    if found := re.compile(pattern, re.DOTALL).match(text, at):
        return found[0]
    raise json.JSONDecodeError(f"Expecting {expected}", text, at)


def _unescaped(written: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if code[0] in _LINE_ENDS:
            return ""
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)

    halves = re.sub(_ESCAPE, character, written)  # An emoji is escaped as two.
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    """`text` must hold an object, or nothing but comments."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if skip(text, 0) == len(text):
        if not wanted:
            return text
        separator = newline if _comments_in(text) and not text.endswith("\n") else ""
        text = f"{text}{separator}{{}}{newline}"
    document = parse(text)
    step = re.search(r"\n([ \t]+)[^\s*]", document.text)
    return document.lead + _Writer(newline, step[1] if step else "  ").changed(document, wanted, "") + document.comma


class _Writer:
    def __init__(self, newline: str, step: str) -> None:
        self._newline, self._step = newline, step

    def changed(self, item: Item, wanted: Any, indent: str | None) -> str:
        """The text of the item's value. Without an indent, what is added stays on the line."""
        if item.text and (item.value is wanted or item.value == wanted):
            return item.text
        if not (item.text and isinstance(wanted, (dict, list)) and type(item.value) is type(wanted)):
            return self._written(wanted, indent)
        items, end = _items_at(item.text, 0)
        plan = _plan_members(items, wanted) if isinstance(wanted, dict) else _plan_elements(items, wanted)
        tail = item.text[end:-1]
        if not (items or tail) and indent is not None:
            tail = self._newline + indent
        on_one_line = "\n" not in item.text + tail
        inner = None if on_one_line else _indent_of(items, (indent or "") + self._step)
        inside = self._inside(plan, tail, inner, ends_in_comma=bool(items and items[-1].comma))
        return item.text[0] + inside + item.text[-1]

    def _inside(self, plan: Plan, tail: str, indent: str | None, ends_in_comma: bool) -> str:
        """What stands between the brackets."""
        kept: list[Item] = []
        left = ""  # What removed items leave behind.
        for position, (item, wanted) in enumerate(plan):
            if wanted is _GONE:
                left = _joined(left, item.lead)
                inner = _comments_in(item.label + item.text + item.comma)
                left += "".join(comment + self._newline + (indent or "") for comment in inner)
                continue
            lead = item.lead
            if not item.text:
                lead = " " if indent is None else self._newline + indent
                if not any(later.text for later, _ in plan[position:]):  # The last comment stays with its item.
                    comments = _without_line_start(tail)
                    lead, tail = comments + lead, tail[len(comments) :]
            text = self.changed(item, wanted, indent)
            kept.append(replace(item, lead=_joined(left, lead), text=text, comma=item.comma or ","))
            left = ""
        if kept and not ends_in_comma:
            kept[-1].comma = kept[-1].comma[:-1]
        inside = "".join(item.lead + item.label + item.text + item.comma for item in kept) + _joined(left, tail)
        return inside if _without_line_start(inside) or "\n" not in inside else ""

    def _written(self, wanted: Any, indent: str | None) -> str:
        is_flat = isinstance(wanted, list) and not any(isinstance(each, (dict, list)) for each in wanted)
        text = _dumped(wanted, None if is_flat or indent is None else self._step)
        return text.replace("\n", self._newline + (indent or ""))


def _plan_members(items: list[Item], wanted: dict[str, Any]) -> Plan:
    """Of two members with one name, the later counts."""
    counting = {item.name: item for item in items}
    plan = [
        (item, item.value if item.name in wanted and item is not counting[item.name] else wanted.get(item.name, _GONE))
        for item in items
    ]
    return plan + [(_new(f"{_dumped(name)}: "), wanted[name]) for name in wanted if name not in counting]


def _plan_elements(items: list[Item], wanted: list[Any]) -> Plan:
    from difflib import SequenceMatcher  # Every hook reads settings, and few processes write them.

    matcher = SequenceMatcher(None, [repr(item.value) for item in items], list(map(repr, wanted)), autojunk=False)
    plan: Plan = []
    for _, start, end, wanted_start, wanted_end in matcher.get_opcodes():
        for item, each in zip_longest(items[start:end], wanted[wanted_start:wanted_end], fillvalue=_GONE):
            plan.append((item if isinstance(item, Item) else _new(""), each))
    return plan


def _new(label: str) -> Item:
    return Item("", label, "", "", "", None)


def _indent_of(items: list[Item], otherwise: str) -> str:
    starts = (item.lead.rpartition("\n")[2] for item in reversed(items) if "\n" in item.lead)
    return next((start for start in starts if not start.strip(" \t")), otherwise)


def _joined(left: str, following: str) -> str:
    """The line of a removed item goes too, unless a comment would then swallow what follows."""
    rest = _without_line_start(left)
    ends_in_a_comment = skip(f"{rest}.", 0) > len(rest)
    return (left if ends_in_a_comment and not following.startswith(("\n", "\r")) else rest) + following


def _without_line_start(space: str) -> str:
    """Less the indent at its end, and the line break before that."""
    rest = space.rstrip(" \t")
    return rest[: -2 if rest.endswith("\r\n") else -1] if rest.endswith("\n") else rest


def _dumped(wanted: Any, step: str | None = None) -> str:
    text = json.dumps(wanted, ensure_ascii=False, indent=step)
    return text if whole(text) == text else json.dumps(wanted, indent=step)  # Only an escape can hold half an emoji.
