"""Hiding secrets and `<private>` spans. Line numbers survive, so citations still hold.

This runs on every turn and every indexed file. So each pattern is compiled only when a cheap cue is
present, and its repeats are bounded or consume what they match: a megabyte line takes linear time.
"""

from __future__ import annotations

from ..value import TYPE_CHECKING
from . import encoding
from .secrets import names, places, tokens
from .secrets.literals import MASK
from .strings import whole

if TYPE_CHECKING:
    from typing import Iterator

__all__ = [
    "MASK",
    "PRIVATE",
    "has_masks",
    "mask",
    "mask_command",
    "masked_in",
    "storable",
    "unclosed_lines",
    "without_private",
    "without_secrets",
]

PRIVATE = "[private]"
_MOST_PASSES = 5


def mask(text: str) -> str:
    """A file as it is shown. An unclosed `<private>` hides the rest of its section."""
    return without_secrets(without_private(text, by_section=True))


def storable(text: str) -> str:
    """What a user typed, as it is stored: masked, with plain line ends. An unclosed `<private>` hides all the rest."""
    plain = whole(encoding.plain(text))
    masked = without_secrets(without_private(plain))
    if masked != plain:
        from . import repeats

        masked = repeats.without(masked, repeats.values_of(masked_in(plain)))
    return masked.strip("\n").rstrip()


def has_masks(text: str) -> bool:
    return MASK in text or PRIVATE in text


def masked_in(text: str, in_command: bool = False) -> list[str]:
    """The secrets and the private texts themselves."""
    found = [text[start:end] for start, end in _secrets(text, in_command)]
    if "<private>" in text.lower():
        from . import private_spans

        found += [private_spans.bare(text[start:end]) for start, end in private_spans.find(text, by_section=False)]
    return found


def mask_command(command: str) -> str:
    """In what is known to be a command line, a plain word after `mysql -p` is a password too."""
    return without_secrets(without_private(command), in_command=True)


def without_private(text: str, by_section: bool = False) -> str:
    if "<private>" not in text.lower():
        return text
    from . import private_spans

    return _replaced(text, private_spans.find(text, by_section), PRIVATE)


def unclosed_lines(text: str) -> list[int]:
    """The numbers of the lines that open a `<private>` span which nothing closes."""
    if "<private>" not in text.lower():
        return []
    from . import private_spans

    return private_spans.unclosed_lines(text)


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
    yield from tokens.find(text)
    yield from places.find(text, lower, in_command)
    if "PRIVATE KEY" in text:
        from .secrets import key_blocks

        yield from key_blocks.find(text)
    if found := names.find(text, lower):
        from .secrets import syntax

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
