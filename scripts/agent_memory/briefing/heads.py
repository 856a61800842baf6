"""Whose and from when each record is, from the logs' comments alone. The live ones are cached."""

from __future__ import annotations

import os
import time

from .. import clock
from ..sessions import log, logs
from ..sessions.log import About
from ..sessions.logs import Logs
from ..store import jsonfile
from ..store.layout import Store
from ..store.scope import Scope
from ..value import value

ARCHIVED = "archived"  # A flag of a record that was an archive before there were logs to hold it.
IMPORTED = "imported"  # A flag of a head whose turns count for no work state.
_CACHE = "heads"
_KEPT_RECORDS = 10  # For each worktree, beside the newest and all of the day before that.
_KEPT_HOURS = 24
_WORKTREE_HOURS = 30 * 24  # After that a worktree's records count with all the others.
_CLOCK_SLACK = 3.0  # Seconds by which a file's time may be behind.
_HEAD_LINES = 12


@value
class Head:
    name: str = ""  # Of its log.
    file: str = ""
    agent: str = ""
    chat: str = ""
    worktree: str = ""
    after: str = ""
    began: str = ""
    updated: str = ""
    flags: list[str] = []

    @property
    def scope(self) -> Scope:
        return Scope(self.agent, self.chat)

    @property
    def scripted(self) -> bool:
        return "scripted" in self.flags

    @property
    def is_imported(self) -> bool:
        return IMPORTED in self.flags


def comments_in(text: str) -> tuple[Scope, list[About]]:
    fields = log.header_in(text.split("\n", _HEAD_LINES))
    lines = (log.ABOUT_LINE + rest.partition("\n")[0] for rest in text.split(f"\n{log.ABOUT_LINE}")[1:])
    return Scope(fields.get("agent_id", ""), fields.get("chat", "")), list(map(log.about_in, lines))


def in_file(file: str, scope: Scope, comments: list[About]) -> list[Head]:
    counting = (about for about in comments if about.began and not (about.for_another or ARCHIVED in about.flags))
    last = max(counting, key=lambda about: about.updated, default=None)
    if last is None:
        return []
    place = logs.name_of(file), file, scope.agent, scope.chat
    return [Head(*place, last.worktree, last.after, last.began, last.updated, last.flags)]


def _of_imported(file: str, text: str) -> list[Head]:
    """Only its last comment is read."""
    start = text.rfind(f"\n{log.ABOUT_LINE}")
    scope, comments = comments_in("\n".join(text.split("\n", _HEAD_LINES)[:_HEAD_LINES]) + text[start:])
    if start < 0 or comments[-1].updated or not comments[-1].at:
        return []
    flags = [IMPORTED, *comments[-1].flags]
    return [Head(logs.name_of(file), file, scope.agent, scope.chat, updated=comments[-1].at, flags=flags)]


def newest_first(heads: list[Head]) -> list[Head]:
    """One for each log, and one for what was imported into it."""
    latest = {(head.name, head.is_imported): head for head in sorted(heads, key=lambda head: head.updated)}
    return sorted(latest.values(), key=lambda head: head.updated, reverse=True)


def without_retired(heads: list[Head]) -> list[Head]:
    """Given newest first. Only `history` tells of the old ones, so that a session starts as quickly after a year."""
    newest: dict[tuple[object, ...], float] = {}
    counts: dict[tuple[object, ...], int] = {}
    live = []
    for head in heads:
        whose = head.agent, head.chat, head.is_imported
        where = *whose, head.worktree
        counts[whose], counts[where] = counts.get(whose, -1) + 1, counts.get(where, -1) + 1
        moment = clock.parse_time(head.updated)
        hours = moment.timestamp() / 3600 if moment else 0.0
        age = newest.setdefault(whose, hours) - hours
        if counts[whose] <= _KEPT_RECORDS or age <= (_KEPT_HOURS if counts[where] > _KEPT_RECORDS else _WORKTREE_HOURS):
            live.append(head)
    return live


def live(store: Store, shelf: Logs) -> list[Head]:
    """Newest first. Only the files that have changed since the last time are read."""
    kept, started, now = logs.cached(store, _CACHE), time.time(), logs.folders(store)
    heads = [jsonfile.filled(Head(), saved) for saved in jsonfile.list_at(kept, "heads")]
    known = jsonfile.object_at(kept, "folders")
    changed = [folder for folder, signature in now.items() if not signature or known.get(folder) != signature]
    if not changed and known.keys() == now.keys():
        return heads
    present = {file for folder in changed for file in logs.files_in(store, folder)}
    unchanged = now.keys() - changed
    if not all(head.file in present or head.file.rpartition("/")[0] in unchanged for head in heads):
        heads, known, present = [], {}, set(shelf.of_session(""))  # One is gone, so a retired one may be live again.
    since = kept["at"] - _CLOCK_SLACK if isinstance(kept.get("at"), float) and kept["at"] <= started else 0.0
    for file in sorted(present):
        if file.rpartition("/")[0] not in known or _changed_at(store, file) >= since:
            text = shelf.text(file)
            heads = [head for head in heads if head.file != file] if known else heads
            heads += in_file(file, *comments_in(text)) if '"began":' in text else _of_imported(file, text)
    heads = without_retired(newest_first(heads))
    logs.cache(store, _CACHE, {"at": started, "folders": now, "heads": heads})
    return heads


def _changed_at(store: Store, file: str) -> float:
    try:
        info = os.stat(f"{store.root}/{file}")
    except OSError:
        return 0.0
    return max(info.st_mtime, info.st_ctime)
