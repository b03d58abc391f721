import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import arb
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp

import boundkit as bk
from boundkit.symbolic.symbols import Quantity, decimal, delta, n, radius, root, sigma

L = Quantity("L")
RADIUS = bk.Theorem(
    "a radius",
    source="a draft, 100% {new}",
    bound=sigma * root(decimal("4.5") * L / n),
    where={L: sympy.log(1 / delta)},
    assumes=[delta <= decimal("0.13"), n >= 4 * L],
)
TAIL = bk.Theorem("a tail", source="a draft", form="tail", bound=2 * sympy.exp(-n * radius**2))
deltas = st.floats(1e-30, 0.13)


@given(st.floats(1e-9, 1e9), st.integers(300, 10**12), deltas)
def test_floats_mpmath_and_balls_agree(s, size, d):
    values = {"sigma": s, "n": size, "delta": d}
    value = RADIUS(**values, digits=40)
    assert RADIUS.floats(**values) == pytest.approx(s * math.sqrt(-4.5 * math.log(d) / size))
    assert value.lower <= RADIUS.mpmath(**values, digits=80) <= value.upper
    assert value.certified
    assert value.correct_digits >= 40


def test_floats_broadcast_and_do_not_wrap_integers():
    quartic = bk.Theorem("quartic", source="", form="equal", bound=n**4)
    assert quartic.floats(n=np.array([[1], [10**6]])).tolist() == [[1], [1e24]]


def test_rational_steps_are_exact():
    x = sympy.Symbol("x")
    assert bk.Theorem("up", source="", bound=sympy.ceiling(100 * x))(x=0.07).upper == 7
    assert bk.Theorem("third", source="", bound=x + sympy.Rational(1, 3)).ball(x=arb(0)).rad() > 0


@pytest.mark.parametrize("evaluate", [RADIUS.value, RADIUS.floats, RADIUS.mpmath, RADIUS.ball])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"delta": 0.131}, "delta <= 0.13"),
        ({"n": 8}, r"n >= 4\*L"),
        ({"n": 99.5}, "whole number"),
        ({"sigma": -1}, "sigma >= 0"),
        ({"tau": 1}, "no symbol tau"),
    ],
)
def test_a_failing_hypothesis_is_named(evaluate, change, cause):
    values = {"sigma": 1, "n": 100, "delta": 0.13}
    evaluate(**values)
    with pytest.raises(bk.InputError, match=cause):
        evaluate(**values | change)


@given(st.floats(1e-6, 0.2), deltas)
def test_the_solved_sample_size_is_the_least(r, d):
    with mp.workdps(50):
        expected = mp.ceil(-4.5 * mp.log(repr(d)) / mp.mpf(repr(r)) ** 2)
    assert RADIUS.solve("n", sigma=1, radius=r, delta=d) == expected


def test_solving_respects_the_hypotheses():
    assert RADIUS.solve("n", sigma=1, radius=100, delta=0.01) == math.ceil(4 * math.log(100))
    with pytest.raises(bk.UnmetHypothesisError, match="no delta"):
        RADIUS.solve("delta", sigma=1, radius=0.001, n=100)
    with pytest.raises(bk.UnmetHypothesisError, match=r"0\.13"):
        RADIUS.solve("n", sigma=1, radius=1, delta=0.5)


def test_solving_inverts_the_bound_on_the_safe_side():
    with mp.workdps(50):
        found = RADIUS.solve("delta", sigma=1, n=10**6, radius=0.5, digits=25)
        assert 0 <= found.upper / mp.exp(-(10**6) / mp.mpf(18)) - 1 < 1e-24
        found = TAIL.solve("radius", n=100, delta="1e-1000", digits=25)
        assert 0 <= found.upper - mp.sqrt(mp.log(2 * 10**1000) / 100) < 1e-24


def test_symbols_give_an_expression():
    s = sympy.Symbol("s", positive=True)
    assert RADIUS(sigma=s, n=450, delta=0.01).equals(s * sympy.sqrt(sympy.log(100)) / 10)
    partial = RADIUS.substitute(sigma=Fraction(1, 3), delta=0.01)
    assert partial(n=450).text() == RADIUS(sigma="1/3", n=450, delta=0.01).text()
    with pytest.raises(bk.UnmetHypothesisError):
        partial(n=5)


def test_an_uncertified_argument_gives_an_uncertified_bound():
    assert not RADIUS(sigma=bk.Value.from_estimate(1, 1e-9), n=100, delta=0.01).certified


def test_statements_keep_their_shape_and_their_citation_stays_text():
    assert "sigma*sqrt(4.5*L/n)" in RADIUS.text()
    assert r"\sigma \sqrt{\frac{4.5 L}{n}}" in RADIUS.latex()
    assert r"\le \pi n" in bk.Theorem("pi", source="", bound=sympy.pi * n).latex()
    assert r"100\% \{new\}" in RADIUS.latex()


@pytest.mark.parametrize("bound", ["__import__('os')", 0.45 * n])
def test_a_statement_must_be_an_exact_expression(bound):
    with pytest.raises(bk.InputError):
        bk.Theorem("bad", source="", bound=bound)


def test_a_substituted_expression_keeps_the_range_of_its_symbol():
    catoni, x = bk.theorem("catoni"), sympy.Symbol("x", real=True)
    for name, bad in (("sigma", -1), ("delta", 1.5), ("n", 100.5)):
        others = {k: v for k, v in {"sigma": 1, "delta": 0.1, "n": 100}.items() if k != name}
        with pytest.raises(bk.UnmetHypothesisError):
            catoni.substitute(**{name: x}).value(x=bad, **others)
    with pytest.raises(bk.UnmetHypothesisError):
        catoni(sigma=1, n=10, delta=sympy.exp(-50))


def test_an_enclosure_is_not_substituted_as_if_it_were_exact():
    with pytest.raises(bk.InputError, match="not exact"):
        bk.theorem("catoni").substitute(sigma=bk.law("uniform()").std())


def test_solving_finds_a_narrow_window_between_hypotheses():
    size, chance = sympy.symbols("n delta", positive=True)
    window = [size >= 600, size <= 1000, chance <= sympy.Rational("0.101")]
    rule = bk.Theorem("rule", source="test", bound=1 / sympy.sqrt(size * chance), assumes=window)
    assert rule.solve("n", delta=0.1, radius=0.2) == 600
    assert rule.solve("n", delta=0.1, radius=0.12) == 695
    assert float(rule.solve("delta", n=1000, radius=0.1)) == pytest.approx(0.1, rel=1e-14)
    with pytest.raises(bk.UnmetHypothesisError, match="for no n"):
        rule.solve("n", delta=0.1, radius=0.09)


PLAIN, POSITIVE = sympy.Symbol("L"), sympy.Symbol("L", positive=True)


@pytest.mark.parametrize(
    "parts",
    [
        {"bound": PLAIN + POSITIVE},
        {"bound": PLAIN, "where": {POSITIVE: 2 * n}},
        {"bound": POSITIVE, "assumes": [PLAIN > 1]},
    ],
)
def test_two_symbols_of_one_name_are_refused(parts):
    with pytest.raises(bk.InputError, match="both called 'L'"):
        bk.Theorem("twins", source="", **parts)


def test_a_substitution_cannot_bring_a_second_symbol_of_one_name():
    with pytest.raises(bk.InputError, match="both called 'n'"):
        RADIUS.substitute(sigma=sympy.Symbol("n"))


def test_every_assumption_by_which_sympy_simplifies_is_checked_or_refused():
    # SymPy turns each of these hypotheses into True.
    x, p = sympy.Symbol("x", nonzero=True), sympy.Symbol("p", prime=True)
    with pytest.raises(bk.UnmetHypothesisError):
        bk.Theorem("t", source="", bound=x, assumes=[sympy.Ne(x, 0)])(x=0)
    with pytest.raises(bk.InputError, match="no more"):
        bk.Theorem("t", source="", bound=p, assumes=[p > 1])
    short = bk.Theorem("t", source="", bound=abs(POSITIVE), where={POSITIVE: sympy.log(x)})
    assert short(x=2) > 0
    with pytest.raises(bk.UnmetHypothesisError, match="L > 0"):
        short(x="1/2")


def test_an_inherited_range_is_verified_and_not_taken_from_sympy():
    s = sympy.Symbol("s", real=True)
    assert "provided s^2 >= 0" in RADIUS.substitute(sigma=s**2).text()
