"""Stores that the released commit made are still found and written to."""

import pytest

import past
from conftest import git, holders, posix_only, store_of
from replay import ClaudeCode, OpenClaw

pytestmark = posix_only("git")


@pytest.fixture
def before(roamer, released):
    """The same user, running the released commit."""
    return released(roamer)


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
