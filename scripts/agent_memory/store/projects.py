"""The projects on this machine, each known by what it is as well as by its path, and their stores."""

from __future__ import annotations

import os
from contextlib import suppress

from ..errors import Failure
from ..text import digest
from ..value import TYPE_CHECKING, replace, value
from . import files, folders, git, jsonfile, ownership
from .layout import ADDRESSES, CONFIG, Store
from .ownership import user_folder

if TYPE_CHECKING:
    from typing import Iterator


_FILE = "project.json"
_LABEL_LENGTH = 40
_DIGEST_LENGTH = 8
_BY_A_HOOK, _BY_A_COMMAND = "hook", "command"


@value
class Project:
    name: str  # Of its folder under ~/.agent-memory/projects.
    path: str = ""
    mark: str = ""  # Its repository's birthmark.
    origin: str = ""  # A digest of where that was cloned from.
    first_commit: str = ""  # At its old path, this tells a restored copy from a stranger.
    inode: str = ""  # Of its folder.
    earlier_marks: str = ""  # Of the repositories that this one has replaced, with spaces between.
    earlier_paths: str = ""  # That it has moved from, a line each.
    workspace: str = ""  # Where its store is, if not here. Relative to `path` if inside it, so that it moves along.
    made_by: str = ""  # A hook or a command.
    own: str = ""  # The stores in its repository that are the user's, a line each, by their paths from `path`.
    arrived: str = ""  # Likewise, those that git brought.

    @property
    def home(self) -> str:
        return user_folder("projects", self.name)

    @property
    def root(self) -> str:
        return os.path.join(self.home, "memory")

    @property
    def is_only_a_hooks(self) -> bool:
        """A session that began in a folder does not make that the project of all below it. A setting does."""
        return self.made_by == _BY_A_HOOK and not (self.workspace or os.path.exists(os.path.join(self.root, CONFIG)))

    def kept_in(self, workspace: str) -> Project:
        inside = files.is_at_or_below(workspace, self.path)
        place = os.path.relpath(workspace, self.path) if inside else workspace
        saved = _load(self.name)  # It may have been changed since it was found.
        return replace(saved if saved.path else self, workspace=place)

    def save(self) -> None:
        fields = {name: text for name, text in vars(self).items() if name != "name" and (text or name == "mark")}
        files.write_if_changed(os.path.join(self.home, _FILE), jsonfile.render(fields))

    def save_if_possible(self) -> None:
        """For what a read, or a store that lies elsewhere, can do without."""
        with suppress(OSError):
            self.save()

    def is_at(self, path: str) -> bool:
        """Whether the very repository or folder that was recorded is there."""
        if not self.mark:
            return _is_same_folder(self, path)
        checkout = git.find_checkout(path) if os.path.isdir(path) else None
        return checkout.birthmark() == self.mark if checkout else _is_git_dir_with(path, self.mark)

    def has_left(self) -> bool:
        """Whether its path now holds something else, or nothing."""
        return not self.is_at(self.path) if self.mark else not os.path.isdir(self.path)


def _record_at(path: str) -> jsonfile.Json:
    try:
        return jsonfile.read_object(path)
    except (Failure, OSError):
        return {}


def _load(name: str) -> Project:
    record = _record_at(user_folder("projects", name, _FILE))
    return Project(name, **{key: jsonfile.text_at(record, key) for key in vars(Project("")) if key != "name"})


def every(first: str = "") -> Iterator[Project]:
    """Those whose names start with `first` come first, so that a search seldom reads the rest."""
    names = sorted(files.names_in(user_folder("projects")), key=lambda name: not name.startswith(first))
    return (project for project in map(_load, names) if project.path)


def at_home(workspace: str) -> Project | None:
    """The project whose folder under ~/.agent-memory this is."""
    parent, name = os.path.split(os.path.realpath(workspace))
    project = _load(name) if parent == os.path.realpath(user_folder("projects")) else None
    return project if project and project.path else None


def find(paths: list[str], checkout: git.Checkout | None, of_session: bool = False) -> Project:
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
            found = _seen(found, path, checkout)
            if path == paths[0] or not (of_session and found.is_only_a_hooks):
                return found
    name, taken = _name_for(paths[0], mark), {project.name for project in known}
    while name in taken:  # By a folder that has moved away.
        name = _name_for(paths[0], name)
    return described(Project(name, made_by=_BY_A_HOOK if of_session else _BY_A_COMMAND), paths[0], checkout)


def register(project: Project) -> None:
    saved = _load(project.name)
    if not saved.path:
        _identified(project).save()
    elif (now := _identified(saved)) != saved:
        now.save_if_possible()


def is_own(root: str) -> bool:
    """Whether a store is the user's, and did not come with git. That is judged once, and kept with its project."""
    project, name = _holding(root)
    if project is None or name in project.own.split("\n"):
        return True
    if name in project.arrived.split("\n"):
        return False
    try:
        own = ownership.is_users_store(root, folders.was_written_here(root))
    except Failure:  # Git cannot be asked now, so it goes by whether the store has been in use here.
        return os.path.exists(user_folder(ADDRESSES, digest(root)))
    if folders.was_written_here(root) or not own:  # A pull may yet put a store among logs that we never wrote to.
        _keep_verdict(project, name, own)
    return own


def adopt(root: str) -> None:
    project, name = _holding(root)
    if project and name not in project.own.split("\n"):
        _keep_verdict(project, name, own=True)


def _holding(root: str) -> tuple[Project | None, str]:
    """The project of the repository that a store is in, and the store's name there."""
    checkout, _ = ownership.placed(root)
    if checkout is None:
        return None, ""
    return find([checkout.main], checkout), os.path.relpath(root, checkout.main)


def _keep_verdict(project: Project, name: str, own: bool) -> None:
    field = "own" if own else "arrived"
    _identified(replace(project, **{field: f"{getattr(project, field)}\n{name}".strip()})).save_if_possible()


def _name_for(path: str, mark: str) -> str:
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
    alike = not project.mark or (project.origin and now.mark and project.origin == origin_of(now))
    return bool(alike or (now.mark and git.has_commit(now.path, project.first_commit))) and not _was_renamed(project)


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
    mark = checkout.birthmark() if checkout else ""
    earlier = [each for each in (*project.earlier_marks.split(), project.mark) if each not in ("", mark)]
    left = [each for each in (*project.earlier_paths.splitlines(), project.path) if each not in ("", path)]
    now = replace(project, path=path, mark=mark, inode=_inode(path))
    if mark != project.mark:
        now.origin = now.first_commit = ""
    return replace(now, earlier_marks=" ".join(earlier), earlier_paths="\n".join(left))


def origin_of(project: Project) -> str:
    checkout = git.find_checkout(project.path) if project.mark else None
    origin = checkout.origin() if checkout else ""
    return digest(origin) if origin else ""


def _identified(project: Project) -> Project:
    """With what only git can tell of it. That is asked when a store is written to, until it has a first commit."""
    checkout = None if project.first_commit or not project.mark else git.find_checkout(project.path)
    if not checkout:
        return project
    first = git.first_commit(checkout.top) or checkout.position()[1]  # A long history may take too long.
    return replace(project, first_commit=first, origin=origin_of(project))


def _still_there(stores: str, path: str) -> str:
    """What comes in the place of a store that was removed is judged anew."""
    return "\n".join(name for name in stores.split("\n") if os.path.isdir(os.path.join(path, name)))


def _seen(project: Project, path: str, checkout: git.Checkout | None) -> Project:
    """Saved at once, even by a read: the next thing at its old path must not inherit it."""
    now = described(project, path, checkout)
    now = now if now.mark == project.mark else _identified(now)
    was_hooked = os.path.isdir(os.path.join(project.root, ".local", "sessions"))
    now.made_by = now.made_by or (_BY_A_HOOK if was_hooked else _BY_A_COMMAND)  # Version 1 did not record it.
    now.own, now.arrived = _still_there(now.own, path), _still_there(now.arrived, path)
    if now != project:
        now.save_if_possible()
    return now


def all_stores() -> list[Store]:
    """By the project's folder. One that cannot be read is listed; one that is gone or merged is not."""
    found: dict[str, Store] = {}
    for store in _known_stores():
        unreadable = store.exists() and not os.access(store.root, os.R_OK | os.X_OK)
        if unreadable or _is_a_store(store.root):
            found.setdefault(os.path.realpath(store.root), store)
    return sorted(found.values(), key=lambda store: (store.folder, store.root))


def _is_a_store(root: str) -> bool:
    try:
        return bool(folders.kind_of(root)) or (os.path.isdir(f"{root}/.index") and not folders.merged_into(root))
    except (Failure, OSError):
        return True  # Whoever opens it reports it.


def _known_stores() -> Iterator[Store]:
    for project in every():
        store = Store(project.home, project.root)
        store.folder = store.reached_from = project.path
        yield store
    for name in files.names_in(user_folder(ADDRESSES)):
        address = _record_at(user_folder(ADDRESSES, name))
        workspace, root = jsonfile.text_at(address, "workspace"), jsonfile.text_at(address, "root")
        if workspace and root and os.path.isdir(root) and is_own(root):
            yield Store(workspace, root)
