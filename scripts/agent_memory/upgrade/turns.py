"""Format 1 clipped each turn. While its host still has it, its block can be replaced with the whole."""

from __future__ import annotations

from .. import text
from ..search.document import TOOL_CALLS
from ..secrets.masking import mask_command, storable
from ..sessions import acts, log, prompts, turns
from ..sessions.events import ToolCall, Turn
from ..sessions.log import Block, Part
from ..text import clip, one_line
from ..value import replace

_MESSAGE_LENGTH, _PLAN_LENGTH = 3000, 12_000
_MOST_COMMANDS, _MOST_PATHS = 30, 40
_COMMAND_READ, _OUTPUT_READ = 5000, 100_000
_LINE_LENGTH, _FAILURE_LINES = 200, 4
_CLASSIC_LINES = 4


def completed(old: Block, lines: list[str], whole: Block, turn: Turn, is_in_the_ledger: bool) -> Block | None:
    """Only if the block is just what format 1 would have written. A purge or an edit left no other trace.

    `lines` are those of its file. The first release kept no ledger, and logged no tool calls.
    """
    present = [line.rstrip() for line in lines[old.first - 1 + _CLASSIC_LINES : old.last]]
    present = [line for line in present if line and not line.startswith(log.GROUND_LINE)]
    said = [line.rstrip() for part in _messages(whole) for line in log.quoted(part).split("\n")]
    if present != said + _tool_lines(whole, turn) and (is_in_the_ledger or present != said):
        return None
    # Its outcomes are in a block of their own.
    parts = [part for part in whole.parts if part.label not in (log.COMMIT, log.TESTS)]
    gains = [part.text for part in parts] != [part.text for part in old.parts]
    return (
        replace(whole, about=replace(whole.about, action="completed"), parts=parts, topic=old.topic) if gains else None
    )


def _messages(whole: Block) -> list[Part]:
    request = whole.text(log.USER)
    said = [
        Part(log.USER, "" if prompts.names_no_topic(request) else clip(request, _MESSAGE_LENGTH)),
        Part(log.ASSISTANT, clip(whole.text(log.PLAN), _PLAN_LENGTH)),
        Part(log.ASSISTANT, clip("\n\n".join(whole.replies), _MESSAGE_LENGTH)),
    ]
    return [part for part in said if part.text]


def _tool_lines(whole: Block, turn: Turn) -> list[str]:
    lines = [
        start + ", ".join(paths) for start in (log.EDITED, log.READ) if (paths := whole.paths(start)[-_MOST_PATHS:])
    ]
    commands = filter(None, map(_command_line, turns.masked_throughout(turn, []).calls))
    lines += list(dict.fromkeys(commands))[-_MOST_COMMANDS:]
    return [f"#### {TOOL_CALLS}", *map(one_line, lines)] if lines else []


def _command_line(call: ToolCall) -> str:
    command = one_line(mask_command(text.normalised(acts.command_of(call)[:_COMMAND_READ])), _LINE_LENGTH)
    printed = storable(call.output[-_OUTPUT_READ:]).split("\n") if command and call.failed else []
    if last := [one_line(line, _LINE_LENGTH) for line in printed if line.strip()][-_FAILURE_LINES:]:
        return f"failed: {command} → " + "\n".join(last)
    return command and f"{'ran' if call.succeeded else 'tried'} {command}"
