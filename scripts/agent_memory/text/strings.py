"""Small measures of text that several file formats share."""

from __future__ import annotations

import re

try:
    from _blake2 import blake2b  # The same function, without the 3 ms that hashlib takes to load.
except ImportError:
    from hashlib import blake2b

MAX_QUERY = 100_000  # Characters.
_CJK = ((0x3000, 0x303F), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0xFF00, 0xFFEF))
_ASCII = bytes(range(128))
_DIGEST_BYTES = 16
_FINGERPRINT_LENGTH = 10
_SENTENCE_END = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|\n"  # One with wider characters is slow to compile.
_GAP = " […] "


def digest(*parts: str, length: int = 12) -> str:
    return blake2b("\0".join(parts).encode("utf-8", "replace"), digest_size=_DIGEST_BYTES).hexdigest()[:length]


def whole(text: str) -> str:
    """Without half of an emoji, which a JSON escape can hold and SQLite cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def gist(text: str) -> str:
    """Letters and digits alone: equal for copies that differ in case, spacing or markup."""
    return re.sub(r"[\W_]+", "", text.casefold())


def fingerprint(text: str) -> str:
    return digest(gist(text), length=_FINGERPRINT_LENGTH)


def one_line(text: str, limit: int = 0) -> str:
    line = " ".join(text.split())
    if not limit or len(line) <= limit:
        return line
    return line[: limit - 1].rstrip() + "…"


def clip(text: str, limit: int) -> str:
    """Drop the middle: a message opens with its subject and ends with its conclusion."""
    if len(text) <= limit:
        return text
    room = limit - len(_GAP)
    tail = room // 3  # The opening gets twice as much.
    return text[: room - tail] + _GAP + text[len(text) - tail :]


def sentences(text: str) -> list[str]:
    parts = re.split(_SENTENCE_END if text.isascii() else f"{_SENTENCE_END}|(?<=[。！？])", text)
    return [part.strip() for part in parts if part.strip()]


def estimate_tokens(text: str) -> int:
    """The classic estimate: 1.5 for a CJK character, a quarter for any other."""
    beyond_ascii = text.encode("utf-8", "replace").translate(None, _ASCII).decode()
    wide = sum(any(low <= ord(char) <= high for low, high in _CJK) for char in beyond_ascii if char >= "\u3000")
    narrow = len(text) - wide
    return (3 * wide + 1) // 2 + (narrow + 3) // 4  # Both rounded up.
