"""A value that was masked in one place is masked where it stands again without its name or marker."""

from __future__ import annotations

import re

from .secrets.literals import MASK
from .strings import digest

_SHORTEST = 4
_UNMISTAKABLE = 8  # Characters of a value with a digit.
_MOST = 200  # So that the time stays linear in the text.
_SEARCHED = 100_000  # Characters, for values that are known only by their marks.
_RESPELLED, _RESPELLED_IN = 100, 1_000_000  # Characters of a value, and of text for all, to try other spellings.
# Everyone knows these defaults, and masking them would take ordinary words out of the turn.
_NO_SECRETS = {MASK, *"admin default example guest mongo mysql password postgres redis root secret test user".split()}


def values_of(masked: list[str]) -> list[str]:
    """What to look for, given what was masked: each text, its lines, and such words in it as a PIN."""
    parts = (part.strip() for text in masked for part in (text, *text.split("\n"), *codes_in(text)))
    return [part for part in dict.fromkeys(parts) if len(part) >= _SHORTEST and part not in _NO_SECRETS][:_MOST]


def codes_in(text: str) -> list[str]:
    is_code = re.compile(r"[\d@]").search
    words = re.findall(r"""[^ "'`,;=()<>]+""", " ".join(filter(is_code, text.split())))
    return [word.strip(".:*?!") for word in filter(is_code, words) if len(word) >= _SHORTEST]


def without(text: str, values: list[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        is_word = len(value) < _UNMISTAKABLE or value.replace("-", "").isalpha()
        text = text if is_word else text.replace(value, MASK)
        if (is_word and value in text) or (len(value) <= _RESPELLED and len(text) * len(values) <= _RESPELLED_IN):
            # Not as part of a longer word or number, or of a marker such as <private> or <agent-memory>.
            beside = "0-9" if value.isdigit() else "a-z0-9"
            text = re.sub(rf"(?i)(?<![{beside}<]){_spellings(value)}(?![{beside}]|[a-z-]*>)", MASK, text)
    return text


def _spellings(value: str) -> str:
    """Its signs may be escaped for Markdown or a URL, and its spaces wrapped or left out."""
    signs = (rf"(?:\\?{re.escape(char)}|%{ord(char):02x})" for char in value)
    return "".join(c if c.isalnum() else r"\s?" if c == " " else sign for c, sign in zip(value, signs))


def marks_of(values: list[str]) -> list[str]:
    """By which they can be recognised without being kept."""
    return [f"{len(value)}.{digest(value)}" for value in values if "\n" not in value]


def recognised(text: str, marks: set[str]) -> list[str]:
    lengths = {int(mark.partition(".")[0]) for mark in marks}
    starts = [found.start() for found in re.finditer(r"(?a)(?<!\w)\S|(?<=-\w)\S", text[:_SEARCHED])] if marks else []
    candidates = {text[start : start + length] for start in starts for length in lengths}
    return [value for value in candidates if marks.intersection(marks_of([value]))]
