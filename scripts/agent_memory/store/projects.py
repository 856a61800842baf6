"""The projects under ~/.agent-memory, each known by what it is as well as by its path."""

from __future__ import annotations

import os

from ..errors import Failure
from ..text.strings import digest
from ..value import TYPE_CHECKING, replace, value
from . import files, folders, git, jsonfile
from .layout import user_folder

if TYPE_CHECKING:
    from typing import Iterator

_FILE = "project.json"
_LABEL_LENGTH = 40
_DIGEST_LENGTH = 8
_WHOLE_SECOND = "0" * 9  # How a mark ends once an archive has dropped the fraction of its time.


@value
class Project:
    name: str  # Of its folder under ~/.agent-memory/projects.
    path: str = ""
    mark: str = ""  # Its repository's birthmark.
    origin: str = ""  # A digest of where that was cloned from.
    inode: str = ""  # Of its folder.
    earlier_marks: str = ""  # Of the repositories that this one has replaced, with spaces between.
    earlier_paths: str = ""  # That it has moved from, a line each.
    workspace: str = ""  # Where its store is, if not here. Relative to `path` if inside it, so that it moves along.

    @property
    def home(self) -> str:
        return user_folder("projects", self.name)

    @property
    def root(self) -> str:
        return os.path.join(self.home, "memory")

    def kept_in(self, workspace: str) -> Project:
        inside = files.is_at_or_below(workspace, self.path)
        return replace(self, workspace=os.path.relpath(workspace, self.path) if inside else workspace)

    def save(self) -> None:
        fields = {name: text for name, text in vars(self).items() if name != "name" and (text or name == "mark")}
        files.write_if_changed(os.path.join(self.home, _FILE), jsonfile.render(fields))

    def save_if_possible(self) -> None:
        """For what a read, or a store that lies elsewhere, can do without."""
        try:
            self.save()
        except OSError:
            return

    def is_at(self, path: str) -> bool:
        """Whether the very repository or folder that was recorded is there."""
        if not self.mark:
            return _is_same_folder(self, path)
        checkout = git.find_checkout(path) if os.path.isdir(path) else None
        return checkout.birthmark() == self.mark if checkout else _is_git_dir_with(path, self.mark)

    def has_left(self) -> bool:
        """Whether its path now holds something else, or nothing."""
        return not self.is_at(self.path) if self.mark else not os.path.isdir(self.path)


def load(name: str) -> Project:
    try:
        record = jsonfile.read_object(user_folder("projects", name, _FILE))
    except (Failure, OSError):
        record = {}
    return Project(name, **{key: jsonfile.text_at(record, key) for key in vars(Project("")) if key != "name"})


def every(first: str = "") -> Iterator[Project]:
    """Those whose names start with `first` come first, so that a search seldom reads the rest."""
    names = sorted(files.names_in(user_folder("projects")), key=lambda name: not name.startswith(first))
    return (project for project in map(load, names) if project.path)


def at_home(workspace: str) -> Project | None:
    """The project whose folder under ~/.agent-memory this is."""
    parent, name = os.path.split(os.path.realpath(workspace))
    project = load(name) if parent == os.path.realpath(user_folder("projects")) else None
    return project if project and project.path else None


def find(paths: list[str], checkout: git.Checkout | None) -> Project:
    """The project of a repository, or of the nearest of some plain folders. A new one is not saved yet."""
    folders.check_reachable(user_folder("projects"))
    mark = checkout.birthmark() if checkout else ""
    known = []
    for project in every(_label(paths[0])):
        if (project.path, project.mark) == (paths[0], mark) and checkout and project.path != checkout.common_dir:
            return _seen(project, paths[0], checkout)
        known.append(project)
    if checkout and (sharing := _sharing(known, checkout)):
        return sharing
    for path in paths:
        if found := _recognised(known, path, checkout):
            return _seen(found, path, checkout)
    name, taken = name_for(paths[0], mark), {project.name for project in known}
    while name in taken:  # By a folder that has moved away.
        name = name_for(paths[0], name)
    return described(Project(name), paths[0], checkout)


def name_for(path: str, mark: str) -> str:
    return f"{_label(path)}-{digest(path, mark, length=_DIGEST_LENGTH)}"


def _label(path: str) -> str:
    return os.path.basename(path)[:_LABEL_LENGTH].lstrip(".")


def is_of(project: Project, checkout: git.Checkout) -> bool:
    """Whether its path leads to this repository: by a link, another worktree, or the repository's own folder."""
    path = os.path.realpath(project.path)
    there = git.find_checkout(path) if os.path.isdir(path) else None
    return path == checkout.common_dir or (there is not None and there.common_dir == checkout.common_dir)


def _sharing(known: list[Project], checkout: git.Checkout) -> Project | None:
    """A project that stays recorded where it is: this repository by another path, or the clone that replaced it."""
    mark = checkout.birthmark()
    same = [each for each in known if each.mark == mark and is_of(each, checkout)]
    if same:
        best = min(same, key=lambda each: each.path == checkout.common_dir)
        stays = os.path.realpath(best.path) != checkout.main and checkout.main == checkout.common_dir
        return best if stays else _seen(best, checkout.main, checkout)
    return next((each for each in known if mark in each.earlier_marks.split() and each.path != checkout.main), None)


def _recognised(known: list[Project], path: str, checkout: git.Checkout | None) -> Project | None:
    now = described(Project(""), path, checkout)
    here = sorted((each for each in known if each.path == path), key=lambda each: each.mark != now.mark)
    if here and not now.mark and _goes_on(here[0], now):
        return here[0]
    for project in known:
        alike = project.mark == now.mark if project.mark else project.inode == now.inode
        if alike and project.path != path and project.is_at(path) and not _is_still_at_its_path(project, path):
            return project
    linked = (each for each in known if each.path != path and os.path.realpath(each.path) == path)
    return next((each for each in (*here, *linked) if _goes_on(each, now)), None)


def _is_still_at_its_path(project: Project, other: str) -> bool:
    """Then the other is a copy."""
    return os.path.realpath(project.path) != other and project.is_at(project.path)


def _goes_on(project: Project, now: Project) -> bool:
    """Whether what is now at a project's path is that project: its folder, a new clone of it, or a restored one."""
    if (project.mark, project.inode) == (now.mark, now.inode) or _is_same_folder(project, now.path):
        return True
    restored = now.mark == project.mark[: -len(_WHOLE_SECOND)] + _WHOLE_SECOND
    alike = not project.mark or restored or (project.origin and project.origin == now.origin)
    return bool(alike) and not _was_renamed(project)


def _was_renamed(project: Project) -> bool:
    parent = os.path.dirname(project.path)
    try:
        beside = [os.path.join(parent, name) for name in files.names_in(parent)]
        return any(project.is_at(path) for path in beside if path != project.path and not os.path.islink(path))
    except OSError:
        return False


def _is_same_folder(project: Project, path: str) -> bool:
    """A new folder may get a deleted one's inode, but holds nothing that is older than the store's last write."""
    if not project.inode or project.inode != _inode(path):
        return False
    ours = (project.home, project.root, os.path.join(project.root, ".local"))
    last_write = max(os.stat(each).st_mtime_ns for each in ours if os.path.exists(each))
    inside = (os.path.join(top, name) for top in (path, os.path.join(path, ".git")) for name in files.names_in(top))
    return any(os.lstat(each).st_ctime_ns < last_write for each in inside)


def _is_git_dir_with(path: str, mark: str) -> bool:
    return os.path.isdir(path) and git.Checkout(path, path, path, path).birthmark() == mark


def _inode(path: str) -> str:
    try:
        info = os.stat(path)
    except OSError:
        return ""
    return f"{info.st_dev}:{info.st_ino}"


def described(project: Project, path: str, checkout: git.Checkout | None) -> Project:
    mark, origin = (checkout.birthmark(), checkout.origin()) if checkout else ("", "")
    earlier = [each for each in (*project.earlier_marks.split(), project.mark) if each not in ("", mark)]
    origin = digest(origin) if origin else ""
    left = [each for each in (*project.earlier_paths.splitlines(), project.path) if each not in ("", path)]
    now = replace(project, path=path, mark=mark, origin=origin, inode=_inode(path))
    return replace(now, earlier_marks=" ".join(earlier), earlier_paths="\n".join(left))


def _seen(project: Project, path: str, checkout: git.Checkout | None) -> Project:
    """Saved at once, even by a read: the next thing at its old path must not inherit it."""
    now = described(project, path, checkout)
    if now != project:
        now.save_if_possible()
    return now
