"""What a purge or a hiding could leave behind: an id in the ledger, a moved file, a wrapped copy."""

import pytest

from conftest import holders
from replay import ClaudeCode

SECRET = "The quokka vault opens with 4471 on weekdays."


@pytest.mark.parametrize(
    ("command", "flags"), [(["note"], []), (["remember", "Office"], []), (["remember", "Office"], ["--global"])]
)
def test_the_ledger_loses_the_id_of_what_is_purged_and_no_other(user, command, flags):
    kept, purged = (user.json(*command, text, *flags)["id"] for text in ("Water the ferns daily", SECRET))
    user("forget", purged, "--purge", *flags)
    assert holders(user.workspace, purged) == holders(user.home, purged) == []
    assert any("ledger" in file for top in (user.workspace, user.home) for file in holders(top, kept))


def test_the_ledger_loses_the_id_of_a_replaced_fact(user):
    old = user.json("remember", "Office", SECRET)["id"]
    user("remember", "Office", "The vault has a key now.", "--replace")
    user("forget", old, "--purge")
    assert holders(user.workspace, old) == []


@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_a_passage_stays_hidden_when_its_file_moves(user, flags):
    note = user.write("office.md", "# Office\n\nQuokka shelf\n\nWater the ferns.\n")
    user("forget", "office.md:3", *flags)
    (note.parent / "old").mkdir()
    note.rename(note.parent / "old/rooms.md")
    assert user.found("quokka") == [] and user.found("ferns") == ["old/rooms.md"]
    if not flags:
        [hidden] = user.json("forget")
        user("forget", "--undo", hidden["id"])
        assert user.found("quokka") == ["old/rooms.md"]


def test_an_equal_passage_in_another_file_is_not_taken_for_it(user):
    user.write("office.md", "# Office\n\nQuokka shelf\n")
    user("forget", "office.md:3")
    user.write("rooms.md", "# Office\n\nQuokka shelf\n")
    assert user.found("quokka") == ["rooms.md"]


WRAPPED = "Recall: the quokka vault\nopens with 4471\non weekdays. Bring a torch."


@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_a_copy_that_is_wrapped_goes_too(user, flags):
    note = user.json("note", SECRET)["id"]
    ClaudeCode(user).say("How do I get in?", WRAPPED)
    user("forget", note, *flags)
    assert user.found("quokka") == user.found("weekdays") == [] and user.found("torch")
    assert not flags or holders(user.workspace, "quokka") == []


def test_a_wrapped_copy_in_a_turn_under_way_is_not_stored(user):
    note, host = user.json("note", SECRET)["id"], ClaudeCode(user)
    host.ask("How do I get in?")
    user("forget", note, "--purge")
    host.answer("How do I get in?", WRAPPED)
    assert holders(user.workspace, "quokka") == [] and user.found("torch")
