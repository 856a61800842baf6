"""What is set on purpose: checkpoints, the mirror and the archive."""

import shutil

import pytest

from conftest import git, holders, repository
from replay import EDIT, ClaudeCode, OpenClaw

TASK = "Migrate the billing tables to Postgres"
PROGRESS = (
    "I moved the invoices table. We decided to use pgloader, because it keeps the types.\n"
    "We decided to keep the old ids.\n\nNext steps:\n- wire refunds\n- drop the legacy schema"
)


def test_capture_leaves_explicit_fields_alone(user):
    host = OpenClaw(user)
    host.ask(TASK)
    user("checkpoint", "--objective", "Leave MySQL", "--next", "Ask finance")
    host.answer(TASK, PROGRESS)
    state = user.json("state")
    assert (state["objective"], state["next"], len(state["decisions"])) == ("Leave MySQL", "Ask finance", 2)


def test_a_resume_says_when_the_repository_has_moved_on(user):
    repository(user.workspace)
    user("checkpoint", "--objective", TASK)
    assert "moved on" not in user("before-task", "continue")
    git(user.workspace, "commit", "--allow-empty", "-m", "Later")
    assert "moved on" in user("before-task", "continue")


def test_the_mirror_has_the_six_sections_and_a_hand_edit_is_adopted(user):
    user("checkpoint", "--objective", TASK, "--decision", "Use pgloader", "--next", "wire refunds")
    mirror = user.store / "CURRENT_STATE.md"
    titles = [line[3:] for line in mirror.read_text().split("\n") if line.startswith("## ")]
    assert titles == ["Objective", "Current Step", "Key Decisions", "Next Action", "Blockers", "Unsurfaced Results"]
    mirror.write_text(mirror.read_text().replace("wire refunds", "ask finance") + "\n## Mine\nA margin note\n")
    user("checkpoint", "--step", "Half way")
    assert user.json("state")["next"] == "ask finance" and user.found("margin note")


def test_the_mirror_alone_resumes_on_another_machine(user, tmp_path):
    OpenClaw(user).say(TASK, PROGRESS)
    (tmp_path / "other/memory").mkdir(parents=True)
    shutil.copy(user.store / "CURRENT_STATE.md", tmp_path / "other/memory")
    assert "wire refunds" in user("before-task", "continue", "--workspace", tmp_path / "other")


def test_what_is_replaced_cleared_or_compacted_can_be_restored(user):
    long_step = "\n".join(f"line {number}" for number in range(9))
    user("checkpoint", "--objective", "First", "--decision", "Use tabs")
    user("checkpoint", "--objective", "Second", "--step", long_step)
    assert user.json("state")["decisions"] == []
    assert user.json("compact")["step"] == "line 0\nline 1\nline 2"
    user("clear")
    assert user.json("state") is None
    assert [each["objective"] for each in user.json("history")] == ["Second", "Second", "First"]
    assert user.json("restore", 2)["step"] == long_step and (user.store / "CURRENT_STATE.md.bak").exists()
    assert "history" in user.fails("restore", 9)


def test_history_lists_the_latest_archives_and_none_is_deleted(user):
    user("settings", "maxArchiveCount", "2")
    for number in range(5):
        user("checkpoint", "--objective", f"Task {number}")
    assert [each["objective"] for each in user.json("history")] == ["Task 3", "Task 2"]
    for number in range(4):
        assert [file for file in holders(user.store, f"task {number}") if not file.startswith(".")]


def test_done_during_a_turn_stays_done(user):
    host = ClaudeCode(user)
    host.say(TASK, PROGRESS)
    host.ask("Tidy up what is there")
    user("checkpoint", "--done")
    host.answer("Tidy up what is there", "It looks neat.", [EDIT])
    assert "Pending" not in host.compact() and host.reset() == ""


def test_old_states_are_retired_to_the_archive(user):
    for number in range(14):
        user(
            "checkpoint", "--objective", f"Task {number}", "--session", f"s{number}", now=f"2026-03-02T09:{number:02d}"
        )
    user("checkpoint", "--objective", "Today's task", "--session", "today", now="2026-03-09T09:00")
    archived = [each["objective"] for each in user.json("history", now="2026-03-09T09:01")]
    assert sorted(archived) == ["Task 0", "Task 1", "Task 2", "Task 3"]
    state = user.json("checkpoint", "--step", "Half way", "--session", "s3", now="2026-03-09T09:02")
    assert state["objective"] == "Task 3"


@pytest.mark.parametrize("text", ["[keep the old ids]", "N/A", "idle", "Continue from where we left off"])
def test_a_checkpoint_that_looks_like_a_placeholder_is_kept(user, text):
    user("checkpoint", "--objective", text, "--decision", text, "--next", text)
    user("checkpoint", "--step", "Half way")
    state = user.json("state")
    assert (state["objective"], state["decisions"], state["next"]) == (text, [text], text)
    assert user.json("history") == []


def test_a_checkpoint_holds_across_sessions_until_it_is_changed_or_closed(user):
    user("checkpoint", "--objective", "Leave MySQL", "--next", "Ask finance")
    for request in ("Rename the invoice columns", "Repair the clock test"):
        ClaudeCode(user).say(request, "Done.", [EDIT])
    opening = ClaudeCode(user).opening
    assert "Objective: Leave MySQL\nNext Action: Ask finance\nLatest request: Repair the clock test" in opening
    user("checkpoint", "--next", "Ask legal")
    assert "Next Action: Ask legal" in ClaudeCode(user).opening
    user("checkpoint", "--done")
    assert ClaudeCode(user).opening == ""


def test_a_parallel_session_does_not_bring_back_a_checkpoint_that_was_closed(user):
    owner = ClaudeCode(user)
    owner.say(TASK)
    user("checkpoint", "--objective", "Leave MySQL", "--session", owner.id)
    other = ClaudeCode(user)
    other.say("Repair the clock test", "Done.", [EDIT])
    user("checkpoint", "--done", "--session", owner.id)
    other.say("thanks, push it", "Pushed.", [EDIT])
    assert user.json("state")["objective"] == "Repair the clock test"


def test_a_hand_edit_holds_across_sessions_and_leaves_the_other_sections_to_capture(user):
    ClaudeCode(user).say(TASK, PROGRESS)
    mirror = user.store / "CURRENT_STATE.md"
    mirror.write_text(mirror.read_text().replace("## Blockers\nNone", "## Blockers\nFinance is away"))
    ClaudeCode(user).say("Repair the clock test", "Done.", [EDIT])
    state = user.json("state")
    assert (state["objective"], state["blockers"]) == ("Repair the clock test", "Finance is away")


def test_a_captured_section_can_be_cleared(user):
    ClaudeCode(user).say(TASK, PROGRESS)
    state = user.json("checkpoint", "--next", "", "--decision", "")
    assert (state["objective"], state["next"], state["decisions"]) == (TASK, "", [])
    assert "wire refunds" in user.json("history")[0]["next"]


@pytest.mark.parametrize(
    ("command", "left"),
    [(["checkpoint", "--done"], ""), (["clear"], ""), (["checkpoint", "--next", "Ask legal"], "Ask legal")],
)
def test_resuming_the_session_that_set_a_checkpoint_brings_back_no_older_form_of_it(user, command, left):
    first = ClaudeCode(user)
    first.say(TASK)
    user("checkpoint", "--objective", "Leave MySQL", "--next", "Ask finance")
    ClaudeCode(user).say("Rename the invoice columns", "Done.", [EDIT])
    user(*command)
    assert "Ask finance" not in first.start("resume")
    first.say("Explain the index layout")
    assert user.json("state")["next"] == left


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (("JST-9", "2026-03-02T09:00Z"), ("PST8", "2026-03-02T19:00Z")),
        (("Europe/Berlin", "2026-10-25T00:50Z"), ("Europe/Berlin", "2026-10-25T01:10Z")),
        (("UTC", "2031-01-01T09:00Z"), ("UTC", "2026-03-02T09:00Z")),
    ],
    ids=["flying west", "the end of summer time", "a clock that jumps back"],
)
def test_restore_1_gives_what_was_last_cleared_when_local_time_goes_back(user, before, after):
    for objective, (zone, now) in (("First", before), ("Second", before), ("Third", after), ("Fourth", after)):
        user.env.update(TZ=zone, MEMORY_NOW=now)
        user("checkpoint", "--objective", objective)
        user("clear")
        user.save(objective)
    assert [each["objective"] for each in user.json("history")] == ["Fourth", "Third", "Second", "First"]
    assert user.json("restore", 1)["objective"] == "Fourth"


def test_a_new_archive_follows_those_that_are_named_in_local_time(user):
    names = ["STATE_ARCHIVE_20260301.md", "session_archive/cold/2026-03-02_17-00.md"]
    names += [f"session_archive/2026-03-02_18-00-{counter}-f812a35f.md" for counter in ("002", "999")]
    user.write("format.json", '{"format": 1}')
    for number, name in enumerate(["session_archive/undated.md", *names]):
        user.write(name, f"# Current State\n\n## Objective\nOld {number}\n")
    user.env["MEMORY_NOW"] = "2026-03-02T10:00Z"
    for objective in ("New 1", "New 2"):
        user("checkpoint", "--objective", objective)
        user("clear")
    listed = [each["objective"] for each in user.json("history")]
    assert listed == ["New 2", "New 1", "Old 4", "Old 3", "Old 2", "Old 1", "Old 0"]


def test_a_days_entries_keep_their_order_when_local_time_goes_back(user):
    user.save("Board the plane", now="2026-03-02T09:00Z", env={"TZ": "JST-9"})
    user.save("Leave the airport", now="2026-03-02T19:00Z", env={"TZ": "PST8"})
    summary = user("summary", "2026-03-02")
    assert "1. Board the plane" in summary and "2. Leave the airport" in summary


def test_records_that_retire_do_not_come_between_clear_and_restore(user):
    for number in range(13):
        user("checkpoint", "--objective", f"Task {number}", "--session", f"s{number}", now="2026-03-02T09:00")
    user("clear", now="2026-03-09T09:00")
    assert user.json("restore", 1, now="2026-03-09T09:01")["objective"] == "Task 12"


def test_release_1s_archives_of_one_session_are_in_the_order_of_their_stamps(user):
    for name, stamp, objective in (("18-00", "09:00", "In Tokyo"), ("11-00", "19:00", "In Los Angeles")):
        user.write(
            f"session_archive/2026-03-02_{name}-001-f812a35f.md",
            "---\nagent_id: main\nsession: command line\nmachine: f812a35f\nexplicit: objective\n---\n"
            f"# Current State\n> Last updated: 2026-03-02T{stamp}:00.000Z\n\n## Objective\n{objective}\n",
        )
    user.write("format.json", '{"format": 1}')
    assert user.json("restore", 1, now="2026-03-02T20:00Z")["objective"] == "In Los Angeles"
