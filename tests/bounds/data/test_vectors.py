"""Radii for vectors from data alone: their coverage by exact sums, and what a tally promises."""

import itertools
import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from scipy import stats

from boundkit.bounds.data.terms import Ball, Terms
from boundkit.bounds.data.vectors import MAX_MATRIX, METHODS
from boundkit.bounds.method import applicable
from boundkit.errors import UnmetHypothesisError

NAMES = [method.name for method in METHODS]
DELTA = Fraction(1, 20)


def unit_ball(d):
    return Ball(np.zeros(d), 1.0)


def tally(x, name="spectral", delta=DELTA, *, ball=None, anytime=False):
    terms = Terms(ball or unit_ball(x.shape[1]), None if anytime else len(x), delta)
    result = applicable(METHODS, terms, name)[0].tally(terms)
    result.add(x)
    return result


def radius(*args, **options):
    return float(tally(*args, **options).confidence().radius)


def sphere(n, d, seed=0):
    z = np.random.default_rng(seed).normal(size=(n, d))
    return z / np.linalg.norm(z, axis=1, keepdims=True) * (1 - 1e-15)


def miss_probability(atoms, masses, n, delta, radius_of):
    """At least the chance of a miss: samples too rare to be worth trying count as misses."""
    atoms = np.array(atoms, dtype=float)
    heads = itertools.product(range(n + 1), repeat=len(masses) - 1)
    counts = np.array([(*head, n - sum(head)) for head in heads if sum(head) <= n])
    chances = stats.multinomial.pmf(counts, n, masses)
    errors = np.linalg.norm(counts @ atoms / n - masses @ atoms, axis=1)
    rare = chances < float(delta) / (10 * len(counts))
    tried = zip(counts[~rare], chances[~rare], errors[~rare], strict=True)
    misses = [p for k, p, error in tried if error > radius_of(np.repeat(atoms, k, axis=0))]
    return chances[rare].sum() + sum(misses)


def two_point_laws(n):
    for p in (0.5, 0.1, min(0.9, 1 / n), min(0.8, 2.9 / n)):
        yield [[1], [-1]], np.array([p, 1 - p])
    yield [[0.6, 0.8], [0, 0]], np.array([min(0.7, 2.5 / n), 1 - min(0.7, 2.5 / n)])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("n", [1, 2, 3, 5, 10, 30, 100, 1000])
def test_two_point_laws_and_rare_far_atoms_are_covered(name, n):
    known = cache(lambda data: radius(np.frombuffer(data).reshape(n, -1), name))
    for atoms, masses in two_point_laws(n):
        assert miss_probability(atoms, masses, n, DELTA, lambda x: known(x.tobytes())) <= DELTA


@pytest.mark.parametrize("delta", [Fraction(9, 10), Fraction(1, 10**6)])
@pytest.mark.parametrize(("n", "masses"), [(1, [0.3, 0.3]), (14, [0.3, 0.3]), (200, [0.004, 0.01])])
def test_three_point_laws_are_covered(n, masses, delta):
    atoms, masses = [[1, 0], [0, -1], [-0.6, 0.8]], np.array([*masses, 1 - sum(masses)])
    assert miss_probability(atoms, masses, n, delta, lambda x: radius(x, delta=delta)) <= delta


@pytest.mark.parametrize(
    "too_small",
    [lambda x: radius(x) / 10, lambda x: 4 * math.sqrt(x.var() / len(x))],
    ids=["a tenth of ours", "plug-in"],
)
def test_exact_sums_reject_a_radius_that_is_too_small(too_small):
    assert miss_probability([[1], [-1]], np.array([0.025, 0.975]), 100, DELTA, too_small) > DELTA


def chance_of_any_miss(p, last, radius_of):
    """Exactly, over all paths of signs up to the last n."""
    alive, missed = np.ones(1), 0.0
    for n in range(1, last + 1):
        alive = np.convolve(alive, [1 - p, p])
        for k in np.flatnonzero(alive):
            x = np.repeat([[1.0], [-1.0]], [k, n - k], axis=0)
            if alive[k] < 1e-3 or abs(2 * k / n - 2 * p) > radius_of(x):
                missed, alive[k] = missed + alive[k], 0
    return missed


@pytest.mark.parametrize("name", ["spectral", "empirical_bernstein"])
def test_the_radius_for_any_time_covers_every_n_at_once(name):
    delta = Fraction(1, 2)
    assert chance_of_any_miss(0.03, 60, lambda x: radius(x, name, delta, anytime=True)) <= delta


def test_a_normal_quantile_does_not_cover_every_n_at_once():
    assert chance_of_any_miss(0.03, 60, lambda x: 0.68 * 0.35 / math.sqrt(len(x))) > 0.9


def test_the_radius_nears_the_gaussian_quantile_in_many_dimensions():
    quantile = math.sqrt(stats.chi2.isf(1e-6, 200) / 200 / 20_000)
    x, delta = sphere(20_000, 200), Fraction(1, 10**6)
    fixed = radius(x, delta=delta)
    assert quantile < fixed < 1.25 * quantile
    assert radius(x, delta=delta, anytime=True) < 1.1 * fixed


def test_mcdiarmids_radius_is_the_published_one():
    assert radius(sphere(400, 3), "mcdiarmid") == pytest.approx(
        (1 + (2 * math.log(20)) ** 0.5) / 20
    )


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_empirical_bernstein_is_at_least_the_published_radius_on_sorted_rows(order):
    x = np.repeat([[1.0], [-1.0]], [3, 997], axis=0)[order]
    before = np.append(0, np.cumsum(x)[:-1] / np.arange(1, 1000))
    squares, a = np.sum((x[:, 0] - before) ** 2), np.linspace(0.01, 0.8, 200)
    published = np.min(((-np.log1p(-a) - a) * squares / 4 + 4 * math.log(40)) / (1000 * a))
    assert published < radius(x, "empirical_bernstein") < 1.5 * published


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("centre", "reach"), [(1e6, 1.0), (0.0, 1e-300), (-1e300, 1e300)])
def test_the_result_follows_the_centre_and_the_units_but_not_the_order(name, centre, reach):
    z = sphere(200, 5) * 0.9
    moved = (centre + reach * z)[np.argsort(z[:, 0])]
    result = tally(moved, name, ball=Ball(np.full(5, centre), reach)).confidence()
    assert float(result.radius) / reach == pytest.approx(radius(z, name), rel=1e-5)
    assert (result.estimate - centre) / reach == pytest.approx(z.mean(axis=0), abs=1e-9)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.float32])
@pytest.mark.parametrize("size", [(3000, 4), (30, 100)])
def test_other_types_in_a_read_only_map_give_the_same_radius(dtype, size, tmp_path):
    x = np.random.default_rng(0).integers(2, size=size)
    np.save(tmp_path / "x.npy", x.astype(dtype))
    ball = Ball(np.zeros(size[1]), 10.0)
    assert radius(np.load(tmp_path / "x.npy", mmap_mode="r"), ball=ball) == radius(
        1.0 * x, ball=ball
    )


def test_constant_data_get_a_radius_of_order_one_over_n():
    # A mass of 3/n at distance 1.5 goes unseen one time in 20.
    assert 1.5 * 3 / 5000 < radius(np.tile([0.5, 0, 0], (5000, 1))) < 1.5 * 15 / 5000


def test_delta_may_be_below_any_double():
    x = sphere(20_000, 2)
    assert radius(x) < radius(x, delta=Fraction(1, 10**400)) < 0.4


@pytest.mark.parametrize(("n", "d"), [(9000, 20), (60, 100)])
def test_batches_may_be_overwritten_and_looked_at(n, d):
    x, buffer = sphere(n, d), np.empty((n // 30, d))
    stream = tally(x[: n // 30].copy(), anytime=True)
    for batch in np.split(x, 30)[1:]:
        buffer[:] = batch
        stream.add(buffer)
        result = stream.confidence()
    assert float(result.radius) == pytest.approx(radius(x, anytime=True), rel=5e-3)
    assert result.estimate == pytest.approx(x.mean(axis=0), abs=1e-14)


def test_the_method_is_chosen_from_the_terms():
    def chosen(n, d=3):
        return applicable(METHODS, Terms(unit_ball(d), n, DELTA))[0].name

    assert [chosen(n) for n in (10, 1000, None)] == ["mcdiarmid", "spectral", "spectral"]
    wide = [chosen(n, MAX_MATRIX + 1) for n in (1000, 10**6, None)]
    assert wide == ["spectral", "mcdiarmid", "empirical_bernstein"]
    with pytest.raises(UnmetHypothesisError, match="fixed in advance"):
        applicable(METHODS, Terms(unit_ball(3), None, DELTA), "mcdiarmid")


@pytest.mark.parametrize("name", NAMES)
def test_a_forecast_for_the_pilots_own_size_is_its_radius(name):
    pilot = tally(sphere(300, 5), name)
    assert pilot.forecast(300) == pytest.approx(float(pilot.confidence().radius))
    widths = [pilot.forecast(10**k) for k in range(16)]
    assert widths == sorted(widths, reverse=True)


@pytest.mark.parametrize("decay", [0, 0.35, 1])
def test_a_forecast_allows_for_the_spread_of_a_small_pilots_spectrum(decay):
    x = sphere(10_000, 200) / np.arange(1, 201) ** decay
    delta = Fraction(1, 10**6)
    forecasts = [tally(pilot, delta=delta).forecast(len(x)) for pilot in np.split(x[:400], 8)]
    assert np.mean(forecasts) == pytest.approx(radius(x, delta=delta), rel=0.06)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("n", [1, 100, 1000])
def test_the_worst_half_width_is_nearly_attained_and_never_passed(name, n):
    ball = Ball(np.array([5.0]), 3.0)
    terms = Terms(ball, n, DELTA)
    worst = applicable(METHODS, terms, name)[0].worst(terms, n)
    samples = (np.repeat([[2.0], [8.0]], [k, n - k], axis=0) for k in (0, n // 2))
    assert 0.9 * worst < max(radius(x, name, ball=ball) for x in samples) <= worst
