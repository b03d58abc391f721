"""Delete each condition of the checker in turn, and see that a test fails.

Run `python tests/checker/mutate.py` from the root. A condition is a call of `require` or `need`, a
goal that a rule yields, an `if` that raises or answers False, or one part of any of those or of an
`and` that a function returns.
"""

import ast
import copy
import importlib
import inspect
import re
import sys
from functools import reduce
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).parents[2]
CHECKER = ROOT / "boundkit" / "checker"
NAMES = ["replay", "goals", "points", "translate", "facts"]
NAMES += ["analysis/limits", "analysis/series", "analysis/smoothing"]
FILES = [*sorted(CHECKER.glob("rules/[a-z]*.py")), *(CHECKER / f"{name}.py" for name in NAMES)]
TESTS = ("test_rules.py", "test_conditions.py", "test_integral_rules.py")
TESTS += ("test_extremum_rules.py", "test_sum_rules.py", "test_undefined_operators.py")


def is_requirement(node):
    return isinstance(node, ast.Call) and re.search("require|need", ast.unparse(node.func))


def is_refusal(node):
    last = node.body[-1]
    says_no = isinstance(last, ast.Return) and "False" in ast.unparse(last)
    return isinstance(last, ast.Raise) or says_no


def without(function):
    """(line, condition, change) for each condition. The change deletes it from a copy."""
    nodes = list(ast.walk(function))
    for place, node in enumerate(nodes):
        test = None
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield | ast.YieldFrom):
            yield node, place, "value", ast.YieldFrom(ast.Tuple([], ast.Load()))
        elif isinstance(node, ast.Expr) and is_requirement(node.value):
            yield node, place, "value", ast.Constant(None)
            test = node.value.args[0]
        elif isinstance(node, ast.If) and is_refusal(node):
            yield node.test, place, "test", ast.Constant(False)
            is_several = isinstance(getattr(node.test, "op", None), ast.Or)
            test = node.test if is_several else None
        elif isinstance(node, ast.Return) and isinstance(getattr(node.value, "op", None), ast.And):
            test = node.value
        if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) != isinstance(
            node, ast.If
        ):
            for part in test.values:
                neutral = ast.Constant(isinstance(test.op, ast.And))
                yield (
                    part,
                    nodes.index(test),
                    "values",
                    [neutral if x is part else x for x in test.values],
                )


def mutants():
    """(description, function, its code without one condition)."""
    for path in FILES:
        module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        tops = ast.parse(path.read_text("utf-8")).body
        members = [((c.name,), f) for c in tops if isinstance(c, ast.ClassDef) for f in c.body]
        for owner, tree in [((), f) for f in tops] + members:
            for condition, place, key, new in (
                without(tree) if type(tree) is ast.FunctionDef else ()
            ):
                changed = copy.deepcopy(tree)
                setattr(list(ast.walk(changed))[place], key, new)
                source = ast.fix_missing_locations(ast.Module([changed], []))
                parts = compile(source, str(path), "exec").co_consts
                [code] = [c for c in parts if inspect.iscode(c) and c.co_name == tree.name]
                function = inspect.unwrap(reduce(getattr, (*owner, tree.name), module))
                yield f"{path.name}:{condition.lineno}: {ast.unparse(condition)}", function, code


class Mutation:
    def pytest_runtestloop(self, session):
        items = list(session.items)

        def fails(item):
            return any(report.failed for report in runtestprotocol(item, log=False, nextitem=None))

        if any(map(fails, items)):
            pytest.exit("the tests fail as they are", returncode=2)
        self.count, self.survivors = 0, []
        for description, function, code in mutants():
            original, function.__code__ = function.__code__, code
            killer = next((place for place, item in enumerate(items) if fails(item)), None)
            function.__code__ = original
            self.count += 1
            if killer is None:
                self.survivors.append(description)
            else:  # neighbouring conditions have neighbouring tests
                items = items[max(killer - 5, 0) :] + items[: max(killer - 5, 0)]
        return True


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    run = Mutation()
    paths = [str(Path(__file__).with_name(name)) for name in TESTS]
    if status := pytest.main(["-qq", "--tb=no", "--capture=no", *paths], plugins=[run]):
        sys.exit(status)
    caught = f"{run.count - len(run.survivors)} of {run.count} deletions make a test fail"
    sys.stdout.write("\n".join([*run.survivors, caught, ""]))
    sys.exit(bool(run.survivors))
