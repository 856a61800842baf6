"""Search for exact text or a pattern, case-blind, with the lines around it.

For text, one quick read of each file finds those that may show it. Scope, masking and forgetting come afterwards.
A pattern meets only what may be shown, since the time that it takes could tell of the rest.
"""

from __future__ import annotations

import os
import re
from functools import partial
from itertools import groupby, islice
from math import inf

from .. import text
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
from .chunks import DAY_SHIFT
from .document import RECORD_ROLES, Document, Passage
from .endings import Endings
from .find import Filters, hit_on, shown_chunks
from .index import LAST_DAY, Index, join_path
from .lookup import visible_lines
from .question import check_length
from .quoting import words_of
from .ranking import Hit, Loaded
from .terms import folded, terms
from .visibility import Visibility

if TYPE_CHECKING:
    from typing import Callable, Iterator

    Spans = dict[int, tuple[int, int]]  # Of the first match in each line that has one.


_WIDTH = 300  # Characters shown of one line.
_CHECKED = 500  # Files with the text. Of more, only those that the answer reaches are checked for changes.
_LONGEST_MATCH = 1000
_PATTERN_BATCH = 1_000_000  # Characters, since each batch starts a process.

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


def search_literal(context: Context, text: str, filters: Filters, top: int, is_pattern: bool = False) -> list[Hit]:
    """A hit for each matching line or passage of a turn. Newest first, but notes before what was captured."""
    check_length(text)
    needle = folded(text)
    if is_pattern:
        from . import patterns

        patterns.check(text)
    spans_in = partial(patterns.spans, text) if is_pattern else partial(_spans, needle)

    def scan(index: Index) -> list[Hit]:
        """Every file is read, so only those with the text need to be up to date in the index."""
        found = {each.file for each in index.documents()} if is_pattern else _candidates(context, index, needle)
        hits, reached = _first_hits(context, index, found, filters, top, spans_in, is_pattern)
        if changed := outdated(context, index, found if len(found) <= _CHECKED else reached):
            if refresh_files(context, index, changed):
                context.warn(PARTIAL)
                found -= {file for file in outdated(context, index, changed) if role_of(file) == "session"}
            hits, _ = _first_hits(context, index, found, filters, top, spans_in, is_pattern)
        staleness.mark(Surroundings(context), hits)
        return list(map(Endings(context, index, filters, dict.fromkeys(terms(text), 1.0)).mark, hits))

    return with_index(context, scan) if text.strip() else []


def _spans(needle: str, lines: list[str]) -> Spans:
    starts = ((number, folded(line).find(needle)) for number, line in enumerate(lines))
    return {number: (start, start + len(needle)) for number, start in starts if start >= 0}


def _candidates(context: Context, index: Index, needle: str) -> set[str]:
    found = _holding(context.store, index, needle)
    for label in (MASK, PRIVATE):  # These are shown, though no file need hold them.
        if _overlap(needle, label):
            found.update(document.file for document in index.mentioning(label))
    return found


def _first_hits(
    context: Context,
    index: Index,
    files: set[str],
    filters: Filters,
    top: int,
    spans_in: Callable[[list[str]], Spans],
    is_pattern: bool,
) -> tuple[list[Hit], set[str]]:
    """Also the files that it looked at."""
    visible = Visibility(context, index, filters.shared)
    documents = index.documents_among(files, by_time=filters.newest)
    last_day, upcoming = next(documents, (0, None))
    days = filters.since, filters.until
    sections = index.dated_sections(days) if days != (1, LAST_DAY) else []
    of_those_days = {document.file for _, document in sections}  # Whatever the day of the file itself.
    hits: list[Hit] = []
    reached = set()
    # A day's logs have no order among them, so its turns are all found and then sorted.
    while upcoming and (
        len(hits) < top
        or (hits[-1].passage.turn and last_day == hits[-1].day)
        or (filters.newest and last_day > hits[-1].day)
    ):
        read: list[tuple[Document, list[str]]] = []
        size = 0
        while upcoming and size <= _PATTERN_BATCH * is_pattern:
            document, (last_day, upcoming) = upcoming, next(documents, (0, None))
            reached.add(document.file)
            is_of_the_days = filters.reaches(document, document.day) or document.file in of_those_days
            if is_of_the_days and filters.searches(document, visible):
                if is_pattern and document.role == "session":
                    lines = _indexed_lines(index, visible, document)
                else:
                    lines = _searched_lines(context, visible, document)
                read.append((document, lines))
                size += sum(map(len, lines)) + 1
        spans, start = spans_in([line for _, lines in read for line in lines]), 0
        for document, lines in read:
            own = {at: spans[start + at] for at in range(len(lines)) if start + at in spans}
            if own and document.role == "session":
                shown = shown_chunks(index, index.chunks_of(document.file), filters, visible, inf, most=inf)
                hits += _in_a_log(shown, lines, own)
            elif own:
                found = (hit for hit in _in_a_note(index, document, lines, own) if filters.reaches(document, hit.day))
                kept = (hit for hit in found if filters.keeps(document, hit.passage))
                dated = list(islice(kept, None if filters.newest else top))
                precedence.date_facts(context, dated)
                hits += dated
            start += len(lines)
        if filters.newest and len(hits) >= top:
            hits = sorted(hits, key=_of_its_turn, reverse=True)[:top]
    in_order = groupby(hits, lambda hit: bool(filters.newest or hit.passage.turn))
    hits = [
        hit for by_time, run in in_order for hit in (sorted(run, key=_of_its_turn, reverse=True) if by_time else run)
    ]
    return hits[:top], reached


def _of_its_turn(hit: Hit) -> tuple[int, str, str, int]:
    return hit.day, hit.document.created, hit.document.file, hit.passage.turn


def _overlap(needle: str, label: str) -> bool:
    at_an_end = (needle.endswith(label[:cut]) or needle.startswith(label[cut:]) for cut in range(1, len(label)))
    return needle in label or label in needle or any(at_an_end)


def _searched_lines(context: Context, visible: Visibility, document: Document) -> list[str]:
    """Of a log or a mirror, only those that the reader gives, so that a turn is found once."""
    try:
        _, name = context.store.as_kept(document.file)
        lines = visible_lines(context, visible, document.file)
        if role_of(name) != "session" and document.role not in RECORD_ROLES:
            return parsing.without_bookkeeping(lines)
        _, given = parsing.parse(context.store, document.file, reader.text(context.store, document.file))
    except (Failure, OSError) as error:
        context.warn(f"skipped a file: {explain(error)}")
        return []
    return [line if is_given else "" for line, is_given in zip(lines, given)]


def _indexed_lines(index: Index, visible: Visibility, document: Document) -> list[str]:
    """Of a log. A pattern needs every one, and masking them all again would take ten times as long."""
    passages = [each for each in index.passages(document.file) if visible.shows_passage(document, each)]
    lines = [""] * max((each.last_line for each in passages), default=0)
    for passage in passages:
        for number, line in enumerate(words_of(passage).split("\n"), passage.line - 1):
            lines[number] += f" {line}" if lines[number] else line
    return lines


def _in_a_note(index: Index, document: Document, lines: list[str], spans: Spans) -> Iterator[Hit]:
    passages, tier = iter(index.passages(document.file)), index.tier(document.file)
    holder = next(passages, None)
    day = holder.day if holder else 0
    for number, (start, stop) in spans.items():
        while holder and holder.last_line <= number:
            holder = next(passages, None)
            day = holder.day if holder else day
        place = Loaded((day or document.day) << DAY_SHIFT | tier, document, [], [])
        speaker = holder.speaker if holder and holder.line <= number + 1 else ""
        text = _with_neighbours(lines, number, start, stop)
        yield hit_on(place, Passage(number + 1, number + 1, "", speaker, text, holder.id if holder else "", day=day))


def _in_a_log(shown: Iterator[Loaded], lines: list[str], spans: Spans) -> Iterator[Hit]:
    """A turn is quoted by whole passages. Of those that share a long line, the one with the match is the hit."""
    for chunk in shown:
        found: dict[int, Hit] = {}
        for number, (start, stop) in spans.items():
            if chunk.passages[0].line <= number + 1 <= chunk.passages[-1].last_line:
                match = lines[number][start:stop][:_LONGEST_MATCH]
                there = [each for each in chunk.passages if each.line <= number + 1 <= each.last_line]
                for passage in ([each for each in there if match in each.text] or there)[:1]:
                    hit = found.setdefault(id(passage), hit_on(chunk, passage))
                    hit.matched = hit.nearby = set(terms(match))
        yield from found.values()


def _with_neighbours(lines: list[str], number: int, start: int, stop: int) -> str:
    """The part of a line around the match, between the nearer ends of the lines beside it."""
    first = max(0, start - _WIDTH // 2)
    before = lines[number - 1][-_WIDTH:] if number else ""
    match = lines[number][first : first + _WIDTH + min(stop - start, _LONGEST_MATCH)]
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
