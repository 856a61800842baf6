"""What OpenClaw's dreaming writes into people's notes. It repeats other days, so reports leave it out."""

from __future__ import annotations

import re

_MARKER = r"\s*<!--\s*openclaw:dreaming:[\w-]+:(start|end)\s*-->"
_PROMOTION = "<!-- openclaw-memory-promotion:"  # Stands above each line that it copies into MEMORY.md.
_REPORT = r"(?:^|/)dreaming/(?:light|rem|deep)/"


def is_report(file: str) -> bool:
    return bool(re.search(_REPORT, file))


def dreamed(lines: list[str]) -> list[bool]:
    """Which lines it wrote. A block without an end runs to the next `## ` heading."""
    marked = [False] * len(lines)
    markers = [(at, found[1]) for at, line in enumerate(lines) if "<!--" in line and (found := re.match(_MARKER, line))]
    for (start, kind), (stop, next_kind) in zip(markers, [*markers[1:], (len(lines), "")]):
        if kind == "start":
            if next_kind != "end":
                stop = next((at for at in range(start, stop) if lines[at].startswith("## ")), stop) - 1
            marked[start : stop + 1] = [True] * (stop + 1 - start)
    return [inside or above.startswith(_PROMOTION) for inside, above in zip(marked, ["", *lines])]
