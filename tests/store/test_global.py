"""The user's own store, and looking across projects."""

import json
import os
from pathlib import Path

import pytest

from conftest import holders, repository, snapshot
from replay import ClaudeCode, OpenClaw, session_logs

FACT = "The locker code of the walrus is k48213."
QUESTION = "What is the locker code of the walrus?"


@pytest.fixture
def two(roamer, tmp_path):
    """A project whose store is under the home folder, and one that has it inside."""
    other = repository(tmp_path / "other")
    roamer("note", "The quokka rota is weekly")
    roamer("note", "The heron rota is daily", "--workspace", other)
    return roamer.workspace, other


def test_global_notes_are_marked_in_a_project_that_has_no_store(roamer, tmp_path):
    fact = roamer.json("remember", "People", FACT, "--global")
    entry = roamer.save("Sign commits", "Use the yubikey for signing.", "--global")
    (roamer.home / ".agent-memory/USER.md").write_text("Call me Mira. password=hunter2hunter2")
    new = repository(tmp_path / "new")
    for saved, word in ((fact, "walrus"), (entry, "yubikey")):
        (hit,) = roamer.json("search", word, cwd=new)
        assert (hit["id"], hit["file"], hit["global"]) == (saved["id"], saved["file"], True)
        assert word in Path(hit["file"]).read_text() and word in roamer("show", hit["id"], cwd=new)
        assert "[global]" in roamer("search", word, cwd=new) and ", global)" in roamer("recall", word, cwd=new)
        assert "(global)" in roamer("before-task", word, cwd=new)
    assert roamer.json("projects") == []
    context = roamer("context", cwd=new)
    host = ClaudeCode(roamer, new)
    for text in (context, host.opening):
        assert FACT in text and "Mira" in text and "hunter2" not in text and "MEMORY.md:1 (global)" in text
    assert "k48213" not in host.ask(QUESTION) and "yubikey" in host.ask("How do I sign commits with the yubikey?")


@pytest.mark.parametrize(
    ("ctx", "told"),
    [
        ({}, True),
        ({"channel": "webchat", "senderId": "cli"}, True),
        ({"channel": "telegram", "senderId": "42", "ownerAllowFrom": ["telegram:42"]}, True),
        ({"channel": "telegram", "senderId": "43", "ownerAllowFrom": ["telegram:42"]}, False),
        ({"channel": "telegram", "senderId": "43"}, True),
        ({"channel": "telegram", "ownerAllowFrom": ["telegram:42"]}, False),
        ({"senderIsOwner": False}, False),
        ({"sessionKey": "agent:main:telegram:group:-7", "senderIsOwner": True}, False),
    ],
)
def test_openclaws_hooks_tell_only_the_owner_in_a_direct_chat(user, ctx, told):
    user("remember", "People", FACT, "--global")
    user("remember", "People", "The host loads the heron itself")
    (user.home / ".agent-memory/USER.md").write_text("Call me Mira.")
    (user.home / "diary.md").write_text("The walrus locker is mauve.")
    user("settings", "sources", "~/diary.md", "--global")
    host = OpenClaw(user, **ctx)
    opening = host.say("Tidy the garden shed")
    assert (FACT in opening, "Mira" in opening, "heron" in opening) == (told, told, False)
    assert (FACT in host.ask(QUESTION), "mauve" in host.ask("Is the walrus locker mauve?")) == (told, told)


def test_forgetting_holds_in_every_project_with_the_copies(roamer, two):
    here, other = two
    fact = roamer.json("remember", "People", FACT, "--global")["id"]
    ClaudeCode(roamer, other).say("Remind me of the code", FACT)
    before = snapshot(roamer.home / ".agent-memory/projects")
    assert "same command with --global" in roamer.fails("forget", fact)
    assert "--undo --global" in roamer("forget", fact, "--global")
    assert snapshot(roamer.home / ".agent-memory/projects") == before
    for project in two:
        assert "k48213" not in roamer("search", "k48213", "--literal", cwd=project) + roamer("context", cwd=project)
    assert fact in roamer("forget", "--global", cwd=other) and roamer.json("forget", cwd=other) == []
    roamer("forget", fact, "--undo", "--global")
    assert len(roamer.found("k48213", "--literal", cwd=other)) > 1 and roamer.found("k48213", cwd=here)


def test_a_projects_purge_leaves_the_same_global_fact(user):
    user("remember", "People", FACT, "--global")
    assert "global/MEMORY.md" in user("forget", user.json("remember", "People", FACT)["id"], "--purge")
    assert FACT in user("context") and holders(user.home / ".agent-memory/global", "k48213")


def test_the_same_fact_in_a_project_is_another_item(user):
    ours, everyones = (user.json("remember", "People", FACT, *flag)["id"] for flag in ([], ["--global"]))
    assert "without --global" in user.fails("forget", ours, "--global")
    assert f"remains in {user.workspace / 'MEMORY.md'}" in user("forget", everyones, "--purge", "--global")
    assert user.found("walrus") == ["../MEMORY.md"]


@pytest.mark.parametrize("save", [("remember", "People", FACT), ("after-task", FACT)])
def test_a_purge_leaves_no_copy_in_any_project(roamer, two, tmp_path, save):
    _, other = two
    only_read = tmp_path / "only read"
    (only_read / "memory").mkdir(parents=True)
    (only_read / "memory/2026-03-02.md").write_text("A quiet day")
    host = ClaudeCode(roamer, other)
    host.ask(f"Remember everywhere: {FACT}")
    saved = roamer.json(*save, "--global", cwd=other)["id"]
    host.answer(f"Remember everywhere: {FACT}", "Saved.")
    host.transcript.unlink()
    roamer("build", cwd=other)
    for project in (*two, only_read):
        assert roamer.found("k48213", cwd=project)
    before = snapshot(tmp_path)
    assert "Would erase" in roamer("forget", saved, "--purge", "--global", "--dry-run") and snapshot(tmp_path) == before
    roamer("forget", saved, "--purge", "--global")
    assert holders(tmp_path, "k48213") == []
    roamer(*save, "--global")
    assert roamer.found("k48213", cwd=other)


def test_a_replaced_fact_can_be_purged_from_a_project_that_has_no_store(roamer):
    old = roamer.json("remember", "People", FACT, "--global")["id"]
    roamer("remember", "People", "There is no locker", "--global", "--replace")
    roamer("forget", old, "--purge", "--global")
    assert holders(roamer.home, "k48213") == [] and roamer.json("projects") == []


def test_a_merge_leaves_global_settings_where_they_are(roamer, two):
    _, other = two
    roamer("settings", "ignorePatterns", "^secret", "--global")
    roamer("settings", "topN", "7", "--workspace", other)
    roamer("settings", "ignorePatterns", "^ping")
    roamer("merge", roamer.json("doctor")["store"], "--workspace", other)
    assert json.loads((other / "memory/config.json").read_text()) == {"topN": 7, "ignorePatterns": ["^ping"]}
    assert [row["project"] for row in roamer.json("projects")] == [str(other)]


def test_a_correction_holds_everywhere_only_with_the_flag(roamer, two):
    _, other = two
    old = roamer.json("remember", "People", FACT, "--global")["id"]
    assert "this project only" in roamer.run("after-task", "No locker here", "--supersedes", old).stderr
    assert FACT not in roamer("context") and FACT in roamer("context", cwd=other)
    roamer.save("The walrus locker code is now 777", "", "--supersedes", old, "--global")
    told = roamer("context", cwd=other) + roamer("before-task", QUESTION, cwd=other)
    assert "777" in told and "k48213" not in told


def test_global_notes_stay_out_of_a_projects_files(user):
    user.save("Feed the walrus", "", "--global", "--tag", "walrus")
    user("note", "A quiet day")
    user("build")
    user("export")
    found = holders(user.workspace, "walrus") + holders(user.home / ".agent-memory/exports", "walrus")
    assert [file for file in found if ".index" not in file] == []


@pytest.mark.parametrize("folder", ["", ".agent-memory", ".agent-memory/global"])
def test_no_conversation_is_captured_into_it(roamer, folder):
    roamer("remember", "People", FACT, "--global")
    own = roamer.home / ".agent-memory/global"
    before = snapshot(own)
    host = ClaudeCode(roamer, roamer.home / folder)
    host.say("Audit the tangerine payroll", "It is sound.")
    assert host.opening.count(FACT) == 1 and snapshot(own) == before and roamer.found("tangerine") == []
    assert folder or "--global" in roamer.fails("note", "Tangerine", "--workspace", own)


def test_global_settings_are_defaults_and_lists_add_up(user):
    for name, chosen in (("topN", "7"), ("active", "false"), ("ignorePatterns", "^secret")):
        user("settings", name, chosen, "--global")
    assert not user.store.exists() and "(from the global config.json)" in user("settings", "topN")
    for name, chosen in (("topN", "8"), ("active", "true"), ("ignorePatterns", "^ping")):
        user("settings", name, chosen)
    assert user.json("settings", "active") == {"active": True} != user.json("settings", "active", "--global")
    assert user.json("settings", "topN", env={"MEMORY_TOP_N": "9"}) == {"topN": 9}
    assert "still overrides" in user.run("settings", "topN", "6", "--global").stderr
    assert user.json("settings", "ignorePatterns") == {"ignorePatterns": ["^secret", "^ping"]}
    assert user.json("settings", env={"MEMORY_IGNORE_PATTERNS": "[]"})["ignorePatterns"] == ["^secret"]
    ClaudeCode(user).say("secret plans for the walrus", "Noted.")
    assert "walrus" not in session_logs(user) and "secret" not in (user.store / "config.json").read_text()


def test_a_faulty_global_config_pauses_capture(user):
    user("settings", "autoExtract", "true")
    user("settings", "topN", "7", "--global")
    (user.home / ".agent-memory/global/config.json").write_text('{"ignorePatterns": [')
    assert user.json("settings", "autoExtract") == {"autoExtract": False}
    assert f"{os.path.join('global', 'config.json')} is not valid JSON" in user.run("doctor").stdout


def test_all_projects_are_listed_and_searched_on_request_only(roamer, two):
    here, other = two
    assert {row["project"]: row["current"] for row in roamer.json("projects")} == {str(here): True, str(other): False}
    roamer("remember", "People", "The global rota is monthly", "--global")
    roamer.save("The clinic rota", "", "--agent-id", "clinic", cwd=other)
    roamer("forget", roamer.save("The forgotten rota", cwd=other)["id"], cwd=other)
    hits = roamer.json("search", "heron rota", "--all-projects")
    assert hits[0]["project"] == str(other)
    assert sorted(str(hit["project"]) for hit in hits) == sorted([str(here), str(other), "None"])
    for hit in hits:
        assert hit["text"] in Path(hit["file"]).read_text()
        assert hit["text"] in roamer("show", f"{hit['file']}:{hit['line']}")
    assert f"Project: {other}" in roamer("search", "heron", "--all-projects", "--literal")
    assert "heron" not in roamer("before-task", "heron rota") + ClaudeCode(roamer).ask("When is the heron rota?")
    (other / "memory/format.json").write_text('{"format": 99}')
    done = roamer.run("search", "rota", "--all-projects")
    assert done.returncode == 0 and "quokka" in done.stdout and f"skipped the project {other}" in done.stderr
    roamer.fails("search", "rota", "--all-projects", "--since", "never")


def test_the_tools_save_find_and_forget_there(roamer, two):
    def call(name, cwd=None, **arguments):
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        result = json.loads(roamer("mcp", stdin=json.dumps(request) + "\n", cwd=cwd))["result"]
        assert not result["isError"], result
        return result["content"][0]["text"]

    _, other = two
    call("memory_remember", section="People", text=FACT, **{"global": True})
    call("memory_save", task="Sign with the yubikey", **{"global": True})
    assert call("memory_recall", other, task="walrus yubikey").count("(global)") == 2
    assert "heron" in call("memory_search", query="heron", allProjects=True)
    call("memory_forget", id=roamer.json("search", "walrus")[0]["id"], **{"global": True})
    assert roamer.found("walrus", cwd=other) == []
