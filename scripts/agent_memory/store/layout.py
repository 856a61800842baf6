"""What lives where in a store. Relative paths use `/` on every system."""

from __future__ import annotations

import os

from ..errors import Failure
from ..text.strings import digest
from . import files, jsonfile
from .lock import Lock

FORMAT = 1
FORMAT_FILE = "format.json"
CURATED = "MEMORY.md"
MIRROR = "CURRENT_STATE.md"
STATES = "state"
ARCHIVE = "session_archive"
SESSIONS = "sessions"
WORKFLOWS = "workflow-summaries"
SUMMARIES = "summaries"
CHATS = "chats"
TAGS = "tags.md"
CATALOG = "index.json"
CONFIG = "config.json"
WAITING = "waiting"  # In .local/: events that could not get the lock.
IDENTITY = ("SOUL.md", "IDENTITY.md", "USER.md")
CLASSIC_SECTIONS = (  # Of MEMORY.md.
    "Core Identity", "Environment", "People", "Active Projects", "Platform Accounts", "Conventions & Preferences",
    "Current State Snapshot",
)  # fmt: skip
STORE_SIGNS = (FORMAT_FILE, CURATED, MIRROR, WORKFLOWS, ARCHIVE, "bm25_index.json")

# OpenClaw's own search indexes every *.md for every chat, so conversations are Markdown named *.txt.
UNLISTED = ".txt"

_FOLDER_ROLES = {STATES: "state", ARCHIVE: "archive", SESSIONS: "session", CHATS: "note"}
_EXPORTS_DIGEST_LENGTH = 8
_MACHINE_NAME_BYTES = 4

_GIT_FILES = {
    ".gitignore": (
        f"/{MIRROR}", f"/{MIRROR}.bak", f"/{SUMMARIES}/daily/", f"/{SUMMARIES}/weekly/", f"/{TAGS}",
        f"/{CATALOG}", "/bm25_index.json", f".*{files.TEMPORARY}",
    ),
    ".gitattributes": ("/????-??-??.md merge=union", "/????-??-??.*.md merge=union", "*.jsonl merge=union"),
}  # fmt: skip


def user_folder(*names: str) -> str:
    return os.path.join(os.path.expanduser("~"), ".agent-memory", *names)


def role_of(relative: str) -> str:
    """What a file is, going by its path; empty if it is not memory. Its content may yet make it an entry."""
    top, _, rest = relative.partition("/")
    name = relative.rpartition("/")[2]
    if top == WORKFLOWS and name.endswith(".json"):
        return "workflow"
    if name.endswith(UNLISTED):
        return _FOLDER_ROLES.get(top, "")
    if not name.lower().endswith((".md", ".markdown")) or relative == TAGS:
        return ""
    if top == ARCHIVE or relative.startswith("STATE_ARCHIVE_"):
        return "archive"
    if top == SESSIONS and _is_dated(rest):
        return "session"
    if top == SUMMARIES and rest.startswith("daily/"):
        return "daily-summary"
    if top == SUMMARIES and rest.startswith("weekly/"):
        return "weekly-summary"
    if relative == MIRROR:
        return "state"
    if name == CURATED:
        return "curated"
    return "log" if not rest and _is_dated(name) else "note"


def _is_dated(name: str) -> bool:
    """Whether it starts like `2026-03-02.`"""
    return name[4:5] == name[7:8] == "-" and name[:10].replace("-", "").isdigit() and name[10:11] == "."


def make_untracked_folder(path: str) -> None:
    marker = os.path.join(path, ".gitignore")
    if not os.path.exists(marker):
        files.write(marker, "*\n", durable=False)


class Store:
    def __init__(self, workspace: str, root: str, project: dict[str, str] | None = None) -> None:
        self.workspace = workspace
        self.root = root
        self.project = project  # Set for a folder under ~/.agent-memory: whose it is.
        self.lock = Lock(self.local("lock"))
        self._prepared = False

    def path(self, relative: str) -> str:
        return os.path.normpath(os.path.join(self.root, relative))

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.root).replace(os.sep, "/")

    def local(self, *names: str) -> str:
        """This machine's bookkeeping: never synced, and no part of the cache."""
        return os.path.join(self.root, ".local", *names)

    def exports(self) -> str:
        """Where exports and views go by default: outside the workspace, where no host or push would find them."""
        return user_folder("exports", digest(self.root, length=_EXPORTS_DIGEST_LENGTH))

    def exists(self) -> bool:
        return os.path.isdir(self.root)

    def outside_file(self) -> str:
        """The workspace's MEMORY.md: the one searched file outside the store folder."""
        return self.relative(os.path.join(self.workspace, CURATED))

    def curated_file(self) -> str:
        outside = self.outside_file()
        if os.path.exists(self.path(outside)):
            return outside
        buddy = os.path.dirname(self.root) != self.workspace
        return CURATED if buddy or os.path.exists(self.path(CURATED)) else outside

    def identity_files(self) -> list[str]:
        folders = (self.workspace, os.path.expanduser("~/.workbuddy"))
        found = []
        for name in IDENTITY:
            for folder in folders:
                path = os.path.join(folder, name)
                if os.path.isfile(path):
                    found.append(path)
                    break
        return found

    def machine(self) -> str:
        """A random name for this clone, which keeps its files apart from another's; empty before any write."""
        return files.read_optional(self.local("machine")).strip()

    def check_format(self) -> None:
        found = jsonfile.read_object(self.path(FORMAT_FILE)).get("format", FORMAT)
        if not isinstance(found, int) or found > FORMAT:
            raise Failure(f"{self.root} has format {found}, and this release knows {FORMAT}; upgrade agent-memory")

    def record_project(self) -> None:
        if self.project:
            files.write_if_changed(os.path.join(self.workspace, "project.json"), jsonfile.render(self.project))

    def writing(self) -> Lock:
        """The lock to hold around every write. The first use sets the store up."""
        if not self._prepared:
            self.record_project()
            make_untracked_folder(self.local())
            if not (self.machine() and os.path.exists(self.path(FORMAT_FILE))):
                with self.lock:
                    self._set_up()
            self._prepared = True
        return self.lock

    def _set_up(self) -> None:
        from . import aliases, editing

        aliases.keep(self.root)
        for name, rules in _GIT_FILES.items():
            present = files.read_optional(self.path(name)).split("\n")
            missing = [rule for rule in rules if rule not in present]
            if missing:
                editing.append(self.path(name), "\n".join(missing))
        if not self.machine():
            files.write(self.local("machine"), os.urandom(_MACHINE_NAME_BYTES).hex() + "\n")
        files.write_if_changed(self.path(FORMAT_FILE), jsonfile.render({"format": FORMAT}))
