"""Which tags were used on which days."""

from __future__ import annotations

from .. import markdown
from ..search.index import Index
from ..search.visibility import Visibility, own
from ..store import seal
from ..store.context import Memory
from ..store.layout import TAGS


def days_by_tag(memory: Memory, index: Index) -> dict[str, list[str]]:
    """The most used tag first, and its days newest first."""
    visible = Visibility(memory, index)
    days: dict[str, set[str]] = {}
    for document in own(memory, index.documents()):
        if document.tags and visible.shows(document):
            hidden = []
            if visible.hides_anything and not document.id:
                passages = index.passages(document.file)
                hidden = [passage.text for passage in passages if not visible.shows_passage(document, passage)]
            for tag in set(document.tags) - set(markdown.hashtags("\n".join(hidden))):
                days.setdefault(tag, set()).add(str(document.date))
    ranked = sorted(sorted(days), key=lambda tag: (len(days[tag]), max(days[tag])), reverse=True)
    return {tag: sorted(days[tag], reverse=True) for tag in ranked}


def write(memory: Memory, index: Index) -> None:
    """`memory` is the default agent's."""
    lines = ["# Tag Index"]
    for tag, days in days_by_tag(memory, index).items():
        lines += ["", f"## #{tag}", *(f"- {day}" for day in days)]
    with memory.store.writing():
        seal.write(memory.store.path(TAGS), "\n".join(lines) + "\n")
