"""A whole date as people spell it in a file's name or a heading: 5 Mar 2026, March 5th, 2026, 07.03.2026."""

from __future__ import annotations

import re
from datetime import date

from ..value import value
from . import clock
from .scripts import folded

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


def find(text: str) -> Spelled:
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
