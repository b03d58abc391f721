import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import boundkit as bk
from boundkit.laws.finite import finite

THREE = "mix(0.7*atom(0), 0.2*atom(1), 0.1*atom(-3))"
FAR = Fraction("1.43")
LOPSIDED = finite([FAR, -1 / FAR], [1 / (1 + FAR**2), FAR**2 / (1 + FAR**2)])


def total(x):
    return x.sum(axis=1)


def median_error(x):
    return np.abs(np.median(x, axis=1))


def median_of_means(groups):
    def error(x):
        means = [x[:, j::groups].mean(axis=1) for j in range(groups)]
        return np.abs(np.median(means, axis=0))

    return error


def by_listing_sequences(error, law, n, radius):
    atoms = bk.law(law).atoms
    which = np.array(list(itertools.product(range(len(atoms)), repeat=n)))
    return atoms.masses[which].prod(axis=1)[error(atoms.points[which]) > radius].sum()


@pytest.mark.parametrize("declared", [{"symmetric": True}, {"groups": 117}, {}])
def test_the_median_of_117_draws_is_rejected(declared):
    verdict = bk.check_tail(median_error, LOPSIDED, n=117, radius=1.42, delta=1e-6, **declared)
    truth = stats.binom.sf(58, 117, 1 / (1 + 1.43**2))
    assert verdict.status == "rejected"
    assert verdict.lower <= truth * (1 + 1e-9)
    assert verdict.probability.certified == bool(declared)
    assert float(verdict.probability) == pytest.approx(truth, rel=1e-9 if declared else 1)


def test_the_sum_over_counts_is_the_sum_over_sequences():
    def spread(x):
        return x.std(axis=1)

    verdict = bk.check_tail(spread, THREE, n=7, radius=1.3, delta=0.5, symmetric=True)
    assert float(verdict.probability) == pytest.approx(by_listing_sequences(spread, THREE, 7, 1.3))
    assert verdict.status == "confirmed"


@pytest.mark.parametrize(("n", "groups"), [(8, 3), (9, 3), (7, 5), (5, 1)])
def test_the_binomial_law_gives_the_tail_of_an_odd_median(n, groups):
    error = median_of_means(groups)
    verdict = bk.check_tail(error, THREE, n=n, radius=0.41, delta=0.9, groups=groups, centre=0)
    assert verdict.probability.certified
    assert float(verdict.probability) == pytest.approx(by_listing_sequences(error, THREE, n, 0.41))


def test_an_even_median_is_enclosed_and_simulation_closes_the_gap():
    error = median_of_means(4)
    claim = {"n": 9, "radius": 0.4, "groups": 4, "centre": 0}
    truth = by_listing_sequences(error, THREE, 9, 0.4)
    enclosed = bk.check_tail(error, THREE, delta=1.2 * truth, method="exact", **claim)
    assert enclosed.status == "undecided"
    assert enclosed.lower < truth < enclosed.upper
    assert bk.check_tail(error, THREE, delta=1.2 * truth, **claim).status == "confirmed"
    assert bk.check_tail(error, THREE, delta=0.8 * truth, **claim).status == "rejected"


@pytest.mark.parametrize(("factor", "status"), [(0.2, "rejected"), (5, "confirmed")])
def test_groups_of_a_continuous_law_settle_a_tiny_tail(factor, status):
    truth = 2 * stats.binom.sf(20, 41, stats.norm.sf(0.6 * 2))
    assert truth < 2e-9
    verdict = bk.check_tail(
        median_of_means(41), "norm()", n=164, radius=0.6, delta=factor * truth, groups=41
    )
    assert verdict.status == status
    assert verdict.lower < truth < verdict.upper


def test_a_tail_that_equals_delta_is_confirmed_and_the_next_digit_is_not():
    claim = {"n": 3, "radius": 2, "symmetric": True}
    assert bk.check_tail(total, "bernoulli(p=0.1)", delta="0.001", **claim).status == "confirmed"
    less = Fraction(1, 1000) - Fraction(1, 10**40)
    assert bk.check_tail(total, "bernoulli(p=0.1)", delta=less, **claim).status == "rejected"


def test_a_delta_below_the_doubles_is_decided():
    claim = {"n": 1000, "radius": 999, "symmetric": True}
    assert bk.check_tail(total, "bernoulli(p=0.1)", delta="1e-1001", **claim).status == "rejected"
    assert bk.check_tail(total, "bernoulli(p=0.1)", delta="2e-1000", **claim).status == "confirmed"


def test_counts_left_out_are_inside_the_enclosure():
    verdict = bk.check_tail(
        total, "bernoulli(p=1e-4)", n=20_000, radius=14, delta=1e-9, symmetric=True
    )
    assert verdict.status == "rejected"
    assert float(verdict.probability) == pytest.approx(stats.binom.sf(14, 20_000, 1e-4), rel=1e-9)
    beyond = bk.check_tail(
        total, "bernoulli(p=1e-4)", n=20_000, radius=60, delta=1e-9, symmetric=True
    )
    assert beyond.lower <= stats.binom.sf(60, 20_000, 1e-4) <= beyond.upper < 1e-20


def test_a_product_of_atoms_is_summed():
    def norm(x):
        return np.linalg.norm(x.sum(axis=1), axis=1)

    p = bk.Product(["bernoulli(p=0.1)", "bernoulli(p=0.2)"])
    verdict = bk.check_tail(norm, p, n=5, radius=math.sqrt(49), delta=1e-9, symmetric=True)
    assert float(verdict.probability) == pytest.approx(0.02**5)


def test_a_tie_that_rounding_decides_is_left_open():
    p = "mix(1/3*atom(0.1), 1/3*atom(0.2), 1/3*atom(0.3))"
    verdict = bk.check_tail(total, p, n=3, radius=0.6, delta=0.55, symmetric=True)
    assert verdict.status == "undecided"
    assert "rounding" in verdict.reason


def test_false_declarations_are_caught():
    claim = {"n": 9, "radius": 0.5, "delta": 0.1}
    with pytest.raises(bk.InputError, match="declared symmetric"):
        bk.check_tail(lambda x: x[:, 0], THREE, symmetric=True, **claim)
    with pytest.raises(bk.InputError, match="as was declared"):
        bk.check_tail(lambda x: np.abs(x.mean(axis=1)), "norm()", groups=3, **claim)
