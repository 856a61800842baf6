"""What one caller may be shown. Every reader asks here, so scope and forgetting hold everywhere."""

from __future__ import annotations

from ..formats import corrections, tombstones
from ..formats.document import WRITTEN_ROLES, Document
from ..store import walk
from ..store.layout import is_global
from ..store.memory import Memory
from ..store.user import UserStore
from ..text.strings import sentences
from ..value import TYPE_CHECKING, replace
from . import chunks
from .index import Index
from .passage import Passage, ids_of

if TYPE_CHECKING:
    from typing import Iterable

_MORE_TO_SAY = 40  # Characters.


def own(memory: Memory, documents: Iterable[Document]) -> list[Document]:
    """For reports, which may be committed or passed on: not the user's global notes, nor those of `sources`."""
    return [document for document in documents if not walk.is_borrowed(memory.store, document.file)]


class Visibility:
    """With `history`, what has been superseded still shows."""

    def __init__(self, memory: Memory, index: Index, shared: bool = True, history: bool = False) -> None:
        self._store, self._memory = memory.store, memory
        self._shared = shared
        self.forgotten = tombstones.load(memory.store)
        if not memory.store.is_users and any(is_global(source.name) for source in memory.store.sources()):
            standing = self.forgotten.standing + tombstones.load(UserStore()).standing
            self.forgotten = tombstones.Forgotten(standing, self.forgotten.corrected)
        newer = [entry for entry in index.corrections() if self.in_scope(entry) and entry.id not in self.forgotten.ids]
        # Each correction lists its whole chain, so the longest list is the latest word.
        newer.sort(key=lambda entry: (len(entry.supersedes), entry.day))
        self.superseded = {old: entry.id for entry in newer for old in entry.supersedes}
        self._hidden = self.forgotten.ids if history else self.forgotten.ids | self.superseded.keys()
        self.outdated: set[str] = set()  # Fingerprints of the superseded passages that a search has met.
        self._origins: dict[str, str] = {}

    def notice_outdated(self, document: Document, packed: str) -> None:
        if self.superseded and (not document.id or document.id in self.superseded):
            for passage in chunks.unpack(packed):
                if (document.id or passage.id) in self.superseded:
                    self.outdated.add(passage.fingerprint)

    @property
    def hides_anything(self) -> bool:
        return bool(self._hidden) or self.forgotten.has_copies

    def in_scope(self, document: Document) -> bool:
        return self._memory.sees(document.file, document.owner, self._shared)

    def shows(self, document: Document) -> bool:
        return self.in_scope(document) and document.id not in self._hidden

    def shows_passage(self, document: Document, passage: Passage) -> bool:
        return not self.hides_itself(document, passage) and self.without_copies(document, passage.text) == passage.text

    def as_shown(self, document: Document, passage: Passage) -> Passage | None:
        """For a search. One that repeats a corrected claim shows with the mark, if it has more to say."""
        if self.hides_itself(document, passage):
            return None
        text = self.without_copies(document, passage.text)
        if text == passage.text:
            return passage
        more = sum(len(sentence) for sentence in sentences(text) if corrections.MARK not in sentence) >= _MORE_TO_SAY
        return replace(passage, text=text) if more and tombstones.GONE not in text else None

    def hides_itself(self, document: Document, passage: Passage) -> bool:
        """Whether the passage is forgotten or superseded, and does not just hold a copy of something that is."""
        if passage.id and (self.forgotten.has_spots or self.forgotten.old_ids):
            of_text, spot = ids_of(document.file, passage)
            if spot in self._hidden or of_text in self.forgotten.old_ids:
                return True
        return passage.id in self._hidden

    def without_copies(self, document: Document, text: str) -> str:
        if document.role in WRITTEN_ROLES or not self.forgotten.has_copies:
            return text
        if document.file not in self._origins:
            from ..formats import origins

            self._origins[document.file] = origins.of_file(self._store, document.file)
        return self.forgotten.without(self._origins[document.file], text)
