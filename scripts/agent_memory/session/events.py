"""The neutral model that every host adapter translates into."""

from __future__ import annotations

from ..value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Any, Callable

    from ..formats.sessions import Session


@value
class Host:
    name: str
    cap: int  # Characters that it passes to the model whole.
    keeps_injections: bool  # Whether injected text is still there on later turns.
    loads_curated: bool  # Whether it puts identity files and MEMORY.md into the prompt itself.
    injects_at_start: bool
    drops_context_on_clear: bool = False  # What its start hook returns after /clear never reaches the model.
    counts_bytes: bool = False  # Its cap is in tokens, which bytes stand for better in every script.


@value
class ToolCall:
    name: str
    arguments: dict[str, Any]
    output: str = ""
    succeeded: bool = False  # A call with no result yet has not.


@value
class Turn:
    """One prompt and everything that answered it."""

    prompt: str = ""  # Empty when the host wrote it.
    reply: str = ""
    calls: list[ToolCall] = []
    id: str = ""
    error: str = ""
    automated: bool = False  # A heartbeat or scheduled run.
    notice: str = ""  # What the host told the model in place of a prompt.
    context_tokens: int = 0
    narrated: int = 0  # How much of the reply came before the last tool call.

    @property
    def conclusion(self) -> str:
        return self.reply[self.narrated :].strip() or self.reply


@value
class Event:
    # start, prompt, turn_end, before_compaction, after_compaction, reset, end, subagent_start, subagent_end;
    # or a request that the adapter answers itself: tool, command
    kind: str
    session: str
    cwd: str = ""
    workspace: str = ""
    agent: str = ""
    chat: str = ""
    route: str = ""
    settings: dict[str, Any] = {}
    source: str = ""  # Why a session starts: startup, resume, compact or clear.
    prompt: str = ""
    empty_context: bool = False  # The model has seen nothing before this prompt.
    automated: bool = False
    incognito: bool = False
    window: int = 0  # The context's size in tokens, where the host reveals it.
    failed: bool = False
    subagent: bool = False  # Then `session` names the subagent.
    parent: str = ""  # Empty if the host does not say.
    usual_parent: str = ""  # The parent of a subagent that came from no chat.
    label: str = ""
    # Reads the turns that may be new. It can move the session's cursor, and report a problem in the list.
    turns: Callable[[Session, list[str]], list[Turn]] | None = None
