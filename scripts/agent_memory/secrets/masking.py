"""Hiding secrets and `<private>` spans, also where they stand again. Line numbers survive, so citations hold.

This runs on every turn and every indexed file. So each pattern is compiled only when a cheap cue is
present, and its repeats are bounded or consume what they match: a megabyte line takes linear time.

Ids and the ledger's marks are hashes of masked text. So a new rule brings back any passage that it touches and that
was hidden before.
"""

from __future__ import annotations

import re

from ..text import digest, normalised, whole
from ..value import TYPE_CHECKING
from . import names, shapes
from .names import MASK

if TYPE_CHECKING:
    from typing import Iterator


PRIVATE = "[private]"
_MOST_PASSES = 5

_SHORTEST = 4
_UNMISTAKABLE = 8  # Characters of a value with a digit.
_MOST = 200  # So that the time stays linear in the text.
_SEARCHED = 100_000  # Characters, for values that are known only by their marks.
_RESPELLED, _RESPELLED_IN = 100, 1_000_000  # Characters of a value, and of text for all, to try other spellings.
# Everyone knows these defaults, and masking them would take ordinary words out of the turn.
_NO_SECRETS = {MASK, *"admin default example guest mongo mysql password postgres redis root secret test user".split()}


def mask(text: str) -> str:
    """A file as it is shown. An unclosed `<private>` hides the rest of its section."""
    return without_secrets(without_private(text, by_section=True))


def storable(text: str) -> str:
    """What a user typed, as it is stored: masked, with plain line ends. An unclosed `<private>` hides all the rest."""
    plain = whole(normalised(text))
    masked = without_secrets(without_private(plain))
    if masked != plain:
        masked = without_values(masked, values_of(masked_in(plain)))
    return masked.strip("\n").rstrip()


def has_masks(text: str) -> bool:
    return MASK in text or PRIVATE in text


def masked_in(text: str, in_command: bool = False) -> list[str]:
    """The secrets and the private texts themselves."""
    found = [text[start:end] for start, end in _secrets(text, in_command)]
    if "<private>" in text.lower():
        from . import private

        found += [private.bare(text[start:end]) for start, end in private.find(text, by_section=False)]
    return found


def mask_command(command: str) -> str:
    """In what is known to be a command line, a plain word after `mysql -p` is a password too."""
    return without_secrets(without_private(command), in_command=True)


def without_private(text: str, by_section: bool = False) -> str:
    if "<private>" not in text.lower():
        return text
    from . import private

    return _replaced(text, private.find(text, by_section), PRIVATE)


def unclosed_lines(text: str) -> list[int]:
    """The numbers of the lines that open a `<private>` span which nothing closes."""
    if "<private>" not in text.lower():
        return []
    from . import private

    return private.unclosed_lines(text)


def without_secrets(text: str, in_command: bool = False) -> str:
    """Masking one secret can bring another within reach of its name, so it looks again."""
    for _ in range(_MOST_PASSES):
        masked = _replaced(text, list(_secrets(text, in_command)), MASK)
        if masked == text:
            break
        text = masked
    return text


def _secrets(text: str, in_command: bool) -> Iterator[tuple[int, int]]:
    lower = text.replace("İ", "I").lower()  # The one letter that would grow, and shift every position.
    yield from shapes.tokens(text)
    yield from shapes.places(text, lower, in_command)
    if "PRIVATE KEY" in text:
        yield from shapes.key_blocks(text)
    if found := names.find(text, lower):
        from . import syntax

        yield from syntax.values_of(text, found)


def _replaced(text: str, spans: list[tuple[int, int]], label: str) -> str:
    """Spans that overlap get one label."""
    kept = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            kept += [text[position:start], label]
        if end > position:
            kept.append("\n" * text.count("\n", max(start, position), end))
            position = end
    return "".join(kept) + text[position:]


def values_of(masked: list[str]) -> list[str]:
    """What to look for, given what was masked: each text, its lines, and such words in it as a PIN."""
    parts = (part.strip() for text in masked for part in (text, *text.split("\n"), *codes_in(text)))
    return [part for part in dict.fromkeys(parts) if len(part) >= _SHORTEST and part not in _NO_SECRETS][:_MOST]


def codes_in(text: str) -> list[str]:
    is_code = re.compile(r"[\d@]").search
    words = re.findall(r"""[^ "'`,;=()<>]+""", " ".join(filter(is_code, text.split())))
    return [word.strip(".:*?!") for word in filter(is_code, words) if len(word) >= _SHORTEST]


def without_values(text: str, values: list[str]) -> str:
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
