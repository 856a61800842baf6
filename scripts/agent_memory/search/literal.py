"""Search for exact text, case-blind, with the lines around it.

One quick read of each file finds those that may show it. Scope, masking and forgetting come afterwards.
"""

from __future__ import annotations

import os
import re
from itertools import islice

from .. import clock, text
from ..errors import Failure, explain
from ..forget import reader
from ..recall import staleness
from ..recall.staleness import Surroundings
from ..secrets.masking import PRIVATE
from ..secrets.names import MASK
from ..store import files
from ..store.context import Context
from ..store.layout import Store, role_of
from ..value import TYPE_CHECKING
from . import parsing, precedence
from .cache import PARTIAL, outdated, refresh_files, with_index
from .document import RECORD_ROLES, Document, Passage
from .find import Filters
from .index import Index, join_path
from .lookup import visible_lines
from .ranking import Hit, check_length, weight_of
from .terms import folded
from .visibility import Visibility

if TYPE_CHECKING:
    from typing import Iterator


_WIDTH = 300  # Characters shown of one line.
_CHECKED = 500  # Files with the text. Of more, only those that the answer reaches are checked for changes.
_WEIGHT_SHARE = 0.2  # Of a hit's score.
_MATCH_SHARE = 0.8  # The rest, which every exact match earns in full.

_READ = 32_768  # Bytes. Most notes are smaller.
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_ESCAPE = 0x1B
_DOTTED_I, _KELVIN = "\u0130".encode(), "\u212a".encode()  # In lower case they are ASCII.
# As we write it. It has words such as "main" and "false", which would let every entry through.
_ENTRY_HEAD = re.compile(
    rb"---\nid: \w+\nagent_id: \S+\n(?:chat: .*\n)?shared: \w+\np: P\d\n(?:supersedes: .*\n)?tags: .*\ncreated: .*\n"
    rb"(?:ground: .*\n)?---"
)
_NAMES = "SELECT folder, group_concat(name, '/') FROM files GROUP BY folder"


def search_literal(context: Context, text: str, filters: Filters, top: int) -> list[Hit]:
    """A hit for each matching line, newest file first, and notes before what was captured or derived."""
    check_length(text)
    needle = folded(text)

    def scan(index: Index) -> list[Hit]:
        """Every file is read, so only those with the text need to be up to date in the index."""
        found = _candidates(context, index, needle)
        hits, reached = _first_hits(context, index, found, needle, filters, top)
        if changed := outdated(context, index, found if len(found) <= _CHECKED else reached):
            if refresh_files(context, index, changed):
                context.warn(PARTIAL)
            hits, _ = _first_hits(context, index, found, needle, filters, top)
        precedence.date_facts(context, hits)
        staleness.mark(Surroundings(context), hits)
        return hits

    return with_index(context, scan) if text.strip() else []


def _candidates(context: Context, index: Index, needle: str) -> set[str]:
    found = _holding(context.store, index, needle)
    for label in (MASK, PRIVATE):  # These are shown, though no file need hold them.
        if _overlap(needle, label):
            found.update(document.file for document in index.mentioning(label))
    return found


def _first_hits(
    context: Context, index: Index, files: set[str], needle: str, filters: Filters, top: int
) -> tuple[list[Hit], set[str]]:
    """Also the files that it looked at."""
    visible = Visibility(context, index, filters.shared)
    hits: list[Hit] = []
    reached = set()
    for document in index.documents_among(files):
        reached.add(document.file)
        if filters.since <= document.day <= filters.until and filters.searches(document, visible):
            try:
                own = _hits(index, document, _searched_lines(context, visible, document), needle)
                hits += islice((hit for hit in own if not (filters.skip and filters.skip(document, hit.passage))), top)
            except (Failure, OSError) as error:
                context.warn(f"skipped a file: {explain(error)}")
        if len(hits) >= top:
            break
    return hits[:top], reached


def _overlap(needle: str, label: str) -> bool:
    at_an_end = (needle.endswith(label[:cut]) or needle.startswith(label[cut:]) for cut in range(1, len(label)))
    return needle in label or label in needle or any(at_an_end)


def _searched_lines(context: Context, visible: Visibility, document: Document) -> list[str]:
    """Of a log or a mirror, only those that the reader gives, so that a turn is found once."""
    lines = visible_lines(context, visible, document.file)
    _, name = context.store.as_kept(document.file)
    if role_of(name) != "session" and document.role not in RECORD_ROLES:
        return parsing.without_bookkeeping(lines)
    _, given = parsing.parse(context.store, document.file, reader.text(context.store, document.file))
    return [line if kept else "" for line, kept in zip(lines, given)]


def _hits(index: Index, document: Document, lines: list[str], needle: str) -> Iterator[Hit]:
    numbers = [number for number, line in enumerate(lines) if needle in folded(line)]
    if not numbers:
        return
    passages = iter(index.passages(document.file))
    tier = index.tier(document.file)
    weight = weight_of(document, tier, clock.today().toordinal() - document.day)
    holder = next(passages, None)
    for number in numbers:
        while holder and holder.last_line <= number:
            holder = next(passages, None)
        text = _with_neighbours(lines, number, needle)
        yield Hit(
            document,
            Passage(
                line=number + 1, last_line=number + 1, heading="", speaker="", text=text, id=holder.id if holder else ""
            ),
            document.day,
            tier,
            matched=set(),
            nearby=set(),
            signals={},
            score=1,
            bm25=1,
            weight=weight,
            overlap=1,
            combined=_MATCH_SHARE + _WEIGHT_SHARE * weight,
        )


def _with_neighbours(lines: list[str], number: int, needle: str) -> str:
    """The part of a line around the match, between the nearer ends of the lines beside it."""
    start = max(0, folded(lines[number]).find(needle) - _WIDTH // 2)
    before = lines[number - 1][-_WIDTH:] if number else ""
    match = lines[number][start : start + _WIDTH + len(needle)]
    after = lines[number + 1][:_WIDTH] if number + 1 < len(lines) else ""
    return f"{before}\n{match}\n{after}".strip("\n")


def _holding(store: Store, index: Index, needle: str) -> set[str]:
    """Also the files that cannot be read now, so that someone says why. The needle is folded."""
    unreadable = index.problems()
    as_bytes = needle.encode("utf-8", "replace")
    found = set()
    for folder, joined in list(index.rows(_NAMES, (), str, str)):
        names, prefix = joined.split("/"), join_path(folder, "")
        place = os.path.join(os.path.dirname(store.path(prefix + names[0])), "")  # Too slow to ask for each file.
        for name in names:
            try:
                if not (unreadable and prefix + name in unreadable) and _holds(_read(place + name), needle, as_bytes):
                    found.add(prefix + name)
            except (OSError, ValueError):
                found.add(prefix + name)
    return found


def _read(path: str) -> bytes:
    descriptor = os.open(path, _FLAGS)
    try:
        data = os.read(descriptor, _READ)
        return data if len(data) < _READ else data + os.read(descriptor, files.MAX_BYTES)
    finally:
        os.close(descriptor)


def _holds(data: bytes, needle: str, as_bytes: bytes) -> bool:
    """ASCII is the same bytes in every encoding that has no NULs, so most files need no decoding."""
    comparable = data.isascii() or (needle.isascii() and _DOTTED_I not in data and _KELVIN not in data)
    if not comparable or 0 in data or _ESCAPE in data:
        head = _ENTRY_HEAD.match(data)
        return needle in folded(text.decode(data[head.end() :] if head else data))
    last = data.lower().rfind(as_bytes)
    if last < 0:
        return False
    head = _ENTRY_HEAD.match(data)
    return not head or last >= head.end()
