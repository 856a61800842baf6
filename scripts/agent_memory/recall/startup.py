"""What a model's context is given when it begins: the briefing, hook faults, and what stands in every session."""

from __future__ import annotations

import os

from ..briefing import due as owed
from ..briefing import render, results
from ..briefing.record import CUT_OFF, Record
from ..briefing.records import Records
from ..briefing.render import Occasion
from ..errors import Failure
from ..sessions import registry
from ..sessions.events import Event, Host
from ..sessions.registry import Session
from ..store import faults, files, layout, strays
from ..store.context import Context
from ..text import digest, essence_key, one_line
from ..value import replace
from . import block

_FAULT_LENGTH = 300
_RECENT_SESSIONS = 12


def opening(context: Context, host: Host, event: Event, session: Session, budget: int, goes_on: bool) -> list[str]:
    """`goes_on` says that a prompt has asked for the work before, so that a few lines will not do."""
    due, records = session.due, Records(context)
    lead = _lead(records, event, session)
    lead = records.or_imported(lead) if due in (owed.OPENING, owed.IN_FULL) and not records.own(session) else lead
    if lead and not context.settings.on("enabled"):  # These are the workflow summary's part of a briefing.
        lead = replace(lead, outcomes=[], wishes=[])
    begins = due in (owed.OPENING, owed.AFTER_RESET, owed.COMPACTED)
    begins = begins or (due == owed.RESUMED and host.drops_context_on_resume)
    parts = [_fault_notice(context)] if begins and not context.scope.chat else []
    if begins and context.leaves_project:
        parts += _stray_notices(context)
    room = min(render.BUDGET, block.room(budget, parts))
    if due != owed.RESULTS and (due != owed.HALF_FULL or context.settings.on("enabled")):
        occasion = _occasion(context, due, lead, goes_on)
        parts.insert(0, render.briefing(records, lead, room, occasion))
        session.injected += [owed.IN_FULL] * (host.keeps_injections and render.is_brief(lead, occasion))
    elif lead:
        parts += render.results(lead, room)
    if lead and lead.results:
        session.injected += results.shown_in("\n".join(parts), lead)
    session.due = owed.owed_after_giving(due, event, host)
    kept = host.keeps_injections and not session.due
    if kept:  # So that recall does not repeat these lines from the logs.
        lines = [line for part in parts for line in part.split("\n")]
        session.injected += [essence_key(text) for line in lines for text in (line, line.partition(": ")[2]) if text]
    if begins and not context.scope.chat and _has_standing_files(context.store, host):
        from .standing import standing

        loaded, fingerprints = standing(context, block.room(budget, parts), only_global=host.loads_curated)
        parts += loaded
        session.injected += fingerprints if kept else []
    return parts


def _has_standing_files(store: layout.Store, host: Host) -> bool:
    own = not host.loads_curated and (os.path.lexists(store.path(store.curated_file())) or store.identity_files())
    return bool(own or layout.standing_files())


def _occasion(context: Context, due: str, lead: Record | None, goes_on: bool) -> Occasion:
    if due in (owed.COMPACTED, owed.HALF_FULL):
        title = "This session so far" if due == owed.HALF_FULL else Occasion.title
        return Occasion(title, compacted=True, most_messages=context.settings.number("recentMessages"))
    if due == owed.RESUMED:  # The host has given the conversation back.
        return Occasion(conversation=lead is not None and lead.status == CUT_OFF)
    return Occasion(brief=due == owed.OPENING and not goes_on)


def _lead(records: Records, event: Event, session: Session) -> Record | None:
    """The session's own record. One that has none is told of another, and remembers which."""
    if own := records.own(session):
        return own
    cleared = session
    if event.source == "clear":
        recent = registry.recent(records.context, _RECENT_SESSIONS)
        place = (registry.RESET, session.host, session.worktree)
        cleared = next((other for other in recent if (other.status, other.host, other.worktree) == place), session)
    lead, latest = records.in_scope(cleared.offered), records.latest()
    # Work that was done elsewhere since the reset is newer than what was cleared.
    if (
        lead is None
        or session.due == owed.OPENING
        or (cleared.has_ended and latest and latest.updated > cleared.prompt_at)
    ):
        lead = latest
    session.offered = lead.name if lead else ""
    return lead


def _stray_notices(context: Context) -> list[str]:
    """A store that is surely the project's is told of until it is merged, and any other once."""
    path = context.store.local("told")
    told = files.read_optional(path).split()
    due = [stray for stray in strays.worth_telling(context.store) if stray.command or digest(stray.root) not in told]
    try:
        if due:
            context.store.writing()  # Sets the store up.
            files.write(path, "\n".join({*told, *(digest(stray.root) for stray in due)}), durable=False)
    except (Failure, OSError):
        pass  # The next session is told again.
    return [f"Tell the user, whose choice it is: {block.inline(str(stray))}" for stray in due]


def _fault_notice(context: Context) -> str:
    new = [fault for fault in faults.load(context.store) if not fault.reported]
    if not new:
        return ""
    faults.mark(context.store, "reported")
    latest = block.inline(one_line(f"{new[-1].hook}: {new[-1].message}", _FAULT_LENGTH))
    return f"Memory hooks had {len(new)} fault(s); work may be unsaved, and `doctor` says more. Latest, {latest}"
