"""What `pip install` gives, from a wheel and from a git URL. pip fetches the build backend from its index."""

import os
import shutil
import subprocess
import sys

import pytest

from conftest import ROOT, git, posix_only, snapshot

PIP_ENV = dict(os.environ)  # Taken before HOME is replaced, so that pip finds its index settings.
SCRIPTS = sorted(path.name for path in (ROOT / "scripts").iterdir() if path.suffix in (".py", ".sh"))


def succeed(*argv, **options):
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_source(folder):
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "dist"))
    return folder


def wheel(source):
    succeed(sys.executable, "-m", "pip", "wheel", "--wheel-dir", source / "dist", source, env=PIP_ENV)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
        succeed("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *words, cwd=source)
    return f"git+{source.as_uri()}"


@posix_only("sh")
@pytest.mark.parametrize("package", [wheel, git_url])
def test_pip_installs_the_command_the_scripts_and_all_that_install_needs(user, tmp_path, package):
    source, venv = copy_source(tmp_path / "source"), tmp_path / "venv"
    succeed(sys.executable, "-m", "venv", "--without-pip", venv)
    succeed(sys.executable, "-m", "pip", "--python", venv, "install", package(source), env=PIP_ENV)
    shutil.rmtree(source)
    env = {"HOME": str(user.home), "PATH": f"{venv}/bin:{os.defpath}", "WORKSPACE_ROOT": str(user.workspace)}

    def run(*argv):
        return succeed(*argv, env=env, cwd=user.workspace)

    run("memory-hook", "note", "The heron key is blue")
    assert "heron" in run("bm25_search.py", "--search", "heron")
    for script in SCRIPTS:
        assert "Usage" in run(script, "--help")
    run("post-install.sh", "claude-code")
    run("memory-hook", "install", "openclaw")
    report = run("memory-hook", "doctor")
    assert "[OK] claude-code" in report and "[OK] openclaw" in report
    skill = user.home / ".claude/skills/agent-memory"
    assert (skill / "docs/hosts.md").exists() and (user.home / ".openclaw/agent-memory-hooks/index.js").exists()
    assert (skill / "README.md").exists() and (skill / "ARCHITECTURE.md").exists()
    assert "heron" in run(skill / "memory_hook.sh", "search", "heron")


@posix_only("sh")
def test_a_clone_that_converts_line_ends_has_the_same_bytes_and_runs(user, tmp_path):
    made = shutil.ignore_patterns(".git", ".venv*", ".*_cache", ".hypothesis", "__pycache__", "dist")
    origin, clone = shutil.copytree(ROOT, tmp_path / "origin", ignore=made), tmp_path / "clone"
    for words in (["init"], ["add", "--force", "."], ["commit", "-m", "All"]):
        git(origin, *words)
    git(tmp_path, "clone", "--config", "core.autocrlf=true", origin, clone)
    original, cloned = (snapshot(folder, skip=(".git",)) for folder in (origin, clone))
    assert [name for name in original if cloned.get(name) != original[name]] == []
    assert "Saved" in succeed(clone / "memory_hook.sh", "note", "The heron key is blue", env=user.env)


def test_the_cached_bytecode_follows_the_source_and_survives_damage(user, tmp_path):
    copy = shutil.copytree(ROOT / "scripts", tmp_path / "scripts", ignore=shutil.ignore_patterns("__pycache__"))
    command = [sys.executable, "-I", "-S", copy / "agent_memory/__main__.py", "before-task", "quokka"]
    user.write("note.md", "The quokka is fed at noon.")

    def block():
        return subprocess.run(command, env=user.env, capture_output=True, text=True, check=True).stdout

    assert "Saved notes" in block() and "Saved notes" in block()
    source = copy / "agent_memory/recall/block.py"
    source.write_text(source.read_text(encoding="utf-8").replace("Saved notes", "Stored notes"), encoding="utf-8")
    assert "Stored notes" in block()
    [cache] = copy.glob("agent_memory/__pycache__/all.*")
    cache.write_bytes(cache.read_bytes()[:50_000])
    assert "Stored notes" in block() and cache.stat().st_size > 50_000
    cache.write_bytes(cache.read_bytes()[:100])
    assert "Stored notes" in block() and "Stored notes" in block()
