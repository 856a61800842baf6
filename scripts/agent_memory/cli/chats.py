"""OpenClaw's tool calls and its /mc command, and what each asker in a chat may run and be told.

A command, tool or option that is not listed here is closed.
"""

from __future__ import annotations

import re
import shlex

from ..errors import Failure
from ..hosts.openclaw import is_owner
from ..sessions import registry
from ..sessions.events import COMMAND, TOOL, Event
from ..store.context import Context
from ..store.jsonfile import object_at, text_at
from ..store.scope import from_session_key
from ..store.settings import PAUSED
from ..value import TYPE_CHECKING, replace
from . import tools
from .commands import Arguments, find, overview, parse
from .running import finish

if TYPE_CHECKING:
    from typing import Callable

    from ..store.jsonfile import Json


# OpenClaw has a memory_search of its own.
TOOLS = {name.replace("memory_search", "memory_find"): tool for name, tool in tools.TOOLS.items()}
_ECHO_WIDTH = 40  # Of an unknown command, in the answer.

ANYONE, DIRECT, OWNER, OWNER_DIRECT = "anyone", "anyone in a direct chat", "the owner", "the owner in a direct chat"
COMMANDS_OPEN_TO = {
    **dict.fromkeys(("state", "history", "subagents", "sessions", "summary", "pending", "tags"), ANYONE),
    **dict.fromkeys(("search", "recall", "show", "context", "before-task"), ANYONE),
    **dict.fromkeys(("checkpoint", "restore", "clear", "compact", "note", "remember", "dag-link", "distill"), ANYONE),
    **dict.fromkeys(("forget", "export", "settings", "stats"), OWNER),
    **dict.fromkeys(("doctor", "build", "projects"), OWNER_DIRECT),
}
TOOLS_OPEN_TO = {
    **dict.fromkeys(("memory_recall", "memory_search", "memory_show", "memory_summary", "memory_pending"), ANYONE),
    **dict.fromkeys(("memory_save", "memory_checkpoint", "memory_dag_link", "memory_remember"), ANYONE),
    "memory_build": DIRECT,
    "memory_forget": OWNER,
}
# These keep to the asker's store and chat, by themselves or through a check below.
OPTIONS = frozenset(
    """agent-id all all-projects blocker budget by days decision done dry-run explain file fix from global in index-only
    json kind last literal next no-shared objective priority purge regex replace result session shared since sort status
    step supersedes tag to top undo until""".split()
)
_BEYOND_THE_PROJECT = ("global", "all-projects")
_ASK_THE_OWNER = "ask them, or add yourself to OpenClaw's commands.ownerAllowFrom"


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
    if tool is None or tool.name not in TOOLS_OPEN_TO:
        raise Failure(f"the tool is unknown; use one of {', '.join(TOOLS)}")
    _check_asker(event, owner, tool.command, TOOLS_OPEN_TO[tool.name])
    given = tools.arguments(replace(tool, name=text_at(body, "name")), object_at(body, "params"))
    given.options.setdefault("session", [event.session])
    context = _admitted(open_context(), event, owner, tool.command, given)
    text = tools.run(context, tool, given)
    return tools.with_warnings(text, _warnings_for(context))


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
    available = list(COMMANDS_OPEN_TO)
    if name in ("help", "--help", "-h"):
        return overview("/mc", available)
    if name not in available:
        return f"Unknown command {name[:_ECHO_WIDTH]!r}.\n{overview('/mc', available)}"
    command, handler = find(name)
    given = parse(command, words)
    if given.has("help"):
        return command.help("/mc")
    _check_asker(event, owner, name, COMMANDS_OPEN_TO[name])
    if name == "checkpoint":
        given.options.setdefault("session", [event.session])
    context = _admitted(open_context(), event, owner, name, given)
    reply = handler(context, given)
    finish(context, is_heard=context.leaves_project)
    text = reply.all_said or "Nothing found."
    return tools.with_warnings(text, _warnings_for(context))


class _Confined(Context):
    """Every way of naming an agent ends in `as_agent`, so it is the only one to guard."""

    def as_agent(self, agent: str) -> Context:
        if not reaches(self, agent or self.scope.agent):
            raise Failure(f"another agent's memory is for the owner; {_ASK_THE_OWNER}")
        return self


def reaches(context: Context, agent: str) -> bool:
    return agent == context.scope.agent or not isinstance(context, _Confined)


def _check_asker(event: Event, owner: bool, command: str, open_to: str) -> None:
    if event.incognito:
        raise Failure("an incognito session reads and saves nothing; use an ordinary session")
    if event.subagent and not event.parent:
        raise Failure("the chat that this subagent came from is unknown, so memory is closed to it; start it again")
    if open_to not in (ANYONE, DIRECT) and not owner:
        raise Failure(f"{command} is for the owner; {_ASK_THE_OWNER}")
    if open_to not in (ANYONE, OWNER) and event.chat:
        raise Failure(f"{command} covers private notes; run it in a direct chat")


def _admitted(context: Context, event: Event, owner: bool, command: str, given: Arguments) -> Context:
    """The memory that the command gets, if its arguments stay within the asker's reach."""
    if unlisted := given.options.keys() - OPTIONS:
        raise Failure(f"a chat cannot name paths or other stores, nor pass --{min(unlisted)}; use the command line")
    if command == "forget" and event.chat and not given.words:
        raise Failure("the list of what is hidden covers private notes; ask for it in a direct chat")
    for option in filter(given.has, _BEYOND_THE_PROJECT):
        _check_asker(event, owner, f"{command} --{option}", OWNER_DIRECT)
    context.guest = not owner
    context = (context if owner else _Confined(**vars(context))).as_agent(given.text("agent-id"))
    if given.text("session") not in ("", event.session):
        _check_session(context, given.text("session"))
    if given.has("supersedes") and not owner:
        _check_superseded(context, given.all("supersedes"))
    return context


def _check_session(context: Context, name: str) -> None:
    """A session leads to its record, whichever chat that belongs to."""
    known = registry.load(context.store, context.scope.agent, name)
    chats = [known.chat] if known.status else []
    if name.startswith("agent:"):
        named = from_session_key(name)
        context.as_agent(named.agent)
        chats.append(named.chat)
    if any(chat != context.scope.chat for chat in chats):
        raise Failure("that session belongs to another chat; run the command there")


def _check_superseded(context: Context, references: list[str]) -> None:
    """A shared correction would hide another agent's entry from that agent too."""
    from ..search.cache import with_index
    from ..search.lookup import resolve

    for item in with_index(context, lambda index: [resolve(context, index, reference) for reference in references]):
        if not context.scope.owns(item.document.owner):
            context.as_agent(item.document.owner.agent)


def _warnings_for(context: Context) -> list[str]:
    """A warning can name anyone's file. So a group, or a sender who is not the owner, gets only these fixed ones."""
    if not (context.scope.chat or isinstance(context, _Confined)):
        return context.warnings + context.withheld
    from ..search.cache import PARTIAL

    applies = {PARTIAL: PARTIAL in context.warnings, PAUSED: context.settings.paused}
    return [warning for warning in applies if applies[warning]] + context.withheld
