"""An entry: one saved task in one file. The old plugin's entries are read too."""

from __future__ import annotations

import os
import re
from datetime import timedelta

from .. import clock, markdown
from ..recall import ground
from ..store import files
from ..store.layout import CHATS, UNLISTED, Store
from ..store.scope import Owner, Scope, owner_from
from ..text import one_line
from ..value import value

PRIORITIES = ("P0", "P1", "P2")
_TITLE_LIMIT = 200
_DAYS_TO_CORRECT = 30
_ID_BYTES = 6
_SLUG_SOURCE = 200  # Characters of the task that a file name is made from.
_SLUG_BYTES = 40
_OLD_HEADER_LINES = 200
_OLD_AGENT, _OLD_CREATED, _OLD_SHARED = "**Agent:**", "**时间:**", "**Shared:**"
_OLD_TASK, _OLD_RESULT, _OLD_TAGS = "### 任务描述", "### 关键输出", "### 标签"


@value
class Entry:
    task: str
    result: str
    tags: list[str]
    shared: bool
    priority: str
    supersedes: list[str]
    ground: str = ""
    named_tags: list[str] = []  # Those that were given, and not taken from its words.
    created: str = ""  # Of a correction: when the work was done.

    @property
    def title(self) -> str:
        return one_line(self.task, _TITLE_LIMIT)

    def body(self) -> str:
        whole_task = "" if self.title == one_line(self.task) else self.task
        return "\n\n".join(part for part in (f"# {self.title}", whole_task, self.result) if part) + "\n"


def _folder(scope: Scope, days_ago: int = 0) -> str:
    day = clock.today() - timedelta(days_ago)
    return f"{CHATS}/{day}" if scope.chat else str(day)


def _name_start(scope: Scope, task: str) -> str:
    slug = re.sub(r"[\W_]+", "-", task[:_SLUG_SOURCE].lower()).strip("-").encode("utf-8", "ignore")
    if len(slug) > _SLUG_BYTES:
        whole_words = slug[: _SLUG_BYTES + 1].rpartition(b"-")[0]
        slug = whole_words or slug[:_SLUG_BYTES]
    return f"{scope.agent}-{slug.decode('utf-8', 'ignore') or 'task'}-"


def write(store: Store, scope: Scope, entry: Entry) -> tuple[str, str]:
    """The new entry's id and relative path."""
    entry_id = os.urandom(_ID_BYTES).hex()
    fields = {"id": entry_id, **_fields(scope, entry), "tags": f"[{', '.join(entry.tags)}]"}
    now, words = clock.now().isoformat(timespec="milliseconds"), entry.body().lower()
    fields["tagged"] = ", ".join(tag for tag in entry.named_tags if tag in words)  # The others are plainly given.
    fields.update({"created": entry.created, "corrected": now} if entry.created else {"created": now})
    fields[ground.GROUND_FIELD] = entry.ground
    extension = UNLISTED if scope.chat else ".md"
    file = f"{_folder(scope)}/{_name_start(scope, entry.task)}{entry_id}{extension}"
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
    """Id and path of today's entries that already say exactly this, as after a retried call.

    A correction also means the entry that was lately saved under its title, unless it has another result.
    """
    twins = []
    start = _name_start(scope, entry.task)
    wanted = _fields(scope, entry)
    days = range(_DAYS_TO_CORRECT if entry.supersedes and not entry.result.strip() else 1)
    folders = [_folder(scope, days_ago) for days_ago in days]
    for file in (f"{folder}/{name}" for folder in folders for name in files.names_in(store.path(folder))):
        if file.rpartition("/")[2].startswith(start):
            lines = files.read_optional(store.path(file)).split("\n")
            fields, size = markdown.front_matter(lines)
            tagged = set(entry.tags) <= set(markdown.list_field(fields.get("tags", "")))
            alike = all(fields.get(key, "") == text for key, text in wanted.items())
            body = "\n".join(lines[size:])
            meant = body == entry.body() or (not entry.result.strip() and body.startswith(f"# {entry.title}\n"))
            corrects = entry.supersedes and meant and scope.owns(owner_from(fields))
            if "id" in fields and (corrects or (tagged and alike and body == entry.body())):
                twins.append((fields["id"], file))
    return twins


def make_correction(store: Store, file: str, supersedes: list[str], tags: list[str]) -> tuple[list[str], str]:
    """Add to an entry's front matter. Returns all its tags, and its text."""
    from ..store.editing import Editable

    editable = Editable(store.path(file))
    fields, size = markdown.front_matter(editable.lines)
    text = "\n".join(editable.lines[size:])
    for name, more in (("tags", tags), ("supersedes", supersedes)):
        had = markdown.list_field(fields.get(name, ""))
        if listed := [item for item in dict.fromkeys(more) if item not in had]:
            joined = ", ".join(had + listed)
            line = markdown.render_front_matter({name: f"[{joined}]" if name == "tags" else joined}).split("\n")[1]
            starts = [each.partition(":")[0] for each in editable.lines[:size]]
            at = next(starts.index(start) for start in (name, "tags", "id") if start in starts)
            editable.replace(at, at + (name in starts), line)
    editable.save()
    return list(dict.fromkeys(markdown.list_field(fields.get("tags", "")) + tags)), text


def read_old(file: str, lines: list[str]) -> tuple[Owner, dict[str, str], list[str]] | None:
    """An old entry's owner, its facts as front-matter fields, and its lines with the scaffolding blanked."""
    if not lines[0].startswith("## ") or _OLD_TASK not in lines[:_OLD_HEADER_LINES]:
        return None
    task_at = lines.index(_OLD_TASK)
    labels = (_OLD_AGENT, _OLD_CREATED, _OLD_SHARED)
    header = {each: line[len(each) :].strip() for line in lines[:task_at] for each in labels if line.startswith(each)}
    if _OLD_AGENT not in header:
        return None
    tags, kept = _old_body(lines, task_at)
    dreamt = file.rpartition("/")[2].startswith(("daydream", "meditation"))
    shared = header.get(_OLD_SHARED, "").lower() == "true" or dreamt
    fields = {"created": header.get(_OLD_CREATED, ""), "tags": ",".join(tags), "p": priority_in("\n".join(kept))}
    return Owner(header[_OLD_AGENT], "", shared, old_format=True), fields, kept


def _old_body(lines: list[str], task_at: int) -> tuple[list[str], list[str]]:
    """The tags, and the lines with the scaffolding blanked."""
    title = lines[0][len("## ") :]
    result_at = lines.index(_OLD_RESULT) if _OLD_RESULT in lines else task_at
    # The last such heading, since the result may quote one.
    tags_at = max((number for number, line in enumerate(lines) if line == _OLD_TAGS), default=len(lines))
    tags = [line.strip()[2:] for line in lines[tags_at:] if line.strip().startswith("- ")]
    kept = [""] * len(lines)
    kept[0] = f"# {title}"
    for number in range(task_at + 1, len(lines)):
        line = lines[number]
        is_tag = number > tags_at and line.strip()[2:] in tags
        repeats_title = number < result_at and line == title
        if not (number in (result_at, tags_at) or is_tag or repeats_title):
            kept[number] = line
    return tags, kept


def priority_in(text: str) -> str:
    """The old plugin's cues, as whole words. Its `debug` cue is left out: fixes are worth keeping."""
    if not any(cue in text for cue in ("P0", "P2", "永", "临时")):
        return "P1"
    if re.search(r"\bP0\b|永久|永不过期", text, re.ASCII):
        return "P0"
    return "P2" if re.search(r"\bP2\b|临时", text, re.ASCII) else "P1"
