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
    return len(sample) - len(sample.translate(None, _CONTROLS)) > max(2, len(sample) // 20)


def detect(data: bytes) -> str:
    for mark, name in _MARKS:
        if data.startswith(mark):
            return name
    sample = data[:_SAMPLE]
    if b"\0" in sample:
        even, odd = sample[::2].count(0), sample[1::2].count(0)
        if max(even, odd) > max(2, len(sample) / 16, 8 * min(even, odd)):
            return "utf-16-be" if even > odd else "utf-16-le"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError as error:
        return _guess_code_page(data[max(0, error.start - _SAMPLE) : error.start + _SAMPLE])
    return "utf-8"


def _guess_code_page(sample: bytes) -> str:
    lenient = sample.decode("utf-8", "replace")
    if _wide(lenient) >= 3 * lenient.count("\ufffd"):
        return "utf-8"  # Most of it is sound, so these are broken bytes and no other encoding.
    if _share(_strict(sample, "cp932"), "\u3041", "\u30ff") > 0.2:
        return "cp932"
    runs = re.findall(rb"[\x80-\xff]+", sample)
    high = b"".join(runs)
    if sum(len(run) for run in runs if len(run) > 2) < len(high) / 3:
        return "cp1252"  # Accents come alone or in pairs; other scripts come in runs.
    chinese = _strict(sample, "gb2312")
    if not chinese and sum(byte >= 0xE0 for byte in high) > 0.7 * len(high):
        return "cp1251"
    if _share(_strict(sample, "euc-kr"), "\uac00", "\ud7a3") > 0.95 and len(runs) > 2:
        return "euc-kr"
    if not chinese and _strict(sample, "big5") and sum(len(run) % 2 for run in runs) > len(runs) / 3:
        return "big5"
    if chinese and min(high) >= 0xC0 and sum(byte >= 0xE0 for byte in high) > 0.8 * len(high):
        return "cp1251"  # Short Russian words of even length are valid Chinese by accident.
    return "gb18030" if _strict(sample, "gb18030") else "cp1252"


def _strict(sample: bytes, encoding: str) -> str:
    try:
        return sample.decode(encoding)
    except UnicodeDecodeError as error:
        cut_short = len(sample) >= _SAMPLE and error.start >= len(sample) - 3
        return sample[: error.start].decode(encoding) if cut_short else ""


def _wide(text: str) -> int:
    return sum(char > "\x7f" for char in text)


def _share(text: str, first: str, last: str) -> float:
    """The share of the non-ASCII characters that lie in a range."""
    return sum(first <= char <= last for char in text) / (_wide(text) or 1)
