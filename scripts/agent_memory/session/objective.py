"""How a captured turn changes the work state."""

from __future__ import annotations

from ..formats import archive
from ..formats.session_log import Exchange
from ..formats.sessions import Session
from ..formats.state import State, bullets
from ..formats.workflow import TurnSummary
from ..language import closing, prompts
from ..language.cues import says
from ..store.memory import Memory
from ..text.strings import clip, gist, sentences
from ..work import checkpoints, work
from . import continuity, outcomes
from .events import Turn

_MOST_FILES = 30


def take_up(memory: Memory, states: list[State], session: Session, source: State | None, prompt: str) -> State:
    """The session's state from now on: `source`, or a blank one. Call it with the lock held."""
    own, blank = work.own_state(memory, states, session.name), State(memory.scope, session=session.name)
    if source and source is own:
        return own
    if own and own.status in ("", "answered"):
        archive.add(memory, own)
        if source is None:
            blank.results, own.results = own.results, ""
            blank.explicit = [
                name for name in own.explicit if name == "results" or not continuity.changes_topic(prompt)
            ]
            for name in set(blank.explicit) - {"results"}:
                setattr(blank, name, getattr(own, name))
        if own.results or (own.next and "next" not in blank.explicit):
            checkpoints.detach(memory, own)  # It stays on offer, so that an aside does not cost the task.
    if source is None:
        return blank
    if source.results and source.results in session.shown_results and "results" not in source.explicit:
        archive.add(memory, source)
        source.results = ""
    return work.take_over(memory, source, session.name)


def advance(memory: Memory, now: State, session: Session, said: Turn, found: TurnSummary, closed: list[str]) -> None:
    idle = continuity.is_idle(said.prompt)
    if not idle:
        _set(now, "objective", now.objective or clip(said.prompt, 600))
        _set(now, "step", clip(said.prompt, 400))
    known = set(map(gist, now.decisions))
    now.decisions += [each for each in found.decisions if gist(each) not in known]
    touched = [item[6:] for item in found.outcomes if item.startswith("edit: ")]
    now.files = ([path for path in now.files if path not in touched] + touched)[-_MOST_FILES:]
    still_open = [item for item in bullets(now.next) if item not in closed]
    restated = [item for item in session.pending if item in found.pending or item in said.reply]
    items = list(dict.fromkeys(still_open + restated))
    _set(now, "next", "\n".join(f"- {item}" if len(items) > 1 else item for item in items))
    if not prompts.is_about_memory(said.prompt) or found.has_items:  # An answer must not push out what it repeats.
        kept = memory.settings.number("tailProtectCount")
        exchange = Exchange(clip(said.prompt, 1200), clip(said.reply, 1200))
        now.exchanges = [*now.exchanges, exchange][-kept:] if kept else []
    if now.status == "done":
        return
    if now.next or now.blockers or now.results or "objective" in now.explicit:
        now.status = ""
    elif _is_settled(now, said, found):
        now.status = "answered"
    elif not idle:
        now.status = ""


def _set(now: State, name: str, text: str) -> None:
    if name not in now.explicit:
        setattr(now, name, text)


def _is_settled(now: State, said: Turn, found: TurnSummary) -> bool:
    """For a state with nothing left open."""
    parts = sentences(said.conclusion)
    parts = parts[:3] + parts[3:][-3:]
    asks = parts and parts[-1].endswith(("?", "？")) and "anything else" not in parts[-1].lower()
    if asks or any(says("under way", each) for each in parts):
        return False
    claims = ("all finished", "task finished", *["checked"] * (now.step == now.objective and bool(found.outcomes)))
    reports = [each for each in parts if says("finished", each) and not says("unfinished", each)]
    return (
        (prompts.is_question(now.objective) and not now.files)
        or any(says(claim, each) for each in parts for claim in claims)
        or any(closing.share_of(now.objective, each) > 0.7 for each in reports)
        or closing.ends_the_work(said.prompt, now.objective, [])
        or bool(outcomes.update_todos({}, said.calls)[1])
    )
