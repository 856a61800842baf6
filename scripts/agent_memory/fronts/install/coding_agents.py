"""Installing into a host that a `Setup` describes: hooks or a script, an MCP server and a skill folder."""

from __future__ import annotations

import json
import os

from ...errors import Failure
from ...hosts.adapter import FOLDER, LAUNCHER, Adapter, Setup
from ...store.jsonfile import object_at
from ...value import TYPE_CHECKING
from . import bundle, hook_lists, json_config, launching, toml_config
from .changes import read_config
from .json_config import Conflict, drop_if_empty, part
from .target import NAME, Config, Target

if TYPE_CHECKING:
    from ...store.jsonfile import Json


def target(adapter: Adapter, setup: Setup) -> Target:
    home = setup.folder

    def settings() -> Json:
        return {} if setup.script else json_config.load(setup.hooks)

    def commands() -> dict[str, str]:
        if setup.script and LAUNCHER in read_config(setup.hooks):
            return dict.fromkeys(adapter.events, launching.hook_command(home, adapter.host.name))
        return hook_lists.commands(settings())

    def obstacles() -> list[str]:
        if settings().get("disableAllHooks") is True:
            return [f"no hook runs while disableAllHooks is set; remove it from {setup.hooks}"]
        return setup.obstacles(settings(), commands())

    return Target(
        adapter.host.name,
        setup.program,
        home,
        [_config(adapter, setup, path) for path in dict.fromkeys((setup.hooks, setup.servers))],
        lambda: {
            os.path.join(home, FOLDER): {launching.FILE: launching.script()},
            os.path.join(home, "skills", NAME): bundle.skill(),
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
            hook_lists.set_ours(document, _handlers(adapter, setup) if adding else {}, setup)
        if path == setup.servers:
            _set_server(document, setup.servers_key, server if adding else {})

    if path == setup.hooks and setup.script:
        return _script(adapter, setup)
    if path.endswith(".toml"):
        return toml_config.config(path, server)
    return json_config.config(path, lambda document: edit(document, True), lambda document: edit(document, False))


def _handlers(adapter: Adapter, setup: Setup) -> dict[str, Json]:
    command = launching.hook_command(setup.folder, adapter.host.name)
    return {event: setup.handler(event, command) for event in adapter.events}


def _script(adapter: Adapter, setup: Setup) -> Config:
    def add(text: str) -> str:
        if text.strip() and LAUNCHER not in text:
            raise Failure(f"{setup.hooks} was not made by `install`; move it away")
        command = json.dumps(launching.argv(setup.folder, "hook", adapter.host.name))
        return bundle.data("hosts", setup.script).decode().replace("COMMAND = []", f"COMMAND = {command}")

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
