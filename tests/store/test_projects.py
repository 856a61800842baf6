"""A project keeps its notes when it moves, and gives them to no other."""

import json
import shlex
import shutil

import pytest

from conftest import git, posix_only, repository, store_of


def as_release_1_recorded(user):
    for path in user.home.glob(".agent-memory/projects/*/project.json"):
        record = json.loads(path.read_text())
        path.write_text(json.dumps({"path": record["path"], "mark": record["mark"]}))


@pytest.mark.parametrize(
    ("to", "moved_first", "release_1"),
    [("client", False, False), ("client", True, True), ("archive/site", False, True), ("archive/site", True, False)],
)
def test_notes_follow_a_moved_repository_and_not_the_one_made_in_its_place(
    roamer, tmp_path, to, moved_first, release_1
):
    old, new = tmp_path / "site", tmp_path / to
    roamer("note", "The quokka contract", cwd=repository(old))
    if release_1:
        as_release_1_recorded(roamer)
    new.parent.mkdir(exist_ok=True)
    old.rename(new)
    repository(old)
    for place in (new, old) if moved_first else (old, new):
        roamer("note", f"Worked in {'walrus' if place == old else 'kestrel'}", cwd=place)
    for place, words in ((old, ["walrus"]), (new, ["quokka", "kestrel"])):
        assert [word for word in ("quokka", "walrus", "kestrel") if roamer.found(word, cwd=place)] == words
        assert "merge" not in roamer("doctor", cwd=place)


@posix_only("symbolic links")
@pytest.mark.parametrize("make", [repository, lambda folder: folder.mkdir() or folder])
def test_a_link_left_at_the_old_path_changes_nothing(roamer, tmp_path, make):
    old, new = make(tmp_path / "site"), tmp_path / "client"
    roamer("note", "The quokka contract", cwd=old)
    as_release_1_recorded(roamer)
    old.rename(new)
    old.symlink_to(new)
    assert roamer.found("quokka", cwd=old) and roamer.found("quokka", cwd=new)
    old.unlink()
    assert roamer.found("quokka", cwd=new)


def test_a_copy_starts_empty_with_a_pointer_and_leaves_the_original_its_notes(roamer, tmp_path):
    roamer("note", "The quokka contract")
    copy = shutil.copytree(roamer.workspace, tmp_path / "copy")
    assert str(store_of(roamer, None)) in roamer.run("search", "quokka", cwd=copy).stderr
    roamer("note", "The walrus trial", cwd=copy)
    moved = roamer.workspace.rename(tmp_path / "moved")
    assert roamer.found("quokka walrus", cwd=copy) and not roamer.found("quokka", cwd=copy)
    assert roamer.found("quokka", cwd=moved) and not roamer.found("walrus", cwd=moved)


def test_a_fresh_clone_at_the_same_path_keeps_the_notes_and_so_does_the_old_one(roamer, tmp_path):
    git(tmp_path, "clone", roamer.workspace, "app")
    roamer("note", "The quokka contract", cwd=tmp_path / "app")
    (tmp_path / "attic").mkdir()
    (tmp_path / "app").rename(tmp_path / "attic/app")
    git(tmp_path, "clone", roamer.workspace, "app")
    for place in ("app", "attic/app", "app"):
        assert roamer.found("quokka", cwd=tmp_path / place)


def test_a_folder_keeps_its_notes_through_git_init_and_the_loss_of_its_repository(roamer, tmp_path):
    folder = tmp_path / "app"
    folder.mkdir()
    (folder / "main.c").touch()
    roamer("note", "The quokka contract", cwd=folder)
    for _ in range(2):
        assert roamer.found("quokka", cwd=repository(folder))
        (folder / ".git/description").write_text("Edited")
        assert roamer.found("quokka", cwd=folder)
        shutil.rmtree(folder / ".git")
    assert roamer.found("quokka", cwd=folder)


@pytest.mark.parametrize("commit_comes_later", [False, True])
def test_a_repository_without_a_remote_that_is_restored_from_a_copy_keeps_its_store(
    roamer, tmp_path, commit_comes_later
):
    if commit_comes_later:
        shutil.rmtree(roamer.workspace / ".git")
        git(roamer.workspace, "init")
    roamer("settings", "autoExtract", "false")
    git(roamer.workspace, "commit", "--allow-empty", "-m", "More")
    roamer("note", "The quokka contract")
    shutil.copytree(roamer.workspace, tmp_path / "backup", copy_function=shutil.copy)
    shutil.rmtree(roamer.workspace)
    shutil.copytree(tmp_path / "backup", roamer.workspace, copy_function=shutil.copy)
    assert roamer.found("quokka") and roamer.json("settings")["autoExtract"] is False


def test_the_doctor_lists_a_store_whose_folder_is_gone(roamer, tmp_path):
    roamer("note", "The quokka contract", cwd=repository(tmp_path / "site"))
    store = store_of(roamer, tmp_path / "site")
    shutil.rmtree(tmp_path / "site")
    assert f"folder is gone: {store}" in roamer("doctor")


def test_another_repository_at_a_deleted_ones_path_gets_only_a_pointer(roamer):
    roamer("note", "The quokka contract")
    old = store_of(roamer, None)
    shutil.rmtree(roamer.workspace)
    repository(roamer.workspace)
    assert roamer.found("quokka") == []
    roamer("note", "The walrus trial")
    assert f"merge '{old}'" in roamer("doctor")


@pytest.mark.parametrize("renamed_first", [False, True])
def test_a_renamed_folder_without_git_keeps_its_notes(roamer, tmp_path, renamed_first):
    old, new = tmp_path / "thesis", tmp_path / "book"
    old.mkdir()
    (old / "draft.txt").touch()
    roamer("note", "The quokka chapter", cwd=old)
    old.rename(new)
    old.mkdir()
    for place in (new, old) if renamed_first else (old, new):
        roamer("note", "Ordered shelves", cwd=place)
    assert roamer.found("quokka", cwd=new) and not roamer.found("quokka", cwd=old)


def test_a_renamed_folder_that_cannot_be_recognised_is_told_where_its_notes_are(roamer, tmp_path):
    old, new = tmp_path / "thesis", tmp_path / "book"
    old.mkdir()
    roamer("note", "The quokka chapter", cwd=old)
    store = store_of(roamer, old)
    as_release_1_recorded(roamer)
    old.rename(new)
    for command in (["search", "quokka"], ["context"], ["before-task", "quokka"], ["doctor"]):
        done = roamer.run(*command, cwd=new)
        assert done.returncode == 0 and f"merge {shlex.quote(str(store))}" in done.stdout + done.stderr
    assert roamer.run("search", "quokka").stderr.count("merge") == 0
    call = {"name": "memory_search", "arguments": {"query": "quokka"}}
    message = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "tools/call", "params": call})
    assert str(store) in roamer("mcp", stdin=message, cwd=new)
    roamer("merge", store, cwd=new)
    assert roamer.found("quokka", cwd=new) and "merge" not in roamer("doctor", cwd=new)
