"""A message without what we, or a system that we replace, injected into it. Stored, it would come back for ever."""

from __future__ import annotations

import re
from functools import lru_cache

from ..formats import block, seal
from ..text.masking import storable
from ..text.strings import clip

_READ = 200_000  # Characters of one message.
_TAGS = ("hook_context", "system-reminder", "workflow-summary", "relevant-memories")
_SPANS = (
    (block.OPEN, block.CLOSE),
    *((f"<{tag}>", f"</{tag}>") for tag in _TAGS),
    ("=== CONTINUITY RECOVERY ===", "=== END RECOVERY ==="),
    ("=== RELATED HISTORY ===", "=== END RELATED HISTORY ==="),
    ("=== PARENT AGENT CONTEXT ===", "=== END PARENT CONTEXT ==="),
    ("=== RECENT EXCHANGE (protected) ===", "=== END RECENT EXCHANGE ==="),
    ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"),
)
_SUMMARY_TITLES = ("# Daily Summary — ", "# Weekly Summary — ", "# Summary — ")
_SUMMARY_LINES = ("## ", "**", "> ", "- ", "   - ", seal.MARKER)
_RECALLED_LINE = r"## \S{1,300}:\d+(?: |$)|- (?::\d+ )?\[[0-9a-f]{8}\] "


@lru_cache(maxsize=64)  # A turn is read for its marks, for what is masked in it, and then for its facts.
def spoken(text: str) -> str:
    """The text as it may be stored."""
    kept = []
    in_summary = False
    for line in _without_spans(clip(text, _READ)).split("\n"):
        in_summary = line.startswith(_SUMMARY_TITLES) or (in_summary and _fits_a_summary(line))
        recalled = line.startswith(("## ", "- [", "- :")) and re.match(_RECALLED_LINE, line)
        if not in_summary and not recalled:
            kept.append(line)
    return storable("\n".join(kept)).strip()


def _without_spans(text: str) -> str:
    for opening, closing in _SPANS:
        first, *rest = text.split(opening)
        # A marker that is never closed is only being talked about.
        text = first + "".join(part.partition(closing)[2] if closing in part else opening + part for part in rest)
    return text.strip()


def _fits_a_summary(line: str) -> bool:
    numbered = line.partition(" ")[0].rstrip(".").isdigit()
    return numbered or not line.strip() or line.startswith(_SUMMARY_LINES)
