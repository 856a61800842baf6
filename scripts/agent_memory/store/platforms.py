"""Where each agent platform keeps its notes, relative to its workspace."""

from __future__ import annotations

from ..value import value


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
