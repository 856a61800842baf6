"""What the hooks injected: the figures of `stats`, and the latest blocks that may still be shown."""

from __future__ import annotations

import re
from collections import Counter

from ...formats import curated, injections, tombstones
from ...notes.lookup import Item
from ...store.memory import Memory
from ...store.user import UserStore
from ...text import clock, masking
from ...text.phrases import Finder, is_telling, mark_of, phrase_of
from ...value import value
from ..stats import Tally, tallies

_MOST_BLOCKS = 20
_MOST_NOTES = 10
_BEYOND_THE_PROJECT = r"(?m)(?:^## |\()(?:/|[A-Za-z]:/|(?:SOUL|IDENTITY|USER)\.md:)"  # How a block cites such a file.


@value
class Sent:
    at: str  # Local.
    event: str
    characters: int
    notes: list[str]  # Ids.
    text: str  # Empty if it may not be shown.


@value
class Injected:
    since: str
    events: dict[str, Tally]
    recalled: list[tuple[str, int]]  # The most frequent ids, with how often.
    latest: list[Sent]  # Newest first.


def injected(memory: Memory, ids: set[str], forgotten: list[Item], with_global: bool) -> Injected:
    """`ids` are those in the page. A block is made of excerpts, so one with anything else is left out whole."""
    logged = injections.load(memory)
    spoken = [injection for injection in reversed(logged) if injection.characters][:_MOST_BLOCKS]
    withdrawn = Finder(_withdrawn_marks(memory, forgotten) if spoken else set())
    latest = []
    for injection in spoken:
        notes = [note for note in injection.notes if note in ids]
        is_current = len(notes) == len(injection.notes) and not withdrawn.marks_in(injection.block)
        is_personal = not with_global and re.search(_BEYOND_THE_PROJECT, injection.block)
        text = masking.mask(injection.block) if is_current and not is_personal else ""
        latest.append(Sent(_local(injection.at), injection.event, injection.characters, notes, text))
    counts = Counter(note for injection in logged for note in injection.notes if note in ids)
    return Injected(_local(logged[0].at) if logged else "", tallies(logged), counts.most_common(_MOST_NOTES), latest)


def _withdrawn_marks(memory: Memory, forgotten: list[Item]) -> set[str]:
    """Of what was corrected, or forgotten in another clone: the log of blocks knows of neither."""
    texts = [item.summary for item in forgotten]
    marks: set[str] = set()
    for store in (memory.store, UserStore()):
        texts += curated.replaced_texts(store)
        known = tombstones.load(store)
        for reach in [one.reach for one in known.standing] + [one.reach for one in known.corrected]:
            marks.update(*reach.values())
    phrases = (phrase_of(line) for text in texts for line in text.split("\n"))
    return marks | set(map(mark_of, filter(is_telling, phrases)))


def _local(stamp: str) -> str:
    return f"{clock.parse_time(stamp) or clock.now():%Y-%m-%d %H:%M}"
