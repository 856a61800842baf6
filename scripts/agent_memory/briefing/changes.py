"""Adding a checkpoint to the logs that it changes."""

from __future__ import annotations

from ..recall import ground
from ..sessions import journal, log, registry
from ..sessions.log import SECTIONS, Block, Part
from ..store.context import keep_stamps, next_stamp
from ..value import replace
from .record import Record, about_of, as_parts
from .records import Records
from .transitions import ANEW, CLEAR, CLOSE, WHOLE, after_block


def change(records: Records, record: Record, parts: list[Part], action: str = "", archives: bool = False) -> Record:
    """A checkpoint is one thing across sessions: a change to it goes to the log that set it.

    Only a new objective makes a new checkpoint, and so does a change to one that another clone set.
    """
    holder = records.in_scope(record.checkpoint_from)
    objective = next((part.text for part in reversed(parts) if part.label == SECTIONS["objective"]), "")
    same_work = action != ANEW and objective in ("", record.checkpoint.get("objective"))
    if holder and same_work and not records.is_foreign(holder):
        sections = [part for part in parts if part.label in SECTIONS.values()]
        own = [part for part in parts if not (part.label in SECTIONS.values() and part.text)]
        put(records, record, own, action, archives, flags=["shares"] * (action not in (CLOSE, CLEAR)))
        put(records, holder, sections, action, for_another=True)
    else:
        taken = record.checkpoint if record.checkpoint_from and action not in (ANEW, CLOSE, CLEAR) else {}
        again = [Part(SECTIONS[name], text, again=True) for name, text in taken.items()]
        put(records, record, again + parts, action, archives)
    return records.get(record.name) or record


def take_over(records: Records, record: Record) -> None:
    """So that this clone can change it. Another clone's record goes on in a log of ours, and keeps its time."""
    holder = records.in_scope(record.checkpoint_from)
    if records.is_foreign(record):
        session, at = f"copy of {record.name} at {record.updated}", record.updated
        name = registry.key_for(records.context, session)
        copy = replace(record, session=session, name=name, began=at, after=record.name, checkpoint_from="")
        put(records, copy, [replace(part, again=True) for part in as_parts(copy)], WHOLE, at=at, is_here=False)
    elif holder and records.is_foreign(holder):
        change(records, record, [])


def put(
    records: Records,
    record: Record,
    parts: list[Part],
    action: str,
    archives: bool = False,
    *,
    flags: list[str] | None = None,
    for_another: bool = False,
    at: str = "",
    is_here: bool = True,
) -> None:
    """Add the block to the record's log. Unless the work `is_here`, it does not name our branch."""
    context = records.context
    about = about_of(context, record, at or next_stamp(context, record.updated, record.began))
    about.action, about.for_another, about.archives = action, for_another, record.name * archives
    about.flags += flags or []
    about.status = record.status if action == WHOLE else ""
    block = Block(
        about, log.CHECKPOINT, parts, ground=ground.of_now(context, "") if is_here and not for_another else ""
    )
    about.after = after_block(record, block).after
    with context.store.lock_of(record.name):
        records.shelf.forget_listing()
        host = registry.load(context.store, record.scope.agent, record.session).host
        records.shelf.append(record.name, journal.header_of(context, record.session, host), [block])
    keep_stamps(context, about.updated)
