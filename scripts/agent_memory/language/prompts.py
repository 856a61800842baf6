"""What kind of message a prompt is. Only a request or a statement may become the objective."""

from __future__ import annotations

import re

_COURTESY = frozenset(
    """a again agreed ah ahead all alright amazing and any anyway appreciate appreciated approved awesome brilliant
    bye carry cheers cool correct do done evening everyone exactly excellent fair enough fantastic fine for go going
    good goodbye got gotcha great haha hello help helpful helps hey hi hm hmm i indeed is it job k keep kk lgtm lol
    looks lot love lovely makes many me morning afternoon much neat nice night no nope noted now np oh ok okay on
    perfect please pls problem proceed really right roger s see sense ship so sounds sure super sweet ta thank thanks
    that the then there this thx to ty understood very well will with wonderful work worked works worries wow y ya
    yay yea yeah yep yes you your yup later 1 mate man guys one
    nah ping claude codex gemini buddy how are was useful today afk brb gtg спасибо да ок хорошо привет""".split()
)
_GREETING = r"^(?i:hi|hey|hello)[ ,]+(?:[A-Z][a-z]+\W*$|(?i:what'?s up|i'?m back))"
_THANKS = ("thank", "thx", "cheers", "谢", "спасибо")
_CHINESE_COURTESY = (
    "没问题 辛苦了 明白了 知道了 太好了 早上好 晚上好 就这样 谢谢你 谢谢 多谢 感谢 非常 好的 收到 明白 了解 可以 "
    "下午好 在不在 哈喽 嗨 "
    "今天怎么样 太棒了 早安 晚安 在吗 早 不错 你好 您好 再见 继续 是的 辛苦 很好 好 嗯 行 对 哦 哈 啊 吧 了 的 请 啦 呀"
).split()
_RESUMING = frozenset(
    """continue resume proceed pick up left off where were was are what we i let lets us from working work doing next
    s task back stopped can could shall should did leave things yesterday earlier last time status remains
    remind""".split()
)
_RESUME_CUES = frozenset("continue resume pick where next doing working left status remains".split())
_CHINESE_RESUMING = ("继续", "接着", "到哪", "刚才在做", "下一步")
_GOING_CUES = ("continue", "resume", "carry on", "go on", "keep going", "proceed", "pick up", "finish", "继续", "接着")
_GOES_ON = (
    r"(?:(?:ok|okay|good|great|thanks|yes|yeah|no|right|fine|please|let'?s)\b[ ,.!]*)*"
    rf"(?:{'|'.join(_GOING_CUES)})(?![a-z])"
)
_ABOUT_MEMORY = (
    "do you remember", "do you recall", "remind me what", "remind me of", "remind me where", "what was", "what were",
    "what did we", "what did i", "what did you", "where did we", "what do you remember", "what do you know about",
    "did we decide", "did i tell", "did i say", "what have we", "还记得", "记得吗", "之前说", "上次说", "刚才说",
)  # fmt: skip


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def is_acknowledgement(text: str) -> bool:
    """Thanks, greetings and go-aheads: nothing to look up and nothing to keep."""
    if len(text) > 100:
        return False
    if not text.isascii():
        for phrase in _CHINESE_COURTESY:
            text = text.replace(phrase, " ")
    words = _words(re.sub(_GREETING, "", text) if text[:1] in "hH" else text)
    return all(word in _COURTESY or word == "continue" for word in words) or words[0] in ("afk", "brb", "gtg")


def is_retry(text: str) -> bool:
    return " ".join(word for word in _words(text[:100]) if word != "please") in (
        "try again",
        "retry",
        "重试",
        "再试一次",
    )


def is_resuming(text: str) -> bool:
    """ "Let's continue", "where were we?": a request for the work state, naming no work of its own."""
    if len(text) > 100 or any(cue in text.lower() for cue in _THANKS):
        return False
    if len(text) <= 12 and any(cue in text for cue in _CHINESE_RESUMING):
        return len(text.strip("。！？!? ")) <= 4 or any(
            word in text for word in ("我们", "刚才", "之前", "上次", "什么")
        )
    words = set(_words(text))
    return bool(words & _RESUME_CUES) and words <= _RESUMING | _COURTESY


def goes_on(text: str) -> bool:
    """ "Continue with the signup page": it resumes, and may name the work."""
    opening = text[:60].lower()
    return any(cue in opening for cue in _GOING_CUES) and bool(re.match(_GOES_ON, opening))


def is_about_memory(text: str) -> bool:
    lower = text.lower()
    orders = lower.rpartition("? ")[2].startswith(("please ", "fix ", "add ", "change ", "update "))
    asked = (is_question(text) or lower.startswith(_ABOUT_MEMORY)) and not orders
    return len(text) < 300 and asked and any(cue in lower for cue in _ABOUT_MEMORY)


def is_question(text: str) -> bool:
    polite = text.lower().startswith(("can you", "could you", "would you", "will you", "能不能", "可以帮", "能帮"))
    unmarked = (
        len(text) < 100
        and "?" not in text
        and text.lower().startswith(("what ", "what's ", "why ", "how ", "where ", "who ", "which "))
    )
    return unmarked or (text.rstrip().endswith(("?", "？", "吗")) and not polite)


def names_no_topic(text: str) -> bool:
    return is_acknowledgement(text) or is_resuming(text) or is_retry(text)
