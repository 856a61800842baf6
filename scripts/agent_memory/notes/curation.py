"""Notes in the daily log, and facts in MEMORY.md."""

from __future__ import annotations

from ..errors import Failure
from ..formats import curated, daily_log, tombstones
from ..search import splitting
from ..store.memory import Memory
from ..text.masking import storable
from ..text.strings import gist, one_line
from ..value import value
from .save import tell_of_masking


@value
class Written:
    id: str
    file: str
    line: int
    changed: bool
    ids: list[str]  # Each paragraph or list item has its own.


def note(memory: Memory, text: str) -> Written:
    text = _checked(memory, text, "note")
    with memory.store.writing():
        line, changed = daily_log.append(memory.store, memory.scope, text)
        return _written(memory, daily_log.file_for(memory.scope), line, changed, text)


def remember(memory: Memory, section: str, text: str, replace: bool = False) -> Written:
    title = one_line(storable(section)).lstrip("# ")
    if not 0 < len(title) <= 200:
        raise Failure('the section needs a name of up to 200 characters, as in: remember People "Mira prefers email"')
    text = _checked(memory, text, "fact")
    with memory.store.writing():
        line, changed = curated.remember(memory.store, title, text, replace)
        return _written(memory, memory.store.curated_file(), line, changed, text)


def _checked(memory: Memory, text: str, what: str) -> str:
    if memory.scope.chat:
        raise Failure(f"a {what} is read in every chat, so a group cannot write one; use `after-task` or memory_save")
    if not storable(text).strip():
        raise Failure(f"the {what} is empty; give its text in quotes")
    tell_of_masking(memory, text)
    return storable(text).strip()


def _written(memory: Memory, file: str, line: int, changed: bool, text: str) -> Written:
    """Saying a forgotten thing again brings it back: its id is the same, and would stay hidden."""
    later = [each for each in splitting.read(memory.store, file)[1] if each.last_line >= line]
    passages = [each for each in later if gist(splitting.without_label(each)) in gist(text)]
    forgotten = tombstones.load(memory.store).ids
    for each in passages:
        if each.id in forgotten:
            tombstones.add(memory.store, each.id, "undo", [])
            changed = True
    ids = [each.id for each in passages]
    return Written(ids[0] if ids else "", file, line, changed, ids)
