"""Work that does not fit in a hook goes to one short-lived `build --due`, which nobody waits for."""

from __future__ import annotations

import os
import sys
from contextlib import nullcontext
from functools import lru_cache

from ..errors import explain
from ..value import TYPE_CHECKING
from . import files, jsonfile, settings
from .context import Context
from .layout import Store, make_untracked_folder

if TYPE_CHECKING:
    from typing import ContextManager

_MAIN = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "__main__.py")
_DETACHED = 0x00000008 | 0x00000200  # On Windows: with no console, and in a process group of its own.
_lock_at = lru_cache(maxsize=None)(files.Lock)  # One for each process, so that its holder can enter it again.


def lock(store: Store, patience: float = float("inf")) -> ContextManager[None]:
    """A `build --due` holds it, and so does whoever must not have older text written behind their back."""
    held = _lock_at(store.cache("building"))
    if not os.access(os.path.dirname(held.path), os.W_OK):
        return nullcontext()  # Where no index is kept, none is started.
    files.make_way(held.path)
    held.patience = patience
    return held


def start(context: Context, *flags: str) -> None:
    """Unless one is under way."""
    if context.asked_from:  # Another store than the caller's is left to its own hooks.
        return
    # The process inherits this lock. Its own comes too late: it must first start, and perhaps upgrade the store.
    started = files.Lock(context.store.cache("started"))
    started.patience = 0
    try:
        files.make_way(started.path)
        make_untracked_folder(os.path.dirname(started.path))
        with lock(context.store, patience=0), started:
            _detach(context, flags, started.descriptor)
    except files.Busy:
        pass
    except OSError as error:
        context.warn(f"could not start `build`: {explain(error)}")


def _detach(context: Context, flags: tuple[str, ...], stdin: int) -> None:
    """It holds none of our pipes, which a host would wait for, and outlives a host that ends our process group."""
    import subprocess

    store = context.store
    place = ["--workspace", store.named] if store.named else []
    subprocess.Popen(
        [sys.executable, "-I", "-S", "-X", "utf8", _MAIN, "build", "--due", *flags, *place],
        cwd=store.reached_from if os.path.isdir(store.reached_from) else store.workspace,
        env={**os.environ, "MEMORY_HOOK_MODE": "build", **_from_host(context.settings)},
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_DETACHED if sys.platform == "win32" else 0,
    )


def _from_host(chosen: settings.Settings) -> dict[str, str]:
    """The settings that only a host's event has, as variables."""
    given = {name: value for name, value in chosen.values.items() if chosen.sources[name].startswith("host")}
    return {
        settings.variable(name): value if isinstance(value, str) else jsonfile.render_line(value)
        for name, value in given.items()
    }
