"""When two texts say the same. `strings.gist` is coarser, and cannot change: stores keep its hashes."""

from __future__ import annotations

import re
import unicodedata

from .strings import digest

_KEY_LENGTH = 10
_MARGIN = r"(?m)^[ \t>|]+(?:\+ )?"  # Of a quotation.
_PUNCTUATION = r"""(?x)
    [-.,:/*!\#] (?!          # unless it stands
          (?<=\d.) \d            # inside a number,
        | (?<=-) (?<!\w-) \d     # as a minus sign,
        | (?<=!) [=\w]           # as a negation,
        | (?<=\w\#)              # as in C sharp,
        | (?<=\S\ [*/]) \s       # or between operands
    )"""
_MARKUP = b" \t\r\n\"'`_()[]{};?@\\|"
_PRESENTATION = "\ufe0e\ufe0f"


def essence(text: str) -> str:
    """Equal for copies that differ in case, spacing or markup, but not for "disk < 10%" and "disk > 10%"."""
    if not text:
        return ""
    if "\n" in text or text.startswith(">"):
        text = re.sub(_MARGIN, "", text)
    bare = re.sub(_PUNCTUATION, "", text.casefold()).encode("utf-8", "ignore").translate(None, _MARKUP).decode()
    return bare if bare.isascii() else re.sub(r"[^\w\0-\x7f]", _if_telling, bare)


def _if_telling(found: re.Match[str]) -> str:
    """A symbol, or a mark such as a vowel of Hindi."""
    return found[0] if unicodedata.category(found[0])[0] in "SM" and found[0] not in _PRESENTATION else ""


def essence_key(text: str) -> str:
    return digest(essence(text), length=_KEY_LENGTH)
