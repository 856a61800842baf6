"""What a person wrote in a file's front matter, as against what we keep there."""

from __future__ import annotations

import re

from ..store.scope import owner_from
from ..text import markdown
from .entry import PRIORITIES

_ALWAYS_OURS = ("id", "created")
_OF_AN_ENTRY = ("agent_id", "chat", "shared", "p", "supersedes", "tags", "ground")
_LINE = r"(\s*(?:-\s+)?)(?:([\w-]+):(?:\s+|$))?(.*)"
_BLOCK_OPENER = r"[|>][-+\d]{0,2}(?:\s+#.*)?"
_NO_PROSE = r"""(?i)["']?(?:true|false|yes|no|null|\d{4}-\d\d-\d\d[\d:.TZ +-]*)["']?"""


def _bookkeeping(fields: dict[str, str]) -> set[str]:
    owner = owner_from(fields)
    if owner.agent and "id" in fields:
        return {*_ALWAYS_OURS, *_OF_AN_ENTRY}
    if owner.agent and ("machine" in fields or "explicit" in fields):  # A record, wherever it has been copied to.
        return set(fields)
    meant = {"agent_id": owner.agent, "chat": owner.chat, "shared": owner.agent}
    priority = ["p"] if fields.get("p", "").upper() in PRIORITIES else []
    return {*_ALWAYS_OURS, *priority, *filter(meant.get, meant)}


def without_bookkeeping(lines: list[str]) -> list[str]:
    """A file's lines, with our fields and the front matter's own rules blanked."""
    fields, size = markdown.front_matter(lines)
    return _theirs(fields, lines[:size]) + lines[size:]


def _theirs(fields: dict[str, str], head: list[str]) -> list[str]:
    ours = _bookkeeping(fields)
    kept = [""] * len(head)
    if not ours.issuperset(fields):
        name = ""
        for number, line in enumerate(head[1:-1], 1):
            if line[:1].strip() and not line.startswith("- "):
                name = line.partition(":")[0].lower()
            kept[number] = "" if name in ours else line
    return kept


def values(fields: dict[str, str], head: list[str]) -> list[tuple[int, str, str]]:
    """First line, name and text of each value or list item in the front matter's lines. Tags are searched apart."""
    found: list[tuple[int, str, list[str]]] = []
    name, depth, is_open = "", 0, False
    for number, line in enumerate(_theirs(fields, head), 1):
        bare = line.strip()
        indent = len(line) - len(line.lstrip())
        if is_open and (not bare or indent > depth):
            found[-1][2].append(bare)
        elif bare and not bare.startswith("#"):
            margin, key, text = re.findall(_LINE, line)[0]
            if not (margin or key):  # As in `name:value`.
                key, _, text = text.partition(":")
            if key or margin.strip():
                depth = len(margin) if key else indent
            name, text = key.lower() or name, text.strip()
            is_open = bool(text)
            if is_open:
                found.append((number, name, ["" if re.fullmatch(_BLOCK_OPENER, text) else text]))
    joined = ((number, name, "\n".join(texts).rstrip()) for number, name, texts in found if name != "tags")
    return [(number, name, text) for number, name, text in joined if not re.fullmatch(_NO_PROSE, text)]
