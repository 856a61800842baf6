"""Finding one entry or passage by its id or place, and showing it."""

from __future__ import annotations

import os
import re

from .. import markdown
from ..errors import Failure
from ..links import aliases
from ..secrets import masking
from ..store import files, seal
from ..store.context import Context
from ..store.layout import IN_PLACE, is_global
from ..text import whole
from ..value import value
from . import reader, splitting
from .cache import with_index
from .document import WRITTEN_ROLES, Document, Passage, body_first
from .index import Index
from .visibility import Visibility

_LISTED_IDS = 5
_ECHO_WIDTH = 200  # Of a bad reference, in its error.
_MAX_LINE_DIGITS = 9
_SHORTEST_ID, _SHORTEST_ID_FOR_GOOD = 4, 6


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


@value
class Shown:
    item: Item
    line: int
    text: str
    superseded_by: str


def _bare(reference: str) -> str:
    """Without the brackets that a citation is printed in."""
    return whole(reference.strip().strip("[]"))


def resolve(context: Context, index: Index, reference: str) -> Item:
    """By id, unique prefix, old id, FILE or FILE:LINE. What is out of scope does not exist."""
    reference = _bare(reference)
    by_id = reference.isalnum() and reference.isascii()
    found = _with_id(context, index, reference.lower()) if by_id else _at_place(context, index, reference)
    found.sort(key=lambda item: item.document.file.startswith(IN_PLACE))  # Of two with one id, the store's own.
    items = {item.id: item for item in reversed(found) if context.sees(item.document.file, item.document.owner)}
    if len(items) > 1:
        raise Failure(f"the id {reference} is ambiguous ({', '.join(sorted(items)[:_LISTED_IDS])}); give more of it")
    if not items:
        raise Failure(
            f"unknown id or place {reference[:_ECHO_WIDTH]!r}: its text may have changed; find it again with `search`"
        )
    return next(iter(items.values()))


def resolve_meant(context: Context, index: Index, reference: str, for_good: bool = False) -> Item:
    """For a command that hides or erases: a hit's number in a list must not pass for the start of an id."""
    given = _bare(reference).lower()
    least = _SHORTEST_ID_FOR_GOOD if for_good else _SHORTEST_ID
    if given.isalnum() and len(given) < least:
        whole_id = not given.isdecimal() and any(entry.id == given for entry in index.entries_with_id(given))
        if not whole_id:
            raise Failure(
                f"{given!r} is too short to be an id; give at least {least} characters of the one that `search` prints"
            )
    item = resolve(context, index, reference)
    if line := _file_and_line(given)[1]:
        _check_line(context, item, line, for_good)
    return item


def _check_line(context: Context, item: Item, line: int, for_good: bool) -> None:
    """A line must name all that goes with it. For `show`, the nearest passage is good enough."""
    document = item.document
    place, (_, passages) = f"{document.file}:{line}", splitting.read(context.store, document.file)
    if document.id:
        body = [each for each in passages if not each.is_property and each.text != document.title]
        if for_good and sum(each.last_line - each.line + 1 for each in body) > 1:
            raise Failure(f"{place} is one line of an entry; edit the file, or purge all of it by its id {item.id}")
        return
    there = [each for each in passages if each.line <= line <= each.last_line]
    if not there:
        raise Failure(f"no passage is on {place}; name the line or the id that `search` prints")
    first, *others = there
    is_nested = files.read_text(context.store.path(document.file)).split("\n")[line - 1].startswith(("  ", "\t"))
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


def _with_id(context: Context, index: Index, prefix: str) -> list[Item]:
    found = [Item(document) for document in index.entries_with_id(prefix)]
    for old, file in aliases.load(context.store.root).items():
        if old.startswith(prefix):
            found += _at_place(context, index, file)
    if not any(item.id == prefix for item in found):
        for document in index.mentioning(f'"{prefix}'):
            if any(passage.id.startswith(prefix) for passage in index.passages(document.file)):
                _, passages = splitting.read(context.store, document.file)  # The file decides, not the cache.
                found += [Item(document, passage) for passage in passages if passage.id.startswith(prefix)]
    return found or _moved(context, index, prefix)


def _moved(context: Context, index: Index, prefix: str) -> list[Item]:
    """An upgrade has put its words elsewhere."""
    found, moved = [], aliases.moved(context.store.root)
    for file, name in sorted({place for old, place in moved.items() if old.startswith(prefix)}):
        if document := index.document(file):
            _, passages = splitting.read(context.store, file)
            found.append(Item(document, next((passage for passage in passages if passage.id == name), None)))
    return found


def _file_and_line(place: str) -> tuple[str, int]:
    """The line is 0 if the place names none."""
    file, colon, digits = place.rpartition(":")
    if colon and digits.isdecimal() and len(digits) <= _MAX_LINE_DIGITS:
        return file, int(digits)
    return place, 0


def _at_place(context: Context, index: Index, place: str) -> list[Item]:
    store = context.store
    file, line = _file_and_line(os.path.expanduser(place) if place.startswith("~/") else place)
    # Only indexed files can be named, so a path never leads out of the store.
    names = (file, IN_PLACE + file, store.relative(store.path(file)), store.relative(f"{store.workspace}/{file}"))
    document = next(filter(None, map(index.document, names)), None)
    if document is None:
        return []
    if document.id:
        return [Item(document)]
    _, passages = splitting.read(store, document.file)
    if line > files.read_text(store.path(document.file)).count("\n") + 1:
        return []
    at_or_after = [passage for passage in passages if passage.last_line >= line] if line else body_first(passages)
    return [Item(document, next(iter(at_or_after), None))]


def visible_lines(context: Context, visible: Visibility, file: str, comments: bool = False) -> list[str]:
    """A file as it may be shown: masked, and without what was forgotten. Line numbers hold.

    With `comments`, ours are left in.
    """
    lines = masking.mask(files.read_text(context.store.path(file))).split("\n")
    lines = lines if comments else ["" if line.startswith(seal.MARKER) else line for line in lines]
    if visible.hides_anything:
        document, passages = splitting.read(context.store, file)
        for passage in passages:
            if visible.hides_itself(document, passage):
                cut(lines, passage)
        _, start = markdown.front_matter(lines)
        lines[start:] = [
            line if line.startswith(("#", seal.MARKER)) else visible.without_copies(document, line)
            for line in lines[start:]
        ]
    return lines


def cut(lines: list[str], passage: Passage, replacement: str = "") -> None:
    """Blank a passage. A long line that it shares with others keeps the rest."""
    pieces = zip(passage.text.split("\n"), splitting.without_label(passage).split("\n"))
    for number, (piece, bare) in enumerate(pieces, passage.line - 1):
        if number < len(lines):
            present = piece if piece in lines[number] else bare
            # A field's name may hold the same letters as its value.
            split = lines[number].rpartition if passage.is_property else lines[number].partition
            before, found, after = split(present) if present else ("", "", "")
            rest = before + replacement + after if found else ""
            rest = re.sub(seal.CITATION, "", rest)
            lines[number] = rest if any(map(str.isalpha, rest)) else ""


def show(context: Context, reference: str) -> Shown:
    place = _bare(reference)
    by_place = not place.isalnum()
    file, asked = _file_and_line(place)

    def read(index: Index) -> Shown:
        item = _identity_file(context, file) or resolve(context, index, reference)
        visible = Visibility(context, index, history=True)
        hidden = visible.hides_itself(item.document, item.passage) if item.passage else item.id in visible.forgotten.ids
        if hidden and (item.document.id or not by_place):
            raise Failure(f"{item.id} was forgotten; `forget {item.id} --undo` brings it back")
        lines = visible_lines(context, visible, item.document.file)
        start, stop = 0, len(lines)
        in_a_section = item.passage and not item.passage.is_property and item.document.role != "workflow"
        if in_a_section and (asked or not by_place):
            start, stop = markdown.section_around(lines, (asked or item.line) - 1)
        return Shown(item, start + 1, "\n".join(lines[start:stop]).rstrip(), visible.superseded.get(item.id, ""))

    return with_index(context, read)


def _identity_file(context: Context, name: str) -> Item | None:
    """`context` cites these by name. They are not indexed, and a group does not see them."""
    store = context.store
    for path in () if context.scope.chat else store.identity_files():
        if os.path.basename(path) == name:
            return Item(reader.read(store, store.relative(path))[0])
    return None
