"""A new name in a folder can settle whether 07-03-2026 beside it is in March."""

from __future__ import annotations

from ..store.layout import Store, role_of
from .index import Index, join_path

_DAY_MONTH_YEAR = "*[0-9][-_. ][0-9]*[-_. ][12][09][0-9][0-9]*"
_NOTES = "SELECT folder, name, day * dated FROM files WHERE role = 'note'"
_NAMED_SO = f"{_NOTES} AND folder = ?1 AND name GLOB ?2"
_IN_FOLDERS_NAMED_SO = f"{_NOTES} AND folder IN (SELECT path FROM folders WHERE path GLOB ?1)"


def misdated(store: Store, index: Index, new_files: set[str]) -> list[str]:
    """The notes whose path now gives another day than the index has."""
    dated = [file for file in new_files if role_of(file) in ("note", "log") and ("20" in file or "19" in file)]
    rows = list(index.rows(_IN_FOLDERS_NAMED_SO, (_DAY_MONTH_YEAR,), str, str, int)) if dated else []
    for folder in {file.rpartition("/")[0] for file in dated}:
        rows += index.rows(_NAMED_SO, (folder, _DAY_MONTH_YEAR), str, str, int)
    known = {join_path(folder, name): day for folder, name, day in rows}
    return [file for file, day in known.items() if _day_now(store, file) != day]


def _day_now(store: Store, file: str) -> int:
    from .dating import day_of  # Most stores have no such name.

    try:
        day = day_of(store, file)
    except OSError:
        return 0
    return day.toordinal() if day else 0
