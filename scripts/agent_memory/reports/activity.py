"""The captured sessions, day by day."""

from __future__ import annotations

from ..notes.lookup import visible_lines
from ..search.cache import with_index
from ..search.index import Index
from ..search.visibility import Visibility
from ..store.memory import Memory
from ..text import markdown


def logs_by_day(memory: Memory, days: tuple[int, int] = (0, 1 << 30), most: int = 14) -> dict[str, list[str]]:
    """The lines of each day's logs, newest day first."""

    def read(index: Index) -> dict[str, list[str]]:
        visible = Visibility(memory, index)
        found: dict[str, list[str]] = {}
        for each in reversed(list(index.documents(days))):
            if each.role == "session" and visible.shows(each) and (len(found) < most or str(each.date) in found):
                lines = visible_lines(memory, visible, each.file)
                found.setdefault(str(each.date), [])[:0] = lines[markdown.front_matter(lines)[1] :]
        return found

    return with_index(memory, read)
