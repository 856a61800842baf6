"""Bounded reads, writes that either happen whole or not at all, and the lock that writers hold.

A link that git brought, and that leads out of its repository, counts as nothing: a write takes its place. That is
checked here, and not where stores are found, because a pull can bring one at any time.
"""

from __future__ import annotations

import errno
import os
import stat
import sys
import time
from contextlib import suppress

from .. import text
from ..errors import Failure
from ..value import TYPE_CHECKING
from .ownership import foreign_link

if TYPE_CHECKING:
    from io import BufferedReader
    from typing import Callable, Iterator, TypeVar

    Result = TypeVar("Result")

_RETRY_SECONDS = 0.005
_LOCKED_BYTE = 2**30  # Far past the end, since nobody else can read a byte that is locked.

MAX_BYTES = 10 * 1024 * 1024
CLOCK_TICK = 0.02  # Seconds. Two changes closer than this can get the same time from the file system.
TEMPORARY = ".agent-memory-tmp"
_RANDOM_NAME_BYTES = 6
_READ_PATIENCE, _CHANGE_PATIENCE = 1.0, 3.0  # Seconds to wait for another process to close a file.
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)

_PATIENCE_SECONDS = 30.0
_ABANDONED_SECONDS = 3600


if sys.platform == "win32":
    import msvcrt

    def _take_lock(descriptor: int) -> None:
        """Until the descriptor is closed. Raises PermissionError while another has the lock."""
        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    _HELD = PermissionError
else:
    import fcntl

    def _take_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    _HELD = BlockingIOError


class ForeignLink(Failure, FileNotFoundError):
    """To a reader who can do without the file, it is missing."""


def refuse_foreign(path: str) -> None:
    if link := foreign_link(path):
        remedy = "remove it, or if it is yours, have git stop tracking it"
        raise ForeignLink(f"{link} came with git and leads out of the project, so it is not followed; {remedy}")


def make_way(path: str) -> None:
    """Before anything is changed there."""
    if link := foreign_link(path):
        os.unlink(link)


def _when_free(action: Callable[[], Result], path: str, seconds: float = _CHANGE_PATIENCE) -> Result:
    """Windows denies access alike to a file that is in use and to one that is protected, so both are waited for."""
    deadline = time.monotonic() + seconds
    while True:
        late = time.monotonic() > deadline  # Asked first, so that a process that was held up still gets a last try.
        try:
            return action()
        except PermissionError as error:
            is_read_only = os.access(path, os.R_OK) and not os.access(path, os.W_OK)
            if sys.platform != "win32" or os.path.isdir(path) or is_read_only:
                raise
            if late:
                raise OSError(errno.EBUSY, "another program has it open, or it is protected", path) from error
        time.sleep(_RETRY_SECONDS)


def reading(path: str) -> BufferedReader:
    """Opens a file that another process may be replacing."""
    refuse_foreign(path)
    return _when_free(lambda: open(path, "rb"), path, _READ_PATIENCE)


def read_all(path: str) -> bytes:
    """However large it is."""
    with reading(path) as file:
        return file.read()


def read_bytes(path: str) -> bytes:
    info = os.stat(path)
    if not stat.S_ISREG(info.st_mode):
        raise Failure(f"{path} is not a regular file; name a text file")
    if info.st_size > MAX_BYTES:
        raise Failure(f"{path} is over 10 MB; split it into smaller files")
    return read_all(path)


def to_text(data: bytes, source: str) -> str:
    if len(data) > MAX_BYTES:
        raise Failure(f"{source} is over 10 MB; save a summary of it instead")
    if text.is_binary(data):
        raise Failure(f"{source} is binary, not text; convert it to text first")
    return text.decode(data)


def how_to_convert(path: str) -> str:
    import shlex

    command = f"iconv -f CODEPAGE -t UTF-8 {shlex.quote(path)}"
    return f"save it as UTF-8, which `{command}` prints, given its code page, such as CP1252 or GBK"


def read_unicode(path: str) -> bytes:
    """For what is written back or must be understood whole, so that no letter may be lost."""
    data = read_bytes(path)
    if not text.is_unicode(data):
        raise Failure(f"{path} is not UTF-8; {how_to_convert(path)}")
    return data


def read_exact(path: str) -> str:
    return to_text(read_unicode(path), path)


def read_text(path: str) -> str:
    """What can be read of it."""
    return to_text(read_bytes(path), path)


def is_garbled(path: str, as_read: str) -> bool:
    """Whether `read_text` lost letters. A file may also hold the replacement character itself."""
    return "\ufffd" in as_read and not text.is_unicode(read_bytes(path))


def read_optional(path: str) -> str:
    try:
        return read_text(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""


def names_in(folder: str) -> list[str]:
    try:
        refuse_foreign(folder)
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except (FileNotFoundError, NotADirectoryError):
        return []


def is_file_named(path: str) -> bool:
    """In that very case, even where the file system would take `user.md` for `USER.md`."""
    if not os.path.isfile(path) or foreign_link(path):
        return False
    folder, name = os.path.split(path)
    return not os.path.exists(os.path.join(folder, name.swapcase())) or name in os.listdir(folder or os.curdir)


def is_below(path: str, folder: str) -> bool:
    """By their spelling alone. On Windows its case does not count: some hosts write the drive as `c:`."""
    return os.path.normcase(path).startswith(os.path.normcase(folder + os.sep))


def is_at_or_below(path: str, folder: str) -> bool:
    return is_below(path + os.sep, folder)


def make_folder(path: str) -> None:
    """Like `os.makedirs`, but every new level is private and on disk."""
    if not path or os.path.isdir(path):
        return
    parent = os.path.dirname(path)
    make_folder(parent)
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        if not os.path.isdir(path):
            raise
    _sync_folder(parent)


def write(path: str, content: str | bytes | Iterator[str], *, durable: bool = True, alone: bool = False) -> None:
    """Replace a file atomically. Only bookkeeping that we can lose may skip being `durable`.

    A writer who is `alone` with the file reuses the draft that a killed one left.
    """
    make_way(path)
    path = os.path.realpath(path)  # Write through a symlink instead of replacing it.
    folder = os.path.dirname(path)
    make_folder(folder)
    name = os.path.basename(path) if alone else os.urandom(_RANDOM_NAME_BYTES).hex()
    temporary = os.path.join(folder, f".{name}{TEMPORARY}")
    if alone:
        remove(temporary)
    pieces = [content] if isinstance(content, (str, bytes)) else content
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            for piece in pieces:
                file.write(piece.encode("utf-8", "replace") if isinstance(piece, str) else piece)
            file.flush()
            if sys.platform != "win32" and os.path.exists(path):  # Windows could not remove a read-only draft.
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            if durable:
                _date_back(temporary)
                _sync(file.fileno())
        _when_free(lambda: os.replace(temporary, path), path)
    except BaseException as error:
        if os.path.exists(temporary):
            remove(temporary)
        if isinstance(error, OSError):
            error.filename = path
        raise
    if durable:
        _sync_folder(folder)


def _date_back(path: str) -> None:
    """By one tick, so that any later edit changes its time. The index can then trust it at once, and reads it once."""
    earlier = time.time() - CLOCK_TICK
    with suppress(OSError):  # Then it is only read twice.
        os.utime(path, (earlier, earlier))


def write_if_changed(path: str, text: str) -> bool:
    with suppress(FileNotFoundError):
        if read_all(path) == text.encode("utf-8", "replace"):
            return False
    write(path, text)
    return True


def append(path: str, data: bytes) -> int:
    """Adds a short record without the store's lock. Returns the file's new size."""
    make_way(path)
    make_folder(os.path.dirname(path))
    with open(_when_free(lambda: os.open(path, _APPEND, 0o600), path), "ab", buffering=0) as file:
        if sys.platform == "win32":  # There an append is a seek and then a write, so two can land in one place.
            _when_free(lambda: _take_lock(file.fileno()), path)
        while data:
            data = data[file.write(data) :]
        return file.tell()


def remove(path: str) -> None:
    make_way(path)
    with suppress(FileNotFoundError):
        _when_free(lambda: os.unlink(path), path)


def remove_drafts(top: str) -> None:
    """Those that killed writers left. Another process may be writing a young one."""
    for folder, _, names in os.walk(top):
        for path in (os.path.join(folder, name) for name in names if name.endswith(TEMPORARY)):
            with suppress(FileNotFoundError):
                if time.time() - os.path.getmtime(path) > _ABANDONED_SECONDS:
                    remove(path)


def move(source: str, target: str) -> None:
    make_way(target)
    refuse_foreign(source)
    make_folder(os.path.dirname(target))
    _when_free(lambda: os.replace(source, target), source)


def free_name(path: str) -> str:
    """The path itself, or the first of NAME-2, NAME-3, ... that does not exist."""
    stem, extension = os.path.splitext(path)
    number = 1
    while os.path.lexists(path):
        number += 1
        path = f"{stem}-{number}{extension}"
    return path


def _sync(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's own cache."""
    if sys.platform != "win32" and hasattr(fcntl, "F_FULLFSYNC"):
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:  # Some file systems, such as a network's, refuse it.
            if error.errno in (errno.EIO, errno.ENOSPC, errno.EDQUOT):
                raise
    os.fsync(descriptor)


def _sync_folder(folder: str) -> None:
    with suppress(OSError):  # Windows cannot open a folder, and some network file systems cannot sync one.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


class Busy(Failure):
    """Another process kept the lock for longer than we could wait."""


class Lock:
    """The system's own, so a killed process leaves none. Its holder may enter it again. Readers need none."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.patience = _PATIENCE_SECONDS
        self.descriptor = -1
        self._depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            self.descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
            try:
                self._wait()
            except BaseException:
                os.close(self.descriptor)
                raise
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            os.close(self.descriptor)

    def _wait(self) -> None:
        deadline = time.monotonic() + self.patience
        while True:
            with suppress(_HELD):
                return _take_lock(self.descriptor)
            if time.monotonic() > deadline:
                raise Busy(f"another process holds the lock {self.path}; let it finish, then try again")
            time.sleep(_RETRY_SECONDS)
