"""The alarm that ends a hook in time. Windows has no SIGALRM, and no way to break into a call that is blocked."""

from __future__ import annotations

import _thread
import sys
import time

from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    import signal
    from typing import Callable
else:
    import _signal as signal  # The same functions, without the enums that `signal` takes 1 ms to build.

_TICK = 0.1  # Seconds.
_TICKS_UNTIL_STUCK = 4


class _Watchdog:
    """Calls `ring` in the main thread once the time is up, or `when_stuck` in its own if the main one does not stir."""

    def __init__(self, ring: Callable[[], None]) -> None:
        self._ring = ring
        self._when_stuck: Callable[[], None] | None = None
        self._started = False
        self._deadline = 0.0  # Zero when it is off.
        self._deciding = _thread.allocate_lock()  # So that only one of the two threads ends the process.

    def set(self, seconds: float, when_stuck: Callable[[], None] | None) -> None:
        """An earlier `when_stuck` holds until another is given."""
        if not self._started:
            self._started = True
            signal.signal(signal.SIGINT, self._interrupted)
            _thread.start_new_thread(self._watch, ())
        with self._deciding:
            self._when_stuck = when_stuck or self._when_stuck
            self._deadline = time.monotonic() + seconds if seconds else 0.0
        if seconds:
            _interrupt_after(seconds)

    def _is_due(self) -> bool:
        return 0 < self._deadline <= time.monotonic()

    def _interrupted(self, *_: object) -> None:
        if self._is_due():
            self._deadline = 0.0
            self._ring()

    def _watch(self) -> None:
        unheeded = 0
        while True:
            time.sleep(_TICK)
            with self._deciding:
                unheeded = unheeded + 1 if self._is_due() else 0
                if unheeded > _TICKS_UNTIL_STUCK and self._when_stuck:
                    self._when_stuck()
                elif unheeded:
                    _thread.interrupt_main()


def _interrupt_after(seconds: float) -> None:
    """And at each tick from then on. No thread of Python's runs during a slow regular expression; this timer does.

    Its callback ignores the timer's arguments, which 32-bit Windows does not allow.
    """
    if sys.platform == "win32" and sys.maxsize > 2**32:
        import ctypes

        timer, callback = ctypes.byref(ctypes.c_void_p()), ctypes.pythonapi.PyErr_SetInterrupt
        first, every = int(seconds * 1000), int(_TICK * 1000)
        ctypes.windll.kernel32.CreateTimerQueueTimer(timer, None, callback, None, first, every, 0)


class Overdue(BaseException):
    """No `except Exception` on the way may swallow it."""


def _ring(*_: object) -> None:
    raise Overdue


if sys.platform == "win32":
    _watchdog = _Watchdog(_ring)

    def set_alarm(seconds: float, when_stuck: Callable[[], None] | None = None) -> None:
        """Zero turns it off. A blocked call cannot be interrupted, so then `when_stuck` must end the process."""
        _watchdog.set(seconds, when_stuck)


else:

    def set_alarm(seconds: float, when_stuck: Callable[[], None] | None = None) -> None:
        """Zero turns it off. The signal interrupts a blocked call too, so nothing gets stuck."""
        signal.signal(signal.SIGALRM, _ring)
        signal.setitimer(signal.ITIMER_REAL, seconds)
