"""Questions about past days and open work, and `stats`."""

import json
import shutil

import pytest

from conftest import User, holders
from replay import ClaudeCode, OpenClaw, todos

NOW = "2026-03-11T10:00"  # A Wednesday.
ROUNDING = "Invoice rounding uses integer cents, because floats drifted."


@pytest.fixture(scope="module")
def three_tasks(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("workspace"))
    user.save("Migrate the ledger", "Rows are in Postgres. TODO: backfill the March invoices.", now="2026-03-03T10:00")
    user.save("Paint the shed", now="2026-02-10T10:00")
    user.save("Rotate the keys", now="2026-03-10T10:00")
    return user.store


@pytest.fixture
def worker(user, three_tasks):
    shutil.copytree(three_tasks, user.store)
    user.env["MEMORY_NOW"] = NOW
    return user


@pytest.mark.parametrize("question", ["What did we do last week?", "recap of last week please", "上周我们做了什么"])
def test_a_question_about_past_days_gets_their_summary(worker, question):
    for block in (worker("before-task", question), ClaudeCode(worker).ask(question)):
        assert "## Summary of 2026-W10" in block and "Migrate the ledger" in block
        assert "shed" not in block and "keys" not in block


def test_a_dated_question_with_a_subject_is_a_search(worker):
    block = worker("before-task", "what did we do about the shed last month?")
    assert "## Summary" not in block and "Paint the shed" in block


@pytest.mark.parametrize(
    ("period", "name", "told"),
    [
        (["last week"], "2026-W10", "ledger"),
        (["last", "week", "main"], "2026-W10", "ledger"),
        (["this week"], "2026-W11", "keys"),
        (["8", "days", "ago"], "2026-03-03", "ledger"),
        (["tuesday"], "2026-03-10", "keys"),
        (["weekly", "yesterday"], "2026-W11", "keys"),
        (["in February"], "2026-02-01..2026-02-28", "shed"),
        (["2026-02"], "2026-02-01..2026-02-28", "shed"),
        (["2026-03-01..2026-03-04"], "2026-03-01..2026-03-04", "ledger"),
        (["上周"], "2026-W10", "ledger"),
    ],
)
def test_summary_takes_the_phrases_that_search_knows(worker, period, name, told):
    summary = worker.json("summary", *period)
    assert summary["period"] == name
    assert [word for word in ("ledger", "keys", "shed") if word in summary["text"]] == [told]


@pytest.mark.parametrize("bad", ["2026-13-45", "2026-W99", "some time"])
def test_a_bad_period_is_refused(worker, bad):
    assert "not a date" in worker.fails("summary", bad) and "not a date" in worker.fails("search", "--since", bad)


def test_search_since_needs_no_query(worker):
    worker.write("standups.md", "## 2026-03-05\n\nTalked about the roof.\n\n## 2026-01-05\n\nOld news.\n")
    worker("build")
    texts = ["Rotate the keys", "Talked about the roof.", "Rows are in Postgres. TODO: backfill the March invoices."]
    assert [hit["text"] for hit in worker.json("search", "--since", "last week")] == texts
    assert [hit["text"] for hit in worker.json("search", "--since", "2026-03-01", "--until", "last week")] == texts[1:]
    worker.fails("search", code=2)


def test_pending_lists_sessions_boxes_and_marked_items_with_age_and_source(worker):
    boxes = "- [ ] Renew the domain\n  - [ ] Ask for the code\n- [x] Pay the bill\n- [ ] Call the roofer\n"
    worker.write("2026-03-01-plan.md", boxes + "```\n- [ ] Sample\n```\n")
    worker.write("2026-03-08-plan.md", "- [x] Call the roofer\n- [ ] Renew the domain\n")
    ClaudeCode(worker).say(
        "Wire the payouts", "Started.", [todos(Draft_the_schema="completed", Wire_refunds="pending")]
    )
    items = worker.json("pending")
    assert [(item["text"], item["age_days"]) for item in items] == [
        ("Wire refunds", 0),
        ("Renew the domain", 3),
        ("TODO: backfill the March invoices.", 8),
        ("Ask for the code", 10),
    ]
    assert all(item["text"] in worker("show", f"{item['file']}:{item['line']}") for item in items[1:])
    assert "- Renew the domain (3 days ago, 2026-03-08-plan.md:2)" in worker("pending")
    assert len(worker.json("pending", "--since", "2026-03-05")) == len(worker.json("pending", "--top", 2)) == 2
    for question in ("What is still open?", "anything left to do?", "还有什么没做完"):
        assert "Renew the domain" in worker("before-task", question)
    assert "Renew the domain" in ClaudeCode(worker).ask("what's still open?")


def test_an_item_leaves_pending_when_it_is_done_or_forgotten_and_a_group_sees_none(worker):
    worker.write("plan.md", "- [ ] Renew the domain\n")
    worker("checkpoint", "--next", "Order the tiles")
    assert "domain" not in OpenClaw(worker, "agent:main:telegram:group:42").ask("what is still open?")
    assert len(worker.json("pending")) == 3 and len(worker.json("pending", "--agent-id", "other")) == 1
    worker.save("Backfilled the March invoices")
    worker("forget", "plan.md:1")
    worker("checkpoint", "--done")
    assert worker("pending") == "Nothing is recorded as open.\n"


def test_the_tools_reach_summaries_open_items_and_the_latest_notes(worker):
    calls = [
        ("memory_summary", {"period": "last week"}),
        ("memory_pending", {}),
        ("memory_search", {"since": "last week"}),
    ]
    lines = (
        json.dumps(
            {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": name, "arguments": given}}
        )
        for number, (name, given) in enumerate(calls)
    )
    replies = worker("mcp", stdin="\n".join(lines) + "\n").splitlines()
    assert len(replies) == 3 and all("backfill the March" in reply for reply in replies)


def test_stats_tells_what_was_injected_and_what_it_cost(user):
    assert user.json("stats")["characters"] == 0
    saved = user.save("Rounding", ROUNDING)
    blocks = [ClaudeCode(user).ask(prompt) for prompt in ("fix invoice rounding", "thanks", "invoice rounding drifted")]
    stats = user.json("stats", "--last", 5)
    assert stats["events"]["prompt"] == {"events": 3, "spoke": 2, "characters": sum(map(len, blocks))}
    assert [(note["id"], note["times"]) for note in stats["notes"]] == [(saved["id"], 2)]
    assert [each["text"] for each in stats["blocks"] if each["event"] == "prompt"] == [blocks[2], blocks[0]]
    assert "spoke on 2 of 3" in user("stats") and blocks[2] in user("stats", "--last", 1)
    assert user.json("stats", "--last", 5, "--agent-id", "other")["blocks"] == []


@pytest.mark.parametrize(("flags", "purge"), [([], []), ([], ["--purge"]), (["--global"], ["--purge"])])
def test_forgetting_reaches_the_log_even_in_an_excerpt(user, flags, purge):
    saved = user.save("Quokka", "The quokka feeding " + "rota and " * 200 + "so on.", *flags)
    user.save("Rounding", ROUNDING)
    assert "quokka feeding" in ClaudeCode(user).ask("check the quokka feeding")
    kept = OpenClaw(user).ask("fix invoice rounding")
    user("forget", saved["id"], *flags, *purge)
    text = user("stats", "--last", 9)
    assert "rota" not in text and ROUNDING in kept and ROUNDING in text
    assert not purge or holders(user.workspace, "rota and") == []


def test_the_log_is_bounded_and_never_committed(user):
    user.save("Rounding", ROUNDING)
    log = user.store / ".local/injected.jsonl"
    for _ in range(2):
        log.write_text("not a record\n" * 40_000)
        ClaudeCode(user).ask("fix invoice rounding")
    assert sum(path.stat().st_size for path in log.parent.glob("injected*")) < 600_000
    assert (log.parent / ".gitignore").read_text() == "*\n" and user.json("stats")["events"]["prompt"]["spoke"] == 1


def test_a_box_on_a_notes_first_line_opens_and_closes(user):
    user("note", "- [ ] buy the domain", now="2026-03-02")
    assert [item["text"] for item in user.json("pending")] == ["buy the domain"]
    user("note", "- [x] buy the domain", now="2026-03-03")
    assert user.json("pending") == []


@pytest.mark.parametrize(
    ("period", "now", "before", "first"),
    [
        ("last month", "2026-04-10", "2026-02-28", "2026-03-01"),
        ("last month", "2026-03-10", "2026-01-31", "2026-02-01"),
        ("last year", "2025-03-10", "2023-12-31", "2024-01-01"),
    ],
)
def test_last_month_and_last_year_follow_the_calendar(user, period, now, before, first):
    user("note", "Painted the shed door", now=before)
    user("note", "Mended the shed roof", now=first)
    assert user.found("shed", "--since", period, now=now) == [f"{first}.md"]


def test_a_period_that_starts_before_the_calendar_is_no_fault(user):
    user("note", "Mended the shed roof")
    assert "shed roof" in user("before-task", "what did we do in the past 9999 years")
    assert "nothing was recorded" in user.fails("summary", "9999 years ago")
