"""Decisions, open items and wishes that their speaker plainly marked as such, and the words that close an item."""

from __future__ import annotations

import re

from .. import markdown
from ..search.terms import FRAMING, terms, words
from ..text import one_line, sentences
from ..value import value

# What a heading or a label before a colon calls the items that follow it.
_LABELS = {
    "decisions": "decision|decisions|decided|key decisions|decisions made|design decisions|决定|决策|结论",
    "pending": "todo|todos|to do|to-do|to-dos|next|next step|next steps|remaining|remaining work|still to do|still open"
    "|open items|action items|pending|待办|待办事项|下一步",
    "wishes": "remember|rule|记住",
}
_KIND_OF_LABEL = {label: kind for kind, labels in _LABELS.items() for label in labels.split("|")}
_OPENINGS = {
    "decisions": (
        "we decided ", "we have decided ", "we've decided ", "i decided ", "i have decided ", "i've decided ",
        "we agreed ", "我们决定", "我决定",
    ),
    "pending": ("we still need to ", "i still need to "),
    "wishes": (
        "i prefer ", "we prefer ", "always ", "never ", "don't ever ", "do not ever ", "from now on", "remember that ",
        "我喜欢", "以后都", "以后不要", "永远不要",
    ),
}  # fmt: skip
_BEFORE_A_RULE = r"^(?:(?:ok|okay|and|also|please|you should|you must),? ){1,3}"
_NO_RULE = r"never mind|(?:always|never) (?:the|a|\w+[^\Wsu]s) |(?:i|we) prefer (?:option |the \w+ one)"
# A text that has none of these has no open item, unless it has an empty box.
CUES_OF_OPEN_ITEMS = (
    "todo", "to do", "to-do", "next", "remaining", "still ", "open items", "action items", "pending", "待办", "下一步",
)  # fmt: skip
_NO_ITEM = ("", "none", "nothing", "n/a", "无")
_LIST_ITEM = r"(\s{0,8})(?:[-*+•]\s|\d{1,2}[.)]\s|\d{1,2}、)\s*(\[[ xX]\] )?"
_ITEM_LENGTH = 300
_READ = 20_000  # Characters at each end of a message.

_NO_SUBJECT = FRAMING | frozenset(
    "still yet next step todo pend remain left leav done later tomorrow also ok now open outstand follow "
    "还需 需要 还得 还没 待办 下一 一步".split()
)
NAMES_THE_ITEM = 0.75  # Of the item's terms.
_DONE_WORDS = frozenset(("done", "finished", "completed", "complete"))
_DONE_SIGNS = ("✓", "✅", "已", "完成")
_DOUBT_WORDS = frozenset(
    """not no never cannot unable will would should must need needs if once until when before after yet still but
    except almost nearly partly partially half fail fails failed failing be get want thought hope please sure""".split()
)
_DOUBT_SIGNS = ("n't", "n\u2019t", "'ll", "\u2019ll", "没", "未", "不", "失败", "还", "后", "如果", "请", "一半")


@value
class Statements:
    decisions: list[str] = []
    pending: list[str] = []
    wishes: list[str] = []
    others: list[str] = []  # The unmarked sentences.


def statements(text: str) -> Statements:
    found = Statements()
    listed_as = ""  # What the heading above calls its items.
    in_document = False  # Under a heading, as in a drafted pull request, an empty box is part of that text.
    for line in _own_lines(text):
        item = re.match(_LIST_ITEM, line)
        plain = line[item.end() if item else 0 :].replace("**", "").strip()
        in_document = in_document or bool(markdown.heading(line))
        if item and item[2] == "[ ] ":
            _add(found, "others" if in_document and listed_as != "pending" else "pending", plain)
        elif item and item[2]:
            found.others.append(f"done: {plain}")
        elif item and listed_as:
            if len(item[1]) < 2:  # A deeper item is a detail of the one above.
                _add(found, listed_as, plain)
        elif item or not (listed_as and line.startswith(" ")):
            parts = sentences(plain.lstrip("# "))
            listed_as = "" if item or not parts else _KIND_OF_LABEL.get(parts[-1].strip(":： ").lower(), "")
            _sort_sentences(found, parts[:-1] if listed_as else parts)
    return found


def _own_lines(text: str) -> list[str]:
    """Without code, quotations and tables."""
    if len(text) > 2 * _READ:
        text = f"{text[:_READ]}\n{text[-_READ:]}"
    lines = text.split("\n")
    prose = (line for line, code in zip(lines, markdown.fenced(lines)) if line.strip() and not code)
    return [line for line in prose if not line.lstrip().startswith((">", "|"))]


def _sort_sentences(found: Statements, parts: list[str]) -> None:
    quoted = False
    for sentence in parts:
        if not quoted:
            _add(found, _kind_of(sentence), sentence)
        if sum(map(sentence.count, '"“”「」')) % 2:  # A quotation may run over several sentences.
            quoted = not quoted


def _kind_of(sentence: str) -> str:
    lower = sentence.lower().replace("\u2019", "'").replace("：", ":")
    label, colon, rest = lower.partition(":")
    if colon and label in _KIND_OF_LABEL and rest.strip(" .。") not in _NO_ITEM:
        return _KIND_OF_LABEL[label]
    if re.match(_NO_RULE, lower):
        return "others"
    if re.sub(_BEFORE_A_RULE, "", lower).startswith(_OPENINGS["wishes"]):
        return "wishes"
    return next((kind for kind, openings in _OPENINGS.items() if lower.startswith(openings)), "others")


def _add(found: Statements, kind: str, text: str) -> None:
    if not text.endswith(("?", "？")) and text.lower().strip(".。") not in _NO_ITEM:
        getattr(found, kind).append(one_line(text, _ITEM_LENGTH))


def subject(text: str) -> set[str]:
    return {term for term in terms(text) if term not in _NO_SUBJECT and (len(term) > 1 or term.isascii())}


def is_named(item: str, texts: list[str]) -> bool:
    """Whether one of the texts has nearly all of the item's words."""
    about = subject(item)
    return bool(about) and any(len(about & subject(text)) >= NAMES_THE_ITEM * len(about) for text in texts)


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
