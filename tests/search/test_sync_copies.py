"""A sync client's copy of a file has the scope of its original, whatever it is called."""

import itertools
import shutil

from replay import OpenClaw

SUFFIXES = [" 2", " (conflicted copy 2026-03-02 101500)", ".sync-conflict-20260302-101500-ABCDEFG", "-LAPTOP"]


def copy_everything(user):
    for path, suffix in itertools.product(list(user.store.rglob("*")), SUFFIXES):
        if path.suffix in (".md", ".txt", ".json") and "/." not in f"/{path.relative_to(user.store)}":
            shutil.copy(path, path.with_name(path.stem + suffix + path.suffix))
    for suffix in SUFFIXES:
        shutil.copytree(user.store / "summaries", user.store / f"summaries{suffix}")


def seen_by(user, agent):
    commands = ("search kestrel walrus --top 99", "search --literal l", "context", "tags", "export --out -")
    return "".join(user(*command.split(), "--agent-id", agent) for command in commands).lower()


def test_copies_keep_their_scope(user):
    user("note", "The walrus scan is booked #walrus", "--agent-id", "clinic")
    OpenClaw(user, "agent:clinic:main").say("Chase the walrus results", "TODO: call the walrus lab.")
    user.save("Kestrel audit", "We decided to audit the kestrel.", "--tag", "kestrel")
    OpenClaw(user).say("Plan the kestrel review", "TODO: book the kestrel room.")
    mirror = user.store / "CURRENT_STATE.md"
    mirror.write_text(mirror.read_text() + "\n## Mine\nA kestrel in the margin\n")
    user("checkpoint", "--step", "Count the kestrels")  # It archives the edited mirror.
    user("build")
    copy_everything(user)
    assert not [file for file in user.found("kestrels", "--literal") if file.startswith("CURRENT_STATE")]
    for copy in user.store.glob("CURRENT_STATE?*.md"):  # Once it is edited, it no longer only repeats a log.
        copy.write_text(copy.read_text().replace("kestrels", "kestrels twice"))
    main, clinic = seen_by(user, "main"), seen_by(user, "clinic")
    assert "kestrel" in main and "walrus" not in main
    assert "walrus" in clinic and "kestrel" not in clinic
    assert {f"CURRENT_STATE{suffix}.md" for suffix in SUFFIXES} <= set(user.found("Count the kestrels", "--literal"))
    assert not [file for file in user.found("kestrel", "--top", 99) if file.startswith("tags")]


def test_in_an_agents_own_workspace_the_mirror_and_its_copy_are_that_agents(user, tmp_path):
    user.env["WORKSPACE_ROOT"] = workspace = tmp_path / "workspace-clinic"
    workspace.mkdir()
    user("checkpoint", "--objective", "Chase the walrus results", "--agent-id", "clinic")
    edited = (workspace / "memory/CURRENT_STATE.md").read_text().replace("results", "results today")
    (workspace / "memory/CURRENT_STATE 2.md").write_text(edited)
    assert "CURRENT_STATE 2.md" in user.found("walrus", "--literal", "--agent-id", "clinic")
    assert user.found("walrus") == []


def test_a_note_that_only_looks_like_a_mirror_stays_everyones(user):
    user.write("CURRENT_STATE of the garden.md", "# Current State\n\nThe kestrel nests.\n")
    assert user.found("kestrel", "--agent-id", "clinic")
