import os
import re
from datetime import date, timedelta

import pytest

from conftest import holders, wait_until
from replay import COMMIT, EDIT, ClaudeCode, Codex, OpenClaw, todos


def summary_file(user, name):
    return user.store / f"summaries/{'weekly' if 'W' in name else 'daily'}/{name}.md"


def test_a_day_is_a_stand_up_with_an_item_for_each_session(user):
    user.env["MEMORY_NOW"] = "2026-03-02T09:00"
    host = ClaudeCode(user)
    planned = todos(Store_whole_cents="pending", Run_lint_and_tests="pending", Backfill_March="pending")
    ticked = todos(Store_whole_cents="completed", Run_lint_and_tests="completed", Backfill_March="pending")
    tested = ("Bash", {"command": "pytest"}, "3 passed")
    host.say("Fix invoice rounding", "We decided to round half up.", [planned, EDIT, tested, ticked])
    host.say("yes, do that one too")
    host.say("commit", "Committed.", [COMMIT])
    user.env["MEMORY_NOW"] = "2026-03-02T15:00"
    Codex(user).say("Repaint the shed", "Painted.")
    user.save("Renew the certificate", "Valid until June.")
    user("note", "Staging moved to port 8443")
    title, sessions, messages, _, *rest = user.summary_lines("2026-03-02")
    assert (title, sessions) == ("# Daily Summary — 2026-03-02", "**Sessions:** 2") and "4 assistant" in messages
    assert rest == [
        "## Topics",
        "1. Fix invoice rounding",
        "   - commit 4be81fa: Round half up",
        "   - Done: Store whole cents",
        "   - Edited src/pay.py",
        "   - Decided: We decided to round half up.",
        "   - Open: Backfill March",
        "2. Repaint the shed",
        "3. Staging moved to port 8443",
        "4. Renew the certificate",
        "   - Done: Valid until June.",
    ]
    assert user.json("sessions")[0]["sessions"] == 2
    assert user.summary_lines("2026-W10")[6:] == [
        "## Key Topics",
        "1. Fix invoice rounding",
        "2. Repaint the shed",
        "3. Staging moved to port 8443",
        "4. Renew the certificate",
        "## Done",
        "- commit 4be81fa: Round half up",
        "- Renew the certificate → Valid until June.",
        "## Decided",
        "- Fix invoice rounding → We decided to round half up.",
        "## Left open",
        "- Fix invoice rounding → Backfill March",
    ]
    for line in re.findall(r"(?m)^ *(?:- |\d+\. ).*", user("summary", "2026-03-02")):
        file, number = re.search(r"\((\S+):(\d+)\)$", line).groups()
        around = (user.store / file).read_text().split("\n")[int(number) - 3 : int(number)]  # An entry's title too.
        assert line.rpartition(" (")[0].split()[-1] in "".join(around)


@pytest.mark.parametrize(
    ("typed", "topic"),
    [
        ("commit", "Round half up"),
        ("/review", "Round half up"),
        ("let's respond to the PR feedback", "Round half up"),
        ("修复发票金额的舍入问题", "修复发票金额的舍入问题"),
        ("Can you look at this? The ledger export drops refunds.", "The ledger export drops refunds."),
        ("The ledger export fails:\n```\nKeyError: 7\n```", "The ledger export fails:"),
        ("A reviewer wrote:\n\nthe ledger export drops refunds", "A reviewer wrote: the ledger export drops refunds"),
        ("Speed up the ledger export\nrows = load(all=True)", "Speed up the ledger export"),
    ],
)
def test_a_sessions_topic_can_be_understood_alone(user, typed, topic):
    ClaudeCode(user).say(typed, "Committed.", [COMMIT])
    assert f"1. {topic}" in user.summary_lines("today")


def test_a_week_names_a_session_by_its_commit_where_the_request_told_only_how_to_work(user):
    advice = "Take your time over the details today, and ask me whenever anything at all seems unclear"
    user.env["MEMORY_NOW"] = "2026-03-02T09:00"
    ClaudeCode(user).say(advice, "Committed.", [COMMIT])
    assert f"1. {advice}" in user.summary_lines("today")
    week = user.summary_lines("2026-W10")
    assert "1. Round half up" in week and week[-1] == "> Nothing is recorded as left open."


def test_a_week_lists_an_amended_commit_once_and_none_that_names_no_change(user):
    subjects = ["init", "Round half up", "Round half up", "fix: address PR feedback", "Merge branch 'rounding'"]
    commits = [("Bash", {"command": "git commit"}, f"[main 4be81f{n}] {subject}") for n, subject in enumerate(subjects)]
    ClaudeCode(user).say("Fix invoice rounding", "Committed.", commits, now="2026-03-02")
    assert [line for line in user.summary_lines("2026-W10") if "commit" in line] == ["- commit 4be81f2: Round half up"]


def test_a_long_conversation_is_told_to_its_end(user):
    host = OpenClaw(user)
    for place in ("Porto", "Lyon", "Graz", "Cork", "Brno", "Oslo", "Turku"):
        host.say(f"Audit the warehouse in {place}")
    text = user("summary", "today")
    assert "**Sessions:** 1\n" in text and "1. Audit the warehouse in Porto" in text
    assert "Also asked: Audit the warehouse in Turku" in text


def test_a_weekday_user_gets_fridays_summary_and_the_weeks_on_monday(user):
    host = OpenClaw(user)
    for day in (2, 3, 4, 5, 6, 9):
        host.say(f"Audit warehouse number {day}", now=f"2026-03-0{day}T10:00")
    assert "warehouse number 6" in summary_file(user, "2026-03-06").read_text()
    week = summary_file(user, "2026-W10").read_text()
    assert "> 2026-03-02 to 2026-03-08\n\n**Active days:** 5/7\n**Total sessions:** 1\n" in week


def test_a_late_note_refreshes_its_day_and_closes_an_open_item(user):
    user("note", "TODO: renew the staging certificate", now="2026-03-02")
    user("build")
    assert "## Left open" in summary_file(user, "2026-W10").read_text()
    user("note", "Renewed the staging certificate", now="2026-03-03")
    OpenClaw(user).say("Something else entirely")
    assert "Renewed" in summary_file(user, "2026-03-03").read_text()
    assert "## Left open" not in summary_file(user, "2026-W10").read_text()


def test_a_turns_end_writes_the_last_active_day_and_leaves_the_backlog_to_a_build(user):
    for week in range(1, 9):
        user.write(f"2026-0{week}-03.md", f"Audited warehouse number {week} #audit")
    user.found("warehouse")
    ClaudeCode(user).say("Repaint the shed", now="2026-09-10T09:00")
    assert "number 8" in summary_file(user, "2026-08-03").read_text()
    wait_until(lambda: len(list(user.store.glob("summaries/*/*.md"))) == 16)
    assert "number 1" in summary_file(user, "2026-01-03").read_text()
    assert not (user.store / "index.json").exists()


def test_a_fault_of_the_build_that_nobody_waits_for_reaches_the_doctor(user):
    for month in (1, 2):
        user.write(f"2026-0{month}-03.md", "Audited the warehouse")
    user.write("summaries/daily/2026-01-03.md/in the way.md", "")
    user.found("warehouse")
    ClaudeCode(user).say("Repaint the shed", now="2026-09-10T09:00")
    wait_until(lambda: "hook fault(s)" in user.run("doctor").stdout)


def test_a_purge_during_that_build_leaves_no_copy(user):
    for number in range(300):
        user.write(f"{date(2025, 1, 1) + timedelta(number)}.md", f"Audited warehouse number {number}")
    saved = user.save("The aviary code is zebrafinch", now="2024-06-03")  # The last that the build comes to.
    ClaudeCode(user).say("Repaint the shed", now="2026-09-10T09:00")
    user("forget", saved["id"], "--purge")
    wait_until(summary_file(user, "2025-01-01").exists)
    assert holders(user.store, "zebrafinch") == []


def test_a_summary_outlives_its_source_and_a_persons_edit_is_kept(user):
    saved = user.save("Audit the warehouse", now="2026-03-02")
    user("note", "Ordered shelves", now="2026-03-10")
    user("build")
    (user.store / saved["file"]).unlink()
    edited = summary_file(user, "2026-03-10")
    edited.write_text(edited.read_text() + "My own remark\n")
    user("build")
    assert "Audit the warehouse" in summary_file(user, "2026-03-02").read_text()
    assert "My own remark" in edited.with_suffix(".md.bak").read_text()


def test_a_deleted_source_does_not_freeze_the_week(user):
    saved = user.save("Audit the warehouse", now="2026-03-02")
    user("build")
    (user.store / saved["file"]).unlink()
    week = summary_file(user, "2026-W10")
    os.utime(week, (0, week.stat().st_mtime - 60))
    user.save("Order shelves", now="2026-03-03")
    user("build")
    assert "Order shelves" in week.read_text() and "Audit the warehouse" in week.with_suffix(".md.bak").read_text()


def test_summaries_can_be_turned_off(user):
    user("settings", "summaryEnabled", "false")
    OpenClaw(user).say("Audit the warehouse", now="2026-03-02")
    OpenClaw(user).say("Audit the shop")
    user("build")
    assert not (user.store / "summaries").exists()


def test_similar_and_unicode_tags_stay_apart(user):
    user("note", "#api and #数据库", now="2026-03-02")
    user("note", "#api-v2 and #API", now="2026-03-04")
    user("build")
    assert {each["tag"]: (each["days"], each["latest"]) for each in user.json("tags")} == {
        "api": (2, "2026-03-04"),
        "api-v2": (1, "2026-03-04"),
        "数据库": (1, "2026-03-02"),
    }
    assert (user.store / "tags.md").read_text().startswith("# Tag Index\n\n## #api\n- 2026-03-04\n- 2026-03-02\n")


def test_a_talkative_monday_does_not_crowd_out_friday(user):
    runs = (f"### 09:{n:02d}\n- **Topic:** Monday step {n}\n- **Messages:** 1 user / 1 assistant\n" for n in range(30))
    user.write("sessions/2026-03-02.md", "".join(runs))
    OpenClaw(user).say("Audit the warehouse", now="2026-03-06")
    text = user("summary", "2026-W10")
    assert "20. Audit the warehouse" in text and "11 more" in text
