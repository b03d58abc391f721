import itertools
import math
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from scipy import stats

import boundkit as bk
from boundkit.laws.discrete.finite import finite

THREE = "mix(0.7*atom(0), 0.2*atom(1), 0.1*atom(-3))"
FAR = Fraction("1.43")
LOPSIDED = finite([FAR, -1 / FAR], [1 / (1 + FAR**2), FAR**2 / (1 + FAR**2)])

check = partial(bk.check_tail, trials=10**6)  # so that no clock plays a part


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
    verdict = check(median_error, LOPSIDED, n=117, radius=1.42, delta=1e-6, **declared)
    truth = stats.binom.sf(58, 117, 1 / (1 + 1.43**2))
    assert verdict.status == "rejected"
    assert verdict.lower <= truth * (1 + 1e-9)
    assert verdict.probability.certified == bool(declared)
    assert float(verdict.probability) == pytest.approx(truth, rel=1e-9 if declared else 2)


def test_the_sum_over_counts_is_the_sum_over_sequences():
    def spread(x):
        return x.std(axis=1)

    verdict = check(spread, THREE, n=7, radius=1.3, delta=0.5, symmetric=True)
    assert float(verdict.probability) == pytest.approx(by_listing_sequences(spread, THREE, 7, 1.3))
    assert verdict.status == "confirmed"


@pytest.mark.parametrize(("n", "groups"), [(8, 3), (9, 3), (7, 5), (5, 1)])
def test_the_binomial_law_gives_the_tail_of_an_odd_median(n, groups):
    error = median_of_means(groups)
    verdict = check(error, THREE, n=n, radius=0.41, delta=0.9, groups=groups, centre=0)
    assert verdict.probability.certified
    assert float(verdict.probability) == pytest.approx(by_listing_sequences(error, THREE, n, 0.41))


def test_an_even_median_is_enclosed_and_simulation_closes_the_gap():
    error = median_of_means(4)
    claim = {"n": 9, "radius": 0.4, "groups": 4, "centre": 0}
    truth = by_listing_sequences(error, THREE, 9, 0.4)
    enclosed = check(error, THREE, delta=1.2 * truth, method="exact", **claim)
    assert enclosed.status == "undecided"
    assert enclosed.lower < truth < enclosed.upper
    assert check(error, THREE, delta=1.2 * truth, **claim).status == "confirmed"
    assert check(error, THREE, delta=0.8 * truth, **claim).status == "rejected"


@pytest.mark.parametrize(("factor", "status"), [(0.2, "rejected"), (5, "confirmed")])
def test_groups_of_a_continuous_law_settle_a_tiny_tail(factor, status):
    truth = 2 * stats.binom.sf(20, 41, stats.norm.sf(0.6 * 2))
    assert truth < 2e-9
    verdict = check(
        median_of_means(41), "norm()", n=164, radius=0.6, delta=factor * truth, groups=41
    )
    assert verdict.status == status
    assert verdict.lower < truth < verdict.upper


def test_a_tail_that_equals_delta_is_confirmed_and_the_next_digit_is_not():
    claim = {"n": 3, "radius": 2, "symmetric": True}
    assert check(total, "bernoulli(p=0.1)", delta="0.001", **claim).status == "confirmed"
    less = Fraction(1, 1000) - Fraction(1, 10**40)
    assert check(total, "bernoulli(p=0.1)", delta=less, **claim).status == "rejected"


def test_a_delta_below_the_doubles_is_decided():
    claim = {"n": 1000, "radius": 999, "symmetric": True}
    assert check(total, "bernoulli(p=0.1)", delta="1e-1001", **claim).status == "rejected"
    assert check(total, "bernoulli(p=0.1)", delta="2e-1000", **claim).status == "confirmed"


def test_counts_left_out_are_inside_the_enclosure():
    verdict = check(total, "bernoulli(p=1e-4)", n=20_000, radius=14, delta=1e-9, symmetric=True)
    assert verdict.status == "rejected"
    assert float(verdict.probability) == pytest.approx(stats.binom.sf(14, 20_000, 1e-4), rel=1e-9)
    beyond = check(total, "bernoulli(p=1e-4)", n=20_000, radius=60, delta=1e-9, symmetric=True)
    assert beyond.lower <= stats.binom.sf(60, 20_000, 1e-4) <= beyond.upper < 1e-20


def test_a_product_of_atoms_is_summed():
    def norm(x):
        return np.linalg.norm(x.sum(axis=1), axis=1)

    p = bk.Product(["bernoulli(p=0.1)", "bernoulli(p=0.2)"])
    verdict = check(norm, p, n=5, radius=math.sqrt(49), delta=1e-9, symmetric=True)
    assert float(verdict.probability) == pytest.approx(0.02**5)


def test_a_tie_that_rounding_decides_is_left_open():
    p = "mix(1/3*atom(0.1), 1/3*atom(0.2), 1/3*atom(0.3))"
    verdict = check(total, p, n=3, radius=0.6, delta=0.55, symmetric=True)
    assert verdict.status == "undecided"
    assert "rounding" in verdict.reason


@pytest.mark.parametrize("declared", [{"symmetric": True}, {}, {"method": "splitting"}])
@pytest.mark.parametrize("shift", [0, 10**6])
def test_a_tie_that_always_rounds_up_is_no_miss(declared, shift):
    # In doubles, 0.8 - 0.5 > 0.3. The tail is 22/1024 without that tie, and 67/1024 with it.
    def error(x):
        return np.abs(x.mean(axis=1) - (shift + 0.5))

    claim = partial(check, error, finite([shift, shift + 1], [0.5, 0.5]), n=10, **declared)
    assert claim(radius=0.3, delta=0.03, trials=10**5).status == "undecided"
    assert claim(radius=0.3, delta=0.01).status == "rejected"
    assert claim(radius=0.299, delta=0.03).status == "rejected"


def test_simulation_stops_at_a_tie_and_names_it():
    def error(x):
        return np.abs((x < 0).mean(axis=1) - 0.5)

    verdict = check(error, "norm()", n=10, radius=0.3, delta=0.03)
    assert (verdict.status, verdict.needed) == ("undecided", None)
    assert "rounding" in verdict.reason
    assert verdict.trials < 10**5
    assert verdict.lower < 22 / 1024 < 67 / 1024 < verdict.upper


def test_a_random_function_is_never_summed():
    def rarely_wrong(x, rng):
        return 1.0 * (rng.random(len(x)) < 1e-3)

    for error in (rarely_wrong, bk.testing.error_of(rarely_wrong, truth=0)):
        verdict = check(error, THREE, n=2, radius=0.5, delta=1e-9, symmetric=True)
        assert (verdict.status, verdict.method) == ("rejected", "simulation")


def test_consecutive_groups_have_the_same_tail():
    def error(x):
        return np.abs(np.median([g.mean(axis=1) for g in np.array_split(x, 3, axis=1)], axis=0))

    claim = partial(check, error, THREE, n=8, delta=0.9, groups=3, centre=0)
    truth = by_listing_sequences(error, THREE, 8, 0.41)
    assert float(claim(radius=0.41).probability) == pytest.approx(truth)
    assert float(claim(radius=-1).probability) == 1


def test_false_declarations_are_caught():
    claim = {"n": 9, "radius": 0.5, "delta": 0.1}
    with pytest.raises(bk.InputError, match="declared symmetric"):
        check(lambda x: x[:, 0], THREE, symmetric=True, **claim)
    for p in ("norm()", "bernoulli(p=1e-6)"):
        with pytest.raises(bk.InputError, match="as was declared"):
            check(lambda x: np.abs(x.mean(axis=1)), p, groups=3, centre=0, **claim)
