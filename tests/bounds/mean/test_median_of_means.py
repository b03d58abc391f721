import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import boundkit as bk
from boundkit.bounds.mean.groups import group_count, group_failure

# Radius over Proposition 14's: at its own trimmed mass, at the best mass, and at the best k too.
RATIOS = [
    ("norm()", 1000, 0.4272, 0.760, 0.604, 0.537, 9),
    ("expon()", 1000, 0.4272, 0.768, 0.604, 0.537, 9),
    ("lognorm(s=1)", 1000, 0.8455, 0.774, 0.650, 0.585, 9),
    ("t(df=2.5)", 1000, 0.7563, 0.760, 0.673, 0.625, 9),
    ("pareto(b=1.5)", 1000, 1.975, 0.806, 0.790, 0.786, 25),
    ("pareto(b=1.1)", 1000, 11.87, 0.887, 0.887, 0.846, 61),
    ("lognorm(s=3)", 1000, 151.2, 0.839, 0.833, 0.705, 61),
    ("norm()", 10**6, 0.02365, 0.835, 0.632, 0.595, 33),
    ("expon()", 10**6, 0.02372, 0.836, 0.630, 0.593, 33),
    ("lognorm(s=1)", 10**6, 0.05138, 0.837, 0.629, 0.592, 33),
    ("t(df=2.5)", 10**6, 0.04957, 0.835, 0.658, 0.623, 33),
    ("pareto(b=1.5)", 10**6, 0.3463, 0.862, 0.806, 0.805, 67),
    ("pareto(b=1.1)", 10**6, 7.221, 0.920, 0.918, 0.871, 169),
    ("lognorm(s=3)", 10**6, 51.15, 0.860, 0.818, 0.815, 77),
]


@pytest.mark.parametrize(("p", "n", "prop14", "own", "best_mass", "best", "k"), RATIOS)
def test_radii_match_the_reference_table(p, n, prop14, own, best_mass, best, k):
    delta = 0.01 if n == 1000 else 1e-6
    paper = float(bk.prop14_radius(p, n=n, delta=delta))

    def ratio(**options):
        radius = bk.median_of_means_radius(p, n=n, delta=delta, discard_surplus=True, **options)
        return float(radius) / paper

    assert paper == pytest.approx(prop14, rel=5e-4)
    assert ratio(trimmed_mass=-0.45 * math.log(delta) / n) == pytest.approx(own, abs=1e-3)
    assert ratio() == pytest.approx(best_mass, abs=1e-3)
    assert ratio(groups=k) == pytest.approx(best, abs=1e-3)


@given(st.integers(1, 3000), st.sampled_from([0.9, 0.05, 1e-9, 1e-100]))
def test_a_group_may_fail_as_often_as_the_beta_quantile(k, delta):
    s, half = group_failure(k, Fraction(str(delta)), 15), (k + 1) // 2
    assert float(s) == pytest.approx(stats.beta.ppf(delta / 2, half, k - half + 1), rel=1e-9)
    if k < 60:
        tail = sum(math.comb(k, j) * s**j * (1 - s) ** (k - j) for j in range(half, k + 1))
        assert tail <= Fraction(str(delta)) / 2


def exact_tail(mass, n, k, radius):
    """P(|median of the group means - mass| > radius) for Bernoulli samples and odd k."""
    sizes, total = [len(range(j, n, k)) for j in range(k)], 0
    above = [stats.binom.sf(math.floor(m * (mass + radius)), m, mass) for m in sizes]
    below = [stats.binom.cdf(math.ceil(m * (mass - radius)) - 1, m, mass) for m in sizes]
    for chances in (above, below):
        law = np.ones(1)
        for chance in chances:
            law = np.convolve(law, [1 - chance, chance])
        total += law[k // 2 + 1 :].sum()
    return total


@given(st.floats(0.001, 0.5), st.integers(1, 3000), st.sampled_from([0.5, 0.01, 1e-6]))
def test_the_exact_tail_is_within_delta(mass, n, delta):
    radius = float(bk.median_of_means_radius(f"bernoulli(p={mass})", n=n, delta=delta))
    assert exact_tail(mass, n, group_count(n, delta), radius * (1 + 1e-12)) <= delta


def test_a_bias_that_cannot_be_told_from_zero_is_accepted():
    radius = bk.prop14_radius("irwinhall(n=3)", n=1000, delta=0.01)
    assert float(radius) == pytest.approx(1.5 * math.sqrt(4.5 * math.log(100) / 1000), rel=0.01)


def test_a_third_of_the_radius_fails_the_same_check():
    radius = float(bk.median_of_means_radius("bernoulli(p=0.3)", n=2000, delta=0.01))
    assert exact_tail(0.3, 2000, 21, radius / 3) > 0.01


@given(
    st.sampled_from(["pareto(b=1.1)", "bernoulli(p=0.002)", "lognorm(s=3)", "uniform()"]),
    st.integers(260, 10**7),
    st.sampled_from([0.13, 0.01, 1e-6]),
)
def test_the_sharper_radius_is_never_above_the_papers(p, n, delta):
    assert bk.median_of_means_radius(p, n=n, delta=delta) <= bk.prop14_radius(p, n=n, delta=delta)


@pytest.mark.parametrize(("n", "delta", "cause"), [(83, 0.01, "n >= 4"), (1000, 0.2, "0.13")])
def test_proposition_14_refuses_where_equal_groups_still_answer(n, delta, cause):
    with pytest.raises(bk.UnmetHypothesisError, match=cause):
        bk.prop14_radius("norm()", n=n, delta=delta)
    size = n // math.ceil(-4.5 * math.log(delta))
    radius = bk.prop14_radius("norm()", n=n, delta=delta, equal_groups=True)
    assert 0.9 < float(radius) * math.sqrt(size) / 3 < 1


@pytest.mark.parametrize(("n", "delta"), [(1, "1e-1000"), ("1e30", "1e-1000"), (10**6, "1e-1000")])
def test_extreme_sizes_give_a_certified_radius(n, delta):
    radius = bk.median_of_means_radius("pareto(b=1.5)", n=n, delta=delta)
    assert radius.certified
    assert radius.correct_digits >= 15
