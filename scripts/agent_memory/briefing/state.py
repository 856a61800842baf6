"""The one way to change records. It locks, adopts the mirror, and on leaving archives, writes and mirrors.

Archives move to cold/ with age, and are never deleted.
"""

from __future__ import annotations

import os
import re
from datetime import timezone

from .. import clock
from ..secrets import masking
from ..sessions.registry import Session
from ..store import files, jsonfile
from ..store.context import Context, keep_stamps, next_stamp
from ..store.layout import ARCHIVE, MIRROR, UNLISTED
from ..store.scope import Scope
from ..text import digest
from ..value import replace
from . import records, transitions
from .record import DONE, OPEN, SECTIONS, Record, settled, six_sections, to_markdown
from .records import CONTINUED_FILE, Records, file_for, own_file, without_forgotten

_KEPT_RECORDS = 10  # For each worktree, beside the one being written and all of the past day.
_KEPT_HOURS = 24
_WORKTREE_HOURS = 30 * 24  # After that a worktree's records count with all the others.
_RETIRED_AT_ONCE = 10  # A hook cannot wait for more.

_COLD = f"{ARCHIVE}/cold"
_OLD_PREFIX = "STATE_ARCHIVE_"
_PLACE = r"(20\d\d)-?(\d\d)-?(\d\d)(?:[_T-](\d\d)-?(\d\d)(?:-(\d{3,9})-)?)?"


class Board(Records):
    _MASKS_FACTS = False  # Every turn reads its record, only to write it back.

    def __init__(self, context: Context) -> None:
        self.context = context
        self._changed: dict[str, Record] = {}
        self._to_archive: list[Record] = []

    def __enter__(self) -> Board:
        self.context.store.writing().__enter__()
        try:
            super().__init__(self.context)
            if self._mirror.edited:
                self._adopt(self._mirror.edited)
        except BaseException:
            self.context.store.lock.__exit__()
            raise
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if error is None and (self._changed or self._to_archive):
                self._write()
        finally:
            self.context.store.lock.__exit__()

    @property
    def written(self) -> list[str]:
        return [*self._changed, MIRROR] if self._changed else []

    def record_of(self, session: Session) -> Record:
        """The session's own record; or a new one, which is not kept until it is `put`."""
        file = own_file(self.context, session)
        if record := self.get(file):
            return record
        previous, latest = self.in_scope(session.offered), self.latest()
        if latest and latest.checkpoint and session.started and not previous:  # Set since the session began.
            previous = latest
        return self.begin(session.name, file, previous)

    def begin(self, name: str, file: str, previous: Record | None) -> Record:
        began = self.next_stamp(previous.updated if previous else "")
        previous = without_forgotten(self.context, previous) if previous else None
        return transitions.begin(Record(self.context.scope, name, file, began=began), previous)

    def put(self, record: Record, at: str = "") -> Record:
        """Keep it, with the repository's position, as of `at` or else of now."""
        updated = at or self.next_stamp(record.updated, record.began)
        record = replace(record, machine=self.context.store.machine(), updated=updated)
        checkout = self.context.checkout()
        if checkout and not (at and record.head):  # Where it stood at an earlier time is not known.
            record.project, record.worktree = os.path.basename(checkout.main), checkout.worktree
            record.branch, record.head = checkout.position()
        self._whole[record.file] = self._changed[record.file] = record
        return record

    def next_stamp(self, *known: str) -> str:
        return next_stamp(self.context, *known, *(record.updated for record in self._changed.values()))

    def share_checkpoint(self, inherited: Record, changed: Record) -> Record:
        """A checkpoint is one thing across sessions: a change to it reaches the record that set it.

        Only a new objective makes a new checkpoint.
        """
        holder = self.in_scope(inherited.checkpoint_from)
        objective = changed.checkpoint.get("objective")
        if holder is None or self.is_foreign(holder) or objective not in (None, inherited.checkpoint.get("objective")):
            return changed
        shared = replace(holder, checkpoint={} if changed.status == DONE else changed.checkpoint)
        self.put(settled(shared) if holder.status == OPEN else shared, at=holder.updated)
        return changed if changed.status == DONE else replace(changed, checkpoint_from=holder.file)

    def archive(self, record: Record) -> None:
        self._to_archive.append(record)

    def is_foreign(self, record: Record) -> bool:
        return record.machine != self.context.store.machine()

    def release(self, file: str) -> None:
        """If another clone wrote the record, tell that clone that its work was closed or changed here."""
        record = self.get(file)
        if record and self.is_foreign(record):
            jsonfile.append_records(
                self.context.store.path(CONTINUED_FILE), [{"file": file, "updated": record.updated}]
            )

    def _adopt(self, edited: Record) -> None:
        context, text = self.context, self._mirror.text
        del self._whole[edited.file]
        self._mirror.edited = None
        source = self.get(edited.file)
        if source:
            self.archive(source)
            edited = self.share_checkpoint(source, edited)
        if text.strip() != six_sections(Record(Scope(), updated=edited.updated)).strip():
            _archive_text(context, masking.mask(text), ".md")  # It may hold text outside the six sections.
        if self.is_foreign(edited):
            name = "mirror " + digest(text, length=6)
            edited = replace(edited, session=name, file=file_for(context, name), machine=context.store.machine())
            self.release(self._mirror.source)
        stamps = [head.updated for head in self.heads()]
        if stamps and edited.updated <= max(stamps):
            edited = replace(edited, updated=self.next_stamp(*stamps))
        self._whole[edited.file] = self._changed[edited.file] = edited

    def _write(self) -> None:
        store = self.context.store
        for record in self._to_archive:  # First, so that a crash loses nothing that is being replaced.
            _add_archive(self.context, record)
        for record in self._changed.values():
            files.write(store.path(record.file), to_markdown(record))
        if self._changed:
            keep_stamps(self.context, *(record.updated for record in self._changed.values()))
            self.write_mirror(everything=False)
        if self._heads is not None and not self._to_archive:  # What was just archived stays number 1 for `restore`.
            self._retire()

    def write_mirror(self, everything: bool = True) -> None:
        """After a turn it can only be of that record or of the one that it showed, so no other is read."""
        whose = records.resident(self.context)
        candidates = [record for record in self._changed.values() if record.scope == whose]
        if not (candidates or everything):
            return
        candidates += filter(None, [self.get(self._mirror.source)])
        simple = len(candidates) > 1 and all(record.has_work and record.status != DONE for record in candidates)
        if simple and not everything:
            shown: Record | None = max(candidates, key=lambda record: (not record.scripted, record.updated))
        else:
            shown = self.latest([head for head in self.heads() if head.scope == whose])
        records.write_mirror(self.context, shown)
        self._mirror.source = shown.file if shown else ""

    def _retire(self) -> None:
        """Move old records to the archive, so that a session starts as quickly after a year."""
        ours = [head for head in self.heads() if head.scope == self.context.scope and head.file not in self._changed]
        counts: dict[str, int] = {}
        old = []
        for position, head in enumerate(ours):
            counts[head.worktree] = counts.get(head.worktree, 0) + 1
            if position >= _KEPT_RECORDS and not self.is_foreign(head) and head.file != self._mirror.source:
                hours = _KEPT_HOURS if counts[head.worktree] > _KEPT_RECORDS else _WORKTREE_HOURS
                if clock.hours_since(head.updated) > hours:
                    old.append(head.file)
        for file in old[::-1][:_RETIRED_AT_ONCE]:
            record = self.get(file)
            if record and record.status != DONE:
                _add_archive(self.context, record)
            if record:
                files.remove(self.context.store.path(file))


def _add_archive(context: Context, record: Record) -> None:
    """What capture quoted from a conversation stays out of a host's own search."""
    if record.has_work:
        only_checkpoint = Record(record.scope, checkpoint=record.checkpoint)
        typed = all(record.section(name) == only_checkpoint.section(name) for name in SECTIONS)
        extension = ".md" if typed and record.scope.is_default else UNLISTED
        _archive_text(context, to_markdown(record, conversation=False), extension)


def _archive_text(context: Context, content: str, extension: str) -> None:
    store = context.store
    newest = next(iter(archive_files(context)), "")
    if newest.rpartition("/")[0] == ARCHIVE and files.read_optional(store.path(newest)) == content:
        return
    name = f"{_place_after(newest)}-{store.machine()}{extension}"
    files.write(files.free_name(store.path(f"{ARCHIVE}/{name}")), content)
    _cool(context)


def _place_after(newest: str) -> str:
    """The minute in UTC and a counter. Where the clock is behind the newest name, that name's minute goes on."""
    now = f"{clock.now().astimezone(timezone.utc):%Y-%m-%d_%H-%M}"
    minute, counter = max(_place(newest), (now, 0))
    return f"{minute}-{counter + 1:03d}"


def _place(path: str) -> tuple[str, int]:
    """The minute and counter in a name. One without a date is the oldest."""
    found = re.search(_PLACE, path)
    year, month, day, hour, minute, counter = found.groups("00") if found else ("0",) * 6
    return f"{year}-{month}-{day}_{hour}-{minute}", int(counter)


def _newest_first(paths: list[str]) -> list[str]:
    archives = (path for path in paths if path.endswith((".md", UNLISTED)))
    return sorted(archives, key=lambda path: (_place(path), path.rpartition("/")[2].rpartition(".")[0]), reverse=True)


def archives_in_order(records: list[Record]) -> list[Record]:
    """Given and returned newest first. Release 1 named them in local time, but one session's stamps only rise."""
    by_session: dict[tuple[str, str], list[Record]] = {}
    for record in sorted(records, key=lambda record: record.updated, reverse=True):
        by_session.setdefault((record.machine, record.session), []).append(record)
    return [by_session[record.machine, record.session].pop(0) if record.session else record for record in records]


def _cool(context: Context) -> None:
    store = context.store
    most = max(1, context.settings.number("maxArchiveCount"))
    days = context.settings.number("archiveDecayDays")
    names = _newest_first(files.names_in(store.path(ARCHIVE)))
    dated = [(name, day) for name in names if (day := clock.find_day(name))]
    for position, (name, day) in enumerate(dated):
        if position >= most or 0 < days < (clock.today() - day).days:
            files.move(store.path(f"{ARCHIVE}/{name}"), files.free_name(store.path(f"{_COLD}/{name}")))


def archive_files(context: Context) -> list[str]:
    """Newest first."""
    store = context.store
    found = [f"{folder}/{name}" for folder in (ARCHIVE, _COLD) for name in files.names_in(store.path(folder))]
    return _newest_first(found + [name for name in files.names_in(store.root) if name.startswith(_OLD_PREFIX)])
