"""Text as every subject handles it: decoded, cut to size, hashed, and compared for what it says."""

from __future__ import annotations

import json
import re
import unicodedata

try:
    from _blake2 import blake2b  # The same function, without the 3 ms that hashlib takes to load.
except ImportError:
    from hashlib import blake2b

_SAMPLE = 65_536  # Bytes.
_CONTROLS = bytes([*range(7), *range(14, 26), *range(28, 32)])
_STRAYS = 2  # So few odd bytes prove nothing, however short the file.
_BINARY_ONE_IN = 20  # More control bytes than one in so many make a file binary.

MAX_QUERY = 100_000  # Characters.
_CJK = ((0x3000, 0x303F), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0xFF00, 0xFFEF))
_ASCII = bytes(range(128))
_DIGEST_BYTES = 16
_KEY_LENGTH = 10
_SENTENCE_END = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|\n"  # One with wider characters is slow to compile.
_GAP = " […] "

_LISTED = 5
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


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32. A legacy code page is never guessed at, so its other letters are lost."""
    return normalised(data.decode(json.detect_encoding(data), "replace"))


def is_unicode(data: bytes) -> bool:
    """Whether `decode` loses nothing."""
    try:
        data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return False
    return True


def normalised(text: str) -> str:
    """With `\\n` line ends, and without NULs or a terminal's colour codes."""
    text = re.sub(r"\x1b\[[0-9;]{0,30}[mK]", "", text) if "\x1b" in text else text
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def is_binary(data: bytes) -> bool:
    """A stray NUL does not make a note binary; many control bytes do."""
    is_wide = json.detect_encoding(data).startswith(("utf-16", "utf-32"))
    if is_wide and data.strip(b"\0") and (data.startswith((b"\xff\xfe", b"\xfe\xff")) or is_unicode(data)):
        return False
    sample = data[:_SAMPLE].rstrip(b"\0") or data[:_SAMPLE]  # A crash can pad a text file with NULs.
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    return controls > max(_STRAYS, len(sample) // _BINARY_ONE_IN)


def digest(*parts: str, length: int = 12) -> str:
    return blake2b("\0".join(parts).encode("utf-8", "replace"), digest_size=_DIGEST_BYTES).hexdigest()[:length]


def whole(text: str) -> str:
    """Without half of an emoji, which a JSON escape can hold and SQLite cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def gist(text: str) -> str:
    """Letters and digits alone: equal for copies that differ in case, spacing or markup."""
    return re.sub(r"[\W_]+", "", text.casefold())


def fingerprint(text: str) -> str:
    return digest(gist(text), length=_KEY_LENGTH)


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


def some_of(places: list[str]) -> str:
    listed = ", ".join(places[:_LISTED])
    return f"{listed} and {len(places) - _LISTED} more" if len(places) > _LISTED else listed
