"""What the hooks know about each host session. It is local, and losing it loses no memory."""

from __future__ import annotations

import os
import time

from ..errors import Failure
from ..store import files, jsonfile
from ..store.layout import Store
from ..store.memory import Memory
from ..text.strings import digest
from ..value import value

_KEPT_DAYS = 30


@value
class Session:
    name: str
    agent: str  # Empty for a subagent, which is looked up by name alone.
    chat: str = ""
    host: str = ""
    route: str = ""  # The channel it talks on, by which its subagents are recognised.
    worktree: str = ""
    started: bool = False
    ended: str = ""  # "reset" or "exit".
    due: str = ""  # What the next prompt must be given: "start", "compaction" or "half".
    passed_half: bool = False
    offered: str = ""  # The state that it was given to resume.
    injected: list[str] = []  # Fingerprints of passages that its context holds.
    has_results: bool = False  # A subagent has delivered since the last prompt.
    shown_results: str = ""
    fresh_context: bool = False  # It has just begun, so a second word of the same compaction changes nothing.
    context_file: str = ""  # Where its log stood when its context last began.
    context_line: int = 0
    prompt: str = ""  # Asked and not yet answered.
    prompt_at: str = ""
    ignoring: bool = False  # The prompt matched an ignore pattern, so its reply is not kept either.
    unanswered: str = ""  # A request whose run failed or crashed, which "try again" means.
    given: str = ""  # What the last prompt was given, on a host that drops it: a retry needs it again.
    cursor: int = -1  # How far its transcript has been read.
    cursor_reply: str = ""  # The end of a reply that was captured before the transcript had it.
    seen: list[str] = []  # Turns already captured.
    passed: list[str] = []  # Automated turns.
    logs: list[str] = []
    workflows: list[str] = []
    with_pending: list[str] = []  # Workflow summaries that may hold open items. They outlast a reset.
    decided: list[str] = []  # Lately, so that one said again is not kept twice.
    pending: list[str] = []
    just_named: list[str] = []  # The last turn's new open items, which "do those too" means.
    todos: dict[str, str] = {}  # Open items of the host's own list.
    parent: str = ""
    parent_agent: str = ""
    result: str = ""  # What a subagent handed to its parent.


def key_for(memory: Memory, session: str) -> str:
    """Names a session's files. It differs between clones even where the host's session key does not."""
    return digest(memory.store.machine(), memory.scope.agent, memory.scope.chat, session)


def _path(store: Store, agent: str, name: str) -> str:
    return store.local("sessions", digest(agent, name) + ".json")


def _read(path: str) -> Session | None:
    try:
        saved = jsonfile.read_object(path)
    except (Failure, OSError):
        return None
    blank = vars(Session("", ""))
    known = {name: each for name, each in saved.items() if name in blank and type(each) is type(blank[name])}
    return Session(**known) if "name" in known and "agent" in known else None


def load(store: Store, agent: str, name: str) -> Session:
    return _read(_path(store, agent, name)) or Session(name, agent)


def save(store: Store, session: Session) -> None:
    files.write(_path(store, session.agent, session.name), jsonfile.render_line(vars(session)), durable=False)


def _by_age(store: Store) -> list[tuple[float, str]]:
    aged = []
    for name in files.names_in(store.local("sessions")):
        try:
            aged.append((time.time() - os.path.getmtime(store.local("sessions", name)), store.local("sessions", name)))
        except FileNotFoundError:
            continue
    return sorted(aged)


def recent(store: Store, most: int = 12) -> list[Session]:
    """Most recently active first."""
    return [session for _, path in _by_age(store)[:most] if (session := _read(path))]


def prune(store: Store) -> None:
    for position, (seconds, path) in enumerate(_by_age(store)):
        if seconds > _KEPT_DAYS * 86_400 or position >= 200:
            files.remove(path)
