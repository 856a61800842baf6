"""A tombstone or a purge reaches an item and what came from it, and never equal words from elsewhere."""

import json
import shutil

import pytest

from agent_memory.text import fingerprint
from conftest import FIXTURES, holders, snapshot
from replay import ClaudeCode, Codex, OpenClaw, session_logs

BOTH_WAYS = pytest.mark.parametrize("how", [[], ["--purge"]], ids=["forget", "purge"])
FINDING = "The quokka exporter drops rows whose ledger code is empty."
MARCH, JUNE = "2026-03-02T09:00", "2026-06-15T09:00"


def at(user, moment):
    user.env["MEMORY_NOW"] = moment


def captured(user, query):
    return user.json("search", query, "--kind", "session")


@BOTH_WAYS
def test_an_entry_with_the_same_sentence_stays_whole(user, how):
    first, second = (user.save(task, "Deployed without problems.") for task in ("Ship billing", "Ship search"))
    before = (user.store / second["file"]).read_bytes()
    user("forget", first["id"], *how)
    assert (user.store / second["file"]).read_bytes() == before
    assert user.found("deployed problems") == [second["file"]] and "Deployed" in user("summary", "today")


# Hiding and purging decide alike what is a copy, so the times need not each be tried both ways.
@pytest.mark.parametrize(
    ("said_at", "how"),
    [("2026-01-10T09:00", []), ("2026-03-02T08:50", ["--purge"]), ("2026-03-02T09:10", []), (JUNE, ["--purge"])],
)
def test_another_session_that_uses_the_words_of_a_title_stays_whole(user, how, said_at):
    saved = user.save("Update dependencies", "Bumped the lock file.", now=MARCH)
    at(user, said_at)
    ClaudeCode(user).say("Update dependencies", "We decided to update dependencies monthly.")
    at(user, "2026-07-01T09:00")
    logs = session_logs(user)
    user("forget", saved["id"], *how)
    assert session_logs(user) == logs and captured(user, "monthly")
    state = user("state")
    assert "Update dependencies" in state and "We decided to update dependencies monthly." in state


@BOTH_WAYS
def test_the_request_that_a_script_saved_as_the_title_goes_with_it(user, how):
    at(user, MARCH)
    Codex(user).say("Fire the caterer", "Tests pass.")
    user("forget", user.save("Fire the caterer", "Tests pass.")["id"], *how)
    assert user.found("caterer") == [] and "Tests pass." in session_logs(user)


@BOTH_WAYS
def test_the_morning_of_a_session_that_goes_on_all_day_is_no_quotation(user, how):
    host = OpenClaw(user)
    at(user, MARCH)
    host.say("Look at the exporter", FINDING)
    at(user, "2026-03-02T15:00")
    saved = user.save("Short export", FINDING)
    host.say("Order new shelves", "Ordered.")
    user("forget", saved["id"], *how)
    assert captured(user, "quokka")


@pytest.mark.parametrize(
    ("routine", "how"),
    [
        ("Committed and pushed the changes to the remote.", []),
        ("All unit and integration tests pass on main.", ["--purge"]),
        ("All 1226 tests pass.", ["--purge"]),
    ],
)
def test_a_routine_sentence_in_later_work_is_no_quotation(user, how, routine):
    saved = user.save("Deploy billing", routine, now=MARCH)
    at(user, JUNE)
    ClaudeCode(user).say("Mend the heading", f"Fixed the typo. {routine}")
    user("forget", saved["id"], *how)
    assert captured(user, routine) and routine in session_logs(user)


def test_a_purge_says_where_a_code_remains_in_other_words(user):
    ClaudeCode(user).say("The vault door code is zebra4471 for the Oslo office.", "Got it, zebra4471.")
    remains = user.json("forget", "{file}:{line}".format(**captured(user, "Oslo")[0]), "--purge")["remains"]
    (place,) = [place for place in remains if place.startswith("sessions/")]
    assert user.json("forget", place, "--purge")["remains"] == [] and holders(user.workspace, "zebra") == []


@pytest.mark.parametrize("by_old_id", [False, True])
@pytest.mark.parametrize("then", ["--undo", "--purge"])
def test_what_was_hidden_in_the_mirror_is_listed_after_it_is_archived(user, then, by_old_id):
    user("checkpoint", "--objective", "Negotiate the heron acquisition", "--next", "Call the bank")
    old_id = user.json("search", "heron")[0]["id"]
    user("forget", old_id)
    user("clear")
    (hidden,) = user.json("forget")
    assert "heron" in hidden["summary"] and user.found("heron") == []
    user("forget", old_id if by_old_id else hidden["id"], then)
    assert user.json("forget") == []
    assert bool(user.found("heron")) == bool(holders(user.workspace, "heron")) == (then == "--undo")


@BOTH_WAYS
def test_the_session_that_saved_it_and_a_later_quotation_go_with_it(user, how):
    at(user, MARCH)
    own = ClaudeCode(user)
    own.ask("Why is the March export short?")
    saved = user.save("Short export", FINDING)
    own.answer("Why is the March export short?", f"{FINDING} I have saved that.")
    at(user, JUNE)
    ClaudeCode(user).say("Is the export safe to run?", f"My notes say: {FINDING} So check first.")
    user("build")
    user("forget", saved["id"], *how)
    readers = (["search", "quokka"], ["state"], ["context"], ["summary", "2026-03-02"], ["export", "--out", "-"])
    assert [reader for reader in readers if "quokka exporter" in user(*reader)] == []
    assert "So check first." in session_logs(user) and "Why is the March export short?" in session_logs(user)
    assert bool(holders(user.workspace, "quokka")) == (not how)


@BOTH_WAYS
def test_a_sentence_that_was_said_before_the_entry_is_no_quotation_of_it(user, how):
    at(user, "2026-01-10T09:00")
    Codex(user).say("Look at the exporter", FINDING)
    saved = user.save("Short export", FINDING, now=MARCH)
    at(user, JUNE)
    user("forget", saved["id"], *how)
    assert [hit["file"] for hit in captured(user, "quokka")] and FINDING in session_logs(user)


@pytest.mark.parametrize(("host", "how"), [(ClaudeCode, ["--purge"]), (OpenClaw, [])])
def test_the_same_prompt_months_later_is_new_work(user, host, how):
    at(user, MARCH)
    first = host(user)
    first.say("Run the database migration", "It is through.")
    first.reset()
    user("forget", captured(user, "database migration")[0]["id"], *how)
    assert captured(user, "database migration") == []
    at(user, JUNE)
    first.say("Run the database migration", "It stopped at the refunds table.")
    assert user.json("state")["objective"] == "Run the database migration"
    assert [hit["file"].split("/")[1] for hit in captured(user, "database migration")] == ["2026-06-15"]


@BOTH_WAYS
def test_a_prompt_that_is_typed_again_at_once_is_the_objective_again(user, how):
    host = ClaudeCode(user)
    host.say("Run the database migration", "It is through.")
    user("forget", captured(user, "database migration")[0]["id"], *how)
    host.say("Run the database migration", "It stopped at the refunds table.")
    assert user.json("state")["objective"] == "Run the database migration"


@BOTH_WAYS
def test_a_text_with_the_same_long_start_stays(user, how):
    start = "Rebuild the search index for every regional storefront and then verify the totals for "
    ClaudeCode(user).say(start + "Lisbon")
    ClaudeCode(user).say(start + "Osaka")
    user("forget", captured(user, "Lisbon")[0]["id"], *how)
    assert user.json("state")["objective"] == start + "Osaka" and captured(user, "Osaka")
    assert captured(user, "Lisbon") == []


@BOTH_WAYS
@pytest.mark.parametrize(("line", "stays"), [(5, "Staging"), (9, "Production")])
def test_of_two_equal_lines_only_the_named_one_goes(user, how, line, stays):
    user.write("MEMORY.md", "# Memory\n\n## Production\n\n- Uses Postgres 16\n\n## Staging\n\n- Uses Postgres 16\n")
    user("forget", f"MEMORY.md:{line}", *how)
    context = user("context")
    assert context.count("Uses Postgres 16") == 1
    assert "Uses Postgres 16" in context.partition(stays)[2].partition("##")[0]
    assert len(user.json("search", "postgres")) == 1


def test_a_hidden_line_stays_hidden_when_its_equal_is_purged(user):
    user.write("MEMORY.md", "# Memory\n\n## Production\n\n- Uses Postgres 16\n\n## Staging\n\n- Uses Postgres 16\n")
    user("forget", "MEMORY.md:9")
    user("forget", "MEMORY.md:5", "--purge")
    assert "Postgres" not in user("context")
    (hidden,) = user.json("forget")
    user("forget", hidden["id"], "--undo")
    assert "Postgres" in user("context").partition("Staging")[2]


@BOTH_WAYS
def test_a_notes_first_line_takes_its_bullets_with_it(user, how):
    user("note", "Order shelves", now=MARCH)
    written = user.json("note", "Zebra checklist\n- Book the hall\n- Call the caterer", now="2026-03-02T10:00")
    user("note", "Paint the door", now="2026-03-02T11:00")
    user("forget", written["id"], *how, now=JUNE)
    shown = user("show", written["file"])
    assert "Order shelves" in shown and "Paint the door" in shown
    assert not any(word in shown for word in ("Zebra", "hall", "caterer")) and user.found("caterer") == []


@pytest.mark.parametrize("reference", ["1", "1a", "[1]", "1a2b3"])
def test_a_purge_refuses_an_id_too_short_to_be_meant(user, reference):
    user.write("entries/one.md", "---\nid: 1a2b3c4d\nagent_id: main\n---\n# Walrus\n\nIt is loud.\n")
    assert "too short" in user.fails("forget", reference, "--purge")
    assert "too short" in user.fails("forget", "1") and user.found("walrus")
    user("forget", "1a2b3c", "--purge")
    assert user.found("walrus") == []


@BOTH_WAYS
def test_a_dry_run_changes_nothing_and_names_the_files_that_the_real_run_changes(user, how):
    host = ClaudeCode(user)
    host.ask("Why is the export short?")
    saved = user.save("Short export", FINDING)
    host.answer("Why is the export short?", FINDING)
    user("build")
    before = snapshot(user.workspace)
    planned = user.json("forget", saved["id"], *how, "--dry-run")
    assert "Would" in user("forget", saved["id"], *how, "--dry-run") and snapshot(user.workspace) == before
    done = user.json("forget", saved["id"], *how)
    assert {**planned, "dry_run": False} == done
    named = done["cleaned"] + done["copies"]
    assert any(file.startswith("sessions/") for file in named) and (saved["file"] in named) == bool(how)


def test_forget_with_no_id_lists_what_is_hidden_until_it_is_undone(user):
    assert user("forget") == "Nothing is hidden.\n"
    entry, gone = user.save("Count the quokkas"), user.save("Count the emus")
    fact = user.json("remember", "People", "Mira prefers email")
    for words in ([entry["id"]], [fact["id"]], [gone["id"], "--purge"]):
        user("forget", *words)
    assert [row["id"] for row in user.json("forget")] == [fact["id"], entry["id"]]
    assert "Count the quokkas" in user("forget") and user.json("forget", "--agent-id", "ops")[0]["id"] == fact["id"]
    for row in user.json("forget"):
        user("forget", row["id"], "--undo")
    assert user.json("forget") == [] and user.found("quokkas") and user.found("Mira")


def test_what_release_1_forgot_stays_hidden_is_listed_and_can_come_back(user):
    shutil.copytree(FIXTURES / "format-1" / "memory", user.store)
    (hidden,) = user.json("forget")
    assert "was forgotten" in user.fails("show", hidden["id"])
    user("forget", hidden["id"], "--undo")
    assert hidden["summary"] in user("show", hidden["id"])


def test_a_tombstone_of_release_1_reaches_its_own_day_and_no_later_one(user):
    at(user, MARCH)
    task = "Run the database migration"
    ClaudeCode(user).say(task, "It is through.")
    user("checkpoint", "--objective", task, "--decision", task)
    old = {"id": "1ee9415d6cb5", "action": "forget", "turn": 1, "at": f"{MARCH}:30.000Z", "copies": [fingerprint(task)]}
    user.write("forgotten.jsonl", json.dumps(old) + "\n")
    user.write("format.json", '{"format": 1}')
    assert captured(user, "database migration") == [] and task not in user("state")
    at(user, JUNE)
    Codex(user).say(task, "It stopped at the refunds table.")
    assert [hit["file"].split("/")[1] for hit in captured(user, "database migration")] == ["2026-06-15"]


def test_show_takes_what_other_commands_print(user):
    user("note", "Staging moved", now=MARCH)
    user.write("standup 09:30.md", "The walrus is loud.\n")
    (user.workspace / "SOUL.md").write_text("Be brief.\n")
    assert "Staging moved" in user("show", "[2026-03-02.md:3]") and "walrus" in user("show", "standup 09:30.md")
    assert "Be brief." in user("show", "SOUL.md")
    user("forget", "2026-03-02.md:3")
    assert "Be brief." in user("show", "SOUL.md")
    for reference in ("2026-03-02.md:x", "2026-03-02.md:99", ":", "[]", "a.md:" + "9" * 5000):
        assert "unknown id or place" in user.fails("show", reference)
