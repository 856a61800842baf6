"""What one caller may be shown. Every reader asks here, so scope and forgetting hold everywhere."""

from __future__ import annotations

from ..errors import Failure
from ..forget import origins, tombstones
from ..store import files, seal, sources
from ..store.context import Context
from ..store.layout import FORMAT, Store, UserStore, is_global, role_of
from ..text import digest, sentences
from ..value import TYPE_CHECKING, replace
from . import chunks
from .document import WRITTEN_ROLES, Document, Passage, ids_of, lasting_name, spot_of
from .index import Index

if TYPE_CHECKING:
    from typing import Iterable


_MORE_TO_SAY = 40  # Characters.


def own(context: Context, documents: Iterable[Document]) -> list[Document]:
    """For reports, which may be committed or passed on: not the user's global notes, nor those of `sources`."""
    return [document for document in documents if not sources.is_borrowed(context.store, document.file)]


class _Arrived:
    """What a store that came with git hides. That holds for its own files, and for no others."""

    def __init__(self, theirs: Store, ours: Store, corrections: list[Document]) -> None:
        self._theirs, self._ours = theirs, ours
        try:
            self._forgotten: tombstones.Forgotten | None = tombstones.load(theirs)
            if theirs.check_format() < FORMAT and self._forgotten.standing:
                from ..upgrade.forgetting import as_upgraded

                self._forgotten = as_upgraded(theirs)
        except (Failure, OSError):
            self._forgotten = None  # Then it may hide anything.
        gone = self._forgotten.ids if self._forgotten else set()
        newer = (entry for entry in corrections if ours.as_kept(entry.file)[0] is theirs and entry.id not in gone)
        self._hidden = gone.union(*(entry.supersedes for entry in newer))

    def hides(self, document: Document, passage: Passage | None = None) -> bool:
        ids = [document.id]
        if passage and self._hidden:  # Its ids there come from its name there.
            name = lasting_name(self._ours.as_kept(document.file)[1])
            ids += [passage.id, digest(name, passage.text), spot_of(name, passage)]
        return self._forgotten is None or not self._hidden.isdisjoint(ids)

    def without_copies(self, document: Document, text: str) -> str:
        if not (self._forgotten and self._forgotten.has_copies):
            return text
        name = self._ours.as_kept(document.file)[1]
        return self._forgotten.without(origins.of_file(name), text) if role_of(name) == "session" else text


class Visibility:
    """With `history`, what has been superseded still shows."""

    def __init__(self, context: Context, index: Index, shared: bool = True, history: bool = False) -> None:
        self._store, self._context = context.store, context
        self._shared = shared
        self.forgotten = tombstones.load(context.store)
        if not context.store.is_users and any(is_global(source.name) for source in context.store.sources()):
            standing = self.forgotten.standing + tombstones.load(UserStore()).standing
            self.forgotten = tombstones.Forgotten(standing, self.forgotten.corrected)
        corrections_in_scope = list(filter(self.in_scope, index.corrections()))
        self._arrived = {
            source.store.root: _Arrived(source.store, context.store, corrections_in_scope)
            for source in context.store.sources()
            if source.store
        }
        newer = [each for each in corrections_in_scope if not (each.id in self.forgotten.ids or self._keeper(each))]
        # Each correction lists its whole chain, so the longest list is the latest word.
        newer.sort(key=lambda entry: (len(entry.supersedes), entry.day))
        self.superseded = {old: entry.id for entry in newer for old in entry.supersedes}
        self._hidden = self.forgotten.ids if history else self.forgotten.ids | self.superseded.keys()
        self.outdated: set[str] = set()  # Fingerprints of the superseded passages that a search has met.
        self._repeating: dict[str, bool] = {}

    def _keeper(self, document: Document) -> _Arrived | None:
        source = self._store.source_of(document.file) if self._arrived else None
        return self._arrived[source.store.root] if source and source.store else None

    def notice_outdated(self, document: Document, packed: str) -> None:
        if self.superseded and (not document.id or document.id in self.superseded):
            for passage in chunks.unpack(packed):
                if (document.id or passage.id) in self.superseded:
                    self.outdated.add(passage.fingerprint)

    @property
    def hides_anything(self) -> bool:
        return bool(self._hidden or self._arrived) or self.forgotten.has_copies

    def in_scope(self, document: Document) -> bool:
        return self._context.sees(document.file, document.owner, self._shared)

    def shows(self, document: Document) -> bool:
        keeper = self._keeper(document)
        return self.in_scope(document) and document.id not in self._hidden and not (keeper and keeper.hides(document))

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
        return not self.hides_itself(document, passage) and self.without_copies(document, passage.text) == passage.text

    def as_shown(self, document: Document, passage: Passage) -> Passage | None:
        """For a search. One that repeats a corrected claim shows with the mark, if it has more to say."""
        if self.hides_itself(document, passage):
            return None
        text = self.without_copies(document, passage.text)
        if text == passage.text:
            return passage
        more = (
            sum(len(sentence) for sentence in sentences(text) if tombstones.SUPERSEDED not in sentence) >= _MORE_TO_SAY
        )
        return replace(passage, text=text) if more and tombstones.GONE not in text else None

    def hides_itself(self, document: Document, passage: Passage) -> bool:
        """Whether the passage is forgotten or superseded, and does not just hold a copy of something that is."""
        if (keeper := self._keeper(document)) and keeper.hides(document, passage):
            return True
        if document.garbled and "\ufffd" in passage.text and document.file in self.forgotten.files:
            return True  # Its id has changed with its letters, so it may be one that was forgotten.
        if passage.id and self.forgotten.has_spots and ids_of(document.file, passage)[1] in self._hidden:
            return True
        return passage.id in self._hidden

    def without_copies(self, document: Document, text: str) -> str:
        if keeper := self._keeper(document):
            return keeper.without_copies(document, text)
        if document.role in WRITTEN_ROLES or not self.forgotten.has_copies:
            return text
        return self.forgotten.without(origins.of_file(document.file), text)
