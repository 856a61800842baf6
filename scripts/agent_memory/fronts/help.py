"""The list of commands that `help` prints, grouped by purpose."""

from __future__ import annotations

from .command_table import COMMANDS

GROUPS = {
    "Every day": ("before-task", "after-task", "search", "remember", "checkpoint"),
    "Set up": ("install", "import", "doctor", "settings", "uninstall"),
    "Look back": ("show", "recall", "pending", "summary", "sessions", "context", "tags", "view", "export"),
    "Add and tidy notes": ("note", "forget", "distill", "dag-link"),
    "Manage the work state": ("state", "history", "restore", "clear", "compact", "subagents"),
    "Look after stores": ("projects", "stats", "build", "merge", "migrate"),
    "Run by hosts": ("hook", "mcp"),
}


def overview(program: str, available: list[str]) -> str:
    parts = [f"Usage: {program} COMMAND [ARGUMENTS]"]
    for title, names in GROUPS.items():
        rows = [f"  {name:<12} {COMMANDS[name].about.splitlines()[0]}" for name in names if name in available]
        if rows:
            parts.append("\n".join([f"{title}:", *rows]))
    parts.append(f'`{program} COMMAND --help` has the details.\nExample: {program} search "invoice rounding"')
    return "\n\n".join(parts)
