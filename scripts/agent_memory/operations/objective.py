"""How a captured turn changes the work state: the same work going on, or a new objective."""

from __future__ import annotations

import re

from ..store import archive, clock
from ..store.memory import Memory
from ..store.session_log import Exchange
from ..store.sessions import Session
from ..store.state import State, bullets
from ..store.text import clip, gist
from ..store.workflow import Work
from . import closing, prompts, work

_GOES_ON = (
    r"(?:(?:ok|okay|good|great|thanks|yes|yeah|no|right|fine|please|let'?s)\b[ ,.!]*)*"
    r"(?:continue|resume|carry on|go on|keep going|proceed|pick up|finish)\b|继续|接着"
)
_FOLLOWS = (
    r"(?:ok|okay|good|great|thanks|yes|yeah|no|right|fine|now|also|then|next|and|but|so|actually|wait|instead|step"
    r"|use|keep|don'?t|do|make (?:it|sure)|try|go with|let'?s (?:use|go|keep)|we|one more)\b"
    r"|.{0,40}\b(?:it|that|those|them|too|again|as well)\b|好|再|然后|还有|另外|那|对|不|现在|下一步|用"
)
_CHANGES_TOPIC = (
    r".{0,30}(?:(?:new|next|another) task|different (?:task|topic|thing)|unrelated|something else|moving on"
    r"|switch(?:ing)? (?:gears|topics?|tasks?)|forget (?:that|it)|新任务|换个)"
)
_CLAIMS_DONE = (
    r"(?:all |it'?s |that'?s )?(?:done|finished|completed?|fixed|resolved|shipped)\b|已?完成|搞定"
    r"|.{0,200}(?:\b(?:is|are) (?:now |all )?(?:done|finished|complete|fixed|resolved)\b"
    r"|nothing (?:is )?left|已完成|完成了)"
)
_MOST_FILES = 30


def advance(memory: Memory, session: Session, said: Exchange, found: Work, closed: list[str]) -> State:
    """The session's state after this turn, not yet saved. Call it with the lock held."""
    now = _carried_on(memory, session, said.user)
    if not is_idle(said.user):
        _set(now, "objective", now.objective or clip(said.user, 600))
        _set(now, "step", clip(said.user, 400))
    known = set(map(gist, now.decisions))
    now.decisions += [each for each in found.decisions if gist(each) not in known]
    touched = [item[6:] for item in found.outcomes if item.startswith("edit: ")]
    now.files = ([path for path in now.files if path not in touched] + touched)[-_MOST_FILES:]
    still_open = [item for item in bullets(now.next) if item not in closed]
    restated = [item for item in session.pending if item in found.pending or item in said.assistant]
    items = list(dict.fromkeys(still_open + restated))
    _set(now, "next", "\n".join(f"- {item}" if len(items) > 1 else item for item in items))
    if not prompts.is_about_memory(said.user) or found.outcomes:  # "I don't remember" must not push out the answer.
        kept = memory.settings.number("tailProtectCount")
        now.exchanges = (
            [*now.exchanges, Exchange(clip(said.user, 1200), clip(said.assistant, 1200))][-kept:] if kept else []
        )
    if not is_idle(said.user) or found.outcomes:
        settled = prompts.is_question(now.objective) or re.match(_CLAIMS_DONE, said.assistant.lower(), re.DOTALL)
        waiting = now.next or now.blockers or now.results or "objective" in now.explicit
        now.status = "answered" if settled and not waiting and not said.assistant.endswith(("?", "？")) else ""
    return now


def is_idle(prompt: str) -> bool:
    """Whether the prompt brings no work of its own."""
    return prompts.names_no_topic(prompt) or prompts.is_about_memory(prompt)


def _set(now: State, name: str, text: str) -> None:
    if name not in now.explicit:
        setattr(now, name, text)


def _carried_on(memory: Memory, session: Session, prompt: str) -> State:
    """The state that the prompt continues, or a blank one."""
    states = work.states_here(memory)
    own = work.own_state(memory, states, session.name)
    blank = State(memory.scope, session=session.name)
    if own is None:
        offered = work.state_for(memory, states, session)
        if offered is None or not takes_up(offered, prompt):
            return blank
        if offered.results in session.shown_results and "results" not in offered.explicit:
            archive.add(memory, offered if offered.results else blank)
            offered.results = ""
        return work.take_over(memory, offered, session.name)
    if own.status == "done":
        return blank
    if is_idle(prompt) or not own.objective or "objective" in own.explicit or _follows_up(own, prompt):
        return own
    archive.add(memory, own)
    blank.results, blank.explicit = own.results, own.explicit
    for name in own.explicit:
        setattr(blank, name, getattr(own, name))
    return blank


def takes_up(offered: State, prompt: str) -> bool:
    """A new session needs clear evidence: it may be running beside the one whose work it was shown."""
    if is_idle(prompt) or re.match(_GOES_ON, prompt.lower()) or not offered.objective:
        return True
    return any(closing.share_of(item, prompt) > 0.7 for item in (offered.objective, *bullets(offered.next)))


def _follows_up(own: State, prompt: str) -> bool:
    lower = prompt[:300].lower()
    if re.match(_CHANGES_TOPIC, lower):
        return False
    related = closing.share_of(prompt, own.objective)
    if own.status == "answered":
        return related > 0.5 or (prompts.is_question(prompt) and related > 0)
    if prompts.is_question(prompt) or re.match(_GOES_ON, lower):
        return True
    lately = " ".join(
        [own.objective, own.next, *own.files, *(each.user + " " + each.assistant for each in own.exchanges)]
    )
    cued = bool(re.match(_FOLLOWS, lower)) and clock.hours_since(own.updated) < 12
    return cued or closing.share_of(prompt, lately) >= (0.2 if own.next else 0.3)
