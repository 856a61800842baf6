"""Where the logs are, and writing to them.

A session has one log, and a further one after each reset. A log is files of bounded size, in the folders of its days.
They are named for the session's key, which differs between clones, so that git can merge two clones.
"""

from __future__ import annotations

import json
import os
import re
from datetime import date

from .. import clock
from ..errors import Failure, explain
from ..forget import reader
from ..store import files, jsonfile, sources
from ..store.context import Context
from ..store.layout import SESSIONS, UNLISTED, UNSEARCHED, Store, make_untracked_folder
from ..text import is_unicode
from ..value import TYPE_CHECKING
from . import log
from .log import Block

if TYPE_CHECKING:
    from typing import Callable

    from ..store.jsonfile import Json

FOLDED = "folded"  # In the index's folder: what is derived from the logs.
_LISTING = "listing"
_NAME = r"([0-9a-f]{12}(?:_[a-z][0-9a-z]*)?)(?:_(\d{4})([0-9a-z]*))?\.txt"  # The log's, then the part's.
_PART_BYTES = 12_000  # Each turn rewrites and indexes its file, so a long session goes on in another.
_APART = (log.CHECKPOINT, log.TURN), (log.CHECKPOINT, log.RESULT)  # They are different kinds to a search.


def name_of(file: str) -> str:
    """Of the log that a file is part of. Given that name, it returns it."""
    last = file.rpartition("/")[2]
    found = re.fullmatch(_NAME, last)
    return found[1] if found else last


def is_named_as_ours(file: str) -> bool:
    """As against a sync client's copy, a replaced system's log, or any other file."""
    return file.startswith((SESSIONS, UNSEARCHED)) and bool(re.fullmatch(_NAME, file.rpartition("/")[2]))


def session_in(file: str) -> str:
    """The key in the name of a session log, or what stands in its place in a replaced system's workflow summary."""
    name = file.rpartition("/")[2].partition(".")[0]
    return name.partition("-summary-")[2].partition("-")[0] if "-summary-" in name else name.partition("_")[0]


def session_at(file: str, line: int) -> str:
    """Our logs are one session's. A replaced system kept one log a day, and called each run in it a session."""
    return session_in(file) if file.endswith(UNLISTED) else f"{file}:{line}"


def logged_sessions(store: Store) -> set[str]:
    """Their keys."""
    days = (store.path(f"{SESSIONS}/{day}") for day in files.names_in(store.path(SESSIONS)))
    return {session_in(name) for day in days for name in files.names_in(day)}


def further_name(key: str, stamp: str) -> str:
    """A session's logs sort in the order of their turns."""
    return f"{key}_r{''.join(filter(str.isdigit, stamp))}"


def in_order(file: str) -> tuple[list[str], str]:
    return file.split("/")[-2:], file


def cached(store: Store, name: str) -> Json:
    try:
        return jsonfile.read_object(store.cache(f"{FOLDED}/{name}.json"))
    except (Failure, OSError):
        return {}


def cache(store: Store, name: str, document: Json) -> None:
    try:
        if store.is_own and store.exists():
            make_untracked_folder(os.path.dirname(store.cache(FOLDED)))
            files.write(store.cache(f"{FOLDED}/{name}.json"), json.dumps(document, default=vars), durable=False)
    except OSError:
        return  # It is only worked out again.


def folders(store: Store) -> dict[str, int]:
    """Each day's, with a signature that changes when one of its files is written."""
    days = (f"{top}/{day}" for top in (SESSIONS, UNSEARCHED) for day in files.names_in(store.path(top)))
    return {day: sources.signature(store.root + os.sep + day) or sources.UNSETTLED for day in days}


def files_in(store: Store, folder: str) -> list[str]:
    """Without a sync client's copies, which are only searched."""
    return [f"{folder}/{name}" for name in files.names_in(store.path(folder)) if re.fullmatch(_NAME, name)]


class Logs:
    """One look at the folders. It follows its own writes, and no others."""

    def __init__(self, context: Context) -> None:
        self._context, self._store = context, context.store
        self._names: dict[str, str] | None = None  # In each folder, joined, since most are only searched for one key.

    def _listing(self) -> dict[str, str]:
        if self._names is None:
            kept, now = cached(self._store, _LISTING), folders(self._store)
            stale = [one for one in now if not now[one] or jsonfile.object_at(kept, one).get("signature") != now[one]]
            self._names = {folder: jsonfile.text_at(kept.get(folder), "names") for folder in now}
            self._names.update({folder: "/".join(files.names_in(self._store.path(folder))) for folder in stale})
            if len(stale) > 2:  # Today's change all the time.
                listing = {folder: {"signature": now[folder], "names": self._names[folder]} for folder in now}
                cache(self._store, _LISTING, listing)
        return self._names

    def forget_listing(self) -> None:
        """Once a lock is held, since its last holder may have added a file."""
        self._names = None

    def of_session(self, key: str) -> list[str]:
        """The files of all its logs, oldest first. An empty key gives every session's."""
        holding = ((folder, names) for folder, names in self._listing().items() if key in names)
        found = [f"{folder}/{name}" for folder, names in holding for name in names.split("/") if name.startswith(key)]
        return sorted((file for file in found if re.fullmatch(_NAME, file.rpartition("/")[2])), key=in_order)

    def of_log(self, name: str) -> list[str]:
        return [file for file in self.of_session(name) if name_of(file) == name] if name else []

    def text(self, file: str, as_stored: bool = False) -> str:
        """Only a writer may ask for it as it is stored, to tell what it holds already."""
        try:
            return files.read_optional(self._store.path(file)) if as_stored else reader.text(self._store, file)
        except (Failure, OSError) as error:
            self._context.warn(f"skipped a file: {explain(error)}")
            return ""

    def stored(self, file: str) -> list[Block]:
        return log.blocks(self.text(file, as_stored=True).split("\n"), file)

    def append(
        self,
        name: str,
        header: dict[str, str],
        new: list[Block],
        then: Callable[[list[Block]], None] = lambda written: None,
    ) -> None:
        """Each goes under the day of its time, and is told its file. `then` follows each file. Hold the lock."""
        file, text, day = "", "", None
        batch: list[Block] = []
        for block in new:
            moment = clock.parse_time(block.about.at) or clock.now()
            block.time = f"{moment:%H:%M}"
            if moment.date() != day or not _has_room(text, block):
                self._write(file, text, batch, then)
                batch, day = [], moment.date()
                file, text = self._part_for(block, name, day, header)
            # With a blank line after it, git can merge a purge of this block with another clone's next turn.
            text = text.rstrip("\n") + f"\n\n{log.render(block)}\n\n"
            block.file = file
            batch.append(block)
        self._write(file, text, batch, then)

    def _write(self, file: str, text: str, batch: list[Block], then: Callable[[list[Block]], None]) -> None:
        if batch:
            files.write(self._store.path(file), text, alone=True)
            folder, _, name = file.rpartition("/")
            names = self._listing().get(folder, "").split("/")
            self._listing()[folder] = "/".join(dict.fromkeys([*names, name]))
            then(batch)

    def _part_for(self, block: Block, name: str, day: date, header: dict[str, str]) -> tuple[str, str]:
        """A file and what it holds so far: the day's last one, unless that is full or is not as we write them."""
        from .. import markdown  # A prompt only reads logs.

        is_searched = block.kind == log.CHECKPOINT or self._context.settings.on("sessionLogging")
        folder = f"{SESSIONS if is_searched else UNSEARCHED}/{day}"
        start = markdown.render_front_matter(header)
        parts = [file for file in self.of_log(name) if file.startswith(folder)]
        numbered = re.fullmatch(_NAME, parts[-1].rpartition("/")[2]) if parts else None
        if numbered and not numbered[3] and os.path.getsize(self._store.path(parts[-1])) < _PART_BYTES:
            data = files.read_bytes(self._store.path(parts[-1]))
            text = data.decode("utf-8", "replace")
            if is_unicode(data) and text.startswith(start) and text.endswith("\n") and _has_room(text, block):
                return parts[-1], text
        number = f"_{max(int(numbered[2] or 0), 1) + 1:04d}" if numbered else ""
        return f"{folder}/{name}{number}{UNLISTED}", f"{start}# Session Log — {day}\n"

    def replace(self, old: Block, text: str, whole: bool = True) -> None:
        """Put the text in place of a block, or else of its heading. Hold the lock."""
        from ..store.editing import Editable

        editable = Editable(self._store.path(old.file))
        editable.replace(old.first - 1, old.last if whole else old.first, text)
        editable.save()


def _has_room(text: str, block: Block) -> bool:
    kinds = set(re.findall(rf"(?m)^{log.HEADING}\S+ ?(\w*)", text)) | {block.kind}
    return len(text.encode("utf-8", "replace")) < _PART_BYTES and not any(map(kinds.issuperset, _APART))
