"""Keeping only what a person or the model really said: no wrappers, and nothing that we injected."""

from __future__ import annotations

import re

from ..formats import block, seal
from ..text.masking import storable

_SPANS = (
    (block.OPEN, block.CLOSE),
    *(
        (f"<{tag}>", f"</{tag}>")
        for tag in ("hook_context", "system-reminder", "workflow-summary", "relevant-memories")
    ),
    ("=== CONTINUITY RECOVERY ===", "=== END RECOVERY ==="),
    ("=== RELATED HISTORY ===", "=== END RELATED HISTORY ==="),
    ("=== PARENT AGENT CONTEXT ===", "=== END PARENT CONTEXT ==="),
    ("=== RECENT EXCHANGE (protected) ===", "=== END RECENT EXCHANGE ==="),
    ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"),
)
_SUMMARY_TITLES = ("# Daily Summary — ", "# Weekly Summary — ")
_SUMMARY_LINES = ("## ", "**", "> ", "- ", seal.MARKER)
_RECALLED_LINE = r"## \S{1,300}:\d+(?: |$)|- (?::\d+ )?\[[0-9a-f]{8}\] "


def without_injections(text: str) -> str:
    for opening, closing in _SPANS:
        first, *rest = text.split(opening)
        # A marker that is never closed is only being talked about.
        text = first + "".join(part.partition(closing)[2] if closing in part else opening + part for part in rest)
    return text.strip()


def spoken(text: str) -> str:
    """The text as it may be stored."""
    kept, in_summary = [], False
    for line in without_injections(text).split("\n"):
        listed = not line.strip() or line.startswith(_SUMMARY_LINES) or line.split(" ")[0].rstrip(".").isdigit()
        in_summary = line.startswith(_SUMMARY_TITLES) or (in_summary and listed)
        if not in_summary and not re.match(_RECALLED_LINE, line):
            kept.append(line)
    return storable("\n".join(kept)).strip()
