"""OpenClaw's tool calls and its /mc command, in the scope of the chat that they come from."""

from __future__ import annotations

import re
import shlex

from ..errors import Failure, explain
from ..session.events import Event
from ..store.jsonfile import list_at, object_at, text_at
from ..store.memory import Memory
from ..value import TYPE_CHECKING
from . import tools
from .arguments import UsageError, parse
from .command_table import COMMANDS, handler_of, overview

if TYPE_CHECKING:
    from typing import Callable

    from ..store.jsonfile import Json

# OpenClaw has a memory_search of its own.
TOOLS = {name.replace("memory_search", "memory_find"): tool for name, tool in tools.TOOLS.items()}
_READING = (
    "state",
    "history",
    "subagents",
    "sessions",
    "summary",
    "tags",
    "search",
    "recall",
    "show",
    "context",
    "before-task",
)
_WRITING = ("checkpoint", "restore", "clear", "compact", "note", "remember", "dag-link", "distill")
_FOR_THE_OWNER = ("forget", "export", "settings", "doctor", "build")
_ECHO_WIDTH = 40  # Of an unknown command, in the answer.


def answer(payload: Json, event: Event, open_memory: Callable[[], Memory]) -> Json:
    """For a tool, `event` is `{name, params}`; for the command, `ctx.args` is the text after /mc."""
    body, ctx = object_at(payload, "event"), object_at(payload, "ctx")
    failed = False
    try:
        if event.subagent and not event.parent:
            raise Failure("the chat that this subagent came from is unknown, so memory is closed to it")
        owner = _is_owner(ctx)
        if event.kind == "command":
            text = _command(open_memory(), event, text_at(ctx, "args") or text_at(body, "args"), owner)
        else:
            text = _tool(open_memory, event, body, owner)
    except Exception as error:  # Whoever asked gets the answer, so it is no silent fault.
        text = str(error) if isinstance(error, UsageError) else explain(error)
        failed = True
    if event.kind == "tool":
        return {"content": [{"type": "text", "text": text}], "isError": failed}
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(len("```"), longest + 1)
    return {"text": f"{fence}\n{text}\n{fence}"}


def _is_owner(ctx: Json) -> bool:
    """The host tells a tool. It tells a command only if nobody else may run it, so /mc goes by the host's rules."""
    if "senderIsOwner" in ctx:
        return ctx["senderIsOwner"] is True
    sender = text_at(ctx, "senderId")
    names = (sender, f"{text_at(ctx, 'channel')}:{sender}") if sender else ()
    listed = any(str(allowed) in names for allowed in list_at(ctx, "ownerAllowFrom"))
    return listed or "operator.admin" in list_at(ctx, "gatewayClientScopes")


def _check_allowed(event: Event, command: str, writes: bool, owner: bool) -> None:
    if command in _FOR_THE_OWNER and not owner:
        raise Failure(f"{command} is for the owner; ask them, or add yourself to OpenClaw's commands.ownerAllowFrom")
    if command in ("doctor", "build") and event.chat:
        raise Failure(f"{command} covers private notes; run it in a direct chat")
    if writes and event.incognito:
        raise Failure("an incognito session saves nothing; use an ordinary session")


def _tool(open_memory: Callable[[], Memory], event: Event, body: Json, owner: bool) -> str:
    tool = TOOLS.get(text_at(body, "name"))
    if tool is None:
        raise Failure(f"the tool is unknown; use one of {', '.join(TOOLS)}")
    _check_allowed(event, tool.command, writes=tool.effect != "reads", owner=owner or tool.command == "build")
    return tools.call(open_memory(), tool, object_at(body, "params"), event.session)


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


def _command(memory: Memory, event: Event, typed: str, owner: bool) -> str:
    name, *words = _words(typed) or ["help"]
    available = [*_READING, *_WRITING, *_FOR_THE_OWNER]
    if name in ("help", "--help", "-h"):
        return overview("/mc", available)
    if name not in available:
        return f"Unknown command {name[:_ECHO_WIDTH]!r}.\n{overview('/mc', available)}"
    given = parse(COMMANDS[name], words)
    if given.has("help"):
        return COMMANDS[name].help("/mc")
    if given.has("workspace") or given.has("out"):
        raise Failure("a chat cannot name paths; use the command line for that")
    _check_allowed(event, name, name not in _READING, owner)
    if name == "checkpoint":
        given.options.setdefault("session", [event.session])
    reply = handler_of(COMMANDS[name])(memory.as_agent(given.text("agent-id")), given)
    return "\nWarning: ".join([reply.text or reply.aside or "Nothing found.", *memory.withheld])
