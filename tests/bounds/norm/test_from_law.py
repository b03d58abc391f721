"""Radii from a law, against exact tails and against the textbook bounds in doubles."""

import itertools
import math

import numpy as np
import pytest
from scipy import optimize, special, stats

import boundkit as bk
import estimators

from_law = bk.Subgamma.from_law
CUMULANTS = {
    "laplace()": (lambda t: -np.log1p(-t * t), 1),
    "expon()": (lambda t: -t - np.log1p(-t), 1),
    "poisson(3)": (lambda t: 3 * (np.expm1(t) - t), 6),
    "bernoulli(0.1)": (lambda t: np.log1p(0.1 * np.expm1(t)) - 0.1 * t, 60),
}
MIXTURES = [
    bk.GaussianMixture([1, 3], [[0, 0], [4, 0]], [1, [[2, 1], [1, 2]]]),
    bk.GaussianMixture([99, 1], [[0, 0], [1, 5]], [[1, 2], [3, 1e-3]]),
    bk.GaussianMixture([1, 1, 5], [[1e9, 0], [1e9 + 1, 2], [1e9, 9]], [[[1, 1], [1, 1]]] * 3),
    bk.GaussianMixture([1, 20], [[0, 0], [1, 1]], [0, 0]),
]


def least(f, high):
    return optimize.minimize_scalar(f, bounds=(0, high), options={"xatol": 1e-12}).fun


@pytest.mark.parametrize("text", CUMULANTS)
@pytest.mark.parametrize(("n", "radius"), [(3, 0.85), (40, 0.6), (5000, 0.08)])
def test_on_the_line_the_tail_is_at_most_chernoffs(text, n, radius):
    k, high = CUMULANTS[text]
    sides = (least(lambda t, s=s: n * (k(s * t) - t * radius), high) for s in (1, -1))
    tail = from_law(text).tail(n=n, radius=radius)
    assert tail.certified
    assert tail <= sum(map(math.exp, sides)) * (1 + 1e-6)


@pytest.mark.parametrize("text", CUMULANTS)
@pytest.mark.parametrize(("n", "d"), [(1, 2), (1, 20), (30, 200), (1000, 20)])
def test_mixing_is_as_good_as_with_random_signs(text, n, d):
    k, high = CUMULANTS[text]

    def with_signs(m):
        steps, logs = np.linspace(-1, 1, m + 1), stats.binom.logpmf(np.arange(m + 1), m, 0.5)

        def radius(a):
            h = (d * np.logaddexp.reduce(n * k(a * steps) + logs) + math.log(1e5)) / m
            return m / (a * n) * (h + math.log1p(math.sqrt(-math.expm1(-2 * h))))

        return least(radius, high)

    signs = min(map(with_signs, [*range(1, 40), 100, 400]))
    assert from_law(text, dim=d).radius(n=n, delta=1e-5) <= signs * 1.001


def exact_tail(squares, masses, radius):
    return masses[squares > radius**2].sum()


@pytest.mark.parametrize("n", [1, 4, 30])
@pytest.mark.parametrize("delta", [0.1, 1e-3, 1e-9])
@pytest.mark.parametrize("metric", [[1, 1, 1], [0.1, 9, 0]])
def test_exact_tails_of_unlike_coordinates_stay_below_delta(n, delta, metric):
    x = from_law(bk.Product(["poisson(0.5)", stats.binom(2, 0.1), "bernoulli(0.5)"]))
    sums = [stats.poisson(n / 2), stats.binom(2 * n, 0.1), stats.binom(n, 0.5)]
    counts = np.ix_(np.arange(70), np.arange(2 * n + 1), np.arange(n + 1))
    masses = math.prod(law.pmf(k) for law, k in zip(sums, counts, strict=True))
    squares = sum(
        m * ((k - p.mean()) / n) ** 2 for m, p, k in zip(metric, sums, counts, strict=True)
    )
    bounds = x.compare(n=n, delta=delta, metric=metric).bounds
    assert bounds.keys() > {"law_mixing", "sphere_mixing"}
    assert exact_tail(squares, masses, best := float(min(bounds.values()))) <= delta
    assert exact_tail(squares, masses, 0.4 * best) > delta


@pytest.mark.parametrize(("trials", "n"), [(1, 5), (7, 3), (2, 100)])
def test_exact_tails_of_a_multinomial_stay_below_delta(trials, n):
    p, total = np.array([0.125, 0.25, 0.625]), trials * n
    counts = np.array(
        [(i, j, total - i - j) for i in range(total + 1) for j in range(total + 1 - i)]
    )
    squares, masses = (
        ((counts / n - trials * p) ** 2).sum(1),
        stats.multinomial(total, p).pmf(counts),
    )
    x = from_law(f"multinomial(n={trials}, p=[1/8, 0.25, 0.625])")
    table = x.compare(n=n, delta=1e-3)
    assert all(exact_tail(squares, masses, float(r)) <= 1e-3 for r in table.bounds.values())
    assert exact_tail(squares, masses, 0.6 * float(table.answer)) > 1e-3
    assert from_law(stats.multinomial(trials, p)).radius(n=n, delta=1e-3) == table.answer


@pytest.mark.parametrize("f", MIXTURES)
def test_every_hypothesis_of_a_gaussian_mixture_holds(f):
    v = np.random.default_rng(0).normal(size=(4000, 2)) * np.geomspace(0.01, 10, 4000)[:, None]
    offsets = f.means - f.means[0] - f.weights @ (f.means - f.means[0])
    exponents = v @ offsets.T + np.einsum("ia,kab,ib->ik", v, f.covariances, v) / 2
    truth = special.logsumexp(exponents, b=f.weights, axis=1)
    known = from_law(f).known
    assert known.sigma.doubles() == pytest.approx(f.covariance(), rel=1e-6)
    for view in (known, *known.views):
        c, scale = view.c.as_dense(root=True)
        room = 1 - np.linalg.norm(v @ c.T, axis=1) * float(scale) ** 0.5
        quadratic = ((v @ view.sigma.doubles()) * v).sum(axis=1) / 2
        assert (truth * room <= quadratic * (1 + 1e-9) + 1e-15).all()
    assert (truth > ((v @ f.covariance()) * v).sum(axis=1) / 2).any()


def test_many_scales_are_nearly_as_good_as_a_few():
    scales = [f"laplace(0, {1 + j / 1e6})" for j in range(60)]
    many, one = from_law(bk.Product(scales)), from_law("laplace()", dim=60)
    for n in (1, 1000):
        assert 1 < many.radius(n=n, delta=1e-6) / one.radius(n=n, delta=1e-6) < 1.002


def test_constant_coordinates_change_nothing():
    padded = from_law(bk.Product(["atom(3)", "expon()", "atom(0)"]))
    assert padded.radius(n=9, delta=0.01) == from_law("expon()").radius(n=9, delta=0.01)
    assert from_law("atom(1)", dim=3).radius(delta=0.01).upper == 0


@pytest.mark.parametrize(("text", "dim"), [("expon()", 1), ("bernoulli(0.5)", 1), ("laplace()", 9)])
def test_the_three_questions_agree(text, dim):
    x = from_law(text, dim=dim)
    radius = x.radius(n=50, delta=1e-6)
    assert float(x.tail(n=50, radius=radius)) == pytest.approx(1e-6, rel=1e-6)
    assert x.sample_size(radius=1.0001 * radius, delta=1e-6) == 50
    assert x.rough_radius(n=50, delta=1e-6) == pytest.approx(float(radius), rel=1e-12)
    curves = x.curves(n=50, delta=1e-6)
    at = {name: radii[curves.x == 50] for name, radii in curves.radii.items() if name != "gaussian"}
    assert min(at.values()) == pytest.approx(float(radius))


def test_a_coin_never_passes_its_end():
    x = from_law("bernoulli(0.5)")
    assert x.compare(n=100, radius=0.5).answer.upper == 0
    assert x.sample_size(radius=0.5, delta=1e-6) == 1
    assert x.tail(n=10, radius=0.4999) >= 2 / 2**10


@pytest.mark.parametrize(
    ("n", "delta"), [*itertools.product([1, 10**100], ["0.999999", "1e-5000"])]
)
def test_extreme_questions_scale_with_the_law(n, delta):
    for dim in (1, 3):
        unit, tiny = (
            from_law(f"expon(0, {s})", dim=dim).radius(n=n, delta=delta) for s in (1, "1e-500")
        )
        assert float(tiny.upper * 10**500) == pytest.approx(float(unit), rel=1e-6, abs=0)


def test_outputs_name_the_law():
    x = from_law("poisson(3)", dim=4)
    table = x.compare(n=10, delta=0.01)
    words = "each vector follows poisson(mu=3) in each of 4 independent coordinates"
    assert (table.form, table.hypothesis) == ("law", words)
    assert table.known.law is x.known.law is not None
    assert "follows poisson" in x.latex(n=10, delta=0.01)
    assert "derives from that law" in x.latex(n=10, delta=0.01, method="glp23")
    mixed = from_law("mix(0.5*poisson(3), 0.5*atom(0))").compare(delta=0.01)
    assert mixed.hypothesis == "each vector follows mix(0.5*poisson(mu=3), 0.5*atom(0))"
    assert bk.Subgamma(sigma=1, c=1, dim=2).known.law is None


def test_martingales_lose_nothing_and_any_time_costs_little():
    x, asked = from_law("laplace()", dim=20), {"n": 10**4, "delta": 1e-6}
    assert x.radius(**asked, martingale=True) == x.radius(**asked)
    assert 1 < x.radius(**asked, anytime=True) / x.radius(**asked) < 1.4


def test_the_sample_mean_of_locate_has_this_radius():
    asked = {"n": 1000, "delta": 1e-6}
    for model in (bk.Product(["laplace()"] * 20), "expon()", MIXTURES[0]):
        radius = estimators.location_radius(model, method="mean", **asked)
        assert float(radius) == pytest.approx(float(from_law(model).radius(**asked)), rel=1e-6)
    # A bounded law that is not certified still does as well as by Hoeffding's lemma.
    beta = estimators.location_radius(bk.Product(["beta(2, 5)"] * 3), method="mean", **asked)
    assert beta < bk.Subgamma(sigma=0.25, c=0, dim=3).radius(**asked)


@pytest.mark.parametrize(
    ("law", "dim", "message"),
    [
        ("multinomial(5, [0.2, 0.3])", None, "add up to 1"),
        ("multinomial(5, 0.5)", None, "expected a list"),
        ("multinomial(2.5, [1])", None, "whole number"),
        ("multinomial(5, [0.5, 0.5])", 3, "has 2 coordinates"),
        ("mix(1*multinomial(5))", None, "law of vectors"),
        ("norm()", 0, "dim must be"),
        ("norm()", 10**7, "limit"),
    ],
)
def test_bad_laws_are_refused(law, dim, message):
    with pytest.raises(bk.InputError, match=message):
        from_law(law, dim=dim)
