"""Each host's earlier and later layouts, the text that it writes itself, and the settings that move its files."""

import json
import sqlite3
import uuid
from contextlib import closing

import pytest

import past
import replay
from agent_memory.hosts import read_transcript
from agent_memory.hosts.typed import typed_by_user
from conftest import FIXTURES
from more_hosts import Copilot, Cursor, OpenCode, OpenCode2, Qwen, store_in_opencode

TASK, OTHER = "Migrate the quokka billing tables to the new schema.", "Renew the wombat certificate before March."
REPLY = "I moved the first table over."


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def exchanges(host, transcript=None):
    turns = read_transcript(host.name, str(transcript or host.transcript), 0).turns
    return [(turn.request, *turn.replies) for turn in turns]


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        (f"\n# Files mentioned by the user:\n\n## a.py: /shop/a.py\n\n## My request:\n{TASK}\n", TASK),
        (f"# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n{TASK}", TASK),
        (f'<in-app-browser-context source="ui">A page</in-app-browser-context>\n## My request:\n{TASK}', TASK),
        (f"# A bug\nIt rounds down.\n## My request:\n{TASK}", None),
        ("# Diff comments:\n\nComment:\nRound half up.\n\n## My request:", None),
        ("<user_query>\nWhy is </user_query> in the log?\n</user_query>", "Why is </user_query> in the log?"),
        ("You have not yet marked the task as complete using the task_complete tool.", ""),
    ],
)
def test_what_was_typed(prompt, typed):
    assert typed_by_user(prompt) == (prompt if typed is None else typed)


def test_a_recorded_session_of_opencode_2(scratch_home):
    rows = list(map(json.loads, (FIXTURES / "recordings/opencode-2-rows.jsonl").read_text().splitlines()))
    store_in_opencode(scratch_home / ".local/share/opencode/opencode.db", rows)
    reading = read_transcript("opencode", rows[0]["id"], 0)
    first, second = reading.turns
    assert (first.request, second.request) == ("Plan the ledger move", "Second prompt") and not reading.problem
    assert [(call.name, call.failed) for call in first.calls] == [
        ("write", False), ("shell", True), ("read", True), ("subagent", False),
    ]  # fmt: skip
    assert first.calls[2].output == "File not found: gone.py" and first.answered and "Carry on" in reading.summary


def test_opencodes_two_versions_share_a_session_and_either_may_go_on(user):
    old, new = OpenCode(user).said(TASK, REPLY), OpenCode2(user)
    with closing(sqlite3.connect(old.transcript)) as database, database:
        database.execute("UPDATE session_v2 SET id = ?", [old.id])
    new.id = old.id
    new.said(TASK, REPLY)
    assert user.json("install", "opencode")["past_sessions"]["found"] == 1
    assert user.json("import") == {"sessions": 1, "turns": 1, "skipped": 0}
    old.said("Rotate the heron keys.", at="2026-03-03T09:00:00")
    new.said(OTHER, at="2026-03-04T09:00:00")
    assert user.json("import")["turns"] == 2 and user.found("wombat") and user.found("heron")


def test_opencode_2_keeps_an_unfinished_replys_parts_apart(user):
    host = OpenCode2(user).said(TASK, "")
    place = {"session_id": host.id, "time_created": host.milliseconds() + 1, "seq": host.milliseconds() + 1}
    message = {"table": "session_message", "id": "m", "type": "assistant", "data": {"content": []}, **place}
    part = {"table": "session_part", "message_id": "m", "ordinal": 0, "data": {"type": "text", "text": REPLY}}
    store_in_opencode(host.transcript, [message, part])
    assert exchanges(host, host.id) == [(TASK, REPLY)]


def test_a_turn_that_opencode_has_undone_and_not_yet_erased_is_imported_as_undone(user):
    host = OpenCode2(user, revert=json.dumps({"messageID": "m"})).said(TASK, REPLY)
    place = {"session_id": host.id, "time_created": host.milliseconds() + 1, "seq": host.milliseconds() + 1}
    message = {"table": "session_message", "id": "m", "type": "user", "data": {"text": OTHER}, **place}
    store_in_opencode(host.transcript, [message])
    user("import")
    assert "(undone)" in user("search", "wombat") and "(undone)" not in user("search", "quokka")


@pytest.mark.parametrize("kind", [OpenCode, OpenCode2])
def test_the_quotes_and_newline_of_opencode_run_are_not_the_persons(user, kind):
    host = kind(user).said(f'"{TASK}"\n', REPLY)
    assert exchanges(host, host.id) == [(TASK, REPLY)]


def test_opencode_2s_subagents_report_is_kept_without_its_wrapper(user):
    report = '<subagent sessionID="ses_a" state="completed">\nThere are 7315 marmots.\n</subagent>'
    host = OpenCode2(user).said(TASK, REPLY, [("subagent", {"prompt": "Count."}, report)])
    host.append(("synthetic", {"text": report.replace("marmots", "voles")}), *host.reply_rows("Noted."))
    user("import")
    found = user("search", "7315", "--by", "subagent")
    assert "7315 marmots" in found and "7315 voles" in found and "sessionID" not in found


def test_a_programs_one_question_through_the_sdk_stays_out_and_a_front_ends_session_does_not(user):
    def through_the_sdk(**about):
        host = past.ClaudeCode(user, **about)
        host.entrypoint = "sdk-ts"
        return host

    programs = through_the_sdk().said("Summarise the okapi conversation for a list.")
    through_the_sdk().said(TASK, REPLY, [replay.EDIT])
    through_the_sdk().said(OTHER).said("Thanks.")
    through_the_sdk(origin={"kind": "human"}).said("Why do herons fish at dawn?")
    done = user.run("import")
    assert "3 session(s)" in done.stdout and "skipped 1 SDK sessions" in done.stderr and not user.found("okapi")
    assert user.json("import", "--from", programs.transcript) == {"sessions": 1, "turns": 1, "skipped": 0}


def test_what_codex_copied_from_claude_code_is_imported_once(user):
    past.ClaudeCode(user).said(TASK, REPLY, [replay.EDIT])
    copy, continued = past.Codex(user), past.Codex(user)
    for host in (copy, continued):
        turn = "external-import-turn-1"
        host.append(*host.prompt_rows(TASK, turn), *host.reply_rows(f"[external_agent_tool_call: Edit] {REPLY}"))
        host.append(host.event("task_complete", turn_id=turn))
    continued.said(OTHER)
    done = user.run("import")
    assert "2 turn(s) of 2 session(s)" in done.stdout and "skipped 1 sessions that Codex copied" in done.stderr
    assert len(user.found("quokka")) == 1 and user.found("wombat")


def test_copilots_answer_and_prompt_are_found_where_only_the_other_field_has_them(user):
    host = Copilot(user)
    wrapped = "<current_datetime>2026-03-02</current_datetime>\n\n{}\n\n<reminder>\nUse the tools.\n</reminder>"
    host.append(
        host.row("user.message", content="", transformedContent=wrapped.format(TASK)),
        host.row("user.message", content="", transformedContent=wrapped.format("Keep going."), source="autopilot"),
        *host.call_rows("c", "task_complete", {"summary": REPLY}, REPLY),
        host.row("session.task_complete", summary=REPLY),
    )
    [turn] = read_transcript("copilot", str(host.transcript), 0).turns
    assert (turn.request, turn.conclusion, turn.calls) == (TASK, REPLY, [])


def test_copilots_earlier_files_are_imported_or_named(user):
    for word, trusted in (("quokka", f"Folder {user.workspace} has been added to trusted folders."), ("okapi", "")):
        host = Copilot(user)
        host.transcript.unlink()
        host.transcript = host.transcript.parent.with_suffix(".jsonl")
        host.append(host.row("session.start", sessionId=host.id), host.row("session.info", message=trusted))
        host.said(f"Migrate the {word} tables.")
    done = user.run("import")
    assert user.found("quokka") and "do not say where they ran" in done.stderr and host.id in done.stderr
    assert user.json("import", "--from", host.transcript)["turns"] == 1


def test_vs_code_gets_the_nested_reply_from_copilots_hooks_and_none_from_claude_codes(user):
    user("remember", "Conventions", "Branches are named after herons")
    transcript = str(user.home / "storage/transcripts/a.jsonl")
    payload = {"hook_event_name": "SessionStart", "session_id": "a", "source": "new", "timestamp": "2026-03-02"}
    payload.update(cwd=str(user.workspace), transcript_path=transcript)
    assert user.hook("claude-code", payload) == {}
    reply = user.hook("copilot", payload)
    assert "after herons" in reply["additionalContext"]
    assert reply["hookSpecificOutput"] == {
        "hookEventName": "SessionStart",
        "additionalContext": reply["additionalContext"],
    }


def test_geminis_snapshots_give_each_turn_once(user):
    def messages(*texts):
        kinds = ("user", "gemini") * len(texts)
        return [{"id": uuid.uuid4().hex, "type": kind, "content": [{"text": text}]} for kind, text in zip(kinds, texts)]

    host, first, second = past.Gemini(user), messages(TASK, REPLY), messages(OTHER, "Renewed.")
    host.append({"$set": {"messages": first}}, {"$set": {"messages": first + second}})
    compressed = messages("<state_snapshot>Carry on.</state_snapshot>", "Got it.", OTHER, "Renewed.")
    host.append({"$set": {"messages": compressed}})
    host.said("Go on.", "Going.")
    assert exchanges(host) == [(TASK, REPLY), (OTHER, "Renewed."), ("Go on.", "Going.")]


def test_qwens_archive_is_read_also_where_its_settings_move_it(user):
    host = Qwen(user).said(TASK)
    moved = user.home / "runtime/projects/shop/chats/archive" / host.transcript.name
    put(moved, host.transcript.read_text())
    put(moved.with_suffix(".ledger.jsonl"), {"tokens": 3})
    host.transcript.unlink()
    put(user.home / ".qwen/settings.json", '// Mine.\n{"advanced": {"runtimeOutputDir": "~/runtime"}}')
    assert user.json("import") == {"sessions": 1, "turns": 1, "skipped": 0}


def test_cursors_plan_is_kept_and_its_own_prompts_are_not_the_persons(user):
    host = Cursor(user)
    host.append({"type": "metadata", "metadata": {"overview": "Billing"}})
    host.said(TASK, "", [("CreatePlan", {"name": "Move", "plan": "# Move\nBatch the pelican rows."}, "")])
    notice = (
        "<system_notification>\nA task has finished.\n</system_notification>\n<user_query>Tell the okapi.</user_query>"
    )
    host.append(host.row("user", {"type": "text", "text": notice}), *host.reply_rows("It passed."))
    host.said("Briefly inform the user about the task result, okapi.", "It passed again.")
    (user.home / ".cursor").rename(user.home / "data")
    assert user.json("import", env={"CURSOR_DATA_DIR": user.home / "data"})["sessions"] == 1
    assert user.found("pelican") and user.found("quokka", "--by", "user") and not user.found("okapi", "--by", "user")


@pytest.mark.parametrize(
    ("agents", "variable", "agent", "folder"),
    [
        ({}, None, "ops", ".openclaw/workspace-ops"),
        ({}, "elsewhere", "main", "elsewhere"),
        ({}, "elsewhere", "ops", ".openclaw/workspace-ops"),
        ({"defaults": {"workspace": "~/shared"}}, "elsewhere", "main", "shared"),
        ({"defaults": {"workspace": "~/shared"}}, None, "ops", "shared/ops"),
        (
            {"defaults": {"workspace": "~/shared"}, "entries": {"ops": {"default": True}, "b": {}}},
            None,
            "ops",
            "shared",
        ),
        ({"list": [{"id": "main"}, {"id": "ops", "workspace": "~/own"}]}, None, "ops", "own"),
    ],
)
def test_an_openclaw_agents_workspace_is_where_openclaw_has_it(roamer, agents, variable, agent, folder):
    put(roamer.home / ".openclaw/openclaw.json", {"agents": agents})
    (roamer.home / folder).mkdir(parents=True)
    roamer.env["OPENCLAW_WORKSPACE_DIR"] = variable and roamer.home / variable
    host = replay.OpenClaw(roamer, f"agent:{agent}:main")
    del host.ctx["workspaceDir"]
    host.say(TASK)
    assert roamer.found("quokka", "--workspace", roamer.home / folder, "--agent-id", agent)


@pytest.mark.parametrize(
    ("kind", "file", "beside", "is_loaded"),
    [
        (past.ClaudeCode, "AGENTS.md", None, True),
        (past.ClaudeCode, "AGENTS.md", "CLAUDE.md", False),
        (OpenCode, "CLAUDE.md", None, True),
        (OpenCode, "CLAUDE.md", "AGENTS.md", False),
        (Copilot, "CLAUDE.md", "AGENTS.md", True),
        (Copilot, "GEMINI.md", None, True),
        (past.Codex, "CLAUDE.md", None, False),
    ],
)
def test_instructions_that_the_host_loads_are_not_repeated(user, kind, file, beside, is_loaded):
    put(user.workspace / file, "The staging proxy listens on port k48213.")
    if beside:
        put(user.workspace / beside, "Use tabs.")
    user("settings", "sources", json.dumps([file]))
    assert ("k48213" in kind(user, hooked=True).ask("Which port does the staging proxy listen on?")) is not is_loaded


def test_claude_codes_own_notes_are_followed_to_where_its_settings_move_them(user):
    put(user.home / ".claude/settings.json", {"autoMemoryDirectory": "~/jottings"})
    put(user.home / "jottings/proxy.md", "The staging proxy listens on port k48213.")
    past.ClaudeCode(user).said(TASK)
    assert "jottings" in user("import")
    user("settings", "sources", '["~/jottings"]')
    asked = "Which port does the staging proxy listen on?"
    assert "k48213" not in past.ClaudeCode(user, hooked=True).ask(asked)
    assert "k48213" in past.Codex(user, hooked=True).ask(asked)
