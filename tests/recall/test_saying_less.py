"""What comes unasked is short: a finished session's briefing, and a note on a prompt."""

import re

import pytest

import past
from conftest import git, repository
from replay import EDIT, ClaudeCode, OpenClaw, todos

ASKED = "Why do the walrus invoices drift by a cent?"
ENDED = "Floats drifted, so the walrus invoices now use integer cents."
AGAIN = "The walrus invoices drift by a cent again in pay.py"


def on_branch(user, name):
    repository(user.workspace)
    git(user.workspace, "checkout", "-b", name)


def run(command, output="ok"):
    return ("Bash", {"command": command}, output)


def note_on(user, prompt=AGAIN):
    """From a session whose start has told of other work."""
    ClaudeCode(user).say("Paint the flamingo banner", "It is painted.")
    return ClaudeCode(user).ask(prompt)


def test_a_finished_session_gets_600_characters_besides_the_facts(user):
    on_branch(user, "fix/" + "cents-" * 30 + "x")
    for number in range(3):
        parallel = ClaudeCode(user)
        parallel.say(f"Port the importer number{number} " * 20, "Begun.", [todos(Port_the_rest="pending")])
        parallel.send("SessionEnd", reason="exit")
    host = ClaudeCode(user)
    host.say(ASKED + " And more." * 60, "We decided to use cents. " * 40, [EDIT, todos()])
    host.say("Always squash. Commit it and push" + ", please" * 30, "Pushed as one commit. " + "Details. " * 90, [EDIT])
    host.say("Tidy the walrus docstrings " * 20, "Tidied them. " + "Details. " * 90, [EDIT])
    opening = ClaudeCode(user).opening
    assert len(opening) <= 600
    assert "updated 0 min ago, on branch fix/cents-" in opening
    assert "Objective: Tidy the walrus" in opening and "Last reply: Tidied them." in opening
    user("remember", "Environment", "Staging runs on port 8443. " * 40)
    assert len(ClaudeCode(user).opening) > 1600


def test_a_short_briefing_still_names_a_session_that_is_in_flight(user):
    one, other = ClaudeCode(user), ClaudeCode(user)
    one.say("Port the importer to Rust", "Begun.", [todos(Port_the_parser="pending")])
    other.say(ASKED, ENDED, [EDIT])
    opening = ClaudeCode(user).opening
    assert len(opening) <= 600 and ENDED in opening and "Also in flight (0 min ago): Port the importer" in opening


@pytest.mark.parametrize("prompt", ["where were we?", "continue", "do 2 and 3"])
@pytest.mark.parametrize("host", [ClaudeCode, OpenClaw])
def test_a_first_prompt_that_goes_on_gets_the_rest(user, host, prompt):
    ClaudeCode(user).say(ASKED, ENDED, [EDIT])
    assert "Last exchanges:" not in host(user).ask("hello")
    session = OpenClaw(user, "agent:main:next") if host is OpenClaw else host(user)
    assert "Last exchanges:" in session.say(prompt, "At the invoices.", [EDIT])
    assert session.ask(prompt) == ""


@pytest.mark.parametrize(
    ("host", "about"), [(past.ClaudeCode, {"gitBranch": "fix/cents"}), (past.Codex, {"git": {"branch": "fix/cents"}})]
)
def test_the_first_start_after_an_import_tells_of_the_last_session(user, host, about):
    host(user, at="2026-03-01T09:00:00").said("Paint the flamingo banner", "It is painted.")
    host(user, **about).said(ASKED, ENDED, [EDIT, todos(Backfill_March="pending")])
    past.Codex(user, at="2026-03-03T09:00:00", source="exec").said("Lint the heron module", "It is clean.")
    user("import")
    user.env["MEMORY_NOW"] = "2026-03-05T10:00:00"
    session = ClaudeCode(user)
    assert len(session.opening) <= 600 and "updated 3 days ago, on branch fix/cents" in session.opening
    assert ASKED in session.opening and ENDED in session.opening
    for told in (session.ask("where were we?"), user("before-task", "where were we?")):
        assert ENDED in told and "Backfill March" in told and "heron" not in told
    session.answer("where were we?", "At the walrus invoices.")
    assert ENDED in ClaudeCode(user).opening
    assert ENDED not in OpenClaw(user, "agent:main:telegram:group:9").ask("where were we?")
    assert ENDED not in user("before-task", "where were we?", "--agent-id", "other")
    user("forget", user.json("search", "floats")[0]["id"])
    assert "drift" not in ClaudeCode(user).opening


def test_later_work_and_closed_work_go_before_an_imported_session(user):
    past.ClaudeCode(user).said(ASKED, ENDED)
    user("import")
    ClaudeCode(user).say("Paint the flamingo banner", "It is painted.", [EDIT])
    assert "flamingo" in (opening := ClaudeCode(user).opening) and "walrus" not in opening
    user("checkpoint", "--done")
    assert ClaudeCode(user).opening == ""


def test_a_full_briefing_has_the_branch_after_a_reset_a_compaction_and_a_crash(user):
    on_branch(user, "fix/cents")
    host = ClaudeCode(user)
    host.say(ASKED, ENDED, [EDIT])
    assert "on branch fix/cents" in host.compact() and "on branch fix/cents" in host.reset()
    host.ask("Backfill the March invoices on a new branch")
    host.write("Backfill the March invoices on a new branch", "", [run("git checkout -b backfill")])
    git(user.workspace, "checkout", "-b", "backfill")
    assert "on branch backfill; its last turn had not ended" in ClaudeCode(user).opening
    host = ClaudeCode(user)
    host.say("Paint the flamingo banner", "It is painted.", [EDIT])
    host.ask("Now try a darker flamingo on another branch")
    git(user.workspace, "checkout", "-b", "darker")
    assert re.search(r"moved on: backfill \w+ then, darker \w+ now", told := ClaudeCode(user).opening)
    assert "on branch backfill" not in told.split("\n")[2]
    guest = OpenClaw(user, channel="telegram", senderId="7", ownerAllowFrom=["telegram:42"])
    assert "on branch" not in guest.ask("where were we?")


@pytest.mark.parametrize(
    ("failed", "later", "is_cured"),
    [
        ("pytest tests/test_pay.py -x", "pytest", True),
        ("pytest -q", "cd app && PYTHONPATH=. pytest -q", True),
        ("python migrate.py", "python3 migrate.py", True),
        ("golangci-lint run ./...", "mise exec -- golangci-lint run ./...", True),
        ("rm .git/index.lock && git pull", "git pull", True),
        ("pytest", "pytest tests/test_mail.py", False),
        ("go test ./...", "go test ./... -run TestMail", False),
        ("make deploy", "make deploy --dry-run", False),
        ("make test", "make test 2>&1 | tail -5", True),
        ("npm run lint", "npm run build", False),
        ("cd app && make migrate", "cd app && ls", False),
        ("pytest tests/test_pay.py", "pytest tests/test_tax.py", False),
    ],
)
def test_a_failure_that_was_cured_is_left_out(user, failed, later, is_cured):
    host = ClaudeCode(user)
    host.say(ASKED, ENDED, [run(failed, "Error: it broke"), run(later)])
    assert ("Last failed command" in host.reset()) is not is_cured


def test_a_failure_that_a_pipe_hides_is_not_cured(user):
    host = ClaudeCode(user)
    host.say(ASKED, ENDED, [run("make test", "Error\n3 failed"), run("make test 2>&1 | tail -1", "3 failed")])
    assert "Last failed command: make test" in host.reset()


def test_a_rule_does_not_take_the_place_of_the_task(user):
    host = ClaudeCode(user)
    host.say(ASKED, ENDED, [EDIT])
    host.say("Never push to master", "Understood. " + "I will keep to that. " * 20 + "But the import has FAILED.")
    opening = ClaudeCode(user).opening
    assert f"Objective: {ASKED}\nLatest request: Never push to master" in opening and "has FAILED." in opening


def test_a_note_is_the_request_the_ending_and_an_id(user):
    guess = "The walrus invoices drift by a cent because of the tax table. I am sure that pay.py is innocent."
    ending = f"It is fixed.\n\n{'Some other things were tidied. ' * 15}{ENDED}\n\n" + "- Another detail\n" * 40
    ClaudeCode(user).say(ASKED, ending, [(*EDIT, guess)])
    note = note_on(user)
    assert "tax table" not in note and len(note) < 450
    assert f"- User: {ASKED}\n- Assistant: It is fixed.\n" in note and ENDED in note
    assert "tax table" in user("show", re.search(r"\[(\w{8})\]", note)[1])


def test_a_turn_that_never_ended_gives_no_note(user):
    host = ClaudeCode(user)
    host.ask(ASKED)
    host.write(ASKED, "", [(*EDIT, "The walrus invoices drift by a cent because of the tax table. That is certain.")])
    host.send("SessionEnd", reason="exit")
    assert "tax table" not in note_on(user)


def test_no_note_comes_from_a_summary(user):
    user.write("summaries/daily/2026-03-01.md", f"# Daily Summary — 2026-03-01\n\n## Done\n- {ASKED} {ENDED}\n")
    assert "integer cents" in user("search", "walrus") and note_on(user) == ""


@pytest.mark.parametrize("in_a_later_session", [False, True])
def test_an_attempt_comes_with_its_revert(user, in_a_later_session):
    host = ClaudeCode(user)
    host.say(ASKED, ENDED, [EDIT])
    host = ClaudeCode(user) if in_a_later_session else host
    host.say("Revert the cents change, it broke the export", "Reverted, so amounts are floats again.", [EDIT])
    note = note_on(user)
    assert ENDED in note and "amounts are floats again" in note
    user("settings", "recallBudget", str(len(note) - 30))
    assert ENDED not in note_on(user)


@pytest.mark.parametrize(
    ("call", "is_named"),
    [
        (run("git revert HEAD", '[main 9f8e7d6] Revert "Stop the walrus invoices drifting by a cent"'), True),
        (EDIT, True),
        (("Edit", {"file_path": "src/log.py"}, "ok"), False),
    ],
)
def test_a_revert_that_names_nothing_is_known_by_its_commit_or_its_files(user, call, is_named):
    ClaudeCode(user).say(ASKED, ENDED, [EDIT])
    ClaudeCode(user).say("Revert that last one", "Reverted it.", [call])
    assert ENDED in (note := note_on(user)) and ("Reverted it." in note) is is_named
