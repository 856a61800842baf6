"""What one caller may be shown. Every reader asks here, so scope and corrections hold everywhere."""

from __future__ import annotations

from ..errors import Failure
from ..store import files, seal, sources
from ..store.context import Context
from ..store.layout import Store
from ..text import digest
from ..value import TYPE_CHECKING
from . import chunks
from .document import Document, Passage, lasting_name, spot_of
from .index import Index

if TYPE_CHECKING:
    from typing import Iterable


def own(context: Context, documents: Iterable[Document]) -> list[Document]:
    """For reports, which may be committed or passed on: not the user's global notes, nor those of `sources`."""
    return [document for document in documents if not sources.is_borrowed(context.store, document.file)]


class Visibility:
    """With `history`, what has been superseded still shows."""

    def __init__(self, context: Context, index: Index, shared: bool = True, history: bool = False) -> None:
        self._store, self._context = context.store, context
        self._shared = shared
        # Each correction lists its whole chain, so the longest list is the latest word.
        corrections = sorted(filter(self.in_scope, index.corrections()), key=_as_latest_word)
        newer = [entry for entry in corrections if self._keeper(entry) is self._store]
        self.superseded = {old: entry.id for entry in newer for old in entry.supersedes}
        for entry in newer:  # Two clones may each have corrected the same note.
            if len(later := {self.superseded[old] for old in entry.supersedes}) == 1 and entry.id not in later:
                self.superseded.setdefault(entry.id, *later)
        self._hidden = set() if history else set(self.superseded)
        # What a store that came with git has corrected holds for its own files, and for no others.
        theirs = (entry for entry in corrections if entry not in newer)
        self._theirs = {(self._keeper(entry).root, old) for entry in theirs for old in entry.supersedes}
        self.outdated: set[str] = set()  # Fingerprints of the superseded passages that a search has met.
        self._repeating: dict[str, bool] = {}

    def _keeper(self, document: Document) -> Store:
        return self._store.as_kept(document.file)[0]

    def notice_outdated(self, document: Document, packed: str) -> None:
        if self.superseded and (not document.id or document.id in self.superseded):
            for passage in chunks.unpack(packed):
                if (document.id or passage.id) in self.superseded:
                    self.outdated.add(passage.fingerprint)

    @property
    def hides_anything(self) -> bool:
        return bool(self._hidden or self._theirs)

    def in_scope(self, document: Document) -> bool:
        return self._context.sees(document.file, document.owner, self._shared)

    def shows(self, document: Document) -> bool:
        is_corrected = document.id in self._hidden or (
            self._theirs and (self._keeper(document).root, document.id) in self._theirs
        )
        return self.in_scope(document) and not is_corrected

    def only_repeats(self, document: Document) -> bool:
        """Whether it is a summary as we wrote it, whose sources are all there to be found instead."""
        if document.role.endswith("summary") and document.file not in self._repeating:
            try:
                text = files.read_optional(self._store.path(document.file))
            except (Failure, OSError):
                text = ""
            _, intact = seal.opened(text)
            self._repeating[document.file] = intact and not seal.cites_what_is_gone(self._store, text)
        return self._repeating.get(document.file, False)

    def shows_passage(self, document: Document, passage: Passage) -> bool:
        if self._theirs:  # Its ids there come from its name there.
            keeper, name = self._store.as_kept(document.file)
            ids = digest(lasting_name(name), passage.text), spot_of(lasting_name(name), passage)
            if any((keeper.root, each) in self._theirs for each in ids):
                return False
        return passage.id not in self._hidden


def _as_latest_word(entry: Document) -> tuple[int, str, str, str]:
    return len(entry.supersedes), entry.corrected or str(entry.date), entry.created, entry.id
