"""Changing some lines of a file that people also edit, while every other byte stays."""

from __future__ import annotations

import codecs
import os
import re

from ..errors import Failure
from ..text import detect
from . import files

_MARKED = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Editable:
    """A file's lines, each with its own line end. Hold the store's lock from load to `save`."""

    def __init__(self, path: str) -> None:
        self.path = path
        data = files.read_bytes(path) if os.path.exists(path) else b""
        self._mark = next((mark for mark in _MARKED if data.startswith(mark)), b"")
        self._encoding = _MARKED.get(self._mark) or detect(data)
        try:
            text = data[len(self._mark) :].decode(self._encoding, "surrogateescape")
            intact = self._encode(text) == data
        except UnicodeError:
            intact = False
        if not intact:
            raise Failure(f"{path} cannot be edited without changing other text; save it as UTF-8")
        self._lines: list[str] = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)
        self._end = "\r\n" if self._lines and self._lines[0].endswith("\r\n") else "\n"

    @property
    def lines(self) -> list[str]:
        return [line.rstrip("\r\n") for line in self._lines]

    def replace(self, start: int, stop: int, text: str | None) -> None:
        """Put the text's lines, or nothing, in place of lines[start:stop]."""
        if text is None:
            del self._lines[start:stop]
            return
        if start and not self._lines[start - 1].endswith(("\n", "\r")):
            self._lines[start - 1] += self._end
        self._lines[start:stop] = [line + self._end for line in text.split("\n")]

    def append(self, text: str) -> None:
        self.replace(len(self._lines), len(self._lines), text)

    def save(self) -> None:
        try:
            data = self._encode("".join(self._lines))
        except UnicodeError:
            raise Failure(
                f"{self.path} is in {self._encoding}, which cannot hold this text; save it as UTF-8"
            ) from None
        if len(data) > files.MAX_BYTES:
            raise Failure(f"{self.path} would pass 10 MB; move part of it to another file")
        files.write(self.path, data)

    def _encode(self, text: str) -> bytes:
        return self._mark + text.encode(self._encoding, "surrogateescape")


def append(path: str, text: str, header: str = "") -> None:
    """Add lines at the end; a new file gets the header first."""
    file = Editable(path)
    file.append(text if file.lines else header + text)
    file.save()
