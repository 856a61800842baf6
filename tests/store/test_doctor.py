import json

import pytest

from replay import OpenClaw


def examine(user, *flags, **options):
    done = user.run("continuity_doctor.py", "--json", *flags, **options)
    problems = [each for each in json.loads(done.stdout)["findings"] if each["level"] in ("WARNING", "CRITICAL")]
    assert all(each["remedy"] for each in problems)
    return done.returncode, [each["check"] for each in problems]


def test_a_fresh_install_is_healthy_and_a_missing_workspace_is_critical(user):
    assert examine(user) == (0, []) and user("doctor").endswith("Overall status: OK\n")
    assert examine(user, "--workspace", user.workspace / "gone") == (2, ["store"])


@pytest.mark.parametrize(
    ("file", "content", "check"),
    [
        ("a.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", "conflicts"),
        ("a.md", "DB_PASSWORD=fake.pw.123", "secrets"),
        ("../.workbuddy/memory/2026-03-02.md", "A second store", "store"),
        ("config.json", '{"topN": -1}', "settings"),
    ],
)
def test_what_only_a_person_can_mend_is_a_warning_that_fix_leaves(user, file, content, check):
    user("checkpoint", "--objective", "Move the ledger")
    path = user.write(file, content)
    assert examine(user, "--fix") == (1, [check]) and path.read_text() == content


def test_a_damaged_archive_is_a_warning_that_fix_leaves(user):
    user("checkpoint", "--objective", "Move the ledger")
    path = user.write("session_archive/2026-03-02_09-15.md", "garbage")
    assert examine(user, "--fix") == (1, ["archive"]) and path.read_text() == "garbage"


@pytest.mark.parametrize(
    ("file", "content", "check"),
    [
        ("CURRENT_STATE.md", "", "state"),
        ("CURRENT_STATE.md", "## Objective\nMine", "state"),
        (".index/index.sqlite", "junk" * 99, "index"),
    ],
)
def test_fix_mends_the_mirror_and_the_index(user, file, content, check):
    user("checkpoint", "--objective", "Move the ledger")
    user.write(file, content)
    assert examine(user) == (1, [check]) and examine(user, "--fix") == (0, [])


def test_stale_work_and_unsurfaced_results_are_warnings(user):
    user("checkpoint", "--objective", "Move the ledger", "--result", "Pooling fits", now="2026-03-02T09:00")
    assert examine(user, now="2026-03-03T08:00") == (1, ["results"])
    assert examine(user, now="2026-03-03T10:00") == (1, ["state", "results"])


def test_lost_state_is_critical(user):
    OpenClaw(user).say("Move the ledger")
    for file in (user.json("state")["file"], "CURRENT_STATE.md"):
        (user.store / file).unlink()
    assert examine(user) == (2, ["state"])


def test_an_empty_store_is_told_to_install_only_while_no_hook_is_installed(user):
    assert "`install" in user("doctor")
    user("install", "claude-code")
    store, *_ = user("doctor").splitlines()
    assert "nothing is saved yet" in store and "install`" not in store


def test_having_no_hook_is_said_and_is_no_warning(user):
    user("note", "Ordered shelves")
    assert "[INFO] no hook is installed" in user("doctor")
    user("install", "codex")
    assert "no hook is installed" not in user.run("doctor").stdout


def test_build_counts_one_summary_in_the_singular(user):
    user("note", "Ordered shelves")
    assert "2 new or changed summaries" in user("build")
    next((user.store / "summaries/weekly").glob("*.md")).unlink()
    assert "1 new or changed summary\n" in user("build")
