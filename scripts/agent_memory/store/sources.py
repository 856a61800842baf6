"""Which files are memory: the store's own, and the sources that are searched in place, less what is excluded."""

from __future__ import annotations

import os
import time
import unicodedata

from ..text import digest
from . import files, folders, git, layout, projects
from .files import CLOCK_TICK, refuse_foreign
from .layout import CURATED, IN_PLACE, UNLISTED, Source, Store, is_absolute, is_global, is_in_place, is_within, role_of
from .ownership import foreign_link, home, user_folder
from .settings import Settings

UNSETTLED = 0  # A signature that matches nothing, so the path is looked at again.
_COARSE_TICK = 2.0  # Where times are whole seconds; FAT counts in twos.
_NANOSECONDS = 10**9
_READ_OF_ANOTHERS = ("note", "log", "curated", "session")  # Their work state is not this user's to resume.
_SIGNATURES = 2**47  # SQLite stores these in six bytes.

_ANY_FOLDERS = "**"


def find(store: Store, settings: Settings) -> list[Source]:
    named = []
    if settings.values["sources"]:
        from . import named_sources

        named = named_sources.find(store, settings)
    found = {source.name: source for source in (*_in_project(store), *named)}
    for source in found.values():  # One that we found inside a named one is read as that is.
        source.named = any(is_within(source.name, other.name) for other in named)
    return [*found.values(), *(source for source in layout.global_sources() if os.path.exists(source.path))]


def _in_project(store: Store) -> list[Source]:
    """The project's MEMORY.md, and each `memory/` of notes at its top, one level down or on the way to the caller."""
    top = store.folder
    on_the_way = [folder for folder in git.upward(store.reached_from) if files.is_below(folder, top)]
    places = {os.path.join(folder, "memory"): folder for folder in _subfolders(top)}
    places.update({path: folder for folder in (top, *on_the_way) for path in folders.candidates(folder)})
    found: dict[str, Store | None] = {os.path.join(top, CURATED): None}
    for path, folder in places.items():
        if _is_beside(store, path, folder):
            if folders.kind_of(path) and not projects.is_own(path):
                found[path] = found[os.path.join(folder, CURATED)] = Store(folder, path)
            elif not folders.is_marked(path) and folders.holds_notes(path):
                found[path] = None
    return [
        Source(IN_PLACE + os.path.relpath(path, top).replace(os.sep, "/"), path, path not in places, store=theirs)
        for path, theirs in found.items()
        if path in places or (os.path.dirname(path) != store.workspace and files.is_file_named(path))
        if not files.is_at_or_below(path, os.path.realpath(user_folder()))
    ]


def _subfolders(top: str) -> list[str]:
    """Only a repository's: those of another folder may be other projects."""
    if not git.is_top(top) or top == home():
        return []
    try:
        with os.scandir(top) as children:
            return sorted(
                child.path
                for child in children
                if child.is_dir(follow_symlinks=False) and not child.name.startswith((".", "node_modules"))
            )
    except OSError:
        return []


def _is_beside(store: Store, path: str, folder: str) -> bool:
    """Whether it is neither in the store nor another project's."""
    if not os.path.isdir(path) or files.is_at_or_below(os.path.realpath(path), os.path.realpath(store.root)):
        return False
    return folder == store.folder or not folders.is_a_project(folder)


def signature(path: str) -> int | None:
    """A number that changes when the file or folder does; None if it is gone."""
    try:
        info = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return UNSETTLED
    # A second change within one tick of the file system's clock would leave the same times.
    tick = CLOCK_TICK if info.st_mtime_ns % _NANOSECONDS else _COARSE_TICK
    if 0 <= time.time() - info.st_mtime < tick:
        return UNSETTLED
    return _mixed(info)


def _mixed(info: os.stat_result) -> int:
    """Unequal factors, so that changes seldom cancel. Never UNSETTLED."""
    return (info.st_mtime_ns + 3 * info.st_ctime_ns + 7 * info.st_size) % _SIGNATURES or 1


def changed(store: Store, known: dict[str, int]) -> list[str]:
    """Those that no longer have their signature. Every search asks this of every folder, and of many files."""
    found, root = [], store.root + os.sep
    for name, old in known.items():
        try:
            if old and _mixed(os.stat(root + name)) == old:
                continue
        except OSError:
            pass  # It is gone, or lies outside the store.
        if not old or signature_of(store, name) != old:
            found.append(name)
    return found


def signature_of(store: Store, relative: str) -> int | None:
    """`store.path` is too slow for each file of a large store."""
    outside = relative.startswith((".", "/")) or (os.sep != "/" and is_absolute(relative))
    return signature(store.path(relative) if outside else store.root + os.sep + relative)


def signature_of_rules(store: Store, others: str) -> int:
    """A number that changes when `covers` or the other rules may; 0 where there are none."""
    rules = [*(f"{source.name} {source.named} {bool(source.store)}" for source in store.sources()), *store.exclude]
    return int(digest(*rules, others), 16) % _SIGNATURES if rules or others else 0


def covers(store: Store, name: str) -> bool:
    """Whether the settings have this file or folder searched."""
    if is_in_place(name) and not store.source_of(name):
        return False
    if not (store.exclude and name) or is_global(name):
        return True
    return not _excludes(store, name)


def is_borrowed(store: Store, name: str) -> bool:
    """Whether it is searched here without being this project's memory."""
    source = store.source_of(name)
    return source is not None and (source.named or source.personal or bool(source.store))


def top_folders(store: Store) -> list[str]:
    """Where listing starts: the store's own folder, and those that are searched in place."""
    in_place = [source.name for source in store.sources() if not source.is_file]
    return in_place if store.is_users else ["", *in_place]


def lone_files(store: Store) -> list[str]:
    """Those that no folder's listing has, and the global MEMORY.md, which people edit too. They may not exist."""
    lone = (source for source in store.sources() if source.is_file or is_global(source.name))
    return [store.outside_file(), *(each.name if each.is_file else f"{each.name}/{CURATED}" for each in lone)]


def list_folder(store: Store, folder: str) -> tuple[list[str], list[str]]:
    """The names of a folder's memory files and subfolders, excluded or not. The store's own folder is ''."""
    source = store.source_of(folder)
    if source and source.named:
        return _list_named(store, folder)
    found, subfolders = [], []
    for relative, child in _children(store, folder):
        is_link = child.is_symlink()
        is_folder = os.path.isdir(child.path) if is_link else child.is_dir()
        if is_link and foreign_link(child.path):
            continue
        if is_folder:
            if not (is_link and _leads_back(store, relative)):
                subfolders.append(relative)
        elif source and source.store:
            found += [relative] if role_of(store.as_kept(relative)[1]) in _READ_OF_ANOTHERS else []
        elif role_of(relative) and not (source and relative.lower().endswith(UNLISTED)):
            found.append(relative)
    return found, subfolders


def _list_named(store: Store, folder: str) -> tuple[list[str], list[str]]:
    """It keeps out of every store, whose *.txt are conversations, and follows no link, which could lead anywhere."""
    path = os.path.realpath(store.path(folder))
    ours = {os.path.realpath(each) for each in (store.root, store.path(store.outside_file()), user_folder())}
    if path in ours or folders.is_in_a_store(path):
        return [], []
    others = ours | {source.path for source in store.sources() if source.named}
    found, subfolders = [], []
    for name, child in _children(store, folder):
        if not (child.is_symlink() or child.path in others):
            if child.is_dir():
                subfolders.append(name)
            elif role_of(name):
                found.append(name)
    return found, subfolders


def _children(store: Store, folder: str) -> list[tuple[str, os.DirEntry[str]]]:
    prefix = folder + "/" if folder else ""
    refuse_foreign(store.path(folder))
    with os.scandir(store.path(folder)) as children:
        return [(prefix + each.name, each) for each in children if each.name[0] != "." and each.name != "node_modules"]


def all_files(store: Store, with_excluded: bool = False) -> list[str]:
    """`with_excluded` adds what is excluded of the store's own, where our copies of a text may be."""

    def wanted(name: str) -> bool:
        return (with_excluded and not is_in_place(name)) or covers(store, name)

    found = {file for file in lone_files(store) if os.path.exists(store.path(file))}
    waiting = [folder for folder in top_folders(store) if os.path.isdir(store.path(folder))]
    while waiting:
        folder = waiting.pop()
        if wanted(folder) and (not is_in_place(folder) or os.access(store.path(folder), os.R_OK)):
            listed, subfolders = list_folder(store, folder)
            found.update(listed)
            waiting += subfolders
    return sorted(filter(wanted, found))


def _leads_back(store: Store, link: str) -> bool:
    """Whether a symlink leads into the store or a named source, or above where we came from."""
    target = _real_folder(store, link)
    listed_anyway = ("", *(source.name for source in store.sources() if source.named))
    if any(target.startswith(_real_folder(store, folder)) for folder in listed_anyway):
        return True
    parts = link.split("/")
    above = ("/".join(parts[:depth]) for depth in range(len(parts)))
    return any(_real_folder(store, folder).startswith(target) for folder in above)


def _real_folder(store: Store, relative: str) -> str:
    """With a separator at its end, so that a prefix is a whole folder."""
    return os.path.join(os.path.realpath(store.path(relative)), "")


def _excludes(store: Store, name: str) -> bool:
    """A glob may start anywhere in the path from the project's folder, or from the name of a source outside it."""
    source = store.source_of(name)
    top, path = source.path if source else store.root, store.path(name)
    inner = os.path.relpath(path, top)
    if source:
        cited = os.path.join(os.path.basename(top), inner) if os.path.isabs(name) else name
    else:
        cited = os.path.relpath(path, store.folder) if files.is_below(path, store.folder) else inner
    for glob in store.exclude:
        if glob.startswith(("~/", "../")) or os.path.isabs(glob):
            whole = os.path.realpath(os.path.join(store.folder, os.path.expanduser(glob)))
            if _glob_covers(_parts(whole), _parts(os.path.realpath(path))):
                return True
        anchored = glob.startswith(("/", "./"))
        pattern = _parts(glob) if anchored else [_ANY_FOLDERS, *_parts(glob)]
        if _glob_covers(pattern, _parts(cited)) or (anchored and _glob_covers(pattern, _parts(inner))):
            return True
    return False


def _parts(path: str) -> list[str]:
    folded = unicodedata.normalize("NFC", path).casefold().replace("\\", "/")
    return [part for part in folded.split("/") if part not in ("", ".")]


def _glob_covers(pattern: list[str], parts: list[str]) -> bool:
    """Whether the pattern matches the path, or a folder above it."""
    from fnmatch import fnmatchcase  # Most stores exclude nothing.

    ends = {0}  # How many parts the pattern so far can have taken.
    for glob in pattern:
        if glob == _ANY_FOLDERS:
            ends = set(range(min(ends), len(parts) + 1))
        else:
            ends = {at + 1 for at in ends if at < len(parts) and (parts[at] == glob or fnmatchcase(parts[at], glob))}
        if not ends:
            return False
    return True
