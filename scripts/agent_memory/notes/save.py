"""Saving a finished task as an entry."""

from __future__ import annotations

import re
from collections import Counter
from datetime import date
from math import log

from .. import clock, markdown
from ..errors import Failure, explain
from ..forget import reader, tombstones
from ..recall import ground
from ..search.cache import with_index
from ..search.index import Index
from ..search.terms import FRAMING, terms_of_word, words
from ..secrets.masking import storable
from ..secrets.withholding import as_saved
from ..sessions import ledger, registry
from ..store import files
from ..store.context import Context
from ..store.layout import is_global
from ..value import TYPE_CHECKING, value
from . import entry
from .entry import Entry

if TYPE_CHECKING:
    from ..search.lookup import Item


_AUTOMATIC_TAGS = 4
_MOST_HASHTAGS = 20
_TAG_LENGTH = 64
_ECHO_WIDTH = 70  # Of a bad tag, in its error.
_LABEL_WIDTH = 4  # Characters at the start of a line that can hold a priority.
_FRONT_MATTER_BYTES = 4096  # Kept free, so that the whole file can still be read.
_TAGGED_CHARACTERS = 20_000  # Automatic tags come from this much of the result.
_TAGGING_SECONDS = 0.3
_TASK_WEIGHT = 2  # A word of the task counts as this many of the result.
_SHORTEST_WORD, _LONGEST_WORD = 3, 30
_FIRST_UNSPACED = "\u0e00"  # Thai. From here on, a two-character term is a pair cut from text without spaces.
_NO_TOPIC = frozenset(
    "fix add decid done updat chang set work new now run check keep redact privat http https www".split()
)


@value
class Saved:
    id: str
    file: str
    tags: list[str]
    title: str
    text: str
    replaced: dict[str, Item]  # By the id or place that named each.


def save(
    context: Context, task: str, result: str, tags: list[str], shared: bool, priority: str, supersedes: list[str]
) -> Saved:
    task, result = as_saved(context, task, result)
    task = task.strip()
    if not task:
        raise Failure('the task is empty; say what was done, as in: after-task "Fix the login redirect"')
    if priority.upper() not in ("", *entry.PRIORITIES):
        raise Failure(f"the priority {priority!r} is unknown; use P0, P1 or P2")
    text = f"{task}\n{result}"
    # Only a cue that opens a line or names a level counts: a passing mention must not set a lifetime.
    labels = "\n".join(line[:_LABEL_WIDTH] for line in text.split("\n"))
    priority = priority.upper() or entry.priority_in(labels)
    named = _named_tags(tags)
    given = [*named, *markdown.hashtags(text)[:_MOST_HASHTAGS]]
    new = Entry(task, result, given, shared and not context.scope.chat, priority, supersedes=[])
    if len(new.body().encode()) > files.MAX_BYTES - _FRONT_MATTER_BYTES:
        raise Failure("the entry would be over 10 MB; save a summary of the result instead")
    replaced = _name_replaced(context, new, supersedes) if supersedes else {}
    new.ground = ground.of_now(context, text)
    inherited = _inherit(context, new, list(replaced.values())) if replaced else []
    distinctive = _distinctive_words(context, task, result)
    with context.store.writing():
        twins = entry.find_twins(context.store, context.scope, new)
        forgotten = tombstones.load(context.store)
        gone = {*new.supersedes, *forgotten.ids}
        twins = [(twin_id, file) for twin_id, file in twins if twin_id not in gone]
        new.named_tags = list(dict.fromkeys(named + inherited))
        new.tags = list(dict.fromkeys(given + inherited + distinctive))
        entry_id, file = twins[0] if twins else entry.write(context.store, context.scope, new)
        if twins and replaced:
            new.tags, text = entry.make_correction(context.store, file, new.supersedes, given + inherited)
        if forgotten.purges:
            from ..forget.forgetting import say_again

            say_again(context, context.store.cite(file), range(files.MAX_BYTES))
        note_origin(context, [] if twins else [entry_id])
    if replaced:
        from ..links.manual import hand_over

        hand_over(context, {old.id for old in replaced.values()}, entry_id)
    return Saved(entry_id, context.store.cite(file), new.tags, new.title, text, replaced)


def note_origin(context: Context, ids: list[str]) -> None:
    """So that forgetting them can tell their own session from other work."""
    project = context.asked_from or context
    asking = registry.asking(project)
    try:
        ledger.add_saved(context.store, ids, clock.stamp(), registry.key_for(project, asking) if asking else "")
    except OSError as error:
        context.warn(f"saved, but not where it came from: {explain(error)}")


def _named_tags(tags: list[str]) -> list[str]:
    named = []
    for typed in ",".join(tags).split(","):
        tag = re.sub(r"\s+", "-", storable(typed).strip().lstrip("#").lower())
        if len(tag) > _TAG_LENGTH or not re.fullmatch(r"[\w./+#:-]*", tag):
            remedy = f"use up to {_TAG_LENGTH} letters, digits, '-', '_', '.' or '/'"
            raise Failure(f"the tag {tag[:_ECHO_WIDTH]!r} is not usable; {remedy}")
        if tag:
            named.append(tag)
    return named


def _name_replaced(context: Context, new: Entry, references: list[str]) -> dict[str, Item]:
    """Fill in the whole chain, so that purging its middle revives nothing, and only one version holds."""
    from ..search.lookup import resolve, resolve_meant  # Most saves do not need these.
    from ..search.visibility import Visibility

    def find(index: Index) -> dict[str, Item]:
        superseded, found = Visibility(context, index).superseded, {}
        for reference in references:
            item = found[reference] = resolve_meant(context, index, reference, hidden=reference in superseded)
            if later := superseded.get(item.id):
                current = resolve(context, index, later)
                if not reader.text(context.store, current.document.file).endswith(new.body()):  # As after a retry.
                    found[later] = current
        return found

    items = with_index(context, find)
    if not context.store.is_users and any(is_global(item.document.file) for item in items.values()):
        context.warn("this corrects a global note in this project only; add --global to correct it everywhere")
    chains = ((item.id, *item.document.supersedes) for item in items.values())
    new.supersedes = list(dict.fromkeys(old for chain in chains for old in chain))
    return items


def _inherit(context: Context, new: Entry, replaced: list[Item]) -> list[str]:
    """A correction tells of the same work, so it has its time and ground. Returns the tags that were given to that."""
    from ..recall.staleness import Surroundings

    around, tags = Surroundings(context), []
    for old in sorted(replaced, key=lambda item: (item.document.day, item.document.created)):
        document, lines = old.document, around.lines(old.document.file)
        fields, size = markdown.front_matter(lines)
        turn = around.turn(document.file, old.line)
        if day := (old.passage and old.passage.day) or (document.day if document.dated else 0):
            new.created = fields.get("created", "") if document.id and "T" in document.created else ""
            new.created = new.created or str(date.fromordinal(day))
        new.ground = document.ground or (turn.ground if turn else "") or new.ground
        words, given = "\n".join(lines[size:]).lower(), markdown.list_field(fields.get("tagged", ""))
        tags += [tag for tag in document.tags if document.id and (tag in given or tag not in words)]
    return tags


def _possible_tags(word: str) -> list[tuple[str, str]]:
    """The word's terms that could be tags, each with its spelling as one."""
    found = terms_of_word(word)
    pairs = [term for term in found if len(term) == 2]
    if any(pair[0] >= _FIRST_UNSPACED for pair in pairs):
        return [(pair, pair) for pair in pairs]
    if found and _SHORTEST_WORD <= len(word) <= _LONGEST_WORD and word[0].isalpha() and "'" not in word:
        return [(found[0], word.lower())]
    return []


def _distinctive_words(context: Context, task: str, result: str) -> list[str]:
    counts: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for word in words(task) * _TASK_WEIGHT + words(result[:_TAGGED_CHARACTERS]):
        for term, spelt in _possible_tags(word):
            if term not in FRAMING and term not in _NO_TOPIC:
                counts[term] += 1
                spelling.setdefault(term, spelt)

    def ranked(index: Index) -> list[str]:
        frequencies = index.frequencies(counts)
        _, all_chunks, _, _ = index.totals()

        def worth(term: str) -> float:
            _, its_chunks = frequencies.get(term, (0, 0))
            return (1 + log(counts[term])) * log((all_chunks + 2) / (its_chunks + 1))

        return sorted(counts, key=worth, reverse=True)[:_AUTOMATIC_TAGS]

    # Tags need only rough counts, so the index serves as it is, and a scan is cut short.
    return [spelling[term] for term in with_index(context.hurried(_TAGGING_SECONDS), ranked, only=set())]
