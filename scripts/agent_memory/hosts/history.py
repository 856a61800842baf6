"""Finding the sessions that hosts keep on disk, and reading one from its start. Nothing here writes."""

from __future__ import annotations

import glob
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from ..errors import Failure, explain
from ..sessions.events import Past
from ..sessions.unread import UNKNOWN, UNSPOKEN, Unreadable, was_missed
from ..value import TYPE_CHECKING, value
from . import MODULES, adapter_for
from .transcript import Dialogue, row_of

if TYPE_CHECKING:
    from typing import Any, Generator, Iterator

    from ..sessions.events import Turn
    from ..store.jsonfile import Json


_HELD = 4_500_000  # Bytes of a transcript that are parsed at once.
_LONGEST_LINE = 16_000_000
_LINE_START = 400
_IN_A_NAME = 8  # Characters of a session's id.
_DAMAGED = "damaged or oversized lines; the rest of each session was read"
_COMPRESSED = "compressed files; unpack copies, as with `zstd -d`, `gunzip` or `tar`, and name their folder with --from"
_LATER_SQLITE = (
    f"databases that SQLite {sqlite3.sqlite_version} cannot open, as OpenClaw's need 3.37"
    "; point MEMORY_PYTHON at a Python with a later SQLite"
)


@value
class Found:
    sessions: list[Past] = []
    unread: list[tuple[str, str, int]] = []  # A file, why, and how much of it.


def find(hosts: list[str], below: str = "", since: float = 0) -> Found:
    """In each host's own folder, or else in or at `below`. The oldest is first, so a fork follows its original."""
    found = Found()
    for path, candidates in _files(list(MODULES) if below else hosts, below).items():
        if _changed(path) < since:
            continue
        try:
            sessions = next((each for host in candidates if (each := _sessions_in(host, path)) is not None), None)
        except (Failure, OSError) as error:
            why = str(error) if isinstance(error, Unreadable) else f"files that cannot be read, as in: {explain(error)}"
            found.unread.append((path, why, 1))
            continue
        if sessions is None and os.path.getsize(path):
            found.unread.append((path, UNKNOWN, 1))
        for past in (past for past in sessions or () if past.host in hosts):
            if past.failed and past.name and path == below:  # The user has asked for this very one.
                past.failed, past.skipped = False, {}
            if past.failed:
                found.unread += past.unread
            elif past.changed >= since:
                found.sessions.append(past)
    found.sessions.sort(key=lambda past: past.began)
    return found


def transcript_of(host: str, session: str) -> str:
    """Empty if the host no longer has it. Most name the file for the session, so those files are read first."""
    for path in sorted(_files([host], ""), key=lambda path: session[:_IN_A_NAME] not in path):
        with suppress(Failure, OSError):
            if any(past.name == session for past in _sessions_in(host, path) or ()):
                return path
    return ""


def _files(hosts: list[str], below: str) -> dict[str, list[str]]:
    """Each file, in the order of their last change, with the hosts that it may be of."""
    files: dict[str, list[str]] = {}
    if below:
        files = dict.fromkeys(_anywhere_in(below, hosts) if os.path.isdir(below) else [below], hosts)
    for host in () if below else hosts:
        history = adapter_for(host).history
        files.update({path: [host] for path in _matching(history.folder(), history.patterns)})
    return {path: files[path] for path in sorted(files, key=lambda path: (os.path.getmtime(path), path))}


def _anywhere_in(folder: str, hosts: list[str]) -> Iterator[str]:
    """In what looks like a host's own folder, only where it keeps its sessions, and in hidden folders."""
    patterns = tuple(pattern for host in hosts for pattern in adapter_for(host).history.patterns)
    names = ("*.jsonl*", *(pattern.rpartition("/")[2] for pattern in patterns if "/*." not in pattern))
    seen = set()
    for parent, folders, _ in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [name for name in folders if os.path.realpath(os.path.join(parent, name)) not in seen]
        if known := _matching(parent, patterns):
            folders[:] = [name for name in folders if name.startswith(".")]
        yield from known or _matching(parent, names)


def _matching(folder: str, patterns: tuple[str, ...]) -> list[str]:
    whole = (os.path.join(glob.escape(folder), *pattern.split("/")) for pattern in patterns)
    paths = (glob.iglob(pattern, recursive=True) for pattern in whole)
    return [path for each in paths for path in each if os.path.isfile(path) and not path.endswith(".lock")]


def _sessions_in(host: str, path: str) -> list[Past] | None:
    if path.endswith((".zst", "gz", ".xz", ".zip", ".tar")):
        raise Unreadable(_COMPRESSED)
    info = os.stat(path)  # Before it is read, so that what is added meanwhile counts as a change.
    with closing(_lines_of(path)) as lines:
        sessions = adapter_for(host).history.sessions_in(path, filter(None, map(row_of, lines)))
    for past in sessions or ():
        past.host, past.path = host, path
        past.version = past.version or f"{info.st_size} {info.st_mtime_ns}"
        past.changed = past.changed or _changed(path)
    return sessions


def _changed(path: str) -> float:
    """A database's latest changes lie in a file beside it."""
    return max(map(os.path.getmtime, filter(os.path.exists, (path, f"{path}-wal"))))


def _lines_of(path: str) -> Generator[bytes, None, None]:
    """Of a line that is too long to hold, only the start."""
    with open(path, "rb", buffering=1 << 18) as file:
        while line := file.readline(_LONGEST_LINE):
            yield line
            while len(line) == _LONGEST_LINE and not line.endswith(b"\n"):
                line = file.readline(_LONGEST_LINE)


def turns_of(past: Past) -> Iterator[Turn]:
    history, dialogue = adapter_for(past.host).history, Dialogue()
    rows: list[Json] = []
    held, is_whole = 0, True
    yield from history.undone_before(past.path)
    for line in past.lines() if past.lines else _lines_of(past.path):
        if history.noise and history.noise in line[:_LINE_START]:
            continue
        if held > _HELD:
            history.read_rows(rows, dialogue)
            rows, held, is_whole = [], 0, False
            for turn in dialogue.take_earlier():
                yield turn
                turn.calls = []  # So that a long transcript is never held whole.
        if (row := row_of(line)) is None:
            past.skip(_DAMAGED)
        elif row:
            rows.append(row)
            held += len(line)
    history.read_rows(rows, dialogue)
    past.scripted = bool(dialogue.scripted)
    turns = dialogue.turns()
    if (is_whole or dialogue.is_empty) and not past.skipped and was_missed(turns, rows):
        past.leave(UNSPOKEN)
    yield from turns


def query_database(path: str, statement: str, *parameters: object) -> Iterator[Any]:
    """Even a reader makes files beside a database that nobody has open, unless it is told that nobody will write."""
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?{mode}", uri=True)) as database:
            database.row_factory = sqlite3.Row
            yield from database.execute(statement, parameters)
    except sqlite3.Error as error:
        if "malformed database schema" in str(error):
            raise Unreadable(_LATER_SQLITE) from None
        raise Failure(
            f"cannot read {path} ({error}); unless it is damaged, try a later Python or agent-memory"
        ) from None
