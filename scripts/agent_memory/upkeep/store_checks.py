"""The doctor's checks of which store is in use."""

from __future__ import annotations

import os

from ..store import folders, git, ownership, projects, strays
from ..store.layout import CURATED, FORMAT_FILE, is_global
from ..store.memory import Memory
from ..value import TYPE_CHECKING
from .findings import Finding, some_of

if TYPE_CHECKING:
    from typing import Iterator


def check_store(memory: Memory) -> Iterator[Finding]:
    store = memory.store
    if store.exists():
        yield Finding("OK", "store", f"the store is {store.root}")
    else:
        remedy = "save with `after-task`, or `import` past sessions"
        yield Finding("INFO", "store", f"nothing is saved yet; the store will be {store.root}", remedy)
    in_a_repository = git.find_checkout(store.workspace) and not projects.at_home(store.workspace)
    for stray in strays.find(store):
        risk = ", which brings its conversations into the repository's folder" if in_a_repository else ""
        yield Finding("WARNING" if stray.command else "INFO", "store", stray.message, stray.remedy + risk)
    if lost := [each.root for each in projects.every() if os.path.isdir(each.root) and not os.path.isdir(each.path)]:
        remedy = "run `merge STORE` in the project that one belongs to, or delete it"
        yield Finding("INFO", "store", f"stores whose project's folder is gone: {some_of(lost)}", remedy)
    usual = [os.path.join(store.folder, CURATED), *folders.candidates(store.folder)]
    if links := sorted(set(filter(None, map(ownership.foreign_link, usual)))):
        message = f"links that came with git and lead out of the project are not followed: {some_of(links)}"
        yield Finding("INFO", "store", message, "if one is yours, run `git rm --cached` on it")
    if in_place := sorted(source.name for source in store.sources() if not is_global(source.name)):
        yield Finding("OK", "store", f"searched in place, and never written to: {some_of(in_place)}")
    if personal := [source.name for source in store.sources() if is_global(source.name)]:
        yield Finding("OK", "store", f"global, and searched in every project: {some_of(personal)}")
    for unsearched in store.source_problems:
        cause, _, remedy = str(unsearched).rpartition("; ")
        yield Finding("WARNING", "sources", cause, remedy)
    if store.older_branch():
        message = f"{FORMAT_FILE} is gone, as on a branch older than the store, where its committed files are too"
        yield Finding("INFO", "store", message, "switch back, or set it up on this branch with `install --here`")
    if store.exists() and not os.access(store.root, os.W_OK):
        yield Finding("WARNING", "store", "the store is read-only, so nothing new is saved", "fix its permissions")
    if not memory.settings.on("active"):
        yield Finding("INFO", "settings", "active is false, so the hooks do nothing here", "`settings active true`")
    for problem in memory.settings.problems:
        yield Finding("WARNING", "settings", problem, "edit config.json, or use `settings NAME VALUE`")
