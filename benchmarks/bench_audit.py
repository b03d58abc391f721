"""The audit."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import boundkit as bk
import proofs_checks
from proofs_checks import Family, constant, counterexample, evaluation, identity, search

from .harness import Case, Command, Finding

EXAMPLES = Path(__file__).parents[1] / "docs/examples/draft"
WHOLE_AUDIT_SECONDS = 45

_FOLDER = tempfile.TemporaryDirectory()


def _formulas(count: int) -> list[str]:
    return [f"log(1 + {k}*x) <= {k}*x" for k in range(1, count + 1)]


def _draft(count: int) -> Path:
    path = Path(_FOLDER.name) / f"draft{count}.toml"
    tables = (f'[[claim]]\nformula = "{x}"\nwhere = "x >= 0"\n' for x in _formulas(count))
    path.write_text("".join(tables))
    return path


def _search(draws: int) -> object:
    squares = Family(lambda a, b: {"a": a, "b": b}, a=(0.1, 9.0), b=(0.1, 9.0), draws=draws)
    return search("2*a*b <= a^2 + b^2", squares)


def _hypothesis_alone(draws: int) -> None:
    import hypothesis
    from hypothesis import strategies as st

    @hypothesis.settings(max_examples=draws, database=None, deadline=None)
    @hypothesis.given(st.floats(0.1, 9), st.floats(0.1, 9))
    def check(a: float, b: float) -> None:
        assert 2 * a * b <= a * a + b * b + 1e-9

    check()


def cases(scale: int) -> Iterator[Case]:
    count, draws = 20 * scale, 100 * scale
    draft = _draft(count)
    yield Case(
        f"audit, a TOML file of {count} inequalities",
        lambda: proofs_checks.audit(draft, jobs=1),
        "a loop of prove",
        lambda: [bk.prove(formula, ["x >= 0"]) for formula in _formulas(count)],
    )
    yield Case(f"load, {count} inequalities", lambda: proofs_checks.load(draft))
    yield Case(
        f"search, {draws} draws and the optimiser",
        lambda: _search(draws),
        "Hypothesis alone",
        lambda: _hypothesis_alone(draws),
    )
    ledger = proofs_checks.audit(draft, jobs=1)
    for suffix in ("md", "tex", "html"):
        path = Path(_FOLDER.name) / f"report.{suffix}"
        yield Case(f"report of {count} rows, .{suffix}", lambda path=path: ledger.write(path))
    if scale > 1:
        return
    import sympy

    x = sympy.Symbol("x", positive=True)
    yield Case("identity", lambda: identity(sympy.Derivative(x**x, x), x**x * (sympy.log(x) + 1)))
    yield Case("constant", lambda: constant("cosh(x) <= exp(c*x^2)", minimize="c", printed=1))
    yield Case("counterexample", lambda: counterexample("exp(x) <= 1 + x", {"x": "1e-9"}))
    yield Case("evaluation", lambda: evaluation("exp(x) > 1 + x", {"x": "1e-9"}))
    yield Case("boundkit audit steps.toml", Command("audit", EXAMPLES / "steps.toml"))
    yield Case("boundkit audit mgf.py", Command("audit", EXAMPLES / "mgf.py"))
    yield Case("boundkit audit DLSV23 --item 24", Command("audit", "DLSV23", "--item", "24"))


def findings() -> Iterator[Finding]:
    """The whole audit runs once, since repeats would take minutes."""
    start, before = time.perf_counter(), os.times()
    Command("audit", "--jobs", "2")()
    seconds = time.perf_counter() - start
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    yield Finding(
        f"boundkit audit, all {len(proofs_checks.load())} claims, on two workers",
        f"{seconds:.1f} s ({cpu:.1f} s of CPU)",
        f"{WHOLE_AUDIT_SECONDS} s",
        seconds <= WHOLE_AUDIT_SECONDS,
    )
