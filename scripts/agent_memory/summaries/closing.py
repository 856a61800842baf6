"""Closing one open item, wherever it was said."""

from __future__ import annotations

import re

from ..briefing import checkpoints
from ..errors import Failure
from ..notes import curation
from ..secrets import masking
from ..store.context import Context
from ..store.editing import Editable
from ..text import essence, one_line, some_of
from .pending import BOX, CLOSED, ITEM_WIDTH, Open, key_of, open_items

_EVERY = 1_000_000
_ECHO_WIDTH = 60


def close(context: Context, words: str) -> Open:
    """A box is ticked where it stands. Any other item gets a line in today's daily log, which `pending` heeds."""
    if context.scope.chat:
        raise Failure("closing an item writes to the daily log, which a group cannot; use `checkpoint` instead")
    with context.store.writing():
        item = _meant(context, words)
        checkpoints.finish(context, lambda text: key_of(text) == key_of(item.text))
        listed = _listed(context, item)
        while listed and _tick(context, listed):  # It may have been copied to another note.
            listed = _listed(context, item)
        if listed or not item.is_own_box:
            curation.note(context, f'{CLOSED}"{item.text}"')  # Unquoted, it could pass for the rest of a shorter one.
        if listed and (listed := _listed(context, item)):
            raise Failure(f"{listed.file}:{listed.line} is dated after today, so it stays open; edit that line")
    return item


def _meant(context: Context, words: str) -> Open:
    items, _ = open_items(context, _EVERY, since=1)
    key = key_of(words)
    found = [item for item in items if key_of(item.text) == key] or [
        item for item in items if key and key in essence(item.text)
    ]
    if not found:
        raise Failure(f"no open item says {words[:_ECHO_WIDTH]!r}; give some of its words as `pending` lists them")
    if found[1:]:
        texts = some_of([repr(one_line(item.text, _ECHO_WIDTH)) for item in found])
        raise Failure(f"several open items say that ({texts}); give more of its words")
    return found[0]


def _listed(context: Context, item: Open) -> Open | None:
    return next(
        (each for each in open_items(context, _EVERY, since=1)[0] if key_of(each.text) == key_of(item.text)), None
    )


def _tick(context: Context, item: Open) -> bool:
    """Says whether it did. The file may have changed since it was read."""
    if not item.is_own_box:
        return False
    file = Editable(context.store.path(item.file))
    line = file.lines[item.line - 1]
    box = re.search(BOX, masking.mask(line))
    if not box or box[1] != " " or one_line(box[2], ITEM_WIDTH) != item.text:
        return False
    file.replace(item.line - 1, item.line, line.replace("[ ]", "[x]", 1))
    file.save()
    return True
