"""The manual's commands run, and what it names exists."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import past
from agent_memory.fronts.command_table import COMMANDS
from agent_memory.store.settings import TABLE
from conftest import HOOK, ROOT, repository
from replay import EDIT, ClaudeCode, todos

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def run_examples(user, page):
    for name in ("memory_hook.sh", "memory-hook"):
        (user.workspace / name).symlink_to(HOOK)
    env = {**user.env, "PATH": f"{user.workspace}:{user.env['PATH']}", "MEMORY_NOW": "2026-03-02"}
    del env["WORKSPACE_ROOT"]
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", text_of(page)))
    done = subprocess.run(["sh", "-ec", script], env=env, cwd=user.workspace, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readmes_commands_print_what_it_shows(user):
    def without_ids(text):
        return re.sub(r"[0-9a-f]{8,12}", "ID", text)

    shown = re.search(r"(?s)```text\n(.*?)```", text_of("README.md"))[1]
    past.Codex(user, repository(user.home / "shop")).said("Why is invoice rounding off for the walrus account?")
    printed = run_examples(user, "README.md")
    assert without_ids(shown) in without_ids(printed) and "off for the walrus account" in printed


@pytest.mark.parametrize(
    ("page", "last_output"),
    [
        ("SKILL.md", "2026-03-02.md:3"),
        ("docs/resuming.md", "finished"),
        ("docs/settings.md", "2000"),
        ("docs/sources.md", "Postgres"),
        ("docs/global.md", "</agent-memory>"),
    ],
)
def test_a_pages_commands_run(user, page, last_output):
    assert last_output in run_examples(user, page).splitlines()[-1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_and_setting_is_documented():
    assert [name for name in COMMANDS if f"`{name}" not in text_of("docs/commands.md")] == []
    assert re.findall(r"(?m)^\| `([a-z]\w+)`", text_of("docs/settings.md")) == list(TABLE)


def test_the_architecture_names_real_files():
    named = re.findall(r"`(\w+/[\w/]+\.py)", text_of("ARCHITECTURE.md"))
    assert (
        named
        and [
            name
            for name in named
            if not (ROOT / ("" if name.startswith("tests") else "scripts/agent_memory") / name).exists()
        ]
        == []
    )


def test_the_skill_is_valid(tmp_path):
    pytest.importorskip("skills_ref")
    (tmp_path / "agent-memory").mkdir()
    shutil.copy(ROOT / "SKILL.md", tmp_path / "agent-memory")
    done = subprocess.run([Path(sys.executable).parent / "agentskills", "validate", tmp_path / "agent-memory"])
    assert done.returncode == 0


def test_the_worked_session_brings_back_the_block_that_is_shown(user):
    page = text_of("docs/resuming.md")
    said = dict(re.findall(r"(?m)^\| (\d \w+) \| (.*?) \|", page))
    host = ClaudeCode(user)
    planned = todos(Move_the_invoices="completed", Wire_refunds="pending", Drop_the_legacy_schema="pending")
    host.say(said["1 You"], said["1 Agent"], [("Read", {"file_path": "db/schema.sql"}, "ok"), EDIT, planned])
    failing = ("Bash", {"command": "make migrate"}, "Error: relation refunds does not exist")
    host.say(said["2 You"], said["2 Agent"], [failing])
    shown = re.search(r"(?s)```text\n(.*?)\n```", page)[1]
    assert re.sub(r"[0-9a-f]{12}", "ID", host.reset()) == re.sub(r"[0-9a-f]{12}", "ID", shown)
