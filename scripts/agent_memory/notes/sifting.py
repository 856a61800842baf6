"""Which files may show some text, from one quick read of each. Scope, masking and forgetting come afterwards."""

from __future__ import annotations

import os
import re

from ..search.index import Index, join_path
from ..store import files
from ..store.layout import Store
from ..text import encoding
from ..text.scripts import folded

_READ = 32_768  # Bytes. Most notes are smaller.
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_ESCAPE = 0x1B
_DOTTED_I, _KELVIN = "\u0130".encode(), "\u212a".encode()  # In lower case they are ASCII.
# As we write it. It has words such as "main" and "false", which would let every entry through.
_ENTRY_HEAD = re.compile(
    rb"---\nid: \w+\nagent_id: \S+\n(?:chat: .*\n)?shared: \w+\np: P\d\n(?:supersedes: .*\n)?tags: .*\ncreated: .*\n"
    rb"(?:ground: .*\n)?---"
)
_NAMES = "SELECT folder, group_concat(name, '/') FROM files GROUP BY folder"


def holding(store: Store, index: Index, needle: str) -> set[str]:
    """Also the files that cannot be read now, so that someone says why. The needle is folded."""
    unreadable = index.problems()
    as_bytes = needle.encode("utf-8", "replace")
    found = set()
    for folder, joined in list(index.rows(_NAMES, (), str, str)):
        names, prefix = joined.split("/"), join_path(folder, "")
        place = os.path.join(os.path.dirname(store.path(prefix + names[0])), "")  # Too slow to ask for each file.
        for name in names:
            try:
                if not (unreadable and prefix + name in unreadable) and _holds(_read(place + name), needle, as_bytes):
                    found.add(prefix + name)
            except (OSError, ValueError):
                found.add(prefix + name)
    return found


def _read(path: str) -> bytes:
    descriptor = os.open(path, _FLAGS)
    try:
        data = os.read(descriptor, _READ)
        return data if len(data) < _READ else data + os.read(descriptor, files.MAX_BYTES)
    finally:
        os.close(descriptor)


def _holds(data: bytes, needle: str, as_bytes: bytes) -> bool:
    """ASCII is the same bytes in every encoding that has no NULs, so most files need no decoding."""
    comparable = data.isascii() or (needle.isascii() and _DOTTED_I not in data and _KELVIN not in data)
    if not comparable or 0 in data or _ESCAPE in data:
        head = _ENTRY_HEAD.match(data)
        return needle in folded(encoding.decode(data[head.end() :] if head else data))
    last = data.lower().rfind(as_bytes)
    if last < 0:
        return False
    head = _ENTRY_HEAD.match(data)
    return not head or last >= head.end()
