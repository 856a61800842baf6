"""The ground that an entry or turn stood on: its branch, its commit, and the state of the files that it names."""

from __future__ import annotations

import re

from ..text.strings import one_line
from ..value import value

FIELD = "ground"  # In an entry's front matter, and in a workflow summary.
LINE = "<!-- agent-memory ground "  # Starts the last line of a logged turn. Readers skip it, as they do a seal.
MOST_FILES = 12
_REASONS, _REASON_WIDTH = 2, 160
_SPECIAL = r"""[%,=>"\\\s]"""


@value
class Ground:
    branch: str = ""
    commit: str = ""
    files: dict[str, str] = {}  # From the project's top folder, with a hash of the content where that is known.


def render(ground: Ground) -> str:
    """As in `branch=main commit=4be81fa09c01 files=3f9a1c:src/pay.py,77d0e2:README.md`."""
    files = ",".join(f"{state}:{_escaped(path)}" for path, state in ground.files.items())
    parts = {"branch": _escaped(ground.branch), "commit": ground.commit, "files": files}
    return " ".join(f"{name}={text}" for name, text in parts.items() if text)


def parse(text: str) -> Ground:
    parts = {name: rest for name, _, rest in (word.partition("=") for word in text.split())}
    listed = (item.partition(":") for item in parts.get("files", "").split(","))
    files = {_unescaped(path): state for state, _, path in listed if path}
    return Ground(_unescaped(parts.get("branch", "")), parts.get("commit", ""), files)


def told(stale: list[str]) -> str:
    """In a few words, how it has moved."""
    more = f"; and {len(stale) - _REASONS} more" if len(stale) > _REASONS else ""
    return f"stale: {'; '.join(one_line(reason, _REASON_WIDTH) for reason in stale[:_REASONS])}{more}"


def _escaped(text: str) -> str:
    return re.sub(_SPECIAL, lambda found: f"%{ord(found[0]):04x}", text)


def _unescaped(text: str) -> str:
    return re.sub(r"%([0-3][0-9a-f]{3})", lambda found: chr(int(found[1], 16)), text) if "%" in text else text
