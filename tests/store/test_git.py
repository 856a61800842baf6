"""Git's layouts, and a store that is committed."""

import pytest

from conftest import git, holders, posix_only, repository, store_of
from replay import ClaudeCode, OpenClaw


@pytest.mark.parametrize(("change", "branch"), [("gc", "topic"), ("checkout --detach", "")])
def test_the_branch_and_the_commit_are_known_however_git_keeps_them(roamer, change, branch):
    git(roamer.workspace, "checkout", "-b", "topic")
    git(roamer.workspace, *change.split())
    state = roamer.json("checkpoint", "--objective", "Move the ledger")
    assert (state["branch"], state["head"]) == (branch, git(roamer.workspace, "rev-parse", "HEAD")[:12])


def test_a_repository_that_git_refuses_keeps_its_branch_and_has_not_moved_on(roamer):
    git(roamer.workspace, "checkout", "-b", "topic")
    roamer("checkpoint", "--objective", "Move the ledger")
    git(roamer.workspace, "gc")
    git(roamer.workspace, "config", "core.repositoryformatversion", "99")
    told = roamer("before-task", "ledger")
    assert "Move the ledger" in told and "moved on" not in told
    assert roamer.json("checkpoint", "--objective", "Move the till")["branch"] == "topic"


@posix_only("a script in git's place")
def test_a_prompt_starts_no_git(roamer, tmp_path):
    roamer.save("Feed the quokka", "The quokka rota is pinned in the wombat shed.")
    host = ClaudeCode(roamer)
    git(roamer.workspace, "gc")
    (spy := tmp_path / "git").write_text(f"#!/bin/sh\ntouch '{tmp_path}/started'\n")
    spy.chmod(0o700)
    roamer.env["PATH"] = f"{tmp_path}:{roamer.env['PATH']}"
    question = "Where in the wombat shed is the quokka rota?"
    assert "pinned" in roamer("before-task", question) and "pinned" in str(
        host.send("UserPromptSubmit", prompt=question)
    )
    assert not (tmp_path / "started").exists()


def submodule(source, top):
    git(repository(top), "-c", "protocol.file.allow=always", "submodule", "add", source, "lib")
    return top / "lib"


def separate(source, top):
    git(source, "clone", f"--separate-git-dir={top}.git", source, top)
    return top


def dot_bare(source, top):
    git(source, "clone", "--bare", source, top / ".bare")
    (top / ".git").write_text("gitdir: ./.bare\n")
    git(top, "worktree", "add", "main")
    return top / "main"


def bare(source, top):
    git(source, "clone", "--bare", source, f"{top}.git")
    git(f"{top}.git", "worktree", "add", top, "main")
    return top


@pytest.mark.parametrize(("worktree_first", "here"), [(False, True), (True, False), (True, True)])
@pytest.mark.parametrize("layout", [submodule, separate, dot_bare, bare])
def test_all_worktrees_share_one_store_in_any_layout(roamer, tmp_path, layout, worktree_first, here):
    places = [layout(roamer.workspace, tmp_path / "app"), tmp_path / "feature"]
    git(places[0], "worktree", "add", places[1])
    first = places[worktree_first]
    if here:
        roamer("install", "--here", cwd=first)
    roamer("checkpoint", "--objective", "Move the ledger", cwd=first)
    store = store_of(roamer, first)
    assert not any(part.endswith((".git", ".bare")) for part in store.parts) and (roamer.home in store.parents) != here
    state = roamer.json("state", cwd=first)
    assert state["head"] == git(first, "rev-parse", "HEAD")[:12]
    assert state["branch"] == git(first, "branch", "--show-current").strip()
    for place in (*places, places[0]):
        assert store_of(roamer, place) == store_of(roamer, None, "--workspace", place) == store
        assert "merge" not in roamer("doctor", cwd=place)
        if here:
            assert roamer.json("install", "--here", cwd=place)["store"] == str(store)


def commit_all(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Memory")


@pytest.mark.parametrize("make_host", [ClaudeCode, OpenClaw])
def test_turns_on_a_branch_older_than_the_store_do_not_block_the_way_back(roamer, make_host):
    git(roamer.workspace, "branch", "old")
    roamer("install", "--here")
    host = make_host(roamer)
    host.say("Plan the emu shelter", "TODO: roof it.")
    host.reset()
    for word in ("quokka", "walrus"):
        host.say("Build the kestrel shelter", "TODO: roof it.")
        commit_all(roamer.workspace)
        git(roamer.workspace, "checkout", "old")
        assert store_of(roamer, None) == roamer.store
        host.say(f"Fix the {word} gate", "TODO: oil it.")
        ClaudeCode(roamer).say("Count the yaks", "TODO: weigh them.")
        git(roamer.workspace, "checkout", "main")
        assert roamer.found(word) and roamer.found("kestrel")


def test_saves_on_a_branch_older_than_the_store_do_not_block_it_either(roamer):
    def save(word):
        roamer("note", f"Fed the {word}")
        roamer("remember", "People", f"Mira keeps a {word}")
        roamer.save(f"Weigh the {word}")

    git(roamer.workspace, "branch", "old")
    roamer("install", "--here")
    save("kestrel")
    for word in ("quokka", "walrus"):
        commit_all(roamer.workspace)
        git(roamer.workspace, "checkout", "old")
        save(word)
        git(roamer.workspace, "checkout", "main")
        assert all(roamer.found(f"{start} {word}", "--literal") for start in ("Fed the", "keeps a", "Weigh the"))


def test_what_was_switched_off_stays_off_on_a_branch_older_than_the_store(roamer):
    git(roamer.workspace, "branch", "old")
    roamer("install", "--here")
    roamer("settings", "autoExtract", "false")
    commit_all(roamer.workspace)
    git(roamer.workspace, "checkout", "old")
    ClaudeCode(roamer).say("Fix the walrus gate")
    assert "this branch" in roamer.run("settings", "topN", "3").stderr
    git(roamer.workspace, "checkout", "main")
    assert holders(roamer.workspace, "walrus") == []
    git(roamer.workspace, "checkout", "old")
    roamer("install", "--here")
    assert roamer.json("settings")["autoExtract"] is False


def test_gits_copy_of_the_store_in_a_worktree_is_not_a_second_one(roamer, tmp_path):
    roamer("install", "--here")
    commit_all(roamer.workspace)
    git(roamer.workspace, "worktree", "add", tmp_path / "feature")
    roamer("note", "The quokka rota", "--workspace", tmp_path / "feature")
    assert roamer.found("quokka") and roamer("doctor", cwd=tmp_path / "feature").endswith("OK\n")
