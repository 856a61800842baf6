"""Names for the places that a tombstone reaches. A record keeps its name in the mirror and in the archive."""

from __future__ import annotations

from .. import clock
from ..briefing import record
from ..briefing.record import Record
from ..search.document import RECORD_ROLES
from ..store import files, seal
from ..store.layout import ARCHIVE, SESSIONS, STATES, UNLISTED, Store, role_of
from ..store.scope import Scope
from ..text import digest

_LOG, _RECORD = "log", "record"
_DAY = len("YYYY-MM-DD")


def session_of(record: Record) -> str:
    """The key of its session, by which that session's logs are named. Empty for a file that we did not write."""
    return digest(record.machine, record.scope.agent, record.scope.chat, record.session) if record.session else ""


def session_in(file: str) -> str:
    """The key in the name of a session log or a workflow summary."""
    name = file.rpartition("/")[2].partition(".")[0]
    return name.partition("-summary-")[2].partition("-")[0] if "-summary-" in name else name.partition("_")[0]


def session_at(log: str, line: int) -> str:
    """Our logs are one session's. A replaced system kept one log a day, and called each run in it a session."""
    return session_in(log) if log.endswith(UNLISTED) else f"{log}:{line}"


def logged_sessions(store: Store) -> set[str]:
    """Their keys."""
    days = (store.path(f"{SESSIONS}/{day}") for day in files.names_in(store.path(SESSIONS)))
    return {session_in(name) for day in days for name in files.names_in(day)}


def of_log(session: str, day: str) -> str:
    """A session's logs and workflow summaries of one day."""
    return f"{_LOG}:{session}:{day}"


def of_session_record(session: str, began: str) -> str:
    return f"{_RECORD}:{session}:{began[:_DAY]}"


def of_record(record: Record) -> str:
    return of_session_record(session_of(record), record.began or record.updated)


def record_files(store: Store) -> list[str]:
    """The live records and the recent archives."""
    return [f"{folder}/{name}" for folder in (STATES, ARCHIVE) for name in files.names_in(store.path(folder))]


def record_behind(store: Store, file: str, text: str) -> Record:
    """The head of the record that a state file, an archive or a mirror shows."""
    source = seal.opened(text)[0].get("source", "")
    if source.rpartition("/")[0] == STATES and (shown := files.read_optional(store.path(source))):
        file, text = source, shown
    return record.parse_head(text.split("\n"), file, Scope())


def of_file(store: Store, file: str) -> str:
    role = role_of(file)
    if role in RECORD_ROLES:
        return of_record(record_behind(store, file, files.read_optional(store.path(file))))
    return of_log(session_in(file), str(clock.find_day(file))) if role in ("session", "workflow") else file
