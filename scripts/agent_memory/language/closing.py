"""Telling when an open item has been finished, dropped or only said again."""

from __future__ import annotations

from ..text.strings import sentences
from ..text.terms import FRAMING, terms
from .cues import says

_NO_SUBJECT = FRAMING | frozenset(
    "still yet next step todo pend remain left leav done later tomorrow also ok now open outstand follow "
    "还 需 要 得 没 还需 需要 还得 还没 待 办 待办 下 一 步 下一 一步".split()
)
_SHORT = 6  # Terms. A longer request mentions things that it does not ask for.


def subject(text: str) -> set[str]:
    return {term for term in terms(text) if term not in _NO_SUBJECT and (len(term) > 1 or term.isascii())}


def share_of(item: str, text: str) -> float:
    """How much of what the item is about the text mentions."""
    about = subject(item)
    return len(about & subject(text)) / len(about) if about else 0.0


def is_among(item: str, subjects: list[set[str]]) -> bool:
    about = subject(item)
    return any(2 * len(about & other) > len(about) for other in subjects)


def same(one: str, other: str) -> bool:
    return one == other or min(share_of(one, other), share_of(other, one)) >= 0.75


def closed(pending: list[str], asked: list[str], answered: list[str], fresh: list[str]) -> list[str]:
    """The items that one turn closes. `fresh` are those that the turn itself names as open."""
    finished = [each for each in asked + answered if says("finished", each) and not says("unfinished", each)]
    dropped = [each for each in asked if says("cancelled", each)]
    carried_out = " ".join(asked) if any(each in answered for each in finished) else ""
    told = (
        [each for each in finished if each in asked] + dropped + [carried_out] * (len(subject(carried_out)) <= _SHORT)
    )
    return [
        item
        for item in pending
        if not any(same(item, each) for each in fresh)
        if any(_singles_out(text, item, pending) for text in told)
        or any(_describes(text, item) for text in (*finished, carried_out))
    ]


def ends_the_work(text: str, objective: str, pending: list[str]) -> bool:
    """ "All done"; or "the migration is complete" or "cancel the migration", naming the objective and no one item."""
    for sentence in sentences(text[:600]):
        about = subject(sentence)
        whole = about & subject(objective) and not any(about & subject(item) for item in pending)
        over = says("dropped", sentence) or (says("task finished", sentence) and not says("unfinished", sentence))
        said_anew = sentence not in objective and not sentence.endswith(("?", "？"))
        if said_anew and (says("all finished", sentence) or (whole and over)):
            return True
    return False


def _singles_out(text: str, item: str, pending: list[str]) -> bool:
    """A user names an item by one word, which is enough if no other open item has it."""
    others = {term for each in pending if each != item for term in subject(each)}
    return bool(subject(item) & subject(text) - others)


def _describes(text: str, item: str) -> bool:
    share = share_of(item, text)
    return share > 0.6 or (share >= 0.4 and (len(subject(item) & subject(text)) > 1 or len(subject(text)) <= 3))
