"""Real processes under real faults. FAULT_KILLS=200 runs the full count, and `-s` prints the tallies."""

import itertools
import json
import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import WINDOWS, obey_permissions, posix_only, snapshot
from replay import OpenClaw, session_logs

KILLS = int(os.environ.get("FAULT_KILLS", "3"))
KILLED = 1 if WINDOWS else -9  # The exit code after `Popen.kill`.


def turn_end(word):
    messages = [{"role": "user", "content": f"Handle {word}"}, {"role": "assistant", "content": f"TODO: check {word}."}]
    return json.dumps({"hook": "agent_end", "event": {"messages": messages, "success": True}, "ctx": {}})


def make_entry(user, word):
    user.write(f"given/{word}.md", f"---\nid: {word}\nagent_id: main\n---\n# Given\n\nThe text of {word}.\n")
    return word


def saved_text(user):
    return b"".join(data for name, data in snapshot(user.store, skip=(".index", ".local")).items() if "tmp" not in name)


def assert_nothing_torn(user):
    for name, data in snapshot(user.workspace).items():
        if not name.endswith(("-tmp", "last-build")) and (data or "/.local/" not in name):
            records = data.splitlines() if name.endswith(".jsonl") else [data] if name.endswith(".json") else []
            assert all(isinstance(json.loads(record), dict) for record in records), name
            assert data.endswith((b"\n", b"}")), name


def assert_index_agrees(user):
    assert user.json("search", "text", "--top", 999) == user.json(
        "search", "text", "--top", 999, env={"MEMORY_INDEX": 0}
    )


# Each gives a command and its input, and a way to tell afterwards that it took effect.
WRITERS = {
    "after-task": lambda user, word: (["after-task", word, "-"], f"Result {word}", f"Result {word}"),
    "note": lambda user, word: (["note", word], "", f"— {word}\n"),
    "remember": lambda user, word: (["remember", "People", word], "", f"- {word}\n"),
    "checkpoint": lambda user, word: (["checkpoint", "--decision", word], "", f"Decisions:** {word}\n"),
    "dag-link": lambda user, word: (["dag-link", make_entry(user, word), "root"], "", f'"from": "{word}"'),
    "forget": lambda user, word: (["forget", make_entry(user, word)], "", f'"id": "{word}"'),
    "capture": lambda user, word: (["hook", "openclaw"], turn_end(word), f"**User:** Handle {word}\n"),
    "purge": lambda user, word: (["forget", make_entry(user, word), "--purge"], "", f'"id": "{word}"'),
    "build": lambda user, word: (["build"], "", ""),
    "settings": lambda user, word: (["settings", "topN", len(word)], "", ""),
}


@pytest.fixture
def stocked(user):
    user.write("MEMORY.md", "# Memory\n")
    make_entry(user, "root")
    user("checkpoint", "--objective", "Survive")
    return user


def test_twenty_saves_at_once_all_survive(user):
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda number: user("note", f"note-{number}."), range(20)))
    assert len(user.json("search", "--literal", "note-")) == 20


def test_32_writers_beside_readers_and_builds_lose_nothing(stocked):
    kinds = itertools.cycle([kind for kind in WRITERS if kind != "build"])
    jobs = [WRITERS[next(kinds)](stocked, f"w{number:03d}x") for number in range(32)]
    others = [
        (words, "", "") for words in (["build"], ["before-task", "given text"], ["search", "text"], ["context"])
    ] * 2
    with ThreadPoolExecutor(40) as pool:
        results = list(pool.map(lambda job: stocked.run(*job[0], stdin=job[1]), jobs + others))
    text = saved_text(stocked).decode()
    for (words, _, proof), done in zip(jobs + others, results):
        assert done.returncode == 0, (words, done.stderr)
        late = words[0] == "hook" and done.stderr  # A hook gives up on the lock in time, and says so.
        assert proof in text or late, words
    assert_nothing_torn(stocked)
    assert_index_agrees(stocked)


@pytest.mark.parametrize("kind", WRITERS)
def test_kill_9_at_any_moment_loses_no_acknowledged_write(stocked, kind):
    chance, proofs, killed = random.Random(kind), [], 0

    def run(number, seconds):
        words, stdin, proof = WRITERS[kind](stocked, f"k{number:04d}x")
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started, process = time.monotonic(), subprocess.Popen(stocked.argv(*words), env=stocked.env, **pipes)
        try:
            process.communicate(stdin.encode(), timeout=seconds)
        except subprocess.TimeoutExpired:
            process.kill()
        errors = process.communicate()[1]
        assert process.returncode in (0, KILLED) and not errors, errors
        proofs.extend([proof] * (process.returncode == 0))
        return time.monotonic() - started, process.returncode != 0

    numbers = itertools.count()
    while killed < KILLS:
        duration, _ = run(next(numbers), 60)  # A whole run: nothing that a kill left may stand in its way.
        killed += run(next(numbers), duration * chance.uniform(0.4, 1.0))[1]
        assert_nothing_torn(stocked)
    run(next(numbers), 60)
    text = saved_text(stocked).decode()
    assert [proof for proof in proofs if proof not in text] == []
    assert_index_agrees(stocked)
    print(f"{kind}: {killed} kills, {len(proofs)} acknowledged runs, none lost")


def fill_the_disk():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))


@posix_only("file modes and size limits")
@pytest.mark.parametrize("fault", ["full", "read-only"])
@pytest.mark.parametrize("kind", ["after-task", "note", "remember", "checkpoint", "dag-link", "forget", "purge"])
def test_a_full_or_read_only_disk_gets_one_line_and_changes_nothing(stocked, kind, fault):
    words, stdin, _ = WRITERS[kind](stocked, "a" * 30)
    stocked("build")
    before = snapshot(stocked.workspace)
    for path in (stocked.store, *stocked.store.rglob("*")) if fault == "read-only" else ():
        path.chmod(0o500 if path.is_dir() else 0o400)
    line = stocked.fails(*words, stdin=stdin, preexec_fn=fill_the_disk if fault == "full" else obey_permissions)
    assert ("use the memory_* tools" in line) == (fault == "read-only")  # As in an agent's sandbox.
    assert ("disk space" if fault == "full" else "permissions") in line and snapshot(stocked.workspace) == before


def test_a_clock_that_jumps_back_loses_and_reorders_nothing(user):
    host = OpenClaw(user)
    for now, word in (("2026-03-05T12:00", "quokka"), ("2026-03-02T09:00", "walrus")):
        saved = user.save(f"Count each {word}", now=now)
        host.say(f"Different task: feed the {word}", now=now)
        user("checkpoint", "--objective", word, "--session", word, now=now)
    user("forget", saved["id"], now="2026-03-02")
    user("forget", saved["id"], "--undo", now="2026-01-01")
    assert user.json("state", now="2026-03-02")["objective"] == "walrus"
    assert saved["file"] in user.found("walrus", now="2026-01-01") and user.found("quokka", now="2026-01-01")
    assert session_logs(user).count("**User:**") == 2


STOP = {"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Done."}
BAD_INPUT = {
    "empty": "",
    "bad JSON": "{",
    "not an object": "[1]",
    "binary": b"\xff\x00\xfe",
    "too deep": "[" * 100_000,
    "too large": b" " * (64 * 2**20 + 1),
    "unknown event": '{"hook_event_name": "Teleport", "session_id": "s"}',
    "missing transcript": json.dumps({**STOP, "transcript_path": "/nowhere.jsonl"}),
}


def next_start(user):
    reply = user.hook("claude-code", {"hook_event_name": "SessionStart", "session_id": "next", "source": "startup"})
    return json.dumps(reply)


@pytest.mark.parametrize("kind", BAD_INPUT)
def test_bad_input_to_a_hook_exits_0_and_is_reported_once_at_the_next_start(user, kind):
    done = user.run("hook", "claude-code", stdin=BAD_INPUT[kind])
    assert (done.returncode, done.stdout) == (0, "{}\n") and "unexpected" not in done.stderr
    assert "1 fault" in next_start(user) and "fault" not in next_start(user)


def test_a_half_written_transcript_line_is_read_once_it_is_whole(user):
    line = json.dumps({"type": "user", "message": {"content": "Count the quokkas"}}) + "\n"
    transcript = user.home / "transcript.jsonl"
    payload = {**STOP, "transcript_path": str(transcript)}
    transcript.write_text(line[:30])
    assert "half-written" in user.run("hook", "claude-code", stdin=json.dumps(payload)).stderr
    transcript.write_text(line)
    user.hook("claude-code", payload)
    assert "Count the quokkas" in session_logs(user)


@posix_only("file modes")
def test_compaction_is_never_blocked_and_failed_saves_are_reported(user):
    user("note", "A store")
    modes = {path: path.stat().st_mode for path in (user.store, *user.store.rglob("*"))}
    for path in modes:
        path.chmod(0o500 if path.is_dir() else 0o400)
    for payload in ({**STOP, "hook_event_name": "PreCompact"}, STOP, STOP):
        done = user.run("hook", "codex", stdin=json.dumps(payload), preexec_fn=obey_permissions)
        assert (done.returncode, done.stdout) == (0, "{}\n")
    for path, mode in modes.items():
        path.chmod(mode)
    assert "3 fault" in next_start(user) and "3 hook fault" in user.run("doctor").stdout


def test_a_hook_whose_input_never_ends_gives_up(user):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(user.argv("hook", "codex"), env=user.env, **pipes) as process:
        assert process.wait(timeout=60) == 0 and b"ran out of time" in process.stderr.read()
        assert process.stdout.read() == b"{}\n" and "1 fault" in next_start(user)


@posix_only("sh")
def test_a_hook_without_python_exits_0_and_leaves_a_fault(user):
    assert user.run("hook", "codex", env={"MEMORY_PYTHON": "/nowhere"}).returncode == 0
    assert "Python was not found" in next_start(user)
