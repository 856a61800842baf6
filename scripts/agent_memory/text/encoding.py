"""Bytes to text, for files saved by any editor on any system."""

from __future__ import annotations

import re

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


def decode(data: bytes) -> str:
    return plain(data.decode(detect(data), "replace"))


def plain(text: str) -> str:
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
