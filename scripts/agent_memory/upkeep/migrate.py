"""Copying a memory from one platform's layout to another's. Nothing is overwritten, and the source stays."""

from __future__ import annotations

import os

from ..errors import Failure
from ..store.layout import CURATED
from ..store.platforms import PLATFORMS, Platform
from .copying import Step, carry_out, files_under, plan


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
