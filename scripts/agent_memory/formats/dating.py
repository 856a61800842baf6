"""The day of a note that a person named. Whether 07-03-2026 is in March is judged from what is around it."""

from __future__ import annotations

import os
import re
from datetime import date
from functools import lru_cache

from ..store import files
from ..store.layout import Store
from ..text import clock, spelled_dates
from ..text.spelled_dates import Spelled

_CONFLICT = r"\.sync-conflict-[\d-]+|\([^()]*(?i:conflict)[^()]*\)"  # A sync client adds the day of its copy.
_NEAR = 14  # Days. Two readings are at least 27 apart.
_CACHED_FOLDERS = 64
_EARLIEST, _LATEST = 86_400, 4e9  # Modification times that every system can turn into a date.


def modified_on(path: str) -> date:
    return date.fromtimestamp(min(max(os.path.getmtime(path), _EARLIEST), _LATEST))


def day_of(store: Store, file: str, stated: str = "") -> date | None:
    """By its path, else by the date that its front matter states, else by a month or week in its path."""
    name = re.sub(_CONFLICT, "", file) if "onflict" in file else file
    if source := store.source_of(file):  # The folders above a source say nothing of its notes.
        name = name[source.name.rfind("/") + 1 :]
    in_front = spelled_dates.find(stated)
    for text in (name.rpartition("/")[2], name):
        if (in_name := spelled_dates.find(text)).days:
            if len(in_name.days) == 1:
                return in_name.days[0]
            if in_front.sure and in_front.sure in in_name.days:
                return in_front.sure
            return _judged(in_name, store.path(file), text.count("/", in_name.end)) or in_front.sure
    if len(in_front.days) > 1:
        return _judged(in_front, store.path(file), 0)
    return in_front.sure or clock.find_period(name) or spelled_dates.find_month(name)


def names_a_period(file: str, day: date) -> bool:
    """Whether a file has its day only as the first of a month or week."""
    return not spelled_dates.find(file).days and day in (clock.find_period(file), spelled_dates.find_month(file))


def _judged(spelled: Spelled, path: str, levels_up: int) -> date | None:
    """By the order that its neighbours show, by being near their days or its own last change, or not at all."""
    folder = os.path.dirname(path)
    for _ in range(levels_up):
        folder = os.path.dirname(folder)
    orders, days = _neighbours(folder, os.stat(folder).st_mtime_ns)
    if len(orders) == 1:
        return spelled.days[min(orders)]
    if spelled.dotted and not orders:
        return spelled.sure
    for known in (days, {modified_on(path).toordinal()}):
        near = [day for day in spelled.days if not known.isdisjoint(_around(day))]
        if len(near) == 1:
            return near[0]
    return None


def _around(day: date) -> range:
    return range(day.toordinal() - _NEAR, day.toordinal() + _NEAR + 1)


@lru_cache(maxsize=_CACHED_FOLDERS)
def _neighbours(folder: str, _version: int) -> tuple[set[int], set[int]]:
    """The orders and the days of the names that have one reading."""
    plain = [one for one in map(spelled_dates.find, files.names_in(folder)) if len(one.days) == 1]
    return {one.order for one in plain if one.order is not None}, {one.days[0].toordinal() for one in plain}
