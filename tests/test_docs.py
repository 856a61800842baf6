"""The manual's commands print what it shows, and what it names exists."""

import os
import re
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

import past
from agent_memory.cli.commands import FOLDERS
from agent_memory.store.settings import TABLE
from conftest import ROOT, repository
from replay import EDIT, ClaudeCode, todos

PAGES = sorted(page.relative_to(ROOT).as_posix() for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
NOW = "2026-03-02T10:00:00+00:00"
FAILED_MIGRATION = ("Bash", {"command": "make migrate"}, "Error: relation refunds does not exist")
CURED_INSTALL = (
    ("Bash", {"command": "npm install"}, "Error: unable to resolve dependency tree"),
    ("Bash", {"command": "npm install --legacy-peer-deps"}, "added 12 packages"),
)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples_in(page):
    """Each `$ command` of the page's console blocks, with the output shown under it."""
    blocks = "".join(re.findall(r"(?s)```console\n(.*?)```", text_of(page)))
    return re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks)


def without_ids(text):
    return re.sub(r"\b[0-9a-f]{8,12}\b", "ID", text)


class Reader:
    """Follows a page in the project ~/shop, which has two past sessions, with the command linked as the README says."""

    def __init__(self, user, page):
        self.user, self.folder = user, repository(user.home / "shop")
        del user.env["WORKSPACE_ROOT"]
        user.env["MEMORY_NOW"] = NOW
        (self.folder / "src").mkdir()
        (self.folder / "src/pay.py").write_text("CENTS = 100\n")
        past.ClaudeCode(user, self.folder, at="2026-02-23T09:15:00").said(
            "Why do refunds fail on staging?", "The refunds table was missing there, so I added a migration."
        )
        past.ClaudeCode(user, self.folder, at="2026-02-27T14:00:00").said("Send receipts through the mail queue")
        user.env["PATH"] = f"{user.home / '.local/bin'}:{user.env['PATH']}"
        link = re.search(r"`(mkdir -p ~/.local/bin .*?)`", text_of("README.md"))[1]
        subprocess.run(["sh", "-ec", link], env=user.env, cwd=ROOT, check=True)
        if page == "README.md":
            self.work_for_a_fortnight()
        if page in ("docs/search.md", "docs/recall.md"):
            result = "Amounts in src/pay.py are integer cents, because floats drifted.\n\nTODO: backfill March."
            user.save("Fix invoice rounding", result, cwd=self.folder)
        if page == "docs/habits.md":
            self.repeat_habits()
        if page == "docs/recall.md":
            ClaudeCode(user, self.folder).ask("fix invoice rounding")

    def repeat_habits(self, cured=CURED_INSTALL):
        for day, task, request, calls in (
            (24, "Round the invoices", "Can you add tests for this?", []),
            (25, "Upgrade React", "Now add a test for that too", cured),
            (26, "Speed up the export", "please add some tests", cured),
        ):
            past.ClaudeCode(self.user, self.folder, at=f"2026-02-{day}T09:00:00").said(task, calls=calls).said(request)
        self.user("import", cwd=self.folder)

    def work_for_a_fortnight(self):
        """Ends in the middle of a migration. Another project's session is left for the reader to import."""
        past.ClaudeCode(self.user, self.folder, at="2026-02-20T09:00:00").said(
            "Checkout times out under load, find out why",
            "Webhooks held all 5 database connections. I raised the pool to 20.",
        )
        self.repeat_habits(cured=())
        blog = past.ClaudeCode(self.user, repository(self.user.home / "blog"), at="2026-02-16T09:00:00")
        blog.said("Add an Atom feed").said("Shrink the header images", at="2026-02-17T09:00:00")
        ClaudeCode(self.user, self.folder).say(
            "Migrate the billing tables to Postgres",
            "The invoices are moved. We decided to use pgloader, because it keeps the types.",
            [EDIT, todos(Move_the_invoices="completed", Wire_refunds="pending"), FAILED_MIGRATION],
        )

    def run(self, command):
        """What a terminal would show."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        done = subprocess.run(["sh", "-ec", command], env=self.user.env, cwd=self.folder, **streams)
        assert done.returncode == 0, f"{command}\n{done.stdout}"
        written = datetime.fromisoformat(NOW).timestamp()
        for path in self.user.home.rglob("*.md"):  # An undated note is shown with the day of its last change.
            os.utime(path, (written, written))
        return done.stdout.replace(str(self.user.home), "/home/you")


@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page)])
def test_a_pages_commands_print_what_it_shows(user, page):
    """A line of three dots stands for any lines."""
    reader = Reader(user, page)
    for command, shown in examples_in(page):
        printed = without_ids(reader.run(command))
        pattern = "(?s:.*)".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", without_ids(shown))))
        assert re.fullmatch(pattern, printed), f"$ {command}\n{printed}"


def test_the_readme_says_what_happens_with_no_host(user):
    assert "no host was found" in user.fails("install") and '"no host was found"' in text_of("README.md")
    assert "No past sessions" in user("import", "--all-projects")


def test_the_skills_commands_run(user):
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", text_of("SKILL.md")))
    reader = Reader(user, "SKILL.md")
    assert "2026-03-02.md:3" in reader.run(script).splitlines()[-1]
    assert re.findall(r"(?m)^- (.*) \(", reader.run("memory-hook pending")) == ["TODO: warn the accountants."]
    assert reader.run("memory-hook before-task walruses") == ""


def anchors_in(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors_in(target), f"{file}#{anchor}"


def test_every_command_and_setting_is_documented():
    assert [name for name in FOLDERS if f"`{name}" not in text_of("docs/commands.md")] == []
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
    host.say(said["2 You"], said["2 Agent"], [FAILED_MIGRATION])
    shown = re.search(r"(?s)```text\n(.*?)\n```", page)[1]
    log = r"[\d-]{10}/[0-9a-f]{12}"
    assert re.sub(log, "LOG", host.reset()) == re.sub(log, "LOG", shown)
