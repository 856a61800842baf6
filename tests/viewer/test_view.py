"""`view`: what goes into the page, and what stays out."""

from pathlib import Path

import pytest

from browsing import converse, data_of, text_of, written
from conftest import snapshot
from replay import ClaudeCode

pytestmark = pytest.mark.usefixtures("fixed_clock")


def test_every_kind_of_memory_is_a_card(user):
    user.save("Fix rounding", "- Round once\n- Half to even", "--tag", "billing")
    user("note", "Staging moved #deploy", now="2026-03-12T09:00")
    user("note", "Lunch is at noon", now="2026-03-12T11:00")
    user("remember", "People", "Mira prefers short answers")
    user.write("projects/ledger.md", "# Ledger plan\n\nBackfill March first.\n")
    converse(user, "one", "Which port is it?", "It is 8443.")
    user("checkpoint", "--objective", "Move the ledger", "--next", "Compare totals")
    user("build")
    data = data_of(written(user))
    assert sorted((card["role"], card["title"], text_of(card)) for card in data["cards"]) == [
        ("archive", "Move the ledger", "Move the ledger\nCompare totals"),
        ("curated", "People", "- Mira prefers short answers"),
        ("entry", "Fix rounding", "- Round once\n- Half to even"),
        ("log", "Lunch is at noon", "Lunch is at noon"),
        ("log", "Staging moved #deploy", "Staging moved #deploy"),
        ("note", "Ledger plan", "Backfill March first."),
        ("session", "Which port is it?", "Which port is it?\nIt is 8443."),
    ]
    logs = [(card["time"], card["tags"]) for card in data["cards"] if card["role"] == "log"]
    assert logs == [("11:00", []), ("09:00", ["deploy"])]
    assert [(each["objective"], each["sections"]) for each in data["work"]] == [
        ("Move the ledger", {"Next Action": "Compare totals"})
    ]
    assert sorted(data["summaries"]) == ["2026-03-11", "2026-03-12", "2026-W11"]


def test_a_summary_without_sources_is_kept(user):
    user.write("summaries/daily/2024-05-06.md", "# Daily Summary — 2024-05-06\n\n## Topics\n1. Chose Postgres\n")
    (card,) = data_of(written(user))["cards"]
    assert card["day"] == "2024-05-06" and "Chose Postgres" in text_of(card)


def test_the_page_holds_only_what_is_in_scope(user):
    mine = user.save("Tune the aardvark", "", "--tag", "zoo")["id"]
    user.save("Feed the badger", "", "--agent-id", "ops", "--tag", "zoo")
    shared = user.save("Wash the camel", "", "--agent-id", "ops", "--shared")["id"]
    user("note", "Walk the dingo", "--agent-id", "ops")
    user("checkpoint", "--objective", "Count the emus", "--agent-id", "ops")
    converse(user, "group", "Where is the ferret?", "Asleep.", "agent_id: main\nchat: agent:main:telegram:group:7")
    user("dag-link", mine, shared, "gecko reasons")
    user("build")
    animals = ("aardvark", "badger", "camel", "dingo", "emus", "ferret", "gecko")
    for agent, expected in (("main", "aardvark camel gecko"), ("ops", "badger camel dingo emus")):
        text = written(user, "--agent-id", agent)
        assert [animal for animal in animals if animal in text] == expected.split()


def test_what_was_forgotten_or_corrected_is_nowhere_in_the_page(user):
    kept = user.save("Keep the heron", "", "--tag", "birds")["id"]
    user.env["MEMORY_NOW"] = "2026-03-11T09:15"  # When the conversation below takes place.
    gone = user.save("Hide the ibis nest", "We decided to move the ibis.", "--tag", "birds")["id"]
    old = user.save("The jackal is on port 1")["id"]
    user("dag-link", kept, gone, "ibis again")
    note = user.json("note", "The koala sleeps here #koala")["id"]
    user("note", "The lemur stays")
    converse(user, "one", "Hide the ibis nest", "Done with that.")
    user("checkpoint", "--objective", "Watch birds", "--next", "Hide the ibis nest")
    user("build")
    assert all(word in written(user) for word in ("ibis", "jackal", "koala"))
    user("forget", gone)
    user("forget", note)
    user.save("It is on port 2", "", "--supersedes", old)
    text = written(user)
    asked = ("heron", "ibis", "jackal is", "port 1", "koala", "lemur")  # The correction has the old one's tags.
    assert [word for word in asked if word in text] == ["heron", "lemur"]


def test_a_forgotten_prompt_does_not_live_on_as_a_topic(user):
    converse(user, "one", "Why does the zebra exporter drop rows" + " again and again" * 9, "A missing lock.")
    (card,) = data_of(written(user))["cards"]
    user("forget", f"{card['file']}:{card['parts'][0]['line']}")
    text = written(user)
    assert "zebra" not in text and "A missing lock." in text


def test_secrets_in_hand_written_files_are_masked(user):
    secret = "password=hunter2hunter2 <private>my diagnosis</private>"
    user.write("2026-03-10/main-x-abc.md", f"---\nid: abc\nagent_id: main\n---\n# Deploy {secret}\n\n{secret}\n")
    user.write("2026-03-10.md", f"## 09:00 — {secret}\n")
    user.write("CURRENT_STATE.md", f"# Current State\n\n## Objective\n{secret}\n")
    text = written(user)
    assert "hunter2" not in text and "diagnosis" not in text
    data = data_of(text)
    assert len(data["cards"]) == 2 and data["work"][0]["objective"] == "password=[redacted] [private]"


def test_viewing_changes_no_note_and_replaces_only_its_own_page(user):
    user.save("Fix rounding")
    before = snapshot(user.workspace)
    assert user.home in Path(user.json("view")["file"]).parents
    assert snapshot(user.workspace) == before
    user("view", "--out", "page.html")
    user.save("Add retries")
    assert "Add retries" in written(user, "--out", "page.html")
    theirs = user.workspace / "index.html"
    theirs.write_text('<!doctype html>\n<html lang="en">\n')
    assert "choose another --out" in user.fails("view", "--out", theirs)
    assert theirs.read_text() == '<!doctype html>\n<html lang="en">\n'


def test_huge_files_make_cards_of_bounded_size(user):
    user.save("Dump the log", "A line of the log.\n" * 4000)
    user.write("list.md", "".join(f"- Fact {n}\n" for n in range(450)))
    cards = data_of(written(user))["cards"]
    assert sorted(len(card["parts"]) for card in cards if card["role"] == "note") == [50, 200, 200]
    (entry,) = [card for card in cards if card["role"] == "entry"]
    assert len(text_of(entry)) <= 50_000 and entry["is_cut"]


@pytest.mark.parametrize("flags", [[], ["--global"]])
def test_a_purge_leaves_no_page_with_the_text(user, flags):
    user("note", "A quiet day")
    saved = user.save("Hide the ibis nest", "", *flags)
    path = Path(user.json("view")["file"])
    assert "ibis" in path.read_text(encoding="utf-8")
    user("forget", saved["id"], "--purge", *flags)
    assert not path.exists()


def test_a_checkpoint_shows_only_the_sections_that_were_set(user):
    user("checkpoint", "--objective", "Move the ledger", "--next", "Compare totals")
    user("clear")
    (card,) = data_of(written(user))["cards"]
    assert [block["label"] for block in card["blocks"] if block.get("label")] == ["Objective", "Next Action"]


def test_a_card_never_ends_inside_code(user):
    code = "```\n" + "print('a line of code')\n" * 90 + "```"
    user.write("list.md", "".join(f"- Fact {n}\n" for n in range(199)) + f"\n{code}\n\nThe end.\n")
    first, second = map(text_of, data_of(written(user))["cards"])
    assert first.endswith(code) and second == "The end."


def test_forgetting_a_piece_of_long_code_leaves_the_rest_as_code(user):
    user.write("code.md", "```\n" + "ibis = 1 + 2 + 3 + 4\n" * 33 + "heron = 5\n" * 9 + "```\n\nThe end.\n")
    user("forget", "code.md:1")
    (card,) = data_of(written(user))["cards"]
    assert text_of(card).split() == ["```", *["heron", "=", "5"] * 9, "```", "The", "end."]


def test_a_forgotten_section_leaves_no_heading_in_the_next_card(user):
    user.write("standups.md", "# Standups\n\n## 2026-03-09 Ibis\n\nFed it.\n\n## 2026-03-10\n\nRested.\n")
    user("forget", "standups.md:5")
    text = written(user)
    assert "Ibis" not in text and [text_of(card) for card in data_of(text)["cards"]] == ["Rested."]


def test_the_list_of_what_is_hidden_has_no_words_and_nothing_of_another_agent(user):
    mine = user.save("Hide the ibis nest")["id"]
    theirs = user.save("Feed the badger", "", "--agent-id", "ops")["id"]
    user("forget", mine)
    user("forget", theirs, "--agent-id", "ops")
    text = written(user)
    assert [item["id"] for item in data_of(text)["hidden"]] == [mine]
    assert "ibis" not in text and theirs not in text


def test_global_entries_keep_to_their_agent_and_sources_stay_out(user):
    user.save("Feed the walrus", "", "--global")
    user.save("Feed the badger", "", "--global", "--agent-id", "ops")
    (user.workspace / "docs").mkdir()
    (user.workspace / "docs/plan.md").write_text("- [ ] Wash the camel\n")
    user("settings", "sources", '["docs"]')
    assert user.found("camel")
    text = written(user)
    assert [animal for animal in ("walrus", "badger", "camel") if animal in text] == ["walrus"]


@pytest.mark.parametrize(
    ("change", "store"),
    [
        ("forget", ["--global"]),
        ("forget in another clone", []),
        ("forget in another clone", ["--global"]),
        ("correct", []),
    ],
)
def test_an_injected_block_is_left_out_once_it_quotes_what_no_longer_holds(user, change, store):
    fact = user.json("remember", "Zoo", "The walrus locker code is k48213", *store)["id"]
    ClaudeCode(user).ask("What is the walrus locker code?")
    assert any("k48213" in block["text"] for block in data_of(written(user))["injected"]["latest"])
    log = user.store / ".local/injected.jsonl"
    logged = log.read_bytes()
    if change == "correct":
        user("remember", "Zoo", "The locker has no code", "--supersedes", fact, *store)
    else:
        user("forget", fact, *store)
    if change == "forget in another clone":
        log.write_bytes(logged)
    text = written(user)
    assert "k48213" not in text and data_of(text)["injected"]["latest"]


def test_a_mistyped_workspace_is_warned_of(user):
    user("note", "A quiet day")
    assert user.run("view").stderr == ""
    missing, empty = user.workspace.with_name("work spcae"), user.home / "empty"
    empty.mkdir()
    assert f"{missing} does not exist" in user.run("view", "--workspace", missing).stderr
    assert f"{empty} has no memory" in user.run("view", "--workspace", empty).stderr
    assert not missing.exists()
