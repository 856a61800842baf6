"""The page's lists: work in flight, open items, habits, what the hooks injected, and what has been forgotten.

The last is named without any of its words, since a page is kept and passed on.
"""

from __future__ import annotations

import re
from collections import Counter
from datetime import date

from .. import clock
from ..briefing.records import Records
from ..forget import forgetting, tombstones
from ..forget.tombstones import Tombstone
from ..habits import offers
from ..recall import injection as injecting
from ..recall.stats import Tally, tallies
from ..search.cache import with_index
from ..search.lookup import Item
from ..secrets import masking
from ..sessions.log import SECTIONS, key_of
from ..store import sources
from ..store.context import Context
from ..store.layout import is_global
from ..summaries import pending
from ..value import value

_MOST_OPEN = 200
_FIRST_THINGS_FIRST = ("next", "blockers", "step", "results")  # Then the decisions, newest first.

_MOST_BLOCKS = 20
_MOST_NOTES = 10
_BEYOND_THE_PROJECT = r"(?m)(?:^## |\()(?:/|[A-Za-z]:/|(?:SOUL|IDENTITY|USER)\.md:)"  # How a block cites such a file.


@value
class Work:
    session: str  # Its key.
    updated: str
    branch: str
    unfinished: bool
    objective: str
    sections: dict[str, str]  # The others, by title.


@value
class OpenItem:
    text: str
    day: str
    file: str
    line: int


@value
class OpenItems:
    items: list[OpenItem]
    has_more: bool


def in_flight(context: Context) -> list[Work]:
    """Every worktree's, since a person may look from any folder."""
    records = Records(context)
    standing = records.standing(records.ours())
    shown = [record for record in standing if record.unfinished] or filter(None, [records.latest()])
    found = []
    for record in shown:
        objective = record.section("objective")
        names = (name for name in _FIRST_THINGS_FIRST if name != "step" or record.section(name) != objective)
        sections = {SECTIONS[name]: record.section(name) for name in names}
        sections[SECTIONS["decisions"]] = "\n".join(f"- {decision}" for decision in reversed(record.all_decisions))
        others = {title: text for title, text in sections.items() if text}
        if record.has_work:
            found.append(
                Work(
                    key_of(record.file), clock.age(record.updated), record.branch, record.unfinished, objective, others
                )
            )
    return found


def open_items(context: Context) -> OpenItems:
    """As `pending` lists them, of any age, but for those of sources, which the page leaves out."""
    found, _ = pending.open_items(context, _MOST_OPEN + 1, since=1)
    own = [item for item in found[:_MOST_OPEN] if not sources.is_borrowed(context.store, item.file)]
    items = [OpenItem(item.text, str(date.fromordinal(item.day)), item.file, item.line) for item in own]
    return OpenItems(items, has_more=len(found) > _MOST_OPEN)


def habits(context: Context) -> list[dict[str, object]]:
    """As `distill --json` has them."""
    return list(map(offers.as_json, with_index(context, lambda index: offers.candidates(context, index))))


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


def injected(context: Context, ids: set[str], with_global: bool) -> Injected:
    """`ids` are those in the page. A block is made of excerpts, so one with anything else is left out whole."""
    logged = injecting.logged(context)
    spoken = [injection for injection in reversed(logged) if injection.characters][:_MOST_BLOCKS]
    latest = []
    for injection in spoken:
        notes = [note for note in injection.notes if note in ids]
        is_current = len(notes) == len(injection.notes)
        is_personal = not with_global and re.search(_BEYOND_THE_PROJECT, injection.block)
        text = masking.mask(injection.block) if is_current and not is_personal else ""
        latest.append(Sent(_local(injection.at), injection.event, injection.characters, notes, text))
    counts = Counter(note for injection in logged for note in injection.notes if note in ids)
    return Injected(_local(logged[0].at) if logged else "", tallies(logged), counts.most_common(_MOST_NOTES), latest)


def _local(stamp: str) -> str:
    return f"{clock.parse_time(stamp) or clock.now():%Y-%m-%d %H:%M}"


@value
class Hidden:
    id: str
    role: str
    day: str
    place: str  # Empty for an entry, whose file is named after its title.
    age: str  # Of the tombstone.
    is_global: bool
    is_purged: bool  # Only the user's own file still has it.


def forgotten(context: Context) -> list[tuple[Item, Tombstone]]:
    """What `forget` and `forget --global` list, the latest first."""
    places = [context, context.in_users_store()] if context.leaves_project else [context]
    found = [(each.item, each.tombstone) for place in places for each in forgetting.hidden(place)]
    return sorted(found, key=lambda pair: pair[1].at, reverse=True)


def described(item: Item, tombstone: Tombstone) -> Hidden:
    document = item.document
    return Hidden(
        id=item.id,
        role=document.role,
        day=str(document.date),
        place="" if document.id else f"{document.file}:{item.line}",
        age=clock.age(tombstone.at),
        is_global=is_global(document.file),
        is_purged=tombstone.action == tombstones.PURGE,
    )
