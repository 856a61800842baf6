"""The failures that we expect."""

from __future__ import annotations

import errno

# A host runs our tools outside the sandbox that it runs commands in. Each system's sandbox gives another error.
_IN_A_SANDBOX = "in an agent's sandbox, use the memory_* tools (such as memory_save) instead. Elsewhere"
_REMEDIES = {
    errno.ENOSPC: "free some disk space and try again",
    errno.EDQUOT: "free some of your disk quota and try again",
    errno.EFBIG: "free some disk space or raise the file size limit",
    errno.EBUSY: "close that program or fix the permissions, then try again",
    errno.EROFS: f"{_IN_A_SANDBOX}, make it writable or choose another --workspace",
    errno.EACCES: f"{_IN_A_SANDBOX}, fix its permissions or choose another --workspace",
    errno.EPERM: f"{_IN_A_SANDBOX}, fix its permissions or choose another --workspace",
}


class Failure(Exception):
    """Something the user can mend. The message is one line: the cause, then the remedy."""


def explain(error: BaseException) -> str:
    """Any error as one line with a remedy."""
    if isinstance(error, Failure):
        line = str(error)
    elif isinstance(error, OSError):
        remedy = _REMEDIES.get(error.errno or 0, "check the path and try again")
        line = f"cannot use {error.filename or 'the store'}: {error.strerror or error}; {remedy}"
    else:
        line = f"unexpected {type(error).__name__}: {error}; run `doctor`, and report it if it recurs"
    return " ".join(line.splitlines())
