"""What one caller may be shown. Every reader asks here, so scope and forgetting hold everywhere."""

from __future__ import annotations

from ..formats import tombstones
from ..formats.document import WRITTEN_ROLES, Document
from ..store.memory import Memory
from . import chunks
from .index import Index
from .passage import Passage


class Visibility:
    """With `history`, what has been superseded still shows."""

    def __init__(self, memory: Memory, index: Index, shared: bool = True, history: bool = False) -> None:
        self._scope = memory.scope
        self._shared = shared
        self.forgotten = tombstones.load(memory.store)
        corrections = [
            entry for entry in index.corrections() if self.in_scope(entry) and entry.id not in self.forgotten.ids
        ]
        # Each correction lists its whole chain, so the longest list is the latest word.
        corrections.sort(key=lambda entry: (len(entry.supersedes), entry.day))
        self.superseded = {old: entry.id for entry in corrections for old in entry.supersedes}
        self._hidden = self.forgotten.ids if history else self.forgotten.ids | self.superseded.keys()
        self.outdated: set[str] = set()  # Fingerprints of the superseded passages that a search has met.

    def notice_outdated(self, document: Document, packed: str) -> None:
        if self.superseded and (not document.id or document.id in self.superseded):
            for passage in chunks.unpack(packed):
                if (document.id or passage.id) in self.superseded:
                    self.outdated.add(passage.fingerprint)

    @property
    def hides_anything(self) -> bool:
        return bool(self._hidden)

    def in_scope(self, document: Document) -> bool:
        return self._scope.sees(document.owner, self._shared)

    def shows(self, document: Document) -> bool:
        return self.in_scope(document) and document.id not in self._hidden

    def shows_passage(self, document: Document, passage: Passage) -> bool:
        if passage.id in self._hidden:
            return False
        if document.role in WRITTEN_ROLES:
            return True
        forgotten_copy = passage.fingerprint in self.forgotten.copies or self.forgotten.covers(passage.text)
        return not forgotten_copy
