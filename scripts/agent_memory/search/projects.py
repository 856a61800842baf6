"""Reaching into other projects' stores. Only a request does, never automatic recall."""

from __future__ import annotations

import os
import re
import sqlite3

from ..errors import Failure, explain
from ..store.context import Context
from ..store.layout import is_global
from ..value import TYPE_CHECKING, replace
from . import cache

if TYPE_CHECKING:
    from typing import Callable

    from ..cli.commands import Reply
    from ..store.layout import Store
    from .ranking import Hit
    from .results import Results


def in_each_project(
    context: Context, job: Callable[[Context], None], only_indexed: bool = False
) -> list[tuple[Store, str]]:
    """The caller's own first. Returns the stores in which it failed, with the reason."""
    from ..store import projects

    here = os.path.realpath(context.store.root)
    stores = (each for each in projects.all_stores() if not only_indexed or os.path.exists(cache.path_of(each)))
    failed = []
    for store in (context.store, *(each for each in stores if os.path.realpath(each.root) != here)):
        try:
            job(context if store is context.store else context.in_store(store))
        except (Failure, OSError, sqlite3.Error) as error:
            failed.append((store, explain(error)))
    return failed


def search(context: Context, find: Callable[[Context], Results]) -> tuple[Results, dict[str, str]]:
    """Each hit under its whole path. Also the project's folder for each path; a global one has none."""
    found: dict[tuple[str, int], Hit] = {}
    folders: dict[str, str] = {}
    answered: list[Results] = []

    def gather(project: Context) -> None:
        results = find(project)
        for hit in results.hits:
            path = project.store.path(hit.document.file)
            folders.setdefault(path, "" if is_global(hit.document.file) else project.store.folder)
            found.setdefault((path, hit.passage.line), _under_its_path(project, hit))
        answered.append(results)
        for problem in project.settings.problems if project is not context else ():
            context.warn(problem if problem in context.warnings else f"in {project.store.folder}, {problem}")

    failed = in_each_project(context, gather)
    if not answered:  # The question is at fault, or the one store that there is.
        raise Failure(failed[0][1])
    for store, why in failed:
        context.warn(f"skipped the project {store.folder}: {why}")
    # A word's weight differs between stores, so the number of terms found goes first.
    hits = sorted(found.values(), key=lambda hit: (-len(hit.nearby), -hit.combined * hit.fit))
    unmatched = [word for word in answered[0].unmatched if all(word in each.unmatched for each in answered)]
    return replace(answered[0], hits=hits, unmatched=unmatched), folders


def _under_its_path(project: Context, hit: Hit) -> Hit:
    document = replace(hit.document, file=project.store.path(hit.document.file))
    others, later = ([_under_its_path(project, each) for each in hits] for hits in (hit.others, hit.later))
    return replace(hit, document=document, others=others, later=later)


def elsewhere(context: Context, reference: str, show: Callable[[Context], Reply]) -> Reply | None:
    """From the other project that has it, if it is a whole path or a whole id, as `search` cites those.

    The start of an id could be anything's. An id may also be just out of date, so no store is indexed for one.
    """
    is_an_id = bool(re.fullmatch("[0-9a-f]{12}", reference))
    shown: list[Reply] = []

    def look(project: Context) -> None:
        if project is not context and not shown and (is_an_id or _holds(project.store, reference)):
            shown.append(show(replace(project, warnings=[])))

    if context.leaves_project and (is_an_id or os.path.isabs(reference)):
        in_each_project(context, look, only_indexed=is_an_id)
    return next(iter(shown), None)


def _holds(store: Store, place: str) -> bool:
    name = store.relative(re.sub(r":[\d-]+$", "", place))
    return not is_global(name) and (not name.startswith("../") or name == store.outside_file())
