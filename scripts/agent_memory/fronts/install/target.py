"""What an installation in one host consists of."""

from __future__ import annotations

import os
import shutil

from ...value import TYPE_CHECKING, value

if TYPE_CHECKING:
    from typing import Callable

NAME = "agent-memory"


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

    def is_present(self) -> bool:
        return os.path.isdir(self.home) or bool(shutil.which(self.program))
