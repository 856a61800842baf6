"""Indexing on a second core while many files are being written."""

from __future__ import annotations

import os
import select
from contextlib import contextmanager

from ..store.memory import Memory
from ..value import TYPE_CHECKING, replace
from .cache import with_index
from .index import Index

if TYPE_CHECKING:
    from typing import Iterator

_PAUSE = 0.3  # Seconds between two looks at the store.


@contextmanager
def indexing(memory: Memory, wanted: bool) -> Iterator[None]:
    """It only gains time: whatever it leaves undone or fails at, the next use of the index does, and reports."""
    if not (wanted and hasattr(os, "fork") and (os.cpu_count() or 1) > 1):
        yield
        return
    ended, running = os.pipe()  # The child sees this close, even if we are killed.
    if not (child := os.fork()):
        try:
            os.close(running)
            while not select.select([ended], [], [], _PAUSE)[0]:
                if memory.store.exists():
                    with_index(replace(memory, progress=None), Index.totals)
        finally:
            os._exit(0)
    os.close(ended)
    try:
        yield
    finally:
        os.close(running)
        os.waitpid(child, 0)
