"""The radius of one step of Algorithm 3, from the matrices that the step really uses.

X2 bounds the step's bias. By X4, what is left has the Bernstein form with the variance rho T and
the scale (sqrt(5)/3) C, so the bounds on the norm of a subgamma vector apply to it.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ...errors import AccuracyError
from ...laws.multivariate.smoothed import FisherMatrix
from ...numerics.caching import cached_property
from ...numerics.floats import Array
from ...numerics.matrices.doubles import eigenvalues, factor, is_diagonal, is_spherical
from ...theorems.location.radii import INEXACT_STEP_BIAS
from ...theorems.location.score import INFLATION, SHIFTED_SCALE
from ...value import Value
from ..norm.subgamma import Subgamma

_DIGITS = 6
_ROUNDING = 1e-9
_MOST_SLACK = 0.5


def uncertified(radius: float) -> Value:
    """A radius computed in doubles, widened for their rounding."""
    return Value.from_estimate(radius, 0, digits=_DIGITS).widened(_ROUNDING * radius)


class StepSpectra(NamedTuple):
    """In order: the eigenvalues of T, the singular values of C, and the eigenvalues of (J R)^-1."""

    t: Array
    c: Array
    kappa: Array

    def rough_radius(
        self, *, tau: Array | float, n: Array | float, log_delta: Array | float
    ) -> Array:
        """A quick imitation of `NewtonStep.radius` over arrays, for choosing r and the split."""
        t, c, kappa = self
        shape, level = t / t.max(), -np.asarray(log_delta)
        tau = np.minimum(tau, 100)
        variance = t.max() * INFLATION.floats(tau=tau, kappa=kappa.max(initial=1)) / n
        # The Gaussian radius squared, in units of `variance`, and the tilt that attains it.
        square = shape.sum() + 2 * np.sqrt((shape**2).sum() * level) + 2 * level
        tilt = 1 - shape.sum() / square
        theta = np.sqrt((tilt * (c**2).sum() + tilt**2 * square * c.max() ** 2) / variance) / n
        bias = tau * np.exp(tau / 4) * np.sqrt(t.max() / 2)
        radius: Array = bias + np.sqrt(variance * square) * (1 + theta / 2)
        return radius

    def floor(self, *, n: float, log_delta: float) -> float:
        """Below `rough_radius` for this r and for every larger one, since T grows with R."""
        return float(np.sqrt((self.t.sum() + 2 * np.linalg.norm(self.t) * (-log_delta) ** 0.5) / n))


@dataclass(frozen=True, eq=False)
class NewtonStep:
    """A step with R = diag(r^2) and an estimate J of I_R, judged in the norm of `metric`.

    `score_error` bounds the error of the computed score, in the norm of J^-1.
    """

    fisher: FisherMatrix
    r: Array
    metric: Array
    score_error: float = 0.0

    @cached_property
    def _matrices(self) -> tuple[Array, Array]:
        """T = M^(1/2) J^-1 M^(1/2), and the scale (sqrt(5)/3) R^(-1/2) J^-1 M^(1/2).

        If J, R and M share their eigenvectors, it gives the two spectra instead.
        """
        inverse, scale = self.fisher.inverse, float(SHIFTED_SCALE) / self.r
        if (is_diagonal(inverse) and is_diagonal(self.metric)) or (
            np.ptp(self.r) == 0 and is_spherical(self.metric)
        ):
            values, weights = eigenvalues(inverse), self.metric.diagonal()
            return values * weights, scale * values * np.sqrt(weights)
        root = factor(self.metric)
        moved = inverse @ root
        T = root.T @ moved
        return (T + T.T) / 2, scale[:, None] * moved

    @cached_property
    def spectra(self) -> StepSpectra:
        (T, C), r, inverse = self._matrices, self.r, self.fisher.inverse
        t, c = (T, C) if T.ndim == 1 else (eigenvalues(T), np.linalg.svdvals(C))
        if np.ptp(r) == 0 and is_spherical(self.metric):
            kappa = t / self.metric[0, 0] / r**2
        else:
            kappa = eigenvalues(inverse / r / r[:, None])
        return StepSpectra(np.sort(t), np.sort(c), np.sort(kappa))

    def radius(self, *, tau: float, n: int, delta: Fraction) -> Value:
        """The radius for n samples and a start with eps' R^-1 eps <= tau. It is not certified."""
        slack, t_norm = self.fisher.error, self.spectra.t.max()
        if slack > _MOST_SLACK:
            raise AccuracyError(
                f"the Fisher matrix is known only to {slack:.0%}, too roughly for a radius"
            )
        top = eigenvalues(self.fisher.matrix * self.r * self.r[:, None]).max()
        bias = INEXACT_STEP_BIAS.value(
            tau=tau, t_norm=t_norm, slack=slack, reach=(tau * top) ** 0.5
        )
        rho = INFLATION.value(tau=tau, kappa=self.spectra.kappa.max(initial=1) / (1 - slack))
        T, C = self._matrices
        terms = Subgamma.from_bernstein(sigma=(1 + slack) * float(rho) * T, c=C)
        spread = terms.radius(n=n, delta=delta)
        return uncertified(float(bias) + float(spread) + self.score_error * t_norm**0.5)
