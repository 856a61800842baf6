"""OpenClaw's tools and /mc obey the chat's scope and the owner; the plugin tells Python what it needs for that."""

import json
import shutil
import subprocess

import pytest

from conftest import snapshot
from replay import OpenClaw

DIRECT, GROUP, CHILD = "agent:main:main", "agent:main:telegram:group:-7", "agent:main:subagent:1"


def tool(user, name, params, key=DIRECT, **ctx):
    event = {"name": name, "params": params}
    reply = user.hook("openclaw", {"hook": "tool", "event": event, "ctx": {"sessionKey": key, **ctx}})
    return ("ERROR " if reply["isError"] else "") + reply["content"][0]["text"]


def mc(user, args, key=DIRECT, **ctx):
    return user.hook("openclaw", {"hook": "command", "ctx": {"sessionKey": key, "args": args, **ctx}})["text"]


@pytest.fixture
def private(user):
    """The id of an entry. The word tangerine is in every private place."""
    user("checkpoint", "--objective", "Audit the tangerine payroll")
    user("remember", "People", "The payroll clerk likes tangerine")
    user("note", "The payroll hint is tangerine")
    entry = user.save("Payroll export", "The hint is tangerine.", "--shared", "--tag", "tangerine")["id"]
    user("build")
    return entry


def test_tools_show_private_notes_in_a_direct_chat_and_not_in_a_group(user, private):
    calls = {"memory_find": {"query": "payroll"}, "memory_recall": {"task": "payroll"}, "memory_show": {"id": private}}
    for name, params in calls.items():
        assert "tangerine" in tool(user, name, params)
        assert "tangerine" not in tool(user, name, params, GROUP, senderIsOwner=True)


def test_mc_shows_private_notes_in_a_direct_chat_and_not_in_a_group(user, private):
    for args in (
        "state", "state --all", "state main", "search payroll", "search payroll --literal", "recall payroll", "context",
        "before-task payroll", "tags", "subagents", f"show {private}",
    ):  # fmt: skip
        assert "tangerine" in mc(user, args), args
        assert "tangerine" not in mc(user, args, GROUP, senderIsOwner=True), args


def test_what_a_group_saves_stays_in_that_group(user):
    tool(user, "memory_save", {"task": "Regatta", "result": "It starts at the otter bridge.", "shared": True}, GROUP)
    assert "cannot write" in mc(user, "note The regatta mascot is an otter", GROUP)
    assert "otter" in tool(user, "memory_find", {"query": "regatta"}, GROUP)
    for key in (DIRECT, GROUP + "8"):
        assert "otter" not in tool(user, "memory_find", {"query": "regatta"}, key)


def test_a_group_cannot_reach_private_work_by_naming_its_session(user):
    tool(user, "memory_checkpoint", {"objective": "Audit the tangerine payroll"})
    seen = tool(user, "memory_checkpoint", {"next": "Feed the otter", "session": DIRECT}, GROUP)
    assert "tangerine" not in seen + mc(user, "state", GROUP) + mc(user, f"clear --session {DIRECT}", GROUP)
    assert "tangerine" in user("state") and "otter" not in user("state")


def test_a_subagent_has_the_scope_of_its_parent_and_none_without_one(user, private):
    query = {"query": "payroll"}
    assert "tangerine" in tool(user, "memory_find", query, CHILD, requesterSessionKey=DIRECT)
    assert "tangerine" not in tool(user, "memory_find", query, CHILD, requesterSessionKey=GROUP)
    for unknown in ("", "agent:main:subagent:2"):
        assert "closed" in tool(user, "memory_find", query, CHILD, requesterSessionKey=unknown)


def test_only_the_owner_may_forget_export_or_change_settings(user, private):
    before = snapshot(user.workspace), snapshot(user.home)
    for args in (f"forget {private}", "export", "settings topN 9"):
        assert "for the owner" in mc(user, args)
    assert "for the owner" in tool(user, "memory_forget", {"id": private}, senderIsOwner=False)
    assert (snapshot(user.workspace), snapshot(user.home)) == before
    tool(user, "memory_forget", {"id": private}, senderIsOwner=True)
    assert private not in user("search", "payroll")


@pytest.mark.parametrize(
    ("ctx", "owner"),
    [
        ({"ownerAllowFrom": ["telegram:42"]}, True),
        ({"ownerAllowFrom": [42]}, True),
        ({"gatewayClientScopes": ["operator.admin"]}, True),
        ({"gatewayClientScopes": ["operator.write"]}, False),
        ({"ownerAllowFrom": ["discord:42", "telegram:4", "*"]}, False),
        ({"ownerAllowFrom": ["telegram:42"], "senderIsOwner": False}, False),
        ({"ownerAllowFrom": [""], "senderId": ""}, False),
        ({"isAuthorizedSender": True}, False),
    ],
)
def test_mc_knows_the_owner_by_the_hosts_rules(user, ctx, owner):
    assert ("topN" in mc(user, "settings", **{"channel": "telegram", "senderId": "42", **ctx})) is owner


def test_a_chat_cannot_name_paths_or_run_setup_commands(user, tmp_path):
    for args in (f"export --out {tmp_path}/out.md", f"search x --workspace {tmp_path}"):
        assert "cannot name paths" in mc(user, args, senderIsOwner=True)
    for args in ("install gemini", "migrate", "mcp"):
        assert "Unknown command" in mc(user, args, senderIsOwner=True)


def test_an_incognito_session_saves_nothing(user):
    key = "agent:main:dashboard:incognito-1"
    assert "incognito" in tool(user, "memory_save", {"task": "Secret"}, key) and "incognito" in mc(user, "note x", key)
    assert snapshot(user.workspace) == {}


HOST = """
import plugin from "./index.js";
const hooks = {}, tools = {};
let command;
plugin.register({
  rootDir: process.cwd(), pluginConfig: { topN: 2 }, config: {},
  runtime: { agent: { resolveAgentWorkspaceDir: (_, agent) => `/default/${agent}` } },
  on: (name, handler) => (hooks[name] = handler),
  registerTool: (make, { name }) => (tools[name] = make),
  registerCommand: ({ handler }) => (command = handler),
});
const group = { sessionKey: "agent:main:telegram:group:-7", workspaceDir: "/parent" };
hooks.model_call_started({ contextTokenBudget: 9000 }, group);
hooks.agent_end({ slow: true }, group);
await hooks.before_prompt_build({ prompt: "hi", messages: [] }, group);
await hooks.subagent_spawned({ childSessionKey: "agent:b:subagent:1" }, { requesterSessionKey: group.sessionKey });
await hooks.subagent_spawned({ childSessionKey: "agent:b:subagent:2" }, { requesterSessionKey: "agent:b:subagent:1" });
await tools.memory_find({ sessionKey: "agent:b:subagent:2", workspaceDir: "/child" }).execute("id", { query: "q" });
const config = { token: "hush", commands: { ownerAllowFrom: [4] } };
await command({ sessionKey: "agent:c:main", args: "state", config });
"""
RECORDER = 'sent=$(cat); case $sent in *slow*) sleep 1 ;; esac; echo "$sent" >>sent.jsonl; echo {}'


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_plugin_keeps_order_and_fills_in_what_the_host_leaves_out(user):
    user("install", "openclaw")
    folder = user.home / ".openclaw/agent-memory-hooks"
    (folder / "host.js").write_text(HOST)
    (folder / "launch.sh").write_text(RECORDER)
    subprocess.run([shutil.which("node"), "host.js"], cwd=folder, env=user.env, check=True, timeout=120)
    log = (folder / "sent.jsonl").read_text()
    ended, prompt, _, _, call, command = map(json.loads, log.splitlines())
    assert (ended["hook"], prompt["hook"]) == ("agent_end", "before_prompt_build")
    assert (ended["ctx"]["contextTokenBudget"], ended["config"]) == (9000, {"topN": 2})
    assert call["event"] == {"name": "memory_find", "params": {"query": "q"}}
    assert (call["ctx"]["requesterSessionKey"], call["ctx"]["workspaceDir"]) == (GROUP, "/parent")
    assert (command["ctx"]["workspaceDir"], command["ctx"]["ownerAllowFrom"]) == ("/default/c", [4])
    assert "hush" not in log


def test_sessions_are_asked_under_the_same_rules_as_notes(user):
    OpenClaw(user).say("Feed the quokka", "It had figs.")
    OpenClaw(user, GROUP).say("Weigh the walrus", "It has a ton.")
    (hit,) = user.json("search", "figs")
    found = tool(user, "memory_find", {"query": "quok+a", "regex": True, "by": "user", "in": hit["id"], "sort": "new"})
    assert "Feed the quokka" in found and "Resume" not in tool(user, "memory_show", {"id": DIRECT})
    assert "Resume: openclaw" in tool(user, "memory_show", {"id": hit["session"]}, senderIsOwner=True)
    assert "one of user, agent" in tool(user, "memory_find", {"query": "quokka", "by": "me"})
    for name in (hit["id"], hit["session"], DIRECT):
        assert "unknown id" in tool(user, "memory_show", {"id": name}, GROUP)
        assert "unknown session" in tool(user, "memory_find", {"query": "quokka", "in": name}, GROUP)
    assert tool(user, "memory_find", {"query": "walrus figs"}, GROUP).endswith("No match for: figs.")
    own = tool(user, "memory_show", {"id": GROUP}, GROUP)
    assert "Weigh the walrus" in own and "Resume" not in own
