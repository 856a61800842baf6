"""Erasing an item and its copies from the files that we wrote. A user's own notes are only listed.

The search for copies takes no lock, and each file is then changed under a lock of its own, so that hooks can go on.
"""

from __future__ import annotations

import os
import shutil

from .. import clock
from ..errors import Failure
from ..links import aliases, manual
from ..notes import facts
from ..recall import injection
from ..search import cache, splitting
from ..search.document import Document, Passage
from ..search.index import Index
from ..search.lookup import Item
from ..sessions import logs, registry
from ..store import background, files
from ..store.build import refresh_derived
from ..store.context import Context
from ..store.layout import Store, is_global
from ..store.scope import Owner
from ..value import replace
from . import tombstones
from .copies import Copies, is_captured
from .erasing import Eraser
from .hiding import Forgot, days_of_logs, hiding, ordinals, renumber, target, tombstone_for
from .phrases import finder_for, mark_of
from .tombstones import Tombstone

IN_GIT = "git history and other clones, if it was ever committed"
_SHORTEST_ID = 8


def purge(context: Context, reference: str, dry_run: bool) -> Forgot:
    return erase(Copies(context, item_to_purge(context, reference)), dry_run)


def item_to_purge(context: Context, reference: str) -> Item:
    item = _replaced_fact(context, reference) or target(context, reference, for_good=True)
    twins = cache.with_index(context, lambda index: [entry.file for entry in index.entries_with_id(item.id)])
    twins = [file for file in twins if context.store.as_kept(file)[0] is context.store]
    if len(twins) > 1:
        raise Failure(f"{' and '.join(twins)} have the same id; remove the id line from the one to keep")
    return item


def erase(copies: Copies, dry_run: bool) -> Forgot:
    with background.lock(copies.context.store):
        return _erase(copies, dry_run)


def _erase(copies: Copies, dry_run: bool) -> Forgot:
    context, store, item = copies.context, copies.context.store, copies.item
    if not dry_run:
        with store.writing():
            aliases.keep(store.root)
            _warn_sessions(copies)
    copies.look()
    eraser = Eraser(copies, dry_run)
    # Only the copies are here of a replaced fact, which has no line, and of a global item in a project.
    elsewhere = not item.line or (is_global(item.document.file) and not store.is_users)
    erasable = not elsewhere and item.document.role != "note" and store.as_kept(item.document.file)[0] is store
    if dry_run:
        eraser.erase_other_copies()
        if erasable:
            eraser.erase_item()
    else:
        _carry_out(copies, eraser, erasable)
    done = Forgot(item, ordinals(copies.days()), eraser.cleaned, _remains(copies, eraser, erasable or elsewhere))
    done.size = copies.size()
    if not dry_run:
        _drop_folds(store)
        refresh_derived(context, done.days)
        scrub_index(context)
    return done


def _carry_out(copies: Copies, eraser: Eraser, erasable: bool) -> None:
    store, item = copies.context.store, copies.item
    with store.writing():
        tombstone = _bury(copies)
        _withhold_summaries(copies)
    eraser.erase_other_copies()
    if not erasable:
        return
    with store.writing():  # Last, so that an interrupted purge can be run again.
        copies.locate_again()
        equals = _equals(copies, but=copies.passages)
        eraser.erase_item()
        if item.document.id:
            aliases.drop(store.root, item.document.file)
        else:  # The same words may be written there again.
            tombstones.add(store, replace(tombstone, hides=[]))
            renumber(copies.context, item.document.file, list(zip(equals, _equals(copies, but=[]))))


def _equals(copies: Copies, but: list[Passage]) -> list[Passage]:
    """The passages of the item's file that have the same text as one of its own."""
    texts = {passage.text for passage in copies.passages}
    present = splitting.read(copies.context.store, copies.source.file)[1] if copies.item.passage else []
    return [passage for passage in present if passage.text in texts and passage not in but]


def _replaced_fact(context: Context, reference: str) -> Item | None:
    """What `remember --replace` took out of MEMORY.md is no longer searched, but is still on disk."""
    texts = facts.replaced_texts(context.store)
    if len(reference) < _SHORTEST_ID or context.scope.chat or not texts:
        return None
    document = Document(context.store.curated_file(), "curated", Owner(), clock.today().toordinal(), dated=False)
    present = splitting.identified(document, files.read_optional(context.store.path(document.file)).split("\n"))
    if any(passage.id.startswith(reference) for passage in present):
        return None
    for text in texts:
        for passage in splitting.identified(document, text.split("\n")):
            if passage.id.startswith(reference):
                return Item(document, replace(passage, line=0, last_line=0))
    return None


def _warn_sessions(copies: Copies) -> None:
    """A turn in flight is captured after the purge, and must not bring the words back."""
    store = copies.context.store
    for found, phrases in copies.in_flight():
        with registry.lock(store, found):
            session, finder = registry.load(store, found.agent, found.name), finder_for(phrases)
            session.prompts = [finder.without(prompt, tombstones.GONE) for prompt in session.prompts]
            session.purged = sorted({*session.purged, *map(mark_of, phrases)})
            registry.save(store, session)


def _withhold_summaries(copies: Copies) -> None:
    """The host's summary of a session that has the words would bring them back."""
    store = copies.context.store
    holding = {copies.survey.holders[file].session for file, phrases in copies.reached.items() if phrases}
    for found in registry.every(store):
        if not found.withheld and registry.key_of(store, found) in {*holding, copies.source.session}:
            with registry.lock(store, found):
                registry.save(store, replace(registry.load(store, found.agent, found.name), withheld=True))


def _drop_folds(store: Store) -> None:
    """A fold that is under way sees that the tombstones have changed, and drops its own."""
    os.utime(store.path(tombstones.FILE))
    shutil.rmtree(store.cache(logs.FOLDED), ignore_errors=True)


def _bury(copies: Copies) -> Tombstone:
    """Hold the lock."""
    context, item = copies.context, copies.item
    earlier = hiding(context, tombstones.load(context.store), item)
    tombstone = tombstone_for(context, item, copies.passages, tombstones.PURGE)
    tombstone.days = sorted({*days_of_logs(copies), *(day for one in earlier for day in one.days)})
    tombstones.add(context.store, tombstone)
    same = (one.key for one in earlier if one.id == item.id)
    tombstones.drop_marks(context.store, {tombstone.key, *same})
    manual.drop(context.store, item.id)
    tombstones.drop_corrections(context.store, item.id)
    injection.withdraw(context.store, item.id, copies.source.phrases)
    return tombstone


def scrub_index(context: Context) -> None:
    """SQLite and FTS5 keep what was deleted until they rewrite their pages."""

    def rewrite(index: Index) -> bool:
        if not index.path:
            return False
        index.replace_links("", [])
        index.compact()
        still_in_use, _, _ = index.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not still_in_use

    if not cache.with_index(context, rewrite, thorough=True):
        cache.discard(context.store)
        cache.with_index(context, Index.totals)


def other_places(copies: Copies) -> list[str]:
    """Where the words stand without being a copy. A chat is told only of its own files."""
    context, remains = copies.context, []
    loose = copies.loose_codes()
    for holder in copies.survey.holders.values():
        told = not context.scope.chat or context.sees(holder.file, holder.owner)
        if told and not holder.role.endswith("summary"):
            lines = sorted(set(loose.get(holder.file, [])).union(*copies.elsewhere(holder).values()))
            whole_file = is_captured(holder) and holder.role != "session"
            remains += [holder.file] if lines and whole_file else [f"{holder.file}:{line}" for line in lines]
    return remains


def _remains(copies: Copies, eraser: Eraser, erased: bool) -> list[str]:
    context, store = copies.context, copies.context.store
    remains = ([] if erased else [f"{copies.source.file}:{copies.item.line}"]) + other_places(copies)
    if not context.scope.chat:
        remains += [f"{file} (not checked: {why})" for file, why in {**copies.survey.unread, **eraser.failed}.items()]
    if any(os.path.exists(os.path.join(folder, ".git")) for folder in (store.root, store.workspace)):
        remains.append(IN_GIT)
    return remains
