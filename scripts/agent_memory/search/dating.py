"""The day of a note, from a date in its name or a heading: 5 Mar 2026, March 5th, 2026, 07.03.2026."""

from __future__ import annotations

import os
import re
from datetime import date
from functools import lru_cache

from .. import clock
from ..store import files
from ..store.layout import Store
from ..value import value
from .terms import folded

# English, German, French, Spanish, Portuguese, Italian, Dutch and Russian.
_NAMES = (
    "jan january januar janvier enero janeiro gennaio januari января",
    "feb february februar février febrero fevereiro febbraio februari февраля",
    "mar march märz mars marzo março maart марта",
    "apr april avril abril aprile апреля",
    "may mai mayo maio maggio mei мая",
    "jun june juni juin junio junho giugno июня",
    "jul july juli juillet julio julho luglio июля",
    "aug august août agosto augustus августа",
    "sep sept september septembre septiembre setembro settembre сентября",
    "oct okt october oktober octobre octubre outubro ottobre октября",
    "nov november novembre noviembre novembro ноября",
    "dec dez december dezember décembre diciembre dezembro dicembre декабря",
)
_MONTHS = {name: number for number, names in enumerate(_NAMES, 1) for name in names.split()}
_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)(?!\d)"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er)?"
_NAME = r"(?<![^\W\d_])(?P<month>[^\W\d_]{3,10})(?![^\W\d_])"
_GAP = r"(?:[-_.,/ ]{0,3}| of | de )"
_PLAINLY_ISO = r"(?<![\d-])(?:19|20)\d\d-\d\d-\d\d"  # After a hyphen, the year may end another date.
_NOT_YEAR_FIRST = r"(?![-_.]\d\d[-_.]\d\d(?!\d))"
_IN_DIGITS = (
    r"(?<![\da-z])(?P<day>\d\d?)(?P<gap>[-_./ ])(?P<month>\d\d?)(?P=gap)" + _YEAR + _NOT_YEAR_FIRST,
    r"(?<!\d)(?P<day>\d\d)(?P<gap>[-_./ ])(?P<month>\d\d)(?P=gap)" + _YEAR,  # A time may follow: 07-03-2026_11-20.
)
_WITH_A_NAME = (
    _DAY + _GAP + _NAME + _GAP + _YEAR,
    _NAME + _GAP + _DAY + _GAP + _YEAR,
    _YEAR + _GAP + _NAME + _GAP + _DAY,
)
_SPACED = _YEAR + r"(?: (?=\d\d \d\d)|[年년] ?)(?P<month>\d\d?)(?: |[月월] ?)(?P<day>\d\d?)(?!\d)"

_CONFLICT = r"\.sync-conflict-[\d-]+|\([^()]*(?i:conflict)[^()]*\)"  # A sync client adds the day of its copy.
_NEAR = 14  # Days. Two readings are at least 27 apart.
_CACHED_FOLDERS = 64
_EARLIEST, _LATEST = 86_400, 4e9  # Modification times that every system can turn into a date.


@value
class Spelled:
    days: list[date]  # Two where the day and the month could be swapped, with the day-first reading first.
    end: int = 0  # Where it ends in the text.
    order: int | None = None  # For digits that only one order fits: 0 if the day is first, 1 if the month is.
    dotted: bool = False

    @property
    def sure(self) -> date | None:
        """Going by the spelling alone. Nearly everyone who writes dots puts the day first."""
        return self.days[0] if len(self.days) == 1 or self.dotted else None


def find_date(text: str) -> Spelled:
    """It has no days if the text has no date."""
    if "20" not in text and "19" not in text:
        return Spelled([])
    if re.search(_PLAINLY_ISO, text):
        return _year_first(text)
    text = folded(text)
    for found in (found for form in _IN_DIGITS for found in re.finditer(form, text)):
        year, first, second = int(found["year"]), int(found["day"]), int(found["month"])
        readings = [_date(year, second, first), _date(year, first, second)]
        if days := list(dict.fromkeys(filter(None, readings))):
            order = None if all(readings) else readings.index(days[0])
            return Spelled(days, found.end(), order, found["gap"] == ".")
    for found in (found for form in _WITH_A_NAME for found in re.finditer(form, text)):
        if day := _date(int(found["year"]), _MONTHS.get(found["month"], 0), int(found["day"])):
            return Spelled([day], found.end())
    return _year_first(text)


def _year_first(text: str) -> Spelled:
    day = clock.find_day(text)
    if day is None and (found := re.search(_SPACED, text)):
        day = _date(int(found["year"]), int(found["month"]), int(found["day"]))
    return Spelled([day] if day else [])


def find_month(text: str) -> date | None:
    """The first day of a month that is named with its year."""
    found = re.finditer(_NAME + _GAP + _YEAR, folded(text)) if "20" in text or "19" in text else ()
    return next(filter(None, (_date(int(one["year"]), _MONTHS.get(one["month"], 0), 1) for one in found)), None)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def modified_on(path: str) -> date:
    return date.fromtimestamp(min(max(os.path.getmtime(path), _EARLIEST), _LATEST))


def day_of(store: Store, file: str, stated: str = "") -> date | None:
    """By its path, else by the date that its front matter states, else by a month or week in its path."""
    name = re.sub(_CONFLICT, "", file) if "onflict" in file else file
    if source := store.source_of(file):  # The folders above a source say nothing of its notes.
        name = name[source.name.rfind("/") + 1 :]
    in_front = find_date(stated)
    for text in (name.rpartition("/")[2], name):
        if (in_name := find_date(text)).days:
            if len(in_name.days) == 1:
                return in_name.days[0]
            if in_front.sure and in_front.sure in in_name.days:
                return in_front.sure
            return _judged(in_name, store.path(file), text.count("/", in_name.end)) or in_front.sure
    if len(in_front.days) > 1:
        return _judged(in_front, store.path(file), 0)
    return in_front.sure or clock.find_period(name) or find_month(name)


def names_a_period(file: str, day: date) -> bool:
    """Whether a file has its day only as the first of a month or week."""
    return not find_date(file).days and day in (clock.find_period(file), find_month(file))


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
    plain = [one for one in map(find_date, files.names_in(folder)) if len(one.days) == 1]
    return {one.order for one in plain if one.order is not None}, {one.days[0].toordinal() for one in plain}
