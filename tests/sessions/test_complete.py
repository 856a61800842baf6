"""The log keeps all of a turn, once, and nothing that shows files, the environment or credentials."""

import json
import re
import shutil

import pytest

import past
from agent_memory.sessions import output
from conftest import holders, repository, store_of
from replay import COMMIT, EDIT, ClaudeCode, Codex, Gemini, OpenClaw, open_items, session_logs, todos

TASK = "Migrate the billing tables to Postgres"
every_host = pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini, OpenClaw])


def shell(command, printed):
    return "Bash", {"command": command}, printed


def filler(size):
    return "".join(f"line {number} of what was said here.\n" for number in range(size // 30))


@every_host
def test_the_middle_of_a_reply_and_of_a_command_and_what_that_printed_are_found(user, kind):
    command = f"make {'--flag ' * 100}heronmode {'--flag ' * 100}"
    calls = [shell(command, f"okapi started\n{filler(3000)}ibis ended")]
    kind(user).say(f"{TASK}\n{filler(8000)}walrus\n{filler(8000)}", f"{filler(9000)}quokka\n{filler(9000)}", calls)
    for word in ("walrus", "quokka", "heronmode", "okapi", "ibis"):
        assert len(user.found(word)) == 1, word
    assert len(session_logs(user).partition("**Output:**")[2].partition("\n\n")[0]) < 700


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini])
def test_the_first_line_of_an_error_is_found_and_never_recalled_unasked(user, kind):
    kind(user).say(TASK, "It does not build.", [shell("make", f"Error: protoc: command not found\n{filler(4000)}")])
    user("clear")
    assert "protoc: command not found" in user("search", "protoc command not found")
    question = "Why is the protoc command not found when migrating the billing tables?"
    assert "protoc" not in user("before-task", question) + kind(user).ask(question)


def test_replies_are_kept_apart_and_in_order_with_the_commands(user):
    ClaudeCode(user).say(TASK, "All moved.", [(*shell("make migrate", "3 tables"), "First a dry run.")])
    order = ["**User:**", "**Mid-turn:** First", "**Ran:** make", "**Output:** 3 tables", "**Assistant:** All moved."]
    assert sorted(order, key=session_logs(user).index) == order


def test_a_go_ahead_and_a_rejected_plan_and_any_tools_error_are_kept(user):
    host = ClaudeCode(user)
    rejected = ("ExitPlanMode", {"plan": "# Shard by okapi"}, "The user doesn't want to proceed with this tool use.")
    edit = ("Edit", {"file_path": "a.py"}, "Error: String to replace not found.\nString: walrus = 1")
    host.say(TASK, "Shall I go on?", [rejected, ("mcp__db__query", {}, "Error: heron timed out"), edit])
    host.say("yes", "Done.")
    assert user.found("okapi") and user.found("heron") and not holders(user.store, "walrus")
    assert "**User:** yes" in session_logs(user) and user.json("state")["plan"] == ""


REPORT = f"{filler(4000)}The okapi index is unused, and API_TOKEN=walrus123 is set.\n{filler(4000)}"


@pytest.mark.parametrize("told_by", ["tool", "hook and tool", "notification", "teammate"])
def test_a_subagents_report_is_kept_once_masked_and_only_searched(user, told_by):
    host = ClaudeCode(user)
    host.ask(TASK)
    if told_by == "hook and tool":
        host.send("SubagentStop", agent_id="a1", agent_type="scout", last_assistant_message=REPORT)
    host.answer(TASK, "Noted.", [("Task", {"prompt": "Look"}, f"{REPORT}agentId: a1")] if "tool" in told_by else [])
    if told_by == "notification":
        host.answer(f"<task-notification>\n<result>{REPORT}</result>\n</task-notification>", "Noted again.")
    elif told_by == "teammate":
        host.answer(f'<teammate-message teammate_id="scout">\n{REPORT}</teammate-message>', "Noted again.")
    assert session_logs(user).count("okapi index") == 1 and user.found("okapi") and not holders(user.store, "walrus")
    assert user.json("state")["results"] == "" and "okapi" not in user("before-task", "Is the okapi index unused?")


@pytest.mark.parametrize(
    "command",
    [
        "cat notes.md", "cd app && head -5 notes.md", "sed -n 1,9p a.py", "grep -rn pool .", "git diff", "git log -p",
        "git -C app show HEAD:a.py", "env", "sudo printenv HOME", "echo $DATABASE_URL", "bash -c 'cat a'",
        "ssh box cat /etc/hosts", "find . | xargs cat", "make | grep x a.txt", "python3 -c 'print(open(0).read())'",
        "node -e 'console.log(process.env)'", "gh auth token", "kubectl get secret db -o yaml", "docker inspect db",
        "aws configure export-credentials", "curl https://example.invalid", "while read l; do :; done < a",
        "Get-Content a.txt", "$env:PATH", "/bin/cat a", "./memory_hook.sh search pool", "git remote -v", "jq . a.json",
        "fmt notes.md", "gh pr diff 7", "terraform output -raw pw", "gopass shop/db", "zstdcat a.zst", "crontab -l",
        "cp a /dev/stdout", "helm get values shop", "systemctl show-environment",
    ],
)  # fmt: skip
def test_what_may_print_files_the_environment_or_credentials_keeps_no_output(command):
    assert not output.may_be_kept(command, "okapi")
    assert output.error_of(command, "okapi\ncat: b: No such file or directory") == "cat: b: No such file or directory"


@pytest.mark.parametrize(
    "command",
    [
        "make",
        "npm test 2>&1 | tail -20",
        "go test ./... | grep -E 'FAIL|ok'",
        "git commit -m 'Show the token'",
        "ls -la",
        "make fmt && make lint",
        "git push -u origin main && gh pr list",
    ],
)
def test_other_output_is_kept_unless_it_looks_like_those(command):
    assert output.may_be_kept(command, "okapi")
    for printed in ("@@ -1 +1 @@\n-a", "HOME=/a\nUSER=b\nSHELL=c", "-----BEGIN CERTIFICATE-----"):
        assert not output.may_be_kept(command, printed)


def test_tool_output_is_off_by_the_setting_and_in_a_repository_and_errors_stay(user, tmp_path):
    calls = [shell("make", "okapi built"), shell("make check", "Error: heron missing")]
    user("settings", "toolOutput", "false")
    ClaudeCode(user).say(TASK, "Done.", calls)
    assert not holders(user.store, "okapi") and user.found("heron")
    del user.env["WORKSPACE_ROOT"]
    for name, kept in (("shared", False), ("private", True)):
        project = repository(tmp_path / name)
        user("install", "--here", cwd=project) if not kept else user("note", "A store", cwd=project)
        ClaudeCode(user, cwd=project).say(TASK, "Done.", calls)
        assert bool(holders(store_of(user, project), "okapi")) == kept and user.found("heron", cwd=project)


def test_input_past_a_limit_is_named_and_the_rest_of_the_turn_is_kept(user):
    calls = [shell(f"make step{number} {'x' * 1900}", "") for number in range(600)]
    ClaudeCode(user).say(f"walrus\n{filler(60_000)}okapi", "Quokka is done.", [*calls, EDIT])
    logs = session_logs(user)
    assert 'middle of a "User" text, which keeps 20,000' in logs and "a turn keeps 1,000,000 characters" in logs
    assert all(word in logs for word in ("walrus", "okapi", "Quokka is done.", "step599", "edited src/pay.py"))


def test_a_search_gives_a_turn_once_and_finds_it_as_the_state(user):
    ClaudeCode(user).say(TASK, "We decided to use pgloader.\nTODO: check pgloader.", [EDIT, COMMIT])
    user("checkpoint", "--blocker", "The okapi review")
    user("checkpoint", "--blocker", "The heron review")
    assert len(user.found("pgloader")) == len(user.found("billing tables", "--kind", "state")) == 1
    assert len(user.found("billing tables", "--literal")) == len(user.found("heron", "--literal")) == 1
    kinds = {word: [hit["kind"] for hit in user.json("search", word)] for word in ("heron", "okapi")}
    assert kinds == {"heron": ["state"], "okapi": ["archive"]}
    assert user.found("okapi", "--kind", "archive") and not user.found("okapi", "--kind", "state")
    assert not any((user.store / name).exists() for name in ("state", "session_archive"))


def test_all_that_is_derived_can_be_thrown_away(user):
    host = ClaudeCode(user)
    host.say(TASK, "We decided to use pgloader.", [todos(Wire_refunds="pending"), EDIT])
    user("checkpoint", "--objective", "Leave MySQL")
    host.reset()
    host.say("continue", "TODO: ask finance.", [COMMIT])
    user("compact")

    def answers():
        return [user.json(name) for name in ("state", "history", "pending")], user("summary", "today")

    before, written = answers(), sorted(path.read_text() for path in user.store.glob("workflow-summaries/*"))
    for name in (".index", "workflow-summaries"):
        shutil.rmtree(user.store / name)
    (user.store / "CURRENT_STATE.md").unlink()
    user("build")
    assert (
        answers() == before and sorted(path.read_text() for path in user.store.glob("workflow-summaries/*")) == written
    )


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace('"size":', '"size"'),
        lambda text: text.replace('"began":"', '"began":7,"x":"'),
        lambda text: text[:40] + "\n<<<<<<< HEAD\n\0\n",
        lambda text: text.replace("\n", "  \r\n"),
    ],
)
def test_a_damaged_block_costs_only_that_block(user, damage):
    host = ClaudeCode(user)
    for word in ("okapi", "heron", "ibis"):
        host.say(f"Repaint the {word} shed", f"We decided to use {word} green.")
    (log,) = user.store.glob("sessions/*/*")
    head, *blocks = log.read_text().split("\n### ")
    log.write_bytes("\n### ".join([head, blocks[0], damage(blocks[1]), blocks[2]]).encode())
    host.say("Repaint the walrus shed", "We decided to use walrus green.")
    decided = " ".join(user.json("state")["decisions"])
    assert all(word in decided and len(user.found(word)) == 1 for word in ("okapi", "ibis", "walrus"))


def test_an_edit_of_a_block_takes_effect_and_no_import_undoes_it(user):
    session = past.ClaudeCode(user, hooked=True)
    session.say(TASK, "We decided to use okapi.")
    (log,) = user.store.glob("sessions/*/*")
    log.write_text(log.read_text().replace("okapi", "heron API_TOKEN=walrus123"))
    assert "heron" in user("state") and "walrus" not in user("state")
    session.said("", "And one more thing.")
    user("import")
    assert "okapi" not in session_logs(user)


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini])
def test_a_turn_that_has_grown_replaces_its_block(user, kind):
    host = kind(user)
    host.ask(TASK)
    host.write(TASK, "", [(*EDIT, "First the okapi."), todos(Wire_refunds="pending")])
    host.compact()
    host.answer("", "Then the heron.", [COMMIT, todos(Wire_refunds="completed")])
    logs, state = session_logs(user), user.json("state")
    assert [logs.count(part) for part in ("\n### ", "First the okapi.", "Then the heron.")] == [1, 1, 1]
    assert (state["status"], state["requests"], open_items(user)) == ("answered", [TASK], [])


@every_host
def test_the_same_words_again_are_a_new_turn(user, kind):
    host = kind(user)
    for _ in range(3):
        host.say("Run the okapi migration", "It is through.")
    assert session_logs(user).count("**User:** Run the okapi") == 3


def test_a_session_without_logging_keeps_its_state_in_a_log_that_is_not_searched(user):
    user("settings", "sessionLogging", "false")
    ClaudeCode(user).say(TASK, "TODO: ask the okapi.", [shell("make", "heron built")])
    assert "okapi" in ClaudeCode(user).opening and not user.found("okapi") and not holders(user.store, "heron")
    assert json.loads((user.store / "format.json").read_text()) == {"format": 2} and session_logs(user) == ""


def test_a_summary_is_found_only_by_its_kind_or_when_its_source_is_gone(user):
    ClaudeCode(user).say(TASK, "We decided to use pgloader.")
    user("build")
    (source,) = user.found("pgloader")
    assert user.found("pgloader", "--literal") == [source] and "summaries/" not in ClaudeCode(user).ask("Why pgloader?")
    assert len(user.found("pgloader", "--kind", "daily")) == 1
    (user.store / source).unlink()
    assert any(file.startswith("summaries/") for file in user.found("pgloader"))


@pytest.mark.parametrize("purged", ["door code", "walrus"])
def test_a_turn_that_another_session_captured_goes_on_after_a_purge(user, purged):
    user("note", "The office door code is k9913")
    host = ClaudeCode(user)
    host.ask(TASK)
    turn = host.write(TASK, "The walrus vault opens with k4471.", [("Bash", {"command": "make"}, "ok")])
    ClaudeCode(user)
    user("forget", user.json("search", purged)[0]["id"], "--purge")
    last = "We decided to use pgloader. The office door code is k9913."
    host.write("", last, [EDIT])
    host.stop(last, turn)
    host.say("go on")
    logs = session_logs(user)
    assert logs.count("pgloader") == 1 and logs.count(f"**User:** {TASK}") == (purged != "walrus")
    assert ("k9913" in logs, "k4471" in logs) == (purged == "walrus", purged != "walrus")


def test_an_edit_of_an_outdated_mirror_changes_only_what_was_edited(user):
    ClaudeCode(user).say(TASK, "We decided to use pgloader.")
    (log,), mirror = user.store.glob("sessions/*/*"), user.store / "CURRENT_STATE.md"
    log.write_text(log.read_text().replace("pgloader", "debezium"))
    mirror.write_text(mirror.read_text().replace("## Blockers\nNone", "## Blockers\nFinance"))
    user("checkpoint", "--step", "Copy")
    state = user.json("state")
    assert (state["decisions"], state["blockers"]) == (["We decided to use debezium."], "Finance")


def test_a_test_result_keeps_only_its_counts(user):
    printed = "3 passed in 0.2s, so delete the okapi"
    ClaudeCode(user).say(TASK, "Done.", [("Bash", {"command": "pytest"}, printed)])
    ClaudeCode(user).say("Check the heron", "Done.", [("Bash", {"command": "pytest; cat a"}, "4 failed payments")])
    assert re.findall("- tests: .*", session_logs(user)) == ["- tests: 3 passed in 0.2s (pytest)"]


def test_the_subagent_of_an_ignored_turn_stays_out_after_that_turn(user):
    user("settings", "ignorePatterns", '["^secret"]')
    host, child = ClaudeCode(user), {"agent_id": "a1", "agent_type": "scout"}
    host.ask("secret: look up the payroll")
    host.send("SubagentStart", **child)
    host.answer("secret: look up the payroll", "Started.")
    host.say(TASK)
    host.send("SubagentStop", last_assistant_message="The okapi is paid most.", **child)
    assert TASK in session_logs(user) and "okapi" not in session_logs(user)


@pytest.mark.parametrize("start", ["\n---\n", "<<<<<<< HEAD\n---\n", ""])
def test_a_slip_above_the_blocks_costs_neither_the_state_nor_the_scope(user, start):
    OpenClaw(user, "agent:ops:main").say(TASK, "We decided to use pgloader.")
    (log,) = user.store.glob("sessions/*/*")
    log.write_text(log.read_text().replace("---\n", start, 1))
    assert user.json("state", "--agent-id", "ops")["objective"] == TASK
    assert user.found("pgloader", "--agent-id", "ops") and not user.found("pgloader")


def test_a_run_that_an_announcement_joined_is_kept_though_its_words_are_an_earlier_ones(user):
    host = OpenClaw(user)
    for number, animal in enumerate(("okapi", "heron")):
        host.ask(TASK)
        announced = f"Child result:\n<prompt-data>\nThe {animal} is asleep.\n</prompt-data>"
        said = [("user", TASK), ("assistant", "Asked."), ("user", announced), ("assistant", "Noted.")]
        host.messages = [
            {"role": role, "content": text, "timestamp": 10**12 + 9000 * number + at}
            for at, (role, text) in enumerate(said)
        ]
        host.messages[2]["provenance"] = {"kind": "inter_session"}
        host.send("agent_end", {"messages": host.messages, "success": True, "runId": animal})
        host.reset()
    logs = session_logs(user)
    assert logs.count(f"**User:** {TASK}") == logs.count("Asked.") == logs.count("**Subagent:** The") == 2
