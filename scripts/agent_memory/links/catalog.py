"""index.json, for programs that read the old plugin's. Nothing of ours depends on it."""

from __future__ import annotations

from .. import clock
from ..search.document import Document, Passage
from ..search.index import Index
from ..search.ranking import weight_of
from ..search.terms import terms
from ..search.visibility import Visibility, own
from ..store import files, jsonfile
from ..store.context import Context
from ..store.layout import CATALOG
from ..text import one_line
from ..value import TYPE_CHECKING
from . import aliases

if TYPE_CHECKING:
    from typing import Iterator


_SUMMARY_WIDTH = 120
_KEYWORDS = 20
_WEIGHT_DECIMALS = 3
_ATTEMPTS = 20


def write(context: Context, index: Index) -> None:
    with context.store.writing():
        aliases.keep(context.store.root)
    for attempt in range(1, _ATTEMPTS + 1):
        try:  # Without the lock, since hooks cannot wait this long.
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
