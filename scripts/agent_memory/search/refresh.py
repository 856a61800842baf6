"""Bringing the index in line with the files, so that search needs no `build`."""

from __future__ import annotations

import os
import time

from ..errors import Failure, explain
from ..formats.document import Document
from ..store import walk
from ..store.layout import CURATED, MIRROR
from ..store.memory import Memory
from ..store.scope import Owner
from . import chunks
from .index import Index, Scanned, join_path, require, split_path

CHECK_ALL_UP_TO = 2000  # Files. Beyond that: folders, the most recently changed files, and every hit.
_RECENT = 150
_BATCH_CHARACTERS = 1_000_000
_FILE_OVERHEAD = 200  # Characters that a file counts for by itself, so that empty ones fill a batch too.
_COMPACT_ABOVE_FILES = 500
_SECONDS_TO_COMPACT = 5
_WATCHED = """n IN (SELECT n FROM files WHERE folder IN ('', '.', '..', '../..') AND name IN (?, ?)
    UNION ALL SELECT n FROM files WHERE problem != ''
    UNION ALL SELECT * FROM (SELECT n FROM files ORDER BY modified DESC LIMIT ?))"""


def refresh(memory: Memory, index: Index, thorough: bool = False) -> int:
    """Returns how many files the deadline left unread."""
    listed, folders = _list_changed_folders(memory, index, thorough)
    known = _files_to_check(index, folders, thorough)
    store = memory.store
    current = {file: walk.signature_of(store, file) for file in (*listed, *known)}
    current.update({file: walk.signature(store.path(file)) for file in walk.lone_files(store)})
    if folders:
        for file in known.keys() - listed:
            if file.rpartition("/")[0] in folders:  # Unlisted, though `stat` may find it under another case.
                current[file] = None
    unread = _apply(memory, index, known, current)
    if folders:
        _record_folders(index, folders, unread)
    return len(unread)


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
                row = (folder, walk.UNSETTLED if folder in unfinished else signature)
                index.db.execute("INSERT INTO folders VALUES(?, ?)", row)


def refresh_files(memory: Memory, index: Index, files: set[str]) -> int:
    """Index just these, which may be new. Returns how many the deadline left unread."""
    current = {file: walk.signature(memory.store.path(file)) for file in files}
    return len(_apply(memory, index, _signatures_of(index, files), current))


def recheck(memory: Memory, index: Index, files: set[str]) -> bool:
    """Index these files again if they changed, and say whether any did."""
    known = _signatures_of(index, files)
    current = {file: walk.signature(memory.store.path(file)) for file in known}
    if known != current:
        _apply(memory, index, known, current)
    return known != current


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


def _list_changed_folders(memory: Memory, index: Index, thorough: bool) -> tuple[set[str], dict[str, int | None]]:
    """The files in folders that changed, and each such folder's new signature: None if it is gone."""
    known: dict[str, int] = dict(index.rows("SELECT * FROM folders", (), str, int))
    require("\0" not in "".join(known))
    store = memory.store
    waiting = [path for path, old in known.items() if thorough or not old or walk.signature_of(store, path) != old]
    waiting += [path for path in walk.top_folders(store) if path not in known]
    listed: set[str] = set()
    folders: dict[str, int | None] = {}
    while waiting:
        folder = waiting.pop()
        folders[folder] = walk.signature_of(store, folder)
        try:
            files, subfolders = walk.list_folder(memory.store, folder)
        except (FileNotFoundError, NotADirectoryError):
            folders[folder] = None
        except OSError as error:
            folders[folder] = walk.UNSETTLED
            memory.warn(f"skipped a folder: {explain(error)}")
        else:
            listed.update(_storable(memory, files))
            waiting += [path for path in _storable(memory, subfolders) if path not in known]
    return listed, folders


def _storable(memory: Memory, paths: list[str]) -> list[str]:
    """SQLite cannot hold a name that is not Unicode."""
    broken = [path for path in paths if not path.isascii() and any("\ud800" <= char <= "\udfff" for char in path)]
    for path in broken:
        memory.warn(f"skipped {path!a}: its name is not UTF-8; rename it")
    return [path for path in paths if path not in broken]


def _apply(memory: Memory, index: Index, known: dict[str, int], current: dict[str, int | None]) -> list[str]:
    """Index what differs, newest first and in committed batches. Returns what the deadline left."""
    gone = [file for file in known if current[file] is None]
    changed = [file for file, now in current.items() if now is not None and (not now or now != known.get(file))]
    waiting = sorted((_modified(memory, file), file) for file in changed)
    while waiting or gone:
        batch = _scan_batch(memory, waiting, current)
        with index.transaction():
            index.update(gone, batch)
        gone = []
        if memory.progress:
            memory.progress(len(changed) - len(waiting), len(changed))
        if time.monotonic() >= memory.deadline:
            break
    if len(changed) > _COMPACT_ABOVE_FILES and memory.deadline - time.monotonic() > _SECONDS_TO_COMPACT:
        index.compact()
    return [file for _, file in waiting]


def _scan_batch(memory: Memory, waiting: list[tuple[int, str]], current: dict[str, int | None]) -> list[Scanned]:
    """Takes files off the end of `waiting`: one even past the deadline, so that every search gets further."""
    batch = []
    size = 0
    while waiting and size < _BATCH_CHARACTERS:
        modified, file = waiting.pop()
        scanned = _scan(memory, file, current[file] or walk.UNSETTLED, modified)
        batch.append(scanned)
        size += _FILE_OVERHEAD + sum(len(chunk.passages) for chunk in scanned.chunks)
        if time.monotonic() >= memory.deadline:
            break
    return batch


def _modified(memory: Memory, file: str) -> int:
    try:
        return int(os.path.getmtime(memory.store.path(file)))
    except OSError:
        return 0


def _scan(memory: Memory, file: str, signature: int, modified: int) -> Scanned:
    from . import splitting  # Most searches find nothing changed, and never load the readers.

    try:
        document, passages = splitting.read(memory.store, file)
        return Scanned(document, signature, modified, chunks.pack(document, passages))
    except (Failure, OSError) as error:
        passing = isinstance(error, OSError)  # Such as a file that a sync client has evicted.
        unread = Document(file, "note", Owner(), day=1)
        return Scanned(unread, walk.UNSETTLED if passing else signature, modified, [], explain(error))
