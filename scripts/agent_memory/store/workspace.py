"""Finding the store: the first rule that matches wins."""

from __future__ import annotations

import os
from itertools import islice

from ..errors import Failure
from ..text.strings import digest
from . import files, git, jsonfile
from .layout import STORE_SIGNS, Store, user_folder

# The last is used where `memory/` is taken by source code.
FOLDERS = ("memory", ".workbuddy/memory", ".codebuddy/memory", ".memory")
_CODE = tuple(
    """.py .js .mjs .jsx .ts .tsx .c .h .cc .cpp .cxx .hpp .cu .m .mm .s .S .asm .go .rs .zig .nim .d .java .kt .scala
    .clj .cs .fs .swift .dart .rb .php .pl .lua .ex .erl .hs .ml .jl .v .sv .vhd""".split()
)
_FILES_SAMPLED = 300
_PROJECT_NAME_LENGTH = 40
_PROJECT_DIGEST_LENGTH = 8


def resolve(chosen: str, named_by_host: str, cwd: str, command_line: bool) -> Store:
    env = os.environ
    named = chosen or env.get("WORKSPACE_ROOT") or named_by_host or env.get("OPENCLAW_WORKSPACE_DIR")
    if named:
        return open_workspace(named)
    checkout = git.find_checkout(cwd)
    for folder in _search_path(cwd, checkout):
        if stores_in(folder):
            return open_workspace(folder)
    project = _project(cwd, checkout)
    old = os.path.expanduser("~/.openclaw/workspace-dev")
    # A project's own store comes first, or the command line would miss what its hooks wrote.
    if command_line and not project.exists() and stores_in(old):
        return open_workspace(old)
    return project


def open_workspace(path: str) -> Store:
    workspace = os.path.abspath(os.path.expanduser(path))
    if os.path.isfile(workspace):
        raise Failure(f"the workspace {workspace} is a file; name the folder that holds memory/")
    found = stores_in(workspace)
    if found:
        return Store(workspace, found[0])
    usual = os.path.join(workspace, FOLDERS[0])
    if os.path.isfile(usual) or _holds_code(usual):
        return Store(workspace, os.path.join(workspace, FOLDERS[-1]))
    return Store(workspace, usual)


def stores_in(workspace: str) -> list[str]:
    """Every store folder in a workspace, the one in use first."""
    paths = (os.path.normpath(os.path.join(workspace, name)) for name in FOLDERS)
    found = [path for path in paths if _is_store(path)]
    if len(found) > 1:
        found.sort(key=lambda path: not os.listdir(path))  # Empty ones last.
    return found


def _is_store(path: str) -> bool:
    if not os.path.isdir(path) or not os.access(path, os.R_OK):
        return False
    if any(os.path.exists(os.path.join(path, sign)) for sign in STORE_SIGNS):
        return True
    names = files.names_in(path)
    if not names or any(map(_starts_with_year, names)):
        return True
    return not _holds_code(path) and any(map(_is_note, _some_files(path)))


def _starts_with_year(name: str) -> bool:
    return name[:4].isdigit() and name[4:5] == "-"


def _some_files(path: str) -> list[str]:
    """Enough names to judge a folder by, however large it is."""
    names = (name for _, _, found in os.walk(path) for name in found)
    return list(islice(names, _FILES_SAMPLED))


def _is_note(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown")) and name != "README.md"


def _holds_code(path: str) -> bool:
    """Notes may keep a script beside them; a package keeps at most its docs beside the code."""
    names = _some_files(path)
    code = sum(name.endswith(_CODE) for name in names)
    notes = sum(map(_is_note, names))
    return code > notes or "__init__.py" in names


def _search_path(cwd: str, checkout: git.Checkout | None) -> list[str]:
    if checkout is None:
        return git.upward(cwd)
    twin = os.path.normpath(os.path.join(checkout.main, os.path.relpath(cwd, checkout.top)))
    folders = git.upward(twin)
    return folders[: folders.index(checkout.main) + 1]


def _project(cwd: str, checkout: git.Checkout | None) -> Store:
    """The project's folder under ~/.agent-memory: known by its path, or by its repository once moved."""
    mark = checkout.birthmark() if checkout else ""
    paths = [checkout.main] if checkout else _possible_roots(cwd)
    projects = user_folder("projects")
    known = {name: _identity(projects, name) for name in files.names_in(projects)}
    for path in paths:
        for name, (known_path, _) in known.items():
            if known_path == path:
                return _project_store(name, path, mark)
    path = paths[0]
    for name, (known_path, known_mark) in known.items():
        if mark and known_mark == mark and not os.path.exists(known_path):
            moved = _project_store(name, path, mark)
            if os.access(moved.workspace, os.W_OK):
                moved.record_project()  # At once, or a new repository at the old path would inherit it.
            return moved
    label = os.path.basename(path)[:_PROJECT_NAME_LENGTH].lstrip(".")
    return _project_store(f"{label}-{digest(path, mark, length=_PROJECT_DIGEST_LENGTH)}", path, mark)


def _possible_roots(cwd: str) -> list[str]:
    """The folder, then its parents, except the home folder and those above it: they would claim every project."""
    home = os.path.realpath(os.path.expanduser("~")) + os.sep
    parents = git.upward(cwd)[1:-1]
    return [cwd, *(folder for folder in parents if not home.startswith(folder + os.sep))]


def _project_store(name: str, path: str, mark: str) -> Store:
    workspace = user_folder("projects", name)
    return Store(workspace, os.path.join(workspace, "memory"), {"path": path, "mark": mark})


def _identity(projects: str, name: str) -> tuple[str, str]:
    try:
        record = jsonfile.read_object(os.path.join(projects, name, "project.json"))
    except (Failure, OSError):
        record = {}
    return jsonfile.text_at(record, "path"), jsonfile.text_at(record, "mark")
