"""What `search` lists: the best notes and turns, the latest ones, or what there is about one file."""

from __future__ import annotations

import os
import re

from ..errors import Failure
from ..recall import staleness
from ..recall.staleness import Surroundings
from ..store import files
from ..store.context import Context
from ..value import replace, value
from . import precedence
from .cache import overlooked, with_index
from .document import TOOL, WRITTEN_ROLES, Document, Passage
from .endings import Endings
from .find import GOOD, Filters, catch_up, find, latest, unmatched
from .index import Index
from .question import check_length, share_of_request
from .ranking import Hit, Query
from .terms import terms, terms_of_word, words

_SPARE = 7  # Hits that may take the place of a stale one.
_RIVALS = 3  # That are ranked beyond those asked for, however long they are.
_FLOOR = 0.5  # Of the best score. A weaker passage is printed only as the best of its note or turn.


@value
class Results:
    hits: list[Hit]  # The best one of each note or turn.
    unmatched: list[str] = []  # Words of the question.


def search(context: Context, text: str, filters: Filters, top: int) -> Results:
    check_length(text)

    def run(index: Index) -> Results:
        found = answer(index)
        changed = overlooked(context, index) if found.unmatched or not found.hits else None
        return answer(index) if changed and catch_up(context, index, changed) else found

    def answer(index: Index) -> Results:
        query, hits = find(context, index, text, filters, top + (_SPARE if filters.newest else _RIVALS))
        best: dict[tuple[str, int], Hit] = {}
        for hit in hits:
            # A passage that only stands beside the words asked for is context, not a result.
            if hit.matched or not hit.nearby:
                best.setdefault(hit.source, hit)
        around = Surroundings(context)
        if filters.newest:
            ordered = _good_by_time(context, query, list(best.values()))[:top]
            staleness.mark(around, ordered)
        else:
            ordered = precedence.in_order(around, query, precedence.contenders(list(best.values()), top + _SPARE))
        shown = [_most_telling(_latest_in_file(around, query, hit, hits), hits) for hit in ordered[:top]]
        missing = unmatched(context, index, query, filters, hits)
        fit = max(map(share_of_request(query, index, missing), shown), default=0.0)
        endings = _endings(context, index, filters, query.weights)
        for hit in shown:
            hit.others = _others(context, hit, hits)
            hit.fit = 1.0 if query.days and not fit else fit  # It may ask for nothing but a day.
            endings.mark(hit)
        said = {word: terms_of_word(word) for word in words(text)}
        return Results(shown, [word for word, own in said.items() if own and missing.issuperset(own)])

    return with_index(context, run)


def _endings(context: Context, index: Index, filters: Filters, weights: dict[str, float]) -> Endings:
    """A later turn is told of, whatever its day, and whether or not it names the file that was asked for."""
    return Endings(context, index, Filters(shared=filters.shared, speakers=filters.speakers), weights)


def _good_by_time(context: Context, query: Query, hits: list[Hit]) -> list[Hit]:
    most = max((query.held(hit.nearby) for hit in hits), default=0.0)
    good = [hit for hit in hits if query.held(hit.nearby) >= GOOD * most]
    precedence.date_facts(context, good)
    return sorted(good, key=lambda hit: hit.when, reverse=True)


def _others(context: Context, best: Hit, hits: list[Hit]) -> list[Hit]:
    """They are printed under its date, so they must share it. Other captured text has a ground for each line."""
    if not (best.passage.turn or best.document.role in WRITTEN_ROLES):
        return []
    others = [hit for hit in hits if hit.source == best.source and hit.passage is not best.passage]
    others = [hit for hit in others if hit.bm25 >= _FLOOR]
    precedence.date_facts(context, others)
    return [replace(hit, stale=best.stale) for hit in others if hit.day == best.day]


def _latest_in_file(around: Surroundings, query: Query, best: Hit, hits: list[Hit]) -> Hit:
    """A log or a page of dated sections may hold both a claim and the later word on it."""
    own = [hit for hit in hits if hit.document.file == best.document.file and hit.matched][:_SPARE]
    if len(own) < 2 or best.document.role not in WRITTEN_ROLES or best.document.id:
        return best
    first = precedence.in_order(around, query, [replace(hit) for hit in own])[0]
    return replace(best, passage=first.passage, chunk=first.chunk, day=first.day, matched=first.matched)


def _most_telling(best: Hit, hits: list[Hit]) -> Hit:
    """Where only the title matches, every passage under it does; the first says the most."""
    if best.passage.turn or not best.matched or not best.matched.isdisjoint(terms(best.passage.text)):
        return best
    alike = [hit for hit in hits if hit.source == best.source and hit.matched >= best.matched]
    first = min(alike, key=lambda hit: hit.passage.line)
    return replace(best, passage=first.passage, chunk=first.chunk)


def newest(context: Context, filters: Filters, top: int) -> Results:
    """What only repeats other files is left out, unless its kind is asked for."""

    def run(index: Index) -> Results:
        roles = None if filters.kinds else (*WRITTEN_ROLES, "session")
        hits = latest(context, index, replace(filters, roles=roles), top)
        precedence.date_facts(context, hits)
        hits.sort(key=lambda hit: -filters.recency(hit.day))
        staleness.mark(Surroundings(context), hits)
        return Results(list(map(_endings(context, index, filters, {}).mark, hits)))

    return with_index(context, run, thorough=True)


def about_file(context: Context, filters: Filters, typed: str, whole_turns: bool) -> Filters:
    """To the entries and passages that name it, by its path or by the end of that. It need not exist any more."""
    from ..sessions import log  # Other searches read no log.

    path = _from_the_top(context, typed)
    name = path.rpartition("/")[2]
    if not name.strip("."):
        raise Failure(f"--file {typed!r} names no file; give a path such as src/pay.py")
    mention = re.compile(rf"(?<![\w./-])((?:[\w.@\[\]~-]*/)*){re.escape(name)}(?![\w-]|\.\w)")
    around = Surroundings(context)

    def names_it(text: str) -> bool:
        folders = mention.findall(text.replace(os.sep, "/"))
        paths = ("/" + os.path.normpath(folder + name).replace(os.sep, "/") for folder in folders)
        return any(f"/{path}".endswith(other) or other.endswith(f"/{path}") for other in paths)

    def is_about_another(document: Document, passage: Passage) -> bool:
        if names_it(passage.text) or (passage.speaker != TOOL and names_it(passage.heading)):
            return False
        if whole_turns and document.id:
            return not names_it("\n".join(around.lines(document.file)))
        turn = around.turn(document.file, passage.line) if whole_turns else None
        return not (turn and names_it(" ".join(turn.paths(log.EDITED, log.READ))))

    return replace(filters, holding=name, skip=is_about_another)


def _from_the_top(context: Context, typed: str) -> str:
    path, top = os.path.normpath(os.path.join(context.cwd, os.path.expanduser(typed))), context.top()
    from_here = os.path.lexists(path) or os.path.isabs(typed) or typed.replace(os.sep, "/").startswith(("./", "../"))
    for spelling in (path, os.path.realpath(path)) if from_here else ():
        if files.is_below(spelling, top):
            return spelling[len(top) + 1 :].replace(os.sep, "/")
    return os.path.normpath(typed).replace(os.sep, "/").lstrip("/")
