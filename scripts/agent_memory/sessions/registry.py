"""What the hooks know about each host session. It is local, and holds no notes."""

from __future__ import annotations

import os
import time

from .. import clock
from ..errors import Failure
from ..secrets import masking
from ..secrets.masking import has_masks, masked_in, storable
from ..store import files, jsonfile, pins
from ..store.context import Context, next_stamp
from ..store.layout import Store
from ..text import clip, digest
from ..value import TYPE_CHECKING, replace, value

if TYPE_CHECKING:
    from typing import Iterator

    from .events import Event


_KEPT_SECONDS = 30 * 86_400
_KEPT_FILES = 200
EXITED, RESET = "exit", "reset"
PAUSED_NOW, PAUSED_EARLIER = "now", "earlier"
UNSEEN = "unseen"  # As `paused`: the hooks may have been off when it began, so its past is left to `import`.
_LONGEST_TURN_HOURS = 2
_POSSIBLE_ASKERS = 12

_PROMPT_LENGTH = 6000
_MOST_INTERRUPTED = 20


@value
class Session:
    name: str
    agent: str  # Empty for a subagent, which is looked up by name alone.
    chat: str = ""
    host: str = ""
    route: str = ""  # The channel it talks on, by which its subagents are recognised.
    worktree: str = ""
    cwd: str = ""
    started: bool = False
    ended: str = ""  # EXITED or RESET.

    # Its work.
    record: str = ""  # Its record's file, once a reset has given it a new one.
    offered: str = ""  # The file of the record that it was briefed from.
    with_pending: list[str] = []  # Workflow summaries that may hold open items.
    todos: dict[str, str] = {}  # Release 1 kept the host's list here.

    # Its model's context.
    due: str = ""  # The briefing that it is owed.
    passed_half: bool = False
    fresh_context: bool = False  # It has just begun, so a second word of the same compaction changes nothing.
    context_file: str = ""  # Where its log stood when its context last began.
    context_line: int = 0
    injected: list[str] = []  # Fingerprints of passages that its context holds.
    has_results: bool = False  # A subagent has delivered since the last prompt.
    shown_results: str = ""
    has_subject: bool = False  # A prompt has said what the work is about.
    failing: bool = False  # A command failed, and has not succeeded since.
    log: str = ""  # The file with its latest turn.

    # What is not captured yet.
    busy: bool = False  # In the middle of a turn.
    prompt: str = ""
    prompt_at: str = ""  # Or when it was reset.
    interrupted: list[str] = []  # Earlier prompts whose turns never ended.
    ignoring: bool = False  # The prompt matched an ignore pattern, so its reply is not kept either.
    paused: str = ""  # Capture was off for this turn, or for earlier ones that may still be unread.
    purged: list[str] = []  # Marks of phrases that were purged in the middle of this turn.
    masked: list[str] = []  # Marks of the values that were masked in this turn's prompt.
    transcript: str = ""
    cursor: int = -1  # How far that has been read.
    began_empty: bool = False  # Otherwise the transcript may start with a copy of another session's turns.

    # What is captured already.
    seen: list[str] = []  # Marks of turns.
    passed: list[str] = []  # Marks of automated turns.
    latest: list[str] = []  # Fingerprints of the last turn's messages, which the host may tell again.
    logged_ahead: int = 0  # Turns past the cursor that a hook logged before it was cut off.
    imported: list[str] = []  # Marks of turns that `import` logged, which may lie past the cursor.
    summary: str = ""  # The fingerprint of the host's latest.
    withheld: bool = False  # Something was left out or purged, which the host's summary would bring back.

    # Of a subagent.
    parent: str = ""
    parent_agent: str = ""
    result: str = ""

    @property
    def is_in_a_turn(self) -> bool:
        """One that crashed stays busy."""
        return self.busy and clock.hours_since(self.prompt_at) < _LONGEST_TURN_HOURS


def key(machine: str, agent: str, chat: str, session: str) -> str:
    """Names a session's files. It differs between clones even where the host's session key does not."""
    return digest(machine, agent, chat, session)


def key_for(context: Context, session: str) -> str:
    return key(context.store.machine(), context.scope.agent, context.scope.chat, session)


def key_of(store: Store, session: Session) -> str:
    """A subagent writes into its parent's files."""
    return key(store.machine(), session.agent or session.parent_agent, session.chat, session.parent or session.name)


def _path(store: Store, agent: str, name: str) -> str:
    return store.local("sessions", digest(agent, name) + ".json")


def _read(path: str) -> Session | None:
    try:
        saved = jsonfile.read_object(path)
    except (Failure, OSError):
        return None
    blank = vars(Session("", ""))
    known = {name: field for name, field in saved.items() if name in blank and type(field) is type(blank[name])}
    if unanswered := jsonfile.text_at(saved, "unanswered"):  # Release 1's name for it.
        known["interrupted"] = [unanswered]
    return Session(**known) if "name" in known and "agent" in known else None


def load(store: Store, agent: str, name: str) -> Session:
    return _read(_path(store, agent, name)) or Session(name, agent)


def save(store: Store, session: Session) -> None:
    files.write(_path(store, session.agent, session.name), jsonfile.render_line(vars(session)), durable=False)


def amend(store: Store, session: Session) -> None:
    """Save one that exists, without making it the most recently active."""
    path = _path(store, session.agent, session.name)
    before = os.stat(path)
    save(store, session)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def rebase(store: Store, session: Session, as_loaded: Session) -> None:
    """Take over what other processes have changed since it was loaded. Hold the lock."""
    for name, field in vars(load(store, session.agent, session.name)).items():
        if field != getattr(as_loaded, name):
            setattr(session, name, field)


def _by_age(store: Store) -> list[tuple[float, str]]:
    aged = []
    for name in files.names_in(store.local("sessions")):
        path = store.local("sessions", name)
        try:
            aged.append((time.time() - os.path.getmtime(path), path))
        except FileNotFoundError:
            continue
    return sorted(aged)


def recent(context: Context, most: int, any_chat: bool = False) -> Iterator[Session]:
    """This agent's and chat's, most recently active first. Subagents are not among them."""
    for _, path in _by_age(context.store)[:_KEPT_FILES]:
        session = _read(path)
        if session and session.agent == context.scope.agent and (any_chat or session.chat == context.scope.chat):
            yield session
            most -= 1
            if not most:
                return


def every(store: Store) -> list[Session]:
    return list(filter(None, (_read(path) for _, path in _by_age(store))))


def asking(context: Context) -> str:
    """The session that a command comes from, if any: the one that its host names, else one that is in mid-turn."""
    for _, name in pins.sessions_of_this_shell():
        session = load(context.store, context.scope.agent, name)
        if session.started and not session.ended:  # A server keeps the name that it was started under.
            return name
    checkout = context.checkout()
    for session in recent(context, _POSSIBLE_ASKERS):
        if session.is_in_a_turn and session.worktree == (checkout.worktree if checkout else ""):
            return session.name
    return ""


def prune(store: Store) -> None:
    for position, (seconds, path) in enumerate(_by_age(store)):
        if seconds > _KEPT_SECONDS or position >= _KEPT_FILES:
            files.remove(path)


def as_stored(context: Context, event: Event, prompt: str) -> Event:
    """The event with as much of its prompt as may be written down."""
    ignored = context.settings.ignores(prompt)
    kept = storable(prompt).strip() if context.settings.on("autoExtract") and not ignored else ""
    event = replace(event, prompt=clip(kept, _PROMPT_LENGTH), ignored=ignored)
    if has_masks(kept):  # The reply may repeat it, where no transcript has the prompt as it was.
        event.masked = masking.marks_of(masking.values_of(masked_in(prompt)))
    return event


def note_prompt(context: Context, session: Session, event: Event) -> None:
    """`event` is as it is stored."""
    session.ignoring, session.masked = event.ignored, session.masked + event.masked
    if not context.settings.on("autoExtract"):
        session.paused = PAUSED_NOW
    elif session.paused == PAUSED_NOW:
        session.paused = PAUSED_EARLIER
    withhold_if_due(session, event.prompt)
    if session.prompt not in ("", event.prompt):
        session.interrupted = [*session.interrupted, session.prompt][-_MOST_INTERRUPTED:]
    session.prompt, session.prompt_at = event.prompt, event.at or next_stamp(context)
    session.started, session.busy, session.fresh_context, session.ended = True, True, False, ""


def withhold_if_due(session: Session, request: str) -> None:
    """The host's summary would bring back what was left out."""
    private = "<private" in request.lower() or has_masks(request)
    session.withheld = session.withheld or session.ignoring or private or bool(session.paused)
