"""How a captured turn changes the work state: the same work going on, or a new objective."""

from __future__ import annotations

import re

from ..store import archive, checkpoints, clock
from ..store.memory import Memory
from ..store.session_log import Exchange
from ..store.sessions import Session
from ..store.state import State, bullets
from ..store.text import clip, gist, sentences
from ..store.workflow import Work
from . import closing, prompts, work
from .cues import says
from .events import Turn

_FOLLOWS = (
    r"(?:ok|okay|good|great|thanks|yes|yeah|no|right|fine|now|also|then|next|and|but|so|actually|wait|instead|step"
    r"|use|keep|don'?t|do|make (?:it|sure)|try|go with|let'?s (?:use|go|keep)|we|one more)\b"
    r"|.{0,40}\b(?:it|that|those|them|too|again|as well)\b|好|再|然后|还有|另外|那|对|不|现在|下一步|用"
)
_CHANGES_TOPIC = (
    r".{0,30}(?:(?:new|next|another) task|different (?:task|topic|thing)|unrelated|something else|moving on"
    r"|switch(?:ing)? (?:gears|topics?|tasks?)|forget (?:that|it)|新任务|换个)"
)
_TROUBLE = r"(?:error|exception|traceback)\b|\bblocked\b|报错"
_CHORES = "run test commit push build lint deploy check fix merge rebase format diff status 跑 测试 提交 推送 部署"
_CARRYING_ON = "continue resume carry proceed pick finish going work 继续 接着"
_MOST_FILES = 30


def advance(memory: Memory, session: Session, said: Turn, found: Work, closed: list[str]) -> State:
    """The session's state after this turn, not yet saved. Call it with the lock held."""
    now = _carried_on(memory, session, said)
    if not is_idle(said.prompt):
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
    if not prompts.is_about_memory(said.prompt) or found.outcomes:  # "I don't remember" must not push out the answer.
        kept = memory.settings.number("tailProtectCount")
        now.exchanges = (
            [*now.exchanges, Exchange(clip(said.prompt, 1200), clip(said.reply, 1200))][-kept:] if kept else []
        )
    if not is_idle(said.prompt) or found.outcomes:
        waiting = now.next or now.blockers or now.results or "objective" in now.explicit
        now.status = "answered" if not waiting and _is_settled(now, said, found) else ""
    return now


def _is_settled(now: State, said: Turn, found: Work) -> bool:
    parts = sentences(said.conclusion)
    parts = parts[:3] + parts[3:][-3:]
    asks = parts and parts[-1].endswith(("?", "？")) and "anything else" not in parts[-1].lower()
    if asks or any(says("under way", each) for each in parts):
        return False
    if prompts.is_question(now.objective) and not now.files:
        return True
    claims = ("all finished", "task finished", *["checked"] * (now.step == now.objective and bool(found.outcomes)))
    return any(says(claim, each) for each in parts for claim in claims) or says("all finished", said.prompt)


def is_idle(prompt: str) -> bool:
    """Whether the prompt brings no work of its own."""
    return prompts.names_no_topic(prompt) or prompts.is_about_memory(prompt)


def _set(now: State, name: str, text: str) -> None:
    if name not in now.explicit:
        setattr(now, name, text)


def _carried_on(memory: Memory, session: Session, said: Turn) -> State:
    """The state that the turn continues, or a blank one."""
    states, prompt = work.states_here(memory), said.prompt
    own = work.own_state(memory, states, session.name)
    live = own if own and own.status in ("", "answered") else None
    if live and (live.unfinished or not prompts.is_resuming(prompt)) and _follows_up(live, prompt):
        return live
    source = taken_up(states, work.state_for(memory, states, session), said)
    if source and source is own:
        return own
    blank = State(memory.scope, session=session.name)
    if live and source is None and prompts.is_resuming(prompt):
        return live
    if live:
        _set_aside(memory, live, blank, prompt)
    if source is None:
        return blank
    if source.results in session.shown_results and "results" not in source.explicit:
        archive.add(memory, source if source.results else blank)
        source.results = ""
    return work.take_over(memory, source, session.name)


def _set_aside(memory: Memory, own: State, successor: State, prompt: str) -> None:
    """Work with open items stays on offer, so that an aside does not cost the task."""
    archive.add(memory, own)
    successor.results, own.results = own.results, ""
    successor.explicit = [name for name in own.explicit if name == "results" or not _changes_topic(prompt)]
    for name in set(successor.explicit) - {"results"}:
        setattr(successor, name, getattr(own, name))
    if own.next and "next" not in successor.explicit:
        checkpoints.detach(memory, own)


def taken_up(states: list[State], offered: State | None, said: Turn) -> State | None:
    """It takes clear evidence: a session may be running beside the one whose work it was shown."""
    named = closing.subject(said.prompt) - closing.subject(_CARRYING_ON)
    if prompts.goes_on(said.prompt) and len(named) > 1 and not is_idle(said.prompt):
        candidates = [*filter(None, [offered]), *(each for each in states if each.unfinished)]
        return next((each for each in candidates if named & closing.subject(_lately(each))), None)
    if offered is None or is_idle(said.prompt) or prompts.goes_on(said.prompt) or not offered.objective:
        return offered
    items = [item for item in bullets(offered.next) if len(closing.subject(item)) > 1]
    worked_on = any(closing.share_of(item, said.conclusion[:500]) > 0.7 for item in items)
    asked_for = any(closing.share_of(item, said.prompt) > 0.7 for item in (offered.objective, *bullets(offered.next)))
    return offered if (worked_on or asked_for) and offered.status in ("", "continued") else None


def _lately(own: State) -> str:
    said = (f"{each.user} {each.assistant}" for each in own.exchanges)
    return " ".join([own.objective, own.next, *own.decisions, *own.files, *said])


def _changes_topic(prompt: str) -> bool:
    return bool(re.match(_CHANGES_TOPIC, prompt[:300].lower()))


def _follows_up(own: State, prompt: str) -> bool:
    lower = prompt[:300].lower()
    if is_idle(prompt) or not own.objective or "objective" in own.explicit:
        return True
    if _changes_topic(prompt):
        return False
    related = closing.share_of(prompt, own.objective)
    if own.status == "answered":
        return related > 0.5 or (prompts.is_question(prompt) and related > 0)
    if prompts.goes_on(prompt):
        return taken_up([], own, Turn(prompt)) is own
    chore = len(closing.subject(prompt) - closing.subject(_CHORES)) <= (not lower.isascii()) * 2
    cued = (chore or re.match(_FOLLOWS, lower) or re.search(_TROUBLE, lower)) and clock.hours_since(own.updated) < 12
    return (
        bool(cued)
        or prompts.is_question(prompt)
        or closing.share_of(prompt, _lately(own)) >= (0.2 if own.next else 0.3)
    )
