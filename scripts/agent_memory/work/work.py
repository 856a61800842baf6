"""The work state: which one a caller has, and changing it on purpose."""

from __future__ import annotations

from ..errors import Failure
from ..formats import archive, sessions, state, workflow
from ..formats.sessions import Session
from ..formats.state import SECTIONS, State
from ..store import files
from ..store.layout import MIRROR
from ..store.memory import Memory
from ..text import clock
from ..text.masking import storable
from . import checkpoints

_COMPACT_LINES = 3


def worktree_of(memory: Memory) -> str:
    checkout = memory.checkout()
    return checkout.worktree if checkout else ""


def states_here(memory: Memory) -> list[State]:
    """This agent's, chat's and worktree's, newest first."""
    worktree = worktree_of(memory)
    found = checkpoints.load(memory)
    return [each for each in found if each.scope == memory.scope and (each.worktree == worktree or each.file == MIRROR)]


def own_state(memory: Memory, states: list[State], session: str) -> State | None:
    file = checkpoints.file_for(memory, session)
    return next((each for each in states if each.file == file), None)


def state_for(memory: Memory, states: list[State], session: Session | None) -> State | None:
    """A session's own work; else what it was offered; else the newest unfinished."""
    own = own_state(memory, states, session.name) if session else None
    if own and own.status == "continued":  # Another session has taken it further.
        own = next((each for each in states if each.objective == own.objective and each.status != "continued"), own)
    unfinished = [each for each in states if each.unfinished]
    offered = [each for each in unfinished if session and each.file == session.offered]
    if own and not (own.status == "answered" and offered and not own.files):
        return own
    return next(iter(offered + unfinished), None)


def current(memory: Memory) -> State | None:
    """What `state` shows: the latest work that nobody has closed."""
    shown = [each for each in states_here(memory) if each.has_work and each.status in ("", "answered")]
    return next((each for each in shown if each.unfinished), shown[0] if shown else None)


def every_state(memory: Memory) -> list[State]:
    """Each agent's latest. A group still sees only its own."""
    latest: dict[str, State] = {}
    for each in checkpoints.load(memory):
        in_reach = each.scope == memory.scope if memory.scope.chat else not each.scope.chat
        if in_reach and each.has_work and each.status in ("", "answered"):
            latest.setdefault(each.scope.agent, each)
    return list(latest.values())


def take_over(memory: Memory, source: State, session: str) -> State:
    """A copy for the session to carry on. The source is no longer offered to others."""
    copy = source.copy()
    if source.file != checkpoints.file_for(memory, session):
        copy.session = session
        checkpoints.save(memory, copy)  # First, so that a crash in between leaves the work on offer.
        checkpoints.hand_over(memory, source)
    return copy


def _to_change(memory: Memory, name: str, new_objective: bool = False) -> State:
    """The state that a command means. Call it with the lock held."""
    checkpoints.adopt_mirror(memory)
    states = states_here(memory)
    name = name or _asking_session(memory)
    if not name:
        source = current(memory)
        mine = source and source.machine == memory.store.machine()
        name = source.session if source and mine else f"command line {worktree_of(memory)}".strip()
    else:
        offered = sessions.load(memory.store, memory.scope.agent, name).offered
        source = own_state(memory, states, name) or next((each for each in states if each.file == offered), None)
    foreign = source and source.file != checkpoints.file_for(memory, name)
    if source is None or source.status == "done" or (foreign and (new_objective or not source.unfinished)):
        earlier = own_state(memory, states, name)
        if earlier and earlier.status != "done":
            archive.add(memory, earlier)
        return State(memory.scope, session=name)
    return take_over(memory, source, name)


def _asking_session(memory: Memory) -> str:
    """A command that arrives while one session is in the middle of a turn comes from that session."""
    place = memory.scope.agent, memory.scope.chat, worktree_of(memory)
    busy = [
        each.name
        for each in sessions.recent(memory.store)
        if each.prompt and not each.ended and (each.agent, each.chat, each.worktree) == place
        if clock.hours_since(each.prompt_at) < 2
    ]
    return busy[0] if len(busy) == 1 else ""


def checkpoint(memory: Memory, session: str, parts: dict[str, list[str]], done: bool = False) -> State:
    """Set the named sections. Decisions add up; an empty text clears a section."""
    given = {name: [storable(text).strip() for text in texts] for name, texts in parts.items() if texts}
    if not given and not done:
        raise Failure('nothing to set; pass for example --objective "Move the ledger" or --done')
    if sum(len(text) for texts in given.values() for text in texts) > 100_000:
        raise Failure("the checkpoint is over 100,000 characters; save long text with `after-task`")
    objective = "\n".join(given.get("objective", ()))
    with memory.store.writing():
        now = _to_change(memory, session, bool(objective))
        overwrites = any(
            name != "decisions" and now.section(name) not in ("", "\n".join(given[name])) for name in given
        )
        if overwrites or given.get("decisions") == [""]:
            archive.add(memory, now)
        # Naming an objective that capture had only guessed is the same work, in better words.
        if objective and now.objective not in ("", objective) and ("objective" in now.explicit or not _is_live(now)):
            now = State(memory.scope, session=now.session, results="" if "results" in now.explicit else now.results)
        for name, texts in given.items():
            if name == "decisions":
                now.decisions = list(dict.fromkeys(filter(None, now.decisions + texts))) if any(texts) else []
            else:
                setattr(now, name, "\n".join(texts))
            now.explicit = [each for each in now.explicit if each != name] + [name] * any(texts)
        now.status = "done" if done else ""
        checkpoints.save(memory, now)
        if done:
            archive.add(memory, now)
            close_items(memory, state.bullets(now.next))
    return now


def close_items(memory: Memory, items: list[str]) -> None:
    """Take them out of this machine's recent workflow summaries, whichever session opened them."""
    for session in sessions.recent(memory.store) if items else ():
        if (session.agent, session.chat) == (memory.scope.agent, memory.scope.chat):
            for file in session.with_pending:
                workflow.close_pending(memory.store, file, items)


def _is_live(now: State) -> bool:
    return now.unfinished and clock.hours_since(now.updated) < 1


def history(memory: Memory) -> list[State]:
    found: list[State] = []
    for file in archive.all_files(memory):
        old = checkpoints.read(memory, file)
        if old and old.scope == memory.scope and old.has_work:
            found.append(old)
        if len(found) >= memory.settings.number("maxArchiveCount"):
            break
    return found


def restore(memory: Memory, number: int, session: str = "") -> State:
    archives = history(memory)
    if not 1 <= number <= len(archives):
        raise Failure(f"there is no archive {number}; `history` lists {len(archives)}")
    restored = archives[number - 1]
    with memory.store.writing():
        now = _to_change(memory, session, new_objective=True)
        if memory.scope == checkpoints.resident(memory):
            files.write(memory.store.path(MIRROR + ".bak"), state.render_classic(now))
        archive.add(memory, now)
        restored.session, restored.status = now.session, ""
        checkpoints.save(memory, restored)
    return restored


def clear(memory: Memory, session: str = "") -> State | None:
    """Returns what was cleared."""
    if current(memory) is None:
        return None
    with memory.store.writing():
        now = _to_change(memory, session)
        archive.add(memory, now)
        checkpoints.save(memory, State(memory.scope, session=now.session, status="done"))
    return now


def compact(memory: Memory, session: str = "") -> State | None:
    """Keep each section's first lines and its bullets. The full text is archived."""
    if current(memory) is None:
        return None
    with memory.store.writing():
        now = _to_change(memory, session)
        archive.add(memory, now)
        for name in SECTIONS.keys() - {"decisions"}:
            lines = [line for line in now.section(name).split("\n") if line.strip()]
            kept = [line for n, line in enumerate(lines) if n < _COMPACT_LINES or line.startswith(("- ", "* "))]
            setattr(now, name, "\n".join(kept))
        checkpoints.save(memory, now)
    return now
