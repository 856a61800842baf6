"""What a session's hit printed is what goes."""

import pytest

from conftest import holders
from replay import ClaudeCode, OpenClaw, session_logs

CALLS = [("Bash", {"command": "make heron-status"}, "listen p8443 quokka", "Looking at the ibis file.")]
WORDS = ("p8443", "quokka", "heron", "ibis", "staging")
READERS = (
    "search staging port;search p8443;search --literal p8443;before-task which staging port;state;context"
    ";doctor;history;sessions today;summary today;export --out -;stats --last 9;pending"
).split(";")


def shown(user):
    page = user.home / "page.html"
    user("view", "--out", page)
    return "".join(user.run(*reader.split()).stdout for reader in READERS) + page.read_text(encoding="utf-8")


@pytest.fixture
def hit(user):
    host = ClaudeCode(user)
    host.say("Order new shelves", "Ordered four.")
    host.say("Which port does staging use?", "p8443.", CALLS)
    host.say("Paint the hall", "Painted.")
    ClaudeCode(user).ask("Tell me about the port that staging uses")
    user("build")
    return user.json("search", "which port does staging use")[0]


@pytest.mark.parametrize("how", ["forget", "purge", "correct"])
def test_a_hits_id_reaches_its_whole_turn_and_no_other(user, hit, how):
    assert hit["text"].startswith("User: Which port") and "p8443" in shown(user)
    if how == "correct":
        user.save("The port moved", "It is 9443.", "--supersedes", hit["id"])
    else:
        assert "(the whole turn)" in user("forget", hit["id"], *["--purge"] * (how == "purge"))
    text = shown(user)
    assert [word for word in (*WORDS[:4], "Which port") if word in text] == []
    assert "Ordered four." in text and "Painted." in text
    assert all(bool(holders(user.workspace, word)) == (how != "purge") for word in WORDS[:4])


def test_any_id_of_the_turn_brings_it_back(user, hit):
    other, before = user.json("search", "quokka")[0]["id"], session_logs(user)
    user("forget", hit["id"])
    assert [row["id"] for row in user.json("forget")] == [hit["id"]] and "forgotten" in user.fails("show", other)
    user("forget", other, "--undo")
    assert user.found("quokka") and user.found("p8443") and session_logs(user) == before
    assert "Which port" in user("sessions", "today")


@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_a_line_names_only_its_passage(user, hit, flags):
    user("forget", f"{hit['file']}:{hit['line']}", *flags)
    assert "Which port" not in shown(user) and user.found("p8443") and user.found("quokka")


def test_a_hit_prints_nothing_of_another_turn(user):
    host = ClaudeCode(user)
    host.say("Plan the move of the walrus", "Shall I start?")
    host.say("go ahead", "The quokka crate is booked for Monday.")
    assert "walrus" not in user("search", "quokka crate")
    user("forget", user.json("search", "quokka crate")[0]["id"], "--purge")
    assert user.found("walrus") and not holders(user.workspace, "quokka")


def test_what_other_turns_say_and_run_for_themselves_stays(user):
    host, calls = ClaudeCode(user), [("Bash", {"command": "pytest tests/unit -k ledger2026"}, "412 passed in 31.07s")]
    for word in ("walrus", "quokka", "heron"):
        host.say(f"Mend the {word} export", f"Let me run the tests. The {word} rows are back.", calls)
    before = session_logs(user).count("412 passed")
    user("forget", user.json("search", "quokka export")[0]["id"], "--purge")
    logs = session_logs(user)
    assert [logs.count(text) for text in ("Let me run the tests.", "412 passed")] == [2, before // 3 * 2]


def test_another_session_that_says_a_whole_sentence_for_itself_keeps_all_of_it(user):
    sentence = "The audit found a gap: new ledger entities were added without a migration."
    for word in ("quokka", "walrus"):
        ClaudeCode(user).say(f"Plan the {word} work", sentence)
    done = user.json("forget", user.json("search", "quokka")[0]["id"], "--purge")
    assert session_logs(user).count(sentence) == len(done["remains"]) == 1


@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_the_hosts_summary_of_the_turn_goes_with_it(user, flags):
    host = ClaudeCode(user)
    host.say("Where is the spare key?", "In the quokka vault.")
    host.send("PostCompact", trigger="auto", compact_summary="We found that a quokka guards the key.")
    user("forget", user.json("search", "spare key")[0]["id"], *flags)
    assert "quokka" not in host.compact() + shown(user) and bool(holders(user.workspace, "quokka")) == (not flags)


def test_deleting_what_is_left_of_a_turn_by_hand_costs_no_other(user):
    host = OpenClaw(user)
    host.say("Open the quokka vault", "Opened.")
    host.say("Paint the hall", "Painted.")
    user("forget", user.json("search", "quokka")[0]["id"], "--purge")
    (log,) = user.store.glob("sessions/*/*")
    head, _, second = log.read_text().split("\n### ")
    log.write_text(f"{head}\n### {second}")
    assert user.found("hall") and "Painted." in session_logs(user)


@pytest.mark.parametrize("place", ["checkpoint", "turn", "mirror"])
def test_the_doctor_does_not_print_a_forgotten_objective(user, place):
    if place == "turn":
        host = ClaudeCode(user)
        host.say("Negotiate the heron acquisition", "TODO: call the bank.")
    elif place == "mirror":
        user.write("CURRENT_STATE.md", "# Current State\n\n## Objective\nNegotiate the heron acquisition\n")
    else:
        user("checkpoint", "--objective", "Negotiate the heron acquisition", "--next", "Call the bank")
    assert "heron" in user.run("doctor").stdout
    user("forget", user.json("search", "heron")[0]["id"])
    assert "heron" not in shown(user)


def test_no_save_prints_what_is_hidden(user):
    hidden = user.json("remember", "Zoo", "The walrus bites")["id"]
    entry = user.save("Count the quokkas")["id"]
    user("remember", "Zoo", "The emu runs")
    for name in (hidden, entry):
        user("forget", name)
        assert "forgotten" in user.fails("after-task", "Something else", "--supersedes", name)
    replaced = user("remember", "Zoo", "Closed", "--replace")
    assert "emu" in replaced and "walrus" not in replaced
