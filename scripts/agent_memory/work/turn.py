"""A turn, as every host's reader tells it."""

from __future__ import annotations

from ..text.strings import one_line
from ..value import TYPE_CHECKING, replace, value

if TYPE_CHECKING:
    from typing import Any, Callable

_TITLE_LENGTH = 200


@value
class ToolCall:
    name: str
    arguments: dict[str, Any]
    output: str = ""
    succeeded: bool = False
    failed: bool = False  # A call that is still running, or was refused, has done neither.


@value
class Turn:
    """One message from the person, and all that the model said and did until the next."""

    request: str = ""  # Empty when the host wrote it, or when the turn began before what was read.
    replies: list[str] = []
    calls: list[ToolCall] = []
    id: str = ""
    at: str = ""  # When it began, and when it was last heard of; empty if the host does not say.
    until: str = ""
    aside: bool = False  # Said while the model was at work: typed, or given through one of the host's tools.
    plan: str = ""  # One that the person approved.
    narrated: int = 0  # How many replies came before the last tool call.
    stopped: bool = False  # The host said that the turn is over.
    interrupted: bool = False
    error: str = ""
    automated: bool = False  # A heartbeat or a scheduled run.
    notice: str = ""  # What the host told the model in place of a request.
    context_tokens: int = 0
    marks: list[str] = []  # By which it is known when it is told again.

    @property
    def conclusion(self) -> str:
        return "\n\n".join(self.replies[self.narrated :])

    @property
    def answered(self) -> bool:
        return not (self.error or self.interrupted) and (self.stopped or len(self.replies) > self.narrated)

    @property
    def is_empty(self) -> bool:
        return not (self.request or self.replies or self.calls)

    def with_texts(self, change: Callable[[str], str]) -> Turn:
        """With every text that was said, passed to a tool or printed by one changed."""
        calls = [
            replace(call, arguments=changed_in(call.arguments, change), output=change(call.output))
            for call in self.calls
        ]
        said = {
            name: changed_in(getattr(self, name), change) for name in ("request", "replies", "plan", "error", "notice")
        }
        return replace(self, calls=calls, **said)


def changed_in(node: Any, change: Callable[[str], str]) -> Any:
    if isinstance(node, dict):
        return {key: changed_in(child, change) for key, child in node.items()}
    if isinstance(node, list):
        return [changed_in(child, change) for child in node]
    return change(node) if isinstance(node, str) else node


def title_of(plan: str) -> str:
    return one_line(plan.strip().partition("\n")[0].lstrip("# "), _TITLE_LENGTH)
