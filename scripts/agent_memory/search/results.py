"""What `search` lists: the best passage of each file, the latest notes, or what there is about one file."""

from __future__ import annotations

import os
import re

from ..errors import Failure
from ..recall import staleness
from ..recall.staleness import Surroundings
from ..sessions import log
from ..store import files
from ..store.context import Context
from ..value import replace
from . import precedence
from .cache import with_index
from .document import TOOL, WRITTEN_ROLES, Document, Passage
from .find import Filters, find, latest
from .index import Index
from .quoting import Exchanges
from .ranking import Hit, Query, check_length
from .terms import terms
from .visibility import Visibility

_SPARE = 7  # Hits that may take the place of a stale one.


def search(context: Context, text: str, filters: Filters, top: int) -> list[Hit]:
    check_length(text)

    def run(index: Index) -> list[Hit]:
        query, hits = find(context, index, text, filters, top)
        best: dict[str, Hit] = {}
        for hit in hits:
            # A passage that only stands beside the words asked for is context, not a result.
            if hit.matched or not hit.nearby:
                best.setdefault(hit.document.file, hit)
        around = Surroundings(context)
        ordered = precedence.in_order(around, query, precedence.contenders(list(best.values()), top + _SPARE))
        shown = [_most_telling(_latest_in_file(around, query, hit, hits), hits) for hit in ordered[:top]]
        return _with_other_halves(around, index, shown, hits)

    return with_index(context, run)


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


def newest(context: Context, filters: Filters, top: int) -> list[Hit]:
    """What only repeats other files is left out, unless its kind is asked for."""

    def run(index: Index) -> list[Hit]:
        roles = None if filters.kinds else (*WRITTEN_ROLES, "session")
        hits = latest(context, index, replace(filters, roles=roles), top)
        precedence.date_facts(context, hits)
        hits.sort(key=lambda hit: -hit.day)
        around = Surroundings(context)
        staleness.mark(around, hits)
        return _with_other_halves(around, index, hits, [])

    return with_index(context, run, thorough=True)


def _with_other_halves(around: Surroundings, index: Index, shown: list[Hit], found: list[Hit]) -> list[Hit]:
    if of_turns := [hit for hit in shown if hit.document.role == "session"]:
        exchanges = Exchanges(around, index, Visibility(around.context, index), found)
        for hit in of_turns:
            # Its id stands for all that it prints, so that is of its own turn.
            turn = around.turn(hit.document.file, hit.passage.line)
            beside = (each.passage for each in exchanges.of(hit) if each.passage.line != hit.passage.line)
            hit.beside = [passage for passage in beside if not turn or passage.line >= turn.first]
    return shown


def about_file(context: Context, filters: Filters, typed: str, whole_turns: bool) -> Filters:
    """To the entries and passages that name it, by its path or by the end of that. It need not exist any more."""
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
