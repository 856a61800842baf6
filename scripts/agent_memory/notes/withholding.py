"""Telling whoever saves a text what was kept out of the store."""

from __future__ import annotations

from ..store.memory import Memory
from ..text import encoding, masking

_UNCLOSED = (
    "a <private> was never closed, so all the text after it was left out;"
    " close it with </private>, or put it in backticks if it is only mentioned"
)
_PRIVATE = "the text inside <private>…</private> was left out"
_SECRET = f"what looked like a secret was stored as {masking.MASK}; reword it if it was none"


def tell_of_masking(memory: Memory, *texts: str) -> None:
    """Give each text that is stored by itself as an argument of its own."""
    notices = []
    for text in map(encoding.plain, texts):
        public = masking.without_private(text)
        if public != text:
            notices.append(_UNCLOSED if masking.unclosed_lines(text) else _PRIVATE)
        if masking.without_secrets(public) != public:
            notices.append(_SECRET)
    memory.withheld[:] = dict.fromkeys(memory.withheld + notices)
