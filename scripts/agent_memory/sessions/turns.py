"""What one turn plainly shows, masked and ready to store. Pure.

What we, or a system that we replace, injected into a message is taken out. Stored, it would come back for ever.
"""

from __future__ import annotations

import re
from functools import lru_cache

from ..briefing.statements import Statements, own_reports, statements
from ..recall import block
from ..secrets import masking
from ..secrets.masking import has_masks, masked_in, storable
from ..store import seal
from ..store.jsonfile import text_at
from ..text import clip
from ..value import value
from . import prompts
from .acts import COMMAND_ARGUMENTS, Acts, acts_of
from .events import Turn

_READ = 200_000  # Characters of one message.
_TAGS = ("hook_context", "system-reminder", "workflow-summary", "relevant-memories")
_SPANS = (
    (block.OPEN, block.CLOSE),
    *((f"<{tag}>", f"</{tag}>") for tag in _TAGS),
    ("=== CONTINUITY RECOVERY ===", "=== END RECOVERY ==="),
    ("=== RELATED HISTORY ===", "=== END RELATED HISTORY ==="),
    ("=== PARENT AGENT CONTEXT ===", "=== END PARENT CONTEXT ==="),
    ("=== RECENT EXCHANGE (protected) ===", "=== END RECENT EXCHANGE ==="),
    ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"),
)
_SUMMARY_TITLES = ("# Daily Summary — ", "# Weekly Summary — ", "# Summary — ")
_SUMMARY_LINES = ("## ", "**", "> ", "- ", "   - ", seal.MARKER)
_RECALLED_LINE = r"## \S{1,300}:\d+(?: |$)|- (?::\d+ )?\[[0-9a-f]{8}\] "

_TYPED_LENGTH = 2000  # A longer request has something pasted in, whose markers are not the person's own.
_SHORT_REPLY = 200
_SHORTEST_CODE, _MOST_CODES = 6, 100
_REACH = 100  # Characters around a value in which its name is looked for.


@lru_cache(maxsize=64)  # A turn is read for its marks, for what is masked in it, and then for its facts.
def spoken(text: str) -> str:
    """The text as it may be stored."""
    kept = []
    in_summary = False
    for line in _without_spans(clip(text, _READ)).split("\n"):
        in_summary = line.startswith(_SUMMARY_TITLES) or (in_summary and _fits_a_summary(line))
        recalled = line.startswith(("## ", "- [", "- :")) and re.match(_RECALLED_LINE, line)
        if not in_summary and not recalled:
            kept.append(line)
    return storable("\n".join(kept)).strip()


def _without_spans(text: str) -> str:
    for opening, closing in _SPANS:
        first, *rest = text.split(opening)
        # A marker that is never closed is only being talked about.
        text = first + "".join(part.partition(closing)[2] if closing in part else opening + part for part in rest)
    return text.strip()


def _fits_a_summary(line: str) -> bool:
    numbered = line.partition(" ")[0].rstrip(".").isdigit()
    return numbered or not line.strip() or line.startswith(_SUMMARY_LINES)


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


def masked_throughout(turn: Turn, marks: list[str]) -> Turn:
    """Without the values that are masked anywhere in it. `marks` stand for those of a masked prompt."""
    said = [clip(text, _READ) for text in (turn.request, *turn.replies, turn.plan, turn.error) if text]
    commands = [
        text[:_READ] for call in turn.calls for name in COMMAND_ARGUMENTS if (text := text_at(call.arguments, name))
    ]
    kept = "\n".join([*reversed(said), *commands])
    masked = [found for text in said if has_masks(spoken(text)) for found in masked_in(text)]
    masked += [found for text in commands for found in masked_in(text, in_command=True)]
    values = masking.values_of(masked + _shown_to_tools(turn, kept))
    values += masking.recognised(kept, set(marks).difference(masking.marks_of(values)))
    return turn.with_texts(lambda text: masking.without_values(text, values)) if values else turn


def _shown_to_tools(turn: Turn, kept: str) -> list[str]:
    """The secrets that a tool read or wrote and that are repeated. Masking all that tools print would be too slow."""
    codes = [code for code in dict.fromkeys(masking.codes_in(kept)) if len(code) >= _SHORTEST_CODE][:_MOST_CODES]
    texts = (text for call in turn.calls for text in (call.output, *call.arguments.values()))
    shown = "\n".join(text for text in texts if isinstance(text, str)) if codes else ""
    around = (shown[max(0, at - _REACH) : at + len(code) + _REACH] for code in codes if (at := shown.find(code)) >= 0)
    return [found for found in masked_in("\n".join(around)) if any(code in found for code in codes)]


def facts_of(turn: Turn, cwd: str, root: str, marks: list[str] | None = None) -> Facts:
    turn = masked_throughout(turn, marks or [])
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
        own_reports(asked.others) + conclusion.others,
        aside=turn.aside,
        answered=turn.answered,
        used_tools=bool(turn.calls),
        plan=spoken(turn.plan),
        error=spoken(turn.error),
        continues=not (turn.request or turn.notice),
    )
