import tracemalloc

import numpy as np
import pytest
import scipy

import boundkit as bk
from estimators import global_mle, local_mle


def test_for_a_gaussian_the_step_lands_on_the_centred_noisy_mean():
    x = np.random.default_rng(1).normal(size=(3, 50))
    noise = 0.7 * np.random.default_rng(0).standard_normal(x.shape)
    found = local_mle(x, model="norm(4, 2)", r=0.7, start=[0, 9, -3], rng=0)
    assert found == pytest.approx((x + noise).mean(axis=1) - 4, abs=1e-7)


def test_the_step_is_algorithm_1_for_the_laplace_law():
    x, r = bk.law("laplace(0.3)").sample(40_000, rng=1), 0.1
    y = x + r * np.random.default_rng(0).standard_normal(x.size) - 0.25
    left, right = (side * y + scipy.special.log_ndtr(-side * y / r - r) for side in (1, -1))
    expected = 0.25 - np.tanh((left - right) / 2).mean() / 0.8945783197408031
    assert local_mle(x, model="laplace()", r=r, start=0.25, rng=0) == pytest.approx(expected, 1e-8)


def test_the_error_has_the_variance_of_the_smoothed_information_and_averaging_lowers_it():
    x = bk.law("expon()").sample((4000, 50), rng=1)
    noisy, averaged = (
        local_mle(x, model="expon()", r=0.1, start=0, averaged=flag, rng=0)
        for flag in (False, True)
    )
    assert 50 * 8.6375 * (noisy**2).mean() == pytest.approx(1, abs=0.12)  # five standard errors
    assert (averaged**2).mean() < 0.6 * (noisy**2).mean()
    assert local_mle(x[0], model="expon()", r=0.1, start=0, averaged=True) == averaged[0]


def test_memory_does_not_grow_with_n():
    x = np.zeros(2 * 10**6)
    local_mle(x[:5], model="laplace()", r=0.1, start=0)
    tracemalloc.start()
    local_mle(x, model="laplace()", r=0.1, start=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 8


def test_a_single_column_is_one_data_set():
    x = bk.law("cauchy()").sample(100, rng=0)
    options = {"model": "cauchy()", "r": 0.1, "start": 0, "rng": 0}
    assert local_mle(x[:, None], **options) == local_mle(x, **options)


def test_a_wild_sample_does_not_move_a_heavy_tailed_estimate():
    found = local_mle([-0.5, 0.5, 1e300], model="cauchy()", r=0.1, start=0, averaged=True)
    assert found == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize("law", ["laplace()", "cauchy()", "expon()", "sawtooth(0.1, 4)"])
def test_the_start_is_centred_so_a_far_model_has_the_same_errors(law):
    p = bk.law(law)
    x = p.sample((100, 2000), rng=1) + 3
    near = global_mle(x, model=p, delta=0.05, rng=0)
    far = global_mle(x + 1e6, model=p.shifted(10**6), delta=0.05, rng=0)
    assert far == pytest.approx(near, abs=1e-7)
    assert np.sqrt(np.mean((near - 3) ** 2)) < 0.06


def test_at_an_everyday_n_the_defaults_are_nearly_efficient():
    x = bk.law("norm()").sample((1000, 1000), rng=0)
    assert global_mle(x, model="norm()", delta=0.05, rng=0).std() < 1.15 * x.mean(axis=1).std()


def test_the_default_r_survives_an_atom_that_holds_both_quartiles():
    x = bk.law("bernoulli(0.1)").sample(1000, rng=0) + 3
    assert global_mle(x, model="bernoulli(0.1)", delta=0.05, rng=0) == pytest.approx(3, abs=0.02)


def test_algorithm_2_repeats_with_its_seed_and_obeys_its_tuning():
    x = bk.law("laplace()").sample(1000, rng=0)
    options = {"model": "laplace()", "delta": 0.05, "rng": 0}
    found = global_mle(x, **options)
    assert global_mle(x, **options) == found
    assert found not in (global_mle(x, r=1, **options), global_mle(x, split=0.1, **options))


@pytest.mark.parametrize(
    ("estimator", "x", "options", "cause"),
    [
        (local_mle, [1, np.nan], {"r": 1, "start": 0}, r"x\[1\] is nan"),
        (local_mle, [], {"r": 1, "start": 0}, "at least one sample"),
        (local_mle, [1], {"start": 0}, "needs r"),
        (local_mle, [1], {"r": 0, "start": 0}, "must be positive"),
        (local_mle, [1, 2], {"r": 1, "start": [0, 1]}, "one for each trial"),
        (global_mle, [1], {"delta": 0.1}, "at least 2"),
        (global_mle, [1, 2], {"delta": 0.1, "split": 1}, "split must"),
        (global_mle, [1, 2], {"delta": 0.1, "metric": 1}, "d dimensions"),
    ],
)
def test_bad_input_is_refused(estimator, x, options, cause):
    with pytest.raises(bk.InputError, match=cause):
        estimator(x, **{"model": "laplace()", **options})
