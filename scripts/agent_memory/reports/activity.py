"""The captured sessions, day by day."""

from __future__ import annotations

from ..formats import origins, session_log
from ..notes.lookup import visible_lines
from ..search.cache import with_index
from ..search.index import ALL_DAYS, Index
from ..search.visibility import Visibility
from ..store.memory import Memory
from ..text import markdown
from ..value import value

_MOST_DAYS = 14


@value
class Logged:
    lines: list[str] = []
    sessions: set[str] = set()


def logs_by_day(memory: Memory, days: tuple[int, int] = ALL_DAYS, most: int = _MOST_DAYS) -> dict[str, Logged]:
    """Each day's logs, newest day first."""

    def read(index: Index) -> dict[str, Logged]:
        visible = Visibility(memory, index)
        found: dict[str, Logged] = {}
        for document in reversed(list(index.documents(days))):
            if document.role != "session" or not visible.shows(document):
                continue
            day = str(document.date)
            if len(found) < most or day in found:
                lines = visible_lines(memory, visible, document.file)
                _, body_start = markdown.front_matter(lines)
                logged = found.setdefault(day, Logged())
                logged.lines[:0] = lines[body_start:]
                logged.sessions |= {origins.session_at(document.file, run.line) for run in session_log.runs(lines)}
        return found

    return with_index(memory, read)
