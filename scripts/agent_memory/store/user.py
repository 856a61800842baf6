"""The user's own store, for what holds in every project. Each project searches it in place."""

from __future__ import annotations

import os

from .layout import CURATED, Source, Store, global_names


class UserStore(Store):
    """Its notes have the names that projects know them by, so an id or a tombstone means the same everywhere.

    No search for a project's store looks at a folder of this name, so no session is ever captured into it.
    """

    is_users = True

    def __init__(self) -> None:
        folder, _ = global_names()
        super().__init__(os.path.normpath(folder), os.path.normpath(folder))
        self.search_with(as_sources, [])

    def outside_file(self) -> str:
        return self.cite(CURATED)

    def curated_file(self) -> str:
        return self.outside_file()

    def older_branch(self) -> None:
        """It is in no project's repository."""

    def cite(self, relative: str) -> str:
        folder, _ = global_names()
        return f"{folder}/{relative}"

    def identity_files(self) -> list[str]:
        return []


def as_sources() -> list[Source]:
    """Whether or not they exist."""
    folder, profile = global_names()
    return [Source(folder, folder, personal=True), Source(profile, profile, is_file=True, personal=True)]


def standing_files() -> list[str]:
    """Those that every session starts with, if they exist."""
    folder, profile = global_names()
    return [file for file in (profile, f"{folder}/{CURATED}") if os.path.isfile(file)]
