"""The doctor's checks of which store is in use."""

from __future__ import annotations

import os

from ..store import workspace
from ..store.memory import Memory
from ..value import TYPE_CHECKING
from .findings import Finding

if TYPE_CHECKING:
    from typing import Iterator


def check_store(memory: Memory) -> Iterator[Finding]:
    store = memory.store
    if not store.exists():
        remedy = "save with `after-task`, or `install` the hooks"
        yield Finding("INFO", "store", f"nothing is saved yet; the store will be {store.root}", remedy)
        return
    yield Finding("OK", "store", f"the store is {store.root}")
    for other in workspace.stores_in(store.workspace)[1:]:
        remedy = "bring it in with `migrate`, then remove it"
        yield Finding("WARNING", "store", f"a second store, {other}, is not searched", remedy)
    if not os.access(store.root, os.W_OK):
        yield Finding("WARNING", "store", "the store is read-only, so nothing new is saved", "fix its permissions")
    for problem in memory.settings.problems:
        yield Finding("WARNING", "settings", problem, "correct it with `settings NAME VALUE`")
