"""Which Python memory_hook.sh starts where Windows has put the Microsoft Store's stubs on PATH."""

import shlex
import sys

import pytest

from conftest import posix_only

pytestmark = posix_only("sh")
APPS = "Jo Doe/AppData/Local/Microsoft/WindowsApps"
STUB = "echo 'Python was not found; run without arguments to install from the Microsoft Store' >&2; exit 49"
REAL = f'exec {shlex.quote(sys.executable)} "$@"'


def run_with(user, tmp_path, programs, *words):
    """The result, and each of the programs that was started."""
    log = tmp_path / "started"
    log.touch()
    for name, body in programs.items():
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\necho '{name}' >>'{log}'\n{body}\n")
        path.chmod(0o700)
    folders = dict.fromkeys(str((tmp_path / name).parent) for name in programs)
    done = user.run(*words, env={"MEMORY_PYTHON": None, "PATH": ":".join(folders)})
    return done, log.read_text().splitlines()


@pytest.mark.parametrize("folder", [APPS, "bin"])
@pytest.mark.parametrize("real", ["Python312/python", "Windows/py"])
def test_a_stub_is_passed_over_in_silence(user, tmp_path, folder, real):
    done, started = run_with(user, tmp_path, {f"{folder}/python3": STUB, real: REAL}, "version")
    assert done.stdout.startswith("agent-memory ") and done.stderr == "" and started[-1] == real


def test_a_python_from_the_store_is_used(user, tmp_path):
    done, started = run_with(user, tmp_path, {f"{APPS}/python3": REAL, "Python27/python": "exit 1"}, "version")
    assert done.stdout.startswith("agent-memory ") and set(started) == {f"{APPS}/python3"}


def test_a_version_managers_shim_is_started_once(user, tmp_path):
    done, started = run_with(user, tmp_path, {"shims/python3": REAL}, "version")
    assert done.stdout.startswith("agent-memory ") and started == ["shims/python3"]


@pytest.mark.parametrize(("words", "code"), [(["version"], 1), (["hook", "codex"], 0)])
def test_the_stubs_alone_are_no_python(user, tmp_path, words, code):
    done, _ = run_with(user, tmp_path, {f"{APPS}/python3": STUB, f"{APPS}/python": STUB}, *words)
    assert done.returncode == code and "set MEMORY_PYTHON" in done.stderr
