"""Saving a finished task as an entry."""

from __future__ import annotations

import re
import time
from collections import Counter
from math import log

from ..errors import Failure
from ..formats import entry, tombstones
from ..formats.entry import Entry
from ..search.cache import with_index
from ..search.index import Index
from ..store import files
from ..store.memory import Memory
from ..text import markdown, masking
from ..text.masking import storable
from ..text.terms import FRAMING, terms_of_word, words
from ..value import replace, value

_AUTOMATIC_TAGS = 4
_NO_TOPIC = frozenset(
    "fix add decid done updat chang set work new now run check keep redact privat http https www".split()
)


@value
class Saved:
    id: str
    file: str
    tags: list[str]
    replaced_days: set[int]  # Their summaries repeat what this entry corrects.


def tell_of_masking(memory: Memory, text: str) -> None:
    if masking.mask(text).count(masking.MASK) > text.count(masking.MASK):
        memory.warn(f"what looked like a secret was stored as {masking.MASK}; reword it if it was none")


def save(
    memory: Memory, task: str, result: str, tags: list[str], shared: bool, priority: str, supersedes: list[str]
) -> Saved:
    tell_of_masking(memory, f"{task}\n{result}")
    task, result = storable(task).strip(), storable(result)
    if not task:
        raise Failure('the task is empty; say what was done, as in: after-task "Fix the login redirect"')
    if priority.upper() not in ("", *entry.PRIORITIES):
        raise Failure(f"the priority {priority!r} is unknown; use P0, P1 or P2")
    # Only a cue that opens a line or names a level counts: a passing mention must not set a lifetime.
    labels = "\n".join(line[:4] for line in f"{task}\n{result}".split("\n"))
    given = [*_named_tags(tags), *markdown.hashtags(f"{task}\n{result}")[:20]]
    new = Entry(
        task, result, given, shared and not memory.scope.chat, priority.upper() or entry.priority_in(labels), []
    )
    if len(new.body().encode()) > files.MAX_BYTES - 4096:
        raise Failure("the entry would be over 10 MB; save a summary of the result instead")
    replaced_days = _name_replaced(memory, new, supersedes) if supersedes else set()
    distinctive = _distinctive_words(memory, task, result)
    with memory.store.writing():
        twins = entry.find_twins(memory.store, memory.scope, new)
        twins = [twin for twin in twins if twin[0] not in tombstones.load(memory.store).ids]
        new.tags = list(dict.fromkeys(given + distinctive))
        entry_id, file = twins[0] if twins else entry.write(memory.store, memory.scope, new)
    return Saved(entry_id, file, new.tags, replaced_days)


def _named_tags(tags: list[str]) -> list[str]:
    named = [
        re.sub(r"\s+", "-", storable(tag).strip().lstrip("#").lower()) for given in tags for tag in given.split(",")
    ]
    for tag in named:
        if not re.fullmatch(r"[\w./+#:-]{0,64}", tag):
            raise Failure(f"the tag {tag[:70]!r} is not usable; use up to 64 letters, digits, '-', '_', '.' or '/'")
    return [tag for tag in named if tag]


def _name_replaced(memory: Memory, new: Entry, references: list[str]) -> set[int]:
    """Fill in the whole chain, so that purging its middle revives nothing. Returns the days it touches."""
    from .lookup import resolve

    items = with_index(memory, lambda index: [resolve(memory, index, reference) for reference in references])
    new.supersedes = list(dict.fromkeys(old for item in items for old in (item.id, *item.document.supersedes)))
    return {item.document.day for item in items}


def _distinctive_words(memory: Memory, task: str, result: str) -> list[str]:
    counts: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for word in words(task) * 2 + words(result[:20_000]):
        found = terms_of_word(word)
        unspaced = any(len(term) == 2 and term[0] >= "\u0e00" for term in found)
        for term in [term for term in found if len(term) == 2] if unspaced else found[:1]:
            wordlike = unspaced or (2 < len(word) <= 30 and word[0].isalpha() and "'" not in word)
            if wordlike and term not in FRAMING and term not in _NO_TOPIC:
                counts[term] += 1
                spelling.setdefault(term, term if unspaced else word.lower())

    def ranked(index: Index) -> list[str]:
        holders, total = index.frequencies(counts), index.totals()[1]
        worth = {
            term: (1 + log(count)) * log((total + 2) / (holders.get(term, (0, 0))[1] + 1))
            for term, count in counts.items()
        }
        return sorted(counts, key=lambda term: -worth[term])[:_AUTOMATIC_TAGS]

    # A save does not wait for a cold index, or scan a store, just to choose tags.
    hurried = replace(memory, deadline=time.monotonic() + 0.3, warnings=[], progress=None)
    return [spelling[term] for term in with_index(hurried, ranked)]
