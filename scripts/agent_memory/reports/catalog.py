"""index.json, for programs that read the old plugin's. Nothing of ours depends on it."""

from __future__ import annotations

from ..formats.document import Document
from ..search.index import Index
from ..search.passage import Passage
from ..search.ranking import weight_of
from ..search.visibility import Visibility
from ..store import aliases, files, jsonfile
from ..store.layout import CATALOG
from ..store.memory import Memory
from ..text import clock
from ..text.strings import one_line
from ..text.terms import terms
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Iterator


def write(memory: Memory, index: Index) -> None:
    with memory.store.writing():
        aliases.keep(memory.store.root)
    try:  # Without the lock, since hooks cannot wait this long.
        files.write(memory.store.path(CATALOG), _pieces(memory, index))
    except FileNotFoundError:  # A purge has removed the draft, which may have held its text.
        with memory.store.writing():
            files.write(memory.store.path(CATALOG), _pieces(memory, index))


def _pieces(memory: Memory, index: Index) -> Iterator[str]:
    """In pieces, since it can be larger than all the notes."""
    visible = Visibility(memory, index)
    head = {
        "generator": aliases.GENERATOR,
        "version": 2,
        "built_at": clock.now().isoformat(),
        "agent_id": memory.scope.agent,
    }
    yield jsonfile.render_line(head)[:-1] + ', "entries": ['
    separator = "\n"
    for each in index.documents():
        if not (visible.shows(each) and each.file.endswith(".md")) or each.role.endswith("summary"):
            continue
        passages = index.passages(each.file)
        shown = [passage for passage in passages if visible.shows_passage(each, passage)]
        if shown:
            yield separator + jsonfile.render_line(_described(memory, index, each, shown, len(shown) == len(passages)))
            separator = ",\n"
    yield "\n]}\n"


def _described(
    memory: Memory, index: Index, document: Document, shown: list[Passage], whole: bool
) -> dict[str, object]:
    """Where part of a file is forgotten, nothing that was drawn from the whole of it is used."""
    words = index.terms(document.file) if whole else terms(" ".join(passage.text for passage in shown))
    return {
        "id": document.id or shown[0].id,
        "file": document.file,
        "path": memory.store.path(document.file),
        "agent_id": document.owner.agent or memory.scope.agent,
        "shared": document.owner.shared,
        "tags": document.tags if whole else [],
        "weight": round(weight_of(document, index.tier(document.file), clock.today().toordinal() - document.day), 3),
        "p": document.priority,
        "summary": (whole and document.title) or one_line(shown[0].text, 120),
        "keywords": list(dict.fromkeys(words))[:20],
        "bm25_doc": words,
    }
