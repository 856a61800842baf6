"""Starting git."""

import os
import shutil

import pytest

from agent_memory.errors import Failure
from agent_memory.store import git
from conftest import windows_only


@windows_only
def test_a_program_called_git_in_the_project_is_not_started(roamer, monkeypatch):
    shutil.copy(os.path.join(os.environ["SYSTEMROOT"], "system32", "hostname.exe"), roamer.workspace / "git.exe")
    monkeypatch.chdir(roamer.workspace)
    monkeypatch.setenv("PATH", str(roamer.home))
    monkeypatch.delenv("NODEFAULTCURRENTDIRECTORYINEXEPATH", raising=False)
    with pytest.raises(Failure, match="WinError 2"):  # No such program.
        git.ask(str(roamer.workspace), "version", seconds=60)
