"""Copying files into a store, as `migrate` does from another platform's. Nothing is overwritten or removed."""

from __future__ import annotations

import os
import re
from datetime import datetime

from ..errors import Failure
from ..value import value
from . import editing, files
from .layout import ARCHIVE, CURATED, FORMAT_FILE, MIRROR
from .ownership import foreign_link

_NOT_CARRIED = (".index", ".local", ".git")
_ONE_RECORD_A_LINE = r"(?:\.jsonl|\.gitignore|\.gitattributes|[/\\]ledger[/\\][^/\\]+\.log)$"
_KEPT_BESIDE = r"\.from-[a-z]+(?:-\d+)?$"


@value
class Platform:
    folder: str = "memory"  # Daily logs, and everything else of ours.
    curated: str = "MEMORY.md"
    profile: str = "USER.md"
    global_identity: str = ""  # Where it looks for identity files, if not in the workspace.


PLATFORMS = {
    "workbuddy": Platform(".workbuddy/memory", ".workbuddy/memory/MEMORY.md", global_identity="~/.workbuddy"),
    "codebuddy": Platform(".codebuddy/memory", ".codebuddy/memory/MEMORY.md"),
    "openclaw": Platform(),
    "qclaw": Platform(),
    "zeroclaw": Platform(),
    "copaw": Platform(profile="PROFILE.md"),
    "autoclaw": Platform(),
    "nanoclaw": Platform(curated="CLAUDE.md"),
}


@value
class Step:
    action: str  # copy, same, merge or beside
    source: str
    target: str


def files_under(top: str) -> list[str]:
    """Links are followed, but into each folder only once, so that a loop of them ends."""
    found = []
    visited = set()
    for folder, subfolders, names in os.walk(top, followlinks=True, onerror=_raise_unless_missing):
        real = os.path.realpath(folder)
        if real in visited or foreign_link(folder):
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if name not in _NOT_CARRIED)
        found += [os.path.join(folder, name) for name in sorted(names)]
    return [path for path in found if os.path.isfile(path) and not foreign_link(path)]


def _raise_unless_missing(error: OSError) -> None:
    if not isinstance(error, (FileNotFoundError, NotADirectoryError)):
        raise error


def plan(source: str, target: str, store_folder: str, label: str) -> Step:
    if not os.path.lexists(target):
        return Step("copy", source, target)
    content = files.read_all(source)
    if _has_all_of(target, content):
        return Step("same", source, target)
    if os.path.isfile(target) and re.search(_ONE_RECORD_A_LINE, target):
        return Step("merge" if missing_lines(files.read_text(source), target) else "same", source, target)
    stem, extension = _place_beside(source, target, store_folder)
    beside = f"{stem}.from-{label}{extension}"
    number = 1
    while os.path.lexists(beside):
        if _has_all_of(beside, content):
            return Step("same", source, beside)
        number += 1
        beside = f"{stem}.from-{label}-{number}{extension}"
    return Step("beside", source, beside)


def carry_out(step: Step) -> None:
    if step.action == "merge":
        editing.append(step.target, "\n".join(missing_lines(files.read_exact(step.source), step.target)))
    elif step.action != "same":
        times = os.stat(step.source)
        path = files.free_name(step.target)  # Two steps may have planned on one name.
        files.write(path, files.read_all(step.source))
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))  # An undated note takes its date from this.


def missing_lines(text: str, target: str) -> list[str]:
    present = set(files.read_optional(target).split("\n"))
    return [line for line in text.split("\n") if line and line not in present]


def _has_all_of(path: str, content: bytes) -> bool:
    """Whether it is that content, perhaps with lines added. The same words anywhere else may mean something else."""
    if not os.path.isfile(path):
        return False
    present, lines = files.read_all(path), content.rstrip(b"\r\n")
    return not lines or (present.startswith(lines) and present[len(lines) :][:1] in (b"", b"\r", b"\n"))


def _place_beside(source: str, target: str, store_folder: str) -> tuple[str, str]:
    """The path, split at its extension: beside the target, but inside the store folder, where search finds it."""
    folder = os.path.dirname(target) if files.is_below(target, os.path.normpath(store_folder)) else store_folder
    stem, extension = os.path.splitext(os.path.basename(target))
    if os.path.basename(target) == MIRROR:  # As a note, it would be recalled as current for ever.
        folder = os.path.join(folder, ARCHIVE)
        stem = f"{datetime.fromtimestamp(os.path.getmtime(source)):%F_%H-%M}"
    return os.path.join(folder, re.sub(_KEPT_BESIDE, "", stem)), extension  # Passage ids overlook only one such ending.


def migrate(source_name: str, target_name: str, source: str, target: str, dry_run: bool) -> list[Step]:
    old, new = _platform(source_name), _platform(target_name)
    source, target = (os.path.abspath(os.path.expanduser(path)) for path in (source, target))
    pairs = _pairs(old, new, source, target)
    if not pairs:
        raise Failure(f"{source} holds no {source_name} memory ({old.curated}, {old.folder}/); check --from and --src")
    steps = [plan(one, other, os.path.join(target, new.folder), source_name.lower()) for one, other in pairs]
    if not dry_run:
        for step in steps:
            carry_out(step)
        # What came may be of an earlier format, which the next use then looks for.
        files.remove(os.path.join(target, new.folder, ".local", FORMAT_FILE))
    return steps


def _platform(name: str) -> Platform:
    if name.lower() not in PLATFORMS:
        raise Failure(f"the platform {name!r} is unknown; use one of {', '.join(PLATFORMS)}")
    return PLATFORMS[name.lower()]


def _pairs(old: Platform, new: Platform, source: str, target: str) -> list[tuple[str, str]]:
    pairs = {os.path.join(source, old.curated): os.path.join(target, new.curated)}
    top = os.path.join(source, old.folder)
    for path in files_under(top):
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
