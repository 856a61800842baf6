"""Text as every subject handles it: decoded, cut to size, hashed, and compared for what it says."""

from __future__ import annotations

import re
import unicodedata

_MARKS = (
    (b"\xef\xbb\xbf", "utf-8-sig"),
    (b"\xff\xfe\0\0", "utf-32"),
    (b"\0\0\xfe\xff", "utf-32"),
    (b"\xff\xfe", "utf-16"),
    (b"\xfe\xff", "utf-16"),
)
_SAMPLE = 65_536
_CONTROLS = bytes([*range(7), *range(14, 26), *range(28, 32)])
_STRAYS = 2  # So few odd bytes prove nothing, however short the file.
_BINARY_ONE_IN = 20  # More control bytes than one in so many make a file binary.
_UTF16_ONE_IN = 16  # Unmarked UTF-16 has more NULs than one in so many bytes,
_UTF16_SKEW = 8  # and so many times more of them on one side of its pairs.
_UTF8_WIDE_PER_BROKEN = 3
_UNFINISHED_BYTES = 3  # The most that a sample's end can leave of one character.
_KANA, _HANGUL = ("\u3041", "\u30ff"), ("\uac00", "\ud7a3")
_CP1251_LETTERS, _CP1251_LOWER_CASE = 0xC0, 0xE0  # The first byte of these.

# The shares that tell code pages apart.
_JAPANESE_KANA = 0.2
_KOREAN_HANGUL = 0.95
_RUSSIAN_LOWER_CASE = 0.7
_RUSSIAN_LOWER_CASE_IF_VALID_CHINESE = 0.8
_TELLING_ONE_IN = 3  # Of bytes in long runs, and of runs of odd length.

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


def decode(data: bytes) -> str:
    return normalised(data.decode(detect(data), "replace"))


def normalised(text: str) -> str:
    """With `\\n` line ends, and without NULs or a terminal's colour codes."""
    text = re.sub(r"\x1b\[[0-9;]{0,30}[mK]", "", text) if "\x1b" in text else text
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def is_binary(data: bytes) -> bool:
    """A stray NUL does not make a note binary; many control bytes do."""
    if detect(data).startswith(("utf-16", "utf-32")):
        return False
    sample = data[:_SAMPLE].rstrip(b"\0") or data[:_SAMPLE]  # A crash can pad a text file with NULs.
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    return controls > max(_STRAYS, len(sample) // _BINARY_ONE_IN)


def detect(data: bytes) -> str:
    for mark, name in _MARKS:
        if data.startswith(mark):
            return name
    sample = data[:_SAMPLE]
    if b"\0" in sample:
        even, odd = sample[::2].count(0), sample[1::2].count(0)
        if max(even, odd) > max(_STRAYS, len(sample) / _UTF16_ONE_IN, _UTF16_SKEW * min(even, odd)):
            return "utf-16-be" if even > odd else "utf-16-le"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError as error:
        return _guess_code_page(data[max(0, error.start - _SAMPLE) : error.start + _SAMPLE])
    return "utf-8"


def _guess_code_page(sample: bytes) -> str:
    lenient = sample.decode("utf-8", "replace")
    if _wide(lenient) >= _UTF8_WIDE_PER_BROKEN * lenient.count("\ufffd"):
        return "utf-8"  # Most of it is sound, so these are broken bytes and no other encoding.
    if _share(_strict(sample, "cp932"), *_KANA) > _JAPANESE_KANA:
        return "cp932"
    runs = re.findall(rb"[\x80-\xff]+", sample)
    high = b"".join(runs)
    in_long_runs = sum(len(run) for run in runs if len(run) > 2)
    if in_long_runs < len(high) / _TELLING_ONE_IN:
        return "cp1252"  # Accents come alone or in pairs; other scripts come in runs.
    chinese = _strict(sample, "gb2312")
    lower_case = sum(byte >= _CP1251_LOWER_CASE for byte in high)
    if not chinese and lower_case > _RUSSIAN_LOWER_CASE * len(high):
        return "cp1251"
    if _share(_strict(sample, "euc-kr"), *_HANGUL) > _KOREAN_HANGUL and len(runs) > 2:
        return "euc-kr"
    odd_runs = sum(len(run) % 2 for run in runs)  # The second byte of a Big5 character may be ASCII.
    if not chinese and _strict(sample, "big5") and odd_runs > len(runs) / _TELLING_ONE_IN:
        return "big5"
    if chinese and min(high) >= _CP1251_LETTERS and lower_case > _RUSSIAN_LOWER_CASE_IF_VALID_CHINESE * len(high):
        return "cp1251"  # Short Russian words of even length are valid Chinese by accident.
    return "gb18030" if _strict(sample, "gb18030") else "cp1252"


def _strict(sample: bytes, encoding: str) -> str:
    try:
        return sample.decode(encoding)
    except UnicodeDecodeError as error:
        cut_short = len(sample) >= _SAMPLE and error.start >= len(sample) - _UNFINISHED_BYTES
        return sample[: error.start].decode(encoding) if cut_short else ""


def _wide(text: str) -> int:
    return sum(char > "\x7f" for char in text)


def _share(text: str, first: str, last: str) -> float:
    """The share of the non-ASCII characters that lie in a range."""
    return sum(first <= char <= last for char in text) / (_wide(text) or 1)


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
