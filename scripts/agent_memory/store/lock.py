"""One writer at a time. The system holds the lock, so a killed process leaves none behind."""

from __future__ import annotations

import os
import sys
import time

from ..errors import Failure

_PATIENCE_SECONDS = 30.0
_RETRY_SECONDS = 0.005

if sys.platform == "win32":
    from . import sharing

    def _try_lock(descriptor: int) -> bool:
        try:
            sharing.lock(descriptor)
        except PermissionError:
            return False
        return True

else:
    import fcntl

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


class Busy(Failure):
    """Another process kept the lock for longer than we could wait."""


class Lock:
    """A context manager that its holder may enter again."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.patience = _PATIENCE_SECONDS
        self._descriptor = -1
        self._depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            self._descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
            try:
                self._wait()
            except BaseException:
                os.close(self._descriptor)
                raise
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            os.close(self._descriptor)

    def _wait(self) -> None:
        deadline = time.monotonic() + self.patience
        while not _try_lock(self._descriptor):
            if time.monotonic() > deadline:
                raise Busy(f"another process holds the lock {self.path}; let it finish, then try again")
            time.sleep(_RETRY_SECONDS)
