"""`export`, `migrate`, and two machines that share a store through git."""

import pytest

from agent_memory.store.copying import PLATFORMS
from conftest import User, git, repository, snapshot
from replay import OpenClaw


def test_export_filters_by_agent_date_and_tag(user):
    user.save("Quokka census", "```\n# code\n```", "--tag", "zoo", now="2026-03-02")
    user.save("Walrus census", now="2026-04-02")
    user.save("Kestrel census", "", "--agent-id", "ops", now="2026-03-02")

    def exported(*flags):
        text = user("export", *flags, "--out", "-")
        assert text.startswith("# Memory Continuity Export\n> Exported: ")
        return [name for name in ("Quokka", "Walrus", "Kestrel") if name in text]

    assert exported() == ["Quokka", "Walrus"] and exported("all") == ["Quokka", "Walrus", "Kestrel"]
    assert exported("ops") == ["Kestrel"] and exported("--from", "2026-04-02") == ["Walrus"]
    assert exported("--tag", "#zoo") == exported("--to", "2026-03-02") == ["Quokka"]


def test_export_does_not_overwrite_another_file(user):
    path = user.write("mine.md", "My notes")
    assert "--out" in user.fails("export", "--out", path) and path.read_text() == "My notes"


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_migration_there_and_back_keeps_every_note(user, tmp_path, platform):
    user.save("Quokka census")
    user("note", "Ordered shelves")
    user("remember", "People", "Mira likes brevity")
    (user.workspace / "USER.md").write_text("Lives in Porto")
    before = snapshot(user.workspace, skip=(".index", ".local"))
    there = ["migrate", "--from", "openclaw", "--to", platform, "--src", user.workspace, "--dst", tmp_path / "there"]
    assert "would be" in user(*there, "--dry-run") and not (tmp_path / "there").exists()
    user(*there)
    assert user.found("quokka", "--workspace", tmp_path / "there")
    user("migrate", "--from", platform, "--to", "openclaw", "--src", tmp_path / "there", "--dst", tmp_path / "back")
    assert snapshot(tmp_path / "back") == before


def test_a_clash_is_kept_beside_once_and_stays_searchable(user, tmp_path):
    user("remember", "People", "Mira likes brevity")
    user("remember", "People", "Tom likes quokkas", "--workspace", tmp_path / "other")
    before = (user.workspace / "MEMORY.md").read_bytes()
    for _ in range(2):
        user("migrate", "--from", "qclaw", "--to", "openclaw", "--src", tmp_path / "other", "--dst", user.workspace)
    assert (user.workspace / "MEMORY.md").read_bytes() == before
    assert [path.name for path in user.store.glob("MEMORY*")] == user.found("quokkas") == ["MEMORY.from-qclaw.md"]


def test_two_clones_that_worked_on_the_same_day_merge_and_resume_each_other(user, tmp_path):
    repository(user.workspace)
    root = user.save("Set up the store")["id"]
    git(user.workspace, "add", "-A")
    git(user.workspace, "commit", "-m", "Store")
    git(tmp_path, "clone", user.workspace, "laptop")
    laptop = User(user.home, tmp_path / "laptop")
    for machine, word in ((user, "quokka"), (laptop, "walrus")):
        machine("dag-link", machine.save("Census", f"Counted each {word}.")["id"], root)
        machine("note", f"Fed the {word}\nIt ate {word} pellets\nAll is well")
        machine("forget", machine.save(f"Mistake about {word}")["id"])
        host = OpenClaw(machine)
        host.say(f"Build the {word} shelter", f"TODO: roof the {word} shelter.")
        host.reset()
        machine("build")
        git(machine.workspace, "add", "-A")
        git(machine.workspace, "commit", "-m", word)
    git(user.workspace, "pull", "--no-rebase", "--no-edit", laptop.workspace, "main")
    git(laptop.workspace, "pull", "--no-rebase", user.workspace, "main")
    for machine, other in ((user, "walrus"), (laptop, "quokka")):
        recalled = machine("before-task", f"{other} counted pellets")
        assert f"Counted each {other}." in recalled and f"{other} pellets" in recalled and "Mistake" not in recalled
        assert f"roof the {other} shelter" in OpenClaw(machine).ask("let's continue")
        assert machine.json("dag-builder.py", "stats")["manual"] == 2
        assert machine("context").count("All is well") == 2 and "<!--" not in machine("context")
        machine("build")
        assert git(machine.workspace, "status", "--porcelain") == ""


def test_a_clash_brings_back_nothing_forgotten_and_no_second_state(user, tmp_path):
    other = ["--workspace", tmp_path / "other"]
    user("forget", user.json("note", "The yak is for sale", *other)["id"], *other)
    for place in ([], other):
        user("note", "Ordered shelves", *place)
        user("checkpoint", "--objective", f"Task {len(place)}", *place)
    user("migrate", "--from", "qclaw", "--to", "openclaw", "--src", other[1], "--dst", user.workspace)
    assert user.found("yak") == user.found("task", "--kind", "note") == []


def test_the_ledger_is_carried_and_its_lines_are_joined(user, tmp_path):
    other = User(user.home, tmp_path / "other")
    user.write("ledger/2026-03.a1.log", "turn 1\nturn 2\n")
    other.write("ledger/2026-03.a1.log", "turn 1\nturn 3\n")
    other.write("ledger/2026-04.b2.log", "turn 4\n")
    user("migrate", "--from", "qclaw", "--to", "openclaw", "--src", other.workspace, "--dst", user.workspace)
    carried = {path.name: path.read_text() for path in user.store.glob("ledger/*")}
    assert carried == {"2026-03.a1.log": "turn 1\nturn 2\nturn 3\n", "2026-04.b2.log": "turn 4\n"}


def test_a_file_whose_words_are_part_of_the_targets_is_still_carried(user, tmp_path):
    user.write("deploy.md", "Never deploy on Fridays\n")
    User(user.home, tmp_path / "other").write("deploy.md", "deploy on Fridays\n")
    user("migrate", "--from", "qclaw", "--to", "openclaw", "--src", tmp_path / "other", "--dst", user.workspace)
    assert (user.store / "deploy.from-qclaw.md").read_text() == "deploy on Fridays\n"
