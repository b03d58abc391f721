import numpy as np
import pytest

from boundkit import GaussianMixture, InputError, Product, fisher_information
from boundkit.laws.multivariate.custom import CustomLaw

MIXTURE = GaussianMixture([1, 2], [[0, 0, 0], [2, 1, 0]], [1, [0.5, 2, 1]])


def custom(score, **options):
    return CustomLaw(
        lambda size, rng: MIXTURE.sample(size, rng=rng),
        score,
        dim=3,
        simulations=2**16,
        rng=0,
        **options,
    )


def test_a_product_has_its_factors_information_on_the_diagonal():
    f = Product(["laplace()", "cauchy(1e6)", "uniform()", "laplace()"])
    expected = [0.8945783197408031, 0.2292720400845014, 18.06394571129415, 0.3684744227254250]
    np.testing.assert_allclose(fisher_information(f, r=[0.1, 1, 0.1, 1]), np.diag(expected), 1e-10)


def test_a_product_of_gaussians_is_a_gaussian():
    f, g = (
        Product(["norm(1, 2)", "norm()", "norm(1, 2)"]),
        GaussianMixture([1], [[1, 0, 1]], [[4, 1, 4]]),
    )
    x = f.sample((2, 50), rng=0)
    ours, theirs = f.smoothed(0.5), g.smoothed(0.5)
    np.testing.assert_allclose(ours.score(x), theirs.score(x), atol=1e-10)
    np.testing.assert_allclose(
        ours.total_score([x - ours.centre]), theirs.score(x).sum(axis=1), atol=50 * ours.score_error
    )
    for moment in ("mean", "covariance"):
        np.testing.assert_allclose(getattr(f, moment)(), getattr(g, moment)())


def test_points_that_miss_the_shared_table_count_in_their_own_trial_and_coordinate():
    f = Product(["cauchy(1e6)", "laplace()", "cauchy(1e6)"])
    law, x = f.smoothed([0.5, 0.1, 0.5]), f.sample((2, 70), rng=0) + np.array([[[300]], [[0]]])
    blocks = np.split(x - law.centre, 70, axis=1)
    np.testing.assert_allclose(law.total_score(blocks), law.score(x).sum(axis=1), atol=1e-6)


def test_a_product_refuses_what_it_cannot_do():
    f = Product(["cauchy()", "t(2)"])
    with pytest.raises(InputError, match="diagonal R"):
        f.smoothed(R=[[1, 0.5], [0.5, 1]])
    with pytest.raises(InputError, match="no finite mean"):
        f.mean()
    with pytest.raises(InputError, match="no finite variance"):
        f.covariance()
    with pytest.raises(InputError, match="a list"):
        Product("norm()")


@pytest.mark.parametrize("R", [0, 0.25, [[1, 1, 0], [1, 1, 0], [0, 0, 0]]])
def test_a_simulated_fisher_matrix_lies_within_its_reported_error(R):
    found = custom(lambda x, R: MIXTURE.smoothed(R=R).score(x)).smoothed(R=R).fisher
    gap = np.abs(np.linalg.eigvals(found.inverse @ MIXTURE.smoothed(R=R).fisher.matrix) - 1).max()
    assert found.method == "Monte Carlo"
    assert found.error / 30 < gap < found.error < 0.1


@pytest.mark.parametrize(
    ("score", "cause"),
    [
        (lambda x, R: -MIXTURE.smoothed(R=R).score(x), "check its sign"),
        (lambda x, R: MIXTURE.smoothed(0).score(x), "uses R"),
        (lambda x, R: MIXTURE.smoothed(R=R).score(x - 0.5), "its centre"),
        (lambda x, R: x[:, 0], "must have the shape"),
        (lambda x, R: x * np.nan, "is nan"),
    ],
)
def test_a_wrong_score_is_caught(score, cause):
    with pytest.raises(InputError, match=cause):
        fisher_information(custom(score), r=1)
