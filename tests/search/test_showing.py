"""`show`, of turns and sessions."""

import re

import pytest

import past
from replay import ClaudeCode

CAUSE = "The heron proxy drops idle sockets after sixty seconds."


def id_of(user, query):
    return user.json("search", query)[0]["id"]


@pytest.fixture
def host(user):
    session = ClaudeCode(user)
    session.say("Feed the quokka", "It had figs.", now="2026-03-02T09:00:00")
    session.say("Why do uploads stall?", f"### Cause\n\n{CAUSE}", [("Bash", {"command": "make up"}, "up")])
    session.say("Groom the walrus", "It shines.")
    return session


def test_a_turn_is_shown_whole_and_names_its_neighbours_across_files(user, host):
    text, turn = user("show", id_of(user, "sockets")), user.json("show", id_of(user, "sockets"))
    assert all(each in text for each in ("Why do uploads stall?", "make up", CAUSE)) and "figs" not in text
    assert re.search(rf"Before: {turn['before']} 2026-03-02 09:00 Feed the quokka\nAfter: {turn['after']} ", text)
    assert "figs" in user("show", turn["before"]) and user.json("show", turn["after"])["after"] is None


def test_several_are_shown_at_once_and_an_unknown_one_costs_only_itself(user, host):
    entry, turn = user.save("Ledger", "It is in cents.")["id"], id_of(user, "figs")
    user.write("my notes.md", "A heron.")
    assert [each["id"] for each in user.json("show", entry, turn)] == [entry, turn]
    assert user("show", f"{entry}, {turn}") == user("show", entry, turn)
    assert "cents" in user.run("show", f"{entry} zzzz").stdout
    assert user("show", "my notes.md:1") == "A heron.\n"
    done = user.run("show", entry, "0123456789ab", turn)
    assert done.returncode == 1 and "cents" in done.stdout and "figs" in done.stdout and "0123456789ab" in done.stderr


@pytest.mark.parametrize("gap", ["\n\n", " "], ids=["paragraphs", "one line"])
def test_a_long_turn_is_shown_around_the_hit_with_the_way_to_all_of_it(user, gap):
    steps = [f"Shelf {number} of the depot holds crate x{number}, as it did." for number in range(900)]
    middle = gap.join([*steps[:450], CAUSE, *steps[450:]])
    ClaudeCode(user).say("Count the crates", "All are there.", [("Bash", {"command": "make count"}, "ok", middle)])
    text = user("show", id_of(user, "sockets"))
    assert len(text) < 6200 and all(each in text for each in ("Count the crates", CAUSE, "x450", "All are there."))
    read, places = "", re.findall(r"show (\S+:\d+-\d+)", text)[-1:]
    while places:
        page = user("show", *places)
        read, places = read + page, re.findall(r"show (\S+:\d+-\d+)", page)
    assert (
        all(read.count(step) == 1 for step in steps) and steps[0] in user.json("show", id_of(user, "sockets"))["text"]
    )


def test_a_session_is_outlined_by_either_id(user, host):
    session = user.json("show", host.id)
    assert [turn["request"] for turn in session["turns"]] == [
        "Feed the quokka",
        "Why do uploads stall?",
        "Groom the walrus",
    ]
    assert session["turns"][1]["outcome"] == CAUSE and CAUSE in user("show", session["turns"][1]["id"])
    text = user("show", session["session"])
    assert text == user("show", host.id[:8]) == user("show", f"{session['session']}.txt")
    assert text.endswith(f"Transcript: {host.transcript}\nResume: claude --resume {host.id}\n")
    host.transcript.unlink()
    user("forget", session["turns"][0]["id"])
    assert "Transcript" not in user("show", host.id) and "quokka" not in user("show", host.id)


@pytest.mark.parametrize("kind", past.CODING, ids=lambda kind: kind.name)
def test_an_imported_session_names_its_transcript_and_command(user, kind):
    kind(user).said("Groom the walrus", "It shines.")
    imported = kind(user).said("Feed the quokka", "It had figs.")
    user("import")
    session = user.json("show", user.json("search", "figs")[0]["session"])
    assert session["transcript"] == str(imported.transcript) and session["resume"].endswith(imported.id)


def test_an_id_that_is_no_plain_word_goes_into_no_command(user):
    header = "---\nagent_id: main\nsession: a; rm -rf b\nhost: codex\n---\n"
    user.write("sessions/2026-03-02/0123456789ab.txt", f"{header}### 09:00\n\n> **User:** Feed the quokka\n")
    assert user.json("show", "0123456789ab")["resume"] is None


def test_a_log_that_names_no_session_is_known_by_its_key_alone(user):
    user.write("sessions/2026-03-02/0123456789ab.txt", "### 09:00\n\n> **User:** Feed the quokka\n")
    assert "Feed the quokka" in user("show", "0123456789ab")
    assert "unknown id" in user.fails("show", "") and "unknown session" in user.fails("search", "quokka", "--in", "")


def test_a_whole_id_opens_another_projects_hit_for_the_owner_alone(user, host, tmp_path):
    def asked(reference, **ctx):
        payload = {"hook": "command", "ctx": {**ctx, "args": f"show {reference}"}}
        return user.hook("openclaw", payload, **there)["text"]

    fact = user.json("remember", "People", "Mira likes the okapi")["id"]
    (tmp_path / "other").mkdir()
    there = {"cwd": tmp_path / "other", "env": {"WORKSPACE_ROOT": str(tmp_path / "other")}}
    [hit] = user.json("search", "sockets", "--all-projects", **there)
    turn = user.json("show", hit["id"], **there)
    assert CAUSE in turn["text"] and turn["file"] == hit["file"]
    assert "figs" in user("show", turn["before"], **there) and "3 turn(s)" in user("show", turn["session"], **there)
    assert user("show", fact, **there).startswith(str(user.workspace))
    assert "unknown id" in user.fails("show", hit["id"][:8], **there)
    assert "unknown id" in user.fails("forget", hit["id"], **there)

    direct, group = "agent:main:main", "agent:main:telegram:group:7"
    assert "okapi" in asked(fact, sessionKey=direct, senderIsOwner=True)
    assert "unknown id" in asked(fact, sessionKey=direct)
    assert "unknown id" in asked(fact, sessionKey=group, senderIsOwner=True)
    assert "unknown id" in user.fails("show", hit["id"], "--agent-id", "clinic", **there)

    assert user.json("remember", "People", "Mira likes the okapi", **there)["id"] == fact
    user("forget", fact, **there)
    assert "was forgotten" in user.fails("show", fact, **there)
