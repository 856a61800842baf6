import re

import pytest

from agent_memory.links import catalog
from agent_memory.store.build import build
from agent_memory.store.context import open_context
from conftest import holders, snapshot
from replay import OpenClaw, session_logs

READERS = (
    "before-task plan launch;search plan launch;search --literal zebra;context;state;summary today;tags;sessions"
    ";sessions today;summary weekly today;export --out -;history;dag-builder.py mermaid"
).split(";")


def readers_that_show(user, word):
    return [command for command in READERS if word in user(*command.split()).lower()]


def test_only_the_last_correction_is_recalled_and_show_keeps_the_history(user):
    first = user.save("Database port", "The database port is 5432.")["id"]
    second = user.save("Moved", "Now 6432.", "--supersedes", first)["id"]
    third = user.save("Moved again", "Now 7432.", "--supersedes", second)["id"]
    assert re.findall(r"\b\d432\b", user("before-task", "database port")) == ["7432"]
    assert user.found("5432") == user.found("6432") == []
    assert "5432" in user("show", first) and user.json("show", first)["superseded_by"] == third
    user("forget", third)
    assert re.findall(r"\b\d432\b", user("before-task", "database port")) == ["6432"]


def test_a_passage_is_forgotten_by_the_id_that_recall_printed_and_can_come_back(user):
    content = b"- The quokka is blue\n- The quokka is loud\n- The quokka is old\n"
    path = user.write("facts.md", content)
    key = re.search(r"\[(\w+)\] The quokka is loud", user("before-task", "quokka"))[1]
    user("forget", key)
    assert re.findall(r"is (\w+)", user("before-task", "quokka")) == ["blue", "old"] and path.read_bytes() == content
    user("forget", key, "--undo")
    assert "loud" in user("before-task", "quokka")


def test_a_stale_id_fails_instead_of_hitting_a_neighbour(user):
    user.write("facts.md", "- The quokka is blue\n- The walrus is loud\n")
    key = user.json("search", "quokka")[0]["id"]
    user.write("facts.md", "- The walrus is loud\n")
    assert "unknown id" in user.fails("forget", key)


def test_a_forgotten_entry_is_hidden_from_every_reader_and_derived_file(user):
    saved = user.save("The zebra-plan #zebra", "We decided to launch the zebra-plan in May.")
    user.save("The other plan", "It launches in June.")
    user("build")
    user("forget", saved["id"])
    assert readers_that_show(user, "zebra") == [] and "undo" in user.fails("show", saved["id"])
    assert [file for file in holders(user.store, "zebra") if not file.startswith(".index")] == [saved["file"]]


def test_a_forgotten_prompt_takes_its_clipped_copies_with_it(user):
    prompt = "Launch the zebra plan in May, " + "with every regional office told well ahead of time, " * 11 + "quietly"
    host = OpenClaw(user)
    host.say(prompt, "TODO: book the hall.")
    host.reset()
    user("forget", next(hit["id"] for hit in user.json("search", "quietly") if hit["file"].startswith("sessions")))
    assert readers_that_show(user, "zebra") == [] and "zebra" in session_logs(user)


def test_a_purge_leaves_no_copy_in_any_file_that_we_wrote(user):
    text = "We decided to launch the zebra-plan in May."
    saved, other = user.save("The zebra-plan", text), user.save("The other plan", "It launches in June.")
    user("dag-link", other["id"], saved["id"], "zebra follow-up")
    host = OpenClaw(user)
    host.say("When do we start the launch?", text)
    host.reset()
    for command in (["checkpoint", "--decision", text], ["build"], ["export"], ["view"]):
        user(*command)
    assert user.json("forget", saved["id"], "--purge")["remains"] == []
    assert holders(user.workspace, "zebra") == holders(user.home, "zebra") == []
    user("build")
    assert holders(user.workspace, "zebra") == [] and "June" in user("show", other["id"])


def test_a_purge_lists_a_users_own_note_and_leaves_it_alone(user):
    path = user.write("mine.md", "Intro\n\nThe zebra-plan starts in May.\n")
    done = user.json("forget", "mine.md:3", "--purge")
    assert done["remains"] == ["mine.md:3"] and path.read_text() == "Intro\n\nThe zebra-plan starts in May.\n"
    assert user.found("zebra") == []


@pytest.mark.parametrize("command", [["note"], ["remember", "Plans"]])
def test_purging_a_line_keeps_the_lines_around_it(user, command):
    user(*command, "Order shelves")
    written = user.json(*command, "The zebra-plan starts in May")
    user(*command, "Paint the hall")
    user("forget", written["id"], "--purge")
    text = (user.store / written["file"]).read_text()
    assert "Order shelves" in text and "Paint the hall" in text and holders(user.workspace, "zebra") == []


def test_a_path_cannot_lead_out_of_the_store(user):
    user.save("Anything")
    (user.workspace / "outside.md").write_text("Not memory")
    before = snapshot(user.workspace)
    for command in (["show", "../outside.md:1"], ["forget", "../outside.md:1", "--purge"]):
        assert "unknown" in user.fails(*command)
    assert snapshot(user.workspace) == before


def test_forgetting_a_result_keeps_the_work_of_the_same_name(user):
    saved = user.save("Fix invoice rounding", "Wrong theory: the cache.")
    user("checkpoint", "--objective", "Fix invoice rounding")
    user("forget", saved["id"])
    assert user.json("state")["objective"] == "Fix invoice rounding"


def test_a_purge_takes_short_numbers_but_not_another_agents_common_phrase(user):
    saved = user.save("Update dependencies", "PIN 4821\n\nAll tests pass.")
    user("checkpoint", "--decision", "PIN 4821")
    user("checkpoint", "--result", "All tests pass. Ready to merge.", "--agent-id", "ops")
    (remains,) = user.json("forget", saved["id"], "--purge")["remains"]
    assert (
        "All tests pass. Ready" in (user.store / remains.partition(":")[0]).read_text()
        and holders(user.store, "pin 4821") == []
    )


def test_a_purge_refuses_an_id_that_two_files_hold(user):
    saved = user.save("Entry one", "Walrus")
    user.write("copy.md", (user.store / saved["file"]).read_text().replace("Walrus", "Emu"))
    assert "same id" in user.fails("forget", saved["id"], "--purge") and (user.store / "copy.md").exists()


def test_a_replaced_fact_can_still_be_purged(user):
    written = user.json("remember", "People", "Zed lives at 12 Walrus Road")
    user("remember", "People", "Nobody", "--replace")
    user("forget", written["id"], "--purge")
    assert holders(user.workspace, "walrus") == [] and "Nobody" in user("context")


def test_a_captured_copy_of_a_superseded_fact_is_not_found(user):
    old = user.save("Staging port", "Staging listens on port 5432.")["id"]
    user("checkpoint", "--objective", "Set up CI", "--decision", "Staging listens on port 5432.", "--done")
    user.save("Staging port moved", "Moved to 6432.", "--supersedes", old)
    assert re.findall(r"\b\d432\b", user("search", "which port does staging listen on")) == ["6432"]


def test_a_build_that_a_purge_overtakes_succeeds_without_the_purged_text(user, monkeypatch):
    saved, pieces = user.save("The zebra-plan"), catalog._pieces

    def overtaken(memory, index):
        draft = list(pieces(memory, index))
        monkeypatch.setattr(catalog, "_pieces", pieces)
        user("forget", saved["id"], "--purge")
        yield from draft

    monkeypatch.setattr(catalog, "_pieces", overtaken)
    build(open_context(str(user.workspace)))
    assert holders(user.workspace, "zebra") == [] and (user.store / "index.json").exists()
