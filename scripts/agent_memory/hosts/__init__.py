"""One module for each host: its events, its transcript and where it is configured. Nothing below knows a host."""

from __future__ import annotations

import sys

from ..errors import Failure
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from ..sessions.events import Reading
    from .adapter import Adapter


# A host's name, and the module that has its ADAPTER.
MODULES = {
    "openclaw": "openclaw",
    "claude-code": "claude_code",
    "codex": "codex",
    "gemini": "gemini",
    "opencode": "opencode",
    "copilot": "copilot",
    "qwen": "qwen",
    "cursor": "cursor",
}


def adapter_for(name: str) -> Adapter:
    if name not in MODULES:
        raise Failure(f"the host {name[:60]!r} is unknown; use one of {', '.join(MODULES)}")
    module = f"{__name__}.{MODULES[name]}"
    __import__(module)
    adapter: Adapter = sys.modules[module].ADAPTER
    return adapter


def read_transcript(host: str, path: str, cursor: int) -> Reading:
    from ..sessions.events import Reading
    from .transcript import read

    if host not in MODULES:
        return Reading(cursor=cursor)
    adapter = adapter_for(host)
    stored = adapter.read_stored
    reading = stored(path, cursor) if stored else read(path, cursor, adapter.history.read_rows)
    if cursor <= 0:
        reading.turns[:0] = adapter.history.undone_before(path)
    reading.erases = adapter.host.erases
    return reading
