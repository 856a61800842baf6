"""Whether this user chose a source outside the project. A config.json that came with a clone is no such choice."""

from __future__ import annotations

import os

from ..errors import Failure
from ..text.strings import digest
from . import files, git, projects, settings
from .layout import CONFIG, Store, user_folder


def _record(store: Store, path: str) -> str:
    """Outside the store, where no commit can put it."""
    return user_folder("agreed", digest(os.path.realpath(store.root), path))


def is_given(store: Store, path: str) -> bool:
    return os.path.exists(_record(store, path))


def give(store: Store, path: str) -> None:
    try:
        files.write(_record(store, path), path + "\n", durable=False)
    except OSError:
        return  # Then git is asked again the next time.


def is_own_edit(store: Store, typed: str) -> bool:
    """Whether the source was put into config.json here, and not by a commit. In doubt, it was not."""
    config = store.path(CONFIG)
    if projects.at_home(store.workspace):
        return True
    if config != os.path.join(store.root, CONFIG):
        return False  # The copy that serves on an older branch.
    real = os.path.realpath(config)
    checkout = git.find_checkout(os.path.dirname(real))
    try:
        return checkout is None or typed not in settings.sources_in(_tracked_text(checkout, real))
    except (Failure, OSError):
        return False


def _tracked_text(checkout: git.Checkout, path: str) -> str:
    """The file as git has it; empty if git does not."""
    from .history import ask

    # Case-blind, as the file system may be.
    listed = ask(checkout, "ls-files", "--stage", "--", ":(icase,literal)" + os.path.relpath(path, checkout.top))
    blobs = (line.split()[1].decode() for line in listed.splitlines())
    return "".join(files.to_text(ask(checkout, "cat-file", "blob", blob), path) for blob in blobs)
