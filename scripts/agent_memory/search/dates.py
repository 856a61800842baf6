"""The days that a question points at: "last Tuesday", "in March", "3 weeks ago", "上周"."""

from __future__ import annotations

import re
from datetime import date
from itertools import takewhile

from .. import clock
from ..errors import Failure

_MONTHS = "january february march april may june july august september october november december".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_AMOUNTS = {**dict(zip(_NUMBERS, range(13))), "a": 1, "an": 1, "couple": 2, "few": 3, "several": 4}
_MONTH_NUMBERS = {word: number for number, name in enumerate(_MONTHS, 1) for word in (name, name[:3], name[:4])}
_UNITS = {"day": 1, "week": 7, "month": 30, "year": 365}
_CHINESE = {
    "前天": " 2 days ago ", "昨天": " yesterday ", "昨晚": " yesterday ", "今天": " today ", "上上周": " 2 weeks ago ",
    **{f"{week}{day}": f" {name} " for week in ("周", "星期") for day, name in zip("一二三四五六日", _WEEKDAYS)},
    "上周": " last week ", "上个星期": " last week ", "上星期": " last week ", "本周": " this week ",
    "这周": " this week ", "上个月": " last month ", "上月": " last month ", "这个月": " this month ",
    "本月": " this month ", "去年": " last year ", "今年": " this year ", "天前": " days ago ",
    "周前": " weeks ago ", "个月前": " months ago ", "年前": " years ago ",
}  # fmt: skip
_CHINESE_NUMBERS = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
_BEFORE_A_MONTH = ("in", "last", "this", "during", "since", "early", "late", "mid", "of", "from")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_BETWEEN_DAY_AND_MONTH = (*_ORDINAL_ENDINGS, "of", "on", "the")
_REACH = 3  # Words read on either side of the one in hand.
_DAYS_OF_A_MONTH = range(1, 32)
_YEARS_BESIDE_A_MONTH = range(1901, 2200)
_FIRST_BARE_YEAR = 1991  # With no month beside it, a smaller number is likelier an amount: "in 1500 ms".


def typed_days(text: str, today: date) -> tuple[int, int]:
    """A day, a range such as 2026-03-02..2026-03-09, a week, a month or a phrase, where nothing else can be meant."""
    first, dots, last = text.partition("..")
    if dots:
        start_day, end_day = typed_days(first, today)[0], typed_days(last, today)[1]
        if start_day > end_day:
            raise Failure(f"{text!r} is not a date range; put the earlier day first")
        return start_day, end_day
    if not clock.find_day(text) and (start := clock.find_period(text)):
        text = f"in {_MONTHS[start.month - 1]} {start.year}" if "w" not in text.lower() else ""
        return named_days(text, today) or (start.toordinal(), start.toordinal() + _UNITS["week"] - 1)
    days = named_days(f"in {text}" if text.isalnum() or text[:1].isalpha() else text, today)
    words = re.findall(r"[a-z]+|\d+(?::\d\d)*", in_english(text.lower()))
    if days and any(
        map(_MONTH_NUMBERS.get, words)
    ):  # A number beside a month must be the day or the year that was read.
        day = date.fromordinal(days[0])
        read = (day.year, day.day) if days[0] == days[1] else (day.year,)
        days = days if all(int(word) in read for word in words if word.isdecimal()) else None
    if not days:
        raise Failure(f'{text!r} is not a date; write it year first, such as 2026-03-02, or as "last week"')
    return days


def named_days(text: str, today: date) -> tuple[int, int] | None:
    """First and last day, as ordinals."""
    if ("20" in text or "19" in text) and (exact := clock.find_day(text)):
        return _one_day(exact.toordinal())
    words = re.findall(r"[a-z]+|\d{1,4}", in_english(text.lower()))
    padding = [""] * _REACH
    for read in (_calendar, _relative):
        for at, word in enumerate(words):
            before = words[max(0, at - _REACH) : at][::-1] + padding
            after = words[at + 1 : at + 1 + _REACH] + padding
            if span := read(before, word, after, today):
                return span
    return None


def may_name_a_day(word: str) -> bool:
    """Takes a lower-case word."""
    known = (*_WEEKDAYS, *_AMOUNTS, *_BEFORE_A_MONTH, "today", "yesterday", "weekend", "ago", "past")
    return word[0].isdigit() or word in known or word.rstrip("s") in _UNITS or word in _MONTH_NUMBERS


def _one_day(day: int) -> tuple[int, int]:
    return day, day


def in_english(text: str) -> str:
    if text.isascii():
        return text
    for phrase, english in _CHINESE.items():
        text = text.replace(phrase, english)
    for number, numeral in reversed(list(enumerate(_CHINESE_NUMBERS, 1))):
        for month in (f"{numeral}月", f"{number}月"):
            text = text.replace(month, f" in {_MONTHS[number - 1]} ")
        text = text.replace(f"{numeral} ", f" {number} ")
    return text.replace("两 ", " 2 ")


def _calendar(before: list[str], word: str, after: list[str], today: date) -> tuple[int, int] | None:
    """A month by name, with the day and year beside it. `before` runs backwards from the word."""
    month = _MONTH_NUMBERS.get(word)
    if not month:
        return None
    # "May" and "march" are other words too, so a month needs a cue.
    cued = before[0] in _BEFORE_A_MONTH or before[0] in _ORDINAL_ENDINGS
    if not (cued or before[0].isdecimal() or after[0].isdecimal()):
        return None
    numbers = [int(near) for near in (*before[:_REACH], *after[:_REACH]) if near.isdecimal()]
    latest_year = today.year - 1 if month > today.month else today.year
    year = next((number for number in numbers if number in _YEARS_BESIDE_A_MONTH), latest_year)
    first = date(year, month, 1).toordinal()
    next_month = date(year + 1, 1, 1) if month == len(_MONTHS) else date(year, month + 1, 1)
    # The day stands beside its month, unlike the number in "3 bugs in March".
    sides = (
        takewhile(lambda near: near.isdecimal() or near in _BETWEEN_DAY_AND_MONTH, each) for each in (before, after)
    )
    beside = [int(near) for side in sides for near in side if near.isdecimal()]
    if day := next((number for number in beside if number in _DAYS_OF_A_MONTH), 0):
        return _one_day(first + day - 1) if first + day <= next_month.toordinal() else None
    return first, next_month.toordinal() - 1


def _relative(before: list[str], word: str, after: list[str], today: date) -> tuple[int, int] | None:
    now = today.toordinal()
    if word == "today":
        return _one_day(now)
    if word == "yesterday":
        return _one_day(now - 1)
    if word in _WEEKDAYS and before[0] not in ("next", "every"):
        days_back = (today.weekday() - _WEEKDAYS.index(word)) % 7 or 7  # On a Monday, "Monday" is a week ago.
        return _one_day(now - days_back)
    if word == "weekend" and before[0] in ("last", "past"):
        monday = now - today.weekday()
        return monday - 2, monday - 1
    if before[0] == "in" and word.isdecimal() and _FIRST_BARE_YEAR <= int(word) <= today.year:
        return date(int(word), 1, 1).toordinal(), date(int(word), 12, 31).toordinal()
    unit = word.rstrip("s")
    return _in_units(before, unit, after, today) if unit in _UNITS else None


def _in_units(before: list[str], unit: str, after: list[str], today: date) -> tuple[int, int] | None:
    """Such as "3 weeks ago", "the past few days", "last month" and "this year"."""
    now = today.toordinal()
    length = _UNITS[unit]
    amount = before[1] if before[0] == "of" else before[0]
    count = int(amount) if amount.isdecimal() else _AMOUNTS.get(amount, 0)
    if count and after[0] == "ago":
        middle = now - count * length
        return max(1, middle - length // 2), max(1, middle + length // 2)
    if before[0] == "past" or before[:2] == ["last", "the"] or (count and before[1] in ("last", "past")):
        return max(1, now - (count or 1) * length), now
    start = _start_of(unit, today)
    if before[0] == "last":
        return _start_of(unit, date.fromordinal(start - 1)), start - 1
    if before[0] == "this":
        return start, now
    return None


def _start_of(unit: str, day: date) -> int:
    elapsed = {"day": 0, "week": day.weekday(), "month": day.day - 1, "year": day.timetuple().tm_yday - 1}
    return day.toordinal() - elapsed[unit]
