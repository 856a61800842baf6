"""The notes that a new one may replace. Only its writer can tell whether it does."""

from __future__ import annotations

from ..briefing.statements import statements
from ..search.cache import with_index
from ..search.document import WRITTEN_ROLES, Document, Passage
from ..search.find import Filters, find
from ..search.index import Index
from ..search.ranking import Hit
from ..search.rarity import likeness
from ..search.splitting import without_label
from ..search.terms import terms
from ..store.context import Context
from ..store.layout import is_global
from ..text import sentences

_SECONDS = 0.3  # A save does not wait for a cold index.
_READ = 280  # Characters of the new note.
_DEPTH, _CONSIDERED, _MOST = 8, 20, 3
_POSTINGS = 1000  # A note that says the same shares its rarest words.
_ALIKE = 0.5
_OF_THE_LONGER = 1 / 3  # Of its terms.


def of(context: Context, text: str, own_ids: list[str]) -> list[Hit]:
    """Likeliest first."""
    opening = text[:_READ]
    claims = [set(terms(part)) for part in (opening, *sentences(opening))]

    def is_out_of_reach(document: Document, passage: Passage) -> bool:
        anothers = bool(document.owner.agent) and not context.scope.owns(document.owner)
        return anothers or is_global(document.file) or bool(passage.speaker) or (document.id or passage.id) in own_ids

    def is_alike(hit: Hit) -> bool:
        if hit.passage.text.startswith("[ ]") or (hit.document.id and "opening" not in hit.signals):
            return False  # Work on an open item, or on one point of an entry, leaves the rest true.
        told = statements(without_label(hit.passage))
        theirs = [
            set(terms(part))
            for part in (*told.others, *told.decisions, *told.wishes, hit.document.title if hit.document.id else "")
        ]
        return any(_say_alike(one, other) for one in claims for other in theirs)

    def run(index: Index) -> list[Hit]:
        filters = Filters(roles=WRITTEN_ROLES, depth=_DEPTH, postings=_POSTINGS, skip=is_out_of_reach)
        _, hits = find(hurried, index, opening, filters, 1)
        firsts: dict[str, Hit] = {}
        for hit in filter(is_alike, hits[:_CONSIDERED]):
            firsts.setdefault(hit.id, hit)
        if likeliest := list(firsts.values())[:_MOST]:
            from ..search.precedence import date_facts

            date_facts(context, likeliest)
        return likeliest

    hurried = context.hurried(_SECONDS)
    return with_index(hurried, run)


def _say_alike(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared >= max(2, _OF_THE_LONGER * max(len(one), len(other))) and likeness(one, other) >= _ALIKE
