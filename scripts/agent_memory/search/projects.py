"""Reaching into other projects' stores. Only a request does, never automatic recall."""

from __future__ import annotations

import os
import sqlite3

from ..errors import Failure, explain
from ..store.context import Context
from ..store.layout import is_global
from ..value import TYPE_CHECKING, replace
from . import lookup

if TYPE_CHECKING:
    from typing import Callable

    from ..store.layout import Store
    from .ranking import Hit


def in_each_project(context: Context, job: Callable[[Context], None]) -> list[tuple[Store, str]]:
    """The caller's own first. Returns the stores in which it failed, with the reason."""
    from ..store import projects

    here = os.path.realpath(context.store.root)
    failed = []
    for store in (context.store, *(each for each in projects.all_stores() if os.path.realpath(each.root) != here)):
        try:
            job(context if store is context.store else context.in_store(store))
        except (Failure, OSError, sqlite3.Error) as error:
            failed.append((store, explain(error)))
    return failed


def search(context: Context, find: Callable[[Context], list[Hit]]) -> list[tuple[str, Hit]]:
    """Each hit under its whole path, with its project's folder; a global one has none."""
    found: dict[tuple[str, int], tuple[str, Hit]] = {}
    answered: list[Context] = []

    def gather(project: Context) -> None:
        for hit in find(project):
            path = project.store.path(hit.document.file)
            folder = "" if is_global(hit.document.file) else project.store.folder
            cited = replace(hit, document=replace(hit.document, file=path))
            found.setdefault((path, hit.passage.line), (folder, cited))
        answered.append(project)
        for problem in project.settings.problems if project is not context else ():
            context.warn(problem if problem in context.warnings else f"in {project.store.folder}, {problem}")

    failed = in_each_project(context, gather)
    if not answered:  # The question is at fault, or the one store that there is.
        raise Failure(failed[0][1])
    for store, why in failed:
        context.warn(f"skipped the project {store.folder}: {why}")
    # Each store scores its own best hit alike, however poor, so the number of terms found goes first.
    return sorted(found.values(), key=lambda pair: (-len(pair[1].nearby), -pair[1].combined))


def show(context: Context, reference: str) -> lookup.Shown:
    """A whole path, as `search` cites it for another project, is opened in that project."""
    try:
        return lookup.show(context, reference)
    except Failure:
        if not (context.leaves_project and os.path.isabs(reference)):
            raise
        shown: list[lookup.Shown] = []

        def look(project: Context) -> None:
            store, path = project.store, reference.rstrip("0123456789").rstrip(":")
            name = store.relative(path)
            if not (shown or is_global(name)) and (not name.startswith("../") or name == store.outside_file()):
                shown.append(lookup.show(project, reference))
                shown[0].item.document.file = path

        in_each_project(context, look)
        if not shown:
            raise
        return shown[0]
