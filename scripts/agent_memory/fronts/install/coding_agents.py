"""Claude Code, Codex and Gemini CLI: command hooks in one JSON layout, an MCP server and a skill folder."""

from __future__ import annotations

import os
import shlex

from ...hosts.coding_agents import EVENTS, TRIGGERS
from ...store import settings
from ...store.jsonfile import list_at, object_at, text_at
from ...value import TYPE_CHECKING, value
from . import bundle, json_config, toml_config
from .changes import read_config
from .json_config import Conflict, drop_if_empty, part
from .target import FOLDER, LAUNCHER, NAME, Config, Target

if TYPE_CHECKING:
    from ...store.jsonfile import Json


@value
class _Layout:
    program: str
    variable: str  # It replaces the ~ in `home` or, if `variable_is_home`, the whole of it.
    variable_is_home: bool
    home: str
    hooks: str
    servers: str
    timeout: int  # In the host's unit.
    end_timeout: int


# Left alone, SessionEnd gets 1.5 s in Claude Code and 1 s in Codex, which allows 3. Gemini counts milliseconds.
TABLE = {
    "claude-code": _Layout("claude", "CLAUDE_CONFIG_DIR", True, ".claude", "settings.json", ".claude.json", 10, 10),
    "codex": _Layout("codex", "CODEX_HOME", True, ".codex", "hooks.json", "config.toml", 10, 3),
    "gemini": _Layout("gemini", "GEMINI_CLI_HOME", False, ".gemini", "settings.json", "settings.json", 10_000, 10_000),
}
_GONE = '{"systemMessage": "agent-memory did not start; run memory-hook install again"}'


def target(name: str) -> Target:
    layout = TABLE[name]
    chosen = os.environ.get(layout.variable, "")
    base = os.path.abspath(os.path.expanduser(chosen or "~"))
    home = base if chosen and layout.variable_is_home else os.path.join(base, layout.home)
    hooks = os.path.join(home, layout.hooks)
    servers = os.path.join(base if name == "claude-code" else home, layout.servers)
    return Target(
        name,
        layout.program,
        home,
        _configs(name, hooks, servers, os.path.join(home, LAUNCHER)),
        lambda: {
            os.path.join(home, FOLDER): {os.path.basename(LAUNCHER): bundle.launcher()},
            os.path.join(home, "skills", NAME): bundle.skill(),
        },
        lambda: _commands(json_config.load(hooks)),
        lambda: _obstacles(name, hooks, servers),
        f"Start a new {layout.program} session.",
    )


def _configs(name: str, hooks: str, servers: str, launcher: str) -> list[Config]:
    layout = TABLE[name]
    command = f"/bin/sh {shlex.quote(launcher)} hook {name} || echo '{_GONE}'"
    timeouts = {**dict.fromkeys(EVENTS[name], layout.timeout), "SessionEnd": layout.end_timeout}
    handlers = {event: {"type": "command", "command": command, "timeout": limit} for event, limit in timeouts.items()}
    server = {"command": "/bin/sh", "args": [launcher, "mcp"]}

    def edit(path: str, document: Json, adding: bool) -> None:
        if path == hooks:
            _set_hooks(document, handlers if adding else {})
        if path == servers:
            _set_server(document, server if adding else {})

    def config(path: str) -> Config:
        if path.endswith(".toml"):  # Codex gives a server only the variables named, and hooks get them all.
            passed = ["WORKSPACE_ROOT", "MEMORY_PYTHON", "MEMORY_INDEX_DIR", *map(settings.variable, settings.TABLE)]
            return toml_config.config(path, {**server, "env_vars": passed})
        return json_config.config(path, lambda each: edit(path, each, True), lambda each: edit(path, each, False))

    return [config(path) for path in dict.fromkeys((hooks, servers))]


def _ours(groups: list[object]) -> list[Json]:
    return [each for group in groups for each in list_at(group, "hooks") if LAUNCHER in text_at(each, "command")]


def _commands(document: Json) -> dict[str, str]:
    hooks = object_at(document, "hooks")
    return {event: each["command"] for event in hooks for each in _ours(list_at(hooks, event))}


def _set_hooks(document: Json, wanted: dict[str, Json]) -> None:
    """A handler that is already right keeps its place, by which Codex remembers that it is trusted."""
    for event in {**wanted, **_commands(document)}:
        groups = part(part(document, "hooks", {}), event, [])
        if _ours(groups) == [wanted.get(event)]:
            continue
        for group in [each for each in groups if _ours([each])]:
            group["hooks"] = [each for each in group["hooks"] if each not in _ours([group])]
            if not group["hooks"]:
                groups.remove(group)
        matcher = {"matcher": TRIGGERS[event]} if event in TRIGGERS else {}
        groups += [{**matcher, "hooks": [wanted[event]]}] if event in wanted else []
        drop_if_empty(document["hooks"], event)
        drop_if_empty(document, "hooks")


def _set_server(document: Json, wanted: Json) -> None:
    present = object_at(object_at(document, "mcpServers"), NAME)
    ours = any(LAUNCHER in str(each) for each in list_at(present, "args"))
    if wanted and present and not ours:
        raise Conflict(f"already has an MCP server named {NAME}; remove or rename it")
    if wanted:
        part(document, "mcpServers", {})[NAME] = {**present, **wanted}
    elif ours:
        del document["mcpServers"][NAME]
        drop_if_empty(document, "mcpServers")


def _obstacles(name: str, hooks: str, servers: str) -> list[str]:
    document = json_config.load(hooks)
    if document.get("disableAllHooks") is True:
        return [f"no hook runs while disableAllHooks is set; remove it from {hooks}"]
    if object_at(document, "hooksConfig").get("enabled") is False:
        return [f"no hook runs while hooksConfig.enabled is false; remove it from {hooks}"]
    if name == "codex" and not _is_trusted(document, read_config(servers)):
        return ["Codex runs no hook until you trust it; start codex, type /hooks and trust those of agent-memory"]
    return []


def _is_trusted(document: Json, config: str) -> bool:
    """Whether Codex has a record for our prompt hook. Only Codex can tell if the hash in it is current."""
    groups = list_at(object_at(document, "hooks"), "UserPromptSubmit")
    return any(f"hooks.json:user_prompt_submit:{at}:" in config for at, group in enumerate(groups) if _ours([group]))
