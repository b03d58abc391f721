"""The radius of one step, against the same argument carried out on scalars."""

import math
from fractions import Fraction

import numpy as np
import pytest

from boundkit import AccuracyError, Subgamma
from boundkit.bounds.location.step import NewtonStep
from boundkit.laws.multivariate.smoothed import FisherMatrix
from boundkit.theorems.location.radii import LOCAL_RADIUS

DELTA = Fraction(1, 100)


@pytest.mark.parametrize("slack", [0, 0.2])
def test_a_spherical_step_has_the_bias_and_the_inflation_of_x2_and_x4(slack):
    d, fisher, r, m, tau, n = 6, 0.3, 0.5, 4, 0.02, 500
    t, kappa = m / fisher, 1 / (fisher * r**2 * (1 - slack))
    rho = math.exp(math.sqrt(2 * tau * math.log(3 * kappa)) - tau / 2)
    bias = math.sqrt((1 + slack) * t * (math.expm1(tau) - tau)) + slack * math.sqrt(m * tau) * r
    terms = Subgamma.from_bernstein(
        sigma=(1 + slack) * rho * t, c=math.sqrt(5 * m) / (3 * r * fisher), dim=d
    )
    step = NewtonStep(FisherMatrix(fisher * np.eye(d), slack, ""), np.full(d, r), m * np.eye(d))
    found = step.radius(tau=tau, n=n, delta=DELTA)
    assert float(found) == pytest.approx(bias + float(terms.radius(n=n, delta=DELTA)), rel=1e-7)
    assert not found.certified


@pytest.mark.parametrize(("d", "n"), [(2, 10**3), (2, 10**7), (5, 10**4), (40, 10**3), (40, 10**6)])
def test_it_beats_the_closed_form_and_the_rough_radius_is_near_it(d, n):
    rng = np.random.default_rng(d)
    A, B = rng.normal(size=(2, d, 2 * d))
    r, metric = rng.uniform(0.5, 1, d), B @ B.T / d
    J = np.linalg.inv(A @ A.T / d + np.diag(r**2))
    step = NewtonStep(FisherMatrix(J, 0, ""), r, metric)
    found = float(step.radius(tau=10 / n, n=n, delta=DELTA))
    T, C = np.linalg.inv(J) @ metric, np.linalg.inv(J) @ np.linalg.cholesky(metric) / r[:, None]
    closed = LOCAL_RADIUS.floats(
        n=n,
        delta=DELTA,
        tau=10 / n,
        theta=np.geomspace(1e-3, 0.9, 50),
        kappa=np.linalg.norm(np.linalg.inv(J * np.outer(r, r)), 2),
        t_trace=T.trace(),
        t_norm=np.linalg.eigvals(T).real.max(),
        c_norm=np.linalg.norm(C, 2),
        c_frobenius=np.linalg.norm(C),
    )
    assert step.spectra.floor(n=n, log_delta=math.log(DELTA)) < found < closed.min()
    rough = step.spectra.rough_radius(tau=10 / n, n=n, log_delta=math.log(DELTA))
    assert 0.9 < rough / found < 1.25


def test_a_matrix_that_is_hardly_known_gives_no_radius():
    with pytest.raises(AccuracyError, match="70%"):
        NewtonStep(FisherMatrix(np.eye(2), 0.7, ""), np.ones(2), np.eye(2)).radius(
            tau=0, n=9, delta=DELTA
        )
