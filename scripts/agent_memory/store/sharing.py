"""Files that several processes use at once, on Windows. There an open file cannot be replaced, renamed or removed."""

from __future__ import annotations

import errno
import os
import sys
import time

from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Callable, TypeVar

    Result = TypeVar("Result")

_RETRY_SECONDS = 0.005
_LOCKED_BYTE = 2**30  # Far past the end, since nobody else can read a byte that is locked.


def retry(action: Callable[[], Result], path: str, seconds: float) -> Result:
    """Windows denies access alike to a file that is in use and to one that is protected, so both are waited for."""
    deadline = time.monotonic() + seconds
    while True:
        late = time.monotonic() > deadline  # Asked first, so that a process that was held up still gets a last try.
        try:
            return action()
        except PermissionError as error:
            if os.path.isdir(path) or _is_read_only(path):
                raise
            if late:
                raise OSError(errno.EBUSY, "another program has it open, or it is protected", path) from error
        time.sleep(_RETRY_SECONDS)


def _is_read_only(path: str) -> bool:
    return os.access(path, os.R_OK) and not os.access(path, os.W_OK)


if sys.platform == "win32":
    import msvcrt

    def lock(descriptor: int) -> None:
        """Until the descriptor is closed. Raises PermissionError while another has the lock."""
        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
