"""Imports close no circle, and reach only the standard library."""

import ast
import json
import re
import subprocess
import sys

import pytest

from agent_memory.value import replace, value
from conftest import MAIN, ROOT

PACKAGE = ROOT / "scripts/agent_memory"


def module_name(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return parts[:-1] if parts[-1] == "__init__" else parts


MODULES = {module_name(path): path for path in PACKAGE.rglob("*.py") if path.name != "__main__.py"}


def imports(path):
    """Every imported name in full, also of imports inside functions."""
    package = path.relative_to(ROOT / "scripts").parent.parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            yield from ((*base, *filter(None, (node.module or "").split(".")), alias.name) for alias in node.names)


def modules_used_by(module):
    ours = (name for name in imports(MODULES[module]) if name[0] == PACKAGE.name)
    return {name if name in MODULES else name[:-1] for name in ours} - {(PACKAGE.name,)}


def test_no_imports_form_a_circle():
    waiting = {module: modules_used_by(module) for module in MODULES}
    while leaves := [module for module, used in waiting.items() if not used & waiting.keys()]:
        for module in leaves:
            del waiting[module]
    assert sorted(waiting) == []


def test_nothing_that_shows_notes_reads_a_file_past_the_one_reader():
    """Those that are listed read bookkeeping, seals or identity files, or are about to write."""
    showing = ("search", "recall", "briefing", "summaries", "viewer", "links")
    reading = {
        "/".join(module[1:])
        for module, path in MODULES.items()
        if module[1:]
        and module[1] in showing
        and re.search(r"files\.read_|as_stored", path.read_text(encoding="utf-8"))
    }
    assert reading == {
        "briefing/edits", "briefing/mirror", "links/export", "recall/startup", "search/visibility", "summaries/periods",
    }  # fmt: skip


def test_the_tests_mirror_the_folders():
    tested = {path.parent.name for path in ROOT.glob("tests/*/test_*.py")}
    assert tested == {module[1] for module in MODULES if module[2:]}


@pytest.mark.skipif(sys.version_info < (3, 10), reason="older Pythons do not list their standard library")
def test_the_source_imports_only_the_standard_library():
    used = {name[0] for path in (ROOT / "scripts").rglob("*.py") for name in imports(path)}
    assert used - sys.stdlib_module_names == {PACKAGE.name}
    assert not used & {"socket", "http", "urllib", "ssl"}


def test_a_prompt_loads_none_of_the_costly_library_modules(user):
    user.save("Feed the quokka", "The quokka rota is pinned in the wombat shed.")
    question = "Where in the wombat shed is the quokka rota?"
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(user.workspace), "prompt": question}
    for words in (["before-task", question], ["hook", "claude-code", "--unless-installed"]):
        argv = [sys.executable, "-I", "-S", "-X", "importtime", MAIN, *words]
        done = subprocess.run(argv, input=json.dumps(event), env=user.env, capture_output=True, text=True)
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "pinned" in done.stdout and "sqlite3" in loaded
        assert not loaded & {"argparse", "subprocess", "typing", "dataclasses", "hashlib", "pathlib", "shutil"}


@value
class Point:
    x: int
    y: int = 0


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: Point(1, z=2), "has no field z"),
        (lambda: replace(Point(1), z=2), "has no field z"),
        (lambda: Point(y=1), "needs x"),
        (lambda: Point(1, 2, 3), "one value for each"),
        (lambda: Point(1, x=2), "one value for each"),
    ],
)
def test_a_value_refuses_unknown_missing_and_extra_fields(make, complaint):
    with pytest.raises(TypeError, match=complaint):
        make()
