"""What lives where in a project's store, and in the global one. Relative paths use `/` on every system."""

from __future__ import annotations

import os
from contextlib import suppress

from ..errors import Failure
from ..text import digest
from ..value import TYPE_CHECKING, value
from . import files, git, jsonfile
from .files import Lock
from .ownership import user_folder

if TYPE_CHECKING:
    from typing import Callable


FORMAT = 2
FORMAT_FILE = "format.json"
CURATED = "MEMORY.md"
MIRROR = "CURRENT_STATE.md"
RECORDS_OF_FORMAT_1 = "state"
ARCHIVE = "session_archive"  # A replaced system's.
SESSIONS = "sessions"
UNSEARCHED = ".local/log"  # In place of sessions/, while sessionLogging is off.
WORKFLOWS = "workflow-summaries"
SUMMARIES = "summaries"
CHATS = "chats"
TAGS = "tags.md"
CATALOG = "index.json"
CONFIG = "config.json"
DISTILLED = "distilled.jsonl"
IDENTITY = ("SOUL.md", "IDENTITY.md", "USER.md")
CLASSIC_SECTIONS = (  # Of MEMORY.md.
    "Core Identity", "Environment", "People", "Active Projects", "Platform Accounts", "Conventions & Preferences",
    "Current State Snapshot",
)  # fmt: skip
MACHINE = "machine"  # In .local/: this clone's name.
MERGED = "merged"  # In .local/: the workspace that this store was merged into.
IN_PLACE = "./"  # Starts the name of a source's note in the project's folder. One elsewhere has its whole path.
ADDRESSES = "stores"  # In ~/.agent-memory: a file for each store that lies elsewhere.

SYNC_CONFLICT = r"\.sync-conflict-[\w-]+|\([^()]*(?i:conflict)[^()]*\)"  # What a sync client adds to its copy's name.
# OneDrive adds only a computer's name.
SYNC_COPY_OF_FACTS = r"MEMORY(?:.*(?i:conflict|copy).*|[ _]\d+| ?\(.*\)|-[A-Z][\w-]*)\.md"

MARKDOWN = (".md", ".markdown")
# OpenClaw's own search indexes every *.md for every chat, so conversations are Markdown named *.txt.
UNLISTED = ".txt"

_FOLDER_ROLES = {SESSIONS: "session", CHATS: "note"}
_KEY_LENGTH = 12
_LOCK_NAME_LENGTH = 3  # Of a session's key. So the lock files are bounded, and none need ever be removed.
_EXPORTS_DIGEST_LENGTH = 8
_MACHINE_NAME_BYTES = 4
_SETTINGS_COPY = "config.copy"

# A clone writes only files that are named for itself, or appends whole lines, so that git can merge two clones.
_GIT_FILES = {
    ".gitignore": (
        f"/{MIRROR}", f"/{MIRROR}*.bak", f"/{SUMMARIES}/daily/", f"/{SUMMARIES}/weekly/", f"/{TAGS}",
        f"/{CATALOG}", "/bm25_index.json", f".*{files.TEMPORARY}",
    ),
    ".gitattributes": (
        "/????-??-??.md merge=union", "/????-??-??.*.md merge=union", "*.jsonl merge=union",
        f"/{WORKFLOWS}/*.json merge=union",  # Two clones change one only for a tombstone, which has it written again.
    ),
}  # fmt: skip


def _global_names() -> tuple[str, str]:
    """The folder of the user's own store, and their USER.md."""
    top = user_folder().replace(os.sep, "/")
    return f"{top}/global", f"{top}/USER.md"


def is_absolute(name: str) -> bool:
    return name.startswith("/") or (os.sep != "/" and os.path.isabs(name))


def is_within(name: str, top: str) -> bool:
    """For names, which have forward slashes on every system."""
    return f"{name}/".startswith(f"{top}/")


def is_in_place(name: str) -> bool:
    """Whether it names something in a source, which is searched where it is and never written."""
    return name.startswith(IN_PLACE) or name == "." or is_absolute(name)


def is_global(name: str) -> bool:
    """Whether it names something in the user's own store."""
    return is_absolute(name) and any(is_within(name, top) for top in _global_names())


def role_of(relative: str) -> str:
    """What a file is, going by its path; empty if it is not memory. Its content may yet make it an entry."""
    top, _, rest = relative.partition("/")
    name = relative.rpartition("/")[2]
    if is_in_place(relative):
        if name == CURATED and is_global(relative):
            return "curated"
        return "note" if name.lower().endswith((*MARKDOWN, UNLISTED)) else ""
    if top == WORKFLOWS and name.endswith(".json"):
        # One that is named for a log was written from it, for others to read. A replaced system's has the time of day.
        return "" if _starts_with_a_key(name.partition("-summary-")[2]) else "workflow"
    if name.endswith(UNLISTED):
        return "session" if is_within(relative, UNSEARCHED) else _FOLDER_ROLES.get(top, "")
    if not name.lower().endswith(MARKDOWN) or relative == TAGS:
        return ""
    if top == ARCHIVE or relative.startswith("STATE_ARCHIVE_"):
        return "archive"
    if top == SESSIONS and is_dated(rest):
        return "session"
    if top == SUMMARIES and rest.startswith("daily/"):
        return "daily-summary"
    if top == SUMMARIES and rest.startswith("weekly/"):
        return "weekly-summary"
    if relative == MIRROR:
        return "state"
    if name == CURATED:
        return "curated"
    return "log" if not rest and is_dated(name) else "note"


def _starts_with_a_key(name: str) -> bool:
    return len(name) >= _KEY_LENGTH and not name[:_KEY_LENGTH].strip("0123456789abcdef")


def is_dated(name: str) -> bool:
    """Whether it starts like `2026-03-02.`"""
    return name[4:5] == name[7:8] == "-" and name[:10].replace("-", "").isdigit() and name[10:11] == "."


def make_untracked_folder(path: str) -> None:
    marker = os.path.join(path, ".gitignore")
    if not os.path.exists(marker):
        files.write(marker, "*\n", durable=False)


@value
class Source:
    """A file or folder that is searched in place."""

    name: str  # The names of its notes start with this.
    path: str
    is_file: bool = False
    named: bool = False  # By the setting `sources`, and not found by us.
    personal: bool = False  # The user's and not the project's, so no guest sees it.
    store: Store | None = None  # The one that it is part of, if that came with git.


class Store:
    """`root` holds our files, and `workspace` is the folder that MEMORY.md belongs in."""

    is_users = False
    is_upgrading = False  # A hook had no time to finish that, so what is hidden may not be known yet.
    is_own = True  # One that came with git and is only named becomes so with the first write.

    def __init__(self, workspace: str, root: str) -> None:
        self.workspace = workspace
        self.root = root
        self.lock = Lock(self.local("lock"))
        self.folder = workspace  # The project's own, even where the store is under ~/.agent-memory.
        self.reached_from = workspace
        self.named = ""  # The workspace as the caller spelled it, if it named one.
        self.register: Callable[[], None] = lambda: None  # Makes sure that the project finds this store again.
        self.stands_for = ""  # The root of a store that cannot be written, if this is an upgraded copy of it.
        self.unaltered: set[str] = set()  # Files that the index has just shown to have nothing forgotten in them.
        self.purged_in: dict[str, bool] = {}  # Files in which a reader has met purged words, and if we may edit them.
        self._prepared = False
        self._locks: dict[str, Lock] = {}
        self.search_with(list, [])

    def search_with(self, find_sources: Callable[[], list[Source]], exclude: list[str]) -> None:
        self._find_sources, self.exclude = find_sources, exclude
        self._sources: list[Source] | None = None  # Found when first needed, which many hooks never do.
        self.source_problems: list[Failure] = []  # Why some are not searched. `sources()` fills it.

    def sources(self) -> list[Source]:
        """One that lies inside another comes before it."""
        if self._sources is None:
            self._sources = sorted(self._find_sources(), key=lambda source: source.name, reverse=True)
        return self._sources

    def source_of(self, name: str) -> Source | None:
        sources = self.sources() if is_in_place(name) else ()
        return next((source for source in sources if is_within(name, source.name)), None)

    def as_kept(self, name: str) -> tuple[Store, str]:
        """The store that a file is part of, and its name there."""
        source = self.source_of(name)
        return (source.store, source.store.relative(self.path(name))) if source and source.store else (self, name)

    def path(self, relative: str) -> str:
        if relative == CONFIG and self.older_branch() and not os.path.exists(os.path.join(self.root, CONFIG)):
            return self.local(_SETTINGS_COPY)
        source = self.source_of(relative)
        path = source.path + relative[len(source.name) :] if source else os.path.join(self.root, relative)
        return os.path.normpath(path)

    def relative(self, path: str) -> str:
        name = _relative(path, self.root)
        for source in self.sources() if name.startswith("../") and name != self.outside_file() else ():
            if files.is_at_or_below(path, source.path):
                return source.name + path[len(source.path) :].replace(os.sep, "/")
        return name

    def cite(self, relative: str) -> str:
        """The name by which search knows a file that was written here."""
        return relative

    def local(self, *names: str) -> str:
        """This machine's bookkeeping: never synced, and no part of the cache."""
        return os.path.join(self.root, ".local", *names)

    def cache(self, name: str) -> str:
        """A file of the index, which can be thrown away."""
        if elsewhere := os.environ.get("MEMORY_INDEX_DIR"):
            return os.path.join(os.path.expanduser(elsewhere), digest(os.path.realpath(self.root)), name)
        return self.path(f".index/{name}")

    def exports(self) -> str:
        """Where exports and views go by default: outside the workspace, where no host or push would find them."""
        return user_folder("exports", digest(self.root, length=_EXPORTS_DIGEST_LENGTH))

    def exists(self) -> bool:
        return os.path.isdir(self.root)

    def is_writable(self) -> bool:
        """Without adopting it or getting in the way of an upgrade."""
        return self.is_own and not (self.stands_for or self.is_upgrading) and os.access(self.root, os.W_OK)

    def is_empty(self) -> bool:
        """A session's start makes a store, with nothing in it yet."""
        if self.exists():
            with os.scandir(self.root) as children:
                if any(child.name != FORMAT_FILE and not child.name.startswith(".") for child in children):
                    return False
        return not os.path.exists(self.path(self.outside_file()))

    def outside_file(self) -> str:
        """The workspace's MEMORY.md: the one file of ours outside the store folder."""
        return _relative(os.path.join(self.workspace, CURATED), self.root)

    def curated_file(self) -> str:
        outside = self.outside_file()
        if os.path.exists(self.path(outside)):
            # A memory.md where names ignore case, or a link that git brought.
            is_a_document = os.path.isfile(self.path(outside)) and not files.is_file_named(self.path(outside))
            return self.apart(CURATED) if is_a_document else outside
        buddy = os.path.dirname(self.root) != self.workspace
        inside = buddy or os.path.exists(self.path(CURATED)) or self.older_branch()
        return self.apart(CURATED) if inside else outside

    def identity_files(self) -> list[str]:
        folders = (self.workspace, self.named or self.workspace, os.path.expanduser("~/.workbuddy"))
        places = ([os.path.join(folder, name) for folder in folders] for name in IDENTITY)
        return [path for paths in places if (path := next(filter(files.is_file_named, paths), ""))]

    def machine(self) -> str:
        """A random name for this clone, which keeps its files apart from another's; empty before any write."""
        name = files.read_optional(self.local(MACHINE)).strip()
        checkout = self.older_branch()
        # Git will not switch back over an untracked file that the other branch has, so these need names of their own.
        return digest(name, checkout.last_switch(), length=len(name)) if checkout else name

    def apart(self, file: str) -> str:
        """The name under which to write a file that every branch would call the same."""
        if not self.older_branch() or os.path.exists(self.path(file)):
            return file
        stem, extension = os.path.splitext(file)
        return f"{stem}.from-branch-{int(self.machine(), 16)}{extension}"

    def older_branch(self) -> git.Checkout | None:
        """The checkout, if git has taken the store's files away and left only this machine's."""
        taken = not os.path.exists(self.path(FORMAT_FILE)) and os.path.exists(self.local(MACHINE))
        return git.find_checkout(self.workspace) if taken else None

    def check_format(self) -> int:
        """Returns it."""
        found = jsonfile.read_object(self.path(FORMAT_FILE)).get("format", FORMAT)
        if not isinstance(found, int) or found > FORMAT:
            raise Failure(f"{self.root} has format {found}, and this release knows {FORMAT}; upgrade agent-memory")
        return found

    def records_of_format_1(self) -> list[str]:
        names = (name for name in files.names_in(self.path(RECORDS_OF_FORMAT_1)) if name.endswith(UNLISTED))
        return [f"{RECORDS_OF_FORMAT_1}/{name}" for name in names if _starts_with_a_key(name)]

    def needs_upgrading(self) -> bool:
        """A pull can bring format.json before this clone has upgraded, or another clone's records after it has."""
        own_files_are_old = os.path.exists(self.local(MACHINE)) and not os.path.exists(self.local(FORMAT_FILE))
        has_records = bool(self.records_of_format_1())
        return (
            self.check_format() < FORMAT
            or own_files_are_old
            or (has_records and os.path.exists(self.path(FORMAT_FILE)))
        )

    def lock_of(self, name: str) -> Lock:
        """A session's, by the name of one of its logs; or the mirror's. Take the store's first, a session's last."""
        self.writing()
        path = self.local("locks", name[:_LOCK_NAME_LENGTH])
        if path not in self._locks:
            files.make_way(path)
            files.make_folder(os.path.dirname(path))
            self._locks[path] = Lock(path)
        self._locks[path].patience = self.lock.patience
        return self._locks[path]

    def writing(self) -> Lock:
        """The lock to hold around a write to anything but a session's own files. The first use sets the store up."""
        if self.stands_for:
            raise Failure(f"{self.stands_for} is read-only; fix its permissions")
        if not self._prepared:
            self.register()
            self.leave_address()
            files.make_way(self.lock.path)
            make_untracked_folder(self.local())
            is_set_up = self.machine() and os.path.exists(self.path(FORMAT_FILE))
            if not (is_set_up or self.older_branch()):
                with self.lock:
                    self.set_up()
            self.copy_settings()
            self._prepared = True
        return self.lock

    def leave_address(self) -> None:
        """So that `projects`, and a purge of something global, find this store."""
        address = user_folder(ADDRESSES, digest(self.root))
        if not (self.is_users or files.is_below(self.root, user_folder("projects")) or os.path.exists(address)):
            with suppress(OSError):  # The store works without a home folder.
                files.write(address, jsonfile.render({"workspace": self.workspace, "root": self.root}))

    def copy_settings(self) -> None:
        """For an older branch, where git takes them away: what was switched off must stay off."""
        if not self.older_branch():
            try:
                files.write_if_changed(self.local(_SETTINGS_COPY), files.read_exact(self.path(CONFIG)))
            except FileNotFoundError:
                files.remove(self.local(_SETTINGS_COPY))
            except (Failure, OSError):
                return  # Whoever reads the settings reports it.

    def set_up(self) -> None:
        """Hold the lock."""
        from ..links import aliases

        aliases.keep(self.root)
        if self.path(CONFIG) == self.local(_SETTINGS_COPY) and os.path.exists(self.path(CONFIG)):
            files.move(self.path(CONFIG), os.path.join(self.root, CONFIG))
        self.write_git_rules()
        if not os.path.exists(self.path(FORMAT_FILE)):
            self.write_format()
        if not self.machine():  # Last: a name without the format is the sign of an older branch.
            self.mark_local_format()
            files.write(self.local(MACHINE), os.urandom(_MACHINE_NAME_BYTES).hex() + "\n")

    def write_git_rules(self) -> None:
        from . import editing

        for name, rules in _GIT_FILES.items():
            present = files.read_optional(self.path(name)).split("\n")
            if missing := [rule for rule in rules if rule not in present]:
                editing.append(self.path(name), "\n".join(missing))

    def mark_local_format(self) -> None:
        files.write(self.local(FORMAT_FILE), jsonfile.render({"format": FORMAT}))

    def write_format(self) -> None:
        files.write(self.path(FORMAT_FILE), jsonfile.render({"format": FORMAT}))


def _relative(path: str, start: str) -> str:
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:  # On another of Windows's drives.
        return path


class UserStore(Store):
    """Its notes have the names that projects know them by, so an id or a tombstone means the same everywhere.

    No search for a project's store looks at a folder of this name, so no session is ever captured into it.
    """

    is_users = True

    def __init__(self) -> None:
        folder, _ = _global_names()
        super().__init__(os.path.normpath(folder), os.path.normpath(folder))
        self.search_with(global_sources, [])

    def outside_file(self) -> str:
        return self.cite(CURATED)

    def curated_file(self) -> str:
        return self.outside_file()

    def older_branch(self) -> None:
        """It is in no project's repository."""

    def cite(self, relative: str) -> str:
        folder, _ = _global_names()
        return f"{folder}/{relative}"

    def identity_files(self) -> list[str]:
        return []


def global_sources() -> list[Source]:
    """Whether or not they exist."""
    folder, profile = _global_names()
    return [Source(folder, folder, personal=True), Source(profile, profile, is_file=True, personal=True)]


def standing_files() -> list[str]:
    """Those that every session starts with, if they exist."""
    folder, profile = _global_names()
    return [file for file in (profile, f"{folder}/{CURATED}") if os.path.isfile(file)]
