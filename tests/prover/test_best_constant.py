"""Best constants enclose their closed forms, between a proof and a counterexample."""

import math
import random
from fractions import Fraction

import pytest
from mpmath import mp

from boundkit import AccuracyError, InputError, Value, best_constant


@pytest.mark.parametrize(
    ("claim", "where", "goal", "expected"),
    [
        ("cosh(x) <= exp(c*x^2)", (), "minimize", lambda: mp.mpf(1) / 2),
        ("log(1-z) >= -2*z", "0 <= z <= c", "maximize", lambda: 1 + mp.lambertw(-2 / mp.e**2) / 2),
        ("sin(x) >= c*x", "0 <= x <= pi/2", "maximize", lambda: 2 / mp.pi),
        ("log(x) <= c*sqrt(x)", "x > 0", "minimize", lambda: 2 / mp.e),
        ("c*log(5/4) >= 1", (), "minimize", lambda: 1 / mp.log(1.25)),
        ("x*log(x) >= c", "x > 0", "maximize", lambda: -1 / mp.e),
        ("x <= c", "0 <= x <= pi*1e40", "minimize", lambda: mp.pi * 10**40),
        ("x <= c", "0 <= x <= pi*1e-40", "minimize", lambda: mp.pi / 10**40),
        ("log(1-p+p*exp(h)) - p*h <= c*h^2", "0 <= p <= 1", "minimize", lambda: mp.mpf(1) / 8),
    ],
)
def test_the_enclosure_holds_the_closed_form(oracle, claim, where, goal, expected):
    best = best_constant(claim, where, **{goal: "c"}, timeout=120)
    with mp.workdps(40):
        assert best.lower <= expected() <= best.upper
    assert isinstance(best, Value)
    assert best.correct_digits >= 8
    assert (best.certified, best.converged, best.scope) == (True, True, "all")
    assert best.side == ("upper" if goal == "minimize" else "lower")
    assert best.proof.status == "proved"
    point = {**best.counterexample.witness, "c": best.fails_at}
    assert all(oracle.holds(chain, point) for chain in best.proof.statement.conditions)
    assert not oracle.holds(best.proof.statement.claim, point)


def test_a_simple_constant_is_proved_exactly():
    assert best_constant("cosh(x) <= exp(c*x^2)", minimize="c").holds_at == Fraction(1, 2)
    assert repr(best_constant("x <= c", "x < 1/5", minimize="c")) == "0.2"
    assert best_constant("x^2 + c >= 0", minimize="c").holds_at == 0


def test_an_integer_constant_is_exact():
    best = best_constant("2^k >= k^2", "k >= c", minimize="c", integer=["k", "c"])
    assert (best.lower, best.upper, best.fails_at) == (4, 4, 3)


def test_a_constant_may_reach_the_end_of_its_range():
    best = best_constant("x <= c", "0 <= x <= 1, c >= 2", minimize="c")
    assert (best.holds_at, best.counterexample) == (2, None)


def test_an_irrational_end_that_works_is_not_ruled_out():
    assert not best_constant("(c-pi)*(c-5) >= 0", "c >= pi", minimize="c").certified


def test_a_constant_is_sought_near_the_end_of_its_range():
    assert best_constant("1/(1-c) >= 3", "c < 1", minimize="c").holds_at == Fraction(2, 3)


def test_a_divisor_is_best_among_values_of_its_sign():
    best = best_constant("x >= x^2/c", "0 <= x <= 3", minimize="c")
    assert (best.holds_at, best.scope, best.certified) == (3, "same sign", False)
    assert best_constant("x >= x^2/c", "0 <= x <= 3, c > 0", minimize="c").certified


def test_a_better_constant_of_the_other_sign_is_found():
    best = best_constant("(c+3)*(c+1/3)*(c-2) >= 0", minimize="c")
    assert (best.holds_at, best.scope) == (-3, "all")
    with pytest.raises(AccuracyError, match="c > 0"):
        best_constant("c^2 >= 2", minimize="c")


@pytest.mark.parametrize(
    ("claim", "least"),
    [
        ("x^2 + (c-5)*(c+3)*(c+5/2) >= 0", "-3"),
        ("(c - 0.9)*(c - 0.7)*(c - 0.6999) >= 0", "0.6999"),
    ],
)
def test_a_short_stretch_of_better_values_is_found(claim, least):
    best = best_constant(claim, minimize="c")
    assert best.fails_at < Fraction(least) <= best.holds_at
    assert (best.certified, best.converged) == (True, True)


def test_a_threshold_with_a_better_value_beyond_it_is_not_certified():
    best = best_constant("(c - 5)*(c^2 - 2)^2 >= 0", "c > 0", minimize="c")
    assert (best.holds_at, best.scope, best.certified) == (5, "local", False)


def test_a_witness_that_leaves_the_domain_rules_nothing_out():
    # Both claims hold at c = -1, where the power leaves only 0 in the domain.
    assert not best_constant(
        "x*(1-c) <= 0", ["0 <= x < 1", "c^x >= 0"], minimize="c", timeout=3
    ).certified
    with pytest.raises(AccuracyError, match="no least c"):
        best_constant("n*(1-c) <= 0", ["0 <= n <= 1", "c^(n/2) >= 0"], minimize="c", integer="n")


def test_a_value_that_the_search_chose_is_not_blamed_on_the_user():
    with pytest.raises(AccuracyError, match="no greatest c"):
        best_constant("x^c <= x", ["0 < x <= 1"], maximize="c")


@pytest.mark.parametrize("seed", range(40))
def test_a_certified_constant_is_the_best_that_brute_force_finds(seed):
    rng = random.Random(seed)
    roots = [Fraction(rng.randint(-40, 40), 4) for _ in range(rng.randint(2, 5))]
    roots += rng.sample(roots, rng.randint(0, 1))  # a double root can hold alone
    goal, pick = rng.choice([("minimize", min), ("maximize", max)])
    sign, is_integer = rng.choice([1, -1]), rng.random() < 0.3
    grid = [Fraction(k, 4) for k in range(-48, 49, 4 if is_integer else 1)]
    feasible = [c for c in grid if sign * math.prod(c - root for root in roots) >= 0]
    claim = f"x^2 + {sign}*{'*'.join(f'(c - {root})' for root in roots)} >= 0"
    try:
        best = best_constant(claim, "-12 <= c <= 12", integer=["c"] * is_integer, **{goal: "c"})
    except AccuracyError:
        assert len(feasible) < len(grid) / 4
        return
    assert sign * math.prod(best.holds_at - root for root in roots) >= 0
    assert not best.certified or best.lower <= float(pick(feasible)) <= best.upper


@pytest.mark.parametrize(("claim", "why"), [("x <= c", "no value"), ("c*0 <= x^2", "no least")])
def test_no_constant_is_invented(claim, why):
    with pytest.raises(AccuracyError, match=why):
        best_constant(claim, minimize="c")


@pytest.mark.parametrize("names", [{}, {"minimize": "c", "maximize": "c"}, {"minimize": "d"}])
def test_one_known_constant_must_be_named(names):
    with pytest.raises(InputError, match="constant"):
        best_constant("c > 1", **names)
