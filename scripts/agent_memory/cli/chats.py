"""OpenClaw's tool calls and its /mc command, in the scope of the chat that they come from."""

from __future__ import annotations

import re
import shlex

from ..errors import Failure
from ..hosts.openclaw import is_owner
from ..sessions.events import COMMAND, TOOL, Event
from ..store.context import Context
from ..store.jsonfile import object_at, text_at
from ..value import TYPE_CHECKING, replace
from . import access, running, tools
from .commands import find, overview, parse

if TYPE_CHECKING:
    from typing import Callable

    from ..store.jsonfile import Json


# OpenClaw has a memory_search of its own.
TOOLS = {name.replace("memory_search", "memory_find"): tool for name, tool in tools.TOOLS.items()}
_ECHO_WIDTH = 40  # Of an unknown command, in the answer.


def answer(payload: Json, event: Event, open_context: Callable[[], Context]) -> Json:
    """For a tool, `event` is `{name, params}`; for the command, `ctx.args` is the text after /mc."""
    body, ctx = object_at(payload, "event"), object_at(payload, "ctx")
    failed = False
    try:
        owner = is_owner(ctx)
        if event.kind == COMMAND:
            text = _command(open_context, event, text_at(ctx, "args") or text_at(body, "args"), owner)
        else:
            text = _tool(open_context, event, body, owner)
    except Exception as error:  # Whoever asked gets the answer, so it is no silent fault.
        text = tools.complaint(error)
        failed = True
    if event.kind == TOOL:
        return tools.as_result(text, failed)
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(len("```"), longest + 1)
    return {"text": f"{fence}\n{text}\n{fence}"}


def _tool(open_context: Callable[[], Context], event: Event, body: Json, owner: bool) -> str:
    tool = TOOLS.get(text_at(body, "name"))
    if tool is None or tool.name not in access.TOOLS:
        raise Failure(f"the tool is unknown; use one of {', '.join(TOOLS)}")
    access.check_asker(event, owner, tool.command, access.TOOLS[tool.name])
    given = tools.arguments(replace(tool, name=text_at(body, "name")), object_at(body, "params"))
    given.options.setdefault("session", [event.session])
    context = access.admitted(open_context(), event, owner, tool.command, given)
    text = tools.run(context, tool, given)
    return tools.with_warnings(text, access.warnings_for(context))


def _words(typed: str) -> list[str]:
    """Only double quotes group words: in a chat, ', # and a backslash are plain text."""
    lexer = shlex.shlex(typed.replace("“", '"').replace("”", '"'), posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""
    lexer.quotes = '"'
    try:
        return list(lexer)
    except ValueError:  # A quote is never closed.
        return typed.split()


def _command(open_context: Callable[[], Context], event: Event, typed: str, owner: bool) -> str:
    name, *words = _words(typed) or ["help"]
    available = list(access.COMMANDS)
    if name in ("help", "--help", "-h"):
        return overview("/mc", available)
    if name not in available:
        return f"Unknown command {name[:_ECHO_WIDTH]!r}.\n{overview('/mc', available)}"
    command, handler = find(name)
    given = parse(command, words)
    if given.has("help"):
        return command.help("/mc")
    access.check_asker(event, owner, name, access.COMMANDS[name])
    if name == "checkpoint":
        given.options.setdefault("session", [event.session])
    context = access.admitted(open_context(), event, owner, name, given)
    running.take_up_waiting(context)
    reply = handler(context, given)
    text = reply.text or reply.aside or "Nothing found."
    return tools.with_warnings(text, access.warnings_for(context))
