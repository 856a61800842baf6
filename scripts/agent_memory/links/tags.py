"""Which tags were used on which days."""

from __future__ import annotations

from .. import markdown
from ..search.index import Index
from ..search.visibility import Visibility, own
from ..store import seal
from ..store.context import Context
from ..store.layout import TAGS


def days_by_tag(context: Context, index: Index) -> dict[str, list[str]]:
    """The most used tag first, and its days newest first."""
    visible = Visibility(context, index)
    days: dict[str, set[str]] = {}
    for document in own(context, index.documents()):
        if document.tags and visible.shows(document):
            hidden = []
            if visible.hides_anything and not document.id:
                passages = index.passages(document.file)
                hidden = [passage.text for passage in passages if not visible.shows_passage(document, passage)]
            for tag in set(document.tags) - set(markdown.hashtags("\n".join(hidden))):
                days.setdefault(tag, set()).add(str(document.date))
    ranked = sorted(sorted(days), key=lambda tag: (len(days[tag]), max(days[tag])), reverse=True)
    return {tag: sorted(days[tag], reverse=True) for tag in ranked}


def write(context: Context, index: Index) -> None:
    """`context` is the default agent's."""
    lines = ["# Tag Index"]
    for tag, days in days_by_tag(context, index).items():
        lines += ["", f"## #{tag}", *(f"- {day}" for day in days)]
    with context.store.writing():
        seal.write(context.store.path(TAGS), "\n".join(lines) + "\n")
