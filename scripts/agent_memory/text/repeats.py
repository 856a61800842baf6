"""A value that was masked in one place is masked where it stands again without its name or marker."""

from __future__ import annotations

import re

from .secrets.literals import MASK
from .strings import digest

_SHORTEST = 4
_UNMISTAKABLE = 8  # Characters of a value with a digit.
_MOST = 200  # So that the time stays linear in the text.
_SEARCHED = 100_000  # Characters, for values that are known only by their marks.


def values_of(masked: list[str]) -> list[str]:
    """What to look for, given what was masked: each text, its lines, and such words in it as a PIN."""
    parts = (part.strip() for text in masked for part in (text, *text.split("\n"), *codes_in(text)))
    return [part for part in dict.fromkeys(parts) if len(part) >= _SHORTEST and part != MASK][:_MOST]


def codes_in(text: str) -> list[str]:
    words = re.findall(r"""[^\s"'`,;=()<>]+""", text)
    return [word.strip(".:*?!") for word in words if len(word) >= _SHORTEST and re.search(r"[\d@]", word)]


def without(text: str, values: list[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        if len(value) >= _UNMISTAKABLE and not value.replace("-", "").isalpha():
            text = text.replace(value, MASK)
        elif value in text:  # Only as a word, and not as part of a marker such as <private> or <agent-memory>.
            text = re.sub(rf"(?a)(?<![\w<]){re.escape(value)}(?![\w-]*>|\w)", MASK, text)
    return text


def marks_of(values: list[str]) -> list[str]:
    """By which they can be recognised without being kept."""
    return [f"{len(value)}.{digest(value)}" for value in values if "\n" not in value]


def recognised(text: str, marks: list[str]) -> list[str]:
    known, lengths = set(marks), {int(mark.partition(".")[0]) for mark in marks}
    starts = [found.start() for found in re.finditer(r"(?a)(?<!\w)\S|(?<=-\w)\S", text[:_SEARCHED])] if marks else []
    candidates = {text[start : start + length] for start in starts for length in lengths}
    return [value for value in candidates if known.intersection(marks_of([value]))]
