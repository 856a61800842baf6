"""Finding one entry or passage by its id or place, and reading a file as it may be shown."""

from __future__ import annotations

import os

from ..errors import Failure
from ..forget import reader
from ..links import aliases
from ..secrets import masking
from ..store import seal
from ..store.context import Context
from ..store.layout import IN_PLACE, is_global
from ..text import whole
from ..value import value
from . import splitting
from .document import WRITTEN_ROLES, Document, Passage, body_first
from .index import Index
from .visibility import Visibility

_LISTED_IDS = 5
_ECHO_WIDTH = 200  # Of a bad reference, in its error.
_MAX_LINE_DIGITS = 9
_SHORTEST_ID, _SHORTEST_ID_FOR_GOOD = 4, 6


class Unknown(Failure):
    """As against what is ambiguous, or was forgotten."""


@value
class Item:
    document: Document
    passage: Passage | None = None  # None for a whole file.

    @property
    def id(self) -> str:
        return self.document.id or (self.passage.id if self.passage else "")

    @property
    def line(self) -> int:
        return self.passage.line if self.passage else 1

    @property
    def summary(self) -> str:
        return self.document.title if self.document.id or not self.passage else self.passage.text


def bare(reference: str) -> str:
    """Without the brackets that a citation is printed in."""
    return whole(reference.strip().strip("[]"))


def resolve(context: Context, index: Index, reference: str, hidden: bool = False) -> Item:
    """By id, unique prefix, old id, FILE or FILE:LINE. What is out of scope does not exist.

    With `hidden`, it may be one that is forgotten, though not purged.
    """
    reference = bare(reference)
    by_id = reference.isalnum() and reference.isascii()
    found = (
        _with_id(context, index, reference.lower(), hidden) if by_id else _at_place(context, index, reference, hidden)
    )
    found.sort(key=lambda item: item.document.file.startswith(IN_PLACE))  # Of two with one id, the store's own.
    items = {item.id: item for item in reversed(found) if context.sees(item.document.file, item.document.owner)}
    if len(items) > 1:
        raise Failure(f"the id {reference} is ambiguous ({', '.join(sorted(items)[:_LISTED_IDS])}); give more of it")
    if not (items or hidden) and reader.signature(context.store):
        name = resolve(context, index, reference, hidden=True).id
        raise Failure(f"{name} was forgotten; `forget {name} --undo` brings it back, unless a correction replaced it")
    if not items:
        raise Unknown(
            f"unknown id or place {reference[:_ECHO_WIDTH]!r}: its text may have changed; find it again with `search`"
        )
    return next(iter(items.values()))


def resolve_meant(context: Context, index: Index, reference: str, for_good: bool = False, hidden: bool = False) -> Item:
    """For a command that hides or erases: a hit's number in a list must not pass for the start of an id."""
    given = bare(reference).lower()
    least = _SHORTEST_ID_FOR_GOOD if for_good else _SHORTEST_ID
    if given.isalnum() and len(given) < least:
        whole_id = not given.isdecimal() and any(entry.id == given for entry in index.entries_with_id(given))
        if not whole_id:
            raise Failure(
                f"{given!r} is too short to be an id; give at least {least} characters of the one that `search` prints"
            )
    item = resolve(context, index, reference, hidden)
    if line := file_and_line(given)[1]:
        _check_line(context, item, line, for_good, hidden)
    return item


def _check_line(context: Context, item: Item, line: int, for_good: bool, hidden: bool) -> None:
    """A line must name all that goes with it. For `show`, the nearest passage is good enough."""
    document = item.document
    place, (_, passages) = f"{document.file}:{line}", reader.read(context.store, document.file, hidden)
    if document.id:
        body = [each for each in passages if not each.is_property and each.text != document.title]
        if for_good and sum(each.last_line - each.line + 1 for each in body) > 1:
            raise Failure(f"{place} is one line of an entry; edit the file, or purge all of it by its id {item.id}")
        return
    there = [each for each in passages if each.line <= line <= each.last_line]
    if not there:
        raise Failure(f"no passage is on {place}; name the line or the id that `search` prints")
    first, *others = there
    is_nested = reader.text(context.store, document.file, hidden).split("\n")[line - 1].startswith(("  ", "\t"))
    in_part = first.line < line or (is_nested and first.last_line > line)
    if others or (in_part and document.role in WRITTEN_ROLES):
        ids, extent = " or ".join(each.id for each in there), f"lines {first.line} to {there[-1].last_line}"
        raise Failure(f"{place} is only a part of what is on {extent}; edit the file, or name a whole passage: {ids}")


def names_a_file(reference: str) -> bool:
    """As against an id or FILE:LINE."""
    return "." in reference and ":" not in reference


def refuse_global(context: Context, item: Item) -> None:
    """For a command that would change it from within a project."""
    if is_global(item.document.file) and not context.store.is_users:
        raise Failure(f"{item.id} is global, and holds in every project; run the same command with --global")


def _with_id(context: Context, index: Index, prefix: str, hidden: bool) -> list[Item]:
    found = [Item(document) for document in index.entries_with_id(prefix)]
    for old, file in aliases.load(context.store.root).items():
        if old.startswith(prefix):
            found += _at_place(context, index, file, hidden)
    if not any(item.id == prefix for item in found):
        named = index.mentioning(f'"{prefix}')
        holding = [one for one in named if any(each.id.startswith(prefix) for each in index.passages(one.file))]
        veiled = [one for one in index.veiled() if not one.id or one.id.startswith(prefix)] if hidden else []
        for file in dict.fromkeys(one.file for one in holding + veiled):
            document, passages = reader.read(context.store, file, hidden)  # The file decides, not the cache.
            items = [Item(document)] if document.id else [Item(document, passage) for passage in passages]
            found += [item for item in items if item.id.startswith(prefix) and not document.is_gone]
    return found or _moved(context, index, prefix, hidden)


def _moved(context: Context, index: Index, prefix: str, hidden: bool) -> list[Item]:
    """An upgrade has put its words elsewhere."""
    found, moved = [], aliases.moved(context.store.root)
    for file, name in sorted({place for old, place in moved.items() if old.startswith(prefix)}):
        if document := index.document(file):
            passage = next((one for one in reader.read(context.store, file, hidden)[1] if one.id == name), None)
            found += [Item(document, passage)] if passage or not (name and document.veiled) else []
    return found


def file_and_line(place: str) -> tuple[str, int]:
    """The line is 0 if the place names none."""
    file, colon, digits = place.rpartition(":")
    if colon and digits.isdecimal() and len(digits) <= _MAX_LINE_DIGITS:
        return file, int(digits)
    return place, 0


def _at_place(context: Context, index: Index, place: str, hidden: bool) -> list[Item]:
    store = context.store
    file, line = file_and_line(os.path.expanduser(place) if place.startswith("~/") else place)
    # Only indexed files can be named, so a path never leads out of the store.
    names = (file, IN_PLACE + file, store.relative(store.path(file)), store.relative(f"{store.workspace}/{file}"))
    known = next(filter(None, (index.document(name, even_gone=True) for name in names)), None)
    if known is None:
        return []
    document, passages = reader.read(store, known.file, hidden)
    if document.id:
        return [Item(document)] * (not document.is_gone)
    if line > reader.text(store, document.file).count("\n") + 1:
        return []
    at_or_after = [passage for passage in passages if passage.last_line >= line] if line else body_first(passages)
    return [Item(document, next(iter(at_or_after), None))]


def visible_lines(context: Context, visible: Visibility, file: str, comments: bool = False) -> list[str]:
    """A file as it may be shown: masked, and without what was corrected. Line numbers hold.

    With `comments`, ours are left in.
    """
    lines = masking.mask(reader.text(context.store, file)).split("\n")
    lines = lines if comments else ["" if line.startswith(seal.MARKER) else line for line in lines]
    if visible.hides_anything:
        document, passages = reader.read(context.store, file)
        for passage in (passage for passage in passages if not visible.shows_passage(document, passage)):
            splitting.cut(lines, passage)
    return lines
