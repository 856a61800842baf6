"""Every test gets a scratch HOME and workspace, and runs the product as real processes."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from warm_start import Starter

pytest_plugins = ["browsing"]

ROOT = Path(__file__).resolve().parents[1]
HOOK = ROOT / "memory_hook.sh"
MAIN = ROOT / "scripts" / "agent_memory" / "__main__.py"
FIXTURES = ROOT / "tests" / "fixtures"
WINDOWS = sys.platform == "win32"
UNDER_WINE = WINDOWS and hasattr(ctypes.cdll.ntdll, "wine_get_version")
STARTER = Starter(MAIN)
HAS_GIT = bool(shutil.which("git"))

if UNDER_WINE:
    from windows import wine

    wine.work_around_faults()

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, because some tests wait for a deadline or for a browser's next frame."""
    return (yield) + ("PYTEST_XDIST_AUTO_NUM_WORKERS" not in os.environ)


def posix_only(needs):
    """Marks a test, or one of its parameters, that cannot hold on Windows."""
    return pytest.mark.skipif(WINDOWS, reason=f"needs {needs}")


windows_only = pytest.mark.skipif(not WINDOWS, reason="needs Windows")


def bare_environment(home):
    """The least that a process needs."""
    if not WINDOWS:
        return {"HOME": str(home), "PATH": os.defpath}
    # Python finds its libraries through PATH. Wine reads its own variables in each new process.
    system = ("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "PATH", "TEMP", "TMP")
    kept = {name: text for name, text in os.environ.items() if name in system or name.startswith("WINE")}
    folders = {"APPDATA": home / "AppData" / "Roaming", "LOCALAPPDATA": home / "AppData" / "Local"}
    return {**kept, **{name: str(path) for name, path in {"HOME": home, "USERPROFILE": home, **folders}.items()}}


def _obey_permissions():
    """For `preexec_fn`: root gives up its right to ignore file modes, so read-only means read-only."""
    if os.geteuid() == 0:
        for capability in (1, 2):  # DAC_OVERRIDE and DAC_READ_SEARCH, dropped by PR_CAPBSET_DROP.
            ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)


obey_permissions = None if WINDOWS else _obey_permissions


def snapshot(folder, skip=(".index",)):
    """Every file's bytes, by relative path."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and not set(skip) & set(path.parts))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _shapes_the_start(env):
    """Whether the command must go through memory_hook.sh and a new Python."""
    of_python = any(name.startswith(("PYTHON", "LC_", "LANG")) for name in env)
    return of_python or env.get("MEMORY_PYTHON") != sys.executable or "COLD_START" in {**os.environ, **env}


class User:
    """Runs commands in one workspace. Calling it returns stdout and asserts exit 0."""

    def __init__(self, home, workspace):
        self.home, self.workspace, self.store = home, workspace, workspace / "memory"
        self.env = {
            **bare_environment(home),
            "TZ": "UTC",
            "MEMORY_PYTHON": sys.executable,
            "WORKSPACE_ROOT": str(workspace),
        }

    def argv(self, *words):
        script = ROOT / "scripts" / str(words[0]) if words else ROOT
        if script.suffix == ".sh" and WINDOWS:
            pytest.skip("needs sh")
        if script.suffix in (".py", ".sh"):
            return [sys.executable if script.suffix == ".py" else "/bin/sh", str(script), *map(str, words[1:])]
        start = [sys.executable, "-I", "-S", "-X", "utf8", str(MAIN)] if WINDOWS else [str(HOOK)]
        return [*start, *map(str, words)]

    def run(self, *words, stdin="", now=None, env=None, cwd=None, **options):
        """The first word is a command, or the name of a script. An `env` value of None unsets the variable."""
        merged = {**self.env, "MEMORY_NOW": now or self.env.get("MEMORY_NOW"), **(env or {})}
        if WINDOWS:
            merged["USERPROFILE"] = merged["HOME"]  # Which is where Python finds the home folder there.
        argv, data = self.argv(*words), stdin.encode() if isinstance(stdin, str) else stdin
        env, cwd = {name: str(text) for name, text in merged.items() if text is not None}, cwd or self.workspace
        if argv[0] == str(HOOK) and not (options or _shapes_the_start(env)) and STARTER.free.acquire(blocking=False):
            try:
                done = STARTER.run(argv[1:], data, env, cwd, timeout=120)
            finally:
                STARTER.free.release()
        else:
            done = subprocess.run(argv, input=data, env=env, cwd=cwd, capture_output=True, timeout=120, **options)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    def __call__(self, *words, **options):
        done = self.run(*words, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *words, **options):
        return json.loads(self(words[0], "--json", *words[1:], **options))

    def fails(self, *words, code=1, **options):
        """Asserts one line with a cause and a remedy, and returns it."""
        done = self.run(*words, **options)
        assert (done.returncode, done.stdout) == (code, ""), done.stderr
        assert done.stderr.count("\n") == 1 and "; " in done.stderr and "unexpected" not in done.stderr, done.stderr
        return done.stderr

    def save(self, task, result="", *flags, **options):
        return self.json("after-task", task, "-", *flags, stdin=result, **options)

    def found(self, query, *flags, **options):
        return [hit["file"] for hit in self.json("search", *flags, "--", query, **options)]

    def summary_lines(self, period):
        """Without their sources."""
        return [re.sub(r" \(\S+:\d+\)$", "", line) for line in self("summary", period).split("\n") if line]

    def write(self, file, content):
        """A file in the store."""
        path = self.store / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    @contextmanager
    def busy(self, name=""):
        """Holds the store's lock, or that of a log or "mirror", as a writer would. Only this knows where they are."""
        with open(self.store / ".local" / (f"locks/{name[:3]}" if name else "lock"), "ab", buffering=0) as file:
            if WINDOWS:
                import msvcrt

                file.seek(2**30)
                msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def hook(self, host, payload, **options):
        """The parsed reply. Asserts that the hook met no fault."""
        done = self.run("hook", host, stdin=json.dumps(payload), **options)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    of_hosts = ("OPENCLAW_", "CLAUDE_", "CODEX_", "GEMINI_", "OPENCODE_", "COPILOT_", "QWEN_", "CURSOR_", "XDG_")
    for name in list(os.environ):
        if name.startswith(("MEMORY_", *of_hosts)) or name in ("WORKSPACE_ROOT", "AGENT_ID"):
            monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    if WINDOWS:
        monkeypatch.setenv("USERPROFILE", str(home))
    return home


@pytest.fixture
def user(scratch_home, tmp_path):
    workspace = tmp_path / "work space"
    workspace.mkdir()
    return User(scratch_home, workspace)


@pytest.fixture
def roamer(user):
    """A user who names no workspace, in a repository."""
    del user.env["WORKSPACE_ROOT"]
    repository(user.workspace)
    return user


def store_of(user, folder, *flags, **options):
    return Path(user.json("build", "--status", *flags, cwd=folder, **options)["store"])


def git(folder, *words):
    if WINDOWS and not HAS_GIT:
        pytest.skip("needs git")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"]
    done = subprocess.run(["git", *identity, *map(str, words)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    if HAS_GIT:
        git(folder, "init")
        git(
            folder, "commit", "--allow-empty", "-m", f"Start {uuid.uuid4().hex}"
        )  # So that no two have one first commit.
    else:  # The product reads git's files itself, and these are enough for it.
        (folder / ".git/refs/heads").mkdir(parents=True)
        for name, text in {"HEAD": "ref: refs/heads/main", "refs/heads/main": "1" * 40, "description": ""}.items():
            (folder / ".git" / name).write_bytes(f"{text}\n".encode())
    return folder


def wait_until(is_done):
    """For what a process does that nobody waits for."""
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)


def holders(folder, word):
    """Files whose name or bytes hold the word, the index included.

    Give it a letter beyond f: digits alone turn up by chance in ids and hashes.
    """
    return [name for name, data in snapshot(folder, skip=()).items() if word.encode() in data.lower() or word in name]


RELEASES = {"first": "976c22d", "second": "1a599445e89d86c7e53f45b963e4939d811a1fd5"}  # Both wrote format 1.


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """Gives the same user, running a released commit."""
    folder = tmp_path_factory.mktemp("released")

    def as_released(user, release="second"):
        if not (folder / release).exists():
            archive = folder / f"{release}.tar"
            if subprocess.run(["git", "archive", "-o", archive, RELEASES[release], "scripts"], cwd=ROOT).returncode:
                pytest.skip("needs the project's history")
            with tarfile.open(archive) as opened:
                opened.extractall(folder / release, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
        earlier = User(user.home, user.workspace)
        main = folder / release / "scripts/agent_memory/__main__.py"
        earlier.env, earlier.argv = user.env, lambda *words: [sys.executable, main, *map(str, words)]
        return earlier

    return as_released
