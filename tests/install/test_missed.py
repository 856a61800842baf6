"""`doctor` compares each host's own history with what the hooks saw."""

import json
import os
import time
from datetime import datetime, timedelta, timezone

import pytest

import more_hosts
import past
import replay
from conftest import repository

TASK = "Migrate the quokka billing tables to the new schema."
in_each = pytest.mark.parametrize("kind", [*past.CODING, *more_hosts.ALL])


def ago(minutes):
    return (datetime.now(timezone.utc) - timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M:%S")


def install(user, host, minutes=120):
    user("install", host, now=ago(minutes))
    if host == "codex":
        with open(user.home / ".codex/config.toml", "a") as config:
            config.write('[hooks.state."hooks.json:user_prompt_submit:0:0"]\n')  # They are trusted.


def findings(user, host, level="WARNING", *flags):
    found = json.loads(user.run("doctor", "--json", *flags).stdout)["findings"]
    return [f"{each['message']} {each['remedy']}" for each in found if (each["check"], each["level"]) == (host, level)]


def hooks_last_ran(user, minutes):
    for path in (user.home / ".agent-memory/pins").iterdir():
        os.utime(path, (time.time() - 60 * minutes,) * 2)


@in_each
def test_a_session_that_no_hook_ran_for_is_a_warning_until_they_run_there_again(roamer, kind):
    install(roamer, kind.name)
    kind(roamer, at=ago(200)).said("Renew the wombat certificate before March.")
    kind(roamer, at=ago(100), hooked=True).say("Rotate the heron keys.")
    hooks_last_ran(roamer, 99)
    assert findings(roamer, kind.name) == []

    kind(roamer, at=ago(30)).said(TASK)
    [warning] = findings(roamer, kind.name)
    assert "no hook ran for 1 session(s)" in warning and roamer.workspace.name in warning and "look for" in warning
    assert roamer.run("doctor").returncode == 1 and findings(roamer, kind.name, "OK") == []

    kind(roamer, at=ago(10), hooked=True).say("Rotate the ibis keys.")
    assert findings(roamer, kind.name) == [] and "missed 1 session(s)" in findings(roamer, kind.name, "INFO")[0]
    roamer("import")
    assert findings(roamer, kind.name, "INFO") == [] and roamer.found("quokka")


def test_hooks_that_run_in_another_folder_do_not_hide_it_and_nor_does_an_import(roamer):
    install(roamer, "gemini")
    untrusted = repository(roamer.home / "untrusted")
    past.Gemini(roamer, untrusted, at=ago(30)).said(TASK)
    past.Gemini(roamer, at=ago(10), hooked=True).say("Rotate the ibis keys.")
    roamer("import", "--all-projects")
    [warning] = findings(roamer, "gemini")
    assert str(untrusted) in warning and "not trusted" in warning


def test_nor_does_a_session_that_had_its_hooks_from_before(roamer):
    install(roamer, "claude-code")
    still_open = past.ClaudeCode(roamer, at=ago(100), hooked=True)
    still_open.say("Rotate the heron keys.")
    past.ClaudeCode(roamer, at=ago(30)).said(TASK)
    still_open.send("SessionEnd")
    assert "no hook ran for 1 session(s)" in findings(roamer, "claude-code")[0]


def test_fix_clears_it_until_the_next_one(roamer):
    install(roamer, "codex")
    past.Codex(roamer, at=ago(30)).said(TASK)
    assert "import codex --all-projects" in roamer.json("doctor", "--fix")["fixed"][-1]
    assert findings(roamer, "codex") == []
    past.Codex(roamer, at=ago(5)).said(TASK)
    assert "no hook ran for 1 session(s)" in findings(roamer, "codex")[0]


def test_install_invites_to_import_only_what_the_hooks_have_not_captured(roamer):
    def waiting():
        return roamer.json("install", "claude-code")["past_sessions"]

    install(roamer, "claude-code")
    host = past.ClaudeCode(roamer, at=ago(100), hooked=True)
    host.say(TASK)
    assert waiting() == {"found": 0, "here": 0}
    past.ClaudeCode(roamer, at=ago(30)).said("Rotate the heron keys.")
    roamer.run("doctor", "--fix")
    assert waiting() == {"found": 1, "here": 1}
    hooks_last_ran(roamer, 99)
    host.said("Now the refunds.", at=ago(20))
    assert waiting() == {"found": 2, "here": 2} and roamer.json("import")["sessions"] == 2


def test_a_session_whose_hooks_stop_is_noticed(roamer):
    install(roamer, "claude-code")
    host = past.ClaudeCode(roamer, at=ago(100), hooked=True)
    host.say(TASK)
    hooks_last_ran(roamer, 99)
    assert findings(roamer, "claude-code") == []
    host.said("Now the refunds.", at=ago(20))
    assert "no hook ran for 1 session(s)" in findings(roamer, "claude-code")[0]


def test_openclaws_one_lasting_session_is_noticed(user, monkeypatch):
    install(user, "openclaw")
    monkeypatch.setattr(past, "MARCH", f"{ago(30)[:-2]}00")
    past.openclaw_session(user, "agent:main:cron:nightly", ("Sweep the logs for errors.", "Swept."))
    assert findings(user, "openclaw") == []
    past.openclaw_session(user, "agent:main:main", (TASK, "Done."))
    assert "gateway" in findings(user, "openclaw")[0]
    replay.OpenClaw(user).say("Rotate the ibis keys.")
    assert findings(user, "openclaw") == []


@pytest.mark.parametrize("setting", [("active", "false"), ("autoExtract", "false"), ("ignorePatterns", '["quokka"]')])
def test_what_the_user_chose_not_to_keep_does_not_count(roamer, setting):
    install(roamer, "claude-code")
    private = repository(roamer.home / "private")
    roamer("settings", *setting, cwd=private)
    past.ClaudeCode(roamer, private, at=ago(30)).said(TASK)
    assert findings(roamer, "claude-code") == []


def test_nor_does_a_session_that_ran_while_memory_was_off(roamer):
    install(roamer, "claude-code")
    roamer("settings", "active", "false")
    past.ClaudeCode(roamer, at=ago(30), hooked=True).say(TASK)
    roamer("settings", "active", "true")
    assert findings(roamer, "claude-code") == findings(roamer, "claude-code", "INFO") == []


def test_nor_do_sessions_that_need_no_hook(roamer):
    past.ClaudeCode(roamer, at=ago(130)).said("Install agent-memory.").said("Run its doctor.", at=ago(30))
    past.ClaudeCode(roamer, at=ago(30)).said("/model opus", "")
    past.ClaudeCode(roamer, at=ago(30), isSidechain=True).said("Count the marmot files.")
    past.Codex(roamer, at=ago(30)).said(TASK)
    install(roamer, "claude-code")
    assert findings(roamer, "claude-code") == findings(roamer, "codex") == []


def test_an_install_that_changes_nothing_does_not_clear_it(roamer):
    install(roamer, "codex")
    past.Codex(roamer, at=ago(30)).said(TASK)
    roamer("install", "codex")
    assert any("no hook ran" in warning for warning in findings(roamer, "codex"))


def test_new_history_in_an_unknown_layout_is_a_warning(roamer):
    install(roamer, "claude-code")
    path = past.ClaudeCode(roamer).transcript
    path.write_text(json.dumps({"speaker": "person", "body": TASK}) + "\n")
    [warning] = findings(roamer, "claude-code")
    assert "unknown layout" in warning and str(path) in warning
    os.utime(path, (time.time() - 86_400,) * 2)
    assert findings(roamer, "claude-code") == []


def test_fix_clears_that_too(roamer):
    install(roamer, "claude-code")
    past.ClaudeCode(roamer).transcript.write_text(json.dumps({"speaker": "person", "body": TASK}))
    assert roamer.json("doctor", "--fix")["status"] == "OK" and roamer.json("import")["skipped"] == 1


def test_opencodes_unused_fork_and_a_shell_command_are_no_missed_sessions(roamer):
    install(roamer, "opencode")
    more_hosts.OpenCode2(roamer, at=ago(10)).said(TASK, at=ago(30))
    more_hosts.OpenCode2(roamer, at=ago(10)).append(("shell", {"command": "echo only the shell"}))
    assert findings(roamer, "opencode") == []
