"""Earlier work states: places in the logs, and after those the archives of a replaced system."""

from __future__ import annotations

import re

from ..sessions import logs
from ..store import files
from ..store.context import Context
from ..store.layout import ARCHIVE, Store
from ..value import replace
from . import edits, heads
from .record import DONE, Record
from .records import Records, resident
from .transitions import CLOSE

_OLD_PREFIX = "STATE_ARCHIVE_"
_PLACE = r"(20\d\d)-?(\d\d)-?(\d\d)(?:[_T-](\d\d)-?(\d\d)(?:-(\d{3,9})-)?)?"


def archives(context: Context) -> list[Record]:
    """Newest first: what a command or a reset set aside, and the sessions that are too old to be briefed from."""
    records, most = Records(context), context.settings.number("maxArchiveCount")
    found: list[Record] = []
    for _, _, name, before, was_closed in sorted(_places(records), reverse=True):
        record = edits.read(records.shelf, name, resident(context)) if "." in name else records.get(name, before)
        if record and record.scope == context.scope and record.has_work and (before or record.status != DONE):
            record = replace(record, status=DONE) if was_closed else record
            found += [record] * (record not in found[-1:])  # As after two resets in a row.
        if len(found) >= most:
            break
    return found


def _places(records: Records) -> list[tuple[bool, str, str, str, bool]]:
    """Whether it is of these logs and when; the log, the stamp until which it counts, and whether that closed it."""
    context = records.context
    places = [(False, place_of(file), file, "", False) for file in archive_files(context.store)]
    every: list[heads.Head] = []
    for file in records.shelf.of_session(""):
        text = records.shelf.text(file)
        scope, comments = heads.comments_in(text) if '"updated":' in text else (None, [])
        if scope == context.scope:
            every += heads.in_file(file, context.scope, comments)
            for about in comments:
                if heads.ARCHIVED in about.flags:
                    places.append((False, about.archives, logs.name_of(file), "~", False))
                elif about.archives:
                    places.append((True, about.updated, about.archives, about.updated, about.action == CLOSE))
    every = heads.newest_first(every)
    live = {head.name for head in heads.without_retired(every)}
    return places + [(True, head.updated, head.name, "", False) for head in every if head.name not in live]


def place_of(file: str) -> str:
    """The minute and counter in an archive's name, as text that sorts. One without a date is the oldest."""
    found = re.search(_PLACE, file)
    *minute, counter = found.groups("00") if found else ("0",) * 6
    return f"{''.join(minute)} {int(counter):09d} {file.rpartition('/')[2].rpartition('.')[0]}"


def archive_files(store: Store, endings: tuple[str, ...] = (".md",)) -> list[str]:
    """Newest first."""
    found = [f"{top}/{name}" for top in (ARCHIVE, f"{ARCHIVE}/cold") for name in files.names_in(store.path(top))]
    found += [name for name in files.names_in(store.root) if name.startswith(_OLD_PREFIX)]
    return sorted((file for file in found if file.endswith(endings)), key=place_of, reverse=True)
