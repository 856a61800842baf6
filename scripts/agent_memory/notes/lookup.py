"""Finding one entry or passage by its id or place, and showing it."""

from __future__ import annotations

import re

from ..errors import Failure
from ..formats import seal
from ..formats.document import WRITTEN_ROLES, Document
from ..formats.session_log import NO_TOPIC, TOPIC
from ..search import splitting
from ..search.cache import with_index
from ..search.index import Index
from ..search.passage import Passage
from ..search.visibility import Visibility
from ..store import aliases, files
from ..store.memory import Memory
from ..text import markdown, masking
from ..text.strings import whole
from ..value import value

_LISTED_IDS = 5
_ECHO_WIDTH = 200  # Of a bad reference, in its error.
_MAX_LINE_DIGITS = 9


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


def resolve(memory: Memory, index: Index, reference: str) -> Item:
    """By id, unique prefix, old id, FILE or FILE:LINE. What is out of scope does not exist."""
    reference = whole(reference.strip().strip("[]"))
    by_id = reference.isalnum() and reference.isascii()
    found = _with_id(memory, index, reference.lower()) if by_id else _at_place(memory, index, reference)
    items = {item.id: item for item in reversed(found) if memory.scope.sees(item.document.owner)}
    if len(items) > 1:
        raise Failure(f"the id {reference} is ambiguous ({', '.join(sorted(items)[:_LISTED_IDS])}); give more of it")
    if not items:
        raise Failure(
            f"unknown id or place {reference[:_ECHO_WIDTH]!r}: its text may have changed; find it again with `search`"
        )
    return next(iter(items.values()))


def _with_id(memory: Memory, index: Index, prefix: str) -> list[Item]:
    found = [Item(document) for document in index.entries_with_id(prefix)]
    for old, file in aliases.load(memory.store.root).items():
        if old.startswith(prefix):
            found += _at_place(memory, index, file)
    if not any(item.id == prefix for item in found):
        for document in index.mentioning(f'"{prefix}'):
            if any(passage.id.startswith(prefix) for passage in index.passages(document.file)):
                _, passages = splitting.read(memory.store, document.file)  # The file decides, not the cache.
                found += [Item(document, passage) for passage in passages if passage.id.startswith(prefix)]
    return found


def _file_and_line(place: str) -> tuple[str, int]:
    """The line is 0 if the place names none."""
    file, colon, digits = place.rpartition(":")
    if colon and digits.isdecimal() and len(digits) <= _MAX_LINE_DIGITS:
        return file, int(digits)
    return place, 0


def _at_place(memory: Memory, index: Index, place: str) -> list[Item]:
    store = memory.store
    file, line = _file_and_line(place)
    # Only indexed files can be named, so a path never leads out of the store.
    names = (file, store.relative(store.path(file)), store.relative(f"{store.workspace}/{file}"))
    document = next(filter(None, map(index.document, names)), None)
    if document is None:
        return []
    if document.id:
        return [Item(document)]
    _, passages = splitting.read(store, document.file)
    if line > files.read_text(store.path(document.file)).count("\n") + 1:
        return []
    return [Item(document, next((passage for passage in passages if passage.last_line >= line), None))]


def visible_lines(memory: Memory, visible: Visibility, file: str) -> list[str]:
    """A file as it may be shown: masked, and without what was forgotten. Line numbers hold."""
    lines = masking.mask(files.read_text(memory.store.path(file))).split("\n")
    lines = ["" if line.startswith(seal.MARKER) else line for line in lines]
    if visible.hides_anything:
        document, passages = splitting.read(memory.store, file)
        for passage in passages:
            if not visible.shows_passage(document, passage):
                cut(lines, passage)
        if document.role not in WRITTEN_ROLES:
            _blank_forgotten_repeats(lines, visible)
    return lines


def _blank_forgotten_repeats(lines: list[str], visible: Visibility) -> None:
    """Topics, labels and a state's last exchanges repeat a passage without being one."""
    for number, line in enumerate(lines):
        if visible.forgotten.covers(line) or visible.forgotten.covers(line.partition(":")[2]):
            lines[number] = TOPIC + NO_TOPIC if line.startswith(TOPIC) else ""


def cut(lines: list[str], passage: Passage) -> None:
    """Blank a passage. A long line that it shares with others keeps the rest."""
    for number, piece in enumerate(passage.text.split("\n"), passage.line - 1):
        if number < len(lines):
            rest = lines[number].replace(piece, "", 1) if piece in lines[number] else ""
            rest = re.sub(seal.CITATION, "", rest)
            lines[number] = rest if any(map(str.isalpha, rest)) else ""


def show(memory: Memory, reference: str) -> Shown:
    def read(index: Index) -> Shown:
        item = resolve(memory, index, reference)
        visible = Visibility(memory, index, history=True)
        by_place = not reference.strip("[] ").isalnum()
        if item.id in visible.forgotten.ids and (item.document.id or not by_place):
            raise Failure(f"{item.id} was forgotten; `forget {item.id} --undo` brings it back")
        lines = visible_lines(memory, visible, item.document.file)
        start, stop = 0, len(lines)
        if item.passage and item.document.role != "workflow" and (not by_place or ":" in reference):
            asked = int(reference.rpartition(":")[2]) if by_place else item.line
            start, stop = markdown.section_around(lines, max(0, asked - 1))
        return Shown(item, start + 1, "\n".join(lines[start:stop]).rstrip(), visible.superseded.get(item.id, ""))

    return with_index(memory, read)
