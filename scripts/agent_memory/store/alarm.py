"""The alarm that ends a hook in time. Windows has none; there the deadlines on indexing and on the lock have to do."""

from __future__ import annotations

import sys

from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # The same functions, without the enums that `signal` takes 1 ms to build.

_GRACE_SECONDS = 3.0
_AT_ONCE = 0.001


class Overdue(BaseException):
    """No `except Exception` on the way may swallow it."""


def _ring(*_: object) -> None:
    raise Overdue


def set_alarm(seconds: float) -> None:
    """Zero turns it off."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _ring)
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _postpone(seconds: float) -> None:
    if sys.platform != "win32":
        left, _ = signal.getitimer(signal.ITIMER_REAL)
        if left:
            signal.setitimer(signal.ITIMER_REAL, max(left + seconds, _AT_ONCE))


class Grace:
    """Lets writes that belong together finish: a turn that is cut off between them would be logged twice."""

    def __enter__(self) -> None:
        _postpone(_GRACE_SECONDS)

    def __exit__(self, *_: object) -> None:
        _postpone(-_GRACE_SECONDS)
