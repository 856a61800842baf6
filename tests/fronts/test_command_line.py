import json
import subprocess

import pytest

from agent_memory.fronts.command_table import COMMANDS
from conftest import HOOK, ROOT, posix_only

SCRIPTS = sorted(path.name for path in (ROOT / "scripts").glob("*.*"))


@pytest.mark.parametrize("name", [*COMMANDS, *SCRIPTS])
def test_every_help_has_an_example(user, name):
    assert "\nExample: " in user(name, "--help")


@pytest.mark.parametrize(
    "words",
    [["frobnicate"], ["search"], ["search", "x", "--top", "many"], ["search", "x", "--bogus"], ["show", "a", "b"]],
)
def test_a_usage_error_exits_2_and_points_to_the_help(user, words):
    assert "help" in user.fails(*words, code=2)


@posix_only("symbolic links")
@pytest.mark.parametrize("target", [HOOK, ROOT / "memory-hook.sh", *(ROOT / "scripts" / name for name in SCRIPTS)])
def test_every_entry_point_runs_through_a_symlink(user, target):
    link = user.workspace / "link"
    link.symlink_to(target)
    argv = [user.env["MEMORY_PYTHON"]] * (target.suffix == ".py") + [str(link), "--help"]
    assert b"Usage" in subprocess.check_output(argv, env=user.env, cwd="/")


@pytest.mark.parametrize("words", [["bm25_search.py", "--search"], ["memory-indexer.py", "search"]])
def test_the_search_scripts_keep_their_flags_and_fields(user, words):
    for number in range(4):
        user.save(f"Docker cache {number}")
    user.save("Docker cache, shared", "", "--shared", "--agent-id", "ops")
    hits = json.loads(user(*words, "docker", "cache", "--json"))
    assert len(hits) == 3 and set(hits[0]) >= set("id file summary bm25 combined weight shared tags".split())
    assert len(json.loads(user(*words, "docker", "--top", 9, "--no-shared", "--json"))) == 4
    assert len(json.loads(user(*words, "docker", "--agent-id", "ops", "--json"))) == 1


def test_wal_snapshot_builds_and_reports(user):
    user.save("Docker cache")
    assert "last_build: never" in user("wal-snapshot.sh", "status")
    user("wal-snapshot.sh", "index-only")
    assert (user.store / "index.json").exists() and not (user.store / "summaries").exists()
    user("wal-snapshot.sh", now="2030-01-01")
    assert (user.store / "summaries").exists() and "last_build: 2030" in user("wal-snapshot.sh", "status")


def test_the_mode_variable_overrides_the_first_argument(user):
    user("ignored", "Docker cache", env={"MEMORY_HOOK_MODE": "after-task"})
    assert user.found("docker")
