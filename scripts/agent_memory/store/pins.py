"""The store that each session began in, so that a later `cd` does not move it, and when its hooks last ran.

Losing a pin loses no memory.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from ..errors import Failure
from ..text import digest
from ..value import value
from . import files, folders, git, jsonfile
from .layout import Store
from .ownership import user_folder
from .projects import is_own

# What hosts tell the commands that an agent runs, and what they tell their hooks.
_SESSION_VARIABLES = {"claude-code": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_THREAD_ID"}
_PROJECT_VARIABLES = {"claude-code": "CLAUDE_PROJECT_DIR", "gemini": "GEMINI_PROJECT_DIR"}
_DAY_SECONDS = 86_400
KEPT_SECONDS = 30 * _DAY_SECONDS
_HANDOVER_SECONDS = 60
_HEARD = ".heard"


@value
class Pin:
    cwd: str  # Where the session began.
    mark: str = ""  # Of the repository there.
    workspace: str = ""
    root: str = ""
    folder: str = ""
    home: str = ""  # A copy of the home folder must not lead back to the original's stores.

    def store(self) -> Store | None:
        """None if it is gone, merged into another, not made yet, or someone else's."""
        if self.home != user_folder() or folders.kind_of(self.root) != folders.OURS:
            return None
        if not (files.is_below(self.root, user_folder()) or is_own(self.root)):
            return None
        store = Store(self.workspace, self.root)
        store.folder, store.reached_from = self.folder, self.cwd
        return store

    def renewed(self) -> Pin | None:
        """To find the project's store of today, which may be another by now."""
        return Pin(self.cwd) if os.path.isdir(self.cwd) else None

    def place_for(self, cwd: str) -> str:
        """A session may move about in its own project, and between the worktrees of its repository."""
        if cwd == self.cwd or not os.path.isdir(self.cwd):
            return cwd
        began, now = git.find_checkout(self.cwd), git.find_checkout(cwd)
        if began and now:
            return cwd if began.common_dir == now.common_dir else self.cwd
        return cwd if not (began or now) and files.is_below(cwd, self.cwd) else self.cwd


def pin_to(store: Store, cwd: str) -> Pin:
    return Pin(cwd, _mark_at(cwd), store.workspace, store.root, store.folder, user_folder())


def load(host: str, session: str) -> Pin | None:
    """None too if another project has taken its place. It outlasts its folder, as when a worktree is removed."""
    try:
        record = jsonfile.read_object(_path(host, session))
        pin = Pin(**{name: jsonfile.text_at(record, name) for name in vars(Pin(""))})
        holds = pin.mark in ("", _mark_at(pin.cwd)) if os.path.isdir(pin.cwd) else pin.store()
    except (Failure, OSError):
        return None
    return pin if holds else None


def save(host: str, session: str, pin: Pin) -> None:
    _write(_path(host, session), jsonfile.render_line(vars(pin)))


def note_heard(host: str, session: str) -> None:
    """An empty file's time is the record, since every hook makes it."""
    try:
        os.utime(_path(host, session) + _HEARD)
    except OSError:
        _write(_path(host, session) + _HEARD, "")


def last_heard(host: str, session: str) -> float:
    """In seconds, or 0. A pin alone shows that hooks ran, but not until when."""
    try:
        return os.path.getmtime(_path(host, session) + _HEARD)
    except OSError:
        return time.time() if os.path.exists(_path(host, session)) else 0


def followed_until(host: str, session: str) -> float:
    """When this release's hooks last ran for it, or 0. An earlier one left only the pin, and `doctor --fix` no pin."""
    path = _path(host, session)
    return last_heard(host, session) if os.path.exists(path) and os.path.exists(path + _HEARD) else 0


def _write(path: str, text: str) -> None:
    with suppress(OSError):  # With a home folder that cannot be written, each event finds the store by itself.
        files.write(path, text, durable=False)
        _prune()


def hand_over(host: str, cwd: str, pin: Pin) -> None:
    """After /clear the session has a new name, and only its folder says which one it follows."""
    save(f"{host} cleared", cwd, pin)


def take_over(host: str, cwd: str) -> Pin | None:
    pin = load(f"{host} cleared", cwd)
    return pin if pin and _age(_path(f"{host} cleared", cwd)) < _HANDOVER_SECONDS else None


def from_host(host: str) -> Pin | None:
    """For a session whose beginning we missed."""
    folder = os.environ.get(_PROJECT_VARIABLES.get(host, ""), "")
    return Pin(os.path.realpath(folder)) if os.path.isdir(folder) else None


def sessions_of_this_shell() -> list[tuple[str, str]]:
    """The host and session whose agent runs this command. Where one host runs inside another, the later is first."""
    sessions = [(host, os.environ[name]) for host, name in _SESSION_VARIABLES.items() if os.environ.get(name)]
    return sorted(sessions, key=lambda session: _age(_path(*session)))


def of_this_shell() -> Pin | None:
    return next((load(*session) for session in sessions_of_this_shell()), None)


def _path(host: str, session: str) -> str:
    return user_folder("pins", digest(host, session))


def _mark_at(cwd: str) -> str:
    checkout = git.find_checkout(cwd)
    return checkout.birthmark() if checkout else ""


def _age(path: str) -> float:
    try:
        return time.time() - os.path.getmtime(path)
    except OSError:
        return float("inf")


def _prune() -> None:
    last = user_folder("pins", ".pruned")
    if _age(last) > _DAY_SECONDS:
        files.write(last, "", durable=False)
        for name in files.names_in(user_folder("pins")):
            if _age(user_folder("pins", name)) > KEPT_SECONDS:
                files.remove(user_folder("pins", name))
