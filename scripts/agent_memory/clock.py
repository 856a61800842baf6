"""Local time, which MEMORY_NOW overrides, and dates as people write them."""

from __future__ import annotations

import os
import re
from datetime import date, datetime, timedelta, timezone

from .errors import Failure

_DAY = r"(?<!\d)((?:19|20)\d\d)(?:[-_./年](\d\d?)[-_./月](\d\d?)(?!\d)|(\d\d)(\d\d)(?:\d{4}|\d{6})?(?!\d))"
_PERIOD = r"(?<!\d)((?:19|20)\d\d)-(?:[Ww](\d\d)|(\d\d))(?![\d-])"
_SECOND = 1 / 3600  # In hours.
_AGE_IN_DAYS_FROM = 48  # Hours.


def now() -> datetime:
    fixed = os.environ.get("MEMORY_NOW", "").strip()
    if not fixed:
        return datetime.now().astimezone()
    moment = parse_time(fixed)
    if moment is None:
        raise Failure(f"MEMORY_NOW is {fixed!r}; set an ISO time such as 2026-03-02T09:15, or unset it")
    return moment


def today() -> date:
    return now().date()


def parse_time(text: str) -> datetime | None:
    """An ISO time, in the local zone. One that names no zone is local already."""
    try:
        return datetime.fromisoformat(text.strip().upper().replace("Z", "+00:00")).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def stamp(moment: datetime | None = None) -> str:
    """A time, by default now, in UTC as the classic files write it. Stamps sort as text."""
    return (moment or now()).astimezone(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def just_after(earlier: str) -> str:
    """The next stamp there is."""
    moment = parse_time(earlier)
    return stamp(moment + timedelta(milliseconds=1) if moment else None)


def hours_between(earlier: str, later: str) -> float:
    then, until = parse_time(earlier), parse_time(later)
    return max(0.0, (until - then).total_seconds() / 3600) if then and until else float("inf")


def hours_since(moment: str) -> float:
    return hours_between(moment, stamp())


def age(moment: str) -> str:
    hours = hours_since(moment) + _SECOND  # A stamp can lie some milliseconds ahead, to keep its order.
    if hours == float("inf"):
        return "at an unknown time"
    if hours < 1:
        return f"{int(hours * 60)} min ago"
    if hours < _AGE_IN_DAYS_FROM:
        return f"{int(hours)} h ago"
    return f"{int(hours / 24)} days ago"


def monday_of(day: date) -> date:
    return date.fromordinal(day.toordinal() - day.weekday())


def week_of(day: date) -> str:
    year, week, _ = day.isocalendar()
    return f"{year}-W{week:02d}"


def find_day(text: str) -> date | None:
    """The last year-first date in a path or heading."""
    for year, month, day, packed_month, packed_day in reversed(re.findall(_DAY, text)):
        try:
            return date(int(year), int(month or packed_month), int(day or packed_day))
        except ValueError:
            continue
    return None


def find_period(text: str) -> date | None:
    """The first day of a month (2026-03) or ISO week (2026-W10) named in the text."""
    for year, week, month in re.findall(_PERIOD, text):
        try:
            return date.fromisocalendar(int(year), int(week), 1) if week else date(int(year), int(month), 1)
        except ValueError:
            continue
    return None


def parse_day(text: str) -> date:
    """A date that the user typed."""
    days_back = {"today": 0, "yesterday": 1}.get(text.strip().lower())
    if days_back is not None:
        return date.fromordinal(today().toordinal() - days_back)
    day = find_day(text)
    if day is None:
        raise Failure(f"{text!r} is not a date; write it year first, such as 2026-03-02")
    return day
