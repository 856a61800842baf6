"""The daily log: timed notes, append only."""

from __future__ import annotations

import re

from ..store import editing, files, git
from ..store.layout import Store, role_of
from ..store.scope import DEFAULT_AGENT, Scope
from ..text import clock, markdown
from . import seal


def file_for(store: Store, scope: Scope) -> str:
    """One file has one scope, so another agent keeps a log of its own."""
    return store.apart(f"{clock.today()}.md" if scope.agent == DEFAULT_AGENT else f"{clock.today()}.{scope.agent}.md")


def all_files(store: Store) -> list[str]:
    """Oldest first."""
    return [name for name in files.names_in(store.root) if role_of(name) == "log"]


def append(store: Store, scope: Scope, text: str) -> tuple[int, bool]:
    """The note's line number, and whether anything was new.

    A caller that sends the whole day again, with more at its end, adds only that end.
    """
    path = store.path(file_for(store, scope))
    present, text = files.read_optional(path), _as_written(text)
    for earlier in re.split(r"(?m)^## \d\d:\d\d — ", present)[1:]:
        said = earlier.partition(f"\n{seal.MARKER}")[0].strip()
        if _opens_with(text, said):
            text = _as_written(text[len(said) :].strip())
            if not text:
                return present.count("\n", 0, present.rfind(earlier)) + 1, False
    owner = "" if scope.agent == DEFAULT_AGENT else markdown.render_front_matter(scope.fields())
    header = f"{owner}# Daily Log — {clock.today()}\n"
    # Git would fold the equal last lines of two clones' notes into one, unless a line after them differs.
    end = ""
    if "\n" in text and git.find_checkout(store.root):
        end = f"\n{seal.MARKER} clone={store.machine()} -->"
    editing.append(path, f"\n## {clock.now():%H:%M} — {text}{end}", header)
    return files.read_text(path).count("\n") - (text + end).count("\n"), True


def _as_written(text: str) -> str:
    first, newline, more = text.partition("\n")
    if markdown.fence_opened_by(first):  # It must have a line of its own, and the first goes into the heading.
        return "Code:\n" + markdown.inert(text)
    return first + newline + markdown.inert(more)


def _opens_with(text: str, said: str) -> bool:
    """Only whole lines or sentences count: "Fixed it" does not open "Fixed items"."""
    if not said or not text.startswith(said):
        return False
    following = text[len(said) : len(said) + 1]
    return following in ("", "\n") or (following == " " and said[-1] in ".!?。")
