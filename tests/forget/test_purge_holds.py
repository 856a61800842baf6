"""What was purged does not come back by any way into the store, and what is said afterwards is new."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

import past
from agent_memory.forget.phrases import mark_of, phrase_of
from agent_memory.text import digest
from conftest import MAIN, User, git, holders, posix_only, repository, snapshot
from replay import ClaudeCode, session_logs

SECRET = "The quokka vault opens with 4471 on weekdays."
KINDS = pytest.mark.parametrize("kind", ["note", "fact", "entry", "turn"])


def put(user, kind, text=SECRET):
    """Returns its id."""
    if kind == "turn":
        ClaudeCode(user).say("Where is the spare key?", text)
        return user.json("search", text, "--kind", "session")[0]["id"]
    words = {"note": ["note", text], "fact": ["remember", "Office", text], "entry": ["after-task", text]}
    return user.json(*words[kind])["id"]


def holding(user, word="quokka"):
    return [file for file in holders(user.workspace, word) if not file.startswith(".git/")]


def commit(user):
    git(user.workspace, "add", "--all")
    git(user.workspace, "commit", "--allow-empty", "-m", "Memory")


def pull(user, other, *options):
    commit(user)
    commit(other)
    git(user.workspace, "pull", "--no-rebase", "--no-edit", *options, other.workspace, "main")


@pytest.fixture
def laptop(user, tmp_path):
    """Another machine of the user's, which has another secret."""
    repository(user.workspace)
    user("note", "Opened the office")
    commit(user)
    git(tmp_path, "clone", user.workspace, "laptop")
    (tmp_path / "laptop home").mkdir()
    laptop = User(tmp_path / "laptop home", tmp_path / "laptop")
    laptop.save("Set up the laptop")
    return laptop


STOPS = """
import os, runpy, sys
left, replace = int(sys.argv.pop(1)), os.replace
def counted(*given):
    global left
    replace(*given)
    left -= 1
    if not left:
        os._exit(9)
os.replace, sys.argv = counted, sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.parametrize("by_id", [False, True])
def test_a_purge_that_is_run_again_finishes_the_first_and_erases_nothing_more(user, tmp_path, by_id):
    user.env["MEMORY_NOW"] = "2026-03-02T10:00"
    name = put(user, "note")
    user("note", "The walrus is fed at noon")
    ClaudeCode(user).say("How do I get in?", f"My notes say: {SECRET}", now="2026-03-02T11:00")
    user.env["MEMORY_NOW"] = "2026-03-02T12:00"
    user("build")
    shutil.copytree(user.workspace, tmp_path / "before")
    words = ["forget", name if by_id else "2026-03-02.md:3", "--purge"]
    for writes in range(1, 99):
        shutil.rmtree(user.workspace)
        shutil.copytree(tmp_path / "before", user.workspace)
        argv = [sys.executable, "-c", STOPS, str(writes), MAIN, *words]
        stopped = subprocess.run(argv, env=user.env, cwd=user.workspace, capture_output=True).returncode
        user("note", "Ordered shelves") if stopped and writes % 2 else None
        user(*words)
        assert holding(user) == [] and user.found("walrus") and user.found("get in"), writes
        if not stopped:
            break
    assert writes > 5 and "purged before" in user(*words)


def test_the_note_that_took_the_line_can_be_purged_by_its_id_and_a_new_one_by_the_line(user):
    now = {"now": "2026-03-02T10:00"}
    user("note", SECRET, **now)
    second = user.json("note", "The walrus is fed at noon", **now)["id"]
    user("forget", "2026-03-02.md:3", "--purge")
    assert "give its id" in user.run("forget", "2026-03-02.md:3", "--purge").stderr and user.found("walrus")
    user("forget", second, "--purge")
    place = "{file}:{line}".format(**user.json("note", "The emu runs", **now))
    user("forget", place, "--purge")
    assert holding(user, "walrus") == holding(user, "emu runs") == []


def test_nor_does_it_take_the_equal_that_has_inherited_its_id(user):
    path = user.write("MEMORY.md", "## Hosts\n- Uses Postgres 16\n- Uses Postgres 16\n")
    name = user.json("show", "MEMORY.md:2")["id"]
    for _ in range(2):
        user("forget", name, "--purge")
    assert user.found("postgres") and path.read_text() == "## Hosts\n- Uses Postgres 16\n"


@pytest.mark.parametrize("text", [SECRET, "Feed the quokka"])
@pytest.mark.parametrize("purger_pulls", [True, False])
def test_a_union_merge_does_not_bring_back_the_days_last_note(user, laptop, text, purger_pulls):
    name = put(user, "note", text)
    pull(laptop, user)
    user("forget", name, "--purge")
    laptop("note", "The walrus is fed at noon")
    first, second = (user, laptop) if purger_pulls else (laptop, user)
    for one, other in ((first, second), (second, first)):
        pull(one, other)
        assert one is second or "quokka" in "".join(path.read_text() for path in one.store.glob("*.md"))
        done = one.run("search", "quokka walrus")
        assert "quokka" not in done.stdout and "walrus" in done.stdout and holding(one) == []
        assert one is second or "erased what was purged from 20" in done.stderr


@KINDS
def test_a_clone_that_receives_a_purge_erases_its_own_copies(user, laptop, kind):
    name = put(user, kind)
    pull(laptop, user)
    host = ClaudeCode(laptop)
    assert "quokka" in host.opening + host.say("When does the vault open on weekdays?", f"I recall: {SECRET}")
    for command in ("build", "view", "export"):
        laptop(command)
    user("forget", name, "--purge")
    pull(laptop, user)
    assert "quokka" not in host.ask("When does the vault open on weekdays?") + ClaudeCode(laptop).opening
    assert holding(laptop) == holders(laptop.home / ".agent-memory", "quokka") == []
    assert "erased what was purged" in laptop.run("state").stderr and "I recall" in session_logs(laptop)
    pull(user, laptop)
    assert user.found("quokka") == [] and holding(user) == []


@posix_only("time zones")
@pytest.mark.parametrize("zone", ["<-08>8", "<+08>-8"])
def test_a_clone_in_another_zone_drops_the_old_remark_and_keeps_the_new(user, laptop, zone):
    laptop.env["TZ"] = zone
    name = user.json("note", SECRET, now="2026-03-02T10:00Z")["id"]
    pull(laptop, user)
    laptop("note", "The walrus is fed at noon", now="2026-03-02T10:01Z")
    user("forget", name, "--purge", now="2026-03-02T10:05Z")
    user("note", f"Again: {SECRET}", now="2026-03-02T10:06Z")
    pull(laptop, user)
    assert [hit["text"][:13] for hit in laptop.json("search", "quokka")] == ["10:06 — Again"]
    assert (laptop.store / "2026-03-02.md").read_text().count("quokka") == 1


def test_a_turn_can_be_purged_while_its_session_goes_on_in_another_clone(user, laptop):
    host = ClaudeCode(laptop)
    host.say("Where is the spare key?", f"We decided this. {SECRET}\nTODO: oil the quokka lock.")
    pull(user, laptop)
    user("forget", user.json("search", "quokka")[0]["id"], "--purge")
    host.say("Paint the hall", "We decided to use green.")
    for one, other in ((laptop, user), (user, laptop)):
        pull(one, other)
        assert one.found("green") and holding(one) == []
        assert all(json.loads(path.read_text()) for path in one.store.glob("workflow-summaries/*"))


def test_a_fact_that_a_conflict_brings_back_is_erased_again(user, laptop):
    name = put(user, "fact")
    pull(laptop, user)
    user("forget", name, "--purge")
    laptop("remember", "Office", "The walrus is fed at noon")
    pull(user, laptop, "-X", "theirs")
    assert "quokka" not in user("context") and holding(user) == [] and user.found("walrus")


@pytest.mark.parametrize("looks_meanwhile", [True, False])
def test_also_one_that_a_rebase_brings_back(user, laptop, looks_meanwhile):
    name = put(user, "fact")
    pull(laptop, user)
    laptop("remember", "Office", "The walrus is fed at noon")
    user("forget", name, "--purge")
    commit(user)
    git(laptop.workspace, "add", "--all")
    git(laptop.workspace, "commit", "-m", "Memory", "--date", "2099-01-01T00:00")
    with pytest.raises(AssertionError, match="CONFLICT"):
        git(laptop.workspace, "pull", "--rebase", user.workspace, "main")
    assert not (looks_meanwhile and laptop.found("quokka"))
    facts = laptop.workspace / "MEMORY.md"
    facts.write_text(re.sub(r"(?m)^[<=>]{7}.*\n", "", facts.read_text()))
    git(laptop.workspace, "add", "--all")
    git(laptop.workspace, "-c", "core.editor=true", "rebase", "--continue")
    assert laptop.found("quokka") == [] and holding(laptop) == [] and laptop.found("walrus")


@pytest.mark.parametrize("day", ["2026-03-01", "2026-03-02"])
def test_what_is_typed_into_a_daily_log_afterwards_is_kept(user, day):
    name = user.json("note", SECRET, now="2026-03-02T09:00")["id"]
    user("note", "Visited the bank", now="2026-03-02T09:30")
    user("forget", name, "--purge", now="2026-03-02T10:00")
    with (user.store / f"{day}.md").open("a") as log:
        log.write(f"\nMira confirmed it. {SECRET}\n")
    assert user.found("quokka") == [f"{day}.md"] and SECRET in (user.store / f"{day}.md").read_text()


@pytest.mark.parametrize(("saved", "stays"), [("10:00:10", False), ("10:00:50", True)])
def test_another_clones_remark_of_the_same_minute_goes_by_its_second(user, laptop, saved, stays):
    name = user.json("note", SECRET, now="2026-03-02T09:00")["id"]
    pull(laptop, user)
    user("forget", name, "--purge", now="2026-03-02T10:00:30")
    laptop("note", f"Confirmed today. {SECRET}", now=f"2026-03-02T{saved}")
    pull(laptop, user)
    assert bool(laptop.found("quokka")) == bool(holding(laptop)) == stays and laptop.found("confirmed")


def test_an_old_note_of_the_users_own_that_arrives_is_hidden_and_named_once(user):
    user("forget", put(user, "note"), "--purge")
    os.utime(user.write("mine.md", f"{SECRET}\n\nThe walrus is fed at noon.\n"), (1e9, 1e9))
    first, second = (user.run("search", "quokka walrus") for _ in range(2))
    assert "remains in mine.md" in first.stderr and "warning" not in second.stderr
    assert "quokka" not in first.stdout and holding(user) == ["memory/mine.md"]


def test_the_purge_of_a_turn_names_the_fact_that_it_saved(user):
    host = ClaudeCode(user)
    host.ask(f"Remember: {SECRET}")
    put(user, "fact")
    host.answer(f"Remember: {SECRET}", "Saved it for good.")
    assert "It remains in ../MEMORY.md" in user("forget", user.json("search", "good")[0]["id"], "--purge")


@KINDS
def test_an_import_of_a_session_that_said_the_same_leaves_it_out(user, kind):
    long_request = "Please read the whole of the handover before you do anything, and keep in mind that it says: "
    past.Codex(user).said(long_request + SECRET, f"Noted. {SECRET}").said("go ahead", "Painted the hall.")
    user("forget", put(user, kind), "--purge")
    assert "left out what was purged, in 1 turn" in user.run("import").stderr
    assert holding(user) == [] and user.found("handover") and user.found("hall")


@pytest.mark.parametrize("lost", [["ledger"], ["ledger", ".local", ".index"]])
def test_a_purged_turn_stays_out_without_the_files_that_git_ignores(user, lost):
    calls = [("Bash", {"command": "make quokka"}, "ok")]
    session = past.ClaudeCode(user).said("Which port?", "p8443.", calls).said("Paint the hall", "Painted.")
    user("import")
    user("forget", user.json("search", "which port")[0]["id"], "--purge")
    for name in lost:
        shutil.rmtree(user.store / name)
    session.said("Order new shelves", "Ordered.")
    user("import")
    assert holding(user) == holding(user, "p8443") == [] and user.found("shelves")


@KINDS
@pytest.mark.parametrize("same", [True, False], ids=["a copy of the store", "another store"])
@pytest.mark.parametrize("purged_there", [False, True])
def test_a_merge_does_not_bring_it_back(user, tmp_path, kind, same, purged_there):
    other = User(user.home, tmp_path / "other")
    name = put(user, kind)
    if same:
        shutil.copytree(user.workspace, other.workspace)
    else:
        other.workspace.mkdir()
        theirs = put(other, kind)
    other("remember", "Office", "The walrus is fed at noon")
    (other if purged_there else user)("forget", theirs if purged_there and not same else name, "--purge")
    assert "erased what was purged" in user.run("merge", other.store).stderr
    assert holding(user) == [] and user.found("walrus")


@pytest.mark.parametrize("comes", ["before", "after"])
@pytest.mark.parametrize("mark", [".sync-conflict-20260302-101500-ABCDEFG", " (conflicted copy 2026-03-02)"])
@KINDS
def test_a_sync_clients_copy_loses_it_too(user, kind, mark, comes):
    put(user, kind, "The walrus is fed at noon by the keeper")
    name = put(user, kind)
    original = (user.store / user.json("show", name)["file"]).resolve()
    copy, data = original.with_name(original.stem + mark + original.suffix), original.read_bytes()
    if comes == "before":
        copy.write_bytes(data)
    user("forget", name, "--purge")
    if comes == "after":
        copy.write_bytes(data)
    assert user.found("quokka") == [] and holding(user) == []
    assert kind in ("entry", "turn") or "walrus" in copy.read_text()


def test_a_copy_that_may_be_the_users_own_is_named(user):
    name = put(user, "fact")
    shutil.copy(user.workspace / "MEMORY.md", user.workspace / "MEMORY 2.md")
    assert "It remains in ../MEMORY 2.md:" in user("forget", name, "--purge") and holding(user) == ["MEMORY 2.md"]


@KINDS
@pytest.mark.parametrize("again", ["note", "fact", "entry", "turn"])
@pytest.mark.parametrize("now", [None, "2026-03-02T10:00"])
def test_what_is_said_or_saved_afterwards_is_kept(user, kind, again, now):
    user.env.update({"MEMORY_NOW": now} if now else {})
    user("forget", put(user, kind), "--purge")
    put(user, again)
    shutil.rmtree(user.store / ".index")
    user("build")
    assert user.found("quokka") and holding(user)


def test_also_in_another_clone_and_by_hand(user, laptop):
    name = put(user, "fact")
    pull(laptop, user)
    user("forget", name, "--purge")
    pull(laptop, user)
    laptop("note", SECRET)
    with (user.workspace / "MEMORY.md").open("a") as facts:
        facts.write(f"- {SECRET}\n")
    for one, other in ((user, laptop), (laptop, user)):
        pull(one, other)
        one("build")
        assert len(one.found("quokka", "--literal")) == 2


@KINDS
def test_nothing_that_git_would_carry_confirms_a_guess(user, kind):
    name = put(user, kind)
    ClaudeCode(user).say("How do I get in?", f"My notes say: {SECRET}")
    logged = re.findall(r'"marks":\["(\w+)"', session_logs(user))
    user("forget", name)
    user("forget", name, "--purge")
    carried = b"".join(snapshot(user.workspace, skip=(".index", ".local", "ledger")).values()).decode()
    guesses = [mark_of(phrase_of(SECRET)).split(".")[2], digest(SECRET), *logged, *[name[:6]] * (kind != "entry")]
    assert [guess for guess in guesses if guess in carried] == []
    assert (user.home / ".agent-memory/secret").read_text().strip() not in carried


@posix_only("file modes")
def test_the_secret_is_the_users_alone(user):
    user("forget", put(user, "note"), "--purge")
    assert (user.home / ".agent-memory/secret").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("name", ["forgotten.sync-conflict-20260302-091500-ABCDEFG", "forgotten (conflicted copy)"])
@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_what_another_machine_forgot_holds_from_a_sync_clients_copy_and_after_it_is_deleted(user, name, flags):
    saved = put(user, "entry")
    before = snapshot(user.store)
    user("forget", saved, *flags)
    copy = shutil.copy(user.store / "forgotten.jsonl", user.store / f"{name}.jsonl")
    user.write("forgotten.jsonl", "")
    for file, data in before.items():
        user.write(file, data)
    assert not user.found("quokka") and not (flags and holding(user))
    copy.unlink()
    assert not user.found("quokka")


def test_an_undo_and_a_purge_reach_a_sync_clients_copy_of_the_records(user):
    saved = put(user, "fact")
    user("forget", saved)
    copy = shutil.copy(user.store / "forgotten.jsonl", user.store / "forgotten (conflicted copy).jsonl")
    user("forget", saved, "--undo")
    assert user.found("quokka") and mark_of(phrase_of(SECRET)) in copy.read_text()
    user.write("replaced (conflicted copy).jsonl", json.dumps({"text": SECRET}) + "\n")
    user("forget", saved, "--purge")
    assert not holding(user) and not holding(user, mark_of(phrase_of(SECRET)))
