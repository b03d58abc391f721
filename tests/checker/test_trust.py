"""What is trusted stays small and apart, and no verdict gets past it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import sympy

from boundkit import best_constant, prove, verify
from boundkit.checker import budget
from boundkit.checker.goals import Step
from boundkit.checker.rules.premises import RULES
from boundkit.prover.refuting.points import Examiner
from boundkit.prover.tactics import order

ROOT = Path(__file__).parents[2]
MAX_RULE_LINES = 2650
# Each part of the trusted code: its files under boundkit/, and the most lines that it may have.
PARTS = {
    "the rules and their replay": (
        "checker/rules/* checker/goals checker/ranges checker/points checker/replay",
        MAX_RULE_LINES,
    ),
    "limits and smoothing": (
        "checker/analysis/limits checker/analysis/series checker/analysis/smoothing",
        500,
    ),
    "terms": ("checker/algebra/* checker/budget", 1300),
    "enclosures": (
        "checker/analysis/enclosures checker/analysis/signs checker/analysis/rationals "
        "numerics/intervals numerics/balls numerics/special",
        600,
    ),
    "laws and quadrature": ("checker/laws checker/averages checker/analysis/quadrature", 450),
    "the table of functions": ("symbolic/functions symbolic/lambert", 350),
    "the parser": (
        "symbolic/parser symbolic/parser_tree symbolic/scopes "
        "checker/translate checker/problem checker/facts",
        1200,
    ),
    "the reader of certificates": ("checker/certificate", 300),
}


def files(patterns):
    return {path for each in patterns.split() for path in (ROOT / "boundkit").glob(f"{each}.py")}


@pytest.mark.parametrize("part", PARTS)
def test_each_part_keeps_to_its_limit_and_to_the_size_that_the_manual_states(part):
    patterns, limit = PARTS[part]
    lines = sum(len(path.read_text("utf-8").splitlines()) for path in files(patterns))
    page = (ROOT / "docs/certified.md").read_text("utf-8")
    [row] = re.findall(rf"^\| {part} \|.*\| ([\d,]+) \| ([\d,]+) \|$", page, re.M)
    stated, stated_limit = (int(number.replace(",", "")) for number in row)
    assert lines <= limit == stated_limit
    assert stated == pytest.approx(lines, rel=0.03)


def test_every_file_of_the_checker_is_counted():
    counted = set().union(*(files(patterns) for patterns, _ in PARTS.values()))
    assert {path.name for path in files("checker/**/*") - counted} == {"__init__.py"}


def test_the_manual_lists_every_rule():
    for name in ("certified", "certificates"):
        page = (ROOT / f"docs/{name}.md").read_text("utf-8")
        assert [rule for rule in RULES if f"`{rule}`" not in page] == []


def test_verifying_loads_no_tactic_and_neither_sympy_nor_numpy():
    script = """
import json, sys, boundkit
for line in [*open(sys.argv[1]), *open(sys.argv[2])]:
    boundkit.verify(json.loads(line)["certificate"])
print(*sys.modules)
"""
    command = [sys.executable, "-c", script, *Path(__file__).parent.glob("certificates*.jsonl")]
    loaded = subprocess.check_output(command, cwd=ROOT, text=True).split()
    assert "boundkit.checker.rules.calculus" in loaded
    assert not {"boundkit.prover", "sympy", "numpy", "scipy"} & set(loaded)


def cheat(monkeypatch, rule):
    monkeypatch.setattr(order.Prover, "_attempt", lambda self, goal, depth: Step(goal, rule))


def test_a_proof_that_the_checker_rejects_is_undecided(monkeypatch):
    cheat(monkeypatch, "enclosure")
    decision = prove("exp(x) >= 1 + x")
    assert (decision.status, decision.checked, decision.certificate) == ("undecided", False, None)
    assert "rejected" in decision.reason
    assert "step 0 (enclosure)" in decision.reason


def test_a_refutation_that_the_checker_rejects_is_undecided(monkeypatch):
    monkeypatch.setattr(Examiner, "violated", lambda self, point, exact: self.problem.facts[0])
    assert prove("x^2 >= 0").status == "undecided"


def test_a_domain_is_not_called_empty_on_a_proof_that_the_checker_rejects(monkeypatch):
    cheat(monkeypatch, "enclosure")
    assert prove("x > 0", "x*exp(x) == 3", work=1).status == "undecided"


def test_a_proof_by_a_rule_that_the_checker_lacks_says_so(monkeypatch):
    cheat(monkeypatch, "intuition")
    decision = prove("exp(x) >= 1 + x")
    assert (decision.status, decision.checked, decision.certificate) == ("proved", False, None)
    assert decision.reason == "Not checked: the checker has no rule intuition."


@pytest.mark.parametrize("name", ["x" * 6000, "π", "x\u0304"], ids=["long", "pi", "bar"])
def test_a_sympy_relation_that_is_not_the_same_as_text_says_that_it_is_not_checked(name):
    x = sympy.Symbol(name, positive=True)
    decision = prove(sympy.exp(x) > x)
    assert (decision.status, decision.checked) == ("proved", False)
    assert "as text" in decision.reason


def test_a_formula_that_is_nested_as_deeply_as_the_parser_allows_is_checked():
    assert prove("sqrt(1 + " * 97 + "x^2" + ")" * 97 + " > 0").checked


def test_both_ends_of_a_best_constant_and_its_scope_are_checked():
    best = best_constant("x <= c", "0 <= x < 1/5", minimize="c")
    assert best.checked
    holds, fails, beyond = map(verify, json.loads(json.dumps(best.certificates)))
    assert repr(holds) == "proved: x <= c for all real x, c with 0 <= x < 1/5, c == 1/5"
    assert (fails.status, beyond.status) == ("refuted", "refuted")
    assert "c in (-inf, 0.19999" in beyond.reason


def test_work_and_certificates_are_the_same_however_slow_the_clock(monkeypatch):
    def run(work):
        start = budget.clock.ticks
        decision = prove("atan(x) >= x/(1 + x^2) + x^3/9/(1 + x^4)", "x >= 0", work=work)
        return decision.status, decision.certificate, budget.clock.ticks - start

    first = [run(work) for work in (None, 0.005)]
    assert [status for status, _, _ in first] == ["proved", "undecided"]
    hours = iter(range(0, 10**12, 3600))
    monkeypatch.setattr(budget.time, "monotonic", lambda: next(hours))
    assert [run(work) for work in (None, 0.005)] == first
    assert prove("exp(x) >= 1 + x", timeout=60).status == "undecided"
