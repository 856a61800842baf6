"""Each host's transcript and wrappers: what the person said and the tools did, once, and nothing else."""

import json

import pytest

from agent_memory.hosts import openclaw, read_transcript
from agent_memory.hosts.typed import typed_by_user
from conftest import FIXTURES, holders
from replay import EDIT, ClaudeCode, Codex, Gemini, OpenClaw, session_logs

RECORDINGS = FIXTURES / "recordings"
TASK = "Migrate the billing tables to Postgres"
PLAN = "# Move billing in two steps\n\nFirst copy the quokka ledger, then switch the readers."
with_transcripts = pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini])


def replay_hooks(user, host, name):
    lines = (RECORDINGS / name).read_text().splitlines()
    return [user.hook(host, {**json.loads(line), "cwd": str(user.workspace)}) for line in lines]


@pytest.mark.parametrize(
    "prompt",
    [
        "<ide_opened_file>The user opened a.py</ide_opened_file>\n{}",
        "<ide_opened_file>a.py</ide_opened_file><ide_selection>x = 1\ny = 2</ide_selection> {}",
        "{}\n\n<system-reminder>\nBe brief.\n</system-reminder>",
        "<system_instruction>\nYou run inside an app.\n</system_instruction>\n\n{}",
        "<environment_context>\n  <cwd>/p</cwd>\n</environment_context>\n{}",
        "# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:\n{}",
        "<additional_data>\nOpen: a.py\n</additional_data>\n<user_query>\n{}\n</user_query>",
        "<editorContext>a.py</editorContext>\n<userRequest>{}</userRequest>",
        '<attached_files count="1">a.py</attached_files>\n{}',
        "Here is the user's editor context as a JSON object.\n```json\n[]\n```\n{}",
        "<hook_context>ours</hook_context>\n\n{}",
        "{}\n--- Content from referenced files ---\nname,phone\n--- End of content ---",
    ],
)
def test_a_wrapper_is_not_the_users_words(prompt):
    assert typed_by_user(prompt.format(TASK)) == openclaw.typed_by_user(prompt.format(TASK)) == TASK


@pytest.mark.parametrize(
    "prompt",
    [
        "System: [2026-03-02 09:15:00 UTC] Exec completed\n\n[Mon 2026-03-02 09:15 UTC] {}",
        "[Telegram Dana id:42 +5m 2026-03-02 09:15 UTC] {}\n[message_id: 7]",
        "[Chat messages since your last reply - for context]\nTom: hi\n\n[Current message - respond to this]\n{}",
        "[Queued messages while agent was busy]\n\n---\nQueued #1\n[Mon 2026-03-02 09:15 UTC] {}",
        "[media attached: /media/1.jpg (image/jpeg)]\n{}",
    ],
)
def test_openclaws_own_wrappers_are_not_the_users_words(prompt):
    assert openclaw.typed_by_user(prompt.format(TASK)) == TASK


@pytest.mark.parametrize(
    "prompt",
    [
        "<my-button>Go</my-button> does not render",
        "<SelectionPanel>x</SelectionPanel> is too wide",
        "Explain this:\n<error_log>\nboom\n</error_log>",
        "Why is <ide_selection>x</ide_selection> in my logs?",
        "```\n<system-reminder>x</system-reminder>\n```",
        "<system-reminder> is never closed in </div>",
    ],
)
def test_markup_that_the_user_typed_stays(prompt):
    assert typed_by_user(prompt) == prompt


@pytest.mark.parametrize(
    "prompt",
    [
        "<task-notification>done</task-notification>\nRead the output file",
        '<teammate-message id="a">hi</teammate-message>',
        "<bash-input>ls</bash-input>",
        "<command-name>/model</command-name>",
        "/compact keep the plan",
    ],
)
def test_what_the_host_wrote_is_no_request(prompt):
    assert typed_by_user(prompt) == ""


def test_a_slash_command_is_kept_with_its_arguments(user):
    host = ClaudeCode(user)
    host.ask("/review 158")
    row = "<command-message>review</command-message>\n<command-name>/review</command-name>"
    host.answer(f"{row}\n<command-args>158</command-args>", "Two findings.")
    assert user.json("state")["requests"] == ["/review 158"]
    for number in range(4):
        ClaudeCode(user).say(f"Rename the ledger column c{number}x")
    assert ClaudeCode(user).ask("/review 158") == ""


def test_geminis_file_reference_stores_the_request_alone(user):
    replay_hooks(user, "gemini", "gemini-at-file.jsonl")
    assert user.json("state")["objective"] == "Fix the column order in @customers.csv please"
    assert holders(user.store, "quillfeather") == []


def test_recorded_transcripts_give_their_turns_calls_and_times():
    codex = read_transcript("codex", str(RECORDINGS / "codex-transcript.jsonl"), 0)
    gemini = read_transcript("gemini", str(RECORDINGS / "gemini-transcript.jsonl"), 0)
    told = [(turn.request[:22], len(turn.replies), turn.at[:19]) for turn in codex.turns + gemini.turns]
    assert told == [
        ("Move the staging proxy", 1, "2026-12-25T04:00:17"),
        ("Where were we?", 1, "2026-12-25T04:00:21"),
        ("Move the staging proxy", 1, "2026-12-25T04:00:31"),
    ]
    calls = [(call.name, call.output, call.succeeded) for turn in codex.turns + gemini.turns for call in turn.calls]
    assert calls == [("exec_command", "8443\n", True), ("read_file", "port: 8080\n", True)]
    assert codex.scripted and codex.summary


def test_what_is_typed_or_answered_in_mid_turn_is_kept(user):
    host = ClaudeCode(user)
    host.ask(TASK)
    refusal = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse staging"
    )
    host.write(TASK, "", [("Bash", {"command": "deploy production"}, refusal)])
    host.append({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and keep the old ids"}})
    host.append({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "x", "commandMode": "bash"}})
    question, answer = host.call_rows("q", "AskUserQuestion", {}, "User has answered your questions: …")
    host.append(question, {**answer, "toolUseResult": {"answers": {"Which pooler?": "pgbouncer"}}})
    host.answer("", "Done.")
    state = user.json("state")
    assert state["requests"] == [TASK, "use staging", "and keep the old ids", "Which pooler? → pgbouncer"]
    assert state["objective"] == TASK and user.found("pgbouncer") and "ran deploy" not in session_logs(user)


def test_an_answer_through_codexs_tool_is_kept(user):
    questions = {"questions": [{"id": "pooler", "question": "Which pooler?"}]}
    Codex(user).say(
        TASK, "Done.", [("request_user_input", questions, '{"answers": {"pooler": {"answers": ["odyssey"]}}}')]
    )
    assert user.json("state")["requests"] == [TASK, "Which pooler? → odyssey"]


@pytest.mark.parametrize("has_transcript", [True, False])
def test_a_request_that_was_interrupted_is_kept_beside_the_next(user, has_transcript):
    host = Codex(user)
    host.ask("Deploy the quokka service to production")
    if has_transcript:
        host.write("Deploy the quokka service to production", "")
        host.append(host.event("turn_aborted"))
    host.ask("no, use staging")
    host.stop("It is on staging.", host.write("no, use staging", "It is on staging.") if has_transcript else "t2")
    assert user.json("state")["requests"] == ["Deploy the quokka service to production", "no, use staging"]
    assert session_logs(user).count("**User:**") == 2


def test_a_codex_subagents_prompt_is_its_task_and_not_the_users_request(user):
    replies = replay_hooks(user, "codex", "codex-subagent.jsonl")
    state = user.json("state")
    assert state["requests"] == ["Now convert the okapi indexes too, and use a helper."]
    assert "Task: Count the marmot files" in state["results"]
    assert ["parent agent" in str(reply) for reply in replies[2:4]] == [True, False]


def test_codexs_scripts_give_their_commands_and_patches(user):
    host = Codex(user)
    host.write(TASK, "")
    host.append(
        host.item(
            "custom_tool_call", call_id="c", name="exec", input='await tools.exec_command({"cmd":"cat \\"a/b.py\\""})'
        ),
        host.event("patch_apply_end", success=True, changes={str(user.workspace / "src/pay.py"): {}}),
        host.item("custom_tool_call_output", call_id="c", output=[{"text": "Script completed\nOutput:\n"}]),
    )
    host.stop("Done.")
    assert "edited src/pay.py\nread a/b.py\n" in session_logs(user)


@pytest.mark.parametrize("handed_on", [False, True])
def test_an_approved_plan_is_the_objective_comes_back_and_is_searchable(user, handed_on):
    host = ClaudeCode(user)
    if handed_on:
        host.say(f"Implement the following plan:\n\n{PLAN}", "Started.")
    else:
        host.say(TASK, "Started.", [("ExitPlanMode", {"plan": PLAN}, "User has approved your plan.")])
    compacted = host.compact()
    assert "Objective: Move billing in two steps" in compacted and "copy the quokka ledger" in compacted
    assert user.found("quokka ledger", "--kind", "session")


def test_a_plan_that_was_refused_is_not_kept(user):
    ClaudeCode(user).say(TASK, "Fine.", [("ExitPlanMode", {"plan": PLAN}, "The user doesn't want to proceed.")])
    assert (user.json("state")["objective"], user.json("state")["plan"]) == (TASK, "")


@pytest.mark.parametrize("parent_was_captured", [True, False])
def test_a_fork_keeps_its_earlier_turns_once_and_its_new_one(user, parent_was_captured):
    rows = [json.loads(line) for line in (RECORDINGS / "claude-code-fork-transcript.jsonl").read_text().splitlines()]
    reply = rows[-1]["message"]["content"][0]["text"]
    host = ClaudeCode(user)
    for turn in (rows[:2], rows[2:4]) if parent_was_captured else ():
        host.append(*turn)
        host.stop(reply)
    assert host.start("fork") == ""
    host.ask("Try the tapir approach instead.")
    host.append(*rows)
    host.stop(reply, rows[-2]["promptId"])
    assert [session_logs(user).count(f"**User:** {start}") for start in ("Migrate", "Rewrite", "Try")] == [1, 1, 1]
    assert "okapi" in host.reset()


@with_transcripts
@pytest.mark.parametrize("lagging", ["the reply", "the whole turn"])
def test_what_the_transcript_writes_after_the_hook_is_kept_once(user, kind, lagging):
    host = kind(user)
    host.ask(TASK)
    if lagging == "the reply":
        host.write(TASK, "", [EDIT])
    host.stop("Moved the invoices.")
    host.write(*(("", "Moved the invoices.") if lagging == "the reply" else (TASK, "Moved the invoices.", [EDIT])))
    host.say("Weigh the quokkas", "Heavy.")
    parts = (f"**User:** {TASK}", "Moved the invoices.", "edited src/pay.py", "Heavy.")
    assert [session_logs(user).count(part) for part in parts] == [1, 1, 1, 1]


@with_transcripts
@pytest.mark.parametrize("content", [None, '{"layout": 9, "text": "x"}\n', '{\n  "messages": []\n}\n', "\0\xff"])
def test_a_missing_or_unknown_transcript_falls_back_to_the_payload(user, kind, content):
    host = kind(user)
    host.ask(TASK)
    host.transcript.unlink() if content is None else host.transcript.write_text(content)
    name = "AfterAgent" if kind is Gemini else "Stop"
    payload = host.payload(name, last_assistant_message="Moved the invoices.")
    assert "unexpected" not in user.run("hook", host.name, stdin=json.dumps(payload)).stderr
    assert f"**User:** {TASK}\n\n> **Assistant:** Moved the invoices." in session_logs(user)


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini, OpenClaw])
def test_the_same_words_twice_are_two_turns(user, kind):
    host = kind(user)
    for _ in range(3):
        host.say("Roll the quokka dice", "Six.")
    assert session_logs(user).count("Six.") == 3


def test_geminis_compression_is_a_summary_and_its_copies_are_no_turns(user):
    host = Gemini(user)
    host.say(TASK, "Moved the invoices.")
    host.compact()
    rewritten = [
        ("user", "The quokka replica lags."),
        ("gemini", "Got it."),
        ("user", TASK),
        ("gemini", "Moved the invoices."),
    ]
    host.append({"$set": {"sessionId": host.id}})
    host.append(
        *({"id": f"new{n}", "type": kind, "content": [{"text": text}]} for n, (kind, text) in enumerate(rewritten))
    )
    host.append({"$patch": {"removeIds": ["old"]}})
    host.say("go on", "Moved the refunds.")
    assert user.json("state")["requests"] == [TASK, "go on"] and session_logs(user).count("Moved the") == 2
    assert "compaction: The quokka replica lags." in ClaudeCode(user).ask("where were we?")


@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
def test_a_result_that_the_host_showed_the_parent_stops_waiting(user, kind):
    host = kind(user)
    host.say(TASK, "Noted.")
    host.send("SubagentStop", agent_id="a1", agent_type="scout", last_assistant_message="There are nine tables.")
    if kind is Codex:
        notice = "<subagent_notification>There are nine tables.</subagent_notification>"
        host.append(host.item("message", role="user", content=[{"text": notice}]))
    else:
        host.write("<task-notification>There are nine tables.</task-notification>", "")
    host.answer("", "Noted.")
    assert user.json("state")["results"] == ""


def test_an_openclaw_run_that_added_nothing_does_not_log_the_last_turn_again(user):
    host = OpenClaw(user)
    host.say(TASK, "Moved the invoices.")
    host.send("agent_end", {"messages": host.messages, "success": False, "runId": "aborted"})
    assert session_logs(user).count("Moved the invoices.") == 1 and not user.json("state")["cut_off"]


def test_an_openclaw_subagents_task_follows_the_marker_on_its_own_line():
    prompt = "[Subagent Context] Do the [Subagent Task]; no more.\n\n[Subagent Task]\n\nCount the files.\n\nBegin."
    assert openclaw.typed_by_user(prompt) == "Count the files."
