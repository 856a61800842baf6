"""Changing a JSON or JSON5 text so that it holds other values, while every other byte stays.

A new item goes in with its own line break and comma, and takes those with it when it is removed.
"""

from __future__ import annotations

import json
import re
from difflib import SequenceMatcher
from itertools import zip_longest

from ..text.strings import whole
from ..value import TYPE_CHECKING, replace
from . import json5
from .json5 import Item

if TYPE_CHECKING:
    from typing import Any

    # An item with the value that it is to have. One that is new has no text yet, and one that goes has _GONE.
    Plan = list[tuple[Item, Any]]

_GONE = object()


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    """`text` must hold an object, or nothing but comments."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if json5.skip(text, 0) == len(text):
        if not wanted:
            return text
        separator = newline if json5.comments_in(text) and not text.endswith("\n") else ""
        text = f"{text}{separator}{{}}{newline}"
    document = json5.parse(text)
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
        items, end = json5.items_at(item.text, 0)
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
                inner = json5.comments_in(item.label + item.text + item.comma)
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
    ends_in_a_comment = json5.skip(f"{rest}.", 0) > len(rest)
    return (left if ends_in_a_comment and not following.startswith(("\n", "\r")) else rest) + following


def _without_line_start(space: str) -> str:
    """Less the indent at its end, and the line break before that."""
    rest = space.rstrip(" \t")
    return rest[: -2 if rest.endswith("\r\n") else -1] if rest.endswith("\n") else rest


def _dumped(wanted: Any, step: str | None = None) -> str:
    text = json.dumps(wanted, ensure_ascii=False, indent=step)
    return text if whole(text) == text else json.dumps(wanted, indent=step)  # Only an escape can hold half an emoji.
