"""The bounds for bounded vectors against exact tails, exact moments and the worst martingales."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx
from scipy import optimize, special, stats

import boundkit as bk
from boundkit.bounds.norm import bentkus, moments
from boundkit.theorems.norm.bounded import DIMENSION_FREE

NEEDS_INDEPENDENCE = {"bousquet", "mcdiarmid", "cantelli"}


def exact_sum(atoms, masses, n):
    """The norms that the mean of n draws can take, and their masses. The atoms are centred."""
    k = len(masses)
    cuts = np.array([*itertools.combinations(range(n + k - 1), k - 1)])
    counts = np.diff(cuts, prepend=-1, append=n + k - 1) - 1
    logs = special.gammaln(n + 1) - special.gammaln(counts + 1).sum(axis=1)
    return np.linalg.norm(counts @ atoms, axis=1) / n, np.exp(logs + counts @ np.log(masses))


def drawn_law(seed):
    """Four atoms in up to three dimensions, of which some are rare and some lean the same way."""
    rng = np.random.default_rng(seed)
    masses = np.r_[1, 10 ** rng.uniform(-3, 0, 3)]
    masses /= masses.sum()
    atoms = rng.normal(size=(4, 1 + seed % 3)) + rng.uniform(0, 2)
    atoms[0] = 0
    atoms[1:] /= np.linalg.norm(atoms[1:], axis=1, keepdims=True)
    atoms -= masses @ atoms
    spectrum = np.linalg.eigvalsh(atoms.T * masses @ atoms)
    return atoms, masses, spectrum * (1 + 1e-9), np.linalg.norm(atoms, axis=1).max() * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_every_bound_keeps_its_promise_exactly(seed):
    atoms, masses, spectrum, bound = drawn_law(seed)
    x = bk.Subgamma.from_bounded(covariance=spectrum, bound=bound)
    sums = {n: exact_sum(atoms, masses, n) for n in (3, 60)}
    for n, delta in itertools.product(sums, (0.2, 1e-3, 1e-8)):
        norms, chances = sums[n]
        best = float(x.radius(n=n, delta=delta))
        assert chances[norms > best].sum() <= delta
    assert chances[norms > 0.5 * best].sum() > delta


@pytest.mark.parametrize(
    ("method", "share"), [("moments", 0.85), ("dimension_free", 0.75), ("bentkus", 0.9)]
)
def test_a_slightly_smaller_radius_fails_for_a_coin(method, share):
    counts, p, n = np.arange(2001), 0.02, 2000
    mass, errors = stats.binom.pmf(counts, n, p), np.abs(counts / n - p)
    x = bk.Subgamma.from_bounded(covariance=[p * (1 - p)], bound=1 - p)
    radius = float(x.radius(n=n, delta=1e-6, method=method))
    assert mass[errors > radius].sum() <= 1e-6 < mass[errors > share * radius].sum()


@pytest.mark.parametrize(("d", "n", "delta"), [(20, 12, 0.05), (100, 40, 1e-2), (100, 40, 1e-9)])
def test_one_hot_vectors_keep_the_promise_exactly(d, n, delta):
    """The squared norm is Σ counts² - n²/d, whose law comes from a product of Poisson laws."""
    one, law = np.zeros((n + 1, n * n + 1)), np.zeros((n + 1, n * n + 1))
    law[0, 0], counts = 1, np.arange(n + 1)
    for _ in range(d):
        one, law = law, np.zeros_like(one)
        for k, mass in zip(counts, stats.poisson.pmf(counts, n / d), strict=True):
            law[k:, k * k :] += mass * one[: n + 1 - k, : n * n + 1 - k * k]
    chances = law[n] / law[n].sum()
    norms = np.sqrt(np.maximum(np.arange(n * n + 1) - n * n / d, 0)) / n
    x = bk.Subgamma.from_bounded(covariance=[1 / d] * (d - 1), bound=math.sqrt(1 - 1 / d) + 1e-9)
    radius = float(x.radius(n=n, delta=delta))
    assert chances[norms > radius].sum() <= delta < chances[norms > 0.7 * radius].sum()


def recursion(top, trace, n, pivots):
    m = min(trace, 0.5)
    rates = [arb(top), arb(trace), arb(top * m * (1 - m)).sqrt()]
    return float(moments.moment(rates, n, [arb(x) for x in pivots]))


@pytest.mark.parametrize("seed", range(6))
def test_the_recursion_is_above_exact_moments_for_any_pivots(seed):
    atoms, masses, spectrum, bound = drawn_law(seed)
    top, trace = spectrum.max() / bound**2, spectrum.sum() / bound**2
    for n, k in itertools.product((1, 4, 30), (1, 2, 5, 12)):
        norms, chances = exact_sum(atoms, masses, n)
        pivots = 10 ** np.random.default_rng(k).uniform(-0.3, 0.6, k)
        truth, found = chances @ (n * norms / bound) ** (2 * k), recursion(top, trace, n, pivots)
        assert truth <= found
        assert k > 1 or found == pytest.approx(truth)


def test_the_recursion_tends_to_the_moments_of_a_gaussian():
    n, d, k = 10**12, 7, 10
    found = recursion(0.01, 0.01 * d, n, [1e5] * k)
    assert found == pytest.approx(stats.chi2(d).moment(k) * (0.01 * n) ** k, rel=1e-3)


def worst_martingale(top, trace, n, radius):
    """The chance of ending beyond `radius` for the best steering, with B = 1 and a grid of steps.

    Each step has a part z along the sum and a length; a linear programme picks its law.
    """
    z, length = np.meshgrid(np.linspace(-1, 1, 21), np.linspace(0, 1, 6))
    z, square = z.ravel(), np.maximum(z**2, length**2).ravel()
    places = np.linspace(0, n, 6 * n + 1)
    limits = {"A_ub": [z * z, square], "b_ub": [top, trace], "A_eq": [z, z**0], "b_eq": [0, 1]}

    def worth(r, later):
        return -optimize.linprog(-later(np.sqrt(r * r + 2 * r * z + square + 1e-14)), **limits).fun

    def later(r):
        return 1.0 * (r > radius * n)

    for step in reversed(range(n)):
        values = np.array([worth(r, later) for r in places[: 6 * step + 1]])

        def later(r, values=values):
            return values[np.minimum((6 * r + 1e-9).astype(int), len(values) - 1)]

    return values[0]


@pytest.mark.parametrize(("top", "d"), [(0.02, 10), (0.1, 2)])
def test_no_martingale_breaks_the_radius_that_is_offered_for_them(top, d):
    x = bk.Subgamma.from_bounded(covariance=top, bound=1, dim=d)
    radius = float(x.radius(n=6, delta=0.01, martingale=True))
    assert worst_martingale(top, top * d, 6, radius) <= 0.01
    assert worst_martingale(top, top * d, 6, 0.65 * radius) > 0.01


def test_martingales_get_only_the_bounds_that_hold_for_them():
    x, asked = bk.Subgamma.from_bounded(covariance=[1], bound=3), {"n": 50, "delta": 0.01}
    plain, steered = x.compare(**asked).bounds, x.compare(**asked, martingale=True).bounds
    assert plain.keys() - steered.keys() == NEEDS_INDEPENDENCE
    for method in NEEDS_INDEPENDENCE:
        with pytest.raises(bk.UnmetHypothesisError, match="independent"):
            x.radius(**asked, method=method, martingale=True)


def test_a_martingale_cannot_use_a_spectrum_that_the_trace_caps():
    x = bk.Subgamma.from_bounded(covariance=[3, 2, 1.5, 1], bound=2, trace=4)
    plain, steps = (x.compare(n=50, delta=0.01, martingale=m).bounds for m in (False, True))
    capped = {name for name in steps if steps[name] == plain[name]}
    assert capped == {"moments", "chebyshev", "pinelis_bennett", "pinelis_hoeffding", "bound"}
    for name in ("dimension_free", "sphere_mixing"):  # these fall back on the whole of Σ
        assert steps[name] > 1.05 * plain[name]


@pytest.mark.parametrize(
    ("n", "bound", "delta"), [(30, 4, 0.01), (1000, 12, 1e-9), (10**5, 70, 0.3)]
)
def test_the_search_finds_the_best_dimension_free_bound(n, bound, delta):
    spectrum = 1 / np.arange(1, 201)
    known = {"op_norm": 1, "trace": spectrum.sum(), "b": bound, "n": n, "delta": delta}

    def radius(point):
        u, s, t = np.exp(point[0]), np.exp(point[1]) / bound**2, special.expit(point[2])
        log_det, phi = -np.log1p(-np.outer(t, spectrum)).sum(axis=1), special.hyp1f1(1, 3, u)
        return DIMENSION_FREE.floats(**known, u=u, s=s, t=t, log_det=log_det, phi=phi)

    ranges = [(-5, 2), (-9, 2), (-6, 6)]
    best = optimize.differential_evolution(
        radius, ranges, tol=1e-6, rng=0, vectorized=True, updating="deferred", polish=False
    )
    x = bk.Subgamma.from_bounded(covariance=spectrum, bound=bound)
    assert 0.9999 * best.fun < x.radius(n=n, delta=delta, method="dimension_free") <= best.fun


def test_the_dimension_free_bound_tends_to_chernoffs_for_a_gaussian():
    spectrum, t = 1 / np.arange(1, 51), np.linspace(0.5, 0.999, 5000)
    squares = (-np.log1p(-np.outer(t, spectrum)).sum(axis=1) + 2 * math.log(1e6)) / t
    x = bk.Subgamma.from_bounded(covariance=spectrum, bound=10)
    radius = x.radius(n=10**16, delta=1e-6, method="dimension_free")
    assert 1e8 * float(radius) == pytest.approx(math.sqrt(squares.min()), rel=1e-5)


@pytest.mark.parametrize(("n", "bound"), [(30, 1), (30, 30), (1000, 3), (10**7, 1.5), (10**7, 1e3)])
@pytest.mark.parametrize("delta", [0.9, 1e-3, 1e-7])
def test_bentkus_agrees_with_a_plain_sum(n, bound, delta):
    p = 1 / (1 + bound**2)
    sd = math.sqrt(n * p * (1 - p))
    counts = np.arange(max(0, int(n * p - 2 * sd)), min(n, int(n * p + 20 * sd + 60)) + 1)
    mass = stats.binom.pmf(counts, n, p)
    best = optimize.minimize_scalar(
        lambda a: a + math.sqrt(2 * mass @ np.maximum(counts - n * p - a, 0) ** 2 / delta),
        bounds=(-sd, min(8 * sd + 20, n - n * p)),
        options={"xatol": 1e-9},
    )
    x = bk.Subgamma.from_bounded(covariance=[0, 1, 0], bound=bound)
    radius = x.radius(n=n, delta=delta, method="bentkus")
    assert float(radius) == pytest.approx(best.fun * (bound + 1 / bound) / n, rel=1e-7)
    assert float(x.tail(n=n, radius=radius, method="bentkus")) == pytest.approx(delta, rel=1e-6)
    assert x.sample_size(radius=radius, delta=delta, method="bentkus") == n


@pytest.mark.parametrize("a", [-30, 0, 130])
def test_the_integral_for_a_long_binomial_sum_encloses_it(a):
    n = 9000
    ways = itertools.accumulate(range(n), lambda c, k: c * (n - k) // (k + 1), initial=1)
    total = sum(c * max(k - n // 2 - a, 0) ** 2 for k, c in enumerate(ways))
    with ctx.workprec(200):
        found = bentkus.excess(n, arb(0.5), arb(a), 70)
        assert found.contains(arb(total) / arb(2) ** n)
    assert found.rel_accuracy_bits() > 55


def test_bentkus_is_refused_off_a_line():
    for covariance, trace in (([1, 1e-30], None), ([1, 1], 1)):
        x = bk.Subgamma.from_bounded(covariance=covariance, bound=2, trace=trace)
        with pytest.raises(bk.UnmetHypothesisError, match="rank 1"):
            x.radius(delta=0.1, method="bentkus")


@pytest.mark.parametrize("metric", [None, [2, 0.5]])
def test_every_method_states_itself_and_draws_a_curve(metric):
    x = bk.Subgamma.from_bounded(covariance=[1, 0], bound=Fraction(7, 2))
    asked = {"n": 200, "delta": 1e-4, "metric": metric}
    table, radii = x.compare(**asked), x.curves(**asked, against="delta")
    here = np.abs(radii.x + 4).argmin()
    for method, radius in table.bounds.items():
        assert radius.text(4) in x.latex(**asked, method=method)
        assert radii.radii[method][here] == pytest.approx(float(radius))
    assert "given those before it" in x.latex(**asked, martingale=True)


@pytest.mark.parametrize("method", ["gaussian_mixing", "shifted_mixing", "glp23_max"])
def test_a_bound_that_cannot_win_is_left_out_but_answers_by_name(method):
    x, asked = bk.Subgamma.from_bounded(covariance=[4, 1, 1], bound=9), {"n": 99, "delta": 1e-3}
    table = x.compare(**asked)
    assert method not in table.bounds
    assert table.answer < x.radius(**asked, method=method)
