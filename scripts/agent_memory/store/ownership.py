"""What is the user's own. A store or a link that git brought is someone else's.

A repository can hold any file, so only git itself and our folder in the user's home are believed.
"""

from __future__ import annotations

import os
from functools import lru_cache

from ..errors import Failure
from ..text import digest
from . import git

_OF_ANY_FOLDER = ("README.md", ".gitkeep", ".gitignore")  # Tracking these is not tracking a store.


def home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def user_folder(*names: str) -> str:
    return os.path.join(os.path.expanduser("~"), ".agent-memory", *names)


def may_be_a_project(folder: str) -> bool:
    """The home folder and those above it would claim every project."""
    return os.path.dirname(folder) != folder and not os.path.join(home(), "").startswith(os.path.join(folder, ""))


def placed(path: str) -> tuple[git.Checkout | None, str]:
    """The repository that could have brought it, and its name there. One of dotfiles is the user's own."""
    folder = os.path.realpath(os.path.dirname(path))
    checkout = git.find_checkout(folder)
    if not (checkout and may_be_a_project(checkout.top)):
        return None, ""
    return checkout, os.path.relpath(os.path.join(folder, os.path.basename(path)), checkout.top).replace(os.sep, "/")


def _tracked(path: str) -> list[str]:
    """What git tracks at or below it, by the rest of each name."""
    checkout, name = placed(path)
    if not (checkout and checkout.may_track(name)):
        return []
    return [each[len(name) + 1 :] for each in _listed(checkout.top, name, checkout.last_staged())]


def known_as_tracked(path: str) -> list[str]:
    """As `_tracked`, but nothing where git cannot be asked."""
    try:
        return _tracked(path)
    except Failure:
        return []


@lru_cache(maxsize=None)
def _listed(top: str, name: str, _version: int) -> list[str]:
    return os.fsdecode(git.ask(top, "ls-files", "-z", *git.only(name))).split("\0")[:-1]


def is_users_store(root: str, has_machine: bool) -> bool:
    """For a store of which nothing is recorded. `has_machine` says that some machine has written to it."""
    checkout, name = placed(root)
    names = set(_tracked(root)).difference(_OF_ANY_FOLDER)
    on_an_older_branch = has_machine and not os.path.exists(os.path.join(root, "format.json"))
    if not (checkout and (names or on_an_older_branch)):
        return True
    # Anyone can put the user's address on a commit, so that alone proves nothing.
    made_here = git.made_here(checkout.top, name)
    written_here = has_machine and not _tracked(os.path.join(root, ".local", "machine"))
    if not (made_here or written_here):
        return False
    commit, author = git.first_to_add(checkout.top, name, _OF_ANY_FOLDER)
    user = git.user(checkout.top)
    return not commit or (author == user if user else commit in made_here)


def foreign_link(path: str) -> str:
    """The link on the way to a path that git brought and that leads out of its repository. Empty if there is none."""
    return next((step for step in reversed(git.upward(path)) if os.path.islink(step) and _is_foreign(step)), "")


def _is_foreign(link: str) -> bool:
    checkout, name = placed(link)
    target = os.path.realpath(link)
    if not checkout or (checkout.top in git.upward(target) and ".git" not in target.lower().split(os.sep)):
        return False
    # Kept, since git forgets after some months what was committed here.
    record = user_folder("agreed", digest(checkout.birthmark(), name, os.readlink(link)))
    if os.path.exists(record):
        return False
    try:
        if checkout.may_track(name) and name.lower() in _brought_links(checkout.top, checkout.last_staged()):
            return True
        os.makedirs(user_folder(), 0o700, exist_ok=True)
        os.makedirs(record)
    except Failure:
        return True
    except OSError:
        pass  # Git is asked again the next time.
    return False


@lru_cache(maxsize=None)
def _brought_links(top: str, _version: int) -> set[str]:
    return git.links_of_others(top)
