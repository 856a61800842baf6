"""Which past sessions `import` finds, and whose they are."""

import hashlib
import json
import shlex
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

import replay
from conftest import git, holders, posix_only, repository, snapshot, store_of
from past import CODING, MARCH, ClaudeCode, Codex, Gemini, openclaw_events, openclaw_session

GROUP = "agent:main:telegram:group:-7"
every_host = pytest.mark.parametrize("host", CODING, ids=lambda host: host.name)


def about(word):
    return f"Rewrite the {word} exporter in batches"


def known(user, words, **options):
    return [word for word in words.split() if user.found(word, **options)]


@every_host
def test_a_project_has_its_subfolders_and_worktrees_and_nothing_beside_it(roamer, host, tmp_path):
    top, tree = roamer.workspace, tmp_path / "tree"
    git(top, "worktree", "add", tree)
    (top / "src").mkdir()
    folders = {
        "walrus": top,
        "heron": top / "src",
        "okapi": tree,
        "tapir": top / "deleted/folder",
        "bongo": repository(top / "vendor"),
        "gecko": repository(tmp_path / "work-space"),  # Claude Code gives it the same folder.
    }
    for word, folder in folders.items():
        host(roamer, folder).said(about(word))
    assert roamer.json("import", cwd=top / "src")["sessions"] == 4
    assert known(roamer, " ".join(folders)) == ["walrus", "heron", "okapi", "tapir"]
    assert git(top, "status", "--short") == "?? vendor/\n"
    assert roamer.json("import", "--all-projects", cwd=roamer.home)["sessions"] == 2
    assert known(roamer, " ".join(folders), cwd=folders["gecko"]) == ["gecko"]


def test_a_worktree_that_is_gone_is_known_by_git_or_by_its_origin(roamer, tmp_path):
    git(roamer.workspace, "worktree", "add", tmp_path / "tree")
    git(roamer.workspace, "remote", "add", "origin", "git@example.invalid:team/app.git")
    shutil.rmtree(tmp_path / "tree")
    ClaudeCode(roamer, tmp_path / "tree").said(about("walrus"))
    Codex(roamer, tmp_path / "gone", git={"repository_url": "https://example.invalid/team/app"}).said(about("heron"))
    Codex(roamer, tmp_path / "lost", git={"repository_url": "https://example.invalid/team/lib"}).said(about("okapi"))
    roamer("import")
    assert known(roamer, "walrus heron okapi") == ["walrus", "heron"]


def test_a_folder_without_git_has_its_subfolders_but_the_home_folder_does_not(user):
    del user.env["WORKSPACE_ROOT"]
    for folder in (user.workspace / "notes", user.home / "thesis"):
        folder.mkdir()
        ClaudeCode(user, folder).said(about("walrus"))
    assert [user.json("import", cwd=folder)["sessions"] for folder in (user.workspace, user.home)] == [1, 0]


def test_every_project_keeps_its_own_settings_and_a_broken_one_stops_no_other(roamer, tmp_path):
    off, broken = repository(tmp_path / "off"), repository(tmp_path / "broken")
    for folder, word in ((off, "heron"), (broken, "okapi"), (tmp_path / "deleted", "tapir"), (None, "walrus")):
        ClaudeCode(roamer, folder).said(about(word))
    roamer("settings", "active", "false", cwd=off)
    roamer("note", "Hello", cwd=broken)
    (store_of(roamer, broken) / "format.json").write_text('{"format": 99}')
    done = roamer.run("import", "--all-projects", "--json")
    assert json.loads(done.stdout)["sessions"] == 2 and "active is false" in done.stderr and "format 99" in done.stderr
    assert not holders(roamer.home / ".agent-memory", "heron") and holders(roamer.home / ".agent-memory", "tapir")
    assert roamer.json("import", "--all-projects")["sessions"] == 0 and not (tmp_path / "deleted").exists()


def test_a_session_stays_with_the_store_that_its_hooks_used(roamer):
    session = ClaudeCode(roamer, hooked=True)
    session.cwd = repository(roamer.workspace / "vendor")
    session.say(about("walrus"))
    assert roamer.json("import", "--all-projects")["turns"] == 0


def test_a_subagent_is_not_the_user(user):
    ClaudeCode(user, isSidechain=True).said(about("walrus"))
    Codex(user, source={"subagent": "review"}).said(about("heron"))
    Codex(user, source="vscode", thread_source="subagent").said(about("okapi"))
    Gemini(user, kind="subagent").said(about("tapir"))
    for key in ("agent:main:subagent:1", "agent:main:cron:7", "agent:main:dashboard:incognito-1"):
        openclaw_session(user, key, (about("bongo"), "Done."))
    done = user.run("import", "--json")
    assert (json.loads(done.stdout), done.stderr) == ({"sessions": 0, "turns": 0, "skipped": 0}, "")
    assert not user.store.exists()


def test_one_host_can_be_named_and_its_variable_is_honoured(user, tmp_path):
    ClaudeCode(user).said(about("walrus"))
    Codex(user).said(about("heron"))
    (user.home / ".codex/sessions").rename(user.home / ".codex/archived_sessions")
    (user.home / ".codex").rename(tmp_path / "co[d]ex")
    user("import", "codex", env={"CODEX_HOME": tmp_path / "co[d]ex"})
    assert known(user, "walrus heron") == ["heron"]
    assert "claude-code" in user.fails("import", "claud")
    assert "no file or folder" in user.fails("import", "--from", "nowhere")
    assert "not a date" in user.fails("import", "--since", "spring")


@pytest.mark.parametrize("part", ["", "projects"])
def test_a_copy_of_a_history_gives_only_this_projects_sessions(user, tmp_path, part):
    ClaudeCode(user).said(about("walrus"))
    ClaudeCode(user, tmp_path / "elsewhere").said(about("heron"))
    (user.home / ".claude").rename(tmp_path / "backup")
    assert user.json("import", "--from", tmp_path / "backup" / part) == {"sessions": 1, "turns": 1, "skipped": 0}
    assert known(user, "walrus heron") == ["walrus"]


def test_the_history_of_a_project_that_has_moved_is_taken_when_it_is_named(user, tmp_path):
    old = ClaudeCode(user, tmp_path / "old name").said(about("walrus"), calls=[replay.EDIT])
    assert "1 ran elsewhere" in user("import")
    user("import", "--from", old.transcript.parent)
    assert known(user, "walrus") and "edited src/pay.py" in replay.session_logs(user)


@pytest.mark.parametrize("case", ["seen since", "not seen since", "in the tree", "replaced"])
def test_a_moved_project_keeps_its_old_sessions_under_its_own_rules(roamer, tmp_path, case):
    old, new = roamer.workspace, tmp_path / "renamed"
    if case == "in the tree":
        roamer("install", "--here")
    roamer("settings", "ignorePatterns", "okapi")
    ClaudeCode(roamer).said(about("walrus")).said(about("okapi"))
    roamer("import")
    roamer("forget", roamer.json("search", "walrus")[0]["id"], "--purge")
    ClaudeCode(roamer, old / "src").said(about("heron"), at="2026-03-09T10:00:00").said(about("okapi"))
    old.rename(new)
    if case != "not seen since":
        roamer("note", "Moved", cwd=new)
    if case == "replaced":
        repository(old)
    assert roamer.json("import", "--all-projects", cwd=roamer.home)["turns"] == 1
    assert known(roamer, "walrus heron okapi", cwd=new) == ["heron"] and len(roamer.json("projects", cwd=new)) == 1


def test_one_session_in_a_parent_folder_does_not_merge_the_projects_below_it(roamer, tmp_path):
    for folder, word in ((tmp_path / "work", "walrus"), (tmp_path / "work/client", "heron")):
        folder.mkdir()
        ClaudeCode(roamer, folder).said(about(word))
    roamer("import", "--all-projects")
    assert known(roamer, "walrus heron", cwd=tmp_path / "work") == ["walrus"]


@pytest.mark.parametrize("messages", [[], [{"role": "user", "content": "Good morning"}]])
def test_openclaws_first_prompt_recalls_its_own_chats_past(user, messages):
    openclaw_session(user, "agent:main:main", (about("walrus"), "It now takes 500 rows at a time."))
    user("import")
    chat = replay.OpenClaw(user)
    chat.messages = messages
    assert about("walrus") in chat.ask("Does the walrus exporter work in batches?")


def test_earlier_gemini_versions_wrote_one_document_under_a_hash(user):
    name = hashlib.sha256(bytes(user.workspace)).hexdigest()
    messages = [
        {"id": "1", "timestamp": f"{MARCH}Z", "type": "user", "content": about("walrus")},
        {"id": "2", "timestamp": f"{MARCH}Z", "type": "gemini", "content": "Rewritten."},
    ]
    path = user.home / f".gemini/tmp/{name}/chats/session-1.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"sessionId": "s", "projectHash": name, "messages": messages}, indent=2))
    assert user.json("import")["turns"] == 1 and user.json("search", "walrus")[0]["date"] == "2026-03-02"


@posix_only("symbolic links")
@every_host
def test_damage_costs_a_warning_and_a_count(user, host):
    session = host(user).said(about("walrus"))
    with session.transcript.open("ab") as file:
        file.write(b'{"type": "user", "mess\n\xff\xfe\0\0\n' + b"[" * 100_000 + b"\n[1]\n\n")
    session.said(about("heron"))
    stem, folder = session.transcript.stem, session.transcript.parent
    (folder / f"{stem}-new.jsonl").write_text('{"layout": 9}\n')
    (folder / f"{stem}-binary.jsonl").write_bytes(bytes(range(256)))
    (folder / f"{stem}-empty.jsonl").touch()
    (folder / f"{stem}-link.jsonl").symlink_to("nowhere")
    done = user.run("import", "--json")
    assert (done.returncode, json.loads(done.stdout)) == (0, {"sessions": 1, "turns": 2, "skipped": 5})
    assert "3 damaged" in done.stderr and "2 files in an unknown layout" in done.stderr


def test_openclaws_chats_and_agents_keep_their_scope(user):
    database = openclaw_session(user, "agent:main:main", (about("walrus"), "Done."), ("Read HEARTBEAT.md", "All quiet"))
    openclaw_session(user, GROUP, (about("heron"), "Done."))
    openclaw_session(user, "agent:clinic:main", (about("okapi"), "Done."))
    before = snapshot(database.parent)
    assert user.json("import", "openclaw") == {"sessions": 3, "turns": 3, "skipped": 0}
    assert known(user, "walrus heron okapi quiet") == ["walrus"] and user.found("okapi", "--agent-id", "clinic")
    request = {"name": "memory_find", "params": {"query": "exporter batches"}}
    in_group = json.dumps(replay.OpenClaw(user, GROUP).send("tool", request))
    assert "heron" in in_group and "walrus" not in in_group
    assert snapshot(database.parent) == before


def test_openclaws_plugin_settings_hold(user):
    openclaw_session(user, "agent:main:main", (about("walrus"), "Done."), (about("heron"), "Done."))
    config = {"plugins": {"entries": {"agent-memory": {"config": {"ignorePatterns": ["walrus"]}}}}}
    (user.home / ".openclaw/openclaw.json").write_text(json.dumps(config))
    user("import")
    assert known(user, "walrus heron") == ["heron"]


def test_an_openclaw_session_that_names_no_folder_goes_to_the_configured_workspace(user):
    with closing(sqlite3.connect(openclaw_session(user, "agent:main:main", (about("walrus"), "Done.")))) as database:
        database.execute("DELETE FROM transcript_events WHERE seq = 0")
        database.commit()
    (user.home / "claw").mkdir()
    (user.home / ".openclaw/openclaw.json").write_text(json.dumps({"agents": {"defaults": {"workspace": "~/claw"}}}))
    user("import", "--all-projects", env={"WORKSPACE_ROOT": None})
    assert user.found("walrus", "--workspace", user.home / "claw")


def test_compressed_rows_are_read_where_python_can_and_counted_elsewhere(user):
    event = json.dumps(openclaw_events(user, [("", about("heron"))])[2]).encode()
    one_raw_block = b"\x28\xb5\x2f\xfd\x20" + bytes([len(event)]) + (len(event) << 3 | 1).to_bytes(3, "little") + event
    openclaw_session(user, "agent:main:main", (about("walrus"), ""), compressed={2: one_raw_block})
    done = user.run("import", "--json")
    if sys.version_info >= (3, 14):
        assert known(user, "walrus heron") == ["walrus", "heron"]
    else:
        assert json.loads(done.stdout) == {"sessions": 1, "turns": 1, "skipped": 1} and "zstd" in done.stderr


def test_openclaws_archives_of_resets_are_read_but_not_what_was_deleted(user):
    with closing(sqlite3.connect(openclaw_session(user, GROUP))) as database:
        for reason, word in (("reset", "walrus"), ("deleted", "heron")):
            blob = "\n".join(map(json.dumps, openclaw_events(user, [(about(word), "Done.")]))).encode()
            row = (word, "agent:main:main", reason, blob)
            database.execute("INSERT INTO session_transcript_archives VALUES(?, ?, ?, 'identity', ?)", row)
        database.commit()
        user("import")
    assert known(user, "walrus heron") == ["walrus"]


def test_an_openclaw_file_is_read_only_if_its_chat_is_known(user):
    folder = user.home / ".openclaw/agents/main/sessions"
    folder.mkdir(parents=True)
    (folder / "sessions.json").write_text(json.dumps({"agent:main:main": {"sessionId": "walrus"}}))
    for word in ("walrus", "heron"):
        head, *events = openclaw_events(user, [(about(word), "Done.")])
        (folder / f"{word}.jsonl").write_text("\n".join(map(json.dumps, [{**head, "id": word}, *events])))
    assert user.json("import") == {"sessions": 1, "turns": 1, "skipped": 1}
    assert known(user, "walrus heron") == ["walrus"]


def test_a_ruined_database_costs_a_warning(user):
    openclaw_session(user, "agent:main:main").write_bytes(b"no database" * 100)
    ClaudeCode(user).said(about("walrus"))
    assert user.json("import") == {"sessions": 1, "turns": 1, "skipped": 1}


def test_claude_codes_own_notes_are_offered_until_they_are_a_source(roamer):
    notes = ClaudeCode(roamer).said(about("walrus")).transcript.parent / "memory"
    notes.mkdir()
    (notes / "deploys.md").write_text("The heron cluster is deployed on Tuesdays.\n")
    command = next(line for line in roamer("import").splitlines() if " settings " in line)
    assert not roamer.found("heron")
    roamer(*shlex.split(command)[1:])
    assert roamer.found("heron") and " settings " not in roamer("import")


def test_install_counts_the_sessions_and_imports_none(roamer, tmp_path):
    ClaudeCode(roamer).said(about("walrus"))
    ClaudeCode(roamer, repository(tmp_path / "other")).said(about("heron"))
    told = roamer("install", "claude-code")
    assert (
        "Found 2 past session(s) to import, 1 of them in this project" in told
        and "import claude-code --all-projects" in told
    )
    assert not holders(roamer.home / ".agent-memory", "walrus")
    roamer("import")
    assert "Found 1 past session(s) to import, 0 of them" in roamer("install", "claude-code")


def test_install_indexes_the_stores_that_exist(user):
    user.write("2026-03-02.md", "The walrus rota is on the wall.\n")
    theirs = user.home / ".openclaw/workspace/memory"
    theirs.mkdir(parents=True)
    (theirs / "2026-03-02.md").write_text("The heron rota is by the door.\n")
    user("install", "openclaw", "--dry-run")
    assert not (user.store / ".index").exists()
    user("install", "openclaw")
    assert holders(user.store / ".index", "walrus") and holders(theirs / ".index", "heron")
