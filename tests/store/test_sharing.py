"""Files that another process has open. Windows will not replace or remove those."""

import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from agent_memory.store import files
from conftest import ROOT, snapshot, windows_only

APPENDS = """
import sys
sys.path.insert(0, sys.argv[1])
from agent_memory.store import files
print(flush=True)
sys.stdin.read()
for number in range(300):
    files.append(sys.argv[2], f"{sys.argv[3]} {number}\\n".encode())
"""


@contextmanager
def until_it_waits(monkeypatch, close):
    """The holder lets go at the first pause, so the first try is sure to meet it."""
    with monkeypatch.context() as patch:
        patch.setattr(time, "sleep", lambda _: close())
        yield


@pytest.mark.parametrize(
    ("change", "left"),
    [
        (lambda folder: files.write(str(folder / "a"), "new"), {"a": b"new", "b": b"other"}),
        (lambda folder: files.remove(str(folder / "a")), {"b": b"other"}),
        (lambda folder: files.move(str(folder / "a"), str(folder / "c")), {"b": b"other", "c": b"old"}),
        (lambda folder: files.move(str(folder / "b"), str(folder / "a")), {"a": b"other"}),
    ],
    ids=["write", "remove", "move away", "move over"],
)
def test_a_change_waits_for_a_reader(user, monkeypatch, change, left):
    user.write("b", "other")
    with user.write("a", "old").open() as reader, until_it_waits(monkeypatch, reader.close):
        change(user.store)
    assert snapshot(user.store) == left


@windows_only
def test_a_read_waits_for_one_who_shares_nothing(user, monkeypatch):
    import _winapi

    path = str(user.write("a", "old"))
    handle = _winapi.CreateFile(path, _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    with until_it_waits(monkeypatch, lambda: _winapi.CloseHandle(handle)):
        assert files.read_text(path) == "old"


def test_a_save_that_meets_a_reader_is_made_once_that_has_finished(user):
    user("remember", "People", "Ana keeps the keys")
    curated = user.workspace / "MEMORY.md"
    with curated.open():
        saving = subprocess.Popen(user.argv("remember", "People", "Bo feeds the quokka"), env=user.env)
        while saving.poll() is None and not any(user.workspace.glob(f".*{files.TEMPORARY}")):
            time.sleep(0.01)
        time.sleep(0.2)  # From its draft to its first try.
    assert saving.wait() == 0 and "- Ana keeps the keys\n- Bo feeds the quokka\n" in curated.read_text()


@windows_only
@pytest.mark.parametrize("fault", ["open", "read-only"])
def test_a_file_that_stays_out_of_reach_gets_one_line_and_changes_nothing(user, fault):
    user("remember", "People", "Ana keeps the keys")
    curated, before = user.workspace / "MEMORY.md", snapshot(user.workspace)
    curated.chmod(0o400 if fault == "read-only" else 0o600)
    with curated.open():
        line = user.fails("remember", "People", "Bo feeds the quokka")
    assert str(curated) in line and ("another program has it open" if fault == "open" else "permissions") in line
    assert snapshot(user.workspace) == before


def test_appends_from_several_processes_all_survive(user):
    log, pipes = user.workspace / "log", dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    argv = [sys.executable, "-c", APPENDS, ROOT / "scripts", log]
    writers = [subprocess.Popen([*argv, name], **pipes) for name in "abcd"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()  # They start together.
    assert [writer.wait() for writer in writers] == [0] * 4
    expected = [f"{name} {number}\n".encode() for name in "abcd" for number in range(300)]
    assert sorted(log.read_bytes().splitlines(keepends=True)) == sorted(expected)
