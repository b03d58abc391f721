import pickle

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from boundkit import GaussianMixture, InputError
from estimators.experiments import section6


def random_mixture(k, d, seed, *, spherical=False):
    rng = np.random.default_rng(seed)
    A = rng.normal(size=(k, d, 2 * d))
    covariances = rng.uniform(0.5, 2, k) if spherical else A @ A.mT / d
    return GaussianMixture(rng.uniform(0.2, 1, k), rng.normal(size=(k, d)), covariances)


def log_density(f, R, x):
    parts = zip(f.weights, f.means, f.covariances, strict=True)
    return logsumexp(
        [np.log(w) + stats.multivariate_normal(m, S + R).logpdf(x) for w, m, S in parts], axis=0
    )


def relative_gap(fisher, matrix):
    return np.abs(np.linalg.eigvals(fisher.inverse @ matrix) - 1).max()


@pytest.mark.parametrize(
    ("r", "root_trace", "first", "other"),
    [
        (0.1, 6.003214956351826, 0.5548901846619437, 0.5549643817690971),
        (0, 0.6289899714863002, 50.55242228054783, 50.55249373042394),
    ],
)
def test_section_6_has_the_reference_fisher_matrix(r, root_trace, first, other):
    fisher = section6.model().smoothed(r).fisher
    assert fisher.root_trace_inverse == pytest.approx(root_trace, rel=1e-12)
    np.testing.assert_allclose(fisher.matrix, np.diag([first] + [other] * 19), atol=1e-11)
    assert fisher.error < 1e-10


def test_section_6_has_the_reference_moments():
    f = section6.model()
    assert f.mean()[1] == pytest.approx(0.4999750012499375, rel=1e-13)
    assert f.covariance().trace() == pytest.approx(5100.494987750987, rel=1e-13)


def test_one_gaussian_has_the_inverse_covariance_even_if_both_terms_are_singular():
    f = GaussianMixture([1], [[5, 5]], [[[1, 1], [1, 1]]])
    fisher = f.smoothed(R=[[1, -1], [-1, 1]]).fisher
    np.testing.assert_allclose(fisher.matrix, np.eye(2) / 2, atol=1e-15)
    assert fisher.method == "closed form"


@pytest.mark.parametrize("spherical", [False, True])
def test_score_is_the_gradient_of_the_log_density(spherical):
    f = random_mixture(3, 4, 0, spherical=spherical)
    R = np.eye(4) / 3 if spherical else np.outer([1, 2, 0, -1], [1, 2, 0, -1]) / 5
    x = f.sample(60, rng=1) * np.geomspace(1, 100, 60)[:, None]
    slopes = [log_density(f, R, x + h) - log_density(f, R, x - h) for h in 1e-4 * np.eye(4)]
    law = f.smoothed(R=R)
    np.testing.assert_allclose(law.score(x), np.transpose(slopes) / 2e-4, rtol=1e-5, atol=1e-6)
    batch = x.reshape(3, 20, 4)
    np.testing.assert_allclose(law.total_score([batch - law.centre]), law.score(batch).sum(axis=1))


@pytest.mark.parametrize("variances", [[1, 1, 1], [1, 1.1, 0.9]])
def test_in_many_dimensions_the_span_of_the_means_gives_the_whole_matrix(variances, monkeypatch):
    f = GaussianMixture([1, 2, 3], np.random.default_rng(0).normal(size=(3, 60)) / 5, variances)
    reduced = f.smoothed(0.3).estimate_fisher()
    monkeypatch.setattr("boundkit.laws.multivariate.mixture_fisher._MANY", 60)
    whole = f.smoothed(0.3).estimate_fisher()
    assert reduced.error < 1e-6
    np.testing.assert_allclose(reduced.matrix, whole.matrix, atol=1e-9)
    np.testing.assert_allclose(reduced.inverse @ whole.matrix, np.eye(60), atol=1e-9)


def test_far_narrow_components_that_overlap_keep_their_digits():
    f = GaussianMixture([2, 1, 1], [[0, 0], [1e7, 0], [1e7 + 1e-3, 0]], [1, 1e-6, 1e-6])
    law, x = f.smoothed(0), np.array([[1e7 + 2e-4, 1e-3]])
    near = GaussianMixture([1, 1], [[0, 0], [1e-3, 0]], [1e-6, 1e-6]).smoothed(0)
    np.testing.assert_allclose(law.total_score([x[None]]), near.score(x - [1e7, 0]), rtol=1e-4)


@pytest.mark.parametrize(
    ("k", "d", "spherical"),
    [(4, 2, False), (2, 2, True), (2, 3, True), (3, 3, True), (3, 3, False)],
)
def test_quadrature_agrees_with_one_plain_grid(k, d, spherical):
    f, step = random_mixture(k, d, k + d, spherical=spherical), 0.1 if d == 2 else 0.4
    x = np.stack(np.meshgrid(*[np.arange(-14, 14, step)] * d), axis=-1).reshape(-1, d)
    law = f.smoothed(0.7)
    s, mass = law.score(x), np.exp(log_density(f, law.R, x)) * step**d
    assert law.fisher.method == "quadrature"
    assert relative_gap(law.fisher, (s.T * mass) @ s) < law.fisher.error + 1e-6 < 1e-4


@pytest.mark.parametrize("seed", range(4))
def test_the_sampling_error_covers_the_truth(seed):
    # Extra coordinates with one shared Gaussian hide a mixture in the plane from the quadrature.
    plane, rng = random_mixture(3, 2, seed), np.random.default_rng(seed)
    turn = np.linalg.qr(rng.normal(size=(6, 6)))[0]

    def embedded(matrix):
        whole = np.eye(6)
        whole[:2, :2] = matrix
        return turn @ whole @ turn.T

    f = GaussianMixture(
        plane.weights, plane.means @ turn[:, :2].T, [embedded(S) for S in plane.covariances]
    )
    fisher = f.smoothed(0).fisher
    assert fisher.method == "quasi-Monte Carlo"
    assert relative_gap(fisher, embedded(plane.smoothed(0).fisher.matrix)) < fisher.error < 0.01


def test_a_narrow_component_inside_a_wide_one_is_not_missed():
    f = GaussianMixture([1, 1e-3], [[0], [0.3]], [1, 1e-8])
    x = np.unique([np.linspace(-10, 10, 40_001), np.linspace(0.298, 0.302, 40_001)])[:, None]
    law = f.smoothed(0)
    integrand = law.score(x)[:, 0] ** 2 * np.exp(log_density(f, 0, x))
    assert law.fisher.matrix[0, 0] == pytest.approx(np.trapezoid(integrand, x[:, 0]), rel=1e-7)


def test_units_and_location_do_not_matter():
    f, units = random_mixture(3, 2, 5), np.array([1e-9, 1e9])
    scaled = GaussianMixture(
        f.weights, (f.means + 1e4) * units, f.covariances * np.outer(units, units)
    )
    found = scaled.smoothed(0.5 * units).fisher
    np.testing.assert_allclose(found.matrix * np.outer(units, units), f.smoothed(0.5).fisher.matrix)
    assert found.error < 1e-8


@pytest.mark.parametrize("spherical", [False, True])
def test_samples_have_the_moments_and_the_marginals(spherical):
    f = pickle.loads(pickle.dumps(random_mixture(3, 3, 2, spherical=spherical)))
    x = f.sample((4, 25_000), rng=0).reshape(-1, 3)
    np.testing.assert_allclose(x.mean(axis=0), f.mean(), atol=0.03)
    np.testing.assert_allclose(np.cov(x.T), f.covariance(), atol=0.1)
    assert stats.kstest(x[:, 2], f.marginals()[2].cdf).pvalue > 1e-4


@pytest.mark.parametrize(
    ("weights", "means", "covariances", "cause"),
    [
        ([1, -1], [[0], [1]], [1, 1], "none negative"),
        ([1, 1], [0, 1], [1, 1], "one row for each"),
        ([1], [[0, np.nan]], [1], r"means\[0, 1\] is nan"),
        ([1, 1], [[0], [1]], 1, "one entry for each"),
        ([1], [[0, 0]], [[[1, 5], [0, 1]]], "not symmetric"),
        ([1], [[0, 0]], [[[1, 2], [2, 1]]], "eigenvalue is -1"),
        ([1], [[0, 0]], [[1, 2, 3]], "2 by 2"),
        ([1, 1], [[0, 0], [1, 1]], [[2, 1], [1, 2]], "one shared matrix or 2 diagonals"),
        ([1], np.zeros((1, 5000)), [1], "past the limits"),
    ],
)
def test_bad_mixtures_are_refused(weights, means, covariances, cause):
    with pytest.raises(InputError, match=cause):
        GaussianMixture(weights, means, covariances)


@pytest.mark.parametrize(
    ("smoothing", "cause"),
    [
        ({}, "either"),
        ({"r": 1, "R": 1}, "either"),
        ({"r": -1}, "at least 0"),
        ({"r": 1e-200}, "units"),
        ({"r": np.eye(2)}, "R="),
        ({"r": [1, 0]}, "singular"),
    ],
)
def test_bad_smoothing_is_refused(smoothing, cause):
    with pytest.raises(InputError, match=cause):
        GaussianMixture([1], [[0, 0]], [0]).smoothed(**smoothing)


def test_the_least_eigenvalue_survives_coordinates_in_different_units():
    units = np.array([1, 1e-12, 1e12])
    f = GaussianMixture([1], [[0, 0, 0]], [(np.eye(3) + 1) * units * units[:, None]])
    assert f.smoothed(0).fisher.extremes[0] * 2e24 == pytest.approx(1)
