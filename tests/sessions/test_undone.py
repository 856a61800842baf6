"""Turns that the person took back, or never wrote."""

import sqlite3
import uuid
from contextlib import closing

import pytest

import more_hosts
import past
from replay import EDIT, open_items, session_logs, todos, workflow_items

KEPT, UNDONE = "Migrate the billing tables to Postgres", "Switch the okapi ledger to floats"
AFTER = "go on"


class Chained:
    """Each row names the one before it, as in a real transcript."""

    last = None

    def append(self, *rows):
        for row in rows:
            row.setdefault("uuid", uuid.uuid4().hex)
            row["parentUuid"], self.last = self.last, row["uuid"]
        super().append(*rows)


class ClaudeCode(Chained, past.ClaudeCode):
    def place(self):
        return self.last

    def rewind(self, place, turns):
        self.last = place


class QwenCode(Chained, more_hosts.Qwen):
    def place(self):
        return self.last

    def rewind(self, place, turns):
        self.last = place
        self.append({"type": "system", "subtype": "rewind", "systemPayload": {"truncatedCount": turns}})


class Codex(past.Codex):
    def place(self):
        return None

    def rewind(self, place, turns):
        self.append(self.event("thread_rolled_back", num_turns=turns))


class Gemini(past.Gemini):
    def place(self):
        self.asked = []
        return self.asked

    def prompt_rows(self, prompt, turn):
        getattr(self, "asked", []).append(turn)
        return super().prompt_rows(prompt, turn)

    def rewind(self, place, turns):
        self.append({"$rewindTo": place[0]})


class Copilot(more_hosts.Copilot):
    def place(self):
        return self.transcript.read_bytes()

    def rewind(self, place, turns):
        self.transcript.write_bytes(place)


class OpenCode(more_hosts.OpenCode):
    def place(self):
        return self.milliseconds()

    def rewind(self, place, turns):
        with closing(sqlite3.connect(self.transcript)) as database, database:
            database.execute("DELETE FROM message WHERE time_created > ?", [place])


class OpenCode2(more_hosts.OpenCode2):
    place = OpenCode.place

    def rewind(self, place, turns):
        with closing(sqlite3.connect(self.transcript)) as database, database:
            database.execute("DELETE FROM session_message WHERE time_created > ?", [place])


KEEPING, ERASING = [ClaudeCode, QwenCode, Codex, Gemini], [Copilot, OpenCode, OpenCode2]


def play(host, say, turns):
    say(KEPT, "We decided to use pgloader.", [todos(Wire_refunds="pending")])
    place = host.place()
    say(UNDONE, "We decided to store floats.\nTODO: round the okapi.", [todos(Wire_refunds="completed")])
    for number in range(turns - 1):
        say(f"Convert okapi column {number}", "Converted. " * 900)
    host.rewind(place, turns)
    say(AFTER, "Going on.", [EDIT])


def assert_it_counts_for_nothing(user, turns):
    assert session_logs(user).count("(undone)") == turns and "(undone)" in user("search", "okapi floats")
    assert "round the okapi" not in str(open_items(user)) and workflow_items(user, "decisions") == [
        "We decided to use pgloader."
    ]
    assert "floats" not in user("before-task", "Should the okapi ledger store floats?") + user("summary", "2026-03-02")


@pytest.mark.parametrize("kind", KEEPING + ERASING)
@pytest.mark.parametrize("turns", [1, 8])
def test_an_undone_turn_stays_marked_and_gives_no_objective_decision_or_item(user, kind, turns):
    host = kind(user, hooked=True)
    play(host, host.say, turns)
    state = user.json("state")
    assert (state["objective"], state["decisions"]) == (KEPT, ["We decided to use pgloader."])
    assert state["requests"] == [KEPT, AFTER] and state["files"] == ["src/pay.py"]
    assert kind in (QwenCode, *ERASING) or open_items(user) == ["Wire refunds"]
    assert_it_counts_for_nothing(user, turns)


@pytest.mark.parametrize("kind", KEEPING)
def test_an_import_marks_it_too(user, kind):
    host = kind(user)
    play(host, host.said, 2)
    user("import")
    assert_it_counts_for_nothing(user, 2)


@pytest.mark.parametrize("kind", ERASING)
def test_a_turn_that_is_not_logged_is_no_sign_of_an_undo(user, kind):
    host = kind(user, hooked=True)
    for request in (KEPT, "thanks", AFTER):
        host.say(request, "Fine.")
    assert "(undone)" not in session_logs(user) and session_logs(user).count(f"**User:** {KEPT}") == 1


def test_a_rewind_to_the_very_beginning_leaves_only_what_follows(user):
    host = ClaudeCode(user, hooked=True)
    host.say(UNDONE, "We decided to store floats.")
    host.rewind(None, 1)
    host.say(KEPT)
    assert (user.json("state")["requests"], user.json("state")["decisions"]) == ([KEPT], [])


def test_a_scheduled_prompt_is_not_the_persons(user):
    host, prompt = ClaudeCode(user, hooked=True), "Check the okapi deployment and report its health"
    host.say(KEPT)
    host.ask(prompt)
    host.append(host.row("user", prompt, isMeta=True, promptSource="system"), host.row("assistant", "The heron is up."))
    host.stop("The heron is up.")
    assert (user.json("state")["objective"], user.json("state")["requests"]) == (KEPT, [KEPT])
    assert "okapi" not in session_logs(user) and user.found("heron")
