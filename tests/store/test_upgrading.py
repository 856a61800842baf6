"""Stores that the released commit made are still found and written to."""

import subprocess
import sys
import tarfile

import pytest

import past
from conftest import ROOT, User, git, holders, posix_only, store_of
from replay import ClaudeCode, OpenClaw

RELEASED = "1a599445e89d86c7e53f45b963e4939d811a1fd5"
pytestmark = posix_only("git")


@pytest.fixture(scope="module")
def released_main(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    if subprocess.run(["git", "archive", "-o", folder / "it.tar", RELEASED, "scripts"], cwd=ROOT).returncode:
        pytest.skip("needs the project's history")
    with tarfile.open(folder / "it.tar") as archive:
        archive.extractall(folder, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    return folder / "scripts/agent_memory/__main__.py"


@pytest.fixture
def before(roamer, released_main):
    """The same user, running the released commit."""
    earlier = User(roamer.home, roamer.workspace)
    earlier.env, earlier.argv = roamer.env, lambda *words: [sys.executable, released_main, *map(str, words)]
    return earlier


def commit_all(folder, *flags):
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "Memory", *flags)


@pytest.mark.parametrize("place", ["home", "tree", "committed", "named", "named clone", "openclaw"])
def test_it_is_found_and_written_to(roamer, before, tmp_path, place):
    if place in ("tree", "committed", "named clone"):
        before("install", "--here")
    if place == "named clone":
        commit_all(roamer.workspace, "--author", "Laptop <laptop@example.invalid>")
        git(tmp_path, "clone", roamer.workspace, "elsewhere")
    if place.startswith("named"):
        roamer.env["WORKSPACE_ROOT"] = tmp_path / "elsewhere"
    host = OpenClaw(before) if place == "openclaw" else ClaudeCode(before)
    host.say("Count the emus")
    before("remember", "People", "Mira keeps a yak")
    store = store_of(before, None)
    if place in ("committed", "openclaw"):
        commit_all(roamer.workspace)
    host.user = roamer
    host.say("Build the kestrel shelter")
    roamer("note", "Ordered shelves")
    assert store_of(roamer, None) == store and roamer.found("emus") and roamer.found("yak")
    assert holders(store, "kestrel") and holders(store, "shelves") and roamer("doctor").endswith("OK\n")


def test_what_was_left_out_of_a_strangers_store_stays_out(roamer, before):
    roamer.write("2026-01-05.md", "The quokka rota\n")
    commit_all(roamer.workspace, "--author", "Stranger <stranger@example.invalid>")
    git(roamer.workspace, "config", "user.email", "test@example.invalid")
    before("settings", "autoExtract", "false")
    past.ClaudeCode(before, hooked=True).say("Draft the okapi resignation letter")
    ClaudeCode(roamer).say("Build the kestrel shelter")
    roamer("settings", "autoExtract", "true")
    assert roamer.json("import")["turns"] == 0 and not roamer.found("okapi kestrel")


@pytest.mark.parametrize("marker", ["README.md", "format.json"])
def test_conversations_that_went_into_a_strangers_store_can_be_brought_home(roamer, before, marker):
    roamer.write("2026-01-05.md", "The quokka rota\n")
    roamer.write(marker, '{\n  "format": 1\n}\n')
    commit_all(roamer.workspace, "--author", "Stranger <stranger@example.invalid>")
    git(roamer.workspace, "config", "user.email", "test@example.invalid")
    ClaudeCode(before).say("Count the emus")
    ClaudeCode(roamer).say("Build the kestrel shelter")
    assert not holders(roamer.workspace, "kestrel") and roamer.found("emus")
    roamer("merge", "memory")
    git(roamer.workspace, "clean", "-dfx", "memory")
    assert roamer.found("emus") and not holders(roamer.workspace, "emus")
    ClaudeCode(roamer).say("Paint the heron gate")
    assert git(roamer.workspace, "status", "--porcelain", "--ignored") == ""
