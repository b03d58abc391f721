"""Arrays of n, delta and radius."""

from fractions import Fraction

import numpy as np
import pytest

import boundkit as bk

X = bk.Subgamma(sigma=[3, 2, 1], c=1)


def test_arrays_broadcast_and_round_up():
    sizes, levels = [10, 1000], [0.1, "1e-400", Fraction(1, 3)]
    radii = X.radius(n=np.array(sizes)[:, None], delta=levels)
    assert (radii.shape, radii.dtype) == ((2, 3), float)
    for i, j in np.ndindex(radii.shape):
        single = X.radius(n=sizes[i], delta=levels[j])
        assert single.upper <= radii[i, j] <= single.upper * (1 + 1e-15)


@pytest.mark.parametrize(
    ("x", "winners"),
    [
        (bk.Subgamma.from_bounded(covariance=1 / np.arange(1, 201), bound=9), 3),
        (bk.Subgamma.from_law("bernoulli(0.3)"), 2),
    ],
)
def test_an_array_follows_the_lead_from_one_bound_to_another(x, winners):
    sizes, levels = [3, 10**5, 1, 40, 3, 1000], [0.3, 1e-9]
    radii = x.radius(n=np.array(sizes)[:, None], delta=levels)
    tables = [x.compare(n=n, delta=delta) for n in sizes for delta in levels]
    assert radii.ravel().tolist() == [float(table.answer) for table in tables]
    assert len({table.method for table in tables}) >= winners


def test_a_tail_below_every_double_stays_positive():
    tails = X.tail(n=[1, 10**6], radius=(20, 20))
    assert tails.tolist() == [float(X.tail(radius=20)), 5e-324]


def test_sample_sizes_are_exact_integers():
    sizes = X.sample_size(radius=[1, 0.1], delta=0.01)
    assert sizes.dtype == np.int64
    assert sizes.tolist() == [X.sample_size(radius=r, delta=0.01) for r in (1, 0.1)]
    huge = X.sample_size(radius=[1e-12], delta=0.01)
    assert huge.tolist() == [X.sample_size(radius=1e-12, delta=0.01)]


def test_single_numbers_give_a_value_and_empty_arrays_nothing():
    assert isinstance(X.radius(n=np.int64(5), delta=np.array(0.5)), bk.Value)
    assert X.radius(n=[], delta=0.5).shape == (0,)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"n": [1, 2], "delta": [0.1, 0.2, 0.3]}, "do not broadcast"),
        ({"n": [1, 2.5], "delta": 0.1}, "whole number"),
        ({"n": [[1, 2], [3]], "delta": 0.1}, "n must be a number"),
        ({"delta": np.array([0.1, np.nan])}, "finite number"),
        ({"n": np.ones((2000, 1)), "delta": [0.1] * 2000}, "limit"),
    ],
)
def test_bad_arrays_are_refused(asked, message):
    with pytest.raises(bk.InputError, match=message):
        X.radius(**asked)
