"""What a message asks: whether it names anything of its own, or is about the work as a whole.

A word that is not listed here names something, in any language.
"""

from __future__ import annotations

import re
from functools import lru_cache

from ..search.terms import FRAMING, STOP_WORDS, is_unspaced, terms, terms_of_word, words

_COURTESY = frozenset(
    """a again agreed ah ahead all alright amazing and any anyway appreciate appreciated approved awesome brilliant
    bye carry cheers cool correct do done evening everyone exactly excellent fair enough fantastic fine for go going
    good goodbye got gotcha great haha hello help helpful helps hey hi hm hmm i indeed is it job k keep kk lgtm lol
    looks lot love lovely makes many me morning afternoon much neat nice night no nope noted now np oh ok okay on
    perfect please pls problem really right roger s see sense ship so sounds sure super sweet ta thank thanks
    that the then there this thx to ty understood very well will with wonderful work worked works worries wow y ya
    yay yea yeah yep yes you your yup later 1 mate man guys one nah ping claude codex gemini buddy how are was
    useful today afk brb gtg спасибо да ок хорошо привет""".split()
)
# One of these makes an acknowledgement. "Gemini ping problem" has none, though each word may stand in one.
_ASSENT = frozenset(
    """agreed ahead alright awesome bye carry cool fine good goodbye gotcha great haha hello hey hi k kk lgtm lol nah
    nice no nope noted np ok okay perfect please sure understood y yeah yep yes yup да ок хорошо привет""".split()
)
_THANKS = frozenset("cheers thank thanks thx ty спасибо".split())
_MAY_BE_A_SUBJECT = frozenset("claude codex gemini help job ping problem roger ship work works".split())
_GOING_ON = frozenset(
    """continue resume proceed pick up left off where were what we let lets us from working doing next task back
    stopped can could shall should did leave things yesterday earlier last status remains remind try
    retry m""".split()
)
_FILLERS = _COURTESY | _GOING_ON - {"back"} | {"implement"}  # In a longer request, "back" may say where to go.
_CHINESE_COURTESY = (
    "没问题 辛苦了 明白了 知道了 太好了 早上好 晚上好 下午好 就这样 在不在 今天怎么样 太棒了 谢谢你 谢谢 多谢 感谢 "
    "非常 好的 收到 明白 了解 可以 哈喽 早安 晚安 在吗 不错 你好 您好 再见 是的 辛苦 很好 "
    "嗨 早 好 嗯 行 对 哦 哈 啊 吧 了 的 请 啦 呀"
).split()
_CHINESE_GOING_ON = "继续 接着 到哪 刚才 下一步 重试 再试一次 我们 之前 上次 昨天 任务 什么 在 做".split()
# Stems of what any piece of work involves. "Run the tests and commit" is about whatever came before it.
_CHORES = frozenset(
    """add branch chang check commit creat decid file finish fix implement issu merg open plan pr push rest run start
    step test updat""".split()
)
_POINTERS = frozenset("it this that these those them".split())
_TROUBLE = (
    "error",
    "fail",
    "broke",
    "crash",
    "wrong",
    "fix it",
    "fix th",
    "again",
    "retry",
    "why",
    "错",
    "失败",
    "重试",
)
_FORBIDS = (
    r"(?i)\W{0,9}(?:\w+,? ){0,3}(?:don.?t(?! forget)|do not(?! forget)|never|stop|no more)\b|.{0,4}(?:不要|不用|别)"
)
_CHINESE_CHORES = "测试 提交 推送 修复 实现 运行 一下 跑".split()
SUBJECT = "subject"  # Among what a context holds: a prompt has said what the work is about.
_SHORT = 100  # Characters. Nobody takes more to say thanks.
_READ = 2000
_HAN_PER_WORD, _LETTERS_PER_WORD = 2, 4  # In scripts that are written without spaces.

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


def is_acknowledgement(text: str) -> bool:
    """Thanks, greetings and go-aheads."""
    return _has_only(text, _COURTESY, _CHINESE_COURTESY)


def is_thanks(text: str) -> bool:
    return not _THANKS.isdisjoint(words(text[:_SHORT].lower()))


def is_bare_acknowledgement(text: str) -> bool:
    """One that could not be the subject of a note."""
    said = set(re.findall(r"[^\W_]+", _without(text[:_SHORT], _CHINESE_COURTESY).lower()))
    assents = not said.isdisjoint(_ASSENT) and said.isdisjoint(_MAY_BE_A_SUBJECT)
    return is_acknowledgement(text) and (not said or assents or not said.isdisjoint(_THANKS))


def names_no_topic(text: str) -> bool:
    """Also "continue" and "where were we?": there is nothing to search for."""
    return _has_only(text, _COURTESY | _GOING_ON, _CHINESE_GOING_ON + _CHINESE_COURTESY)


def _has_only(text: str, vocabulary: frozenset[str], phrases: list[str]) -> bool:
    return len(text) <= _SHORT and vocabulary.issuperset(re.findall(r"[^\W_]+", _without(text, phrases).lower()))


def _without(text: str, phrases: list[str]) -> str:
    for phrase in () if text.isascii() else phrases:
        text = text.replace(phrase, " ")
    return text


def has_subject(request: str, first: bool = False) -> bool:
    """Whether a request says what it is about.

    One word is enough in a slash command, and in a session's first request if that is an order such as "Fix login".
    """
    short_order = first and _names_a_chore(request) and _POINTERS.isdisjoint(words(request[:_READ].lower()))
    return _subject_words(request) >= (1 if short_order or request.startswith("/") else 2)


def names_anything(text: str) -> bool:
    """Unlike "fix 3 and 4", or "commit and push"."""
    return not names_no_topic(text) and _subject_words(text) >= 1


def asks_to_go_on(text: str) -> bool:
    """As "where were we?" and "fix 3 and 4" do, which mean nothing without the work before them."""
    picks = any(map(str.isdigit, text[:_SHORT])) and not names_anything(text)
    return (names_no_topic(text) or picks) and not (is_acknowledgement(text) or text.startswith("/"))


def has_known_words(text: str) -> bool:
    """Whether it is in a language whose go-aheads are listed here."""
    plain = (word for word in words(text[:_READ].lower()) if word.isascii())
    return _names_a_chore(text) or not (STOP_WORDS.isdisjoint(plain) and FRAMING.isdisjoint(terms(text[:_READ])))


def forbids(sentence: str) -> bool:
    """Its words alone do not tell "don't add comments" from "add comments"."""
    return bool(re.match(_FORBIDS, sentence))


def ends_in_a_question(reply: str) -> bool:
    return any(mark in reply.rpartition("\n")[2] for mark in "?？")


def points_back(text: str) -> bool:
    """A short prompt about "it" or "this" is about the conversation."""
    return len(text) <= _SHORT and not _POINTERS.isdisjoint(words(text.lower()))


def speaks_of_trouble(text: str) -> bool:
    lower = text[:_READ].lower()
    return any(cue in lower for cue in _TROUBLE)


def _names_a_chore(text: str) -> bool:
    return not _CHORES.isdisjoint(terms(text[:_READ])) or any(chore in text for chore in _CHINESE_CHORES)


def _subject_words(text: str) -> float:
    text = _without(text[:_READ], _CHINESE_CHORES + _CHINESE_GOING_ON + _CHINESE_COURTESY)
    unspaced = [] if text.isascii() else [char for char in text if is_unspaced(char)]
    spaced = text.translate(dict.fromkeys(map(ord, unspaced), " "))
    return len({word.lower() for word in words(spaced) if _is_telling(word)}) + sum(map(_share_of_word, unspaced))


def telling_words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(words(text[:_READ])) if _is_telling(word)]


def filler_terms(text: str) -> set[str]:
    """Those of its terms that any request may have. A long number is a port, a code or an id."""
    fillers = (word for word in set(words(text[:_READ])) if not (_is_telling(word) or word[2:].isdigit()))
    return {term for word in fillers for term in terms_of_word(word)}


@lru_cache(maxsize=None)
def is_filler(term: str) -> bool:
    """Of thanks, a go-ahead or a question's frame. Stemming all of those would cost a hook 4 ms."""
    start = term[:2]
    return term in FRAMING or any(term in terms_of_word(word) for word in _FILLERS if word.startswith(start))


def _is_telling(word: str) -> bool:
    if word.isdigit() or word.lower() in _COURTESY or word.lower() in _GOING_ON:
        return False
    return any(term not in FRAMING and term not in _CHORES for term in terms_of_word(word))


def is_grammar(char: str) -> bool:
    """Hiragana mostly spells that."""
    return "\u3040" <= char <= "\u309f"


def _share_of_word(char: str) -> float:
    if is_grammar(char):
        return 0
    return 1 / (_HAN_PER_WORD if char >= "\u3400" else _LETTERS_PER_WORD)


def asks_for_review(text: str) -> bool:
    """A cheap first test: both of the functions below may still say no."""
    said = _words(text)
    return bool(said & _ASKING and said & (_OPEN | _DONE))


def asks_what_is_open(text: str) -> bool:
    said = _words(text)
    return bool(said & _ASKING and said & _OPEN) and not said - _ASKING - _OPEN - _FILLING - (STOP_WORDS - {"off"})


def asks_what_was_done(text: str) -> bool:
    """The days are for `dates.named_days` to find."""
    from ..search import dates

    said = _words(dates.in_english(text.lower()))
    rest = said - _ASKING - _DONE - _FILLING - STOP_WORDS
    return bool(said & _ASKING and said & _DONE) and all(map(dates.may_name_a_day, rest))


def _words(text: str) -> set[str]:
    if len(text) > _SHORT:
        return set()
    for phrase, english in () if text.isascii() else _CHINESE.items():
        text = text.replace(phrase, english)
    return set(re.findall(r"[^\W_]+", text.lower()))
