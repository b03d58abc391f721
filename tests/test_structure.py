"""Rules on the shape of the source that import-linter cannot state."""

import ast
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from inspect import ismodule
from pathlib import Path

import grimp
import pytest

PACKAGES = ("boundkit", "estimators", "proofs_checks")
ROOT = Path(__file__).parents[1]


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()
    imports["boundkit.errors"].add("boundkit.value")
    with pytest.raises(CycleError):
        TopologicalSorter(imports).prepare()


def test_each_class_name_means_one_thing():
    names = Counter(
        node.name.lstrip("_")
        for package in PACKAGES
        for file in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ClassDef)
    )
    assert len(names) > 100
    assert [name for name, uses in names.items() if uses > 1] == []


def test_no_name_that_a_package_offers_is_a_module():
    """Such a lazy name would work only after something else had loaded it."""
    stubs = [
        stub.parent.relative_to(ROOT) for stub in (ROOT / "boundkit").glob("*/**/__init__.pyi")
    ]
    assert stubs
    for package in (import_module(".".join(path.parts)) for path in stubs):
        assert not [name for name in package.__all__ if ismodule(getattr(package, name))]
