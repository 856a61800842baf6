"""For any settings as people keep them, `install` keeps every one, and `uninstall` gives the same bytes back.

The hosts share the editor, which `test_json_in_place.py` tries on more layouts.
"""

import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_memory.install import changes
from agent_memory.install.targets import HOSTS, target_for
from agent_memory.store.jsonfile import parse_commented
from commented import OBJECTS, VALUES, as_written
from conftest import snapshot

HANDLERS = st.lists(st.sampled_from([{"command": "say hi"}, {"hooks": [{"command": "true"}]}]), min_size=1, max_size=2)
EVENTS = st.sampled_from(["SessionStart", "Stop", "stop", "PreToolUse"])
SERVERS = st.fixed_dictionaries({"other": OBJECTS})
PLUGINS = st.fixed_dictionaries(
    {"slots": VALUES}, optional={"allow": st.just(["core"]), "load": st.just({"paths": ["/a"]}), "entries": SERVERS}
)
IN_USE = {"hooks": st.dictionaries(EVENTS, HANDLERS, min_size=1), "mcpServers": SERVERS, "mcp": SERVERS}
KEPT = st.fixed_dictionaries({"version": st.just(1), "mine": OBJECTS}, optional={**IN_USE, "plugins": PLUGINS})
EMPTY = st.fixed_dictionaries({}, optional={name: st.just({}) for name in (*IN_USE, "plugins")})


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], each) for key, each in part.items())
    return whole[: len(part)] == part if isinstance(part, list) else whole == part


def has_in_order(whole, part):
    rest = iter(whole)
    return all(character in rest for character in part)


def installed_over(home, host, document, text):
    target = target_for(host)
    shutil.rmtree(home)
    paths = [Path(config.path) for config in target.configs if config.path.endswith(".json")]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    target.folders = dict  # Only the settings are of interest here.
    changes.apply(target, changes.to_install(target))
    for path in paths:
        after = path.read_bytes().decode()
        assert "agent-memory-hooks" in after and has_in_order(after, text)
        assert contains(parse_commented(after, "the file"), document)
    assert changes.to_install(target) == []
    return target, paths


def uninstalled(home, target):
    planned, problems = changes.to_uninstall(target)
    changes.apply(target, planned)
    assert problems == []
    return set(snapshot(home).values())


@pytest.mark.parametrize("host", HOSTS)
@settings(max_examples=12)
@given(written=as_written(KEPT | EMPTY))
def test_install_keeps_every_setting_and_uninstall_gives_the_same_bytes(scratch_home, host, written):
    target, _ = installed_over(scratch_home, host, *written)
    assert uninstalled(scratch_home, target) == {written[1].encode()}


@pytest.mark.parametrize("host", HOSTS)
@settings(max_examples=12)
@given(written=as_written(KEPT))
def test_that_holds_for_a_file_that_was_edited_since(scratch_home, host, written):
    """Then its saved copy is of no use."""
    target, paths = installed_over(scratch_home, host, *written)
    for path in paths:
        path.write_bytes(path.read_bytes() + b"\n// Added later.")
        os.remove(f"{path}{changes.BACKUP}")
    assert uninstalled(scratch_home, target) == {f"{written[1]}\n// Added later.".encode()}


@pytest.mark.parametrize("text", ["", "a = 1 # One.  \n\n\n", '# Mine.\r\n[b]\r\nc = """\r\n"""\r\n'])
def test_codexs_toml_keeps_every_byte_too(text):
    config = target_for("codex").configs[-1]
    after = config.add(text)
    assert after.startswith(text) and config.add(after) == after and config.remove(after) == text
    assert "\r" not in text or after.count("\n") == after.count("\r\n")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_keys_that_the_user_added_to_our_table_in_codexs_config_stay(user, end):
    user("install", "codex")
    path = user.home / ".codex/config.toml"
    ours = path.read_text().replace('env_vars = ["', 'env_vars = ["MINE", "')
    added = "startup_timeout_sec = 30  # Slow disk\n\n[mcp_servers.agent-memory.tools.memory_forget]\nask = true\n"
    outdated = ours.replace(', "MEMORY_TOP_N"', "").replace('"mcp"]', '"mcp", "--old"]')
    path.write_bytes((outdated + added).replace("\n", end).encode())
    user("install", "codex")
    text = path.read_bytes().decode().replace(end, "\n")
    assert text.endswith(added) and '"MINE"' in text and '"MEMORY_TOP_N"' in text and "--old" not in text
    assert "already installed" in user("install", "codex")


def test_keys_that_the_user_added_to_our_hooks_stay(user):
    user("install", "claude-code")
    path = user.home / ".claude/settings.json"
    wanted = json.loads(path.read_text())
    (group,) = wanted["hooks"]["SessionStart"]
    group["matcher"], group["hooks"][0]["statusMessage"] = "startup", "Recalling"
    path.write_text(json.dumps(wanted).replace("hook claude-code", "hook claude-code --old"))
    user("install", "claude-code")
    assert json.loads(path.read_text()) == wanted
