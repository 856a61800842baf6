"""Hosts with command hooks in one JSON layout: those, an MCP server and a skill folder."""

from __future__ import annotations

import os
import shlex

from ...hosts.adapter import Adapter, Setup
from ...store import settings
from ...store.jsonfile import list_at, object_at, text_at
from ...value import TYPE_CHECKING
from . import bundle, json_config, toml_config
from .changes import read_config
from .json_config import Conflict, drop_if_empty, part
from .target import FOLDER, LAUNCHER, NAME, Config, Target

if TYPE_CHECKING:
    from ...store.jsonfile import Json


_GONE = '{"systemMessage": "agent-memory did not start; run memory-hook install again"}'


def target(adapter: Adapter, setup: Setup) -> Target:
    name = adapter.host.name
    home = setup.folder()
    hooks = os.path.join(home, setup.hooks)
    servers = os.path.join(setup.base() if setup.servers_beside_home else home, setup.servers)
    return Target(
        name,
        setup.program,
        home,
        _configs(adapter, setup, hooks, servers, os.path.join(home, LAUNCHER)),
        lambda: {
            os.path.join(home, FOLDER): {os.path.basename(LAUNCHER): bundle.launcher()},
            os.path.join(home, "skills", NAME): bundle.skill(),
        },
        lambda: _commands(json_config.load(hooks)),
        lambda: _obstacles(name, hooks, servers),
        f"Start a new {setup.program} session.",
    )


def _configs(adapter: Adapter, setup: Setup, hooks: str, servers: str, launcher: str) -> list[Config]:
    command = f"/bin/sh {shlex.quote(launcher)} hook {adapter.host.name} || echo '{_GONE}'"
    timeouts = {**dict.fromkeys(adapter.events, setup.timeout), "SessionEnd": setup.end_timeout}
    handlers = {event: {"type": "command", "command": command, "timeout": limit} for event, limit in timeouts.items()}
    server = {"command": "/bin/sh", "args": [launcher, "mcp"]}

    def edit(path: str, document: Json, adding: bool) -> None:
        if path == hooks:
            _set_hooks(document, handlers if adding else {}, setup.matchers)
        if path == servers:
            _set_server(document, server if adding else {})

    def config(path: str) -> Config:
        if path.endswith(".toml"):  # Codex gives a server only the variables named, and hooks get them all.
            passed = ["WORKSPACE_ROOT", "MEMORY_PYTHON", "MEMORY_INDEX_DIR", *map(settings.variable, settings.TABLE)]
            return toml_config.config(path, {**server, "env_vars": passed})
        return json_config.config(path, lambda json: edit(path, json, True), lambda json: edit(path, json, False))

    return [config(path) for path in dict.fromkeys((hooks, servers))]


def _ours(groups: list[object]) -> list[Json]:
    return [hook for group in groups for hook in list_at(group, "hooks") if LAUNCHER in text_at(hook, "command")]


def _commands(document: Json) -> dict[str, str]:
    hooks = object_at(document, "hooks")
    return {event: hook["command"] for event in hooks for hook in _ours(list_at(hooks, event))}


def _set_hooks(document: Json, wanted: dict[str, Json], matchers: dict[str, str]) -> None:
    """A handler that is already right keeps its place, by which Codex remembers that it is trusted."""
    for event in {**wanted, **_commands(document)}:
        groups = part(part(document, "hooks", {}), event, [])
        if _ours(groups) == [wanted.get(event)]:
            continue
        for group in [group for group in groups if _ours([group])]:
            group["hooks"] = [hook for hook in group["hooks"] if hook not in _ours([group])]
            if not group["hooks"]:
                groups.remove(group)
        if event in wanted:
            matcher = {"matcher": matchers[event]} if event in matchers else {}
            groups.append({**matcher, "hooks": [wanted[event]]})
        drop_if_empty(document["hooks"], event)
        drop_if_empty(document, "hooks")


def _set_server(document: Json, wanted: Json) -> None:
    present = object_at(object_at(document, "mcpServers"), NAME)
    ours = any(LAUNCHER in str(word) for word in list_at(present, "args"))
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
