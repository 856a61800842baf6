"""Which store a command finds."""

import json
import re
import shlex
import shutil

import pytest

from conftest import git, obey_permissions, posix_only, repository, snapshot, store_of
from replay import ClaudeCode, OpenClaw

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


def test_the_old_plugins_workspace_is_used_only_when_named(roamer, tmp_path):
    old = roamer.home / ".openclaw/workspace-dev"
    put(old, {"memory/2026-03-02.md": "The quokka rota"})
    assert "workspace-dev" in roamer.run("search", "quokka").stderr
    roamer("remember", "People", "Mira keeps a yak")
    ClaudeCode(roamer).say("Build the kestrel shelter")
    assert roamer.found("yak") and not roamer.found("yak quokka", cwd=repository(tmp_path / "other"))
    assert roamer.found("quokka yak", "--workspace", old) == ["2026-03-02.md"]


def test_reading_creates_nothing_and_build_needs_a_store(user):
    for command in (["before-task", "x y"], ["search", "x"], ["context"], ["state"], ["tags"], ["summary"], ["doctor"]):
        user(*command)
    assert "no store" in user.fails("build")
    assert not list(user.workspace.iterdir()) and not list(user.home.iterdir())


def test_a_store_from_a_later_release_is_refused(user):
    user.write("format.json", '{"format": 3}')
    assert "upgrade" in user.fails("note", "hello")
    assert list(snapshot(user.store)) == ["format.json"]


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def call_tool(user, name, arguments, *flags):
    message = {"jsonrpc": "2.0", "id": 0, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    return json.loads(user("mcp", *flags, stdin=json.dumps(message)))["result"]


@posix_only("symbolic links")
@pytest.mark.parametrize("first", ["unnamed", "top", "subfolder", "worktree", "link"])
def test_every_route_reaches_the_store_that_the_first_one_made(roamer, tmp_path, first):
    places = {"top": roamer.workspace, "subfolder": roamer.workspace / "src/a"}
    places.update(worktree=tmp_path / "feature", link=tmp_path / "link")
    places["subfolder"].mkdir(parents=True)
    git(roamer.workspace, "worktree", "add", places["worktree"])
    places["link"].symlink_to(roamer.workspace)
    roamer("note", "The quokka rota", *(["--workspace", places[first]] if first in places else []))
    store = store_of(roamer, roamer.workspace)
    made_in = places.get("top" if first == "worktree" else first)  # A linked worktree may be removed.
    assert store == (made_in / "memory").resolve() if made_in else roamer.home in store.parents
    for place in places.values():
        assert store_of(roamer, place) == store_of(roamer, tmp_path, "--workspace", place) == store
        assert store_of(roamer, tmp_path, env={"WORKSPACE_ROOT": place}) == store
    call_tool(roamer, "memory_save", {"task": "Count each walrus", "result": "Nine."}, "--workspace", ".")
    OpenClaw(roamer).say("Build the kestrel shelter")
    assert all(roamer.found(word) for word in ("quokka", "walrus", "kestrel"))
    assert roamer("doctor").count("] the store is") == 1


def test_a_dated_document_does_not_make_its_folder_a_store(roamer):
    (roamer.workspace / "memory").mkdir()
    (roamer.workspace / "memory/2024-05-01-leak-postmortem.md").write_text("The slab leaked.\n")
    roamer("note", "The quokka rota")
    assert roamer.home in store_of(roamer, roamer.workspace).parents and roamer.found("slab")


def test_the_doctor_points_to_the_store_of_a_subfolder_that_was_used_first(user):
    (user.workspace / "src").mkdir()
    user("note", "The quokka rota", env=UNNAMED, cwd=user.workspace / "src")
    user("note", "The walrus rota", env=UNNAMED)
    assert "the store of the subfolder" in user("doctor", env=UNNAMED)


def test_without_git_sessions_in_subfolders_stay_apart_from_one_that_began_above(user):
    del user.env["WORKSPACE_ROOT"]
    put(user.workspace, {"client-a/a.txt": "", "client-b/b.txt": "", "src/c.txt": ""})
    ClaudeCode(user).say("Sort the emu invoices")
    first = ClaudeCode(user, user.workspace / "client-a")
    first.say("Draft the quokka contract", "TODO: sign the quokka contract.")
    second = ClaudeCode(user, user.workspace / "client-b")
    assert "quokka" not in second.opening and "emu" not in second.opening
    assert user.found("emu", cwd=user.workspace / "src")  # A command there is no session.
    user(*told_command(first.opening))
    assert user.found("quokka") and user.found("emu", cwd=first.cwd) and not user.found("emu quokka", cwd=second.cwd)


@pytest.mark.parametrize("chosen_by", [["note", "The emu rota"], ["settings", "topN", "9"]])
def test_without_git_a_session_joins_a_store_that_the_user_chose_above_it(user, chosen_by):
    del user.env["WORKSPACE_ROOT"]
    (user.workspace / "src").mkdir()
    if chosen_by[0] == "settings":
        ClaudeCode(user)
    user(*chosen_by)
    ClaudeCode(user, user.workspace / "src").say("Draft the quokka contract")
    assert user.found("quokka")


def test_an_empty_search_and_a_start_give_the_command_that_joins_a_subfolders_store(user):
    del user.env["WORKSPACE_ROOT"]
    (user.workspace / "src").mkdir()
    user("note", "The quokka rota", cwd=user.workspace / "src")
    user("note", "The walrus rota")
    command = told_command(user.run("search", "quokka").stderr)
    assert told_command(ClaudeCode(user).opening) == command and "merge" not in ClaudeCode(user).opening
    assert "merge" in str(call_tool(user, "memory_search", {"query": "quokka"}))
    user(*command)
    assert user.found("quokka") and user.found("walrus", cwd=user.workspace / "src")


def test_an_empty_git_folder_is_no_repository(roamer):
    roamer("note", "The quokka rota")
    (roamer.workspace / "src/.git").mkdir(parents=True)
    assert roamer.found("quokka", cwd=roamer.workspace / "src")


@pytest.mark.parametrize("here", [False, True])
def test_a_project_that_is_named_from_another_is_judged_by_its_own_files(roamer, tmp_path, here):
    put(roamer.workspace, {"src/pay.py": "cents = 1"})
    if here:
        roamer("install", "--here")
    roamer.save("Fix rounding", "Amounts in src/pay.py are integer cents.")
    elsewhere = {"cwd": repository(tmp_path / "other")}
    assert roamer.json("search", "cents", "--workspace", roamer.workspace, **elsewhere)[0]["stale"] == []
    put(roamer.workspace, {"src/pay.py": "cents = 2"})
    hits = roamer.json("search", "cents", env={"WORKSPACE_ROOT": roamer.workspace}, **elsewhere)
    assert hits[0]["stale"] == ["src/pay.py has changed since"]


def test_a_workspace_that_only_holds_the_store_leaves_the_project_where_the_command_runs(roamer, tmp_path):
    roamer.env["WORKSPACE_ROOT"] = repository(tmp_path / "memory repository")
    put(roamer.workspace, {"src/pay.py": "cents = 1"})
    roamer.save("Fix rounding", "Amounts in src/pay.py are integer cents.")
    put(roamer.workspace, {"src/pay.py": "cents = 2"})
    assert roamer.json("search", "cents")[0]["stale"] == ["src/pay.py has changed since"]


def told_command(text):
    return shlex.split(re.search("`memory-hook (merge .*?)`", text)[1])


def test_a_folder_without_git_has_one_store_too(user):
    (user.workspace / "src").mkdir()
    user("note", "The quokka rota", env=UNNAMED)
    assert user.found("quokka") and user.found("quokka", "--workspace", "src") and not user.store.exists()


def test_a_named_workspace_inside_a_project_stays_its_own_if_it_is_one(roamer):
    roamer("note", "The quokka rota")
    put(roamer.workspace, {"agents/ops/SOUL.md": "Calm", "old/memory/2026-03-02.md": "The walrus rota"})
    for name in ("agents/ops", "old"):
        assert (
            str(roamer.workspace / name / "memory") in roamer.run("doctor", "--workspace", name).stdout.split("\n")[0]
        )
    roamer("note", "Ordered shelves", "--workspace", "agents/ops")
    assert roamer("doctor").endswith("OK\n") and roamer.found("shelves") == []


def test_a_repository_of_dotfiles_claims_no_named_workspace(user):
    (repository(user.home) / "notes").mkdir()
    user("note", "The quokka rota", cwd=user.home, env=UNNAMED)
    user("note", "The walrus rota", "--workspace", user.home / "notes")
    assert list(user.home.glob("notes/memory/*.md"))


@pytest.mark.parametrize(
    ("files", "earlier"),
    [
        ({}, False),
        ({}, True),
        ({"memory/alloc.c": "int x;", "memory/design.md": "The walrus allocator"}, False),
        ({"docs/memory/design.md": "The walrus allocator"}, True),
        ({"memory/2024-roadmap.md": "The walrus allocator", "memory/format.json": '{"indent": 2}'}, False),
        ({"memory/memory.md": "The walrus allocator"}, False),
    ],
)
def test_a_folder_called_memory_is_searched_but_never_written_to(roamer, files, earlier):
    if earlier:
        roamer("note", "The quokka rota")
    for folder in ("memory", "docs"):
        (roamer.workspace / folder).mkdir()
    put(roamer.workspace, files)
    before = snapshot(roamer.workspace, skip=(".git",))
    for place in (roamer.workspace / "docs", roamer.workspace):
        ClaudeCode(roamer, place).say("Build the kestrel shelter")
        hits = roamer.json("search", "walrus", cwd=place)
        assert [hit["file"] for hit in hits] == [f"./{name}" for name in files if name.endswith(".md")]
        assert all("allocator" in roamer("show", f"{hit['file']}:1", cwd=place) for hit in hits)
    roamer("build")
    assert snapshot(roamer.workspace, skip=(".git",)) == before
    assert bool(roamer.found("quokka")) == earlier and roamer.found("kestrel")


def test_notes_in_place_follow_edits_and_stay_forgotten_and_whole(roamer):
    entry = "---\nid: 4be81fa04be8\nagent_id: main\n---\n# The walrus census\n"
    roamer("note", "The quokka rota")
    put(roamer.workspace, {"memory/2026-03-02.md": "The yak is for sale", "memory/a/b.md": entry, "MEMORY.md": "Emus"})
    assert roamer.found("quokka") and roamer.found("emus") == ["./MEMORY.md"]
    before = snapshot(roamer.workspace, skip=(".git",))
    for word in ("walrus", "yak"):
        roamer("forget", roamer.json("search", word)[0]["id"], "--purge")
    assert snapshot(roamer.workspace, skip=(".git",)) == before
    put(roamer.workspace, {"memory/new.md": "The kestrel rota"})
    assert roamer.found("kestrel") and roamer.found("yak") == []
    shutil.rmtree(roamer.store)
    assert roamer.found("kestrel") == []


@pytest.mark.parametrize("sign", ["2026-03-02.md", "2026-03-02/a.md", "CURRENT_STATE.md", "MEMORY.md"])
def test_dated_logs_or_a_replaced_systems_signs_make_a_store(roamer, sign):
    roamer.write(sign, "The quokka rota")
    assert store_of(roamer, None) == roamer.store


def test_a_named_workspace_keeps_conversations_out_of_source_code(user):
    put(user.store, {"alloc.c": "int x;", "design.md": "The walrus allocator"})
    user("note", "The quokka rota")
    assert len(snapshot(user.store, skip=())) == 2 and user.found("walrus") and user.found("quokka")


@posix_only("symbolic links and file modes")
@pytest.mark.parametrize("named", [[], ["--workspace", "."]])
@pytest.mark.parametrize("fault", ["dangling", "loop", "unreadable", "parent"])
def test_a_store_out_of_reach_is_an_error_and_a_logged_fault(roamer, tmp_path, fault, named):
    path = roamer.workspace / (".workbuddy" if fault == "parent" else "memory")
    if fault == "unreadable":
        path.mkdir(0o000)
    else:
        path.symlink_to(path if fault == "loop" else tmp_path / "unmounted")
    assert str(path) in roamer.fails("note", "The quokka rota", *named, preexec_fn=obey_permissions)
    payload = json.dumps({"hook_event_name": "Stop", "session_id": "one", "cwd": str(roamer.workspace)})
    assert roamer("hook", "claude-code", *named, stdin=payload, preexec_fn=obey_permissions) == "{}\n"
    assert str(path) in (roamer.home / ".agent-memory/faults.jsonl").read_text()
    assert not (roamer.home / ".agent-memory/projects").exists()


@posix_only("symbolic links")
def test_the_mcp_server_starts_and_tells_of_a_dangling_link(roamer, tmp_path):
    roamer.store.symlink_to(tmp_path / "unmounted")
    result = call_tool(roamer, "memory_search", {"query": "quokka"})
    assert result["isError"] and "unmounted" in result["content"][0]["text"]
