"""Bounded reads, and writes that either happen whole or not at all."""

from __future__ import annotations

import os
import stat
import time

from ..errors import Failure
from ..text import encoding
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Iterator

MAX_BYTES = 10 * 1024 * 1024
CLOCK_TICK = 0.02  # Seconds. Two changes closer than this can get the same time from the file system.
TEMPORARY = ".agent-memory-tmp"
_RANDOM_NAME_BYTES = 6


def read_bytes(path: str) -> bytes:
    info = os.stat(path)
    if not stat.S_ISREG(info.st_mode):
        raise Failure(f"{path} is not a regular file; name a text file")
    if info.st_size > MAX_BYTES:
        raise Failure(f"{path} is over 10 MB; split it into smaller files")
    with open(path, "rb") as file:
        return file.read()


def to_text(data: bytes, source: str) -> str:
    if len(data) > MAX_BYTES:
        raise Failure(f"{source} is over 10 MB; save a summary of it instead")
    if encoding.is_binary(data):
        raise Failure(f"{source} is binary, not text; convert it to text first")
    return encoding.decode(data)


def read_text(path: str) -> str:
    return to_text(read_bytes(path), path)


def read_optional(path: str) -> str:
    try:
        return read_text(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""


def names_in(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except (FileNotFoundError, NotADirectoryError):
        return []


def is_below(path: str, folder: str) -> bool:
    """By their spelling alone."""
    return path.startswith(folder + os.sep)


def is_at_or_below(path: str, folder: str) -> bool:
    return path == folder or is_below(path, folder)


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


def write(path: str, content: str | bytes | Iterator[str], *, durable: bool = True) -> None:
    """Replace a file atomically. Only bookkeeping that we can lose may skip being `durable`."""
    path = os.path.realpath(path)  # Write through a symlink instead of replacing it.
    folder = os.path.dirname(path)
    make_folder(folder)
    temporary = os.path.join(folder, f".{os.urandom(_RANDOM_NAME_BYTES).hex()}{TEMPORARY}")
    pieces = [content] if isinstance(content, (str, bytes)) else content
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            for piece in pieces:
                file.write(piece.encode("utf-8", "replace") if isinstance(piece, str) else piece)
            file.flush()
            if os.path.exists(path):
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            if durable:
                _date_back(temporary)
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException as error:
        if os.path.exists(temporary):
            os.unlink(temporary)
        if isinstance(error, OSError):
            error.filename = path
        raise
    if durable:
        _sync_folder(folder)


def _date_back(path: str) -> None:
    """By one tick, so that any later edit changes its time. The index can then trust it at once, and reads it once."""
    earlier = time.time() - CLOCK_TICK
    try:
        os.utime(path, (earlier, earlier))
    except OSError:
        return  # It is only read twice.


def write_if_changed(path: str, text: str) -> bool:
    try:
        with open(path, "rb") as file:
            if file.read() == text.encode("utf-8", "replace"):
                return False
    except FileNotFoundError:
        pass
    write(path, text)
    return True


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        return


def move(source: str, target: str) -> None:
    make_folder(os.path.dirname(target))
    os.replace(source, target)


def free_name(path: str) -> str:
    """The path itself, or the first of NAME-2, NAME-3, ... that does not exist."""
    stem, extension = os.path.splitext(path)
    number = 1
    while os.path.lexists(path):
        number += 1
        path = f"{stem}-{number}{extension}"
    return path


def _sync_folder(folder: str) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError:
        return  # Windows cannot open a folder.
    try:
        os.fsync(descriptor)
    except OSError:
        return  # Some network file systems cannot sync one.
    finally:
        os.close(descriptor)
