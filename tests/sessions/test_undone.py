"""Turns that the person took back, or never wrote."""

import json
import sqlite3
import uuid
from contextlib import closing
from datetime import timedelta

import pytest

import more_hosts
import past
from replay import EDIT, OpenClaw, open_items, session_logs, todos, workflow_items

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


class RevertingCodex(past.Codex):
    def path(self, later=""):
        return super().path().with_name(f"rollout-{self.clock:%Y-%m-%dT%H-%M-%S}-{self.id}{later}.jsonl")

    def place(self):
        return {"thread_id": self.transcript.stem[-32:], "end_byte_offset": self.transcript.stat().st_size}

    def rewind(self, place, turns):
        self.clock += timedelta(seconds=1)
        self.transcript, self.about = self.path(f"_{uuid.uuid4().hex}"), {"history_base": place}
        self.append(*self.head())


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


KEEPING, ERASING = [ClaudeCode, QwenCode, Codex, RevertingCodex, Gemini], [Copilot, OpenCode, OpenCode2]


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
    assert user.json("import")["sessions"] == 1
    assert_it_counts_for_nothing(user, 2)


@pytest.mark.parametrize("kind", [RevertingCodex, *ERASING])
def test_a_resume_straight_after_an_undo_is_not_briefed_on_it(user, kind):
    host = kind(user, hooked=True)
    host.say(KEPT)
    place = host.place()
    host.say(UNDONE, "We decided to store floats.")
    host.rewind(place, 1)
    briefing = host.start("resume")
    assert KEPT in briefing and "floats" not in briefing


def test_nor_is_one_that_copilot_tells_of_in_mid_turn_and_that_turn_is_logged_once(user):
    host = Copilot(user, hooked=True)
    host.say(KEPT)
    place = host.place()
    host.say(UNDONE, "We decided to store floats.")
    host.rewind(place, 1)
    host.ask(AFTER)
    host.append(*host.prompt_rows(AFTER, ""))
    briefing = host.start("resume")
    assert KEPT in briefing and "floats" not in briefing and AFTER not in session_logs(user)
    host.answer("", "Going on. " * 90, [EDIT])
    assert user.json("state")["requests"] == [KEPT, AFTER] and session_logs(user).count("**User:**") == 3


@pytest.mark.parametrize("kind", [OpenCode, OpenCode2])
def test_nor_is_the_next_session_when_the_last_one_ended_with_an_undo(user, kind):
    host = kind(user, hooked=True)
    host.say(KEPT)
    place = host.place()
    host.say(UNDONE, "We decided to store floats.")
    host.rewind(place, 1)
    briefing = kind(user, hooked=True).heard
    assert KEPT in briefing and "floats" not in briefing


def test_codex_may_go_back_past_an_earlier_undo(user):
    host = RevertingCodex(user).said(KEPT)
    first = host.place()
    second = host.said("Convert the okapi column").place()
    host.said(UNDONE).rewind(second, 1)
    host.said("Round the okapi column").rewind(first, 2)
    host.said(AFTER, "Going on.", [EDIT])
    user("import")
    assert session_logs(user).count("(undone)") == 3 and session_logs(user).count("**User:**") == 5


class TimedOpenClaw(OpenClaw):
    sent = 0

    def send(self, hook, event, **options):
        for message in self.messages:
            self.sent += 1
            message.setdefault("timestamp", 1_772_442_900_000 + 1000 * self.sent)
        return super().send(hook, event, **options)


def test_openclaws_rewind_is_followed_and_its_reset_is_none(user):
    host = TimedOpenClaw(user)
    host.say(KEPT, "We decided to use pgloader.")
    host.say(UNDONE, "We decided to store floats.")
    del host.messages[2:]
    host.say(AFTER, "Going on.")
    assert (user.json("state")["objective"], user.json("state")["decisions"]) == (KEPT, ["We decided to use pgloader."])
    host.messages = []
    host.say(KEPT, "We decided to use pgloader.")
    assert session_logs(user).count("(undone)") == 1


def test_a_turn_that_openclaw_began_itself_and_keeps_out_of_the_context_is_not_undone(user):
    host = TimedOpenClaw(user)
    host.say(KEPT)
    host.say("A background task completed.", "The okapi count is 7315.")
    del host.messages[2:]
    host.say(AFTER, "Going on.")
    assert "7315" in session_logs(user) and "(undone)" not in session_logs(user)


def test_an_import_follows_openclaws_rewind(user):
    path = past.openclaw_session(user, "agent:main:main", (KEPT, "Done."), (UNDONE, "Done."))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE transcript_events SET event_json = json_set(event_json, '$.id', 'e' || seq)")
        leaf = json.dumps({"type": "leaf", "id": "e5", "targetId": "e2"})
        database.execute("INSERT INTO transcript_events SELECT session_id, 5, ?, 0, NULL FROM session_windows", [leaf])
    user("import")
    assert "(undone)" in user("search", "okapi") and "(undone)" not in user("search", "billing")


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
