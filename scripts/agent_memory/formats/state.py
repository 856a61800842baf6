"""The work state as Markdown. Checkpoints, the mirror and archives share this one format."""

from __future__ import annotations

import re

from ..store.scope import Scope
from ..text import markdown
from ..text.strings import one_line
from ..value import replace, value
from . import seal, session_log
from .session_log import Exchange

SECTIONS = {
    "objective": "Objective",
    "step": "Current Step",
    "decisions": "Key Decisions",
    "next": "Next Action",
    "blockers": "Blockers",
    "results": "Unsurfaced Results",
}
FILES, EXCHANGES = "Files Touched", "Last Exchanges"
_FACTS = ("session", "machine", "project", "worktree", "branch", "head", "status")
_EMPTY = ("", "none", "n/a", "na", "idle")
# What the old plugin wrote where it had nothing to say.
_FILLER = r"Auto-extracted from conversation|Continue from where we left off|Conversation ended after \d+ messages"


@value
class State:
    scope: Scope
    objective: str = ""
    step: str = ""
    decisions: list[str] = []
    next: str = ""
    blockers: str = ""
    results: str = ""
    files: list[str] = []
    exchanges: list[Exchange] = []
    explicit: list[str] = []  # Sections set on purpose, which capture leaves alone.
    updated: str = ""
    session: str = ""
    machine: str = ""
    project: str = ""
    worktree: str = ""
    branch: str = ""
    head: str = ""
    # Empty while open; "answered" when capture saw it finish; "done" when declared so; "continued" elsewhere.
    status: str = ""
    file: str = ""  # Where it was read from.

    @property
    def has_work(self) -> bool:
        return any(getattr(self, name) for name in SECTIONS)

    @property
    def unfinished(self) -> bool:
        return self.has_work and not self.status

    def copy(self) -> State:
        return replace(
            self,
            decisions=self.decisions[:],
            files=self.files[:],
            exchanges=self.exchanges[:],
            explicit=self.explicit[:],
        )

    def section(self, name: str) -> str:
        if name == "decisions":
            return "\n".join(f"- {one_line(decision)}" for decision in self.decisions)
        return str(getattr(self, name))


def is_placeholder(text: str) -> bool:
    bare = text.strip().lstrip("-* ")
    template = bare.startswith("[") and bare.endswith("]") and " " in bare and bare.count("]") == 1
    return bare.lower().rstrip(".") in _EMPTY or template or bool(re.fullmatch(_FILLER, bare))


def render_classic(state: State) -> str:
    """The six sections alone, as older tools and people know them."""
    parts = [f"# Current State\n> Last updated: {state.updated}"]
    for name, title in SECTIONS.items():
        body = markdown.escape(state.section(name)) or ("- None" if name == "decisions" else "None")
        parts.append(f"## {title}\n{body}")
    return "\n\n".join(parts) + "\n"


def render(state: State, conversation: bool = True) -> str:
    facts = {name: getattr(state, name) for name in _FACTS}
    fields = {**state.scope.fields(), **facts, "explicit": ", ".join(state.explicit)}
    text = markdown.render_front_matter(fields) + render_classic(state)
    if state.files:
        text += f"\n## {FILES}\n" + "".join(f"- {one_line(path)}\n" for path in state.files)
    if state.exchanges and conversation:
        text += f"\n## {EXCHANGES}\n" + "\n\n".join(map(session_log.quote, state.exchanges)) + "\n"
    return text


def split_sections(lines: list[str]) -> dict[str, list[str]]:
    """Lines by section title. Old bodies hold unescaped `##` lines, so only a known title, once, opens one."""
    titles = {title.lower(): title for title in (*SECTIONS.values(), FILES, EXCHANGES)}
    sections: dict[str, list[str]] = {}
    body: list[str] = []
    for line in lines:
        found = markdown.heading(line)
        title = titles.pop(found[1].lower().rstrip(":"), "") if found else ""
        if title:
            body = sections[title] = []
        elif not line.startswith(seal.MARKER):
            body.append(line)
    return sections


def parse(text: str, file: str, default_scope: Scope) -> State:
    lines = text.split("\n")
    fields, size = markdown.front_matter(lines)
    scope = Scope(fields["agent_id"], fields.get("chat", "")) if "agent_id" in fields else default_scope
    state = State(scope, file=file, explicit=markdown.list_field(fields.get("explicit", "")))
    for name in _FACTS:
        setattr(state, name, fields.get(name, ""))
    stamps = (line for line in lines[size : size + 5] if line.startswith("> Last updated:"))
    state.updated = next(stamps, "").partition(":")[2].strip()
    sections = split_sections(lines[size:])
    for name, title in SECTIONS.items():
        body = markdown.unescape("\n".join(sections.get(title, ())).strip())
        if name == "decisions":
            state.decisions = [item for item in bullets(body) if not is_placeholder(item)]
        elif (name in state.explicit and body != "None") or not is_placeholder(body):
            setattr(state, name, body)
    state.files = bullets("\n".join(sections.get(FILES, ())))
    state.exchanges = session_log.unquote(sections.get(EXCHANGES, []))
    return state


def bullets(text: str) -> list[str]:
    lines = (line.strip() for line in text.split("\n"))
    return [line[2:] if line.startswith(("- ", "* ")) else line for line in lines if line]
