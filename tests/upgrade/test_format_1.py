"""Stores that the releases wrote answer the same after the upgrade. FAULT_KILLS=200 runs the full count of kills."""

import json
import os
import random
import re
import shutil
import subprocess
import time

import pytest

import past
from conftest import User, git, holders, obey_permissions, posix_only, snapshot, wait_until
from replay import COMMIT, EDIT, ClaudeCode, Codex, OpenClaw, session_logs, todos

pytestmark = posix_only("git")
KILLS = int(os.environ.get("FAULT_KILLS", "6"))
NOW = "2026-03-05T12:00"
GROUP = "agent:main:telegram:group:7"
WORDS = "billing pgloader refunds finance primer staging ledger Round pooling pay"
HIDDEN = ("walrus", "okapi", "ibis")
LONG = "The start. " + "Some words in between. " * 200 + "The quokka is in the middle. " + "More words. " * 200
DERIVED = (".index", ".local", "ledger", "CURRENT_STATE.md", "summaries", "tags.md", "index.json")


def logged(user, word):
    return next(hit["id"] for hit in user.json("search", word, "--literal") if hit["file"].startswith("sessions/"))


def fill(old):
    old.env["MEMORY_NOW"] = "2026-03-02T09:00"
    old("checkpoint", "--objective", "Repaint the shed", "--next", "Buy primer")
    old("checkpoint", "--objective", "Move the ledger", "--decision", "Keep the ibis acquisition quiet")
    old("forget", old.json("search", "ibis")[0]["id"])
    old("clear")
    old.env["MEMORY_NOW"] = "2026-03-03T10:00"
    first = ClaudeCode(old)
    first.say("Migrate the billing tables", "We decided to use pgloader.\nTODO: ask finance.", [EDIT, COMMIT])
    first.say(
        "Look at the export job",
        "The okapi export drops rows whose code is empty.",
        [todos(Wire_refunds="in_progress")],
    )
    first.send("SubagentStop", agent_id="a1", agent_type="scout", last_assistant_message="Transaction pooling fits.")
    old("forget", logged(old, "okapi"))
    old("checkpoint", "--blocker", "Finance is away", "--session", first.id)
    first.reset()
    first.say("continue", "Looking at the billing tables.", [EDIT])
    first.say("Where is the spare key kept?", "The walrus vault opens with 4471 on weekdays.")
    old("forget", logged(old, "walrus"), "--purge")
    old.env["MEMORY_NOW"] = "2026-03-04T11:00"
    wrong = old.save("Staging port", "Staging listens on port 5432.")
    old.save("Staging port moved", "Staging listens on port 6432.", "--supersedes", wrong["id"])
    group, other = OpenClaw(old, GROUP), OpenClaw(old, "agent:ops:main")
    group.say("Plan the narwhal party", "TODO: book the narwhal hall.")
    other.say("Check the backup of the kestrel replica", "TODO: restore the kestrel once.")
    other.reset()
    other.say("Rotate the kestrel keys", "Rotated.", [EDIT])
    old.env["MEMORY_NOW"] = NOW
    return first


def answers(user, **options):
    def without_places(rows):
        return [{name: row[name] for name in row if name not in ("file", "line")} for row in filter(None, rows)]

    found = {}
    for agent in ("main", "ops"):
        state, history, pending = (
            user.json(name, "--agent-id", agent, **options) for name in ("state", "history", "pending")
        )
        found[agent] = without_places([state]), without_places(history), sorted(item["text"] for item in pending)
    return found


def assert_nothing_hidden_or_private_shows(user, **options):
    readers = ["state", "history", "pending", "context", "summary 2026-03-03", "sessions 2026-03-03", "export --out -"]
    shown = "".join(user(*words.split(), **options) for words in readers)
    for word in (*HIDDEN, "narwhal", "kestrel"):
        assert word not in shown + user("search", word, **options) + user("search", word, "--literal", **options), word


@pytest.fixture(scope="module", params=["first", "second"])
def template(request, released, tmp_path_factory):
    """A store, what the last release answers of it, and the ids that it gives."""
    top = tmp_path_factory.mktemp("format-1")
    for name in ("home", "work space"):
        (top / name).mkdir()
    user = User(top / "home", top / "work space")
    session = fill(released(user, request.param))
    last = released(user)
    kinds = ("state", "archive", "session", "entry")
    found = [hit for kind in kinds for word in WORDS.split() for hit in last.json("search", word, "--kind", kind)]
    return user, answers(last), {hit["id"]: hit["text"] for hit in found}, session


@pytest.fixture
def old_user(user, template):
    shutil.copytree(template[0].workspace, user.workspace, dirs_exist_ok=True)
    user.env["MEMORY_NOW"] = NOW
    return user


def test_it_answers_as_before_and_every_id_resolves(old_user, template):
    _, before, ids, _ = template
    logs = snapshot(old_user.store / "sessions")
    assert answers(old_user) == before and len(ids) > 15
    for name, text in ids.items():
        assert text.partition("\n")[0].partition(" — for")[0].rpartition(": ")[2][:15] in old_user("show", name), text
    assert_nothing_hidden_or_private_shows(old_user)
    assert not any((old_user.store / name).exists() for name in ("state", "session_archive"))
    assert logs.items() <= snapshot(old_user.store / "sessions").items() and not holders(old_user.store, "walrus")
    assert "narwhal hall" in OpenClaw(old_user, GROUP).ask("continue")
    assert not re.search(r"\b5432\b", old_user("search", "staging port"))


def test_restore_gives_what_it_gave_and_what_was_hidden_can_come_back(old_user, template, released, tmp_path):
    shutil.copytree(old_user.workspace, tmp_path / "twin")
    number = len(template[1]["main"][1])
    was = released(old_user).json("restore", number, "--workspace", tmp_path / "twin")
    assert old_user.json("restore", number)["objective"] == was["objective"] == "Repaint the shed"
    for row in old_user.json("forget"):
        old_user("forget", row["id"], "--undo")
    assert old_user.found("okapi") and old_user.found("ibis")


def test_a_session_in_flight_goes_on(old_user, template):
    host = ClaudeCode.__new__(ClaudeCode)
    host.user, host.cwd, host.id = old_user, old_user.workspace, template[3].id
    host.transcript = shutil.copy(template[3].transcript, old_user.home)
    host.transcript = old_user.home / template[3].transcript.name
    host.say("Use batches of 500 for the refunds table", "Changed.")
    state = old_user.json("state")
    assert state["blockers"] == "Finance is away" and state["requests"][-2:] == [
        "Where is the spare key kept?",
        state["objective"],
    ]
    assert session_logs(old_user).count("**User:** Use batches") == 1 and not holders(old_user.store, "walrus")


def test_a_read_only_store_opens_and_is_not_changed(old_user, template):
    before = snapshot(old_user.workspace, skip=())
    for path in (old_user.store, *old_user.store.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    (temporary := old_user.home / "tmp").mkdir()
    options = {"preexec_fn": obey_permissions, "env": {"TMPDIR": temporary}}
    assert answers(old_user, **options) == template[1] and old_user.found("pgloader", **options)
    assert_nothing_hidden_or_private_shows(old_user, **options)
    said = old_user.run("doctor", **options).stdout
    assert f"the store is {old_user.store}" in said and "read-only" in said and str(temporary) not in said
    assert "read-only" in old_user.fails("note", "More", **options)
    assert snapshot(old_user.workspace, skip=()) == before and not list(temporary.iterdir())


def test_two_clones_get_the_same_files_and_merge_after_more_work(old_user, tmp_path):
    def commit(user):
        git(user.workspace, "add", "--all")
        git(user.workspace, "commit", "-m", "Memory")

    git(old_user.workspace, "init")
    commit(old_user)
    git(tmp_path, "clone", old_user.workspace, "laptop")
    laptop = User(old_user.home, tmp_path / "laptop")
    laptop.env.update(TZ="JST-9", MEMORY_NOW="2026-03-06T08:00")
    for user in (old_user, laptop):
        user("build", "--index-only")
    assert snapshot(laptop.store, skip=DERIVED) == snapshot(old_user.store, skip=DERIVED)
    for user, word in ((old_user, "emu"), (laptop, "yak")):
        OpenClaw(user, "agent:ops:main").say(f"Feed the {word} twice")
        commit(user)
    git(laptop.workspace, "pull", "--no-rebase", "--no-edit")
    assert laptop.found("emu", "--agent-id", "ops") and laptop.found("yak", "--agent-id", "ops")


def test_what_a_clone_hid_before_it_pulled_the_upgrade_stays_hidden(user, released, tmp_path):
    def commit(each):
        git(each.workspace, "add", "--all")
        git(each.workspace, "commit", "-m", "Memory")

    old = released(user)
    ClaudeCode(old).say("Where is the spare key kept?", "We decided that the walrus vault opens with 4471.")
    git(user.workspace, "init")
    commit(user)
    git(tmp_path, "clone", user.workspace, "laptop")
    laptop = User(user.home, tmp_path / "laptop")
    laptop("build", "--index-only")
    commit(laptop)
    old("forget", logged(old, "walrus"))
    commit(user)
    git(user.workspace, "pull", "--no-rebase", "--no-edit", laptop.workspace)
    assert "spare key" in user("state") and "walrus" not in user("state") + ClaudeCode(user).opening


def test_a_correction_a_link_and_a_file_of_the_users_own_hold(user, released):
    old = released(user)
    ClaudeCode(old).say("Migrate the billing tables", "We decided to use pgloader.")
    old.save("Use debezium", "", "--supersedes", logged(old, "pgloader"))
    past.ClaudeCode(old).said("Explain the build", LONG + "\n\nThe heron comes last.")
    old("import")
    old("dag-link", old.save("Feed the yak")["id"], logged(old, "heron"))
    own = user.write("state/ideas.txt", "My own.")
    user("import")
    assert "pgloader" not in user("summary", "today") and own.exists()
    assert "heron" in user("before-task", "Feed the yak")


def test_migrate_leaves_its_source_in_its_format(old_user, tmp_path):
    old_user("migrate", "--from", "openclaw", "--to", "qclaw", "--src", old_user.workspace, "--dst", tmp_path / "new")
    assert json.loads((old_user.store / "format.json").read_text())["format"] == 1
    assert "pgloader" in old_user("search", "pgloader", "--workspace", tmp_path / "new")


def test_kills_lose_nothing(old_user, template, tmp_path):
    def begin(workspace):
        argv = old_user.argv("build", "--status", "--workspace", workspace)
        return subprocess.Popen(argv, env=old_user.env, stdout=subprocess.DEVNULL)

    whole = shutil.copytree(old_user.workspace, tmp_path / "whole")
    started = time.monotonic()
    assert begin(whole).wait() == 0
    took, chance, kills = time.monotonic() - started, random.Random(25), 0
    while kills < KILLS:
        work = shutil.copytree(old_user.workspace, tmp_path / f"killed-{kills}-{chance.random()}")
        while json.loads((work / "memory/format.json").read_text())["format"] == 1:
            process = begin(work)
            time.sleep(chance.uniform(0.5, 1) * took)
            process.kill()
            process.wait()
            is_unfinished = json.loads((work / "memory/format.json").read_text())["format"] == 1
            kills += is_unfinished
            took *= 1.02 if is_unfinished else 0.95  # It follows the machine's load.
        assert begin(work).wait() == 0
        kept = {name: data for name, data in snapshot(work / "memory", skip=DERIVED).items() if "-tmp" not in name}
        assert kept == snapshot(whole / "memory", skip=DERIVED)


def test_a_hook_that_cannot_finish_it_captures_says_nothing_and_leaves_it_to_a_build(old_user):
    with old_user.busy():
        assert ClaudeCode(old_user).opening == ""
        OpenClaw(old_user, "agent:main:other").say("Oil the yak gate")
    wait_until(lambda: "2" in (old_user.store / "format.json").read_text())
    assert old_user.found("yak") and "pgloader" in old_user("search", "pgloader")
    assert_nothing_hidden_or_private_shows(old_user)


@pytest.mark.parametrize("make", [Codex, OpenClaw])
def test_a_turn_that_waited_for_the_lock_is_captured(user, released, make):
    old = released(user)
    host = make(old)
    host.say("Order new shelves", "Ordered.")
    old.hook = lambda name, payload, **_: json.loads(old.run("hook", name, stdin=json.dumps(payload)).stdout)
    with user.busy():
        host.say("Paint the hall", "Painted it green, with API_TOKEN=walrus123.", [EDIT])
    assert user.json("state")["requests"] == ["Order new shelves", "Paint the hall"]
    host.user = user
    host.say("Lock the gate", "Locked.")
    assert session_logs(user).count("**User:** Paint") == 1 and not holders(user.store, "walrus")


def clipped_history(user, old):
    calls = [("Bash", {"command": "make"}, "Error: protoc: command not found\n" + "more\n" * 9), EDIT]
    session = past.ClaudeCode(old).said("Explain the build", LONG, calls)
    other = past.ClaudeCode(old, at="2026-03-03T10:00:00").said("Explain the heron", LONG.replace("quokka", "emu"))
    old("import")
    assert not old.found("quokka") and not old.found("protoc")
    return session, other


def test_an_import_completes_the_turns_that_were_clipped(user, released):
    clipped_history(user, released(user))
    ids = {word: released(user).json("search", word)[0]["id"] for word in ("words", "edited")}
    assert user.json("import")["turns"] == 2 and user.json("import")["turns"] == 0
    for word, name in ids.items():
        assert word in user("show", name)
    assert all(len(user.found(word)) == 1 for word in ("quokka", "protoc", "emu"))
    assert session_logs(user).count("**User:**") == 2 and user.json("state") is None


@pytest.mark.parametrize("change", ["hide", "purge", "purge another note", "edit"])
def test_but_none_that_was_hidden_or_edited_or_is_older_than_a_purge(user, released, change):
    old = released(user)
    clipped_history(user, old)
    if change == "edit":
        (log,) = user.store.glob("sessions/2026-03-02/*")
        log.write_text(log.read_text().replace("failed: make", "failed: m"))
    else:
        item = old.save("Unrelated") if "another" in change else old.json("search", "explain build")[0]
        old("forget", item["id"], *["--purge"] * ("purge" in change))
    user("import")
    assert not holders(user.store, "quokka") and bool(user.found("emu")) == ("purge" not in change)
    assert session_logs(user).count("**User:**") == 2


QUOTED = "The quokka exporter drops rows whose ledger code is empty."


def test_a_corrections_marks_stay_in_the_turns_that_had_them_and_reach_no_later_one(user, released):
    old = released(user)
    wrong = old.save("Short export", QUOTED)["id"]
    host = ClaudeCode(old)
    host.say("Is the export safe?", f"My notes say: {QUOTED}")
    right = old.save("Short export", "It keeps them all.", "--supersedes", wrong)["id"]
    host.user = user
    host.say("And the other export?", f"I checked: {QUOTED}")
    assert user("sessions", "today").count(f"[superseded by {right[:8]}] The quokka") == 1
    assert not (user.store / "corrected.jsonl").exists()


def test_the_copies_of_a_hidden_global_fact_stay_hidden_and_come_back_with_it(user, released):
    old = released(user)
    fact = old.json("remember", "Exports", QUOTED, "--global")["id"]
    ClaudeCode(old).say("Is the export safe?", f"My notes say: {QUOTED}")
    old("forget", fact, "--global")
    assert user.found("quokka", "--literal") == [] and "quokka" not in user("context")
    user("forget", fact, "--global", "--undo")
    assert len(user.found("quokka", "--literal")) == 2


def test_a_turn_that_was_under_way_at_a_purge_is_captured_without_its_words(user, released):
    old = released(user)
    saved, host = old.save("Short export", QUOTED), ClaudeCode(old)
    host.ask("Erase the note on the export")
    old("forget", saved["id"], "--purge")
    host.user = user
    host.answer("Erase the note on the export", f"I erased this: {QUOTED}")
    assert "I erased this" in session_logs(user) and holders(user.workspace, "quokka") == []
