"""Copying a memory from one platform's layout to another's. Nothing is overwritten, and the source stays."""

from __future__ import annotations

import os
from datetime import datetime

from ..errors import Failure
from ..store import editing, files
from ..store.layout import ARCHIVE, CURATED, MIRROR
from ..store.platforms import PLATFORMS, Platform
from ..value import value

_NOT_CARRIED = (".index", ".local", ".git")


@value
class Step:
    action: str  # copy, same, merge or beside
    source: str
    target: str


def migrate(source_name: str, target_name: str, source: str, target: str, dry_run: bool) -> list[Step]:
    old, new = _platform(source_name), _platform(target_name)
    source, target = (os.path.abspath(os.path.expanduser(path)) for path in (source, target))
    pairs = _pairs(old, new, source, target)
    if not pairs:
        raise Failure(f"{source} holds no {source_name} memory ({old.curated}, {old.folder}/); check --from and --src")
    steps = [_plan(one, other, os.path.join(target, new.folder), source_name.lower()) for one, other in pairs]
    if not dry_run:
        for step in steps:
            _carry_out(step)
    return steps


def _carry_out(step: Step) -> None:
    if step.action == "merge":
        editing.append(step.target, "\n".join(_missing_lines(step.source, step.target)))
    elif step.action != "same":
        times = os.stat(step.source)
        path = files.free_name(step.target)  # Two steps may have planned on one name.
        files.write(path, _read(step.source))
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))  # An undated note takes its date from this.


def _platform(name: str) -> Platform:
    if name.lower() not in PLATFORMS:
        raise Failure(f"the platform {name!r} is unknown; use one of {', '.join(PLATFORMS)}")
    return PLATFORMS[name.lower()]


def _pairs(old: Platform, new: Platform, source: str, target: str) -> list[tuple[str, str]]:
    pairs = {os.path.join(source, old.curated): os.path.join(target, new.curated)}
    top = os.path.join(source, old.folder)
    for path in _files_under(top):
        pairs.setdefault(path, os.path.join(target, new.folder, os.path.relpath(path, top)))
    pairs.setdefault(os.path.join(source, CURATED), os.path.join(target, new.curated))
    if not any(map(os.path.isfile, pairs)) and not os.path.isfile(os.path.join(source, "SOUL.md")):
        return []
    for name, renamed in (("SOUL.md", "SOUL.md"), ("IDENTITY.md", "IDENTITY.md"), (old.profile, new.profile)):
        folders = filter(None, (source, old.global_identity))
        places = (os.path.join(os.path.expanduser(folder), name) for folder in folders)
        if found := next(filter(os.path.isfile, places), None):
            pairs[found] = os.path.join(target, renamed)
    return [(os.path.normpath(one), os.path.normpath(other)) for one, other in pairs.items() if os.path.isfile(one)]


def _files_under(top: str) -> list[str]:
    """Links are followed, but into each folder only once, so that a loop of them ends."""
    found = []
    visited = set()
    for folder, subfolders, names in os.walk(top, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if name not in _NOT_CARRIED)
        found += [os.path.join(folder, name) for name in sorted(names)]
    return found


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _missing_lines(source: str, target: str) -> list[str]:
    present = set(files.read_text(target).split("\n"))
    return [line for line in files.read_text(source).split("\n") if line and line not in present]


def _plan(source: str, target: str, store_folder: str, platform: str) -> Step:
    if not os.path.lexists(target):
        return Step("copy", source, target)
    content = _read(source)
    if os.path.isfile(target):
        if content.strip() in _read(target):
            return Step("same", source, target)
        if target.endswith((".jsonl", ".gitignore", ".gitattributes")):
            return Step("merge" if _missing_lines(source, target) else "same", source, target)
    stem, extension = _place_beside(source, target, store_folder)
    beside = f"{stem}.from-{platform}{extension}"
    number = 1
    while os.path.lexists(beside):
        if _read(beside) == content:
            return Step("same", source, beside)
        number += 1
        beside = f"{stem}.from-{platform}-{number}{extension}"
    return Step("beside", source, beside)


def _place_beside(source: str, target: str, store_folder: str) -> tuple[str, str]:
    """The path, split at its extension: beside the target, but inside the store folder, where search finds it."""
    folder = os.path.dirname(target) if target.startswith(os.path.normpath(store_folder) + os.sep) else store_folder
    stem, extension = os.path.splitext(os.path.basename(target))
    if os.path.basename(target) == MIRROR:  # As a note, it would be recalled as current for ever.
        folder = os.path.join(folder, ARCHIVE)
        stem = f"{datetime.fromtimestamp(os.path.getmtime(source)):%F_%H-%M}"
    return os.path.join(folder, stem), extension
