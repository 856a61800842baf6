"""What a context is given when it begins: the briefing, hook faults, and identity and MEMORY.md."""

from __future__ import annotations

from ..errors import Failure
from ..formats import block, sessions
from ..formats.record import CUT_OFF, Record
from ..formats.sessions import Session
from ..store import faults, files, strays, user
from ..store.memory import Memory
from ..text.essence import essence_key
from ..text.strings import digest, one_line
from ..value import replace
from ..work import briefing, telling
from ..work.forgotten import without_forgotten
from ..work.records import Records, own_file
from ..work.telling import Occasion
from . import owed, results
from .events import Event, Host

_FAULT_LENGTH = 300
_RECENT_SESSIONS = 12


def opening(memory: Memory, host: Host, event: Event, session: Session, budget: int) -> list[str]:
    due, records = session.due, Records(memory)
    lead = _lead(records, event, session)
    if lead and not memory.settings.on("enabled"):  # These are the workflow summary's part of a briefing.
        lead = replace(lead, outcomes=[], wishes=[])
    begins = due in (owed.OPENING, owed.AFTER_RESET, owed.COMPACTED)
    begins = begins or (due == owed.RESUMED and host.drops_context_on_resume)
    parts = [_fault_notice(memory)] if begins and not memory.scope.chat else []
    if begins and memory.leaves_project:
        parts += _stray_notices(memory)
    room = min(briefing.BUDGET, block.room(budget, parts))
    if due and (due != owed.HALF_FULL or memory.settings.on("enabled")):
        parts.insert(0, briefing.briefing(records, lead, room, _occasion(memory, due, lead)))
    elif lead:
        parts += telling.results(without_forgotten(memory, lead), room)
    if lead and lead.results:
        session.shown_results = results.shown_in("\n".join(parts), lead)
    session.due, session.has_results = owed.owed_after_giving(due, event, host), False
    kept = host.keeps_injections and not session.due
    if kept:  # So that recall does not repeat these lines from the logs.
        lines = [line for part in parts for line in part.split("\n")]
        session.injected += [essence_key(text) for line in lines for text in (line, line.partition(": ")[2]) if text]
    if begins and not memory.scope.chat and (not host.loads_curated or user.standing_files()):
        from .context import standing

        loaded, fingerprints = standing(memory, block.room(budget, parts), only_global=host.loads_curated)
        parts += loaded
        session.injected += fingerprints if kept else []
    return parts


def _occasion(memory: Memory, due: str, lead: Record | None) -> Occasion:
    if due in (owed.COMPACTED, owed.HALF_FULL):
        title = "This session so far" if due == owed.HALF_FULL else Occasion.title
        return Occasion(title, compacted=True, most_messages=memory.settings.number("recentMessages"))
    if due == owed.RESUMED:  # The host has given the conversation back.
        return Occasion(conversation=lead is not None and lead.status == CUT_OFF)
    return Occasion(brief=due == owed.OPENING)


def _lead(records: Records, event: Event, session: Session) -> Record | None:
    """The session's own record. One that has none is told of another, and remembers which."""
    own = records.get(own_file(records.memory, session))
    if own:
        return own
    if event.source == "clear":
        recent = sessions.recent(records.memory, _RECENT_SESSIONS)
        place = (sessions.RESET, session.host, session.worktree)
        cleared = next((other for other in recent if (other.ended, other.host, other.worktree) == place), session)
    else:
        cleared = session
    lead, latest = records.in_scope(cleared.offered), records.latest()
    # Work that was done elsewhere since the reset is newer than what was cleared.
    if lead is None or session.due == owed.OPENING or (cleared.ended and latest and latest.updated > cleared.prompt_at):
        lead = latest
    session.offered = lead.file if lead else ""
    return lead


def _stray_notices(memory: Memory) -> list[str]:
    """A store that is surely the project's is told of until it is merged, and any other once."""
    path = memory.store.local("told")
    told = files.read_optional(path).split()
    due = [stray for stray in strays.worth_telling(memory.store) if stray.command or digest(stray.root) not in told]
    try:
        if due:
            memory.store.writing()  # Sets the store up.
            files.write(path, "\n".join({*told, *(digest(stray.root) for stray in due)}), durable=False)
    except (Failure, OSError):
        pass  # The next session is told again.
    return [f"Tell the user, whose choice it is: {block.inline(str(stray))}" for stray in due]


def _fault_notice(memory: Memory) -> str:
    new = [fault for fault in faults.load(memory.store) if not fault.reported]
    if not new:
        return ""
    faults.mark(memory.store, "reported")
    latest = block.inline(one_line(f"{new[-1].hook}: {new[-1].message}", _FAULT_LENGTH))
    return f"Memory hooks had {len(new)} fault(s); work may be unsaved, and `doctor` says more. Latest, {latest}"
