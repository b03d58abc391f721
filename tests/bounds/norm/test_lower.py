"""The lower bounds: each law meets its hypothesis, and strays as far as is claimed."""

import itertools
import json
import math
import pickle
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import mp
from scipy import special, stats

import boundkit as bk
from boundkit.bounds.norm import floor
from boundkit.bounds.norm.lower import bounded, spikes
from boundkit.bounds.norm.lower.frame import Frame
from boundkit.bounds.norm.lower.squares import SumGrid, normal_square
from boundkit.errors import InputError
from boundkit.numerics.binomial import masses_below
from boundkit.plots.norm import radius_figure
from boundkit.precision import workprec

RNG = np.random.default_rng(5)
A, B, D = RNG.standard_normal((3, 3, 3))
DENSE = A @ A.T
FLAT = np.outer([1, 2, 0], [1, 2, 0]) + np.outer([0, 1, 1.0], [0, 1, 1])
METRIC = D @ D.T + np.eye(3)


def vector(form, sigma, c, **more):
    if form == "bounded":
        return bk.Subgamma.from_bounded(covariance=sigma, bound=c, **more)
    return (bk.Subgamma.from_glp23 if form == "glp23" else bk.Subgamma)(sigma=sigma, c=c, **more)


def square(x, d=3):
    x = np.asarray(x, float)
    return x if x.ndim == 2 else np.diag(np.broadcast_to(x, d))


def candidates(x, n, delta, metric=None):
    """Every law that the search tries, with the radius that it claims."""
    frame, grid = Frame.of(x.known, x.known.spectra(metric)), SumGrid(delta)
    with workprec(128):
        found = [*spikes.one_jump(frame, n, Fraction(delta))]
        if frame.form == "bounded":
            found += [*bounded.two_points(frame, n, grid), *bounded.one_hots(frame, n, grid)]
        else:
            found += spikes.gaussian_jumps(frame, n, grid)
    return [(math.sqrt(float(q) * frame.unit) / n * (1 - 1e-9), law) for q, law in found]


@cache
def axes(law):
    """The law's jumps in the user's coordinates, as rows, read off its own sampler."""

    class Probe(type(law)):
        def _multiples(self, size, m, rng):
            return np.eye(m)

    return Probe(
        **{name: getattr(law, name) for name in law.__dataclass_fields__ if name != "kind"}
    ).sample(sum(group["directions"] for group in law.as_dict()["groups"]))


@cache
def atoms(law):
    """Points and masses, from the definition of each kind."""
    rows, p = axes(law), float(law.chance)
    m = len(rows)
    signs = np.array(list(itertools.product([1.0, -1], repeat=m)))
    if law.kind == "sign_spikes":
        return np.vstack([signs @ rows, 0 * rows[0]]), np.r_[np.full(2**m, p / 2**m), 1 - p]
    if law.kind == "two_point":
        up = signs[:, 0] > 0
        signs[~up, 0] = -p / (1 - p)
        return signs @ rows, np.where(up, p, 1 - p) / 2 ** (m - 1)
    chances = law.chances.repeat(law.frame.count)
    return (np.eye(m + 1, m) - chances) @ rows, np.r_[chances, 1 - chances.sum()]


def cumulant(law, v):
    if law.kind != "gaussian_spikes":
        points, masses = atoms(law)
        logs = points @ v.T + np.log(masses)[:, None]
        return logs.max(axis=0) + np.log(np.exp(logs - logs.max(axis=0)).sum(axis=0))
    p, exponent = float(law.chance), ((v @ axes(law).T) ** 2).sum(axis=1) / 2
    return np.logaddexp(math.log1p(-p), math.log(p) + exponent)


def meets(law, form, sigma, c, trace=math.inf):
    sigma = square(sigma)
    if form == "bounded":
        points, masses = atoms(law)
        covariance = points.T * masses @ points
        return (
            np.allclose(masses @ points, 0)
            and np.linalg.norm(points, axis=1).max() <= c
            and np.linalg.eigvalsh(sigma - covariance)[0] > -1e-13
            and np.trace(covariance) <= trace
        )
    rng, c = np.random.default_rng(0), square(c)
    ways = np.vstack(
        [rng.standard_normal((300, 3)), np.linalg.pinv(axes(law)).T, np.linalg.svd(c)[2]]
    )
    ways /= np.maximum(np.linalg.norm(ways @ c.T, axis=1), 1e-3)[:, None]
    v = np.multiply.outer(np.linspace(0.01, 0.9999, 60), ways).reshape(-1, 3)
    allowed = (v @ sigma * v).sum(axis=1) / 2
    if form == "bernstein":
        allowed /= 1 - np.linalg.norm(v @ c.T, axis=1)
    return bool((cumulant(law, v) <= allowed + 1e-14 * (1 + (v * v).sum(axis=1))).all())


@cache
def all_counts(n, atoms):
    bars = np.array(list(itertools.combinations(range(n + atoms - 1), atoms - 1)))
    counts = np.diff(bars, prepend=-1, append=n + atoms - 1) - 1.0
    return counts, special.gammaln(n + 1) - special.gammaln(counts + 1).sum(axis=1)


def exact_tail(law, n, radius, metric=1):
    """By a sum over all counts of the atoms, or over the number of Gaussian jumps."""
    metric = square(metric, law.dim)
    if law.kind == "gaussian_spikes":
        weights = np.linalg.eigvalsh(axes(law) @ metric @ axes(law).T)
        return sum(
            stats.binom.pmf(k, n, float(law.chance))
            * float(bk.chi_square_tail(weights, x=(n * radius) ** 2 / k))
            for k in range(1, n + 1)
        )
    points, masses = atoms(law)
    counts, log_ways = all_counts(n, len(masses))
    means = counts @ points / n
    far = (means @ metric * means).sum(axis=1) > radius**2
    return np.exp(log_ways[far] + counts[far] @ np.log(masses)).sum()


SCALES = [2.0, [0.5, 3, 1], [0, 2, 2], B, FLAT, 0]
PROBLEMS = [
    *itertools.product(("glp23", "bernstein"), (1.5, [1, 4, 0], DENSE, FLAT), SCALES),
    *itertools.product(("bounded",), (1.5, [1, 4, 0], DENSE, FLAT), (4, 20)),
]


@pytest.mark.parametrize("metric", [None, [3, 1, 0], METRIC], ids=["plain", "diagonal", "dense"])
@pytest.mark.parametrize("problem", range(len(PROBLEMS)))
def test_each_law_meets_its_hypothesis_and_strays_as_far_as_claimed(problem, metric):
    form, sigma, c = PROBLEMS[problem]
    n, delta = [(1, 1e-3), (6, 0.02), (9, 1e-4)][problem % 5 % 3]
    found = candidates(vector(form, sigma, c, dim=3), n, delta, metric)
    assert found
    for radius, law in found:
        assert meets(law, form, sigma, c), law
        assert exact_tail(law, n, radius, 1 if metric is None else metric) > delta, law


@pytest.mark.parametrize("form", ["glp23", "bernstein", "bounded"])
def test_a_longer_jump_breaks_the_hypothesis_and_a_larger_radius_is_not_reached(form):
    for radius, law in candidates(vector(form, [4, 1, 1], 9), 8, 1e-3):
        assert not meets(replace(law, sizes=1.1 * law.sizes), form, [4, 1, 1], 9), law
        if (form, law.kind) != ("bounded", "sign_spikes"):  # B forces more than one such jump
            assert exact_tail(law, 8, 1.5 * radius) <= 1e-3, law


@pytest.mark.parametrize(("n", "delta"), [(40, 1e-2), (40, 1e-8), (120, 1e-4)])
def test_one_hot_laws_stray_as_far_as_claimed(n, delta):
    found = candidates(vector("bounded", [1, 1, 0.7], 7), n, delta)
    found = [(radius, law) for radius, law in found if law.kind == "one_hot"]
    assert found
    for radius, law in found:
        assert meets(law, "bounded", [1, 1, 0.7], 7)
        assert exact_tail(law, n, radius) > delta > exact_tail(law, n, 1.2 * radius)


@pytest.mark.parametrize("metric", [None, [3, 1, 2], METRIC])
@pytest.mark.parametrize(
    ("sigma", "trace"), [(1, 2), (DENSE, 0.5), ([100, 90, 1], 9), (1, 2.99999)]
)
def test_the_laws_keep_to_a_trace(sigma, trace, metric):
    for radius, law in candidates(vector("bounded", sigma, 3, trace=trace, dim=3), 6, 0.01, metric):
        assert meets(law, "bounded", sigma, 3, trace)
        assert exact_tail(law, 6, radius, 1 if metric is None else metric) > 0.01


def test_labels_pair_the_coordinates():
    x = vector("glp23", {"a": 4, "b": 1, "c": 1}, {"c": 9, "b": 9, "a": 0.1})
    for _, law in candidates(x, 1, 1e-6):
        assert meets(law, "glp23", [4, 1, 1], [0.1, 9, 9])


def test_samples_have_the_atoms_and_the_covariance_of_the_law():
    laws = [law for _, law in candidates(vector("bounded", DENSE, 20), 40, 0.01, METRIC)]
    assert {law.kind for law in laws} == {"sign_spikes", "two_point", "one_hot"}
    for law in laws:
        (points, masses), drawn = atoms(law), pickle.loads(pickle.dumps(law)).sample(20_000, rng=1)
        counts = [np.isclose(drawn, point).all(axis=1).sum() for point in points]
        assert stats.chisquare(counts, 20_000 * masses).pvalue > 1e-6
    gaussian = bk.Subgamma(sigma=DENSE, c=0).compare(n=50, delta=0.01, metric=METRIC).worst_law
    assert gaussian.kind == "gaussian"
    assert np.allclose(np.cov(gaussian.sample(100_000, rng=1).T), DENSE, atol=0.1)


def norm_of_mean(x):
    return np.linalg.norm(x.mean(axis=1), axis=-1)


@pytest.mark.parametrize(
    ("form", "c", "n"),
    [("bounded", 3, 20), ("bounded", 9, 20), ("bernstein", 1, 20), ("glp23", 3, 2)],
)
def test_the_falsifier_rejects_less_than_the_lower_bound_and_not_the_upper(form, c, n):
    table = vector(form, 1 / np.arange(1, 31), c).compare(n=n, delta=0.05)
    for radius, status in ((table.lower_bound, "rejected"), (table.answer, "confirmed")):
        delta = 0.04 if status == "rejected" else 0.06
        asked = {"n": n, "radius": float(radius), "delta": delta, "trials": 200_000}
        assert bk.check_tail(norm_of_mean, table.worst_law, **asked).status == status


def test_falsify_takes_the_law_as_it_is():
    table = vector("bounded", [2, 1], 4).compare(n=10, delta=0.05)

    def too_small(law, n, delta):
        return float(table.lower_bound)

    asked = {"laws": table.worst_law, "n": 10, "delta": 0.04, "examples": 1}
    assert bk.falsify(lambda x: x.mean(axis=1), too_small, **asked).status == "rejected"


@settings(max_examples=40, deadline=None)
@given(
    st.sampled_from(["glp23", "bernstein", "bounded"]),
    st.lists(st.floats(1e-6, 10), min_size=1, max_size=8),
    st.floats(0, 30),
    st.integers(1, 40) | st.integers(1, 10**9),
    st.floats(1e-30, 0.999),
)
def test_the_lower_bound_is_below_every_bound(form, sigma, c, n, delta):
    scale = c + (1.001 * math.sqrt(sum(sigma)) if form == "bounded" else 0)
    table = vector(form, sigma, scale).compare(n=n, delta=delta)
    assert table.lower_bound.certified
    assert table.lower_bound.side == "lower"
    assert 0 <= table.lower_bound <= table.answer


def test_one_bounded_vector_attains_chebyshevs_inequality():
    table = vector("bounded", [3, 1], 1000).compare(delta=0.01)
    assert 19.999 < table.lower_bound <= 20


@pytest.mark.parametrize("form", ["glp23", "bernstein", "bounded"])
def test_a_tail_and_a_sample_size_are_bracketed(form):
    x = vector(form, [2, 1], 6)
    table = x.compare(n=8, radius=3)
    assert table.answer / 100 < table.lower_bound <= table.answer
    assert exact_tail(table.worst_law, 8, 3) >= table.lower_bound
    table = x.compare(radius=3, delta=1e-4)
    assert table.answer / 3 < table.lower_bound <= table.answer
    assert exact_tail(table.worst_law, table.lower_bound - 1, 3) > 1e-4


@pytest.mark.parametrize("form", ["glp23", "bernstein", "bounded"])
@pytest.mark.parametrize(
    ("sigma", "c", "dim", "asked"),
    [
        (1, 3, 2, {"n": 10**100, "delta": "1e-1000"}),
        (1, 3, 2, {"n": 10**100, "delta": 0.01}),
        (1, 3, 2, {"n": 1, "delta": "1e-1000"}),
        (1, 3, 2, {"n": 2000, "delta": "1e-1000"}),
        (1, 10**8, 10**15, {"n": 1000, "delta": 1e-6}),
        ("1e-900", "1e-449", 4, {"n": 30, "delta": 1e-6}),
        ("1e900", "1e451", 4, {"n": 30, "delta": 1e-6}),
        (1, 3, 2, {"radius": 1e-10, "delta": 1e-6}),
    ],
)
def test_extremes_are_bracketed(form, sigma, c, dim, asked):
    table = vector(form, sigma, c, dim=dim).compare(**asked)
    low, high = (mp.convert(getattr(x, "point", x)) for x in (table.lower_bound, table.answer))
    assert high / 4 < low <= high
    assert json.loads(json.dumps(table.worst_law_data))["description"] == str(table.worst_law)


def test_what_cannot_be_exceeded_has_the_trivial_bound():
    still = vector("bernstein", 0, 1, dim=2)
    assert float(still.compare(n=3, delta=0.1).lower_bound) == 0
    assert still.compare(radius=1, delta=0.1).lower_bound == 1
    assert not still.compare(n=3, delta=0.1).worst_law.sample(4).any()
    assert float(vector("bounded", [1, 1], 2).compare(n=3, radius=2).lower_bound) == 0


def test_a_huge_vector_is_not_sampled():
    law = vector("glp23", 1, 1, dim=10**15).compare(delta=0.1).worst_law
    with pytest.raises(InputError, match="past the limit"):
        law.sample(1)


def test_a_figure_shows_the_lower_bound():
    x, asked = vector("bounded", [2, 1], 4), {"n": 100, "delta": 0.01}
    [axes, _] = radius_figure(x.curves(**asked), table := x.compare(**asked)).axes
    [line] = [line for line in axes.lines if line.get_label() == "lower bound"]
    assert np.interp(100, *line.get_data()) == pytest.approx(float(table.lower_bound))


def test_the_table_names_the_law():
    table = vector("bounded", [2, 1], 4).compare(n=10, delta=0.05)
    [row] = [row for row in table.rows() if row[0] == "lower_bound"]
    assert (row[1], row[3]) == (str(table.lower_bound), f"attained by {table.worst_law}")


def test_the_gaussian_floor_encloses_the_quantile_of_a_dense_covariance():
    found = bk.Subgamma(sigma=[[2, 2], [2, 2]], c=1).compare(delta="0.05").gaussian_floor
    with mp.workdps(40):
        assert found.certified
        assert found.lower <= 2 * mp.sqrt(2) * mp.erfinv(mp.mpf("0.95")) <= found.upper


def test_eigenvalues_are_bounded_from_below():
    spectrum = bk.Subgamma(sigma=DENSE, c=0).known.sigma.spectrum
    with mp.workdps(40):
        true = mp.eigsy(mp.matrix(DENSE.tolist()), eigvals_only=True)
        for low, x in zip(np.sort(floor.weights_below(spectrum)), true, strict=True):
            assert x * (1 - 1e-9) < mp.mpf(low) * int(spectrum.top.p) / int(spectrum.top.q) <= x


@pytest.mark.parametrize(("n", "mean"), [(7, 0.3), (300, 150.0), (10**30, 40.5), (None, 900.25)])
def test_listed_masses_are_just_below_the_true_ones(n, mean):
    with mp.workdps(80):
        for k, mass in zip(*masses_below(n, mean, 30), strict=True):
            k, m = int(k), mp.mpf(mean)
            if n is None:
                true = m**k * mp.exp(-m) / mp.factorial(k)
            else:
                true = mp.binomial(n, k) * (m / n) ** k * (1 - m / n) ** (n - k)
            assert true * (1 - 1e-9) < mass < true


@pytest.mark.parametrize("delta", [0.5, 1e-2, 1e-9, 1e-100])
def test_convolved_squares_are_just_below_the_chi_square_quantile(delta):
    for weights, count in (([1.0], [200]), ([1.0], [10**7]), (1 / np.arange(1, 201), [1] * 200)):
        total = SumGrid(delta).weighted([normal_square()], np.array(weights), np.array(count))
        true = float(bk.chi_square_quantile(weights, df=count, delta=delta))
        assert 0.85 * true < total.quantile(delta) < true


@pytest.mark.parametrize("n", [1, 30, 200_001, 10**8])
def test_squared_sums_of_signs_are_below_the_binomial_law(n):
    found = SumGrid(1e-30).signs(n)
    above = np.cumsum(found.masses[::-1])[::-1]
    least = np.ceil((n + np.sqrt(found.values * n)) / 2)
    assert (above <= 2 * stats.binom.sf(least - 1, n, 0.5)).all()
