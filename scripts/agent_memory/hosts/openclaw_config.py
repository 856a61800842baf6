"""Where OpenClaw keeps its files, and what its configuration says."""

from __future__ import annotations

import os

from ..errors import Failure
from ..store import files, jsonfile
from ..store.jsonfile import list_at, object_at, text_at
from ..value import TYPE_CHECKING

if TYPE_CHECKING:
    from ..store.jsonfile import Json


def state_folder() -> str:
    env = os.environ
    profile = env.get("OPENCLAW_PROFILE", "")
    name = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    folder = env.get("OPENCLAW_STATE_DIR") or os.path.join(env.get("OPENCLAW_HOME") or "~", name)
    return os.path.abspath(os.path.expanduser(folder))


def config_file() -> str:
    path = os.environ.get("OPENCLAW_CONFIG_PATH") or os.path.join(state_folder(), "openclaw.json")
    return os.path.abspath(os.path.expanduser(path))


def _read() -> Json:
    # The replaced plugin took OPENCLAW_HOME for the state folder itself.
    paths = (config_file(), os.path.join(os.environ.get("OPENCLAW_HOME") or state_folder(), "openclaw.json"))
    path = next(filter(os.path.exists, paths), paths[0])
    try:
        return jsonfile.parse_commented(files.read_optional(path), path)
    except (Failure, OSError):
        return {}


def _of_agent(agent: str, key: str) -> str:
    agents = object_at(_read(), "agents")
    keyed = object_at(object_at(agents, "entries"), agent)
    listed: object = next((entry for entry in list_at(agents, "list") if text_at(entry, "id") == agent), keyed)
    return os.path.expanduser(text_at(listed, key) or text_at(object_at(agents, "defaults"), key))


def configured_workspace(agent: str) -> str:
    return _of_agent(agent, "workspace")


def workspace_of_past(agent: str, cwd: str) -> str:
    """A session records where its tools ran. That is its workspace, unless the agent is given a `cwd` apart."""
    if cwd and not _of_agent(agent, "cwd"):
        return cwd
    usual = "workspace" if agent == "main" else f"workspace-{agent}"
    return configured_workspace(agent) or os.path.join(state_folder(), usual)


def workspaces() -> list[str]:
    """Of every agent, and the one that it uses when none is configured."""
    agents = object_at(_read(), "agents")
    names = ["main", *object_at(agents, "entries"), *(text_at(entry, "id") for entry in list_at(agents, "list"))]
    folders = [*filter(None, map(configured_workspace, names)), os.path.join(state_folder(), "workspace")]
    return [os.path.realpath(folder) for folder in folders]


def plugin_settings() -> Json:
    """What its hooks are given as `config`. They may keep things private, so a file that hides them is an error."""
    text = files.read_optional(config_file())
    config = jsonfile.parse_commented(text, config_file()) if "agent-memory" in text else {}
    plugins = object_at(object_at(config, "plugins"), "entries")
    return object_at(object_at(plugins, "agent-memory"), "config")
