"""A value that was masked stays masked for the rest of its session."""

import json

import pytest

from agent_memory.secrets import carried
from agent_memory.text import digest
from conftest import holders
from replay import ClaudeCode, OpenClaw

VALUE = "Walrus7&quay"
FIRST = {
    "prompt": (f"Set up staging with password={VALUE}", "Done."),
    "command": ("Set up staging", "Done.", [("Bash", {"command": f"DB_PASSWORD='{VALUE}' make db"}, "ok")]),
    "output": ("Set up staging", "Done.", [("Bash", {"command": "make db"}, f"Error: bad password={VALUE}")]),
}
LATER = (f"Try {VALUE} on the replica", f"The replica takes {VALUE} too.", [("Bash", {"command": "make in"}, VALUE)])


def logged(user):
    return "".join(path.read_text() for path in sorted(user.store.glob("sessions/*/*.txt")))


def imported(user, host):
    rows = [{**json.loads(row), "cwd": str(user.workspace)} for row in host.transcript.read_text().splitlines()]
    path = user.home / ".claude/projects/work" / host.transcript.name
    path.parent.mkdir(parents=True)
    path.write_text("".join(json.dumps({**row, "sessionId": host.id}) + "\n" for row in rows))
    user("import")


@pytest.mark.parametrize("first", FIRST)
@pytest.mark.parametrize("hooked", [0, 1, 3])
def test_hooks_and_import_mask_it_and_log_each_turn_once(user, first, hooked):
    host = ClaudeCode(user)
    for number, turn in enumerate([FIRST[first], ("Count the herons", "Nine."), LATER]):
        (host.say if number < hooked else host.write)(*turn)
    imported(user, host)
    assert logged(user).count("**User:**") == 3 and "The replica takes [redacted] too." in logged(user)
    assert holders(user.store, "walrus") == holders(user.store, digest(VALUE)) == []


def test_a_turn_that_only_a_payload_told_is_known_to_import(user):
    host = ClaudeCode(user)
    host.say(*FIRST["prompt"])
    host.ask(LATER[0])
    host.stop(LATER[1])
    host.write(*LATER)
    imported(user, host)
    assert logged(user).count("**User:**") == 2 and holders(user.store, "walrus") == []


def test_a_later_save_is_masked_and_a_common_word_is_not(user):
    host = OpenClaw(user)
    host.say(f"Test with password=banana and then with password={VALUE}")
    host.ask("Is the banana ripe?")
    user("note", f"The replica takes {VALUE}")
    host.answer("Is the banana ripe?", f"The banana is, and {VALUE} works.")
    assert "The banana is, and [redacted] works." in logged(user) and holders(user.store, "walrus") == []


def test_a_new_value_that_contains_it_is_masked_whole(user):
    host = ClaudeCode(user)
    host.say(*FIRST["prompt"])
    host.say("Rotate it", f"Now password={VALUE}_heron9 holds.")
    host.say("Which is it?", f"It is {VALUE}_heron9 now.")
    assert holders(user.store, "heron") == []


@pytest.mark.parametrize("value", ["hunter2", "p@ssword", "904417", "correct horse battery"])
def test_what_stands_out_is_carried(value):
    assert carried.found_in(f"Use {value} here", carried.with_values([], [value])) == [value]


@pytest.mark.parametrize("value", ["changeme", "Welcome!", "test-pass", "8080", "2026-03-02", "_" * 20])
def test_what_other_work_may_say_is_not(value):
    assert carried.with_values([], [value]) == []
