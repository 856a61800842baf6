"""Names for the places that a tombstone reaches."""

from __future__ import annotations

from .. import clock
from ..store import files
from ..store.layout import SESSIONS, UNLISTED, Store, role_of


def session_in(file: str) -> str:
    """The key in the name of a session log, or what stands in its place in a replaced system's workflow summary."""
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
    """A session's logs of one day."""
    return f"log:{session}:{day}"


def of_file(file: str) -> str:
    return of_log(session_in(file), str(clock.find_day(file))) if role_of(file) in ("session", "workflow") else file
