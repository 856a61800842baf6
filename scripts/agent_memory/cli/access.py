"""What each asker in a chat may run and be told. A command, tool or option that is not listed here is closed."""

from __future__ import annotations

from ..errors import Failure
from ..sessions import registry
from ..sessions.events import Event
from ..store.context import Context
from ..store.scope import from_session_key
from ..store.settings import PAUSED
from .commands import Arguments

ANYONE, DIRECT, OWNER, OWNER_DIRECT = "anyone", "anyone in a direct chat", "the owner", "the owner in a direct chat"
COMMANDS = {
    **dict.fromkeys(("state", "history", "subagents", "sessions", "summary", "pending", "tags"), ANYONE),
    **dict.fromkeys(("search", "recall", "show", "context", "before-task"), ANYONE),
    **dict.fromkeys(("checkpoint", "restore", "clear", "compact", "note", "remember", "dag-link", "distill"), ANYONE),
    **dict.fromkeys(("forget", "export", "settings", "stats"), OWNER),
    **dict.fromkeys(("doctor", "build", "projects"), OWNER_DIRECT),
}
TOOLS = {
    **dict.fromkeys(("memory_recall", "memory_search", "memory_show", "memory_summary", "memory_pending"), ANYONE),
    **dict.fromkeys(("memory_save", "memory_checkpoint", "memory_dag_link", "memory_remember"), ANYONE),
    "memory_build": DIRECT,
    "memory_forget": OWNER,
}
# These keep to the asker's store and chat, by themselves or through a check below.
OPTIONS = frozenset(
    """agent-id all all-projects blocker budget days decision done dry-run explain file fix from global index-only json
    kind last literal next no-shared objective priority purge replace result session shared since status step supersedes
    tag to top undo until""".split()
)
_BEYOND_THE_PROJECT = ("global", "all-projects")
_ASK_THE_OWNER = "ask them, or add yourself to OpenClaw's commands.ownerAllowFrom"


class _Confined(Context):
    """Every way of naming an agent ends in `as_agent`, so it is the only one to guard."""

    def as_agent(self, agent: str) -> Context:
        if not reaches(self, agent or self.scope.agent):
            raise Failure(f"another agent's memory is for the owner; {_ASK_THE_OWNER}")
        return self


def reaches(context: Context, agent: str) -> bool:
    return agent == context.scope.agent or not isinstance(context, _Confined)


def check_asker(event: Event, owner: bool, command: str, open_to: str) -> None:
    if event.incognito:
        raise Failure("an incognito session reads and saves nothing; use an ordinary session")
    if event.subagent and not event.parent:
        raise Failure("the chat that this subagent came from is unknown, so memory is closed to it; start it again")
    if open_to not in (ANYONE, DIRECT) and not owner:
        raise Failure(f"{command} is for the owner; {_ASK_THE_OWNER}")
    if open_to not in (ANYONE, OWNER) and event.chat:
        raise Failure(f"{command} covers private notes; run it in a direct chat")


def admitted(context: Context, event: Event, owner: bool, command: str, given: Arguments) -> Context:
    """The memory that the command gets, if its arguments stay within the asker's reach."""
    if unlisted := given.options.keys() - OPTIONS:
        raise Failure(f"a chat cannot name paths or other stores, as --{min(unlisted)} may; use the command line")
    if command == "forget" and event.chat and not given.words:
        raise Failure("the list of what is hidden covers private notes; ask for it in a direct chat")
    for option in filter(given.has, _BEYOND_THE_PROJECT):
        check_asker(event, owner, f"{command} --{option}", OWNER_DIRECT)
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
    chats = [known.chat] if known.started else []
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


def warnings_for(context: Context) -> list[str]:
    """A warning can name anyone's file. So a group, or a sender who is not the owner, gets only these fixed ones."""
    if not (context.scope.chat or isinstance(context, _Confined)):
        return context.warnings + context.withheld
    from ..search.cache import PARTIAL

    applies = {PARTIAL: PARTIAL in context.warnings, PAUSED: context.settings.paused}
    return [warning for warning in applies if applies[warning]] + context.withheld
