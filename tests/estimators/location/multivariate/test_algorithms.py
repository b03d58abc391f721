"""Algorithms 3 and 4, through the public entry points."""

import tracemalloc

import numpy as np
import pytest

from boundkit import GaussianMixture, InputError, Product
from estimators import global_mle, local_mle

SHIFT = np.array([3.0, -2.0, 100.0])


def mixture(centre=0.0):
    means = np.array([[0, 0, 0], [3, 1, 0]]) + centre
    return GaussianMixture([3, 1], means, [[[1, 0.5, 0], [0.5, 1, 0], [0, 0, 0.2]], 4])


@pytest.mark.parametrize("shape", [(7,), (30_000,), (5, 3, 1000)])
def test_for_a_gaussian_the_step_is_the_centred_mean_of_the_noisy_samples(shape):
    f = GaussianMixture([1], [[1, 2, 3]], [[[2, 1, 0], [1, 2, 0], [0, 0, 1]]])
    x, r = f.sample(shape, rng=0) + SHIFT, np.array([0.5, 1, 2])
    noisy = x + r * np.random.default_rng(1).standard_normal(x.shape)
    found = local_mle(x, model=f, r=r, start=[9, 9, 9], rng=1)
    np.testing.assert_allclose(found, noisy.mean(axis=-2) - f.mean(), atol=1e-10)


@pytest.mark.parametrize(
    ("model", "smoothing"),
    [
        (mixture(), {"R": [[1, 0.8, 0], [0.8, 1, 0], [0, 0, 0]]}),
        (Product(["laplace()", "expon()", "cauchy()"]), {"r": [0.5, 0.3, 1]}),
    ],
)
def test_errors_have_the_inverse_fisher_matrix_as_their_covariance(model, smoothing):
    # Each entry has a standard error of about 0.03, so 0.15 is a false alarm at odds of 1e-5.
    x = model.sample((2000, 100), rng=0) + SHIFT
    errors = local_mle(x, model=model, start=SHIFT + 0.02, rng=1, **smoothing) - SHIFT
    whitened = 10 * errors @ np.linalg.cholesky(model.smoothed(**smoothing).fisher.matrix)
    np.testing.assert_allclose(whitened.T @ whitened / 2000, np.eye(3), atol=0.15)


def test_memory_does_not_grow_with_n():
    f = mixture()
    x = f.sample(600_000, rng=0)
    local_mle(x[:10], model=f, r=1, start=0, rng=0)
    tracemalloc.start()
    local_mle(x, model=f, r=1, start=0, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 5


@pytest.mark.parametrize("start", ["filter", "geometric", "mean", "order"])
def test_the_start_is_centred_so_a_far_model_gives_the_same_error(start):
    found = [
        global_mle(f.sample((20, 4000), rng=0) + SHIFT, model=f, delta=0.05, start=start, rng=1)
        for f in (mixture(), mixture(1e6))
    ]
    np.testing.assert_allclose(found[0], found[1], atol=1e-4)
    # The sample mean's root-mean-square error is 0.042.
    assert np.median(np.linalg.norm(found[0] - SHIFT, axis=1)) < 0.07


def test_a_law_without_moments_starts_from_order_statistics():
    f = Product(["cauchy()"] * 3)
    x = f.sample(5000, rng=0) + SHIFT
    assert np.linalg.norm(global_mle(x, model=f, delta=0.05, rng=0) - SHIFT) < 0.15
    with pytest.raises(InputError, match="no finite"):
        global_mle(x, model=f, delta=0.05, start="filter")


@pytest.mark.parametrize("text", ["norm()", "laplace()", "lognorm(s=2)"])
def test_at_an_everyday_n_the_defaults_keep_up_with_the_coordinate_wise_median(text):
    f = Product([text] * 4)
    x = f.sample((100, 1000), rng=0)
    found = np.linalg.norm(global_mle(x, model=f, delta=0.05, rng=0), axis=1)
    medians = np.linalg.norm(np.median(x, axis=1) - f.laws[0].quantile(0.5), axis=1)
    assert np.median(found) < 1.4 * np.median(medians)


def test_given_constants_are_used():
    f = GaussianMixture([1], [[0, 0, 0]], [1])
    # Without smoothing, a Gaussian's estimate is the mean of the second stage's samples.
    x = f.sample(10, rng=0)
    found = global_mle(x, model=f, delta=0.05, r=0, split=0.9, rng=0)
    assert np.abs(x - found).max(axis=1).min() < 1e-12


def test_bad_samples_are_named():
    f, x = mixture(), np.zeros((50, 3))
    with pytest.raises(InputError, match=r"shape \(n, 3\)"):
        local_mle(x.T, model=f, r=1, start=0)
    with pytest.raises(InputError, match="start must be one"):
        local_mle(x, model=f, r=1, start=[0, 0])
    x[40, 1] = 1e200
    with pytest.raises(InputError, match="overflows"):
        local_mle(x, model=f, r=1, start=0)
    x[40, 1] = np.inf
    with pytest.raises(InputError, match=r"x\[40, 1\] is inf"):
        local_mle(x, model=f, r=1, start=0)
    with pytest.raises(InputError, match=r"x\[40, 1\] is inf"):
        global_mle(x, model=f, delta=0.1)
