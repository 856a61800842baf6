"""The files and folders that the setting `sources` names."""

from __future__ import annotations

import os
from contextlib import suppress

from ..errors import Failure
from ..text import digest
from . import files, folders, git, projects
from .layout import CONFIG, IN_PLACE, Source, Store, role_of
from .ownership import user_folder
from .settings import Settings, sources_in


class NotAgreed(Failure):
    """A source outside the project that only a commit has asked for."""


def find(store: Store, settings: Settings) -> list[Source]:
    """One that cannot be searched costs an entry in the store's `source_problems`."""
    found: dict[str, Source] = {}
    for typed in settings.values["sources"]:
        try:
            if source := _source(store, settings, typed):
                found.setdefault(source.name, source)
        except Failure as problem:
            store.source_problems.append(problem)
    return list(found.values())


def agree(store: Store, sources: list[str]) -> None:
    """To those that lead out of the project."""
    for typed in sources:
        top, path = _place(store, typed)
        if not files.is_at_or_below(os.path.realpath(path), top):
            _give_consent(store, os.path.realpath(path))


def _place(store: Store, typed: str) -> tuple[str, str]:
    """The project's folder, and the source's path. In a linked worktree, its own copy beats the main one's."""
    spelt, top = os.path.expanduser(typed), os.path.realpath(store.folder)
    path = os.path.normpath(os.path.join(top, spelt))
    checkout = git.find_checkout(store.reached_from) if files.is_at_or_below(path, top) else None
    if checkout and checkout.worktree and files.is_at_or_below(top, checkout.main):
        twin_top, twin = (os.path.normpath(checkout.top + each[len(checkout.main) :]) for each in (top, path))
        if os.path.exists(twin):
            return twin_top, twin
    return top, path


def _source(store: Store, settings: Settings, typed: str) -> Source | None:
    top, spelt = _place(store, typed)
    path, personal = os.path.realpath(spelt), typed in settings.inherited["sources"]
    own = (store.root, store.path(store.outside_file()))
    if any(files.is_at_or_below(path, os.path.realpath(each)) for each in own):
        return None  # It is searched already.
    if personal and not (os.path.isabs(os.path.expanduser(typed)) or os.path.exists(path)):
        return None  # It is meant for the projects that have it.
    inside = files.is_at_or_below(path, top)
    if not inside:
        committable = settings.sources["sources"].startswith(CONFIG) and not personal
        _check_consent(store, typed, path, by_link=files.is_at_or_below(spelt, top), committable=committable)
    name = IN_PLACE + os.path.relpath(path, top) if inside else path
    name = "." if path == top else name.replace(os.sep, "/")
    source = Source(name, path, is_file=not os.path.isdir(path), named=True, personal=personal and not inside)
    _check_searchable(source)
    return source


def _check_consent(store: Store, typed: str, path: str, by_link: bool, committable: bool) -> None:
    if not (by_link or committable) or os.path.exists(_consent(store, path)):
        return
    if by_link:  # A commit can turn any folder into a link.
        raise NotAgreed(f"the source {typed} is a link out of the project; if you want it read, name {path} instead")
    if not _is_own_edit(store, typed):
        raise NotAgreed(
            f"the source {typed} is outside the project and came with a committed {CONFIG}, so it is not read; "
            "if you want it, set the list yourself with `settings sources '[...]'`"
        )
    _give_consent(store, path)  # So that it still holds once the file is committed.


def _consent(store: Store, path: str) -> str:
    """Its record is outside the store, where no commit can put it."""
    return user_folder("agreed", digest(os.path.realpath(store.root), path))


def _give_consent(store: Store, path: str) -> None:
    with suppress(OSError):  # Then git is asked again the next time.
        files.write(_consent(store, path), path + "\n", durable=False)


def _is_own_edit(store: Store, typed: str) -> bool:
    """Whether the source was put into config.json here, and not by a commit. In doubt, it was not."""
    config = store.path(CONFIG)
    if projects.at_home(store.workspace):
        return True
    if config != os.path.join(store.root, CONFIG):
        return False  # The copy that serves on an older branch.
    real = os.path.realpath(config)
    checkout = git.find_checkout(os.path.dirname(real))
    try:
        return checkout is None or typed not in sources_in(files.to_text(git.staged(checkout.top, real), real))
    except (Failure, OSError):
        return False


def _check_searchable(source: Source) -> None:
    path = source.path
    if not os.path.exists(path):
        raise Failure(f"the source {path} is missing; mount or restore it, or take it out of `settings sources`")
    if os.path.dirname(path) == path:
        raise Failure(f"the source {path} is a whole drive; name the folder that holds the notes")
    if files.is_at_or_below(path, os.path.realpath(user_folder())) or folders.is_in_a_store(path):
        raise Failure(f"the source {path} is in another store; take it out, and use `search --all-projects`")
    if source.is_file and not role_of(source.name):
        raise Failure(f"the source {path} is no note; name a folder, or a .md or .txt file")
    if not os.access(path, os.R_OK):
        raise Failure(f"the source {path} cannot be read; fix its permissions")
