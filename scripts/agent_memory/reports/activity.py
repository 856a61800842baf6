"""The captured sessions, day by day."""

from __future__ import annotations

from ..notes.lookup import visible_lines
from ..search.cache import with_index
from ..search.index import Index
from ..search.visibility import Visibility
from ..store.memory import Memory
from ..text import markdown

_ALL_DAYS = (0, 1 << 30)  # As ordinals.
_MOST_DAYS = 14


def logs_by_day(memory: Memory, days: tuple[int, int] = _ALL_DAYS, most: int = _MOST_DAYS) -> dict[str, list[str]]:
    """The lines of each day's logs, newest day first."""

    def read(index: Index) -> dict[str, list[str]]:
        visible = Visibility(memory, index)
        found: dict[str, list[str]] = {}
        for document in reversed(list(index.documents(days))):
            if document.role != "session" or not visible.shows(document):
                continue
            day = str(document.date)
            if len(found) < most or day in found:
                lines = visible_lines(memory, visible, document.file)
                _, body_start = markdown.front_matter(lines)
                found[day] = lines[body_start:] + found.get(day, [])
        return found

    return with_index(memory, read)
