"""What the end of a turn keeps, and what it leaves out."""

import json

import pytest

from conftest import FIXTURES, holders, snapshot
from replay import COMMIT, EDIT, ClaudeCode, Codex, Gemini, OpenClaw, open_items, session_logs, todos, workflow_items

DECISION = "We decided to store integer cents, because floats drift."


def replay_recording(user, name):
    for line in (FIXTURES / f"recordings/openclaw-{name}.jsonl").read_text(encoding="utf-8").splitlines():
        user.hook("openclaw", json.loads(line))


def test_a_turn_is_logged_in_the_classic_lines_and_recalled_months_later(user):
    OpenClaw(user).say("Fix invoice rounding #ledger", DECISION, now="2026-03-02T09:15")
    assert (
        "### 09:15\n- **Topic:** Fix invoice rounding #ledger\n- **Messages:** 1 user / 1 assistant\n"
        f"- **Est. tokens:** ~21\n\n> **User:** Fix invoice rounding #ledger\n\n> **Assistant:** {DECISION}\n"
    ) in session_logs(user)
    user("clear")
    assert "floats drift" in user("before-task", "why integer cents?", now="2026-11-01")


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini, OpenClaw])
def test_the_workflow_summary_is_really_filled(user, kind):
    tests = ("Bash", {"command": "pytest -q"}, "....\n12 passed in 0.3s")
    prompt = "Fix invoice rounding. I prefer small commits."
    kind(user).say(prompt, f"{DECISION}\nTODO: backfill March.", [EDIT, tests, COMMIT])
    (document,) = (json.loads(path.read_text()) for path in user.store.glob("workflow-summaries/*.json"))
    (entry,) = document["entries"]
    assert {"createdAt", "sessionKey", "sessionId"} <= set(document) and entry.pop("timestamp").endswith("Z")
    assert entry == {
        "taskLabel": prompt,
        "outcomes": [
            f"commit 4be81fa: Round half up — for: {prompt}",
            f"edit: src/pay.py — for: {prompt}",
            "tests: 12 passed in 0.3s (pytest -q)",
        ],
        "decisions": [DECISION],
        "pending": ["TODO: backfill March."],
        "importantContext": ["I prefer small commits."],
    }


def test_failed_calls_and_tool_output_are_not_kept(user):
    calls = [("Edit", {"file_path": "a.py"}, "Error: no match"), ("Read", {"file_path": "b.py"}, "quokka dump")]
    ClaudeCode(user).say("Look at the order table", "Order 12345678 was defaced.", calls)
    assert workflow_items(user, "outcomes") == [] and holders(user.store, "quokka") == []


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini])
def test_the_hosts_to_do_list_opens_and_closes_pending_items(user, kind):
    host = kind(user)
    host.say("Build the billing module", "Started.", [todos(Wire_refunds="in_progress", Write_docs="pending")])
    assert open_items(user) == ["Wire refunds", "Write docs"]
    assert user.json("state")["step"] == "Wire refunds"
    host.say("go on", "One down.", [todos(Wire_refunds="completed", Write_docs="pending")])
    assert workflow_items(user, "outcomes") == ["finished: Wire refunds"]
    assert workflow_items(user, "pending") == ["Write docs"] and user.json("state")["next"] == "Write docs"


@pytest.mark.parametrize(
    ("prompt", "reply", "left"),
    [
        ("I emailed the agency.", "Good.", ["Rewrite the rubric"]),
        ("do those too", "Both are done.", ["Email the agency", "Rewrite the rubric"]),
        ("Is the rubric long?", "Two pages.", ["Email the agency", "Rewrite the rubric"]),
    ],
)
def test_a_stated_item_closes_when_it_is_reported_done(user, prompt, reply, left):
    host = OpenClaw(user)
    host.say("Shorten the interview", "Next steps:\n- Email the agency\n- Rewrite the rubric")
    host.say(prompt, reply, [EDIT])
    assert open_items(user) == left


def test_a_retry_or_replayed_history_is_captured_once(user):
    openclaw, claude = OpenClaw(user), ClaudeCode(user)
    openclaw.say("Count the quokkas", "Seven.")
    claude.say("Count the narwhals", "Nine.")
    openclaw.send("agent_end", {"messages": openclaw.messages, "success": True})
    claude.send("Stop", last_assistant_message="Nine.")
    for host in (openclaw, claude):
        host.say("Weigh them all", "Heavy.")
        host.reset()
    assert [session_logs(user).count(f"**User:** {start}") for start in ("Count", "Weigh")] == [2, 2]


def test_only_the_new_part_of_a_transcript_is_read(user):
    host = ClaudeCode(user)
    host.say("Count the quokkas", "Seven.")
    host.transcript.write_bytes(
        host.transcript.read_bytes().replace(b"quokkas", b"walrusx").replace(b"Seven", b"Eight")
    )
    host.say("Weigh them all", "Heavy.")
    assert "walrusx" not in session_logs(user) and "Heavy." in session_logs(user)


def test_recalled_text_and_summaries_are_never_saved_again(user):
    user.save("Fix invoice rounding", DECISION)
    recalled, summary = user("before-task", "invoice rounding"), user("summary", "today")
    host = OpenClaw(user)
    host.say("hi", "Hello.")
    before = snapshot(user.store, skip=(".index", ".local"))
    for _ in range(5):
        host.say(recalled, summary)
        host.say(summary, recalled)
    assert snapshot(user.store, skip=(".index", ".local")) == before


def test_heartbeats_leave_only_the_one_decision(user):
    host = OpenClaw(user)
    for number in range(31):
        host.answer(*(("Pick a money type", DECISION) if number == 15 else (f"Poll {number}", "HEARTBEAT_OK")))
    assert session_logs(user).count("\n### ") == 1 and user.json("state")["decisions"] == [DECISION]


@pytest.mark.parametrize("name", ["heartbeat", "memory-flush", "provider-error"])
def test_recorded_automatic_and_failed_runs_keep_the_objective(user, name):
    objective = "Keep the replica in the west region."  # One recording has this user's turn before the host's.
    user("checkpoint", "--objective", objective)
    replay_recording(user, name)
    assert user.json("state")["objective"] == objective
    assert not any(word in session_logs(user).lower() for word in ("heartbeat", "flush"))


def test_a_recorded_group_turn_stays_in_its_group(user):
    replay_recording(user, "telegram-group")
    assert "chat: " in session_logs(user) and "openclaw:ctx" not in session_logs(user)
    assert user.json("sessions") == []


@pytest.mark.parametrize("name", ["no-reply-retry", "subagent", "webchat-tool-turn"])
def test_replaying_a_recording_twice_adds_nothing(user, name):
    replay_recording(user, name)
    logged = session_logs(user)
    replay_recording(user, name)
    assert "**Assistant:**" in logged and session_logs(user) == logged and "[host text removed]" not in logged


def test_a_recorded_claude_code_transcript_gives_only_what_was_said(user):
    host = ClaudeCode(user)
    host.transcript.write_bytes((FIXTURES / "recordings/claude-code-transcript.jsonl").read_bytes())
    host.send("Stop")
    logged = session_logs(user)
    assert logged.count("**User:**") >= 2
    assert not any(mark in logged for mark in ("<command-", "<task-notification>", "[host text removed]", "MARK_"))


PARTS = {
    "autoExtract": lambda user: user.json("state"),
    "sessionLogging": session_logs,
    "enabled": lambda user: workflow_items(user, "decisions"),
}


@pytest.mark.parametrize("setting", PARTS)
def test_a_host_setting_turns_its_part_off(user, setting):
    messages = [{"role": "user", "content": "Pick a money type"}, {"role": "assistant", "content": DECISION}]
    payload = {"hook": "agent_end", "event": {"messages": messages, "success": True}, "ctx": {}}
    user.hook("openclaw", {**payload, "config": {setting: False}})
    assert not PARTS[setting](user)
    user.hook("openclaw", {**payload, "ctx": {"sessionKey": "agent:main:other"}})
    assert PARTS[setting](user)


def test_an_ignored_prompts_reply_is_ignored_on_a_host_without_transcripts(user):
    user("settings", "ignorePatterns", "^private")
    user.hook("codex", {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "private: zebra"})
    user.hook("codex", {"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "TODO: book zebra"})
    assert holders(user.store, "zebra") == []


def test_a_scheduled_turn_is_not_captured_from_a_later_turns_history(user):
    host = OpenClaw(user)
    host.say("Count the quokkas")
    host.ctx["trigger"] = "cron"
    host.say("Check my inbox for zebras", "Nothing new.")
    host.ctx["trigger"] = "user"
    host.say("Weigh the quokkas")
    assert "zebra" not in session_logs(user) and "Weigh" in session_logs(user)


@pytest.mark.parametrize("kind", [ClaudeCode, OpenClaw])
def test_a_request_may_start_with_a_slash(user, kind):
    kind(user).say("/news scraper is broken again")
    assert user.json("state")["objective"] == "/news scraper is broken again"


def test_a_quiet_commit_and_cargos_real_count_are_outcomes(user):
    cargo = "test result: ok. 41 passed; 0 failed\ntest result: ok. 0 passed; 0 failed"
    calls = [("Bash", {"command": "git commit -q -m 'Round up'"}, ""), ("Bash", {"command": "cargo test"}, cargo)]
    ClaudeCode(user).say("Ship the rounding", "Shipped.", calls)
    assert workflow_items(user, "outcomes") == [
        "commit: Round up — for: Ship the rounding",
        "tests: 41 passed, 0 failed (cargo test)",
    ]


@pytest.mark.parametrize("reply", ["Authentication failed because her clock is off.", "Error: is the wrong prefix."])
def test_an_answer_that_sounds_like_a_hosts_error_is_kept(user, reply):
    ClaudeCode(user).say("Why can Mira not log in?", reply)
    assert reply in session_logs(user)


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini, OpenClaw])
def test_commands_and_paths_are_masked_logged_and_searchable(user, kind):
    deploy = ("Bash", {"command": "API_TOKEN=walrus123 kubectl rollout restart quokkad"}, "restarted")
    failing = ("Bash", {"command": "make seed"}, "Error: no such table\nDB_PASSWORD=walrus456")
    kind(user).say("Restart the service", "Restarted.", [EDIT, deploy, failing])
    for query in ("kubectl quokkad", "src/pay.py", "make seed"):
        assert user.found(query, "--kind", "session")
    assert holders(user.store, "walrus") == []


def test_an_outcome_names_the_request_that_a_go_ahead_served(user):
    host = ClaudeCode(user)
    host.say("Fix invoice rounding", "Shall I round half up?")
    host.say("yes", "Done.", [EDIT])
    assert workflow_items(user, "outcomes") == ["edit: src/pay.py — for: Fix invoice rounding"]


def test_a_turn_is_logged_under_its_own_time(user):
    user.env["MEMORY_NOW"] = "2026-03-03T08:00"
    host = ClaudeCode(user)
    host.append(
        host.row("user", "Count the quokkas", timestamp="2026-03-02T23:50:00Z"), host.row("assistant", "Seven.")
    )
    host.stop("Seven.")
    (log,) = user.store.glob("sessions/2026-03-02/*")
    assert "### 23:50" in log.read_text()


def test_a_long_session_goes_on_in_small_files_and_loses_nothing(user):
    host = ClaudeCode(user)
    for number in range(45):
        host.write(f"Rename column c{number}x", "Renamed. " * 200, [EDIT])
    host.stop("")
    assert session_logs(user).count("**User:**") == len(workflow_items(user, "outcomes")) == 45
    assert max(path.stat().st_size for path in user.store.glob("sessions/*/*")) < 20_000
    assert user.found("c0x", "--kind", "session") and user.found("c44x", "--kind", "session")


def test_a_backlog_that_was_cut_off_half_way_is_logged_once(user):
    user.env["MEMORY_NOW"] = "2026-03-04T12:00"
    host = ClaudeCode(user)
    for day in (2, 3, 4):
        host.append(host.row("user", f"Count quokka pen{day}", timestamp=f"2026-03-0{day}T09:00:00Z"))
        host.append(host.row("assistant", "Seven."))
    obstacle = user.write("sessions/2026-03-04", "A file where the last turn needs a folder")
    assert user.run("hook", host.name, stdin=json.dumps(host.payload("Stop"))).stderr
    obstacle.unlink()
    host.stop("Seven.")
    assert session_logs(user).count("**User:**") == len(user.json("state")["requests"]) == 3


def test_a_short_answer_to_a_go_ahead_is_logged_and_thanks_are_not(user):
    host = ClaudeCode(user)
    host.say("Tidy the schema of billing", "Shall I drop it?")
    host.say("yes", "The wombat table is gone.")
    host.say("thanks", "Any time.")
    assert user.found("wombat") and session_logs(user).count("\n### ") == 2
