"""The names by which a tombstone knows a file and a turn. They hold no words, and are the same in every clone."""

from __future__ import annotations

import os
import re
from functools import lru_cache

from ..search.document import lasting_name
from ..store import files
from ..store.layout import SYNC_CONFLICT, SYNC_COPY_OF_FACTS, Store, role_of
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from ..sessions.log import Block

RUNNING = "#running"  # After a session's key, it stands for the turn that was under way.


def original_of(file: str) -> str:
    """The file of which a sync client made this copy, or else the file itself."""
    return re.sub(f" ?(?:{SYNC_CONFLICT})", "", file) if "onflict" in file else file


def place_of(file: str) -> str:
    """A log is named by its day and key, whatever a sync client or a merge has added to that."""
    if role_of(file) == "session" and (log := re.search(r"[\d-]{10}/[0-9a-f]{12}(?:_[0-9a-z]+)*", file)):
        return log[0]
    return lasting_name(original_of(file))


def keys_of(file: str, blocks: list[Block]) -> list[str]:
    """Of each block of a log. Its time names it, so that deleting one by hand gives no other its key."""
    counts: dict[str, int] = {}
    place, keys = place_of(file), []
    for block in blocks:
        time = block.about.at or f"{block.time}~{block.tokens}"
        counts[time] = counts.get(time, 0) + 1
        keys.append(f"{place}#{time}+{counts[time]}")
    return keys


def with_copies(root: str, name: str) -> list[str]:
    """A file of records in that folder, then what may be a sync client's copies of it."""
    try:
        return [name, *_copies(root, name, os.stat(root).st_mtime_ns)]
    except OSError:
        return [name]


@lru_cache(maxsize=16)
def _copies(root: str, name: str, _changed: int) -> list[str]:
    stem, ending = os.path.splitext(name)
    alike = (each for each in os.listdir(root) if each.startswith(stem) and each.endswith(ending) and each != name)
    return sorted(
        each for each in alike if re.fullmatch(SYNC_COPY_OF_FACTS, f"MEMORY{each[len(stem) : -len(ending)]}.md")
    )


def beside_the_facts(store: Store) -> list[str]:
    """What may be a sync client's copies of MEMORY.md. They lie outside the store, and are not searched."""
    names = (name for name in files.names_in(store.workspace) if re.fullmatch(SYNC_COPY_OF_FACTS, name))
    return [store.relative(f"{store.workspace}/{name}") for name in names]
