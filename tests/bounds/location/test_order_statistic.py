import math
from fractions import Fraction

import numpy as np
import pytest
import scipy.stats
from flint import arb, ctx

import boundkit as bk
from boundkit.bounds.location.order_statistic import order_statistic, order_statistics, rough_radii
from boundkit.numerics.binomial import binomial_tail, safe_level

DELTA = Fraction(1, 20)


@pytest.mark.parametrize(
    ("k", "n", "p"),
    [(1, 1, 0.3), (3, 10, 0.9), (60, 100, 0.5), (501_000, 10**6, 0.5), (40, 10**12, 1e-11)],
)
def test_the_binomial_bound_is_above_the_tail_and_close_to_it(k, n, p):
    with ctx.workprec(128):
        ratio = float(binomial_tail(k, n, arb(p), coarse=True)) / scipy.stats.binom.sf(k - 1, n, p)
    assert 1 - 1e-10 <= ratio <= 1.001


@pytest.mark.parametrize("delta", [0.9, 0.5, 0.025, 1e-12, 1e-200])
@pytest.mark.parametrize(("k", "n"), [(1, 1), (1, 10**9), (7, 7), (50, 99), (3 * 10**7, 10**8)])
def test_a_safe_level_spends_nearly_all_of_delta(k, n, delta):
    with ctx.workprec(128):
        level = safe_level(k, n, Fraction(delta))
    assert 0.99 <= scipy.stats.beta.cdf(float(level), k, n + 1 - k) / delta <= 1 + 1e-9


@pytest.mark.parametrize("n", [1, 2, 15, 1000, 10**7])
@pytest.mark.parametrize(
    "frozen",
    [
        scipy.stats.cauchy(),
        scipy.stats.laplace(5, 2),
        scipy.stats.lognorm(2),
        scipy.stats.beta(2, 1),
    ],
    ids=lambda frozen: frozen.dist.name,
)
def test_the_exact_failure_probability_is_just_below_delta(frozen, n):
    p = bk.law(frozen)
    found = order_statistic(p, n=n, delta=DELTA)
    low, high = frozen.cdf(found.offset + float(found.radius) * np.array([-1, 1]))
    rank = scipy.stats.beta(found.rank, n + 1 - found.rank)
    assert 0.0495 <= rank.cdf(low) + rank.sf(high) <= 0.05 + 1e-9
    assert found.radius.certified == p.certified
    rough = rough_radii([p], n=np.array(float(n)), log_delta=np.array(math.log(0.05)))[p]
    assert 0.8 < rough / float(found.radius) < 1.6


def test_an_exponential_law_takes_the_minimum_even_below_the_range_of_doubles():
    found = order_statistic(bk.law("expon()"), n=1000, delta=Fraction(1, 10**1000))
    assert found.rank == 1
    assert float(found.radius) == pytest.approx(1000 * math.log(10) / 2000, rel=1e-4)


def test_a_narrow_component_is_found():
    p = bk.law("mix(0.9999*norm(), 0.0001*norm(0.77, 1e-9))")
    assert order_statistic(p, n=10**10, delta=DELTA).radius < 1e-9


def test_an_atom_gives_the_location_exactly_once_it_is_sure_to_be_hit():
    p = bk.law("bernoulli(0.5)")
    assert order_statistic(p, n=5, delta=DELTA).radius <= 0  # 2^-5 < 0.05
    assert order_statistic(p, n=4, delta=DELTA).radius >= 0.5


def test_many_laws_share_a_grid_of_ranks_and_lose_little():
    laws = [bk.law(f"gamma(a={1 + k / 4})") for k in range(33)]
    found = order_statistics(laws, n=1000, delta=DELTA)
    rough = rough_radii(laws, n=np.array(1000.0), log_delta=np.array(math.log(0.05)))
    for k in (0, 10, 32):
        p, start = laws[k], found[laws[k]]
        radius, rank = float(start.radius), scipy.stats.beta(start.rank, 1001 - start.rank)
        low, high = scipy.stats.gamma.cdf(start.offset + np.array([-radius, radius]), 1 + k / 4)
        assert 0.049 < rank.cdf(low) + rank.sf(high) <= 0.05
        assert radius < 1.02 * float(order_statistic(p, n=1000, delta=DELTA).radius)
        assert rough[p] == pytest.approx(radius, 0.1)


def test_the_rank_keeps_clear_of_a_gap_at_the_median():
    p = bk.law("mix(0.5*norm(), 0.5*norm(1e3, 2))")
    # The lower quartile has the standard error sqrt(3/16 / n) / (0.5 phi(0)), or 2.2e-4.
    assert order_statistic(p, n=10**8, delta=Fraction(1, 20)).radius < 2 * 2.2e-4
