"""The kinds `state` and `archive` of a search: which passages of the logs a work state has now, or had."""

from __future__ import annotations

from functools import lru_cache

from ..search.document import RECORD_ROLES, Document, Passage
from ..search.find import Filters
from ..search.ranking import Hit
from ..search.splitting import without_label
from ..sessions.log import SECTIONS
from ..store.context import Context
from ..store.layout import role_of
from ..text import essence
from ..value import replace
from . import history
from .record import Record
from .records import Records


class Kinds:
    def __init__(self, context: Context, wanted: list[str]) -> None:
        self._context, self._wanted = context, wanted
        self._lines = lru_cache(maxsize=None)(self._read)

    def _read(self, kind: str) -> set[str]:
        if kind == "archive":
            return _lines_of(history.archives(self._context))
        records = Records(self._context)
        return _lines_of(list(records.standing(records.ours())))

    def _has(self, kind: str, passage: Passage) -> bool:
        words = essence(without_label(passage))
        return any(line in words or (words and words in line) for line in self._lines(kind))

    def of(self, document: Document, passage: Passage) -> str:
        if role_of(document.file) != "session":
            return document.kind
        if document.role == "archive":
            return "state" if self._has("state", passage) else "archive"
        asked = (kind for kind in RECORD_ROLES if kind in self._wanted and passage.is_shown_unasked)
        return next((kind for kind in asked if self._has(kind, passage)), document.kind)

    def filtered(self, filters: Filters) -> Filters:
        def skip(document: Document, passage: Passage) -> bool:
            is_wanted = self.of(document, passage) in self._wanted
            return not is_wanted or bool(filters.skip and filters.skip(document, passage))

        return replace(filters, kinds=[*self._wanted, "session", "archive"], skip=skip)

    def named(self, hit: Hit) -> Hit:
        kind = self.of(hit.document, hit.passage)
        return replace(hit, document=replace(hit.document, role=kind)) if kind != hit.document.kind else hit


def _lines_of(records: list[Record]) -> set[str]:
    lines = (line for record in records for name in SECTIONS for line in record.section(name).split("\n"))
    return set(filter(None, map(essence, lines)))
