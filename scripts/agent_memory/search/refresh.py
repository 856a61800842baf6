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
from .index import Index, Scanned, join_path

CHECK_ALL_UP_TO = 2000  # Files. Beyond that: folders, the most recently changed files, and every hit.
_RECENT = 150
_BATCH_CHARACTERS = 1_000_000


def refresh(memory: Memory, index: Index, thorough: bool = False) -> int:
    """Returns how many files the deadline left unread."""
    listed, folders = _list_changed_folders(memory, index, thorough)
    everything = thorough or index.totals()[0] <= CHECK_ALL_UP_TO
    known = _signatures(index, "1" if everything else _WATCHED, () if everything else (CURATED, MIRROR, _RECENT))
    for folder in () if everything else folders:
        known.update(_signatures(index, "folder = ?", (folder,)))
    outside = memory.store.outside_file()
    root = memory.store.root + os.sep
    current = {file: walk.signature(root + file) for file in (*listed, *known)}
    current[outside] = walk.signature(memory.store.path(outside))
    for file in known.keys() - listed if folders else ():
        if file.rpartition("/")[0] in folders:  # Unlisted, though `stat` may find it under another case.
            current[file] = None
    unread = _apply(memory, index, known, current)
    if folders:
        unfinished = {file.rpartition("/")[0] for file in unread}
        with index.transaction():
            for folder, signature in folders.items():
                index.db.execute("DELETE FROM folders WHERE path=?", (folder,))
                if signature is not None:
                    row = (folder, walk.UNSETTLED if folder in unfinished else signature)
                    index.db.execute("INSERT INTO folders VALUES(?, ?)", row)
    return len(unread)


_WATCHED = """n IN (SELECT n FROM files WHERE folder IN ('', '..', '../..') AND name IN (?, ?)
    UNION ALL SELECT n FROM files WHERE problem != ''
    UNION ALL SELECT * FROM (SELECT n FROM files ORDER BY modified DESC LIMIT ?))"""


def recheck(memory: Memory, index: Index, files: set[str]) -> bool:
    """Index these files again if they changed, and say whether any did."""
    known: dict[str, int] = {}
    for file in files:
        known.update(_signatures(index, "folder = ? AND name = ?", file.rpartition("/")[::2]))
    current = {file: walk.signature(memory.store.path(file)) for file in known}
    if known != current:
        _apply(memory, index, known, current)
    return known != current


def _signatures(index: Index, condition: str, parameters: tuple[object, ...]) -> dict[str, int]:
    rows = index.db.execute(f"SELECT folder, name, signature FROM files WHERE {condition}", parameters)
    return {join_path(folder, name): signature for folder, name, signature in rows}


def _list_changed_folders(memory: Memory, index: Index, thorough: bool) -> tuple[set[str], dict[str, int | None]]:
    """The files in folders that changed, and each such folder's new signature: None if it is gone."""
    known: dict[str, int] = dict(index.db.execute("SELECT * FROM folders"))
    root = memory.store.root + os.sep
    waiting = [path for path, old in known.items() if thorough or not old or walk.signature(root + path) != old]
    waiting += [] if "" in known else [""]
    listed: set[str] = set()
    folders: dict[str, int | None] = {}
    while waiting:
        folder = waiting.pop()
        folders[folder] = walk.signature(root + folder)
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
        batch: list[Scanned] = []
        size = 0
        while waiting and size < _BATCH_CHARACTERS and (not batch or time.monotonic() < memory.deadline):
            modified, file = waiting.pop()
            batch.append(_scan(memory, file, current[file] or walk.UNSETTLED, modified))
            size += 200 + sum(len(chunk.passages) for chunk in batch[-1].chunks)
        with index.transaction():
            index.update(gone, batch)
        gone = []
        if memory.progress:
            memory.progress(len(changed) - len(waiting), len(changed))
        if time.monotonic() >= memory.deadline:
            break
    if len(changed) > 500 and memory.deadline - time.monotonic() > 5:
        index.compact()
    return [file for _, file in waiting]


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
        unread = Document(file, "note", Owner(), 1)
        return Scanned(unread, walk.UNSETTLED if passing else signature, modified, [], explain(error))
