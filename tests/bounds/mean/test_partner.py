import json
import math
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from mpmath import mp, mpf
from scipy import optimize

import boundkit as bk
from boundkit.bounds.mean.partner.pair import METHODS
from boundkit.laws.discrete.finite import finite
from boundkit.theorems.mean.dlsv23 import COROLLARY_3, THEOREM_2
from boundkit.theorems.mean.two_points import SHARP_SEPARATION

LINES = Path(__file__).with_name("definition4_reference.jsonl").read_text().splitlines()
SMALL, LARGE = {"n": 1000, "delta": "0.01"}, {"n": 10**6, "delta": "1e-6"}
SHARP = (math.sqrt(11) - 1) / 5

# By floating-point quadrature: Definition 4's shift, the optimal shift, and the sharp shift / eps.
SHIFTS = [
    ("norm()", SMALL, 0.008391, 0.1136, 0.709),
    ("norm()", LARGE, 0.0004646, 0.007051, 0.887),
    ("expon()", SMALL, 0.008139, 0.1201, 0.602),
    ("expon()", LARGE, 0.0004644, 0.007076, 0.868),
    ("lognorm(s=1)", SMALL, 0.01567, 0.2621, 0.540),
    ("lognorm(s=1)", LARGE, 0.0009973, 0.01541, 0.802),
    ("t(df=2.5)", SMALL, 0.01485, 0.2291, 0.660),
    ("t(df=2.5)", LARGE, 0.0009737, 0.01543, 0.781),
    ("pareto(b=1.5)", SMALL, 0.03139, 0.8123, 0.616),
    ("pareto(b=1.5)", LARGE, 0.005718, 0.1459, 0.645),
    ("pareto(b=1.1)", SMALL, 1.566, 7.714, 0.836),
    ("pareto(b=1.1)", LARGE, 0.9247, 4.736, 0.842),
    ("lognorm(s=3)", SMALL, 12.42, 74.67, 0.710),
    ("lognorm(s=3)", LARGE, 0.8538, 21.29, 0.621),
]


def statuses(pair):
    return [each.status for each in pair.properties.values()]


@pytest.mark.parametrize(
    "case", [*map(json.loads, LINES)], ids=lambda c: f"{c['law'][:24]}-{c['n']}"
)
def test_definition_4_matches_the_reference_to_25_digits(case):
    pair = bk.partner(case["law"], n=case["n"], delta=case["delta"], method="printed", digits=26)
    assert (pair.case, pair.sign) == (case["case"], case["sign"])
    for key in ("a", "b", "mean_shift", "hellinger_sq", "shift_over_eps", "hellinger_budget"):
        found = getattr(pair, key.replace("_sq", "_squared"))
        if case[key] is None:
            assert found is None
            continue
        with mp.workdps(50):
            assert abs(found.point / mpf(case[key]) - 1) < 1e-25
        assert found.certified
        assert found.correct_digits >= 25


@pytest.mark.parametrize(("law", "size", "printed", "optimal", "sharp"), SHIFTS)
def test_shifts_match_an_independent_quadrature(law, size, printed, optimal, sharp):
    pairs = {
        m: bk.partner(law, **size, method=m, digits=7) for m in ("printed", "sharp", "optimal")
    }
    assert float(f"{abs(float(pairs['printed'].mean_shift)):.4g}") == printed
    assert float(f"{abs(float(pairs['optimal'].mean_shift)):.4g}") == optimal
    assert round(float(pairs["sharp"].shift_over_eps), 3) == sharp
    shift, ceiling = abs(float(pairs["optimal"].mean_shift)), float(pairs["optimal"].best_possible)
    assert shift <= ceiling <= shift * (1 + 1e-7)


@pytest.mark.parametrize(
    ("law", "size", "ratio"),
    [
        ("bernoulli(p=0.00228)", SMALL, 0.029495245),
        ("bernoulli(p=6.84e-6)", LARGE, 0.029478482),
        ("pareto(b=1.32)", LARGE, 0.030298059),
    ],
)
def test_the_printed_partner_can_miss_eps_over_32_and_the_repaired_one_does_not(law, size, ratio):
    printed, repaired = (bk.partner(law, **size, method=m) for m in ("printed", "repaired"))
    assert float(printed.shift_over_eps) == pytest.approx(ratio, abs=1e-9)
    assert statuses(printed) == ["refuted", "proved", "proved"]
    assert printed.lower_bound < COROLLARY_3(eps=printed.eps, **size)
    assert statuses(repaired) == ["proved"] * 3
    assert repaired.lower_bound > COROLLARY_3(eps=printed.eps, **size)


@pytest.mark.parametrize("n", [3, 12, 200])
def test_no_general_optimiser_beats_the_optimal_partner(n):
    x, mass = np.array([-10, -1, 0, 2, 10]), np.array([0.01, 0.5, 0.27, 0.2, 0.02])
    constraints = [
        {"type": "eq", "fun": lambda root: mass @ root**2 - 1},
        {"type": "ineq", "fun": lambda root: mass @ root - 0.2 ** (1 / (2 * n))},
    ]
    best = max(
        -optimize.minimize(
            lambda root, sign=sign: -sign * (mass * x) @ root**2,
            np.ones(5),
            bounds=[(0, math.sqrt(2))] * 5,
            constraints=constraints,
            tol=1e-13,
        ).fun
        for sign in (1, -1)
    )
    pair = bk.partner(finite(x, mass), n=n, delta=0.05)
    assert abs(float(pair.mean_shift)) == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize(
    ("law", "n", "delta", "deviation"),
    [
        ("bernoulli(p=0.002)", 1000, 0.01, 0.002),
        ("bernoulli(p=0.998)", 1000, 0.01, 0.002),
        ("mix(0.9999*atom(0), 0.0001*norm())", 1000, 0.01, 1e-4 * math.sqrt(2 / math.pi)),
        ("expon()", 2, 0.02, math.log(2)),
        ("norm()", 1, 0.125, math.sqrt(2 / math.pi)),  # Fact 1's condition holds with equality
    ],
)
def test_a_slack_budget_gives_the_mean_deviation_from_the_median(law, n, delta, deviation):
    pair = bk.partner(law, n=n, delta=delta)
    assert abs(float(pair.mean_shift)) == pytest.approx(deviation, rel=1e-14)
    assert float(pair.best_possible) == pytest.approx(deviation, rel=1e-14)
    assert statuses(pair) == ["proved"] * 3


def test_no_partner_of_the_worst_bernoulli_law_beats_the_sharp_constant():
    t = 0.45 * math.log(1e6) / 1e6
    p = f"bernoulli(p={t * (1 + 2.5 * SHARP**2)!r})"
    sharp, optimal = (bk.partner(p, **LARGE, method=m) for m in ("sharp", "optimal"))
    assert float(optimal.best_possible) / float(optimal.eps) == pytest.approx(SHARP, abs=1e-7)
    assert sharp.guarantee <= sharp.mean_shift <= float(sharp.guarantee) * (1 + 2 * t)
    assert float(SHARP_SEPARATION(eps=1, **LARGE)) == pytest.approx((1 - t) * SHARP)


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("sqrt(3/4)*t + sqrt((1-3*t/4)*(1-t)) >= exp(-0.0143*t/0.45)", "0 <= t <= 0.8"),
        (
            "((1.6-(1-s^2)^2)*(1+s)^2 + (1-s^2)^2) / (1-s^2 + (1+s)*sqrt(10*(1.6-(1-s^2)^2)))"
            " >= (sqrt(11)-1)/5",
            "0 <= s <= 1",
        ),
    ],
)
def test_the_two_numerical_steps_of_the_proofs_hold(claim, where):
    assert bk.prove(claim, where=[where], timeout=60).status == "proved"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("law", ["mix(0.7*gamma(a=0.5), 0.3*atom(-1))", "pareto(b=1.1)"])
def test_a_partner_is_a_law_whose_samples_follow_it(law, method):
    p = bk.law(law)
    pair = bk.partner(p, n=15, delta=0.05, method=method, digits=8)
    q = pickle.loads(pickle.dumps(pair.law))
    assert q == pair.law
    assert float(q.mean(digits=8)) == pytest.approx(float(p.mean()) + float(pair.mean_shift))
    points = np.array([*p.quantile([0.2, 0.6, 0.9]), 1e200])
    cdf, x = q.cdf(points), q.sample((4, 25_000), rng=1)
    assert cdf[-1] == pytest.approx(1)
    # By Hoeffding, a miss of 0.008 has probability below 6e-6.
    assert (x.reshape(-1, 1) <= points).mean(axis=0) == pytest.approx(cdf, abs=0.008)


@pytest.mark.parametrize("method", METHODS)
def test_moments_and_distance_of_a_partner_match_sums_over_its_ratio(method):
    x, mass = np.array([-7.0, -1, 0, 2, 40]), np.array([0.02, 0.4, 0.37, 0.2, 0.01])
    pair = bk.partner(finite(x, mass), n=60, delta=0.01, method=method)
    ratio = pair.law.ratio(x)
    q = finite(x, [Fraction(m) / sum(map(Fraction, mass * ratio)) for m in mass * ratio])
    assert mass @ ratio == pytest.approx(1, abs=1e-14)
    assert float(pair.max_ratio) == pytest.approx(ratio.max())
    assert float(pair.mean_shift) == pytest.approx((mass * x) @ (ratio - 1))
    assert float(pair.hellinger_squared) == pytest.approx(1 - mass @ np.sqrt(ratio))
    assert float(pair.law.std()) == pytest.approx(float(q.std()))
    errors = [float(bk.error_function(each, n=20, delta=0.01)) for each in (pair.law, q)]
    assert errors[0] == pytest.approx(errors[1])


def test_a_partner_can_have_a_lighter_tail_and_a_partner_of_its_own():
    p = bk.law("pareto(b=1.5)")
    assert bk.partner(p, **SMALL).law.std() >= math.inf
    q = bk.partner(p, n=100, delta=0.01, method="sharp").law
    top = float(p.mean().point + 1 / bk.partner(p, n=100, delta=0.01, method="sharp").a.point)
    second = mp.quad(lambda x: x * x * q.pdf(float(x)), [1, 3, 10, top])
    assert float(q.variance()) == pytest.approx(float(second) - float(q.mean()) ** 2)
    again = bk.partner(q, n=100, delta=0.01, digits=6)
    first = mp.quad(lambda x: x * again.law.pdf(float(x)), np.geomspace(1, top, 40), maxdegree=3)
    assert float(again.mean_shift) == pytest.approx(float(first) - float(q.mean()), rel=1e-3)
    assert statuses(again) == ["proved"] * 3


@pytest.mark.parametrize("method", METHODS)
def test_units_and_location_do_not_matter(method):
    plain = bk.partner("expon()", **SMALL, method=method)
    for text in ("expon(1e9, 1e-9)", "expon(0, 1e-400)"):
        moved = bk.partner(text, **SMALL, method=method)
        assert moved.shift_over_eps.text(13) == plain.shift_over_eps.text(13)
        assert moved.hellinger_squared.text(13) == plain.hellinger_squared.text(13)


@pytest.mark.parametrize(
    ("method", "n"),
    [("repaired", 300), ("sharp", 300), ("optimal", 300), ("optimal", 10**4), ("optimal", 10**9)],
)
def test_sums_in_doubles_enclose_the_exact_sums(method, n):
    """At the larger n, the weight varies so little that blocks are summed by their moments."""
    data = 1e6 + np.random.default_rng(3).pareto(1.5, 6000)
    quick = bk.partner(data, n=n, delta=0.01, method=method)
    assert statuses(quick) == ["proved"] * 3
    assert 12 <= quick.hellinger_squared.correct_digits < 16
    exact = bk.hellinger_squared(data, quick.law, digits=20)
    assert exact.correct_digits >= 20
    assert quick.hellinger_squared.lower <= exact.lower
    assert exact.upper <= quick.hellinger_squared.upper


@pytest.mark.parametrize("outlier", [1e12, -1e12])
def test_the_optimal_partner_of_many_atoms_sees_one_far_outlier(outlier):
    pair = bk.partner(np.append(np.linspace(0, 1, 3000), outlier), n=10**9, delta=0.01)
    assert float(pair.best_possible) == pytest.approx(abs(float(pair.mean_shift)), rel=1e-11)


def test_the_moments_of_a_partner_of_many_atoms_match_numpys():
    data = np.random.default_rng(3).normal(5, 1, 3000)
    q = bk.partner(data, n=300, delta=0.01).law
    weights = q.ratio(data)
    variance = np.average((data - np.average(data, weights=weights)) ** 2, weights=weights)
    assert float(q.variance(digits=10)) == pytest.approx(variance, rel=1e-9)


@pytest.mark.parametrize("method", ["repaired", "optimal"])
def test_an_uncertified_law_agrees_with_its_certified_twin_and_is_never_proved(method):
    rough, twin = (
        bk.partner(text, **SMALL, method=method) for text in ("chi2(df=1)", "gamma(a=0.5, scale=2)")
    )
    assert statuses(rough) == ["tested"] * 3
    assert not rough.mean_shift.certified
    assert float(rough.mean_shift) == pytest.approx(float(twin.mean_shift), rel=1e-8)
    assert float(rough.hellinger_squared) == pytest.approx(float(twin.hellinger_squared), rel=1e-8)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("n", "delta"), [("1e30", 0.01), ("1e100", "1e-1000")])
def test_a_huge_n_leaves_every_property_decided(method, n, delta):
    pair = bk.partner("mix(0.9*uniform(-1, 2), 0.1*expon())", n=n, delta=delta, method=method)
    assert statuses(pair) == ["proved"] * 3


@pytest.mark.parametrize(("law", "digits"), [("expon()", 1), ("lognorm(s=10)", 12)])
def test_the_optimal_partner_is_optimal_to_the_digits_asked(law, digits):
    pair = bk.partner(law, **SMALL, digits=digits)
    assert float(pair.best_possible) <= abs(float(pair.mean_shift)) * (1 + 10.0**-digits)


def test_when_eps_vanishes_the_blend_keeps_the_mean():
    p = "mix(0.001*atom(-1), 0.998*atom(0), 0.001*atom(1))"
    pair = bk.partner(p, **SMALL, method="repaired")
    assert (pair.eps.upper, pair.mean_shift.lower, pair.mean_shift.upper) == (0, 0, 0)
    assert pair.hellinger_squared > 0
    assert statuses(pair) == ["proved"] * 3
    assert float(bk.partner(p, **SMALL).lower_bound) == pytest.approx(0.001)


def test_outside_the_range_the_failing_condition_is_named():
    assert bk.partner("norm()", **SMALL).unmet == ()
    assert bk.partner("norm()", n=3, delta=0.003).unmet == ("log(1/delta)/n <= 16/9",)
    loose = bk.partner("norm()", n=100, delta=0.3, method="repaired")
    assert (loose.unmet, loose.guarantee) == (("delta <= 0.24",), None)
    assert loose.properties["hellinger"].status == "refuted"
    assert loose.lower_bound > 0  # Le Cam's form still applies
    assert bk.partner("norm()", n=100, delta=0.6, method="repaired").lower_bound is None
    blend = bk.partner("mix(0.99*uniform(), 0.01*atom(1e6))", n=3, delta=0.003, method="printed")
    assert blend.properties["ratio"].status == "refuted"
    with pytest.raises(bk.UnmetHypothesisError, match=r"0\.24"):
        THEOREM_2(eps=1, n=100, delta=0.3)


@pytest.mark.parametrize(
    ("law", "arguments", "cause"),
    [
        ("atom(3)", {}, "point mass"),
        ("cauchy()", {}, "no finite mean"),
        ("norm()", {"delta": 0.25}, "delta < 1/4"),
        ("norm()", {"n": 2}, "n must exceed"),
        ("norm()", {"n": 10.5}, "whole number"),
        ("norm()", {"method": "best"}, "method must be"),
        ("norm()", {"digits": 101}, "limit"),
    ],
)
def test_refusals_name_their_cause(law, arguments, cause):
    with pytest.raises(bk.InputError, match=cause):
        bk.partner(law, **{**SMALL, **arguments})


def test_a_notebook_table_is_escaped():
    assert "dq/dp &lt;= 2" in bk.partner("uniform()", **SMALL)._repr_html_()


@pytest.mark.parametrize(("p", "n"), [("gamma(a=0.01)", 100), ("lognorm(s=12)", 20)])
def test_the_optimal_partner_is_found_when_most_of_the_mass_is_crowded_together(p, n):
    pair = bk.partner(p, n=n, delta=0.01, digits=6)
    assert all(each.status == "proved" for each in pair.properties.values())
    # Doubling the tail of a positive law can at most double its mean.
    for shift in (pair.mean_shift, pair.best_possible):
        assert float(shift) == pytest.approx(float(bk.law(p).mean()), rel=1e-5)


def test_a_far_atom_does_not_stall_the_trimming_of_a_partner():
    q = bk.partner("mix(0.999999*norm(), 0.000001*atom(1e12))", **SMALL, digits=6).law
    # The atom's mass is doubled, and all of it is trimmed.
    assert float(bk.error_function(q, **SMALL, digits=4)) == pytest.approx(2e6, rel=1e-3)


def test_a_jump_beside_a_pole_is_sampled_rightly_or_refused():
    step = bk.partner("lognorm(s=12)", n=20, delta=0.01, digits=6).law
    assert np.mean(step.sample(20_000, rng=0) > 1e9) == pytest.approx(step.sf(1e9), abs=0.01)
    blend = bk.partner("gamma(a=0.02)", n=12, delta=0.02, method="repaired", digits=4).law
    with pytest.raises(bk.InputError, match="cannot be sampled"):
        blend.sample(10)


def test_a_tilt_knows_that_a_very_light_tail_outweighs_none():
    pair = bk.partner("weibull_min(c=20)", n=10**12, delta=0.01, method="repaired", digits=4)
    assert (pair.sign, pair.properties["ratio"].status) == (-1, "proved")


def test_beside_the_strongest_pole_the_optimal_partner_is_a_step():
    pair = bk.partner("gamma(1e-6)", n=1000, delta=0.01, digits=6)
    assert float(pair.mean_shift) == pytest.approx(1e-6, rel=1e-4)  # dq/dp <= 2 doubles the mean


def test_a_far_location_changes_no_figure_of_the_overview():
    far, near = (bk.overview(f"norm({loc})", n=1000, delta=0.01, digits=6) for loc in ("1e900", 0))
    assert not far.refusals
    assert (far.lower_bound.text(), far.radius.text()) == (
        near.lower_bound.text(),
        near.radius.text(),
    )


@pytest.mark.parametrize(("text", "mean"), [("lognorm(30)", math.exp(450)), ("gamma(1e-6)", 1e-6)])
def test_a_law_whose_mean_lies_far_past_its_bulk_has_a_sharp_partner(text, mean):
    # Nearly all of the mean comes from a tail that n samples do not see.
    pair = bk.partner(text, n=1000, delta=0.01, method="sharp", digits=8)
    assert float(pair.mean_shift) == pytest.approx(-mean, rel=1e-4)
    assert float(pair.eps) == pytest.approx(mean, rel=1e-3)
    assert all(each.holds for each in pair.properties.values())
