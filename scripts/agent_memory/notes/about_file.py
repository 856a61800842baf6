"""What was saved, said and done about one file."""

from __future__ import annotations

import os
import re

from ..errors import Failure
from ..formats.document import TOOL_CALLS, Document
from ..search.find import Filters
from ..search.passage import Passage
from ..store import files
from ..store.memory import Memory
from ..value import replace
from .surroundings import Surroundings


def narrowed(memory: Memory, filters: Filters, typed: str, whole_turns: bool) -> Filters:
    """To the entries and passages that name it, by its path or by the end of that. It need not exist any more."""
    path = _from_the_top(memory, typed)
    name = path.rpartition("/")[2]
    if not name.strip("."):
        raise Failure(f"--file {typed!r} names no file; give a path such as src/pay.py")
    mention = re.compile(rf"(?<![\w./-])((?:[\w.@\[\]~-]*/)*){re.escape(name)}(?![\w-]|\.\w)")
    around = Surroundings(memory)

    def names_it(text: str) -> bool:
        folders = mention.findall(text.replace(os.sep, "/"))
        paths = ("/" + os.path.normpath(folder + name).replace(os.sep, "/") for folder in folders)
        return any(f"/{path}".endswith(other) or other.endswith(f"/{path}") for other in paths)

    def is_about_another(document: Document, passage: Passage) -> bool:
        if names_it(passage.text) or (passage.heading != TOOL_CALLS and names_it(passage.heading)):
            return False
        if whole_turns and document.id:
            return not names_it("\n".join(around.lines(document.file)))
        turn = around.turn(document.file, passage.line) if whole_turns else None
        return not (turn and names_it(" ".join(turn.edited + turn.read)))

    return replace(filters, holding=name, skip=is_about_another)


def _from_the_top(memory: Memory, typed: str) -> str:
    path, top = os.path.normpath(os.path.join(memory.cwd, os.path.expanduser(typed))), memory.top()
    from_here = os.path.lexists(path) or os.path.isabs(typed) or typed.replace(os.sep, "/").startswith(("./", "../"))
    for spelling in (path, os.path.realpath(path)) if from_here else ():
        if files.is_below(spelling, top):
            return spelling[len(top) + 1 :].replace(os.sep, "/")
    return os.path.normpath(typed).replace(os.sep, "/").lstrip("/")
