"""Questions about the work as a whole, which no single note answers. One with a subject of its own is none."""

from __future__ import annotations

import re

from ..text.terms import STOP_WORDS

_SHORT = 100  # Characters.
_ASKING = frozenset(
    "what whats which anything any list show tell give remind recap summary summarize summarise".split()
)
_FILLING = frozenset(
    "ok okay hey hi claude codex quick quickly still right currently things stuff items tasks work project".split()
)
_OPEN = frozenset("open pending left remains remaining outstanding todo todos dos unfinished undone".split())
_DONE = frozenset(
    """do did done doing work worked working happen happened ship shipped accomplish accomplished finish finished
    get got change changed recap summary summarize summarise""".split()
)
_CHINESE = {
    "做了": " did ", "干了": " did ", "总结": " recap ", "什么": " what ", "哪些": " what ",
    "啥": " what ", "待办": " todo ", "没做完": " open ", "没完成": " open ", "未完成": " open ", "没做": " open ",
    **dict.fromkeys("我们 一下 还有 还 都 有 的 事项 事 任务 我 了".split(), " "),
}  # fmt: skip


def asks_for_review(text: str) -> bool:
    """A cheap first test: both of the functions below may still say no."""
    said = _words(text)
    return bool(said & _ASKING and said & (_OPEN | _DONE))


def asks_what_is_open(text: str) -> bool:
    said = _words(text)
    return bool(said & _ASKING and said & _OPEN) and not said - _ASKING - _OPEN - _FILLING - (STOP_WORDS - {"off"})


def asks_what_was_done(text: str) -> bool:
    """The days are for `dates.named_days` to find."""
    from ..text import dates

    said = _words(dates.in_english(text.lower()))
    rest = said - _ASKING - _DONE - _FILLING - STOP_WORDS
    return bool(said & _ASKING and said & _DONE) and all(map(dates.may_name_a_day, rest))


def _words(text: str) -> set[str]:
    if len(text) > _SHORT:
        return set()
    for phrase, english in () if text.isascii() else _CHINESE.items():
        text = text.replace(phrase, english)
    return set(re.findall(r"[^\W_]+", text.lower()))
