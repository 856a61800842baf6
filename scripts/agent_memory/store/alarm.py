"""The alarm that ends a hook in time."""

from __future__ import annotations

import sys

from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    import signal
    from typing import Callable
else:
    import _signal as signal  # The same functions, without the enums that `signal` takes 1 ms to build.

_GRACE_SECONDS = 3.0
_AT_ONCE = 0.001


class Overdue(BaseException):
    """No `except Exception` on the way may swallow it."""


def _ring(*_: object) -> None:
    raise Overdue


if sys.platform == "win32":
    from .watchdog import Watchdog

    _watchdog = Watchdog(_ring)

    def set_alarm(seconds: float, when_stuck: Callable[[], None] | None = None) -> None:
        """Zero turns it off. A blocked call cannot be interrupted, so then `when_stuck` must end the process."""
        _watchdog.set(seconds, when_stuck)

    def _postpone(seconds: float) -> None:
        _watchdog.postpone(seconds)

else:

    def set_alarm(seconds: float, when_stuck: Callable[[], None] | None = None) -> None:
        """Zero turns it off. The signal interrupts a blocked call too, so nothing gets stuck."""
        signal.signal(signal.SIGALRM, _ring)
        signal.setitimer(signal.ITIMER_REAL, seconds)

    def _postpone(seconds: float) -> None:
        left, _ = signal.getitimer(signal.ITIMER_REAL)
        if left:
            signal.setitimer(signal.ITIMER_REAL, max(left + seconds, _AT_ONCE))


class Grace:
    """Lets writes that belong together finish: a turn that is cut off between them would be logged twice."""

    def __enter__(self) -> None:
        _postpone(_GRACE_SECONDS)

    def __exit__(self, *_: object) -> None:
        _postpone(-_GRACE_SECONDS)
