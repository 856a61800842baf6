"""Reading a replaced system's workflow summaries, which are JSON."""

from __future__ import annotations

import json

from ..secrets import masking
from ..store import jsonfile
from ..store.scope import Owner, Scope, from_session_key
from ..text import whole
from .document import Document

# The JSON field, its heading, and the most items that one entry holds.
PARTS = (
    ("outcomes", "Completed", 15),
    ("decisions", "Decisions", 10),
    ("pending", "Pending", 20),
    ("importantContext", "Important", 10),
)
_FARTHEST_ITEM = 20_000  # Characters from the one before it.


def read(text: str, file: str) -> tuple[Scope, list[tuple[int, str, str]]]:
    """Whose it is; and the line, heading and text of each item, so that JSON can be cited like Markdown."""
    document = jsonfile.parse_object(text, file)
    scope = from_session_key(jsonfile.text_at(document, "sessionKey"))
    if jsonfile.text_at(document, "agentId"):
        scope = Scope(jsonfile.text_at(document, "agentId"), jsonfile.text_at(document, "chat"))
    found, position, line = [], 0, 1
    for entry in jsonfile.list_at(document, "entries"):
        listed = ((title, item) for field, title, _ in PARTS for item in jsonfile.list_at(entry, field))
        for title, item in (("Task", jsonfile.text_at(entry, "taskLabel")), *listed):
            if isinstance(item, str):
                at = text.find(json.dumps(item, ensure_ascii=False), position, position + _FARTHEST_ITEM)
                if at >= 0:
                    line, position = line + text.count("\n", position, at), at + 1
                found.append((line, title, item))
    return scope, found


def lines_of(document: Document, text: str) -> tuple[dict[str, str], list[str]]:
    whose, items = read(text, document.file)
    document.owner = Owner(whose.agent, whose.chat)
    lines = [""] * (text.count("\n") + 1)
    for line, title, item in items:
        if title != "Task" or "(failed" in item:  # A label names its run, and matters only if it tells of a failure.
            lines[line - 1] += f"- {title}: {' '.join(masking.mask(whole(item)).split())} "
    return {}, lines
