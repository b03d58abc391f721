"""X1 to X6 against a plain grid, on laws with a few atoms in the plane, smoothed by N(0, Id)."""

import math

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from boundkit import UnmetHypothesisError
from boundkit.theorems.location import radii, score

STEP = 0.125
GRID = np.stack(np.meshgrid(*[np.arange(-16, 16, STEP)] * 2), axis=-1).reshape(-1, 2)


class Plane:
    def __init__(self, atoms, weights, eps):
        self.atoms, self.weights, self.eps = np.array(atoms), np.array(weights), np.array(eps)
        log_f, self.s = self.at(GRID)
        self.mass = np.exp(log_f) * STEP**2
        log_moved, self.moved = self.at(GRID + self.eps)
        self.ratio = np.exp(log_moved - log_f)
        self.fisher = (self.s.T * self.mass) @ self.s
        self.tau = self.eps @ self.eps
        self.kappa = max(1 / np.linalg.eigvalsh(self.fisher)[0], 1) * (1 + 1e-12)
        self.i = min(self.fisher[0, 0], 1)
        self.shared = {"i": self.i, "tau": self.tau, "kappa": self.kappa}

    def at(self, x):
        offsets = self.atoms - x[:, None]
        logs = np.log(self.weights / (2 * math.pi)) - (offsets**2).sum(axis=2) / 2
        return logsumexp(logs, axis=1), np.einsum("ik,ikd->id", softmax(logs, axis=1), offsets)


@pytest.fixture(scope="module", params=range(6))
def law(request):
    rng, k = np.random.default_rng(request.param), request.param + 2
    eps = rng.normal(size=2) * [0.03, 0.3, 1][request.param % 3]
    return Plane(rng.uniform(-3, 3, (k, 2)), rng.dirichlet(np.ones(k)), eps)


def test_likelihood_ratio_and_bias_are_bounded(law):
    remainder = law.ratio - 1 - law.s @ law.eps
    assert law.mass @ (law.ratio - 1) ** 2 <= score.RATIO_VARIANCE(tau=law.tau)
    assert law.mass @ remainder**2 <= score.RATIO_REMAINDER(tau=law.tau)
    inverse = np.linalg.inv(law.fisher)
    bias = np.linalg.norm(inverse @ (law.mass @ law.moved) + law.eps)
    assert bias <= score.SCORE_BIAS(tau=law.tau, t_norm=np.linalg.norm(inverse, 2))


def test_bias_with_a_wrong_matrix_is_bounded_only_with_its_slack(law):
    J = law.fisher / 1.3
    inverse = np.linalg.inv(J)
    bias = np.linalg.norm(inverse @ (law.mass @ law.moved) + law.eps)
    values = {
        "tau": law.tau,
        "t_norm": np.linalg.norm(inverse, 2),
        "reach": math.sqrt(law.eps @ J @ law.eps),
    }
    assert bias <= radii.INEXACT_STEP_BIAS(slack=0.3, **values)
    if law.tau < 0.01:
        assert bias > radii.INEXACT_STEP_BIAS(slack=0, **values)


def test_moments_are_bounded(law):
    S, moved = np.abs(law.s[:, 0]), np.abs(law.moved[:, 0])
    for j in (2, 3, 4):
        assert law.mass @ S ** (2 * j) <= score.SCORE_EVEN_MOMENT(j=j, i=law.i)
        assert law.mass @ S ** (2 * j - 1) <= score.SCORE_ODD_MOMENT(j=j - 1, i=law.i)
    for k in (2, 3, 6):
        assert law.mass @ moved**k <= score.SHIFTED_MOMENT(k=k, **law.shared)
    shift = abs(law.mass @ moved**2 - law.i)
    for p in (2, 4, 6):
        exact = score.exact_variance_shift(p)(**law.shared)
        assert shift <= exact
        assert exact.lower <= score.VARIANCE_SHIFT(p=p, **law.shared).upper


@pytest.mark.parametrize("t", [-1.2, -0.1, 0.5, 1.3])
def test_moment_generating_functions_are_bounded(law, t):
    centred = law.moved[:, 0] - law.mass @ law.moved[:, 0]
    assert math.log(law.mass @ np.exp(t * law.s[:, 0])) <= score.SCORE_MGF(t=t, i=law.i)
    assert math.log(law.mass @ np.exp(t * centred)) <= score.SHIFTED_MGF(t=t, **law.shared)


def test_a_point_mass_attains_the_sharp_lemmas():
    law = Plane([[0, 0]], [1], [0.3, 0.4])
    remainder = law.ratio - 1 - law.s @ law.eps
    for found, bound in [
        (law.mass @ (law.ratio - 1) ** 2, score.RATIO_VARIANCE(tau=0.25)),
        (law.mass @ remainder**2, score.RATIO_REMAINDER(tau=0.25)),
        (law.mass @ law.s[:, 0] ** 6, score.SCORE_EVEN_MOMENT(j=3, i=1)),
    ]:
        assert found == pytest.approx(float(bound), rel=1e-10)


@pytest.mark.parametrize(("tau", "kappa"), [(0.01, 1), (0.25, 1e4), (0.5, 1), (3, 2)])
def test_inflation_is_the_least_over_the_exponent(tau, kappa):
    p = np.linspace(2, 40, 200_001)
    least = np.exp((p - 1) * tau / 2 + math.log(3 * kappa) / p).min()
    assert float(score.INFLATION(tau=tau, kappa=kappa)) == pytest.approx(least, rel=1e-8)


def test_fisher_floor_has_its_constant_and_holds_for_a_gaussian():
    assert 0.1466 < score.FISHER_FLOOR(iqr=0, r=1) < 0.1467
    assert score.FISHER_FLOOR(iqr=1.349, r=0.5) < 1 / 1.25


def test_lemmas_refuse_outside_their_range():
    with pytest.raises(UnmetHypothesisError, match="t"):
        score.SHIFTED_MGF(t=1.35, i=1, kappa=1, tau=0)
    with pytest.raises(UnmetHypothesisError, match="kappa"):
        score.SHIFTED_MOMENT(k=2, i=0.1, kappa=2, tau=0)


def test_the_remainder_does_not_cancel_in_doubles():
    tau = np.geomspace(1e-12, 1e-7, 50)
    assert score.RATIO_REMAINDER.floats(tau=tau) == pytest.approx(tau**2 / 2, rel=1e-3, abs=0)
