"""Stores that the replaced systems wrote, and that earlier releases wrote, open in place."""

import json
import shutil

import pytest

from conftest import FIXTURES, snapshot
from replay import ClaudeCode, OpenClaw, session_logs

FACTS = {
    "memory-continuity": ("heirloom tomato", "Price the heirloom"),
    "openclaw-memory-plugin": ("health probe", "The health probe fired early."),
    "workflow-summary": ("March invoices", "backfill the March invoices"),
    "agent-memory": ("integer cents", "Amounts are integer cents now."),
}
DERIVED = ("memory/index.json", "memory/tags.md", "memory/CURRENT_STATE.md", "memory/summaries/")


def adopt(user, fixture):
    shutil.copytree(FIXTURES / fixture, user.workspace, dirs_exist_ok=True)
    return snapshot(user.workspace)


@pytest.mark.parametrize("name", FACTS)
def test_it_is_searchable_with_every_byte_unchanged(user, name):
    before = adopt(user, f"old-stores/{name}")
    query, fact = FACTS[name]
    assert fact in user("search", query) and fact in user("before-task", query)
    assert snapshot(user.workspace) == before


@pytest.mark.parametrize("name", FACTS)
def test_every_command_runs_and_no_note_is_lost(user, name):
    before = adopt(user, f"old-stores/{name}")
    first, second = user.save("First new task")["id"], user.save("Second new task")["id"]
    commands = f"""build;context;state --all;history;subagents;sessions;summary;tags;recall ledger;settings;export;view
        distill --days 0;note hello;remember Environment Debian;dag-link {first} {second};forget {first};show {second}
        forget {first} --purge;checkpoint --objective Other;compact;clear;restore 1;dag-builder.py stats;summarize.py
        bm25_search.py --build;memory-indexer.py search ledger;wal-snapshot.sh status"""
    for command in commands.replace("\n", ";").split(";"):
        user(*command.split())
    assert user.run("doctor", "--fix").returncode < 2
    after = snapshot(user.workspace)
    for file, content in before.items():
        if file.endswith("MEMORY.md"):
            assert after[file].startswith(content)
        elif file != "memory/bm25_index.json" and not file.startswith(DERIVED):  # A purge drops that old cache.
            assert content in after.values() or file.endswith("CURRENT_STATE.md.bak"), file
        elif file.endswith(".md"):
            assert content in after.values(), file
    assert FACTS[name][1] in user("search", FACTS[name][0])


def test_old_ids_and_manual_links_outlive_the_old_index(user):
    adopt(user, "old-stores/openclaw-memory-plugin")
    user("build")
    catalog = json.loads((user.store / "index.json").read_text())
    fields = "id file path agent_id shared tags weight p summary keywords bm25_doc".split()
    assert catalog["version"] == 2 and [list(entry) for entry in catalog["entries"]] == [fields] * 5
    assert "Docker" in user("show", "c90b734b7adf129f")
    assert len(user.json("dag-builder.py", "paths", "c90b734b7adf129f", "539e560a321e535d")["path"]) == 2
    assert user.json("dag-builder.py", "stats")["manual"] == 1


def test_an_old_entrys_owner_comes_from_the_entry_and_not_from_the_old_index(user):
    adopt(user, "old-stores/openclaw-memory-plugin")
    assert user.found("nightly dumps") == []
    assert user.found("nightly dumps", "--agent-id", "ops") == ["2026-03-04/ops-Record-backup-policy.md"]


def test_the_old_work_state_resumes_without_its_filler(user):
    adopt(user, "old-stores/memory-continuity")
    resumed = user("before-task", "let's continue")
    assert "Plan the Postgres ledger backfill" in resumed and "Transaction pooling fits best" in resumed
    assert "Auto-extracted" not in resumed
    assert "**Sessions:** 2\n" in user("summary", "2026-03-02")  # The old file counts three.


def test_format_1_opens_whole(user):
    adopt(user, "format-1")
    user.env["MEMORY_NOW"] = "2026-03-05T12:00"
    assert [hit["text"] for hit in user.json("search", "staging port", "--kind", "entry")] == [
        "The staging port is 6432."
    ]
    assert user.found("walrus") == [] and user.found("kestrel") == []
    assert user.found("kestrel", "--agent-id", "clinic")
    assert user.json("state")["next"] == "TODO: backfill March."
    assert [each["objective"] for each in user.json("history")] == ["Repaint the shed"]
    assert user.json("dag-builder.py", "stats")["manual"] == 1
    assert user.json("settings", "topN") == {"topN": 7}
    assert "Mira prefers short answers" in user("context") and "Ordered oak shelves" in user("search", "oak")
    assert "We decided to store integer cents" in user("summary", "2026-W10")
    assert "ledger" in user("sessions", "2026-03-04") and user.json("distill", "--days", 0)["files"] == []


@pytest.fixture
def in_flight(user):
    adopt(user, "release-1-in-flight")
    user.env["MEMORY_NOW"] = "2026-03-04T10:30"
    return user


def test_work_that_release_1_left_in_mid_turn_resumes_whole(in_flight):
    state = in_flight.json("state")
    assert (state["objective"], state["files"]) == ("Migrate the billing tables to Postgres", ["src/pay.py"])
    assert state["next"] == "- Wire refunds\n- Drop the legacy schema" and state["status"] == "open"
    opening = ClaudeCode(in_flight).opening
    expected = """Migrate the billing tables;batches of 500;pgloader;Wire refunds;Drop the legacy;finance export
        Transaction pooling;src/pay.py;I moved the invoices;Repaint the garden shed;buy primer"""
    assert [part for part in expected.replace("\n        ", ";").split(";") if part not in opening] == []


def test_sessions_that_began_under_release_1_go_on_and_repeat_nothing(in_flight):
    claude = ClaudeCode.__new__(ClaudeCode)
    claude.user, claude.cwd, claude.id = in_flight, in_flight.workspace, "billing"
    claude.transcript = in_flight.workspace / "billing.jsonl"
    ticked = ("TaskUpdate", {"taskId": "1", "status": "completed"}, "Updated task #1 status")
    claude.answer("Use batches of 500 for the refunds table", "One down.", [ticked])
    assert in_flight.json("state")["next"] == "Drop the legacy schema"
    openclaw = OpenClaw(in_flight)
    openclaw.messages = json.loads((in_flight.workspace / "openclaw-messages.json").read_text())
    openclaw.say("Which colour suits the door?", "Green.")
    requests = ("Migrate the billing", "Use batches", "Repaint the garden", "Which colour")
    assert [session_logs(in_flight).count(f"**User:** {request}") for request in requests] == [1, 1, 1, 1]


def test_import_adds_only_what_release_1_had_not_captured(in_flight):
    """It kept no ledger, so its logs must tell."""
    transcript = in_flight.workspace / "billing.jsonl"
    rows = [{**json.loads(line), "timestamp": "2026-03-04T09:00:00Z"} for line in transcript.read_text().splitlines()]
    earlier = {"type": "user", "uuid": "0", "message": {"content": "Audit the okapi tables"}}
    transcript.write_text("\n".join(map(json.dumps, [{**earlier, "timestamp": "2026-02-20T09:00:00Z"}, *rows])))
    in_flight("import", "--from", transcript, now="2026-03-09")
    logs = session_logs(in_flight)
    assert [logs.count(f"**User:** {text}") for text in ("Audit the okapi", "Migrate the billing")] == [1, 1]
