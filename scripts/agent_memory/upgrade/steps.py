"""The steps of the upgrade, in order.

Each adds only what is missing, and nothing is removed until the end, so it can be killed anywhere and run again.
What it writes into the store depends on nothing but the store's files, so that two clones agree.
"""

from __future__ import annotations

import os
import shutil
import tempfile
import time
import weakref
from contextlib import suppress

from ..briefing import mirror
from ..briefing.records import Records
from ..errors import Failure, explain
from ..sessions import workflow
from ..sessions.logs import Logs
from ..store import background, files
from ..store.context import Context
from ..store.files import Busy, Lock
from ..store.layout import ARCHIVE, FORMAT, MIRROR, RECORDS_OF_FORMAT_1, Store
from ..value import TYPE_CHECKING, replace
from . import forgetting, ids, outcomes, records, sessions
from .old import Old

if TYPE_CHECKING:
    from typing import Iterator

_LEAST_PATIENCE = 0.5  # Seconds.


def _remove_old_files(old: Old) -> Iterator[None]:
    store = old.store
    for file in (*old.workflows, *old.archives, *old.records):
        if file in old.moved:
            files.remove(store.path(file))
        else:
            aside = files.free_name(store.local("not-upgraded", file))
            files.move(store.path(file), aside)
            old.context.warn(f"{file} could not be read, and was moved to {aside}")
        yield
    files.remove(store.path(records.CONTINUED_FILE))
    for folder in (RECORDS_OF_FORMAT_1, f"{ARCHIVE}/cold", ARCHIVE):
        with suppress(OSError):  # It holds files of someone else's.
            os.rmdir(store.path(folder))


def _write_derived(old: Old) -> Iterator[None]:
    context = old.context.as_default_agent()
    shelf = Logs(context)
    workflow.write(context, shelf, shelf.of_session(""))
    if os.path.exists(old.store.path(MIRROR)):
        mirror.write(Records(old.context))
    yield


_AT_ONCE = (records.move_records, sessions.convert, records.point_mirror)  # After these, a hook can capture.
_STEPS = (
    records.move_archives,
    outcomes.move,
    ids.keep,
    forgetting.convert,
    sessions.capture_waiting,
    _remove_old_files,
    _write_derived,
)


def run(context: Context, deadline: float = float("inf"), is_kept: bool = True) -> None:
    """If the deadline comes first, the store is left marked as upgrading, and a `build` goes on with it.

    A store that is not kept, because it is being merged, is not marked as upgraded: git may track that mark.
    """
    store = context.store
    if not os.access(store.root, os.W_OK):
        stand_in(context)
        return
    patience, store.is_upgrading = store.lock.patience, True
    store.lock.patience = max(_LEAST_PATIENCE, deadline - time.monotonic())
    try:
        with store.writing():
            _take_steps(context, deadline, is_kept)
    except Busy:
        if deadline == float("inf"):
            raise
    except OSError as error:
        raise Failure(f"could not upgrade {store.root}, and nothing is lost: {explain(error)}") from None
    finally:
        store.lock.patience = patience
    if store.is_upgrading:
        background.start(context)


def _take_steps(context: Context, deadline: float, is_kept: bool) -> None:
    store = context.store
    if store.needs_upgrading():  # Unless the lock's last holder has done it.
        old = Old(context)
        for step in (*_AT_ONCE, *_STEPS):
            store.is_upgrading = step is not _write_derived
            for _ in step(old):
                if step not in _AT_ONCE and store.is_upgrading and time.monotonic() > deadline:
                    return
        if is_kept and not store.older_branch():
            store.write_git_rules()
            store.write_format()
        store.mark_local_format()
    store.is_upgrading = False


def stand_in(context: Context) -> None:
    """A store that may not be written is read from an upgraded copy, which lasts as long as the store is open."""
    store = context.store
    if store.is_users:
        return  # It has only notes.
    original, top = store.root, tempfile.mkdtemp(prefix=f"agent-memory-format-{FORMAT}-")
    weakref.finalize(store, shutil.rmtree, top, ignore_errors=True)
    copy = Store(top, os.path.join(top, os.path.relpath(original, store.workspace)))
    copy.leave_address = lambda: None  # type: ignore[method-assign]
    beside = [store.path(store.outside_file()), *store.identity_files()]
    for path in [*_files_of(store), *filter(files.is_file_named, beside)]:
        inside = files.is_below(path, original)
        target = copy.path(store.relative(path)) if inside else os.path.join(top, os.path.basename(path))
        files.make_folder(os.path.dirname(target))
        shutil.copyfile(path, target)
        shutil.copystat(path, target)
        os.chmod(target, 0o600)
    run(replace(context, store=copy))
    store.sources()  # They are found from the real place.
    store.workspace, store.root, store.lock, store.stands_for = top, copy.root, Lock(copy.lock.path), original


def _files_of(store: Store) -> list[str]:
    from ..store.copying import files_under

    local = [store.local("machine"), *files_under(store.local("sessions"))] if store.is_own else []
    return [path for path in (*files_under(store.root), *local) if os.access(path, os.R_OK)]
