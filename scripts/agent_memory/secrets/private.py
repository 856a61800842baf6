"""Finding `<private>` spans, and telling a marker from the same letters in code or in a log."""

from __future__ import annotations

import re
from bisect import bisect_left
from itertools import accumulate

from .. import markdown

_MARKER = r"(?i)</?private>"
_TYPE_PARAMETER = r"(?<=\w|:)<Private>(?!\w)"  # As in Rust's PKey<Private>.
_LOG_LINE = (
    r"\d:\d\d:\d\d\.\d{3,6}(?![\dZ])|\w\[\d{2,7}[:\]]|\bcom\.apple\.|\bkernel: "
    r"|\bos_log\b|\blogs? (?:shows?|showed|stream|prints?|printed)\b"
)
_LOOK_BEHIND = 400


def find(text: str, by_section: bool) -> list[tuple[int, int]]:
    """One left open runs to the end of its section or of the text: showing too little is the safer mistake."""
    spans, unclosed = _paired(text)
    ends = _section_ends(text) if by_section and unclosed else [len(text)]
    outermost: list[tuple[int, int]] = []  # With those inside them too, a reader's work would be quadratic.
    for start, end in sorted(spans + [(start, ends[bisect_left(ends, start)]) for start in unclosed]):
        if not outermost or end > outermost[-1][1]:
            outermost.append((start, end))
    return outermost


def bare(span: str) -> str:
    return re.sub(_MARKER, "\n", span)


def unclosed_lines(text: str) -> list[int]:
    _, unclosed = _paired(text)
    starts = _line_starts(text.split("\n")) if unclosed else []
    return sorted({bisect_left(starts, start + 1) for start in unclosed})


def _paired(text: str) -> tuple[list[tuple[int, int]], list[int]]:
    """The closed spans, which may nest, and where the open ones start."""
    spans = []
    opened: list[re.Match[str]] = []
    is_type = re.compile(_TYPE_PARAMETER).match
    closed_like_a_type = "</Private>" in text
    for marker in re.finditer(_MARKER, text):
        if marker[0].startswith("</"):
            if opened:
                spans.append((opened.pop().start(), marker.end()))
        elif not _opens_code(text, marker) and (closed_like_a_type or not is_type(text, marker.start())):
            opened.append(marker)
    return spans, [marker.start() for marker in opened if not _is_placeholder(text, marker)]


def _before(text: str, marker: re.Match[str]) -> str:
    return text[max(0, marker.start() - _LOOK_BEHIND) : marker.start()].rpartition("\n")[2]


def _opens_code(text: str, marker: re.Match[str]) -> bool:
    """It follows a backtick, and not one that closes earlier code."""
    before = _before(text, marker)
    return before.endswith("`") and before.rstrip("`").count("`") % 2 == 0


def _is_placeholder(text: str, marker: re.Match[str]) -> bool:
    """macOS logs the marker in place of a value. There it stands where a word would, and no text is joined to it."""
    before = _before(text, marker)
    after = text[marker.end() : marker.end() + 1]
    if before[-1:] + after in ('""', "''", "()", "[]", "{}") or (before.strip() and after in (",", ";", ")", "]", "}")):
        return True
    stands_alone = not after.strip(" \t\n.:")
    return stands_alone and bool(re.search(r"\w=$", before[-2:]) or re.search(_LOG_LINE, before))


def _section_ends(text: str) -> list[int]:
    lines = text.split("\n")
    starts = _line_starts(lines)
    return [starts[number] - 1 for number, _, _ in markdown.headings(lines)] + [len(text)]


def _line_starts(lines: list[str]) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in lines)]
