"""Search: the best passage of each file, or with no query the latest notes."""

from __future__ import annotations

from ..formats.document import WRITTEN_ROLES
from ..search.cache import with_index
from ..search.find import Filters, find, latest
from ..search.index import Index
from ..search.query import Query, check_length
from ..search.ranking import Hit
from ..search.visibility import Visibility
from ..store.memory import Memory
from ..text.terms import terms
from ..value import replace
from . import fact_dates, precedence, staleness
from .exchanges import Exchanges
from .surroundings import Surroundings

_SPARE = 7  # Hits that may take the place of a stale one.


def search(memory: Memory, text: str, filters: Filters, top: int) -> list[Hit]:
    check_length(text)

    def run(index: Index) -> list[Hit]:
        query, hits = find(memory, index, text, filters, top)
        best: dict[str, Hit] = {}
        for hit in hits:
            # A passage that only stands beside the words asked for is context, not a result.
            if hit.matched or not hit.nearby:
                best.setdefault(hit.document.file, hit)
        around = Surroundings(memory)
        ordered = precedence.in_order(around, query, precedence.contenders(list(best.values()), top + _SPARE))
        shown = [_most_telling(_latest_in_file(around, query, hit, hits), hits) for hit in ordered[:top]]
        return _with_other_halves(around, index, shown, hits)

    return with_index(memory, run)


def _latest_in_file(around: Surroundings, query: Query, best: Hit, hits: list[Hit]) -> Hit:
    """A log or a page of dated sections may hold both a claim and the later word on it."""
    own = [hit for hit in hits if hit.document.file == best.document.file and hit.matched][:_SPARE]
    if len(own) < 2 or best.document.role not in WRITTEN_ROLES or best.document.id:
        return best
    first = precedence.in_order(around, query, [replace(hit) for hit in own])[0]
    return replace(best, passage=first.passage, day=first.day, matched=first.matched)


def _most_telling(best: Hit, hits: list[Hit]) -> Hit:
    """Where only the title matches, every passage under it does; the first says the most."""
    if not best.matched or not best.matched.isdisjoint(terms(best.passage.text)):
        return best
    alike = [hit.passage for hit in hits if hit.document.file == best.document.file and hit.matched >= best.matched]
    return replace(best, passage=min(alike, key=lambda passage: passage.line))


def newest(memory: Memory, filters: Filters, top: int) -> list[Hit]:
    """What only repeats other files is left out, unless its kind is asked for."""

    def run(index: Index) -> list[Hit]:
        roles = None if filters.kinds else (*WRITTEN_ROLES, "session")
        hits = latest(memory, index, replace(filters, roles=roles), top)
        fact_dates.correct(memory, hits)
        hits.sort(key=lambda hit: -hit.day)
        around = Surroundings(memory)
        staleness.mark(around, hits)
        return _with_other_halves(around, index, hits, [])

    return with_index(memory, run, thorough=True)


def _with_other_halves(around: Surroundings, index: Index, shown: list[Hit], found: list[Hit]) -> list[Hit]:
    if of_turns := [hit for hit in shown if hit.document.role == "session"]:
        exchanges = Exchanges(around, index, Visibility(around.memory, index), found)
        for hit in of_turns:
            hit.beside = [each.passage for each in exchanges.of(hit) if each.passage.line != hit.passage.line]
    return shown
