"""An entry: one saved task in one file. The old plugin's entries are read too."""

from __future__ import annotations

import os
import re

from ..store import files
from ..store.layout import CHATS, UNLISTED, Store
from ..store.scope import Owner, Scope
from ..text import clock, markdown
from ..text.strings import one_line
from ..value import value

PRIORITIES = ("P0", "P1", "P2")
_TITLE_LIMIT = 200
_OLD_FIELDS = ("**Agent:**", "**时间:**", "**Shared:**")
_OLD_TASK, _OLD_RESULT, _OLD_TAGS = "### 任务描述", "### 关键输出", "### 标签"


@value
class Entry:
    task: str
    result: str
    tags: list[str]
    shared: bool
    priority: str
    supersedes: list[str]

    def body(self) -> str:
        title = one_line(self.task, _TITLE_LIMIT)
        whole_task = "" if title == one_line(self.task) else self.task
        return "\n\n".join(part for part in (f"# {title}", whole_task, self.result) if part) + "\n"


def _folder(scope: Scope) -> str:
    return f"{CHATS}/{clock.today()}" if scope.chat else str(clock.today())


def _name_start(scope: Scope, task: str) -> str:
    slug = re.sub(r"[\W_]+", "-", task[:200].lower()).strip("-").encode("utf-8", "ignore")
    if len(slug) > 40:
        slug = slug[:41].rpartition(b"-")[0] or slug[:40]
    return f"{scope.agent}-{slug.decode('utf-8', 'ignore') or 'task'}-"


def write(store: Store, scope: Scope, entry: Entry) -> tuple[str, str]:
    """The new entry's id and relative path."""
    entry_id = os.urandom(6).hex()
    fields = {"id": entry_id, **_fields(scope, entry), "tags": f"[{', '.join(entry.tags)}]"}
    fields["created"] = clock.now().isoformat(timespec="milliseconds")
    file = f"{_folder(scope)}/{_name_start(scope, entry.task)}{entry_id}{UNLISTED if scope.chat else '.md'}"
    files.write(store.path(file), markdown.render_front_matter(fields) + entry.body())
    return entry_id, file


def _fields(scope: Scope, entry: Entry) -> dict[str, str]:
    return {
        **scope.fields(),
        "shared": str(entry.shared).lower(),
        "p": entry.priority,
        "supersedes": ", ".join(entry.supersedes),
    }


def find_twins(store: Store, scope: Scope, entry: Entry) -> list[tuple[str, str]]:
    """Id and path of today's entries that already say exactly this, as after a retried call."""
    twins = []
    start, wanted = _name_start(scope, entry.task), _fields(scope, entry)
    for name in files.names_in(store.path(_folder(scope))):
        if name.startswith(start):
            file = f"{_folder(scope)}/{name}"
            lines = files.read_optional(store.path(file)).split("\n")
            fields, size = markdown.front_matter(lines)
            tagged = set(entry.tags) <= set(markdown.list_field(fields.get("tags", "")))
            alike = all(fields.get(key, "") == text for key, text in wanted.items())
            if "id" in fields and tagged and alike and "\n".join(lines[size:]) == entry.body():
                twins.append((fields["id"], file))
    return twins


def read_old(file: str, lines: list[str]) -> tuple[Owner, dict[str, str], list[str]] | None:
    """An old entry's owner, its facts as front-matter fields, and its lines with the scaffolding blanked."""
    if not lines[0].startswith("## ") or _OLD_TASK not in lines[:200]:
        return None
    task_at = lines.index(_OLD_TASK)
    header = {key: line[len(key) :].strip() for line in lines[:task_at] for key in _OLD_FIELDS if line.startswith(key)}
    if _OLD_FIELDS[0] not in header:
        return None
    agent, created, shared = (header.get(key, "") for key in _OLD_FIELDS)
    result_at = lines.index(_OLD_RESULT) if _OLD_RESULT in lines else task_at
    tags_at = len(lines) - 1 - lines[::-1].index(_OLD_TAGS) if _OLD_TAGS in lines else len(lines)
    tags = [line.strip()[2:] for line in lines[tags_at:] if line.strip().startswith("- ")]
    kept = ["#" + lines[0][2:], *[""] * (len(lines) - 1)]
    for number in range(task_at + 1, len(lines)):
        scaffold = number in (result_at, tags_at) or (number > tags_at and lines[number].strip()[2:] in tags)
        if not scaffold and not (number < result_at and lines[number] == lines[0][3:]):
            kept[number] = lines[number]
    dreamt = file.rpartition("/")[2].startswith(("daydream", "meditation"))
    owner = Owner(agent, "", shared.lower() == "true" or dreamt, old_format=True)
    return owner, {"created": created, "tags": ",".join(tags), "p": priority_in("\n".join(kept))}, kept


def priority_in(text: str) -> str:
    """The old plugin's cues, as whole words. Its `debug` cue is left out: fixes are worth keeping."""
    if not any(cue in text for cue in ("P0", "P2", "永", "临时")):
        return "P1"
    if re.search(r"\bP0\b|永久|永不过期", text, re.ASCII):
        return "P0"
    return "P2" if re.search(r"\bP2\b|临时", text, re.ASCII) else "P1"
