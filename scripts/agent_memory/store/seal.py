"""A comment in each file that we derive, holding a hash of the rest, so that a person's edit is noticed."""

from __future__ import annotations

import os
import re

from ..text import digest
from . import files
from .layout import Store

MARKER = "<!-- agent-memory"
CITATION = r"(?m) \(((?:[^()\n]|\([^()\n]{0,99}\)){1,300}):\d+\)$"  # Ends each line of a summary.


def sealed(text: str, facts: dict[str, str], after_line: int) -> str:
    lines = text.split("\n")
    with_hash = {**facts, "hash": digest(text.strip())}
    pairs = " ".join(f"{name}={fact}" for name, fact in with_hash.items() if fact)
    lines.insert(after_line, f"{MARKER} {pairs} -->")
    return "\n".join(lines)


def opened(text: str) -> tuple[dict[str, str], bool]:
    """The seal's facts, empty if there is none, and whether the text is as we wrote it."""
    lines = text.split("\n")
    comment = next((line for line in lines if line.startswith(MARKER)), "")
    pairs = (word.partition("=") for word in comment.split())
    facts = {name: fact for name, _, fact in pairs if fact}
    rest = "\n".join(line for line in lines if not line.startswith(MARKER))
    return facts, facts.get("hash") == digest(rest.strip())


def cited_in(line: str) -> str:
    """The FILE:LINE that ends a summary's line."""
    cited = re.search(CITATION, line)
    return cited[0].strip(" ()") if cited else ""


def cites_what_is_gone(store: Store, text: str) -> bool:
    return not all(os.path.exists(store.path(file)) for file in set(re.findall(CITATION, text)))


def write(path: str, text: str, keep_old: bool = False) -> bool:
    """Write a derived file. What someone else wrote there is first kept beside it. Says whether it changed."""
    files.make_way(path)
    if os.path.exists(path):
        _, untouched = opened(files.read_text(path))
        if keep_old or not untouched:
            files.write(files.free_name(path + ".bak"), files.read_bytes(path))
    return files.write_if_changed(path, sealed(text, {}, after_line=-1))
