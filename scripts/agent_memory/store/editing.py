"""Changing some lines of a file that people also edit, while every other byte stays."""

from __future__ import annotations

import json
import os
import re

from ..errors import Failure
from . import files

_MARK = "\ufeff"


def read(path: str) -> tuple[str, str]:
    """A file's very text, with any byte order mark, and the encoding that gives its bytes back."""
    data = files.read_unicode(path) if os.path.exists(path) else b""
    encoding = json.detect_encoding(data).replace("-sig", "")
    if encoding in ("utf-16", "utf-32"):  # These would write this machine's byte order.
        encoding += "-le" if data.startswith(b"\xff") else "-be"
    return data.decode(encoding), encoding


class Editable:
    """A file's lines, each with its own line end. Hold the store's lock from load to `save`."""

    def __init__(self, path: str) -> None:
        self.path = path
        text, self._encoding = read(path)
        self._mark = _MARK if text.startswith(_MARK) else ""
        self._lines: list[str] = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text[len(self._mark) :])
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
        data = (self._mark + "".join(self._lines)).encode(self._encoding, "replace")
        if len(data) > files.MAX_BYTES:
            raise Failure(f"{self.path} would pass 10 MB; move part of it to another file")
        files.write(self.path, data)


def append(path: str, text: str, header: str = "") -> None:
    """Add lines at the end; a new file gets the header first."""
    file = Editable(path)
    file.append(text if file.lines else header + text)
    file.save()
