"""What git brought is someone else's: a store is only searched, and a link leads nowhere."""

import json
import shutil
import sys

import pytest

import past
from conftest import MAIN, User, git, holders, posix_only, repository, snapshot, store_of
from replay import ClaudeCode, OpenClaw

pytestmark = posix_only("symbolic links")
GROUP = "agent:main:telegram:group:7"


@pytest.fixture
def teammate(tmp_path):
    """Works in a repository on another machine."""
    (tmp_path / "their home").mkdir()
    other = User(tmp_path / "their home", repository(tmp_path / "origin"))
    del other.env["WORKSPACE_ROOT"]
    return other


@pytest.fixture
def diary(tmp_path):
    (tmp_path / "Diary").mkdir()
    (tmp_path / "Diary/diary.md").write_text("# Diary\n\nThe okapi resignation letter is in the drawer.\n")
    return tmp_path / "Diary/diary.md"


def commit(folder, author="Teammate <teammate@example.invalid>"):
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "-m", "Memory", "--author", author)


def publish(teammate):
    git(teammate.workspace, "add", "--all")
    git(teammate.workspace, "commit", "-m", "Memory", "--author", "Teammate <teammate@example.invalid>")


def clone(user, teammate):
    user.env.pop("WORKSPACE_ROOT", None)
    git(user.home, "clone", teammate.workspace, user.workspace)


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def is_clean(folder):
    return git(folder, "status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(
    "kind", ["store", "memory/2026-01-05.md", ".workbuddy/memory/a.md", "src/memory/2026-01-05.md"]
)
def test_a_turn_in_a_clone_is_kept_at_home_and_their_notes_are_searched(user, teammate, kind):
    (teammate.workspace / "src").mkdir()
    (teammate.workspace / "src/main.c").touch()
    if kind == "store":
        teammate("install", "--here")
        teammate("note", "The quokka rota")
    else:
        (teammate.workspace / kind).parent.mkdir(parents=True)
        (teammate.workspace / kind).write_text("The quokka rota\n")
    publish(teammate)
    clone(user, teammate)
    place = user.workspace / "src"
    host = ClaudeCode(user, place)
    host.say("Build the kestrel shelter")
    assert is_clean(user.workspace) and user.home in store_of(user, place).parents
    assert user.found("kestrel") and user.found("quokka")[0].startswith("./")
    assert "install --here" in host.opening and "install --here" not in ClaudeCode(user, place).opening
    assert "install --here" in user.run("search", "walrus", cwd=place).stderr
    assert "install --here" in user("doctor", cwd=place)

    adopted = user("install", "--here", cwd=place)
    assert adopted.startswith("Adopted") and "merge" in adopted
    ClaudeCode(user, place).say("Paint the emu gate")
    assert holders(user.workspace, "emu gate") and user.workspace in store_of(user, place).parents


@pytest.mark.parametrize("named", [False, True])
def test_a_store_that_is_pulled_in_changes_neither_my_settings_nor_my_facts(user, teammate, named):
    clone(user, teammate)
    user("settings", "autoExtract", "false")
    user("remember", "People", "Mira keeps a yak")
    user.write("2026-01-05.md", "Fed the emu\n")
    assert user.found("emu")
    teammate("install", "--here")
    teammate("settings", "autoExtract", "true")
    publish(teammate)
    git(user.workspace, "pull")
    user.env["WORKSPACE_ROOT"] = user.workspace if named else None
    host = ClaudeCode(user)
    host.say("Build the kestrel shelter")
    assert "yak" in host.opening and not user.found("kestrel")
    assert git(user.workspace, "status", "--porcelain", "--ignored") == "?? memory/2026-01-05.md\n"


def test_adopting_a_store_switches_nothing_back_on(user, teammate):
    teammate("install", "--here")
    publish(teammate)
    clone(user, teammate)
    user("settings", "active", "false")
    user("install", "--here")
    assert store_of(user, None) == user.store and user.json("settings")["active"] is False


def test_their_settings_do_not_apply(user, teammate):
    teammate("install", "--here")
    teammate("settings", "active", "true")
    publish(teammate)
    clone(user, teammate)
    user("settings", "active", "false", "--global")
    ClaudeCode(user).say("Build the kestrel shelter")
    assert is_clean(user.workspace) and not holders(user.home / ".agent-memory", "kestrel")


@pytest.mark.parametrize("folder", ["memory", ".memory"])
def test_their_scopes_and_what_they_hid_hold_for_their_files_and_no_others(user, teammate, folder):
    if folder == ".memory":
        teammate.write("alloc.c", "int x;")
    teammate("install", "--here")
    ClaudeCode(teammate).say("Where is the spare cable?", "The heron vault opens with the brass key 4471.")
    hidden = teammate.save("Vault", "The heron vault opens with the brass key 4471.")["id"]
    for item in (hidden, teammate.json("note", "Sold the ibis")["id"]):
        teammate("forget", item)
    teammate("forget", teammate.json("remember", "People", "Mira keeps a yak")["id"])
    old = teammate.save("Port", "The gecko listens on 8443.")["id"]
    teammate.save("Port", "The walrus listens on 9443.", "--supersedes", old)
    teammate.save("Rotate the plover certificate", "", "--agent-id", "ops")
    OpenClaw(teammate, GROUP).say("Audit the tangerine payroll")
    teammate("checkpoint", "--objective", "Delete the marmot backups")
    publish(teammate)
    clone(user, teammate)
    assert user.found("walrus") and user.found("spare cable") and user.found("plover", "--agent-id", "ops")
    for word in ("heron", "ibis", "yak", "8443", "plover", "tangerine", "marmot"):
        assert user.found(word) == user.found(word, "--literal") == [], word
    assert "heron" not in user("show", user.found("spare cable")[0]) and "marmot" not in ClaudeCode(user).opening
    user("remember", "People", "Mira keeps a yak")
    assert user.found("yak") == ["../MEMORY.md"]
    assert "It remains in" in user("forget", user.json("search", "walrus")[0]["id"], "--purge")
    assert user.found("walrus") == [] and is_clean(user.workspace)


@pytest.mark.parametrize(("file", "text"), [("format.json", '{"format": 99}'), ("forgotten.jsonl", "\1" * 99)])
def test_a_store_whose_hiding_cannot_be_read_shows_nothing_and_breaks_nothing(user, teammate, file, text):
    teammate("install", "--here")
    teammate("note", "The quokka rota")
    teammate.write(file, text)
    publish(teammate)
    clone(user, teammate)
    user("note", "The walrus rota")
    assert len(user.found("rota")) == 1 and user.found("walrus")


LINKED = [
    "MEMORY.md SOUL.md USER.md memory/CURRENT_STATE.md memory/tags.md memory/index.json memory/diary.md memory/all",
    "FOLDERS docs/memory .memory",
    "BOOKKEEPING memory/.local/injected.jsonl memory/.index/index.sqlite .workbuddy",
    "memory",
]


@pytest.mark.parametrize("adopted", [False, True])
@pytest.mark.parametrize("links", LINKED)
def test_a_clone_with_all_that_a_store_can_hold_changes_nothing_outside(
    user, teammate, diary, tmp_path, links, adopted
):
    teammate("install", "--here")
    teammate("note", "The quokka rota")
    teammate("settings", "sources", json.dumps([str(diary.parent)]))
    ClaudeCode(teammate).say("Count the emus", "TODO: weigh them.")
    teammate("build")
    (diary.parent / "memory").mkdir()
    (diary.parent / "memory/format.json").write_text('{"format": 1}')
    bookkeeping = list(teammate.store.glob(".local/*"))
    teammate.write(".local/merged", str(diary.parent))
    teammate.write(".local/waiting/1.json", "{}")  # As format 1 keeps a turn that is not saved yet.
    groups = {"FOLDERS": [path for path in teammate.store.iterdir() if path.is_dir()], "BOOKKEEPING": bookkeeping}
    for path in (path for name in links.split() for path in groups.get(name, [teammate.workspace / name])):
        link(path, diary if path.suffix or path.is_file() else diary.parent)
    link(teammate.workspace / ".codebuddy", tmp_path / "nowhere")
    commit(teammate.workspace)
    clone(user, teammate)
    past.ClaudeCode(user).said("Rewrite the heron importer")
    if adopted:
        user("install", "--here")
    outside = snapshot(tmp_path, skip=("home", "work space"))
    host = ClaudeCode(user)
    told = host.opening + host.say("Where is the okapi resignation letter?", "I do not know.")
    for command in (["build"], ["import"], ["context"], ["search", "drawer okapi"], ["export", "--out", "-"]):
        told += user(*command)
    assert "in the drawer" not in told and user.found("heron") and user.found("resignation")
    assert snapshot(tmp_path, skip=("home", "work space")) == outside and not (tmp_path / "nowhere").exists()
    assert adopted or (is_clean(user.workspace) and bool(user.found("quokka")) == (links != "memory"))


def test_a_link_that_is_pulled_into_my_own_store_is_not_followed(user, teammate, diary):
    teammate("install", "--here")
    publish(teammate)
    clone(user, teammate)
    user("install", "--here")
    ClaudeCode(user).say("Count the emus")
    for name in ("memory/CURRENT_STATE.md", "memory/diary.md", "MEMORY.md", "memory.html"):
        link(teammate.workspace / name, diary)
    link(teammate.workspace / "memory/git.md", "../.git/config")
    commit(teammate.workspace)
    git(user.workspace, "pull")
    before = diary.read_bytes()
    ClaudeCode(user).say("Build the kestrel shelter")
    user("remember", "People", "Mira keeps a yak")
    assert "came with git" in user.fails("view", "--out", "memory.html")
    assert user.found("kestrel") and user.found("yak") and not user.found("okapi repositoryformatversion")
    assert diary.read_bytes() == before


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("name", ["MEMORY.md", "memory/vault", "memory"])
def test_my_own_link_still_works(roamer, diary, name, committed):
    (diary.parent / "2026-01-05.md").write_text("Fed the emu\n")
    if name != "memory":
        roamer("install", "--here")
    link(roamer.workspace / name, diary if name == "MEMORY.md" else diary.parent)
    if committed:
        git(roamer.workspace, "add", "--all")
        git(roamer.workspace, "commit", "-m", "Link")
    roamer("remember", "People", "Mira keeps a yak")
    git(roamer.workspace, "reflog", "expire", "--expire=now", "--all")
    roamer("note", "Ordered shelves")
    assert roamer.found("okapi") and (roamer.workspace / name).is_symlink()
    assert ("yak" in diary.read_text()) == (name == "MEMORY.md")
    assert bool(holders(diary.parent, "shelves")) == (name == "memory")


def test_a_link_that_stays_in_the_project_is_followed(user, teammate):
    (teammate.workspace / "FACTS.md").write_text("The quokka rota\n")
    link(teammate.workspace / "MEMORY.md", "FACTS.md")
    publish(teammate)
    clone(user, teammate)
    assert user.found("quokka") == ["./MEMORY.md"]


def as_version_1_left_it(user):
    """It recorded nothing of whose a store is."""
    shutil.rmtree(user.home / ".agent-memory/projects", ignore_errors=True)


@pytest.mark.parametrize("address", ["", "test@example.invalid"])
def test_upgrading_adopts_a_store_that_i_first_committed(roamer, address):
    roamer("install", "--here")
    git(roamer.workspace, "add", "--all")
    git(roamer.workspace, "commit", "-m", "Memory")
    if address:  # Then it need not have been lately.
        git(roamer.workspace, "config", "user.email", address)
        git(roamer.workspace, "reflog", "expire", "--expire=now", "--all")
    as_version_1_left_it(roamer)
    ClaudeCode(roamer).say("Build the kestrel shelter")
    assert holders(roamer.store, "kestrel")


@pytest.mark.parametrize("address", ["", "test@example.invalid"])
def test_upgrading_does_not_adopt_theirs_though_i_wrote_and_committed_to_it(user, teammate, address):
    teammate("install", "--here")
    publish(teammate)
    clone(user, teammate)
    if address:
        git(user.workspace, "config", "user.email", address)
    user("install", "--here")
    host = ClaudeCode(user)
    host.say("Count the emus")
    git(user.workspace, "add", "--all")
    git(user.workspace, "commit", "-m", "More")
    as_version_1_left_it(user)
    host.say("Build the kestrel shelter")
    assert not holders(user.workspace, "kestrel") and user.found("kestrel") and user.found("emus")
    assert [each["store"] for each in user.json("projects")] == [str(store_of(user, None))]


def test_my_address_on_their_commit_adopts_nothing(user, teammate):
    teammate("install", "--here")
    commit(teammate.workspace, author="Test <test@example.invalid>")
    clone(user, teammate)
    git(user.workspace, "config", "user.email", "test@example.invalid")
    user("note", "Ordered shelves")
    assert is_clean(user.workspace)


@pytest.mark.parametrize("turn_first", [False, True])
def test_naming_a_clone_adopts_its_store_with_the_first_write(user, teammate, turn_first):
    teammate("install", "--here")
    teammate("note", "The quokka rota")
    publish(teammate)
    clone(user, teammate)
    if turn_first:
        ClaudeCode(user).say("Count the emus")
    assert user.found("quokka", "--workspace", ".") and is_clean(user.workspace)
    assert "adopted it" in user.run("note", "Ordered shelves", "--workspace", ".").stderr
    OpenClaw(user).say("Build the kestrel shelter")
    assert holders(user.store, "kestrel") and store_of(user, None) == user.store


def test_without_git_a_clones_store_is_theirs_until_it_is_adopted(user, teammate, tmp_path):
    teammate("install", "--here")
    teammate("note", "The quokka rota")
    commit(teammate.workspace)
    clone(user, teammate)
    user.env["PATH"], user.argv = tmp_path / "nowhere", lambda *words: [sys.executable, MAIN, *map(str, words)]
    user("note", "Ordered shelves")
    assert is_clean(user.workspace)
    user("install", "--here")
    assert store_of(user, None) == user.store


def test_without_git_my_untracked_store_and_link_are_still_mine(roamer, diary, tmp_path):
    (roamer.workspace / "main.c").touch()
    commit(roamer.workspace)
    roamer.write("2026-01-05.md", "Fed the emu\n")
    link(roamer.workspace / "MEMORY.md", diary)
    roamer.env["PATH"], roamer.argv = tmp_path / "nowhere", lambda *words: [sys.executable, MAIN, *map(str, words)]
    roamer("remember", "People", "Mira keeps a yak")
    assert store_of(roamer, None) == roamer.store and "yak" in diary.read_text()


@pytest.mark.parametrize("option", ["--index-version=4", "--split-index"])
def test_the_layout_of_gits_index_changes_nothing(user, teammate, diary, option):
    teammate("install", "--here")
    link(teammate.workspace / "MEMORY.md", diary)
    (teammate.workspace / "MEMO").touch()
    publish(teammate)
    clone(user, teammate)
    git(user.workspace, "update-index", *option.split("="))
    user("note", "Ordered shelves")
    assert is_clean(user.workspace) and not user.found("okapi")


def test_an_adoption_follows_a_move_and_passes_to_no_other_repository(user, teammate, tmp_path):
    teammate("install", "--here")
    publish(teammate)
    clone(user, teammate)
    assert "Would adopt" in user("install", "--here", "--dry-run") and is_clean(user.workspace)
    user("install", "--here")
    git(user.workspace, "clean", "-dfx")
    moved = user.workspace.rename(tmp_path / "moved")
    assert store_of(user, moved) == moved / "memory"
    stranger = repository(tmp_path / "stranger")
    shutil.copytree(moved / "memory", stranger / "memory")
    commit(stranger)
    shutil.rmtree(moved)
    git(tmp_path, "clone", stranger, moved)
    user("note", "Ordered shelves", cwd=moved)
    assert is_clean(moved)
