"""`import` and capture count and name what they could not read."""

import json
import sqlite3
from contextlib import closing

import pytest

import more_hosts
import past
from more_hosts import Copilot, Cursor, OpenCode, OpenCode2

TASK, REPLY = "Migrate the quokka billing tables to the new schema.", "I moved the first table over."
IN_FILES = (*past.CODING, Copilot, more_hosts.Qwen, Cursor)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content) + "\n")
    return path


def warning_of_import(user, skipped=1):
    done, report = user.run("import"), user.json("import")
    assert done.returncode == 0 and "No past session" not in done.stdout and report["skipped"] == skipped, done
    return done.stderr


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (".claude/projects/-shop/a.jsonl", "unknown layout"),
        (".claude/projects/-shop/a.jsonl.gz", "zstd -d"),
        (".codex/sessions/2026/01/05/rollout-a.jsonl.zst", "zstd -d"),
        (".gemini/tmp/shop/chats/session-a.jsonl", "unknown layout"),
        (".qwen/projects/-shop/chats/a.jsonl", "unknown layout"),
        (".copilot/history-session-state/session_a_1.json", "no longer writes"),
        (".cursor/projects/shop/agent-transcripts/a.txt", "no longer writes"),
        (".local/share/opencode/storage/session/shop/ses_a.json", "no longer writes"),
    ],
)
def test_a_file_that_is_not_read_is_named_by_import_and_install(user, file, cause):
    path = put(user.home / file, {"id": "ses_a", "speaker": "person", "body": TASK})
    warning = warning_of_import(user)
    assert "skipped 1 " in warning and cause in warning and str(path) in warning
    host = next(name for name in ("codex", "gemini", "qwen", "copilot", "cursor", "opencode", "") if name in file)
    installed = user("install", host or "claude-code")
    assert "Cannot import 1 " in installed and "Found no past" not in installed


def test_opencodes_old_files_are_no_loss_once_migrated_or_of_a_subagent(user):
    host = OpenCode(user).said(TASK)
    folder = host.transcript.parent / "storage/session/shop"
    put(folder / "ses_a.json", {"id": host.id})
    put(folder / "ses_b.json", {"id": "ses_b", "parentID": host.id})
    assert user.json("import") == {"sessions": 1, "turns": 1, "skipped": 0}


def test_tables_of_a_later_opencode_are_noticed_beside_those_that_we_know(user):
    host = OpenCode(user).said(TASK)
    with closing(sqlite3.connect(host.transcript)) as database:
        database.execute("CREATE TABLE session_v3(id)")
    assert "unknown layout" in warning_of_import(user) and user.found("quokka")
    host.id = "only-in-the-new-table"
    done = user.run("hook", "opencode", stdin=json.dumps(host.payload("Stop", last_assistant_message=REPLY)))
    assert "no table that we know" in done.stderr


def test_a_database_of_a_later_sqlite_names_the_remedy(user):
    path = past.openclaw_session(user, "agent:main:main", (TASK, REPLY))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA writable_schema = ON")
        database.execute("UPDATE sqlite_master SET sql = sql || ' STRICTER' WHERE name = 'session_windows'")
    warning = warning_of_import(user)
    assert "3.37" in warning and "MEMORY_PYTHON" in warning and "malformed" not in warning


@pytest.mark.parametrize("kind", IN_FILES)
def test_replies_in_a_new_layout_are_named_and_a_later_import_adds_them(user, kind):
    host = kind(user).said(TASK, "")
    known = host.transcript.read_bytes()
    host.append({"type": "model.output", "body": REPLY})
    warning = warning_of_import(user)
    assert "no request or no reply" in warning and str(host.transcript) in warning and user.found("quokka")
    host.transcript.write_bytes(known)
    host.said("", REPLY)
    assert user.json("import")["skipped"] == 0 and user.found("moved first table")


def test_a_session_in_a_database_is_named_by_its_id(user):
    host = OpenCode2(user)
    host.append(("person", {"body": TASK}), ("model", {"body": REPLY}))
    assert f"{host.id} of {host.transcript}" in warning_of_import(user)


def test_many_are_counted_and_five_named(user):
    for _ in range(7):
        past.Codex(user).append({"type": "utterance", "payload": {"body": TASK}})
    warning = warning_of_import(user, skipped=7)
    assert "skipped 7 sessions" in warning and warning.count("rollout-") == 5 and "and 2 more" in warning


@pytest.mark.parametrize("kind", [*IN_FILES, OpenCode, OpenCode2])
def test_a_session_with_nothing_more_to_read_is_no_warning(user, kind):
    kind(user)
    kind(user).said("/model opus, please, for now", "")
    kind(user).said(TASK, "")
    assert user.json("import") == {"sessions": 1, "turns": 1, "skipped": 0}


@pytest.mark.parametrize("kind", IN_FILES)
@pytest.mark.parametrize("turns_before", [0, 1])
def test_capture_reports_a_new_layout_and_keeps_what_it_was_told(user, kind, turns_before):
    host = kind(user, hooked=True)
    for _ in range(turns_before):
        host.say("Rotate the heron keys.")
    host.ask(TASK)
    host.append({"type": "utterance", "body": TASK}, {"type": "utterance", "body": REPLY})
    ending = {"gemini": "AfterAgent", "cursor": "stop"}.get(host.name, "Stop")
    done = user.run("hook", host.name, stdin=json.dumps(host.payload(ending)))
    assert done.returncode == 0 and "layout that we do not know" in done.stderr and user.found("quokka")
    assert "layout that we do not know" in user.run("doctor").stdout
