"""The two lists that `build` writes of the whole store: tags.md for people, and index.json for programs.

Nothing of ours depends on either. The layout of index.json is that of the old plugin.
"""

from __future__ import annotations

from .. import clock, markdown
from ..search.document import Document, Passage
from ..search.index import Index
from ..search.ranking import weight_of
from ..search.terms import terms
from ..search.visibility import Visibility, own
from ..store import files, jsonfile, seal
from ..store.context import Context
from ..store.layout import CATALOG, TAGS
from ..text import one_line
from ..value import TYPE_CHECKING
from . import aliases

if TYPE_CHECKING:
    from typing import Iterator


_SUMMARY_WIDTH = 120
_KEYWORDS = 20
_WEIGHT_DECIMALS = 3
_ATTEMPTS = 20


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


def write_tags(context: Context, index: Index) -> None:
    """`context` is the default agent's."""
    lines = ["# Tag Index"]
    for tag, days in days_by_tag(context, index).items():
        lines += ["", f"## #{tag}", *(f"- {day}" for day in days)]
    context.store.writing()  # Sets the store up. No lock is taken, so that a turn's end never waits for one.
    seal.write(context.store.path(TAGS), "\n".join(lines) + "\n")


def write_index_json(context: Context, index: Index) -> None:
    with context.store.writing():
        aliases.keep(context.store.root)
    for attempt in range(1, _ATTEMPTS + 1):
        try:  # Without the lock, since other writers cannot wait this long.
            files.write(context.store.path(CATALOG), _pieces(context, index))
            return
        except FileNotFoundError:  # A purge has removed the draft, which may have held its text.
            if attempt == _ATTEMPTS:
                raise


def _pieces(context: Context, index: Index) -> Iterator[str]:
    """In pieces, since it can be larger than all the notes."""
    visible = Visibility(context, index)
    head = {
        "generator": aliases.GENERATOR,
        "version": 2,
        "built_at": clock.now().isoformat(),
        "agent_id": context.scope.agent,
    }
    unclosed = jsonfile.render_line(head)[: -len("}")]
    yield unclosed + ', "entries": ['
    separator = "\n"
    for document in own(context, index.documents()):
        if not (visible.shows(document) and document.file.endswith(".md")) or document.role.endswith("summary"):
            continue
        passages = index.passages(document.file)
        shown = [passage for passage in passages if visible.shows_passage(document, passage)]
        if shown:
            described = _described(context, index, document, shown, whole=len(shown) == len(passages))
            yield separator + jsonfile.render_line(described)
            separator = ",\n"
    yield "\n]}\n"


def _described(
    context: Context, index: Index, document: Document, shown: list[Passage], whole: bool
) -> dict[str, object]:
    """Where part of a file is forgotten, nothing that was drawn from the whole of it is used."""
    words = index.terms(document.file) if whole else terms(" ".join(passage.text for passage in shown))
    weight = weight_of(document, index.tier(document.file), clock.today().toordinal() - document.day)
    title = document.title if whole else ""
    return {
        "id": document.id or shown[0].id,
        "file": document.file,
        "path": context.store.path(document.file),
        "agent_id": document.owner.agent or context.scope.agent,
        "shared": document.owner.shared,
        "tags": document.tags if whole else [],
        "weight": round(weight, _WEIGHT_DECIMALS),
        "p": document.priority,
        "summary": title or one_line(shown[0].text, _SUMMARY_WIDTH),
        "keywords": list(dict.fromkeys(words))[:_KEYWORDS],
        "bm25_doc": words,
    }
