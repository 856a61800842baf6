"""Forgetting a global item. The user's store hides or erases the item, and each project its own copies."""

from __future__ import annotations

import glob
import os
from contextlib import suppress

from ..errors import Failure
from ..recall import injection
from ..search import cache
from ..search.lookup import Item
from ..search.projects import in_each_project
from ..store import files
from ..store.build import refresh_derived
from ..store.context import Context
from ..store.layout import Store
from ..store.ownership import user_folder
from ..value import TYPE_CHECKING
from . import hiding, tombstones
from . import purge as purging
from .copies import Copies
from .hiding import OF_A_GLOBAL, Forgot, ordinals

if TYPE_CHECKING:
    from typing import Callable


def forget(context: Context, reference: str, dry_run: bool) -> Forgot:
    def hide(copies: Copies) -> Forgot:
        writes = not dry_run and _has_copies(copies)
        part = hiding.hide(copies, dry_run=not writes)
        if writes:
            refresh_derived(copies.context, part.days)
        elif not dry_run:  # A block may have quoted it all the same.
            injection.withdraw(copies.context.store, copies.item.id, copies.source.phrases)
        return part

    _check_is_global(context, reference)
    done = hiding.forget(context.in_users_store(), reference, dry_run)
    _reach_copies(context, done, hide)
    return done


def undo(context: Context, reference: str) -> Forgot:
    def bring_back(project: Context) -> None:
        for tombstone in tombstones.load(project.store).standing:
            if (tombstone.file, tombstone.id) == (OF_A_GLOBAL, done.item.id):
                with project.store.writing():
                    tombstones.undo(project.store, tombstone)
                refresh_derived(project, ordinals(set(tombstone.days)))

    _check_is_global(context, reference)
    done = hiding.undo(context.in_users_store(), reference)
    for store, why in in_each_project(context, bring_back):
        context.warn(f"its copies in {store.root} stay hidden: {why}")
    return done


def purge(context: Context, reference: str, dry_run: bool) -> Forgot:
    """The copies go first, so that an interrupted purge can be run again."""

    def erase(copies: Copies) -> Forgot:
        if _has_copies(copies):
            return purging.erase(copies, dry_run)
        if not dry_run:
            injection.withdraw(copies.context.store, item.id, copies.source.phrases)
            tombstones.drop_corrections(copies.context.store, item.id)
        return Forgot(item, set(), remains=purging.other_places(copies))

    _check_is_global(context, reference)
    users = context.in_users_store()
    item = purging.item_to_purge(users, reference)
    done = Forgot(item, set())
    _reach_copies(context, done, erase)
    _remove_views(done, dry_run)
    _add(done, users.store, purging.erase(Copies(users, item), dry_run))
    for store, _ in [] if dry_run else in_each_project(context, _scrub):
        try:
            cache.discard(store)
        except OSError:
            done.remains.append(cache.path_of(store))
    return done


def _remove_views(done: Forgot, dry_run: bool) -> None:
    """Every project's page shows what is global, even that of a project with no store."""
    for path in sorted(glob.glob(os.path.join(glob.escape(user_folder("exports")), "*", "*.html"))):
        try:
            if not dry_run:
                files.remove(path)
            done.cleaned += [] if path in done.cleaned else [path]
        except OSError:
            done.remains.append(path)


def _check_is_global(context: Context, reference: str) -> None:
    item: Item | None = None
    with suppress(Failure):
        item = hiding.target(context, reference)
    if item:
        raise Failure(f"{item.id} is this project's, and not global; run the same command without --global")


def _reach_copies(context: Context, done: Forgot, remove: Callable[[Copies], Forgot]) -> None:
    def reach(project: Context) -> None:
        if project.store.exists():
            copies = Copies(project, done.item)
            copies.look()
            _add(done, project.store, remove(copies))

    for store, why in in_each_project(context, reach):
        done.remains.append(f"{store.root} (not checked: {why})")


def _has_copies(copies: Copies) -> bool:
    """A project that has none is not written to."""
    return any(copies.reached.values()) or bool(copies.in_flight())


def _add(done: Forgot, store: Store, part: Forgot) -> None:
    """Places are told by their whole paths, since they are in many stores."""
    for ours, theirs in ((done.cleaned, part.cleaned), (done.copies, part.copies), (done.remains, part.remains)):
        places = (f"{place} ({store.folder})" if place == purging.IN_GIT else store.path(place) for place in theirs)
        ours += [place for place in places if place not in ours]


def _scrub(project: Context) -> None:
    if os.path.exists(cache.path_of(project.store)):
        purging.scrub_index(project)
