"""Whether a text speaks of an open item, and whether it reports that very item done."""

from __future__ import annotations

from ..text.terms import FRAMING, terms, words

_NO_SUBJECT = FRAMING | frozenset(
    "still yet next step todo pend remain left leav done later tomorrow also ok now open outstand follow "
    "还需 需要 还得 还没 待办 下一 一步".split()
)
_NAMES_THE_ITEM = 0.75  # Of the item's terms.
_DONE_WORDS = frozenset(("done", "finished", "completed", "complete"))
_DONE_SIGNS = ("✓", "✅", "已", "完成")
_DOUBT_WORDS = frozenset(
    """not no never cannot unable will would should must need needs if once until when before after yet still but
    except almost nearly partly partially half fail fails failed failing be get want thought hope please sure""".split()
)
_DOUBT_SIGNS = ("n't", "n\u2019t", "'ll", "\u2019ll", "没", "未", "不", "失败", "还", "后", "如果", "请", "一半")


def subject(text: str) -> set[str]:
    return {term for term in terms(text) if term not in _NO_SUBJECT and (len(term) > 1 or term.isascii())}


def is_named(item: str, texts: list[str]) -> bool:
    """Whether one of the texts has nearly all of the item's words."""
    about = subject(item)
    return bool(about) and any(len(about & subject(text)) >= _NAMES_THE_ITEM * len(about) for text in texts)


def own_reports(request: list[str]) -> list[str]:
    """Of a person's sentences, those about what they did. "The bug is fixed" may as well be what they ask for."""
    return [sentence for sentence in request if sentence.lower().startswith(("i ", "i've ", "we ", "we've ", "我"))]


def is_reported_done(item: str, sentences: list[str]) -> bool:
    """A stale item costs a line, and a wrongly closed one loses work. So any doubt leaves it open."""
    return is_named(item, [sentence for sentence in sentences if _tells_of_done(sentence, item)])


def has_doubt(sentence: str) -> bool:
    lower = sentence.lower()
    return not _DOUBT_WORDS.isdisjoint(words(lower)) or any(sign in lower for sign in _DOUBT_SIGNS)


def _tells_of_done(sentence: str, item: str) -> bool:
    if has_doubt(sentence):
        return False
    lower = sentence.lower()
    said = set(words(lower))
    if said & _DONE_WORDS - set(words(item.lower())) or any(sign in lower for sign in _DONE_SIGNS):
        return True
    # The item's own verb in the past: "wire refunds" is answered by "Wired refunds".
    past = " ".join(word for word in said if word.endswith("ed") and word not in item.lower())
    verb = next((term for term in terms(item) if term not in _NO_SUBJECT), "")
    return verb in terms(past)
