"""Which work a turn belongs to: the session's own, work that it was offered, or something new."""

from __future__ import annotations

import re

from ..formats.sessions import Session
from ..formats.state import State, bullets
from ..language import prompts
from ..language.closing import share_of, subject
from ..store.memory import Memory
from ..text import clock
from ..work import work
from .events import Turn

_ADDS = r"(?:also|one more)\b|.{0,40}\b(?:it|those|them|too|again|as well)\b|再|还有|另外"
_FOLLOWS = (
    r"(?:ok|okay|good|great|thanks|yes|yeah|no|right|fine|now|then|next|and|but|so|actually|wait|instead|step"
    r"|use|keep|don'?t|do|make sure|try|go with|let'?s (?:use|go|keep)|we|that)\b|好|然后|那|对|不|现在|下一步|用"
)
_CHANGES_TOPIC = (
    r".{0,30}(?:(?:new|next|another) task|different (?:task|topic|thing)|unrelated|something else|moving on"
    r"|switch(?:ing)? (?:gears|topics?|tasks?)|forget (?:that|it)|新任务|换个)"
)
_NAMES_WORK = r".{0,20}\b(?:continue|resume|pick up|finish|back to)(?: with| working on| on)? (?:the|my|our) ([^,.:;]+)"
_TROUBLE = r"(?:error|exception|traceback)\b|\bblocked\b|报错"
_CHORES = "run test commit push build lint deploy check fix merge rebase format diff status 跑 测试 提交 推送 部署"
_ANY_WORK = "work task job plan rest option first second other"


def continued_state(memory: Memory, states: list[State], session: Session, said: Turn) -> State | None:
    """Another session's work needs clear evidence: that session may be running beside this one."""
    own, shown = work.own_state(memory, states, session.name), work.state_for(memory, states, session)
    if own and own.status == "done":
        if session.prompt and own.updated >= session.prompt_at:
            return own  # It was closed during this very turn.
        own = shown = None
    mine = shown if own and own.status == "continued" else own
    for other in () if mine and _is_meant(mine, said) else states:
        in_reach = other is shown or other.session.startswith("earlier ") or _named_work(said.prompt)
        if other.unfinished and in_reach and _is_meant(other, said):
            return other
    if mine and (mine is shown or not prompts.is_resuming(said.prompt)) and _follows_up(mine, said.prompt):
        return mine
    if shown and shown is not mine and (is_idle(said.prompt) or not shown.objective or _goes_on(shown, said.prompt)):
        return shown
    return None


def is_idle(prompt: str) -> bool:
    """Whether the prompt brings no work of its own."""
    return prompts.names_no_topic(prompt) or prompts.is_about_memory(prompt)


def changes_topic(prompt: str) -> bool:
    return bool(re.match(_CHANGES_TOPIC, prompt[:300].lower()))


def lately(state: State) -> str:
    said = (f"{each.user} {each.assistant}" for each in state.exchanges)
    return " ".join([state.objective, state.next, *state.decisions, *state.files, *said])


def _named_work(prompt: str) -> set[str]:
    """The terms of "the signup page" in "continue with the signup page"."""
    named = re.match(_NAMES_WORK, prompt[:300].lower())
    return subject(named[1]) - subject(_ANY_WORK) if named else set()


def _goes_on(state: State, prompt: str) -> bool:
    named = _named_work(prompt)
    return prompts.goes_on(prompt) and (not named or bool(named & subject(lately(state))))


def _is_meant(state: State, said: Turn) -> bool:
    items, named = bullets(state.next), _named_work(said.prompt)
    return (
        any(share_of(item, said.prompt) > 0.7 for item in (state.objective, *items))
        or any(len(subject(item)) > 1 and share_of(item, said.conclusion[:500]) > 0.7 for item in items)
        or 0 < len(named) <= 2 * len(named & subject(f"{state.objective} {state.next}"))
    )


def _follows_up(own: State, prompt: str) -> bool:
    if is_idle(prompt) or not own.objective or "objective" in own.explicit:
        return True
    if changes_topic(prompt):
        return False
    lower, recent = prompt[:300].lower(), clock.hours_since(own.updated) < 12
    if recent and re.match(_ADDS, lower):
        return True
    if own.status == "answered":
        return share_of(prompt, own.objective) > (0 if prompts.is_question(prompt) else 0.5)
    if prompts.goes_on(prompt):
        return _goes_on(own, prompt)
    chore = len(subject(prompt) - subject(_CHORES)) <= (0 if lower.isascii() else 2)
    cued = recent and (chore or re.match(_FOLLOWS, lower) or re.search(_TROUBLE, lower))
    return bool(cued) or prompts.is_question(prompt) or share_of(prompt, lately(own)) >= (0.2 if own.next else 0.3)
