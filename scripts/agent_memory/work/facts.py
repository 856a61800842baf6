"""What one turn plainly shows, masked and ready to store. Pure."""

from __future__ import annotations

from ..language import closing, prompts
from ..language.spoken import spoken
from ..language.statements import Statements, statements
from ..value import value
from .acts import Acts, acts_of
from .turn import Turn

_TYPED_LENGTH = 2000  # A longer request has something pasted in, whose markers are not the person's own.
_SHORT_REPLY = 200


@value
class Facts:
    request: str
    replies: list[str]
    acts: Acts
    said: Statements
    reports: list[str]  # The sentences that may tell of something done.
    aside: bool = False
    answered: bool = True
    used_tools: bool = False
    plan: str = ""
    error: str = ""
    continues: bool = False  # It is the rest of a turn that began earlier.

    @property
    def is_small_talk(self) -> bool:
        stated = self.said.decisions or self.said.pending or self.said.wishes
        short = sum(map(len, self.replies)) <= (0 if self.continues else _SHORT_REPLY)
        return prompts.is_acknowledgement(self.request) and short and not (stated or self.used_tools or self.plan)


def read(turn: Turn, cwd: str, root: str) -> Facts:
    replies = [spoken(reply) for reply in turn.replies]
    request = spoken(turn.request)
    narration = statements("\n\n".join(replies[: turn.narrated]))
    conclusion = statements("\n\n".join(replies[turn.narrated :]))
    asked = statements(request if len(request) <= _TYPED_LENGTH else "")
    said = Statements(
        decisions=asked.decisions + narration.decisions + conclusion.decisions,
        pending=asked.pending + conclusion.pending,  # Between tool calls, "Next:" is the next call.
        wishes=asked.wishes,
        others=asked.others + conclusion.others,
    )
    return Facts(
        request,
        [reply for reply in replies if reply not in ("", "NO_REPLY")],
        acts_of(turn.calls, cwd, root),
        said,
        closing.own_reports(asked.others) + conclusion.others,
        aside=turn.aside,
        answered=turn.answered,
        used_tools=bool(turn.calls),
        plan=spoken(turn.plan),
        error=spoken(turn.error),
        continues=not (turn.request or turn.notice),
    )
