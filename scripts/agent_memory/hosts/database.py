"""Reading a host's SQLite database, and leaving no trace beside it."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from ..errors import Failure
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any, Iterator


def query(path: str, statement: str, *parameters: object) -> Iterator[Any]:
    """Even a reader makes files beside a database that nobody has open, unless it is told that nobody will write."""
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?{mode}", uri=True)) as database:
            database.row_factory = sqlite3.Row
            yield from database.execute(statement, parameters)
    except sqlite3.Error as error:
        raise Failure(
            f"cannot read {path} ({error}); unless it is damaged, try a later Python or agent-memory"
        ) from None
