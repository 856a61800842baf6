"""Which store a command finds."""

from conftest import git, repository, snapshot

UNNAMED = {"WORKSPACE_ROOT": None}


def test_projects_of_one_name_stay_apart_while_subfolders_and_worktrees_share_facts(user, tmp_path):
    one, other = repository(tmp_path / "a/app"), repository(tmp_path / "b/app")
    (one / "src").mkdir()
    git(one, "worktree", "add", tmp_path / "feature")
    user.save("The quokka service listens on 8443", cwd=one, env=UNNAMED)
    user("checkpoint", "--objective", "Move the ledger", cwd=one, env=UNNAMED)
    assert user.found("quokka", cwd=other, env=UNNAMED) == []
    assert user.found("quokka", cwd=one / "src", env=UNNAMED)
    assert user.found("quokka", cwd=tmp_path / "feature", env=UNNAMED)
    assert user.json("state", cwd=tmp_path / "feature", env=UNNAMED) is None
    assert user.json("state", cwd=one / "src", env=UNNAMED)["objective"] == "Move the ledger"
    assert git(one, "status", "--porcelain", "--ignored") == ""


def test_a_moved_repository_finds_its_store_again(user, tmp_path):
    project = repository(tmp_path / "old")
    user.save("The quokka service listens on 8443", cwd=project, env=UNNAMED)
    project.rename(tmp_path / "new")
    assert user.found("quokka", cwd=tmp_path / "new", env=UNNAMED)


def test_the_flag_beats_the_environment(user, tmp_path):
    user.save("Chosen by flag", "", "--workspace", tmp_path / "flagged")
    assert list((tmp_path / "flagged/memory").glob("*/*.md")) and not user.store.exists()


def test_the_nearest_store_upward_is_used(user):
    user.write("2026-03-02.md", "The quokka rota")
    (user.workspace / "a/b").mkdir(parents=True)
    assert user.found("quokka", cwd=user.workspace / "a/b", env=UNNAMED) == ["2026-03-02.md"]


def test_a_memory_folder_of_source_code_is_left_alone(user):
    user.write("__init__.py", "")
    user.save("Tune the allocator")
    assert list(snapshot(user.store)) == ["__init__.py"] and user.found("allocator")


def test_the_old_plugins_workspace_serves_the_command_line(user):
    old = user.home / ".openclaw/workspace-dev/memory"
    old.mkdir(parents=True)
    (old / "2026-03-02.md").write_text("The quokka rota")
    assert user.found("quokka", env=UNNAMED) == ["2026-03-02.md"]


def test_reading_creates_nothing_and_build_needs_a_store(user):
    for command in (["before-task", "x y"], ["search", "x"], ["context"], ["state"], ["tags"], ["summary"], ["doctor"]):
        user(*command)
    assert "no store" in user.fails("build")
    assert not list(user.workspace.iterdir()) and not list(user.home.iterdir())


def test_a_store_from_a_later_release_is_refused(user):
    user.write("format.json", '{"format": 2}')
    assert "upgrade" in user.fails("note", "hello")
    assert list(snapshot(user.store)) == ["format.json"]


def test_a_new_repository_at_the_old_path_does_not_inherit_a_moved_ones_store(user, tmp_path):
    user.save("The quokka contract", cwd=repository(tmp_path / "site"), env=UNNAMED)
    moved = (tmp_path / "site").rename(tmp_path / "client")
    assert user.found("quokka", cwd=moved, env=UNNAMED)
    assert user.found("quokka", cwd=repository(tmp_path / "site"), env=UNNAMED) == []
    assert user.found("quokka", cwd=moved, env=UNNAMED)
