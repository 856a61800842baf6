"""The days that a question points at: "last Tuesday", "in March", "3 weeks ago", "上周"."""

from __future__ import annotations

import re
from datetime import date

from . import clock

_MONTHS = "january february march april may june july august september october november december".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_VAGUE = {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4}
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


def named_days(text: str, today: date) -> tuple[int, int] | None:
    """First and last day, as ordinals."""
    exact = clock.find_day(text) if "20" in text or "19" in text else None
    if exact:
        return exact.toordinal(), exact.toordinal()
    words = re.findall(r"[a-z]+|\d{1,4}", _in_english(text.lower()))
    for read in (_calendar, _relative):
        for at in range(len(words)):
            span = read(
                words[max(0, at - 3) : at][::-1] + [""] * 3, words[at], [*words[at + 1 : at + 4], "", ""], today
            )
            if span:
                return span
    return None


def _in_english(text: str) -> str:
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
    if len(word) < 3 or word[:3] not in "jan feb mar apr may jun jul aug sep oct nov dec":
        return None
    month = next((n for n, name in enumerate(_MONTHS, 1) if word in (name, name[:3], name[:4])), 0)
    near = [each for each in (*before[:3], *after[:3]) if each.isdecimal()]
    led = before[0] in ("in", "last", "this", "during", "since", "early", "late", "mid", "of", "from")
    if not month or not (led or before[0].isdecimal() or after[0].isdecimal() or before[0] in ("st", "nd", "rd", "th")):
        return None
    year = next((int(each) for each in near if 1900 < int(each) < 2200), today.year - (month > today.month))
    first = date(year, month, 1).toordinal()
    last = date(year + month // 12, month % 12 + 1, 1).toordinal() - 1
    day = next((int(each) for each in near if 1 <= int(each) <= 31), 0)
    return (first + day - 1, first + day - 1) if day else (first, last)


def _relative(before: list[str], word: str, after: list[str], today: date) -> tuple[int, int] | None:
    now = today.toordinal()
    if word in ("yesterday", "today"):
        return (now - (word == "yesterday"),) * 2
    if word in _WEEKDAYS and before[0] not in ("next", "every"):
        return (now - ((today.weekday() - _WEEKDAYS.index(word)) % 7 or 7),) * 2
    if word == "weekend" and before[0] in ("last", "past"):
        return now - today.weekday() - 2, now - today.weekday() - 1
    if before[0] == "in" and word.isdecimal() and 1990 < int(word) <= today.year:
        return date(int(word), 1, 1).toordinal(), date(int(word), 12, 31).toordinal()
    unit = _UNITS.get(word.rstrip("s"))
    if not unit:
        return None
    amount = before[1] if before[0] == "of" else before[0]
    count = int(amount) if amount.isdecimal() else _NUMBERS.index(amount) if amount in _NUMBERS else _VAGUE.get(amount)
    if count and after[0] == "ago":
        return now - count * unit - unit // 2, now - count * unit + unit // 2
    if before[0] == "past" or before[:2] == ["last", "the"] or (count and before[1] in ("last", "past")):
        return now - (count or 1) * unit, now
    elapsed = {1: 0, 7: today.weekday(), 30: today.day - 1, 365: today.timetuple().tm_yday - 1}[unit]
    if before[0] == "last":
        return now - elapsed - unit, now - elapsed - 1
    return (now - elapsed, now) if before[0] == "this" else None
