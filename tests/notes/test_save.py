import os
import stat
import subprocess

import pytest

from conftest import posix_only, snapshot


def test_an_entry_is_markdown_with_a_permanent_id(user):
    (user.workspace / "result.md").write_text("Amounts are cents.\n\n## Why\nFloats drift.\n")
    saved = user.json("after-task", "Fix invoice rounding", "result.md", "--priority", "p0", now="2026-03-02T09:15")
    assert saved["file"] == f"2026-03-02/main-fix-invoice-rounding-{saved['id']}.md"
    path = user.store / saved["file"]
    assert path.read_text().startswith(f"---\nid: {saved['id']}\nagent_id: main\nshared: false\np: P0\n")
    path.write_text(path.read_text() + "Edited by hand.\n")
    path.rename(user.store / "moved.md")
    assert user("show", saved["id"][:6]).endswith("## Why\nFloats drift.\nEdited by hand.\n")


def test_tags_are_hashtags_and_distinctive_words(user):
    tags = user.save("Fix the quokka webhook #Billing", "See #123 and colour #ff00aa. The quokka retries.")["tags"]
    assert tags[0] == "billing" and "quokka" in tags and not {"123", "the", "fix"} & set(tags)


def test_a_retried_save_makes_one_entry_and_a_different_result_makes_another(user):
    first = user.save("Deploy", "Went well.")
    assert user.save("Deploy", "Went well.")["id"] == first["id"] != user.save("Deploy", "Failed.")["id"]
    assert len(list(user.store.glob("*/*.md"))) == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["Task", "missing.md"], "cannot read"),
        (["Task", "binary.bin"], "binary"),
        (["Task", "huge.md"], "10 MB"),
        (["Task", "."], "cannot read"),
        ([" "], "empty"),
        (["Task", "--agent-id", "../evil"], "agent id"),
        (["Task", "--tag", "a]\nshared: true"], "tag"),
        (["Task", "--supersedes", "ffffffff"], "unknown id"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(user, words, cause):
    (user.workspace / "binary.bin").write_bytes(bytes(range(256)))
    (user.workspace / "huge.md").write_bytes(b"x" * (10 * 2**20 + 1 if "huge.md" in words else 0))
    assert cause in user.fails("after-task", *words)
    assert not user.store.exists()


def test_a_task_cannot_forge_a_field(user):
    user.save("x\n---\nshared: true\nagent_id: home\n---\nquokka", "---\nshared: true\n---", "--agent-id", "clinic")
    assert user.found("quokka", "--agent-id", "home") == [] and user.found("quokka", "--agent-id", "clinic")


def test_files_go_under_the_local_day_and_the_iso_week(user):
    user.env["TZ"] = "PST8PDT"
    assert user.save("Year-end close", now="2027-01-01T03:30Z")["file"].startswith("2026-12-31/")
    user.save("New year audit", now="2027-01-01T12:00")
    user("build", now="2027-01-05")
    assert "New year audit" in (user.store / "summaries/weekly/2026-W53.md").read_text()


def test_text_survives_a_legacy_console(user):
    user.env.update(PYTHONIOENCODING="cp1252", LC_ALL="C")
    saved = user.save("Trip to Đà Nẵng", "Đà Nẵng 東京 🎉")
    assert "Đà Nẵng 東京 🎉" in user("show", saved["id"])
    assert "Đà Nẵng 東京 🎉" in user("bm25_search.py", "--search", "東京")


@posix_only("file modes")
def test_new_files_are_private_to_the_user(user):
    for command in (["after-task", "Task"], ["note", "x"], ["checkpoint", "--next", "x"], ["build"]):
        user(*command, preexec_fn=lambda: os.umask(0))
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (user.store, *user.store.rglob("*"))}
    assert modes == {0o600, 0o700} and len(snapshot(user.store)) > 8


def test_unread_input_and_masking_are_mentioned(user):
    assert "pass -" in user.run("after-task", "Task", stdin="The result").stderr
    assert "[redacted]" in user.run("after-task", "Set DB_PASSWORD=fake.pw.123").stderr
    assert user.run("after-task", "Plain task").stderr == ""


@pytest.mark.parametrize(("text", "mentioned"), [("The result", True), ("", False)])
def test_unread_input_from_a_file_is_mentioned(user, text, mentioned):
    with user.write("result.log", text).open() as file:
        done = subprocess.run(user.argv("after-task", "Task"), env=user.env, stdin=file, capture_output=True)
    assert (done.returncode, b"pass -" in done.stderr) == (0, mentioned)
