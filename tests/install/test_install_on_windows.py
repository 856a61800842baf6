"""Hook commands that start in each of the shells that hosts use on Windows, from paths with spaces."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agent_memory.errors import Failure
from agent_memory.install.launching import in_any_windows_shell
from conftest import UNDER_WINE, WINDOWS, bare_environment, windows_only

POWERSHELL = shutil.which("pwsh") or (not UNDER_WINE and shutil.which("powershell"))  # Wine's does nothing.
needs_powershell = pytest.mark.skipif(not POWERSHELL, reason="needs PowerShell")
PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Who runs the café rota?"}
# The last is how Cursor hands a payload over.
POWERSHELL_FORMS = ["{}", "@'\n" + json.dumps(PROMPT).replace("{", "{{").replace("}", "}}") + "\n'@ | & {}"]


def run_in(form, command, env):
    """With no form, in the system's own shell."""
    argv = [POWERSHELL, "-NoProfile", "-Command", form.format(command)] if form else command
    return subprocess.run(argv, shell=not form, input=json.dumps(PROMPT).encode(), env=env, capture_output=True)


SHELLS = ["", *(pytest.param(form, marks=needs_powershell) for form in POWERSHELL_FORMS)]
in_each_shell = pytest.mark.parametrize("form", SHELLS, ids=["system", "PowerShell", "piped in PowerShell"])


@in_each_shell
def test_every_shell_reads_the_same_words(scratch_home, form):
    program = scratch_home / "Zoë O'Neil (work) & co" / "python.exe"
    program.parent.mkdir()
    if WINDOWS:
        for name in ("python.exe", *(path.name for path in Path(sys.base_prefix).glob("*.dll"))):
            shutil.copy(Path(sys.base_prefix, name), program.parent)
        (program.parent / "pyvenv.cfg").write_text(f"home = {sys.base_prefix}\n")
    else:
        program.symlink_to(sys.executable)
    code = "import sys; print(sys.argv[1], sys.stdin.read())"
    done = run_in(form, in_any_windows_shell([str(program), "-X", "utf8", "-c", code, str(program)]), None)
    assert done.stdout.decode().strip() == f"{program.as_posix()} {json.dumps(PROMPT)}"


@pytest.mark.parametrize("folder", ["100%", "$work", "a`b"])
def test_a_path_that_a_shell_would_expand_is_refused(folder):
    with pytest.raises(Failure, match="move it to a folder without"):
        in_any_windows_shell([r"C:\Python\python.exe", rf"C:\{folder}\launch.py"])


@pytest.fixture
def installed(user, tmp_path):
    """The prompt hook's command, as a pipx installation leaves it in a home folder whose name needs quotes."""
    folder = tmp_path / "Zoë O'Neil (work) & co"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "python"], check=True)
    user.env.update(bare_environment(folder))
    user("note", "Zoë runs the café rota")
    subprocess.run([folder / "python/Scripts/python.exe", *user.argv("install", "codex")[1:]], env=user.env, check=True)
    hooks = json.loads((folder / ".codex/hooks.json").read_bytes())["hooks"]
    return hooks["UserPromptSubmit"][0]["hooks"][0]["command"]


@windows_only
@in_each_shell
def test_an_installed_hook_starts_and_its_reply_survives_any_code_page(user, installed, form):
    done = run_in(form, installed, user.env)
    assert done.returncode == 0, done.stderr
    assert "Zoë runs" in json.loads(done.stdout.decode("ascii"))["hookSpecificOutput"]["additionalContext"]


@windows_only
def test_a_lost_launcher_gives_no_exit_code_that_blocks_the_prompt(user, installed):
    shutil.rmtree(Path(user.env["HOME"], ".codex/agent-memory-hooks"))
    done = run_in("", installed, user.env)
    assert done.returncode == 1 and b"launch.py" in done.stderr
