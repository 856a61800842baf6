"""Never losing the thread, replayed through the hooks."""

import pytest

from replay import EDIT, ClaudeCode, Codex, Gemini, OpenClaw, open_items, session_logs, todos, workflow_items

every_host = pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini, OpenClaw])
TASK = "Migrate the billing tables to Postgres"
PROGRESS = (
    "I moved the invoices table. We decided to use pgloader, because it keeps the types.\n"
    "We decided to keep the old ids.\n\nNext steps:\n- wire refunds\n- drop the legacy schema"
)


@pytest.mark.parametrize(
    ("kind", "earlier_state"), [(ClaudeCode, False), (Codex, True), (Gemini, False), (OpenClaw, True)]
)
def test_a_secret_survives_two_resets_and_a_forgetful_answer(user, kind, earlier_state):
    if earlier_state:
        user("checkpoint", "--objective", "Repaint the shed", "--next", "Buy primer")
    host = kind(user)
    host.say("The secret is purple elephant 42", "Got it.")
    for _ in range(2):
        injected = host.reset() + host.say("What was the secret?", "I don't remember.")
        assert "purple elephant 42" in injected


# The tests on either side of this one reset and compact every host.
@pytest.mark.parametrize(
    ("kind", "interruption"), [(ClaudeCode, "compact"), (Codex, "reset"), (Gemini, "compact"), (OpenClaw, "reset")]
)
def test_a_task_resumes_with_every_decision_and_next_step(user, kind, interruption):
    host = kind(user)
    host.say(TASK, PROGRESS, [EDIT])
    injected = getattr(host, interruption)() + host.ask("let's continue")
    for part in (TASK, "pgloader", "keep the old ids", "wire refunds", "drop the legacy schema", "src/pay.py"):
        assert part in injected


@every_host
def test_a_checkpoint_is_read_after_compaction(user, kind):
    host = kind(user)
    host.say(TASK)
    user("checkpoint", "--next", "wire refunds")
    assert "Next Action: wire refunds" in host.compact() + host.ask("ok")


def test_parallel_sessions_each_get_their_own(user):
    one, other = ClaudeCode(user), ClaudeCode(user)
    one.say(TASK, "TODO: wire refunds.")
    other.say("Repaint the garden shed", "TODO: buy primer.")
    assert f"Objective: {TASK}" in one.compact() and "Objective: Repaint" in other.compact()
    resumed = one.reset()
    assert f"Objective: {TASK}" in resumed and "Also in flight" in resumed


def test_an_idle_session_does_not_use_the_state_up(user):
    user("checkpoint", "--objective", TASK, now="2026-03-02T09:00")
    user.env["MEMORY_NOW"] = "2026-03-05T09:00"
    ClaudeCode(user).send("SessionEnd", reason="other")
    opening = ClaudeCode(user).opening
    assert TASK in opening and "3 days ago" in opening


def test_work_begun_in_claude_code_resumes_in_openclaw(user):
    ClaudeCode(user).say(TASK, PROGRESS)
    assert "wire refunds" in OpenClaw(user).ask("let's continue")


def test_small_talk_or_a_wordy_go_ahead_after_a_reset_replaces_nothing(user):
    host = OpenClaw(user)
    host.say(TASK, PROGRESS)
    for prompt in (
        "hi", "thanks!", "What did we decide?", "继续", "继续昨天的任务",
        "Hi Sam", "hey, what's up?", "hello, I'm back", "嗨",
    ):  # fmt: skip
        host.reset()
        host.say(prompt, "Sure. How can I help?")
        state = user.json("state")
        assert state["objective"] == TASK and "wire refunds" in state["next"], prompt


def test_a_crash_in_the_middle_of_a_turn_keeps_the_request(user):
    ClaudeCode(user).ask(TASK)
    assert TASK in ClaudeCode(user).opening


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


def test_openclaws_wrappers_are_understood(user):
    host = OpenClaw(user)
    host.say(f'Conversation info (untrusted metadata):\n```json\n{{"sender": "42"}}\n```\n\n{TASK}', PROGRESS)
    host.reset()
    injected = host.send("before_prompt_build", {"prompt": "continue"})["prependContext"]
    assert f"Objective: {TASK}\n" in injected and "sender" not in injected


def test_a_chore_or_a_greeting_is_no_new_objective(user):
    host = OpenClaw(user)
    host.say(TASK, PROGRESS)
    for prompt in ("run the tests", "commit and push", "跑一下测试", "hi claude", "晚安", "how's it going"):
        host.say(prompt, "Sure.")
    assert user.json("state")["objective"] == TASK


def test_narration_between_tool_calls_is_not_left_open(user):
    calls = [(*EDIT, "The fixture isn't loaded yet."), (*EDIT, "I still need to update the snapshot.")]
    ClaudeCode(user).say("Repair the clock test", "Fixed. The test now passes.", calls)
    assert (user.json("state")["next"], user.json("state")["status"]) == ("", "answered")


def test_a_crashed_request_becomes_the_objective_of_the_session_that_goes_on(user):
    ClaudeCode(user).ask(TASK)
    ClaudeCode(user).say("continue", "Moved one table.", [EDIT])
    assert user.json("state")["objective"] == TASK


def test_the_briefing_is_not_recalled_again(user):
    ClaudeCode(user).say(TASK, PROGRESS)
    assert "pgloader" not in ClaudeCode(user).ask("Does pgloader keep the types of the billing tables?")


def test_a_new_answer_to_what_was_is_kept(user):
    host = OpenClaw(user)
    host.say(TASK, PROGRESS)
    host.say("What was the error in the last run?", "A unique violation on row 9931.")
    assert user.found("9931") and user.json("state")["objective"] == TASK


def test_what_was_open_before_a_reset_is_neither_the_next_tasks_own_nor_closed_by_it(user):
    def listed(item):
        return [("TodoWrite", {"todos": [{"content": item, "status": "pending"}]}, "ok")]

    host = OpenClaw(user)
    host.say(TASK, "Started.", listed("Wire refunds"))
    host.reset()
    host.say("Repaint the garden shed in green", "Started.", listed("Buy primer"))
    assert user.json("state")["next"] == "Buy primer"
    assert open_items(user) == ["Buy primer", "Wire refunds"]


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
    assert f"had not ended)\nObjective: {TASK}" in ClaudeCode(user).opening


def test_tasks_that_are_created_one_by_one_open_and_close(user):
    host = ClaudeCode(user)
    created = [
        ("TaskCreate", {"subject": subject}, f"Task #{number} created successfully: {subject}")
        for number, subject in enumerate(["Wire refunds", "Write docs"], 1)
    ]
    host.say(TASK, "Started.", created)
    host.say("go on", "One down.", [("TaskUpdate", {"taskId": "1", "status": "completed"}, "Updated task #1 status")])
    assert user.json("state")["next"] == "Write docs" and open_items(user) == ["Write docs"]


@pytest.mark.parametrize("kind", [ClaudeCode, OpenClaw])
def test_work_that_was_declared_done_is_not_offered(user, kind):
    host = kind(user)
    host.say(TASK, PROGRESS)
    host.reset()
    host.say("continue", "Looking at it.", [EDIT])
    user("checkpoint", "--done")
    assert host.reset() + host.ask("hello") == "" and user.json("state") is None
    assert open_items(user) == workflow_items(user, "pending") == []


def test_a_retry_after_a_failed_run_is_briefed_again(user):
    host = OpenClaw(user)
    host.say("Repaint the shed", "TODO: buy primer.")
    host.compact()
    host.ask(TASK)
    failed = {"role": "assistant", "content": [], "stopReason": "error", "errorMessage": "overloaded"}
    host.messages += [{"role": "user", "content": TASK}, failed]
    host.send("agent_end", {"messages": host.messages, "success": True})
    injected = host.say("try again", "Rate limiting is in place.", [EDIT])
    assert "buy primer" in injected and TASK in injected and user.json("state")["objective"] == TASK
    assert host.ask("ok") == ""


def test_going_on_needs_no_rule_in_any_language_after_any_number_of_resets(user):
    host = ClaudeCode(user)
    host.say(TASK, PROGRESS, [EDIT])
    for go_on in ("continue", "weiter", "続けて", "계속", "продолжай"):
        host.reset()
        host.say(go_on, "Looking at it.")
    resumed = host.reset()
    assert all(part in resumed for part in (f"Objective: {TASK}", "pgloader", "wire refunds", "src/pay.py"))


def test_a_parallel_session_has_its_own_work_and_writes_to_no_other_record(user):
    owner = ClaudeCode(user)
    owner.say(TASK, PROGRESS)
    owners = user.store / user.json("state")["file"]
    before = owners.read_bytes()
    other = ClaudeCode(user)
    other.say("Finish writing release notes for v2", "The notes are written.", [EDIT])
    state = user.json("state")
    assert (state["objective"], state["next"], state["decisions"]) == ("Finish writing release notes for v2", "", [])
    assert owners.read_bytes() == before and f"Objective: {TASK}" in owner.compact()


def test_a_new_session_hears_only_a_few_lines_of_work_that_left_nothing_open(user):
    host = ClaudeCode(user)
    for number in range(6):
        host.say(f"Rename the ledger column number{number}", f"Column {number} is renamed. " * 30, [EDIT])
    opening = ClaudeCode(user).opening
    assert "Objective: Rename the ledger column number5" in opening and "Last reply: Column 5 is renamed" in opening
    assert "src/pay.py" in opening
    assert len(opening) <= 600 < 2000 < len(host.reset()) <= 3200


def test_a_scripted_run_gets_a_line_and_the_persons_work_leads(user):
    ClaudeCode(user).say(TASK, PROGRESS)
    script = ClaudeCode(user)
    script.entrypoint = "sdk-cli"
    script.say("Summarise the nightly build log", "It is green.")
    opening = ClaudeCode(user).opening
    assert f"Objective: {TASK}" in opening and "scripted): Summarise the nightly build log" in opening
    assert user.json("state")["objective"] == TASK and TASK in (user.store / "CURRENT_STATE.md").read_text()


def test_a_request_survives_four_subagents_and_a_crash(user):
    host = ClaudeCode(user)
    host.ask(TASK)
    for number in range(4):
        host.send("SubagentStart", agent_id=f"a{number}", agent_type="scout")
    assert f"Objective: {TASK}" in ClaudeCode(user).opening


def test_fifteen_results_are_kept_and_only_those_shown_are_let_go(user):
    host = ClaudeCode(user)
    host.say(TASK)
    for number in range(15):
        host.send(
            "SubagentStop",
            agent_id=f"a{number}",
            agent_type="scout",
            last_assistant_message=f"Table t{number}x is fine.",
        )
    assert user.json("state")["results"].count("is fine") == 15
    assert host.say("any news?", "All are fine.").count("is fine") == 15 and user.json("state")["results"] == ""


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini])
def test_a_crashed_turn_is_read_from_its_transcript_and_logged_once(user, kind):
    user.env["MEMORY_NOW"] = "2026-03-02T09:00"
    crashed = kind(user)
    crashed.ask(TASK)
    failing = ("Bash", {"command": "make migrate"}, "Error: relation refunds does not exist", "Now the data.")
    crashed.write(TASK, "", [EDIT, failing])
    user.env["MEMORY_NOW"] = "2026-03-02T12:00"
    for _ in range(2):
        opening = ClaudeCode(user).opening
        for part in (
            "3 h ago; its last turn had not ended",
            TASK,
            "src/pay.py",
            "make migrate",
            "refunds does not",
            "Now the",
        ):
            assert part in opening
    crashed.answer("", "It ran after all.")
    logged = session_logs(user)
    assert [logged.count(part) for part in (f"**User:** {TASK}", "Now the data.", "It ran after all.")] == [1, 1, 1]


def test_the_latest_list_stays_whole_because_the_next_request_points_at_it(user):
    host = ClaudeCode(user)
    findings = [f"{number}. Finding f{number}x: " + "the details go on and on. " * 8 for number in range(1, 13)]
    host.say("Review the billing module", "\n".join(["I found these:", *findings, "Which shall I fix?"]))
    host.ask("do 8 and 9")
    host.write("do 8 and 9", "", [(*EDIT, "Starting.")])
    opening = ClaudeCode(user).opening
    assert all(f"{number}. Finding f{number}x" in opening for number in range(1, 13))
    assert "Which shall I fix?" in opening and "do 8 and 9" in opening


def test_the_hosts_summary_serves_later_sessions_and_not_the_compacted_one(user):
    host = ClaudeCode(user)
    host.say(TASK, PROGRESS)
    host.compact()
    host.send("PostCompact", trigger="auto", compact_summary="The quokka replica lags by an hour.")
    assert "quokka" not in host.compact() and "quokka replica" in ClaudeCode(user).opening


def test_to_dos_outlast_other_requests_and_a_reset_and_say_that_they_may_be_old(user):
    host = ClaudeCode(user)
    host.say(TASK, "Started.", [todos(Wire_refunds="pending")])
    assert "last updated before" not in host.compact()
    host.say("Use batches of five hundred rows", "Changed.", [EDIT])
    assert "Next Action: Wire refunds\n(The to-do list was last updated before" in host.reset()
    host.say("continue", "Looking at it.")
    assert user.json("state")["next"] == "Wire refunds"


@pytest.mark.parametrize(("request_", "own"), [("Fix login", True), ("修复登录", True), ("Fix it for Windows", False)])
def test_a_short_order_that_opens_a_session_is_its_objective(user, request_, own):
    ClaudeCode(user).say(TASK)
    ClaudeCode(user).say(request_)
    assert user.json("state")["objective"] == (request_ if own else TASK)


def test_captured_to_dos_that_have_left_pending_are_neither_told_nor_taken_over(user):
    user.env["MEMORY_NOW"] = "2026-03-01T09:00:00"
    listed = todos(Drop_the_okapi_schema="in_progress")
    ClaudeCode(user).say("Move the ledger\nTODO: renew the domain", "TODO: backfill the heron table.", [listed])
    user.env["MEMORY_NOW"] = "2026-03-30T09:00:00"
    assert "okapi" in ClaudeCode(user).opening
    user.env["MEMORY_NOW"] = "2026-03-31T09:00:00"
    host = ClaudeCode(user)
    assert "Next Action: TODO: renew the domain" in host.opening and "okapi" not in host.opening
    assert "Next Action:\n" not in host.opening
    host.say("Paint the flamingo banner", "It is painted.", [EDIT])
    assert [item["text"] for item in user.json("pending")] == ["TODO: renew the domain"]


def test_a_long_sessions_to_do_list_fades_from_its_briefing_too(user):
    user.env["MEMORY_NOW"] = "2026-03-01T09:00:00"
    host = ClaudeCode(user)
    host.say("Move the ledger to Postgres", "Begun.", [todos(Drop_the_okapi_schema="pending")])
    user.env["MEMORY_NOW"] = "2026-03-30T09:00:00"
    host.say("Paint the flamingo banner", "It is painted.", [EDIT])
    assert "okapi" in host.start("resume") and "okapi" not in host.start("resume", now="2026-03-31T09:00:00")
