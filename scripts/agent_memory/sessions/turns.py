"""A turn as a block of the log: masked, and within the limits. Pure.

What we, or a system that we replace, injected into a message is taken out. Stored, it would come back for ever.
"""

from __future__ import annotations

import re
from functools import lru_cache

from ..recall import block
from ..secrets import carried, masking
from ..secrets.masking import has_masks, masked_in, storable
from ..store import seal
from ..store.jsonfile import text_at
from ..text import clip, estimate_tokens
from . import acts, log
from .acts import COMMAND_ARGUMENTS
from .events import ToolCall, Turn
from .log import About, Block, Part

REPORT_LENGTH = 12_000
_REQUEST_LENGTH = 20_000
_MOST_CHARACTERS = 1_000_000  # Of one turn's quotations.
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

_SHORTEST_CODE, _MOST_CODES = 6, 100
_REACH = 100  # Characters around a value in which its name is looked for.


@lru_cache(maxsize=64)  # A turn is read for its marks, for what is masked in it, and then for its block.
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


def without_carried(turn: Turn, marks: list[str]) -> Turn:
    """If it repeats one, its own values go in the same pass, or one that contains it would be masked only in part."""
    values: list[str] = []

    def look(text: str) -> str:
        values.extend(carried.found_in(text, marks))
        return text

    if not (marks and turn.with_texts(look) and values):
        return turn
    values = list(dict.fromkeys(values + to_carry(turn)))
    return turn.with_texts(lambda text: masking.without_values(text, values))


def to_carry(turn: Turn) -> list[str]:
    """The values that its block masks, also in what tools printed."""
    shown = (call for call in turn.calls if any(has_masks(part.text) for part in acts.quotations(call, True)))
    printed = [found for call in shown for found in masked_in(clip(call.output, REPORT_LENGTH))]
    return masking.values_of(printed) + _values_in(turn, [])


def masked_throughout(turn: Turn, marks: list[str]) -> Turn:
    """Without the values that are masked anywhere in it. `marks` stand for those of a masked prompt."""
    values = _values_in(turn, marks)
    return turn.with_texts(lambda text: masking.without_values(text, values)) if values else turn


def _values_in(turn: Turn, marks: list[str]) -> list[str]:
    said = [clip(text, _READ) for text in (turn.request, *turn.replies, turn.plan, turn.error) if text]
    commands = [
        text[:_READ] for call in turn.calls for name in COMMAND_ARGUMENTS if (text := text_at(call.arguments, name))
    ]
    kept = "\n".join([*reversed(said), *commands])
    masked = [found for text in said if has_masks(spoken(text)) for found in masked_in(text)]
    masked += [found for text in commands for found in masked_in(text, in_command=True)]
    values = masking.values_of(masked + _shown_to_tools(turn, kept))
    return values + masking.recognised(kept, set(marks).difference(masking.marks_of(values)))


def _shown_to_tools(turn: Turn, kept: str) -> list[str]:
    """The secrets that a tool read or wrote and that are repeated. Masking all that tools print would be too slow."""
    codes = [code for code in dict.fromkeys(masking.codes_in(kept)) if len(code) >= _SHORTEST_CODE][:_MOST_CODES]
    texts = (text for call in turn.calls for text in (call.output, *call.arguments.values()))
    shown = "\n".join(text for text in texts if isinstance(text, str)) if codes else ""
    around = (shown[max(0, at - _REACH) : at + len(code) + _REACH] for code in codes if (at := shown.find(code)) >= 0)
    return [found for found in masked_in("\n".join(around)) if any(code in found for code in codes)]


def block_of(turn: Turn, cwd: str, root: str, marks: list[str], with_output: bool) -> Block:
    """`root` is the folder from which it names files."""
    turn = masked_throughout(turn, marks)
    quotations, left_out = _within_limits(_in_order(turn, with_output))
    lines = [*acts.lines_of(turn.calls, cwd, root), *(Part(log.LEFT_OUT, notice) for notice in left_out)]
    about = About(status=status_of(turn), aside=turn.aside, used_tools=bool(turn.calls))
    about.continues = not (turn.request or turn.notice)
    made = Block(about, parts=[part for part in quotations + lines if part.text])
    made.users, made.assistants = len(made.texts(log.USER)), int(bool(made.replies))
    made.tokens = estimate_tokens(made.text(log.USER) + "\n\n".join(made.replies))
    return made


def status_of(turn: Turn) -> str:
    return log.FAILED_RUN if turn.error else "" if turn.answered else log.CUT_OFF


def _in_order(turn: Turn, with_output: bool) -> list[Part]:
    parts = [Part(log.USER, turn.request), Part(log.PLAN, turn.plan)]
    parts += [Part(log.REPORT, report) for report in acts.reports_in(turn.notice)]
    calls: dict[int, list[ToolCall]] = {}
    for call in turn.calls:
        calls.setdefault(call.after, []).append(call)
    for position, reply in enumerate([*turn.replies, ""]):
        parts += [part for call in calls.get(position, ()) for part in acts.quotations(call, with_output)]
        parts.append(Part(log.MID_TURN if position < turn.narrated else log.ASSISTANT, reply))
    return [part for part in parts if part.text and part.text.strip() != "NO_REPLY"]


def _within_limits(parts: list[Part]) -> tuple[list[Part], list[str]]:
    """Masked; and what was left out. The request and the end of the turn come first."""
    kept: list[Part] = []
    notices = []
    room = _MOST_CHARACTERS
    for part in [*parts[:1], *reversed(parts[1:])]:
        if room <= 0:
            notices.append(
                f"the first {len(parts) - len(kept):,} step(s), as a turn keeps {_MOST_CHARACTERS:,} characters"
            )
            break
        if part.label not in log.OF_TOOLS:
            limit = {log.USER: _REQUEST_LENGTH, log.REPORT: REPORT_LENGTH}.get(part.label, _READ)
            said = spoken(part.text)
            if len(said) > limit or len(part.text) > _READ:
                notices.append(f'the middle of a "{part.label}" text, which keeps {limit:,} characters')
            part = Part(part.label, clip(said, limit))
        kept.append(part)
        room -= len(part.text)
    return [*kept[:1], *reversed(kept[1:])], list(dict.fromkeys(notices))
