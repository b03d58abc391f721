"""Intervals for numbers in a range, against closed forms, plain sums and exact coverage."""

import itertools
import math
import pickle
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from flint import fmpq
from mpmath import mp, mpf
from scipy import special

from boundkit.bounds.data import betting
from boundkit.bounds.data.histogram import Histogram
from boundkit.bounds.data.methods import METHODS
from boundkit.bounds.data.terms import Range, Terms
from boundkit.bounds.method import applicable
from boundkit.errors import InputError
from boundkit.laws.chi_square.tails import chi_square_tail

KINDS = ["gaffke", "betting", "anytime"]


def terms_of(kind, n, low=0.0, high=1.0, delta="0.05"):
    return Terms(Range(low, high), None if kind == "anytime" else n, Fraction(delta))


def tally(kind, x, *args, batches=1, **options):
    terms = terms_of(kind, len(x), *args, **options)
    found = applicable(METHODS, terms, None if kind == "anytime" else kind)[0].tally(terms)
    for rows in np.array_split(np.asarray(x, float), batches):
        found.add(rows)
    return found


def limits(*args, **options):
    found = tally(*args, **options).confidence()
    return float(found.lower), float(found.upper)


def half_width(*args, **options):
    return np.ptp(limits(*args, **options)) / 2


def ones(k, n):
    return (np.arange(n) < k).astype(float)


def gaffke_p_value(x, low, m):
    return chi_square_tail(m - np.append(x, low), df=2, x=0)


def binomial_head(k, n, p):
    return mp.fsum(mp.binomial(n, j) * p**j * (1 - p) ** (n - j) for j in range(k + 1))


def test_gaffke_is_the_default_for_a_fixed_n_only():
    assert applicable(METHODS, terms_of("gaffke", 5))[0].name == "gaffke"
    assert applicable(METHODS, terms_of("anytime", 5))[0].name == "betting"
    with pytest.raises(InputError, match="fixed in advance"):
        applicable(METHODS, terms_of("anytime", 5), "gaffke")


@pytest.mark.parametrize("delta", ["0.9", "0.05", "1e-9", "1e-30"])
@pytest.mark.parametrize(
    ("k", "n"), [(0, 1), (1, 2), (7, 30), (0, 150), (75, 151), (34, 1000), (0, 10**6), (1, 10**6)]
)
def test_gaffke_is_clopper_pearson_to_nine_digits_on_the_safe_side(k, n, delta):
    found = tally("gaffke", ones(k, n), delta=delta).confidence()
    mirror = tally("gaffke", 1 - ones(k, n), delta=delta).confidence()
    assert found.lower.certified
    with mp.workdps(90):
        level, nearly = mpf(delta) / 2, 1 - mpf("1e-9")
        for upper in (found.upper.point, 1 - mirror.lower.point):
            assert binomial_head(k, n, upper) <= level < binomial_head(k, n, upper * nearly)
        for lower in (found.lower.point, 1 - mirror.upper.point):
            tails = [1 - binomial_head(k - 1, n, p) for p in (lower, lower / nearly)]
            assert tails[0] <= level < tails[1] if k else lower == 0


@pytest.mark.parametrize("delta", [0.05, 1e-30])
def test_a_million_zeros_and_ones_give_the_beta_quantiles(delta):
    k, n = 400_000, 10**6
    truth = (
        special.betaincinv(k, n + 1 - k, delta / 2),
        special.betainccinv(k + 1, n - k, delta / 2),
    )
    assert limits("gaffke", ones(k, n), delta=delta) == pytest.approx(truth, rel=1e-10)


@pytest.mark.parametrize("n", [5, 60, 200])
def test_gaffkes_limit_is_a_quantile_of_a_spline(n):
    x = np.random.default_rng(n).beta(2, 5, n)
    with mp.workdps(400):
        knots, m = [mpf(0), *map(mpf, x)], tally("gaffke", x).confidence().lower.point
        below = mp.fsum(
            (m - a) ** n / mp.fprod(b - a for b in knots if b != a) for a in knots if a < m
        )
        assert mpf("0.025") * (1 - 1e-7) < below <= mpf("0.025")


def test_gaffke_is_the_normal_interval_with_one_more_sample_at_each_end():
    x = np.random.default_rng(0).beta(2, 5, 1000)
    normal = 1.959964 * x.std(ddof=1) / math.sqrt(1000)
    assert half_width("gaffke", x) == pytest.approx(normal + 1 / 2000, rel=0.01)


LARGE = {
    "beta": (lambda rng, n: rng.beta(2, 5, n), 0, 1),
    "far from 0": (lambda rng, n: 1e9 + rng.normal(size=n), 1e9 - 9, 1e9 + 9),
    "wide range": (lambda rng, n: rng.random(n), 0, 1e12),
    "heavy tail": (lambda rng, n: rng.pareto(1.1, n), 0, 1e15),
    "spike": (lambda rng, n: 0.5 + rng.random(n) * rng.choice([1e-9] * 99 + [0.5], n), 0, 1),
}


@pytest.mark.parametrize("name", LARGE)
def test_cells_are_safe_and_cost_under_one_percent(name):
    draw, low, high = LARGE[name]
    x = draw(np.random.default_rng(1), 80_000)
    lower, upper = limits("gaffke", x, low, high)
    for y, end, m in ((x, low, lower), (-x, -high, -upper)):
        nearer = m + (y.mean() - m) / 100
        assert gaffke_p_value(y, end, m) < 0.025 < gaffke_p_value(y, end, nearer)


def wealth(x, terms, m):
    kappas, weights, scaled = betting._bets(terms)
    low, high = terms.region.low, terms.region.high
    odds = kappas * np.where(np.arange(len(kappas)) < scaled, ((m - low) / (high - m)) ** 0.5, 1)
    logs = [np.log1p(b * (x - m) / (m - low)).sum() for b in odds / (1 + odds)]
    assert math.fsum(weights) < 1
    return weights @ np.exp(logs)


@pytest.mark.parametrize("kind", KINDS[1:])
@pytest.mark.parametrize("name", LARGE)
@pytest.mark.parametrize("n", [20, 20_000])
def test_the_betting_limit_is_where_the_plain_wealth_reaches_its_goal(kind, name, n):
    draw, low, high = LARGE[name]
    x = draw(np.random.default_rng(2), n)
    lower, upper = limits(kind, x, low, high)
    for y, ends, m in ((x, (low, high), lower), (-x, (-high, -low), -upper)):
        terms = terms_of(kind, n, *ends, "0.025")
        assert wealth(y, terms, m + (y.mean() - m) / 200) < 40 <= wealth(y, terms, m)


def law_of_counts(laws):
    """The exact law of how often each of three values is drawn."""
    chances = {(0, 0, 0): 1}
    for law in laws:
        before, chances = chances, Counter()
        for (counts, chance), j in itertools.product(before.items(), range(3)):
            if law[j]:
                chances[(*counts[:j], counts[j] + 1, *counts[j + 1 :])] += chance * law[j]
    return chances


def law_with_mean(values, mean, middle):
    """`middle` is the share of the most mass that the middle value can have."""
    a, b, c = values
    mass = middle * min((mean - a) / (b - a), (c - mean) / (c - b))
    top = (mean - a - mass * (b - a)) / (c - a)
    return 1 - mass - top, mass, top


def rational(x):
    return fmpq(*float(x).as_integer_ratio())


def worst_miss(lower_limit, values, n):
    """Over laws on these values, alike or not. The worst means lie just below a limit."""
    exact = tuple(map(rational, values))
    lowers = {
        counts: rational(lower_limit(np.repeat(values, counts)))
        for counts in law_of_counts([(1, 1, 1)] * n)
    }
    means = {m - fmpq(1, 10**12) for m in lowers.values() if values[0] + 1e-9 < float(m)}
    worst = 0
    for mean in sorted(means)[:: 1 + len(means) // 25]:
        for shares in ([0], [1], [fmpq(1, 2)], [0, 1], [1] * (n - 1) + [0]):
            laws = [law_with_mean(exact, mean, shares[i % len(shares)]) for i in range(n)]
            chances = law_of_counts(laws).items()
            worst = max(worst, sum(p for counts, p in chances if mean < lowers[counts]))
    return Fraction(str(worst))


@pytest.mark.parametrize("values", [(0, 0.25, 1), (0, 0.875, 1), (0.25, 0.5, 0.75)])
@pytest.mark.parametrize("n", [1, 2, 7])
@pytest.mark.parametrize("kind", KINDS)
def test_coverage_by_exact_sums(kind, n, values):
    assert worst_miss(lambda x: limits(kind, x, delta="0.2")[0], values, n) <= Fraction(1, 10)


def test_the_exact_sums_reject_a_slightly_higher_limit_and_the_normal_one():
    assert worst_miss(lambda x: limits("gaffke", x, delta="0.21")[0], (0, 0.25, 1), 2) > 0.1
    assert worst_miss(lambda x: x.mean() - 1.2816 * x.std() / 7**0.5, (0, 0.875, 1), 7) > 0.1


@pytest.mark.parametrize(("kind", "valid"), [("anytime", True), ("gaffke", False)])
def test_only_the_bets_hold_along_a_whole_path(kind, valid):
    lower = cache(lambda k, n: limits(kind, ones(k, n), delta="0.2")[0])
    for p in (0.2, 0.5):
        alive = np.ones(1)
        for n in range(1, 61):
            alive = np.convolve(alive, [1 - p, p])
            while lower(len(alive) - 1, n) > p:
                alive = alive[:-1]
        assert (1 - alive.sum() <= 0.1) == valid


@pytest.mark.parametrize("kind", KINDS)
def test_order_and_batches_do_not_matter(kind):
    x = np.random.default_rng(3).normal(size=200_000)
    whole = limits(kind, x, -9, 9)
    assert limits(kind, np.sort(x), -9, 9) == whole
    assert limits(kind, np.sort(x), -9, 9, batches=777) == pytest.approx(whole, rel=1e-9)
    assert tally(kind, x, -9, 9).confidence().estimate == pytest.approx(x.mean(), abs=1e-15)


def test_memory_is_bounded_and_rows_are_neither_changed_nor_shared():
    histogram, rng, rows = Histogram(), np.random.default_rng(4), np.empty(30_000)
    total = 0
    for _ in range(40):
        before = rng.random(out=rows).copy()
        histogram.add(rows)
        total += rows.sum()
        assert (rows == before).all()
    assert len(pickle.dumps(histogram)) < 3e6
    assert histogram.cells().mean() == pytest.approx(total / 1.2e6, rel=1e-13)


@pytest.mark.parametrize("kind", KINDS)
def test_one_infinite_end_gives_one_limit(kind):
    x = np.random.default_rng(5).pareto(1.5, 300)
    found = tally(kind, x, 0, math.inf).confidence()
    assert float(found.upper) == float(found.radius) == math.inf
    assert 0 < float(found.lower) < x.mean()
    assert limits(kind, -x, -math.inf, 0) == pytest.approx((-math.inf, -float(found.lower)))


def test_one_limit_spends_all_of_delta():
    assert limits("gaffke", [8], 0, math.inf)[0] == pytest.approx(8 * 0.05, rel=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_the_radius_reaches_the_farther_limit(kind):
    found = tally(kind, ones(966, 1000)).confidence()
    assert found.estimate == 0.966
    assert float(found.radius) == pytest.approx(0.966 - float(found.lower), rel=1e-12)


@pytest.mark.parametrize("delta", ["1e-50", "1e-150", "1e-1000"])
@pytest.mark.parametrize("kind", KINDS)
def test_limits_stay_in_the_range(kind, delta):
    assert limits(kind, [0.2, 0.3], 0.1, 0.7, delta) == (0.1, 0.7)


def test_numbers_that_would_overflow_are_refused():
    with pytest.raises(InputError, match="change the units"):
        tally("gaffke", [1e308, 1e308], 0, math.inf)


@pytest.mark.parametrize("high", [1, math.inf])
@pytest.mark.parametrize("kind", KINDS)
def test_a_forecast_is_the_width_for_the_same_data_repeated(kind, high):
    x = np.random.default_rng(6).beta(2, 5, 50)
    pilot = tally(kind, x, 0, high)
    lower, upper = limits(kind, np.tile(x, 400), 0, high)
    truth = (upper - lower) / 2 if high == 1 else x.mean() - lower
    assert pilot.forecast(20_000) == pytest.approx(truth, rel=1e-3)
    assert 1.6 < pilot.forecast(10**15) / x.std() * 1e15**0.5 < 5


def worst_half_width(name, terms, n):
    return applicable(METHODS, terms, name)[0].worst(terms, n)


def test_cells_do_not_blur_a_limit_past_the_worst_half_width():
    n = 2**23
    x = np.abs(np.arange(n) % 2 - np.random.default_rng(0).uniform(0, 1e-5, n))
    assert half_width("gaffke", x, 0, 1, "0.05") <= worst_half_width(
        "gaffke", terms_of("gaffke", n), n
    )


@pytest.mark.parametrize("delta", ["0.5", "0.05", "1e-9"])
@pytest.mark.parametrize("n", [1, 12, 100, 1000])
@pytest.mark.parametrize("kind", KINDS)
def test_no_sample_passes_the_worst_half_width(kind, n, delta):
    name = kind.replace("anytime", "betting")
    worst = worst_half_width(name, terms_of(kind, 1, -1, 3, delta), n)
    samples = [np.append(ones(n * j // 8, n - 1), 0.4) for j in range(9)]
    assert max(half_width(kind, 4 * x - 1, -1, 3, delta) for x in samples) <= worst


@pytest.mark.parametrize("kind", KINDS)
def test_the_worst_half_width_is_nearly_that_of_a_fair_coin(kind):
    name, coin = kind.replace("anytime", "betting"), tally(kind, [0, 1])
    for n in (10**4, 10**15):
        assert 0.9999 < worst_half_width(name, terms_of(kind, 1), n) / coin.forecast(n) < 1.03
    assert worst_half_width(name, terms_of(kind, 1, 0, math.inf), 100) == math.inf
