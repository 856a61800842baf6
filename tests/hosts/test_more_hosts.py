"""OpenCode, Copilot CLI, Qwen Code and Cursor: what holds in each, then what is peculiar to one."""

import json
import shutil
import subprocess
import threading

import pytest

import past
from agent_memory.hosts import read_transcript
from conftest import FIXTURES, posix_only, repository, snapshot
from more_hosts import ALL, Copilot, Cursor, OpenCode, Qwen, store_in_opencode
from replay import EDIT, session_logs

TASK = "Migrate the quokka billing tables to the new schema."
FAILING = ("Bash", {"command": "make migrate"}, "Error: relation refunds does not exist")
RECORDED_REPLY = "I changed the first part. Next: check the remaining parts."
RECORDINGS = FIXTURES / "recordings"
in_each = pytest.mark.parametrize("kind", ALL)


@in_each
def test_a_prompt_recalls_and_a_turn_is_captured_once_with_its_calls(user, kind):
    user("note", "The staging proxy listens on port 48213")
    host = kind(user, hooked=True)
    assert "48213" in host.say("Which port does the staging proxy listen on?", "It is 48213.")
    host.say(TASK, "Moved the invoices.", [EDIT, FAILING])
    logs = session_logs(user)
    assert [logs.count(part) for part in (f"**User:** {TASK}", "Moved the invoices.", "make migrate")] == [1, 1, 1]
    assert not any(word in logs for word in ("think", "Injected", "REDACTED", "shellId", "datetime", "timestamp"))
    assert (
        "**Failed:** make migrate\n\n> **Error:** Error: relation" if kind is not Cursor else "**Tried:** make migrate"
    ) in logs
    assert user.json("state")["files"] == ["src/pay.py"]
    assert user.json("import", host.name)["turns"] == 0


@in_each
def test_a_crashed_turn_briefs_the_next_session_of_another_host(user, kind):
    host = kind(user, hooked=True)
    host.ask(TASK)
    host.write(TASK, "", [EDIT])
    briefing = past.ClaudeCode(user).send("SessionStart", source="startup")
    assert TASK in briefing and "Edited: src/pay.py" in briefing and "had not ended" in briefing


@in_each
def test_the_briefing_comes_at_the_start_and_after_a_compaction(user, kind):
    past.Codex(user, hooked=True).say(TASK, "Next steps:\n- Wire the refunds")
    host = kind(user, hooked=True)
    assert "Wire the refunds" in host.heard and "Wire the refunds" not in host.say("continue")
    assert "## Latest messages" in host.compact() + host.ask("ok")


@in_each
def test_past_sessions_are_imported_once_into_their_own_projects(roamer, kind):
    shop = repository(roamer.home / "my.shop-2")
    kind(roamer).said(TASK, "Moved the invoices.", [EDIT])
    kind(roamer, shop).said("Renew the wombat certificate before March.")
    history = snapshot(roamer.home)
    assert roamer.json("import", kind.name) == {"sessions": 1, "turns": 1, "skipped": 0}
    assert roamer.json("import", "--all-projects")["turns"] == 1 and roamer.json("import")["turns"] == 0
    assert "2026-03-02" in roamer.found("quokka")[0] and not roamer.found("wombat")
    assert roamer.found("wombat", cwd=shop)
    assert history.items() <= snapshot(roamer.home).items()


def test_a_folder_of_every_hosts_files_is_told_apart(user):
    kinds = (*ALL[1:], *past.CODING)  # One OpenCode.
    for kind in kinds:
        kind(user).said(f"Renew the {kind.name} certificate before March.")
    backup = user.workspace.parent / "backup"
    shutil.copytree(user.home, backup / "laptop")
    (backup / "laptop/.claude/history.jsonl").write_text('{"display": "No transcript, though it looks like one"}')
    done = user.run("import", "--from", backup)
    report = done.stdout
    assert done.stderr == ""
    assert [kind.name for kind in kinds if f"1 from {kind.name}" not in report] == []


@posix_only("links")
def test_one_hosts_sessions_are_found_in_a_backup_through_links(user):
    backup = user.workspace.parent / "backup"
    backup.mkdir()
    for kind in past.CODING:
        kind(user).said(f"Renew the {kind.name} certificate before March.")
    for name in (".claude", ".codex", ".gemini"):
        (backup / name).symlink_to(user.home / name)
    (backup / "loop").symlink_to(backup)
    assert user.json("import", "codex", "--from", backup) == {"sessions": 1, "turns": 1, "skipped": 0}


@pytest.mark.parametrize(
    ("host", "requests"),
    [
        ("qwen", ["Change the code that opens the aviary feeder."]),
        ("copilot", ["Plan the ledger move", "Second prompt"]),
        ("opencode", ["Plan the ledger move", "Second prompt"]),
    ],
)
def test_recorded_sessions_give_their_turns_calls_and_times(scratch_home, host, requests):
    transcript = str(RECORDINGS / f"{host}-transcript.jsonl")
    if host == "opencode":
        rows = list(map(json.loads, (RECORDINGS / "opencode-rows.jsonl").read_text().splitlines()))
        store_in_opencode(scratch_home / ".local/share/opencode/opencode.db", rows)
        transcript = rows[0]["id"]
    reading = read_transcript(host, transcript, 0)
    [call] = reading.turns[0].calls
    assert [turn.request for turn in reading.turns] == requests and all(turn.answered for turn in reading.turns)
    assert (call.arguments["command"], call.output.strip(), call.succeeded) == ("echo hi", "hi", True)
    assert reading.turns[0].replies == [RECORDED_REPLY] and reading.turns[0].at.startswith("2026-12-25T1")
    assert reading.summary == ("" if host == "qwen" else RECORDED_REPLY)
    assert reading.scripted is (True if host == "opencode" else None)
    assert [turn.request for turn in read_transcript(host, transcript, reading.cursor).turns] == requests[-1:]


@pytest.mark.parametrize("kind", [Copilot, Qwen])
def test_standing_facts_return_where_a_resume_drops_them(user, kind):
    user("remember", "Conventions", "Branches are named after herons")
    host = kind(user, hooked=True)
    host.say(TASK)
    assert "after herons" in host.start("resume")


def test_a_turn_that_copilot_writes_only_while_its_hook_runs_is_captured_whole(user):
    host = Copilot(user, hooked=True)
    host.ask(TASK)
    host.write(TASK, "Moved the invoices.", [EDIT])
    written = host.transcript.rename(host.transcript.with_name("not yet"))
    threading.Timer(0.3, written.rename, [host.transcript]).start()
    host.stop("")
    assert f"{TASK}\n\n> **Assistant:** Moved the invoices." in session_logs(user)


def test_a_resume_that_copilot_tells_of_after_the_prompt_does_not_cut_that_turn_off(user):
    host = Copilot(user, hooked=True)
    host.say(TASK)
    host.ask("Now the refunds.")
    host.start("resume")
    assert "refunds" not in session_logs(user)
    host.answer("Now the refunds.", "Moved them.")
    assert "Now the refunds.\n\n> **Assistant:** Moved them." in session_logs(user)


def test_a_compaction_is_still_made_up_for_after_a_resume(user):
    host = Copilot(user, hooked=True)
    host.say(TASK)
    host.compact()
    assert "## Latest messages" in host.start("resume")


@pytest.mark.parametrize("kind", [Copilot, Cursor])
def test_a_start_beside_or_after_the_first_prompt_gives_no_second_briefing(user, kind):
    user("remember", "Conventions", "Branches are named after herons")
    late = kind(user)
    assert "after herons" in late.ask("hello") and late.send("SessionStart", source="startup") == ""
    host = kind(user)
    payloads = host.payload("SessionStart", source="startup"), host.payload(host.prompt_event, prompt="hello")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    hooks = [subprocess.Popen(user.argv("hook", host.name), env=user.env, **pipes) for _ in payloads]
    for hook, payload in zip(hooks, payloads):
        with hook.stdin:
            hook.stdin.write(json.dumps(payload))
    with hooks[0], hooks[1]:
        assert sum("after herons" in hook.stdout.read() for hook in hooks) == 1


def test_a_copilot_subagent_is_no_session_and_its_words_are_not_the_persons(user):
    host = Copilot(user, hooked=True)
    host.say(TASK)
    child = {"session_id": "child", "agent_id": "child", "agent_type": "explore", "parent_agent_id": host.id}
    assert TASK in host.ask("Count the marmot files.", **child)
    host.append({**host.prompt_rows("Count the marmot files.", "")[0], "agentId": "child"})
    host.stop("", **child)
    host.send("SubagentStop", **{**child, "session_id": host.id}, last_assistant_message="There are 7315.")
    host.send("SessionEnd")
    state = user.json("state")
    assert (
        state["requests"] == [TASK] and "Task: Count the marmot files.\n  Result: There are 7315." in state["results"]
    )


def test_qwens_empty_prompts_and_expansions_are_not_requests(user):
    host = Qwen(user, hooked=True)
    host.ask("You are a reviewer. Review the walrus branch.", submitted_prompt="/review the walrus branch")
    shown = {"systemPayload": {"displayText": "/review the walrus branch"}}
    host.append(host.row("user", {"text": "You are a reviewer. Review the walrus branch."}, **shown))
    assert host.ask("") == ""
    host.append(host.row("user", {"text": "Also check the docs."}, subtype="mid_turn_user_message"))
    host.stop("Reviewed.", host.write("", "Reviewed."))
    assert user.json("state")["requests"] == ["/review the walrus branch", "Also check the docs."]


def test_answers_given_through_each_hosts_question_tool_are_requests(user):
    qwen, copilot, opencode = (kind(user).said(TASK, "") for kind in (Qwen, Copilot, OpenCode))
    shown = {"type": "ask_user_question_answers", "answers": [{"question": "Which db?", "answer": "Postgres"}]}
    qwen.append(qwen.row("tool_result", {"functionResponse": {"id": "1"}}, toolCallResult={"resultDisplay": shown}))
    copilot.write("", "", [("ask_user", {"question": "Which db?"}, "User selected: Postgres")])
    state = {"input": {"questions": [{"question": "Which db?"}]}, "metadata": {"answers": [["Postgres"]]}}
    opencode.append(("assistant", [{"type": "tool", "tool": "question", "state": state}]))
    for host, transcript in ((qwen, qwen.transcript), (copilot, copilot.transcript), (opencode, opencode.id)):
        assert read_transcript(host.name, str(transcript), 0).turns[-1].request == "Which db? → Postgres"


def test_opencodes_subagents_are_not_imported_and_a_damaged_database_costs_only_itself(user):
    host = OpenCode(user, parent_id="another").said("Count the marmot files.")
    assert user.json("import", "opencode") == {"sessions": 0, "turns": 0, "skipped": 0}
    host.transcript.write_bytes(b"not a database" * 100)
    Qwen(user).said(TASK)
    assert user.json("import") == {"sessions": 1, "turns": 1, "skipped": 1}
    host.ask("Renew the wombat certificate before March.")
    done = user.run("hook", "opencode", stdin=json.dumps(host.payload("Stop", last_assistant_message="Renewed.")))
    assert "cannot read" in done.stderr and "**Assistant:** Renewed." in session_logs(user)


@pytest.mark.parametrize("transcript", ["off", "late", "in time"])
def test_cursor_captures_once_whenever_its_transcript_comes(user, transcript):
    host = Cursor(user, hooked=True)
    host.has_transcripts = transcript != "off"
    for number, request in enumerate((TASK, "Now renew the wombat certificate.")):
        host.ask(request)
        if transcript == "in time":
            host.write(request, f"Reply {number}.", [EDIT])
        host.send("afterAgentResponse", text=f"Reply {number}.")
        if transcript == "late":
            host.write(request, f"Reply {number}.", [EDIT])
        host.send("stop", status="completed")
    host.send("sessionEnd", reason="user_close")
    logs = session_logs(user)
    assert [logs.count(part) for part in ("**User:**", "Reply 0.", "Reply 1.")] == [2, 1, 1]
    assert user.json("state")["files"] == ([] if transcript == "off" else ["src/pay.py"])


@pytest.mark.parametrize("status", ["aborted", "error"])
def test_a_cursor_run_that_did_not_finish_is_cut_off(user, status):
    host = Cursor(user, hooked=True)
    host.ask(TASK)
    host.send("stop", status=status)
    briefing = Cursor(user, hooked=True).heard
    assert TASK in briefing and "had not ended" in briefing


def test_cursor_finds_the_project_from_its_payload(roamer):
    roamer("note", "The staging proxy listens on port 48213")
    payload = Cursor(roamer).payload("beforeSubmitPrompt", prompt="Which port does the staging proxy listen on?")
    reply = roamer.hook("cursor", payload, cwd=roamer.home / ".cursor")
    assert reply["continue"] is True and "48213" in reply["additional_context"]


@posix_only("sh")
def test_cursors_installed_command_gets_a_payload_that_is_appended_to_it(user):
    user("note", "The staging proxy listens on port 48213")
    user("install", "cursor")
    [handler] = json.loads((user.home / ".cursor/hooks.json").read_text())["hooks"]["beforeSubmitPrompt"]
    payload = json.dumps(Cursor(user).payload("beforeSubmitPrompt", prompt="Which port has the staging proxy?"))
    script = f"{handler['command']} <<'END'\n{payload}\nEND"
    assert b"48213" in subprocess.run(["sh", "-c", script], input=b"", env=user.env, capture_output=True).stdout


def test_claude_codes_hooks_do_nothing_when_cursor_runs_them(user):
    user("note", "The staging proxy listens on port 48213")
    host, before = Cursor(user).said(TASK), snapshot(user.workspace)
    for name in ("sessionStart", "beforeSubmitPrompt", "stop", "preCompact", "subagentStop", "sessionEnd"):
        assert user.hook("claude-code", host.payload(name, prompt="Which port has the staging proxy?")) == {}
    assert user("hook", "claude-code", env={"CURSOR_VERSION": "3.0.0"}) == "{}\n"  # Its CLI may send nothing.
    assert snapshot(user.workspace) == before and not (user.home / ".agent-memory/faults.jsonl").exists()
