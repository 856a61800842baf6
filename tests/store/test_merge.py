"""Two stores of one project: `doctor` tells, and `merge` makes them one."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from conftest import MAIN, ROOT, User, git, holders, snapshot, store_of, windows_only
from replay import ClaudeCode

# Runs the product unchanged, and ends it as a kill would, before its nth replacement of a file.
KILLED = """
import os, runpy, sys
left, replace = int(sys.argv[1]), os.replace
def counted(source, target):
    global left
    left -= 1
    if not left:
        os._exit(9)
    replace(source, target)
os.replace, sys.argv = counted, sys.argv[2:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
# Windows refuses to rename a folder in which a file is open, and wine does not. This refuses if any file of it is open.
STRICT = """
import os, runpy, sys
rename = os.rename
def strict(source, target):
    for folder, _, names in os.walk(source):
        for name in names:
            rename(os.path.join(folder, name), os.path.join(folder, name))
    rename(source, target)
os.rename, sys.argv = strict, sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def elsewhere(user, workspace):
    """One who cannot see the project's store, and so makes a second one, as release 1 did."""
    other = User(user.home.with_name("other home"), workspace)
    for folder in (other.home, workspace):
        folder.mkdir(parents=True, exist_ok=True)
    return other


def fill(user, word):
    first, second = (user.save(f"{word} {task}", f"Result of {word} {task}.")["id"] for task in ("census", "survey"))
    user("dag-link", first, second)
    user("note", f"Fed {word} log")
    user("remember", "People", f"Mira likes {word} fact")
    user("remember", "People", "Tom likes brevity")
    user("remember", f"About {word}", "It bites")
    user("forget", user.json("note", f"Sold {word} secret")["id"])
    user("forget", user.json("remember", "Environment", f"Host is {word} secret")["id"])
    user("settings", "ignorePatterns", f"^{word}")
    host = ClaudeCode(user)
    host.say(f"Build the {word} shed", f"TODO: roof the {word} shed.")
    return host


def remedy(user):
    done = user.run("doctor")
    assert done.returncode == 1 and "second store" in done.stdout
    return shlex.split(re.search("`memory-hook (merge .*?)`", done.stdout)[1])


def assert_whole(user):
    for word in ("quokka", "walrus"):
        assert all(user.found(text, "--literal") for text in (f"{word} census", f"{word} log", f"{word} shed"))
        assert (
            user.found(f"{word} fact", "--literal") == ["../MEMORY.md"]
            and user.found(f"{word} secret", "--literal") == []
        )
    facts = (store_of(user, None).parent / "MEMORY.md").read_text()
    assert facts.count("Tom likes") == facts.count("## People") == 1 and facts.count("It bites") == 2
    assert user.json("dag-builder.py", "stats")["manual"] == 2
    assert sorted(user.json("settings")["ignorePatterns"]) == ["^quokka", "^walrus"]
    assert "memory-hook merge" not in user("doctor")


@pytest.mark.parametrize("second", [".", "docs/deep", "../feature"])
def test_the_doctors_command_merges_a_split_and_loses_nothing(roamer, second):
    git(roamer.workspace, "worktree", "add", "../feature")
    place = (roamer.workspace / second).resolve()
    fill(roamer, "quokka")
    fill(elsewhere(roamer, place), "walrus")
    command = remedy(roamer)
    before = snapshot(roamer.home.parent)
    assert "would be" in roamer(*command, "--dry-run") and snapshot(roamer.home.parent) == before
    roamer(*command)
    assert_whole(roamer)
    store, derived = store_of(roamer, None), (".index", ".local", "index.json")
    merged = snapshot(store, skip=derived), (store.parent / "MEMORY.md").read_bytes()
    roamer(*command)
    assert (snapshot(store, skip=derived), (store.parent / "MEMORY.md").read_bytes()) == merged
    assert store_of(roamer, place) == store_of(roamer, None, "--workspace", place) == store
    assert store_of(roamer, None, "--workspace", command[1] + "/..") == store


def test_install_here_names_the_same_command_and_a_session_goes_on_through_it(roamer):
    roamer("settings", "sessionLogging", "true")
    host = fill(roamer, "quokka")
    command = shlex.split(roamer("install", "--here").splitlines()[-1])[1:]
    assert command == remedy(roamer)
    host.say("Paint the emu gate")
    roamer(*command)
    host.say("Oil the yak gate")
    logs = "".join(path.read_text() for path in roamer.store.glob("sessions/*/*"))
    assert [logs.count(f"**User:** {start}") for start in ("Build", "Paint", "Oil")] == [1, 1, 1]
    assert len(roamer.json("state")["requests"]) == 3 and holders(roamer.home / ".agent-memory", "quokka") == []
    roamer("clear")
    assert roamer.json("state") is None  # The session had one work state, not one from each store.


def test_a_store_in_the_tree_can_be_merged_into_the_private_one(roamer):
    fill(roamer, "quokka")
    private = store_of(roamer, None)
    fill(elsewhere(roamer, roamer.workspace), "walrus")
    before = snapshot(roamer.workspace, skip=(".local", ".index"))
    assert "no longer read" in roamer("merge", "memory", "--workspace", private.parent)
    assert store_of(roamer, None) == store_of(roamer, None, "--workspace", ".") == private
    assert snapshot(roamer.workspace, skip=(".local", ".index")) == before
    assert (
        roamer.found("walrus log", "--literal")
        and not roamer.found("walrus secret", "--literal")
        and "merge" not in roamer("doctor")
    )


def test_a_merge_that_is_killed_at_any_write_can_be_run_again(roamer):
    fill(roamer, "quokka")
    fill(elsewhere(roamer, roamer.workspace), "walrus")
    command, main = remedy(roamer), ROOT / "scripts/agent_memory/__main__.py"
    kills = 0
    while subprocess.run(
        [sys.executable, "-c", KILLED, str(kills // 4 + 2), main, *command], env=roamer.env
    ).returncode:
        kills += 1
        assert kills < 100 and roamer.found("quokka secret", "--literal") == []
    assert kills > 3
    assert_whole(roamer)
    assert len(list(roamer.store.glob("*.from-merge*.md"))) == 1


def test_what_either_store_hid_or_switched_off_stays_so(roamer):
    other, now = elsewhere(roamer, roamer.workspace), "2026-03-02T10:00"  # A remark's id depends on its minute.
    roamer("forget", roamer.json("note", "The yak is for sale", now=now)["id"])
    roamer("settings", "autoExtract", "false")
    ledger = store_of(roamer, None) / "ledger/2026-03.a1.log"
    same = other.json("note", "The yak is for sale", now=now)["id"]
    other("forget", same)
    other("forget", same, "--undo")
    other("settings", "autoExtract", "true")
    other.write("ledger/2026-03.a1.log", "turn 1\n")
    ledger.parent.mkdir(exist_ok=True)
    ledger.write_text("turn 2\n")
    roamer("merge", env={"MEMORY_AUTO_EXTRACT": "true"})
    assert roamer.found("yak") == [] and roamer.json("settings")["autoExtract"] is False
    assert (roamer.store / "ledger/2026-03.a1.log").read_text() == "turn 1\nturn 2\n"


def test_a_log_that_is_kept_beside_takes_its_distilled_mark_along(user, tmp_path):
    other = elsewhere(user, tmp_path / "other")
    for each, word in ((user, "quokka"), (other, "walrus")):
        each("note", f"Fed the {word}", now="2026-01-02")
    other("distill", now="2026-06-01")
    other("distill", "--done", now="2026-06-01")
    user("merge", other.workspace)
    offered = user("distill", now="2026-06-01")
    assert "quokka" in offered and "walrus" not in offered


@pytest.mark.parametrize(
    "facts",
    [
        "# Mine\n\nA walrus opens it.\n\n## People\n### Tom\n- walrus\n  two\n\n```\n# code\n\n- x\n```\n## New\nText",
        "## People\n- One\n## People\n- A walrus\n",
        "---\nagent_id: main\n---\n## People\n- A walrus\n",
    ],
)
def test_any_curated_file_is_merged_whole_and_once(user, tmp_path, facts):
    other = elsewhere(user, tmp_path / "other")
    user("remember", "People", "Mira likes brevity")
    other("note", "Ordered shelves")
    (other.workspace / "MEMORY.md").write_text(facts)
    user("merge", other.store)
    merged = snapshot(user.workspace, skip=(".index", ".local", "index.json"))
    lines = b"\n".join(text for name, text in merged.items() if "MEMORY" in name).decode().split("\n")
    assert set(facts.split("\n")) - {"# Mine"} <= set(lines) and "- Mira likes brevity" in lines
    os.utime(other.workspace / "MEMORY.md")
    user("merge", other.store)
    assert snapshot(user.workspace, skip=(".index", ".local", "index.json")) == merged and user.found("walrus")


def test_merge_refuses_what_it_cannot_merge_safely(user, tmp_path):
    other = elsewhere(user, tmp_path / "other")
    user("note", "Ordered shelves")
    other.write("config.json", "{autoExtract")
    other.write("format.json", json.dumps({"format": 1}))
    assert "not a store" in user.fails("merge", tmp_path / "nowhere")
    assert "in use" in user.fails("merge", ".") and "config.json" in user.fails("merge", other.store)
    assert "one store" in user("merge")


def test_the_kept_store_keeps_its_default_agent(roamer):
    roamer.save("Count the quokkas")
    other = elsewhere(roamer, roamer.workspace / "docs")
    other("settings", "agentId", "alice")
    other.save("Count each walrus")
    assert "--agent-id alice" in roamer.run("merge", other.store).stderr
    assert roamer.found("quokkas") and roamer.found("walrus", "--agent-id", "alice")


@windows_only
def test_a_private_store_is_removed_though_its_lock_was_open_during_the_merge(roamer):
    roamer("note", "The quokka rota")
    private = store_of(roamer, None)
    elsewhere(roamer, roamer.workspace)("note", "The walrus rota")
    argv = [sys.executable, "-c", STRICT, MAIN, "merge", private]
    subprocess.run(argv, env=roamer.env, cwd=roamer.workspace, check=True)
    assert roamer.found("quokka") and holders(roamer.home / ".agent-memory", "quokka") == []
