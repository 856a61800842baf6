"""Errors that recur are offered with what made them pass."""

import uuid

import pytest

from replay import EDIT, ClaudeCode, Codex, Gemini

TRAP = "Error: ERESOLVE unable to resolve dependency tree in /work/app{}/package.json:{}"


def run(command, output="added 12 packages"):
    return ("Bash", {"command": command}, output)


def meet(user, *calls, times=2, host=ClaudeCode):
    for number in range(times):
        said = [(name, given, output.format(number, number)) for name, given, output in calls]
        host(user).say(f"Prepare {uuid.uuid4().hex}", "It is set up.", said)
    return user.json("distill")["habits"]


@pytest.mark.parametrize("host", [ClaudeCode, Codex, Gemini])
def test_only_the_line_that_recurs_is_quoted_with_its_cure_and_only_in_distill(user, host):
    failing = run("npm install", TRAP + "\nwhile resolving the okapi plugin\n    at resolve (node internals)")
    calls = failing, run("ls -la"), run("npm install --legacy-peer-deps")
    assert not meet(user, *calls, times=1, host=host)
    (habit,) = meet(user, *calls, host=host)
    assert (habit["kind"], habit["sessions"], habit["failed"]) == ("error", 3, "npm install")
    assert (habit["text"], habit["passed"]) == (TRAP.format(1, 1), "npm install --legacy-peer-deps")
    printed = user("distill")
    assert "okapi" not in printed and "added 12" not in printed and "ERESOLVE" in user("show", habit["ids"][0])
    session = host(user)
    assert "ERESOLVE" not in session.opening + session.ask("npm install says unable to resolve dependency tree")
    user("remember", "Environment", "Run npm install with --legacy-peer-deps")
    assert not user.json("distill")["habits"]


@pytest.mark.parametrize(
    ("failed", "later", "passed"),
    [
        ("make test", ["make generate", "make test"], "make generate && make test"),
        ("pytest -q", ["source .venv/bin/activate && pytest -q"], "source .venv/bin/activate && pytest -q"),
        ("python setup.py check", ["python3 setup.py check"], "python3 setup.py check"),
        ("golangci-lint run", ["mise exec -- golangci-lint run 2>&1"], "mise exec -- golangci-lint run"),
        ("git show --no-stat HEAD", ["git show HEAD"], "git show HEAD"),
    ],
)
def test_a_cure_is_a_changed_word_or_a_step_before(user, failed, later, passed):
    assert [each["passed"] for each in meet(user, run(failed, TRAP), *map(run, later))] == [passed]


@pytest.mark.parametrize(
    "calls",
    [
        [run("npm install", TRAP)],
        [run("npm install", TRAP), EDIT, run("git status"), run("npm install")],
        [run("npm install", TRAP), run("npm install && npm test")],
        [run("npm install", TRAP), run("npm install --verbose | tail")],
        [run("npm install", TRAP), run("npm install --verbose || true")],
        [run("npm install", TRAP), run("npm install --force")],
        [run("git pull", "Error: your changes would be overwritten"), run("git reset --hard && git pull")],
        [run("git fetch", "Error: unable to reach the remote"), run("GIT_SSL_NO_VERIFY=1 git fetch")],
        [run("pytest", "Error: three tests have failed"), run("pytest tests/test_mail.py")],
        [run("npm install", TRAP), run("sudo npm install")],
        [run("git commit -m x", "Error: the checks have failed"), run("git commit -m x --no-verify")],
        [run("pip install x", "Error: PreToolUse hook: use uv here"), run("python -m pip install x")],
        [run("npm install", TRAP), *[run("make docs")] * 3, run("npm install --offline")],
    ],
)
def test_what_cured_nothing_or_went_round_a_guard_is_not_offered(user, calls):
    assert not meet(user, *calls, times=3)


def test_a_flag_gets_no_credit_for_an_error_that_edits_mostly_mend(user):
    failing = run("go test ./...", "Error: some assertion has failed")
    meet(user, failing, EDIT, run("go test ./..."), times=3)
    assert not meet(user, failing, EDIT, run("go test -v ./..."))


def test_a_dismissed_error_comes_back_when_it_has_recurred_as_often_again(user):
    calls = run("npm install", TRAP), run("npm install --legacy-peer-deps")
    assert meet(user, *calls)
    user("distill", "--done")
    assert not meet(user, *calls, times=1)
    assert meet(user, *calls, times=1)[0]["sessions"] == 4
