"""Which lines a summary keeps: the items that stayed open, and a fair share of the rest."""

from __future__ import annotations

from ...language import closing
from ...text.essence import essence
from ...value import TYPE_CHECKING
from .report import DayReport
from .work import Cited, Work, topic_key

if TYPE_CHECKING:
    from typing import Callable, TypeVar

    T = TypeVar("T")

_COMMIT_WEIGHT = 3


def evenly(items: list[T], most: int) -> list[T]:
    """From the first to the last, so that the evening is not lost to the morning."""
    if len(items) <= most:
        return items
    return [items[step * (len(items) - 1) // (most - 1)] for step in range(most)]


def unique(items: list[Cited], key: Callable[[str], str] = essence) -> list[Cited]:
    firsts: dict[str, Cited] = {}
    for item in items:
        firsts.setdefault(key(item.text), item)
    return list(firsts.values())


def in_turns(groups: list[list[Cited]], most: int) -> set[str]:
    """The texts that are chosen if each group has its first before any has its second."""
    turns = [(turn, item.text) for group in groups for turn, item in enumerate(group)]
    return set(list(dict.fromkeys(text for _, text in sorted(turns, key=lambda pair: pair[0])))[:most])


def key_topics(reports: list[DayReport], most: int) -> tuple[list[Cited], int]:
    """Each day's largest pieces of work, in their order; and how many there are. Further requests fill what is left."""
    every = [work for report in reports for work in report.work]
    topics = unique([item for work in every for item in (work.gist, *_other_matters(work)) if item], topic_key)
    texts = {topic.text for topic in topics}
    by_size = (sorted(report.work, key=_size, reverse=True) for report in reports)
    chosen = in_turns([[work.gist for work in day if work.gist and work.gist.text in texts] for day in by_size], most)
    others = [[item for item in _other_matters(work) if item.text in texts] for work in every]
    chosen |= in_turns(others, most - len(chosen))
    return [topic for topic in topics if topic.text in chosen], len(topics)


def _other_matters(work: Work) -> list[Cited]:
    """In a session that changed something, the further requests are mostly steps towards that."""
    return [] if work.commits or work.files or work.done else work.asked


def _size(work: Work) -> int:
    others = (work.asked, work.told, work.done, work.decided, work.open, unique(work.files))
    return _COMMIT_WEIGHT * len(work.commits) + sum(map(len, others))


def still_open(reports: list[DayReport]) -> set[str]:
    """The texts of the open items that nothing on the same or a later day reports as done."""
    kept: dict[str, set[str]] = {}
    for report in reports:
        kept.update({item.text: closing.subject(item.text) for work in report.work for item in work.open})
        for work in report.work if kept else ():
            said = work.told if work.is_request or not work.topic else [work.topic, *work.told]
            for lines, closes in ((work.commits + work.done, closing.is_named), (said, closing.is_reported_done)):
                for line in lines:
                    about = closing.subject(line.text)
                    near = [item for item, subject in kept.items() if 2 * len(subject & about) > len(subject)]
                    for item in near:
                        if closes(item, [line.text]):
                            del kept[item]
    return set(kept)
