"""The later word leads, a save names what it may replace, and a correction reaches what repeats the old claim."""

import re
import subprocess

import pytest

from conftest import HOOK, WINDOWS, holders
from replay import ClaudeCode

OLD = "We decided to keep login sessions in Redis on port 6380."
NEW = "Login sessions moved to Postgres, and Redis is gone."


def run_suggestion(user, text):
    if WINDOWS:
        pytest.skip("needs sh")
    command = re.search(r"(?s)still holds: memory-hook (.*?)(?:\nIt may replace|\n?\Z)", text)[1]
    done = subprocess.run(["sh", "-c", f'"$0" {command}', HOOK], env=user.env, cwd=user.workspace, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("newer", ["entry", "note", "turn", "fact"])
def test_the_newer_of_two_on_one_thing_comes_first_and_both_are_dated(user, newer):
    user.save("Where login sessions are kept", OLD, now="2026-03-02")
    user.save("Garden", "The tomatoes are kept in the shed.", now="2026-03-10")
    later = {"now": "2026-03-09T10:00"}
    if newer == "turn":
        ClaudeCode(user).say("Drop the cache server", NEW, **later)
        user("checkpoint", "--done")
    else:
        words = {"entry": ("after-task", NEW), "note": ("note", NEW), "fact": ("remember", "Environment", NEW)}
        user(*words[newer], **later)
    question = "where do we keep login sessions"
    hits = user.json("search", question, now="2026-03-11")
    assert NEW in hits[0]["text"] and [hit["date"] for hit in hits[:2]] == ["2026-03-09", "2026-03-02"]
    assert [hit["combined"] for hit in hits] == sorted((hit["combined"] for hit in hits), reverse=True)
    block = user("before-task", question, now="2026-03-11")
    assert block.index("2026-03-09") < block.index(NEW) < block.index("2026-03-02") < block.index(OLD), block


def test_a_fact_keeps_its_own_date_when_another_is_added(user):
    user("remember", "Environment", "Staging runs on port 8443", now="2026-03-02")
    user.save("Garden", "The tomatoes are kept in the shed.", now="2026-03-10")
    text = user("remember", "Environment", "Staging runs on port 9443", now="2026-03-09")
    assert "(2026-03-02): Staging runs on port 8443" in text
    latest = [(hit["date"], hit["text"]) for hit in user.json("search", "--since", "2026-03-05")]
    assert latest == [("2026-03-10", "The tomatoes are kept in the shed."), ("2026-03-09", "Staging runs on port 9443")]
    for search in (("search", "8443"), ("search", "8443", "--literal")):
        assert user.json(*search, "--since", "2026-03-05") == []
        assert [hit["date"] for hit in user.json(*search, "--since", "2026-03-01")] == ["2026-03-02"]


def test_a_global_fact_keeps_its_own_date_in_a_project(user):
    user("remember", "Environment", "Staging runs on port 8443", "--global", now="2026-03-02")
    user("remember", "People", "Mira prefers email", "--global", now="2026-03-09")
    for search in (("search", "8443"), ("search", "8443", "--literal")):
        assert [hit["date"] for hit in user.json(*search)] == ["2026-03-02"]
        assert user.json(*search, "--since", "2026-03-05") == []
    assert "2026-03-02" in user("before-task", "which port does staging run on")


def test_of_two_notes_of_one_day_the_later_leads(user):
    user("note", "The staging port is 8443, the staging port for all", now="2026-03-02T09:00")
    user("note", "The staging port is 9443", now="2026-03-02T15:00")
    block = user("before-task", "staging port")
    assert block.index("9443") < block.index("8443") and "9443" in user.json("search", "staging port")[0]["text"]


def test_a_later_transcript_that_only_repeats_an_entry_stays_below_it(user):
    saved = user.save("Sessions", OLD, now="2026-03-02")
    ClaudeCode(user).say("Where do login sessions live in Redis?", "Login sessions live in Redis, port 6380.")
    assert user.found("login sessions Redis")[0] == saved["file"]


def test_after_task_names_what_it_may_replace_and_the_command_makes_it_the_correction(user):
    old = user.save("Store login sessions in Redis", OLD, "--tag", "auth", now="2026-03-02")
    other = user.save("Garden", "The tomatoes need water.")
    user("dag-link", old["id"], other["id"], "same sprint")
    assert other["may_replace"] == []
    text = user("after-task", "Store login sessions in Postgres; it's $(done)", "-", stdin=NEW)
    assert text.startswith("Saved → ") and f"It may replace {old['id']} (2026-03-02)" in text
    run_suggestion(user, text)
    [hit] = user.json("search", "login sessions")
    assert hit["id"] in text and "auth" in hit["tags"] and NEW in user("show", hit["id"])
    assert user.json("show", old["id"])["superseded_by"] == hit["id"]
    assert "tomatoes" in user("before-task", "Postgres")


def test_a_correction_keeps_the_old_entrys_tags_and_links(user):
    old, other = user.save("Sessions", OLD, "--tag", "auth"), user.save("Garden", "The tomatoes need water.")
    user("dag-link", other["id"], old["id"], "same sprint")
    new = user.save("Sessions", NEW, "--supersedes", old["id"])
    assert "auth" in new["tags"] and new["may_replace"] == [] and new["id"] != old["id"]
    assert "same sprint" in user("before-task", "Postgres") and "Postgres" in user("before-task", "tomatoes")


def test_remember_corrects_a_fact_in_its_place_and_no_other_byte(user):
    path = user.workspace / "MEMORY.md"
    before = b"# Mine\r\n\r\n## Environment\r\n\r\n* Staging runs on port 8443\r\n* Mira owns DNS\r\n"
    path.write_bytes(before)
    old = user.json("search", "staging")[0]["id"]
    text = user("remember", "Environment", "Staging runs on port 9443")
    assert f"It may replace {old}" in text and "Mira" not in text
    run_suggestion(user, text)
    assert path.read_bytes() == before.replace(b"8443", b"9443")
    assert "9443" in user("context") and not re.search(r"\b8443\b", user("context") + user("search", "staging"))
    assert "replaced.jsonl" in holders(user.store, "port 8443")
    user("forget", old, "--purge")
    assert holders(user.workspace, "port 8443") == []


def test_remember_corrects_only_facts_and_says_what_to_run_instead(user):
    entry = user.save("Staging port", "Staging runs on port 8443")
    assert "after-task --supersedes" in user.fails("remember", "Environment", "It is 9443", "--supersedes", entry["id"])
    assert (
        "after-task" in user.json("remember", "Environment", "Staging runs on port 9443")["may_replace"][0]["command"]
    )
    fact = user.json("remember", "Preferences", "Answers are in British English", "--global")
    assert "--global" in user.fails("remember", "Preferences", "Use French", "--supersedes", fact["id"])
    user("remember", "Preferences", "Answers are in French", "--supersedes", fact["id"], "--global")
    assert "French" in user("context") and "British" not in user("context")


def unmarked(text):
    text = re.sub(r"(?s)# Session store\n[^`]*\(Superseded by", "", text)  # An export has the old entry too.
    return [line for line in text.split("\n") if "port 6380" in line and "[superseded by " not in line]


@pytest.mark.parametrize("kind", ["entry", "fact"])
def test_a_correction_marks_the_old_claim_in_every_reader(user, kind):
    host = ClaudeCode(user)
    host.ask("Pick a store for login sessions")
    old = user.save("Session store", OLD) if kind == "entry" else user.json("remember", "Environment", OLD)
    more = "The weekly backup job also needs its own credentials rotated."
    host.answer("Pick a store for login sessions", f"{OLD} {more}")
    user("build")
    log = next(user.store.glob("sessions/*/*")).relative_to(user.store)
    readers = [
        ("search", "login sessions Redis"), ("search", "port 6380", "--literal"), ("state",), ("context",),
        ("before-task", "login sessions Redis"), ("sessions", "today"), ("summary", "today"), ("show", log),
        ("export", "--out", "-"),
    ]  # fmt: skip
    assert all(unmarked(user(*words)) for words in readers)
    words = ("after-task", NEW) if kind == "entry" else ("remember", "Environment", NEW)
    new = user.json(*words, "--supersedes", old["id"])
    assert {words: unmarked(user(*words)) for words in readers} == {words: [] for words in readers}
    assert unmarked(ClaudeCode(user).opening) == [] and f"[superseded by {new['id'][:8]}] {OLD}" in user("show", log)
    user("view", "--out", user.home / "page.html")
    page = (user.home / "page.html").read_text(encoding="utf-8")
    assert page.count("port 6380") == page.count(f"] {OLD}")
    assert not any(unmarked(path.read_text(encoding="utf-8")) for path in user.store.glob("summaries/*/*.md"))
    [hit] = user.json("search", "backup credentials", "--kind", "session")
    assert more in hit["text"] and hit["stale"] == ["repeats a claim that was corrected"]
    assert OLD in (user.store / log).read_text(encoding="utf-8")
    user("forget", new["id"])
    assert unmarked(user("state"))


def test_what_the_correction_says_again_is_not_marked(user):
    kept = "Tokens are rotated by the vault agent every night."
    host = ClaudeCode(user)
    host.ask("Pick a store")
    old = user.save("Session store", f"{OLD} {kept}")
    host.answer("Pick a store", f"{OLD}\n\n{kept}")
    user.save("Session store", f"{NEW} {kept}", "--supersedes", old["id"])
    assert user("sessions", "today").count("[superseded by") == 1


def test_a_reversal_that_shares_only_the_old_notes_name_comes_first(user):
    user.save("Add login", "Login uses JWT tokens, expiring after a day.", now="2026-03-04")
    user.save("Docs", "The JWT page has a diagram.", now="2026-03-12")
    user.save("Security review", "Gave up on JWT; people sign in with a cookie.", now="2026-03-11")
    for block in (user("before-task", "when do login tokens expire?"), ClaudeCode(user).ask("login tokens expiring")):
        assert block.index("Gave up on JWT") < block.index("Login uses JWT") and "diagram" not in block


def test_work_on_an_open_item_is_not_offered_as_replacing_its_note(user):
    user.save("Fix totals", "They use Decimal.\nTODO: add tests for refund rounding\n\n- add an unsubscribe link")
    user("note", "Checklist:\n- [ ] set up nightly backups")
    for text in (
        "Added tests for refund rounding.",
        "Tried to add an unsubscribe link.",
        "Did not set up nightly backups.",
    ):
        assert user.save(text.split()[-1], text)["may_replace"] == []


def test_the_suggested_command_still_means_that_entry_days_later(user):
    user.save("Store login sessions in Redis", OLD, now="2026-03-02")
    text = user("after-task", "Store login sessions in Postgres", "-", stdin=NEW, now="2026-03-05")
    user.env["MEMORY_NOW"] = "2026-03-16"
    run_suggestion(user, text)
    assert [hit["text"] for hit in user.json("search", "login sessions", "--kind", "entry")] == [NEW]


def test_of_two_corrections_of_one_entry_the_later_holds(user):
    old = user.save("Staging port", "Staging runs on port 8443")["id"]
    user.save("Staging port", "Staging runs on port 9443", "--supersedes", old)
    for _ in range(2):  # A retry changes nothing.
        last = user.save("Staging port", "Staging runs on port 7443", "--supersedes", old)
        assert [hit["id"] for hit in user.json("search", "staging port")] == [last["id"]]
    assert len(list(user.store.glob("*/*.md"))) == 3


def test_also_where_two_clones_have_each_made_one(user):
    old = user.save("Staging port", "Staging runs on port 8443", now="2026-03-02")["id"]
    first = user.save("Staging port", "Staging runs on port 9443", "--supersedes", old, now="2026-03-03")
    text = (user.store / first["file"]).read_text().replace(first["id"], "abcdef123456")
    user.write("2026-03-04/other.md", text.replace("9443", "7443").replace("2026-03-03", "2026-03-04"))
    assert user.found("staging port") == ["2026-03-04/other.md"]


def test_a_correction_keeps_the_works_day_and_stale_mark_and_says_when_it_was_made(user):
    source = user.workspace / "pay.py"
    source.write_text("one")
    old = user.save("Fix invoice roundng", "Changed pay.py to use Decimal.", now="2026-03-02T09:00")
    user("build", now="2026-03-03")
    source.write_text("two")
    user.env["MEMORY_NOW"] = "2026-04-06T10:00"
    user.save("Fix invoice rounding", "Changed pay.py to use Decimal.", "--supersedes", old["id"])
    [hit] = user.json("search", "invoice decimal")
    assert (hit["date"], hit["corrected"], hit["stale"]) == ("2026-03-02", "2026-04-06", ["pay.py has changed since"])
    assert all("corrected 2026-04-06" in user(reader, "invoice decimal") for reader in ("search", "before-task"))
    assert " [corrected 2026-04-06]" in user("search", "invoice decimal")
    summary = (user.store / "summaries/daily/2026-03-02.md").read_text()
    assert "rounding" in summary and "roundng" not in summary and "nothing" in user.fails("summary", "today")


def test_automatic_tags_follow_a_correction_and_given_ones_stay(user):
    old = user.save("Keep orders in MySQL", "The ledger database is #sharded.", "--tag", "database,billing")
    new = user.save("Keep orders in Postgres", "", "--supersedes", old["id"])
    assert {"mysql", "sharded"} <= set(old["tags"]) and "mysql" not in user("tags")
    assert {"postgres", "database", "billing"} <= set(new["tags"]) and "sharded" not in new["tags"]


@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_forgetting_a_correction_says_which_entry_is_back(user, flags):
    first = user.save("Port is 1")["id"]
    second = user.save("Port is 2", "", "--supersedes", first)["id"]
    told = user("forget", user.save("Port is 3", "", "--supersedes", second)["id"], *flags)
    assert f"It corrected {second}, which is back" in told and first not in told
    assert [hit["id"] for hit in user.json("search", "port")] == [second]


@pytest.mark.parametrize("more", [". Ask Mira for the key.", " and Mira has the key."])
def test_a_fact_that_gains_a_sentence_is_not_withheld_from_later_blocks(user, more):
    fact = "The walrus locker is in the basement"
    old = user.json("remember", "Zoo", fact)["id"]
    user("remember", "Zoo", fact + more, "--supersedes", old)
    assert fact in ClaudeCode(user).opening
    user("view", "--out", user.home / "page.html")
    assert (user.home / "page.html").read_text(encoding="utf-8").partition('"injected"')[2].count(fact)


def test_a_turn_that_repeats_a_corrected_fact_is_quoted_once_and_is_unmarked_when_the_fact_is_put_back(user):
    old = user.json("remember", "Hosts", "Redis runs on port 6379")["id"]
    ClaudeCode(user).say("Which policy?", "Redis runs on port 6379. Eviction uses the pelican policy every night.")
    new = user.json("remember", "Hosts", "Redis runs on port 6380", "--supersedes", old)["id"]
    assert "superseded" in user("sessions", "today")
    assert user("before-task", "pelican eviction policy").count("## sessions/") == 1
    user("remember", "Hosts", "Redis runs on port 6379", "--supersedes", new)
    assert "superseded" not in user("sessions", "today")
