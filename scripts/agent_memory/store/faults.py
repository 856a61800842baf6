"""The log of what went wrong in hooks. It lives outside the store, which may be what is broken."""

from __future__ import annotations

import os
from contextlib import suppress
from datetime import datetime

from .. import clock
from ..errors import Failure
from ..secrets import masking
from ..text import one_line
from ..value import value
from . import files, jsonfile
from .layout import Store
from .ownership import user_folder

_FILE = "faults.jsonl"
_MAX_BYTES = 200_000
_RECORDS_AFTER_TRIM = 100
_MAX_MESSAGE = 400
_HOURS_LISTED = 7 * 24


@value
class Fault:
    at: str
    hook: str
    message: str
    reported: bool


def _places(store: Store | None) -> list[str]:
    """The second serves when the home folder cannot be written."""
    return [user_folder(_FILE), store.local(_FILE)] if store else [user_folder(_FILE)]


def _append(store: Store | None, record: jsonfile.Json) -> None:
    root = store.root if store else ""
    line = jsonfile.render_record({**record, "store": root}).encode("utf-8", "replace")
    for path in _places(store):
        with suppress(Failure, OSError):
            if os.path.exists(path) and os.path.getsize(path) > _MAX_BYTES:
                jsonfile.write_records(path, jsonfile.read_records(path)[-_RECORDS_AFTER_TRIM:])
            files.append(path, line)  # The lock may be the fault.
            return


def record(store: Store | None, hook: str, message: str) -> None:
    """Never raises. A fault with no known store is reported in whichever store starts next."""
    try:
        at = clock.stamp()
    except Failure:
        at = clock.stamp(datetime.now())
    _append(store, {"at": at, "hook": hook, "message": one_line(masking.mask(message), _MAX_MESSAGE)})


def mark(store: Store, how: str) -> None:
    """Mark the faults so far as "reported" to a session, or "cleared"."""
    _append(store, {"mark": how})


def load(store: Store) -> list[Fault]:
    """Those of the past week and any not yet reported, oldest first."""
    found = [fault for path in filter(os.path.isfile, _places(store)) for fault in _read(path, store)]
    return [fault for fault in found if not fault.reported or clock.hours_since(fault.at) < _HOURS_LISTED]


def _read(path: str, store: Store) -> list[Fault]:
    """This store's faults and those of no store. A mark from any store reports the latter."""
    found: list[tuple[Fault, bool]] = []
    for line in jsonfile.read_records(path):
        ours = line.get("store") == store.root
        how = line.get("mark")
        if how == "cleared" and ours:
            found = []
        elif how:
            for fault, storeless in found:
                if ours or storeless:
                    fault.reported = True
        elif ours or not line.get("store"):
            at, hook, message = (jsonfile.text_at(line, key) for key in ("at", "hook", "message"))
            found.append((Fault(at, hook, message, reported=False), not ours))
    return [fault for fault, _ in found]
