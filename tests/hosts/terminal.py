"""A program in a pseudo-terminal, typed at as a person would."""

import fcntl
import os
import pty
import signal
import struct
import termios
import threading
import time

from sandbox import wait_for

UP, ENTER, ESCAPE, ERASE_LINE = "\x1b[A", "\r", "\x1b", "\x15"
_QUIET_SECONDS = 2.5  # A busy program keeps redrawing its spinner.


class Terminal:
    def __init__(self, box, argv, env, ready):
        self.screen, self.changed = b"", time.monotonic()
        self.log = box.scratch / "terminal.log"
        self.keyboard, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.process = box.start(*argv, env=env, stdin=far_end, stdout=far_end, stderr=far_end, start_new_session=True)
        os.close(far_end)
        self.watcher = threading.Thread(target=self._watch, daemon=True)
        self.watcher.start()
        wait_for(lambda: ready.encode() in self.screen, f"{ready!r} on the screen", 60)
        self.wait_until_quiet()

    def _watch(self):
        with open(self.log, "ab", buffering=0) as log:
            try:
                while drawn := os.read(self.keyboard, 65536):
                    self.screen, self.changed = self.screen + drawn, time.monotonic()
                    log.write(drawn)
            except OSError:
                return  # The program has closed the terminal.

    def type(self, line):
        self.press(line, ENTER)  # Sent together, they would be taken for a paste.

    def press(self, *keys, pause=0.7):
        for key in keys:
            os.write(self.keyboard, key.encode())
            time.sleep(pause)

    def choose(self, *keys):
        """A key that comes before its menu is drawn would go elsewhere."""
        for key in keys:
            self.wait_until_quiet()
            self.press(key)
        self.wait_until_quiet()

    def wait_until_quiet(self):
        wait_for(lambda: time.monotonic() - self.changed > _QUIET_SECONDS, "the screen to settle", 60)

    def close(self, how=signal.SIGTERM):
        os.killpg(self.process.pid, how)
        self.process.wait(60)
        self.watcher.join(60)
        os.close(self.keyboard)
