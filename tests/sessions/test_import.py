"""What `import` logs, and that it logs each turn once."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time

import pytest

from conftest import User, holders, posix_only, snapshot
from past import CODING, ClaudeCode, Codex
from replay import COMMIT, EDIT, session_logs, todos, workflow_items

ASKED, ANSWER = "Why do the walrus invoices drift by a cent?", "We decided to keep amounts as integer cents."
LATER, SECRET = "Move the heron proxy to port 8443", "The annex door opens with quokka7731 on weekdays."
NOTHING = {"sessions": 0, "turns": 0, "skipped": 0}
every_host = pytest.mark.parametrize("host", CODING, ids=lambda host: host.name)


def requests(user):
    return re.findall(r"\*\*User:\*\* (.*)", session_logs(user))


def touch(session):
    """So that its transcript is read again."""
    session.append({"type": "system"})


@every_host
def test_a_past_session_is_found_under_its_own_days(user, host):
    session = host(user).said(ASKED, ANSWER, [EDIT, COMMIT]).said(LATER, at="2026-03-05T23:30:00")
    before = snapshot(session.transcript.parents[2])
    assert user.json("import", env={"TZ": "JST-9"}) == {"sessions": 1, "turns": 2, "skipped": 0}
    assert [user.json("search", word)[0]["date"] for word in ("walrus", "heron")] == ["2026-03-02", "2026-03-06"]
    assert "### 18:15" in session_logs(user) and "edited src/pay.py" in session_logs(user)
    assert workflow_items(user, "decisions") == [ANSWER]
    assert "Round half up" in user("summary", "2026-03-02")
    assert snapshot(session.transcript.parents[2]) == before


@every_host
def test_it_writes_what_the_hooks_would_have(user, host, tmp_path):
    session = host(user, hooked=True)
    session.say(ASKED, f"{ANSWER} Use API_KEY=zq81Lm4Pw09Xc7Rt55 <private>my salary</private>", [EDIT, COMMIT])
    session.say("thanks")
    session.say("continue", "Next steps:\n- Backfill March", [todos(Wire_refunds="pending")])
    session.say(LATER, "Moved.", [todos(Wire_refunds="completed")])
    shutil.rmtree(user.home / ".agent-memory/pins")
    other = User(user.home, tmp_path / "other")
    other.workspace.mkdir()
    other("import", "--from", session.transcript)
    said, imported = (re.sub(r"(?m)^(?:machine: |<!--).*", "", session_logs(each)) for each in (user, other))
    assert said == imported and "[redacted]" in session_logs(other)
    assert not holders(other.store, "zq81") and not holders(other.store, "salary")
    for part in ("outcomes", "decisions", "pending"):
        assert workflow_items(other, part) == workflow_items(user, part)


def test_the_work_in_flight_is_left_alone(user):
    ClaudeCode(user).said(ASKED, "TODO: backfill March")
    user("checkpoint", "--objective", "Port the scheduler")
    mirror = user.store / "CURRENT_STATE.md"
    before = user.json("state"), user.json("history"), mirror.read_bytes()
    user("import")
    assert (user.json("state"), user.json("history"), mirror.read_bytes()) == before
    user("clear")
    assert user.json("state") is None


def test_an_import_alone_gives_a_new_session_recall_and_no_work_state(user):
    ClaudeCode(user).said(ASKED, ANSWER)
    user("import")
    assert user.run("doctor").returncode == 0
    assert user.json("state") is None
    session = ClaudeCode(user)
    assert "integer cents" in session.ask("Are the walrus invoices in integer cents?")


@every_host
def test_running_it_again_adds_only_what_is_new(user, host):
    session = host(user).said(ASKED, ANSWER)
    user("import")
    before = snapshot(user.store)
    assert user.json("import") == NOTHING and snapshot(user.store) == before
    session.said(LATER).said(ASKED, ANSWER)
    assert user.json("import") == {"sessions": 1, "turns": 2, "skipped": 0}
    assert requests(user) == [ASKED, LATER, ASKED]


def test_two_sessions_may_say_the_same(user):
    ClaudeCode(user).said(ASKED, ANSWER)
    ClaudeCode(user).said(ASKED, ANSWER, at="2026-03-02T14:00:00")
    assert user.json("import")["turns"] == 2


@every_host
def test_a_turn_that_was_still_running_gets_its_end_later(user, host):
    session = host(user).said(ASKED, "", [(*EDIT, "I will look at the rounding.")])
    user("import")
    session.said("", ANSWER)
    assert user.json("import")["turns"] == 1
    touch(session)
    assert user.json("import") == NOTHING
    assert [session_logs(user).count(text) for text in (f"User:** {ASKED}", "look at the rounding", ANSWER)] == [
        1,
        1,
        1,
    ]


@pytest.mark.parametrize(
    ("host", "lost"), [(ClaudeCode, ""), *((host, lost) for host in CODING for lost in ("ledger", ".local"))]
)
def test_what_the_hooks_logged_is_not_logged_again(user, host, lost):
    session = host(user, hooked=True)
    session.say(ASKED, ANSWER, [EDIT])
    session.say("continue", "The heron tables are moved too.", [EDIT])
    before = session_logs(user)
    if lost:
        shutil.rmtree(user.store / lost)
    assert user.json("import") == NOTHING and session_logs(user) == before


def test_a_turn_that_only_the_payload_told_is_not_logged_again(user):
    session = ClaudeCode(user, at="2026-03-02T09:15:00", hooked=True)
    session.ask(ASKED, now="2026-03-02T09:15")
    session.stop(ANSWER, now="2026-03-02T09:16")
    session.said(ASKED, ANSWER)
    assert user.json("import") == NOTHING and requests(user) == [ASKED]


@every_host
def test_the_hooks_do_not_log_an_imported_session_again_when_it_is_resumed(user, host):
    session = host(user).said(ASKED, ANSWER)
    user("import")
    session.send("SessionStart", source="resume")
    session.say(LATER)
    assert requests(user) == [ASKED, LATER]


def test_nor_the_end_of_a_long_turn_in_which_they_begin_to_read(user):
    session = ClaudeCode(user).said(ASKED, ANSWER, [("Read", {"file_path": "big"}, "x" * 600_000)])
    user("import")
    session.send("SessionStart", source="resume")
    session.say(LATER)
    assert session_logs(user).count(ANSWER) == 1


def test_a_session_that_runs_it_keeps_its_turn_for_the_hooks(user):
    session = ClaudeCode(user, hooked=True)
    session.ask(ASKED)
    session.said(ASKED, "", [EDIT])
    assert user.json("import") == NOTHING
    session.answer("", ANSWER)
    assert requests(user) == [ASKED] and ANSWER in session_logs(user)


def test_a_crashed_turn_is_logged_once_and_still_briefs_the_next_session(user):
    session = ClaudeCode(user, hooked=True)
    session.ask(ASKED, now="2026-03-02T09:15")
    session.said(ASKED, "", [EDIT])
    assert user.json("import", now="2026-03-02T15:00")["turns"] == 1
    assert ASKED in ClaudeCode(user).send("SessionStart", source="startup", now="2026-03-02T15:01")
    assert requests(user) == [ASKED]


def test_a_fork_adds_only_its_own_turns(user):
    original = ClaudeCode(user).said(ASKED, ANSWER)
    fork = ClaudeCode(user, at="2026-03-03T10:00:00")
    shutil.copy(original.transcript, fork.transcript)
    fork.said(LATER)
    assert user.json("import", "--dry-run") == user.json("import") == {"sessions": 2, "turns": 2, "skipped": 0}
    assert requests(user) == [ASKED, LATER]


def test_killed_runs_and_parallel_ones_add_each_turn_once(user):
    asked = [f"Inspect the ledger shard number {number}" for number in range(240)]
    for start in range(0, len(asked), 4):
        session = ClaudeCode(user)
        for number, text in enumerate(asked[start : start + 4]):
            session.said(text, f"We decided to keep shard {start + number}.", at=f"2026-03-0{number + 1}T10:00:00")

    def begin():
        return subprocess.Popen(user.argv("import"), env=user.env, cwd=user.workspace, stdout=subprocess.DEVNULL)

    for logs in range(3, 150, 13):
        process = begin()
        while process.poll() is None and len(list(user.store.glob("sessions/*/*.txt"))) < logs:
            time.sleep(0.001)
        process.kill()
        process.wait()
    assert [process.wait() for process in [begin(), begin()]] == [0, 0]
    assert sorted(requests(user)) == sorted(asked) and len(workflow_items(user, "decisions")) == len(asked)


@pytest.mark.parametrize("flags", [(), ("--purge",)])
@pytest.mark.parametrize("lost", ["", "ledger"])
def test_what_was_forgotten_does_not_come_back(user, flags, lost):
    session = ClaudeCode(user).said(SECRET, "Noted for the annex.").said(LATER)
    user("import")
    user("forget", user.json("search", "quokka7731")[0]["id"], *flags)
    if lost:
        shutil.rmtree(user.store / lost)
    shutil.copy(session.transcript, ClaudeCode(user).transcript)
    touch(session)
    assert user.json("import") == NOTHING and not user.found("quokka7731")
    assert not (flags and holders(user.store, "quokka7731"))


def test_a_purge_does_not_keep_out_other_sessions_of_its_day(user):
    ClaudeCode(user).said(SECRET)
    user("import")
    user("forget", user.json("search", "quokka7731")[0]["id"], "--purge")
    Codex(user).said(LATER)
    assert user.json("import")["turns"] == 1


def test_a_tombstone_reaches_the_copies_that_come_later(user):
    ClaudeCode(user).said("Where is the annex code kept?", SECRET)
    saved = user.save("Annex access", SECRET, now="2026-03-02T09:20")
    user("forget", saved["id"], now="2026-03-03")
    user("import")
    assert not user.found("quokka7731") and user.found("annex code")
    user("forget", saved["id"], "--undo")
    assert len(user.found("quokka7731", "--literal")) == 2


def test_the_turn_that_saved_a_purged_entry_stays_out(user):
    ClaudeCode(user).said(f"Save this: {SECRET}", "Saved.", [EDIT]).said(LATER, at="2026-03-02T11:00:00")
    saved = user.save("Annex access", SECRET, now="2026-03-02T09:15:02")
    user("forget", saved["id"], "--purge")
    user("import")
    assert requests(user) == [LATER] and not holders(user.store, "quokka7731")


def test_ignored_prompts_stay_out_with_their_replies(user):
    ClaudeCode(user).said("diary: a long day", "Sorry about the okapi.").said(LATER)
    user("settings", "ignorePatterns", "^diary:")
    user("import")
    assert requests(user) == [LATER] and not holders(user.store, "okapi")


def test_turns_made_while_capture_was_off_stay_out(user):
    session = ClaudeCode(user, hooked=True)
    user("settings", "autoExtract", "false")
    session.say(SECRET)
    user("settings", "autoExtract", "true")
    session.say(LATER)
    assert user.json("import") == NOTHING and requests(user) == [LATER]


@pytest.mark.parametrize("config", ['{"active": false}', '{"autoExtract": false}', '{"ignorePatterns": ["("]}', "{"])
def test_a_project_that_captures_nothing_is_left_out_until_it_does(user, config):
    ClaudeCode(user).said(ASKED)
    user.write("config.json", config)
    done = user.run("import")
    assert done.returncode == 0 and "left out the sessions" in done.stderr and not session_logs(user)
    user.write("config.json", "{}")
    assert user.json("import")["turns"] == 1


def test_since_and_a_dry_run_leave_the_rest_for_later(user):
    ClaudeCode(user).said(ASKED).said(LATER, at="2026-03-05T10:00:00")
    before = snapshot(user.home)
    assert "Would import 2 turn(s) of 1 session(s), 2026-03-02 to 2026-03-05" in user("import", "--dry-run")
    assert not user.store.exists() and snapshot(user.home) == before
    assert user.json("import", "--since", "2026-03-05")["turns"] == 1 and requests(user) == [LATER]
    assert user.json("import")["turns"] == 1 and requests(user) == [ASKED, LATER]


def test_a_transcript_longer_than_is_held_at_once_loses_nothing(user):
    session = ClaudeCode(user)
    for number in range(6):
        session.said(f"Rebuild shard {number}", "Rebuilt.", [("Bash", {"command": "make"}, "x" * 2_000_000), COMMIT])
    assert user.json("import")["turns"] == 6
    assert session_logs(user).count("**Ran:** make") == session_logs(user).count("Rebuilt.") == 6


def test_it_ends_with_a_search_that_works(user):
    ClaudeCode(user).said("Profile the `walrus`; $(exporter) and 'tell' me").said("ok", "x " * 200)
    command = user("import").rpartition("Try: ")[2]
    assert "walrus" in user(*shlex.split(command)[1:])


@posix_only("a pseudo-terminal")
def test_progress_shows_only_on_a_terminal(user):
    ClaudeCode(user).said(ASKED)
    assert user.run("import", "--dry-run").stderr == ""
    screen, terminal = os.openpty()
    done = subprocess.run(user.argv("import", "--json"), env=user.env, stderr=terminal, stdout=subprocess.PIPE)
    assert b"Importing: 1 of 1 sessions" in os.read(screen, 1000) and json.loads(done.stdout)["turns"] == 1
