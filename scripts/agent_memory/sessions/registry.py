"""What the hooks know about each host session. It is local, and holds no notes."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from itertools import islice

from .. import clock
from ..errors import Failure
from ..secrets import masking
from ..secrets.masking import has_masks, masked_in, storable
from ..store import files, git, jsonfile, pins
from ..store.context import Context, next_stamp
from ..store.layout import Store
from ..store.scope import from_session_key
from ..text import clip, digest
from ..value import TYPE_CHECKING, value
from . import log, logs

if TYPE_CHECKING:
    from typing import Iterator


_KEPT_SECONDS = 30 * 86_400
_KEPT_FILES = 200
NEW, IDLE, BUSY, EXITED, RESET = "", "idle", "busy", "exit", "reset"
OVERTAKEN = "overtaken"  # Another session captured its turn under way. It has crashed, or may yet go on.
IGNORED = ""  # Stands for a prompt that matched an ignore pattern, whose reply is not kept either.
PAUSED_NOW, PAUSED_EARLIER = "now", "earlier"
UNSEEN = "unseen"  # As `paused`: the hooks may have been off when it began, so its past is left to `import`.
_LONGEST_TURN_HOURS = 2
_POSSIBLE_ASKERS = 12

_PROMPT_LENGTH = 6000
_MOST_PROMPTS = 20


@value
class Session:
    name: str
    agent: str
    host: str = ""
    route: str = ""  # The channel it talks on, by which its subagents are recognised.
    cwd: str = ""
    status: str = NEW
    log: str = ""  # Its log's name, or the file of that with its latest turn.
    offered: str = ""  # The log that it was briefed from.
    # Its model's context.
    due: str = ""  # The briefing that it is owed.
    fresh_context: bool = False  # It has just begun, so a second word of the same compaction changes nothing.
    context_start: str = ""  # Where its log stood then, as `place_in_log` gives it.
    injected: list[str] = []  # Fingerprints of what it has been given.
    # What is not captured yet.
    prompts: list[str] = []  # Masked. The last may be under way, and those before it never ended.
    prompt_at: str = ""  # Or when it was reset.
    guest: bool = False  # One of those prompts is not the owner's.
    transcript: str = ""
    cursor: int = -1  # Where in that its latest turn begins,
    read_to: int = -1  # and how far that has been read.
    # What must not be.
    paused: str = ""  # Capture was off for this turn, or for earlier ones that may still be unread.
    masked: list[str] = []  # Marks of the values that were masked in this turn's prompt.
    carried: list[str] = []  # Keyed marks of those of all its turns that are masked in later ones too.
    withheld: bool = False  # Something was left out or purged, which the host's summary would bring back.

    def move_to(self, transcript: str) -> None:
        if transcript and transcript != self.transcript:
            if self.transcript:
                self.cursor = self.read_to = -1
            self.transcript = transcript

    @property
    def chat(self) -> str:
        return from_session_key(self.name).chat

    @property
    def worktree(self) -> str:
        checkout = git.find_checkout(self.cwd) if self.cwd else None
        return checkout.worktree if checkout else ""

    @property
    def has_ended(self) -> bool:
        return self.status in (EXITED, RESET)

    @property
    def is_ignoring(self) -> bool:
        return self.prompts[-1:] == [IGNORED]

    @property
    def is_busy(self) -> bool:
        """No hook has told of its turn's end."""
        return self.status in (BUSY, OVERTAKEN)

    @property
    def is_in_a_turn(self) -> bool:
        """One that crashed stays busy."""
        return self.status == BUSY and clock.hours_since(self.prompt_at) < _LONGEST_TURN_HOURS


def place_in_log(file: str, line: int) -> str:
    """Places in one session's logs sort as text."""
    return f"{file} {line:07d}"


def key(machine: str, agent: str, chat: str, session: str) -> str:
    """Names a session's files. It differs between clones even where the host's session key does not."""
    return digest(machine, agent, chat, session)


def key_for(context: Context, session: str) -> str:
    return key(context.store.machine(), context.scope.agent, context.scope.chat, session)


def key_of(store: Store, session: Session) -> str:
    return key(store.machine(), session.agent, session.chat, session.name)


def log_of(store: Store, session: Session) -> str:
    """Its name. A merge, or a branch older than the store, gives the session another key and so another log."""
    own = key_of(store, session)
    return logs.name_of(session.log) if log.key_of(session.log) == own else own


def lock(store: Store, session: Session) -> files.Lock:
    """To hold from loading it until it is saved, and while its logs are written."""
    store.writing()  # Sets the store up, and so gives it the name that is part of every key.
    return store.lock_of(key_of(store, session))


def path_of(store: Store, agent: str, name: str) -> str:
    return store.local("sessions", digest(agent, name) + ".json")


def saved_at(path: str) -> jsonfile.Json:
    """A session's or a subagent's fields. A file that cannot be read has none."""
    try:
        return jsonfile.read_object(path)
    except (Failure, OSError):
        return {}


def _read(path: str) -> Session | None:
    session = jsonfile.filled(Session("", ""), saved_at(path))
    return session if session.agent else None


def load(store: Store, agent: str, name: str) -> Session:
    return _read(path_of(store, agent, name)) or Session(name, agent)


def save(store: Store, session: Session) -> None:
    files.write(path_of(store, session.agent, session.name), jsonfile.render_line(vars(session)), durable=False)


def rewrite(path: str, saved: jsonfile.Json) -> None:
    """Save one that exists, without making it the most recently active."""
    before = os.stat(path)
    files.write(path, jsonfile.render_line(saved), durable=False)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def _by_age(store: Store) -> list[tuple[float, str]]:
    aged = []
    for name in files.names_in(store.local("sessions")):
        path = store.local("sessions", name)
        with suppress(FileNotFoundError):
            aged.append((time.time() - os.path.getmtime(path), path))
    return sorted(aged)


def recent(context: Context, most: int, any_chat: bool = False) -> Iterator[Session]:
    """This agent's and chat's, most recently active first."""
    sessions = filter(None, (_read(path) for _, path in _by_age(context.store)[:_KEPT_FILES]))
    of_agent = (session for session in sessions if session.agent == context.scope.agent)
    return islice((session for session in of_agent if any_chat or session.chat == context.scope.chat), most)


def every(store: Store) -> list[Session]:
    return list(filter(None, (_read(path) for _, path in _by_age(store))))


def asking(context: Context) -> str:
    """The session that a command comes from, if any: the one that its host names, else one that is in mid-turn."""
    for _, name in pins.sessions_of_this_shell():
        session = load(context.store, context.scope.agent, name)
        if session.status in (IDLE, BUSY, OVERTAKEN):  # A server keeps the name that it was started under.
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


def note_prompt(context: Context, session: Session, prompt: str) -> None:
    """With as much of it as may be written down."""
    is_on, is_ignored = context.settings.on("autoExtract"), context.settings.ignores(prompt)
    kept = clip(storable(prompt).strip(), _PROMPT_LENGTH) if is_on and not is_ignored else ""
    if has_masks(kept):  # The reply may repeat it, where no transcript has the prompt as it was.
        from ..secrets import carried

        values = masking.values_of(masked_in(prompt))
        session.masked = session.masked + masking.marks_of(values)
        session.carried = carried.with_values(session.carried, values)
    if not is_on:
        session.paused = PAUSED_NOW
    elif session.paused == PAUSED_NOW:
        session.paused = PAUSED_EARLIER
    earlier = [each for each in session.prompts if each not in (IGNORED, kept)]
    session.guest = context.guest or (session.guest and bool(earlier))
    session.prompts = [*earlier, kept][-_MOST_PROMPTS:] if kept or is_ignored else earlier
    session.prompt_at, session.status, session.fresh_context = next_stamp(context), BUSY, False
    withhold_if_due(session, kept)


def withhold_if_due(session: Session, request: str) -> None:
    """The host's summary would bring back what was left out."""
    private = "<private" in request.lower() or has_masks(request)
    session.withheld = session.withheld or session.is_ignoring or private or bool(session.paused)
