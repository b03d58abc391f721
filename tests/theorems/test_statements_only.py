"""`boundkit.theorems` holds statements, with nothing between a reader and the formulas."""

import ast
import importlib
import importlib.util
from pathlib import Path

import pytest
import sympy

import boundkit as bk
from boundkit import theorems

ROOT = Path(theorems.__file__).parent
MODULES = {
    ".".join(("boundkit.theorems", *path.relative_to(ROOT).with_suffix("").parts)): path
    for path in sorted(ROOT.rglob("*.py"))
}
ALLOWED = (
    "sympy",
    "boundkit.symbolic",
    "boundkit.statements",
    "boundkit.sources",
    "boundkit.theorems",
)
STANDARD = ("dataclasses", "functools", "math")
# `exact_variance_shift` states one theorem for each even p, and refuses any other p.
FOR_ITS_ARGUMENT = {"boundkit.theorems.location.score": {"count", "InputError"}}
FORMULAS = ("str", "Symbol", "Theorem", "RateTheorem")
MOST_STATEMENTS = 5


def intruders(source, module):
    """The imports, classes, loops and functions that do more than build a formula."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names=names):
                yield from (x.name for x in names if not x.name.startswith(ALLOWED + STANDARD))
            case ast.ImportFrom(names=names):
                relative = "." * node.level + (node.module or "")
                name = importlib.util.resolve_name(relative, module.rpartition(".")[0])
                excused = {x.name for x in names} <= FOR_ITS_ARGUMENT.get(module, set())
                if not (name.startswith(ALLOWED + STANDARD) or excused):
                    yield name
            case ast.FunctionDef(returns=ast.Name(id=kind), body=body) if kind in FORMULAS:
                if len(body) > MOST_STATEMENTS:
                    yield node.name
            case ast.FunctionDef() | ast.ClassDef():
                yield node.name
            case ast.While() | ast.For() | ast.Lambda():
                yield type(node).__name__


@pytest.mark.parametrize("module", MODULES)
def test_a_module_holds_statements_and_nothing_else(module):
    source = MODULES[module].read_text("utf-8")
    assert list(intruders(source, module)) == []
    if not module.endswith("__init__"):
        assigned = (x.targets[0].id for x in ast.parse(source).body if is_definition(x))
        values = (getattr(importlib.import_module(module), name) for name in assigned)
        assert any(isinstance(x, bk.Theorem | sympy.Symbol) for x in values)


def is_definition(node):
    return isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("import numpy", "numpy"),
        ("from ...laws.base import Law", "boundkit.laws.base"),
        ("from ...errors import InputError", "boundkit.errors"),
        ("class Result: pass", "Result"),
        ("def radius(n) -> float: return 1 / n", "radius"),
        ("def solve() -> str:\n    while True: pass", "While"),
    ],
)
def test_a_solver_is_noticed(source, found):
    assert list(intruders(source, "boundkit.theorems.mean.example")) == [found]


def test_no_theorem_hides_another_of_its_name():
    modules = map(importlib.import_module, MODULES)
    stated = {id(x): x for m in modules for x in vars(m).values() if isinstance(x, bk.Theorem)}
    names = [each.name for each in stated.values()]
    assert len(names) > 60
    assert [name for name in names if names.count(name) > 1] == []
