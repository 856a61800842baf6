"""What a folder called `memory` is: a store, someone's notes, or source code."""

from __future__ import annotations

import os
import re
from itertools import islice

from ..errors import Failure
from . import files, git, ownership
from .layout import ARCHIVE, CURATED, FORMAT_FILE, MACHINE, MARKDOWN, MERGED, MIRROR, WORKFLOWS, is_dated

# The last is used where `memory/` is taken.
NAMES = ("memory", ".workbuddy/memory", ".codebuddy/memory", ".memory")
# What makes a folder a store, weakest first: dated logs, a replaced system's signs, our marker.
NO_STORE, DATED, REPLACED, OURS = range(4)

_SIGNS = {CURATED, MIRROR, WORKFLOWS, ARCHIVE, "bm25_index.json"}
_CODE = tuple(
    """.py .js .mjs .jsx .ts .tsx .c .h .cc .cpp .cxx .hpp .cu .m .mm .s .S .asm .go .rs .zig .nim .d .java .kt .scala
    .clj .cs .fs .swift .dart .rb .php .pl .lua .ex .erl .hs .ml .jl .v .sv .vhd""".split()
)
_FILES_SAMPLED = 300
_MARKER_BYTES = 100


def candidates(workspace: str) -> list[str]:
    return [os.path.normpath(os.path.join(workspace, name)) for name in NAMES]


def stores_in(workspace: str, least: int = DATED) -> list[str]:
    """Every store folder in a workspace, the one in use first."""
    kinds = {path: kind_of(path) for path in candidates(workspace)}
    return sorted((path for path in kinds if kinds[path] >= least), key=lambda path: kinds[path] != OURS)


def place_in(workspace: str) -> str:
    """The folder that is, or would become, the store of a workspace that is named outright."""
    usual, *_, spare = paths = candidates(workspace)
    if found := stores_in(workspace):
        return found[0]
    free = [path for path in paths if not (_is_out_of_use(path) or os.path.isfile(path) or _has_code(path))]
    return next(filter(holds_notes, free), usual if usual in free else spare)


def kind_of(path: str) -> int:
    if not os.path.isdir(path) or not os.access(path, os.R_OK) or _is_out_of_use(path):
        return NO_STORE
    if is_marked(path):
        return OURS
    names = files.names_in(path)  # Compared in their own case, whatever the file system does.
    of_a_platform = os.path.basename(os.path.dirname(path)) in (".workbuddy", ".codebuddy")
    signs = _SIGNS.intersection(names)
    if signs - {CURATED} or (of_a_platform and names):
        return REPLACED
    if signs or of_a_platform or any(_is_dated_log(path, name) for name in names):
        return NO_STORE if _is_package(path) else DATED
    return DATED if is_an_agents(os.path.dirname(path)) and not _has_code(path) else NO_STORE


def _is_out_of_use(path: str) -> bool:
    return bool(ownership.foreign_link(path) or merged_into(path))


def is_marked(path: str) -> bool:
    """On a branch older than the store, only this machine's files are left of it."""
    if was_written_here(path):
        return True
    marker = os.path.join(path, FORMAT_FILE)
    # Judged by its content too, since any folder may have a format.json of its own.
    small = files.is_file_named(marker) and os.path.getsize(marker) < _MARKER_BYTES and os.access(marker, os.R_OK)
    return small and bool(re.search(r'{\s*"format":\s*\d', files.read_bytes(marker).decode("utf-8", "replace")))


def is_in_a_store(path: str) -> bool:
    return any(map(is_marked, git.upward(path)))


def was_written_here(path: str) -> bool:
    """Unlike the copy of a store that git puts in each worktree."""
    return os.path.exists(os.path.join(path, ".local", MACHINE))


def merged_into(path: str) -> str:
    marker = os.path.join(path, ".local", MERGED)
    is_ours = files.is_file_named(marker) and not ownership.known_as_tracked(marker)
    return files.read_text(marker).rstrip("\n") if is_ours else ""


def is_an_agents(workspace: str) -> bool:
    """Whether it is the workspace of an agent platform, and so a project of its own wherever it lies."""
    return files.is_file_named(os.path.join(workspace, "SOUL.md"))


def is_a_project(folder: str) -> bool:
    return git.is_top(folder) or is_an_agents(folder)


def check_reachable(path: str) -> None:
    """What may be a store must not be passed over, or saves would go elsewhere."""
    if os.path.isdir(path):
        if not (os.access(path, os.R_OK | os.X_OK) or ownership.foreign_link(path)):
            raise Failure(f"{path} cannot be read, and may hold the store; fix its permissions")
    elif os.path.islink(path) and not (os.path.exists(path) or ownership.foreign_link(path)):
        remedy = "mount or restore its target, or remove the link"
        raise Failure(f"{path} is a link to {os.readlink(path)}, which is missing or out of reach; {remedy}")
    elif not os.path.exists(path) and os.path.dirname(path) != path:
        parent = os.path.dirname(path)
        if not os.access(parent, os.X_OK):
            check_reachable(parent)


def holds_notes(path: str) -> bool:
    return not (_is_out_of_use(path) or _is_package(path)) and any(map(_is_note, _some_files(path)))


def holds_work(workspace: str) -> bool:
    """Whether it is a project with code of its own, and not just the place of another project's store."""
    paths = (os.path.join(workspace, name) for name in files.names_in(workspace) if name not in NAMES)
    return not is_an_agents(workspace) and any(path.endswith(_CODE) or _code_and_notes(path)[0] for path in paths)


def _is_dated_log(folder: str, name: str) -> bool:
    """Such as 2026-03-02.md, or a folder 2026-03-02 of notes. 2026-03-02-postmortem.md is a document."""
    if not is_dated(name + "."):
        return False
    return _is_note(name) or any(map(_is_note, _some_files(os.path.join(folder, name))))


def _some_files(path: str) -> list[str]:
    """Enough names to judge a folder by, however large it is."""
    names = (name for _, _, found in os.walk(path) for name in found)
    return list(islice(names, _FILES_SAMPLED))


def _is_note(name: str) -> bool:
    return name.lower().endswith(MARKDOWN) and name != "README.md"


def _code_and_notes(path: str) -> tuple[int, int]:
    """How many files of each. A Python package has no notes, only docs."""
    names = _some_files(path)
    return sum(name.endswith(_CODE) for name in names), 0 if "__init__.py" in names else sum(map(_is_note, names))


def _is_package(path: str) -> bool:
    """Notes may keep a script beside them; a package keeps at most its docs beside the code."""
    code, notes = _code_and_notes(path)
    return code > notes


def _has_code(path: str) -> bool:
    """Too much of it for conversations to be put there."""
    code, notes = _code_and_notes(path)
    return code >= max(notes, 1)
