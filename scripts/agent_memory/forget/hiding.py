"""Forgetting: a tombstone hides an item and its copies from every reader, until it is undone or purged."""

from __future__ import annotations

import os
import re

from .. import clock
from ..briefing import mirror
from ..briefing.records import Records
from ..errors import Failure
from ..recall import injection
from ..search import splitting
from ..search.cache import with_index
from ..search.document import WRITTEN_ROLES, Passage, ids_of
from ..search.index import Index
from ..search.lookup import Item, names_a_file, refuse_global, resolve, resolve_meant
from ..store import files, seal
from ..store.context import Context, keep_stamps, next_stamp
from ..store.layout import MIRROR, SESSIONS, is_global, role_of
from ..text import essence
from ..value import TYPE_CHECKING, replace, value
from . import origins, tombstones
from .copies import Copies, is_captured
from .phrases import mark_of
from .tombstones import Tombstone

if TYPE_CHECKING:
    from typing import Iterator


OF_A_GLOBAL = "(global)"  # Stands for the file in a tombstone that hides a project's copies of a global item.
_MOST_MARKS = 500  # For a turn in flight. It bounds the size of a tombstone.
_DAYS_IN_A_WEEK = 7


@value
class Forgot:
    item: Item
    days: set[int]  # Whose summaries may repeat it.
    cleaned: list[str] = []  # Files that a purge changed or removed.
    remains: list[str] = []  # Places where the words still are.
    copies: list[str] = []  # Files in which a tombstone hides a copy.
    size: int = 0  # The item's lines.


def target(context: Context, reference: str, for_good: bool = False) -> Item:
    def find(index: Index) -> Item:
        item = resolve_meant(context, index, reference, for_good)
        if item.passage and item.document.role.endswith("summary"):  # It would be written again from its source.
            line = files.read_text(context.store.path(item.document.file)).split("\n")[item.passage.last_line - 1]
            if (cited := re.search(seal.CITATION, line)) and index.document(cited[1]):
                is_written = role_of(cited[1]) in WRITTEN_ROLES
                return (resolve_meant if is_written else resolve)(context, index, cited[0].strip(" ()"))
        return item

    item = with_index(context, find)
    if not item.id or (names_a_file(reference) and not item.document.id):
        raise Failure(f"{reference} is not one passage; give the id that `search` prints, or FILE:LINE")
    refuse_global(context, item)
    owner = item.document.owner
    if owner.agent and not context.scope.owns(owner):
        raise Failure(f"{item.id} belongs to the agent {owner.agent}; forget it with --agent-id {owner.agent}")
    return item


def out_of_the_mirror(context: Context, reference: str) -> str:
    """What a person wrote into the mirror becomes a block first, since the mirror is written again and again."""
    records = Records(context)
    if not records.mirror.edited:
        return reference
    item = target(context, reference)
    mirror.adopt(context)
    if item.document.file != MIRROR or not item.passage:
        return reference
    records, words = Records(context), essence(item.passage.text)
    for file in reversed(records.shelf.of_log(records.mirror.source)):
        for passage in splitting.read(context.store, file)[1] if file.startswith(SESSIONS) else ():
            if words in essence(passage.text) or essence(splitting.without_label(passage)) in words:
                return passage.id
    return reference


def tombstone_for(context: Context, item: Item, passages: list[Passage], action: str) -> Tombstone:
    """It hides the passages where they are. One that has no equal in its file stays hidden under any heading."""
    file = item.document.file
    place = tombstones.AN_ENTRY if item.document.id else file
    tombstone = Tombstone(item.id, action, next_stamp(context), place, hides=[item.id])
    if item.passage:
        present = splitting.read(context.store, file)[1] if os.path.exists(context.store.path(file)) else []
        texts = [passage.text for passage in present]
        _, tombstone.spot = ids_of(file, item.passage)
        tombstone.hides = [ids_of(file, passage)[1] for passage in passages]
        tombstone.hides += [passage.id for passage in passages if texts.count(passage.text) == 1]
    if is_global(file) and not context.store.is_users:  # Its own store hides it. This one has only copies.
        tombstone.file, tombstone.hides = OF_A_GLOBAL, []
    return tombstone


def ordinals(days: set[str]) -> set[int]:
    return {day.toordinal() for day in map(clock.find_day, days) if day}


def forget(context: Context, reference: str, dry_run: bool = False) -> Forgot:
    copies = Copies(context, target(context, reference))
    copies.look()
    return hide(copies, dry_run)


def hide(copies: Copies, dry_run: bool) -> Forgot:
    context = copies.context
    if not dry_run:
        with context.store.writing():
            tombstone = tombstone_for(context, copies.item, copies.passages, tombstones.FORGET)
            tombstones.add(context.store, replace(tombstone, reach=reach_of(copies), days=days_of_logs(copies)))
            keep_stamps(context, tombstone.at)
            injection.withdraw(context.store, copies.item.id, copies.source.phrases)
    holding = sorted(file for file, phrases in copies.reached.items() if phrases and file != copies.source.file)
    return Forgot(copies.item, ordinals(copies.days()), copies=holding, size=copies.size())


def reach_further(context: Context) -> None:
    """After an import: hide the copies that `forget` would have found, had those logs been there."""
    for item, tombstone in hidden(context):
        if tombstone.action == tombstones.FORGET:
            copies = Copies(context, item)
            copies.look()
            logs = {origins.of_file(file) for file in copies.reached if _is_logged_by(file, tombstone.day)}
            more = {
                origin: marks for origin, marks in reach_of(copies).items() if origin in logs - set(tombstone.reach)
            }
            with context.store.writing():
                if more and tombstone in tombstones.load(context.store).standing:
                    days = sorted({*tombstone.days, *days_of_logs(copies)})
                    tombstones.add(context.store, replace(tombstone, reach={**tombstone.reach, **more}, days=days))


def _is_logged_by(file: str, day: str) -> bool:
    return role_of(file) == "session" and str(clock.find_day(file)) <= day


def days_of_logs(copies: Copies) -> list[str]:
    logs = (file for file, phrases in copies.reached.items() if phrases and copies.survey.holders[file].session)
    return sorted({str(day) for day in map(clock.find_day, logs) if day})


def reach_of(copies: Copies) -> dict[str, list[str]]:
    reach: dict[str, set[str]] = {}
    only_its_own = copies.only_its_own()
    for holder in copies.survey.holders.values():
        if is_captured(holder):
            reach.setdefault(holder.origin, set()).update(copies.to_remove(holder.file))
        elif holder.role.endswith("summary") and covers_its_days(copies, holder.file):
            reach[holder.origin] = holder.copies_of(only_its_own)
    for session, phrases in copies.in_flight():
        for origin in copies.origins_to_come(session):
            reach.setdefault(origin, set()).update(sorted(phrases)[:_MOST_MARKS])
    return {origin: sorted(map(mark_of, phrases)) for origin, phrases in reach.items() if phrases}


def covers_its_days(copies: Copies, summary: str) -> bool:
    """Whether a summary's period does not end before the item or its first copy."""
    day, week = clock.find_day(summary), clock.find_period(summary)
    last = day.toordinal() if day else week.toordinal() + _DAYS_IN_A_WEEK - 1 if week else 0
    return not (copies.source.first and last) or last >= min(ordinals(copies.days()))


def hiding(context: Context, forgotten: tombstones.Forgotten, item: Item) -> list[Tombstone]:
    """The tombstones that hide it."""
    names = {item.id}
    if item.passage and not item.document.id:
        names.add(ids_of(item.document.file, item.passage)[1])
    return [one for one in forgotten.standing if names & set(one.hides)]


def undo(context: Context, reference: str) -> Forgot:
    item = target(context, reference)
    with context.store.writing():
        forgotten = tombstones.load(context.store)
        # An upgrade may have led the id to another passage with its words.
        standing = hiding(context, forgotten, item) or [
            one for one in forgotten.standing if one.id == reference and one.action == tombstones.FORGET
        ]
        if not standing:
            raise Failure(f"{item.id} is not forgotten; `show {item.id}` prints it")
        for tombstone in standing:
            tombstones.undo(context.store, tombstone)
    days = {day for tombstone in standing for day in tombstone.days}
    of_section = item.passage.day if item.passage else 0
    return Forgot(item, {of_section or item.document.day, *ordinals(days)})


def bring_back(context: Context, item: Item) -> bool:
    """What is saved again is no longer forgotten. Says whether it was. Hold the lock."""
    standing = hiding(context, tombstones.load(context.store), item)
    _, spot = ids_of(item.document.file, item.passage) if item.passage else ("", "")
    for tombstone in standing:
        if spot not in tombstone.hides:  # A new passage has taken the id of its equal.
            tombstones.add(context.store, replace(tombstone, hides=[one for one in tombstone.hides if one != item.id]))
        else:
            tombstones.undo(context.store, tombstone)
    return bool(standing)


def renumber(context: Context, file: str, moved: list[tuple[Passage, Passage]]) -> None:
    """Let tombstones follow the passages whose equal was erased, given as they were and are. Hold the lock."""
    spots = {ids_of(file, old)[1]: ids_of(file, new)[1] for old, new in moved}
    standing = tombstones.load(context.store).standing
    affected = [one for one in standing if any(spots.get(spot, spot) != spot for spot in one.hides)]
    for tombstone in affected:
        tombstones.undo(context.store, tombstone)
    for tombstone in affected:
        hides = [spots.get(spot, spot) for spot in tombstone.hides]
        tombstones.add(context.store, replace(tombstone, spot=spots.get(tombstone.spot, tombstone.spot), hides=hides))


def hidden(context: Context) -> list[tuple[Item, Tombstone]]:
    """What the caller has forgotten and is still on disk, the latest first."""
    return with_index(context, lambda index: _hidden(context, index))


def _hidden(context: Context, index: Index) -> list[tuple[Item, Tombstone]]:
    found = []
    for tombstone in sorted(tombstones.load(context.store).standing, key=lambda tombstone: tombstone.at, reverse=True):
        alone = tombstones.Forgotten([tombstone])
        ours = (item for item in _items_near(context, index, tombstone) if _may_forget(context, item))
        if item := next((item for item in ours if hiding(context, alone, item)), None):
            found.append((item, tombstone))
    return found


def _may_forget(context: Context, item: Item) -> bool:
    owner = item.document.owner
    return context.sees(item.document.file, owner) and (not owner.agent or context.scope.owns(owner))


def _items_near(context: Context, index: Index, tombstone: Tombstone) -> Iterator[Item]:
    """Every item of its file, which may have moved."""
    if entry := next(index.entries_with_id(tombstone.id), None):
        yield Item(entry)
        return
    document = index.document(tombstone.file)
    if document is None and tombstone.hides:
        document = next(index.mentioning(f'"{tombstone.id}"'), None)
    yield from (Item(document, passage) for passage in index.passages(document.file)) if document else ()
