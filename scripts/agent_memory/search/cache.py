"""Keeping the index in line with the files, whatever state it is in, so that search needs no `build`."""

from __future__ import annotations

import os
import sqlite3
import time

from ..errors import Failure, explain
from ..forget import reader
from ..store import files, sources
from ..store.context import Context
from ..store.layout import CURATED, MIRROR, Store, make_untracked_folder
from ..store.scope import Owner
from ..value import TYPE_CHECKING
from . import chunks
from .document import Document
from .index import Index, Scanned, join_path, require, split_path

if TYPE_CHECKING:
    from typing import Callable, TypeVar

    Result = TypeVar("Result")

PARTIAL = "This answer is partial: the index is still catching up. `build` completes it."
_NOT_DAMAGE = ("locked", "readonly", "unable to open", "disk is full", "disk i/o", "no such module", "locking protocol")
_MIN_PATIENCE, _MAX_PATIENCE = 0.1, 5.0  # Seconds to wait for another writer.
_WAITS_PER_DEADLINE = 3  # So that one wait leaves time for a scan.

CHECK_ALL_UP_TO = 2000  # Files. Beyond that: folders, the most recently changed files, and every hit.
_RECENT = 150
_ALWAYS_FITS, _BYTES_PER_SECOND = 64_000, 200_000  # A file is indexed whole, so a large one needs time to be left.
# A batch's characters. It cannot stop at the deadline, so it shrinks as that comes near.
_SMALLEST_BATCH, _LARGEST_BATCH, _BATCH_PER_SECOND = 50_000, 2_000_000, 400_000
_FILE_OVERHEAD = 200  # Characters that a file counts for by itself, so that empty ones fill a batch too.
_COMPACT_ABOVE_FILES = 500
_SECONDS_TO_COMPACT = 5
_RULES = ".rules"  # A row among the folders, with the signature of the sources, globs and tombstones obeyed.
_CHANGING = -1
_WATCHED = """n IN (SELECT n FROM files WHERE folder IN ('', '.', '..', '../..') AND name IN (?, ?)
    UNION ALL SELECT n FROM files WHERE problem != ''
    UNION ALL SELECT * FROM (SELECT n FROM files ORDER BY modified DESC LIMIT ?))"""


def path_of(store: Store) -> str:
    return store.cache("index.sqlite")


def discard(store: Store) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        files.remove(path_of(store) + suffix)


def is_unavailable(error: Exception) -> bool:
    """Whether the cache is out of reach for now, and not damaged."""
    return isinstance(error, sqlite3.Error) and any(cause in str(error).lower() for cause in _NOT_DAMAGE)


def _is_damage(context: Context, error: sqlite3.DatabaseError) -> bool:
    """A wrong statement and a missing table give the same error, so then the file decides."""
    if type(error) is sqlite3.DatabaseError or "decode to UTF-8" in str(error):
        return True
    from contextlib import closing  # Only here, since it costs every search a millisecond.

    try:
        with closing(_open(context)) as index:
            return not index.is_sound()
    except sqlite3.DatabaseError as second:
        return not is_unavailable(second)


def with_index(
    context: Context, job: Callable[[Index], Result], thorough: bool = False, only: set[str] | None = None
) -> Result:
    """The job may run more than once. A ruined cache is made again; an unusable one gives way to a scan.

    With `only`, the cache looks for changes in just those files.
    """
    if context.settings.on("index") and context.store.exists() and context.store.is_own:
        for _ in range(2):
            try:
                return _run(context, _open(context), job, thorough, only)
            except sqlite3.DatabaseError as error:
                if is_unavailable(error):
                    break
                if not _is_damage(context, error):
                    raise
            try:
                discard(context.store)  # Only now: the error held a cursor, and Windows keeps a file that is open.
            except OSError:
                break
    return _run(context, Index(), job, thorough=True, only=None)


def _open(context: Context) -> Index:
    path = path_of(context.store)
    try:
        files.make_way(path)
        make_untracked_folder(os.path.dirname(path))
        if not os.path.exists(path):
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        raise sqlite3.OperationalError("unable to open") from error
    affordable = (context.deadline - time.monotonic()) / _WAITS_PER_DEADLINE
    return Index(path, patience=min(_MAX_PATIENCE, max(_MIN_PATIENCE, affordable)))


def _run(
    context: Context, index: Index, job: Callable[[Index], Result], thorough: bool, only: set[str] | None
) -> Result:
    try:
        try:
            behind = _refresh(context, index, thorough) if only is None else refresh_files(context, index, only)
        except sqlite3.OperationalError as error:
            # While another process writes, a small store is scanned; a large one answers from what is there,
            # unless that may have been forgotten since.
            if (
                "locked" not in str(error)
                or thorough
                or index.file_count() <= CHECK_ALL_UP_TO
                or _has_new_rules(context, index)
            ):
                raise
            behind = True
        if behind:
            fall_behind(context, index)
        result = job(index)
        if garbled := index.garbled():
            others = f", nor are {len(garbled) - 1} more files that `doctor` lists" if garbled[1:] else ""
            path = context.store.path(garbled[0])
            context.warn(f"searched only in part: {path} is not UTF-8{others}; {files.how_to_convert(path)}")
        for problem in index.problems().values():
            context.warn(f"skipped a file: {problem}")
        return result
    finally:
        index.close()


def fall_behind(context: Context, index: Index) -> None:
    """There was no time to index everything. The answer says so, and a `build` does the rest."""
    context.warn(PARTIAL)
    if index.path:
        from ..store import background

        background.start(context, "--index-only")


def require_store(context: Context) -> None:
    if not context.store.exists():
        raise Failure(f"there is no store at {context.store.root}; save with `after-task` first, or pass --workspace")


def _refresh(context: Context, index: Index, thorough: bool) -> bool:
    """Says whether the deadline left anything undone."""
    store = context.store
    known_folders: dict[str, int] = dict(index.rows("SELECT * FROM folders", (), str, int))
    require("\0" not in "".join(known_folders))
    rules = _rules_of(store)
    new_rules = known_folders.pop(_RULES, 0) != rules
    if new_rules:
        _drop_outdated(store, index)
    for problem in store.source_problems:
        context.warn(str(problem))
    if new_rules and index.path and any(source.personal for source in store.sources()):
        store.leave_address()  # This index is about to hold text that a global purge must reach.
    listed, folders = _list_changed_folders(context, known_folders, thorough or new_rules)
    known = _files_to_check(index, folders, thorough or new_rules)
    listed.update(file for file in sources.lone_files(store) if sources.covers(store, file))
    current: dict[str, int | None] = dict(known)
    for file in (*listed.difference(known), *sources.changed(store, known)):
        current[file] = sources.signature_of(store, file)
    if folders:
        for file in known.keys() - listed:
            if new_rules or file.rpartition("/")[0] in folders:  # Unlisted, though `stat` may find it.
                current[file] = None
    unread = _apply(context, index, known, current)
    if rules != _rules_of(store):  # A tombstone that came meanwhile may have missed some of it.
        folders[_RULES] = _CHANGING
    elif new_rules:
        folders[_RULES] = rules or None
    if folders:
        _record_folders(index, folders, unread)
    return bool(unread) or index.needs_sweeping()


def _rules_of(store: Store) -> int:
    return sources.signature_of_rules(store, reader.signature(store))


def _has_new_rules(context: Context, index: Index) -> bool:
    known = dict(index.rows("SELECT * FROM folders WHERE path = ?", (_RULES,), str, int))
    return bool(known.get(_RULES, 0) != _rules_of(context.store))


def _drop_outdated(store: Store, index: Index) -> None:
    """At once, so that nothing forgotten shows if there is no time to read them again."""
    if outdated := list(reader.outdated_among(store, index.every())):
        with index.transaction():
            index.update(outdated, [], most_swept=0)


def _files_to_check(index: Index, changed_folders: dict[str, int | None], thorough: bool) -> dict[str, int]:
    """With the signatures that the index has for them."""
    if thorough or index.file_count() <= CHECK_ALL_UP_TO:
        return _signatures(index, "1", ())
    known = _signatures(index, _WATCHED, (CURATED, MIRROR, _RECENT))
    for folder in changed_folders:
        known.update(_signatures(index, "folder = ?", (folder,)))
    return known


def _record_folders(index: Index, folders: dict[str, int | None], unread: list[str]) -> None:
    """A folder with unread files stays unsettled, so that the next search lists it again."""
    unfinished = {file.rpartition("/")[0] for file in unread}
    with index.transaction():
        for folder, signature in folders.items():
            index.db.execute("DELETE FROM folders WHERE path=?", (folder,))
            if signature is not None:
                row = (folder, sources.UNSETTLED if folder in unfinished else signature)
                index.db.execute("INSERT INTO folders VALUES(?, ?)", row)


def refresh_files(context: Context, index: Index, files: set[str]) -> bool:
    """Index just these, which may be new. Says whether the deadline left anything undone."""
    files = {file for file in files if sources.covers(context.store, file)}
    current = {file: sources.signature(context.store.path(file)) for file in files}
    return bool(_apply(context, index, _signatures_of(index, files), current)) or index.needs_sweeping()


def read_again(context: Context, index: Index, files: list[str]) -> None:
    """Though they have not changed."""
    covered = (file for file in files if sources.covers(context.store, file) and index.document(file))
    _apply(context, index, {}, {file: sources.signature_of(context.store, file) for file in covered})


def outdated(context: Context, index: Index, files: set[str]) -> set[str]:
    """Those that have changed since they were indexed."""
    known = _signatures_of(index, files)
    return {file for file in known if sources.signature_of(context.store, file) != known[file]}


def overlooked(context: Context, index: Index) -> set[str]:
    """The changed files of a large store, where only some are checked unasked."""
    known = _signatures(index, "1", ()) if index.file_count() > CHECK_ALL_UP_TO else {}
    return set(sources.changed(context.store, known))


def _signatures_of(index: Index, files: set[str]) -> dict[str, int]:
    known: dict[str, int] = {}
    for file in files:
        known.update(_signatures(index, "folder = ? AND name = ?", split_path(file)))
    return known


def _signatures(index: Index, condition: str, parameters: tuple[object, ...]) -> dict[str, int]:
    rows = index.rows(f"SELECT folder, name, signature FROM files WHERE {condition}", parameters, str, str, int)
    known = {join_path(folder, name): signature for folder, name, signature in rows}
    require("\0" not in "".join(known))
    return known


def _list_changed_folders(
    context: Context, known: dict[str, int], thorough: bool
) -> tuple[set[str], dict[str, int | None]]:
    """The files in folders that changed, and each such folder's new signature: None if it is gone."""
    store = context.store
    waiting = list(known) if thorough else sources.changed(store, known)
    waiting += [path for path in sources.top_folders(store) if path not in known and sources.covers(store, path)]
    listed: set[str] = set()
    folders: dict[str, int | None] = {}
    while waiting:
        folder = waiting.pop()
        if not sources.covers(store, folder):
            folders[folder] = None
            continue
        folders[folder] = sources.signature_of(store, folder)
        try:
            files, subfolders = sources.list_folder(store, folder)
        except (FileNotFoundError, NotADirectoryError):
            folders[folder] = None
        except OSError as error:
            folders[folder] = sources.UNSETTLED
            context.warn(f"skipped a folder: {explain(error)}")
        else:
            listed.update(_indexable(context, files))
            waiting += [path for path in _indexable(context, subfolders) if path not in known]
    return listed, folders


def _indexable(context: Context, paths: list[str]) -> list[str]:
    """Less what is excluded. SQLite cannot hold a name that is not Unicode."""
    paths = [path for path in paths if sources.covers(context.store, path)] if context.store.exclude else paths
    broken = [path for path in paths if not path.isascii() and any("\ud800" <= char <= "\udfff" for char in path)]
    for path in broken:
        context.warn(f"skipped {path!a}: its name is not UTF-8; rename it")
    return [path for path in paths if path not in broken]


def _apply(context: Context, index: Index, known: dict[str, int], current: dict[str, int | None]) -> list[str]:
    """Index what differs, newest first and in committed batches. Returns what the deadline left."""
    gone = [file for file in known if current[file] is None]
    changed = [file for file, now in current.items() if now is not None and (not now or now != known.get(file))]
    if changed and context.deadline < float("inf"):
        changed = reader.not_being_erased(context.store, changed)
    largest = max(_ALWAYS_FITS, (context.deadline - time.monotonic()) * _BYTES_PER_SECOND)
    about = {file: _time_and_size(context, file) for file in changed}
    waiting = sorted(
        (modified, file) for file, (modified, size) in about.items() if not largest < size <= files.MAX_BYTES
    )
    too_large = about.keys() - {file for _, file in waiting}
    while waiting or gone or index.needs_sweeping():
        batch = _scan_batch(context, waiting, current)
        with index.transaction():
            index.update(gone, batch, _batch_size(context.deadline))
        gone = []
        if context.progress:
            context.progress(len(changed) - len(waiting), len(changed))
        if time.monotonic() >= context.deadline:
            break
    if len(changed) > _COMPACT_ABOVE_FILES and context.deadline - time.monotonic() > _SECONDS_TO_COMPACT:
        index.compact()
    return [*too_large, *(file for _, file in waiting)]


def _scan_batch(context: Context, waiting: list[tuple[int, str]], current: dict[str, int | None]) -> list[Scanned]:
    """Takes files off the end of `waiting`: one even past the deadline, so that every search gets further."""
    batch = []
    room = _batch_size(context.deadline)
    while waiting and room > 0:
        modified, file = waiting.pop()
        scanned = _scan(context, file, current[file] or sources.UNSETTLED, modified)
        is_named_for_purged_words = scanned.document.id and context.store.purged_in.get(file)
        batch += [] if is_named_for_purged_words else [scanned]
        room -= _FILE_OVERHEAD + sum(chunk.size for chunk in scanned.chunks)
        if time.monotonic() >= context.deadline:
            break
    return batch


def _batch_size(deadline: float) -> int:
    return int(min(_LARGEST_BATCH, max(_SMALLEST_BATCH, (deadline - time.monotonic()) * _BATCH_PER_SECOND)))


def _time_and_size(context: Context, file: str) -> tuple[int, int]:
    try:
        info = os.stat(context.store.path(file))
    except OSError:
        return 0, 0
    return int(info.st_mtime), info.st_size


def _scan(context: Context, file: str, signature: int, modified: int) -> Scanned:
    try:
        document, passages = reader.read(context.store, file)
        signature = sources.UNSETTLED if context.store.purged_in.get(file) else signature  # Until that is erased.
        return Scanned(document, signature, modified, chunks.pack(document, passages))
    except (Failure, OSError) as error:
        transient = isinstance(error, OSError)  # Such as a file that a sync client has evicted.
        unread = Document(file, "note", Owner(), day=1)
        return Scanned(unread, sources.UNSETTLED if transient else signature, modified, [], explain(error))
