"""Each tactic proves a goal, and refuses a false twin in which one side condition fails.

Tactics are called directly, with samples that never object, so nothing else can catch the twin.
"""

from contextlib import suppress

import pytest
from flint import arb, fmpq

from boundkit import prove
from boundkit.checker.algebra.calculus import envelope
from boundkit.checker.algebra.functions import erfc, psi
from boundkit.checker.algebra.terms import ZERO, variable
from boundkit.checker.analysis.enclosures import value
from boundkit.checker.analysis.signs import constant_sign
from boundkit.checker.budget import StuckError
from boundkit.checker.goals import Box, Goal
from boundkit.checker.problem import pose
from boundkit.checker.replay import check_step
from boundkit.prover.inquiry import Gruntz
from boundkit.prover.tactics.angles import by_angles
from boundkit.prover.tactics.coefficients import by_coefficients, by_discriminant, by_ordering
from boundkit.prover.tactics.cuts import at_special_places
from boundkit.prover.tactics.factors import (
    by_factors,
    by_logarithms,
    by_outer_root,
    by_parts,
    by_squaring,
)
from boundkit.prover.tactics.germs import Germ
from boundkit.prover.tactics.line import along_line
from boundkit.prover.tactics.monotone import by_concavity, by_monotonicity, by_turning_point
from boundkit.prover.tactics.order import Prover
from boundkit.prover.tactics.relax import by_recurrence, by_tangents
from boundkit.prover.tactics.renaming import by_period, by_renaming
from boundkit.prover.tactics.subdivide import by_subdivision
from boundkit.symbolic.parser import parse_statement

pytestmark = pytest.mark.usefixtures("clock")
UNIT, CONE = "0 < x < 1, 0 < y < 1", "x > 0, y > 0"


def whole_search(search, goal, depth):
    return search.prove(goal, depth)


def goal(text):
    claim, _, where = text.partition(" on ")
    problem = pose(parse_statement(claim, where or None))
    last = problem.facts[-1].condition
    box = Box(tuple(span.interior for span in problem.spans))
    return Goal(last.term, box, 0 not in last.signs, problem.ties)


def limit(formula):
    return Gruntz(constant_sign, {}, ()).at_end(term(formula), "x", None, -1)


def term(text):
    return goal(f"{text} >= 0").f


CASES = {
    "a coefficient is negative": (by_coefficients, f"x*y <= 1 on {UNIT}", f"x*y <= 0.9 on {UNIT}"),
    "a kernel attains its bound": (by_coefficients, "exp(x) > 1 on x > 0", "exp(x^2) > 1"),
    "one order fails": (by_ordering, f"x^3 + y^3 >= x*y*(x+y) on {CONE}", f"x^2 >= y^2 on {CONE}"),
    "the parabola opens downwards": (by_discriminant, "x^2 + y^2 >= x*y", "x*y >= x^2 + y^2"),
    "the parabola crosses": (by_discriminant, "x^2 + y^2 + 1 > x*y", "x^2 + y^2 >= 2.001*x*y"),
    "a square vanishes": (by_factors, "x^2 + y^2 >= 2*x*y", "x^2 + y^2 > 2*x*y"),
    "a denominator is negative": (by_factors, f"y/x >= y on {UNIT}", f"y/(x-1) >= y on {UNIT}"),
    "no part is positive": (by_parts, "x^2 + y^2 >= 0", "x^2 + y^2 > 0"),
    "the squared side is negative": (
        by_squaring,
        f"x + y >= sqrt(x^2 + y^2) on {CONE}",
        "x + y >= sqrt(x^2 + y^2) on x < 0, y < 0",
    ),
    "the side above the root is negative": (
        by_outer_root,
        f"sqrt(log(1 + (x-y)^2)) <= abs(x - y) on {UNIT}",
        f"sqrt(log(1 + (x-y)^2)) <= x - y on {UNIT}",
    ),
    "the root vanishes with the other side": (
        by_outer_root,
        "sqrt(2*(exp(x*y) - 1 - x*y)) >= x*y on x > 0",
        "sqrt(2*(exp(x*y) - 1 - x*y)) > x*y on x > 0",
    ),
    "the angles subtract": (
        by_angles,
        "cos(x - 2*y) >= cos(x)*cos(2*y) + sin(x)*sin(2*y)",
        "cos(x + 2*y) >= cos(x)*cos(2*y) + sin(x)*sin(2*y)",
    ),
    "a logarithm is taken of a negative": (
        by_logarithms,
        f"exp(x*y) >= 1 + x*y on {CONE}",
        "x*exp(y) >= x on y > 0",
    ),
    "the limit is negative": (
        by_monotonicity,
        f"exp(x*y) >= 1 + x*y on {CONE}",
        f"exp(x*y) >= 1.001 + x*y on {CONE}",
    ),
    "the slope turns": (by_monotonicity, f"x^3 + x*y >= 0 on {UNIT}", f"x^3 - x*y >= 0 on {UNIT}"),
    "the slope is zero": (by_monotonicity, f"x*y > 0 on {UNIT}", "x*y^2 > 0 on x > 0"),
    "it is convex": (by_concavity, f"sqrt(x)*y >= x*y on {UNIT}", f"x^2*y >= x*y on {UNIT}"),
    "the turning point is a peak": (
        by_turning_point,
        "exp(x - y) >= 1 + x - y",
        "exp(x - y) <= 1 + x - y",
    ),
    "there is a second turning point": (by_turning_point, "(x-y)^2 >= 0", "(x-y)^2 >= (x-y)^4"),
    "the scaled goal is false": (
        by_renaming,
        f"x*log(x/y) >= x - y on {CONE}",
        f"x*log(x/y) >= 1.01*(x - y) on {CONE}",
    ),
    "the bound is on the wrong side": (
        by_tangents,
        f"exp(x*y) >= 1 + x*y + (x*y)^2/2 on {CONE}",
        "exp(x*y) >= 1 + x*y + (x*y)^2/2 on x > 0, y < 0",
    ),
    "the operands are the other way round": (
        by_tangents,
        f"erfc(x) >= erfc(x + y) on {CONE}",
        "erfc(x) >= erfc(x + y) on x > 0, y < 0",
    ),
    "the parabola is too low": (
        by_tangents,
        f"exp(x*y) <= 1 + x*y + 0.75*(x*y)^2 on {UNIT}",
        f"exp(x*y) <= 1 + x*y + 0.71*(x*y)^2 on {UNIT}",
    ),
    "the recurrence leaves a gap": (
        by_recurrence,
        "loggamma(x+1) >= loggamma(x) + log(x) on x > 0",
        "loggamma(x+2) >= loggamma(x) + 2*log(x+1) on x > 0",
    ),
    "it is not periodic": (by_period, "sin(x) + cos(x) <= 1.5", "sin(x) + 9 >= x on x > 0"),
    "it fails at the period's ends": (by_period, "cos(x) + sin(x)^2 < 2", "cos(x) < 1"),
    "it fails on the cut": (at_special_places, "x^2 + y^2 >= x*y", "(x-y)^2 > 0"),
    "a cell holds a dip": (
        by_subdivision,
        f"x^2 - x*y + y^2 - x + 0.4 > 0 on {UNIT}",
        f"x^2 - x*y + y^2 - x + 0.3333 > 0 on {UNIT}",
    ),
    "the zero is simple": (along_line, "exp(x) >= 1 + x", "exp(x) >= 1 + (1 + 1e-30)*x"),
    "the zero is not exact": (
        along_line,
        "exp(x) >= 2*x + 2 - log(4)",
        "exp(x) >= 2*x + 0.6137056389",
    ),
    "the far end fails": (along_line, "log(x) <= x^0.5 on x > 0", "log(x) >= x^0.001 on x > 3"),
    "a narrow dip": (along_line, "exp(-1e12*(x-0.3)^2) < 2", "2*exp(-1e12*(x-0.3)^2) < 1"),
    "the other branch is taken": (whole_search, "max(x, y) >= x", "min(x, y) >= x"),
    "a root hides an absolute value": (whole_search, "sqrt(x^2) >= x", "sqrt(x^2) <= x"),
    "a log hides an absolute value": (
        whole_search,
        "log(x*y) >= log(-x) on x < 0, y < -1",
        "log(x*y) >= log(-x) on x < 0, y < 0",
    ),
    "there is a pole inside": (whole_search, "1/x <= 1 on x > 1", "1/x <= 1 on x > -1"),
    "the floor drops": (whole_search, "floor(x) > x - 1", "floor(x) > x - 0.99"),
    "the condition allows equality": (whole_search, "x^3 > y^3 on x > y", "x^3 > y^3 on x >= y"),
    "zero to the zero": (whole_search, "(x-x)^y <= 0 on y > 0", "abs(x)^(y^2) + x^2 + y^2 < 1"),
}


def replay(step):
    check_step(step)
    for premise in step.premises:
        replay(premise)


def attempt(tactic, search, text):
    with suppress(StuckError):
        return tactic(search, goal(text), 2)
    return None


@pytest.mark.parametrize(("tactic", "true", "false"), CASES.values(), ids=CASES)
def test_a_tactic_proves_a_goal_and_refuses_its_false_twin(gullible, tactic, true, false):
    step = attempt(tactic, Prover(), true)
    assert step.goal.implies(goal(true))
    replay(step)
    claim, _, where = false.partition(" on ")
    assert prove(claim, where or None).status == "refuted"
    assert attempt(tactic, gullible(), false) is None


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("exp(x*log(1 + 1/x))", "e"),
        ("exp(x)*(exp(1/x - exp(-x)) - exp(1/x))", "-1"),
        ("x*exp(x^2)*erfc(x)", "1/sqrt(pi)"),
        ("loggamma(x) - (x - 1/2)*log(x) + x", "log(2*pi)/2"),
        ("log(2^x + 3^x)/x", "log(3)"),
        ("(x + sin(x))/x", "1"),
        ("sqrt(x^2 + x) - x", "1/2"),
        ("x*(pi/2 - atan(x))", "1"),
        ("log(x)/log(x + log(x))", "1"),
    ],
)
def test_known_limits_at_infinity(formula, expected):
    assert constant_sign(limit(formula) - term(expected)) == 0


@pytest.mark.parametrize("formula", ["sin(x)", "x*sin(x)", "exp(x*cos(x))", "1/(1 + sin(x))"])
def test_an_oscillation_has_no_limit(formula):
    with pytest.raises(StuckError):
        limit(formula)


@pytest.mark.parametrize("formula", ["x*sin(x) + 1", "sin(x) + 1/x", "1 + cos(x)"])
def test_an_oscillation_has_no_germ(formula):
    assert Germ("x", None, -1, fmpq(1), 0).find(term(formula)) is None


def test_a_germ_stops_short_of_a_crossing():
    germ = Germ("x", ZERO, 1, fmpq(1), 0)
    assert germ.find(term("-x*log(x) - 100*x"))[0] == 1
    assert arb(germ.edge) < arb(-100).exp()


@pytest.mark.parametrize("terms", range(5))
@pytest.mark.parametrize("order", [None, -1, 0, 1, 2, 3])
def test_asymptotic_series_envelop_their_function(order, terms):
    kernel = erfc(variable("x")) if order is None else psi(variable("x"), order)
    main, gap = envelope(kernel, terms)
    for x in ("0.01", "0.7", "3", "40"):
        assert 0 < value((kernel - main) / gap, {"x": arb(x)}) < 1
