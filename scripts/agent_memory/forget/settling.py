"""Acting on tombstones, whether they were just written or came with a pull: erase, and derive everything again.

Readers do not wait for this, and it can be stopped anywhere: the next command goes on with it.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from itertools import accumulate

from .. import clock
from ..errors import Failure, explain
from ..recall import injection
from ..search import cache
from ..search.projects import in_each_project
from ..sessions import logs, workflow
from ..store import background, files, jsonfile, seal, sources
from ..store.build import refresh_derived
from ..store.context import Context, keep_stamps
from ..store.files import Busy
from ..store.layout import SUMMARIES, Store, is_absolute, is_global, make_untracked_folder
from ..value import TYPE_CHECKING, replace
from . import clones, erasing, tombstones
from .erasing import Erased
from .tombstones import AN_ENTRY, ERASED, PURGE, UNDO, Forgotten, Tombstone
from .veil import Veil

if TYPE_CHECKING:
    from typing import Callable

_BYTES_IN_A_HOOK = 300_000
_NAMED = 5


def in_each_store(context: Context, job: Callable[[Context], None]) -> list[str]:
    """Its own; and if that is the user's, every project's. Returns those in which it failed, with the reason."""
    project = context.asked_from if context.store.is_users else None
    job(context)
    failed = in_each_project(project, lambda one: job(one) if one.store.exists() else None) if project else []
    return [f"{store.root} (not checked: {why})" for store, why in failed]


def files_of(context: Context, with_global: bool = False) -> list[str]:
    """All that can hold a user's words, but for this machine's bookkeeping. Logs come first."""
    store = context.store
    folders = ("", f"{SUMMARIES}/daily/", f"{SUMMARIES}/weekly/")
    backups = [top + name for top in folders for name in files.names_in(store.path(top)) if name.endswith(".bak")]
    searched = [
        file
        for file in sources.all_files(store, with_excluded=True)
        if with_global or is_global(file) == store.is_users
    ]
    return list(dict.fromkeys([*logs.Logs(context).of_session(""), *backups, *tombstones.side_files(store), *searched]))


def catch_up(context: Context, is_hurried: bool) -> None:
    """Before a command or a hook. A hook leaves a large store to a `build`."""
    try:
        with background.lock(context.store, patience=0):
            clones.recover(context)
            if not is_hurried or _is_small(context):
                _tell(context, settle(context))
                return
        background.start(context)
    except Busy:
        return  # Another process is at it.
    except (Failure, OSError) as error:
        context.warn(f"could not yet erase what was purged, which stays hidden: {explain(error)}")


def _is_small(context: Context) -> bool:
    paths = filter(os.path.exists, map(context.store.path, files_of(context)))
    return all(size <= _BYTES_IN_A_HOOK for size in accumulate(map(os.path.getsize, paths)))


def drop_arrivals(context: Context) -> None:
    """After a command or a hook, from the files in which a reader has met purged words."""
    own = [f"{file}, which is for you to edit" for file, is_ours in context.store.purged_in.items() if not is_ours]
    _tell(context, Erased(failed=own))
    if context.store.is_writable():
        # A purge that is under way erases them itself, and otherwise the next reader meets them again.
        with suppress(Busy), background.lock(context.store, patience=0):
            _tell(context, erasing.erase(context, sorted(context.store.purged_in)))


def after_merge(context: Context) -> None:
    """What came from the other store is older than a purge, unless it is known to be newer."""
    if tombstones.load(context.store).purges:
        _tell(context, erasing.erase(context, files_of(context), merged=True))
    if tombstones.is_due(context.store):
        _tell(context, settle(context))


def _tell(context: Context, erased: Erased) -> None:
    """An entry's file is named after its title, so only its id is given."""
    cleaned = [file for file in erased.cleaned if is_global(file) or not is_absolute(file)]
    names = [re.sub(r"[^/]*-(\w{12})\.(?:md|txt)$", r"(entry \1)", file) for file in cleaned[:_NAMED]]
    more = f" and {len(cleaned) - _NAMED} more" * (len(cleaned) > _NAMED)
    context.dropped += [f"erased what was purged from {', '.join(names)}{more}"] * bool(names)
    context.dropped += [f"what was purged is hidden, but remains in {failure}" for failure in erased.failed]


def settle_everywhere(context: Context, rehearsed: Tombstone | None = None) -> Erased:
    """With a purge that is only `rehearsed`, it changes nothing."""
    erased = Erased()

    def settle_one(one: Context) -> None:
        part = erasing.erase(one, files_of(one), rehearsed) if rehearsed else settle(one)
        cleaned = part.cleaned + (erasing.exports_of(one.store) if rehearsed else [])
        erased.cleaned += [one.store.path(file) if context.store.is_users else file for file in cleaned]
        erased.failed += part.failed

    unchecked = in_each_store(context, settle_one)
    return Erased(list(dict.fromkeys(erased.cleaned)), erased.failed + unchecked)


def settle(context: Context) -> Erased:
    store, context = context.store, replace(context, deadline=float("inf"))
    with background.lock(store):
        tombstones.gather(store)
        clones.recover(context)
        forgotten, seen = tombstones.load(store), jsonfile.strings_at(tombstones.settled(store), "seen")
        new = [one for one in forgotten.latest if one.version not in seen]
        purges = [one for one in new if one.action == PURGE and one.secret]
        touched = _touched(context, forgotten, [one for one in new if one.action != UNDO])
        # A project that has no copy of something global is left as it is.
        ours = {one.key for one in tombstones.stored(store.path(tombstones.FILE))}
        concerned = [one for one in new if touched or one.action == UNDO or one.key in ours]
        days = {day for one in concerned for day in one.summaries} | {str(clock.find_day(file)) for file in touched}
        injection.withdraw(store, new)
        _remove_summaries(store, forgotten, days)
        erased = erasing.erase(context, list(dict.fromkeys([*touched, *tombstones.side_files(store)])))
        if purges:
            keep_stamps(context, *(purge.at for purge in purges))
            erased.cleaned += erasing.remove_copies(context, forgotten, purges)
        if forgotten.purges:
            erasing.drop_records(store, forgotten)
        if concerned:
            _derive_again(context, [file for file in touched if file not in erased.cleaned], days, new)
        if purges:
            erasing.scrub_index(context)
        _note_as_settled(store, forgotten, [] if erased.failed else [one for one in purges if one.key in ours])
    return erased


def _touched(context: Context, forgotten: Forgotten, new: list[Tombstone]) -> list[str]:
    """The files that these tombstones name or change."""
    found, may_be_anywhere = [], any(one.own or one.file == AN_ENTRY for one in new if not one.by)
    for file in (file for file in files_of(context) if may_be_anywhere or forgotten.naming(file, "")) if new else ():
        with suppress(Failure, OSError):
            veil = Veil(context.store, file, files.read_optional(context.store.path(file)))
            veil.apply(forgotten, new)
            found += [file] * bool(veil.by)
    return found


def _remove_summaries(store: Store, forgotten: Forgotten, days: set[str]) -> None:
    """Those that can be written again. One that was edited, or has lost its sources, is treated as a log is."""
    dates = list(filter(None, map(clock.find_day, days)))
    for name in {*(f"daily/{day}" for day in dates), *(f"weekly/{clock.week_of(day)}" for day in dates)}:
        text = files.read_optional(path := store.path(f"{SUMMARIES}/{name}.md"))
        lines = [line for line in text.split("\n") if not any(one.id in line for one in forgotten.purges)]
        if seal.opened(text)[1] and not seal.cites_what_is_gone(store, "\n".join(lines)):
            files.remove(path)


def _derive_again(context: Context, hiding: list[str], days: set[str], new: list[Tombstone]) -> None:
    """`hiding` are the files that read otherwise now, though they have not changed."""
    shelf, is_undone = logs.Logs(context), any(one.action == UNDO for one in new)
    of_days = [file for file in shelf.of_session("") if is_undone and str(clock.find_day(file)) in days]
    workflow.write(context, shelf, [*filter(logs.is_named_as_ours, hiding), *of_days])
    cache.with_index(context, lambda index: cache.read_again(context, index, hiding))
    refresh_derived(context, {day.toordinal() for day in map(clock.find_day, days) if day})


def _note_as_settled(store: Store, forgotten: Forgotten, erased: list[Tombstone]) -> None:
    for purge in (one for one in erased if one.hides and one.file != AN_ENTRY and ERASED not in one.kept):
        with store.writing():
            tombstones.amend(store, purge, ERASED)
    state, seen = tombstones.state_of(store), [one.version for one in forgotten.latest]
    is_all = [one.version for one in tombstones.load(store).latest] == seen  # Another may have come meanwhile.
    make_untracked_folder(os.path.dirname(path := store.cache(tombstones.SETTLED)))
    files.write(path, jsonfile.render_line({"state": state * is_all, "seen": seen}), durable=False)
