"""What the doctor reports."""

from __future__ import annotations

from ..value import value

LEVELS = {"OK": 0, "INFO": 0, "WARNING": 1, "CRITICAL": 2}
_LISTED = 5


@value
class Finding:
    level: str
    check: str
    message: str
    remedy: str = ""


def some_of(places: list[str]) -> str:
    listed = ", ".join(places[:_LISTED])
    return f"{listed} and {len(places) - _LISTED} more" if len(places) > _LISTED else listed
