"""With `active` false, the hooks do nothing."""

import pytest

import past
from conftest import holders, repository, snapshot
from replay import ClaudeCode, Codex, Gemini, OpenClaw, session_logs


@pytest.mark.parametrize("host", [ClaudeCode, Codex, Gemini, OpenClaw])
def test_the_hooks_say_nothing_and_write_only_hashes(user, host):
    user("remember", "Environment", "The walrus proxy listens on port 8443")
    user("settings", "active", "false")
    before = snapshot(user.workspace, skip=()), snapshot(user.home / ".agent-memory")
    session = host(user)
    assert not (getattr(session, "opening", "") or session.say("Which port has the walrus proxy?") or session.reset())
    assert (snapshot(user.workspace, skip=()), snapshot(user.home / ".agent-memory", skip=("left-out.log",))) == before
    assert holders(user.home / ".agent-memory", "proxy") == []
    assert user.found("walrus")


@pytest.mark.parametrize("host", [ClaudeCode, Gemini, OpenClaw])
def test_what_a_session_said_meanwhile_is_not_captured_afterwards(user, host):
    session = host(user)
    session.say("Rewrite the walrus exporter")
    user("settings", "active", "false")
    session.say("Draft the okapi resignation letter")
    user("settings", "active", "true")
    session.say("Rewrite the heron importer")
    assert session_logs(user).count("**User:**") == 2 and not holders(user.store, "okapi")


@pytest.mark.parametrize("host", [Codex, OpenClaw])
def test_nor_what_a_session_said_that_began_meanwhile(user, host):
    user("settings", "active", "false")
    assert "active is false" in user.run("doctor").stdout
    session = host(user)
    session.say("Draft the okapi resignation letter")
    user("settings", "active", "true")
    session.say("Rewrite the heron importer")
    session.say("Rewrite the walrus exporter")
    assert session_logs(user).count("**User:**") == 2 and not holders(user.store, "okapi")


def test_after_opting_in_the_past_of_a_resumed_session_can_still_be_imported(user):
    session = past.ClaudeCode(user).said("Rewrite the walrus exporter")
    user("settings", "active", "true")
    session.send("SessionStart", source="resume")
    session.say("Rewrite the heron importer")
    assert not user.found("walrus") and user.json("import")["turns"] == 1 and user.found("walrus")


def test_globally_off_and_on_in_one_project_is_opt_in(roamer, tmp_path):
    roamer("settings", "active", "false", "--global")
    roamer("settings", "active", "true")
    ClaudeCode(roamer).say("Rewrite the walrus exporter")
    ClaudeCode(roamer, repository(tmp_path / "other")).say("Draft the okapi resignation letter")
    assert roamer.found("walrus") and len(list((roamer.home / ".agent-memory/projects").iterdir())) == 1
