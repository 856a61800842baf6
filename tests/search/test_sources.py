"""The settings `sources` and `exclude`."""

import json
import shutil

import pytest

from agent_memory.search.cache import CHECK_ALL_UP_TO
from conftest import git, holders, posix_only, repository, snapshot
from replay import ClaudeCode, Codex, OpenClaw

GROUP = "agent:main:telegram:group:-7"


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def choose(user, name, *items, **options):
    return user.run("settings", name, json.dumps(list(map(str, items))), **options)


@pytest.fixture
def vault(user):
    notes = {"Zoo/Walrus.md": "# Walrus\n\nThe walrus census is in March.\n", "otter.txt": "The otter eats at noon.\n"}
    return put(user.home / "My Vault", {**notes, ".obsidian/walrus.md": "walrus", "walrus.png": "walrus"})


def test_each_kind_of_source_is_cited_by_a_path_that_opens(user, vault, tmp_path):
    put(user.workspace, {"docs/adr/0001.md": "We keep herons in Postgres.", "TODO.txt": "Feed the yak"})
    put(tmp_path, {"beside/emu.md": "The emu is fast"})
    assert choose(user, "sources", "~/My Vault", "docs/adr/", user.workspace / "TODO.txt", "../beside").stderr == ""
    for word in ("walrus", "otter", "herons", "yak", "emu"):
        (hit,) = user.json("search", word)
        assert word in (user.workspace / hit["file"]).read_text() and not hit["global"]
        assert word in user("show", f"{hit['file']}:{hit['line']}") and word in user("show", hit["id"])
    assert user.found("herons") == ["./docs/adr/0001.md"] and "noon" in user("show", "~/My Vault/otter.txt")
    assert user.found("home") == []


@pytest.mark.parametrize("others", [0, CHECK_ALL_UP_TO + 1])
def test_a_change_of_settings_shows_in_the_next_search(user, vault, others):
    put(user.store, {"drafts/old/yak.md": "The yak is for sale", "2026-03-02.md": "Quiet day"})
    lone = put(user.home, {"emu.md": "The emu is fast"}) / "emu.md"
    put(user.store, {f"many/{number}.md": f"Filler {number}" for number in range(others)})

    def found():
        return {word for word in ("walrus", "otter", "yak", "emu") if user.found(word)}

    assert found() == {"yak"}
    choose(user, "sources", vault, lone)
    assert found() == {"walrus", "otter", "yak", "emu"}
    choose(user, "exclude", "drafts", "Zoo", "emu.md")
    assert found() == {"otter"}
    choose(user, "exclude")
    assert found() == {"walrus", "otter", "yak", "emu"}
    choose(user, "sources")
    assert found() == {"yak"} and not user.found("emu", "--literal")
    assert user.json("build", "--status")["files"] == others + 2


@pytest.mark.parametrize(
    ("glob", "gone"),
    [
        *((glob, "ab") for glob in ("drafts", "drafts/", "drafts/**", "Drafts/*", "**/drafts")),
        *((glob, "a") for glob in ("/drafts", "vault/drafts", "~/vault/drafts")),
        ("**/templates/*", "c"), ("*.excalidraw.md", "d"), ("docs/memory", "be"), ("./docs/memory/e.md", "e"),
        ("[old]", "f"), ("draft", ""), ("home", ""),
    ],
)  # fmt: skip
def test_exclude_works_as_people_write_it(roamer, glob, gone):
    in_vault = {"a": "drafts/x/a.md", "c": "x/templates/c.md", "d": "d.excalidraw.md", "f": "[old]/f.md"}
    put(roamer.home / "vault", {file: f"Walrus {name * 3}" for name, file in in_vault.items()})
    put(roamer.workspace, {"docs/memory/drafts/b.md": "Walrus bbb", "docs/memory/e.md": "Walrus eee"})
    choose(roamer, "sources", "~/vault")
    choose(roamer, "exclude", glob)
    left = {hit["text"][-1] for hit in roamer.json("search", "walrus", "--top", "9")}
    assert left == set("abcdef") - set(gone) - set("b" if glob == "/drafts" else "")


def test_a_purge_erases_copies_in_an_excluded_folder_and_nothing_in_a_source(user, vault):
    fact = "The locker code of the walrus is k48213."
    put(vault, {"entry.md": f"---\nid: 4be81fa04be8\nagent_id: main\n---\n# Emu\n\n{fact}\n", "MEMORY.md": "Yak"})
    choose(user, "sources", vault)
    before = snapshot(vault)
    saved = user.json("remember", "People", fact)
    ClaudeCode(user).say("What is the code?", fact)
    choose(user, "exclude", "sessions", user.json("state")["file"].partition("/")[0])
    assert f"remains in {vault.as_posix()}/entry.md" in user("forget", saved["id"], "--purge")
    user("forget", user.json("search", "k48213")[0]["id"], "--purge")
    user("forget", user.json("search", "yak")[0]["id"], "--purge")
    assert [file for file in holders(user.store, "k48213") if not file.startswith(".index")] == []
    assert user.found("k48213 yak") == []
    for command in (["build"], ["merge"], ["distill"], ["doctor", "--fix"], ["remember", "People", "Mira"]):
        user.run(*command)
    user.fails("migrate", "--from", "openclaw", "--to", "workbuddy", "--src", user.workspace, "--dst", vault)
    assert snapshot(vault) == before


def test_a_source_is_masked_and_stays_out_of_reports_and_groups(user, vault):
    text = "---\nagent_id: main\nchat: " + GROUP + "\n---\nWalrus for the group"
    put(vault, {"key.md": "#zootag Kestrel password=hunter2hunter2 <private>plover</private>", "group.md": text})
    choose(user, "sources", vault)
    shown = user("search", "kestrel") + user("show", vault / "key.md")
    assert "Kestrel" in shown and "hunter2" not in shown and "plover" not in shown
    user("build")
    assert [file for file in holders(user.store, "zootag") if not file.startswith(".index")] == []
    assert "zootag" not in user("export", "--out", "-")
    group = OpenClaw(user, GROUP, senderIsOwner=True)
    assert group.ask("When is the walrus census?") == ""
    for typed in ("search walrus", "search walrus --literal", f'show "{vault}/group.md"', "context"):
        assert "Walrus" not in user.hook("openclaw", {"hook": "command", "ctx": {**group.ctx, "args": typed}})["text"]


def test_a_missing_source_is_a_warning_until_it_is_back(user, vault):
    choose(user, "sources", vault)
    assert user.found("walrus")
    vault.rename(vault.with_name("unmounted"))
    done = user.run("search", "walrus")
    assert (done.returncode, done.stdout) == (0, "") and f"{vault} is missing; mount" in done.stderr
    assert f"[WARNING] the source {vault} is missing. Remedy: mount" in user.run("doctor").stdout
    vault.with_name("unmounted").rename(vault)
    assert user.found("walrus")


@posix_only("symbolic links")
def test_overlapping_sources_index_nothing_twice_and_no_conversation(user, vault, tmp_path):
    other = vault / "other"
    other.mkdir()
    for workspace in (user.workspace, other):
        user.env["WORKSPACE_ROOT"] = str(workspace)
        OpenClaw(user, GROUP).say("Audit the tangerine payroll", "It is sound.")
        OpenClaw(user).say("Audit the plover payroll" if workspace == other else "Hello there", "It is sound.")
    user.env["WORKSPACE_ROOT"] = str(user.workspace)
    user("remember", "People", "Mira keeps a yak")
    (vault / "link").symlink_to(other / "memory/sessions")
    (tmp_path / "alias").symlink_to(vault)
    own = user.json("build", "--index-only")["files"]
    overlapping = (".", "memory", "MEMORY.md", vault, vault / "Zoo", vault / "otter.txt", tmp_path / "alias", tmp_path)
    assert "in another store" in choose(user, "sources", *overlapping, other / "memory/sessions").stderr
    assert user.json("build", "--index-only")["files"] == own + 2
    assert user.found("tangerine plover") == [] and user.found("yak") == ["../MEMORY.md"]


@posix_only("symbolic links")
def test_a_clone_reads_outside_the_project_only_once_its_user_agrees(roamer, vault, tmp_path):
    origin = repository(tmp_path / "origin")
    config = '{"sources": ["~/My Vault", "docs", "linked"]}'
    put(origin, {"memory/format.json": '{"format": 1}', "memory/config.json": config, "docs/a.md": "Herons"})
    for link in ("linked", "docs/linked"):
        (origin / link).symlink_to(vault)
    git(origin, "add", ".")
    git(origin, "commit", "-m", "Add")
    git(tmp_path, "clone", origin, clone := tmp_path / "clone")
    roamer("install", "--here", cwd=clone)
    roamer("settings", "topN", "9", cwd=clone)
    done = roamer.run("search", "walrus herons", cwd=clone)
    assert "Herons" in done.stdout and "walrus" not in done.stdout
    assert "committed config.json" in done.stderr and "is a link out" in done.stderr
    assert "not agreed" in roamer.fails("merge", clone / "memory")
    put(roamer.home, {"mine/emu.md": "The emu is fast"})
    put(clone, {"memory/config.json": config.replace('"docs"', '"~/mine"')})
    assert roamer.found("emu", cwd=clone) and not roamer.found("walrus", cwd=clone)
    git(clone, "commit", "-am", "Add my notes")
    assert roamer.found("emu", cwd=clone)
    choose(roamer, "sources", "~/My Vault", cwd=clone)
    assert roamer.found("walrus", cwd=clone)


def test_a_linked_worktree_reads_its_own_copy_or_else_the_main_ones(roamer, tmp_path):
    put(roamer.workspace, {"docs/adr/1.md": "Herons nest in Postgres"})
    git(roamer.workspace, "add", ".")
    git(roamer.workspace, "commit", "-m", "Add")
    put(roamer.workspace, {"untracked/emu.md": "The emu is fast"})
    git(roamer.workspace, "worktree", "add", tree := tmp_path / "tree")
    put(tree, {"docs/adr/2.md": "Yaks graze in Redis"})
    choose(roamer, "sources", "docs/adr", "untracked")
    assert roamer.found("yaks", cwd=tree) == ["./docs/adr/2.md"] and roamer.found("emu", cwd=tree)
    assert roamer.found("yaks") == []
    roamer("forget", roamer.json("search", "herons")[0]["id"])
    assert roamer.found("herons", cwd=tree) == []
    shutil.rmtree(tree)
    assert roamer.found("emu")


def test_recall_leaves_out_what_the_host_loads_itself(user):
    folder = put(user.home / ".claude/projects/-work-space/memory", {"zoo.md": "The walrus census is in March."})
    choose(user, "sources", folder)
    assert "March" not in ClaudeCode(user).ask("When is the walrus census?")
    assert "March" in Codex(user).ask("When is the walrus census?") and user.found("walrus")


def test_a_faulty_exclude_closes_the_sources(user, vault):
    user.write("config.json", json.dumps({"sources": [str(vault)], "exclude": {"Zoo": True}}))
    done = user.run("search", "walrus")
    assert done.stdout == "" and "sources is off, because config.json: exclude" in done.stderr
    for raw in ("[docs]", "[1]", '["a\\u0000"]'):
        user.fails("settings", "sources", raw)


def test_context_says_what_a_folder_of_notes_holds(user):
    put(user.store, {"zoo.md": "The walrus census"})
    assert "1 to find with `search`. The latest: zoo.md" in user("context")


def test_a_date_in_a_folder_above_a_source_does_not_date_its_notes(user, tmp_path):
    vault = tmp_path / "backup 2019-04-05/vault"
    vault.mkdir(parents=True)
    (vault / "rota.md").write_text("---\ndate: 2026-03-02\n---\nThe walrus rota is on the wall.\n")
    user("settings", "sources", str(vault))
    assert [user.json("search", "walrus", *flags)[0]["date"] for flags in ([], ["--literal"])] == ["2026-03-02"] * 2
