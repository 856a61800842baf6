"""Never losing the thread, replayed through the hooks."""

import shutil

import pytest

from conftest import git, repository
from replay import EDIT, ClaudeCode, OpenClaw, session_logs, workflow_items

both_hosts = pytest.mark.parametrize("kind", [ClaudeCode, OpenClaw])
TASK = "Migrate the billing tables to Postgres"
PROGRESS = (
    "I moved the invoices table. We decided to use pgloader, because it keeps the types.\n"
    "We decided to keep the old ids.\n\nNext steps:\n- wire refunds\n- drop the legacy schema"
)


@both_hosts
@pytest.mark.parametrize("earlier_state", [False, True])
def test_a_secret_survives_two_resets_and_a_forgetful_answer(user, kind, earlier_state):
    if earlier_state:
        user("checkpoint", "--objective", "Repaint the shed", "--next", "Buy primer")
    host = kind(user)
    host.say("The secret is purple elephant 42", "Got it.")
    for _ in range(2):
        injected = host.reset() + host.say("What was the secret?", "I don't remember.")
        assert "purple elephant 42" in injected


@both_hosts
@pytest.mark.parametrize("interruption", ["reset", "compact"])
def test_a_task_resumes_with_every_decision_and_next_step(user, kind, interruption):
    host = kind(user)
    host.say(TASK, PROGRESS, [EDIT])
    injected = getattr(host, interruption)() + host.ask("let's continue")
    for part in (TASK, "pgloader", "keep the old ids", "wire refunds", "drop the legacy schema", "src/pay.py"):
        assert part in injected


@both_hosts
def test_a_checkpoint_is_read_after_compaction(user, kind):
    host = kind(user)
    host.say(TASK)
    user("checkpoint", "--next", "wire refunds")
    assert "Next Action: wire refunds" in host.compact() + host.ask("ok")


@both_hosts
def test_finished_work_is_not_offered_as_next(user, kind):
    host = kind(user)
    host.say("Repaint the garden shed", "TODO: buy primer.")
    host.say("I bought the primer, so paint it", "Done. The shed is painted.")
    host.say(TASK, "TODO: wire refunds.")
    state = (host.compact() + host.ask("ok")).split("\n## ")[1]
    assert TASK in state and "wire refunds" in state and "primer" not in state
    user("checkpoint", "--done")
    assert "## Work state" not in host.reset() + host.ask("hello")


def test_parallel_sessions_each_get_their_own(user):
    one, other = ClaudeCode(user), ClaudeCode(user)
    one.say(TASK, "TODO: wire refunds.")
    other.say("Repaint the garden shed", "TODO: buy primer.")
    assert f"Objective: {TASK}" in one.compact() and "Objective: Repaint" in other.compact()
    resumed = one.reset()
    assert f"Objective: {TASK}" in resumed and "Also in flight" in resumed


def test_an_idle_session_does_not_use_the_state_up(user):
    user("checkpoint", "--objective", TASK, now="2026-03-02T09:00")
    user.env["MEMORY_NOW"] = "2026-03-05T10:00"
    ClaudeCode(user).send("SessionEnd", reason="other")
    opening = ClaudeCode(user).opening
    assert TASK in opening and "3 days ago" in opening


def test_work_begun_in_claude_code_resumes_in_openclaw(user):
    ClaudeCode(user).say(TASK, PROGRESS)
    assert "wire refunds" in OpenClaw(user).ask("let's continue")


@pytest.mark.parametrize("prompt", ["hi", "thanks!", "What did we decide?", "继续"])
def test_small_talk_replaces_nothing(user, prompt):
    host = OpenClaw(user)
    host.say(TASK, PROGRESS)
    host.reset()
    host.say(prompt, "Hello there.")
    state = user.json("state")
    assert state["objective"] == TASK and "wire refunds" in state["next"]


def test_capture_leaves_explicit_fields_alone(user):
    host = OpenClaw(user)
    host.ask(TASK)
    user("checkpoint", "--objective", "Leave MySQL", "--next", "Ask finance")
    host.answer(TASK, PROGRESS)
    state = user.json("state")
    assert (state["objective"], state["next"], len(state["decisions"])) == ("Leave MySQL", "Ask finance", 2)


def test_a_crash_in_the_middle_of_a_turn_keeps_the_request(user):
    ClaudeCode(user).ask(TASK)
    assert TASK in ClaudeCode(user).opening


def test_a_resume_says_when_the_repository_has_moved_on(user):
    repository(user.workspace)
    user("checkpoint", "--objective", TASK)
    assert "moved on" not in user("before-task", "continue")
    git(user.workspace, "commit", "--allow-empty", "-m", "Later")
    assert "moved on" in user("before-task", "continue")


def test_passing_half_the_window_brings_one_recap(user):
    host = OpenClaw(user, contextTokenBudget=1000)
    host.ask(TASK)
    host.answer(TASK, PROGRESS, tokens=600)
    assert "## This session so far" in host.ask("ok")
    host.answer("ok", "Fine.", tokens=700)
    assert host.ask("ok") == ""


def test_recent_messages_limits_the_recap(user):
    user("settings", "recentMessages", "2")
    host = ClaudeCode(user)
    for number in range(3):
        host.say(f"Rename column c{number} in the ledger", f"Reply r{number}.")
    latest = host.compact().partition("## Latest messages")[2]
    assert "c2" in latest and "r2" in latest and "r1" not in latest


def test_a_subagent_gets_the_objective_and_its_result_waits_until_surfaced(user):
    host = ClaudeCode(user)
    host.say(TASK, PROGRESS)
    child = {"agent_id": "a1", "agent_type": "scout", "agent_transcript_path": str(user.home / "child.jsonl")}
    (user.home / "child.jsonl").touch()
    assert TASK in host.send("SubagentStart", **child)
    host.send("SubagentStop", last_assistant_message="Transaction pooling fits best.", **child)
    assert "Transaction pooling fits best." in user("subagents")
    assert "Transaction pooling fits best." in host.say("any news on the billing tables?", "Use transaction pooling.")
    assert user.json("state")["results"] == ""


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


def test_old_archives_move_to_cold_and_none_is_deleted(user):
    user("settings", "maxArchiveCount", "2")
    for number in range(5):
        user("checkpoint", "--objective", f"Task {number}")
    assert len(list(user.store.glob("session_archive/cold/*"))) == len(user.json("history")) == 2


def test_the_older_openclaw_hook_and_its_wrappers_are_understood(user):
    host = OpenClaw(user)
    host.say(f'Conversation info (untrusted metadata):\n```json\n{{"sender": "42"}}\n```\n\n{TASK}', PROGRESS)
    host.reset()
    injected = host.send("before_agent_start", {"prompt": "continue"})["prependSystemContext"]
    assert f"Objective: {TASK}\n" in injected and "sender" not in injected


@pytest.mark.parametrize(
    "prompt",
    ["run the tests", "commit and push", "TypeError: x is None", "跑一下测试", "hi claude", "晚安", "how's it going"],
)
def test_a_chore_or_a_greeting_is_no_new_objective(user, prompt):
    host = OpenClaw(user)
    host.say(TASK, PROGRESS)
    host.say(prompt, "Sure.")
    assert user.json("state")["objective"] == TASK


def test_an_aside_leaves_the_task_on_offer_and_it_can_be_resumed_by_name(user):
    host = OpenClaw(user)
    host.say(TASK, PROGRESS)
    host.say("Draft a birthday card for grandma", "Dear Grandma, many happy returns.")
    assert "wire refunds" in host.say("let's continue the billing migration", "On it.")
    assert user.json("state")["objective"] == TASK
    host.say("Continue with the signup page redesign", "On it.")
    assert user.json("state")["objective"] == "Continue with the signup page redesign"


@pytest.mark.parametrize(
    ("prompt", "reply", "finished"),
    [
        (TASK, "Step 1 of 3 is done: the schema. Moving on to the data copy.", False),
        ("迁移计费服务", "第一步已完成，接下来我会复制数据。", False),
        ("How do we move billing? Can you start?", "The schema is converted.", False),
        ("Rename getUsr", "Renamed it in 9 files. All tests pass.", True),
        ("Rename getUsr", "Done. Anything else?", True),
        ("修复登录", "改好了，测试全部通过。", True),
    ],
)
def test_only_finished_work_counts_as_finished(user, prompt, reply, finished):
    OpenClaw(user).say(prompt, reply, [EDIT])
    assert user.json("state")["status"] == ("answered" if finished else "open")


@pytest.mark.parametrize(
    ("prompt", "reply", "finished"),
    [
        ("continue", "All done. Everything is merged.", True),
        ("continue", "The migration is complete.", True),
        ("do the last two bits", "Wired refunds and dropped the legacy schema. That is done.", True),
        ("continue", "I looked at refunds and opened the legacy schema. Both are worse than expected.", False),
    ],
)
def test_open_items_close_in_a_later_session_only_when_done(user, prompt, reply, finished):
    host = ClaudeCode(user)
    host.say(TASK, PROGRESS)
    host.reset()
    host.say(prompt, reply)
    assert ("Next Action" not in host.reset()) == finished


def test_narration_between_tool_calls_is_not_left_open(user):
    calls = [(*EDIT, "The fixture isn't loaded yet."), (*EDIT, "I still need to update the snapshot.")]
    ClaudeCode(user).say("Repair the clock test", "Fixed. The test now passes.", calls)
    assert (user.json("state")["next"], user.json("state")["status"]) == ("", "answered")


def test_a_crashed_request_becomes_the_objective_of_the_session_that_goes_on(user):
    ClaudeCode(user).ask(TASK)
    ClaudeCode(user).say("continue", "Moved one table.", [EDIT])
    assert user.json("state")["objective"] == TASK


def test_a_retry_after_a_failed_run_gets_the_state_again_and_means_the_failed_request(user):
    host = OpenClaw(user)
    host.say("Repaint the shed", "TODO: buy primer.")
    host.compact()
    host.say(TASK, "API error: overloaded")
    assert user.json("state")["objective"] == "Repaint the shed"
    assert "buy primer" in host.say("try again", "Rate limiting is in place.")
    assert user.json("state")["objective"] == TASK


def test_work_that_went_on_elsewhere_does_not_come_back_stale(user):
    first = ClaudeCode(user)
    first.say(TASK, PROGRESS)
    OpenClaw(user).say("continue", "Wired refunds.", [EDIT])
    assert "Next Action: drop the legacy schema\n" in first.compact()


def test_the_briefing_is_not_recalled_again(user):
    ClaudeCode(user).say(TASK, PROGRESS)
    assert "pgloader" not in ClaudeCode(user).ask("Does pgloader keep the types of the billing tables?")


@pytest.mark.parametrize(
    "prompt",
    ["Continue, but use smaller batches", "继续昨天的任务", "Hi Sam", "hey, what's up?", "hello, I'm back", "嗨"],
)
def test_a_wordy_go_ahead_or_greeting_keeps_the_offered_work(user, prompt):
    host = OpenClaw(user)
    host.say(TASK, PROGRESS)
    host.reset()
    host.say(prompt, "Sure. How can I help?")
    assert user.json("state")["objective"] == TASK


def test_a_new_answer_to_what_was_is_kept(user):
    host = OpenClaw(user)
    host.say(TASK, PROGRESS)
    host.say("What was the error in the last run?", "A unique violation on row 9931.")
    assert user.found("9931") and user.json("state")["objective"] == TASK


@pytest.mark.parametrize("prompt", ["Continue the signup page: it needs tables", "where were we?"])
def test_a_parallel_session_does_not_take_live_work_by_accident(user, prompt):
    owner = ClaudeCode(user)
    owner.say(TASK, PROGRESS)
    ClaudeCode(user).say(prompt, "Here is how things stand. " * 12)
    assert all("continued" not in path.read_text() for path in user.store.glob("state/*"))


def test_work_that_is_handed_back_goes_on_and_its_closed_items_stay_closed(user):
    owner = ClaudeCode(user)
    owner.say(TASK, PROGRESS)
    OpenClaw(user).say("continue", "Wired refunds.", [EDIT])
    owner.say("Use batches of 500")
    resumed = owner.compact().partition("## Latest messages")[0]
    assert f"Objective: {TASK}" in resumed and "wire refunds" not in resumed


def test_done_during_a_turn_stays_done(user):
    host = ClaudeCode(user)
    host.say(TASK, PROGRESS)
    host.ask("Tidy up what is there")
    user("checkpoint", "--done")
    host.answer("Tidy up what is there", "It looks neat.", [EDIT])
    assert "Pending" not in host.compact() and host.reset() == ""


@pytest.mark.parametrize(
    "turns",
    [
        [("Write a haiku about autumn leaves", "Done."), ("OK, back to the migration", "The migration is complete.")],
        [("Never mind, cancel the migration.", "Okay.")],
    ],
)
def test_work_that_ends_after_an_aside_or_is_called_off_is_not_offered(user, turns):
    host = ClaudeCode(user)
    for turn in [(TASK, PROGRESS), *turns]:
        host.say(*turn)
    assert "## Work state" not in host.reset()


@pytest.mark.parametrize(
    ("prompt", "same"), [("Now redesign the signup page", False), ("Also apply it to orders", True)]
)
def test_after_finished_work_only_a_real_follow_up_continues_it(user, prompt, same):
    host = OpenClaw(user)
    host.say(TASK, "I migrated the billing tables to Postgres and verified the counts.")
    host.say(prompt, "Next: review the result.")
    assert user.json("state")["objective"] == (TASK if same else prompt)


def test_old_states_are_retired_to_the_archive(user):
    for number in range(14):
        user(
            "checkpoint", "--objective", f"Task {number}", "--session", f"s{number}", now=f"2026-03-02T09:{number:02d}"
        )
    user("checkpoint", "--objective", "Today's task", "--session", "today", now="2026-03-09T09:00")
    assert len(list(user.store.glob("state/*.txt"))) == 11
    archived = [each["objective"] for each in user.json("history", now="2026-03-09T09:01")]
    assert sorted(archived) == ["Task 0", "Task 1", "Task 2", "Task 3"]


def test_what_was_open_before_a_reset_is_neither_the_next_tasks_own_nor_closed_by_it(user):
    def listed(item):
        return [("TodoWrite", {"todos": [{"content": item, "status": "pending"}]}, "ok")]

    host = OpenClaw(user)
    host.say(TASK, "Started.", listed("Wire refunds"))
    host.reset()
    host.say("Repaint the garden shed in green", "Started.", listed("Buy primer"))
    assert user.json("state")["next"] == "Buy primer"
    assert sorted(workflow_items(user, "pending")) == ["Buy primer", "Wire refunds"]


def test_a_resumed_session_is_told_of_its_own_work_and_not_of_newer_work(user):
    first = ClaudeCode(user)
    first.say(TASK, PROGRESS)
    first.send("SessionEnd", reason="prompt_input_exit")
    ClaudeCode(user).say("Repaint the garden shed", "TODO: buy primer.")
    assert f"Objective: {TASK}" in first.send("SessionStart", source="resume")


def test_a_failed_run_keeps_its_request_and_edits_and_not_its_error_as_a_reply(user):
    host = ClaudeCode(user)
    host.ask(TASK)
    host.write(TASK, "", [EDIT])
    host.send("StopFailure", error="rate_limit", last_assistant_message="API Error: rate limit reached")
    assert any("src/pay.py" in outcome for outcome in workflow_items(user, "outcomes"))
    assert "API Error" not in session_logs(user)


def test_tasks_that_are_created_one_by_one_open_and_close(user):
    host = ClaudeCode(user)
    created = [
        ("TaskCreate", {"subject": subject}, f"Task #{number} created successfully: {subject}")
        for number, subject in enumerate(["Wire refunds", "Write docs"], 1)
    ]
    host.say(TASK, "Started.", created)
    host.say("go on", "One down.", [("TaskUpdate", {"taskId": "1", "status": "completed"}, "Updated task #1 status")])
    assert user.json("state")["next"] == "Write docs" and workflow_items(user, "pending") == ["Write docs"]
