"""The unit that is ranked, quoted and forgotten."""

from __future__ import annotations

from ..value import value

HUMAN, MODEL = ("user", "human", "用户"), ("assistant", "ai", "助手")


@value
class Passage:
    line: int
    last_line: int
    heading: str  # The path of headings above it, outermost first.
    speaker: str  # Lower case.
    text: str
    id: str = ""  # Empty in an entry, which has one id for the whole file.
    fingerprint: str = ""
    day: int = 0  # Set where a heading dates it.
