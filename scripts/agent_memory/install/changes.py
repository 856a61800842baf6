"""What an installation consists of. It is planned in full, so that a refusal changes nothing, and then made."""

from __future__ import annotations

import os
import shutil

from .. import text
from ..errors import Failure, explain
from ..hosts.adapter import FOLDER
from ..store import files
from ..value import TYPE_CHECKING, value
from . import launching

if TYPE_CHECKING:
    from typing import Callable


NAME = "agent-memory"

BACKUP = ".before-agent-memory"
_LISTING = ".installed-files"  # Marks a folder as ours, and says what in it we may remove.
_SCRIPT_MODE = 0o700


@value
class Config:
    """A file of the host's that we have a part in. An edit with nothing to do returns the very same text."""

    path: str
    add: Callable[[str], str]
    remove: Callable[[str], str]


@value
class Target:
    name: str
    program: str
    home: str  # The host's own folder.
    configs: list[Config]
    folders: Callable[[], dict[str, dict[str, bytes]]]  # Folders that are wholly ours, with their files.
    commands: Callable[[], dict[str, str]]  # The shell command that the host now runs for each event.
    obstacles: Callable[[], list[str]]  # What only the user should change, each as "cause; remedy".
    next_step: str
    has_plugin: Callable[[], bool] = lambda: False  # The host runs us as a plugin of its own.

    @property
    def launcher(self) -> str:
        """Its time is that of the last `install` that changed anything."""
        return os.path.join(self.home, FOLDER, launching.FILE)

    def is_present(self) -> bool:
        return os.path.isdir(self.home) or bool(shutil.which(self.program))


@value
class Change:
    action: str  # create, update, back up, restore or remove
    path: str
    content: bytes | None = None
    folder: str = ""  # The folder of ours that holds the file.


def to_install(target: Target) -> list[Change]:
    """Files come before the settings that point to them."""
    planned = []
    for folder, contents in target.folders().items():
        if not _is_foreign(folder):
            planned += _fill(folder, contents)
        elif os.path.basename(folder) == FOLDER:
            raise Failure(f"{folder} was not made by `install`; move it away")
    for config in target.configs:
        before = read_config(config.path)
        after = config.add(before)
        if after != before:
            if os.path.exists(config.path) and config.remove(before) == before:
                planned.append(Change("back up", config.path + BACKUP, before.encode()))
            planned += _set(config.path, after.encode())
    return planned


def to_uninstall(target: Target) -> tuple[list[Change], list[str]]:
    """Also the problems with files that still name us. They stop nothing else."""
    planned, problems = [], []
    for config in target.configs:
        try:
            planned += _withdraw(config)
        except (Failure, OSError) as error:
            if _may_name_us(config.path):
                problems.append(f"{explain(error)}, then run `uninstall {target.name}` again")
    return planned + [change for folder in target.folders() for change in _fill(folder, {})], problems


def _may_name_us(path: str) -> bool:
    try:
        return os.path.isfile(path) and FOLDER in text.decode(_read(path) or b"")
    except OSError:
        return True


def foreign_folders(target: Target) -> list[str]:
    return list(filter(_is_foreign, target.folders()))


def apply(target: Target, planned: list[Change]) -> None:
    for change in planned:
        if change.content is None:
            files.remove(change.path)
            _remove_empty(os.path.dirname(change.path), target.home)
        else:
            files.write(change.path, change.content)
            if change.path.endswith(".sh"):
                os.chmod(change.path, _SCRIPT_MODE)


def read_config(path: str) -> str:
    """Exactly as it is, line ends included, so that it can be put back."""
    try:
        return (_read(path) or b"").decode()
    except UnicodeDecodeError:
        raise Failure(f"{path} is not UTF-8; save it as UTF-8") from None


def _read(path: str) -> bytes | None:
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise Failure(f"{path} is not a regular file; move it away")
    return files.read_all(path)


def _set(path: str, content: bytes | None, folder: str = "") -> list[Change]:
    present = _read(path)
    if present == content:
        return []
    if content is None:
        return [Change("remove", path, None, folder)]
    return [Change("create" if present is None else "update", path, content, folder)]


def _is_foreign(folder: str) -> bool:
    return bool(files.names_in(folder)) and not os.path.exists(os.path.join(folder, _LISTING))


def _fill(folder: str, contents: dict[str, bytes]) -> list[Change]:
    """The listing is written first and removed last, so that an interrupted run can be repeated."""
    listed = files.read_optional(os.path.join(folder, _LISTING)).splitlines()
    inside = (name for name in listed if name and not os.path.isabs(name) and ".." not in name.split("/"))
    wanted: dict[str, bytes | None] = {name: None for name in inside if name not in contents}
    wanted[_LISTING] = "".join(f"{name}\n" for name in contents).encode() or None
    wanted.update(contents)
    paths = {os.path.join(folder, *name.split("/")): data for name, data in wanted.items()}
    return [change for path, data in paths.items() for change in _set(path, data, folder)]


def _withdraw(config: Config) -> list[Change]:
    now = read_config(config.path)
    rest = config.remove(now)
    if rest == now:
        return []
    backup = config.path + BACKUP
    original = read_config(backup)
    try:
        untouched = config.remove(config.add(original)) == rest
    except Failure:
        untouched = False  # A damaged backup must not prevent the uninstall.
    if not untouched:
        return _set(config.path, rest.encode())
    if os.path.exists(backup):
        return [Change("restore", config.path, original.encode()), Change("remove", backup)]
    return [Change("remove", config.path)]


def _remove_empty(folder: str, home: str) -> None:
    while folder.startswith(home + os.sep) and not os.path.islink(folder) and not os.listdir(folder):
        os.rmdir(folder)
        folder = os.path.dirname(folder)
