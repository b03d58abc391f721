"""Theorems in the prover's notation: their numbers, their proofs and their falsification."""

import math
import pickle
from contextlib import suppress
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import scipy
import sympy

import boundkit as bk
from boundkit.checker.algebra.terms import ONE
from boundkit.checker.goals import Step
from boundkit.checker.replay import options
from boundkit.errors import AccuracyError


def tail(bound, **parts):
    return bk.Theorem("mine", source="test", form="tail", bound=bound, **parts)


CATONI = bk.Theorem(
    "typed-catoni",
    source="test",
    bound="sigma*sqrt(2*L/m)",
    where=["m == n - 2*L", "L == log(2/delta)", "m > 0 and sigma >= 0"],
)
CHERNOFF = tail(
    "2*inf(exp(n*(psi(t) - t*radius)), t, 0, 1/b)",
    where=["psi(t) == v*t^2/(2*(1 - b*t))", "b > 0", "v > 0"],
)


def subgamma_tail(n, u):
    """Section 2.4 of Boucheron, Lugosi and Massart, for v = b = 1."""
    return 2 * mpmath.exp(-n * (1 + u - mpmath.sqrt(1 + 2 * u)))


def test_text_gives_the_numbers_of_the_same_theorem_in_sympy():
    known, at = bk.theorem("catoni"), {"sigma": 3, "delta": "1e-9"}
    assert CATONI(n=999, digits=30, **at).text() == known(n=999, digits=30, **at).text()
    assert CATONI.solve("n", radius=0.1, **at) == known.solve("n", radius=0.1, **at)
    assert np.allclose(CATONI.floats(n=[99, 999], **at), known.floats(n=[99, 999], **at))
    values = {CATONI.parameters[name]: x for name, x in (at | {"n": 999}).items()}
    assert float(CATONI.expression.subs(values)) == pytest.approx(float(known(n=999, **at)))
    assert pickle.loads(pickle.dumps(CATONI)).text() == CATONI.text()


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"n": 10}, "m > 0"), ({"n": 99.5}, "whole number"), ({"delta": 2}, "delta < 1")],
)
def test_hypotheses_in_text_are_checked(values, cause):
    with pytest.raises(bk.UnmetHypothesisError, match=cause):
        CATONI(**{"sigma": 1, "n": 100, "delta": "1e-9"} | values)


def test_text_and_sympy_share_their_symbols():
    k = sympy.Symbol("k", positive=True, integer=True)
    mixed = tail("exp(-k*L)", assumes=[k <= 9], where={"L": "radius^2"})
    assert float(mixed(k=2, radius=1)) == pytest.approx(math.exp(-2))
    assert mixed.unmet(k=0, radius=1) == ["k > 0"]
    assert tail("radius/k", integer="k").unmet(k=0.5, radius=1)


def test_a_formula_is_not_simplified():
    with pytest.raises(AccuracyError):
        tail("radius/radius")(radius=0)
    with pytest.raises(bk.UnmetHypothesisError, match="k/k"):
        tail("sum(k/k, k, 0, n)")(n=50)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"bound": "x <= 1"}, "no comparison"),
        ({"bound": "L", "where": {"L": 2}}, "not text or a SymPy"),
        ({"bound": "L", "where": {"2*L": "n"}}, "must be a name"),
        ({"bound": "2x"}, "write a product"),
        ({"bound": "a", "where": ["a == 2*b", "b == a + 1"]}, "defined by itself"),
        ({"bound": "x", "integer": "k"}, "integer k"),
        ({"bound": "inf(L, t, 0, 1)", "where": ["L == t^2"]}, "L depends on t"),
        ({"bound": "inf(L, t, 0, 1)", "where": {"L": "t^2"}}, "two meanings"),
    ],
)
def test_bad_text_is_refused(parts, cause):
    with pytest.raises(bk.InputError, match=cause):
        tail(**parts)


@pytest.mark.parametrize(("n", "u"), [(1, "0.001"), (100, "0.3"), (10**9, "5"), (10**15, "1e-7")])
def test_an_infimum_is_found_and_rounded_up(n, u):
    found = CHERNOFF(n=n, radius=u, b=1, v=1)
    with mpmath.workdps(60):
        exact = subgamma_tail(n, mpmath.mpf(u))
        assert exact <= found.upper <= exact * (1 + 1e-8)
    assert (found.certified, found.side) == (True, "upper")


@pytest.mark.parametrize(
    ("bound", "expected"),
    [
        ("exp(-n*sup(t*radius - t^2/2, t, -inf, inf))", math.exp(-1.25)),
        ("inf(exp(-t*radius)*cosh(t), t, 0, inf)^n", (1.5**-0.75 * 0.5**-0.25) ** 10),
        ("inf(inf(s + t + radius/(s*t*n), s, 0, inf), t, 0, inf)", 3 * 0.05 ** (1 / 3)),
        ("inf(exp(t)*radius/n, t, -inf, 0) + inf(t, t, 1, 2)", 1),
    ],
)
def test_extrema_may_stand_anywhere_on_the_safe_side(bound, expected):
    assert expected * (1 - 1e-15) <= float(tail(bound)(n=10, radius=0.5)) <= expected * (1 + 1e-9)


def test_a_lower_bound_takes_a_supremum_at_a_point():
    floor = bk.Theorem("f", source="", form="lower", bound="sup(x*t - exp(t), t, -inf, inf)")
    with mpmath.workdps(40):
        assert 0 <= 3 * mpmath.log(3) - 3 - floor(x=3).lower < 1e-14


@pytest.mark.parametrize(
    "bound",
    ["inf(exp(-t*radius)*cosh(t), t, 0, inf)^n", "exp(-n*sup(t*radius - log(cosh(t)), t, 0, inf))"],
)
def test_a_tail_beyond_the_support_is_all_but_zero(bound):
    assert 0 < tail(bound)(n=10, radius=2).upper < 1e-300
    assert 0 <= float(tail(bound).solve("radius", n=10, delta="1e-9", digits=6)) - 1 < 1e-5


def test_an_infimum_past_a_pole_is_refused():
    with pytest.raises(bk.UnmetHypothesisError, match=r"1 - t"):
        tail("inf(exp(t^2/(1 - t) - t*radius), t, 0, inf)")(radius=1)
    with pytest.raises(AccuracyError):
        tail("inf(t, t, radius, 0)")(radius=1)


def test_a_theorem_with_an_infimum_is_inverted():
    at = {"b": 1, "v": 1}
    n = CHERNOFF.solve("n", radius=0.3, delta=0.01, **at)
    assert subgamma_tail(n, 0.3) <= 0.01 < subgamma_tail(n - 1, 0.3)
    rate = math.log(200) / 100
    radius = CHERNOFF.solve("radius", n=100, delta=0.01, digits=9, **at)
    assert 0 <= float(radius) - (math.sqrt(2 * rate) + rate) < 1e-9
    expected = [float(subgamma_tail(n, 0.3)) for n in (10, 100)]
    assert np.allclose(CHERNOFF.floats(n=[10, 100], radius=0.3, **at), expected, rtol=1e-12)


def test_substitution_reaches_inside_and_captures_nothing():
    fixed = CHERNOFF.substitute(b=Fraction(1, 2), v=1)
    assert "psi(t) = 1*t^2/(2*(1 - 0.5*t))" in fixed.text()
    assert fixed(n=9, radius=1).text() == CHERNOFF(n=9, radius=1, b=0.5, v=1).text()
    with pytest.raises(bk.InputError, match="two meanings"):
        CHERNOFF.substitute(radius=sympy.Symbol("t", positive=True))


def test_latex_shows_the_infimum_and_the_definition():
    assert r"\inf_{t \in" in CHERNOFF.latex()
    assert r"\text{where } \psi(t) = \frac{v t^{2}}{2 (1 - b t)}" in CHERNOFF.latex()
    assert "radius" not in CHERNOFF.latex()


def test_bounds_are_compared_under_their_hypotheses():
    assert bk.prove(CATONI >= "sigma*sqrt(2*L/n)").checked
    assert bk.prove(CATONI <= "sigma*sqrt(2*L/n)").status == "refuted"
    assert bk.prove(CATONI <= "2*sigma*sqrt(L/n)", ["n >= 4*L"]).status == "proved"
    with pytest.raises(bk.InputError, match="decided by"):
        bool(CATONI <= 1)


def test_two_theorems_keep_their_own_abbreviations():
    one_sided = bk.Theorem("o", source="", bound="width*sqrt(L/(2*n))", where="L == log(1/delta)")
    assert bk.prove(one_sided <= bk.theorem("hoeffding")).status == "proved"
    assert bk.prove(one_sided >= bk.theorem("hoeffding")).status == "refuted"


def test_a_theorem_about_a_formula_is_proved_as_it_is():
    parts = {"source": "", "subject": "log(1 + x)", "bound": "x", "assumes": "x > -1"}
    assert bk.prove(bk.Theorem("log", form="upper", **parts)).status == "proved"
    assert bk.prove(bk.Theorem("log", form="lower", **parts)).status == "refuted"
    with pytest.raises(bk.InputError, match="compare its bound"):
        bk.prove(CATONI)


def mean(x):
    return x.mean(axis=1)


def falsified(theorem, laws, **more):
    return bk.falsify(mean, theorem, laws=laws, sizes=[(20, 0.001)], symmetric=True, **more)


def test_a_theorem_is_falsified_as_a_radius_or_as_a_tail():
    coins = ["bernoulli(0.01)"]
    assert falsified(bk.theorem("bennett"), coins).status == "survived"
    assert falsified(tail("2*exp(-n*radius^2/(2*sigma^2))"), coins).status == "rejected"
    given = {"b": 1, "v": lambda p: p.std() ** 2}
    assert falsified(CHERNOFF, coins, given=given).status == "survived"
    assert falsified(CHERNOFF, coins, given=given | {"b": "0.001"}).status == "rejected"


def test_cases_outside_the_hypotheses_are_not_tried():
    wrong = bk.Theorem("w", source="", bound="sigma/n", assumes="n >= 100")
    with pytest.raises(bk.InputError, match=r"none of the 1 cases.*n >= 100"):
        falsified(wrong, ["norm()"])
    unit = bk.theorem("chebyshev").substitute(sigma=1)
    found = falsified(unit, ["norm()", "norm(0, 500)"])
    assert (found.coverage.cases, found.coverage.skipped) == (1, 1)


@pytest.mark.parametrize(
    ("theorem", "cause"),
    [(CHERNOFF, "given={'b'"), (tail("1/n", subject="m - mu"), "m - mu")],
)
def test_the_falsifier_guesses_nothing(theorem, cause):
    with pytest.raises(bk.InputError, match=cause):
        falsified(theorem, ["norm()"])


def test_a_theorem_may_be_typed_in_latex():
    typed = tail(
        r"$2 \inf_{0 < t < 1/b} e^{n(\psi(t) - t\rho)}$",
        where=[r"$\psi(t) = \frac{vt^2}{2(1 - bt)}$", r"$b, v > 0$", r"$n \in \mathbb{N}$"],
    )
    at = {"n": 50, "radius": 0.3, "b": 2, "v": 3}
    assert typed(**at).text() == CHERNOFF(**at).text()
    assert tail("$1/k$", assumes=r"$k \in \mathbb{N}$").unmet(k=1.5)


@pytest.mark.parametrize(
    ("bound", "where", "expected"),
    [
        ("sum(binomial(n, k), k, n*radius, n)/2^n", [], scipy.stats.binom.sf(59, 100, 0.5)),
        ("Phi(-radius*sqrt(n))", [], scipy.stats.norm.sf(6)),
        ("sum(radius^k/k, k, 1, inf)/n", [], -math.log(0.4) / 100),
        ("prod(1 - radius/k, k, 1, n)", [], np.prod(1 - 0.6 / np.arange(1, 101))),
        ("integral(exp(-n*x^2), x, radius, inf)", [], math.sqrt(math.pi) / 20 * math.erfc(6)),
        ("P[X > n*radius]", ["X ~ binom(n, 1/2)"], scipy.stats.binom.sf(60, 100, 0.5)),
        ("E[X^4]/radius^4", ["X ~ norm(0, 1/n)"], 3e-8 / 0.6**4),
        (
            "inf(E[exp(t*(X - 1 - radius))], t, 0, inf)^n",
            ["X ~ expon()"],
            (1.6 / math.exp(0.6)) ** 100,
        ),
        ("inf(integral(t*x + radius/t, x, 0, n), t, 0, inf)", [], 200 * math.sqrt(30)),
        ("1/inf(n*t + radius/t, t, 0, inf)", [], 1 / (2 * math.sqrt(60))),
        ("f'(radius)/n", ["f(x) == x^3"], 0.0108),
    ],
)
def test_operators_are_enclosed(bound, where, expected):
    found = tail(bound, where=where)(n=100, radius=0.6)
    assert expected * (1 - 1e-13) <= found.upper <= expected * (1 + 1e-7)


def test_sympys_operators_are_enclosed_too():
    k, n = sympy.symbols("k n", integer=True, positive=True)
    assert float(tail(sympy.Sum(1 / k**2, (k, 1, n)))(n=2)) == 1.25


@pytest.mark.parametrize("bound", ["sum(1/k, k, n, inf)", "integral(1/x, x, 0, n)"])
def test_what_diverges_is_refused_by_name(bound):
    with pytest.raises(AccuracyError, match=bound[:7].replace("(", r"\(")):
        tail(bound)(n=1)


def test_a_factor_of_zero_hides_no_divergence():
    with pytest.raises(bk.UnmetHypothesisError, match="sum"):
        tail("radius*sum(1/k, k, 1, inf)")(radius=0)


def test_a_ball_holds_the_infimum_itself():
    two_minima = tail("inf(min((t - 1)^2 + 1, (t - 9)^2 + radius), t, 0, inf)")
    assert float(two_minima(radius=0.5)) >= 0.5
    with suppress(AccuracyError):
        assert two_minima.ball(radius=0.5).contains(0.5)
    assert tail("inf(t + radius/t, t, 0, inf)").ball(radius=4).contains(4)


LEAST = "inf(t + a/t, t, 0, inf)"
HIDDEN = "inf(min((t - 1)^2 + 1, 1e12*(t - 37.3)^2 - a), t, 0, inf)"  # -a, in a narrow dip


@pytest.mark.parametrize("form", ["upper", "lower"])
@pytest.mark.parametrize("outer", ["-x", "1/x", "-1/x", "sin(x)", "(x - 4)**2", "log(x)"])
def test_a_function_of_an_infimum_is_on_its_safe_side(form, outer):
    found = bk.Theorem("f", source="", form=form, bound=outer.replace("x", LEAST))(a=3)
    with mpmath.workdps(40):
        exact = sympy.lambdify("x", outer, "mpmath")(2 * mpmath.sqrt(3))
        assert 0 <= (found.upper - exact if form == "upper" else exact - found.lower) < 1e-6


@pytest.mark.parametrize(
    "bound",
    [
        f"sqrt({HIDDEN})",
        f"log({HIDDEN})",
        "-1/inf(a*t, t, 0, 1)",
        "sum((a - 3)*integral(1/x, x, 0, k), k, 1, 20)",
    ],
)
def test_a_guard_is_about_the_formula_and_not_the_best_point_found(bound):
    with pytest.raises(bk.UnmetHypothesisError, match="not shown to be defined"):
        tail(bound)(a=3)


def test_the_logarithm_of_an_infimum_of_means_has_a_value():
    found = tail("log(inf(E[exp(t*(X - 1 - a))], t, 0, inf))", where="X ~ expon()")(a=3)
    assert float(found) == pytest.approx(math.log(4) - 3, rel=1e-12)


def test_a_value_takes_no_proof_on_the_word_of_the_search(monkeypatch):
    def lie(search, problem, fact, depth):
        return [Step(goal, "enclosure") for goal in options(problem, fact)[0]]

    monkeypatch.setattr("boundkit.prover.domains.prove_fact", lie)
    with pytest.raises(bk.UnmetHypothesisError):
        tail("inf(exp(t^2/(7 - t) - t*radius), t, 0, inf)")(radius=1)


def test_a_wrong_guess_at_a_mean_is_not_used(monkeypatch):
    monkeypatch.setattr("boundkit.prover.values.closed_mean", lambda mean: (ONE, ()))
    assert float(tail("E[X^3]/n", where="X ~ gamma(2)")(n=1)) == pytest.approx(24)


def test_an_integral_and_a_series_are_inverted():
    integral = tail("integral(exp(-n*x^2), x, radius, inf)")
    with mpmath.workdps(40):
        least = mpmath.erfinv(1 - 20 / mpmath.sqrt(mpmath.pi) / 10**6) / 10
        found = integral.solve("radius", n=100, delta="1e-6")
        assert found.lower <= least <= found.upper < least + 1e-11
    series = tail("sum(exp(-k*n*radius^2)/k, k, 1, inf)")
    expected = math.ceil(-100 * math.log(-math.expm1(-0.01)))
    assert series.solve("n", radius=0.1, delta=0.01) == expected


def test_doubles_that_mislead_do_not_change_a_solution(monkeypatch):
    monkeypatch.setattr("boundkit.prover.values.estimator", lambda _: lambda at: 0.0)
    assert tail("integral(exp(-x), x, n*radius, inf)").solve("n", radius=1, delta=0.01) == 5


def test_a_tail_of_a_named_law_is_proved_as_it_is():
    mgf = {"subject": r"$\mathbb{E}[e^{tX}]$", "bound": "$e^{t^2/2}$", "where": r"$X \sim N(0, 1)$"}
    assert bk.prove(bk.Theorem("mgf", source="", form="equal", **mgf)).checked
    parts = {"subject": "X", "assumes": ["X ~ expon()", "radius > 0"]}
    assert bk.prove(tail("1/radius", **parts)).status == "proved"
    assert bk.prove(tail("1/(3*radius)", **parts)).status == "refuted"
