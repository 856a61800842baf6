"""What each host gets: hooks, an MCP server and a skill, or in OpenClaw a plugin that is made from our tables."""

from __future__ import annotations

import json
import os
from functools import partial

from .. import __version__
from ..cli.chats import TOOLS
from ..errors import Failure
from ..hosts import MODULES, adapter_for
from ..hosts.adapter import FOLDER, LAUNCHER, Adapter, Setup
from ..hosts.openclaw import EVENTS
from ..hosts.openclaw_files import config_file, state_folder
from ..store import files, jsonfile, settings
from ..store.jsonfile import list_at, object_at
from ..value import TYPE_CHECKING
from . import launching
from . import settings as host_settings
from .changes import NAME, Config, Target, read_config
from .settings import Conflict, drop_if_empty, part

if TYPE_CHECKING:
    from ..store.jsonfile import Json


_REPLACED = ("memory-continuity", "openclaw-memory-plugin")
_JSON_TYPES = {bool: "boolean", int: "integer", str: "string", list: "array"}

HOSTS = tuple(MODULES)


def _coding_agent(adapter: Adapter, setup: Setup) -> Target:
    home = setup.folder

    def settings() -> Json:
        return {} if setup.script else host_settings.load_json(setup.hooks)

    def commands() -> dict[str, str]:
        if setup.script and LAUNCHER in read_config(setup.hooks):
            return dict.fromkeys(adapter.events, launching.hook_command(home, adapter.host.name))
        return host_settings.commands(settings())

    def obstacles() -> list[str]:
        if settings().get("disableAllHooks") is True:
            return [f"no hook runs while disableAllHooks is set; remove it from {setup.hooks}"]
        refused = [why for path, takes in setup.strict.items() for why in host_settings.refusals(path, takes)]
        return refused + setup.obstacles(settings(), commands())

    return Target(
        adapter.host.name,
        setup.program,
        home,
        [
            _config(adapter, setup, path)
            for path in dict.fromkeys((setup.hooks, setup.servers, setup.spare_servers))
            if path
        ],
        lambda: {
            os.path.join(home, FOLDER): {launching.FILE: launching.launcher()},
            os.path.join(home, "skills", NAME): launching.skill(),
        },
        commands,
        obstacles,
        f"Start a new {setup.program} session.",
        lambda: setup.has_plugin(settings()),
    )


def _config(adapter: Adapter, setup: Setup, path: str) -> Config:
    server = setup.server(launching.argv(setup.folder, "mcp"))

    def edit(document: Json, adding: bool) -> None:
        if path == setup.hooks:
            host_settings.set_ours(document, _handlers(adapter, setup) if adding else {}, setup)
        if path in (setup.servers, setup.spare_servers):
            _set_server(document, setup.servers_key, server if adding else {})

    if path == setup.hooks and setup.script:
        return _script(adapter, setup)
    if path.endswith(".toml"):
        return host_settings.toml_config(path, server)
    return host_settings.json_config(path, partial(edit, adding=True), partial(edit, adding=False))


def _handlers(adapter: Adapter, setup: Setup) -> dict[str, Json]:
    command = launching.hook_command(setup.folder, adapter.host.name)
    return {event: setup.handler(event, command) for event in adapter.events}


def _script(adapter: Adapter, setup: Setup) -> Config:
    def add(text: str) -> str:
        if text.strip() and LAUNCHER not in text:
            raise Failure(f"{setup.hooks} was not made by `install`; move it away")
        command = json.dumps(launching.argv(setup.folder, "hook", adapter.host.name))
        return launching.packaged("hosts", setup.script).decode().replace("COMMAND = []", f"COMMAND = {command}")

    return Config(setup.hooks, add, lambda text: "" if LAUNCHER in text else text)


def _set_server(document: Json, key: str, wanted: Json) -> None:
    """What the user added to ours stays, variables too."""
    present = object_at(object_at(document, key), NAME)
    ours = LAUNCHER in json.dumps(present)
    if wanted and present and not ours:
        raise Conflict(f"already has an MCP server named {NAME}; remove or rename it")
    if wanted:
        variables = {"env": {**wanted["env"], **object_at(present, "env")}} if "env" in wanted else {}
        part(document, key, {})[NAME] = {**present, **wanted, **variables}
    elif ours:
        del document[key][NAME]
        drop_if_empty(document, key)


def _openclaw() -> Target:
    home = state_folder()
    path = config_file()
    folder = os.path.join(home, FOLDER)
    return Target(
        name="openclaw",
        program="openclaw",
        home=home,
        configs=[host_settings.json_config(path, lambda document: _add(document, folder), _remove)],
        folders=lambda: {folder: _plugin(home)},
        commands=lambda: _commands(host_settings.load_json(path), folder),
        obstacles=lambda: _obstacles(host_settings.load_json(path), home),
        next_step="Restart the gateway: openclaw gateway restart",
    )


def _plugin(home: str) -> dict[str, bytes]:
    """The schema has no defaults: the host would pass them on as choices, which beat config.json."""
    options = {
        name: {"type": _JSON_TYPES[type(default)], "description": about}
        for name, (default, about) in settings.TABLE.items()
    }
    tools = [
        {"name": name, "description": tool.description, "parameters": tool.schema()} for name, tool in TOOLS.items()
    ]
    documents = {
        "package.json": {
            "name": NAME,
            "version": __version__,
            "type": "module",
            "openclaw": {"extensions": ["./index.js"]},
        },
        "openclaw.plugin.json": {
            "id": NAME,
            "description": "Recalls before each turn, captures after it, and resumes work after a reset.",
            "activation": {"onStartup": True},
            "contracts": {"tools": list(TOOLS)},
            "skills": ["./skills"],
            "configSchema": {"type": "object", "additionalProperties": False, "properties": options},
        },
        "declarations.json": {
            "hooks": list(EVENTS),
            "tools": tools,
            "command": launching.argv(home, "hook", "openclaw"),
        },
    }
    return {
        "index.js": launching.packaged("install", "plugin.js"),
        launching.FILE: launching.launcher(),
        **{name: jsonfile.render(document).encode() for name, document in documents.items()},
        **{f"skills/{NAME}/{name}": content for name, content in launching.skill().items()},
    }


def _our_paths(document: Json) -> list[str]:
    paths = list_at(object_at(object_at(document, "plugins"), "load"), "paths")
    return [path for path in paths if os.path.basename(str(path)) == FOLDER]


def _add(document: Json, folder: str) -> None:
    plugins = part(document, "plugins", {})
    if "$include" in plugins:
        raise Conflict("takes its plugins from an $include; move that section into the file itself")
    paths = part(part(plugins, "load", {}), "paths", [])
    ours = _our_paths(document)
    if ours != [folder]:
        paths[:] = [path for path in paths if path not in ours] + [folder]
    entry = part(part(plugins, "entries", {}), NAME, {})
    entry["enabled"] = True
    part(entry, "hooks", {})["allowConversationAccess"] = True  # Without it the turn hooks are dropped.
    allowed = list_at(plugins, "allow")
    if allowed and NAME not in allowed:  # An empty list allows everything, so naming us would shut others out.
        allowed.append(NAME)


def _remove(document: Json) -> None:
    ours = _our_paths(document)
    if not ours:
        return
    plugins = document["plugins"]
    plugins["load"]["paths"] = [path for path in plugins["load"]["paths"] if path not in ours]
    object_at(plugins, "entries").pop(NAME, None)
    if NAME in list_at(plugins, "allow") and len(plugins["allow"]) > 1:
        plugins["allow"].remove(NAME)
    for parent, key in ((plugins["load"], "paths"), (plugins, "load"), (plugins, "entries"), (document, "plugins")):
        drop_if_empty(parent, key)


def _commands(document: Json, folder: str) -> dict[str, str]:
    command = launching.hook_command(os.path.dirname(folder), "openclaw")
    return dict.fromkeys(EVENTS, command) if folder in _our_paths(document) else {}


def _obstacles(document: Json, home: str) -> list[str]:
    plugins = object_at(document, "plugins")
    entries = object_at(plugins, "entries")
    found = []
    if plugins.get("enabled") is False or NAME in list_at(plugins, "deny"):
        found.append(f"plugins.enabled or plugins.deny keeps the plugin off; change that in {config_file()}")
    if object_at(object_at(entries, NAME), "hooks").get("allowPromptInjection") is False:
        found.append(f"nothing is recalled while allowPromptInjection is false; remove it from {config_file()}")
    present = [*entries, *files.names_in(os.path.join(home, "extensions"))]
    for name in _REPLACED:
        if name in present and object_at(entries, name).get("enabled") is not False:
            found.append(f"the replaced plugin {name} is still active; run `openclaw plugins disable {name}`")
    internal = object_at(object_at(object_at(document, "hooks"), "internal"), "entries")
    if "workflow-summary" in internal and object_at(internal, "workflow-summary").get("enabled") is not False:
        found.append(
            "the replaced hook workflow-summary is still active; run `openclaw hooks disable workflow-summary`"
        )
    return found


def target_for(name: str) -> Target:
    adapter = adapter_for(name)
    return _coding_agent(adapter, adapter.setup()) if adapter.setup else _openclaw()
