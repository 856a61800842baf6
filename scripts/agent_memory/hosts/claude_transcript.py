"""Reading the new part of a Claude Code transcript."""

from __future__ import annotations

import os
import stat

from ..errors import Failure
from ..formats.sessions import Session
from ..session.events import Event, ToolCall, Turn
from ..store import jsonfile
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING
from .coding_agents import typed_by_user
from .messages import text_of, tokens_in

if TYPE_CHECKING:
    from ..store.jsonfile import Json

_FIRST_LOOK = 512 * 1024  # Of a transcript that began before we were installed.
_MOST = 16 * 1024 * 1024


def turns(payload: Json, event: Event, told: Turn, session: Session, problems: list[str]) -> list[Turn]:
    """`told` is what the hook's payload says of the latest turn, which the file may not hold yet."""
    path = text_at(payload, "agent_transcript_path" if event.subagent else "transcript_path")
    ending = event.kind in ("turn_end", "subagent_end")
    try:
        lines = _new_lines(path, session, problems if ending else [])
    except (OSError, ValueError) as error:
        lines = []
        if ending:
            problems.append(
                f"cannot read the transcript {path} ({error}), so tool calls were not captured; check the host"
            )
    found = parse(lines, event.subagent)
    if found and not found[0].id and not found[0].prompt and not found[0].notice:  # It began before the cursor.
        found[0].reply = (
            "" if session.cursor_reply and found[0].reply.endswith(session.cursor_reply) else found[0].reply
        )
    if ending:
        last = found[-1] if found else None
        if last and (last.id == told.id or not last.id or not told.id or not told.prompt or last.prompt == told.prompt):
            if told.error:
                last.error = told.error
            elif told.reply.strip() not in last.reply:
                last.reply = f"{last.reply}\n\n{told.reply}".strip()
                session.cursor_reply = told.reply.strip()[-40:]
            last.prompt = last.prompt or ("" if last.notice and not told.prompt.startswith("/") else told.prompt)
        else:
            found.append(told)
            session.cursor_reply = told.reply.strip()[-40:]
    return found


def _new_lines(path: str, session: Session, problems: list[str]) -> list[Json]:
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise ValueError("not a file")
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        known = 0 <= session.cursor <= size
        start = max(session.cursor if known else 0, size - (_MOST if known else _FIRST_LOOK), 0)
        file.seek(start)
        if start and start != session.cursor:
            file.readline()
        start, data = file.tell(), file.read(_MOST)
    lines, damaged = [], False
    *whole, tail = data.split(b"\n")
    session.cursor = start + len(data)
    for raw in (*whole, tail):
        if raw is not tail and b'"user"' not in raw and b'"assistant"' not in raw:
            continue
        try:
            lines += [jsonfile.parse_object(raw.decode("utf-8", "replace"), path)] if raw.strip() else []
        except Failure:
            damaged = True
            session.cursor -= len(raw) if raw is tail else 0  # The host may still finish it.
    if damaged:
        problems.append(f"the transcript {path} has a half-written line; the rest was captured, so no action is needed")
    return lines


def parse(lines: list[Json], subagent: bool = False) -> list[Turn]:
    found = [Turn()]
    calls: dict[str, ToolCall] = {}
    for line in lines:
        message, role = object_at(line, "message"), line.get("type")
        if role not in ("user", "assistant") or line.get("isMeta") or line.get("isCompactSummary"):
            continue
        if line.get("isSidechain") and not subagent:
            continue
        blocks, text = list_at(message, "content"), text_of(message)
        results = [block for block in blocks if text_at(block, "type") == "tool_result"]
        for result in results:
            call = calls.get(text_at(result, "tool_use_id"))
            if call:
                call.output, call.succeeded = text_of(result), not result.get("is_error")
        if role == "assistant":
            turn = found[-1]
            turn.error = (text or "the run failed") if line.get("isApiErrorMessage") else ""
            turn.reply = turn.reply if turn.error else f"{turn.reply}\n\n{text}".strip()
            turn.context_tokens = tokens_in(message) or turn.context_tokens
            for block in (each for each in blocks if text_at(each, "type") == "tool_use"):
                turn.calls.append(ToolCall(text_at(block, "name"), object_at(block, "input")))
                calls[text_at(block, "id")], turn.narrated = turn.calls[-1], len(turn.reply)
        elif not results:
            human = text_at(object_at(line, "origin"), "kind") in ("", "human") or subagent
            prompt = typed_by_user(text) if human else ""
            found.append(Turn(prompt, id=text_at(line, "promptId"), notice="" if prompt else text or " "))
    return [turn for turn in found if turn.prompt or turn.reply or turn.calls or turn.error]
