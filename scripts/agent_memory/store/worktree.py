"""The project's own files, as notes name them: from its top folder."""

from __future__ import annotations

import os
import stat

from ..text.strings import digest
from . import files

_LARGEST = 1_000_000  # Bytes. A larger file is known by its size.
_STATE_LENGTH = 6  # Enough to notice a change, and too little to confirm a guess at a secret in the file.


def stays_inside(path: str) -> bool:
    """A synced note may name any path."""
    parts = path.replace("\\", "/").split("/")
    return not (path.startswith(("/", os.sep)) or os.path.splitdrive(path)[0] or "\0" in path or ".." in parts)


def state_of(top: str, path: str) -> str:
    """The same in every checkout of the same content. Empty if it is no file that can be read."""
    try:
        info = os.stat(os.path.join(top, path))
        if not stat.S_ISREG(info.st_mode):
            return ""
        if info.st_size > _LARGEST:
            return digest(str(info.st_size), length=_STATE_LENGTH)
        with files.reading(os.path.join(top, path)) as file:
            return digest(file.read().replace(b"\r\n", b"\n").decode("latin-1"), length=_STATE_LENGTH)
    except (OSError, ValueError):
        return ""
