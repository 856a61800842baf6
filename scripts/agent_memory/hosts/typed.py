"""What the person typed, in a prompt around which the host may have put text of its own."""

from __future__ import annotations

import re

# An element that starts a line is the host's if its name has several parts and one of these is among them.
# People paste markup too, so a name such as <error_log> or <my-button> stays theirs.
_HOST_WORDS = frozenset(
    """ide editor system reminder environment context instructions instruction notification teammate subagent hook
    local command bash shell attached attachment attachments opened open selection workspace additional recommended
    aborted delegation permissions mode metadata info snapshot""".split()
)
_HOST_NAMES = ("skill", "attachments", "context", "image")
_HOLDS_THE_REQUEST = ("user_query", "userRequest", "user_request")
_ELEMENT = r"\s{0,20}<([A-Za-z][\w -]{0,40}?)(?: [\w-]{1,30}=[^>\n]{0,500})?>"
_BEFORE_THE_REQUEST = ("## My request for Codex:", "## My request:", "</hook_context>\n\n")
# What comes before those opens with an element, or a heading that ends in a colon. Comments on a diff are the person's.
_PREAMBLE = r"<[\w-]*context\b|# (?!Diff comments)[^\n]*:\r?\n"
_BEFORE_A_FENCE = ("Here is the user's editor context", "Here is a summary of changes in the user's editor context")
_AFTER_THE_REQUEST = ("\n--- Content from referenced files ---",)
_HOST_WRITTEN = (
    "<command-name>", "<task-notification>", "[Request interrupted", "# AGENTS.md instructions",
    "Caveat: The messages below", '{"task_id":', "You have not yet marked the task as complete",
)  # fmt: skip
_OWN_COMMANDS = ("/compact", "/compress", "/clear", "/model", "/resume", "/rename", "/memory", "/mc")


def typed_by_user(prompt: str) -> str:
    """Empty if the host wrote it all, or if it is one of the host's own commands."""
    prompt = prompt.strip()
    if prompt.startswith(_HOST_WRITTEN):
        return ""
    if prompt.startswith("<command-message>"):  # A skill, or a command that someone defined.
        return f"{_inside(prompt, 'command-name')} {_inside(prompt, 'command-args')}".strip()
    if prompt.startswith(_BEFORE_A_FENCE):
        prompt = prompt.partition("```")[2].partition("\n```")[2]
    if prompt.startswith(("#", "<")) and re.match(_PREAMBLE, prompt):
        for marker in _BEFORE_THE_REQUEST:
            prompt = prompt.rpartition(marker)[2]
    for marker in _AFTER_THE_REQUEST:
        prompt = prompt.partition(marker)[0]
    if "</" in prompt:
        prompt = _without_elements(prompt)
    prompt = prompt.strip()
    return "" if prompt.partition(" ")[0] in _OWN_COMMANDS else prompt


def _inside(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].rpartition(f"</{name}>")[0].strip()


def _without_elements(text: str) -> str:
    from .. import markdown

    lines = text.split("\n")
    in_code = markdown.fenced(lines)
    element = re.compile(_ELEMENT)
    unclosed: set[str] = set()
    kept: list[str] = []
    position = line_start = 0  # All before `position` is dealt with.
    for line, code in zip(lines, in_code):
        line_end = line_start + len(line) + 1
        while position < line_end and not code and (found := element.match(text, position, line_end)):
            name = found[1]
            end = text.find(f"</{name}>", found.end()) if name not in unclosed and _is_hosts(name) else -1
            if end < 0:
                unclosed.add(name)
                break
            if name in _HOLDS_THE_REQUEST:  # The person may have typed the closing tag too.
                return text[found.end() : text.rfind(f"</{name}>")]
            position = end + len(f"</{name}>")
        if position < line_end:
            kept.append(text[position:line_end])
            position = line_end
        line_start = line_end
    return "".join(kept)


def _is_hosts(name: str) -> bool:
    parts = re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", name).lower().split("_")
    several = len(parts) > 1 and name[0].islower()  # <SelectionPanel> is someone's component.
    return name in _HOST_NAMES or name in _HOLDS_THE_REQUEST or (several and not _HOST_WORDS.isdisjoint(parts))
