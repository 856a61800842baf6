"""What a turn makes of a record."""

import pytest

from agent_memory.briefing.facts import facts_of
from agent_memory.briefing.record import ANSWERED, CUT_OFF, OPEN, Record
from agent_memory.briefing.transitions import advance
from agent_memory.sessions.events import ToolCall, Turn
from agent_memory.sessions.turns import block_of
from agent_memory.store.scope import Scope

TASK = "Migrate the billing tables to Postgres"
EDIT = ToolCall("Edit", {"file_path": "/project/src/pay.py"}, succeeded=True)


def play(*turns):
    """The record, and what the last turn finished."""
    record = Record(Scope())
    for turn in turns:
        record, progress = advance(record, facts_of(block_of(turn, "/project", "/project", [], with_output=True)))
    return record, progress.finished


def command(line, output="", failed=False):
    return ToolCall("Bash", {"command": line}, output, succeeded=not failed, failed=failed)


@pytest.mark.parametrize(
    ("turn", "status"),
    [
        (Turn(TASK, ["Step 1 of 3 is done."]), ANSWERED),
        (Turn(TASK, ["TODO: wire refunds."]), OPEN),
        (Turn(TASK), CUT_OFF),
        (Turn(TASK, ["Editing."], [EDIT], narrated=1), CUT_OFF),
        (Turn(TASK, ["Half"], interrupted=True), CUT_OFF),
        (Turn(TASK, error="overloaded", stopped=True), CUT_OFF),
    ],
)
def test_the_status_follows_from_what_happened_and_not_from_wording(turn, status):
    assert play(turn)[0].status == status


@pytest.mark.parametrize(
    ("request_", "reply", "closed"),
    [
        ("Now wire refunds", "Wired refunds.", True),
        ("go on", "Refunds are wired and tested.", True),
        ("I wired the refunds myself.", "Good.", True),
        ("go on", "- [x] wire refunds", True),
        ("Now wire refunds", "I could not get into the sandbox.", False),
        ("Now wire refunds", "Done.", False),
        ("See that refunds are wired", "I could not get into the sandbox.", False),
        ("I want refunds wired", "I could not get into the sandbox.", False),
        ("go on", "I thought I wired refunds.", False),
        ("go on", "All done. Everything is merged.", False),
        ("go on", "I haven't wired refunds.", False),
        ("go on", "Refunds will be wired tomorrow.", False),
        ("go on", "I looked at how to wire refunds.", False),
        ("go on", "Wired the invoices.", False),
        ("Have you wired refunds?", "One moment.", False),
        ("go on", "I tried to wire refunds and failed.", False),
    ],
)
def test_an_item_closes_only_on_a_report_of_that_very_item(request_, reply, closed):
    record, finished = play(Turn(TASK, ["Next steps:\n- wire refunds"]), Turn(request_, [reply], [EDIT]))
    assert (record.open_items, finished) == (([], ["wire refunds"]) if closed else (["wire refunds"], []))


def test_an_item_that_nobody_repeats_fades_and_is_never_called_finished():
    opened = Turn(TASK, ["Next steps:\n- wire refunds\n- drop the legacy schema"])
    later = Turn("go on", ["I am still to wire refunds."], [EDIT])
    assert play(opened, later, Turn("thanks", ["Sure."]))[0].open_items == ["wire refunds", "drop the legacy schema"]
    record, finished = play(opened, later, later)
    assert (record.open_items, finished) == (["wire refunds"], [])


def test_a_request_is_no_open_item():
    record, _ = play(Turn("Why does the worker die? Don't change anything yet.", ["It runs out of memory."]))
    assert (record.section("next"), record.status) == ("", ANSWERED)


def test_what_is_said_in_mid_turn_is_a_request_and_not_the_objective():
    record, _ = play(Turn(TASK), Turn("Skip the audit tables entirely", ["Fine."], aside=True))
    assert (record.objective, record.requests) == (TASK, [TASK, "Skip the audit tables entirely"])


def test_a_failure_stands_until_that_command_succeeds():
    failing = command("pytest tests/pay", "1\n2\n3\n4\nE assert 1 == 2", failed=True)
    no_match = command("grep quokka src", failed=True)
    assert play(Turn(TASK, calls=[failing, no_match]))[0].failure == "pytest tests/pay\n2\n3\n4\nE assert 1 == 2"
    assert play(Turn(TASK, calls=[failing, command("pytest tests/pay -q")]))[0].failure == ""


def test_paths_open_from_the_top_of_the_project():
    calls = [
        EDIT,
        ToolCall("Write", {"file_path": "/elsewhere/notes.md"}, succeeded=True),
        command("cd api && sed -n 1,9p ../docs/a.md src/b.py && curl https://example.com/c.js 'os.path'"),
    ]
    record, _ = play(Turn(TASK, calls=calls))
    assert (record.edited, record.read) == (["src/pay.py", "/elsewhere/notes.md"], ["docs/a.md", "api/src/b.py"])


def test_a_record_stays_the_same_size_however_long_the_session():
    def size(count):
        turns = [
            Turn(
                f"Rename column c{n:04d}", [f"We decided on n{n:04d}. " + "Text. " * 900], [command(f"cat f{n:04d}.py")]
            )
            for n in range(count)
        ]
        return len(str(play(*turns)[0]))

    assert size(200) == size(60)


def test_a_test_result_holds_only_until_the_next_run():
    passing = Turn(TASK, calls=[command("pytest", "12 passed in 1s")])
    assert play(passing, Turn(calls=[command("ls")]))[0].outcomes == ["tests: 12 passed in 1s (pytest)"]
    assert play(passing, Turn(calls=[command("pytest", "1 failed", failed=True)]))[0].outcomes == []
