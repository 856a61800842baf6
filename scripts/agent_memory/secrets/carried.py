"""The masked values that a session's later turns may repeat. Their marks are keyed, since they outlast the turn."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache

from ..forget import secret
from ..forget.phrases import Finder, mark_of, phrase_of
from ..text import clip

_MOST = 200
_SEARCHED = 400_000  # Characters of one text.
_SHORTEST, _LONG = 6, 16


def _stands_out(value: str) -> bool:
    """A word, a short name or a small number means something else in other work, and so does a date or a version."""
    core = re.sub(r"^\W+|(?<=\w)\W+$", "", value)
    is_mixed = re.search(r"\d|[^\w\s./'-]", core) and re.search(r"[^\W\d]|^\d+$", core)
    return len(core) >= (_SHORTEST if is_mixed else _LONG) and bool(phrase_of(core))


def with_values(marks: list[str], values: list[str], is_kept: bool = True) -> list[str]:
    """The latest of both. Marks that are only held in memory can do without a secret."""
    if phrases := [phrase_of(value) for value in values if _stands_out(value)]:
        with suppress(OSError):
            key = secret.make() if is_kept else secret.load()
            return list(dict.fromkeys(marks + [mark_of(phrase, key) for phrase in phrases]))[-_MOST:]
    return marks


@lru_cache(maxsize=1)
def _finder(*marks: str) -> Finder:
    return Finder(set(marks), secret.load())


def found_in(text: str, marks: list[str]) -> list[str]:
    if not (marks and (finder := _finder(*marks)).marks_in(searched := clip(text, _SEARCHED))):
        return []
    return sorted(filter(_stands_out, {searched[start:end] for start, end, _ in finder.spans(searched)}))
