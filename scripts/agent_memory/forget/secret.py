"""The secret that keys a purge's hashes. It is kept outside every store, so a tombstone alone gives no word away."""

from __future__ import annotations

import os

from ..store import files
from ..store.ownership import user_folder
from ..text import digest

_FILE = "secret"
_BYTES = 32
_SHORTEST_ID = 6  # That a purge takes.
_SEALED = "~"


def load() -> str:
    """Empty until it is first needed."""
    return files.read_optional(user_folder(_FILE)).strip()


def make() -> str:
    if not load():
        files.make_folder(user_folder())
        with files.Lock(user_folder(f"{_FILE}.lock")):
            if not load():
                files.write(user_folder(_FILE), os.urandom(_BYTES).hex() + "\n")
    return load()


def name_of(secret: str) -> str:
    """Tells a tombstone's reader whether it has the same secret."""
    return secret and digest(secret, "name")


def keyed(secret: str, text: str, length: int = 12) -> str:
    return digest(secret, text, length=length) if secret else digest(text, length=length)


def mark_of_command(secret: str, reference: str, heir: str) -> str:
    """`heir` is the text of the passage that the reference names now, if any."""
    return keyed(secret, f"{reference[:_SHORTEST_ID] if reference.isalnum() else reference}\0{heir}")


def sealed(marks: list[str], turn: str, secret: str) -> list[str]:
    """A turn's marks are hashes of its words. Sealed, they still let this machine know the turn."""
    return [_SEALED + _padded(mark, f"{turn} {number}", secret) for number, mark in enumerate(marks)]


def unsealed(marks: list[str], turn: str) -> list[str]:
    if not (marks and marks[0].startswith(_SEALED)):
        return marks
    secret = load()
    return [_padded(mark[len(_SEALED) :], f"{turn} {number}", secret) for number, mark in enumerate(marks)]


def _padded(mark: str, nonce: str, secret: str) -> str:
    """Done twice, it gives the mark again."""
    if not mark or mark.strip("0123456789abcdef"):
        return ""
    return f"{int(mark, 16) ^ int(keyed(secret, nonce, len(mark)), 16):0{len(mark)}x}"
