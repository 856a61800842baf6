"""The neutral model that every host's adapter translates into: events, turns and past sessions."""

from __future__ import annotations

from ..text import one_line
from ..value import TYPE_CHECKING, replace, value

if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

    # Given a host's name, the path of its transcript, and where in that to begin.
    ReadTranscript = Callable[[str, str, int], "Reading"]

PLACE = "agent-memory place"  # Added to each row of a transcript: where it begins.
_TITLE_LENGTH = 200

START, PROMPT, TURN_END, END, RESET = "start", "prompt", "turn_end", "end", "reset"
BEFORE_COMPACTION, AFTER_COMPACTION = "before_compaction", "after_compaction"
SUBAGENT_START, SUBAGENT_END = "subagent_start", "subagent_end"
TOOL, COMMAND = "tool", "command"  # Requests, which a front answers.


@value
class ToolCall:
    name: str
    arguments: dict[str, Any]
    output: str = ""
    succeeded: bool = False
    failed: bool = False  # A call that is still running, or was refused, has done neither.
    after: int = 0  # How many of the turn's replies came before it.


@value
class Turn:
    """One message from the person, and all that the model said and did until the next."""

    request: str = ""  # Empty when the host wrote it, or when the turn began before what was read.
    replies: list[str] = []
    calls: list[ToolCall] = []
    id: str = ""
    at: str = ""  # When it began, and when it was last heard of; empty if the host does not say.
    until: str = ""
    heard: str = ""  # For one with no time of its own: the latest that its transcript gives before it.
    aside: bool = False  # Said while the model was at work: typed, or given through one of the host's tools.
    plan: str = ""  # One that the person approved.
    narrated: int = 0  # How many replies came before the last tool call.
    stopped: bool = False  # The host said that the turn is over.
    interrupted: bool = False
    error: str = ""
    automated: bool = False  # A heartbeat or a scheduled run.
    notice: str = ""  # What the host told the model in place of a request.
    context_tokens: int = 0
    branch: str = ""  # Where the host says.
    undone: bool = False  # The person rewound the conversation to before it.
    ignored: bool = False  # It answers a prompt that matched an ignore pattern.
    place: int = 0  # Where it begins in its transcript.
    from_payload: bool = False  # Its request is the hooks' word for it, so the transcript may name it otherwise.

    @property
    def conclusion(self) -> str:
        return "\n\n".join(self.replies[self.narrated :])

    @property
    def answered(self) -> bool:
        return not (self.error or self.interrupted) and (self.stopped or len(self.replies) > self.narrated)

    @property
    def is_empty(self) -> bool:
        return not (self.request or self.replies or self.calls or self.notice)

    def with_texts(self, change: Callable[[str], str]) -> Turn:
        """With every text that was said, passed to a tool or printed by one changed."""
        calls = [
            replace(call, arguments=_changed_in(call.arguments, change), output=change(call.output))
            for call in self.calls
        ]
        said = {
            name: _changed_in(getattr(self, name), change) for name in ("request", "replies", "plan", "error", "notice")
        }
        return replace(self, calls=calls, **said)


def _changed_in(node: Any, change: Callable[[str], str]) -> Any:
    if isinstance(node, dict):
        return {key: _changed_in(child, change) for key, child in node.items()}
    if isinstance(node, list):
        return [_changed_in(child, change) for child in node]
    return change(node) if isinstance(node, str) else node


def title_of(plan: str) -> str:
    return one_line(plan.strip().partition("\n")[0].lstrip("# "), _TITLE_LENGTH)


@value
class Host:
    name: str
    cap: int = 9500  # UTF-16 units that it passes to the model whole. Claude Code cuts at 10,000.
    keeps_injections: bool = True  # Whether injected text is still there on later turns.
    loads_curated: bool = False  # Whether it puts identity files and MEMORY.md into the prompt itself.
    loads: tuple[str, ...] = ()  # Patterns for the whole paths of other notes that it gives the model itself.
    loads_in: Callable[[str], list[str]] = lambda folder: []  # More of those, which depend on where it runs.
    injects_at_start: bool = True
    drops_context_on_clear: bool = False  # What its start hook returns after /clear never reaches the model.
    drops_context_on_resume: bool = False  # What its start hook returned is not saved with the session.
    awaits_start: bool = True  # Otherwise its start hook may run beside the first prompt's, or after it.
    writes_late: bool = False  # A turn's end may not be in its transcript yet when the hook starts.
    counts_bytes: bool = False  # Its cap is in tokens, which bytes stand for better in every script.
    promises_transcript: bool = False  # Then one that cannot be read is a fault.
    erases: bool = False  # A turn that is undone leaves its transcript, with no other sign.
    resumes: str = ""  # The command that takes up a session, with {} for its id.


@value
class Reading:
    """A transcript from some place on."""

    turns: list[Turn] = []
    cursor: int = -1  # Where its last turn begins. That may yet grow, so the next reading starts there.
    end: int = -1
    scripted: bool | None = None  # None if this part does not say.
    summary: str = ""  # The host's, of its latest compaction.
    problem: str = ""
    is_unknown: bool = False  # Its layout. Unlike a transcript that is missing, that is a fault in every host.
    erases: bool = False  # As its host does.


@value
class Past:
    """A session in a host's own history."""

    name: str  # As its hooks would be told it.
    folder: str = ""  # Where it began.
    began: str = ""
    is_of: Callable[[str], bool] | None = None  # Recognises its project's folder, if it names none that exists.
    version: str = ""  # Differs once there is more to read.
    changed: float = 0  # In seconds. Nothing was added to it since.
    lines: Callable[[], Iterator[bytes]] | None = None  # Unless they are those of its file.
    skipped: dict[str, int] = {}  # How many of its lines could not be read, by the cause and remedy.
    scripted: bool = False  # Known once it has been read.
    failed: bool = False  # It was not read to its end, so a later import tries again.
    host: str = ""
    path: str = ""

    # As in an event.
    is_workspace: bool = False  # The host names the folder outright.
    agent: str = ""
    chat: str = ""
    settings: dict[str, Any] = {}

    @property
    def unread(self) -> list[tuple[str, str, int]]:
        """Its place, with each cause and count. A database holds many sessions."""
        place = self.path if self.name in self.path or not self.lines else f"{self.name} of {self.path}"
        return [(place, why, count) for why, count in self.skipped.items()]

    def leave(self, why: str) -> None:
        self.failed = True
        self.skip(why)

    def skip(self, why: str, count: int = 1) -> None:
        self.skipped[why] = self.skipped.get(why, 0) + count


@value
class Event:
    kind: str
    session: str
    cwd: str = ""
    workspace: str = ""
    agent: str = ""
    chat: str = ""
    route: str = ""
    settings: dict[str, Any] = {}
    source: str = ""  # Why a session starts: startup, resume, fork, compact or clear.
    prompt: str = ""
    empty_context: bool = False  # The model has seen nothing before this prompt.
    automated: bool = False
    incognito: bool = False
    unsaved: bool = False  # The host was told not to save the session, so it recalls and is not captured.
    guest: bool = False  # The sender is not known to be the owner.
    window: int = 0  # The context's size in tokens, where the host reveals it.

    transcript: str = ""
    history: list[Turn] = []  # From a host that sends its messages instead.
    ending: Turn | None = None  # What the payload says of the turn that ends, which a transcript may lack.
    summary: str = ""

    subagent: bool = False  # Then `session` names the subagent.
    parent: str = ""  # Empty if the host does not say.
    usual_parent: str = ""  # The parent of a subagent that came from no chat.
    label: str = ""
    failed: bool = False
