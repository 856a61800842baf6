"""Words added to an old file, in a store too large for every search to check every file."""

import os

import pytest

from agent_memory.search.cache import CHECK_ALL_UP_TO
from conftest import wait_until
from replay import ClaudeCode


@pytest.fixture
def old(user):
    user.write("2026-03-02.md", "Cleaned the pen")
    paths = [user.write(f"old/{number}.md", f"Filler {number}") for number in range(CHECK_ALL_UP_TO + 1)]
    paths[0].write_text("The rota")
    for number, path in enumerate([*paths, paths[0].parent]):
        os.utime(path, (1e9 + number,) * 2)
    assert user.found("rota") == ["old/0.md"]
    paths[0].write_text("The rota of the quokka")


@pytest.mark.parametrize("asked", [["search", "quokka"], ["search", "quokka filler"], ["recall", "quokka"]], ids=str)
def test_every_file_is_checked_before_a_word_is_said_to_match_nothing(user, old, asked):
    answer = user.run(*asked)
    assert "old/0.md" in answer.stdout and not answer.stderr
    assert "quokka" in user("before-task", "feed the quokka")


def test_the_first_turn_of_a_new_day_brings_them_to_the_hooks(user, old):
    assert "quokka" not in user("before-task", "feed the quokka")
    ClaudeCode(user).say("Weigh the otter", "It weighs nine kilos.")
    wait_until(lambda: "quokka" in user("before-task", "feed the quokka"))
