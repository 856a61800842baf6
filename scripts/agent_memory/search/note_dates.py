"""The day of a note, from a date in its name or a heading: 5 Mar 2026, March 5th, 2026, 07.03.2026."""

from __future__ import annotations

import os
import re
from datetime import date

from .. import clock
from ..store.layout import SYNC_CONFLICT, Store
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


_EARLIEST, _LATEST = 86_400, 4e9  # Modification times that every system can turn into a date.


@value
class Spelled:
    days: list[date]  # Two where the day and the month could be swapped, with the day-first reading first.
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
            return Spelled(days, found["gap"] == ".")
    for found in (found for form in _WITH_A_NAME for found in re.finditer(form, text)):
        if day := _date(int(found["year"]), _MONTHS.get(found["month"], 0), int(found["day"])):
            return Spelled([day])
    return _year_first(text)


def _year_first(text: str) -> Spelled:
    day = clock.find_day(text)
    if day is None and (found := re.search(_SPACED, text)):
        day = _date(int(found["year"]), int(found["month"]), int(found["day"]))
    return Spelled([day] if day else [])


def _find_month(text: str) -> date | None:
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
    name, in_front = _own_path(store, file), find_date(stated)
    in_name = _in_path(name)
    if in_front.sure in in_name.days:
        return in_front.sure
    if in_name.days or in_front.days:
        return in_name.sure or in_front.sure
    return clock.find_period(name) or _find_month(name)


def is_ambiguous(store: Store, file: str, stated: str) -> bool:
    """Whether it has no day only because 07-03-2026 may be in March or in July."""
    return bool(_in_path(_own_path(store, file)).days or find_date(stated).days) and not day_of(store, file, stated)


def _own_path(store: Store, file: str) -> str:
    name = re.sub(SYNC_CONFLICT, "", file) if "onflict" in file else file  # It has the day of the copy.
    source = store.source_of(file)  # The folders above a source say nothing of its notes.
    return name[source.name.rfind("/") + 1 :] if source else name


def _in_path(name: str) -> Spelled:
    in_last = find_date(name.rpartition("/")[2])
    return in_last if in_last.days else find_date(name)


def names_a_period(file: str, day: date) -> bool:
    """Whether a file has its day only as the first of a month or week."""
    return not find_date(file).days and day in (clock.find_period(file), _find_month(file))
