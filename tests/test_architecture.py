"""Imports point down only, and only to the standard library."""

import ast
import sys

import pytest

from conftest import ROOT

LAYERS = ["store", "search", "operations", "fronts"]
PACKAGE = ROOT / "scripts/agent_memory"


def imports(path):
    package = path.relative_to(ROOT / "scripts").parent.parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            yield from ([*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_a_layer_imports_nothing_above_it(layer):
    used = {name[1] for path in (PACKAGE / layer).rglob("*.py") for name in imports(path) if name[0] == PACKAGE.name}
    assert used == set(LAYERS[: LAYERS.index(layer) + 1])


@pytest.mark.skipif(sys.version_info < (3, 10), reason="older Pythons do not list their standard library")
def test_the_source_imports_only_the_standard_library():
    used = {name[0] for path in (ROOT / "scripts").rglob("*.py") for name in imports(path)}
    assert used - sys.stdlib_module_names == {PACKAGE.name}
    assert not used & {"socket", "http", "urllib", "ssl"}
