"""Writing the mirror, which shows the latest record to people and older tools, and adopting their edits."""

from __future__ import annotations

import os

from .. import clock
from ..secrets import masking
from ..sessions import log, registry
from ..sessions.log import SECTIONS, Part
from ..store import files, seal
from ..store.context import Context, next_stamp
from ..store.files import Busy, Lock
from ..store.layout import MIRROR
from ..text import digest, is_unicode
from ..value import replace
from . import edits, sections
from .record import DONE, Record, as_parts
from .records import Records, resident
from .transitions import WHOLE

_SEAL_LINE = 2
_HOOK_PATIENCE_SECONDS = 0.1


def lock(context: Context) -> Lock:
    """Held only for a moment, and never asked for by one who holds a session's."""
    return context.store.lock_of("mirror")


def write(records: Records, changed: str = "") -> None:
    """After a change to one log it can only be of that record or of the one that it showed, so no other is read."""
    context, whose = records.context, resident(records.context)
    if changed and context.scope != whose:
        return
    with lock(context):
        records.look_at_mirror()
        if records.mirror.edited:
            return  # The next writer takes it over.
        candidates = list(filter(None, map(records.get, {changed, records.mirror.source})))
        if changed and records.mirror.source and all(each.has_work and each.status != DONE for each in candidates):
            shown = max(candidates, key=lambda record: (not record.scripted, record.updated), default=None)
        else:
            shown = records.latest([head for head in records.heads() if head.scope == whose])
        if shown or records.mirror.text or records.heads():
            _put(context, shown or Record(whose, updated=clock.stamp()))


def follow(records: Records, changed: str) -> None:
    """`write` for a hook. Its turn is safe in the log, so it does not queue behind other sessions for a copy."""
    held = lock(records.context)
    held.patience = _HOOK_PATIENCE_SECONDS
    try:
        with held:
            write(records, changed)
    except Busy:
        return  # Another is writing it now, and the next turn does so again.


def _put(context: Context, shown: Record) -> None:
    facts = {"source": shown.name, "agent": shown.scope.agent, "machine": context.store.machine()}
    facts["status"] = "" if shown.unfinished else shown.status
    facts["sections"] = ",".join(sections.marks_of(shown))
    files.write_if_changed(context.store.path(MIRROR), seal.sealed(sections.six_sections(shown), facts, _SEAL_LINE))


def adopt(context: Context) -> None:
    """Before any change to the work state: a mirror that was edited or copied in becomes a checkpoint."""
    if not Records(context).mirror.edited:
        return
    from . import changes

    with lock(context):
        records = Records(context)
        mirror, edited = records.mirror, records.mirror.edited
        if not edited:
            return
        records.mirror = edits.Mirror()
        records.context = context = replace(context, scope=edited.scope)
        _keep_original(context, mirror.text)
        above = sections.split_sections(masking.mask(mirror.text).split("\n"))[""]
        remark = [Part(log.REMARK, text)] if (text := "\n".join(above).strip()) else []
        source = records.get(edited.name)
        if source and not records.is_foreign(source):
            parts = [Part(SECTIONS[name], text) for name, new in mirror.changes.items() for text in ("", new)]
            name = changes.change(records, source, parts + remark, archives=True).name
        else:
            session = "mirror " + digest(mirror.text, length=6)
            name, stamps = registry.key_for(context, session), [head.updated for head in records.heads()]
            at = next_stamp(context, *stamps) if stamps and edited.updated <= max(stamps) else edited.updated
            whole = replace(edited, session=session, name=name, began=at, after=mirror.source, checkpoint_from="")
            changes.put(records, whole, as_parts(whole) + remark, WHOLE, at=at)
        _put(context, records.get(name) or edited)


def _keep_original(context: Context, text: str) -> None:
    """Of one that we never wrote, or could read only in part."""
    path = context.store.path(MIRROR)
    data = files.read_bytes(path)
    if seal.MARKER not in text or not is_unicode(data):
        masked = masking.mask(text)
        copy = f"{path}.{digest(text, length=6)}.bak" if os.path.exists(f"{path}.bak") else f"{path}.bak"
        files.write(copy, data if masked == text else masked)
