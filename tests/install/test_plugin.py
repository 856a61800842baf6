"""The repository as a Claude Code plugin: its manifests' own commands, alone and beside `install`."""

import json
import subprocess

from agent_memory.hosts import adapter_for
from conftest import ROOT, posix_only

PLUGIN = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())
PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Which port has the staging proxy?"}


def run(user, argv, sent):
    env = {**user.env, "CLAUDE_PLUGIN_ROOT": str(ROOT)}
    done = subprocess.run(argv, input=json.dumps(sent), env=env, cwd=user.workspace, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def recalls(user, session):
    [group] = PLUGIN["hooks"]["UserPromptSubmit"]
    return "48213" in str(run(user, ["sh", "-c", group["hooks"][0]["command"]], {**PROMPT, "session_id": session}))


def tools(user):
    server = PLUGIN["mcpServers"]["agent-memory"]
    argv = [server["command"], *(word.replace("${CLAUDE_PLUGIN_ROOT}", str(ROOT)) for word in server["args"])]
    return run(user, argv, {"jsonrpc": "2.0", "id": 1, "method": "tools/list"})["result"]["tools"]


def test_it_has_the_hooks_that_install_sets_up():
    assert PLUGIN["hooks"].keys() == adapter_for("claude-code").events.keys()
    assert len({json.dumps(groups) for groups in PLUGIN["hooks"].values()}) == 1
    [listed] = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    assert (listed["name"], listed["source"]) == (PLUGIN["name"], "./")


@posix_only("sh")
def test_it_stands_aside_only_while_install_has_set_up_hooks_too(user):
    user("note", "The staging proxy has port 48213")
    assert recalls(user, "first") and tools(user)
    user("install", "claude-code")
    assert not recalls(user, "second") and not tools(user)
    user("uninstall", "claude-code")
    (user.home / ".claude/settings.json").write_text("// Once: agent-memory-hooks/launch.sh\n{}")
    assert recalls(user, "third") and tools(user)


def test_doctor_does_not_ask_a_plugins_user_to_install(user):
    (user.home / ".claude").mkdir()
    (user.home / ".claude/settings.json").write_text('{"enabledPlugins": {"agent-memory@agent-memory": true}}')
    report = user.run("doctor").stdout
    assert "claude-code: the plugin is turned on" in report and "no hook is installed" not in report
