"""The rules of the layout that import-linter does not check."""

import ast
from collections import Counter

from conftest import ROOT

PACKAGE = ROOT / "spacy_adacomp"


def test_no_class_name_is_defined_twice():
    modules = (ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py"))
    nodes = (node for module in modules for node in ast.walk(module))
    counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert "AdaComp" in counts
    assert not [name for name, count in counts.items() if count > 1]


def test_the_tests_have_the_packages_folders():
    folders = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    tested = {path.parent.name for path in (ROOT / "tests").glob("*/test_*.py")}
    assert tested == folders | {"scripts"}
