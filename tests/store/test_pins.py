"""A session stays with the store that it began in."""

import os
import shutil

import pytest

from conftest import git, holders, repository, store_of
from replay import ClaudeCode, Codex, Gemini


@pytest.fixture
def library(roamer):
    """A repository inside the project, with a branch and a store of its own."""
    folder = repository(roamer.workspace / "vendor/lib")
    git(folder, "checkout", "-b", "upstream")
    roamer("install", "--here", cwd=folder)
    return folder


@pytest.mark.parametrize("make_host", [ClaudeCode, Codex, Gemini])
def test_a_cd_moves_neither_the_session_nor_the_one_after_it(roamer, library, make_host):
    host = make_host(roamer)
    host.say("Design the quokka scheme")
    host.cwd = library
    host.say("Fix the walrus bug", "TODO: test the walrus fix.")
    host.compact()
    host.start("resume")
    assert "walrus" in host.reset()
    host.say("Count the kestrels")
    for word in ("quokka", "walrus", "kestrels"):
        assert roamer.found(word) and holders(library, word) == []
    assert holders(store_of(roamer, None), "upstream") == []


def test_a_subagent_and_the_agents_commands_reach_the_sessions_store(roamer, library):
    host = ClaudeCode(roamer)
    host.say("Design the quokka scheme")
    host.cwd = library
    agent = {"agent_id": "a1", "agent_type": "Explore"}
    assert "quokka" in host.send("SubagentStart", **agent)
    host.send("SubagentStop", last_assistant_message="The walrus parser is at fault.", **agent)
    roamer("note", "The kestrel rota", cwd=library, env={"CLAUDE_CODE_SESSION_ID": host.id})
    for word in ("walrus", "kestrel"):
        assert roamer.found(word) and holders(library, word) == []
    assert store_of(roamer, library, env={"CLAUDE_CODE_SESSION_ID": "unknown"}) == library / "memory"
    assert store_of(roamer, library, env={"CODEX_THREAD_ID": Codex(roamer).id}) == store_of(roamer, None)


def test_a_session_without_a_pin_goes_by_the_hosts_project_folder(roamer, library):
    host = ClaudeCode(roamer)
    shutil.rmtree(roamer.home / ".agent-memory/pins")
    host.cwd, roamer.env["CLAUDE_PROJECT_DIR"] = library, roamer.workspace
    host.say("Fix the walrus bug")
    assert roamer.found("walrus") and holders(library, "walrus") == []


def test_a_session_may_move_to_another_worktree_of_its_repository(roamer, tmp_path):
    git(roamer.workspace, "worktree", "add", tmp_path / "feature")
    host = ClaudeCode(roamer)
    host.cwd = tmp_path / "feature"
    host.say("Fix the walrus bug", "TODO: test it.")
    assert "walrus" in roamer.json("state", cwd=host.cwd)["objective"]


def test_a_session_keeps_its_store_when_its_worktree_is_removed(roamer, tmp_path):
    git(roamer.workspace, "worktree", "add", tmp_path / "feature")
    host = ClaudeCode(roamer, tmp_path / "feature")
    host.say("Design the quokka scheme")
    git(roamer.workspace, "worktree", "remove", "--force", host.cwd)
    host.cwd = tmp_path
    host.say("Fix the walrus bug")
    assert roamer.found("walrus") and len(list(roamer.home.glob(".agent-memory/projects/*"))) == 1


def test_a_stale_or_damaged_pin_does_no_harm(roamer, tmp_path):
    roamer("install", "--here")
    host = ClaudeCode(roamer)
    host.cwd = roamer.workspace.rename(tmp_path / "moved")
    roamer("install", "--here", cwd=repository(roamer.workspace))
    host.say("Fix the walrus bug")
    for pin in roamer.home.glob(".agent-memory/pins/*"):
        pin.write_text("{")
    host.say("Count the kestrels")
    for word in ("walrus", "kestrels"):
        assert roamer.found(word, cwd=host.cwd) and holders(roamer.workspace, word) == []


def test_old_pins_are_pruned(roamer):
    ClaudeCode(roamer)
    folder = roamer.home / ".agent-memory/pins"
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    ClaudeCode(roamer)
    assert len({path.stem for path in folder.glob("[!.]*")}) == 1


def test_a_copy_of_the_home_folder_uses_its_own_store(roamer, tmp_path):
    host = ClaudeCode(roamer)
    host.say("Design the quokka scheme")
    copy = shutil.copytree(roamer.home, tmp_path / "restored")
    roamer.env["HOME"] = str(copy)
    host.say("Count the kestrels")
    assert holders(copy, "kestrels") and holders(roamer.home / ".agent-memory", "kestrels") == []
