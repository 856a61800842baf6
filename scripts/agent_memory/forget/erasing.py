"""Making a purge true on disk: writing back what the reader gives, and removing what cannot be edited.

It gives the same bytes in every clone, so that git can merge two that have each done it.
"""

from __future__ import annotations

import glob
import os
import shutil
import time

from .. import markdown
from ..errors import Failure, explain
from ..links import manual
from ..search import cache
from ..search.document import WRITTEN_ROLES
from ..search.index import Index
from ..sessions import ledger, log, logs, registry, workflow
from ..store import files, jsonfile, layout, seal
from ..store.context import Context
from ..store.editing import Editable
from ..store.files import Busy
from ..store.layout import Store, UserStore, is_global
from ..store.ownership import user_folder
from ..text import gist
from ..value import value
from . import reader, tombstones
from .copies import is_generated
from .tombstones import Forgotten, Tombstone
from .veil import Veil

_OLD_INDEX = "bm25_index.json"  # A replaced system's.
_MIRROR_SEAL_LINE = 2  # Every other file has its seal at the end.
_LIVE_DRAFT_SECONDS = 60


@value
class Erased:
    cleaned: list[str] = []
    failed: list[str] = []  # With the reasons.


def erase(context: Context, among: list[str], rehearsed: Tombstone | None = None, merged: bool = False) -> Erased:
    """Each file is changed under a lock of its own, so that hooks can go on. A rehearsal changes none."""
    store, erased, shelf = context.store, Erased(), logs.Logs(context)

    def keeper_of(file: str) -> Store:
        return UserStore() if is_global(file) and not store.is_users else store

    def purged(file: str) -> Veil | None:
        forgotten = Forgotten([rehearsed]) if rehearsed else tombstones.load(keeper_of(file))
        veil = Veil(store, file, files.read_optional(store.path(file)), undated_is_old=merged)
        veil.apply(forgotten, forgotten.purges)
        is_written_again = rehearsed and veil.has_purged and is_generated(store, file, "\n".join(veil.stored))
        return veil if veil.has_purged and veil.is_erasable and not is_written_again else None

    for file in among:
        veil = None
        try:
            if (veil := purged(file)) and not rehearsed:
                is_a_log = file.endswith(layout.UNLISTED) and veil.role == "session"
                keeper = keeper_of(file)
                with keeper.lock_of(log.key_of(file)) if is_a_log else keeper.writing():
                    # First, since only the log shows that it is due.
                    workflow.write(context, shelf, [file] * logs.is_named_as_ours(file))
                    if veil := purged(file):  # It may have grown, or a save may have amended the purge.
                        ledger.drop_saved(keeper, _ids_in(veil))
                        _write_back(store.path(file), veil)
            erased.cleaned += [file] * bool(veil)
            store.purged_in.pop(file, None)
        except Busy:
            raise
        except (Failure, OSError) as error:
            erased.failed += [f"{file} (not changed: {explain(error)})"] * bool(veil)
    return erased


def _ids_in(veil: Veil) -> set[str]:
    """Of the passages that lose words."""
    lines, passages = {at + 1 for _, _, at in veil.changes}, veil.as_stored()[1] if veil.role in WRITTEN_ROLES else []
    return {one.id for one in passages if not lines.isdisjoint(range(one.line, one.last_line + 1))} - {veil.entry}


def _write_back(path: str, veil: Veil) -> None:
    if veil.is_gone:
        files.remove(path)
        return
    lines, (facts, was_sealed) = list(veil.lines), seal.opened("\n".join(veil.stored))
    for block in {unit.key: unit.block for _, unit, _ in veil.changes if unit.block and unit.block.about.hash}.values():
        at = next(at for at in reversed(range(block.last)) if veil.stored[at].startswith(log.ABOUT_LINE))
        lines[at] = log.comment_without_marks(block)
    if veil.entry and (name := _without_title(lines, veil)):
        files.move(path, path := os.path.join(os.path.dirname(path), name + os.path.splitext(path)[1]))
    editable = Editable(path)
    for at in reversed(range(len(lines))):  # From the end, since a removal moves the later lines.
        if lines[at] != veil.stored[at]:
            editable.replace(at, at + 1, lines[at])
    if was_sealed:  # Or the change would be taken for a person's edit.
        rest = "\n".join(line for line in [*editable.lines, ""] if not line.startswith(seal.MARKER))
        files.write(path, seal.sealed(rest, facts, _MIRROR_SEAL_LINE if veil.file == layout.MIRROR else -1))
    else:
        editable.save()


def _without_title(lines: list[str | None], veil: Veil) -> str:
    """An entry's tags and name are made from its words. Returns its new name, if it needs one."""
    fields, size = markdown.front_matter(veil.stored)
    before, after = (gist("".join(filter(None, each[size:]))) for each in (veil.stored, lines))
    tags = [tag for tag in markdown.list_field(fields.get("tags", "")) if gist(tag) in after or gist(tag) not in before]
    lines[:size] = [
        f"tags: [{', '.join(tags)}]" if (line or "").startswith("tags: [") else line for line in lines[:size]
    ]
    return veil.entry if gist(veil.as_stored()[0].title) not in after else ""


def exports_of(store: Store) -> list[str]:
    """Every project's page shows what is global, even that of a project with no store."""
    folder = glob.escape(user_folder("exports") if store.is_users else store.exports())
    return sorted(glob.glob(os.path.join(folder, os.path.join("*", "*.html") if store.is_users else "*")))


def remove_copies(context: Context, forgotten: Forgotten, purges: list[Tombstone]) -> list[str]:
    """What is only kept for a while, or can be made again. Returns the exports."""
    store, exports = context.store, exports_of(context.store)
    with store.writing(), store.lock_of("mirror"):  # They may be the drafts of those who hold these.
        for path in (*exports, store.path(_OLD_INDEX), *_drafts(store, forgotten, purges)):
            files.remove(path)
    shutil.rmtree(store.cache(logs.FOLDED), ignore_errors=True)
    for name in files.names_in(store.local("sessions")):
        _clean_session(store, store.local("sessions", name), purges)
    return exports


def _drafts(store: Store, forgotten: Forgotten, purges: list[Tombstone]) -> list[str]:
    """Hooks write without the store's lock, so a young draft stays unless it has the words."""
    found = []
    for folder, _, names in (each for top in (store.root, store.exports()) for each in os.walk(top)):
        for path in (os.path.join(folder, name) for name in names if name.endswith(files.TEMPORARY)):
            try:
                is_live = folder != store.root and time.time() - os.path.getmtime(path) < _LIVE_DRAFT_SECONDS
                found += [path] * bool(not is_live or forgotten.found_in(files.read_text(path), purges))
            except (Failure, OSError):
                continue
    return found


def _clean_session(store: Store, path: str, purges: list[Tombstone]) -> None:
    """It has prompts that are not captured yet, or a subagent's task."""
    session = jsonfile.filled(registry.Session("", ""), registry.saved_at(path))
    key = registry.key_of(store, session)

    def without(text: object) -> object:
        return reader.without_purged(store, text, session.prompt_at, key) if isinstance(text, str) else text

    with registry.lock(store, session):
        before = registry.saved_at(path)
        after = {**before, **{name: without(before[name]) for name in before.keys() & {"task"}}}
        if session.agent:
            after["prompts"] = list(map(without, jsonfile.list_at(before, "prompts")))
            # The host's summary of a session that had the words would bring them back.
            after["withheld"] = session.withheld or any(f"/{key}" in place for one in purges for place in one.places)
        if after != before:
            registry.rewrite(path, after)


def drop_records(store: Store, forgotten: Forgotten) -> None:
    """Git keeps the lines of both sides, so a pull can bring back an item's links and its earlier tombstones."""
    with store.writing():
        manual.drop(store, {purge.id for purge in forgotten.purges})
        for path in tombstones.files_in(store.root):
            records = jsonfile.read_records(path)
            if (kept := [one for one in records if not forgotten.has_ended(tombstones.parse(one))]) != records:
                jsonfile.write_records(path, kept)


def scrub_index(context: Context) -> None:
    """SQLite and FTS5 keep what was deleted until they rewrite their pages."""

    def rewrite(index: Index) -> bool:
        if not index.path:
            return False
        index.replace_links("", [])
        index.compact()
        still_in_use, _, _ = index.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not still_in_use

    if os.path.exists(cache.path_of(context.store)) and not cache.with_index(context, rewrite, thorough=True):
        cache.discard(context.store)
        cache.with_index(context, Index.totals)
