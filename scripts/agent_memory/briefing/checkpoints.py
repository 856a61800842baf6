"""Changing the work state on purpose: checkpoint, finish, clear, compact and restore. Each adds a block to a log."""

from __future__ import annotations

from ..errors import Failure
from ..secrets.withholding import as_saved
from ..sessions import journal, log, logs, registry
from ..sessions.log import SECTIONS, Part
from ..store import files
from ..store.context import Context
from ..store.layout import MIRROR
from ..text import one_line
from ..value import TYPE_CHECKING, replace
from . import history, mirror
from .changes import change, put, take_over
from .record import DONE, Record, as_parts, bullets, emptied, items_in
from .records import Records, resident
from .sections import six_sections
from .transitions import ANEW, CLEAR, CLOSE, COMPACT, FINISH, WHOLE, is_other_work

if TYPE_CHECKING:
    from typing import Callable

_MOST_CHARACTERS = 100_000
_RESTORED = ("checkpoint", "objective", "step", "blockers", "decisions", "results", "edited")


def checkpoint(context: Context, session: str, parts: dict[str, list[str]], done: bool = False) -> Record:
    """Set the named sections. Decisions add up; an empty text clears a section."""
    saved = iter(as_saved(context, *(text for texts in parts.values() for text in texts)))
    given = {name: _section_text(name, [next(saved) for _ in texts]) for name, texts in parts.items() if texts}
    if not given and not done:
        raise Failure('nothing to set; pass for example --objective "Move the ledger" or --done')
    if sum(map(len, given.values())) > _MOST_CHARACTERS:
        raise Failure("the checkpoint is over 100,000 characters; save long text with `after-task`")
    with context.store.writing():
        records, record = _to_change(context, session)
        new_work = record.borrowed and "objective" in given  # What it was told of stays as it is.
        archives = not new_work and any(_overwrites(record, name, text) for name, text in given.items())
        changes = [Part(SECTIONS[name], text) for name, text in given.items()]
        if given:
            anew = given.get("objective") and record.section("objective") not in ("", given["objective"])
            record = change(records, record, changes, ANEW if anew and is_other_work(record) else "", archives)
        if done:
            items = dict.fromkeys(record.open_items + bullets(record.section("next")))
            closed = change(records, record, [Part(log.DROPPED, item) for item in items], CLOSE, archives=True)
            journal.write_workflows(context, records.shelf, [], [record.name, record.after])
            record = replace(record, status=DONE, updated=closed.updated)
        mirror.write(records, record.name)
    return record


def _section_text(name: str, texts: list[str]) -> str:
    stored = [text.strip() for text in texts]
    return "\n".join(filter(None, map(one_line, stored) if name == "decisions" else stored))


def _overwrites(record: Record, name: str, text: str) -> bool:
    return not text if name == "decisions" else record.section(name) not in ("", text)


def _to_change(context: Context, name: str) -> tuple[Records, Record]:
    """The record that a command means: the named or asking session's, else the one that `state` shows."""
    mirror.adopt(context)
    records, name = Records(context), name or registry.asking(context)
    if name:
        session = registry.load(context.store, context.scope.agent, name)
        record = records.own(session) or records.begin_for(session)
    elif (latest := records.latest()) and not records.is_foreign(latest):
        record = latest
    else:
        name = f"command line {records.worktree}".strip()
        record = records.begin(name, "", latest)
        record.name = logs.further_name(registry.key_for(context, name), record.began)
    return records, emptied(record) if record.status == DONE else record


def finish(context: Context, is_meant: Callable[[str], bool]) -> None:
    """Take those items out of every record, which is no sign that its work went on."""
    mirror.adopt(context)
    records = Records(context)

    def meant_in(record: Record) -> list[Part]:
        listed = [*items_in(record.section("next")), *items_in(record.section("blockers")), *record.open_items]
        listed += [item.text for item in record.earlier_items]
        return [Part(log.FINISHED, text) for text in dict.fromkeys(filter(is_meant, listed))]

    for record in list(filter(meant_in, records.standing(records.ours()))):
        take_over(records, record)
    records = Records(context)
    changed = []
    for record in list(filter(None, (records.get(head.name) for head in records.ours()))):
        if not records.is_foreign(record) and (parts := meant_in(record)):
            put(records, record, parts, FINISH, for_another=True)
            changed.append(record.name)
    if changed:
        journal.write_workflows(context, records.shelf, [], changed)
        mirror.write(Records(context), changed[0])


def restore(context: Context, number: int, session: str = "") -> Record:
    archives = history.archives(context)
    if not 1 <= number <= len(archives):
        raise Failure(f"there is no archive {number}; `history` lists {len(archives)}")
    with context.store.writing():
        records, replaced = _to_change(context, session)
        if context.scope == resident(context):
            files.write(context.store.path(MIRROR + ".bak"), six_sections(replaced))
        old = archives[number - 1]
        restored = replace(emptied(replaced), **{name: getattr(old, name) for name in _RESTORED})
        restored.items = old.carried_items
        parts = [replace(part, again=True) for part in as_parts(restored)]
        put(records, replace(restored, checkpoint_from=replaced.checkpoint_from), parts, WHOLE, archives=True)
        mirror.write(records, replaced.name)
    return records.get(replaced.name) or restored


def clear(context: Context, session: str = "") -> bool:
    """Says whether there was anything to clear."""
    return _archive_and(context, session, CLEAR) is not None


def compact(context: Context, session: str = "") -> Record | None:
    """Keep each section's first lines and its bullets."""
    return _archive_and(context, session, COMPACT)


def _archive_and(context: Context, session: str, action: str) -> Record | None:
    if Records(context).latest() is None:
        return None
    with context.store.writing():
        records, record = _to_change(context, session)
        record = change(records, record, [], action, archives=True)
        mirror.write(records, record.name)
    return record
